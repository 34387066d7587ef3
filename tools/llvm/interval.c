#include "tools/llvm/interval.h"

#include <math.h>

#include "util/array.h"

enum { FAST_ULPS = 16 }; /* the error that fast-math flags allow */

struct interval interval_point(double value)
{
    return (struct interval){value, value, value};
}

bool interval_is_point(struct interval range)
{
    return !range.is_open && !real_is_below(range.low, range.high);
}

void interval_include(struct interval *range, double value)
{
    range->is_open |= !isnan(value) != !isnan(range->low);
    range->low = real_is_below(value, range->low) ? value : range->low;
    range->high = real_is_below(range->high, value) ? value : range->high;
}

bool interval_spans_zero(struct interval range)
{
    return signbit(range.low) && !signbit(range.high);
}

bool interval_is_finite(struct interval range)
{
    return !range.is_open && isfinite(range.low) && isfinite(range.high);
}

double interval_magnitude(struct interval range)
{
    return fmax(fabs(range.low), fabs(range.high));
}

void interval_widen(struct interval *range, double distance)
{
    if (isfinite(range->low))
        range->low -= distance;
    if (isfinite(range->high))
        range->high += distance;
}

struct interval interval_of(const struct datum *datum, enum ll_kind kind)
{
    struct interval range = interval_point(real_from_bits(kind, datum->bits));

    if (datum->range_kind == kind)
        range.low = datum->low, range.high = datum->high;
    else
        range.is_open = datum->open;
    return range;
}

bool real_is_in_range(const struct datum *datum, uint64_t bits)
{
    const double value = real_from_bits(datum->range_kind, bits);

    if (isnan(value) || isnan(datum->low))
        return isnan(value) && isnan(datum->low);
    return !real_is_below(value, datum->low) && !real_is_below(datum->high, value);
}

struct interval interval_relax(struct interval range, enum ll_kind kind, uint32_t flags)
{
    const double ends[] = {range.low, range.high};

    for (size_t i = 0; flags & real_flush_flag(kind) && i < COUNT_OF(ends); i++) {
        if (fabs(ends[i]) < real_least_normal(kind))
            interval_include(&range, copysign(0, ends[i]));
    }
    if (flags & LL_NSZ && range.low <= 0 && range.high >= 0)
        interval_include(&range, -0.0), interval_include(&range, 0.0);
    return range;
}

bool real_is_unsettled(const struct datum *datum, enum ll_kind kind, uint32_t flags)
{
    const struct interval range = interval_point(real_from_bits(kind, datum->bits));
    return real_is_signalling(datum, kind) ||
           !interval_is_point(interval_relax(range, kind, flags & ~LL_NSZ));
}

bool interval_breaks_promise(struct interval range, enum ll_kind kind, uint32_t flags)
{
    if (!(flags & (LL_NNAN | LL_NINF | LL_NOFPCLASS)))
        return false;
    const uint32_t forbidden = (flags & LL_NOFPCLASS) >> LL_NOFPCLASS_SHIFT |
                               (flags & LL_NNAN ? CLASS_NAN : 0) |
                               (flags & LL_NINF ? CLASS_INFINITY : 0);
    return range.is_open ||
           forbidden & (isnan(range.low) ? CLASS_NAN
                                         : (2u << real_fpclass(range.high, kind)) -
                                               (1u << real_fpclass(range.low, kind)));
}

struct datum interval_datum(struct interval range, struct ll_scalar type, uint32_t flags)
{
    const uint128 sign = (uint128)1 << (type.bits - 1);
    struct datum result = {real_to_bits(type.kind, range.likeliest)};

    if (interval_breaks_promise(range, type.kind, flags))
        return datum_poison(type.bits);
    if (range.is_open)
        return datum_open(result.bits, type.bits);
    if (interval_is_point(range) && !isnan(range.low))
        return result;
    result.open = isnan(range.low)          ? sign | (2 * real_quiet_bit(type.kind) - 1)
                  : range.low == range.high ? sign
                                            : wide_mask(type.bits);
    result.range_kind = type.kind;
    result.low = range.low;
    result.high = range.high;
    return result;
}

bool interval_is_moderate(struct interval range, enum ll_kind kind)
{
    const double limit = ldexp(1, real_max_exponent(kind) / 3);
    return interval_is_finite(range) && interval_magnitude(range) < limit &&
           (interval_magnitude(range) == 0 || interval_magnitude(range) > 1 / limit);
}

struct interval interval_evaluate(const struct operation *o, struct rule rule,
                                  const struct interval *in)
{
    const enum ll_kind kind = o->to.kind;
    struct interval result = interval_point(
        real_round_to(kind, rule.formula(in[0].likeliest, in[1].likeliest, in[2].likeliest)));
    const bool is_loose = o->flags & rule.loosened_by;
    bool has_zero = false;

    for (uint32_t corner = 0; corner < 1u << rule.count; corner++) {
        const double exact =
            rule.formula(corner & 1 ? in[0].high : in[0].low, corner & 2 ? in[1].high : in[1].low,
                         corner & 4 ? in[2].high : in[2].low);
        interval_include(&result, real_round_to(kind, exact));
        /* A double would lose a small addend that breaks a tie. */
        if (rule.may_fuse && exact != real_round_to(kind, exact) && isfinite(exact))
            interval_include(&result, nextafter(exact, -INFINITY)),
                interval_include(&result, nextafter(exact, INFINITY));
        if (rule.may_fuse ||
            fabs(exact) < real_least_normal(kind) * !!(o->flags & real_flush_flag(kind)))
            interval_include(&result, exact);
        /* A fused result comes rounded, and may have been a denormal before. */
        if (rule.count == 3 && o->flags & real_flush_flag(kind) &&
            fabs(exact) == real_least_normal(kind))
            interval_include(&result, copysign(0, exact));
    }
    double scale = interval_magnitude(result);
    for (uint32_t i = 0; i < rule.count; i++) {
        has_zero |= interval_spans_zero(in[i]);
        result.is_open |= in[i].is_open || (is_loose && !interval_is_moderate(in[i], o->from.kind));
        scale = rule.is_sum && is_loose ? fmax(scale, interval_magnitude(in[i])) : scale;
    }
    result.is_open |= has_zero && !interval_is_finite(result);
    result.is_open |= rule.has_pole && interval_spans_zero(in[rule.count - 1]);
    result.is_open |= is_loose && !interval_is_moderate(result, kind);
    const uint32_t ulps = is_loose ? FAST_ULPS : MAX(rule.ulps, rule.may_fuse && kind == LL_DOUBLE);
    if (!ulps || isnan(result.low))
        return result;
    interval_widen(&result, ulps * real_ulp(kind, scale));
    /* An error of some ulps may or may not overflow. */
    result.is_open |= !isfinite(real_round_to(kind, 2 * interval_magnitude(result))) &&
                      interval_is_finite(in[0]) && in[0].low != 0;
    return result;
}
