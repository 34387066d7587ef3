/* A set-associative array of lines with LRU replacement. Its users supply the policies, and keep
 * what bytes they need. */
#ifndef SIM_CACHE_CACHE_H
#define SIM_CACHE_CACHE_H

#include "sim/memory.h"
#include "util/bits.h"

#define WHOLE_LINE UINT64_MAX

enum { MAX_WAYS = 16, WAY_BITS = 4, MARKS = 256 };

/* Masks have a bit for each byte. */
struct line {
    uint64_t address;
    uint64_t arrival : 56; /* the cycle from which the data can be read */
    bool is_volatile : 1;
    bool fetched : 1; /* in L2: DRAM was read, which a write does not need */
    uint64_t dirty;
    uint64_t stale; /* above L2: what has been written there since the line was read */
};

/* Enough to tell most misses, and to choose a victim, without a look at the lines. */
struct cache_set {
    uint8_t marks __attribute__((vector_size(MAX_WAYS))); /* some bits of each way's address */
    uint64_t valid; /* a way_flag for each way that holds a line */
    uint64_t order; /* WAY_BITS for each way's number: the valid ones first, by their last use */
};

struct cache {
    uint32_t set_count, ways;
    uint64_t plain_bits; /* of a line's number, which go into its set's unhashed */
    struct cache_set *sets;
    struct line *lines;  /* by way, then set, so that neighbours in memory are neighbours here */
    uint64_t *used_sets; /* a bit for each set that may hold something */
};

static inline uint64_t line_address(uint64_t address)
{
    return address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}

/* Addresses from here on are those of lines. */

/* The line's number with its upper bits folded in, so that no power-of-two stride keeps to a few
 * sets. It permutes each aligned block. No source gives the chip's own hash. */
static inline uint64_t line_hash(uint64_t address)
{
    const uint64_t number = address / CACHE_LINE_BYTES, folded = number ^ number >> 6;
    return folded ^ folded >> 13;
}

static inline uint32_t cache_set_number(const struct cache *cache, uint64_t address)
{
    uint64_t number = (line_hash(address) & ~cache->plain_bits) |
                      (address / CACHE_LINE_BYTES & cache->plain_bits);
    return (uint32_t)(is_power_of_two(cache->set_count) ? number & (cache->set_count - 1)
                                                        : number % cache->set_count);
}

static inline uint8_t cache_mark(const struct cache *cache, uint64_t address)
{
    return (uint8_t)(line_hash(address) >> highest_bit(cache->set_count));
}

/* The flags lie as a comparison of marks leaves them: a byte for ways 0 and 8, 1 and 9 and so on.
 */
static inline uint64_t way_flag(uint32_t way)
{
    return UINT64_C(1) << (way % 8 * 8 + way / 8);
}

static inline uint32_t flagged_way(uint32_t bit)
{
    return bit / 8 + bit % 8 * 8;
}

static inline uint32_t cache_victim(const struct cache *cache, uint32_t set)
{
    return (cache->sets[set].order >> WAY_BITS * (cache->ways - 1)) % MAX_WAYS;
}

/* The flags of the ways whose lines have the address's set and mark. */
static inline uint64_t cache_candidates(const struct cache *cache, uint64_t address)
{
    const uint64_t low_bits = UINT64_MAX / UINT8_MAX;
    const struct cache_set *set = &cache->sets[cache_set_number(cache, address)];
    const int8_t equal __attribute__((vector_size(MAX_WAYS))) =
        set->marks == cache_mark(cache, address);
    uint64_t halves[2];

    memcpy(halves, &equal, sizeof halves);
    return ((halves[0] & low_bits) | (halves[1] & low_bits << 1)) & set->valid;
}

static inline struct line *cache_line(const struct cache *cache, uint32_t set, uint32_t way)
{
    return &cache->lines[way * cache->set_count + set];
}

/* MAX_WAYS on a miss. */
INLINE uint32_t cache_way(const struct cache *cache, uint64_t address)
{
    foreach_bit (flag, cache_candidates(cache, address)) {
        uint32_t way = flagged_way((uint32_t)flag);
        if (cache_line(cache, cache_set_number(cache, address), way)->address == address)
            return way;
    }
    return MAX_WAYS;
}

/* The order with the way taken out, and those behind it moved up. */
static inline uint64_t order_without(uint64_t order, uint32_t way)
{
    const uint64_t ones = UINT64_MAX / (MAX_WAYS - 1), others = order ^ way * ones;
    /* The lowest digit of `others` that is zero borrows, and so sets its top bit. */
    const uint64_t zeros = (others - ones) & ~others & ones << (WAY_BITS - 1);
    const uint64_t ahead = ((zeros & -zeros) >> (WAY_BITS - 1)) - 1;
    return (order & ahead) | (order >> WAY_BITS & ~ahead);
}

/* Makes the way the most recently used. */
INLINE struct line *cache_promote(struct cache *cache, uint32_t set, uint32_t way)
{
    cache->sets[set].order = order_without(cache->sets[set].order, way) << WAY_BITS | way;
    return cache_line(cache, set, way);
}

/* NULL on a miss. */
INLINE struct line *cache_find(const struct cache *cache, uint64_t address)
{
    uint32_t way = cache_way(cache, address);
    return way < MAX_WAYS ? cache_line(cache, cache_set_number(cache, address), way) : NULL;
}

/* As cache_find, and makes the line the most recently used. */
INLINE struct line *cache_use(struct cache *cache, uint64_t address)
{
    uint32_t way = cache_way(cache, address);
    return way < MAX_WAYS ? cache_promote(cache, cache_set_number(cache, address), way) : NULL;
}

/* As cache_use, where the line is likely to be the last that its set has used. */
INLINE struct line *cache_use_again(struct cache *cache, uint64_t address)
{
    const uint32_t number = cache_set_number(cache, address);
    const struct cache_set *set = &cache->sets[number];
    struct line *last = cache_line(cache, number, set->order % MAX_WAYS);

    return set->valid && last->address == address ? last : cache_use(cache, address);
}

/* Has the host fetch the line that cache_use or cache_claim would touch. */
INLINE void cache_prefetch(const struct cache *cache, uint64_t address)
{
    const uint32_t number = cache_set_number(cache, address);
    const uint64_t flags = cache_candidates(cache, address);
    const uint32_t way = flags ? flagged_way(lowest_bit(flags)) : cache_victim(cache, number);

    __builtin_prefetch(cache_line(cache, number, way));
}

/* Gives the address a way in its set. The result still holds the line that it displaces, for the
 * caller to write back if it is dirty, and then to fill in. */
INLINE struct line *cache_claim(struct cache *cache, uint64_t address)
{
    const uint32_t number = cache_set_number(cache, address);
    struct cache_set *set = &cache->sets[number];
    const uint32_t way = cache_victim(cache, number);

    if (!set->valid)
        cache->used_sets[number / 64] |= UINT64_C(1) << number % 64;
    set->valid |= way_flag(way);
    set->marks[way] = cache_mark(cache, address);
    return cache_promote(cache, number, way);
}

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes, uint32_t ways);

/* The line must not be dirty. */
void cache_drop(struct cache *cache, const struct line *line);

/* Shows every line to `visit`, and drops those for which it returns true; all if it is NULL. */
void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context);

/* Copies the bytes of a line that the mask selects. */
void line_merge(uint8_t *to, const uint8_t *from, uint64_t mask);

#endif
