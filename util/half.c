#include "util/half.h"

#include "util/bits.h"

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_LARGEST = 0x7bff };

/* Of each width: the bits of its fraction, and the bias of its exponent. */
enum { F16_FRACTION = 10, F32_FRACTION = 23, F64_FRACTION = 52 };
enum { F16_BIAS = 15, F32_BIAS = 127, F64_BIAS = 1023 };

float half_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & HALF_SIGN) << 16;
    uint32_t exponent = get_bits(half, 14, 10), fraction = get_bits(half, 9, 0);

    if (exponent == 0)
        return f32_from_bits(sign | f32_bits((float)fraction * 0x1p-24f));
    exponent = exponent > 2 * F16_BIAS ? 2 * F32_BIAS + 1 : exponent + F32_BIAS - F16_BIAS;
    return f32_from_bits(sign | exponent << F32_FRACTION |
                         fraction << (F32_FRACTION - F16_FRACTION));
}

uint16_t half_from_double(double value, enum rounding rounding)
{
    enum { EXTRA_BITS = F64_FRACTION - F16_FRACTION, LEAST_EXPONENT = 1 - F16_BIAS };
    uint64_t bits = f64_bits(value), fraction = bits & low_mask(F64_FRACTION);
    uint32_t sign = get_bit(bits, 63) ? HALF_SIGN : 0, biased = get_bits(bits, 62, F64_FRACTION);
    int32_t exponent = (int32_t)biased - F64_BIAS;
    bool away = rounding == (sign ? ROUND_DOWN : ROUND_UP);

    if (exponent > F64_BIAS)
        return sign | HALF_INFINITY | (fraction ? HALF_QUIET | fraction >> EXTRA_BITS : 0);
    if (exponent > F16_BIAS)
        return sign | (away || rounding == ROUND_NEAREST_EVEN ? HALF_INFINITY : HALF_LARGEST);

    /* The leading one lands in the exponent field, and so does a carry from rounding. */
    uint64_t significand = fraction | (uint64_t)(biased != 0) << F64_FRACTION;
    uint32_t dropped = MIN(EXTRA_BITS + MAX(LEAST_EXPONENT - exponent, 0), 63);
    uint64_t rest = significand & low_mask(dropped), halfway = UINT64_C(1) << (dropped - 1);
    uint32_t result =
        (MAX(exponent - LEAST_EXPONENT, 0) << F16_FRACTION) + (significand >> dropped);

    if (rounding == ROUND_NEAREST_EVEN)
        return sign | (result + (rest > halfway || (rest == halfway && result & 1)));
    return sign | (result + (away && rest));
}
