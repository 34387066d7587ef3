/* Arithmetic on floats and halves. The host's controls do the rounding and flushing. */
#include "sim/exec/valu/float_bits.h"
#include "sim/exec/valu/stamp.h"
#include "util/transcendental_vector.h"

INLINE void v_add_f32(struct valu *v)
{
    v->d.f = vf32_add(v->s0.f, v->s1.f);
}

INLINE void v_sub_f32(struct valu *v)
{
    v->d.f = vf32_sub(v->s0.f, v->s1.f);
}

INLINE void v_mul_f32(struct valu *v)
{
    v->d.f = vf32_mul(v->s0.f, v->s1.f);
}

INLINE void v_fma_f32(struct valu *v)
{
    v->d.f = vf32_fma(v->s0.f, v->s1.f, v->s2.f);
}

/* The product is rounded and flushed before the addition. */
INLINE void v_mad_f32(struct valu *v)
{
    v->d.f = vf32_add(vf32_mul(v->s0.f, v->s1.f), v->s2.f);
}

INLINE void v_mad_f16(struct valu *v)
{
    uint32_t mode = mode_for_halves(v->mode, v->chip) & ~MODE_DENORM_OUT_F64;
    v->d.f = vf32_add(vf32_from_half(round_to_half(vf32_mul(v->s0.f, v->s1.f), mode)), v->s2.f);
}

/* A product of halves is exact. A sum that is rounded to nearest is rounded to odd instead, so that
 * the later rounding to a half is as good as the only one. */
INLINE void v_fma_f16(struct valu *v)
{
    const vf32 sum = vf32_fma(v->s0.f, v->s1.f, v->s2.f), product = vf32_mul(v->s0.f, v->s1.f);
    const vf32 from_addend = vf32_sub(sum, product);
    const vf32 error =
        vf32_add(vf32_sub(product, vf32_sub(sum, from_addend)), vf32_sub(v->s2.f, from_addend));
    const vmask inexact = (error < 0) | (error > 0), too_large = ((vi32)error ^ (vi32)sum) < 0;

    v->d.i =
        v->mode & MODE_ROUND_F64 ? (vi32)sum : ((vi32)sum + (inexact & too_large)) | (inexact & 1);
}

/* Direct3D 9's rule: zero times anything is zero. */
INLINE void v_mul_legacy_f32(struct valu *v)
{
    v->d.f =
        vf32_select((v->s0.f == 0) | (v->s1.f == 0), vf32_splat(0), vf32_mul(v->s0.f, v->s1.f));
}

INLINE void v_mad_legacy_f32(struct valu *v)
{
    v_mul_legacy_f32(v);
    v->d.f = vf32_add(v->d.f, v->s2.f);
}

INLINE vmask is_signalling(vf32 x)
{
    return vf32_is_nan(x) & (((vu32)x & F32_QUIET) == 0);
}

/* A NaN loses to the other source, unless it is signalling and MODE has IEEE. */
INLINE vf32 choose_among_nans(vf32 ordered, vf32 a, vf32 b, uint32_t mode)
{
    vf32 result = vf32_select(vf32_is_nan(a), b, vf32_select(vf32_is_nan(b), a, ordered));
    if (!(mode & MODE_IEEE))
        return result;
    result = vf32_select(is_signalling(b), vf32_quiet(b), result);
    return vf32_select(is_signalling(a), vf32_quiet(a), result);
}

enum choice { LOWER, HIGHER };

/* Floats are ordered like integers, with -0 below +0, but in reverse if both are negative. */
INLINE vf32 choose_ordered(enum choice choice, vf32 a, vf32 b)
{
    vi32 low = vi32_min((vi32)a, (vi32)b), high = vi32_max((vi32)a, (vi32)b);
    return (vf32)(choice == LOWER ? vi32_select(high < 0, high, low)
                                  : vi32_select(high < 0, low, high));
}

