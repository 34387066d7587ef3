/* The host's vectors, through GCC's vector extensions. Their width follows the flags that the
 * including file is built with; every function gives the same bits at every width. Only this file
 * and tags.h use intrinsics.
 *
 * A cast between the types keeps the bits. A comparison gives a vmask, whose lanes are 0 or -1. */
#ifndef UTIL_VECTOR_H
#define UTIL_VECTOR_H

#include <math.h>

#include "util/bits.h"
#include "util/half.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_LANES 16
#define VECTOR_AVX512
#define INTRINSIC(name) _mm512_##name
typedef __m512i host_integers;
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>
#define VECTOR_LANES 8
#define VECTOR_AVX2
#define INTRINSIC(name) _mm256_##name
typedef __m256i host_integers;
#elif defined(PORTABLE_LANES)
#define VECTOR_LANES PORTABLE_LANES
#else
#define VECTOR_LANES 4
#endif

typedef uint32_t vu32 __attribute__((vector_size(4 * VECTOR_LANES)));
typedef int32_t vi32 __attribute__((vector_size(4 * VECTOR_LANES)));
typedef float vf32 __attribute__((vector_size(4 * VECTOR_LANES)));
typedef vi32 vmask;

#define F32_SIGN UINT32_C(0x80000000)
#define F32_INFINITY UINT32_C(0x7f800000)
#define F32_QUIET UINT32_C(0x00400000)
#define F32_DEFAULT_NAN UINT32_C(0xffc00000)

INLINE vu32 vu32_splat(uint32_t value)
{
    return (vu32){0} + value;
}

INLINE vi32 vi32_splat(int32_t value)
{
    return (vi32){0} + value;
}

INLINE vf32 vf32_splat(float value)
{
    return (vf32)vu32_splat(f32_bits(value));
}

