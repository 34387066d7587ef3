/* Replacement and invalidation. Emptying a cache takes time in proportion to what it holds. */
#include "sim/accurate/cache.h"

void cache_init(struct cache *cache, struct arena *arena, uint32_t bytes, uint32_t ways)
{
    uint32_t lines = bytes / CACHE_LINE_BYTES;
    *cache = (struct cache){
        .sets = lines / ways,
        .ways = ways,
        .tags = arena_array(arena, struct tag, lines),
        .lines = arena_array(arena, struct line, lines),
        .used_sets = arena_array(arena, uint64_t, divide_up(lines / ways, 64)),
    };
}

struct line *cache_claim(struct cache *cache, uint64_t address)
{
    uint32_t set = cache_set(cache, address);
    struct tag *tags = &cache->tags[set * cache->ways];
    uint32_t victim = 0, oldest = UINT32_MAX;

    for (uint32_t way = 0; way < cache->ways; way++) {
        if (tags[way].last_use < oldest) {
            oldest = tags[way].last_use;
            victim = way;
        }
    }
    tags[victim] = (struct tag){.key = address + 1, .last_use = ++cache->clock};
    cache->used_sets[set / 64] |= UINT64_C(1) << set % 64;

    struct line *line = &cache->lines[victim * cache->sets + set];
    line->way = victim;
    return line;
}

void cache_drop(struct cache *cache, const struct line *line)
{
    cache->tags[cache_set(cache, line->address) * cache->ways + line->way] = (struct tag){0};
}

/* Returns whether the set still holds anything. */
static bool sweep_set(struct cache *cache, uint32_t set,
                      bool (*visit)(void *context, struct line *line), void *context)
{
    bool used = false;
    for (uint32_t way = 0; way < cache->ways; way++) {
        struct tag *tag = &cache->tags[set * cache->ways + way];
        if (tag->key && (!visit || visit(context, &cache->lines[way * cache->sets + set])))
            *tag = (struct tag){0};
        used |= tag->key != 0;
    }
    return used;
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
