/* Puts a program through the hunt, and reduces it if it fails. */
#include "tools/fuzz/fuzz.h"

#include <string.h>

#include "tools/diff/verdict.h"
#include "tools/fuzz/program.h"

enum { STEP_LIMIT = 200000 }; /* far beyond any program's loops */

struct shrinking {
    struct arena *arena;
    const struct settings *settings;
    const struct fuzz_failure *failure; /* of the smallest program so far */
    ARRAY(const char *) rejected;       /* scenes; different trees often give the same one */
};

static bool hunt(struct arena *arena, const char *scene, const struct settings *settings,
                 struct diff_result *result, struct error *error)
{
    const struct input input = {INPUT_SCENE, "random.amber", .script = scene};
    struct diff_subject subject = {.settings = *settings};

    subject.settings.gpu.threads = 1;
    subject.settings.gpu.step_limit = STEP_LIMIT;
    subject.job = job_create(arena, &input, &subject.options, &subject.settings, error);
    return subject.job && diff_hunt(arena, &subject, EFFORT_QUICK, result, error);
}

static const struct fuzz_failure *try_scene(struct arena *arena, const char *scene,
                                            const struct settings *settings)
{
    struct arena scratch = {0};
    struct text message = {.arena = arena};
    struct fuzz_failure failure = {.scene = scene};
    struct diff_result result;
    struct error error = {0};

    if (!hunt(&scratch, scene, settings, &result, &error)) {
        failure.status = error.status;
        text_printf(&message, "%s\n", error.message);
    } else if (result.verdict != DIFF_SAME) {
        failure.status = STATUS_MISMATCH;
        failure.pass = result.first_bad_pass;
        verdict_print(&result, &message);
    }
    arena_free(&scratch);
    failure.message = text_string(&message);
    return failure.status ? arena_copy(arena, &failure, sizeof failure) : NULL;
}

static bool fail_alike(const struct fuzz_failure *a, const struct fuzz_failure *b)
{
    return a->status == b->status && !strcmp(a->pass ? a->pass : "", b->pass ? b->pass : "");
}

static bool still_fails(void *context, const struct fuzz_program *program)
{
    struct shrinking *shrinking = context;
    const char *scene = fuzz_scene(shrinking->arena, program);

    if (!strcmp(scene, shrinking->failure->scene))
        return true;
    array_foreach (rejected, &shrinking->rejected) {
        if (!strcmp(scene, *rejected))
            return false;
    }
    const struct fuzz_failure *failure = try_scene(shrinking->arena, scene, shrinking->settings);
    if (!failure || !fail_alike(failure, shrinking->failure)) {
        array_push(shrinking->arena, &shrinking->rejected, scene);
        return false;
    }
    shrinking->failure = failure;
    return true;
}

bool fuzz_check_settings(const struct settings *settings, struct error *error)
{
    struct arena arena = {0};
    struct fuzz_program empty = fuzz_generate(&arena, 0);
    struct diff_result result;

    empty.body = fuzz_simplest(PROGRAM_SYMBOL);
    bool usable = hunt(&arena, fuzz_scene(&arena, &empty), settings, &result, error);
    arena_free(&arena);
    return usable;
}

const char *fuzz_seed_scene(struct arena *arena, uint64_t seed)
{
    const struct fuzz_program program = fuzz_generate(arena, seed);
    return fuzz_scene(arena, &program);
}

const struct fuzz_failure *fuzz_seed(struct arena *arena, uint64_t seed,
                                     const struct settings *settings)
{
    struct fuzz_program program = fuzz_generate(arena, seed);
    struct shrinking shrinking = {arena, settings,
                                  try_scene(arena, fuzz_scene(arena, &program), settings)};

    if (shrinking.failure)
        fuzz_reduce(&program, still_fails, &shrinking);
    return shrinking.failure;
}
