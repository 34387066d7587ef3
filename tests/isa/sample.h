/* Seeded instructions to show to LLVM. */
#ifndef TESTS_ISA_SAMPLE_H
#define TESTS_ISA_SAMPLE_H

#include "isa/inst.h"
#include "util/random.h"

/* A valid instruction with random operands and modifiers. The target must have the form. */
struct inst sample_inst(const struct target *target, enum opcode op, enum form form,
                        struct random *random);

#endif