/* Loads and stores take any alignment. */
INLINE vu32 vu32_load(const void *from)
{
    vu32 value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void vu32_store(void *to, vu32 value)
{
    memcpy(to, &value, sizeof value);
}

/* 0, 1, 2 and so on. */
INLINE vu32 vu32_lane_numbers(void)
{
    vu32 numbers = {0};

#pragma GCC unroll 16
    for (uint32_t lane = 0; lane < VECTOR_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* Lane n is set if bit n is. Higher bits are ignored. */
INLINE vmask vmask_from_bits(uint32_t bits)
{
#ifdef VECTOR_AVX512
    return (vmask)_mm512_movm_epi32((__mmask16)bits);
#else
    vu32 own_bit = vu32_splat(1) << vu32_lane_numbers();
    return (vu32_splat(bits) & own_bit) == own_bit;
#endif
}

INLINE uint32_t vmask_bits(vmask mask)
{
#if defined(VECTOR_AVX512)
    return _mm512_movepi32_mask((host_integers)mask);
#elif defined(VECTOR_AVX2)
    return (uint32_t)_mm256_movemask_ps((vf32)mask);
#else
    uint32_t bits = 0;
    for (int i = 0; i < VECTOR_LANES; i++)
        bits |= (uint32_t)mask[i] >> 31 << i;
    return bits;
#endif
}

/* vmask_bits of a comparison, for which GCC would take AVX-512's mask through a vector. */
INLINE uint32_t vu32_equal_bits(vu32 a, vu32 b)
{
#ifdef VECTOR_AVX512
    return _mm512_cmpeq_epi32_mask((host_integers)a, (host_integers)b);
#else
    return vmask_bits(a == b);
#endif
}

INLINE uint32_t vu32_below_bits(vu32 a, uint32_t limit)
{
#ifdef VECTOR_AVX512
    return _mm512_cmplt_epu32_mask((host_integers)a, (host_integers)vu32_splat(limit));
#else
    return vmask_bits(a < limit);
#endif
}

INLINE bool vu32_is_zero(vu32 x)
{
#if defined(VECTOR_AVX512)
    return !_mm512_test_epi32_mask((host_integers)x, (host_integers)x);
#elif defined(VECTOR_AVX2)
    return _mm256_testz_si256((host_integers)x, (host_integers)x);
#else
    return !vmask_bits(x != 0);
#endif
}

INLINE vu32 vu32_select(vmask mask, vu32 set, vu32 clear)
{
#if defined(VECTOR_AVX2) && !defined(__clang__)
    vu32 result; /* GCC would follow the intrinsic with a needless comparison */
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(result) : "x"(clear), "xm"(set), "x"(mask));
    return result;
#elif defined(VECTOR_AVX2)
    return (vu32)_mm256_blendv_ps((vf32)clear, (vf32)set, (vf32)mask);
#else
    return ((vu32)mask & set) | (~(vu32)mask & clear);
#endif
}

INLINE vi32 vi32_select(vmask mask, vi32 set, vi32 clear)
{
    return (vi32)vu32_select(mask, (vu32)set, (vu32)clear);
}

INLINE vf32 vf32_select(vmask mask, vf32 set, vf32 clear)
{
    /* LLVM would turn a comparison and a selection into a minimum, which flushes denormals. */
#if defined(VECTOR_AVX2) && defined(__clang__)
    __asm__("" : "+x"(mask));
#elif defined(VECTOR_AVX512) && defined(__clang__)
    __mmask16 bits = (__mmask16)vmask_bits(mask);
    __asm__("" : "+k"(bits));
    mask = vmask_from_bits(bits);
#endif
    return (vf32)vu32_select(mask, (vu32)set, (vu32)clear);
}

/* These two touch only the dwords of the mask's lanes. The load takes the others from `old`. */
INLINE vu32 vu32_load_masked(const void *from, vmask mask, vu32 old)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_mask_loadu_epi32((host_integers)old, (__mmask16)vmask_bits(mask), from);
#elif defined(VECTOR_AVX2)
    return vu32_select(mask, (vu32)_mm256_maskload_epi32(from, (host_integers)mask), old);
#else
    for (int i = 0; i < VECTOR_LANES; i++) {
        uint32_t dword = old[i];
        if (mask[i])
            memcpy(&dword, (const uint8_t *)from + 4 * i, sizeof dword);
        old[i] = dword;
    }
    return old;
#endif
}

INLINE void vu32_store_masked(void *to, vmask mask, vu32 value)
{
#if defined(VECTOR_AVX512)
    _mm512_mask_storeu_epi32(to, (__mmask16)vmask_bits(mask), (host_integers)value);
#elif defined(VECTOR_AVX2)
    _mm256_maskstore_epi32(to, (host_integers)mask, (host_integers)value);
#else
    for (int i = 0; i < VECTOR_LANES; i++)
        if (mask[i])
            memcpy((uint8_t *)to + 4 * i, &(uint32_t){value[i]}, 4);
#endif
}

/* The dword at base + offset for each lane of the mask, and 0 for the others. */
INLINE vu32 vu32_gather(const void *base, vi32 offsets, vmask mask)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), (__mmask16)vmask_bits(mask),
                                             (host_integers)offsets, base, 1);
#elif defined(VECTOR_AVX2)
    return (vu32)_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), base, (host_integers)offsets,
                                             (host_integers)mask, 1);
#else
    vu32 result = {0};
    for (int i = 0; i < VECTOR_LANES; i++) {
        uint32_t dword = 0;
        if (mask[i])
            memcpy(&dword, (const uint8_t *)base + offsets[i], sizeof dword);
        result[i] = dword;
    }
    return result;
#endif
}

/* The entry of the table that the low four bits of each lane name. */
INLINE vu32 vu32_lookup(const uint32_t table[16], vu32 index)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_permutexvar_epi32((host_integers)index, (host_integers)vu32_load(table));
#elif defined(VECTOR_AVX2)
    return (vu32)_mm256_blendv_ps(
        _mm256_permutevar8x32_ps((vf32)vu32_load(table), (host_integers)index),
        _mm256_permutevar8x32_ps((vf32)vu32_load(table + 8), (host_integers)index),
        (vf32)(index << 28));
#else
    for (int i = 0; i < VECTOR_LANES; i++)
        index[i] = table[index[i] % 16];
    return index;
#endif
}

