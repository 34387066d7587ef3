/* LLVM's operations on integers. The caller passes on poison and opacity, and rules out a division
 * that is undefined. */
#include "tools/llvm/datum.h"
#include "util/array.h"

#define A (o->in[0].bits)
#define B (o->in[1].bits)
#define C (o->in[2].bits)
#define WIDTH (o->from.bits)
#define SA wide_signed(A, WIDTH)
#define SB wide_signed(B, WIDTH)
#define SC wide_signed(C, WIDTH)

static bool is_any_open(const struct operation *o)
{
    return o->in[0].open || o->in[1].open || o->in[2].open || o->in[3].open;
}

static bool is_any_opaque(const struct operation *o)
{
    return o->in[0].is_opaque || o->in[1].is_opaque;
}

static struct datum with_open(const struct operation *o, uint128 bits, uint128 open)
{
    return (struct datum){bits & wide_mask(o->to.bits), open & wide_mask(o->to.bits)};
}

/* For a result in which any bit may depend on any bit of the operands. */
static struct datum mixed(const struct operation *o, uint128 bits)
{
    return with_open(o, bits, is_any_open(o) ? ~(uint128)0 : 0);
}

/* An open operand may break the flag's promise. An opaque one is taken to keep it. */
static struct datum promised(const struct operation *o, uint32_t flag, bool is_kept,
                             struct datum result)
{
    if (o->flags & flag && (is_any_open(o) || (!is_kept && !is_any_opaque(o))))
        result.is_poison = true;
    return result;
}

static bool fits_signed(int128 value, uint32_t width)
{
    return wide_signed(value, width) == value;
}

#define OVERFLOWS(name)                                                                     \
    static bool name##_overflows_signed(const struct operation *o)                          \
    {                                                                                       \
        int128 result;                                                                      \
        return __builtin_##name##_overflow(SA, SB, &result) || !fits_signed(result, WIDTH); \
    }                                                                                       \
    static bool name##_overflows_unsigned(const struct operation *o)                        \
    {                                                                                       \
        uint128 result;                                                                     \
        return __builtin_##name##_overflow(A, B, &result) || result > wide_mask(WIDTH);     \
    }
OVERFLOWS(add)
OVERFLOWS(sub)
OVERFLOWS(mul)

/* Carries go upwards only. */
static struct datum wrapping(const struct operation *o, uint128 bits, bool overflows_signed,
                             bool overflows_unsigned)
{
    const uint128 open = o->in[0].open | o->in[1].open;
    return promised(o, LL_NSW, !overflows_signed,
                    promised(o, LL_NUW, !overflows_unsigned, with_open(o, bits, open | -open)));
}

static struct datum saturated(const struct operation *o, uint128 bits, bool overflows)
{
    return mixed(o, !overflows ? bits : wide_mask(WIDTH - 1) + (SA < 0));
}

static uint128 known_zeros(const struct datum *datum)
{
    return datum->is_opaque ? 0 : ~datum->bits & ~datum->open;
}

static uint128 known_ones(const struct datum *datum)
{
    return datum->is_opaque ? 0 : datum->bits & ~datum->open;
}

static bool shifts_too_far(const struct operation *o)
{
    return !datum_is_known(&o->in[1]) || B >= MIN(WIDTH, DATUM_BITS);
}

static struct datum shift_left(const struct operation *o)
{
    if (shifts_too_far(o))
        return datum_poison(WIDTH);
    const struct datum result = with_open(o, A << B, o->in[0].open << B);
    return promised(o, LL_NSW, wide_signed(result.bits, WIDTH) >> B == SA,
                    promised(o, LL_NUW, result.bits >> B == A, result));
}

static struct datum shift_right(const struct operation *o, bool is_signed)
{
    if (shifts_too_far(o))
        return datum_poison(WIDTH);
    return promised(o, LL_EXACT, !(A & wide_mask(B)),
                    is_signed ? with_open(o, SA >> B, wide_signed(o->in[0].open, WIDTH) >> B)
                              : with_open(o, A >> B, o->in[0].open >> B));
}

static uint128 funnel(const struct operation *o, uint32_t left)
{
    return left == 0                             ? A
           : left == WIDTH || WIDTH > DATUM_BITS ? B
                                                 : A << left | B >> (WIDTH - left);
}

