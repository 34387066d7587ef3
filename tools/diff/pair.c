/* Two finished jobs on the same inputs: binaries from any compiler, or one source on two chips. */
#include "tools/diff/compare.h"
#include "tools/diff/stages.h"

static const struct finding *finding_of_new_kind(const struct diff_run *run,
                                                 const struct diff_run *reference)
{
    uint32_t known = 0;

    array_foreach (finding, &reference->findings)
        known |= 1U << finding->kind;
    array_foreach (finding, &run->findings) {
        if (!get_bit(known, finding->kind))
            return finding;
    }
    return NULL;
}

static struct diff_places differences(struct arena *arena, const struct diff_run runs[2],
                                      uint32_t tolerance)
{
    const struct job_result *a = &runs[0].result, *b = &runs[1].result;
    struct sites sites = results_compare(arena, a, b), beyond = {sites.items};

    array_foreach (site, &sites) {
        if (site_distance(site, a, b) > tolerance)
            beyond.items[beyond.count++] = *site;
    }
    return sites_describe(arena, &beyond, a, b);
}

static bool run_both(struct arena *arena, const struct diff_subject subjects[2], bool in_order,
                     struct diff_run runs[2], struct error *error)
{
    const struct run_variation variation = {in_order};
    return walk_run_finished(arena, &subjects[0], variation, &runs[0], error) &&
           walk_run_finished(arena, &subjects[1], variation, &runs[1], error);
}

/* A difference that goes away when the waves of both run in one order is none. */
static bool excuse_wave_order(struct arena *arena, const struct diff_subject subjects[2],
                              uint32_t tolerance, struct diff_result *result, struct error *error)
{
    struct diff_run runs[2];

    if (!run_both(arena, subjects, true, runs, error))
        return false;
    if (!runs[0].fault && !runs[1].fault && !differences(arena, runs, tolerance).count) {
        result->order_dependent = result->wrong;
        result->wrong = (struct diff_places){0};
    }
    return true;
}

static bool check_comparable(const struct diff_subject subjects[2], const struct diff_run runs[2],
                             struct error *error)
{
    const char *first = subjects[0].job->input.path, *second = subjects[1].job->input.path;

    if (runs[0].fault)
        return fail(error, STATUS_FAULT, "the reference, %s: %s", first, runs[0].fault);
    if (runs[1].fault)
        return true;
    if (!results_match_in_shape(&runs[0].result, &runs[1].result))
        return fail(error, STATUS_BAD_INPUT, "%s and %s do not have the same buffers and images",
                    first, second);
    return runs[0].result.outputs.count ||
           fail(error, STATUS_BAD_INPUT, "%s has no buffer or image to compare", first);
}

bool diff_pair(struct arena *arena, const struct diff_subject subjects[2], uint32_t tolerance,
               struct diff_result *result, struct error *error)
{
    struct diff_run runs[2];

    *result = (struct diff_result){.band_stride = 1};
    if (!run_both(arena, subjects, false, runs, error) || !check_comparable(subjects, runs, error))
        return false;
    array_foreach (finding, &runs[0].findings)
        array_push(arena, &result->own_findings, *finding);
    result->fault = runs[1].fault;
    result->finding = finding_of_new_kind(&runs[1], &runs[0]);
    if (!result->fault)
        result->wrong = differences(arena, runs, tolerance);
    if (result->wrong.count && !result->finding &&
        !excuse_wave_order(arena, subjects, tolerance, result, error))
        return false;

    result->verdict = result->fault         ? DIFF_FAULT
                      : result->finding     ? DIFF_FINDING
                      : result->wrong.count ? DIFF_VALUES
                                            : DIFF_SAME;
    if (result->verdict != DIFF_SAME)
        results_picture(arena, &runs[0].result, &runs[1].result, result);
    return true;
}
