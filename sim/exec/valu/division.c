/* The steps from which libraries build correctly rounded division. Each leaves most operands as
 * they are, and works on the extreme ones out of line, as doubles. */
#include <float.h>

#include "sim/exec/valu/float_bits.h"
#include "sim/exec/valu/stamp.h"

struct division_limits {
    double least_normal, least_denormal, largest;
    double scale;           /* what v_div_scale multiplies or divides by */
    int32_t tiny_numerator; /* up to this exponent, the remainder would be denormal */
    int32_t huge_gap;       /* between the exponents: the quotient is near overflow or underflow */
    int32_t underflow_gap;
};

static const struct division_limits *limits_of(struct float_format format)
{
    static const struct division_limits limits[] = {
        {FLT_MIN, FLT_TRUE_MIN, FLT_MAX, 0x1p64, -103, 96, -150},
        {DBL_MIN, DBL_TRUE_MIN, DBL_MAX, 0x1p128, -970, 768, -1075},
    };
    return &limits[format.is_f64];
}

static struct value to_f64(struct float_format format, struct value x)
{
    return format.is_f64 ? x : f64_from_f32(x.f);
}

static struct value from_f64(struct float_format format, struct value x)
{
    return format.is_f64 ? x : f32_from_f64(x);
}

static struct value constant(double x)
{
    return value_from_f64(vf64_splat(x));
}

static struct value magnitude(struct value x)
{
    x.high &= ~F32_SIGN;
    return x;
}

static struct value quotient(struct value a, struct value b)
{
    return value_from_f64(vf64_div(value_f64(a), value_f64(b)));
}

static struct value difference(struct value a, struct value b)
{
    return value_from_f64(vf64_add(value_f64(a), value_f64(f64_times(b, -1))));
}

static vmask is_less(struct value a, struct value b)
{
    const struct vf64 left = value_f64(a), right = value_f64(b);
    return VF64_COMPARE(left, <, right);
}

static vmask is_equal(struct value a, struct value b)
{
    const struct vf64 left = value_f64(a), right = value_f64(b);
    return VF64_COMPARE(left, ==, right);
}

static vmask is_finite(struct value x)
{
    return is_less(magnitude(x), constant(INFINITY));
}

/* What v_div_scale and v_div_fixup ask about the denominator s1 and the numerator s2. */
struct fraction {
    struct value denominator, numerator;
    vmask has_zero, is_finite;
    vi32 exponent_gap; /* if both are finite and not zero */
};

static struct fraction fraction_of(const struct valu *v, struct float_format format)
{
    const struct value d = to_f64(format, v->s1), n = to_f64(format, v->s2);
    return (struct fraction){d, n, is_equal(d, constant(0)) | is_equal(n, constant(0)),
                             is_finite(d) & is_finite(n),
                             split_f64(n).exponent - split_f64(d).exponent};
}

/* Whether, in every lane, s0 is normal, and s1 and s2 are so near 1 that no case below applies. */
INLINE bool are_moderate(const struct valu *v, struct float_format format)
{
    const int32_t reach = format.bias / 3;
    return !vmask_bits(~(exponent_within(format, v->s0, 1 - format.bias, format.bias) &
                         exponent_within(format, v->s1, -reach, reach) &
                         exponent_within(format, v->s2, -reach, reach)));
}

/* On a copy, so that the caller's operands can stay in host registers. */
INLINE void out_of_line(struct valu *v, struct float_format format,
                        void (*step)(struct valu *, struct float_format))
{
    struct valu copy = {.s0 = {.u = v->s0.u, .high = v->s0.high},
                        .s1 = {.u = v->s1.u, .high = v->s1.high},
                        .s2 = {.u = v->s2.u, .high = v->s2.high},
                        .d = {.u = v->d.u, .high = v->d.high},
                        .mask = v->mask,
                        .mode = v->mode};
    step(&copy, format);
    v->d.u = copy.d.u;
    v->d.high = copy.d.high;
    v->mask = copy.mask;
}

/* The first of these that holds decides: a huge quotient, a denormal denominator, a huge one, a
 * tiny quotient, a tiny numerator. Only the exponent fields count, even of an infinity. */
static void scale_extremes(struct valu *v, struct float_format format)
{
    const struct division_limits *limits = limits_of(format);
    const struct fraction f = fraction_of(v, format);
    const struct value x = to_f64(format, v->s0);
    const vi32 d = exponent_of(format, v->s1), n = exponent_of(format, v->s2);
    const vmask huge = n - d >= limits->huge_gap, denormal = ~huge & (d == -format.bias);
    const vmask rest = ~huge & ~denormal;
    const vmask tiny_reciprocal = rest & (d >= format.bias - 1);
    const vmask tiny_quotient = rest & (n - d <= -limits->huge_gap);
    const vmask is_denominator = is_equal(x, f.denominator);
    const vmask up = (huge & is_denominator) | denormal |
                     (rest & ~tiny_reciprocal &
                      vi32_select(tiny_quotient, ~is_denominator, n <= limits->tiny_numerator));
    /* The manual scales the denominator of a tiny quotient up, which would overflow. */
    const vmask down = tiny_reciprocal & (~tiny_quotient | is_denominator);
    const struct value scaled =
        value_select(up, f64_times(x, limits->scale),
                     value_select(down, f64_times(x, 1 / limits->scale),
                                  format.is_f64 ? flush_input(v, format, x) : x));

    v->d = flush_result(
        v, format,
        from_f64(format,
                 value_select(f.has_zero, constant(f64_from_bits(F64_DEFAULT_NAN)), scaled)));
    v->mask = (huge | tiny_quotient) & ~f.has_zero;
}

