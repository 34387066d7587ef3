#include "tools/llvm/hunt.h"

#include <inttypes.h>

#include "tools/diff/locate.h"
#include "tools/llvm/blame.h"
#include "tools/llvm/refine.h"
#include "tools/report.h"
#include "util/process.h"

/* Work is counted in scalars that the interpreter computes, so the same trials run on every host.
 */
enum {
    FILE_WORK = 4000000,
    LEAST_ENTRY_WORK = 40000,
    RUN_WORK = 2000,
    LEAST_TRIALS = 4,
    MOST_TRIALS = 1024,
    THOROUGH_FACTOR = 10,
    MOST_FAILED_TRIALS = 3, /* for which no input is found, while none has been */
};

struct hunter {
    const struct llvm_hunt *hunt;
    struct workshop workshop;
    struct build subject;
    struct build witnesses[MAX_WITNESSES]; /* compiled when they are first needed */
    uint32_t witness_count;
    bool has_witnesses;
    uint64_t entry_work;
    struct diff_result *result;
};

static bool has_given_inputs(const struct hunter *hunter)
{
    const struct job_options *options = &hunter->hunt->options;
    return options->argument_count || options->variable_count || options->grid[0];
}

static bool is_unoptimised(const struct llc *llc)
{
    const char *level = llc_flag(llc, "O");
    return llc_flag(llc, "O0") || (level && *level == '0');
}

static void add_witness(struct hunter *hunter, struct llc llc)
{
    struct error rejected;

    hunter->witness_count +=
        build_compile(&hunter->workshop, &hunter->witnesses[hunter->witness_count], &llc,
                      &hunter->subject.input.module->source, &rejected);
}

/* Another level of optimisation, and the other instruction selector, without the optimisations that
 * the two share. MIR is past both choices. */
static void compile_witnesses(struct hunter *hunter)
{
    struct arena *arena = hunter->workshop.arena;
    const struct llc *llc = &hunter->subject.llc;

    if (hunter->has_witnesses)
        return;
    hunter->has_witnesses = true;
    if (hunter->subject.input.module->source.is_mir) {
        add_witness(hunter, llc_without(arena, llc, "opt-bisect-limit",
                                        (const char *[]){"-opt-bisect-limit=0", NULL}));
        return;
    }
    add_witness(hunter, llc_without(arena, llc, "O",
                                    (const char *[]){is_unoptimised(llc) ? "-O2" : "-O0", NULL}));
    const struct llc plain = llc_without(arena, llc, "O", (const char *[]){"-O0", NULL});
    add_witness(hunter,
                llc_without(arena, &plain, "global-isel",
                            llc_is_global(llc)
                                ? (const char *[]){NULL}
                                : (const char *[]){"-global-isel", "-global-isel-abort=0", NULL}));
}

static enum diff_verdict verdict_of(const struct observed *observed,
                                    const struct judgement *judgement)
{
    return observed->fault          ? DIFF_FAULT
           : judgement->wrong_count ? DIFF_VALUES
           : observed->finding      ? DIFF_FINDING
                                    : DIFF_SAME;
}

enum outcome failure_retry(const struct workshop *workshop, const struct failure *failure,
                           struct build *build)
{
    struct arena arena = {0};
    struct observed observed;
    struct error refusal;
    enum outcome outcome = OUTCOME_UNKNOWN;

    if (build_run(&arena, workshop, build, failure->trial, failure->observed.finding, NULL,
                  &observed, &refusal)) {
        const struct judgement judgement =
            trial_judge(failure->trial, &observed, failure->witnesses, failure->witness_count);
        const enum diff_verdict verdict = verdict_of(&observed, &judgement);
        const bool recurs =
            verdict == failure->verdict &&
            (verdict != DIFF_VALUES || mismatch_recurs(&failure->judgement.first, &observed));
        outcome = verdict == DIFF_SAME ? OUTCOME_RIGHT
                  : recurs             ? OUTCOME_SAME_FAILURE
                                       : OUTCOME_OTHER_FAILURE;
    }
    arena_free(&arena);
    return outcome;
}

