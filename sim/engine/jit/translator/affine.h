/* Affine values. A wave of a grid is rows of work-items, and most addresses are a base, plus a step
 * for each column and another for each row. Integer ops on such values need only scalar arithmetic,
 * provided that nothing wraps or is clamped in only some lanes. Guards check that as the code runs.
 *
 * The same rules predict and emit: with poison for what is unknown, LLVM folds all that they build.
 */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_AFFINE_H
#define SIM_ENGINE_JIT_TRANSLATOR_AFFINE_H

#include <llvm-c/Core.h>

#include "sim/exec/valu/shape.h"

enum { ALONG_ROW, DOWN_ROWS, WAVE_AXES };

/* Of a register, three i32. It holds in the active lanes, and is guarded as if in all. */
struct affine {
    LLVMValueRef base; /* NULL if the value is not affine */
    LLVMValueRef steps[WAVE_AXES];
    bool never_wraps;
    /* Not NULL if only this is known, which will do for a comparison: that it lies from the base to
     * this much more. */
    LLVMValueRef width;
};

struct affine_builder {
    LLVMBuilderRef at;
    LLVMTypeRef i32, i64;
    uint32_t row_lanes, rows; /* of the wave, or of the workgroup that stands for one */
    bool predicts;
    bool is_refuted;       /* a guard is known to fail */
    LLVMValueRef failures; /* an i64 that is 0 if the guards hold; NULL without any */
};

/* By the slots of the op's meaning. A lane mask is 0 or 1. */
struct affine_sources {
    struct affine words[VALU_SOURCES][2];
};

struct affine_results {
    struct affine words[2], carry; /* a comparison has only the last */
};

struct affine affine_uniform(LLVMValueRef value);
bool affine_is_uniform(struct affine value);

/* Guards that the i64 is 0, or that one below 2^63 is at most another. */
void affine_guard(struct affine_builder *b, LLVMValueRef failure);
void affine_guard_at_most(struct affine_builder *b, LLVMValueRef value, LLVMValueRef limit);
void affine_refute(struct affine_builder *b); /* a guard that fails */

/* From i32 to i64, guarding that it does not wrap. */
struct affine affine_widen(struct affine_builder *b, struct affine value);

/* Of an i64 one: from the first lane's value to the last one's. */
LLVMValueRef affine_spread(const struct affine_builder *b, struct affine value);

/* The value in a lane, which is an i64. */
LLVMValueRef affine_in_lane(const struct affine_builder *b, LLVMBuilderRef at, struct affine value,
                            LLVMValueRef lane);

/* How many words of affine_sources a source of that type fills. */
static inline uint32_t affine_dwords(enum operand_type type)
{
    return type == TYPE_MASK ? 1 : type_dwords(type);
}

bool affine_has_rule(const struct op *op);

/* The op must have a rule, and its sources must be affine. */
struct affine_results affine_apply(struct affine_builder *b, const struct op *op,
                                   const struct affine_sources *sources, bool wants_carry);

#endif
