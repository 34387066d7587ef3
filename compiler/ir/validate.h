/* Checks the rules that ir.h and ops.def state. */
#ifndef COMPILER_IR_VALIDATE_H
#define COMPILER_IR_VALIDATE_H

#include "compiler/ir/ir.h"

struct ir_flaw {
    const struct ir_inst *inst; /* NULL if there is no flaw */
    const char *rule;
};

struct ir_flaw ir_find_flaw(const struct ir_shader *shader);

/* The error gives the rule and the first instruction that breaks it. */
bool ir_validate(const struct ir_shader *shader, struct error *error);

#endif
