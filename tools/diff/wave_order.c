/* Runs the reference in one order after another, for as long as that explains more. */
#include "tools/diff/wave_order.h"

#include "util/random.h"

enum { PATIENCE = 14, MAX_ORDERS = 40 };

/* The first run is in order. After it the two engines take turns, each with every seed. */
static bool add_run(struct order_study *study, struct error *error)
{
    const uint32_t index = study->runs.count;
    const struct run_variation variation = {.in_order = index % 2 == 0, .order_seed = index / 2};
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

bool order_excuse(struct order_study *study, const struct job_result *expected,
                  const struct job_result *actual, struct sites *sites, struct sites *excused,
                  struct error *error)
{
    bool *is_excused = arena_array(study->arena, bool, sites->count);
    uint32_t left = sites->count;

    for (uint32_t round = 0, idle = 0; left && round < MAX_ORDERS && idle++ < PATIENCE; round++) {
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
            idle = 0;
        }
    }
    excuse_permutations(expected, actual, sites, is_excused);

    const struct sites all = *sites;
    sites->count = 0;
    for (uint32_t i = 0; i < all.count; i++)
        array_push(study->arena, is_excused[i] ? excused : sites, all.items[i]);
    return true;
}
