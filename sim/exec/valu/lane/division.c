/* The steps from which libraries build correctly rounded division and exact range reduction. */
#include <float.h>

#include "isa/fields.h"
#include "sim/exec/valu/lane/lane.h"
#include "util/array.h"
#include "util/vector_f64.h"

struct division_limits {
    double least_normal, least_denormal, largest;
    double scale;          /* what v_div_scale multiplies or divides by */
    double tiny_numerator; /* below this, the remainder would be denormal */
    int huge_gap;          /* between the exponents: the quotient is near overflow */
    int underflow_gap;
};

static const struct division_limits *limits_of(const struct lane *l)
{
    static const struct division_limits f32 = {
        FLT_MIN, FLT_TRUE_MIN, FLT_MAX, 0x1p64, 0x1p-103, 96, -150,
    };
    static const struct division_limits f64 = {
        DBL_MIN, DBL_TRUE_MIN, DBL_MAX, 0x1p128, 0x1p-969, 768, -1075,
    };
    return l->frame->dst_type == TYPE_F64 ? &f64 : &f32;
}

/* For finite numbers other than zero. */
static int exponent_gap(double numerator, double denominator)
{
    return ilogb(numerator) - ilogb(denominator);
}

/* Scales s0, which is the denominator s1 or the numerator s2, so that no step of the iteration is
 * denormal. The mask says that only one of the two was scaled. */
static void v_div_scale(struct lane *l)
{
    const struct division_limits *limits = limits_of(l);
    double x = l->s0.f, denominator = fabs(l->s1.f), numerator = fabs(l->s2.f);
    double up = x * limits->scale, down = x / limits->scale;
    bool tiny_reciprocal = denominator > 1 / limits->least_normal;
    bool tiny_quotient = numerator / denominator < limits->least_normal;

    l->d.f = x;
    if (numerator == 0 || denominator == 0) {
        l->d.f = f64_from_bits(F64_DEFAULT_NAN);
    } else if (!isfinite(numerator) || !isfinite(denominator)) {
        return;
    } else if (exponent_gap(numerator, denominator) >= limits->huge_gap) {
        l->mask = true;
        l->d.f = x == l->s1.f ? up : x;
    } else if (denominator < limits->least_normal) {
        l->d.f = up;
    } else if (tiny_reciprocal) {
        l->mask = tiny_quotient; /* the manual scales this one up, which would overflow */
        l->d.f = !tiny_quotient || x == l->s1.f ? down : x;
    } else if (tiny_quotient) {
        l->mask = true;
        l->d.f = x == l->s2.f ? up : x;
    } else if (numerator < limits->tiny_numerator) {
        l->d.f = up;
    }
}

/* Undoes v_div_scale, in the direction that the size of the estimate s2 shows (CLRX). */
static void v_div_fmas(struct lane *l)
{
    const struct division_limits *limits = limits_of(l);
    double a = l->s0.f, b = l->s1.f, c = l->s2.f;
    double sum = l->frame->dst_type == TYPE_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
    uint32_t rounding = l->frame->dst_type == TYPE_F64 ? MODE_ROUND_F64 : MODE_ROUND_F32;

    if (l->mask && fabs(c) >= 2) {
        sum *= limits->scale;
    } else if (l->mask) {
        /* A denormal is rounded again, so a tie must first lean towards the exact sum. */
        double step = limits->least_denormal * limits->scale, error = fma(a, b, c - sum);
        if (!(l->frame->mode & rounding) && fmod(fabs(sum), step) == step / 2 && error != 0)
            sum = nextafter(sum, error * INFINITY);
        sum /= limits->scale;
    }
    l->d.f = f64_choose_nan(sum, a, b, c);
}

/* s0 is the quotient of s2 by s1. Overflow and underflow are rounded as MODE says. */
static void v_div_fixup(struct lane *l)
{
    const struct division_limits *limits = limits_of(l);
    double denominator = l->s1.f, numerator = l->s2.f;
    double sign = !signbit(numerator) == !signbit(denominator) ? 1 : -1;

    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        l->d.f = f64_choose_nan(numerator / denominator, numerator, denominator, 0);
    else if (exponent_gap(numerator, denominator) < limits->underflow_gap)
        l->d.f = sign * limits->least_denormal / 4;
    else if (!isfinite(l->s0.f) && l->frame->dst_type != TYPE_F16)
        l->d.f = sign * limits->largest * 2;
    else
        l->d.f = copysign(l->s0.f, sign);
}

/* The first 1201 bits after the point, 64 at a time. */
static uint64_t two_over_pi_word(uint32_t index)
{
    static const uint64_t bits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
    };
    return index < COUNT_OF(bits) ? bits[index] : 0;
}

/* Segment s1 of the bits of 2/pi that matter when multiplying s0. */
static void v_trig_preop_f64(struct lane *l)
{
    enum { SEGMENT_BITS = 53, LAST_UNSHIFTED = 1077, FIRST_SCALED = 1968, LEAST_EXPONENT = -1074 };
    int exponent = (int)get_bits(l->s0.u, 62, 52);
    int shift = (int)get_bits(l->s1.u, 4, 0) * SEGMENT_BITS + MAX(exponent - LAST_UNSHIFTED, 0);
    int scale = -SEGMENT_BITS - shift + (exponent >= FIRST_SCALED ? 128 : 0);
    const uint32_t word = (uint32_t)shift / 64, bit = (uint32_t)shift % 64;
    uint64_t segment =
        two_over_pi_word(word) << bit | two_over_pi_word(word + 1) >> 1 >> (63 - bit);

    segment >>= 64 - SEGMENT_BITS;
    segment &= ~low_mask((uint32_t)MAX(LEAST_EXPONENT - scale, 0)); /* rounds towards zero */
    l->d.f = ldexp((double)segment, scale);
}

lane_meaning *lane_division_meaning(enum opcode opcode)
{
    switch (opcode) {
    case OP_v_div_scale_f32:
    case OP_v_div_scale_f64:
        return v_div_scale;
    case OP_v_div_fmas_f32:
    case OP_v_div_fmas_f64:
        return v_div_fmas;
    case OP_v_div_fixup_legacy_f16:
    case OP_v_div_fixup_f16:
    case OP_v_div_fixup_f32:
    case OP_v_div_fixup_f64:
        return v_div_fixup;
    case OP_v_trig_preop_f64:
        return v_trig_preop_f64;
    default:
        return NULL;
    }
}
