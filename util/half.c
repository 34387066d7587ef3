#include "util/half.h"

#include "util/bits.h"

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_LARGEST = 0x7bff };

float half_to_float(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & HALF_SIGN) << 16;
    uint32_t exponent = get_bits(half, 14, 10), fraction = get_bits(half, 9, 0);

    if (exponent == 0)
        return f32_from_bits(sign | f32_bits((float)fraction * 0x1p-24f));
    exponent = exponent == 31 ? 255 : exponent + 127 - 15;
    return f32_from_bits(sign | exponent << 23 | fraction << 13);
}

uint16_t half_from_double(double value, enum rounding rounding)
{
    uint64_t bits = f64_bits(value), fraction = bits & low_mask(52);
    uint32_t sign = get_bit(bits, 63) ? HALF_SIGN : 0, biased = get_bits(bits, 62, 52);
    int32_t exponent = (int32_t)biased - 1023;
    bool away = rounding == (sign ? ROUND_DOWN : ROUND_UP);

    if (exponent == 1024)
        return sign | HALF_INFINITY | (fraction ? HALF_QUIET | fraction >> 42 : 0);
    if (exponent > 15)
        return sign | (away || rounding == ROUND_NEAREST_EVEN ? HALF_INFINITY : HALF_LARGEST);

    /* The leading one lands in the exponent field, and so does a carry from rounding. */
    uint64_t significand = fraction | (uint64_t)(biased != 0) << 52;
    uint32_t dropped = CLAMP(28 - exponent, 42, 63);
    uint64_t rest = significand & low_mask(dropped), halfway = UINT64_C(1) << (dropped - 1);
    uint32_t result = (MAX(exponent + 14, 0) << 10) + (significand >> dropped);

    if (rounding == ROUND_NEAREST_EVEN)
        return sign | (result + (rest > halfway || (rest == halfway && result & 1)));
    return sign | (result + (away && rest));
}
