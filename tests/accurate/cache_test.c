/* The cache's packed tags against a plain list for each set. */
#include "sim/cache/cache.h"
#include "tests/support/test.h"
#include "util/random.h"

enum { MOST_SETS = 4, TRIES = 20000 };

/* From the most recently used. */
struct list {
    uint64_t addresses[MAX_WAYS + 1];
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

static void compare_with_lists(uint32_t sets, uint32_t ways)
{
    struct random random = {sets * ways};
    struct list lists[MOST_SETS] = {0};
    struct cache cache;

    cache_init(&cache, test_arena(), sets * ways * CACHE_LINE_BYTES, ways);
    for (uint32_t i = 0; i < TRIES; i++) {
        /* Lines that are 2^32 apart share their marks. */
        const uint64_t number =
            random_below(&random, sets * ways) + ((uint64_t)random_below(&random, 2) << 32);
        const uint64_t address = number * CACHE_LINE_BYTES;
        struct list *list = &lists[cache_set_number(&cache, address)];
        struct line *line = (i % 2 ? cache_use : cache_use_again)(&cache, address);

        REQUIRE(take_out(list, address) == (line != NULL), "%u sets of %u ways, try %u", sets, ways,
                i);
        if (line && random_below(&random, 8) == 0) {
            cache_drop(&cache, line);
            continue;
        }
        put_first(list, address, ways);
        if (!line)
            *cache_claim(&cache, address) = (struct line){address};
        if (random_below(&random, 1000) == 0) {
            cache_sweep(&cache, NULL, NULL);
            memset(lists, 0, sizeof lists);
        }
    }
}

TEST(the_least_recently_used_line_goes_first)
{
    for (uint32_t sets = 1; sets <= MOST_SETS; sets++) {
        compare_with_lists(sets, 4);
        compare_with_lists(sets, MAX_WAYS);
    }
}