/* Each lane takes the lane that the low bits of `choice` name. */
INLINE vu32 vu32_permute(vu32 x, vu32 choice)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_permutexvar_epi32((host_integers)choice, (host_integers)x);
#elif defined(VECTOR_AVX2)
    return (vu32)_mm256_permutevar8x32_epi32((host_integers)x, (host_integers)choice);
#else
    for (int i = 0; i < VECTOR_LANES; i++)
        choice[i] = x[choice[i] % VECTOR_LANES];
    return choice;
#endif
}

/* Likewise from the lanes of two vectors. */
INLINE vu32 vu32_permute_two(vu32 first, vu32 second, vu32 choice)
{
#ifdef VECTOR_AVX512
    return (vu32)_mm512_permutex2var_epi32((host_integers)first, (host_integers)choice,
                                           (host_integers)second);
#else
    return vu32_select((choice & VECTOR_LANES) != 0, vu32_permute(second, choice),
                       vu32_permute(first, choice));
#endif
}

/* The lanes that have a bit, moved to the front. The rest are undefined. */
INLINE vu32 vu32_compress(vu32 x, uint32_t bits)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_mask_compress_epi32((host_integers)x, (__mmask16)bits, (host_integers)x);
#elif defined(VECTOR_AVX2)
    const uint32_t places = _pext_u32(0x76543210, _pdep_u32(bits, 0x11111111) * 0xf);
    return vu32_permute(x, vu32_splat(places) >> 4 * vu32_lane_numbers());
#else
    uint32_t count = 0;
    foreach_bit (lane, bits)
        x[count++] = x[lane];
    return x;
#endif
}

/* `x`, but with the dword at `from` in the lanes from `first` on. */
INLINE vu32 vu32_load_tail(vu32 x, uint32_t first, const void *from)
{
    typedef uint32_t unaligned __attribute__((aligned(1), may_alias));
#if defined(VECTOR_AVX512) && !defined(__clang__) /* GCC would take three instructions */
    __asm__("vpbroadcastd %1, %0%{%2%}"
            : "+v"(x)
            : "m"(*(const unaligned *)from), "Yk"((__mmask16)(0xffff << first)));
    return x;
#else
    return vu32_select(vu32_lane_numbers() >= first, vu32_splat(*(const unaligned *)from), x);
#endif
}

/* Each lane takes the lane of its own four that the low two bits of `choice` name. */
INLINE vu32 vu32_permute_quads(vu32 x, vu32 choice)
{
#ifdef INTRINSIC
    return (vu32)INTRINSIC(permutevar_ps)((vf32)x, (host_integers)choice);
#else
    vu32 result = x;
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = x[(i & ~3) + choice[i] % 4];
    return result;
#endif
}

/* Each lane takes the one before it, and the first takes the last of `earlier`. */
INLINE vu32 vu32_shift_in(vu32 x, vu32 earlier)
{
#if defined(VECTOR_AVX512)
    return (vu32)_mm512_alignr_epi32((host_integers)x, (host_integers)earlier, 15);
#elif defined(VECTOR_AVX2)
    host_integers between =
        _mm256_permute2x128_si256((host_integers)earlier, (host_integers)x, 0x21);
    return (vu32)_mm256_alignr_epi8((host_integers)x, between, 12);
#else
    vu32 result = x;
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = i ? x[i - 1] : earlier[VECTOR_LANES - 1];
    return result;
#endif
}

/* Each lane's address. It is quickest to load the offsets two at a time. */
INLINE void vu32_places_from(const uint8_t *origin, const uint32_t offsets[VECTOR_LANES],
                             const uint8_t *places[VECTOR_LANES])
{
#pragma GCC unroll 8
    for (int i = 0; i + 1 < VECTOR_LANES; i += 2) {
        uint64_t pair;
        memcpy(&pair, offsets + i, sizeof pair);
        __asm__("" : "+r"(pair));
        places[i] = origin + (uint32_t)pair;
        places[i + 1] = origin + (pair >> 32);
    }
}

