/* The long way round: any access, for either engine. */
#include "sim/exec/memory/move.h"

#include "sim/exec/memory/atomic.h"
#include "sim/exec/memory/span.h"

enum { OFFSET_LIMIT = INT32_MAX };

void HOST(move_lanes)(const struct access *access, uint8_t *base, const uint32_t *offsets)
{
    const struct span span = {base, offsets, 0, access->lanes};

    if (access->kind == ACCESS_LOAD) {
        HOST(span_load)(&span, access->bytes, access->data);
    } else if (access->kind == ACCESS_STORE) {
        HOST(span_store)(&span, access->bytes, access->data);
    } else {
        atomic_perform_lanes(access, base, offsets);
    }
}

/* Works if the first lane's allocation holds them all: they are then at the result + offsets. */
static uint8_t *locate(const struct memory *memory, const struct access *access, uint32_t *offsets)
{
    const uint32_t *low = access->low, *high = access->high;
    const uint32_t lead = lowest_bit(access->lanes);
    const uint64_t window = (uint64_t)high[lead] << 32;
    const struct allocation *allocation = memory_nearest(memory, window | low[lead]);
    if (!allocation || (access->kind != ACCESS_LOAD && !allocation_is_writable(allocation)))
        return NULL;

    const uint64_t start = MAX(allocation->address, window);
    const uint64_t end = MIN(allocation->address + allocation->size, window + UINT32_MAX);
    if (end < start + access->bytes)
        return NULL;

    const uint32_t last = (uint32_t)MIN(end - start - access->bytes, OFFSET_LIMIT);
    uint64_t outside = 0;
#pragma GCC unroll 8
    foreach_vector (first) {
        vu32 offset = row_load(low, first) - (uint32_t)start;
        outside |= lanes_of((offset > last) | (row_load(high, first) != high[lead]), first);
        row_store(offsets, first, offset);
    }
    return outside & access->lanes ? NULL : allocation->bytes + (start - allocation->address);
}

/* How far each lane's value is from that of the lane before; lane 0's is anything. */
INLINE vu32 steps_at(const uint32_t *row, size_t first)
{
    const vu32 here = row_load(row, first);
    return here - vu32_shift_in(here, first ? row_load(row, first - VECTOR_LANES) : here);
}

/* Here and below, `offsets` differ from the addresses by a constant. */
INLINE uint64_t adjoining_lanes(const uint32_t *offsets, uint32_t bytes)
{
    uint64_t lanes = 0;
#pragma GCC unroll 8
    foreach_vector (first) {
        vu32 step = steps_at(offsets, first);
        lanes |= lanes_of((step == 0) | (step == bytes), first);
    }
    return lanes;
}

static struct lane_pattern pattern_of(const struct access *access, const uint32_t *offsets)
{
    struct lane_pattern pattern = {.adjoining = adjoining_lanes(offsets, access->bytes)};
#pragma GCC unroll 8
    foreach_vector (first) {
        vu32 low = row_load(access->low, first), before = low - steps_at(offsets, first);
        vu32 end = low % MAX_ACCESS_BYTES + access->bytes;
        pattern.same_line |= lanes_of((low ^ before) / CACHE_LINE_BYTES == 0, first);
        pattern.in_one_block |= lanes_of((vi32)end <= MAX_ACCESS_BYTES, first);
    }
    return pattern;
}

bool HOST(move_global)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *low, const uint32_t *high)
{
    _Alignas(64) uint32_t offsets[WAVE_LANES];

    if (!access->lanes)
        return true;
    access->low = low;
    access->high = high;
    access->pattern = (struct lane_pattern){0};
    uint8_t *base = locate(&wave->group->gpu->memory, access, offsets);
    if (!base)
        return wave_access(wave, op, access);
    if (wave->port) {
        /* The host can fetch the bytes while the port works. */
        for (uint32_t lane = 0; lane < WAVE_LANES; lane += CACHE_LINE_BYTES / 4)
            __builtin_prefetch(base + (get_bit(access->lanes, lane) ? offsets[lane] : 0));
        access->pattern = pattern_of(access, offsets);
        if (wave->port->access(wave, op, access))
            return true;
    } else if (access->policy.glc && access->bytes == 4 && access->kind != ACCESS_ATOMIC) {
        atomic_move_lanes(access, base, offsets);
        return true;
    }
    HOST(move_lanes)(access, base, offsets);
    return true;
}

void HOST(note_shared)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *offsets, uint32_t base)
{
    _Alignas(64) uint32_t addresses[WAVE_LANES];

#pragma GCC unroll 8
    foreach_vector (first)
        row_store(addresses, first, row_load(offsets, first) + base);
    access->low = addresses;
    access->pattern = (struct lane_pattern){.adjoining = adjoining_lanes(offsets, access->bytes)};
    wave->port->note_shared(wave, op, access);
    access->low = NULL;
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
    if (wave->port && access->lanes)
        HOST(note_shared)(wave, op, access, offsets, base);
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
