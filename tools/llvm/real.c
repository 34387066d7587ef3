/* LLVM's operations on floats, in interval arithmetic: a result is the range of all that the
 * fast-math flags, the denormal mode and the error bounds allow. Most ranges are one number. */
#include <math.h>

#include "tools/llvm/datum.h"
#include "util/array.h"
#include "util/half.h"

/* In ulps. OpenCL C's table of errors has these, and AMDGPU's lowerings are written to it. */
enum { FPMATH_ULPS = 3, LIBRARY_ULPS = 4, FAST_ULPS = 16 };

static const struct {
    int precision, min_exponent, max_exponent;
} formats[] = {
    [LL_HALF] = {11, -14, 15},
    [LL_BFLOAT] = {8, -126, 127},
    [LL_FLOAT] = {24, -126, 127},
    [LL_DOUBLE] = {53, -1022, 1023},
};

struct range {
    double low, high, likeliest;
    bool is_open;
};

static double least_normal(enum ll_kind kind)
{
    return ldexp(1, formats[kind].min_exponent);
}

static double ulp_of(enum ll_kind kind, double value)
{
    const int exponent = value == 0 ? formats[kind].min_exponent : ilogb(value);
    return ldexp(1, CLAMP(exponent, formats[kind].min_exponent, formats[kind].max_exponent) -
                        formats[kind].precision + 1);
}

static double round_to(enum ll_kind kind, double value)
{
    if (kind == LL_DOUBLE || !isfinite(value))
        return value;
    if (kind == LL_FLOAT)
        return (float)value;
    const double ulp = ulp_of(kind, value), rounded = rint(value / ulp) * ulp;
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
               : f32_bits((float)round_to(kind, value)) >> (kind == LL_BFLOAT ? 16 : 0);
}

static bool is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

bool real_is_in_range(const struct datum *datum, uint64_t bits)
{
    const double value = real_from_bits(datum->range_kind, bits);

    if (isnan(value) || isnan(datum->low))
        return isnan(value) && isnan(datum->low);
    return !is_below(value, datum->low) && !is_below(datum->high, value);
}

static struct range point(double value)
{
    return (struct range){value, value, value};
}

static bool is_point(struct range range)
{
    return !range.is_open && !is_below(range.low, range.high);
}

static void include(struct range *range, double value)
{
    range->is_open |= !isnan(value) != !isnan(range->low);
    range->low = is_below(value, range->low) ? value : range->low;
    range->high = is_below(range->high, value) ? value : range->high;
}

static bool spans_zero(struct range range)
{
    return signbit(range.low) && !signbit(range.high);
}

static bool is_finite(struct range range)
{
    return !range.is_open && isfinite(range.low) && isfinite(range.high);
}

static double magnitude(struct range range)
{
    return fmax(fabs(range.low), fabs(range.high));
}

static void widen(struct range *range, double distance)
{
    if (isfinite(range->low))
        range->low -= distance;
    if (isfinite(range->high))
        range->high += distance;
}

static struct range range_of(const struct datum *datum, enum ll_kind kind)
{
    struct range range = point(real_from_bits(kind, datum->bits));

    if (datum->range_kind == kind)
        range.low = datum->low, range.high = datum->high;
    else
        range.is_open = datum->open;
    return range;
}

static uint128 quiet_bit(enum ll_kind kind)
{
    return (uint128)1 << (formats[kind].precision - 2);
}

static bool is_signalling(const struct datum *datum, enum ll_kind kind)
{
    return !datum->range_kind && isnan(real_from_bits(kind, datum->bits)) &&
           !(datum->bits & quiet_bit(kind));
}

static uint32_t flush_flag(enum ll_kind kind)
{
    return kind == LL_FLOAT    ? LL_FLUSH_F32
           : kind == LL_BFLOAT ? LL_FLUSH_F32 | LL_FLUSH_REST
                               : LL_FLUSH_REST;
}

/* Adds the zeros that may stand in for what is in the range. */
static struct range relax(struct range range, enum ll_kind kind, uint32_t flags)
{
    const double ends[] = {range.low, range.high};

    for (size_t i = 0; flags & flush_flag(kind) && i < COUNT_OF(ends); i++) {
        if (fabs(ends[i]) < least_normal(kind))
            include(&range, copysign(0, ends[i]));
    }
    if (flags & LL_NSZ && range.low <= 0 && range.high >= 0)
        include(&range, -0.0), include(&range, 0.0);
    return range;
}

