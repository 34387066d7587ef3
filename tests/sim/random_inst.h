/* Random vector ALU instructions, and values and modes for them. */
#ifndef TESTS_SIM_RANDOM_INST_H
#define TESTS_SIM_RANDOM_INST_H

#include "isa/inst.h"
#include "util/random.h"

/* The registers that the instructions name, besides VCC. */
enum { RANDOM_VGPRS = 16, RANDOM_SGPRS = 16 };

bool one_in(struct random *random, uint32_t count);

/* Edges of f32, of f64's high dword, of pairs of halves and of integers, without their signs. */
uint32_t random_dword(struct random *random);

/* A number near 1 both as an f32 and as the high dword of an f64, or now and then a zero. */
uint32_t ordinary_dword(struct random *random, uint32_t lane);

/* Half of the time, the rounding and denormal settings that real programs have. */
uint32_t random_mode(struct random *random);

/* Often a single lane, so that its operands alone choose the path. */
uint64_t random_lanes(struct random *random);

/* In any form and with any modifiers that the chip allows. */
struct inst random_valid_inst(struct random *random, enum opcode opcode,
                              const struct target *target);

#endif