static uint32_t significant_bits(uint128 value)
{
    return value >> 64 ? highest_bit(value >> 64) + 65 : value ? highest_bit(value) + 1 : 0;
}

static struct datum count_zeros(const struct operation *o, uint32_t count)
{
    return B && (o->in[0].open || (!A && !is_any_opaque(o))) ? datum_poison(WIDTH)
                                                             : mixed(o, count);
}

static uint128 reverse(const struct operation *o, uint32_t unit)
{
    uint128 result = 0;

    for (uint32_t bit = 0; bit < MIN(WIDTH, DATUM_BITS); bit += unit)
        result = result << unit | (A >> bit & wide_mask(unit));
    return result;
}

/* The hardware takes five bits of the offset and of the width, and LLVM folds some others. */
static struct datum bit_field(const struct operation *o, bool is_signed)
{
    if (WIDTH != 32 || B >= WIDTH || C >= WIDTH)
        return datum_open(0, WIDTH);
    const uint128 field = (is_signed ? (uint128)(SA >> B) : A >> B) & wide_mask(C);
    return mixed(o, is_signed && C ? (uint128)wide_signed(field, C) : field);
}

static uint128 product24(const struct operation *o, bool is_signed)
{
    return is_signed ? (uint128)(wide_signed(A, 24) * wide_signed(B, 24))
                     : (A & wide_mask(24)) * (B & wide_mask(24));
}

static struct datum shift_saturated(const struct operation *o, bool is_signed)
{
    if (shifts_too_far(o))
        return datum_poison(WIDTH);
    if (is_signed)
        return saturated(o, A << B, wide_signed(A << B, WIDTH) >> B != SA);
    return mixed(o, (A << B & wide_mask(WIDTH)) >> B == A ? A << B : wide_mask(WIDTH));
}

static int128 part_of(uint128 value, uint32_t index, uint32_t width, bool is_signed)
{
    value = value >> index * width & wide_mask(width);
    return is_signed ? wide_signed(value, width) : (int128)value;
}

static int128 clamp_to(int128 value, uint32_t width, bool is_signed)
{
    const int128 most = (int128)wide_mask(width - is_signed), least = is_signed ? -most - 1 : 0;
    return CLAMP(value, least, most);
}

/* Selectors 8 to 11 spread the sign of an odd byte; 12 gives zeros, and any above it ones. */
static uint128 permute_bytes(const struct operation *o)
{
    const uint128 both = A << 32 | B;
    uint128 result = 0;

    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t selector = part_of(C, i, 8, false);
        const int128 byte = selector < 8    ? part_of(both, selector, 8, false)
                            : selector < 12 ? -(part_of(both, 2 * selector - 15, 8, true) < 0)
                                            : -(selector > 12);
        result |= (uint128)(uint8_t)byte << 8 * i;
    }
    return result;
}

static uint128 average_bytes(const struct operation *o)
{
    uint128 result = 0;

    for (uint32_t i = 0; i < 4; i++)
        result |= (part_of(A, i, 8, false) + part_of(B, i, 8, false) + (C >> 8 * i & 1)) / 2
                  << 8 * i;
    return result;
}

static uint128 sum_of_distances(const struct operation *o, uint32_t width, bool skips_zeros)
{
    uint128 sum = 0;

    for (uint32_t i = 0; i < 32 / width; i++) {
        const int128 a = part_of(A, i, width, false), b = part_of(B, i, width, false);
        sum += skips_zeros && !b ? 0 : MAX(a, b) - MIN(a, b);
    }
    return sum;
}

static struct datum dot_product(const struct operation *o, uint32_t width, bool is_signed)
{
    int128 sum = part_of(C, 0, 32, is_signed);

    for (uint32_t i = 0; i < 32 / width; i++)
        sum += part_of(A, i, width, is_signed) * part_of(B, i, width, is_signed);
    return mixed(o, o->in[3].bits ? clamp_to(sum, 32, is_signed) : sum);
}

static struct datum pack_half_words(const struct operation *o, bool is_signed)
{
    return mixed(o, clamp_to(part_of(o->in[o->member].bits, 0, 32, is_signed), 16, is_signed));
}