INLINE vf32 choose(const struct valu *v, enum choice choice, vf32 a, vf32 b)
{
    vf32 result = choose_ordered(choice, a, b);
    if (__builtin_expect(vmask_bits(vf32_unordered(a, b)) != 0, false))
        return choose_among_nans(result, a, b, v->mode);
    return result;
}

/* Minimum and maximum ignore MODE's denormal bits on the older chips. */
INLINE void set_chosen(struct valu *v, vf32 chosen)
{
    const uint32_t keep = MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32;
    v->d.f = chip_has(v->chip, FEATURE_MIN_MAX_DENORM_MODES) && (v->mode & keep) != keep
                 ? vf32_flush(chosen)
                 : chosen;
}

INLINE void v_min_f32(struct valu *v)
{
    set_chosen(v, choose(v, LOWER, v->s0.f, v->s1.f));
}

INLINE void v_max_f32(struct valu *v)
{
    set_chosen(v, choose(v, HIGHER, v->s0.f, v->s1.f));
}

INLINE void v_min3_f32(struct valu *v)
{
    set_chosen(v, choose(v, LOWER, choose(v, LOWER, v->s0.f, v->s1.f), v->s2.f));
}

INLINE void v_max3_f32(struct valu *v)
{
    set_chosen(v, choose(v, HIGHER, choose(v, HIGHER, v->s0.f, v->s1.f), v->s2.f));
}

INLINE vmask same_number(vf32 a, vf32 b)
{
    return ((vu32)a == (vu32)b) | (((vu32)a | (vu32)b) << 1 == 0);
}

/* The manual's rule in full: drop the first source that equals the maximum. */
static vf32 median_in_full(uint32_t mode, vf32 a, vf32 b, vf32 c)
{
    const struct valu v = {.mode = mode};
    vf32 highest = choose_ordered(HIGHER, choose_ordered(HIGHER, a, b), c);
    vmask drops_a = same_number(a, highest), keeps_c = drops_a | same_number(b, highest);
    vf32 median = choose_ordered(HIGHER, vf32_select(drops_a, b, a), vf32_select(keeps_c, c, b));

    return vf32_select(vf32_unordered(a, b) | vf32_is_nan(c),
                       choose(&v, LOWER, choose(&v, LOWER, a, b), c), median);
}

/* Denormals that become zeros are equal, which matters to the median's sign. */
INLINE vf32 flushed_source(const struct valu *v, struct value source)
{
    return chip_has(v->chip, FEATURE_MIN_MAX_DENORM_MODES) && !(v->mode & MODE_DENORM_IN_F32)
               ? vf32_flush(source.f)
               : source.f;
}

/* Sorting gives the same, but for NaNs and the sign of a zero. */
INLINE void v_med3_f32(struct valu *v)
{
    vf32 a = flushed_source(v, v->s0), b = flushed_source(v, v->s1), c = flushed_source(v, v->s2);
    vf32 median = choose_ordered(HIGHER, choose_ordered(LOWER, a, b),
                                 choose_ordered(LOWER, choose_ordered(HIGHER, a, b), c));
    vmask in_doubt = vf32_unordered(a, b) | vf32_is_nan(c) | ((vu32)median == F32_SIGN);

    set_chosen(v, __builtin_expect(vmask_bits(in_doubt), 0) ? median_in_full(v->mode, a, b, c)
                                                            : median);
}

INLINE void v_min_legacy_f32(struct valu *v)
{
    v->d.f = vf32_select(v->s0.f < v->s1.f, v->s0.f, v->s1.f);
}

INLINE void v_max_legacy_f32(struct valu *v)
{
    v->d.f = vf32_select(v->s0.f >= v->s1.f, v->s0.f, v->s1.f);
}

INLINE void v_trunc_f32(struct valu *v)
{
    v->d.f = vf32_round(v->s0.f, ROUND_TO_ZERO);
}

INLINE void v_ceil_f32(struct valu *v)
{
    v->d.f = vf32_round(v->s0.f, ROUND_UP);
}

INLINE void v_floor_f32(struct valu *v)
{
    v->d.f = vf32_floor(v->s0.f);
}

