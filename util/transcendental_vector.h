/* The definitions behind util/transcendental.h, on whole vectors and without branches. The
 * coefficients are least-squares fits at Chebyshev nodes, constant term first. */
#ifndef UTIL_TRANSCENDENTAL_VECTOR_H
#define UTIL_TRANSCENDENTAL_VECTOR_H

#include "util/vector.h"

#define POLYNOMIAL(x, terms) vf32_polynomial(x, terms, sizeof terms / sizeof *terms)

INLINE vf32 vf32_polynomial(vf32 x, const float *terms, int count)
{
    vf32 sum = vf32_splat(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = vf32_fma(sum, x, vf32_splat(terms[i]));
    return sum;
}

INLINE vf32 vf32_rcp(vf32 x)
{
    return vf32_flush(vf32_div(vf32_splat(1), vf32_flush(x)));
}

INLINE vf32 vf32_sqrt_flushed(vf32 x)
{
    return vf32_sqrt(vf32_flush(x));
}

/* The root is taken last because it halves the division's error. Large inputs are scaled so that
 * their reciprocal is not denormal. */
INLINE vf32 vf32_rsq(vf32 x)
{
    x = vf32_flush(x);
    vf32 scale = vf32_select(x > 1, vf32_splat(4), vf32_splat(1));
    vf32 root = vf32_sqrt(vf32_div(scale * scale, x));
    root = vf32_select(x > 1, root * 0.25f, root);
    root = vf32_select(x < 0, (vf32)vu32_splat(F32_DEFAULT_NAN), root);
    return vf32_select(x == 0, (vf32)((vu32)x | F32_INFINITY), root);
}

INLINE vf32 vf32_exp2(vf32 x)
{
    static const float power_of_fraction[] = {
        1,
        0x1.62e430p-1f,
        0x1.ebfbd8p-3f,
        0x1.c6af78p-5f,
        0x1.3b30b0p-7f,
        0x1.5f0a66p-10f,
        0x1.3f906cp-13f,
    };
    vf32 bounded = vf32_min(x, vf32_splat(128)); /* which lands on infinity's bits */
    vf32 whole = vf32_round(bounded, ROUND_NEAREST_EVEN);
    vu32 power = (vu32)POLYNOMIAL(bounded - whole, power_of_fraction);

    power = (power + ((vu32)vf32_to_int(whole) << 23)) & (vu32)(x >= -126);
    return vf32_select(vf32_is_nan(x), vf32_quiet(x), (vf32)power);
}

/* With x = 2^exponent * (1 + f) and 1 + f near 1, the logarithm of 1 + f is f * (1.5 + rest). */
INLINE vf32 vf32_log2(vf32 x)
{
    static const float rest[] = {
        -0x1.d57136p-5f, -0x1.715476p-1f, 0x1.ec708ep-2f, -0x1.7154bap-2f,
        0x1.277e56p-2f,  -0x1.ec6cf8p-3f, 0x1.a425bap-3f, -0x1.6f33d4p-3f,
        0x1.5fc5a0p-3f,  -0x1.561004p-3f, 0x1.865e02p-4f,
    };
    const uint32_t root_of_half = 0x3f3504f3;
    vi32 exponent = (vi32)((vu32)x - root_of_half) >> 23;
    vf32 f = (vf32)((vu32)x - ((vu32)exponent << 23)) - 1;
    vf32 log = vf32_fma(f, POLYNOMIAL(f, rest), f * 1.5f) + vf32_from_int(exponent);

    vf32 special = vf32_select(vf32_is_nan(x), vf32_quiet(x), x);
    special = vf32_select(x < 0, (vf32)vu32_splat(F32_DEFAULT_NAN), special);
    special = vf32_select(vf32_abs(x) < 0x1p-126f, vf32_splat(-INFINITY), special);
    return vf32_select((x >= 0x1p-126f) & (x < INFINITY), log, special);
}

/* For up to a quarter turn either way. The sine is t * (4 + rest), and so exactly 1 at the end. */
INLINE vf32 vf32_sin_near_zero(vf32 t)
{
    static const float rest[] = {0x1.243f6ap+1f, -0x1.4abbbep+5f, 0x1.466852p+6f, -0x1.32456ap+6f,
                                 0x1.3d4bf0p+5f};
    return vf32_fma(t, vf32_splat(4), vf32_mul(t, POLYNOMIAL(t * t, rest)));
}

/* The same angle, within half a turn of zero. Adding 0 keeps the sign of a -0. */
INLINE vf32 vf32_reduce_turns(vf32 turns)
{
    return vf32_sub(turns, vf32_add(vf32_round(turns, ROUND_NEAREST_EVEN), vf32_splat(0)));
}

INLINE vf32 vf32_sin(vf32 turns)
{
    vf32 angle = vf32_reduce_turns(turns), size = vf32_abs(angle);
    vf32 sine = vf32_sin_near_zero(vf32_min(vf32_sub(vf32_splat(0.5f), size), size));
    return (vf32)((vu32)sine | ((vu32)angle & F32_SIGN));
}

INLINE vf32 vf32_cos(vf32 turns)
{
    vf32 angle = vf32_reduce_turns(turns);
    return vf32_select(vf32_is_nan(angle), angle, vf32_sin_near_zero(0.25f - vf32_abs(angle)));
}

#endif
