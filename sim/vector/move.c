#include "sim/vector/move.h"

#include "sim/vector/lanes.h"

enum { OFFSET_LIMIT = INT32_MAX };

/* Whether the lanes' offsets go up by `step` from one lane to the next. */
INLINE bool offsets_step_by(const uint32_t *offsets, uint64_t lanes, uint32_t step)
{
    const uint32_t lead = lowest_bit(lanes);
    vu32 wanted = vu32_splat(offsets[lead] - lead * step) + vu32_lane_numbers() * step;
    vmask differs = {0};

    foreach_vector (first) {
        vmask here = row_load(offsets, first) != wanted;
        differs |= lanes == ALL_LANES ? here : here & lanes_at(lanes, first);
        wanted += VECTOR_LANES * step;
    }
    return !vmask_bits(differs);
}

static void broadcast(const struct access *access, const uint8_t *from)
{
    for (uint32_t i = 0; i < access->bytes / 4; i++) {
        uint32_t value;
        memcpy(&value, from + 4 * i, 4);
        if (access->lanes == ALL_LANES) {
            row_fill(access->data[i], value);
        } else {
            foreach_active_vector (first, access->lanes)
                row_merge(access->data[i], first, vu32_splat(value), access->lanes);
        }
    }
}

/* Plain loads beat the hosts' gather instructions. */
INLINE void move_each_lane(const struct access *access, uint8_t *base, const uint32_t *offsets,
                           uint32_t bytes, bool is_load)
{
    uint32_t(*const data)[WAVE_LANES] = access->data;
    const uint32_t piece = MIN(bytes, 4);

    foreach_lane (lane, access->lanes) {
        uint8_t *place = base + offsets[lane];
        for (uint32_t i = 0; i < bytes / piece; i++) {
            uint32_t value = is_load ? 0 : data[i][lane];
            if (is_load) {
                memcpy(&value, place + 4 * i, piece);
                data[i][lane] = value;
            } else {
                memcpy(place + 4 * i, &value, piece);
            }
        }
    }
}

INLINE void move_by_size(const struct access *access, uint8_t *base, const uint32_t *offsets,
                         bool is_load)
{
    /* clang-format off */
    switch (access->bytes) {
    case 1:  move_each_lane(access, base, offsets, 1, is_load); break;
    case 2:  move_each_lane(access, base, offsets, 2, is_load); break;
    case 4:  move_each_lane(access, base, offsets, 4, is_load); break;
    case 8:  move_each_lane(access, base, offsets, 8, is_load); break;
    case 12: move_each_lane(access, base, offsets, 12, is_load); break;
    default: move_each_lane(access, base, offsets, 16, is_load); break;
    }
    /* clang-format on */
}

static bool is_one_block(const struct access *access, const uint32_t *offsets)
{
    return access->bytes == 4 && access->lanes == ALL_LANES &&
           offsets_step_by(offsets, ALL_LANES, 4);
}

void HOST(move_lanes)(const struct access *access, uint8_t *base, const uint32_t *offsets)
{
    if (!access->lanes)
        return;
    uint8_t *const lead = base + offsets[lowest_bit(access->lanes)];

    if (access->kind == ACCESS_ATOMIC) {
        foreach_lane (lane, access->lanes)
            access_transfer(access, lane, base + offsets[lane]);
    } else if (access->kind == ACCESS_STORE) {
        if (is_one_block(access, offsets))
            memcpy(lead, access->data[0], sizeof *access->data);
        else
            move_by_size(access, base, offsets, false);
    } else if (is_one_block(access, offsets)) {
        memcpy(access->data[0], lead, sizeof *access->data);
    } else if (access->bytes >= 4 && offsets_step_by(offsets, access->lanes, 0)) {
        broadcast(access, lead);
    } else {
        move_by_size(access, base, offsets, true);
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
