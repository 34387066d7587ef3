/* Runs a test on every generation and engine, and records which opcodes the simulator executed. */
#ifndef TESTS_SEMANTICS_CHIPS_H
#define TESTS_SEMANTICS_CHIPS_H

#include "tests/sim/rig.h"
#include "util/random.h"

/* A fresh rig, and random numbers that differ from those of every other generation and engine. */
struct chip {
    struct rig *rig;
    const struct target *target;
    enum gfx_level gfx;
    const char *name; /* with the engine's */
    struct random random;
};

enum { CHIP_COUNT = 2 * ISA_VERSION_COUNT };

/* The caller destroys its rig. */
struct chip chip_create(uint32_t index);

void on_every_chip(void (*body)(struct chip *chip));

/* Calls `body` for each of the chip's opcodes whose mnemonic, as gfx9 spells it, matches. */
void on_every_opcode(const char *patterns, void (*body)(struct chip *chip, enum opcode op));

/* Shell patterns, separated by '|'. */
bool name_matches(const char *name, const char *patterns);
bool opcode_matches(enum opcode op, const char *patterns);

/* Runs the code and checks that the simulator stops with this status and names the opcode. */
void check_refusal(struct chip *chip, enum opcode op, enum status status, const char *code);

/* Whether a test of this process has executed the opcode on a chip, or seen it refused. */
bool opcode_was_tested(enum opcode op, enum isa_version version);

/* Whether a few rounds are enough for an ALU opcode here, because another chip runs it at length:
 * the engines share their ALU handlers, and gfx7 and gfx906 only add to those before. */
bool repeats_another(const struct chip *chip, enum opcode op);

uint64_t chip_sgpr64(const struct chip *chip, uint32_t sgpr);

/* Fills the first VGPRs, or any bytes, with random bits. */
void scramble_vgprs(struct chip *chip, uint32_t count);
void scramble_bytes(struct chip *chip, void *bytes, size_t size);

/* Sets EXEC and returns it: every lane in even rounds, and some of them in odd ones. */
uint64_t choose_exec(struct chip *chip, uint32_t round);

/* Compares the first VGPRs, and reports the first difference. */
bool check_vgprs(const struct chip *chip, const char *code, const void *wanted, uint32_t count);

#endif
