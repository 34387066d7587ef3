/* The fast engine: flat memory, no timing, and a host thread for each stream of groups. */
#ifndef SIM_ENGINE_FAST_FAST_H
#define SIM_ENGINE_FAST_FAST_H

#include "sim/core/workload.h"

bool fast_run(struct gpu *gpu, const struct workload *workload, struct error *error);

#endif
