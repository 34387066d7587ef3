/* The hunt for the first pass that changes a job's result. It compares the ends of each shader's
 * stages, halves every stretch whose ends differ, and judges neighbours. So an unbroken chain
 * of comparisons, each of every pixel and word, leads from the source to the finished code. */
#include "tools/diff/change.h"
#include "tools/diff/new_finding.h"
#include "tools/diff/tolerance.h"
#include "tools/diff/wave_order.h"
#include "tools/report.h"

/* For EFFORT_FITTED, in instructions that waves of the finished code execute. */
enum {
    EVERY_STAGE_BUDGET = 4000000, /* over all stages */
    ACCURATE_BUDGET = 1000000,    /* likewise */
    BYTES_PER_INSTRUCTION = 8,    /* what outputs cost to set up and compare */
};

/* Perturbed runs go on until every difference is explained, or so many in a row explain none. */
enum { EXACT_PATIENCE = 4, INEXACT_PATIENCE = 12, MAX_ROUNDS = 48 };

/* Fusing or reassociating can cost more than an ulp, so later rounds move further. */
static const uint8_t ulps_by_round[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 16};

/* A shader can have these as it is written. The other kinds are always the compiler's. */
enum {
    AUTHORS_FINDINGS = 1 << FINDING_STALE_READ | 1 << FINDING_LDS_RACE |
                       1 << FINDING_UNDEFINED_VALUE | 1 << FINDING_MISALIGNED_ATOMIC |
                       1 << FINDING_UNALLOCATED_SCRATCH | 1 << FINDING_UNALLOCATED_LDS |
                       1 << FINDING_UNORDERED_ACCESS,
};

/* The two are the same unless the stage has run in the accurate engine. */
struct stage_runs {
    struct arena arena;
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
    bool is_accurate;        /* machine stages run in that engine too */
    struct stage_runs *runs; /* by stage */
    uint32_t first_stage;    /* of the shader whose turn it is, like the next */
    struct placed_findings own_findings;
    struct order_study orders;
};

/* Searching goes on while functions return true: false means a verdict or an error. */

/* The run in order comes first: it finds an endless loop long before thousands of waves would. */
static const struct diff_run *run_once(struct hunt *hunt, uint32_t stage)
{
    struct stage_runs *runs = &hunt->runs[stage];

    if (runs->done)
        return &runs->accurate;
    runs->done = true;
    hunt->result->stages_run++;
    if (!walk_run_stage(&runs->arena, hunt->walk, stage, (struct run_variation){.in_order = true},
                        &runs->in_order, hunt->error))
        return NULL;
    runs->accurate = runs->in_order;
    if (hunt->is_accurate && hunt->walk->stages.items[stage].is_machine && !runs->in_order.fault &&
        !diff_run_stage(&runs->arena, hunt->walk, stage, &runs->accurate, hunt->error))
        return NULL;
    return &runs->accurate;
}

static const struct finding *new_finding(const struct hunt *hunt, const struct diff_run *run)
{
    return first_new_finding(&run->findings, &hunt->own_findings, true);
}

