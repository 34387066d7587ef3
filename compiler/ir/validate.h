/* Checks the rules that ir.h and ops.def state. */
#ifndef COMPILER_IR_VALIDATE_H
#define COMPILER_IR_VALIDATE_H

#include "compiler/ir/ir.h"

/* The error gives the rule and the first instruction that breaks it. */
bool ir_validate(const struct ir_shader *shader, struct error *error);

#endif
