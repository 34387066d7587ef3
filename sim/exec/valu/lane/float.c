/* The rarer floating-point instructions and conversions. Only functions of libm whose results
 * IEEE 754 defines exactly are used. */
#include <float.h>

#include "isa/fields.h"
#include "sim/exec/valu/lane/lane.h"
#include "util/array.h"
#include "util/transcendental.h"
#include "util/vector_f64.h"

/* The result of an operation with one source. */
static void set_result(struct lane *l, double result)
{
    l->d.f = f64_choose_nan(result, l->s0.f, 0, 0);
}

/* GCC's own floor gives -0 for a small positive number while the host rounds down. */
static double signed_floor(double x)
{
    return copysign(floor(x), x);
}

static void v_fract_f64(struct lane *l)
{
    double fraction = l->s0.f - signed_floor(l->s0.f);
    bool is_limited = !chip_has(l->frame->chip, QUIRK_FRACT_F64);
    set_result(l, fraction == 1 && is_limited ? 0x1.fffffffffffffp-1 : fraction);
}

static double limit_infinity(double x, double limit)
{
    return isinf(x) ? copysign(limit, x) : x;
}

static void v_rcp_clamp_f64(struct lane *l)
{
    set_result(l, limit_infinity(estimate_f64(1 / l->s0.f), DBL_MAX));
}

static void v_rsq_clamp_f64(struct lane *l)
{
    set_result(l, limit_infinity(estimate_f64(1 / sqrt(l->s0.f)), DBL_MAX));
}

static double half_at(uint64_t pair, uint32_t half)
{
    return half_to_float((uint16_t)(pair >> 16 * half));
}

static void v_dot2_f32_f16(struct lane *l)
{
    double low = half_at(l->s0.u, 0) * half_at(l->s1.u, 0);
    double high = half_at(l->s0.u, 1) * half_at(l->s1.u, 1);
    l->d.f = f64_choose_nan(low + high + l->s2.f, l->s2.f, 0, 0);
}

/* For Direct3D 9's LIT: s0 is an exponent, s1 a logarithm and s2 the diffuse term. */
static void v_mullit_f32(struct lane *l)
{
    if (!(l->s1.f > -FLT_MAX && l->s2.f > 0))
        l->d.f = -FLT_MAX;
    else
        set_result(l, l->s0.f == 0 || l->s1.f == 0 ? 0 : l->s0.f * l->s1.f);
}

/* Truncates and saturates. A NaN gives 0. */
static int64_t to_integer(double x, double low, double high)
{
    return isnan(x) ? 0 : (int64_t)CLAMP(x, low, high);
}

/* Here a NaN counts as the infinity of its sign (CLRX, GcnInstrsVop1). */
static void v_cvt_rpi_i32_f32(struct lane *l)
{
    const double x = l->s0.f;
    l->d.i = to_integer(isnan(x) ? copysign(INFINITY, x) : floor(x + 0.5), INT32_MIN, INT32_MAX);
}

static void v_cvt_pk_u8_f32(struct lane *l)
{
    uint32_t shift = 8 * get_bits(l->s1.u, 1, 0);
    uint64_t byte = (uint64_t)to_integer(nearbyint(l->s0.f), 0, UINT8_MAX);
    l->d.u = (l->s2.u & ~((uint64_t)UINT8_MAX << shift)) | byte << shift;
}

static lane_meaning *const meanings[] = {
    [OP_v_fract_f64] = v_fract_f64,
    [OP_v_trig_preop_f64] = lane_trig_preop_f64,
    [OP_v_rcp_clamp_f64] = v_rcp_clamp_f64,
    [OP_v_rsq_clamp_f64] = v_rsq_clamp_f64,
    [OP_v_dot2_f32_f16] = v_dot2_f32_f16,
    [OP_v_mullit_f32] = v_mullit_f32,
    [OP_v_cvt_rpi_i32_f32] = v_cvt_rpi_i32_f32,
    [OP_v_cvt_pk_u8_f32] = v_cvt_pk_u8_f32,
    [OP_v_cvt_pkaccum_u8_f32] = v_cvt_pk_u8_f32,
};

lane_meaning *lane_float_meaning(enum opcode opcode)
{
    return opcode < COUNT_OF(meanings) ? meanings[opcode] : NULL;
}