/* clang-format off */
#define FUNCTIONS(F) \
    F(add, "add", wrapping(o, A + B, add_overflows_signed(o), add_overflows_unsigned(o))) \
    F(sub, "sub", wrapping(o, A - B, sub_overflows_signed(o), sub_overflows_unsigned(o))) \
    F(mul, "mul", wrapping(o, A * B, mul_overflows_signed(o), mul_overflows_unsigned(o))) \
    F(udiv, "udiv", promised(o, LL_EXACT, A % B == 0, mixed(o, A / B))) \
    F(sdiv, "sdiv", promised(o, LL_EXACT, SA % SB == 0, mixed(o, SA / SB))) \
    F(urem, "urem", mixed(o, A % B)) \
    F(srem, "srem", mixed(o, SA % SB)) \
    F(shl, "shl", shift_left(o)) \
    F(lshr, "lshr", shift_right(o, false)) \
    F(ashr, "ashr", shift_right(o, true)) \
    F(and, "and", with_open(o, A & B, (o->in[0].open | o->in[1].open) & ~known_zeros(&o->in[0]) & ~known_zeros(&o->in[1]))) \
    F(or, "or", promised(o, LL_DISJOINT, !(A & B), with_open(o, A | B, (o->in[0].open | o->in[1].open) & ~known_ones(&o->in[0]) & ~known_ones(&o->in[1])))) \
    F(xor, "xor", with_open(o, A ^ B, o->in[0].open | o->in[1].open)) \
    F(trunc, "trunc", promised(o, LL_NSW, fits_signed(SA, o->to.bits), promised(o, LL_NUW, A <= wide_mask(o->to.bits), with_open(o, A, o->in[0].open)))) \
    F(zext, "zext", promised(o, LL_NNEG, SA >= 0, with_open(o, A, o->in[0].open))) \
    F(sext, "sext", with_open(o, SA, wide_signed(o->in[0].open, WIDTH))) \
    F(abs, "abs", B && A == wide_mask(WIDTH - 1) + 1 ? datum_poison(WIDTH) : mixed(o, SA < 0 ? -A : A)) \
    F(smin, "smin", mixed(o, SA < SB ? A : B)) \
    F(smax, "smax", mixed(o, SA > SB ? A : B)) \
    F(umin, "umin", mixed(o, MIN(A, B))) \
    F(umax, "umax", mixed(o, MAX(A, B))) \
    F(scmp, "scmp", mixed(o, (SA > SB) - (SA < SB))) \
    F(ucmp, "ucmp", mixed(o, (A > B) - (A < B))) \
    F(ctpop, "ctpop", mixed(o, count_bits(A) + count_bits(A >> 64))) \
    F(ctlz, "ctlz", count_zeros(o, WIDTH - significant_bits(A))) \
    F(cttz, "cttz", count_zeros(o, A ? significant_bits(A & -A) - 1 : WIDTH)) \
    F(bswap, "bswap", mixed(o, reverse(o, 8))) \
    F(bitreverse, "bitreverse", mixed(o, reverse(o, 1))) \
    F(fshl, "fshl", mixed(o, funnel(o, C % WIDTH))) \
    F(fshr, "fshr", mixed(o, funnel(o, WIDTH - C % WIDTH))) \
    F(uadd_sat, "uadd.sat", mixed(o, add_overflows_unsigned(o) ? wide_mask(WIDTH) : A + B)) \
    F(usub_sat, "usub.sat", mixed(o, A < B ? 0 : A - B)) \
    F(sadd_sat, "sadd.sat", saturated(o, A + B, add_overflows_signed(o))) \
    F(ssub_sat, "ssub.sat", saturated(o, A - B, sub_overflows_signed(o))) \
    F(sadd_overflow, "sadd.with.overflow", mixed(o, o->member ? add_overflows_signed(o) : A + B)) \
    F(uadd_overflow, "uadd.with.overflow", mixed(o, o->member ? add_overflows_unsigned(o) : A + B)) \
    F(ssub_overflow, "ssub.with.overflow", mixed(o, o->member ? sub_overflows_signed(o) : A - B)) \
    F(usub_overflow, "usub.with.overflow", mixed(o, o->member ? sub_overflows_unsigned(o) : A - B)) \
    F(smul_overflow, "smul.with.overflow", mixed(o, o->member ? mul_overflows_signed(o) : A * B)) \
    F(umul_overflow, "umul.with.overflow", mixed(o, o->member ? mul_overflows_unsigned(o) : A * B)) \
    F(ubfe, "amdgcn.ubfe", bit_field(o, false)) \
    F(sbfe, "amdgcn.sbfe", bit_field(o, true)) \
    F(mul_u24, "amdgcn.mul.u24", mixed(o, product24(o, false))) \
    F(mul_i24, "amdgcn.mul.i24", mixed(o, product24(o, true))) \
    F(mulhi_u24, "amdgcn.mulhi.u24", mixed(o, product24(o, false) >> 32)) \
    F(mulhi_i24, "amdgcn.mulhi.i24", mixed(o, product24(o, true) >> 32)) \
    F(sshl_sat, "sshl.sat", shift_saturated(o, true)) \
    F(ushl_sat, "ushl.sat", shift_saturated(o, false)) \
    F(sffbh, "amdgcn.sffbh", mixed(o, SA == 0 || SA == -1 ? wide_mask(WIDTH) : WIDTH - significant_bits(SA < 0 ? ~SA : SA))) \
    F(perm, "amdgcn.perm", mixed(o, permute_bytes(o))) \
    F(alignbyte, "amdgcn.alignbyte", mixed(o, funnel(o, WIDTH - C % 4 * 8))) \
    F(lerp, "amdgcn.lerp", mixed(o, average_bytes(o))) \
    F(sad_u8, "amdgcn.sad.u8", mixed(o, sum_of_distances(o, 8, false) + C)) \
    F(sad_hi_u8, "amdgcn.sad.hi.u8", mixed(o, (sum_of_distances(o, 8, false) << 16) + C)) \
    F(sad_u16, "amdgcn.sad.u16", mixed(o, sum_of_distances(o, 16, false) + C)) \
    F(msad_u8, "amdgcn.msad.u8", mixed(o, sum_of_distances(o, 8, true) + C)) \
    F(sdot4, "amdgcn.sdot4", dot_product(o, 8, true)) \
    F(udot4, "amdgcn.udot4", dot_product(o, 8, false)) \
    F(sdot8, "amdgcn.sdot8", dot_product(o, 4, true)) \
    F(udot8, "amdgcn.udot8", dot_product(o, 4, false)) \
    F(cvt_pk_i16, "amdgcn.cvt.pk.i16", pack_half_words(o, true)) \
    F(cvt_pk_u16, "amdgcn.cvt.pk.u16", pack_half_words(o, false)) \
    F(if_break, "amdgcn.if.break", mixed(o, A | B)) \
    F(loop, "amdgcn.loop", mixed(o, A)) \
    F(if, "amdgcn.if", mixed(o, o->member ? !A : A)) \
    F(else, "amdgcn.else", mixed(o, o->member ? !A : A))
