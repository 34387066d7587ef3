/* Steps for affine values, and for dense blocks: those whose lanes are a constant of at most 16
 * bytes apart. A host vector has one row of work-items or part of one, or else two rows. */
#include "sim/engine/jit/steps/arrays.h"
#include "sim/engine/jit/steps/step.h"
#include "sim/exec/lanes.h"

STEP(uint64_t, lead_lane, uint64_t exec)
{
    return exec ? lowest_bit(exec) : WAVE_LANES;
}

/* Zeros if the active lanes of the VGPR are as those numbers say. */
STEP(vu32, differences, const uint32_t *vgpr, uint64_t exec, uint32_t base, uint32_t along,
     uint32_t down, uint32_t row_log2)
{
    vu32 differences = {0};

#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 lanes = vu32_lane_numbers() + (uint32_t)first, rows = lanes >> row_log2;
        const vu32 expected = base + ((lanes - (rows << row_log2)) * along + rows * down);
        differences |= (row_load(vgpr, first) ^ expected) & (vu32)lanes_at(exec, first);
    }
    return differences;
}

STEP(uint64_t, any_differences, vu32 differences)
{
    return !vu32_is_zero(differences);
}

/* No load starts after the last lane's dword, so none passes an allocation's padding. */
INLINE vu32 spaced_dwords(const uint8_t *first, uint32_t stride, uint32_t lanes)
{
    const uint32_t last = stride * (lanes - 1) / sizeof(vu32);
    const vu32 places = vu32_lane_numbers() * stride / 4;

    if (!last)
        return vu32_permute(vu32_load(first), places);
    const vu32 low = vu32_permute_two(vu32_load(first), vu32_load(first + sizeof(vu32)), places);
    if (last == 1)
        return low;
    const vu32 high = vu32_permute_two(vu32_load(first + 2 * sizeof(vu32)),
                                       vu32_load(first + last * sizeof(vu32)), places);
    return vu32_select(places < 2 * VECTOR_LANES, low, high);
}

/* Up to a dword, which must not straddle two. */
INLINE vu32 spaced_pieces(const uint8_t *first, uint32_t stride, uint32_t lanes, uint32_t bytes)
{
    uint32_t dword;
    const vu32 dwords = stride ? spaced_dwords(first, stride, lanes)
                               : vu32_splat(*(uint32_t *)memcpy(&dword, first, sizeof dword));

    return dwords >> vu32_lane_numbers() * stride % 4 * 8 & (uint32_t)low_mask(8 * MIN(bytes, 4));
}

INLINE struct dwords load_row(const uint8_t *first, uint32_t stride, uint32_t lanes, uint32_t bytes)
{
    vu32 dwords[4] = {0};

    if (stride == bytes && bytes != 12 && (lanes == VECTOR_LANES || bytes <= 4))
        return load_array(first, bytes);
    if (bytes == 2 && stride % 2)
        return (struct dwords){spaced_pieces(first, stride, lanes, 1) |
                               spaced_pieces(first + 1, stride, lanes, 1) << 8};
#pragma GCC unroll 4
    for (uint32_t n = 0; n < 4; n++) {
        if (4 * n < bytes)
            dwords[n] = spaced_pieces(first + 4 * n, stride, lanes, bytes);
    }
    return (struct dwords){dwords[0], dwords[1], dwords[2], dwords[3]};
}

INLINE vmask first_half(void)
{
    return vu32_lane_numbers() < VECTOR_LANES / 2;
}

INLINE vu32 join_rows(vu32 upper, vu32 lower)
{
    const vu32 lanes = vu32_lane_numbers();
    return vu32_permute_two(upper, lower,
                            vu32_select(first_half(), lanes, lanes + VECTOR_LANES / 2));
}

/* The stride must be a multiple of 4 if the data is a dword or more. */
STEP(struct dwords, load_block, const uint8_t *first, uint32_t stride, uint64_t pitch,
     uint32_t row_lanes, uint32_t bytes)
{
    const struct dwords upper = load_row(first, stride, MIN(row_lanes, VECTOR_LANES), bytes);
    if (row_lanes >= VECTOR_LANES)
        return upper;
    const struct dwords lower = load_row(first + pitch, stride, row_lanes, bytes);
    return (struct dwords){join_rows(upper.x, lower.x), join_rows(upper.y, lower.y),
                           join_rows(upper.z, lower.z), join_rows(upper.w, lower.w)};
}

/* Stores a row with no gaps, or two. Returns 1 instead unless that is simple. */
STEP(uint32_t, store_block, uint8_t *first, uint64_t pitch, uint32_t row_lanes, uint32_t bytes,
     vmask active, struct dwords data)
{
    _Alignas(sizeof(vu32)) uint8_t array[4 * sizeof(vu32)];

    if (bytes == 4 && row_lanes >= VECTOR_LANES) {
        store_active(first, active, data.x);
        return 0;
    }
    if (!are_all(active))
        return 1;
    store_array(row_lanes >= VECTOR_LANES ? first : array, data, bytes);
    if (row_lanes < VECTOR_LANES) {
        memcpy(first, array, VECTOR_LANES / 2 * bytes);
        memcpy(first + pitch, array + VECTOR_LANES / 2 * bytes, VECTOR_LANES / 2 * bytes);
    }
    return 0;
}
