/* Vector code for the usual operands of instructions that lane/ defines in full. A meaning
 * here marks the lanes that it cannot serve as rare, and one rare lane sends the whole instruction
 * there. */
#include "sim/exec/valu/stamp.h"

/* Where a format keeps its exponent, in the dword that also holds its sign. */
struct layout {
    bool wide;
    uint32_t shift;
    int32_t bias;
};

static const struct layout f32 = {false, 23, 127}, f64 = {true, 20, 1023};

INLINE vu32 top(struct layout layout, struct value x)
{
    return layout.wide ? x.high : x.u;
}

INLINE struct value with_top(struct layout layout, vu32 word, vu32 low)
{
    return layout.wide ? (struct value){.u = low, .high = word} : (struct value){.u = word};
}

INLINE vi32 exponent_of(struct layout layout, struct value x)
{
    return (vi32)((top(layout, x) & ~F32_SIGN) >> layout.shift) - layout.bias;
}

INLINE vmask exponent_within(struct layout layout, struct value x, int32_t low, int32_t high)
{
    vi32 size = (vi32)(top(layout, x) & ~F32_SIGN);
    return (size >= (low + layout.bias) << layout.shift) &
           (size < (high + 1 + layout.bias) << layout.shift);
}

INLINE vmask is_normal(struct layout layout, struct value x)
{
    return exponent_within(layout, x, 1 - layout.bias, layout.bias);
}

/* So near 1 that no quotient of two such numbers needs scaling. */
INLINE vmask is_moderate(struct layout layout, struct value x)
{
    return exponent_within(layout, x, -layout.bias / 3, layout.bias / 3);
}

INLINE vmask is_zero(struct layout layout, struct value x)
{
    return (top(layout, x) << 1 | (layout.wide ? x.u : vu32_splat(0))) == 0;
}

INLINE void div_scale(struct valu *v, struct layout layout)
{
    const uint32_t nan = layout.wide ? F64_DEFAULT_NAN >> 32 : F32_DEFAULT_NAN;
    vmask zero = is_zero(layout, v->s2);

    v->rare = ~(zero | (is_moderate(layout, v->s0) & is_moderate(layout, v->s1) &
                        is_moderate(layout, v->s2)));
    v->d = with_top(layout, vu32_select(zero, vu32_splat(nan), top(layout, v->s0)),
                    v->s0.u & ~(vu32)zero);
    v->mask = vi32_splat(0);
}

INLINE void v_div_scale_f32(struct valu *v)
{
    div_scale(v, f32);
}

INLINE void v_div_scale_f64(struct valu *v)
{
    div_scale(v, f64);
}

INLINE vmask is_denormal(struct layout layout, struct value x)
{
    return (exponent_of(layout, x) == -layout.bias) & ~is_zero(layout, x);
}

/* With an addend that is not tiny, neither is the sum, unless it is exact. */
INLINE vmask fmas_is_rare(const struct valu *v, struct layout layout)
{
    return v->mask | is_denormal(layout, v->s0) | is_denormal(layout, v->s1) |
           (exponent_of(layout, v->s2) < -layout.bias * 2 / 3);
}

INLINE void v_div_fmas_f32(struct valu *v)
{
    v->rare = fmas_is_rare(v, f32);
    v->d.f = vf32_fma(v->s0.f, v->s1.f, v->s2.f);
}

INLINE void v_div_fmas_f64(struct valu *v)
{
    v->rare = fmas_is_rare(v, f64);
    v->d = value_from_f64(vf64_fma(value_f64(v->s0), value_f64(v->s1), value_f64(v->s2)));
}

INLINE void div_fixup(struct valu *v, struct layout layout)
{
    vmask zero = is_zero(layout, v->s2);
    vu32 sign = (top(layout, v->s1) ^ top(layout, v->s2)) & F32_SIGN;
    vu32 size = top(layout, v->s0) & ~F32_SIGN;

    v->rare = ~(is_moderate(layout, v->s1) &
                (zero | (is_normal(layout, v->s0) & is_moderate(layout, v->s2))));
    v->d = with_top(layout, sign | (size & ~(vu32)zero), v->s0.u & ~(vu32)zero);
}

INLINE void v_div_fixup_f32(struct valu *v)
{
    div_fixup(v, f32);
}

INLINE void v_div_fixup_f64(struct valu *v)
{
    div_fixup(v, f64);
}

INLINE vmask is_ordinary(struct layout layout, struct value x)
{
    return is_normal(layout, x) | is_zero(layout, x);
}

INLINE void v_ldexp_f64(struct valu *v)
{
    vmask zero = is_zero(f64, v->s0);
    vi32 exponent = exponent_of(f64, v->s0) + vi32_clamp(v->s1.i, -4 * f64.bias, 4 * f64.bias);

    v->rare = ~(zero | (is_normal(f64, v->s0) & (exponent > -f64.bias) & (exponent <= f64.bias)));
    v->d = with_top(f64, v->s0.high + (v->s1.u << f64.shift & ~(vu32)zero), v->s0.u);
}

