/* Each number that differs has a range on both sides of the pass, which perturbed runs widen. It is
 * wrong only if the two stay apart. Both sides are perturbed because a rare event, such as a hash
 * that passes a threshold, may happen on either and in none of the other's runs. */
#include "tools/diff/tolerance.h"

#include <float.h>
#include <math.h>

enum { MARGIN = 2 }; /* a few samples understate a range: allow this many widths more */

struct range {
    double low, high; /* empty if there was only NaN */
    bool has_nan, varied;
};

struct suspect {
    struct site site;
    struct range ranges[SIDE_COUNT];
    bool explained;
};

static void include(struct range *range, double number)
{
    range->has_nan |= isnan(number);
    range->low = fmin(range->low, number);
    range->high = fmax(range->high, number);
}

static double width(const struct range *range)
{
    return range->high > range->low ? range->high - range->low : 0;
}

static bool is_explained(const struct spread *spread, const struct suspect *suspect)
{
    const struct range *a = &suspect->ranges[BEFORE], *b = &suspect->ranges[AFTER];
    double margin = MARGIN * (width(a) + width(b));

    if (!a->varied && !b->varied)
        return false;
    /* Without rounding, only an undefined value moves a number, and that may be anything. */
    if ((a->has_nan && b->has_nan) || (spread->is_exact && margin > 0))
        return true;
    return a->low - margin <= b->high && b->low - margin <= a->high;
}

/* Any change can tip a narrow format's rounding, and a denormal may be flushed or not. */
static bool is_negligible(const struct spread *spread, const struct site *site)
{
    const struct job_result *before = spread->plain[BEFORE], *after = spread->plain[AFTER];
    double x = site_number(site, before), y = site_number(site, after);

    if (scalar_is_integer(&site->scalar))
        return false;
    if (site->scalar.bits < 32)
        return site_distance(site, before, after) <= 1 && x != y;
    return site->scalar.bits == 32 && x != y && fabs(x) < FLT_MIN && fabs(y) < FLT_MIN;
}

struct spread spread_start(struct arena *arena, const struct job_result *before,
                           const struct job_result *after, bool is_exact)
{
    struct spread spread = {arena, is_exact, {before, after}};
    struct sites sites = results_compare(arena, before, after);

    array_foreach (site, &sites) {
        if (!is_exact && is_negligible(&spread, site))
            continue;
        struct suspect suspect = {*site, {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}}};
        include(&suspect.ranges[BEFORE], site_number(site, before));
        include(&suspect.ranges[AFTER], site_number(site, after));
        array_push(arena, &spread.suspects, suspect);
    }
    spread.unexplained = spread.suspects.count;
    return spread;
}

struct pixel_set spread_pixels(struct arena *arena, const struct spread *spread)
{
    const struct job_result *result = spread->plain[BEFORE];
    struct pixel_set pixels = {0};

    array_foreach (output, &result->outputs) {
        pixels.width = MAX(pixels.width, output->width);
        pixels.height = MAX(pixels.height, output->height);
    }
    pixels.has = arena_array(arena, bool, (size_t)pixels.width *pixels.height);
    array_foreach (suspect, &spread->suspects) {
        const struct job_output *output = &result->outputs.items[suspect->site.output];
        if (suspect->explained)
            continue;
        if (!pixels.outputs.count || *array_last(&pixels.outputs) != output->name)
            array_push(arena, &pixels.outputs, output->name);
        if (!output->width)
            continue;
        uint64_t texel = suspect->site.offset / output->type->size;
        pixels.has[texel / output->width % output->height * pixels.width + texel % output->width] =
            true;
    }
    return pixels;
}

void spread_widen(struct spread *spread, enum side side, const struct job_result *perturbed)
{
    array_foreach (suspect, &spread->suspects) {
        const struct site *site = &suspect->site;
        if (suspect->explained)
            continue;
        include(&suspect->ranges[side], site_number(site, perturbed));
        suspect->ranges[side].varied |=
            site_bits(site, perturbed) != site_bits(site, spread->plain[side]);
        suspect->explained = is_explained(spread, suspect);
        spread->unexplained -= suspect->explained;
    }
}

void spread_excuse_open(struct spread *spread, const struct job_result *plain,
                        const struct job_result *perturbed)
{
    array_foreach (suspect, &spread->suspects) {
        if (suspect->explained || !site_distance(&suspect->site, plain, perturbed))
            continue;
        suspect->explained = true;
        spread->unexplained--;
    }
}

void spread_sort(const struct spread *spread, struct sites *wrong, struct sites *unstable)
{
    array_foreach (suspect, &spread->suspects) {
        const struct site *site = &suspect->site;
        uint64_t distance = site_distance(site, spread->plain[BEFORE], spread->plain[AFTER]);
        if (!suspect->explained)
            array_push(spread->arena, wrong, *site);
        else if (spread->is_exact || site->scalar.bits < 32 || distance > ROUNDING_ULPS)
            array_push(spread->arena, unstable, *site);
    }
}
