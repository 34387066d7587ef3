/* Replacement and invalidation. Emptying a cache takes time in proportion to what it holds. */
#include "sim/accurate/cache.h"

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes, uint32_t ways)
{
    uint32_t lines = bytes / CACHE_LINE_BYTES;
    *cache = (struct cache){
        .sets = lines / ways,
        .ways = ways,
        .tags = arena_array(arena, uint64_t, lines),
        .lines = arena_array(arena, struct line, lines),
        .used_sets = arena_array(arena, uint64_t, divide_up(lines / ways, 64)),
    };
}

struct line *cache_claim(struct cache *cache, uint64_t address)
{
    const uint32_t set = cache_set(cache, address);
    const uint64_t *tags = &cache->tags[set * cache->ways];
    uint32_t rank = cache->ways - 1;
    uint64_t way = tags[rank] & TAG_WAY;

    if (!tags[rank]) {
        uint64_t used_ways = 0;
        for (rank = 0; tags[rank]; rank++)
            used_ways |= UINT64_C(1) << (tags[rank] & TAG_WAY);
        way = lowest_bit(~used_ways);
        cache->used_sets[set / 64] |= UINT64_C(1) << set % 64;
    }
    return cache_promote(cache, set, rank, address | TAG_VALID | way);
}

void cache_drop(struct cache *cache, const struct line *line)
{
    const uint32_t set = cache_set(cache, line->address);
    uint64_t *tags = &cache->tags[set * cache->ways];

    for (uint32_t rank = cache_rank(cache, set, line->address); rank < cache->ways; rank++)
        tags[rank] = rank + 1 < cache->ways ? tags[rank + 1] : 0;
}

/* Returns whether the set still holds anything. */
static bool sweep_set(struct cache *cache, uint32_t set,
                      bool (*visit)(void *context, struct line *line), void *context)
{
    uint64_t *tags = &cache->tags[set * cache->ways];
    uint32_t kept = 0;

    for (uint32_t rank = 0; rank < cache->ways && tags[rank]; rank++) {
        uint64_t tag = tags[rank];
        tags[rank] = 0;
        if (visit && !visit(context, cache_line(cache, set, tag)))
            tags[kept++] = tag;
    }
    return kept;
}

void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context)
{
    for (uint32_t word = 0; word * 64 < cache->sets; word++) {
        foreach_bit (bit, cache->used_sets[word]) {
            if (!sweep_set(cache, word * 64 + (uint32_t)bit, visit, context))
                cache->used_sets[word] &= ~(UINT64_C(1) << bit);
        }
    }
}

void line_merge(uint8_t *to, const uint8_t *from, uint64_t mask)
{
    if (mask == WHOLE_LINE) {
        memcpy(to, from, CACHE_LINE_BYTES);
        return;
    }
    foreach_bit (byte, mask)
        to[byte] = from[byte];
}