/* Those that fault are left out. */
static void hear_witnesses(struct arena *arena, struct hunter *hunter, struct failure *failure)
{
    struct error refusal;

    compile_witnesses(hunter);
    for (uint32_t i = 0; i < hunter->witness_count; i++) {
        struct observed *observed = &failure->witnesses[failure->witness_count];
        if (build_run(arena, &hunter->workshop, &hunter->witnesses[i], failure->trial, false, NULL,
                      observed, &refusal) &&
            !observed->fault)
            failure->witness_count++;
    }
}

/* Whether the interpreter has seen every access, so that a fault is surely the code's. */
static bool vouches_for_accesses(const struct hunter *hunter, const struct machine *machine)
{
    return !machine->is_blind && !machine->has_opaque_access && !machine->has_assembly &&
           !machine->may_fault && !llvm_attribute(machine->entry, "target-features") &&
           !hunter->subject.input.program->imports.count;
}

static bool judge_trial(struct arena *arena, struct hunter *hunter, bool checks,
                        struct failure *failure, struct error *error)
{
    const struct trial *trial = failure->trial;

    if (!build_run(arena, &hunter->workshop, &hunter->subject, trial, checks, NULL,
                   &failure->observed, error))
        return false;
    failure->judgement = trial_judge(trial, &failure->observed, NULL, 0);
    if (failure->judgement.opaque || failure->observed.fault) {
        hear_witnesses(arena, hunter, failure);
        failure->judgement =
            trial_judge(trial, &failure->observed, failure->witnesses, failure->witness_count);
    }
    failure->verdict = verdict_of(&failure->observed, &failure->judgement);
    if (failure->observed.fault && !vouches_for_accesses(hunter, &trial->machine) &&
        (!failure->witness_count || failure->witness_count < hunter->witness_count))
        return fail(error, STATUS_FAULT, "other builds fault too, and the IR does not show why: %s",
                    failure->observed.fault);
    return true;
}

static struct diff_places describe_mismatch(struct arena *arena, const struct failure *failure)
{
    const struct mismatch *first = &failure->judgement.first;
    const struct inputs *inputs = &failure->trial->inputs;
    const struct area *area = &inputs->areas.items[first->area];
    const struct datum *datum = first->stored ? &first->stored->datum : NULL;
    struct diff_places places = {
        failure->judgement.wrong_count, area->name ? area->name : "memory",
        .offset =
            first->offset + (key_place(area->key) == IN_LDS || key_place(area->key) == IN_SCRATCH
                                 ? (uint32_t)area->key
                             : area->name ? 0
                                          : area->key),
        scalar_describe(arena, first->scalar, first->reference),
        scalar_describe(arena, first->scalar, first->actual)};

    array_foreach (pointee, &inputs->pointees) {
        if (area->key + first->offset - pointee->key < UINT64_C(1) << (POINTER_SHIFT - 1)) {
            places.output = pointee->name;
            places.offset = area->key + first->offset - pointee->key;
        }
    }
    places.output = arena_strdup(arena, places.output);
    if (datum && datum->range_kind && datum->low < datum->high && !first->is_by_builds)
        places.reference = arena_printf(arena, "%s, or from %.9g to %.9g", places.reference,
                                        datum->low, datum->high);
    return places;
}

struct rerun {
    const struct workshop *workshop;
    const struct trial *trial;
    struct build *builds[2];
};

static void run_observed(void *context, uint32_t side, const struct observer *observer)
{
    const struct rerun *rerun = context;
    struct arena arena = {0};
    struct observed observed;
    struct error ran_before;

    build_run(&arena, rerun->workshop, rerun->builds[side], rerun->trial, false, observer,
              &observed, &ran_before);
    arena_free(&arena);
}