INLINE void v_frexp_exp_i32_f64(struct valu *v)
{
    v->rare = ~is_ordinary(f64, v->s0);
    v->d.i = (exponent_of(f64, v->s0) + 1) & ~is_zero(f64, v->s0);
}

INLINE void v_frexp_mant_f64(struct valu *v)
{
    v_frexp_exp_i32_f64(v);
    v->d = with_top(f64, v->s0.high - (v->d.u << f64.shift), v->s0.u);
}

INLINE void choose_f64(struct valu *v, bool want_lower)
{
    struct vf64 a = value_f64(v->s0), b = value_f64(v->s1);
    vmask a_is_lower = VF64_COMPARE(a, <, b) | (VF64_COMPARE(a, ==, b) & ((vi32)v->s0.high < 0));
    vmask first = want_lower ? a_is_lower : ~a_is_lower;

    v->rare = ~(is_ordinary(f64, v->s0) & is_ordinary(f64, v->s1));
    v->d = with_top(f64, vu32_select(first, v->s0.high, v->s1.high),
                    vu32_select(first, v->s0.u, v->s1.u));
}

INLINE void v_min_f64(struct valu *v)
{
    choose_f64(v, true);
}

INLINE void v_max_f64(struct valu *v)
{
    choose_f64(v, false);
}

INLINE void round_f64(struct valu *v, enum rounding rounding)
{
    v->rare = ~is_ordinary(f64, v->s0);
    v->d = value_from_f64(vf64_round(value_f64(v->s0), rounding));
}

INLINE void v_trunc_f64(struct valu *v)
{
    round_f64(v, ROUND_TO_ZERO);
}

INLINE void v_ceil_f64(struct valu *v)
{
    round_f64(v, ROUND_UP);
}

INLINE void v_floor_f64(struct valu *v)
{
    round_f64(v, ROUND_DOWN);
}

INLINE void v_rndne_f64(struct valu *v)
{
    round_f64(v, ROUND_NEAREST_EVEN);
}

INLINE void v_cvt_flr_i32_f32(struct valu *v)
{
    v->rare = ~(is_zero(f32, v->s0) | exponent_within(f32, v->s0, 1 - f32.bias, 30));
    v->d.i = vf32_to_int(vf32_round(v->s0.f, ROUND_DOWN));
}

/* Adding this to a whole number below 2^51 leaves it in the low bits. */
#define INTEGER_CARRIER 0x1.8p52

INLINE void v_cvt_i32_f64(struct valu *v)
{
    struct vf64 whole = vf64_round(value_f64(v->s0), ROUND_TO_ZERO);
    v->rare = exponent_of(f64, v->s0) > 30;
    v->d.u = vf64_bits(vf64_add(whole, vf64_splat(INTEGER_CARRIER))).low;
}

INLINE void convert_integer(struct valu *v, vmask negative)
{
    struct vu64 carried = {v->s0.u, (uint32_t)(f64_bits(INTEGER_CARRIER) >> 32) + (vu32)negative};
    v->d = value_from_f64(vf64_add(vf64_from_bits(carried), vf64_splat(-INTEGER_CARRIER)));
}

INLINE void v_cvt_f64_i32(struct valu *v)
{
    convert_integer(v, v->s0.i < 0);
}

INLINE void v_cvt_f64_u32(struct valu *v)
{
    convert_integer(v, vi32_splat(0));
}

INLINE void v_cvt_f64_f32(struct valu *v)
{
    const uint32_t shift = f32.shift - f64.shift, rebias = (uint32_t)(f64.bias - f32.bias)
                                                           << f64.shift;
    vu32 size = (((v->s0.u & ~F32_SIGN) >> shift) + rebias) & ~(vu32)is_zero(f32, v->s0);

    v->rare = ~is_ordinary(f32, v->s0);
    v->d = with_top(f64, (v->s0.u & F32_SIGN) | size, v->s0.u << (32 - shift));
}

INLINE void v_cvt_f32_f64(struct valu *v)
{
    const uint32_t shift = f32.shift - f64.shift, rebias = (uint32_t)(f64.bias - f32.bias)
                                                           << f64.shift;
    vmask zero = is_zero(f64, v->s0);
    vu32 size = (v->s0.high - rebias) << shift | v->s0.u >> (32 - shift);
    vmask rounds_up = (v->s0.u << shift | (size & 1)) > F32_SIGN;

    v->rare = ~(zero | exponent_within(f64, v->s0, 1 - f32.bias, f32.bias)) |
              -((v->mode & MODE_ROUND_F32) != ROUND_NEAREST_EVEN);
    v->d.u = (v->s0.high & F32_SIGN) | ((size - (vu32)rounds_up) & ~(vu32)zero);
}

#define ROW VALU_STAMP
#include "sim/exec/valu/guarded.def"
#undef ROW

const struct valu_row HOST(valu_usual_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/guarded.def"
    {OP_COUNT},
};