/* Scales s0, which is the denominator s1 or the numerator s2, so that no step of the iteration is
 * denormal. The mask says that only one of the two was scaled. */
INLINE void div_scale(struct valu *v, struct float_format format)
{
    v->d = v->s0;
    v->mask = vi32_splat(0);
    if (__builtin_expect(!are_moderate(v, format), false))
        out_of_line(v, format, scale_extremes);
}

INLINE void v_div_scale_f32(struct valu *v)
{
    div_scale(v, F32_FORMAT);
}

INLINE void v_div_scale_f64(struct valu *v)
{
    div_scale(v, F64_FORMAT);
}

/* A sum that becomes a denormal is rounded again, so a tie must first lean towards the exact sum.
 */
static struct value break_tie(const struct valu *v, struct float_format format, struct value sum)
{
    const struct division_limits *limits = limits_of(format);
    const struct value steps =
        quotient(magnitude(sum), constant(limits->least_denormal * limits->scale));
    const struct value whole = value_from_f64(vf64_round(value_f64(steps), ROUND_TO_ZERO));
    const struct value error =
        value_from_f64(vf64_fma(value_f64(to_f64(format, v->s0)), value_f64(to_f64(format, v->s1)),
                                value_f64(difference(to_f64(format, v->s2), sum))));
    const vmask leans =
        is_equal(difference(steps, whole), constant(0.5)) & ~is_equal(error, constant(0));
    const vu32 inwards = (vu32)(leans & ((vi32)(error.high ^ sum.high) < 0));
    const vu32 low = sum.u + (((vu32)leans & 1) | inwards); /* one ulp more, or less */

    return (struct value){.u = low, .high = sum.high + inwards - (vu32)(low < sum.u)};
}

/* In the direction that the size of the estimate s2 shows (CLRX). */
static void undo_scale(struct valu *v, struct float_format format)
{
    const double scale = limits_of(format)->scale;
    const bool to_nearest = !(v->mode & (format.is_f64 ? MODE_ROUND_F64 : MODE_ROUND_F32));
    const struct value sum = to_f64(format, v->d);
    const struct value down = f64_times(to_nearest ? break_tie(v, format, sum) : sum, 1 / scale);
    const vmask is_small = is_less(magnitude(to_f64(format, v->s2)), constant(2));

    v->d = value_select(
        v->mask, from_f64(format, value_select(is_small, down, f64_times(sum, scale))), v->d);
}

/* An FMA that undoes v_div_scale where the mask is set. A remainder may be denormal, so sources are
 * never flushed. */
INLINE void finish_fmas(struct valu *v, struct float_format format)
{
    if (__builtin_expect(vmask_bits(v->mask) != 0, false))
        out_of_line(v, format, undo_scale);
    v->d = flush_result(v, format, v->d);
}

INLINE void v_div_fmas_f32(struct valu *v)
{
    v->d.f = vf32_fma(v->s0.f, v->s1.f, v->s2.f);
    finish_fmas(v, F32_FORMAT);
}

INLINE void v_div_fmas_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_fma(value_f64(v->s0), value_f64(v->s1), value_f64(v->s2)));
    finish_fmas(v, F64_FORMAT);
}

/* Overflow and underflow are rounded as MODE says. */
static void fix_extremes(struct valu *v, struct float_format format, bool finds_overflow)
{
    const struct division_limits *limits = limits_of(format);
    const struct fraction f = fraction_of(v, format);
    const vmask negative = (vi32)top_word(format, v->d) < 0;
    const struct value huge =
        value_select(negative, constant(-limits->largest), constant(limits->largest));
    const struct value tiny =
        value_select(negative, constant(-limits->least_normal), constant(limits->least_normal));
    struct value result = to_f64(format, flush_input(v, format, v->d));

    if (finds_overflow)
        result = value_select(is_finite(result), result, f64_times(huge, 2));
    result = value_select(f.exponent_gap < limits->underflow_gap, f64_times(tiny, 0x1p-64), result);
    result = value_select(f.has_zero | ~f.is_finite, quotient(f.numerator, f.denominator), result);
    v->d = flush_result(v, format, from_f64(format, result));
}

static void fix_with_overflow(struct valu *v, struct float_format format)
{
    fix_extremes(v, format, true);
}

static void fix_without_overflow(struct valu *v, struct float_format format)
{
    fix_extremes(v, format, false);
}

/* s0 is the quotient of s2 by s1. It gets its sign, and the special cases their results. */
INLINE void div_fixup(struct valu *v, struct float_format format, bool finds_overflow)
{
    const vu32 sign = (top_word(format, v->s1) ^ top_word(format, v->s2)) & F32_SIGN;

    v->d = with_top_word(format, v->s0, sign | (top_word(format, v->s0) & ~F32_SIGN));
    if (__builtin_expect(!are_moderate(v, format), false))
        out_of_line(v, format, finds_overflow ? fix_with_overflow : fix_without_overflow);
}

INLINE void v_div_fixup_f16(struct valu *v)
{
    div_fixup(v, F32_FORMAT, false);
}

INLINE void v_div_fixup_f32(struct valu *v)
{
    div_fixup(v, F32_FORMAT, true);
}

INLINE void v_div_fixup_f64(struct valu *v)
{
    div_fixup(v, F64_FORMAT, true);
}

#define ROW VALU_STAMP
#include "sim/exec/valu/division.def"
#undef ROW

const struct valu_row HOST(valu_division_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/division.def"
    {OP_COUNT},
};
