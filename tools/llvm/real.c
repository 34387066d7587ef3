/* LLVM's operations on floats, each as the interval of the results that it allows. */
#include <float.h>
#include <math.h>

#include "tools/llvm/interval.h"
#include "util/array.h"
#include "util/half.h"

/* In ulps. OpenCL C's table of errors has these, and AMDGPU's lowerings are written to it. */
enum { FPMATH_ULPS = 3, LIBRARY_ULPS = 4 };

static struct interval operand(const struct operation *o, uint32_t index)
{
    struct interval range = interval_of(&o->in[index], o->from.kind);

    range.is_open |= real_is_signalling(&o->in[index], o->from.kind);
    return interval_relax(range, o->from.kind, o->flags);
}

static bool has_poison_operand(const struct operation *o, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (interval_breaks_promise(interval_of(&o->in[i], o->from.kind), o->from.kind,
                                    o->flags & ~LL_NOFPCLASS))
            return true;
    }
    return false;
}

/* `count` of the operands are floats. What an opaque one would make of a choice is not known. */
static struct datum finish(const struct operation *o, uint32_t count, struct interval range,
                           bool is_exact)
{
    if (o->in[0].is_opaque || o->in[1].is_opaque || o->in[2].is_opaque) {
        const bool has_choice =
            !is_exact || o->flags & LL_FAST || o->in[0].open || o->in[1].open || o->in[2].open;
        return (struct datum){.open = has_choice ? wide_mask(o->to.bits) : 0};
    }
    if (has_poison_operand(o, count))
        return datum_poison(o->to.bits);
    return interval_datum(interval_relax(range, o->to.kind, o->flags), o->to, o->flags);
}

struct datum real_restrict(struct datum value, struct ll_scalar type, uint32_t flags)
{
    if (!scalar_is_real(type) || value.is_opaque || !(flags & (LL_FAST | LL_NOFPCLASS)))
        return value;
    const struct interval range = interval_of(&value, type.kind);
    if (!interval_breaks_promise(range, type.kind, flags) && (range.is_open || isnan(range.low)))
        return value;
    struct datum result =
        interval_datum(interval_relax(range, type.kind, flags & LL_NSZ), type, flags);
    datum_inherit(&result, &value, type.bits);
    return result;
}

struct datum real_selected(struct datum value, struct ll_scalar type, bool is_constant)
{
    if (!scalar_is_real(type) || value.is_opaque || value.range_kind ||
        !isnan(real_from_bits(type.kind, value.bits | value.open)))
        return value;
    if (is_constant && !value.open)
        return interval_datum(interval_point(NAN), type, 0);
    value.open |= ~value.bits & real_quiet_bit(type.kind);
    return value;
}

static struct datum apply(const struct operation *o, struct rule rule)
{
    struct interval in[3] = {0};

    for (uint32_t i = 0; i < rule.count; i++)
        in[i] = operand(o, i);
    return finish(o, rule.count, interval_evaluate(o, rule, in), !rule.ulps);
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
        const bool is_extreme = !interval_is_moderate(operand(o, count - 1), o->from.kind) &&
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
    const struct interval in[3] = {operand(&flushing, 0)};
    struct interval result = interval_evaluate(
        &flushing, (struct rule){function, 1, LIBRARY_ULPS, LL_AFN | LL_REASSOC}, in);

    if (is_fast && interval_is_finite(result) && interval_is_finite(in[0]))
        interval_widen(&result, real_ulp(o->to.kind, 1) *
                                    (2 + (o->to.bits > 16) * interval_magnitude(result) *
                                             LIBRARY_ULPS * interval_magnitude(in[0])));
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
    const struct interval angle = operand(o, 0);
    struct interval result = interval_point(function(angle.likeliest));

    result.is_open = !interval_is_finite(angle) || interval_magnitude(angle) > 16;
    interval_widen(&result, 2 * M_PI * (angle.high - angle.low) +
                                fmax(0x1p-10, 32 * real_ulp(o->to.kind, 1)));
    return finish(o, 1, result, false);
}

