/* How long each part of a chip takes to answer when it is idle, in core cycles. */
#ifndef SIM_TIMING_LATENCY_H
#define SIM_TIMING_LATENCY_H

#include "isa/target.h"

struct latencies {
    /* From an instruction's issue to its result, for a hit at that level. */
    uint32_t lds, gds, scalar_cache, l1;
    uint32_t format;   /* what conversion or filtering adds */
    uint32_t l2, dram; /* what a miss in the level above adds */
    uint32_t l1_lag, export, barrier, wave_start;
    /* The command processor's. */
    uint32_t submit, resubmit, packet, launch, idle, cache_action;
};

/* isa/timing.def says what each is. */
struct latencies latencies_of(const struct target *target);

#endif
