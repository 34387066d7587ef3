#include "sim/vector/move.h"

#include "sim/vector/span.h"

enum { OFFSET_LIMIT = INT32_MAX };

void HOST(move_lanes)(const struct access *access, uint8_t *base, const uint32_t *offsets)
{
    const struct span span = {base, offsets, 0, access->lanes};

    if (access->kind == ACCESS_LOAD) {
        HOST(span_load)(&span, access->bytes, access->data);
    } else if (access->kind == ACCESS_STORE) {
        HOST(span_store)(&span, access->bytes, access->data);
    } else {
        foreach_lane (lane, access->lanes)
            access_transfer(access, lane, base + offsets[lane]);
    }
}

/* Flat memory's quick way: it works if the first lane's allocation holds them all. */
static bool move_within_allocation(const struct memory *memory, const struct access *access,
                                   const uint32_t *low, const uint32_t *high)
{
    const uint32_t lead = lowest_bit(access->lanes);
    const uint64_t window = (uint64_t)high[lead] << 32;
    const struct allocation *allocation = memory_nearest(memory, window | low[lead]);
    if (!allocation)
        return false;

    const uint64_t start = MAX(allocation->address, window);
    const uint64_t end = MIN(allocation->address + allocation->size, window + UINT32_MAX);
    if (end < start + access->bytes)
        return false;

    const uint32_t last = (uint32_t)MIN(end - start - access->bytes, OFFSET_LIMIT);
    _Alignas(64) uint32_t offsets[WAVE_LANES];
    vmask outside = {0};
    foreach_vector (first) {
        vu32 offset = row_load(low, first) - (uint32_t)start;
        vmask here = (offset > last) | (row_load(high, first) != high[lead]);
        outside |= access->lanes == ALL_LANES ? here : here & lanes_at(access->lanes, first);
        row_store(offsets, first, offset);
    }
    if (vmask_bits(outside))
        return false;
    HOST(move_lanes)(access, allocation->bytes + (start - allocation->address), offsets);
    return true;
}

bool HOST(move_global)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *low, const uint32_t *high)
{
    if (!access->lanes)
        return true;
    if (!wave->port && move_within_allocation(&wave->group->gpu->memory, access, low, high))
        return true;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        access->address[lane] = (uint64_t)high[lane] << 32 | low[lane];
    return wave_access(wave, op, access);
}

void HOST(move_shared)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *offsets, uint32_t base, uint32_t limit)
{
    uint8_t *bytes = access->path == PATH_GDS ? wave->group->gpu->gds : wave->group->lds;
    const uint64_t wanted = access->lanes;
    uint64_t outside = limit < access->bytes ? ALL_LANES : 0;

    foreach_vector (first)
        outside |= lanes_of(row_load(offsets, first) > limit - access->bytes, first);
    access->lanes &= ~outside;
    if (wave->port && access->lanes) {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            access->address[lane] = base + offsets[lane];
        wave->port->note_shared(wave, op, access);
    }
    HOST(move_lanes)(access, bytes + base, offsets);
    HOST(zero_results)(access, wanted & outside);
    access->lanes = wanted;
}

void HOST(zero_results)(const struct access *access, uint64_t lanes)
{
    if (!lanes || access->kind == ACCESS_STORE)
        return;
    for (uint32_t i = 0; i < divide_up(access->bytes, 4); i++) {
        foreach_active_vector (first, lanes)
            row_merge(access->data[i], first, vu32_splat(0), lanes);
    }
}
