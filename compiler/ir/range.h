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

/* Whether a float is a NaN or has a clear sign bit. */
bool ir_has_no_sign(const struct ir_inst *value);

/* The largest magnitude that a 32-bit float other than a NaN can have, but for rounding. */
double ir_float_bound(const struct ir_inst *value);

/* Whether the number is far from both ends of the range of floats of that size. */
bool ir_is_moderate(double x, uint32_t bit_size);

/* A large constant that is added to a float and taken away again is there to round it. */
bool ir_may_round_by_adding(const struct ir_inst *value);

/* Whether a float soon goes into fract(), floor() or a sine. Noise hashes each corner of a cell
 * that way, and has seams unless the neighbouring cell gets the same bits from other code. */
bool ir_may_feed_hash(const struct ir_inst *value);

#endif
