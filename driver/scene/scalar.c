/* The numbers in a buffer's elements. This decoding is apart from the simulator's on purpose:
 * expectations are judged by it. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "driver/scene/data_type.h"
#include "util/bits.h"
#include "util/half.h"

enum { HALF_MAGNITUDE_BITS = 15 };

/* A scalar that does not fill whole bytes lies within a packed format's 32 bits. */
static size_t bytes_touched(const struct scalar *scalar)
{
    return divide_up(scalar->bit_offset % 8 + scalar->bits, 8);
}

uint64_t scalar_load(const struct scalar *scalar, const uint8_t *element)
{
    uint64_t word = 0;
    memcpy(&word, element + scalar->bit_offset / 8, bytes_touched(scalar));
    return word >> scalar->bit_offset % 8 & low_mask(scalar->bits);
}

void scalar_store(const struct scalar *scalar, uint8_t *element, uint64_t bits)
{
    uint32_t shift = scalar->bit_offset % 8;
    uint64_t word = 0, mask = low_mask(scalar->bits) << shift;
    memcpy(&word, element + scalar->bit_offset / 8, bytes_touched(scalar));
    word = (word & ~mask) | (bits << shift & mask);
    memcpy(element + scalar->bit_offset / 8, &word, bytes_touched(scalar));
}

double scalar_number(const struct scalar *scalar, uint64_t bits)
{
    if (scalar->kind == SCALAR_UFLOAT)
        return half_to_float(bits << (HALF_MAGNITUDE_BITS - scalar->bits));
    if (scalar->kind != SCALAR_SFLOAT)
        return scalar_is_signed(scalar) ? (double)sign_extend(bits, scalar->bits) : (double)bits;
    if (scalar->bits == 16)
        return half_to_float(bits);
    return scalar->bits == 32 ? f32_from_bits(bits) : f64_from_bits(bits);
}

uint64_t scalar_rank(const struct scalar *scalar, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << (scalar->bits - 1);

    if (scalar->kind == SCALAR_SFLOAT)
        return bits & sign ? ~bits & (sign - 1) : bits | sign;
    return scalar_is_signed(scalar) ? bits ^ sign : bits;
}

const char *scalar_text(struct arena *arena, const struct scalar *scalar, uint64_t bits)
{
    if (scalar_is_float(scalar))
        return arena_printf(arena, "%.*g", scalar->bits == 64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
                            scalar_number(scalar, bits));
    if (scalar_is_signed(scalar))
        return arena_printf(arena, "%" PRId64, sign_extend(bits, scalar->bits));
    return arena_printf(arena, "%" PRIu64, bits);
}

static double srgb_to_linear(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double scalar_meaning(const struct scalar *scalar, uint64_t bits)
{
    double number = scalar_number(scalar, bits);
    switch (scalar->kind) {
    case SCALAR_UNORM:
        return number / (double)low_mask(scalar->bits);
    case SCALAR_SNORM:
        return fmax(number / (double)low_mask(scalar->bits - 1), -1);
    case SCALAR_SRGB:
        return srgb_to_linear(number / (double)low_mask(scalar->bits));
    default:
        return number;
    }
}

uint64_t scalar_float_bits(const struct scalar *scalar, double value)
{
    if (scalar->bits == 16)
        return half_from_double((float)value, ROUND_TO_ZERO);
    return scalar->bits == 32 ? f32_bits((float)value) : f64_bits(value);
}

void texel_read(const struct data_type *type, const uint8_t *element, double rgba[TEXEL_CHANNELS])
{
    for (uint32_t i = 0; i < TEXEL_CHANNELS; i++) {
        const struct scalar *channel = &type->channels[i];
        bool is_alpha = i == TEXEL_CHANNELS - 1;
        rgba[i] = channel->bits ? scalar_meaning(channel, scalar_load(channel, element)) : is_alpha;
    }
}