/* Where no build is right, the IR's own values are the reference. */
static void find_instruction(struct hunter *hunter, const struct failure *failure,
                             struct build *right)
{
    struct arena *arena = hunter->workshop.arena;
    const struct mismatch *first = &failure->judgement.first;
    const uint32_t *group = failure->trial->inputs.group,
                   group_size = group[0] * group[1] * group[2];
    const uint32_t item = first->stored ? first->stored->item : 0,
                   shift = (first->reference ^ first->actual) >> 64 ? 64 : 0;
    struct watch watch = {arena, item};
    struct trial again;
    struct rerun rerun = {&hunter->workshop, failure->trial, {right, &hunter->subject}};
    struct locator locator = {
        run_observed,
        &rerun,
        right,
        wrong_word_of(first->reference >> shift, first->actual >> shift, first->scalar.bits),
        first->stored ? LANE_GIVEN : LANE_UNKNOWN,
        .lane = item % group_size % WAVE_LANES,
        .wave =
            item / group_size * divide_up(group_size, WAVE_LANES) + item % group_size / WAVE_LANES,
        .program = hunter->subject.input.program};

    trial_replay(arena, failure->trial, &hunter->workshop.ir,
                 hunter->workshop.settings.gpu.approximation, &watch, &again);
    array_foreach (input, &watch.inputs)
        array_push(arena, &hunter->result->inputs, *input);
    if (failure->verdict != DIFF_VALUES)
        return;
    locator.wrong.right_words = watch.words.items;
    locator.wrong.right_count = watch.words.count;
    struct diff_instruction *found = locate_instruction(arena, &locator);
    if (found && !found->texts[0] && first->stored)
        found->texts[0] = ll_producer(&hunter->workshop.ir, first->stored->inst)->text;
    hunter->result->instruction = found;
}

/* The installed llc of the same version is likely what the one under test was built from. */
static bool find_stock_llc(const struct hunter *hunter, struct llc *stock)
{
    struct arena *arena = hunter->workshop.arena;
    const char *name = arena_printf(arena, "llc-%u", hunter->subject.llc.version);

    *stock = llc_with(arena, &hunter->subject.llc, (const char *[]){NULL});
    stock->words.items[0] = name;
    return strcmp(name, hunter->subject.llc.words.items[0]) != 0 &&
           process_find_program(arena, name);
}

/* The report names an approximation only if the failure needs it. */
static void settle_approximation(struct hunter *hunter, const struct failure *failure)
{
    struct settings *settings = &hunter->workshop.settings;
    const enum approximation tried = settings->gpu.approximation;

    if (settings->has_approximation || tried == APPROX_NEAREST)
        return;
    settings->gpu.approximation = APPROX_NEAREST;
    if (failure_retry(&hunter->workshop, failure, &hunter->subject) != OUTCOME_SAME_FAILURE)
        hunter->result->approximation = tried;
    settings->gpu.approximation = tried;
}

static void explain(struct hunter *hunter, const struct failure *failure)
{
    const struct workshop *workshop = &hunter->workshop;
    struct arena *arena = workshop->arena;
    struct diff_result *result = hunter->result;
    struct build stock, *right = NULL;
    struct llc stock_llc;
    struct error rejected;

    settle_approximation(hunter, failure);
    result->verdict = failure->verdict;
    result->shader_name = failure->trial->machine.entry->name;
    result->fault = failure->observed.fault ? arena_strdup(arena, failure->observed.fault) : NULL;
    if (failure->observed.finding) {
        const struct finding copy = finding_copy(arena, failure->observed.finding);
        result->finding = arena_copy(arena, &copy, sizeof copy);
    }
    if (failure->verdict == DIFF_VALUES) {
        result->wrong = describe_mismatch(arena, failure);
        result->reference_name =
            failure->judgement.first.is_by_builds ? "other builds" : "the IR, interpreted";
    }
    if (hunter->hunt->skips_blame)
        return;
    if (!hunter->hunt->reference_llc && find_stock_llc(hunter, &stock_llc) &&
        build_compile(workshop, &stock, &stock_llc, &hunter->subject.input.module->source,
                      &rejected) &&
        failure_retry(workshop, failure, &stock) == OUTCOME_RIGHT)
        right = &stock;
    compile_witnesses(hunter);
    for (uint32_t i = 0; i < hunter->witness_count; i++) {
        const enum outcome outcome = failure_retry(workshop, failure, &hunter->witnesses[i]);
        right = !right && outcome == OUTCOME_RIGHT ? &hunter->witnesses[i] : right;
        if (outcome != OUTCOME_UNKNOWN)
            array_push(arena, &result->notes,
                       arena_printf(arena, "%s is %s",
                                    llc_command(arena, &hunter->witnesses[i].llc),
                                    outcome == OUTCOME_RIGHT ? "right" : "wrong too"));
    }
    find_instruction(hunter, failure, right);
    blame_pass(workshop, failure,
               right && (right == &stock || hunter->hunt->reference_llc) ? &right->llc : NULL,
               result);
}

