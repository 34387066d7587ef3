/* The event loop of one launch. */
#ifndef SIM_ENGINE_ACCURATE_SCHEDULE_H
#define SIM_ENGINE_ACCURATE_SCHEDULE_H

#include "sim/engine/accurate/dispatcher.h"

/* Runs until every wave has left or the launch has failed, and returns that cycle. */
uint64_t HOST(schedule_run)(struct launch *launch, struct dispatcher *dispatcher, uint64_t start);

#endif