bool real_is_unsettled(const struct datum *datum, enum ll_kind kind, uint32_t flags)
{
    const struct range range = point(real_from_bits(kind, datum->bits));
    return is_signalling(datum, kind) || !is_point(relax(range, kind, flags & ~LL_NSZ));
}

/* Its bit in llvm.is.fpclass, for a number. Those rise with the value. */
static uint32_t class_of(double value, enum ll_kind kind)
{
    enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO };
    const uint32_t size = isinf(value) ? 3 : fabs(value) >= least_normal(kind) ? 2 : value != 0;

    return signbit(value) ? NEGATIVE_ZERO - size : POSITIVE_ZERO + size;
}

static bool breaks_promise(struct range range, enum ll_kind kind, uint32_t flags)
{
    if (!(flags & (LL_NNAN | LL_NINF | LL_NOFPCLASS)))
        return false;
    const uint32_t forbidden = (flags & LL_NOFPCLASS) >> LL_NOFPCLASS_SHIFT |
                               (flags & LL_NNAN ? CLASS_NAN : 0) |
                               (flags & LL_NINF ? CLASS_INFINITY : 0);
    return range.is_open || forbidden & (isnan(range.low) ? CLASS_NAN
                                                          : (2u << class_of(range.high, kind)) -
                                                                (1u << class_of(range.low, kind)));
}

static struct range operand(const struct operation *o, uint32_t index)
{
    struct range range = range_of(&o->in[index], o->from.kind);

    range.is_open |= is_signalling(&o->in[index], o->from.kind);
    return relax(range, o->from.kind, o->flags);
}

static bool has_poison_operand(const struct operation *o, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (breaks_promise(range_of(&o->in[i], o->from.kind), o->from.kind,
                           o->flags & ~LL_NOFPCLASS))
            return true;
    }
    return false;
}

static struct datum datum_of(struct range range, struct ll_scalar type, uint32_t flags)
{
    const uint128 sign = (uint128)1 << (type.bits - 1);
    struct datum result = {real_to_bits(type.kind, range.likeliest)};

    if (breaks_promise(range, type.kind, flags))
        return datum_poison(type.bits);
    if (range.is_open)
        return datum_open(result.bits, type.bits);
    if (is_point(range) && !isnan(range.low))
        return result;
    result.open = isnan(range.low)          ? sign | wide_mask(formats[type.kind].precision - 1)
                  : range.low == range.high ? sign
                                            : wide_mask(type.bits);
    result.range_kind = type.kind;
    result.low = range.low;
    result.high = range.high;
    return result;
}

/* `count` of the operands are floats. What an opaque one would make of a choice is not known. */
static struct datum finish(const struct operation *o, uint32_t count, struct range range,
                           bool is_exact)
{
    if (o->in[0].is_opaque || o->in[1].is_opaque || o->in[2].is_opaque) {
        const bool has_choice =
            !is_exact || o->flags & LL_FAST || o->in[0].open || o->in[1].open || o->in[2].open;
        return (struct datum){.open = has_choice ? wide_mask(o->to.bits) : 0};
    }
    if (has_poison_operand(o, count))
        return datum_poison(o->to.bits);
    return datum_of(relax(range, o->to.kind, o->flags), o->to, o->flags);
}

struct datum real_restrict(struct datum value, struct ll_scalar type, uint32_t flags)
{
    if (!scalar_is_real(type) || value.is_opaque || !(flags & (LL_FAST | LL_NOFPCLASS)))
        return value;
    const struct range range = range_of(&value, type.kind);
    if (!breaks_promise(range, type.kind, flags) && (range.is_open || isnan(range.low)))
        return value;
    struct datum result = datum_of(relax(range, type.kind, flags & LL_NSZ), type, flags);
    datum_inherit(&result, &value, type.bits);
    return result;
}

struct datum real_selected(struct datum value, struct ll_scalar type, bool is_constant)
{
    if (!scalar_is_real(type) || !datum_is_known(&value) ||
        !isnan(real_from_bits(type.kind, value.bits)))
        return value;
    if (is_constant)
        return datum_of(point(NAN), type, 0);
    value.open = ~value.bits & quiet_bit(type.kind);
    return value;
}

/* Rewritten algebra holds only far from where a format overflows and underflows. */
static bool is_moderate(struct range range, enum ll_kind kind)
{
    const double limit = ldexp(1, formats[kind].max_exponent / 3);
    return is_finite(range) && magnitude(range) < limit &&
           (magnitude(range) == 0 || magnitude(range) > 1 / limit);
}

