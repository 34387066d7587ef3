#ifndef SIM_ENGINE_ACCURATE_USAGE_H
#define SIM_ENGINE_ACCURATE_USAGE_H

#include "sim/engine/accurate/dispatcher.h"

/* Of a launch whose waves ran from `start` to `end`. */
struct usage usage_of(struct launch *launch, const struct dispatcher *dispatcher, uint64_t start,
                      uint64_t end);

/* L2's and DRAM's part, since the last call. */
void usage_collect_memory(struct l2 *l2, struct usage *usage);

#endif