static const char *summarise(struct arena *arena, const struct failure *failure)
{
    if (failure->verdict == DIFF_FAULT)
        return arena_strdup(arena, failure->observed.fault);
    if (failure->verdict == DIFF_FINDING)
        return arena_printf(arena, "%s at %s", finding_info(failure->observed.finding->kind)->name,
                            failure->observed.finding->disassembly);
    const struct diff_places places = describe_mismatch(arena, failure);
    return arena_printf(arena, "byte %" PRIu64 " of %s is %s, not %s", places.offset, places.output,
                        places.actual, places.reference);
}

/* What the entry point's trials have shown, beyond its diff_entry. */
struct tally {
    uint64_t unjudged, work;
    bool is_shared; /* the reference llc was wrong as well */
    struct error obstacle;
};

/* The checkers are slow, so they see the first trials, and then ever fewer. */
static bool is_checked(uint32_t trial)
{
    return trial < 2 || trial == 4 || is_power_of_two(trial - 1);
}

static void try_inputs(struct arena *arena, struct hunter *hunter, const struct trial *trial,
                       struct diff_entry *report, struct tally *tally)
{
    struct failure failure = {trial};

    tally->work += RUN_WORK;
    if (!judge_trial(arena, hunter, hunter->hunt->is_thorough || is_checked(report->trials),
                     &failure, &tally->obstacle))
        return;
    tally->work += (RUN_WORK + failure.observed.instructions / 2 +
                    (uint64_t)trial->inputs.areas.count * RUN_WORK / 32) *
                       (1 + failure.witness_count) -
                   RUN_WORK;
    if (failure.verdict != DIFF_SAME && hunter->hunt->reference_llc &&
        failure_retry(&hunter->workshop, &failure, hunter->witnesses) == OUTCOME_SAME_FAILURE) {
        if (!tally->is_shared)
            array_push(hunter->workshop.arena, &hunter->result->notes,
                       arena_printf(hunter->workshop.arena, "both get %s wrong: %s", report->name,
                                    summarise(arena, &failure)));
        tally->is_shared = true;
        failure.verdict = DIFF_SAME;
    }
    report->trials++;
    report->by_ir += failure.judgement.by_ir;
    report->by_builds += failure.judgement.by_builds;
    tally->unjudged += failure.judgement.unjudged;
    report->verdict = failure.verdict;
    if (failure.verdict == DIFF_SAME)
        return;
    report->reason = summarise(hunter->workshop.arena, &failure);
    if (hunter->result->verdict == DIFF_SAME)
        explain(hunter, &failure);
}

static struct trial_plan plan_for(const struct hunter *hunter, const struct llvm_entry *entry)
{
    const struct job *job = hunter->subject.job;
    const struct target *target = &hunter->workshop.settings.gpu.target;
    struct random random = {hunter->hunt->seed};

    /* An entry point gets the same inputs whatever else is in the file. */
    for (const char *c = entry->name; *c; c++)
        random.state = random_next(&random) + *c;
    return (struct trial_plan){
        {.module = &hunter->workshop.ir,
         .source = job->input.module,
         .entry = entry,
         .kernel = job->kind == JOB_KERNEL ? job->kernel : NULL,
         .target = target,
         .has_linked_code = hunter->workshop.settings.linked_count},
        {random, target, ll_find(&hunter->workshop.ir, entry->name), .image_type = IMAGE_2D}};
}

