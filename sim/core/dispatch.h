/* What a debugger may ask about a compute grid. gpu.h has gpu_dispatch itself. */
#ifndef SIM_CORE_DISPATCH_H
#define SIM_CORE_DISPATCH_H

#include "sim/core/workload.h"

/* The global id of a lane's work-item. False if it has none, or if the workload is no grid. */
bool dispatch_lane_item(const struct workload *workload, const struct wave *wave, uint32_t lane,
                        uint32_t id[3]);

#endif
