#include "sim/exec/memory/mover.h"

#include "sim/check/check.h"
#include "sim/exec/memory/ring_bounds.h"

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

static void zero_results(const struct access *access, uint64_t lanes)
{
    for (uint32_t i = 0; access->kind != ACCESS_STORE && i < divide_up(access->bytes, 4); i++) {
        foreach_active_vector (first, lanes)
            row_merge(access->data[i], first, vu32_splat(0), lanes);
    }
}

/* The port and wave_access take whole addresses. `host` is NULL unless one allocation holds them.
 */
static bool move_by_address(struct wave *wave, const struct op *op, struct access *access,
                            const struct addresses *addresses, const struct host_lanes *host)
{
    struct address_rows rows;
    bool moved = true;

    addresses_expand(*addresses, UINT32_MAX, &rows);
    access->low = rows.low;
    access->high = rows.high;
    access->pattern = host ? pattern_of(access, host->offsets) : (struct lane_pattern){0};
    if (host) {
        /* The host can fetch the bytes while the port works. */
        for (uint32_t lane = 0; lane < WAVE_LANES; lane += CACHE_LINE_BYTES / 4)
            __builtin_prefetch(get_bit(host->lanes, lane) ? host_lane(*host, lane) : host->base);
        if (!wave->port->access(wave, op, access))
            copy_lanes(access, host);
    } else {
        moved = wave_access(wave, op, access);
    }
    access->low = access->high = NULL;
    return moved;
}

INLINE bool move_in_range(struct wave *wave, const struct op *op, struct access *access,
                          const struct addresses *addresses)
{
    struct host_lanes host;
    const bool found = find_host_lanes(wave, op, access->bytes, addresses, &host);

    if (!found || wave->port)
        return move_by_address(wave, op, access, addresses, found ? &host : NULL);
    if (access->policy.glc && access->bytes == 4 && access->kind != ACCESS_ATOMIC)
        atomic_move_lanes(access, host.base, host.offsets, host.bias);
    else
        copy_lanes(access, &host);
    return true;
}

bool HOST(move_global_general)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses)
{
    const uint64_t wanted = access->lanes;

    access->lanes = addresses->lanes;
    const bool moved = !access->lanes || move_in_range(wave, op, access, addresses);
    if (wanted != access->lanes)
        zero_results(access, wanted & ~access->lanes);
    access->lanes = wanted;
    return moved;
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

void HOST(move_shared_general)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses)
{
    const uint64_t wanted = access->lanes;

    if (wave->rings && access->path == PATH_LDS && wanted != addresses->lanes)
        HOST(report_lds_bounds)(wave, op, wanted & ~addresses->lanes);
    const bool is_checked = wave->check && !wave->rings && access->path == PATH_LDS;
    foreach_lane (lane, is_checked ? wanted & ~addresses->lanes : 0)
        check_lds_bounds(wave, op, (uint32_t)lane,
                         (uint32_t)addresses->base + addresses->offsets[lane], access->bytes);
    access->lanes = addresses->lanes;
    if (access->lanes) {
        const struct host_lanes host = shared_lanes(wave, access, addresses);
        if (wave->port)
            HOST(note_shared)(wave, op, access, addresses->offsets, (uint32_t)addresses->base);
        copy_lanes(access, &host);
    }
    if (wanted != access->lanes)
        zero_results(access, wanted & ~access->lanes);
    access->lanes = wanted;
}
