/* Compute grids. */
#ifndef SIM_CORE_DISPATCH_H
#define SIM_CORE_DISPATCH_H

#include "isa/pm4/registers.h"
#include "sim/core/workload.h"

/* Runs a grid to its end. `size` is the dispatch packet's. */
bool dispatch_execute(struct gpu *gpu, const struct register_file *registers,
                      const uint32_t size[3], struct error *error);

/* The global id of a lane's work-item. False if it has none, or if the workload is no grid. */
bool dispatch_lane_item(const struct workload *workload, const struct wave *wave, uint32_t lane,
                        uint32_t id[3]);

#endif
