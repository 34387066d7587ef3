/* A cache above L2: a 4-way array of lines with LRU replacement. Its users supply the policies, and
 * keep what bytes they need. */
#ifndef SIM_CACHE_CACHE_H
#define SIM_CACHE_CACHE_H

#include "sim/cache/line.h"
#include "util/tags.h"

enum { WAYS = 4, MOST_CACHE_SETS = 128 };

/* A way's key is this, or 0 if it is invalid. */
static inline uint64_t line_key(uint64_t address)
{
    return line_hash(address) | UINT64_C(1) << 63;
}

struct line {
    uint64_t is_volatile : 1;
    uint64_t differs : 1;  /* it has stale or dirty bytes: see copies.h */
    uint64_t arrival : 62; /* the cycle from which the data can be read */
};

/* Lines' bits can be ORed, and the greatest have the latest arrival. */
INLINE uint64_t line_bits(const struct line *line)
{
    uint64_t bits;
    memcpy(&bits, line, sizeof bits);
    return bits;
}

INLINE struct line line_from_bits(uint64_t bits)
{
    struct line line;
    memcpy(&line, &bits, sizeof line);
    return line;
}

/* One of the host's own lines. */
struct cache_set {
    _Alignas(CACHE_LINE_BYTES) uint64_t keys[WAYS];
    struct line lines[WAYS];
};

struct cache {
    _Alignas(CACHE_LINE_BYTES) struct cache_set *sets;
    uint32_t last_set;                        /* all ones */
    uint64_t used_sets[MOST_CACHE_SETS / 64]; /* a bit for each that may hold something */
    struct line_copy *copies;                 /* by line_index; made on demand */
    /* For each set, a matrix whose bit WAYS * a + b says that way a was used after way b. */
    uint16_t recency[MOST_CACHE_SETS];
};

enum { RECENCY_ROW = 0xf, RECENCY_COLUMN = 0x1111 };

static inline uint32_t cache_set_number(const struct cache *cache, uint64_t address)
{
    return (uint32_t)line_hash(address) & cache->last_set;
}

INLINE void cache_prefetch(const struct cache *cache, uint64_t address)
{
    __builtin_prefetch(&cache->sets[cache_set_number(cache, address)]);
}

/* Makes the way the most recently used. */
INLINE struct line *cache_promote(struct cache *cache, uint32_t set, uint32_t way)
{
    cache->recency[set] =
        (uint16_t)((cache->recency[set] | RECENCY_ROW << WAYS * way) & ~(RECENCY_COLUMN << way));
    return &cache->sets[set].lines[way];
}

/* NULL on a miss. */
INLINE struct line *cache_find(const struct cache *cache, uint64_t address)
{
    struct cache_set *set = &cache->sets[cache_set_number(cache, address)];
    const uint32_t ways = match_4_qwords(set->keys, line_key(address));

    return ways ? &set->lines[lowest_bit(ways)] : NULL;
}

/* As cache_find, and makes the line the most recently used. */
INLINE struct line *cache_use(struct cache *cache, uint64_t address)
{
    const uint32_t set = cache_set_number(cache, address);
    const uint32_t ways = match_4_qwords(cache->sets[set].keys, line_key(address));

    return ways ? cache_promote(cache, set, lowest_bit(ways)) : NULL;
}

/* The first way whose row is empty. An invalid way is never used after a valid one. */
static inline uint32_t cache_victim(const struct cache *cache, uint32_t set)
{
    const uint32_t rows = cache->recency[set];
    return lowest_bit((rows - RECENCY_COLUMN) & ~rows & RECENCY_COLUMN << (WAYS - 1)) / WAYS;
}

/* Puts the address in place of its set's victim, which must not be dirty. The caller fills in the
 * line. */
INLINE struct line *cache_claim(struct cache *cache, uint64_t address)
{
    const uint32_t set = cache_set_number(cache, address), way = cache_victim(cache, set);

    cache->used_sets[set / 64] |= UINT64_C(1) << set % 64;
    cache->sets[set].keys[way] = line_key(address);
    return cache_promote(cache, set, way);
}

static inline uint32_t line_index(const struct cache *cache, const struct line *line)
{
    const size_t set =
        (size_t)((const char *)line - (const char *)cache->sets) / sizeof *cache->sets;
    return (uint32_t)(set * WAYS + (size_t)(line - cache->sets[set].lines));
}

/* The line must be valid. */
static inline uint64_t cache_address_of(const struct cache *cache, const struct line *line)
{
    const uint32_t index = line_index(cache, line);
    return line_from_hash(cache->sets[index / WAYS].keys[index % WAYS] &
                          low_mask(LINE_NUMBER_BITS));
}

/* `bytes` is a power of two. */
void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes);

/* The line must not be dirty. */
void cache_drop(struct cache *cache, struct line *line);

/* Shows every line to `visit`, and drops those for which it returns true; all if it is NULL. */
void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context);

#endif
