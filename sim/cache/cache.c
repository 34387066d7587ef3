/* Invalidation. Emptying a cache takes time in proportion to what it holds. */
#include "sim/cache/cache.h"

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes)
{
    const uint32_t sets = bytes / CACHE_LINE_BYTES / WAYS;

    *cache = (struct cache){arena_array(arena, struct cache_set, sets), sets - 1};
}

/* The way goes last, to be claimed first. */
void cache_drop(struct cache *cache, struct line *line)
{
    const uint32_t set = line_index(cache, line) / WAYS, way = line_index(cache, line) % WAYS;

    cache->recency[set] =
        (uint16_t)((cache->recency[set] | RECENCY_COLUMN << way) & ~(RECENCY_ROW << WAYS * way));
    cache->sets[set].keys[way] = 0;
    *line = (struct line){0};
}

/* From the most recently used. Returns whether any line is left. */
static bool sweep_set(struct cache *cache, uint32_t number,
                      bool (*visit)(void *context, struct line *line), void *context)
{
    struct cache_set *set = &cache->sets[number];
    struct line *by_rank[WAYS] = {0};
    bool keeps_any = false;

    for (uint32_t way = 0; way < WAYS; way++) {
        if (set->keys[way])
            by_rank[count_bits(cache->recency[number] >> WAYS * way & RECENCY_ROW)] =
                &set->lines[way];
    }
    for (uint32_t rank = WAYS; rank--;) {
        if (by_rank[rank] && visit(context, by_rank[rank]))
            cache_drop(cache, by_rank[rank]);
        else
            keeps_any |= by_rank[rank] != NULL;
    }
    return keeps_any;
}

void cache_sweep(struct cache *cache, bool (*visit)(void *context, struct line *line),
                 void *context)
{
    for (uint32_t word = 0; word < COUNT_OF(cache->used_sets); word++) {
        foreach_bit (bit, cache->used_sets[word]) {
            const uint32_t number = word * 64 + (uint32_t)bit;
            if (visit && sweep_set(cache, number, visit, context))
                continue;
            cache->sets[number] = (struct cache_set){0};
            cache->used_sets[word] &= ~(UINT64_C(1) << bit);
        }
    }
}
