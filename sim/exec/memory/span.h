/* Moving a wave's data to or from host bytes that are known to hold every lane's part. */
#ifndef SIM_EXEC_MEMORY_SPAN_H
#define SIM_EXEC_MEMORY_SPAN_H

#include <stddef.h>

#include "sim/exec/lanes.h"
#include "sim/host.h"

/* A lane's bytes are at base + (offsets[lane] + bias), where the sum in brackets wraps. The data
 * may share a register with the offsets. */
struct span {
    uint8_t *base;
    const uint32_t *offsets;
    uint32_t bias;
    uint64_t lanes;
    bool is_block; /* span_fits found all 64 lanes a dword apart */
};

enum { BLOCK_REACH = 4 * (WAVE_LANES - 1) };

/* Whether each lane's offset is `stride` more than the last's. */
INLINE bool offsets_step_by(const uint32_t *offsets, uint32_t stride)
{
    const uint32_t lead = offsets[0];
    vu32 differences = {0};

    if (offsets[WAVE_LANES - 1] - lead != stride * (WAVE_LANES - 1))
        return false;
#pragma GCC unroll 8
    foreach_vector (first)
        differences |=
            (row_load(offsets, first) - lead) ^ (vu32_lane_numbers() + (uint32_t)first) * stride;
    return vu32_is_zero(differences);
}

/* Whether every lane's sum is at most `last`, and has none of the bits of `misalignment`. */
INLINE bool span_fits(struct span *span, uint32_t last, uint32_t misalignment)
{
    vu32 highest = {0}, any = {0};

    if (span->lanes == ALL_LANES && misalignment < 4 && offsets_step_by(span->offsets, 4)) {
        const uint32_t lead = span->offsets[0] + span->bias;
        span->is_block = true;
        return (uint64_t)lead + BLOCK_REACH <= last && !(lead & misalignment);
    }
    if (span->lanes == ALL_LANES) {
#pragma GCC unroll 8
        foreach_vector (first) {
            vu32 sum = row_load(span->offsets, first) + span->bias;
            highest = vu32_max(highest, sum);
            any |= sum;
        }
    } else {
#pragma GCC unroll 8
        foreach_vector (first) {
            vu32 sum =
                (row_load(span->offsets, first) + span->bias) & (vu32)lanes_at(span->lanes, first);
            highest = vu32_max(highest, sum);
            any |= sum;
        }
    }
    return vu32_is_zero((vu32_max(highest, vu32_splat(last)) ^ last) | (any & misalignment));
}

/* Each lane moves 1, 2, 4, 8, 12 or 16 bytes. Loads of less than a dword are zero-extended. */
void HOST(span_load)(const struct span *span, uint32_t bytes, uint32_t (*data)[WAVE_LANES]);
void HOST(span_store)(const struct span *span, uint32_t bytes, uint32_t (*data)[WAVE_LANES]);

/* Loads two dwords that lie `distance` bytes apart. */
void HOST(span_load_pair)(const struct span *span, ptrdiff_t distance,
                          uint32_t (*data)[WAVE_LANES]);

/* The commonest atomic, on aligned dwords. `old` may be NULL. Unless the bytes are `contended` by
 * other host threads, the host need not be atomic. */
void HOST(span_add)(const struct span *span, const uint32_t *addends, uint32_t *old,
                    bool contended);

#endif
