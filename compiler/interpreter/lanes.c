/* The commonest 32-bit operations are computed for all lanes at once. ir_evaluate stays their
 * definition: it does every other operation, and every lane whose result is a NaN. */
#define PORTABLE_LANES 8

#include "compiler/interpreter/lanes.h"

#include "util/transcendental_vector.h"

/* ThreadSanitizer would instrument the resolver, which runs before it has started. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

#define foreach_of_wave(lane) \
    _Pragma("GCC unroll 8") for (uint64_t lane = 0; lane < WAVE_LANES; lane++)

VECTORISED void lanes_copy(uint64_t *restrict to, const uint64_t *restrict from, uint64_t lanes,
                           uint64_t keep)
{
    if (lanes == UINT64_MAX) {
        foreach_of_wave (lane)
            to[lane] = from[lane] & keep;
        return;
    }
    foreach_of_wave (lane)
        to[lane] ^= (to[lane] ^ (from[lane] & keep)) & -(lanes >> lane & 1);
}

VECTORISED void lanes_fill(uint64_t *to, uint64_t value, uint64_t lanes)
{
    if (lanes == UINT64_MAX) {
        foreach_of_wave (lane)
            to[lane] = value;
        return;
    }
    foreach_of_wave (lane)
        to[lane] ^= (to[lane] ^ value) & -(lanes >> lane & 1);
}

VECTORISED void lanes_narrow(uint32_t *restrict to, const uint64_t *restrict from)
{
    foreach_of_wave (lane)
        to[lane] = (uint32_t)from[lane];
}

INLINE void widen(uint64_t *restrict to, const uint32_t *restrict from, uint64_t lanes,
                  uint32_t keep)
{
    if (lanes == UINT64_MAX) {
        foreach_of_wave (lane)
            to[lane] = from[lane] & keep;
    } else {
        foreach_of_wave (lane)
            to[lane] ^= (to[lane] ^ (from[lane] & keep)) & -(lanes >> lane & 1);
    }
}

VECTORISED void lanes_widen(uint64_t *to, const uint32_t *from, uint64_t lanes)
{
    widen(to, from, lanes, UINT32_MAX);
}

VECTORISED uint64_t lanes_other_than(const uint64_t *row, uint64_t value)
{
    uint64_t lanes = 0, differences = 0;
    foreach_of_wave (lane)
        differences |= row[lane] ^ value;
    if (!differences)
        return 0;
    foreach_of_wave (lane)
        lanes |= (uint64_t)(row[lane] != value) << lane;
    return lanes;
}

INLINE uint32_t flushed(uint32_t bits)
{
    return bits & F32_INFINITY ? bits : bits & F32_SIGN;
}

INLINE float number(uint64_t bits)
{
    return f32_from_bits(flushed((uint32_t)bits));
}

/* A NaN loses, and -0 is less than +0. */
INLINE float lesser(float x, float y)
{
    uint32_t of_equals = f32_bits(x) | f32_bits(y);
    return x == y ? f32_from_bits(of_equals) : ((x < y) | (y != y)) ? x : y;
}

INLINE float fraction(float x)
{
    float rest = x - floorf(x);
    return rest >= 1 ? 0x1.fffffep-1F : rest;
}

/* A case of the switches below, in which x, y and z are a lane's sources. */
#define LANEWISE(op, type, read, expression)                                    \
    case op:                                                                    \
        foreach_of_wave (lane) {                                                \
            const type x = read(a[lane]), y = read(b[lane]), z = read(c[lane]); \
            (void)y, (void)z;                                                   \
            out[lane] = (expression);                                           \
        }                                                                       \
        return true
#define ON_WORDS(op, expression) LANEWISE(op, uint32_t, (uint32_t), expression)
#define ON_FLOATS(op, expression) LANEWISE(op, float, number, expression)
#define TO_FLOAT(op, expression) ON_FLOATS(op, flushed(f32_bits(expression)))

