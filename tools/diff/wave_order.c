/* Runs the reference in one order after another, for as long as that explains more. */
#include "tools/diff/wave_order.h"

#include "util/random.h"

enum { PATIENCE = 14, MAX_ORDERS = 40 };

/* The first run is in order. After it the two engines take turns, each with every seed; the
 * interpreter is the same in both, so it gets a new seed each time. */
static bool add_run(struct order_study *study, struct error *error)
{
    const uint32_t index = study->runs.count;
    const struct run_variation variation = {.in_order = index % 2 == 0,
                                            .order_seed = study->walk ? index : index / 2};
    struct diff_run run;

    if (study->walk ? !walk_run_stage(study->arena, study->walk, 0, variation, &run, error)
                    : !walk_run_finished(study->arena, study->subject, variation, &run, error))
        return false;
    array_push(study->arena, &study->runs, run);
    return true;
}

/* A float sum whose rounding depends on the order may not lose whole terms. */
static bool explains(const struct order_study *study, const struct job_result *other,
                     const struct site *site, uint64_t distance)
{
    uint64_t moved = site_distance(site, &study->runs.items[0].result, other);

    if (scalar_is_float(&site->scalar) && site->scalar.bits >= 32 && moved <= ROUNDING_ULPS)
        return moved && distance <= 4 * ROUNDING_ULPS;
    return moved;
}

/* A few orders cannot make every wave the first. So an output that depends on the order may also
 * have the expected numbers in other places. */
static void excuse_permutations(const struct job_result *expected, const struct job_result *actual,
                                const struct sites *sites, bool *is_excused)
{
    for (uint32_t first = 0, end = 0; first < sites->count; first = end) {
        uint64_t balance = 0;
        bool depends = false;
        for (; end < sites->count && sites->items[end].output == sites->items[first].output;
             end++) {
            balance += random_next(&(struct random){site_bits(&sites->items[end], expected)}) -
                       random_next(&(struct random){site_bits(&sites->items[end], actual)});
            depends |= is_excused[end];
        }
        for (uint32_t i = first; i < end; i++)
            is_excused[i] |= depends && !balance;
    }
}

/* How many numbers of the output this run moves, and no other run does. */
static uint32_t count_own_moves(const struct order_study *study, uint32_t run, uint32_t output)
{
    const struct job_result *in_order = &study->runs.items[0].result;
    struct arena arena = {0};
    const struct sites moved = results_compare(&arena, in_order, &study->runs.items[run].result);
    uint32_t count = 0;

    array_foreach (site, &moved) {
        bool is_own = site->output == output &&
                      explains(study, &study->runs.items[run].result, site, UINT64_MAX);
        for (uint32_t other = 1; is_own && other < study->runs.count; other++)
            is_own = other == run || study->runs.items[other].fault ||
                     !site_distance(site, in_order, &study->runs.items[other].result);
        count += is_own;
    }
    arena_free(&arena);
    return count;
}

/* Where only the first few waves win, as in a list of limited length, each order moves numbers that
 * no other does, and no sample can show them all. Returns how many one more order may move. */
static uint32_t unseen_moves(const struct order_study *study, uint32_t output)
{
    enum { LEAST_ORDERS = 3 };
    uint32_t orders = 0, most = 0;

    for (uint32_t run = 1; run < study->runs.count; run++) {
        const uint32_t own = study->runs.items[run].fault ? 0 : count_own_moves(study, run, output);
        orders += own > 0;
        most = MAX(most, own);
    }
    return orders >= LEAST_ORDERS ? 2 * most : 0;
}

static void excuse_unseen(const struct order_study *study, const struct sites *sites,
                          bool *is_excused)
{
    for (uint32_t first = 0, end = 0; first < sites->count; first = end) {
        const uint32_t output = sites->items[first].output;
        uint32_t left = 0;
        for (; end < sites->count && sites->items[end].output == output; end++)
            left += !is_excused[end];
        if (left && left <= unseen_moves(study, output))
            memset(is_excused + first, true, end - first);
    }
}

bool order_excuse(struct order_study *study, const struct job_result *expected,
                  const struct job_result *actual, struct sites *sites, struct sites *excused,
                  struct error *error)
{
    bool *is_excused = arena_array(study->arena, bool, sites->count);
    uint32_t left = sites->count;

    /* Once the order is known to matter, every one is tried. */
    for (uint32_t round = 0; left && round < (left < sites->count ? MAX_ORDERS : PATIENCE);
         round++) {
        if (round == study->runs.count && !add_run(study, error))
            return false;
        const struct diff_run *run = &study->runs.items[round];
        for (uint32_t i = 0; i < sites->count && !run->fault && !study->runs.items->fault; i++) {
            const struct site *site = &sites->items[i];
            if (is_excused[i] ||
                !explains(study, &run->result, site, site_distance(site, expected, actual)))
                continue;
            is_excused[i] = true;
            left--;
        }
    }
    excuse_permutations(expected, actual, sites, is_excused);
    if (left && !study->runs.items->fault)
        excuse_unseen(study, sites, is_excused);

    const struct sites all = *sites;
    sites->count = 0;
    for (uint32_t i = 0; i < all.count; i++)
        array_push(study->arena, is_excused[i] ? excused : sites, all.items[i]);
    return true;
}