typedef double formula(double x, double y, double z);

struct rule {
    formula *formula; /* monotonic in each operand, on either side of zero */
    uint32_t count;
    uint32_t ulps;
    uint32_t loosened_by; /* the flags that allow other algebra */
    bool is_sum, has_pole, may_fuse;
};

static struct range evaluate(const struct operation *o, struct rule rule, const struct range *in)
{
    const enum ll_kind kind = o->to.kind;
    struct range result =
        point(round_to(kind, rule.formula(in[0].likeliest, in[1].likeliest, in[2].likeliest)));
    const bool is_loose = o->flags & rule.loosened_by;
    bool has_zero = false;

    for (uint32_t corner = 0; corner < 1u << rule.count; corner++) {
        const double exact =
            rule.formula(corner & 1 ? in[0].high : in[0].low, corner & 2 ? in[1].high : in[1].low,
                         corner & 4 ? in[2].high : in[2].low);
        include(&result, round_to(kind, exact));
        /* A double would lose a small addend that breaks a tie. */
        if (rule.may_fuse && exact != round_to(kind, exact) && isfinite(exact))
            include(&result, nextafter(exact, -INFINITY)),
                include(&result, nextafter(exact, INFINITY));
        if (rule.may_fuse || fabs(exact) < least_normal(kind) * !!(o->flags & flush_flag(kind)))
            include(&result, exact);
        /* A fused result comes rounded, and may have been a denormal before. */
        if (rule.count == 3 && o->flags & flush_flag(kind) && fabs(exact) == least_normal(kind))
            include(&result, copysign(0, exact));
    }
    double scale = magnitude(result);
    for (uint32_t i = 0; i < rule.count; i++) {
        has_zero |= spans_zero(in[i]);
        result.is_open |= in[i].is_open || (is_loose && !is_moderate(in[i], o->from.kind));
        scale = rule.is_sum && is_loose ? fmax(scale, magnitude(in[i])) : scale;
    }
    result.is_open |= has_zero && !is_finite(result);
    result.is_open |= rule.has_pole && spans_zero(in[rule.count - 1]);
    result.is_open |= is_loose && !is_moderate(result, kind);
    const uint32_t ulps = is_loose ? FAST_ULPS : MAX(rule.ulps, rule.may_fuse && kind == LL_DOUBLE);
    if (!ulps || isnan(result.low))
        return result;
    widen(&result, ulps * ulp_of(kind, scale));
    /* An error of some ulps may or may not overflow. */
    result.is_open |=
        !isfinite(round_to(kind, 2 * magnitude(result))) && is_finite(in[0]) && in[0].low != 0;
    return result;
}

static struct datum apply(const struct operation *o, struct rule rule)
{
    struct range in[3] = {0};

    for (uint32_t i = 0; i < rule.count; i++)
        in[i] = operand(o, i);
    return finish(o, rule.count, evaluate(o, rule, in), !rule.ulps);
}

#define FORMULA(name, result)                                  \
    static double formula_##name(double x, double y, double z) \
    {                                                          \
        (void)y, (void)z;                                      \
        return result;                                         \
    }
FORMULA(same, x)
FORMULA(add, x + y)
FORMULA(sub, x - y)
FORMULA(mul, x *y)
FORMULA(div, x / y)
FORMULA(rcp, 1 / x)
FORMULA(sqrt, sqrt(x))
FORMULA(rsq, 1 / sqrt(x))
FORMULA(fma, fma(x, y, z))
FORMULA(floor, floor(x))
FORMULA(ceil, ceil(x))
FORMULA(trunc, trunc(x))
FORMULA(rint, rint(x))
FORMULA(round, round(x))
FORMULA(exp, exp(x))
FORMULA(exp2, exp2(x))
FORMULA(exp10, pow(10, x))
FORMULA(log, log(x))
FORMULA(log2, log2(x))
FORMULA(log10, log10(x))
FORMULA(ldexp, ldexp(x, (int)y))
FORMULA(fmaf, fmaf((float)x, (float)y, (float)z))

static struct operation with_flags(const struct operation *o, uint32_t flags)
{
    struct operation changed = *o;

    changed.flags |= flags;
    return changed;
}

/* The hardware's approximations, and what is built on them, lose f32 denormals. */
static struct datum approximate(const struct operation *o, struct rule rule)
{
    const struct operation flushing = with_flags(o, LL_FLUSH_F32);