/* A dword from each lane's place. On most hosts, plain loads beat the gather instructions. */
INLINE vu32 vu32_load_dwords(const uint8_t *const places[VECTOR_LANES])
{
    typedef uint32_t unaligned __attribute__((aligned(1), may_alias));
#if defined(VECTOR_AVX512) && !defined(__clang__) /* GCC's own way takes a third longer */
    host_integers rows[4];

#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        vu32 row = vu32_splat(*(const unaligned *)places[i]);
#pragma GCC unroll 4
        for (uint32_t quad = 4; quad < VECTOR_LANES; quad += 4)
            row = vu32_load_tail(row, quad, places[quad + i]);
        rows[i] = (host_integers)row;
    }
    return (vu32)_mm512_unpacklo_epi64(_mm512_unpacklo_epi32(rows[0], rows[1]),
                                       _mm512_unpacklo_epi32(rows[2], rows[3]));
#else
    vu32 dwords = {0};

#pragma GCC unroll 16
    for (int i = 0; i < VECTOR_LANES; i++)
        dwords[i] = *(const unaligned *)places[i];
    return dwords;
#endif
}

#ifdef INTRINSIC
/* Four dwords from every fourth place. */
INLINE vf32 vf32_load_quad_row(const uint8_t *const *places)
{
    __m256i low = _mm256_loadu2_m128i((const void *)places[4], (const void *)places[0]);
#ifdef VECTOR_AVX512
    __m256i high = _mm256_loadu2_m128i((const void *)places[12], (const void *)places[8]);
    return (vf32)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#else
    return (vf32)low;
#endif
}
#endif

/* Loads four dwords from each lane's place, into that lane of the four results. */
INLINE void vu32_load_quads(const uint8_t *const places[VECTOR_LANES], vu32 results[4])
{
#ifdef INTRINSIC
    typedef double pairs __attribute__((vector_size(sizeof *results)));
    vf32 rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] = vf32_load_quad_row(places + i);

    pairs xy01 = (pairs)INTRINSIC(unpacklo_ps)(rows[0], rows[1]);
    pairs zw01 = (pairs)INTRINSIC(unpackhi_ps)(rows[0], rows[1]);
    pairs xy23 = (pairs)INTRINSIC(unpacklo_ps)(rows[2], rows[3]);
    pairs zw23 = (pairs)INTRINSIC(unpackhi_ps)(rows[2], rows[3]);
    results[0] = (vu32)INTRINSIC(unpacklo_pd)(xy01, xy23);
    results[1] = (vu32)INTRINSIC(unpackhi_pd)(xy01, xy23);
    results[2] = (vu32)INTRINSIC(unpacklo_pd)(zw01, zw23);
    results[3] = (vu32)INTRINSIC(unpackhi_pd)(zw01, zw23);
#else
    uint32_t columns[4][VECTOR_LANES];
    for (int lane = 0; lane < VECTOR_LANES; lane++)
        for (int i = 0; i < 4; i++)
            memcpy(&columns[i][lane], places[lane] + 4 * i, 4);
    memcpy(results, columns, sizeof columns);
#endif
}

#if VECTOR_LANES > 1
/* Likewise two dwords. */
INLINE void vu32_load_pairs(const uint8_t *const places[VECTOR_LANES], vu32 results[2])
{
    typedef uint64_t pairs __attribute__((vector_size(sizeof *results)));
    pairs first = {0}, second = {0};
    uint64_t pair;

#pragma GCC unroll 8
    for (int i = 0; i < VECTOR_LANES / 2; i++) {
        first[i] = *(uint64_t *)memcpy(&pair, places[i], sizeof pair);
        second[i] = *(uint64_t *)memcpy(&pair, places[VECTOR_LANES / 2 + i], sizeof pair);
    }
    results[0] = vu32_permute_two((vu32)first, (vu32)second, vu32_lane_numbers() * 2);
    results[1] = vu32_permute_two((vu32)first, (vu32)second, vu32_lane_numbers() * 2 + 1);
}
#endif

