/* What one lane of a vector ALU instruction computes, according to the manuals. The operations
 * are in integer_models.def and float_models.def; valu.h wraps whole instructions around them. */
#ifndef TESTS_SEMANTICS_MODEL_H
#define TESTS_SEMANTICS_MODEL_H

#include "isa/fields.h"
#include "tests/semantics/number.h"
#include "tests/semantics/table.h"

struct lane {
    enum opcode op;
    enum gfx_level gfx;
    uint32_t mode, number;
    enum operand_type type, source_types[3];
    integer sources[3]; /* bits, after selection and modifiers */
    uint32_t old;       /* the destination's bits */
    bool mask_in, clamp;
    uint32_t omod;

    /* Set by the model. */
    bool mask_out;
    bool open;       /* the manuals do not settle this case */
    bool may_signal; /* the operation only moves a NaN */
    real tolerance;
};

/* NULL if there is none. */
const struct model *integer_model(const char *name);
const struct model *float_model(const char *name);

/* Both give the result's bits. Where the manuals allow several floats, such as any NaN or an
 * error of one ulp, that is `actual` if it is among them. */
integer integer_result(const struct model *model, struct lane *lane);
uint64_t float_result(const struct model *model, struct lane *lane, uint64_t actual);

#endif