    rule.loosened_by = LL_AFN | LL_REASSOC | LL_ARCP;
    return apply(&flushing, rule);
}

static struct datum estimate(const struct operation *o, formula *function)
{
    enum { F64_ESTIMATE_ULPS = 1 << 29 };
    const struct operation flushing = with_flags(o, LL_FLUSH_REST * (o->to.kind == LL_DOUBLE));

    struct datum result = approximate(
        &flushing, (struct rule){function, 1, o->to.kind == LL_DOUBLE ? F64_ESTIMATE_ULPS : 2,
                                 .has_pole = true});
    const double exact = function(operand(o, 0).likeliest, 0, 0);
    const float nearest = (float)exact;

    if (o->to.kind == LL_FLOAT && result.range_kind &&
        (o->flags & LL_ESTIMATE_UP ? nearest < exact
                                   : o->flags & LL_ESTIMATE_DOWN && nearest > exact))
        result.bits = f32_bits(nextafterf(nearest, nearest < exact ? INFINITY : -INFINITY));
    return result;
}

/* With `contract`, a quotient may merge with a square root. */
static struct datum divide(const struct operation *o, formula *function, uint32_t count)
{
    const struct rule rule = {function, count, FPMATH_ULPS, .has_pole = count == 2};

    if (o->flags & (LL_FPMATH | LL_AFN | LL_ARCP | LL_REASSOC | LL_CONTRACT)) {
        const bool is_extreme = !is_moderate(operand(o, count - 1), o->from.kind) &&
                                o->flags & (LL_FPMATH | LL_CONTRACT);
        return is_extreme ? datum_open(0, o->to.bits) : approximate(o, rule);
    }
    if (o->to.kind == LL_BFLOAT)
        return approximate(o, (struct rule){function, count, 1, .has_pole = count == 2});
    return apply(o, (struct rule){function, count, .has_pole = count == 2});
}

/* The error of a logarithm near 1, and of a fast exponential, is not a few ulps of the result. */
static struct datum elementary(const struct operation *o, formula *function)
{
    const bool is_fast = o->flags & (LL_AFN | LL_REASSOC) || o->to.bits == 16;
    const struct operation flushing = with_flags(o, is_fast ? LL_FLUSH_F32 : 0);
    const struct range in[3] = {operand(&flushing, 0)};
    struct range result =
        evaluate(&flushing, (struct rule){function, 1, LIBRARY_ULPS, LL_AFN | LL_REASSOC}, in);

    if (is_fast && is_finite(result) && is_finite(in[0]))
        widen(&result, ulp_of(o->to.kind, 1) * (2 + (o->to.bits > 16) * magnitude(result) *
                                                        LIBRARY_ULPS * magnitude(in[0])));
    return finish(&flushing, 1, result, false);
}

static struct datum hardware_elementary(const struct operation *o, formula *function)
{
    const struct operation flushing = with_flags(o, LL_FLUSH_F32);
    return elementary(&flushing, function);
}

/* AMDGPU lowers these to v_sin and v_cos, whose error is absolute and grows with the angle. */
static struct datum periodic(const struct operation *o, double (*function)(double))
{
    const struct range angle = operand(o, 0);
    struct range result = point(function(angle.likeliest));

    result.is_open = !is_finite(angle) || magnitude(angle) > 16;
    widen(&result, 2 * M_PI * (angle.high - angle.low) + fmax(0x1p-10, 32 * ulp_of(o->to.kind, 1)));
    return finish(o, 1, result, false);
}

static struct range multiply_add(const struct operation *o, bool is_fused)
{
    const struct range in[3] = {operand(o, 0), operand(o, 1), operand(o, 2)};

    if (is_fused && !(o->flags & LL_REASSOC))
        return evaluate(o,
                        (struct rule){o->to.kind == LL_FLOAT ? formula_fmaf : formula_fma, 3,
                                      o->to.kind == LL_BFLOAT},
                        in);
    const struct range product = evaluate(
        o, (struct rule){formula_mul, 2, 0, LL_REASSOC, .may_fuse = o->flags & LL_REASSOC}, in);
    const struct range terms[3] = {relax(product, o->to.kind, o->flags), in[2]};
    return evaluate(o, (struct rule){formula_add, 2, 0, LL_REASSOC, .is_sum = true}, terms);
}

static struct datum fused_or_not(const struct operation *o)
{
    const struct range apart = multiply_add(o, false);
    struct range result = multiply_add(o, true);

