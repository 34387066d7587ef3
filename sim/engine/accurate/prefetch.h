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

    prefetch_bytes(resident->timed, 0, offsetof(struct timed_wave, port));
    if (!resident->executes)
        return;
    prefetch_bytes(resident->timed, align_up(offsetof(struct timed_wave, port), CACHE_LINE_BYTES),
                   sizeof(struct timed_wave));
    prefetch_bytes(resident->wave, 0, offsetof(struct wave, exec_row));
    if (check) {
        prefetch_bytes(check, 0, BUSY_CHECK_BYTES);
        __builtin_prefetch(&check->order.scalar);
        __builtin_prefetch(&check->order.vector);
    }
    prefetch_bytes(sgpr, 0, BUSY_SGPR_BYTES);
    __builtin_prefetch(sgpr + SGPR_VCC);
    __builtin_prefetch(sgpr + SGPR_EXEC);
    foreach_bit (vgpr, resident->first_vgprs)
        prefetch_bytes(resident->vgpr, vgpr * VGPR_BYTES, (vgpr + 1) * VGPR_BYTES);
}

INLINE void prefetch_cu(const struct cu *cu)
{
    prefetch_bytes(cu, 0, offsetof(struct cu, simds));
    for (const struct simd *simd = cu->simds; simd < cu->simds + SIMDS_PER_CU; simd++)
        prefetch_bytes(simd, 0, offsetof(struct simd, residents));
}

#endif
