/* Where a launch's cycles went. */
#ifndef SIM_TIMING_BREAKDOWN_H
#define SIM_TIMING_BREAKDOWN_H

#include "sim/timing/statistics.h"

/* What one launch did with the chip, in cycles. */
struct usage {
    uint64_t start, end;
    uint64_t first_result; /* when the first wave ended */
    uint64_t dispatched;   /* when the dispatcher was done with it */

    /* Of a CU's resources, the mean over those that had work; of the others, the busiest. */
    double busy[RESOURCE_COUNT];
    double share_of_cus; /* that had work */
    double slots;        /* for which it would hold every wave slot that it can use */

    /* Means over the SIMDs that had work. */
    double occupied, tail; /* with some wave; from its own last wave to the launch's */
    /* The parts of all waves' lives, by what would have to change to shorten them. */
    double waits[CAUSE_COUNT];
};

/* Divides `cycles` among the causes in proportion to their parts of the launch, and adds them. */
void breakdown_add(uint64_t breakdown[CAUSE_COUNT], const struct usage *usage, uint64_t cycles);

#endif