    include(&result, apart.low);
    include(&result, apart.high);
    result.is_open |= apart.is_open;
    return finish(o, 3, result, false);
}

static struct datum unfused(const struct operation *o)
{
    const struct operation flushing = with_flags(o, LL_FLUSH_F32 | LL_FLUSH_REST);
    return finish(&flushing, 3, multiply_add(&flushing, false), true);
}

enum nan_rule { NAN_LOSES, NAN_WINS };

static double extremum_of(double x, double y, bool is_max)
{
    return is_below(x, y) == is_max ? y : x;
}

static struct datum extremum(const struct operation *o, bool is_max, enum nan_rule nan_rule,
                             bool orders_zeros)
{
    const struct range x = operand(o, 0), y = operand(o, 1);
    struct range result = {extremum_of(x.low, y.low, is_max), extremum_of(x.high, y.high, is_max),
                           extremum_of(x.likeliest, y.likeliest, is_max)};

    if (isnan(x.low) || isnan(y.low))
        result = !isnan(x.low) == (nan_rule == NAN_LOSES) ? x : y;
    else if (!orders_zeros && x.low <= 0 && x.high >= 0 && y.low <= 0 && y.high >= 0)
        result = relax(result, o->to.kind, LL_NSZ);
    result.is_open = x.is_open || y.is_open;
    return finish(o, 2, result, true);
}

static struct datum extremum_between(const struct operation *o, struct datum a, struct datum b,
                                     bool is_max)
{
    const struct operation pair = {{a, b}, o->from, o->to, .flags = o->flags};
    struct datum result = extremum(&pair, is_max, NAN_LOSES, false);

    datum_inherit(&result, &a, o->to.bits);
    datum_inherit(&result, &b, o->to.bits);
    return result;
}

/* With a NaN among the three, it is their minimum. */
static struct datum median(const struct operation *o)
{
    const struct datum lesser = extremum_between(o, o->in[0], o->in[1], false),
                       greater = extremum_between(o, o->in[0], o->in[1], true);

    for (uint32_t i = 0; i < 3; i++) {
        if (isnan(operand(o, i).low))
            return extremum_between(o, lesser, o->in[2], false);
    }
    return extremum_between(o, lesser, extremum_between(o, greater, o->in[2], false), true);
}

/* Zero times anything is +0. Like v_mad, it may flush denormals. */
static struct datum multiply_legacy(const struct operation *o)
{
    const struct operation flushing = with_flags(o, LL_FLUSH_F32);

    for (uint32_t i = 0; i < 2; i++) {
        const struct range factor = operand(&flushing, i);
        if (factor.low <= 0 && factor.high >= 0)
            return magnitude(factor) == 0 && !factor.is_open
                       ? finish(o, 2, relax(point(0), o->to.kind, LL_NSZ), true)
                       : datum_open(0, o->to.bits);
    }
    return apply(&flushing,
                 (struct rule){formula_mul, 2, 0, LL_REASSOC, .may_fuse = o->flags & LL_CONTRACT});
}

/* gfx6 may give 1.0 for an f64. */
static struct datum fraction_of(const struct operation *o)
{
    const struct range in = operand(o, 0);
    const double rest = round_to(o->to.kind, in.likeliest - floor(in.likeliest));
    struct range result = point(rest == 1 ? 1 - ulp_of(o->to.kind, 0.5) : rest);

    if (o->to.kind == LL_DOUBLE)
        include(&result, rest);
    result.is_open = !is_point(in);
    return finish(o, 1, result, true);
}

static struct datum pack_toward_zero(const struct operation *o)
{
    const struct range in = operand(o, o->member);
    struct range result = point(half_to_float(half_from_double(in.likeliest, ROUND_TO_ZERO)));

    include(&result, half_to_float(half_from_double(in.low, ROUND_TO_ZERO)));
    include(&result, half_to_float(half_from_double(in.high, ROUND_TO_ZERO)));
    result.is_open |= in.is_open;
    return finish(o, 2, result, true);
}

/* These change the sign bit alone, also of a NaN. */
static struct datum with_sign(const struct operation *o, bool flips, bool is_negative)
{
    const uint128 sign = (uint128)1 << (o->to.bits - 1);
    const struct range in = range_of(&o->in[0], o->to.kind);
    struct datum result = o->in[0];

