/* Tiering: which code is translated to host code, and when. */
#ifndef SIM_ENGINE_JIT_JIT_H
#define SIM_ENGINE_JIT_JIT_H

#include "sim/core/workload.h"

/* NULL if the options or the host path rule translation out. */
struct jit *jit_create(struct gpu *gpu);
void jit_destroy(struct jit *jit);

/* Of a launch, in instructions. */
struct launch_progress {
    uint64_t executed;       /* since the last update */
    uint64_t remaining;      /* an estimate; 0 if there is none */
    uint64_t interpreted;    /* those executed that translated code has left to the interpreter */
    uint64_t groups_at_once; /* that code.run_group has run */
};

/* For an engine to call before, between and after the slices of a launch, while no handler runs.
 * Starts and installs translations, and returns the instructions that the next slice should have.
 */
uint64_t jit_update(struct jit *jit, const struct workload *workload,
                    struct launch_progress progress);

/* How many pieces of code have been translated or found on disk, and for how many that failed. */
struct jit_counts {
    uint32_t ready, failed;
    uint64_t groups_at_once;
};

struct jit_counts jit_counts(const struct jit *jit);

#endif
