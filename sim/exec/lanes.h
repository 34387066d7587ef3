/* A wave's 64 lanes as a few host vectors (util/vector.h). A row is one VGPR, or any array with a
 * dword for each lane; a lane mask is laid out like EXEC. */
#ifndef SIM_EXEC_LANES_H
#define SIM_EXEC_LANES_H

#include "isa/target.h"
#include "util/vector.h"

#define ALL_LANES UINT64_MAX

/* Declares `first`, the first lane of each vector of the wave. */
#define foreach_vector(first) for (size_t first = 0; first < WAVE_LANES; first += VECTOR_LANES)

/* The same, but only for the vectors that hold a lane of the mask. */
#define foreach_active_vector(first, lanes) foreach_bit (first, vector_starts(lanes))

/* The first lane of each vector that holds one of `lanes`. */
INLINE uint64_t vector_starts(uint64_t lanes)
{
    const uint64_t firsts = UINT64_MAX / ((UINT64_C(1) << VECTOR_LANES) - 1);
    const uint64_t lasts = firsts << (VECTOR_LANES - 1);
    /* Any bit below a vector's last carries into it. */
    return ((((lanes & ~lasts) + ~lasts) | lanes) & lasts) >> (VECTOR_LANES - 1);
}

/* One vector's share of a lane mask. */
INLINE vmask lanes_at(uint64_t lanes, size_t first)
{
#ifdef VECTOR_AVX512
    return vmask_from_bits((uint32_t)(lanes >> first));
#else /* an unrolled loop then spreads each half of the mask only once */
    vu32 half = vu32_splat((uint32_t)(lanes >> (first & 32)));
    return (vi32)(half << (31 - (uint32_t)first % 32 - vu32_lane_numbers())) >> 31;
#endif
}

/* The reverse, to be ORed into a lane mask. */
INLINE uint64_t lanes_of(vmask mask, size_t first)
{
    return (uint64_t)vmask_bits(mask) << first;
}

INLINE uint64_t lanes_equal(vu32 a, vu32 b, size_t first)
{
    return (uint64_t)vu32_equal_bits(a, b) << first;
}

INLINE uint64_t lanes_below(vu32 a, uint32_t limit, size_t first)
{
    return (uint64_t)vu32_below_bits(a, limit) << first;
}

INLINE vu32 row_load(const uint32_t *row, size_t first)
{
    return vu32_load(row + first);
}

INLINE void row_store(uint32_t *row, size_t first, vu32 value)
{
    vu32_store(row + first, value);
}

/* Stores only the vector's share of `lanes`. */
INLINE void row_merge(uint32_t *row, size_t first, vu32 value, uint64_t lanes)
{
    row_store(row, first, vu32_select(lanes_at(lanes, first), value, row_load(row, first)));
}

INLINE void row_fill(uint32_t *row, uint32_t value)
{
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(row, first, vu32_splat(value));
}

/* A row's worth of bytes, at any alignment. */
INLINE void block_copy(void *to, const void *from)
{
#pragma GCC unroll 8
    foreach_vector (first)
        vu32_store((uint8_t *)to + 4 * first, vu32_load((const uint8_t *)from + 4 * first));
}

INLINE uint64_t row_lanes_with(const uint32_t *row, uint32_t value)
{
    uint64_t same = 0;

#pragma GCC unroll 8
    foreach_vector (first)
        same |= lanes_equal(row_load(row, first), vu32_splat(value), first);
    return same;
}

/* Whether each of `lanes` holds the value. */
INLINE bool row_is_all(const uint32_t *row, uint32_t value, uint64_t lanes)
{
    vu32 differences = {0};

    if (lanes == ALL_LANES) {
#pragma GCC unroll 8
        foreach_vector (first)
            differences |= row_load(row, first) ^ value;
        return vu32_is_zero(differences);
    }
    return !(lanes & ~row_lanes_with(row, value));
}

/* Rewrites the other lanes with what they held. */
INLINE void row_copy(uint32_t *to, const uint32_t *from, uint64_t lanes)
{
    if (lanes == ALL_LANES) {
        block_copy(to, from);
    } else {
#pragma GCC unroll 8
        foreach_vector (first)
            row_merge(to, first, row_load(from, first), lanes);
    }
}

#endif