INLINE void v_rndne_f32(struct valu *v)
{
    v->d.f = vf32_round(v->s0.f, ROUND_NEAREST_EVEN);
}

/* A tiny negative number would round to 1, so there is a limit just below. */
INLINE vf32 fraction_of(vf32 x, float limit)
{
    vf32 fraction = vf32_sub(x, vf32_floor(x));
    return vf32_select(fraction > limit, vf32_splat(limit), fraction);
}

INLINE void v_fract_f32(struct valu *v)
{
    v->d.f = fraction_of(v->s0.f, 0x1.fffffep-1f);
}

INLINE void v_fract_f16(struct valu *v)
{
    v->d.f = fraction_of(v->s0.f, 0x1.ffcp-1f);
}

INLINE vf32 times_power_of_two(vf32 x, vi32 exponent)
{
    return vf32_mul(x, (vf32)((vu32)(exponent + 127) << 23));
}

/* Beyond the range of one multiplication it takes three, of which only the last can matter by
 * being inexact. */
INLINE void v_ldexp_f32(struct valu *v)
{
    if (!vmask_bits((v->s1.i < -126) | (v->s1.i > 127))) {
        v->d.f = times_power_of_two(v->s0.f, v->s1.i);
        return;
    }
    vi32 vanishing = -25 - (v->s0.i >> 23 & 0xff); /* any less gives the same result */
    vi32 total = vi32_min(vi32_max(v->s1.i, vanishing), vi32_splat(3 * 127));
    vi32 last = vi32_clamp(total, -126, 0) + vi32_clamp(total - 2 * 127, 0, 127);
    vi32 first = vi32_clamp(total - last, -126, 127);
    v->d.f = times_power_of_two(times_power_of_two(v->s0.f, first), total - last - first);
    v->d.f = times_power_of_two(v->d.f, last);
}

INLINE void v_ldexp_f16(struct valu *v)
{
    v->d.f = times_power_of_two(v->s0.f, vi32_clamp(v->s1.i, -64, 64));
}

struct float_parts {
    vf32 mantissa;
    vi32 exponent;
};

/* Zero, infinity and NaN are their own mantissa, with an exponent of 0. */
INLINE struct float_parts split_float(vf32 x)
{
    const uint32_t one_half = f32_bits(0.5f);
    vmask denormal = ((vu32)x & F32_INFINITY) == 0;
    vu32 normal = (vu32)vf32_select(denormal, vf32_mul(x, vf32_splat(0x1p24f)), x);
    vu32 field = normal & F32_INFINITY;
    vmask ordinary = (field != 0) & (field != F32_INFINITY);

    return (struct float_parts){
        .mantissa = (vf32)vu32_select(ordinary, normal - field + one_half, normal),
        .exponent = (((vi32)(field - one_half) >> 23) - (denormal & 24)) & ordinary,
    };
}

INLINE void v_frexp_mant_f32(struct valu *v)
{
    v->d = frexp_mantissa(v, F32_FORMAT, (struct value){.f = split_float(v->s0.f).mantissa});
}

INLINE void v_frexp_exp_i32_f32(struct valu *v)
{
    v->d.i = split_float(v->s0.f).exponent | breaks_frexp(v, F32_FORMAT);
}

INLINE void v_rcp_f32(struct valu *v)
{
    v->d.f = vf32_rcp(v->s0.f);
}

INLINE void v_rsq_f32(struct valu *v)
{
    v->d.f = vf32_rsq(v->s0.f);
}

INLINE void v_sqrt_f32(struct valu *v)
{
    v->d.f = vf32_sqrt_flushed(v->s0.f);
}

INLINE void v_exp_f32(struct valu *v)
{
    v->d.f = vf32_exp2(v->s0.f);
}

/* A finite result must stay finite as a float, for FP16_OVFL to tell it from infinity. */
INLINE void v_exp_f16(struct valu *v)
{
    v->d.f = vf32_exp2(vf32_select((v->s0.f > 64) & (v->s0.f < INFINITY), vf32_splat(64), v->s0.f));
}