static struct interval multiply_add(const struct operation *o, bool is_fused)
{
    const struct interval in[3] = {operand(o, 0), operand(o, 1), operand(o, 2)};

    if (is_fused && !(o->flags & LL_REASSOC))
        return interval_evaluate(o,
                                 (struct rule){o->to.kind == LL_FLOAT ? formula_fmaf : formula_fma,
                                               3, o->to.kind == LL_BFLOAT},
                                 in);
    const struct interval product = interval_evaluate(
        o, (struct rule){formula_mul, 2, 0, LL_REASSOC, .may_fuse = o->flags & LL_REASSOC}, in);
    const struct interval terms[3] = {interval_relax(product, o->to.kind, o->flags), in[2]};
    return interval_evaluate(o, (struct rule){formula_add, 2, 0, LL_REASSOC, .is_sum = true},
                             terms);
}

static struct datum fused_or_not(const struct operation *o)
{
    const struct interval apart = multiply_add(o, false);
    struct interval result = multiply_add(o, true);

    interval_include(&result, apart.low);
    interval_include(&result, apart.high);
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
    return real_is_below(x, y) == is_max ? y : x;
}

static struct datum extremum(const struct operation *o, bool is_max, enum nan_rule nan_rule,
                             bool orders_zeros)
{
    const struct interval x = operand(o, 0), y = operand(o, 1);
    struct interval result = {extremum_of(x.low, y.low, is_max),
                              extremum_of(x.high, y.high, is_max),
                              extremum_of(x.likeliest, y.likeliest, is_max)};

    if (isnan(x.low) || isnan(y.low))
        result = !isnan(x.low) == (nan_rule == NAN_LOSES) ? x : y;
    else if (!orders_zeros && x.low <= 0 && x.high >= 0 && y.low <= 0 && y.high >= 0)
        result = interval_relax(result, o->to.kind, LL_NSZ);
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
        const struct interval factor = operand(&flushing, i);
        if (factor.low <= 0 && factor.high >= 0)
            return interval_magnitude(factor) == 0 && !factor.is_open
                       ? finish(o, 2, interval_relax(interval_point(0), o->to.kind, LL_NSZ), true)
                       : datum_open(0, o->to.bits);
    }
    return apply(&flushing,
                 (struct rule){formula_mul, 2, 0, LL_REASSOC, .may_fuse = o->flags & LL_CONTRACT});
}

/* gfx6 may give 1.0 for an f64. */
static struct datum fraction_of(const struct operation *o)
{
    const struct interval in = operand(o, 0);
    const double rest = real_round_to(o->to.kind, in.likeliest - floor(in.likeliest));
    struct interval result = interval_point(rest == 1 ? 1 - real_ulp(o->to.kind, 0.5) : rest);

    if (o->to.kind == LL_DOUBLE)
        interval_include(&result, rest);
    result.is_open = !interval_is_point(in);
    return finish(o, 1, result, true);
}

static struct datum pack_toward_zero(const struct operation *o)
{
    const struct interval in = operand(o, o->member);
    struct interval result =
        interval_point(half_to_float(half_from_double(in.likeliest, ROUND_TO_ZERO)));

    interval_include(&result, half_to_float(half_from_double(in.low, ROUND_TO_ZERO)));
    interval_include(&result, half_to_float(half_from_double(in.high, ROUND_TO_ZERO)));
    result.is_open |= in.is_open;
    return finish(o, 2, result, true);
}

/* These change the sign bit alone, also of a NaN. */
static struct datum with_sign(const struct operation *o, bool flips, bool is_negative)
{
    const uint128 sign = (uint128)1 << (o->to.bits - 1);
    const struct interval in = interval_of(&o->in[0], o->to.kind);
    struct datum result = o->in[0];

