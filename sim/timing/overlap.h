/* The chip's clock: the command processor's time, and how launches overlap.
 *
 * Each launch is simulated alone, from the cycle at which it could start, which may be before
 * earlier ones have ended. It then ends no sooner than every resource can have served both it and
 * them, and no sooner than the stage that feeds it. */
#ifndef SIM_TIMING_OVERLAP_H
#define SIM_TIMING_OVERLAP_H

#include "sim/timing/breakdown.h"
#include "sim/timing/latency.h"

enum { ALL_STAGES = (1 << HW_STAGE_COUNT) - 1 };

/* Zeroed but for the first two, it is at cycle 0. */
struct overlap {
    const struct latencies *latencies;
    struct statistics *statistics; /* whose cycles and breakdown it keeps */
    uint64_t now;                  /* the command processor's */
    uint64_t idle;                 /* when all work so far has ended */
    uint64_t ends[HW_STAGE_COUNT], dispatcher_free[HW_STAGE_COUNT];
    double resource_free[RESOURCE_COUNT], slots_free;
    /* By depth in the pipeline, the latest launch of a draw whose results a later stage takes. */
    struct feeder {
        uint32_t depth;
        uint64_t first_result, end;
    } feeder;
};

/* The command processor is busy for so long. */
void overlap_spend(struct overlap *overlap, uint64_t cycles);
/* It waits for the launches of some stages, with a bit for each. */
void overlap_wait(struct overlap *overlap, uint32_t stages);

/* When the stage's next launch can start its first wave. */
uint64_t overlap_start(const struct overlap *overlap, enum hardware_stage stage);
/* Takes in that launch, and returns the cycle at which it ends. */
uint64_t overlap_add(struct overlap *overlap, enum hardware_stage stage, const struct usage *usage);

/* Dirty lines are on their way to DRAM until `done`. The command processor may wait for them. */
void overlap_write_back(struct overlap *overlap, uint64_t done);

#endif
