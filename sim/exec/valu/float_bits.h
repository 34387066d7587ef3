/* The fields of an f32 or an f64, for meanings that serve both or must not depend on the host's
 * denormal controls. */
#ifndef SIM_EXEC_VALU_FLOAT_BITS_H
#define SIM_EXEC_VALU_FLOAT_BITS_H

#include "sim/exec/valu/valu.h"

/* Where a format keeps its exponent, in the dword that also holds its sign. */
struct float_format {
    bool is_f64;
    uint32_t shift;
    int32_t bias;
    uint32_t keeps_inputs, keeps_results; /* MODE's bits for its denormals */
};

#define F32_FORMAT ((struct float_format){false, 23, 127, MODE_DENORM_IN_F32, MODE_DENORM_OUT_F32})
#define F64_FORMAT ((struct float_format){true, 20, 1023, MODE_DENORM_IN_F64, MODE_DENORM_OUT_F64})

INLINE vu32 top_word(struct float_format format, struct value x)
{
    return format.is_f64 ? x.high : x.u;
}

INLINE struct value with_top_word(struct float_format format, struct value x, vu32 word)
{
    return format.is_f64 ? (struct value){.u = x.u, .high = word} : (struct value){.u = word};
}

INLINE struct value value_select(vmask mask, struct value set, struct value clear)
{
    return (struct value){.u = vu32_select(mask, set.u, clear.u),
                          .high = vu32_select(mask, set.high, clear.high)};
}

/* -bias for zeros and denormals, and bias + 1 for infinities and NaNs. */
INLINE vi32 exponent_of(struct float_format format, struct value x)
{
    return (vi32)((top_word(format, x) & ~F32_SIGN) >> format.shift) - format.bias;
}

INLINE vmask exponent_within(struct float_format format, struct value x, int32_t low, int32_t high)
{
    const vi32 size = (vi32)(top_word(format, x) & ~F32_SIGN);
    return (size >= (low + format.bias) << format.shift) &
           (size < (high + 1 + format.bias) << format.shift);
}

INLINE struct value flush_unless(bool keep, struct float_format format, struct value x)
{
    if (keep)
        return x;
    const struct value zero =
        with_top_word(format, (struct value){0}, top_word(format, x) & F32_SIGN);
    return value_select(exponent_of(format, x) == -format.bias, zero, x);
}

INLINE struct value flush_input(const struct valu *v, struct float_format format, struct value x)
{
    return flush_unless(v->mode & format.keeps_inputs, format, x);
}

INLINE struct value flush_result(const struct valu *v, struct float_format format, struct value x)
{
    return flush_unless(v->mode & format.keeps_results, format, x);
}

INLINE vmask f64_is_nan(struct value x)
{
    const struct vf64 number = value_f64(x);
    return VF64_COMPARE(number, !=, number);
}

INLINE struct value f64_quiet_if(vmask mask, struct value x)
{
    x.high |= (vu32)mask & (uint32_t)(F64_QUIET >> 32);
    return x;
}

INLINE struct value f64_times(struct value x, double factor)
{
    return value_from_f64(vf64_mul(value_f64(x), vf64_splat(factor)));
}

/* These two follow the host's controls, and quiet a NaN. */
INLINE struct value f64_from_f32(vf32 x)
{
    const struct vu64 bits = vf64_bits_from_f32(x);
    return (struct value){.u = bits.low, .high = bits.high};
}

INLINE struct value f32_from_f64(struct value x)
{
    return (struct value){.f = vf32_from_f64_bits((struct vu64){x.u, x.high})};
}

/* The lanes in which v_frexp goes wrong. */
INLINE vmask breaks_frexp(const struct valu *v, struct float_format format)
{
    return chip_has(v->chip, QUIRK_FREXP_OF_INFINITY) ? exponent_of(format, v->s0) > format.bias
                                                      : vi32_splat(0);
}

/* Where it goes wrong, the result is a negative NaN. */
INLINE struct value frexp_mantissa(const struct valu *v, struct float_format format,
                                   struct value mantissa)
{
    const uint32_t negative_quiet = F32_SIGN | 1u << (format.shift - 1);
    return with_top_word(format, mantissa,
                         top_word(format, mantissa) |
                             ((vu32)breaks_frexp(v, format) & negative_quiet));
}

struct f64_parts {
    struct value mantissa; /* from 0.5 up to 1 */
    vi32 exponent;
};

/* Zero, infinity and NaN are their own mantissa, with an exponent of 0. The host's controls decide
 * whether a denormal is a zero. */
INLINE struct f64_parts split_f64(struct value x)
{
    enum { SCALE_BITS = 54 };
    const struct float_format f64 = F64_FORMAT;
    const vmask denormal = exponent_of(f64, x) == -f64.bias;
    struct value normal = value_select(denormal, f64_times(x, 0x1p54), x);
    const vmask ordinary = exponent_within(f64, normal, 1 - f64.bias, f64.bias);
    const vi32 exponent = (exponent_of(f64, normal) + 1) & ordinary;

    normal.high -= (vu32)exponent << f64.shift;
    return (struct f64_parts){normal, exponent - (denormal & ordinary & SCALE_BITS)};
}

#endif
