/* isa/format.h for a whole wave at once, with the same bits. The host must round to nearest. */
#ifndef SIM_EXEC_CONVERT_H
#define SIM_EXEC_CONVERT_H

#include "isa/descriptor.h"
#include "isa/srgb.h"
#include "sim/exec/lanes.h"
#include "sim/host.h"

enum { ALL_CHANNELS = 0xf };

/* For every lane, an element's four channels or its dwords. */
struct texels {
    _Alignas(64) uint32_t rows[4][WAVE_LANES];
};

/* Where an element has a channel. */
struct field {
    uint8_t number; /* enum number_format */
    uint8_t bits;   /* 0 if the format lacks it */
    uint8_t dword, shift;
    /* Normalised channels decode to whole numbers, which can be filtered exactly before they are
     * divided by this. */
    float divisor;
};

struct converter {
    struct element_format format;
    const struct format_layout *layout;
    bool on_vectors; /* or else a lane at a time */
    struct field fields[4];
};

/* Runs the statement with the field as `known`, so that the commonest get code of their own. */
#define WITH_COMMON_FIELDS(any, statement)                           \
    do {                                                             \
        struct field known = (any);                                  \
        if (known.number == NFMT_UNORM) {                            \
            known.number = NFMT_UNORM;                               \
            statement;                                               \
        } else if (known.number == NFMT_FLOAT && known.bits == 16) { \
            known.number = NFMT_FLOAT;                               \
            known.bits = 16;                                         \
            statement;                                               \
        } else if (known.number == NFMT_FLOAT && known.bits == 32) { \
            known.number = NFMT_FLOAT;                               \
            known.bits = 32;                                         \
            statement;                                               \
        } else {                                                     \
            statement;                                               \
        }                                                            \
    } while (false)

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

INLINE vmask vf32_relates(enum compare_op op, vf32 a, vf32 b)
{
    const vi32 relation =
        ((a < b) & COMPARE_LESS) | ((a == b) & COMPARE_EQUAL) | (~(a <= b) & COMPARE_GREATER);
    return (relation & (int32_t)op) != 0;
}

/* From the dword that holds it. */
INLINE vu32 decode_field(struct field field, vu32 dword)
{
    const uint32_t bits = field.bits;
    const vu32 plain = dword >> field.shift & (uint32_t)low_mask(bits);
    const vi32 with_sign = (vi32)(dword << (32 - field.shift - bits)) >> (32 - bits);

    switch (field.number) {
    case NFMT_UNORM:
    case NFMT_USCALED:
        return (vu32)vf32_from_int((vi32)plain);
    case NFMT_SNORM:
        return (vu32)vf32_max(vf32_from_int(with_sign), vf32_splat(-field.divisor));
    case NFMT_SSCALED:
        return (vu32)vf32_from_int(with_sign);
    case NFMT_SINT:
        return (vu32)with_sign;
    case NFMT_FLOAT:
        return bits == 32 ? dword : (vu32)vf32_from_half(bits < 16 ? plain << (15 - bits) : plain);
    case NFMT_SRGB:
        return vu32_gather(srgb_linear, (vi32)plain * 4, vi32_splat(-1));
    default:
        return plain;
    }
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
