/* Evaluates float_models.def, and applies MODE, omod and clamp (Vega manual, 6.2.2 and 6.4). */
#include <float.h>

#include "tests/semantics/model.h"

enum { KEEPS_SOURCES = 1, KEEPS_RESULTS = 2 };

/* Before gfx8, f16 conversions round as f32 does and always keep denormals (CLRX). */
static enum direction direction_of(const struct lane *lane, enum operand_type type)
{
    bool single = type == TYPE_F32 || (type == TYPE_F16 && lane->gfx < GFX8);
    return single ? get_bits(lane->mode, 1, 0) : get_bits(lane->mode, 3, 2);
}

static enum direction direction(const struct lane *lane)
{
    return direction_of(lane, lane->type);
}

static uint32_t denormal_mode(const struct lane *lane, enum operand_type type)
{
    if (type == TYPE_F16 && lane->gfx < GFX8)
        return KEEPS_SOURCES | KEEPS_RESULTS;
    return type == TYPE_F32 ? get_bits(lane->mode, 5, 4) : get_bits(lane->mode, 7, 6);
}

static real open_if(struct lane *lane, bool open, real value)
{
    lane->open |= open;
    return value;
}

static real moved(struct lane *lane, real value)
{
    lane->may_signal = true;
    return value;
}

static real sum(const struct lane *lane, real x, real y)
{
    return fused(x, 1, y, direction(lane));
}

static real product(real x, real y)
{
    return fused(x, y, -0.0, TO_NEAREST);
}

static real legacy_product(real x, real y)
{
    return x == 0 || y == 0 ? 0 : product(x, y);
}

/* No manual says whether a result that rounds up to the least normal is flushed. */
static real rounded_and_flushed(struct lane *lane, real x, enum operand_type type)
{
    real result = rounded(x, type, direction_of(lane, type));
    lane->open |= is_denormal(x, type) && flushed(result, type) != 0;
    return flushed(result, type);
}

/* LLVM selects v_mad for its fmad, which rounds as a separate multiply and add do. */
static real unfused(struct lane *lane, enum operand_type type, real exact_product, real addend)
{
    lane->open |= (lane->mode & MODE_FP16_OVFL) && fabsl(exact_product) > largest(type);
    return fused(rounded_and_flushed(lane, exact_product, type), 1, addend,
                 direction_of(lane, type));
}

/* An f32 result that becomes an f16, in one rounding or in two. */
static real narrowed(struct lane *lane, real x)
{
    if (isfinite(x))
        lane->tolerance = ulp_at(x, TYPE_F16);
    return open_if(lane, fabsl(x) < 0x1p-14 || fabsl(x) > FLT_MAX, x);
}

/* The precision of the inner sums is unknown, so the error is relative to the largest term. */
static real dot(struct lane *lane, integer a, integer b, real addend)
{
    real total = addend, size = fabsl(addend);

    for (uint32_t shift = 0; shift < 32; shift += 16) {
        real x = real_of(a >> shift, TYPE_F16), y = real_of(b >> shift, TYPE_F16);
        lane->open |= is_denormal(x, TYPE_F16) || is_denormal(y, TYPE_F16);
        total += x * y;
        size += fabsl(x * y);
    }
    if (isfinite(size))
        lane->tolerance = 2 * ulp_at(size, TYPE_F32);
    return open_if(lane, size == 0 || (isfinite(size) && size > FLT_MAX), total);
}

static real lesser(real x, real y)
{
    return isnan(x) ? y : isnan(y) ? x : x < y || (x == y && signbit(x)) ? x : y;
}

static real greater(real x, real y)
{
    return -lesser(-x, -y);
}

static real extreme(struct lane *lane, real (*pick)(real, real), const real *values, uint32_t count)
{
    bool ieee = lane->mode & MODE_IEEE;
    real result = values[0];

    for (uint32_t i = 1; i < count; i++) {
        bool signals = is_signalling(lane->sources[i], lane->type) ||
                       (i == 1 && is_signalling(lane->sources[0], lane->type));
        result = ieee && signals ? NAN : pick(result, values[i]);
    }
    return result;
}

