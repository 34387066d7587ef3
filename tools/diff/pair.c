/* Two finished jobs on the same inputs: binaries from any compiler, or one source on two chips. */
#include "tools/diff/locate.h"
#include "tools/diff/new_finding.h"
#include "tools/diff/wave_order.h"

static struct sites differences(struct arena *arena, const struct diff_run runs[2],
                                uint32_t tolerance)
{
    const struct job_result *a = &runs[0].result, *b = &runs[1].result;
    struct sites sites = results_compare(arena, a, b), beyond = {sites.items, 0, sites.capacity};

    array_foreach (site, &sites) {
        if (scalar_is_integer(&site->scalar) || site_distance(site, a, b) > tolerance)
            beyond.items[beyond.count++] = *site;
    }
    return beyond;
}

static bool run_both(struct arena *arena, const struct diff_subject subjects[2], bool in_order,
                     struct diff_run runs[2], struct error *error)
{
    const struct run_variation variation = {in_order};
    return walk_run_finished(arena, &subjects[0], variation, &runs[0], error) &&
           walk_run_finished(arena, &subjects[1], variation, &runs[1], error);
}

static const char *printed_by(const struct diff_run *run)
{
    return run->result.printed ? run->result.printed : "";
}

static bool print_alike(const struct diff_run runs[2])
{
    return !strcmp(printed_by(&runs[0]), printed_by(&runs[1]));
}

/* The first line of printf's output that differs. */
static struct diff_places describe_printed(struct arena *arena, const struct diff_run runs[2])
{
    const char *a = printed_by(&runs[0]), *b = printed_by(&runs[1]);
    size_t start = 0;

    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        start = a[i] == '\n' ? i + 1 : start;
    return (struct diff_places){
        1, "printf", .offset = start,
        .reference = arena_printf(arena, "%.*s", (int)strcspn(a + start, "\n"), a + start),
        .actual = arena_printf(arena, "%.*s", (int)strcspn(b + start, "\n"), b + start)};
}

static void run_observed(void *context, uint32_t side, const struct observer *observer)
{
    const struct diff_subject *subjects = context;
    struct arena arena = {0};
    struct diff_run run;
    struct error ran_before;

    walk_run_finished(&arena, &subjects[side], (struct run_variation){.observer = observer}, &run,
                      &ran_before);
    arena_free(&arena);
}

static void locate_site(struct arena *arena, const struct diff_subject given[2],
                        const struct diff_run runs[2], const struct site *site,
                        struct diff_result *result)
{
    struct diff_subject subjects[2] = {given[0], given[1]};
    const struct diff_places *place = &result->wrong;
    const bool is_drawn = place->is_pixel && subjects[0].job->kind != JOB_COMPUTE;
    const bool is_returned = runs[0].result.returned == &runs[0].result.outputs.items[site->output];
    struct locator locator = {
        run_observed,
        subjects,
        true,
        wrong_word_of(site_bits(site, &runs[0].result), site_bits(site, &runs[1].result),
                      site->scalar.bits),
        is_drawn      ? LANE_AT_PIXEL
        : is_returned ? LANE_GIVEN
                      : LANE_UNKNOWN,
        place->x,
        place->y,
        .lane = is_returned ? site->offset / runs[0].result.returned->type->size : 0,
        .program = subjects[1].job->input.program};

    for (uint32_t side = 0; is_drawn && side < 2; side++)
        subjects[side].options.region = tile_around(place->x, place->y);
    if (is_drawn || MAX(runs[0].instructions, runs[1].instructions) <= MAX_LOCATED_INSTRUCTIONS)
        result->instruction = locate_instruction(arena, &locator);
}

/* A difference is none if the reference depends on the order of waves there, and if it goes away
 * when the waves of both run in one order. */
static bool judge_outputs(struct arena *arena, const struct diff_subject subjects[2],
                          const struct diff_run runs[2], uint32_t tolerance,
                          struct diff_result *result, struct error *error)
{
    const struct job_result *a = &runs[0].result, *b = &runs[1].result;
    struct sites wrong = differences(arena, runs, tolerance), excused = {0};
    struct order_study study = {arena, &subjects[0]};
    struct diff_run in_order[2];