    result.bits = flips ? result.bits ^ sign : (result.bits & ~sign) | (is_negative ? sign : 0);
    result.open &= flips ? ~(uint128)0 : ~sign;
    if (!flips) {
        result.low = spans_zero(in) ? 0 : fmin(fabs(in.low), fabs(in.high));
        result.high = magnitude(in);
    }
    if (flips || is_negative) {
        const double low = -result.high;
        result.high = -result.low;
        result.low = low;
    }
    if (result.range_kind != o->to.kind || !result.open)
        result.range_kind = 0;
    return real_restrict(result, o->to, o->flags);
}

static struct datum copy_sign(const struct operation *o)
{
    const uint32_t top = o->to.bits - 1;
    const struct datum sign = real_restrict(o->in[1], o->to, o->flags);

    if (sign.is_poison)
        return sign;
    return sign.open >> top ? datum_open(o->in[0].bits, o->to.bits)
                            : with_sign(o, false, sign.bits >> top);
}

static struct datum scale(const struct operation *o, int128 exponent)
{
    enum { FAR = 5000 };
    const struct range in[3] = {operand(o, 0), point((double)CLAMP(exponent, -FAR, FAR))};
    struct range result = evaluate(o, (struct rule){formula_ldexp, 2}, in);

    result.is_open |= o->in[1].open != 0;
    return finish(o, 1, result, true);
}

/* The exponent of an infinity or a NaN is unspecified. */
static struct datum split(const struct operation *o)
{
    const struct range in = operand(o, 0);
    int exponent;
    struct range fraction = point(frexp(in.likeliest, &exponent));

    fraction.is_open = !is_point(in);
    if (scalar_is_real(o->to))
        return finish(o, 1, fraction, true);
    return is_point(in) && is_finite(in) ? (struct datum){exponent & wide_mask(o->to.bits)}
                                         : datum_open(0, o->to.bits);
}

/* gfx6 differs from later chips for an infinity or a NaN. */
static struct datum split_in_hardware(const struct operation *o)
{
    return is_finite(operand(o, 0)) ? split(o) : datum_open(0, o->to.bits);
}

static struct datum remainder_of(const struct operation *o)
{
    struct range result = point(fmod(operand(o, 0).likeliest, operand(o, 1).likeliest));

    result.is_open =
        !is_point(operand(o, 0)) || !is_point(operand(o, 1)) || o->flags & (LL_AFN | LL_FPMATH);
    return finish(o, 2, result, true);
}

static uint128 integer_of(double value, double least, double limit, uint32_t width)
{
    if (isnan(value))
        return 0;
    if (value >= limit)
        return wide_mask(width - (least < 0));
    return (value < 0 ? (uint128)(int128)fmax(value, least) : (uint128)value) & wide_mask(width);
}

static struct datum to_integer(const struct operation *o, double (*rounding)(double),
                               bool is_signed, bool saturates)
{
    const uint32_t width = MIN(o->to.bits, DATUM_BITS);
    const double limit = ldexp(1, (int)width - is_signed), least = is_signed ? -limit : 0;
    const struct range in = relax(range_of(&o->in[0], o->from.kind), o->from.kind, o->flags);
    const double low = rounding(in.low), high = rounding(in.high);
    struct datum result = {integer_of(rounding(in.likeliest), least, limit, width)};

    if (in.is_open || integer_of(low, least, limit, width) != integer_of(high, least, limit, width))
        result.open = wide_mask(width);
    result.is_poison =
        !saturates && (in.is_open || (!o->in[0].is_opaque && !(low >= least && high < limit)));
    return result;
}

/* The bits that a double has no room for are gathered in its last, so that it can be rounded again.
 */
static double round_to_odd(uint128 value)
{
    int shift = 0;

    for (; value >> formats[LL_DOUBLE].precision; shift++)
        value = value >> 1 | (value & 1);
    return ldexp((double)value, shift);
}

static struct datum from_integer(const struct operation *o, bool is_signed)
{
    const int128 value = wide_signed(o->in[0].bits, o->from.bits);
    const bool is_negative = is_signed && value < 0;
    const uint128 size = is_negative ? -(uint128)value : o->in[0].bits;
    const double rounded =
        o->to.kind == LL_DOUBLE ? (double)size : round_to(o->to.kind, round_to_odd(size));
    struct range result = point(is_negative ? -rounded : rounded);

    if (o->flags & LL_NNEG && value < 0)
        return datum_poison(o->to.bits);
    result.is_open = o->in[0].open;
    return finish(o, 0, result, true);
}

