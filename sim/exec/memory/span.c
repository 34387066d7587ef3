/* Each host vector's lanes are moved at once if they are consecutive, or if a load has them all
 * at one place. That covers the rows and columns of most kernels' arrays. */
#include "sim/exec/memory/span.h"

#include <stdatomic.h>

enum { QUAD_BYTES = 16, MAX_DWORDS = 4 };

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

INLINE uint8_t *place_of(struct span span, size_t lane)
{
    return span.base + (uint32_t)(span.offsets[lane] + span.bias);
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

INLINE void load_lane(struct span span, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                      size_t lane)
{
    const uint8_t *place = place_of(span, lane);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        data[i][lane] = load_piece(place + i * pieces.step, pieces.bytes);
}

INLINE void store_lane(struct span span, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                       size_t lane)
{
    uint8_t *place = place_of(span, lane);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        store_piece(place + i * pieces.step, data[i][lane], pieces.bytes);
}

/* How far each lane is from the vector's first. */
INLINE vu32 distances(struct span span, size_t first)
{
    return row_load(span.offsets, first) - span.offsets[first];
}

INLINE bool are_consecutive(vu32 distance)
{
    return vu32_is_zero(distance ^ vu32_lane_numbers() * 4);
}

/* Plain loads beat the hosts' gather instructions. */
INLINE void gather(struct span span, struct pieces pieces, size_t first, vu32 *values)
{
    const uint8_t *places[VECTOR_LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < VECTOR_LANES; lane++)
        places[lane] = place_of(span, first + lane);

    if (pieces.count * pieces.bytes == QUAD_BYTES) {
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

INLINE void load_vector(struct span span, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                        size_t first)
{
    const uint8_t *lead = place_of(span, first);
    vu32 distance = distances(span, first), values[MAX_DWORDS];

    if (pieces.interleaved && are_consecutive(distance)) {
        for (uint32_t i = 0; i < pieces.count; i++)
            values[i] = vu32_load(lead + i * pieces.step);
    } else if (vu32_is_zero(distance)) {
#pragma GCC unroll 4
        for (uint32_t i = 0; i < pieces.count; i++)
            values[i] = vu32_splat(load_piece(lead + i * pieces.step, pieces.bytes));
    } else {
        gather(span, pieces, first, values);
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < pieces.count; i++)
        row_store(data[i], first, values[i]);
}

INLINE void store_vector(struct span span, struct pieces pieces, uint32_t (*data)[WAVE_LANES],
                         size_t first)
{
    if (pieces.interleaved && are_consecutive(distances(span, first))) {
        vu32_store(place_of(span, first), row_load(data[0], first));
        return;
    }
    for (size_t lane = first; lane < first + VECTOR_LANES; lane++)
        store_lane(span, pieces, data, lane);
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

INLINE bool is_array(struct span span, struct pieces pieces)
{
    const uint32_t stride = pieces.count * pieces.bytes;
    return !pieces.interleaved && offsets_step_by(span.offsets, stride) &&
           place_of(span, 0) < place_of(span, WAVE_LANES - 1);
}

/* Lanes go in order, so the last one wins where stores collide. */
INLINE void move(struct span span, struct pieces pieces, uint32_t (*data)[WAVE_LANES], bool is_load)
{
    if (span.lanes == ALL_LANES && is_array(span, pieces)) {
        if (is_load)
            load_array(place_of(span, 0), pieces, data);
        else
            store_array(place_of(span, 0), pieces, data);
    } else if (span.lanes == ALL_LANES) {
        foreach_vector (first)
            (is_load ? load_vector : store_vector)(span, pieces, data, first);
    } else if (vector_starts(span.lanes) & vector_starts(~span.lanes)) {
        foreach_bit (lane, span.lanes)
            (is_load ? load_lane : store_lane)(span, pieces, data, lane);
    } else {
        foreach_active_vector (first, span.lanes)
            (is_load ? load_vector : store_vector)(span, pieces, data, first);
    }
}

INLINE void move_by_size(struct span span, uint32_t bytes, uint32_t (*data)[WAVE_LANES],
                         bool is_load)
{
    /* clang-format off */
    switch (__builtin_expect(bytes, 4)) {
    case 1:  move(span, pieces_of(1), data, is_load); break;
    case 2:  move(span, pieces_of(2), data, is_load); break;
    case 4:  move(span, pieces_of(4), data, is_load); break;
    case 8:  move(span, pieces_of(8), data, is_load); break;
    case 12: move(span, pieces_of(12), data, is_load); break;
    default: move(span, pieces_of(16), data, is_load); break;
    }
    /* clang-format on */
}

void HOST(span_load)(const struct span *span, uint32_t bytes, uint32_t (*data)[WAVE_LANES])
{
    move_by_size(*span, bytes, data, true);
}

void HOST(span_store)(const struct span *span, uint32_t bytes, uint32_t (*data)[WAVE_LANES])
{
    move_by_size(*span, bytes, data, false);
}

void HOST(span_load_pair)(const struct span *span, ptrdiff_t distance, uint32_t (*data)[WAVE_LANES])
{
    move(*span, (struct pieces){2, 4, distance, true}, data, true);
}

INLINE uint32_t add_at(uint8_t *place, uint32_t addend, bool contended)
{
    if (contended)
        return atomic_fetch_add((_Atomic uint32_t *)place, addend);
    uint32_t old = load_piece(place, 4), sum = old + addend;
    memcpy(place, &sum, 4);
    return old;
}

void HOST(span_add)(const struct span *span, const uint32_t *addends, uint32_t *old, bool contended)
{
    const struct span own = *span;

    if (own.lanes == ALL_LANES && !old && !contended) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < WAVE_LANES; lane++)
            add_at(place_of(own, lane), addends[lane], false);
        return;
    }
    foreach_bit (lane, own.lanes) {
        uint32_t value = add_at(place_of(own, lane), addends[lane], contended);
        if (old)
            old[lane] = value;
    }
}
