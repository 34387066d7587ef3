/* The waves of a large chip do not fit in the host's caches, and a miss costs as much as several
 * instructions do. A SIMD chooses its next wave while other SIMDs have yet to act, which gives the
 * host time to fetch first the timed_wave and then, an action later, what that points to. */
#ifndef SIM_ACCURATE_PREFETCH_H
#define SIM_ACCURATE_PREFETCH_H

#include "sim/accurate/engine.h"

/* The start of each that an instruction needs. */
enum { BUSY_WAVE_BYTES = 128, BUSY_CHECK_BYTES = 128, BUSY_SGPR_BYTES = 128 };

/* GCC drops a call that only prefetches, unless it is inlined first. */
INLINE void prefetch_bytes(const void *start, size_t from, size_t to)
{
#pragma GCC unroll 8
    for (size_t offset = from; offset < to; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

INLINE void prefetch_for_execution(const struct timed_wave *timed)
{
    const uint32_t *sgpr = timed->sgpr;

    prefetch_bytes(timed, align_up(offsetof(struct timed_wave, counters) + 1, CACHE_LINE_BYTES),
                   sizeof *timed);
    prefetch_bytes(timed->wave, 0, BUSY_WAVE_BYTES);
    if (timed->action == ACTION_LEAVE)
        return;
    if (timed->check)
        prefetch_bytes(timed->check, 0, BUSY_CHECK_BYTES);
    prefetch_bytes(sgpr, 0, BUSY_SGPR_BYTES);
    __builtin_prefetch(sgpr + SGPR_VCC);
    __builtin_prefetch(sgpr + SGPR_EXEC);
    foreach_bit (vgpr, timed->step->first_vgprs)
        prefetch_bytes(timed->vgpr, vgpr * VGPR_BYTES, (vgpr + 1) * VGPR_BYTES);
}

/* After each action, with the wave that its SIMD has now chosen. */
static inline void prefetch_upcoming(struct launch *launch, const struct timed_wave *chosen)
{
    if (launch->upcoming && !launch->upcoming->script.ops)
        prefetch_for_execution(launch->upcoming);
    launch->upcoming = chosen;
    prefetch_bytes(chosen, 0, offsetof(struct timed_wave, counters) + 1);
}

#endif
