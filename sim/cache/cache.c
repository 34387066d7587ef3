/* Invalidation. Emptying a cache takes time in proportion to what it holds. */
#include "sim/cache/cache.h"

#define WAYS_IN_ORDER UINT64_C(0xfedcba9876543210)

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes, uint32_t ways)
{
    const uint32_t lines = bytes / CACHE_LINE_BYTES, sets = lines / ways;

    *cache = (struct cache){
        .set_count = sets,
        .ways = ways,
        .sets = arena_array(arena, struct cache_set, sets),
        .lines = arena_array(arena, struct line, lines),
        .used_sets = arena_array(arena, uint64_t, divide_up(sets, 64)),
    };
    for (uint32_t set = 0; set < sets; set++)
        cache->sets[set].order = WAYS_IN_ORDER;
}

/* The way goes last, to be claimed first. */
static void drop_way(const struct cache *cache, struct cache_set *set, uint32_t way)
{
    const uint32_t last = WAY_BITS * (cache->ways - 1);
    set->order = (order_without(set->order, way) & low_mask(last)) | (uint64_t)way << last;
    set->valid &= ~way_flag(way);
}

void cache_drop(struct cache *cache, const struct line *line)
{
    drop_way(cache, &cache->sets[cache_set_number(cache, line->address)],
             cache_way(cache, line->address));
}

static void sweep_set(struct cache *cache, uint32_t number,
                      bool (*visit)(void *context, struct line *line), void *context)
{
    struct cache_set *set = &cache->sets[number];
    uint64_t order = set->order;

    for (uint32_t left = count_bits(set->valid); left; left--, order >>= WAY_BITS) {
        if (visit(context, cache_line(cache, number, order % MAX_WAYS)))
            drop_way(cache, set, order % MAX_WAYS);
    }
}

void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context)
{
    for (uint32_t word = 0; word * 64 < cache->set_count; word++) {
        foreach_bit (bit, cache->used_sets[word]) {
            const uint32_t number = word * 64 + (uint32_t)bit;
            if (visit)
                sweep_set(cache, number, visit, context);
            else
                cache->sets[number].valid = 0;
            if (!cache->sets[number].valid)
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
