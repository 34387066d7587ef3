/* isa/format.h for a whole wave at once, with the same bits. The host must round to nearest. */
#ifndef SIM_EXEC_CONVERT_H
#define SIM_EXEC_CONVERT_H

#include "isa/format.h"
#include "sim/exec/lanes.h"
#include "sim/host.h"

enum { ALL_CHANNELS = 0xf };

/* For every lane, an element's four channels or its dwords. */
struct texels {
    _Alignas(64) uint32_t rows[4][WAVE_LANES];
};

struct converter {
    struct element_format format;
    const struct format_layout *layout;
    bool on_vectors; /* or else a lane at a time */
    /* Normalised channels decode to whole numbers, which can be filtered exactly before they are
     * divided by these. */
    float divisors[4];
};

void HOST(converter_init)(struct converter *converter, struct element_format format);

/* `wanted` has a bit for each channel. */
void HOST(convert_decode)(const struct converter *converter, uint32_t wanted,
                          const struct texels *dwords, struct texels *channels);
void HOST(convert_divide)(const struct converter *converter, uint32_t wanted,
                          struct texels *channels);

/* Takes each channel from the first component that selects it, as format_write does. */
void HOST(convert_encode)(const struct converter *converter, const uint8_t select[4],
                          const uint32_t *const components[4], struct texels *dwords);

INLINE vf32 row_floats(const uint32_t *row, size_t first)
{
    return (vf32)row_load(row, first);
}

/* NaN becomes 0, which must be in the range. */
INLINE vf32 clamp_number(vf32 value, float low, float high)
{
    if (low < 0)
        value = (vf32)((vi32)value & ~vf32_is_nan(value));
    return vf32_min(vf32_max(value, vf32_splat(low)), vf32_splat(high));
}

/* The nearest integer to the exact product, in the low bits: the sum has none for a fraction. */
INLINE vu32 round_product(vf32 value, uint32_t largest)
{
    return (vu32)vf32_fma(value, vf32_splat((float)largest), vf32_splat(0x1.8p23f));
}

/* Bits above the field are not cleared. */
INLINE vu32 encode_unorm(vf32 value, uint32_t bits)
{
    return round_product(clamp_number(value, 0, 1), (uint32_t)low_mask(bits));
}

INLINE vu32 encode_snorm(vf32 value, uint32_t bits)
{
    return round_product(clamp_number(value, -1, 1), (uint32_t)low_mask(bits - 1));
}

#endif
