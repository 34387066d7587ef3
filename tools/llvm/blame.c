/* A pass is named only after an experiment. In order of preference:
 *
 * 1. The IR is interpreted after each pass, until it gives the wrong result itself.
 * 2. A good build of llc finishes what the bad one has begun, from each pass on.
 * 3. -opt-bisect-limit finds the optional pass that the failure needs, or else it is there from
 *    instruction selection. That pass may only expose the fault of a required one, so the wrong
 *    instruction is followed through those. If undoing the edit of one mends the result, that is to
 *    blame. If none edits it, and other register allocators fail alike, the first is. */
#include "tools/llvm/blame.h"

#include "driver/llvm/extract.h"
#include "tools/diff/change.h"
#include "tools/llvm/mir_text.h"
#include "tools/llvm/pipeline.h"

enum { MAX_UNKNOWN_STEPS = 12 };

struct inquiry {
    const struct workshop *workshop;
    const struct failure *failure;
    struct llc_pipeline bad, good;
    const char *mnemonic; /* of the wrong instruction, or NULL */
    struct diff_result *result;
};

typedef enum outcome experiment(const struct inquiry *inquiry, uint32_t step);

/* The last step that is right, and the first that fails. */
struct bracket {
    int32_t right, wrong;
};

/* As git bisect does, it tries a neighbour of a step that tells nothing. */
static struct bracket bisect(const struct inquiry *inquiry, experiment *test,
                             struct bracket bracket)
{
    bool *is_unknown = arena_array(inquiry->workshop->arena, bool, bracket.wrong + 1);

    for (uint32_t unknown = 0; unknown < MAX_UNKNOWN_STEPS;) {
        const int32_t middle = (bracket.right + bracket.wrong + 1) / 2;
        int32_t step = -1;
        for (int32_t i = bracket.right + 1; i < bracket.wrong; i++)
            step = !is_unknown[i] && (step < 0 || (i - middle) * (i - middle) <
                                                      (step - middle) * (step - middle))
                       ? i
                       : step;
        if (step < 0)
            break;
        const enum outcome outcome = test(inquiry, step);
        if (outcome == OUTCOME_RIGHT)
            bracket.right = step;
        else if (outcome == OUTCOME_SAME_FAILURE)
            bracket.wrong = step;
        else
            is_unknown[step] = true, unknown++;
    }
    return bracket;
}

static void suspect(const struct inquiry *inquiry, uint32_t pass)
{
    const char *name = inquiry->bad.passes.items[pass].name;

    array_foreach (other, &inquiry->result->suspects) {
        if (!strcmp(*other, name))
            return;
    }
    array_push(inquiry->workshop->arena, &inquiry->result->suspects, name);
}

static bool convict(const struct inquiry *inquiry, const struct llc_pipeline *pipeline,
                    uint32_t pass, const char *evidence)
{
    struct diff_result *result = inquiry->result;

    result->first_bad_pass = pipeline->passes.items[pass].name;
    result->suspects.count = 0;
    result->evidence = evidence;
    result->before = pass ? pipeline_text(pipeline, pass - 1) : NULL;
    result->after = pipeline_text(pipeline, pass);
    if (result->before && result->after && pass != pipeline->selector)
        result->change = change_describe(inquiry->workshop->arena, result->before, result->after);
    return true;
}

/* Of the passes in the bracket, those that change nothing are cleared. */
static bool conclude(const struct inquiry *inquiry, struct bracket bracket, const char *evidence)
{
    const char *before = bracket.right < 0 ? NULL : pipeline_text(&inquiry->bad, bracket.right);
    uint32_t count = 0, last = 0;

    for (int32_t pass = bracket.right + 1; pass <= bracket.wrong; pass++) {
        const char *after = pipeline_text(&inquiry->bad, pass);
        if (!before || !after || strcmp(before, after) != 0) {
            suspect(inquiry, last = pass);
            count++;
        }
        before = after;
    }
    inquiry->result->evidence = evidence;
    return count != 1 || convict(inquiry, &inquiry->bad, last, evidence);
}

static enum outcome interpret_after(const struct inquiry *inquiry, uint32_t pass)
{
    const struct failure *failure = inquiry->failure;
    const struct mismatch *first = &failure->judgement.first;
    const char *text = pipeline_text(&inquiry->bad, pass);
    struct arena arena = {0};
    struct ll_module module;
    struct trial again;
    struct error unreadable;
    enum outcome outcome = OUTCOME_UNKNOWN;

