/* Totals for each instruction, which outlast the code cache's copy of it. */
#ifndef SIM_ENGINE_ACCURATE_PROFILE_H
#define SIM_ENGINE_ACCURATE_PROFILE_H

#include "sim/gpu.h"
#include "sim/timing/statistics.h"

/* Zeroed, it is empty. */
struct profiles {
    ARRAY(struct profile *) all; /* in order of first use */
    struct arena arena;
};

/* Takes over what the steps of the launch that has just ended have counted. */
void profiles_collect(struct profiles *profiles, const struct gpu *gpu, enum hardware_stage stage);

/* For joining the profiles of several launches of the same code. */
void profile_add(struct arena *arena, struct profile *profile, const struct op_profile *part);

#endif
