#include "sim/timing/latency.h"

#include "isa/timing.h"

/* DRAM and the command processor do not follow the core clock. */
static uint32_t cycles_in(const struct target *target, enum timing_constant nanoseconds)
{
    return target_timing(target, nanoseconds) * target->mhz / 1000;
}

struct latencies latencies_of(const struct target *target)
{
    const bool is_long = target_has(target, QUIRK_LONG_CACHE_LATENCY);

    return (struct latencies){
        .lds = target_timing(target, TIMING_LDS_CYCLES),
        .gds = target_timing(target, TIMING_GDS_CYCLES),
        .scalar_cache = target_timing(target, TIMING_SCALAR_CYCLES),
        .l1 = target_timing(target, TIMING_L1_CYCLES) +
              is_long * target_timing(target, TIMING_LONG_L1_CYCLES),
        .format = target_timing(target, TIMING_FORMAT_CYCLES),
        .l2 = target_timing(target, TIMING_L2_CYCLES) +
              is_long * target_timing(target, TIMING_LONG_L2_CYCLES),
        .dram = cycles_in(target, TIMING_DRAM_NS),
        .l1_lag = target_timing(target, TIMING_L1_LAG_CYCLES),
        .export = target_timing(target, TIMING_EXPORT_CYCLES),
        .barrier = target_timing(target, TIMING_BARRIER_CYCLES),
        .wave_start = target_timing(target, TIMING_WAVE_START_CYCLES),
        .submit = cycles_in(target, TIMING_SUBMIT_NS),
        .resubmit = cycles_in(target, TIMING_RESUBMIT_NS),
        .packet = target_timing(target, TIMING_PACKET_CYCLES),
        .launch = cycles_in(target, TIMING_LAUNCH_NS),
        .idle = cycles_in(target, TIMING_IDLE_NS),
        .cache_action = cycles_in(target, TIMING_CACHE_ACTION_NS),
    };
}
