#include "sim/timing/overlap.h"

#include "util/bits.h"

static const uint8_t depths[HW_STAGE_COUNT] = {
    [HW_LS] = 1, [HW_HS] = 2, [HW_ES] = 3, [HW_GS] = 4, [HW_VS] = 5, [HW_PS] = 6};

/* Returns the cycles that this adds to the total. */
static uint64_t extend(struct overlap *overlap, uint64_t cycle)
{
    const uint64_t before = overlap->statistics->cycles;

    overlap->statistics->cycles = MAX(before, cycle);
    return overlap->statistics->cycles - before;
}

void overlap_spend(struct overlap *overlap, uint64_t cycles)
{
    overlap->now += cycles;
    overlap->statistics->breakdown[CAUSE_OVERHEAD] += extend(overlap, overlap->now);
}

void overlap_wait(struct overlap *overlap, uint32_t stages)
{
    uint64_t end = 0;

    foreach_bit (stage, stages)
        end = MAX(end, overlap->ends[stage]);
    if (end && end + overlap->latencies->idle > overlap->now)
        overlap_spend(overlap, end + overlap->latencies->idle - overlap->now);
}

static bool is_fed(const struct overlap *overlap, enum hardware_stage stage)
{
    return overlap->feeder.depth && overlap->feeder.depth < depths[stage];
}

/* Starting on a whole turn of the SIMDs makes a launch take as long whatever came before it. */
uint64_t overlap_start(const struct overlap *overlap, enum hardware_stage stage)
{
    const uint64_t start =
        MAX(overlap->now + overlap->latencies->launch, overlap->dispatcher_free[stage]);

    return align_up(MAX(start, is_fed(overlap, stage) ? overlap->feeder.first_result : 0),
                    SIMDS_PER_CU);
}

/* Returns when the resource is done with it, if it had to wait for earlier launches. */
static uint64_t queue_up(double *free, double start, double cycles)
{
    const bool waits = *free > start;

    if (cycles <= 0)
        return 0;
    *free = MAX(*free, start) + cycles;
    return waits ? (uint64_t)*free : 0;
}

static uint64_t share_resources(struct overlap *overlap, const struct usage *usage)
{
    const double start = (double)usage->start, length = (double)(usage->end - usage->start);
    uint64_t end = queue_up(&overlap->slots_free, start, MIN(usage->slots, length));

    for (enum cause resource = 0; resource < RESOURCE_COUNT; resource++) {
        const double share = resource < FIRST_SHARED_RESOURCE ? usage->share_of_cus : 1;
        const uint64_t done = queue_up(&overlap->resource_free[resource], start,
                                       MIN(usage->busy[resource] * share, length));
        end = MAX(end, done);
    }
    return end;
}

uint64_t overlap_add(struct overlap *overlap, enum hardware_stage stage, const struct usage *usage)
{
    uint64_t *breakdown = overlap->statistics->breakdown;
    const uint64_t served = share_resources(overlap, usage);
    uint64_t end = MAX(usage->end, served);

    if (is_fed(overlap, stage)) /* its last wave still has a whole life ahead */
        end = MAX(end, overlap->feeder.end + usage->first_result - usage->start);
    overlap->dispatcher_free[stage] = usage->dispatched + end - usage->end;
    overlap->ends[stage] = MAX(overlap->ends[stage], end);
    overlap->idle = MAX(overlap->idle, end);
    if (stage != HW_CS)
        overlap->feeder = (struct feeder){depths[stage], usage->first_result, end};

    breakdown[CAUSE_OVERHEAD] += extend(overlap, usage->start);
    breakdown_add(breakdown, usage, extend(overlap, end));
    return end;
}

void overlap_write_back(struct overlap *overlap, uint64_t done)
{
    overlap->idle = MAX(overlap->idle, done);
    for (enum hardware_stage stage = 0; stage < HW_STAGE_COUNT; stage++)
        overlap->ends[stage] = overlap->idle;
    overlap->statistics->breakdown[CAUSE_DRAM] += extend(overlap, done);
}
