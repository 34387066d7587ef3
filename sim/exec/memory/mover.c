#include "sim/exec/memory/mover.h"

#include "sim/check/check.h"
#include "sim/exec/memory/ring_bounds.h"

/* What the lane before has; lane 0 gets anything. */
INLINE vu32 values_before(const uint32_t *row, size_t first)
{
    const vu32 here = row_load(row, first);
    return vu32_shift_in(here, first ? row_load(row, first - VECTOR_LANES) : here);
}

/* For lanes that have one high half. Texels and wide loads are not asked
 * whether they adjoin. */
INLINE struct lane_pattern pattern_of(const struct access *access, const uint32_t *low)
{
    const uint32_t bytes = access->bytes;
    struct lane_pattern pattern = {0};

#pragma GCC unroll 8
    foreach_vector (first)
        pattern.same_line |=
            lanes_below(row_load(low, first) ^ values_before(low, first), CACHE_LINE_BYTES, first);
    if (access->kind != ACCESS_LOAD || (bytes <= 4 && access->path != PATH_TEXTURE)) {
#pragma GCC unroll 8
        foreach_vector (first) {
            const vu32 here = row_load(low, first), before = values_before(low, first);
            pattern.adjoining |=
                lanes_below(vu32_min(here - before, here - before - bytes), 1, first);
        }
    }
    if (is_power_of_two(bytes) && !offsets_have_bits(low, 0, bytes - 1)) {
        pattern.in_one_block = ALL_LANES;
        pattern.is_aligned = true;
        return pattern;
    }
    foreach_vector (first)
        pattern.in_one_block |= lanes_below(row_load(low, first) % MAX_ACCESS_BYTES,
                                            MAX_ACCESS_BYTES + 1 - bytes, first);
    return pattern;
}

static void zero_results(const struct access *access, uint64_t lanes)
{
    for (uint32_t i = 0; access->kind != ACCESS_STORE && i < divide_up(access->bytes, 4); i++) {
        foreach_active_vector (first, lanes)
            row_merge(access->data[i], first, vu32_splat(0), lanes);
    }
}

/* As prefetch_stream. Under a port, neighbouring waves run in no strict order. */
INLINE void prefetch_later_wave(const uint8_t *block, uint32_t lane_bytes)
{
    enum { WAVES_AHEAD = 16, INTO_SECOND_CACHE = 2 };
    const size_t size = (size_t)WAVE_LANES * lane_bytes;

    for (size_t line = 0; line < size; line += CACHE_LINE_BYTES)
        __builtin_prefetch(block + WAVES_AHEAD * size + line, 0, INTO_SECOND_CACHE);
}

/* The host can fetch the bytes while the port works. */
INLINE void prefetch_lanes(const struct access *access, const struct host_lanes *host)
{
    if (host->lanes != ALL_LANES) {
        __builtin_prefetch(host_lane(*host, lowest_bit(host->lanes)));
        return;
    }
#pragma GCC unroll 4
    for (uint32_t lane = 0; lane < WAVE_LANES; lane += WAVE_LANES / 4)
        __builtin_prefetch(host_lane(*host, lane));
    if (host->offsets[WAVE_LANES - 1] - host->offsets[0] == (WAVE_LANES - 1) * access->bytes)
        prefetch_later_wave(host_lane(*host, 0), access->bytes);
}

/* The port and wave_access take whole addresses. */
__attribute__((noinline)) static bool move_by_address(struct wave *wave, const struct op *op,
                                                      struct access *access,
                                                      const struct addresses *addresses)
{
    struct address_rows rows;

    addresses_expand(*addresses, UINT32_MAX, &rows);
    access->low = rows.low;
    access->high = rows.high;
    access->pattern = (struct lane_pattern){0};
    const bool moved = wave_access(wave, op, access);
    access->low = access->high = NULL;
    return moved;
}

/* One allocation holds the lanes, so unless it crosses a multiple of 4 GiB, they have one high
 * half. False if they do not. */
INLINE bool move_through_port(struct wave *wave, const struct op *op, struct access *access,
                              uint64_t base, const struct host_lanes *host)
{
    const struct host_range *allocation = &wave->group->recent[op->recent];
    struct address_rows rows;

    if ((allocation->address ^ (allocation->address + allocation->size)) >> 32)
        return false;
    row_fill(rows.high, (uint32_t)(allocation->address >> 32));
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(rows.low, first, row_load(host->offsets, first) + (uint32_t)base);
    access->pattern = pattern_of(access, rows.low);
    access->low = rows.low;
    access->high = rows.high;
    prefetch_lanes(access, host);
    if (!wave->port->access(wave, op, access))
        copy_lanes(access, host);
    access->low = access->high = NULL;
    return true;
}

/* Consecutive dwords under a port: their pattern needs no look at the lanes. */
INLINE void move_block_through_port(struct wave *wave, const struct op *op, struct access *access,
                                    uint64_t address, uint8_t *block)
{
    const uint32_t line_lanes = CACHE_LINE_BYTES / 4;
    const uint64_t line_starts = UINT64_MAX / low_mask(line_lanes);
    struct address_rows rows;

    row_fill(rows.high, (uint32_t)(address >> 32));
    access->low = offsets_by_lane((uint32_t)address, &rows);
    access->high = rows.high;
    access->pattern = (struct lane_pattern){ALL_LANES, ~(line_starts << -address / 4 % line_lanes),
                                            ALL_LANES, true};
#pragma GCC unroll 4
    for (uint32_t line = 0; line < VGPR_BYTES; line += CACHE_LINE_BYTES)
        __builtin_prefetch(block + line);
    if (!access->policy.is_scratch)
        prefetch_later_wave(block, 4);
    if (!wave->port->access(wave, op, access))
        copy_block(access, block);
    access->low = access->high = NULL;
}

/* NULL unless the lanes hold aligned, consecutive dwords of one allocation. */
INLINE uint8_t *find_block(const struct wave *wave, const struct op *op,
                           const struct access *access, const struct addresses *addresses,
                           uint64_t *address)
{
    uint32_t start;

    if (!is_block(access, *addresses, &start))
        return NULL;
    *address = addresses->base + start;
    const struct host_range *found = wave_allocation(wave, op, *address, VGPR_BYTES);
    return found && *address % 4 == 0 && (uint32_t)*address <= UINT32_MAX - VGPR_BYTES
               ? range_bytes(found, *address)
               : NULL;
}

INLINE bool move_in_range(struct wave *wave, const struct op *op, struct access *access,
                          const struct addresses *addresses)
{
    uint64_t address;
    uint8_t *block = wave->port ? find_block(wave, op, access, addresses, &address) : NULL;

    if (block) {
        move_block_through_port(wave, op, access, address, block);
        return true;
    }
    struct host_lanes host;

    if (!find_host_lanes(wave, op, access->bytes, addresses, &host))
        return move_by_address(wave, op, access, addresses);
    if (wave->port)
        return move_through_port(wave, op, access, addresses->base, &host) ||
               move_by_address(wave, op, access, addresses);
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