/* clang-format on */

#define DEFINE(id, name, result)                                \
    static struct datum integer_##id(const struct operation *o) \
    {                                                           \
        return result;                                          \
    }
FUNCTIONS(DEFINE)

scalar_function *integer_function(const char *name)
{
#define ROW(id, name, result) {name, integer_##id},
    static const struct named_function rows[] = {FUNCTIONS(ROW)};

    return function_named(rows, COUNT_OF(rows), name);
}

struct datum integer_compare(const struct operation *o, uint32_t predicate)
{
    enum { EQ = 32, NE };
    const bool results[] = {A == B,   A != B,  A > B,   A >= B, A<B, A <= B, SA> SB,
                            SA >= SB, SA < SB, SA <= SB};

    /* Only the compiler knows where an object is. It is not at null, which is 0 or -1. */
    if (o->in[0].object != o->in[1].object) {
        const struct datum *plain = o->in[0].object ? &o->in[1] : &o->in[0];
        const bool is_null = !plain->object && plain->bits == (WIDTH == 32 ? UINT32_MAX : 0);
        return is_null && predicate <= NE ? mixed(o, predicate == NE) : datum_open(0, 1);
    }
    return promised(o, LL_SAMESIGN, (SA < 0) == (SB < 0), mixed(o, results[predicate - EQ]));
}
