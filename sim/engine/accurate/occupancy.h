/* How many waves and workgroups of a shader a CU can hold. */
#ifndef SIM_ENGINE_ACCURATE_OCCUPANCY_H
#define SIM_ENGINE_ACCURATE_OCCUPANCY_H

#include "sim/core/workload.h"
#include "sim/timing/statistics.h"

struct capacity {
    uint32_t simd_waves; /* as slots and registers allow */
    uint32_t cu_groups;  /* as LDS, barriers and scratch allow */
    struct occupancy occupancy;
};

/* Fails if not even one workgroup fits. */
bool capacity_for(const struct target *target, const struct workload *workload,
                  struct capacity *capacity, struct error *error);

#endif
