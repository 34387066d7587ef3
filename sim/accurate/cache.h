/* A set-associative array of lines with LRU replacement. Its users supply the policies. */
#ifndef SIM_ACCURATE_CACHE_H
#define SIM_ACCURATE_CACHE_H

#include "sim/memory.h"
#include "util/bits.h"

#define WHOLE_LINE UINT64_MAX

enum { TAG_VALID = CACHE_LINE_BYTES / 2, TAG_WAY = TAG_VALID - 1 };

/* Masks have a bit for each byte. */
struct line {
    uint64_t address;
    uint64_t arrival; /* the cycle from which the data can be read */
    uint64_t dirty;
    union {
        uint64_t stale; /* above L2: what has been written there since the line was read */
        uint8_t *home;  /* in L2: the line's place in memory */
    };
    bool is_volatile;
    bool fetched; /* in L2: DRAM was read, which a write does not need */
    _Alignas(CACHE_LINE_BYTES) uint8_t bytes[CACHE_LINE_BYTES];
};

struct cache {
    uint32_t sets, ways;
    /* For each set, from the most recently used: a line's address, with TAG_VALID and its way.
     * Then zeros. */
    uint64_t *tags;
    struct line *lines;  /* by way, then set, so that neighbours in memory are neighbours here */
    uint64_t *used_sets; /* a bit for each set that may hold something */
};

static inline uint64_t line_address(uint64_t address)
{
    return address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}

static inline uint32_t cache_set(const struct cache *cache, uint64_t address)
{
    uint64_t number = address / CACHE_LINE_BYTES;
    return (uint32_t)(is_power_of_two(cache->sets) ? number & (cache->sets - 1)
                                                   : number % cache->sets);
}

/* The line's place among the set's tags, or cache->ways. Addresses here are those of lines. */
static inline uint32_t cache_rank(const struct cache *cache, uint32_t set, uint64_t address)
{
    const uint64_t *tags = &cache->tags[set * cache->ways];
    uint32_t rank = 0;
    while (rank < cache->ways && (tags[rank] & ~(uint64_t)TAG_WAY) != (address | TAG_VALID))
        rank++;
    return rank;
}

static inline struct line *cache_line(const struct cache *cache, uint32_t set, uint64_t tag)
{
    return &cache->lines[(tag & TAG_WAY) * cache->sets + set];
}

/* Puts a tag first in its set, in place of the one at `rank`. */
static inline struct line *cache_promote(struct cache *cache, uint32_t set, uint32_t rank,
                                         uint64_t tag)
{
    uint64_t *tags = &cache->tags[set * cache->ways], moving = tag;
    for (uint32_t i = 0; i <= rank; i++) {
        uint64_t displaced = tags[i];
        tags[i] = moving;
        moving = displaced;
    }
    return cache_line(cache, set, tag);
}

/* NULL on a miss. */
static inline struct line *cache_find(const struct cache *cache, uint64_t address)
{
    uint32_t set = cache_set(cache, address), rank = cache_rank(cache, set, address);
    return rank < cache->ways ? cache_line(cache, set, cache->tags[set * cache->ways + rank])
                              : NULL;
}

/* As cache_find, and makes the line the most recently used. */
static inline struct line *cache_use(struct cache *cache, uint64_t address)
{
    uint32_t set = cache_set(cache, address), rank = cache_rank(cache, set, address);
    return rank < cache->ways
               ? cache_promote(cache, set, rank, cache->tags[set * cache->ways + rank])
               : NULL;
}

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes, uint32_t ways);

/* Gives the address a way in its set. The result still holds the line that it displaces, for the
 * caller to write back if it is dirty, and then to fill in. */
struct line *cache_claim(struct cache *cache, uint64_t address);

/* The line must not be dirty. */
void cache_drop(struct cache *cache, const struct line *line);

/* Shows every line to `visit`, and drops those for which it returns true; all if it is NULL. */
void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context);

/* Copies the bytes of a line that the mask selects. */
void line_merge(uint8_t *to, const uint8_t *from, uint64_t mask);

#endif
