/* What a short search up a value's sources shows about its bits. */
#ifndef COMPILER_IR_RANGE_H
#define COMPILER_IR_RANGE_H

#include "compiler/ir/ir.h"

/* The largest unsigned value that a 32-bit value can have. */
uint32_t ir_upper_bound(const struct ir_shader *shader, const struct ir_inst *value);

/* How many low bits of a value are known to be zero. */
uint32_t ir_trailing_zeros(const struct ir_inst *value);

/* Whether adding the constant to a 32-bit value is known not to carry out. */
bool ir_sum_fits(const struct ir_shader *shader, const struct ir_inst *value, uint64_t constant);

#endif
