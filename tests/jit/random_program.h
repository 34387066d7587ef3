/* Random programs in assembly, which last until the test ends. */
#ifndef TESTS_JIT_RANDOM_PROGRAM_H
#define TESTS_JIT_RANDOM_PROGRAM_H

#include "tests/sim/random_inst.h"

/* Beyond the random registers: a buffer's address and descriptors, and loop counters. */
enum { ADDRESS_SGPR = 20, ARRAY_SGPR = 24, SCRATCH_SGPR = 28, COUNTER_SGPR = 32 };

#define PICK(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[random_below(random, sizeof((const char *[]){__VA_ARGS__}) / \
                                                             sizeof(char *))]

/* Has every `step`th vector ALU opcode from *next on, as many as there are VGPRs to keep their
 * results, and moves *next past them. */
const char *observed_opcodes(const struct target *target, struct random *random, enum opcode *next,
                             uint32_t step);

/* Loads and stores at affine addresses, with barriers so that each has its own guards. */
const char *random_accesses(const struct target *target, struct random *random);

/* Arithmetic, memory accesses, loops, divergence and changes of MODE. It ends by storing some of
 * its registers in LDS. */
const char *random_program(const struct target *target, struct random *random);

#endif