    if (text &&
        ll_read(&arena, &inquiry->bad.llc, inquiry->bad.source.path, text, &module, &unreadable) &&
        trial_replay(&arena, failure->trial, &module, inquiry->workshop->settings.gpu.approximation,
                     NULL, &again) &&
        !again.machine.is_blind) {
        const struct observed likeliest = trial_likeliest(&arena, failure->trial, &again);
        const struct cell *cell =
            shadow_find(&again.machine.shadow,
                        failure->trial->inputs.areas.items[first->area].key + first->offset);
        const struct datum *datum =
            cell && cell->write.item ? &cell->stored->datum : &(struct datum){0};
        if (datum->is_opaque)
            outcome = OUTCOME_UNKNOWN;
        else if (mismatch_recurs(first, &likeliest) && !datum->is_poison)
            outcome = OUTCOME_SAME_FAILURE;
        else if (!datum->is_poison && !trial_judge(failure->trial, &likeliest, NULL, 0).wrong_count)
            outcome = OUTCOME_RIGHT;
    }
    arena_free(&arena);
    return outcome;
}

static enum outcome finish(const struct inquiry *inquiry, const struct llc_pipeline *pipeline,
                           uint32_t pass, const char *text)
{
    struct build build;
    return pipeline_finish(pipeline, pass, text, &build)
               ? failure_retry(inquiry->workshop, inquiry->failure, &build)
               : OUTCOME_UNKNOWN;
}

static enum outcome compile(const struct inquiry *inquiry, const struct llc *llc,
                            const struct llvm_source *source)
{
    struct build build;
    struct error rejected;
    return build_compile(inquiry->workshop, &build, llc, source, &rejected)
               ? failure_retry(inquiry->workshop, inquiry->failure, &build)
               : OUTCOME_UNKNOWN;
}

/* MIR does not keep all of the compiler's state, so the good build has to get its own right. */
static enum outcome splice_after(const struct inquiry *inquiry, uint32_t pass)
{
    const enum outcome outcome =
        finish(inquiry, &inquiry->good, pass, pipeline_text(&inquiry->bad, pass));

    if (outcome == OUTCOME_RIGHT || outcome == OUTCOME_UNKNOWN)
        return outcome;
    return finish(inquiry, &inquiry->good, pass, pipeline_text(&inquiry->good, pass)) ==
                   OUTCOME_RIGHT
               ? OUTCOME_SAME_FAILURE
               : OUTCOME_UNKNOWN;
}

static bool try_splicing(struct inquiry *inquiry, const struct llc *good)
{
    const struct llc_pipeline *bad = &inquiry->bad;
    const int32_t last = (int32_t)bad->passes.count - 1;

    if (!good || good->version != bad->llc.version ||
        !pipeline_open(inquiry->workshop, good, &bad->source, &inquiry->good) ||
        inquiry->good.passes.count != bad->passes.count)
        return false;
    for (uint32_t i = 0; i < bad->passes.count; i++) {
        if (strcmp(bad->passes.items[i].name, inquiry->good.passes.items[i].name) != 0)
            return false;
    }
    const struct bracket bracket = bisect(inquiry, splice_after, (struct bracket){-1, last + 1});
    return bracket.wrong <= last && bracket.wrong - bracket.right <= MAX_UNKNOWN_STEPS &&
           conclude(
               inquiry, bracket,
               arena_printf(
                   inquiry->workshop->arena,
                   "%s finishes the code from before it rightly, and the code from after it wrongly",
                   llc_command(inquiry->workshop->arena, good)));
}

static struct llc_pipeline limited_to(const struct inquiry *inquiry, uint32_t limit)
{
    return pipeline_with(&inquiry->bad,
                         arena_printf(inquiry->workshop->arena, "-opt-bisect-limit=%u", limit));
}

/* Fewer passes may leave the same fault with other bits. */
static enum outcome run_limited(const struct inquiry *inquiry, uint32_t limit)
{
    const struct llc_pipeline limited = limited_to(inquiry, limit);
    const enum outcome outcome = compile(inquiry, &limited.llc, &limited.source);

    return outcome == OUTCOME_OTHER_FAILURE ? OUTCOME_SAME_FAILURE : outcome;
}

struct edits {
    ARRAY(uint32_t) passes;
    bool is_complete; /* llc could stop wherever it was asked to */
};

/* Lists the passes after `first`, up to `last`, that change the wrong instruction's lines. */
static void find_edits(const struct inquiry *inquiry, const struct llc_pipeline *pipeline,
                       uint32_t first, uint32_t last, bool with_registers, struct edits *edits)
{
    const char *before = pipeline_text(pipeline, first), *after = pipeline_text(pipeline, last);

    if (!before || !after) {
        edits->is_complete = false;
    } else if (mir_fingerprint(before, inquiry->mnemonic, with_registers) ==
               mir_fingerprint(after, inquiry->mnemonic, with_registers)) {
        return;
    } else if (first + 1 == last) {
        array_push(inquiry->workshop->arena, &edits->passes, last);
    } else {
        find_edits(inquiry, pipeline, first, (first + last) / 2, with_registers, edits);
        find_edits(inquiry, pipeline, (first + last) / 2, last, with_registers, edits);
    }
}

