/* The reference models' numbers, built on IEEE 754's definitions and the C library alone. */
#include "tests/semantics/number.h"

#include <fenv.h>
#include <float.h>

#include "util/array.h"

_Static_assert(LDBL_MANT_DIG >= DBL_MANT_DIG + 2, "rounding to odd needs two spare bits");

uint32_t width_of(enum operand_type type)
{
    return type_is_16bit(type) ? 16 : 32 * type_dwords(type);
}

bool is_real(enum operand_type type)
{
    return type_is_float(type) && !type_is_packed(type);
}

enum operand_type half_of(enum operand_type packed)
{
    return packed == TYPE_PK_F16 ? TYPE_F16 : packed == TYPE_PK_I16 ? TYPE_I16 : TYPE_U16;
}

static bool is_signed(enum operand_type type)
{
    return type == TYPE_I16 || type == TYPE_I32 || type == TYPE_I64;
}

integer integer_of(integer bits, enum operand_type type)
{
    if (width_of(type) > 64)
        return bits;
    if (is_signed(type))
        return sign_extend((uint64_t)bits, width_of(type));
    return bits & low_mask(width_of(type));
}

integer saturated(integer value, enum operand_type type)
{
    integer most = low_mask(width_of(type) - is_signed(type));
    return CLAMP(value, is_signed(type) ? -most - 1 : 0, most);
}

integer field(integer bits, integer first, integer count)
{
    return bits >> first & low_mask(count);
}

integer signed_field(integer bits, integer first, integer count)
{
    return count ? sign_extend(field(bits, first, count), MIN(count, 64)) : 0;
}

integer first_set(integer bits, uint32_t width)
{
    for (uint32_t bit = 0; bit < width; bit++) {
        if (bits >> bit & 1)
            return bit;
    }
    return -1;
}

integer bits_reversed(integer bits, uint32_t width)
{
    integer reversed = 0;
    for (uint32_t bit = 0; bit < width; bit++)
        reversed = reversed << 1 | (bits >> bit & 1);
    return reversed;
}

integer first_set_from_top(integer bits, uint32_t width)
{
    return first_set(bits_reversed(bits, width), width);
}

bool condition_holds(const char *condition, real x, real y)
{
    if (condition[0] == 'n' && condition[2] != '_') /* nge, nlg and so on; ne is not one of them */
        return !condition_holds(condition + 1, x, y);

    const struct {
        char name[3];
        bool holds;
    } conditions[] = {{"lt", x < y},
                      {"eq", x == y},
                      {"le", x <= y},
                      {"gt", x > y},
                      {"lg", x < y || x > y},
                      {"ne", x != y},
                      {"ge", x >= y},
                      {"o_", !isunordered(x, y)},
                      {"u_", isunordered(x, y)},
                      {"t_", true},
                      {"tr", true}};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        if (!memcmp(condition, conditions[i].name, 2))
            return conditions[i].holds;
    }
    return false;
}

static int32_t fraction_bits(enum operand_type type)
{
    return type == TYPE_F16 ? 10 : type == TYPE_F32 ? 23 : 52;
}

static int32_t exponent_bias(enum operand_type type)
{
    return type == TYPE_F16 ? 15 : type == TYPE_F32 ? 127 : 1023;
}

static uint64_t infinity_bits(enum operand_type type)
{
    return (uint64_t)(2 * exponent_bias(type) + 1) << fraction_bits(type);
}

static real power_of_two(int32_t exponent)
{
    if (exponent > -DBL_MAX_EXP + 1 && exponent < DBL_MAX_EXP) /* ldexpl is slow */
        return f64_from_bits((uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1));
    return ldexpl(1, exponent);
}

real real_of(uint64_t bits, enum operand_type type)
{
    uint64_t size = bits & low_mask(width_of(type) - 1);
    uint64_t one = UINT64_C(1) << fraction_bits(type);
    int32_t exponent = (int32_t)(size >> fraction_bits(type));
    real x;

    if (size >= infinity_bits(type))
        x = size == infinity_bits(type) ? INFINITY : NAN;
    else
        x = (int64_t)((size & (one - 1)) + (exponent ? one : 0)) *
            power_of_two(MAX(exponent, 1) - exponent_bias(type) - fraction_bits(type));
    return get_bit(bits, width_of(type) - 1) ? -x : x;
}

static int32_t exponent_in(real x, enum operand_type type)
{
    /* ilogbl is slow. The conversion may round up to the next power of two, or to infinity. */
    int32_t exponent = (int32_t)get_bits(f64_bits((double)x), 62, 52) - exponent_bias(TYPE_F64);

    if (exponent <= 1 - exponent_bias(type))
        return 1 - exponent_bias(type);
    return exponent - (fabsl(x) < power_of_two(exponent));
}

real ulp_at(real x, enum operand_type type)
{
    return power_of_two(exponent_in(x, type) - fraction_bits(type));
}

