/* Words for what the accurate engine measures. */
#include "sim/timing/statistics.h"

/* A resource that is busy for this much of the time is what a launch waits for. */
static const double saturated = 0.6;

const char *limiter_name(enum occupancy_limiter limiter)
{
    static const char *const names[] = {
        [LIMITER_WAVE_SLOTS] = "wave slots", [LIMITER_VGPRS] = "VGPRs",
        [LIMITER_SGPRS] = "SGPRs",           [LIMITER_LDS] = "LDS",
        [LIMITER_BARRIERS] = "barriers",     [LIMITER_GROUP_SIZE] = "workgroup size",
    };
    return names[limiter];
}

const char *resource_name(enum resource resource)
{
    static const char *const names[] = {
        [RESOURCE_VALU] = "vector ALU",
        [RESOURCE_SALU] = "scalar ALU",
        [RESOURCE_LDS] = "LDS bandwidth",
        [RESOURCE_SCALAR_CACHE] = "scalar cache bandwidth",
        [RESOURCE_L1] = "L1 bandwidth",
        [RESOURCE_L2] = "L2 bandwidth",
        [RESOURCE_DRAM] = "DRAM bandwidth",
        [RESOURCE_EXPORT] = "export rate",
        [RESOURCE_DISPATCH] = "wave launch rate",
    };
    return names[resource];
}

static const struct {
    const char *name, *bottleneck;
} stalls[] = {
    [STALL_UNIT] = {"unit", "too few waves"},
    [STALL_VMCNT] = {"vmcnt", "memory latency"},
    [STALL_LGKMCNT] = {"lgkmcnt", "LDS and scalar memory latency"},
    [STALL_EXPCNT] = {"expcnt", "export latency"},
    [STALL_BARRIER] = {"barrier", "barriers"},
    [STALL_FETCH] = {"fetch", "instruction fetch"},
    [STALL_DEPENDENCY] = {"dependency", "too few waves"},
};

const char *stall_name(enum stall stall)
{
    return stalls[stall].name;
}

/* With no resource saturated, the time went where the waves spent theirs. */
static const char *latency_bottleneck(const struct statistics *statistics)
{
    uint64_t issuing = statistics->wave_cycles;
    enum stall longest = STALL_UNIT;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        issuing -= statistics->stalls[stall];
        if (statistics->stalls[stall] > statistics->stalls[longest])
            longest = stall;
    }
    return stalls[issuing > statistics->stalls[longest] ? STALL_UNIT : longest].bottleneck;
}

const char *statistics_bottleneck(const struct statistics *statistics)
{
    uint64_t running = statistics->cycles - statistics->overhead_cycles;
    if (running <= statistics->overhead_cycles)
        return "launch overhead";

    enum resource busiest = RESOURCE_VALU;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (statistics->busy_cycles[resource] > statistics->busy_cycles[busiest])
            busiest = resource;
    if (statistics->busy_cycles[busiest] >= saturated * (double)running)
        return resource_name(busiest);
    return latency_bottleneck(statistics);
}