#define APPROXIMATE(op, function)                                                 \
    case op:                                                                      \
        foreach_of_wave (lane)                                                    \
            out[lane] = flushed((uint32_t)a[lane]);                               \
        for (uint32_t *part = out; part < out + WAVE_LANES; part += VECTOR_LANES) \
            vu32_store(part, (vu32)function((vf32)vu32_load(part)));              \
        foreach_of_wave (lane)                                                    \
            out[lane] = flushed(out[lane]);                                       \
        return true

INLINE bool compute_floats(enum ir_op op, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                           uint32_t *restrict out)
{
    switch (op) {
        TO_FLOAT(IR_FADD, x + y);
        TO_FLOAT(IR_FSUB, x - y);
        TO_FLOAT(IR_FMUL, x * y);
        TO_FLOAT(IR_FFMA, fmaf(x, y, z));
        TO_FLOAT(IR_FDIV, x / y);
        TO_FLOAT(IR_FMIN, lesser(x, y));
        TO_FLOAT(IR_FMAX, -lesser(-x, -y));
        TO_FLOAT(IR_FSAT, x > 1 ? 1 : x > 0 ? x : 0);
        TO_FLOAT(IR_FFLOOR, floorf(x));
        TO_FLOAT(IR_FFRACT, fraction(x));
        TO_FLOAT(IR_FRCP, 1 / x);
        TO_FLOAT(IR_FSQRT, sqrtf(x));
        ON_FLOATS(IR_FEQ, x == y);
        ON_FLOATS(IR_FLT, x < y);
        ON_FLOATS(IR_FGE, x >= y);
        ON_FLOATS(IR_FNEQ, x != y);
        ON_FLOATS(IR_FNLT, !(x < y));
        ON_FLOATS(IR_FNGE, !(x >= y));
        ON_WORDS(IR_FNEG, x ^ F32_SIGN);
        ON_WORDS(IR_FABS, x & ~F32_SIGN);
        ON_WORDS(IR_I2F, f32_bits((float)(int32_t)x));
        ON_WORDS(IR_U2F, f32_bits((float)x));
        APPROXIMATE(IR_FRSQ, vf32_rsq);
        APPROXIMATE(IR_FEXP2, vf32_exp2);
        APPROXIMATE(IR_FLOG2, vf32_log2);
        APPROXIMATE(IR_FSIN, vf32_sin);
        APPROXIMATE(IR_FCOS, vf32_cos);
    default:
        return false;
    }
}

/* These hold for booleans too. */
INLINE bool compute_logic(enum ir_op op, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                          uint32_t *restrict out)
{
    switch (op) {
        ON_WORDS(IR_AND, x & y);
        ON_WORDS(IR_OR, x | y);
        ON_WORDS(IR_XOR, x ^ y);
        ON_WORDS(IR_NOT, ~x);
        ON_WORDS(IR_SELECT, x ? y : z);
        ON_WORDS(IR_IEQ, x == y);
        ON_WORDS(IR_INE, x != y);
    default:
        return false;
    }
}

INLINE bool compute_integers(enum ir_op op, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                             uint32_t *restrict out)
{
    switch (op) {
        ON_WORDS(IR_IADD, x + y);
        ON_WORDS(IR_ISUB, x - y);
        ON_WORDS(IR_IMUL, x * y);
        ON_WORDS(IR_SHL, x << y % 32);
        ON_WORDS(IR_USHR, x >> y % 32);
        ON_WORDS(IR_ISHR, (uint32_t)((int32_t)x >> y % 32));
        ON_WORDS(IR_ILT, (int32_t)x < (int32_t)y);
        ON_WORDS(IR_IGE, (int32_t)x >= (int32_t)y);
        ON_WORDS(IR_ULT, x < y);
        ON_WORDS(IR_UGE, x >= y);
    default:
        return false;
    }
}

