/* A write leaves the old bytes with every other cache that holds the line. */
#include "sim/accurate/copies.h"

void copies_init(struct copies *copies, struct arena *arena, struct cache *caches, uint32_t count,
                 const struct l2 *l2)
{
    *copies = (struct copies){
        .arena = arena,
        .caches = caches,
        .cache_count = count,
        .l2 = l2,
        .by_cache = arena_array(arena, struct line_copy *, count),
        .holders = arena_array(arena, uint64_t, DATA_CACHE_SETS *MARKS),
    };
}

struct line_copy *copy_of(const struct copies *copies, const struct cache *cache,
                          const struct line *line)
{
    struct line_copy **all = &copies->by_cache[cache - copies->caches];
    if (!*all)
        *all = arena_array(copies->arena, struct line_copy, cache->set_count * cache->ways);
    return *all + (line - cache->lines);
}

void copies_read(const struct copies *copies, const struct cache *cache, const struct line *line,
                 uint8_t bytes[CACHE_LINE_BYTES])
{
    memcpy(bytes, l2_bytes(copies->l2, line->address), CACHE_LINE_BYTES);
    if (line->stale | line->dirty)
        line_merge(bytes, copy_of(copies, cache, line)->bytes, line->stale | line->dirty);
}

static void make_stale(struct copies *copies, const struct trip *trip, const struct cache *cache,
                       struct line *line, uint64_t bytes)
{
    struct line_copy *copy = copy_of(copies, cache, line);

    line_merge(copy->bytes, l2_bytes(copies->l2, line->address),
               bytes & ~(line->stale | line->dirty));
    line->stale |= bytes;
    for (uint32_t dword = 0; dword < COUNT_OF(copy->writers); dword++) {
        if (bytes >> 4 * dword & 0xf)
            copy->writers[dword] =
                (struct writer){trip->op, trip->wave->number, trip->now, trip->cu};
    }
}

void copies_note_write(struct copies *copies, const struct trip *trip, const struct cache *through,
                       uint64_t address, uint64_t bytes)
{
    uint64_t *holders = holders_of(copies, address);
    uint64_t still_holding = 0;

    foreach_bit (bit, *holders) {
        for (uint64_t index = bit; index < copies->cache_count; index += 64) {
            const struct cache *cache = &copies->caches[index];
            if (!cache->sets || !cache_candidates(cache, address))
                continue;
            still_holding |= UINT64_C(1) << bit;
            struct line *line = cache == through ? NULL : cache_find(cache, address);
            if (line)
                make_stale(copies, trip, cache, line, bytes);
        }
    }
    *holders = still_holding;
}