/* Bits as in llvm.is.fpclass. */
static struct datum classify(const struct operation *o)
{
    const enum ll_kind kind = o->from.kind;
    const double value = real_from_bits(kind, o->in[0].bits);
    const uint32_t bit = isnan(value) ? !is_signalling(&o->in[0], kind) : class_of(value, kind);

    return (struct datum){o->in[1].bits >> bit & 1, o->in[0].open || o->in[1].open};
}

/* Unlike arithmetic, it has to quiet a NaN, and to flush where the mode does. */
static struct datum canonical(const struct operation *o)
{
    const enum ll_kind kind = o->to.kind;
    const uint128 quiet = quiet_bit(kind);
    const uint32_t must_flush = kind == LL_FLOAT    ? LL_MUST_FLUSH_F32
                                : kind == LL_BFLOAT ? 0
                                                    : LL_MUST_FLUSH_REST;
    struct range range = range_of(&o->in[0], kind);

    if (o->flags & must_flush && is_point(range) && fabs(range.low) < least_normal(kind))
        range = point(copysign(0, range.low));
    const struct datum result = finish(o, 1, relax(range, kind, o->flags), true);
    return is_signalling(&o->in[0], kind) && datum_is_known(&o->in[0]) && !result.is_poison
               ? (struct datum){result.bits | quiet, result.open & ~quiet}
               : result;
}

static struct datum convert(const struct operation *o)
{
    const bool narrows = o->to.bits < o->from.bits;
    return apply(o, (struct rule){formula_same, 1, narrows && o->flags & LL_AFN,
                                  .may_fuse = narrows && o->flags & LL_CONTRACT});
}

/* LLVM contracts (x + 1) * y to fma(x, y, y) if the sum is finite. */
static struct datum sum(const struct operation *o, formula *function)
{
    const bool may_fuse = o->flags & LL_NINF && (fabs(operand(o, 0).likeliest) == 1 ||
                                                 fabs(operand(o, 1).likeliest) == 1);

    return apply(o,
                 (struct rule){function, 2, 0, LL_REASSOC, .is_sum = true, .may_fuse = may_fuse});
}

static double sine_of_turns(double turns)
{
    return sin(2 * M_PI * turns);
}

static double cosine_of_turns(double turns)
{
    return cos(2 * M_PI * turns);
}

#define EXACT(formula, ...) apply(o, (struct rule){formula_##formula, __VA_ARGS__})

