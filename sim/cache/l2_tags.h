/* L2's tags: 16 ways with LRU replacement. A set's own few bytes are enough to tell most misses,
 * and to replace a clean line, so that a stream seldom waits for the host's memory. */
#ifndef SIM_CACHE_L2_TAGS_H
#define SIM_CACHE_L2_TAGS_H

#include "sim/cache/dram.h"
#include "sim/cache/line.h"
#include "util/tags.h"

enum { L2_WAYS = 16, WAY_BITS = 4 };

struct l2_set {
    uint8_t marks[L2_WAYS]; /* some bits of each way's address */
    uint64_t order;         /* WAY_BITS for each way's number: the valid ones first, by last use */
    /* A bit for each way. */
    uint16_t valid, dirty;
    uint16_t all_dirty;
    uint16_t fetched; /* DRAM was read, which a write does not need */
};

struct l2_line {
    uint64_t address;
    uint64_t arrival; /* the cycle from which the data can be read */
};

struct l2_tags {
    uint32_t set_count, mark_shift;
    struct l2_set *sets;
    /* By way, then set, so that neighbours in memory are neighbours here. */
    struct l2_line *lines;
    uint64_t *dirty_bytes; /* of a line that is dirty in part */
    uint64_t *used_sets;   /* a bit for each that may hold something */
};

/* Where a line is, or would be. */
struct l2_place {
    uint32_t set, way;
};

/* The hash works at the grain at which slices take turns. */
INLINE uint32_t l2_set_number(const struct l2_tags *tags, uint64_t address)
{
    const uint64_t plain = INTERLEAVE_BYTES / CACHE_LINE_BYTES - 1;
    const uint64_t number = (line_hash(address) & ~plain) | (address / CACHE_LINE_BYTES & plain);

    return (uint32_t)(tags->set_count & (tags->set_count - 1) ? number % tags->set_count
                                                              : number & (tags->set_count - 1));
}

INLINE uint8_t l2_mark(const struct l2_tags *tags, uint64_t address)
{
    return (uint8_t)(line_hash(address) >> tags->mark_shift);
}

INLINE uint32_t l2_index(const struct l2_tags *tags, struct l2_place place)
{
    return place.way * tags->set_count + place.set;
}

/* The way is L2_WAYS on a miss. */
INLINE struct l2_place l2_find_in(const struct l2_tags *tags, uint32_t number, uint8_t mark,
                                  uint64_t address)
{
    const struct l2_set *set = &tags->sets[number];

    foreach_bit (way, match_16_bytes(set->marks, mark) & set->valid) {
        const struct l2_place place = {number, (uint32_t)way};
        if (tags->lines[l2_index(tags, place)].address == address)
            return place;
    }
    return (struct l2_place){number, L2_WAYS};
}

INLINE struct l2_place l2_find(const struct l2_tags *tags, uint64_t address)
{
    return l2_find_in(tags, l2_set_number(tags, address), l2_mark(tags, address), address);
}

/* Makes the way the most recently used. */
INLINE void l2_promote(struct l2_set *set, uint32_t way)
{
    const uint64_t ones = UINT64_MAX / (L2_WAYS - 1), order = set->order;
    const uint64_t others = order ^ way * ones;
    /* The lowest digit of `others` that is zero borrows, and so sets its top bit. */
    const uint64_t zeros = (others - ones) & ~others & ones << (WAY_BITS - 1);
    const uint64_t moving = zeros ^ (zeros - 1);

    set->order = (order & ~moving) | (order << WAY_BITS & moving) | way;
}

INLINE uint32_t l2_victim(const struct l2_set *set)
{
    return (uint32_t)(set->order >> WAY_BITS * (L2_WAYS - 1));
}

/* Puts the address in place of its set's victim, which must not be dirty. */
INLINE void l2_claim(const struct l2_tags *tags, uint32_t number, uint8_t mark, uint64_t address)
{
    struct l2_set *set = &tags->sets[number];
    const uint32_t way = l2_victim(set);

    if (!set->valid)
        tags->used_sets[number / 64] |= UINT64_C(1) << number % 64;
    set->order = set->order << WAY_BITS | way;
    set->valid |= 1u << way;
    set->fetched &= ~(1u << way);
    set->marks[way] = mark;
    tags->lines[l2_index(tags, (struct l2_place){number, way})] = (struct l2_line){address};
    /* The next victim's has had the longest time to leave the host's caches. */
    __builtin_prefetch(&tags->lines[l2_index(tags, (struct l2_place){number, l2_victim(set)})], 0,
                       1);
}

static inline void l2_tags_init(struct l2_tags *tags, struct arena *arena, uint32_t bytes)
{
    const uint32_t lines = bytes / CACHE_LINE_BYTES, sets = lines / L2_WAYS;

    *tags = (struct l2_tags){
        .set_count = sets,
        .mark_shift = highest_bit(sets),
        .sets = arena_array(arena, struct l2_set, sets),
        .lines = arena_array(arena, struct l2_line, lines),
        .dirty_bytes = arena_array(arena, uint64_t, lines),
        .used_sets = arena_array(arena, uint64_t, divide_up(sets, 64)),
    };
    for (uint32_t set = 0; set < sets; set++)
        tags->sets[set].order = UINT64_C(0xfedcba9876543210);
}

#endif
