/* Which launches of two captures are the same work of the program's. */
#ifndef TOOLS_CAPTURE_PAIRING_H
#define TOOLS_CAPTURE_PAIRING_H

#include "tools/capture/summary.h"

/* The reference comes first in everything that has two sides. Launches count from 1. */
struct launch_pair {
    uint32_t launches[2];
};

struct pairing {
    ARRAY(struct launch_pair) pairs; /* in order, on both sides */
    /* The first launch of the program's that the other capture lacks; 0 on a side that has none. */
    struct launch_pair unmatched;
};

struct pairing pair_launches(struct arena *arena, const struct capture_summary summaries[2]);

#endif
