/* Each host vector's lanes are moved at once if they are consecutive, or if a load has them all
 * at one place. That covers the rows and columns of most kernels' arrays. */
#include "sim/exec/memory/copy.h"

enum { MAX_DWORDS = 4 };

/* What each lane moves: `count` pieces of up to a dword, `step` bytes apart. */
struct pieces {
    uint32_t count, bytes;
    ptrdiff_t step;
    bool interleaved; /* with those of the next lane, which may start a dword later */
};

INLINE struct pieces pieces_of(uint32_t bytes)
{
    return (struct pieces){(bytes + 3) / 4, MIN(bytes, 4), 4, bytes == 4};
}

INLINE uint32_t load_piece(const uint8_t *place, uint32_t bytes)
{
    uint16_t word;
    uint32_t dword;

    if (bytes == 1)
        return *place;
    if (bytes == 2)
        return *(uint16_t *)memcpy(&word, place, sizeof word);
    return *(uint32_t *)memcpy(&dword, place, sizeof dword);
}

INLINE void store_piece(uint8_t *place, uint32_t value, uint32_t bytes)
{
    if (bytes == 1)
        *place = (uint8_t)value;
    else if (bytes == 2)
        memcpy(place, &(uint16_t){(uint16_t)value}, bytes);
    else
        memcpy(place, &value, bytes);
}

INLINE void load_lane(struct host_lanes host, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                      size_t lane)
{
    const uint8_t *place = host_lane(host, lane);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        data[i][lane] = load_piece(place + i * pieces.step, pieces.bytes);
}

INLINE void store_lane(struct host_lanes host, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                       size_t lane)
{
    uint8_t *place = host_lane(host, lane);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        store_piece(place + i * pieces.step, data[i][lane], pieces.bytes);
}

/* How far each lane is from the vector's first. */
INLINE vu32 distances(struct host_lanes host, size_t first)
{
    return row_load(host.offsets, first) - host.offsets[first];
}

INLINE bool are_consecutive(vu32 distance)
{
    return vu32_is_zero(distance ^ vu32_lane_numbers() * 4);
}

INLINE void gather(struct host_lanes host, struct pieces pieces, size_t first, vu32 *values)
{
    const uint8_t *places[VECTOR_LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < VECTOR_LANES; lane++)
        places[lane] = host_lane(host, first + lane);

    if (pieces.count == 1 && pieces.bytes == 4) {
        values[0] = vu32_load_dwords(places);
        return;
    }
    if (pieces.count == 2 && !pieces.interleaved) {
        vu32_load_pairs(places, values);
        return;
    }
    if (pieces.count == MAX_DWORDS) {
        vu32_load_quads(places, values);
        return;
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++) {
        vu32 value = {0};
#pragma GCC unroll 16
        for (size_t lane = 0; lane < VECTOR_LANES; lane++)
            value[lane] = load_piece(places[lane] + i * pieces.step, pieces.bytes);
        values[i] = value;
    }
}

