/* The busiest resource answers for the cycles in which it was busy, as nothing else could shorten
 * those. The rest are put down to what kept it idle: SIMDs that had run out of work, SIMDs that
 * were waiting for work, and whatever the waves were waiting for. */
#include "sim/timing/breakdown.h"

#include "util/bits.h"

static enum cause largest(const double *values, uint32_t count)
{
    enum cause most = 0;

    for (enum cause cause = 0; cause < count; cause++) {
        if (values[cause] > values[most])
            most = cause;
    }
    return most;
}

/* Waves that queue for the busiest resource do not keep it idle. */
static void share_waits(double parts[CAUSE_COUNT], const struct usage *usage, enum cause busiest,
                        double cycles)
{
    double all = 0;

    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        all += cause == busiest ? 0 : usage->waits[cause];
    for (enum cause cause = 0; cause < CAUSE_COUNT && all > 0; cause++)
        parts[cause] += cause == busiest ? 0 : cycles * usage->waits[cause] / all;
    if (all <= 0)
        parts[busiest] += cycles;
}

static void divide(double parts[CAUSE_COUNT], const struct usage *usage)
{
    const enum cause busiest = largest(usage->busy, RESOURCE_COUNT);
    double left = (double)(usage->end - usage->start);
    const double empty = MAX(left - usage->tail - usage->occupied, 0);

    left -= parts[busiest] = MIN(usage->busy[busiest], left);
    left -= parts[CAUSE_IMBALANCE] = MIN(usage->tail, left);
    const double starved = empty > 0 ? left * empty / (empty + usage->occupied) : 0;
    parts[busiest > CAUSE_DISPATCH ? busiest : CAUSE_DISPATCH] += starved;
    share_waits(parts, usage, busiest, left - starved);
}

void breakdown_add(uint64_t breakdown[CAUSE_COUNT], const struct usage *usage, uint64_t cycles)
{
    const double scale = (double)cycles / (double)MAX(usage->end - usage->start, 1);
    double parts[CAUSE_COUNT] = {0};

    divide(parts, usage);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const uint64_t part = MIN((uint64_t)(parts[cause] * scale), cycles);
        breakdown[cause] += part;
        cycles -= part;
    }
    breakdown[largest(parts, CAUSE_COUNT)] += cycles;
}