#if VECTOR_LANES > 1
/* Each lane's 1, 2, 4, 8, 12 or 16 bytes, zero-extended. Up to 4 more may be read. */
INLINE void vu32_load_data(const uint8_t *const places[VECTOR_LANES], uint32_t bytes,
                           vu32 results[4])
{
    if (bytes <= 4)
        results[0] = vu32_load_dwords(places) & (uint32_t)low_mask(8 * bytes);
    else if (bytes == 8)
        vu32_load_pairs(places, results);
    else
        vu32_load_quads(places, results);
}
#endif

#ifdef INTRINSIC
#define INTEGER_CHOICE(name, a, b, first_if) INTRINSIC(name)((host_integers)a, (host_integers)b)
#else
#define INTEGER_CHOICE(name, a, b, first_if) vu32_select(first_if, (vu32)a, (vu32)b)
#endif

INLINE vu32 vu32_min(vu32 a, vu32 b)
{
    return (vu32)INTEGER_CHOICE(min_epu32, a, b, a < b);
}

INLINE vu32 vu32_max(vu32 a, vu32 b)
{
    return (vu32)INTEGER_CHOICE(max_epu32, a, b, a > b);
}

INLINE vi32 vi32_min(vi32 a, vi32 b)
{
    return (vi32)INTEGER_CHOICE(min_epi32, a, b, a < b);
}

INLINE vi32 vi32_max(vi32 a, vi32 b)
{
    return (vi32)INTEGER_CHOICE(max_epi32, a, b, a > b);
}

INLINE vi32 vi32_clamp(vi32 x, int32_t low, int32_t high)
{
    return vi32_min(vi32_max(x, vi32_splat(low)), vi32_splat(high));
}

/* The top half of the 64-bit product. */
INLINE vu32 vu32_mul_high(vu32 a, vu32 b)
{
#ifdef INTRINSIC
    typedef uint64_t pairs __attribute__((vector_size(sizeof a)));
    pairs even = (pairs)INTRINSIC(mul_epu32)((host_integers)a, (host_integers)b);
    pairs odd = (pairs)INTRINSIC(mul_epu32)((host_integers)((pairs)a >> 32),
                                            (host_integers)((pairs)b >> 32));
    return (vu32)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
#else
    for (int i = 0; i < VECTOR_LANES; i++)
        a[i] = (uint32_t)((uint64_t)a[i] * b[i] >> 32);
    return a;
#endif
}

INLINE vi32 vi32_mul_high(vi32 a, vi32 b)
{
    return (vi32)(vu32_mul_high((vu32)a, (vu32)b) - (vu32)(a >> 31 & b) - (vu32)(b >> 31 & a));
}

/* The low dword of high:low >> count, for a count below 32. */
INLINE vu32 vu32_funnel_right(vu32 high, vu32 low, vu32 count)
{
    return low >> count | high << 1 << (count ^ 31);
}

INLINE vf32 vf32_abs(vf32 x)
{
    return (vf32)((vu32)x & ~F32_SIGN);
}

INLINE vmask vf32_is_nan(vf32 x)
{
    return x != x; /* NOLINT(misc-redundant-expression) */
}

INLINE vmask vf32_unordered(vf32 a, vf32 b)
{
#ifdef VECTOR_AVX2
    return (vmask)_mm256_cmp_ps(a, b, _CMP_UNORD_Q);
#else
    return vf32_is_nan(a) | vf32_is_nan(b);
#endif
}

/* `x` must be a NaN. */
INLINE vf32 vf32_quiet(vf32 x)
{
    return (vf32)((vu32)x | F32_QUIET);
}

/* Denormals become zeros of the same sign. */
INLINE vf32 vf32_flush(vf32 x)
{
    vmask tiny = ((vu32)x & F32_INFINITY) == 0;
    return (vf32)((vu32)x & ~((vu32)tiny >> 1));
}

/* Flushes only if the host's controls flush inputs. */
INLINE vf32 vf32_as_compared(vf32 x)
{
    return vf32_select(x == 0, vf32_flush(x), x);
}

/* Both give `b` if either is a NaN, or if they are equal. */
INLINE vf32 vf32_min(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    return INTRINSIC(min_ps)(a, b);
#else
    return vf32_as_compared(vf32_select(a < b, a, b));
#endif
}