INLINE void load_vector(struct host_lanes host, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                        size_t first)
{
    const uint8_t *lead = host_lane(host, first);
    vu32 distance = distances(host, first), values[MAX_DWORDS];

    if (pieces.interleaved && are_consecutive(distance)) {
        for (uint32_t i = 0; i < pieces.count; i++)
            values[i] = vu32_load(lead + i * pieces.step);
    } else if (vu32_is_zero(distance)) {
#pragma GCC unroll 4
        for (uint32_t i = 0; i < pieces.count; i++)
            values[i] = vu32_splat(load_piece(lead + i * pieces.step, pieces.bytes));
    } else {
        gather(host, pieces, first, values);
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        row_store(data[i], first, values[i]);
}

INLINE void store_vector(struct host_lanes host, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                         size_t first)
{
    if (pieces.interleaved && are_consecutive(distances(host, first))) {
        vu32_store(host_lane(host, first), row_load(data[0], first));
        return;
    }
    for (size_t lane = first; lane < first + VECTOR_LANES; lane++)
        store_lane(host, pieces, data, lane);
}

/* Inactive lanes repeat an active one's load, and keep their data. */
INLINE void load_part_of_vector(struct host_lanes host, struct pieces pieces,
                                uint32_t (*data)[WAVE_LANES], size_t first)
{
    const vu32 spare = vu32_splat(host.offsets[first + lowest_bit(host.lanes >> first)]);
    _Alignas(64) uint32_t offsets[VECTOR_LANES];
    vu32 values[MAX_DWORDS];

    vu32_store(offsets,
               vu32_select(lanes_at(host.lanes, first), row_load(host.offsets, first), spare));
    __asm__("" : "+m"(offsets)); /* loading them is quicker than extracting them */
    gather((struct host_lanes){host.base, offsets, host.bias}, pieces, 0, values);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        row_merge(data[i], first, values[i], host.lanes);
}

/* A whole wave's pieces with no gap between them. The compiler turns these loops into shuffles. */
INLINE void load_array(const uint8_t *restrict array, struct pieces pieces,
                       uint32_t (*restrict data)[WAVE_LANES])
{
    for (size_t lane = 0; lane < WAVE_LANES; lane++)
#pragma GCC unroll 4
        for (uint32_t i = 0; i < pieces.count; i++)
            data[i][lane] =
                load_piece(array + (lane * pieces.count + i) * pieces.bytes, pieces.bytes);
}

INLINE void store_array(uint8_t *restrict array, struct pieces pieces,
                        uint32_t (*restrict data)[WAVE_LANES])
{
    for (size_t lane = 0; lane < WAVE_LANES; lane++)
#pragma GCC unroll 4
        for (uint32_t i = 0; i < pieces.count; i++)
            store_piece(array + (lane * pieces.count + i) * pieces.bytes, data[i][lane],
                        pieces.bytes);
}

INLINE bool is_array(struct host_lanes host, struct pieces pieces)
{
    uint32_t start;
    return !pieces.interleaved &&
           offsets_step_by(host.offsets, ALL_LANES, pieces.count * pieces.bytes, &start);
}

/* Lanes go in order, so the last one wins where stores collide. */
INLINE void copy(struct host_lanes host, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                 bool is_load)
{
    if (host.lanes == ALL_LANES && is_array(host, pieces)) {
        if (is_load)
            load_array(host_lane(host, 0), pieces, data);
        else
            store_array(host_lane(host, 0), pieces, data);
    } else if (host.lanes == ALL_LANES) {
        foreach_vector (first)
            (is_load ? load_vector : store_vector)(host, pieces, data, first);
    } else if (is_load &&
               count_bits(host.lanes) > VECTOR_LANES / 2 * count_bits(vector_starts(host.lanes))) {
        foreach_active_vector (first, host.lanes) {
            if (get_bit(vector_starts(~host.lanes), first))
                load_part_of_vector(host, pieces, data, first);
            else
                load_vector(host, pieces, data, first);
        }
    } else if (vector_starts(host.lanes) & vector_starts(~host.lanes)) {
        foreach_bit (lane, host.lanes)
            (is_load ? load_lane : store_lane)(host, pieces, data, lane);
    } else {
        foreach_active_vector (first, host.lanes)
            (is_load ? load_vector : store_vector)(host, pieces, data, first);
    }
}

INLINE void copy_by_size(struct host_lanes host, uint32_t bytes, uint32_t (*data)[WAVE_LANES],
                         bool is_load)
{
    /* clang-format off */
    switch (__builtin_expect(bytes, 4)) {
    case 1:  copy(host, pieces_of(1), data, is_load); break;
    case 2:  copy(host, pieces_of(2), data, is_load); break;
    case 4:  copy(host, pieces_of(4), data, is_load); break;
    case 8:  copy(host, pieces_of(8), data, is_load); break;
    case 12: copy(host, pieces_of(12), data, is_load); break;
    default: copy(host, pieces_of(16), data, is_load); break;
    }
    /* clang-format on */
}

void HOST(copy_load)(const struct host_lanes *host, uint32_t bytes, uint32_t (*data)[WAVE_LANES])
{
    copy_by_size(*host, bytes, data, true);
}

void HOST(copy_store)(const struct host_lanes *host, uint32_t bytes, uint32_t (*data)[WAVE_LANES])
{
    copy_by_size(*host, bytes, data, false);
}

void HOST(copy_load_pair)(const struct host_lanes *host, ptrdiff_t distance,
                          uint32_t (*data)[WAVE_LANES])
{
    copy(*host, (struct pieces){2, 4, distance, true}, data, true);
}