/* clang-format off */
#define FUNCTIONS(F) \
    F(fadd, "fadd", sum(o, formula_add)) \
    F(fsub, "fsub", sum(o, formula_sub)) \
    F(fmul, "fmul", EXACT(mul, 2, 0, LL_REASSOC, .may_fuse = o->flags & LL_CONTRACT)) \
    F(fdiv, "fdiv", divide(o, formula_div, 2)) \
    F(frem, "frem", remainder_of(o)) \
    F(fneg, "fneg", with_sign(o, true, false)) \
    F(fabs, "fabs", with_sign(o, false, false)) \
    F(copysign, "copysign", copy_sign(o)) \
    F(fpext, "fpext", convert(o)) \
    F(fptrunc, "fptrunc", convert(o)) \
    F(fptosi, "fptosi", to_integer(o, trunc, true, false)) \
    F(fptoui, "fptoui", to_integer(o, trunc, false, false)) \
    F(fptosi_sat, "fptosi.sat", to_integer(o, trunc, true, true)) \
    F(fptoui_sat, "fptoui.sat", to_integer(o, trunc, false, true)) \
    F(lrint, "lrint", to_integer(o, rint, true, false)) \
    F(llrint, "llrint", to_integer(o, rint, true, false)) \
    F(lround, "lround", to_integer(o, round, true, false)) \
    F(llround, "llround", to_integer(o, round, true, false)) \
    F(sitofp, "sitofp", from_integer(o, true)) \
    F(uitofp, "uitofp", from_integer(o, false)) \
    F(fma, "fma", finish(o, 3, multiply_add(o, true), true)) \
    F(fmuladd, "fmuladd", fused_or_not(o)) \
    F(sqrt, "sqrt", divide(o, formula_sqrt, 1)) \
    F(floor, "floor", EXACT(floor, 1, o->flags & LL_AFN && o->to.kind == LL_DOUBLE)) \
    F(ceil, "ceil", EXACT(ceil, 1)) \
    F(trunc, "llvm.trunc", EXACT(trunc, 1)) \
    F(rint, "rint", EXACT(rint, 1)) \
    F(nearbyint, "nearbyint", EXACT(rint, 1)) \
    F(roundeven, "roundeven", EXACT(rint, 1)) \
    F(round, "round", EXACT(round, 1)) \
    F(canonicalize, "canonicalize", canonical(o)) \
    F(minnum, "minnum", extremum(o, false, NAN_LOSES, false)) \
    F(maxnum, "maxnum", extremum(o, true, NAN_LOSES, false)) \
    F(minimum, "minimum", extremum(o, false, NAN_WINS, true)) \
    F(maximum, "maximum", extremum(o, true, NAN_WINS, true)) \
    F(minimumnum, "minimumnum", extremum(o, false, NAN_LOSES, true)) \
    F(maximumnum, "maximumnum", extremum(o, true, NAN_LOSES, true)) \
    F(ldexp, "ldexp", scale(o, wide_signed(o->in[1].bits, o->second_bits))) \
    F(frexp, "frexp", split(o)) \
    F(is_fpclass, "is.fpclass", classify(o)) \
    F(class, "amdgcn.class", classify(o)) \
    F(exp, "exp", elementary(o, formula_exp)) \
    F(exp2, "exp2", elementary(o, formula_exp2)) \
    F(exp10, "exp10", elementary(o, formula_exp10)) \
    F(log, "log", elementary(o, formula_log)) \
    F(log2, "log2", elementary(o, formula_log2)) \
    F(log10, "log10", elementary(o, formula_log10)) \
    F(sin, "sin", periodic(o, sin)) \
    F(cos, "cos", periodic(o, cos)) \
    F(hardware_sin, "amdgcn.sin", periodic(o, sine_of_turns)) \
    F(hardware_cos, "amdgcn.cos", periodic(o, cosine_of_turns)) \
    F(hardware_exp2, "amdgcn.exp2", hardware_elementary(o, formula_exp2)) \
    F(hardware_log, "amdgcn.log", hardware_elementary(o, formula_log2)) \
    F(hardware_sqrt, "amdgcn.sqrt", estimate(o, formula_sqrt)) \
    F(rcp, "amdgcn.rcp", estimate(o, formula_rcp)) \
    F(rsq, "amdgcn.rsq", estimate(o, formula_rsq)) \
    F(fmed3, "amdgcn.fmed3", median(o)) \
    F(fract, "amdgcn.fract", fraction_of(o)) \
    F(fmul_legacy, "amdgcn.fmul.legacy", multiply_legacy(o)) \
    F(pkrtz, "amdgcn.cvt.pkrtz", pack_toward_zero(o)) \
    F(hardware_ldexp, "amdgcn.ldexp", scale(o, wide_signed(o->in[1].bits, o->second_bits))) \
    F(frexp_mant, "amdgcn.frexp.mant", split_in_hardware(o)) \
    F(frexp_exp, "amdgcn.frexp.exp", split_in_hardware(o)) \
    F(fmad_ftz, "amdgcn.fmad.ftz", unfused(o))
/* clang-format on */

#define DEFINE(id, name, result)                             \
    static struct datum real_##id(const struct operation *o) \
    {                                                        \
        return result;                                       \
    }
FUNCTIONS(DEFINE)

scalar_function *real_function(const char *name)
{
#define ROW(id, name, result) {name, real_##id},
    static const struct named_function rows[] = {FUNCTIONS(ROW)};

    return function_named(rows, COUNT_OF(rows), name);
}

/* A predicate is the set of relations for which it holds. */
struct datum real_compare(const struct operation *o, uint32_t predicate)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8, ANY = 15 };
    const enum ll_kind kind = o->from.kind;
    const struct range x = relax(range_of(&o->in[0], kind), kind, o->flags);
    const struct range y = relax(range_of(&o->in[1], kind), kind, o->flags);
    const uint32_t likeliest = x.likeliest == y.likeliest  ? EQUAL
                               : x.likeliest > y.likeliest ? GREATER
                               : x.likeliest < y.likeliest ? LESS
                                                           : UNORDERED;
    const uint32_t possible = x.is_open || y.is_open
                                  ? ANY
                                  : likeliest | (x.low < y.high ? LESS : 0) |
                                        (x.high > y.low ? GREATER : 0) |
                                        (x.low <= y.high && x.high >= y.low ? EQUAL : 0);

    if (has_poison_operand(o, 2))
        return datum_poison(1);
    return (struct datum){(predicate & likeliest) != 0,
                          possible & predicate && possible & ~predicate};
}