    result.bits = flips ? result.bits ^ sign : (result.bits & ~sign) | (is_negative ? sign : 0);
    result.open &= flips ? ~(uint128)0 : ~sign;
    if (!flips) {
        result.low = interval_spans_zero(in) ? 0 : fmin(fabs(in.low), fabs(in.high));
        result.high = interval_magnitude(in);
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
    const struct interval in[3] = {operand(o, 0),
                                   interval_point((double)CLAMP(exponent, -FAR, FAR))};
    struct interval result = interval_evaluate(o, (struct rule){formula_ldexp, 2}, in);

    result.is_open |= o->in[1].open != 0;
    return finish(o, 1, result, true);
}

/* The exponent of an infinity or a NaN is unspecified. */
static struct datum split(const struct operation *o)
{
    const struct interval in = operand(o, 0);
    int exponent;
    struct interval fraction = interval_point(frexp(in.likeliest, &exponent));

    fraction.is_open = !interval_is_point(in);
    if (scalar_is_real(o->to))
        return finish(o, 1, fraction, true);
    return interval_is_point(in) && interval_is_finite(in)
               ? (struct datum){exponent & wide_mask(o->to.bits)}
               : datum_open(0, o->to.bits);
}

/* gfx6 differs from later chips for an infinity or a NaN. */
static struct datum split_in_hardware(const struct operation *o)
{
    return interval_is_finite(operand(o, 0)) ? split(o) : datum_open(0, o->to.bits);
}

static struct datum remainder_of(const struct operation *o)
{
    struct interval result = interval_point(fmod(operand(o, 0).likeliest, operand(o, 1).likeliest));

    result.is_open = !interval_is_point(operand(o, 0)) || !interval_is_point(operand(o, 1)) ||
                     o->flags & (LL_AFN | LL_FPMATH);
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
    const struct interval in =
        interval_relax(interval_of(&o->in[0], o->from.kind), o->from.kind, o->flags);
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

    for (; value >> DBL_MANT_DIG; shift++)
        value = value >> 1 | (value & 1);
    return ldexp((double)value, shift);
}

static struct datum from_integer(const struct operation *o, bool is_signed)
{
    const int128 value = wide_signed(o->in[0].bits, o->from.bits);
    const bool is_negative = is_signed && value < 0;
    const uint128 size = is_negative ? -(uint128)value : o->in[0].bits;
    const double rounded =
        o->to.kind == LL_DOUBLE ? (double)size : real_round_to(o->to.kind, round_to_odd(size));
    struct interval result = interval_point(is_negative ? -rounded : rounded);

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
    const uint32_t bit =
        isnan(value) ? !real_is_signalling(&o->in[0], kind) : real_fpclass(value, kind);

    return (struct datum){o->in[1].bits >> bit & 1, o->in[0].open || o->in[1].open};
}

/* Unlike arithmetic, it has to quiet a NaN, and to flush where the mode does. */
static struct datum canonical(const struct operation *o)
{
    const enum ll_kind kind = o->to.kind;
    const uint128 quiet = real_quiet_bit(kind);
    const uint32_t must_flush = kind == LL_FLOAT    ? LL_MUST_FLUSH_F32
                                : kind == LL_BFLOAT ? 0
                                                    : LL_MUST_FLUSH_REST;
    struct interval range = interval_of(&o->in[0], kind);

    if (o->flags & must_flush && interval_is_point(range) &&
        fabs(range.low) < real_least_normal(kind))
        range = interval_point(copysign(0, range.low));
    const struct datum result = finish(o, 1, interval_relax(range, kind, o->flags), true);
    return real_is_signalling(&o->in[0], kind) && datum_is_known(&o->in[0]) && !result.is_poison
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
    const struct interval x = interval_relax(interval_of(&o->in[0], kind), kind, o->flags);
    const struct interval y = interval_relax(interval_of(&o->in[1], kind), kind, o->flags);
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