INLINE bool compute(const struct ir_operation *operation, const uint64_t *const srcs[3],
                    uint32_t *out)
{
    const enum ir_op op = operation->op;
    if (operation->src_size > 32 || (operation->bit_size != 32 && operation->bit_size != 1))
        return false;
    if (!(ir_ops[op].properties & (IR_READS_FLOAT | IR_MAKES_FLOAT)))
        return compute_logic(op, srcs[0], srcs[1], srcs[2], out) ||
               (operation->src_size == 32 && compute_integers(op, srcs[0], srcs[1], srcs[2], out));
    if (ir_ops[op].properties & IR_IS_ROUGH && operation->mode.approximation != APPROX_NEAREST)
        return false;
    return operation->src_size == 32 && !operation->mode.keep_denormals32 &&
           !operation->mode.round_to_zero32 && compute_floats(op, srcs[0], srcs[1], srcs[2], out);
}

/* Which NaN an operation gives depends on the host's instructions. */
INLINE uint64_t nan_lanes(const uint32_t *words)
{
    uint32_t largest = 0;
    uint64_t lanes = 0;
    foreach_of_wave (lane)
        largest = MAX(largest, words[lane] & ~F32_SIGN);
    if (largest <= F32_INFINITY)
        return 0;
    foreach_of_wave (lane)
        lanes |= (uint64_t)((words[lane] & ~F32_SIGN) > F32_INFINITY) << lane;
    return lanes;
}

VECTORISED void lanes_evaluate(const struct ir_operation *operation, const uint64_t *const srcs[3],
                               uint64_t lanes, uint64_t *results)
{
    uint32_t words[WAVE_LANES];

    if (compute(operation, srcs, words)) {
        widen(results, words, lanes, (uint32_t)low_mask(operation->bit_size));
        lanes &= ir_ops[operation->op].properties & IR_MAKES_FLOAT ? nan_lanes(words) : 0;
    }
    foreach_bit (lane, lanes)
        results[lane] =
            ir_evaluate(operation, (uint64_t[]){srcs[0][lane], srcs[1][lane], srcs[2][lane]});
}

/* What a sum lost is found exactly, by Knuth's two-sum. */
VECTORISED uint64_t lanes_rounded(enum ir_op op, const uint64_t *const srcs[3],
                                  const uint64_t *results)
{
    const uint64_t *a = srcs[0], *b = srcs[1];
    const uint32_t sign = op == IR_FSUB ? F32_SIGN : 0;
    uint64_t lanes = 0;

    if (op == IR_FMUL) {
        foreach_of_wave (lane) {
            const double product = (double)number(a[lane]) * number(b[lane]);
            lanes |= (uint64_t)(product != number(results[lane])) << lane;
        }
        return lanes;
    }
    foreach_of_wave (lane) {
        const float x = number(a[lane]), y = number(b[lane] ^ sign), sum = x + y, share = sum - x;
        lanes |= (uint64_t)((x - (sum - share)) + (y - share) != 0) << lane;
    }
    return lanes;
}

VECTORISED uint64_t lanes_ordinary(const uint64_t *row)
{
    uint64_t lanes = 0;
    foreach_of_wave (lane)
        lanes |= (uint64_t)((row[lane] & ~F32_SIGN) - 1 < F32_INFINITY - 1) << lane;
    return lanes;
}

INLINE uint32_t mixed(uint32_t hash, uint64_t value)
{
    hash = (hash ^ (uint32_t)value) * UINT32_C(0x9e3779b1);
    return hash ^ hash >> 15;
}

VECTORISED void lanes_move(uint32_t seed, uint32_t ulps, const uint64_t *const srcs[3],
                           uint64_t lanes, uint64_t *restrict results)
{
    const uint64_t *a = srcs[0], *b = srcs[1];
    uint32_t steps[WAVE_LANES];

    foreach_of_wave (lane) {
        const uint32_t magnitude = (uint32_t)results[lane] & ~F32_SIGN;
        const uint32_t hash = mixed(mixed(mixed(seed, a[lane]), b[lane]), 0);
        const uint32_t step = ((hash >> 16) * (2 * ulps + 1) >> 16) - ulps;
        steps[lane] = magnitude - ulps - 1 < F32_INFINITY - 2 * ulps - 1 ? step : 0;
    }
    foreach_of_wave (lane)
        results[lane] = (results[lane] + (steps[lane] & -(lanes >> lane & 1))) & UINT32_MAX;
}
