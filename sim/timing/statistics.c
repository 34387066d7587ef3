/* Words for what the accurate engine measures. */
#include "sim/timing/statistics.h"

const char *limiter_name(enum occupancy_limiter limiter)
{
    static const char *const names[] = {
        [LIMITER_WAVE_SLOTS] = "wave slots", [LIMITER_VGPRS] = "VGPRs",
        [LIMITER_SGPRS] = "SGPRs",           [LIMITER_LDS] = "LDS",
        [LIMITER_BARRIERS] = "barriers",     [LIMITER_GROUP_SIZE] = "workgroup size",
        [LIMITER_SCRATCH] = "scratch",
    };
    return names[limiter];
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {
        [CAUSE_VALU] = "vector ALU",
        [CAUSE_SALU] = "scalar ALU",
        [CAUSE_LDS] = "LDS bandwidth",
        [CAUSE_L1] = "L1 bandwidth",
        [CAUSE_SCALAR_CACHE] = "scalar cache bandwidth",
        [CAUSE_L2] = "L2 bandwidth",
        [CAUSE_DRAM] = "DRAM bandwidth",
        [CAUSE_EXPORT] = "export rate",
        [CAUSE_DISPATCH] = "wave launch rate",
        [CAUSE_SETUP] = "primitive rate",
        [CAUSE_RASTERIZER] = "rasteriser rate",
        [CAUSE_DEPTH] = "depth test rate",
        [CAUSE_COLOR] = "fill rate",
        [CAUSE_MEMORY_LATENCY] = "memory latency",
        [CAUSE_LGKM_LATENCY] = "LDS and scalar memory latency",
        [CAUSE_EXPORT_LATENCY] = "export latency",
        [CAUSE_BARRIERS] = "barriers",
        [CAUSE_FETCH] = "instruction fetch",
        [CAUSE_FEW_WAVES] = "too few waves",
        [CAUSE_IMBALANCE] = "load imbalance",
        [CAUSE_OVERHEAD] = "launch overhead",
    };
    return names[cause];
}

const char *stall_name(enum stall stall)
{
    static const char *const names[] = {
        [STALL_UNIT] = "unit",
        [STALL_VMCNT] = "vmcnt",
        [STALL_LGKMCNT] = "lgkmcnt",
        [STALL_EXPCNT] = "expcnt",
        [STALL_BARRIER] = "barrier",
        [STALL_FETCH] = "fetch",
        [STALL_DEPENDENCY] = "dependency",
    };
    return names[stall];
}

uint32_t statistics_causes(const struct statistics *statistics, enum cause causes[CAUSE_COUNT])
{
    const uint64_t *cycles = statistics->breakdown;
    uint32_t count = 0;

    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!cycles[cause])
            continue;
        uint32_t place = count++;
        for (; place && cycles[causes[place - 1]] < cycles[cause]; place--)
            causes[place] = causes[place - 1];
        causes[place] = cause;
    }
    return count;
}

const char *statistics_bottleneck(const struct statistics *statistics)
{
    enum cause causes[CAUSE_COUNT];

    return cause_name(statistics_causes(statistics, causes) ? causes[0] : CAUSE_OVERHEAD);
}
