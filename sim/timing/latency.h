/* How long each part of a chip takes to answer when it is idle, in core cycles. */
#ifndef SIM_TIMING_LATENCY_H
#define SIM_TIMING_LATENCY_H

#include "isa/target.h"

struct latencies {
    /* From an instruction's issue to its result, for a hit at that level. */
    uint32_t lds, gds, scalar_cache, l1;
    uint32_t format;   /* what conversion or filtering adds */
    uint32_t l2, dram; /* what a miss in the level above adds */
    uint32_t export;
    uint32_t wave_start;               /* from the dispatcher to the first fetch */
    uint32_t launch_start, launch_end; /* the command processor's share of every launch */
    uint32_t dram_line_ticks;          /* for which one line keeps a channel busy */
};

struct latencies latencies_of(const struct target *target);

#endif
