/* Operations on whole rows, as loops that the host compiler vectorises. */
#ifndef COMPILER_INTERPRETER_LANES_H
#define COMPILER_INTERPRETER_LANES_H

#include "compiler/ir/evaluate.h"

/* ir_evaluate for some lanes of a wave. There are three sources, whatever the op. */
void lanes_evaluate(const struct ir_operation *operation, const uint64_t *const srcs[3],
                    uint64_t lanes, uint64_t *results);

/* These two are for 32-bit floats with flushed denormals. The first gives the lanes whose result of
 * an fadd, fsub or fmul was rounded, and the second those that are finite and not zero. */
uint64_t lanes_rounded(enum ir_op op, const uint64_t *const srcs[3], const uint64_t *results);
uint64_t lanes_ordinary(const uint64_t *row);

/* Moves each such float by up to `ulps`, as the seed and its sources decide. Zero and infinity are
 * not reached. */
void lanes_move(uint32_t seed, uint32_t ulps, const uint64_t *const srcs[3], uint64_t lanes,
                uint64_t *restrict results);

/* Copies the bits that `keep` has, in some lanes. */
void lanes_copy(uint64_t *restrict to, const uint64_t *restrict from, uint64_t lanes,
                uint64_t keep);
void lanes_fill(uint64_t *to, uint64_t value, uint64_t lanes);

/* From and to rows of dwords. */
void lanes_narrow(uint32_t *restrict to, const uint64_t *restrict from);
void lanes_widen(uint64_t *to, const uint32_t *from, uint64_t lanes);

/* A bit for each lane that does not hold `value`. */
uint64_t lanes_other_than(const uint64_t *row, uint64_t value);

#endif
