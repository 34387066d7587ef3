/* The interpreter, and the JIT on one host path, side by side. */
#ifndef TESTS_JIT_PAIR_H
#define TESTS_JIT_PAIR_H

#include "tests/sim/rig.h"
#include "util/random.h"

enum { PAIR_CHIPS = 5, VEGA10_SEED = 3, PAIR_BUFFER_BYTES = 1 << 16 };

struct pair {
    struct rig *rigs[2];
    uint8_t *buffers[2];
    uint64_t address;
    const struct target *target;
    bool has_local_ids;                                     /* in v0 to v2 */
    void (*adjust)(struct rig *rig, struct random *random); /* NULL, or changes the random inputs */
};

/* Seeds take turns at the chips, at the widths of a row of work-items, and at the paths that this
 * build and CPU have. */
struct pair pair_create_on(enum rig_engine engine, uint32_t seed);
struct pair pair_create(uint32_t seed);

/* Fails the test unless code was translated. */
void pair_destroy(struct pair *pair);

void pair_set_mode(struct pair *pair, uint32_t mode, enum code_use use);

/* Runs the program on several random inputs, and fails the test at a difference. */
void pair_compare(struct pair *pair, struct random *random, const char *program);

#endif
