/* The hunt for the first pass that changes a job's result. It compares the ends of each shader's
 * stages, halves every stretch whose ends differ, and judges neighbours. */
#include "tools/diff/change.h"
#include "tools/diff/stages.h"
#include "tools/diff/tolerance.h"
#include "tools/report.h"

/* For EFFORT_FITTED, in instructions that waves of the finished code execute. */
enum {
    THOROUGH_BUDGET = 1000000, /* over all stages */
    PIXEL_BUDGET = 250000,     /* in one stage */
    BYTES_PER_INSTRUCTION = 8, /* what outputs cost to set up and compare */
    MAX_BAND_STRIDE = 15,
};

/* Perturbed runs go on until every difference is explained, or so many in a row explain none. */
enum { EXACT_PATIENCE = 4, INEXACT_PATIENCE = 12, MAX_ROUNDS = 48 };

/* Fusing or reassociating can cost more than an ulp, so later rounds move further. */
static const uint8_t ulps_by_round[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 16};

/* A shader can have these as it is written. The other kinds are always the compiler's. */
enum {
    AUTHORS_FINDINGS = 1 << FINDING_STALE_READ | 1 << FINDING_LDS_RACE |
                       1 << FINDING_UNDEFINED_VALUE | 1 << FINDING_MISALIGNED_ATOMIC,
};

/* The two are the same for a stage of the IR. */
struct stage_runs {
    struct diff_run in_order, accurate;
    bool done;
};

struct hunt {
    struct arena *arena; /* the result's */
    struct arena scratch;
    const struct diff_walk *walk;
    struct diff_result *result;
    struct error *error;

    bool every_stage;
    struct stage_runs *runs; /* by stage */
    uint32_t own_kinds;      /* of finding, in the shader whose turn it is */
};

/* Searching goes on while functions return true: false means a verdict or an error. */

static bool run_varied(struct hunt *hunt, struct arena *arena, uint32_t stage,
                       struct run_variation variation, struct diff_run *run)
{
    variation.band_stride = hunt->result->band_stride;
    return walk_run_stage(arena, hunt->walk, stage, variation, run, hunt->error);
}

/* The run in order comes first: it finds an endless loop long before thousands of waves would. */
static const struct diff_run *run_once(struct hunt *hunt, uint32_t stage)
{
    struct stage_runs *runs = &hunt->runs[stage];

    if (runs->done)
        return &runs->accurate;
    runs->done = true;
    hunt->result->stages_run++;
    if (!run_varied(hunt, &hunt->scratch, stage, (struct run_variation){.in_order = true},
                    &runs->in_order))
        return NULL;
    runs->accurate = runs->in_order;
    if (hunt->walk->stages.items[stage].is_machine && !runs->in_order.fault &&
        !run_varied(hunt, &hunt->scratch, stage, (struct run_variation){0}, &runs->accurate))
        return NULL;
    return &runs->accurate;
}

static const struct finding *new_finding(const struct hunt *hunt, const struct diff_run *run)
{
    array_foreach (finding, &run->findings) {
        if (!get_bit(hunt->own_kinds, finding->kind))
            return finding;
    }
    return NULL;
}

/* The first machine stage is the first that the checkers see. */
static void take_own_findings(struct hunt *hunt, const struct diff_run *run)
{
    array_foreach (finding, &run->findings) {
        if (!get_bit(AUTHORS_FINDINGS & ~hunt->own_kinds, finding->kind))
            continue;
        hunt->own_kinds |= 1U << finding->kind;
        array_push(hunt->arena, &hunt->result->own_findings, finding_copy(hunt->arena, finding));
    }
}

/* Keeps the larger of the two sets of places. */
static void note_places(struct hunt *hunt, struct diff_places *places, const struct sites *sites,
                        const struct job_result *before, const struct job_result *after)
{
    struct diff_places found = sites_describe(hunt->arena, sites, before, after);

    if (found.count > places->count) {
        *places = found;
        places->output = arena_strdup(hunt->arena, found.output);
    }
}

static void note_all_differences(struct hunt *hunt, struct diff_places *places,
                                 const struct job_result *before, const struct job_result *after)
{
    struct arena arena = {0};
    struct sites sites = results_compare(&arena, before, after);

    note_places(hunt, places, &sites, before, after);
    arena_free(&arena);
}

