/* What the IR's ALU operations mean, for constant folding and the interpreter. This shares no
 * arithmetic with the simulator but util/transcendental.h. */
#ifndef COMPILER_IR_EVALUATE_H
#define COMPILER_IR_EVALUATE_H

#include "compiler/ir/ir.h"

struct ir_operation {
    enum ir_op op;
    uint32_t bit_size, src_size; /* of the result, and of the first source */
    struct ir_float_mode mode;
};

/* Sources and result are zero-extended. */
uint64_t ir_evaluate(const struct ir_operation *operation, const uint64_t srcs[3]);

/* Whether the true result of an op that makes a float has more bits than fit. */
bool ir_is_rounded(const struct ir_operation *operation, const uint64_t srcs[3]);

/* The value that a reduction's op leaves the other source unchanged with. */
uint64_t ir_identity(enum ir_op op, uint32_t bit_size);

/* Floats of 16, 32 or 64 bits; rounds to nearest. */
uint64_t ir_float_bits(uint32_t bit_size, double value);
double ir_float_value(uint32_t bit_size, uint64_t bits);

#endif
