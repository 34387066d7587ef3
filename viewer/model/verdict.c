#include "viewer/model/verdict.h"

#include "tools/capture/diff.h"
#include "viewer/model/version.h"

static bool judge(struct worker *worker, const struct request *request, struct verdict *verdict,
                  struct error *error)
{
    const struct version *sides = worker_versions(worker)->sides;
    struct arena *arena = &verdict->answer.arena;
    struct diff_subject subjects[SIDE_COUNT];

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        subjects[side] =
            (struct diff_subject){sides[side].job, request->options, sides[side].settings};
        subjects[side].settings.gpu.cancel = worker_cancel_flag(worker);
    }
    if (version_is_capture(sides))
        return diff_captures(arena, subjects, &verdict->result, error);
    return diff_hunt(arena, &subjects[SIDE_ACTUAL], EFFORT_FITTED, &verdict->result, error) &&
           (verdict->result.stage_count ||
            fail(error, STATUS_BAD_INPUT, "it runs no GLSL or SPIR-V, so it has no passes"));
}

static const char *headline(struct arena *arena, const struct diff_result *result)
{
    if (result->first_bad_pass)
        return arena_printf(arena, "first bad pass %s", result->first_bad_pass);
    if (result->first_bad_launch)
        return arena_printf(arena, "first bad launch %u", result->first_bad_launch);
    if (result->verdict)
        return "the frames differ";
    return result->stage_count ? "no pass changes the result" : "no difference beyond rounding";
}

static const char *explain(struct arena *arena, const struct verdict *verdict)
{
    const struct diff_result *result = &verdict->result;
    const struct diff_places *wrong = &result->wrong;
    struct text text = {.arena = arena};

    text_printf(&text, "# %s", verdict->headline);
    if (result->shader_name)
        text_printf(&text, ", in shader '%s'", basename(result->shader_name));
    text_append(&text, "\n");
    if (wrong->count)
        text_printf(&text, "# in %s, %s for %s\n", wrong->output, wrong->actual, wrong->reference);
    if (result->finding)
        text_printf(&text, "# %s: %s\n", finding_info(result->finding->kind)->name,
                    result->finding->message);
    if (result->fault)
        text_printf(&text, "# %s\n", result->fault);
    array_foreach (note, &result->notes)
        text_printf(&text, "# %s\n", *note);
    if (result->coverage)
        text_printf(&text, "# compared %s\n", result->coverage);
    if (result->instruction && result->instruction->texts[SIDE_REFERENCE] && !result->change)
        text_printf(&text, "- %s\n+ %s\n", result->instruction->texts[SIDE_REFERENCE],
                    result->instruction->texts[SIDE_ACTUAL]);
    text_append(&text, result->change ? result->change : "");
    return text.chars;
}

void verdict_serve(struct worker *worker, const struct request *request)
{
    struct verdict *verdict = answer_create(sizeof *verdict, request);
    struct arena *arena = &verdict->answer.arena;
    struct error error;

    if (versions_open(worker_versions(worker), request, &error) &&
        judge(worker, request, verdict, &error)) {
        verdict->headline = headline(arena, &verdict->result);
        verdict->text = explain(arena, verdict);
    } else {
        verdict->answer.error = error;
        verdict->headline = "no verdict";
        verdict->text = arena_printf(arena, "# no verdict: %s", error.message);
    }
    verdict->answer.is_final = true;
    worker_publish(worker, &verdict->answer);
}
