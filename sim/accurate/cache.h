/* A set-associative array of lines with LRU replacement. Its users supply the policies. */
#ifndef SIM_ACCURATE_CACHE_H
#define SIM_ACCURATE_CACHE_H

#include "sim/memory.h"
#include "util/bits.h"

#define WHOLE_LINE UINT64_MAX

/* Masks have a bit for each byte. */
struct line {
    uint64_t address;
    uint64_t arrival; /* the cycle from which the data can be read */
    uint64_t dirty;
    union {
        uint64_t stale; /* above L2: what has been written there since the line was read */
        uint8_t *home;  /* in L2: the line's place in memory */
    };
    uint32_t way;
    bool is_volatile;
    bool fetched; /* in L2: DRAM was read, which a write does not need */
    uint8_t bytes[CACHE_LINE_BYTES];
};

struct cache {
    uint32_t sets, ways;
    uint32_t clock;
    struct tag {
        uint64_t key; /* the line's address + 1; 0 if the way is empty */
        uint32_t last_use;
    } *tags;             /* by set, then way */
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

/* Addresses here are those of whole lines. NULL on a miss. */
static inline struct line *cache_find(const struct cache *cache, uint64_t address)
{
    uint32_t set = cache_set(cache, address);
    const struct tag *tags = &cache->tags[set * cache->ways];
    for (uint32_t way = 0; way < cache->ways; way++)
        if (tags[way].key == address + 1)
            return &cache->lines[way * cache->sets + set];
    return NULL;
}

/* As cache_find, and makes the line the most recently used. */
static inline struct line *cache_use(struct cache *cache, uint64_t address)
{
    uint32_t set = cache_set(cache, address);
    struct tag *tags = &cache->tags[set * cache->ways];
    for (uint32_t way = 0; way < cache->ways; way++) {
        if (tags[way].key == address + 1) {
            tags[way].last_use = ++cache->clock;
            return &cache->lines[way * cache->sets + set];
        }
    }
    return NULL;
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
