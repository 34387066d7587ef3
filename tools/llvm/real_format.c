#include "tools/llvm/real_format.h"

#include <math.h>

#include "util/half.h"

static const struct {
    int precision, min_exponent, max_exponent;
} formats[] = {
    [LL_HALF] = {11, -14, 15},
    [LL_BFLOAT] = {8, -126, 127},
    [LL_FLOAT] = {24, -126, 127},
    [LL_DOUBLE] = {53, -1022, 1023},
};

int real_max_exponent(enum ll_kind kind)
{
    return formats[kind].max_exponent;
}

double real_least_normal(enum ll_kind kind)
{
    return ldexp(1, formats[kind].min_exponent);
}

double real_ulp(enum ll_kind kind, double value)
{
    const int exponent = value == 0 ? formats[kind].min_exponent : ilogb(value);
    return ldexp(1, CLAMP(exponent, formats[kind].min_exponent, formats[kind].max_exponent) -
                        formats[kind].precision + 1);
}

double real_round_to(enum ll_kind kind, double value)
{
    if (kind == LL_DOUBLE || !isfinite(value))
        return value;
    if (kind == LL_FLOAT)
        return (float)value;
    const double ulp = real_ulp(kind, value), rounded = rint(value / ulp) * ulp;
    return fabs(rounded) >= ldexp(2, formats[kind].max_exponent) ? copysign(INFINITY, value)
                                                                 : rounded;
}

double real_from_bits(enum ll_kind kind, uint64_t bits)
{
    return kind == LL_DOUBLE ? f64_from_bits(bits)
           : kind == LL_HALF ? half_to_float((uint16_t)bits)
                             : f32_from_bits((uint32_t)bits << (kind == LL_BFLOAT ? 16 : 0));
}

uint64_t real_to_bits(enum ll_kind kind, double value)
{
    return kind == LL_DOUBLE ? f64_bits(value)
           : kind == LL_HALF
               ? half_from_double(value, ROUND_NEAREST_EVEN)
               : f32_bits((float)real_round_to(kind, value)) >> (kind == LL_BFLOAT ? 16 : 0);
}

bool real_is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

uint128 real_quiet_bit(enum ll_kind kind)
{
    return (uint128)1 << (formats[kind].precision - 2);
}

bool real_is_signalling(const struct datum *datum, enum ll_kind kind)
{
    return !datum->range_kind && isnan(real_from_bits(kind, datum->bits)) &&
           !(datum->bits & real_quiet_bit(kind));
}

uint32_t real_flush_flag(enum ll_kind kind)
{
    return kind == LL_FLOAT    ? LL_FLUSH_F32
           : kind == LL_BFLOAT ? LL_FLUSH_F32 | LL_FLUSH_REST
                               : LL_FLUSH_REST;
}

uint32_t real_fpclass(double value, enum ll_kind kind)
{
    enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO };
    const uint32_t size = isinf(value)                             ? 3
                          : fabs(value) >= real_least_normal(kind) ? 2
                                                                   : value != 0;

    return signbit(value) ? NEGATIVE_ZERO - size : POSITIVE_ZERO + size;
}
