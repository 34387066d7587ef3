/* Bit fields, alignment, and the bits of floating-point numbers. */
#ifndef UTIL_BITS_H
#define UTIL_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* For code that is specialised by constant arguments. Sanitizing every copy would take minutes. */
#ifdef GCNSIM_SANITIZE
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#ifndef MIN /* some system headers have the same two */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

/* Declares `bit`, the number of each set bit of a 64-bit mask, lowest first. */
#define foreach_bit(bit, mask)                                              \
    for (uint64_t bit##_left = (mask), bit = 0;                             \
         bit##_left && (bit = (uint64_t)__builtin_ctzll(bit##_left), true); \
         bit##_left &= bit##_left - 1)

/* The lowest `count` bits, for a count of 0 to 64. */
static inline uint64_t low_mask(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Bits high:low, numbered as in the manuals. */
static inline uint32_t get_bits(uint64_t word, uint32_t high, uint32_t low)
{
    return (uint32_t)(word >> low & low_mask(high - low + 1));
}

static inline bool get_bit(uint64_t word, uint32_t bit)
{
    return word >> bit & 1;
}

/* `value`, cut to fit and moved to bits high:low. */
static inline uint64_t put_bits(uint64_t value, uint32_t high, uint32_t low)
{
    return (value & low_mask(high - low + 1)) << low;
}

static inline int64_t sign_extend(uint64_t value, uint32_t width)
{
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

static inline uint32_t count_bits(uint64_t mask)
{
    return (uint32_t)__builtin_popcountll(mask);
}

/* The mask must not be zero. */
static inline uint32_t lowest_bit(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask);
}

static inline uint32_t highest_bit(uint64_t mask)
{
    return 63 - (uint32_t)__builtin_clzll(mask);
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return divide_up(value, alignment) * alignment;
}

static inline uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