/* Unless the user chose one, trials take turns with the approximations that the manuals allow. */
static void try_in_turn(struct arena *arena, struct hunter *hunter, const struct trial *trial,
                        struct diff_entry *report, struct tally *tally)
{
    struct settings *settings = &hunter->workshop.settings;

    if (!settings->has_approximation)
        settings->gpu.approximation = report->trials % APPROX_COUNT;
    try_inputs(arena, hunter, trial, report, tally);
}

static void try_made_up(struct hunter *hunter, struct trial_plan *plan, struct diff_entry *report,
                        struct tally *tally)
{
    const uint32_t factor = hunter->hunt->is_thorough ? THOROUGH_FACTOR : 1;
    struct arena arena = {0};
    struct trial trial;

    while (report->verdict == DIFF_SAME && plan->count < MOST_TRIALS * factor &&
           (plan->count < LEAST_TRIALS || plan->work + tally->work < hunter->entry_work * factor) &&
           (report->trials || plan->count < MOST_FAILED_TRIALS)) {
        if (trial_make_up(&arena, plan, &trial))
            try_in_turn(&arena, hunter, &trial, report, tally);
        else
            fail(&tally->obstacle, STATUS_UNSUPPORTED, "%s%s",
                 trial.machine.stop == STOP_UNSUPPORTED ? "" : "undefined for every input tried: ",
                 trial.machine.reason);
    }
    arena_free(&arena);
}

static bool try_given(struct hunter *hunter, const struct trial_plan *plan,
                      struct diff_entry *report, struct tally *tally, struct error *error)
{
    struct arena arena = {0};
    struct trial trial;
    const uint32_t turns = hunter->hunt->settings.has_approximation ? 1 : APPROX_COUNT;
    const bool is_taken = trial_take(&arena, plan, &hunter->hunt->options, &trial, error);

    if (is_taken && trial.machine.stop)
        fail(&tally->obstacle, STATUS_UNSUPPORTED, "%s%s",
             trial.machine.stop == STOP_UNSUPPORTED ? "" : "undefined for this input: ",
             trial.machine.reason);
    else if (is_taken)
        for (uint32_t turn = 0; turn < turns && report->verdict == DIFF_SAME; turn++)
            try_in_turn(&arena, hunter, &trial, report, tally);
    arena_free(&arena);
    return is_taken;
}

static bool try_entry(struct hunter *hunter, const struct llvm_entry *entry, struct error *error)
{
    struct arena *arena = hunter->workshop.arena;
    struct diff_entry report = {entry->name};
    struct tally tally = {0};

    if (entry->refusal) {
        fail(&tally.obstacle, STATUS_UNSUPPORTED, "%s", entry->refusal);
    } else if (build_select(&hunter->workshop, &hunter->subject, entry, &tally.obstacle)) {
        struct trial_plan plan = plan_for(hunter, entry);
        if (!has_given_inputs(hunter))
            try_made_up(hunter, &plan, &report, &tally);
        else if (!try_given(hunter, &plan, &report, &tally, error))
            return false;
    }
    if (report.verdict == DIFF_SAME &&
        (!report.trials || (tally.unjudged && !report.by_ir && !report.by_builds))) {
        report.verdict = DIFF_SKIPPED;
        report.reason = report.trials ? "it ran, but nothing fixes any of its results"
                                      : arena_strdup(arena, tally.obstacle.message);
    }
    array_push(arena, &hunter->result->entries, report);
    return true;
}

static bool open_reference(struct hunter *hunter, struct error *error)
{
    struct llc llc;

    hunter->has_witnesses = true;
    hunter->witness_count = 1;
    return llc_open(hunter->workshop.arena, hunter->hunt->reference_llc, &llc, error) &&
           build_compile(&hunter->workshop, hunter->witnesses, &llc,
                         &hunter->subject.input.module->source, error);
}