/* The first machine stage is the first that the checkers see. */
static void take_own_findings(struct hunt *hunt, const struct diff_run *run)
{
    array_foreach (found, &run->findings) {
        if (!get_bit(AUTHORS_FINDINGS, found->finding.kind))
            continue;
        struct finding copy = finding_copy(hunt->arena, &found->finding);
        array_push(&hunt->scratch, &hunt->own_findings, (struct placed_finding){copy, found->line});
        array_push(hunt->arena, &hunt->result->own_findings, copy);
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

static bool blame(struct hunt *hunt, uint32_t stage, enum diff_verdict verdict)
{
    struct diff_result *result = hunt->result;

    result->before = diff_stage_text(hunt->arena, hunt->walk, stage - 1, hunt->error);
    result->after = diff_stage_text(hunt->arena, hunt->walk, stage, hunt->error);
    if (!result->before || !result->after)
        return false;
    results_picture(hunt->arena, &hunt->runs[stage - 1].accurate.result,
                    &hunt->runs[stage].accurate.result, result);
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
    const struct pixel_set pixels = spread_pixels(&arena, spread);
    const struct run_variation variation = {true, .pixels = &pixels, .perturbation = perturbation};
    struct diff_run run;
    bool ran = walk_run_stage(&arena, hunt->walk, stage, variation, &run, hunt->error);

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

/* Some of what a shader leaves open, such as an index beyond an array, no longer shows in later
 * stages. The first run here is not perturbed. */
static bool ask_source(struct hunt *hunt, struct spread *spread)
{
    struct arena arena = {0};
    const struct pixel_set pixels = spread_pixels(&arena, spread);
    struct diff_run runs[1 + EXACT_PATIENCE];
    bool ran = true;

    for (uint32_t i = 0; ran && i < COUNT_OF(runs) && spread->unexplained; i++) {
        const struct run_variation variation = {true, .pixels = &pixels, .perturbation.seed = i};
        ran =
            walk_run_stage(&arena, hunt->walk, hunt->first_stage, variation, &runs[i], hunt->error);
        if (ran && !runs[0].fault && !runs[i].fault)
            spread_excuse_open(spread, &runs[0].result, &runs[i].result);
    }
    arena_free(&arena);
    return ran;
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
    bool measured = measure_spread(hunt, &spread, stage) && ask_source(hunt, &spread);

    spread_sort(&spread, &wrong, &unstable);
    note_places(hunt, &result->wrong, &wrong, before, after);
    note_places(hunt, is_exact ? &result->unspecified : &result->ill_conditioned, &unstable, before,
                after);
    arena_free(&arena);
    return measured && (!wrong.count || blame(hunt, stage, DIFF_VALUES));
}

/* The accurate engine may give other numbers only where the source leaves them to wave order. */
static bool judge_timing(struct hunt *hunt, uint32_t stage)
{
    const struct job_result *in_order = &hunt->runs[stage].in_order.result;
    const struct job_result *accurate = &hunt->runs[stage].accurate.result;
    struct sites wrong = results_compare(&hunt->scratch, in_order, accurate), excused = {0};

    if (!order_excuse(&hunt->orders, in_order, accurate, &wrong, &excused, hunt->error))
        return false;
    note_places(hunt, &hunt->result->order_dependent, &excused, in_order, accurate);
    note_places(hunt, &hunt->result->wrong, &wrong, in_order, accurate);
    return !wrong.count || blame(hunt, stage, DIFF_VALUES);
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
    return judge_numbers(hunt, stage) && judge_timing(hunt, stage);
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

/* Then whatever the passes between them did wrong has been undone. */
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
        arena_free(&hunt->runs[good].arena);
        good = cut;
    }
    return true;
}

/* A shader's first stage is the same job as the last stage of the one before. */
static bool search_shader(struct hunt *hunt, uint32_t first, uint32_t last)
{
    if (first) {
        const struct diff_run *run = &hunt->runs[first - 1].in_order;
        hunt->runs[first] = (struct stage_runs){.in_order = *run, .accurate = *run, .done = true};
        hunt->result->stages_run++;
    }
    const struct diff_run *run = run_once(hunt, first);

    if (run && run->fault)
        return fail(hunt->error, STATUS_FAULT, "before any pass: %s", run->fault);
    hunt->first_stage = first;
    hunt->own_findings.count = 0;
    return run && search(hunt, first, last);
}

/* The finished code always runs in the accurate engine. If that shows nothing that a run in order
 * does not, the earlier stages can do without it. */
static bool fit_effort(struct hunt *hunt, enum diff_effort effort)
{
    const uint32_t count = hunt->walk->stages.count;
    const struct stage_runs *last = &hunt->runs[count - 1];

    hunt->is_accurate = true;
    if (!run_once(hunt, count - 1))
        return false;
    uint64_t cost = last->in_order.instructions;
    array_foreach (output, &last->in_order.result.outputs)
        cost += output->bytes.size / BYTES_PER_INSTRUCTION;
    cost = effort == EFFORT_FITTED ? cost * count : effort == EFFORT_QUICK ? UINT64_MAX : 0;
    hunt->every_stage = cost <= EVERY_STAGE_BUDGET;
    hunt->is_accurate = cost <= ACCURATE_BUDGET || last->accurate.fault ||
                        last->accurate.has_any_finding ||
                        !results_equal(&last->in_order.result, &last->accurate.result);
    return true;
}

static void search_all(struct hunt *hunt, enum diff_effort effort)
{
    const struct diff_walk *walk = hunt->walk;
    uint32_t first = 0;

    hunt->result->stage_count = walk->stages.count;
    hunt->runs = arena_array(&hunt->scratch, struct stage_runs, walk->stages.count);
    hunt->orders = (struct order_study){&hunt->scratch, .walk = walk};
    bool goes_on = walk->stages.count && fit_effort(hunt, effort);
    array_foreach (shader, &walk->shaders) {
        goes_on = goes_on && search_shader(hunt, first, first + (*shader)->stages.count - 1);
        first += (*shader)->stages.count;
    }
    for (uint32_t stage = 0; stage < walk->stages.count; stage++)
        arena_free(&hunt->runs[stage].arena);
}

bool diff_hunt(struct arena *arena, const struct diff_subject *subject, enum diff_effort effort,
               struct diff_result *result, struct error *error)
{
    struct error failure = {0};
    struct hunt hunt = {arena, .result = result, .error = &failure};
    struct diff_subject checked = *subject;

    *result = (struct diff_result){0};
    checked.options.comparison = COMPARISON_DECLARED;
    checked.settings.gpu.fast = checked.settings.gpu.no_checkers = false;
    hunt.walk = diff_walk_open(&hunt.scratch, &checked, &failure);
    if (hunt.walk)
        search_all(&hunt, effort);
    arena_free(&hunt.scratch);
    if (failure.status)
        *error = failure;
    return !failure.status;
}