static real median(struct lane *lane, const real *values)
{
    real x = values[0], y = values[1], z = values[2];
    real most = extreme(lane, greater, values, 3);

    if (isnan(x) || isnan(y) || isnan(z))
        return extreme(lane, lesser, values, 3);
    return most == x ? greater(y, z) : most == y ? greater(x, z) : greater(x, y);
}

/* It stays below 1: LLVM selects v_fract for min(x - floor(x), nextafter(1, 0)). */
static real fraction(struct lane *lane, real x)
{
    real exact = sum(lane, x, -floorl(x)), limit = 1 - ulp_at(0.5, lane->type);
    if (lane->gfx == GFX6 && lane->type == TYPE_F64) /* LLVM adds the limit itself there */
        limit = 1;
    return open_if(lane, exact == 0 && direction(lane) == TO_MINUS, exact > limit ? limit : exact);
}

static real approximate(struct lane *lane, real exact)
{
    real ulps = lane->type == TYPE_F16 ? 0.51 : lane->type == TYPE_F32 ? 1 : 0x1p29;

    if (isfinite(exact) && exact != 0)
        lane->tolerance = ulps * ulp_at(exact, lane->type);
    return open_if(lane, (lane->mode & MODE_FP16_OVFL) && isinf(exact), exact);
}

static real finite_limit(const struct lane *lane, real x)
{
    return fabsl(x) > largest(lane->type) ? copysignl(largest(lane->type), x) : x;
}

/* No manual bounds the error. This is the bound that docs/accuracy.md promises. */
static real of_turns(struct lane *lane, real (*function)(real), real turns)
{
    lane->tolerance = 2 * ulp_at(1, lane->type);
    lane->open |= lane->gfx < GFX9 && isfinite(turns) && fabsl(turns) > 256;
    return function(2 * M_PIl * (turns - rintl(turns)));
}

