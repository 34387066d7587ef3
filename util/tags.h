/* Tests of a few tags or words at once. A match has a bit for each tag that equals the key. */
#ifndef UTIL_TAGS_H
#define UTIL_TAGS_H

#include "util/bits.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

INLINE uint32_t match_16_bytes(const uint8_t tags[16], uint8_t key)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)tags), _mm_set1_epi8((char)key)));
#else
    uint32_t bits = 0;
    for (uint32_t i = 0; i < 16; i++)
        bits |= (uint32_t)(tags[i] == key) << i;
    return bits;
#endif
}

INLINE uint32_t match_4_qwords(const uint64_t tags[4], uint64_t key)
{
#ifdef __AVX2__
    return (uint32_t)_mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(
        _mm256_loadu_si256((const void *)tags), _mm256_set1_epi64x((int64_t)key)));
#else
    return (uint32_t)((tags[0] == key) | (tags[1] == key) << 1 | (tags[2] == key) << 2 |
                      (tags[3] == key) << 3);
#endif
}

/* Whether `have` has every bit of `want`. */
INLINE bool covers_6_qwords(const uint64_t have[6], const uint64_t want[6])
{
#ifdef __AVX2__
    return _mm256_testc_si256(_mm256_loadu_si256((const void *)have),
                              _mm256_loadu_si256((const void *)want)) &&
           _mm_testc_si128(_mm_loadu_si128((const void *)(have + 4)),
                           _mm_loadu_si128((const void *)(want + 4)));
#else
    uint64_t missing = 0;
#pragma GCC unroll 6
    for (uint32_t i = 0; i < 6; i++)
        missing |= want[i] & ~have[i];
    return !missing;
#endif
}

INLINE void unite_6_qwords(uint64_t *restrict to, const uint64_t *restrict from)
{
#ifdef __AVX2__
    _mm256_storeu_si256((void *)to, _mm256_loadu_si256((const void *)to) |
                                        _mm256_loadu_si256((const void *)from));
    _mm_storeu_si128((void *)(to + 4), _mm_loadu_si128((const void *)(to + 4)) |
                                           _mm_loadu_si128((const void *)(from + 4)));
#else
#pragma GCC unroll 6
    for (uint32_t i = 0; i < 6; i++)
        to[i] |= from[i];
#endif
}

#endif