/* The pictures show every pixel, even if only some were judged. */
static bool illustrate(struct hunt *hunt, uint32_t stage)
{
    struct diff_run before = hunt->runs[stage - 1].accurate, after = hunt->runs[stage].accurate;

    if (hunt->result->band_stride > 1 &&
        (!diff_run_stage(&hunt->scratch, hunt->walk, stage - 1, &before, hunt->error) ||
         (!after.fault && !diff_run_stage(&hunt->scratch, hunt->walk, stage, &after, hunt->error))))
        return false;
    if (!before.fault)
        results_picture(hunt->arena, &before.result, &after.result, hunt->result);
    return true;
}

static bool blame(struct hunt *hunt, uint32_t stage, enum diff_verdict verdict)
{
    struct diff_result *result = hunt->result;

    result->before = diff_stage_text(hunt->arena, hunt->walk, stage - 1, hunt->error);
    result->after = diff_stage_text(hunt->arena, hunt->walk, stage, hunt->error);
    if (!result->before || !result->after || !illustrate(hunt, stage))
        return false;
    result->change = change_describe(hunt->arena, result->before, result->after);
    result->verdict = verdict;
    result->stage = stage;
    result->first_bad_pass = hunt->walk->stages.items[stage].pass;
    result->shader_name = arena_strdup(hunt->arena, hunt->walk->stages.items[stage].shader_name);
    return false;
}

static bool perturb(struct hunt *hunt, struct spread *spread, enum side side, uint32_t stage,
                    struct ir_perturbation perturbation)
{
    struct arena arena = {0};
    struct diff_run run;
    bool ran =
        run_varied(hunt, &arena, stage, (struct run_variation){.perturbation = perturbation}, &run);

    if (ran && !run.fault)
        spread_widen(spread, side, &run.result);
    arena_free(&arena);
    return ran;
}

/* Machine code cannot be perturbed, so the last stage of the IR speaks for it. */
static bool measure_spread(struct hunt *hunt, struct spread *spread, uint32_t stage)
{
    const struct diff_stage *stages = hunt->walk->stages.items;
    uint32_t patience = spread->is_exact ? EXACT_PATIENCE : INEXACT_PATIENCE;
    uint32_t before = stage - 1, idle = 0;

    while (stages[before].is_machine)
        before--;
    for (uint32_t round = 0; round < MAX_ROUNDS && idle < patience && spread->unexplained;
         round++) {
        uint32_t ulps = ulps_by_round[MIN(round, COUNT_OF(ulps_by_round) - 1)];
        struct ir_perturbation perturbation = {1 + round, spread->is_exact ? 0 : ulps};
        uint32_t unexplained = spread->unexplained;
        if (!perturb(hunt, spread, BEFORE, before, perturbation))
            return false;
        perturbation.seed += MAX_ROUNDS;
        if (spread->unexplained && !stages[stage].is_machine &&
            !perturb(hunt, spread, AFTER, stage, perturbation))
            return false;
        idle = spread->unexplained < unexplained ? 0 : idle + 1;
    }
    return true;
}

/* New code means new timing, so the numbers that count are those from waves that run in order. */
static bool judge_numbers(struct hunt *hunt, uint32_t stage)
{
    const struct job_result *before = &hunt->runs[stage - 1].in_order.result;
    const struct job_result *after = &hunt->runs[stage].in_order.result;
    struct diff_result *result = hunt->result;
    bool is_exact = hunt->walk->stages.items[stage].is_exact;
    struct arena arena = {0};
    struct spread spread = spread_start(&arena, before, after, is_exact);
    struct sites wrong = {0}, unstable = {0};
    bool measured = measure_spread(hunt, &spread, stage);

    note_all_differences(hunt, &result->order_dependent, after, &hunt->runs[stage].accurate.result);
    spread_sort(&spread, &wrong, &unstable);
    note_places(hunt, &result->wrong, &wrong, before, after);
    note_places(hunt, is_exact ? &result->unspecified : &result->ill_conditioned, &unstable, before,
                after);
    arena_free(&arena);
    return measured && (!wrong.count || blame(hunt, stage, DIFF_VALUES));
}