static real two_over_pi_segment(struct lane *lane, int32_t exponent, int32_t segment)
{
    static const uint64_t two_over_pi[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    enum { KNOWN_BITS = 1200 };
    int32_t shift = 53 * segment + MAX(exponent - 1077, 0);
    bool scaled = exponent >= 1968;
    real digits = 0;

    for (int32_t bit = shift; bit < shift + 53; bit++)
        digits = 2 * digits + (bit < KNOWN_BITS && get_bit(two_over_pi[bit / 64], 63 - bit % 64));
    lane->open |= scaled && shift + 53 > KNOWN_BITS;
    return rounded(ldexpl(digits, 128 * scaled - 53 - shift), TYPE_F64, TO_ZERO);
}

static int32_t division_shift(enum operand_type type)
{
    return type == TYPE_F32 ? 64 : 128;
}

static int32_t exponent_field(const struct lane *lane, uint32_t source)
{
    uint64_t bits = lane->sources[source];
    return lane->type == TYPE_F32 ? get_bits(bits, 30, 23) : get_bits(bits, 62, 52);
}

/* The manual does not say whether a denormal's exponent is its field or its true one. */
static bool exponents_differ_by(struct lane *lane, real numerator, real denominator, int32_t least)
{
    bool by_fields = exponent_field(lane, 2) - exponent_field(lane, 1) >= least;
    lane->open |= by_fields != (logbl(numerator) - logbl(denominator) >= least);
    return by_fields;
}

/* AMD's rocjitsu, whose rules on exponent fields give the results measured on a PS4. */
static real division_scale(struct lane *lane, real x, real denominator, real numerator)
{
    const bool is_f32 = lane->type == TYPE_F32;
    const int32_t shift = division_shift(lane->type), limit = is_f32 ? 96 : 768;
    const int32_t below = (int32_t)exponent_field(lane, 1),
                  above = (int32_t)exponent_field(lane, 2);

    lane->open |= (x != denominator && x != numerator) || isnan(denominator + numerator);
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (above - below >= limit) {
        lane->mask_out = true;
        return x == denominator ? ldexpl(x, shift) : x;
    }
    if (below == 0)
        return ldexpl(x, shift);
    lane->mask_out = above - below <= -limit;
    if (below >= (is_f32 ? 253 : 2045))
        return lane->mask_out && x != denominator ? x : ldexpl(x, -shift);
    if (lane->mask_out)
        return x == denominator ? x : ldexpl(x, shift);
    return above <= (is_f32 ? 24 : 53) ? ldexpl(x, shift) : x;
}

/* The factor is CLRX's: the Vega manual's 2^32 could not undo v_div_scale. The two also differ on
 * whether the sum can overflow before it is scaled. */
static real division_unscale(struct lane *lane, real exact, real addend)
{
    int32_t shift = division_shift(lane->type);

    if (!lane->mask_in)
        return exact;
    lane->open |= isfinite(exact) && fabsl(exact) > largest(lane->type);
    return ldexpl(exact, fabsl(addend) >= 2 ? shift : -shift);
}

static real division_fixup(struct lane *lane, real quotient, real denominator, real numerator)
{
    real exact = numerator / denominator;

    if (!isfinite(exact) || exact == 0)
        return exact;
    if (lane->type != TYPE_F16 &&
        !exponents_differ_by(lane, numerator, denominator, lane->type == TYPE_F32 ? -150 : -1075))
        return exact; /* it underflows */
    return open_if(lane, !isfinite(quotient), copysignl(quotient, exact));
}

static uint32_t major_axis(const real *values)
{
    real x = fabsl(values[0]), y = fabsl(values[1]), z = fabsl(values[2]);
    return z >= x && z >= y ? 2 : y >= x;
}

/* The sources disagree on whether MODE's rounding applies. */
static real normalized(struct lane *lane, real x, real least, real scale)
{
    lane->open |= get_bits(lane->mode, 3, 0) != 0;
    return isnan(x) ? 0 : rintl(CLAMP(x, least, 1) * scale);
}

static real pair(real low, real high)
{
    return put_bits((int32_t)low, 15, 0) | put_bits((int32_t)high, 31, 16);
}

static real truncated_half(struct lane *lane, real x)
{
    real half = rounded(x, TYPE_F16, TO_ZERO);

    lane->open |= isnan(x) ||
                  (is_denormal(half, TYPE_F16) && !(denormal_mode(lane, TYPE_F16) & KEEPS_RESULTS));
    return bits_of(half, TYPE_F16);
}

/* The rounding is CLRX's. */
static real with_byte(const struct lane *lane, uint32_t dword, uint32_t index, real x)
{
    real whole = isnan(x) ? 0 : to_whole(x, direction_of(lane, TYPE_F32));
    return (dword & ~(0xffu << 8 * index)) | (uint32_t)CLAMP(whole, 0, 255) << 8 * index;
}

static uint32_t float_class(const struct lane *lane, real x)
{
    enum operand_type type = lane->source_types[0];

    if (isnan(x))
        return !is_signalling(lane->sources[0], type);
    uint32_t size = isinf(x) ? 3 : x == 0 ? 0 : is_denormal(x, type) ? 1 : 2;
    return signbit(x) ? 5 - size : 6 + size;
}

const struct model *float_model(const char *name)
{
    static const struct model models[] = {
#define MODEL(patterns, rule, expression) {patterns, __LINE__, .denormals = rule},
#include "tests/semantics/float_models.def"
#undef MODEL
    };
    return find_model(models, COUNT_OF(models), name);
}

/* Whether a denormal survives on this side of the operation. */
static bool keeps(const struct model *model, struct lane *lane, enum operand_type type,
                  uint32_t side)
{
    bool by_mode = denormal_mode(lane, type) & side;

    switch (model->denormals) {
    case BY_MODE:
        return by_mode;
    case FLUSHED:
        return false;
    case FLUSHED_IN_F32:
        return by_mode && type != TYPE_F32;
    case SOURCES_KEPT:
        return by_mode || side == KEEPS_SOURCES;
    case BY_MODE_FROM_GFX9: /* LLVM, supportsMinMaxDenormModes */
        if (lane->gfx == GFX9)
            return by_mode;
        lane->open |= !by_mode && type != TYPE_F32;
        return true;
    default:
        lane->open |= !by_mode;
        return true;
    }
}

static real source_value(const struct model *model, struct lane *lane, uint32_t source)
{
    enum operand_type type = lane->source_types[source];

    if (!is_real(type))
        return 0;
    real x = real_of(lane->sources[source], type);
    return is_denormal(x, type) && !keeps(model, lane, type, KEEPS_SOURCES) ? flushed(x, type) : x;
}

static real exact_result(const struct model *model, struct lane *lane)
{
    const char *name = opcode_info(lane->op)->name + strlen("v_");
    enum operand_type type = lane->type;
    real x = source_value(model, lane, 0), y = source_value(model, lane, 1);
    real z = source_value(model, lane, 2);
    const real values[] = {x, y, z};
    int64_t a = integer_of(lane->sources[0], lane->source_types[0]);
    int64_t b = integer_of(lane->sources[1], lane->source_types[1]);
    int64_t c = integer_of(lane->sources[2], lane->source_types[2]);

    switch (model->line) {
#define MODEL(patterns, rule, expression) \
    case __LINE__:                        \
        return expression;
#include "tests/semantics/float_models.def"
    }
    return 0;
}

static real in_range(const struct model *model, struct lane *lane, real x, enum direction rounding)
{
    enum operand_type type = lane->type;
    real result = rounded(x, type, rounding);

    if (type == TYPE_F16 && (lane->mode & MODE_FP16_OVFL) && isfinite(x) && isinf(result))
        return copysignl(largest(type), x);
    if (is_denormal(x, type) && !keeps(model, lane, type, KEEPS_RESULTS))
        return open_if(lane, flushed(result, type) != 0, copysignl(0, x));
    return result;
}

static real finished(const struct model *model, struct lane *lane, real exact,
                     enum direction rounding)
{
    static const real factors[] = {1, 2, 4, 0.5};
    enum operand_type type = lane->type;
    real x = in_range(model, lane, exact, rounding);

    if (lane->omod && !(lane->mode & MODE_IEEE) && !(denormal_mode(lane, type) & KEEPS_RESULTS)) {
        /* The exponent's range may be checked before the multiplication, or only after it. */
        lane->open |= is_denormal(exact, type) || (isfinite(exact) && fabsl(exact) > largest(type));
        x = flushed(in_range(model, lane, x * factors[lane->omod], direction(lane)), type);
        x = x == 0 ? 0 : x;
    }
    if (!lane->clamp)
        return x;
    if (isnan(x))
        return lane->mode & MODE_DX10_CLAMP ? 0 : x;
    return open_if(lane, x == 0 && signbit(x), CLAMP(x, 0, 1));
}

uint64_t float_result(const struct model *model, struct lane *lane, uint64_t actual)
{
    enum operand_type type = lane->type;
    real exact = exact_result(model, lane);

    if (!is_real(type))
        return isnan(exact) ? 0 : saturated((integer)CLAMP(exact, -0x1p40, 0x1p40), type);

    real wanted = finished(model, lane, exact, direction(lane)), seen = real_of(actual, type);
    if (isnan(wanted) && isnan(seen)) {
        bool must_be_quiet = (lane->mode & MODE_IEEE) && !lane->may_signal;
        return must_be_quiet && is_signalling(actual, type) ? bits_of(NAN, type) : actual;
    }
    if (lane->tolerance != 0 && (seen != 0 || wanted != 0 || fabsl(exact) < lane->tolerance)) {
        real low = finished(model, lane, exact - lane->tolerance, TO_PLUS);
        real high = finished(model, lane, exact + lane->tolerance, TO_MINUS);
        if (seen >= MIN(low, high) && seen <= MAX(low, high))
            return actual;
    }
    return bits_of(wanted, type);
}
