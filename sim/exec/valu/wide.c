/* The common instructions on 64 bits. The others are in lane/. */
#include "sim/exec/valu/float_bits.h"
#include "sim/exec/valu/stamp.h"
#include "util/transcendental.h"

INLINE void v_add_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_add(value_f64(v->s0), value_f64(v->s1)));
}

INLINE void v_mul_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_mul(value_f64(v->s0), value_f64(v->s1)));
}

INLINE void v_fma_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_fma(value_f64(v->s0), value_f64(v->s1), value_f64(v->s2)));
}

/* estimate_f64, on a vector. */
INLINE struct value estimate(struct vf64 exact)
{
    const uint32_t unit = 1u << F64_ESTIMATE_LOST_BITS;
    const struct value x = value_from_f64(exact);
    const vmask stays = (exponent_of(F64_FORMAT, x) >= F64_FORMAT.bias) | (x.u % unit == 1);
    const vu32 low = x.u + unit / 2;

    return value_select(stays, x,
                        (struct value){.u = low & -unit, .high = x.high - (vu32)(low < x.u)});
}

INLINE void v_rcp_f64(struct valu *v)
{
    v->d = estimate(vf64_div(vf64_splat(1), value_f64(v->s0)));
}

INLINE void v_sqrt_f64(struct valu *v)
{
    v->d = estimate(vf64_sqrt(value_f64(v->s0)));
}

INLINE void v_rsq_f64(struct valu *v)
{
    v->d = estimate(vf64_div(vf64_splat(1), vf64_sqrt(value_f64(v->s0))));
}

INLINE void v_frexp_mant_f64(struct valu *v)
{
    v->d = frexp_mantissa(v, F64_FORMAT, split_f64(v->s0).mantissa);
}

INLINE void v_frexp_exp_i32_f64(struct valu *v)
{
    v->d.i = split_f64(v->s0).exponent | breaks_frexp(v, F64_FORMAT);
}

INLINE struct vf64 power_of_two(vi32 exponent)
{
    return vf64_from_bits(
        (struct vu64){.high = (vu32)(exponent + F64_FORMAT.bias) << F64_FORMAT.shift});
}

/* Beyond the range of one multiplication it takes two, of which only the second can be inexact. */
INLINE void v_ldexp_f64(struct valu *v)
{
    enum { REACH = 1200 }; /* any more gives the same result */
    struct value x = flush_input(v, F64_FORMAT, v->s0);
    vi32 last = v->s1.i;

    if (__builtin_expect(vmask_bits((last < -1022) | (last > 1023)) != 0, false)) {
        const struct f64_parts parts = split_f64(x);
        const vi32 total =
            vi32_clamp(parts.exponent + vi32_clamp(last, -2 * REACH, 2 * REACH), -REACH, REACH);
        last = total >> 1;
        x = value_from_f64(vf64_mul(value_f64(parts.mantissa), power_of_two(total - last)));
    }
    v->d = flush_result(v, F64_FORMAT, value_from_f64(vf64_mul(value_f64(x), power_of_two(last))));
}

/* A NaN loses to the other source, unless it is signalling and MODE has IEEE. */
INLINE void choose_f64(struct valu *v, bool want_lower)
{
    const struct value a = flush_input(v, F64_FORMAT, v->s0), b = flush_input(v, F64_FORMAT, v->s1);
    const struct vf64 left = value_f64(a), right = value_f64(b);
    const vmask a_is_lower =
        VF64_COMPARE(left, <, right) | (VF64_COMPARE(left, ==, right) & ((vi32)a.high < 0));
    const vmask a_is_nan = f64_is_nan(a), b_is_nan = f64_is_nan(b);
    const uint32_t quiet = F64_QUIET >> 32;
    const vmask ieee = vi32_splat(v->mode & MODE_IEEE ? -1 : 0);
    const vmask a_signals = ieee & a_is_nan & ((a.high & quiet) == 0);
    const vmask b_signals = ieee & b_is_nan & ((b.high & quiet) == 0);
    const vmask takes_a =
        a_signals | (~b_signals & ~a_is_nan & (b_is_nan | (want_lower ? a_is_lower : ~a_is_lower)));

    v->d = flush_result(v, F64_FORMAT,
                        f64_quiet_if(a_signals | b_signals, value_select(takes_a, a, b)));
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
    const struct value x = flush_input(v, F64_FORMAT, v->s0);
    v->d = f64_quiet_if(f64_is_nan(x), value_from_f64(vf64_round(value_f64(x), rounding)));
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

INLINE void v_lshlrev_b64(struct valu *v)
{
    vu32 count = v->s0.u & 31, low = v->s1.u << count;
    vmask whole_dword = (vi32)(v->s0.u << 26) < 0;

    v->d.u = low & ~(vu32)whole_dword;
    v->d.high = vu32_select(whole_dword, low, v->s1.high << count | v->s1.u >> 1 >> (count ^ 31));
}

/* `fill` holds the bits that come in from the left. */
INLINE void shift_right(struct valu *v, vu32 fill)
{
    vu32 count = v->s0.u & 31, high = vu32_funnel_right(fill, v->s1.high, count);
    vmask whole_dword = (vi32)(v->s0.u << 26) < 0;

    v->d.u = vu32_select(whole_dword, high, vu32_funnel_right(v->s1.high, v->s1.u, count));
    v->d.high = vu32_select(whole_dword, fill, high);
}

INLINE void v_lshrrev_b64(struct valu *v)
{
    shift_right(v, vu32_splat(0));
}

INLINE void v_ashrrev_i64(struct valu *v)
{
    shift_right(v, (vu32)((vi32)v->s1.high >> 31));
}

INLINE void add_product(struct valu *v, vu32 high_product)
{
    v->d.u = v->s0.u * v->s1.u + v->s2.u;
    v->d.high = high_product + v->s2.high - (vu32)(v->d.u < v->s2.u);
}

/* The mask takes bit 64 of the exact result, in this and the next. */
INLINE void v_mad_u64_u32(struct valu *v)
{
    add_product(v, vu32_mul_high(v->s0.u, v->s1.u));
    v->mask = v->d.high < v->s2.high;
    if (v->clamp) {
        v->d.u |= (vu32)v->mask;
        v->d.high |= (vu32)v->mask;
    }
}

INLINE void v_mad_i64_i32(struct valu *v)
{
    vi32 product = vi32_mul_high(v->s0.i, v->s1.i);
    add_product(v, (vu32)product);

    vi32 sum = (vi32)v->d.high, addend = (vi32)v->s2.high;
    vmask overflow = ((sum ^ product) & (sum ^ addend)) < 0;
    v->mask = (sum < 0) ^ overflow;
    if (v->clamp) {
        v->d.i = vi32_select(overflow, ~v->mask, v->d.i);
        v->d.high = (vu32)vi32_select(overflow, v->mask ^ INT32_MAX, sum);
    }
}

#define ROW VALU_STAMP
#include "sim/exec/valu/wide.def"
#undef ROW

const struct valu_row HOST(valu_wide_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/wide.def"
    {OP_COUNT},
};
