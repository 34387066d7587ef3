/* The latencies of each generation and kind of memory. docs/timing.md gives their sources. */
#include "sim/timing/latency.h"

#include "sim/memory.h"
#include "sim/timing/server.h"

/* DRAM and the command processor do not follow the core clock. */
enum { LAUNCH_START_NS = 1700, LAUNCH_END_NS = 1000 };

static const struct dram {
    uint32_t latency_ns;
    uint32_t
        efficiency_percent; /* of the peak: refresh, row changes and turnarounds take the rest */
} drams[] = {
    [DRAM_DDR] = {200, 90}, /* not calibrated */
    [DRAM_GDDR5] = {200, 90},
    [DRAM_HBM] = {190, 90},
    [DRAM_HBM2] = {220, 75},
};

static uint32_t cycles_in(const struct target *target, uint32_t nanoseconds)
{
    return nanoseconds * target->mhz / 1000;
}

static uint32_t dram_line_ticks(const struct target *target)
{
    double bytes_per_ns = target->mem_gbps * drams[target->dram].efficiency_percent / 100.0;
    double nanoseconds = CACHE_LINE_BYTES * target->dram_channels / bytes_per_ns;
    return (uint32_t)(nanoseconds * target->mhz / 1000 * TICKS_PER_CYCLE + 0.5);
}

struct latencies latencies_of(const struct target *target)
{
    return (struct latencies){
        .lds = 52,
        .gds = 100,
        .scalar_cache = 40,
        .l1 = target_has(target, QUIRK_LONG_CACHE_LATENCY) ? 132 : 116,
        .format = 32,
        .l2 = target_has(target, QUIRK_LONG_CACHE_LATENCY) ? 140 : 100,
        .dram = cycles_in(target, drams[target->dram].latency_ns),
        .export = 32,
        .wave_start = 16,
        .launch_start = cycles_in(target, LAUNCH_START_NS),
        .launch_end = cycles_in(target, LAUNCH_END_NS),
        .dram_line_ticks = dram_line_ticks(target),
    };
}
