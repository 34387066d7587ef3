/* The waves of a large chip do not fit in the host's caches, and a miss costs as much as several
 * instructions do. But who acts next is known while someone else acts, which gives the host time to
 * fetch that wave. */
#ifndef SIM_ENGINE_ACCURATE_PREFETCH_H
#define SIM_ENGINE_ACCURATE_PREFETCH_H

#include "sim/check/shadow.h"
#include "sim/engine/accurate/engine.h"

/* The start of each that an instruction needs. */
enum { BUSY_CHECK_BYTES = 192, BUSY_SGPR_BYTES = 128 };

/* GCC drops a call that only prefetches, unless it is inlined first. */
INLINE void prefetch_bytes(const void *start, size_t from, size_t to)
{
#pragma GCC unroll 8
    for (size_t offset = from; offset < to; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

INLINE void prefetch_wave(const struct resident *resident)
{
    const uint32_t *sgpr = resident->sgpr;
    const struct wave_check *check = resident->check;

    prefetch_bytes(resident->timed, 0, offsetof(struct timed_wave, log) + CACHE_LINE_BYTES);
    if (!resident->executes)
        return;
    __builtin_prefetch(resident->recent);
    if (resident->action == ACTION_LEAVE) {
        prefetch_bytes(resident->recent, CACHE_LINE_BYTES, sizeof(struct timed_group));
        __builtin_prefetch(resident->wave);
        prefetch_bytes(&resident->timed->event, 0, 2 * CACHE_LINE_BYTES);
        return;
    }
    prefetch_bytes(resident->wave, 0, offsetof(struct wave, exec_row));
    if (check) {
        prefetch_bytes(check, 0, BUSY_CHECK_BYTES);
    }
    prefetch_bytes(sgpr, 0, BUSY_SGPR_BYTES);
    __builtin_prefetch(sgpr + SGPR_VCC);
    __builtin_prefetch(sgpr + SGPR_EXEC);
    foreach_bit (vgpr, resident->first_vgprs)
        prefetch_bytes((const char *)resident->vgpr + vgpr * VGPR_BYTES, 0, VGPR_BYTES);
}

/* The wave that is likely to act after this SIMD's. */
INLINE void prefetch_runner_up(struct cu *cu, uint64_t first, uint64_t limit)
{
    uint64_t key = UINT64_MAX;
#pragma GCC unroll 4
    for (uint32_t i = 1; i < SIMDS_PER_CU; i++)
        key = MIN(key, cu->next[turn_simd(first) ^ i]);
    if (turn_cycle(key) <= limit)
        prefetch_wave(turn_resident(cu, key));
}

/* What retiring it reads. */
INLINE void prefetch_results(const struct timed_group *group, size_t data_bytes)
{
    enum { BUSY_DATA_BYTES = 768 };

    prefetch_bytes(group->group, 0, offsetof(struct group, recent));
    prefetch_bytes(group->group, offsetof(struct group, data), sizeof(struct group));
    prefetch_bytes(group->data, 0, MIN(data_bytes, BUSY_DATA_BYTES));
    if (group->exports) {
        __builtin_prefetch(group->exports);
        prefetch_bytes(group->export_slots, 0, sizeof(struct export_slot));
    }
}

INLINE void prefetch_cu(const struct cu *cu)
{
    prefetch_bytes(cu, 0, offsetof(struct cu, simds));
    for (const struct simd *simd = cu->simds; simd < cu->simds + SIMDS_PER_CU; simd++)
        prefetch_bytes(simd, 0, offsetof(struct simd, residents));
}

#endif