INLINE vf32 vf32_max(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    return INTRINSIC(max_ps)(a, b);
#else
    return vf32_as_compared(vf32_select(a > b, a, b));
#endif
}

/* The arithmetic below differs from C's operators only in being exact about NaNs: the result is
 * the first operand that is a NaN, quieted, or else the default NaN. x86 has the same rule, as long
 * as the compiler is kept from reordering the operands. */
#ifdef INTRINSIC
#ifdef __clang__ /* It spills every "vm", and the JIT changes the host's controls within a \
                    function. */
#define FLOAT_ASM __asm__ volatile
#define LAST_OPERAND "v"
#else
#define FLOAT_ASM __asm__
#define LAST_OPERAND "vm"
#endif
#if defined(__clang__) && defined(VECTOR_AVX2) /* Its assembler swaps them to save a byte. */
#define ENCODING "%{vex3%} "
#else
#define ENCODING
#endif
#define IN_ORDER(mnemonic, a, b) \
    FLOAT_ASM(ENCODING mnemonic " %2, %1, %0" : "=v"(a) : "v"(a), LAST_OPERAND(b))
#define FUSED_IN_ORDER(mnemonic, a, b, c) \
    FLOAT_ASM(mnemonic " %2, %1, %0" : "+v"(a) : "v"(c), LAST_OPERAND(b))
#else
static inline vf32 vf32_choose_nan(vf32 result, vf32 a, vf32 b, vf32 c)
{
    if (!vmask_bits(vf32_is_nan(result)))
        return result;
    vf32 nan = vf32_select(vf32_is_nan(c), c, (vf32)vu32_splat(F32_DEFAULT_NAN));
    nan = vf32_select(vf32_is_nan(a), a, vf32_select(vf32_is_nan(b), b, nan));
    return vf32_select(vf32_is_nan(result), vf32_quiet(nan), result);
}
#define IN_C(a, operator, b) vf32_choose_nan(a operator b, a, b, b)
#endif

INLINE vf32 vf32_add(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    IN_ORDER("vaddps", a, b);
    return a;
#else
    return IN_C(a, +, b);
#endif
}

INLINE vf32 vf32_sub(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    IN_ORDER("vsubps", a, b);
    return a;
#else
    return IN_C(a, -, b);
#endif
}

INLINE vf32 vf32_mul(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    IN_ORDER("vmulps", a, b);
    return a;
#else
    return IN_C(a, *, b);
#endif
}

INLINE vf32 vf32_div(vf32 a, vf32 b)
{
#ifdef INTRINSIC
    IN_ORDER("vdivps", a, b);
    return a;
#else
    return IN_C(a, /, b);
#endif
}

/* a * b + c, rounded once. */
INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
#ifdef INTRINSIC
    FUSED_IN_ORDER("vfmadd132ps", a, b, c);
    return a;
#else
    vf32 result = a;
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = fmaf(a[i], b[i], c[i]);
    return vf32_choose_nan(result, a, b, c);
#endif
}

INLINE vf32 vf32_sqrt(vf32 x)
{
#ifdef INTRINSIC
    return INTRINSIC(sqrt_ps)(x);
#else
    vf32 result = x;
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = sqrtf(x[i]);
    return vf32_choose_nan(result, x, x, x);
#endif
}

#if defined(VECTOR_AVX512)
#define ROUND_FLOATS(x, direction) _mm512_roundscale_ps(x, direction | _MM_FROUND_NO_EXC)
#define ROUND_DOUBLES(x, direction) _mm512_roundscale_pd(x, direction | _MM_FROUND_NO_EXC)
#define HALVES(x, direction) (vu32) _mm512_cvtepu16_epi32(_mm512_cvtps_ph(x, direction))
#elif defined(VECTOR_AVX2)
#define ROUND_FLOATS(x, direction) _mm256_round_ps(x, direction | _MM_FROUND_NO_EXC)
#define ROUND_DOUBLES(x, direction) _mm256_round_pd(x, direction | _MM_FROUND_NO_EXC)
#define HALVES(x, direction) (vu32) _mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, direction))
#endif