static bool open_refined(struct hunter *hunter, const char *text)
{
    struct workshop *workshop = &hunter->workshop;
    const struct llvm_module *module = workshop->input->module;
    struct llvm_source source = module->source;
    struct error rejected;

    source.text = text;
    if (!text ||
        !ll_read(workshop->arena, &module->llc, source.path, text, &workshop->ir, &rejected) ||
        !build_compile(workshop, &hunter->subject, &module->llc, &source, &rejected))
        return false;
    workshop->input = &hunter->subject.input;
    return true;
}

/* Reads the IR, and takes the code that is under test. A refinement that llc rejects is left out.
 */
static bool open_subject(struct hunter *hunter, struct error *error)
{
    struct workshop *workshop = &hunter->workshop;
    struct arena *arena = workshop->arena;
    const struct llvm_module *module = workshop->input->module;
    const char *pointed = module->source.is_mir
                              ? NULL
                              : refine_pointers(arena, module->ir, &workshop->settings.gpu.target);

    if (!module->source.is_mir && !has_given_inputs(hunter) &&
        open_refined(hunter, refine_values(arena, pointed ? pointed : module->ir)))
        array_push(
            arena, &hunter->result->notes,
            "poison operands of buffer and image accesses, and results of inline assembly that has no code, were given values");
    else if (!open_refined(hunter, pointed))
        return ll_read(arena, &module->llc, module->source.path, module->ir, &workshop->ir,
                       error) &&
               build_adopt(workshop, &hunter->subject, workshop->input, error);
    if (pointed)
        array_push(arena, &hunter->result->notes,
                   "pointers that are written as poison or undef were given addresses");
    return true;
}

/* NULL if there is none, or several. */
static const char *only_kernel(const struct llvm_module *module)
{
    const char *name = NULL;
    uint32_t count = 0;

    array_foreach (entry, &module->entries) {
        count += convention_is_kernel(entry->convention);
        name = convention_is_kernel(entry->convention) ? entry->name : name;
    }
    return count == 1 ? name : NULL;
}

bool llvm_hunt(struct arena *arena, const struct llvm_hunt *hunt, struct diff_result *result,
               struct error *error)
{
    const struct llvm_module *module = hunt->input->module;
    const char *path = hunt->input->path, *name = hunt->options.call_name
                                                      ? hunt->options.call_name
                                                      : hunt->options.kernel_name;
    struct hunter hunter = {hunt, {arena, hunt->settings, hunt->input}, .result = result};
    bool has_judged = false;

    *result = (struct diff_result){0};
    hunter.workshop.settings.gpu.target = hunt->input->program->target;
    if (module->unreadable)
        return fail(error, STATUS_UNSUPPORTED, "%s: %s", path, module->unreadable);
    if (name && !llvm_find_entry(module, name))
        return fail(error, STATUS_BAD_INPUT, "%s defines nothing named '%s'", path, name);
    if (!module->entries.count)
        return fail(error, STATUS_UNSUPPORTED,
                    "%s has no function in IR, so there is no signature to go by", path);
    if (!name && module->entries.count > 1 && has_given_inputs(&hunter))
        name = only_kernel(module);
    if (!name && module->entries.count > 1 && has_given_inputs(&hunter))
        return fail(error, STATUS_BAD_INPUT,
                    "%s has several entry points: --kernel says whose inputs these are", path);
    if (!open_subject(&hunter, error) || (hunt->reference_llc && !open_reference(&hunter, error)))
        return false;
    hunter.entry_work = MAX(FILE_WORK / (name ? 1 : module->entries.count), LEAST_ENTRY_WORK);
    array_foreach (entry, &module->entries) {
        if (name && strcmp(entry->name, name) != 0)
            continue;
        if (!try_entry(&hunter, entry, error))
            return false;
        has_judged |= array_last(&result->entries)->verdict != DIFF_SKIPPED;
    }
    result->verdict = has_judged ? result->verdict : DIFF_SKIPPED;
    return true;
}