uint64_t bits_of(real representable, enum operand_type type)
{
    uint64_t sign = (uint64_t)(signbit(representable) != 0) << (width_of(type) - 1);
    real size = fabsl(representable);

    if (!isfinite(size))
        return sign | infinity_bits(type) |
               (uint64_t)(isnan(size) != 0) << (fraction_bits(type) - 1);
    /* The leading one carries into the exponent. */
    uint64_t exponent = (uint64_t)(exponent_in(size, type) + exponent_bias(type) - 1);
    return sign |
           ((exponent << fraction_bits(type)) + (uint64_t)llrintl(size / ulp_at(size, type)));
}

bool is_signalling(uint64_t bits, enum operand_type type)
{
    return (bits & low_mask(width_of(type) - 1)) > infinity_bits(type) &&
           !get_bit(bits, fraction_bits(type) - 1);
}

bool is_denormal(real x, enum operand_type type)
{
    return isfinite(x) && x != 0 && fabsl(x) < power_of_two(1 - exponent_bias(type));
}

real flushed(real x, enum operand_type type)
{
    return is_denormal(x, type) ? copysignl(0, x) : x;
}

real largest(enum operand_type type)
{
    return real_of(infinity_bits(type) - 1, type);
}

real to_whole(real x, enum direction direction)
{
    static real (*const functions[])(real) = {rintl, ceill, floorl, truncl};
    return functions[direction](x);
}

real rounded(real x, enum operand_type type, enum direction direction)
{
    if (!isfinite(x))
        return x;

    real ulp = ulp_at(x, type);
    real result = to_whole(x / ulp, direction) * ulp;
    if (fabsl(result) <= largest(type))
        return result;
    bool outwards = direction == TO_NEAREST || direction == (x > 0 ? TO_PLUS : TO_MINUS);
    return copysignl(outwards ? INFINITY : largest(type), x);
}

/* volatile keeps the compiler from sharing one call between the directions. */
static real fused_towards(volatile real x, real y, real z, int host_direction)
{
    fesetround(host_direction);
    volatile real result = fmal(x, y, z);
    fesetround(FE_TONEAREST);
    return result;
}

real fused(real x, real y, real z, enum direction direction)
{
    if (!isfinite(x) || !isfinite(y) || !isfinite(z))
        return x * y + z;

    real below = fused_towards(x, y, z, FE_DOWNWARD), above = fused_towards(x, y, z, FE_UPWARD);
    if (below == above)
        return direction == TO_MINUS ? below : above;
    real even = (below + above) / 2;
    return even == below ? above : below;
}

static uint64_t special_float(enum operand_type type, uint32_t index)
{
    uint64_t normal = UINT64_C(1) << fraction_bits(type), one = exponent_bias(type) * normal;
    uint64_t infinity = infinity_bits(type);
    const uint64_t sizes[SPECIAL_VALUES / 2] = {
        0,
        1,
        normal - 1,
        normal,
        one - normal, /* 0.5 */
        one - 1,
        one,
        one + 1,
        one + normal + normal / 4,                /* 2.5 */
        one + 8 * normal - normal / 256,          /* 255.5 */
        one - (fraction_bits(type) + 1) * normal, /* half an ulp of 1 */
        one + (type == TYPE_F16 ? 15 : 31) * normal,
        infinity - 1,
        infinity,
        infinity + 5, /* signalling */
        infinity + normal / 2 + 9,
    };
    return sizes[index / 2] | (uint64_t)(index % 2) << (width_of(type) - 1);
}

static uint64_t special_integer(uint32_t width, uint32_t index)
{
    uint64_t top = low_mask(width - 1);
    const uint64_t values[SPECIAL_VALUES / 2] = {
        0, 1, 2, 8, 15, 16, 31, 32, 63, 64, 0xff, 0x8000, 0x800000, 0xffffff, top - 1, top};
    return (index % 2 ? ~values[index / 2] : values[index / 2]) & low_mask(width);
}

uint64_t special_value(enum operand_type type, uint32_t index)
{
    if (type_is_packed(type))
        return special_value(half_of(type), index) |
               special_value(half_of(type), (5 * index + 3) % SPECIAL_VALUES) << 16;
    return is_real(type) ? special_float(type, index)
                         : special_integer(MIN(width_of(type), 64), index);
}

uint64_t ordinary_value(struct random *random, enum operand_type type)
{
    uint64_t bits = random_next(random);

    if (type == TYPE_PK_F16) {
        uint64_t low = ordinary_value(random, TYPE_F16);
        return low | ordinary_value(random, TYPE_F16) << 16;
    }
    if (!is_real(type))
        return bits & low_mask(width_of(type));
    uint64_t exponent = exponent_bias(type) - 5 + random_below(random, 12);
    return (bits & (low_mask(fraction_bits(type)) | UINT64_C(1) << (width_of(type) - 1))) |
           exponent << fraction_bits(type);
}

uint64_t any_value(struct random *random, enum operand_type type)
{
    uint64_t bits = random_next(random) & low_mask(width_of(type));
    uint32_t shift = random_below(random, MIN(width_of(type), 64));

    switch (random_below(random, 6)) {
    case 0:
        return special_value(type, random_below(random, SPECIAL_VALUES));
    case 1:
        return bits >> shift;
    case 2: /* few bits, which makes for ties and exact results */
        return ordinary_value(random, type) & ~low_mask(shift);
    case 3:
        return ordinary_value(random, type);
    default:
        return bits;
    }
}