static bool judge(struct hunt *hunt, uint32_t stage)
{
    const struct diff_stage *stages = hunt->walk->stages.items;
    const struct diff_run *before = &hunt->runs[stage - 1].accurate;
    const struct diff_run *after = &hunt->runs[stage].accurate;
    struct diff_result *result = hunt->result;

    if (!stages[stage - 1].is_machine)
        take_own_findings(hunt, after);
    const struct finding *finding = new_finding(hunt, after);
    if (finding) {
        struct finding copy = finding_copy(hunt->arena, finding);
        result->finding = arena_copy(hunt->arena, &copy, sizeof copy);
    }
    if (after->fault) {
        result->fault = arena_strdup(hunt->arena, after->fault);
        return blame(hunt, stage, DIFF_FAULT);
    }
    if (finding) {
        note_all_differences(hunt, &result->wrong, &before->result, &after->result);
        return blame(hunt, stage, DIFF_FINDING);
    }
    return judge_numbers(hunt, stage);
}

/* Results usually change at an inexact pass, so the stretch is cut beside one if it has any. */
static uint32_t choose_cut(const struct hunt *hunt, uint32_t good, uint32_t last)
{
    if (hunt->every_stage)
        return good + 1;
    for (uint32_t stage = last; stage > good; stage--) {
        if (!hunt->walk->stages.items[stage].is_exact)
            return stage == last ? stage - 1 : stage;
    }
    return (good + last) / 2;
}

/* Then the passes between two stages that have run are taken to be right. */
static bool ends_agree(const struct hunt *hunt, uint32_t good, uint32_t last)
{
    const struct stage_runs *first = &hunt->runs[good], *second = &hunt->runs[last];

    return !second->accurate.fault && !new_finding(hunt, &second->accurate) &&
           results_equal(&first->in_order.result, &second->in_order.result) &&
           results_equal(&first->accurate.result, &second->accurate.result);
}

/* Stage `good` has run, and has been found right. */
static bool search(struct hunt *hunt, uint32_t good, uint32_t last)
{
    while (good < last) {
        if (last == good + 1)
            return run_once(hunt, last) && judge(hunt, last);
        if (!hunt->every_stage && !run_once(hunt, last))
            return false;
        if (!hunt->every_stage && ends_agree(hunt, good, last))
            return true;
        uint32_t cut = choose_cut(hunt, good, last);
        if (!search(hunt, good, cut))
            return false;
        good = cut;
    }
    return true;
}

static bool search_shader(struct hunt *hunt, uint32_t first, uint32_t last)
{
    const struct diff_run *run = run_once(hunt, first);

    if (run && run->fault)
        return fail(hunt->error, STATUS_FAULT, "before any pass: %s", run->fault);
    hunt->own_kinds = 0;
    return run && search(hunt, first, last);
}

/* An odd stride keeps the bands out of step with patterns whose period is a power of two. */
static bool fit_effort(struct hunt *hunt)
{
    uint32_t count = hunt->walk->stages.count;
    struct diff_run run;

    if (!run_varied(hunt, &hunt->scratch, count - 1, (struct run_variation){.in_order = true},
                    &run))
        return false;
    uint64_t cost = run.instructions;
    array_foreach (output, &run.result.outputs)
        cost += output->bytes.size / BYTES_PER_INSTRUCTION;
    hunt->every_stage = cost * count <= THOROUGH_BUDGET;
    hunt->result->band_stride = MIN(run.pixel_instructions / PIXEL_BUDGET | 1, MAX_BAND_STRIDE);
    return true;
}

static void search_all(struct hunt *hunt, enum diff_effort effort)
{
    const struct diff_walk *walk = hunt->walk;
    uint32_t first = 0;

    hunt->result->stage_count = walk->stages.count;
    hunt->runs = arena_array(&hunt->scratch, struct stage_runs, walk->stages.count);
    hunt->every_stage = effort == EFFORT_THOROUGH;
    if (walk->stages.count && effort == EFFORT_FITTED && !fit_effort(hunt))
        return;
    array_foreach (shader, &walk->shaders) {
        if (!search_shader(hunt, first, first + (*shader)->stages.count - 1))
            return;
        first += (*shader)->stages.count;
    }
}

bool diff_hunt(struct arena *arena, const struct diff_subject *subject, enum diff_effort effort,
               struct diff_result *result, struct error *error)
{
    struct error failure = {0};
    struct hunt hunt = {arena, .result = result, .error = &failure};
    struct diff_subject checked = *subject;

    *result = (struct diff_result){.band_stride = 1};
    checked.settings.gpu.fast = checked.settings.gpu.no_checkers = false;
    hunt.walk = diff_walk_open(&hunt.scratch, &checked, &failure);
    if (hunt.walk)
        search_all(&hunt, effort);
    arena_free(&hunt.scratch);
    if (failure.status)
        *error = failure;
    return !failure.status;
}