static bool try_undoing(const struct inquiry *inquiry, const struct llc_pipeline *pipeline,
                        uint32_t pass, bool whole)
{
    const char *after = pipeline_text(pipeline, pass);
    const char *undone = mir_undo(inquiry->workshop->arena, pipeline_text(pipeline, pass - 1),
                                  after, inquiry->mnemonic, whole);

    return undone && finish(inquiry, pipeline, pass, undone) == OUTCOME_RIGHT &&
           finish(inquiry, pipeline, pass, after) != OUTCOME_RIGHT &&
           convict(inquiry, pipeline, pass,
                   "undoing its edit of the instruction makes the result right");
}

static bool fails_with_other_allocators(const struct inquiry *inquiry,
                                        const struct llc_pipeline *pipeline)
{
    const struct llc other =
        llc_with(inquiry->workshop->arena, &pipeline->llc,
                 (const char *[]){"-sgpr-regalloc=basic", "-vgpr-regalloc=basic", NULL});
    const enum outcome outcome = compile(inquiry, &other, &pipeline->source);

    return outcome == OUTCOME_SAME_FAILURE || outcome == OUTCOME_OTHER_FAILURE;
}

/* `first` is the pass that the failure needs, in a pipeline with no optional pass after that. */
static void follow_instruction(const struct inquiry *inquiry, const struct llc_pipeline *pipeline,
                               uint32_t first, const char *need)
{
    struct arena *arena = inquiry->workshop->arena;
    const uint32_t count = pipeline->passes.count,
                   allocator = MIN(pipeline_find(pipeline, "greedy"),
                                   pipeline_find(pipeline, "regallocfast"));
    struct edits edits = {.is_complete = true}, renamings = {0};

    find_edits(inquiry, pipeline, first, count - 1, false, &edits);
    find_edits(inquiry, pipeline, first, count - 1, true, &renamings);
    array_foreach (pass, &renamings.passes) {
        const bool is_last = !edits.passes.count || *pass >= *array_last(&edits.passes);
        if (try_undoing(inquiry, pipeline, *pass, false) ||
            (is_last && try_undoing(inquiry, pipeline, *pass, true)))
            return;
    }
    const bool clears_allocator =
        first > allocator || fails_with_other_allocators(inquiry, pipeline);
    suspect(inquiry, first);
    /* GlobalISel's passes work on generic opcodes, which tell nothing of the instruction. */
    for (uint32_t pass = first + 1; pass < pipeline_find(pipeline, "instruction-select") % count;
         pass++) {
        const char *before = pipeline_text(pipeline, pass - 1),
                   *after = pipeline_text(pipeline, pass);
        if (!before || !after ||
            mir_fingerprint(before, NULL, false) != mir_fingerprint(after, NULL, false))
            suspect(inquiry, pass);
    }
    array_foreach (pass, &edits.passes)
        suspect(inquiry, *pass);
    if (!clears_allocator && allocator < count)
        suspect(inquiry, allocator);
    if (!edits.is_complete)
        array_push(arena, &inquiry->result->suspects, "any required pass that follows");
    if (inquiry->result->suspects.count == 1 && inquiry->mnemonic)
        convict(
            inquiry, pipeline, first,
            arena_printf(arena, "%s; no later pass edits the instruction%s", need,
                         first > allocator ? "" : ", and other register allocators fail alike"));
    else
        inquiry->result->evidence =
            arena_printf(arena, "%s; no experiment %s", need,
                         inquiry->result->suspects.count == 1 ? "clears the passes after it"
                                                              : "tells these apart");
}

/* The pass that has to insert what is missing, and those that may have undone that. */
static void blame_finding(const struct inquiry *inquiry)
{
    const enum finding_kind kind = inquiry->failure->observed.finding->kind;
    const struct llc_pipeline *bad = &inquiry->bad;
    const uint32_t pass = pipeline_find(
        bad, kind == FINDING_MISSING_WAITCNT ? "si-insert-waitcnts" : "post-RA-hazard-rec");

    if ((kind != FINDING_MISSING_WAITCNT && kind != FINDING_MISSING_WAIT_STATES) ||
        pass == bad->passes.count)
        return;
    conclude(inquiry, (struct bracket){(int32_t)pass, (int32_t)bad->passes.count - 1}, NULL);
    if (inquiry->result->first_bad_pass)
        suspect(inquiry, pipeline_find(bad, inquiry->result->first_bad_pass));
    inquiry->result->first_bad_pass = NULL;
    suspect(inquiry, pass);
    inquiry->result->evidence =
        "one has to insert what is missing, and the others change the code after it";
    if (inquiry->result->suspects.count == 1)
        convict(inquiry, bad, pass,
                "it has to insert what is missing, and no later pass changes the code");
}

