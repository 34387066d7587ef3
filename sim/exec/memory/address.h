/* What each family's address function gives the mover, and the steps that the families share. */
#ifndef SIM_EXEC_MEMORY_ADDRESS_H
#define SIM_EXEC_MEMORY_ADDRESS_H

#include "sim/exec/lanes.h"

/* A lane's address is base + (high[lane] << 32 | offsets[lane]). The rows may be VGPRs. */
struct addresses {
    uint64_t base;
    const uint32_t *offsets;
    const uint32_t *high; /* NULL for zeros */
    uint64_t lanes;       /* the active ones that are in range */
    bool is_consecutive;  /* the offsets are known to be 0, 4, 8 and so on */
};

/* Room for the rows that no register holds. */
struct address_rows {
    _Alignas(64) uint32_t low[WAVE_LANES];
    uint32_t high[WAVE_LANES];
};

/* Whether the wrapping sum offset + bias is at most `last` in each of `lanes`. */
INLINE bool offsets_are_at_most(const uint32_t *offsets, uint32_t bias, uint64_t lanes,
                                uint32_t last)
{
    vu32 highest = vu32_splat(last);

    if (lanes == ALL_LANES) {
#pragma GCC unroll 8
        foreach_vector (first)
            highest = vu32_max(highest, row_load(offsets, first) + bias);
    } else {
#pragma GCC unroll 8
        foreach_vector (first)
            highest =
                vu32_max(highest, (row_load(offsets, first) + bias) & (vu32)lanes_at(lanes, first));
    }
    return vu32_is_zero(highest ^ last);
}

/* Whether `bias` or any lane's offset, active or not, has one of the bits. */
INLINE bool offsets_have_bits(const uint32_t *offsets, uint32_t bias, uint32_t bits)
{
    vu32 any = vu32_splat(bias);

#pragma GCC unroll 8
    foreach_vector (first)
        any |= row_load(offsets, first);
    return !vu32_is_zero(any & bits);
}

/* The bytes of LDS that DS instructions may touch. */
INLINE uint32_t lds_limit(enum chip_id chip, uint32_t m0, uint32_t allocated)
{
    return chip_has(chip, QUIRK_M0_LIMITS_LDS) ? MIN(get_bits(m0, 16, 0), allocated) : allocated;
}

/* For LDS and GDS: lanes whose `bytes` end beyond `limit` are out of range. `base` is added after
 * that check. */
INLINE struct addresses addresses_within(uint32_t base, uint32_t limit, const uint32_t *offsets,
                                         uint32_t bytes, uint64_t lanes)
{
    if (limit < bytes) {
        lanes = 0;
    } else if (!offsets_are_at_most(offsets, 0, lanes, limit - bytes)) {
        foreach_vector (first)
            lanes &= ~lanes_of(row_load(offsets, first) > limit - bytes, first);
    }
    return (struct addresses){base, offsets, NULL, lanes};
}

/* A dword for each lane, from `start` on. */
INLINE const uint32_t *offsets_by_lane(uint32_t start, struct address_rows *rows)
{
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(rows->low, first, start + (vu32_lane_numbers() + (uint32_t)first) * 4);
    return rows->low;
}

/* Moves the high half into the base, if all lanes have the same. */
INLINE struct addresses addresses_fold_high(struct addresses addresses)
{
    if (addresses.high && addresses.lanes) {
        const uint32_t high = addresses.high[lowest_bit(addresses.lanes)];
        if (row_is_all(addresses.high, high, addresses.lanes)) {
            addresses.base += (uint64_t)high << 32;
            addresses.high = NULL;
        }
    }
    return addresses;
}

/* Writes each lane's whole address to `rows`, less the low bits that `mask` lacks. */
INLINE void addresses_expand(struct addresses addresses, uint32_t mask, struct address_rows *rows)
{
#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 offset = row_load(addresses.offsets, first);
        const vu32 high = addresses.high ? row_load(addresses.high, first) : vu32_splat(0);
        const vu32 sum = offset + (uint32_t)addresses.base;
        row_store(rows->low, first, sum & mask);
        row_store(rows->high, first,
                  high + (uint32_t)(addresses.base >> 32) - (vu32)(sum < offset));
    }
}

/* Clears the low address bits that `mask` lacks, as the hardware does by ignoring them. */
INLINE struct addresses addresses_align(struct addresses addresses, uint32_t mask,
                                        struct address_rows *rows)
{
    if (mask == UINT32_MAX ||
        !offsets_have_bits(addresses.offsets, (uint32_t)addresses.base, ~mask))
        return addresses;
    addresses_expand(addresses, mask, rows);
    return addresses_fold_high((struct addresses){0, rows->low, rows->high, addresses.lanes});
}

/* A swizzled buffer interleaves the elements of `index_stride` records. */
struct swizzle {
    uint32_t index_stride, element_bytes;
};

/* Scratch is one, with a record for each lane. */
#define SCRATCH_SWIZZLE ((struct swizzle){WAVE_LANES, 4})

INLINE vu32 swizzled_offset(struct swizzle swizzle, uint32_t stride, vu32 index, vu32 offset)
{
    const uint32_t records = swizzle.index_stride, element = swizzle.element_bytes;
    return (index & -records) * stride + (offset & -element) * records +
           (index & (records - 1)) * element + (offset & (element - 1));
}

/* A swizzled access goes a dword at a time, or a byte at a time if that would straddle two dwords
 * in some lane. A lane's offset before the swizzle is (offsets[lane] + bias) & mask. */
INLINE uint32_t swizzled_piece_bytes(const uint32_t *offsets, uint32_t bias, uint32_t mask,
                                     uint32_t bytes, uint64_t lanes)
{
    const uint32_t piece = MIN(bytes, 4);
    uint64_t straddling = 0;

    if (!offsets_have_bits(offsets, bias, 3))
        return piece;
    foreach_vector (first)
        straddling |= lanes_of(((row_load(offsets, first) + bias) & mask & 3) > 4 - piece, first);
    return straddling & lanes ? 1 : piece;
}

/* The offsets of consecutive dwords. */
INLINE const uint32_t *consecutive_row(void)
{
#define FOUR(n) (n), (n) + 4, (n) + 8, (n) + 12
#define SIXTEEN(n) FOUR(n), FOUR((n) + 16), FOUR((n) + 32), FOUR((n) + 48)
    _Alignas(64) static const uint32_t offsets[] = {SIXTEEN(0), SIXTEEN(64), SIXTEEN(128),
                                                    SIXTEEN(192)};
#undef SIXTEEN
#undef FOUR
    return offsets;
}

/* For an address part that the instruction lacks. */
INLINE const uint32_t *zero_row(void)
{
    _Alignas(64) static const uint32_t zeros[WAVE_LANES];
    return zeros;
}

#endif
