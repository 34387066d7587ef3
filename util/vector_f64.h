/* Doubles in the lanes of util/vector.h, whose rules for NaNs they follow. */
#ifndef UTIL_VECTOR_F64_H
#define UTIL_VECTOR_F64_H

#include "util/vector.h"

/* 64 bits in each lane, split as a register pair holds them. */
struct vu64 {
    vu32 low, high;
};

/* One host vector holds the doubles of half the lanes. Which half is left to the host. */
typedef double half_vf64 __attribute__((vector_size(4 * VECTOR_LANES)));

struct vf64 {
    half_vf64 half[2];
};

#define F64_QUIET (UINT64_C(1) << 51)
#define F64_DEFAULT_NAN UINT64_C(0xfff8000000000000)

INLINE struct vf64 vf64_from_bits(struct vu64 bits)
{
#ifdef INTRINSIC
    return (struct vf64){{(half_vf64)INTRINSIC(unpacklo_ps)((vf32)bits.low, (vf32)bits.high),
                          (half_vf64)INTRINSIC(unpackhi_ps)((vf32)bits.low, (vf32)bits.high)}};
#else
    struct vf64 x = {0};
    for (int i = 0; i < VECTOR_LANES; i++)
        x.half[i % 2][i / 2] = f64_from_bits((uint64_t)bits.high[i] << 32 | bits.low[i]);
    return x;
#endif
}

INLINE struct vu64 vf64_bits(struct vf64 x)
{
#ifdef INTRINSIC
    enum { EVEN_DWORDS = _MM_SHUFFLE(2, 0, 2, 0), ODD_DWORDS = _MM_SHUFFLE(3, 1, 3, 1) };
    vf32 first = (vf32)x.half[0], second = (vf32)x.half[1];
    return (struct vu64){(vu32)INTRINSIC(shuffle_ps)(first, second, EVEN_DWORDS),
                         (vu32)INTRINSIC(shuffle_ps)(first, second, ODD_DWORDS)};
#else
    struct vu64 bits = {0};
    for (int i = 0; i < VECTOR_LANES; i++) {
        bits.low[i] = (uint32_t)f64_bits(x.half[i % 2][i / 2]);
        bits.high[i] = (uint32_t)(f64_bits(x.half[i % 2][i / 2]) >> 32);
    }
    return bits;
#endif
}

INLINE struct vf64 vf64_splat(double value)
{
    uint64_t bits = f64_bits(value);
    return vf64_from_bits((struct vu64){vu32_splat((uint32_t)bits), vu32_splat(bits >> 32)});
}

/* All the lanes in order, in two host vectors. */
typedef double whole_vf64 __attribute__((vector_size(8 * VECTOR_LANES)));
typedef uint64_t whole_vu64 __attribute__((vector_size(8 * VECTOR_LANES)));

INLINE struct vu64 vf64_bits_from_f32(vf32 x)
{
    const whole_vu64 bits = (whole_vu64) __builtin_convertvector(x, whole_vf64);
    return (struct vu64){__builtin_convertvector(bits, vu32),
                         __builtin_convertvector(bits >> 32, vu32)};
}

INLINE vf32 vf32_from_f64_bits(struct vu64 bits)
{
    const whole_vu64 whole = __builtin_convertvector(bits.high, whole_vu64) << 32 |
                             __builtin_convertvector(bits.low, whole_vu64);
    return __builtin_convertvector((whole_vf64)whole, vf32);
}

/* a OPERATOR b, as a vmask. */
#define VF64_COMPARE(a, operator, b)                                              \
    (vmask) vf64_bits((struct vf64){{(half_vf64)(a.half[0] operator b.half[0]),   \
                                     (half_vf64)(a.half[1] operator b.half[1])}}) \
        .low

static inline double f64_quiet(double nan)
{
    return f64_from_bits(f64_bits(nan) | F64_QUIET);
}

static inline double f64_choose_nan(double result, double a, double b, double c)
{
    if (!isnan(result))
        return result;
    return f64_quiet(isnan(a) ? a : isnan(b) ? b : isnan(c) ? c : f64_from_bits(F64_DEFAULT_NAN));
}

enum f64_operation { F64_ADD, F64_MUL, F64_DIV, F64_FMA, F64_SQRT };

/* Operands that the operation does not have must repeat one that it has. */
INLINE half_vf64 half_vf64_apply(enum f64_operation operation, half_vf64 a, half_vf64 b,
                                 half_vf64 c)
{
#ifdef INTRINSIC
    if (operation == F64_ADD)
        IN_ORDER("vaddpd", a, b);
    else if (operation == F64_MUL)
        IN_ORDER("vmulpd", a, b);
    else if (operation == F64_DIV)
        IN_ORDER("vdivpd", a, b);
    else if (operation == F64_FMA)
        FUSED_IN_ORDER("vfmadd132pd", a, b, c);
    else
        a = INTRINSIC(sqrt_pd)(a);
#else
    for (int i = 0; i < VECTOR_LANES / 2; i++) {
        double result = operation == F64_ADD   ? a[i] + b[i]
                        : operation == F64_MUL ? a[i] * b[i]
                        : operation == F64_DIV ? a[i] / b[i]
                        : operation == F64_FMA ? fma(a[i], b[i], c[i])
                                               : sqrt(a[i]);
        a[i] = f64_choose_nan(result, a[i], b[i], c[i]);
    }
#endif
    return a;
}

INLINE struct vf64 vf64_apply(enum f64_operation operation, struct vf64 a, struct vf64 b,
                              struct vf64 c)
{
    return (struct vf64){{half_vf64_apply(operation, a.half[0], b.half[0], c.half[0]),
                          half_vf64_apply(operation, a.half[1], b.half[1], c.half[1])}};
}

INLINE struct vf64 vf64_add(struct vf64 a, struct vf64 b)
{
    return vf64_apply(F64_ADD, a, b, b);
}

INLINE struct vf64 vf64_mul(struct vf64 a, struct vf64 b)
{
    return vf64_apply(F64_MUL, a, b, b);
}

INLINE struct vf64 vf64_div(struct vf64 a, struct vf64 b)
{
    return vf64_apply(F64_DIV, a, b, b);
}

INLINE struct vf64 vf64_fma(struct vf64 a, struct vf64 b, struct vf64 c)
{
    return vf64_apply(F64_FMA, a, b, c);
}

/* As vf32_round, but a NaN may stay signalling, and a denormal unflushed. */
INLINE struct vf64 vf64_round(struct vf64 x, enum rounding rounding)
{
    for (int half = 0; half < 2; half++) {
#ifdef INTRINSIC
        x.half[half] = IN_DIRECTION(ROUND_DOUBLES, x.half[half], rounding);
#else
        static double (*const round_by[])(double) = {roundeven, ceil, floor, trunc};
        for (int i = 0; i < VECTOR_LANES / 2; i++)
            x.half[half][i] = copysign(round_by[rounding](x.half[half][i]), x.half[half][i]);
#endif
    }
    return x;
}

INLINE struct vf64 vf64_sqrt(struct vf64 x)
{
    return vf64_apply(F64_SQRT, x, x, x);
}

#endif