INLINE void v_log_f32(struct valu *v)
{
    v->d.f = vf32_log2(v->s0.f);
}

/* With a reduced range, a finite angle of over 256 turns counts as 0. */
INLINE vf32 angle_of(const struct valu *v)
{
    vf32 size = vf32_abs(v->s0.f);
    vmask too_large =
        (size > (chip_has(v->chip, QUIRK_TRIG_REDUCED_RANGE) ? 256 : INFINITY)) & (size < INFINITY);
    return (vf32)(v->s0.i & ~too_large);
}

INLINE void v_sin_f32(struct valu *v)
{
    v->d.f = vf32_sin(angle_of(v));
}

INLINE void v_cos_f32(struct valu *v)
{
    v->d.f = vf32_cos(angle_of(v));
}

/* Infinity's bits, less one, are those of the largest float. */
INLINE vf32 largest_for_infinity(vf32 x)
{
    return (vf32)((vu32)x - ((vu32)(vf32_abs(x) == INFINITY) & 1));
}

INLINE void v_rcp_clamp_f32(struct valu *v)
{
    v->d.f = largest_for_infinity(vf32_rcp(v->s0.f));
}

INLINE void v_rsq_clamp_f32(struct valu *v)
{
    v->d.f = largest_for_infinity(vf32_rsq(v->s0.f));
}

INLINE void v_log_clamp_f32(struct valu *v)
{
    vf32 log = vf32_log2(v->s0.f);
    v->d.f = vf32_select(log < 0, largest_for_infinity(log), log);
}

INLINE void v_rcp_legacy_f32(struct valu *v)
{
    vf32 rcp = vf32_rcp(v->s0.f);
    v->d.u = vu32_select(vf32_abs(rcp) == INFINITY, (vu32)rcp & F32_SIGN, (vu32)rcp);
}

INLINE void v_rsq_legacy_f32(struct valu *v)
{
    vf32 rsq = vf32_rsq(v->s0.f);
    v->d.f = vf32_select(vf32_abs(rsq) == INFINITY, vf32_splat(0), rsq);
}

/* The value for whichever of the direction's x, y and z is largest. Later axes win ties. */
INLINE vf32 by_major_axis(const struct valu *v, vf32 for_x, vf32 for_y, vf32 for_z)
{
    vf32 x = vf32_abs(v->s0.f), y = vf32_abs(v->s1.f), z = vf32_abs(v->s2.f);
    return vf32_select((z >= x) & (z >= y), for_z, vf32_select(y >= x, for_y, for_x));
}

INLINE vf32 negate_if(vmask mask, vf32 x)
{
    return (vf32)((vu32)x ^ ((vu32)mask & F32_SIGN));
}

INLINE vf32 face_number(vf32 coordinate, float positive_face)
{
    return vf32_select(coordinate < 0, vf32_splat(positive_face + 1), vf32_splat(positive_face));
}

INLINE void v_cubeid_f32(struct valu *v)
{
    v->d.f =
        by_major_axis(v, face_number(v->s0.f, 0), face_number(v->s1.f, 2), face_number(v->s2.f, 4));
}

INLINE void v_cubesc_f32(struct valu *v)
{
    v->d.f = by_major_axis(v, negate_if(~(v->s0.f < 0), v->s2.f), v->s0.f,
                           negate_if(v->s2.f < 0, v->s0.f));
}

INLINE void v_cubetc_f32(struct valu *v)
{
    v->d.f = by_major_axis(v, -v->s1.f, negate_if(v->s1.f < 0, v->s2.f), -v->s1.f);
}

INLINE void v_cubema_f32(struct valu *v)
{
    v->d.f = vf32_mul(by_major_axis(v, v->s0.f, v->s1.f, v->s2.f), vf32_splat(2));
}

#define ROW VALU_STAMP
#include "sim/exec/valu/float.def"
#undef ROW

const struct valu_row HOST(valu_float_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/float.def"
    {OP_COUNT},
};