/* The intrinsics take their direction as a literal. */
#define IN_DIRECTION(apply, x, rounding)                                  \
    (rounding == ROUND_NEAREST_EVEN ? apply(x, _MM_FROUND_TO_NEAREST_INT) \
     : rounding == ROUND_UP         ? apply(x, _MM_FROUND_TO_POS_INF)     \
     : rounding == ROUND_DOWN       ? apply(x, _MM_FROUND_TO_NEG_INF)     \
                                    : apply(x, _MM_FROUND_TO_ZERO))

/* To a whole number, whatever the host's rounding state. */
INLINE vf32 vf32_round(vf32 x, enum rounding rounding)
{
#ifdef INTRINSIC
    return IN_DIRECTION(ROUND_FLOATS, x, rounding);
#else
    static float (*const round_by[])(float) = {roundevenf, ceilf, floorf, truncf};
    vf32 result = vf32_as_compared(x);
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = copysignf(round_by[rounding](result[i]), x[i]);
    return vf32_choose_nan(result, x, x, x);
#endif
}

INLINE vf32 vf32_floor(vf32 x)
{
    return vf32_round(x, ROUND_DOWN);
}

INLINE vf32 vf32_from_int(vi32 x)
{
    return __builtin_convertvector(x, vf32);
}

/* Truncates. A NaN, or a value out of range, gives INT32_MIN. */
INLINE vi32 vf32_to_int(vf32 x)
{
#ifdef INTRINSIC
    vi32 result; /* GCC folds the intrinsic as if it saturated */
    __asm__("vcvttps2dq %1, %0" : "=v"(result) : LAST_OPERAND(x));
    return result;
#else
    return __builtin_convertvector(vf32_select(vf32_abs(x) < 0x1p31f, x, vf32_splat(-0x1p31f)),
                                   vi32);
#endif
}

/* Rounds down or to nearest even, within the limit on both sides, with NaN as 0. */
INLINE vi32 vf32_to_int_within(vf32 x, float limit, bool down)
{
#ifdef VECTOR_AVX512
    enum { LESSER_MAGNITUDE_WITH_FIRST_SIGN = 2 };
    const __mmask16 numbers = _mm512_cmp_ps_mask(x, x, _CMP_ORD_Q);
    x = _mm512_range_ps(x, vf32_splat(limit), LESSER_MAGNITUDE_WITH_FIRST_SIGN);
    return (vi32)(down ? _mm512_maskz_cvt_roundps_epi32(numbers, x,
                                                        _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
                       : _mm512_maskz_cvt_roundps_epi32(
                             numbers, x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC));
#else
    const vf32 bounded = vf32_min(vf32_max(x, vf32_splat(-limit)), vf32_splat(limit));
    return vf32_to_int(vf32_round(bounded, down ? ROUND_DOWN : ROUND_NEAREST_EVEN)) &
           ~vf32_is_nan(x);
#endif
}

/* As half_from_double, into the low half of each lane. */
INLINE vu32 vf32_to_half(vf32 x, enum rounding rounding)
{
#ifdef INTRINSIC
    return IN_DIRECTION(HALVES, x, rounding);
#else
    vu32 result = {0};
    for (int i = 0; i < VECTOR_LANES; i++)
        result[i] = half_from_double(x[i], rounding);
    return result;
#endif
}

/* As half_to_float, from the low half of each lane. */
INLINE vf32 vf32_from_half(vu32 half)
{
#ifdef VECTOR_AVX512
    const vf32 quieted = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((host_integers)half));
    const vmask signals = (half & 0x7fff) - 0x7c01 < 0x1ff;
    return (vf32)((vu32)quieted & ~((vu32)signals & F32_QUIET));
#else
    const uint32_t rebias = (127 - 15) << 23;
    vi32 magnitude = (vi32)(half & 0x7fff);
    vu32 normal = ((vu32)magnitude << 13) + rebias + ((vu32)(magnitude >= 0x7c00) & rebias);
    vu32 denormal = (vu32)(vf32_from_int(magnitude) * 0x1p-24f);
    return (vf32)(vu32_select(magnitude < 0x400, denormal, normal) | (half << 16 & F32_SIGN));
#endif
}

#endif