static uint32_t count_alias_scopes(const char *text)
{
    uint32_t count = 0;

    for (; (text = strstr(text, "!noalias !")); text++)
        count++;
    return count;
}

static enum outcome adds_alias_scopes(const struct inquiry *inquiry, uint32_t pass)
{
    const char *text = pipeline_text(&inquiry->bad, pass);

    return !text ? OUTCOME_UNKNOWN
           : count_alias_scopes(text) > count_alias_scopes(inquiry->bad.source.text)
               ? OUTCOME_SAME_FAILURE
               : OUTCOME_RIGHT;
}

/* The interpreter does not hold IR to its alias scopes, so it cannot clear a pass that adds some.
 */
static void suspect_alias_scopes(const struct inquiry *inquiry, int32_t last_on_ir)
{
    const struct llc_pipeline unscoped =
        pipeline_with(&inquiry->bad, "-enable-scoped-noalias=false");

    if (adds_alias_scopes(inquiry, last_on_ir) == OUTCOME_SAME_FAILURE &&
        compile(inquiry, &unscoped.llc, &unscoped.source) == OUTCOME_RIGHT)
        suspect(inquiry,
                bisect(inquiry, adds_alias_scopes, (struct bracket){-1, last_on_ir}).wrong);
}

static void try_limits(struct inquiry *inquiry, bool is_ir_right)
{
    const struct llc_pipeline *bad = &inquiry->bad;
    const struct bracket bracket =
        bisect(inquiry, run_limited, (struct bracket){-1, (int32_t)bad->numbered.count});
    const struct llc_pipeline limited =
        bad->numbered.count ? limited_to(inquiry, bracket.wrong) : *bad;
    const uint32_t needed = bracket.wrong ? bad->numbered.items[bracket.wrong - 1] : bad->selector;

    if (bracket.wrong - bracket.right > 1 || needed == bad->passes.count) {
        inquiry->result->evidence =
            "no pass is named: llc fails, or does not tell its passes, under -opt-bisect-limit";
        return;
    }
    if (is_ir_right)
        suspect_alias_scopes(inquiry, (int32_t)bad->selector - 1);
    if (!is_ir_right && (needed < bad->selector || !bracket.wrong) && !bad->source.is_mir)
        array_push(inquiry->workshop->arena, &inquiry->result->suspects,
                   needed < bad->selector ? bad->passes.items[needed].name : "a pass on IR");
    follow_instruction(
        inquiry, &limited, MAX(needed, bad->selector),
        needed > bad->selector
            ? "the result is right if optional passes stop before it, and wrong if they stop after it"
        : is_ir_right && !inquiry->result->suspects.count
            ? "the IR that reaches instruction selection is right, and no optional pass after that is needed"
            : "no optional pass after instruction selection is needed");
}

/* Every experiment runs llc, which is quicker without the other entry points. */
static struct llvm_source choose_source(const struct inquiry *inquiry)
{
    const struct llvm_module *module = inquiry->workshop->input->module;
    struct llvm_source source = module->source;

    if (source.is_mir || module->entries.count == 1)
        return source;
    source.text = llvm_extract(inquiry->workshop->arena, &module->llc, source.text,
                               inquiry->failure->trial->machine.entry->name);
    return source.text && compile(inquiry, &module->llc, &source) == OUTCOME_SAME_FAILURE
               ? source
               : module->source;
}

void blame_pass(const struct workshop *workshop, const struct failure *failure,
                const struct llc *good, struct diff_result *result)
{
    struct inquiry inquiry = {
        workshop, failure, .mnemonic = result->instruction ? result->instruction->mnemonic : NULL,
        result};
    const struct llvm_source source = choose_source(&inquiry);

    if (!pipeline_open(workshop, &workshop->input->module->llc, &source, &inquiry.bad)) {
        result->evidence =
            "no pass is named: llc does not list them with -debug-pass and -print-after-all";
        return;
    }
    const int32_t last_on_ir = (int32_t)inquiry.bad.selector - 1;
    const bool can_interpret = failure->verdict == DIFF_VALUES &&
                               !failure->judgement.first.is_by_builds && last_on_ir >= 0;
    const enum outcome ir = can_interpret ? interpret_after(&inquiry, last_on_ir) : OUTCOME_UNKNOWN;
    if (ir == OUTCOME_SAME_FAILURE)
        conclude(
            &inquiry, bisect(&inquiry, interpret_after, (struct bracket){-1, last_on_ir}),
            "interpreted, the IR is right before it, and gives the same wrong result after it");
    else if (try_splicing(&inquiry, good))
        return;
    else if (failure->verdict == DIFF_FINDING)
        blame_finding(&inquiry);
    else
        try_limits(&inquiry, ir == OUTCOME_RIGHT);
}
