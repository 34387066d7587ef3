/* Copies a wave's data to or from host bytes that are known to hold every lane's part. */
#ifndef SIM_EXEC_MEMORY_COPY_H
#define SIM_EXEC_MEMORY_COPY_H

#include "sim/exec/lanes.h"
#include "sim/exec/memory/atomic.h"

/* The data may share a register with the offsets. */
struct host_lanes {
    uint8_t *base;
    const uint32_t *offsets;
    uint32_t bias;
    uint64_t lanes;
};

INLINE uint8_t *host_lane(struct host_lanes host, size_t lane)
{
    return host.base + (uint32_t)(host.offsets[lane] + host.bias);
}

/* Whether each of `lanes`, of which there must be one, is at *start + lane * stride, unwrapped. */
INLINE bool offsets_step_by(const uint32_t *offsets, uint64_t lanes, uint32_t stride,
                            uint32_t *start)
{
    const uint32_t lead = lowest_bit(lanes), last = highest_bit(lanes);
    vu32 differences = {0};

    *start = offsets[lead] - lead * stride;
    if (offsets[last] != (uint64_t)*start + last * stride)
        return false;
#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 difference =
            (row_load(offsets, first) - *start) ^ (vu32_lane_numbers() + (uint32_t)first) * stride;
        differences |= lanes == ALL_LANES ? difference : difference & (vu32)lanes_at(lanes, first);
    }
    return vu32_is_zero(differences);
}

/* Loads or stores dword n of the block for lane n. Other lanes' dwords are not touched. */
INLINE void copy_block(const struct access *access, uint8_t *block)
{
    const uint64_t lanes = access->lanes;
    const bool loads = access->kind == ACCESS_LOAD;
    uint32_t *const row = access->data[0];

    if (lanes == ALL_LANES) {
        block_copy(loads ? (void *)row : block, loads ? (void *)block : row);
        return;
    }
#pragma GCC unroll 8
    foreach_vector (first) {
        const vmask mask = lanes_at(lanes, first);
        if (loads)
            row_store(row, first, vu32_load_masked(block + 4 * first, mask, row_load(row, first)));
        else
            vu32_store_masked(block + 4 * first, mask, row_load(row, first));
    }
}

/* Each lane moves 1, 2, 4, 8, 12 or 16 bytes. Loads of less than a dword are zero-extended. */
void HOST(copy_load)(const struct host_lanes *host, uint32_t bytes, uint32_t (*data)[WAVE_LANES]);
void HOST(copy_store)(const struct host_lanes *host, uint32_t bytes, uint32_t (*data)[WAVE_LANES]);

/* Loads two dwords that lie `distance` bytes apart. */
void HOST(copy_load_pair)(const struct host_lanes *host, ptrdiff_t distance,
                          uint32_t (*data)[WAVE_LANES]);

/* Performs the access, whose own addresses are ignored. */
INLINE void copy_lanes(const struct access *access, const struct host_lanes *host)
{
    if (access->kind == ACCESS_LOAD)
        HOST(copy_load)(host, access->bytes, access->data);
    else if (access->kind == ACCESS_STORE)
        HOST(copy_store)(host, access->bytes, access->data);
    else
        atomic_perform_lanes(access, host->base, host->offsets, host->bias);
}

#endif
