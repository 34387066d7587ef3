/* The caches' packed tags against a plain list for each set. */
#include "sim/cache/cache.h"
#include "sim/cache/l2_tags.h"
#include "tests/support/test.h"
#include "util/random.h"

enum { MOST_SETS = 4, TRIES = 20000 };

/* From the most recently used. */
struct list {
    uint64_t addresses[L2_WAYS + 1];
    uint32_t count;
};

static bool take_out(struct list *list, uint64_t address)
{
    uint32_t kept = 0, count = list->count;
    for (uint32_t i = 0; i < count; i++)
        if (list->addresses[i] != address)
            list->addresses[kept++] = list->addresses[i];
    list->count = kept;
    return kept < count;
}

static void put_first(struct list *list, uint64_t address, uint32_t ways)
{
    memmove(list->addresses + 1, list->addresses, list->count * sizeof *list->addresses);
    list->addresses[0] = address;
    list->count = MIN(list->count + 1, ways);
}

/* Lines that are 2^32 apart share their marks. */
static uint64_t random_line(struct random *random, uint32_t lines)
{
    const uint64_t number = random_below(random, lines) + ((uint64_t)random_below(random, 2) << 32);
    return number * CACHE_LINE_BYTES;
}

struct sweep {
    const struct cache *cache;
    struct list *lists;
    uint32_t seen[MOST_SETS];
};

/* Drops the odd lines. */
static bool sweep_line(void *context, struct line *line)
{
    struct sweep *sweep = context;
    const uint64_t address = cache_address_of(sweep->cache, line);
    const uint32_t set = cache_set_number(sweep->cache, address);

    CHECK_EQUAL(address, sweep->lists[set].addresses[sweep->seen[set]]);
    if (address & CACHE_LINE_BYTES * WAYS)
        return take_out(&sweep->lists[set], address);
    sweep->seen[set]++;
    return false;
}

static void compare_cache_with_lists(uint32_t sets)
{
    struct random random = {sets};
    struct list lists[MOST_SETS] = {0};
    struct cache cache;

    cache_init(&cache, test_arena(), sets * WAYS * CACHE_LINE_BYTES);
    for (uint32_t i = 0; i < TRIES; i++) {
        const uint64_t address = random_line(&random, sets * WAYS);
        struct list *list = &lists[cache_set_number(&cache, address)];
        struct line *line = cache_use(&cache, address);

        REQUIRE(take_out(list, address) == (line != NULL), "%u sets, try %u", sets, i);
        if (line && random_below(&random, 8) == 0) {
            cache_drop(&cache, line);
            continue;
        }
        put_first(list, address, WAYS);
        if (!line)
            CHECK_EQUAL(cache_address_of(&cache, cache_claim(&cache, address)), address);
        if (random_below(&random, 100) == 0)
            cache_sweep(&cache, sweep_line, &(struct sweep){&cache, lists});
        if (random_below(&random, 1000) == 0) {
            cache_sweep(&cache, NULL, NULL);
            memset(lists, 0, sizeof lists);
        }
    }
}

static void compare_l2_with_lists(uint32_t sets)
{
    struct random random = {sets};
    struct list lists[MOST_SETS] = {0};
    struct l2_tags tags;

    l2_tags_init(&tags, test_arena(), sets * L2_WAYS * CACHE_LINE_BYTES);
    for (uint32_t i = 0; i < TRIES; i++) {
        const uint64_t address = random_line(&random, sets * L2_WAYS);
        const struct l2_place place = l2_find(&tags, address);

        REQUIRE(take_out(&lists[place.set], address) == (place.way < L2_WAYS), "%u sets, try %u",
                sets, i);
        put_first(&lists[place.set], address, L2_WAYS);
        if (place.way < L2_WAYS)
            l2_promote(&tags.sets[place.set], place.way);
        else
            l2_claim(&tags, place.set, l2_mark(&tags, address), address);
    }
}

TEST(the_least_recently_used_line_goes_first)
{
    for (uint32_t sets = 1; sets <= MOST_SETS; sets++) {
        if (is_power_of_two(sets))
            compare_cache_with_lists(sets);
        compare_l2_with_lists(sets);
    }
}