    if (!result->finding && (wrong.count || !print_alike(runs))) {
        if (!run_both(arena, subjects, true, in_order, error))
            return false;
        bool agree = !in_order[0].fault && !in_order[1].fault &&
                     !differences(arena, in_order, tolerance).count;
        if (agree && !order_excuse(&study, a, b, &wrong, &excused, error))
            return false;
        if (!wrong.count && !print_alike(in_order))
            result->wrong = describe_printed(arena, in_order);
    }
    if (wrong.count) {
        result->wrong = sites_describe(arena, &wrong, a, b);
        locate_site(arena, subjects, runs, wrong.items, result);
        result->lacks_type = tolerance && !a->outputs.items[wrong.items->output].type;
    }
    result->order_dependent = sites_describe(arena, &excused, a, b);
    return true;
}

/* Runs the subject with its waves in order, as usual and then with another approximation. */
static bool run_leaning(struct arena *arena, struct diff_subject subject, enum approximation way,
                        struct diff_run runs[2], struct error *error)
{
    struct diff_subject subjects[2] = {subject, subject};

    subjects[1].settings.gpu.approximation = way;
    subjects[1].settings.has_approximation = true;
    return run_both(arena, subjects, true, runs, error);
}

/* Looks for results that depend on how the approximate instructions round, where the reference's
 * do not. */
static bool judge_approximation(struct arena *arena, const struct diff_subject subjects[2],
                                enum approximation way, uint32_t tolerance,
                                struct diff_result *result, struct error *error)
{
    struct diff_run actual[2], reference[2];
    struct sites wrong = {0};

    if (!run_leaning(arena, subjects[1], way, actual, error))
        return false;
    if (actual[0].fault || (!actual[1].fault && !differences(arena, actual, tolerance).count))
        return true;
    if (!run_leaning(arena, subjects[0], way, reference, error))
        return false;
    if (reference[0].fault || reference[1].fault)
        return true;
    result->fault = actual[1].fault;
    const struct sites moved = result->fault ? wrong : differences(arena, actual, tolerance);
    array_foreach (site, &moved) {
        if (!site_distance(site, &reference[0].result, &reference[1].result))
            array_push(arena, &wrong, *site);
    }
    if (wrong.count)
        result->wrong = sites_describe(arena, &wrong, &reference[1].result, &actual[1].result);
    if (wrong.count || result->fault)
        result->approximation = way;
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
    return runs[0].result.outputs.count || *printed_by(&runs[0]) ||
           fail(error, STATUS_BAD_INPUT, "%s has no buffer or image to compare", first);
}

bool diff_pair(struct arena *arena, const struct diff_subject given[2], uint32_t tolerance,
               struct diff_result *result, struct error *error)
{
    struct diff_subject subjects[2] = {given[0], given[1]};
    struct diff_run runs[2];

    /* Both must get the same data, and a binary does not say what its source declared. */
    subjects[0].options.comparison = subjects[1].options.comparison =
        given[0].job->input.program || given[1].job->input.program ? COMPARISON_UNDECLARED
                                                                   : COMPARISON_DECLARED;
    *result = (struct diff_result){0};
    if (!run_both(arena, subjects, false, runs, error) || !check_comparable(subjects, runs, error))
        return false;
    array_foreach (own, &runs[0].findings)
        array_push(arena, &result->own_findings, own->finding);
    result->fault = runs[1].fault;
    result->finding =
        first_new_finding(&runs[1].findings, &runs[0].findings,
                          !strcmp(given[0].job->input.path, given[1].job->input.path));
    if (!result->fault && !judge_outputs(arena, subjects, runs, tolerance, result, error))
        return false;
    for (enum approximation way = APPROX_DOWN; way <= APPROX_UP; way++) {
        const bool is_open = !result->fault && !result->finding && !result->wrong.count &&
                             !given[1].settings.has_approximation;
        if (is_open && !judge_approximation(arena, subjects, way, tolerance, result, error))
            return false;
    }

    result->verdict = result->fault         ? DIFF_FAULT
                      : result->finding     ? DIFF_FINDING
                      : result->wrong.count ? DIFF_VALUES
                                            : DIFF_SAME;
    if (result->verdict != DIFF_SAME)
        results_picture(arena, &runs[0].result, &runs[1].result, result);
    return true;
}
