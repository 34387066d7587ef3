/* Runs one test with its own options, and judges its picture, findings and cycles. */
#include "tools/regress/golden.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/engine/accurate/accurate.h"
#include "tools/regress/frames.h"
#include "tools/report.h"
#include "util/clock.h"
#include "util/json_file.h"
#include "util/number.h"

enum { OPTIONS_VERSION = 1, NOTE_VERSION = 1 };

struct trial {
    struct arena *arena;
    const char *golden_path;
    struct golden_options options;
    struct test_result result;
    struct text complaints, remarks; /* only the first fail it */
    struct frame_trial frames;
    bool is_optional;
    const char *note;   /* for a golden image of this run */
    bool has_new_flags; /* that its golden image does not remember */
};

static bool unpack_options(json_t *root, struct golden_options *options, struct error *error)
{
    int version = OPTIONS_VERSION, tolerance = (int)options->tolerance;
    int width = (int)options->job.width, height = (int)options->job.height;
    json_int_t cycles = (json_int_t)options->max_cycles;
    double time = options->job.time;
    json_error_t problem;

    if (json_unpack(root, "{s?i}", "version", &version) == 0 && version > OPTIONS_VERSION)
        return fail(error, STATUS_UNSUPPORTED, "version %d needs a later gcnsim", version);
    if (json_unpack_ex(root, &problem, JSON_STRICT, "{s?i, s?i, s?I, s?[ii], s?F}", "version",
                       &version, "tolerance", &tolerance, "max_cycles", &cycles, "size", &width,
                       &height, "time", &time))
        return fail(error, STATUS_BAD_INPUT, "%s", problem.text);
    if (tolerance < 0 || tolerance > UINT8_MAX || cycles < 0)
        return fail(error, STATUS_BAD_INPUT,
                    "tolerance is 0 to 255, and max_cycles is not negative");
    if (json_object_get(root, "size") &&
        (MIN(width, height) < 1 || MAX(width, height) > MAX_IMAGE_SIZE))
        return fail(error, STATUS_BAD_INPUT, "the sides in size are 1 to %d", MAX_IMAGE_SIZE);

    options->tolerance = (uint32_t)tolerance;
    options->max_cycles = (uint64_t)cycles;
    options->job.width = (uint32_t)width;
    options->job.height = (uint32_t)height;
    options->job.time = (float)time;
    return true;
}

static bool read_options(struct trial *trial, struct error *error)
{
    const char *path = golden_settings_path(trial->arena, trial->result.name);
    if (access(path, F_OK) != 0)
        return true;

    json_t *root = json_file_read(path, error);
    bool read =
        root && (unpack_options(root, &trial->options, error) || fail_in(error, "%s", path));
    json_decref(root);
    return read;
}

static bool apply_flag(struct trial *trial, const char *name, const char *value,
                       struct error *error)
{
    uint64_t bits = 0;

    if (!value)
        return fail(error, STATUS_BAD_INPUT, "--%s has no value", name);
    if (strcmp(name, "time") != 0)
        return settings_set(&trial->options.settings, name, arena_strdup(trial->arena, value),
                            error);
    const bool parsed = number_parse_float(value, 32, &bits, error);
    trial->options.job.time = f32_from_bits((uint32_t)bits);
    return parsed;
}

static bool is_compiler_flag(const char *name)
{
    return strcmp(name, "optimize") == 0 || strcmp(name, "disable") == 0 ||
           strcmp(name, "max-vgprs") == 0;
}

/* A flag on the command line wins over the remembered one of its name. The compiler's count as
 * one, or else a remembered -O0 would switch off the pass that a run is meant to try. */
static bool is_overridden(const struct golden_options *options, const char *name)
{
    for (void *at = json_object_iter(options->flags); at;
         at = json_object_iter_next(options->flags, at)) {
        const char *given = json_object_iter_key(at);
        if (strcmp(given, name) == 0 || (is_compiler_flag(given) && is_compiler_flag(name)))
            return true;
    }
    return options->settings.injected_bug && is_compiler_flag(name);
}

static bool apply_note(struct trial *trial, json_t *note, json_t *flags, struct error *error)
{
    struct text shown = {.arena = trial->arena};
    json_t *remembered = NULL, *values, *value;
    const char *name;
    int version = 0;
    size_t index;

    if (json_unpack(note, "{s:i, s:o}", "version", &version, "flags", &remembered))
        return fail(error, STATUS_BAD_INPUT, "its options are damaged");
    if (version > NOTE_VERSION)
        return fail(error, STATUS_UNSUPPORTED, "version %d needs a later gcnsim", version);
    json_object_foreach (remembered, name, values) {
        if (is_overridden(&trial->options, name))
            continue;
        json_object_set(flags, name, values);
        json_array_foreach (values, index, value) {
            if (!apply_flag(trial, name, json_string_value(value), error))
                return false;
        }
    }
    flags_append(&shown, remembered);
    trial->result.options = shown.length ? shown.chars + 1 : NULL;
    trial->has_new_flags = !json_equal(flags, remembered);
    return true;
}

static bool recall_flags(struct trial *trial, struct error *error)
{
    const char *old = trial->result.golden.note;
    json_t *flags = json_deep_copy(trial->options.flags);
    json_t *note = old ? json_loads(old, 0, NULL) : NULL;

    trial->has_new_flags = json_object_size(flags);
    const bool recalled =
        !old || apply_note(trial, note, flags, error) || fail_in(error, "%s", trial->golden_path);
    json_decref(note);

    note = json_pack("{s:i, s:o}", "version", NOTE_VERSION, "flags", flags);
    char *text = json_dumps(note, JSON_COMPACT | JSON_ENSURE_ASCII);
    trial->note = text ? arena_strdup(trial->arena, text) : NULL;
    free(text);
    json_decref(note);
    return recalled;
}

/* An update replaces a golden image that is damaged. */
static bool read_golden(struct trial *trial, struct error *error)
{
    struct image golden;

    if (access(trial->golden_path, F_OK) != 0)
        return true;
    if (!image_read_png(trial->arena, trial->golden_path, &golden, error))
        return trial->options.update;
    trial->result.golden = golden;
    if (!trial->options.job.width) {
        trial->options.job.width = golden.width;
        trial->options.job.height = golden.height;
    }
    return true;
}

static void judge_run(struct trial *trial, const struct gpu *gpu, const struct job_result *outcome)
{
    const uint64_t budget = trial->options.max_cycles;

    trial->result.cycles = accurate_statistics(gpu)->cycles;
    if (outcome->picture)
        trial->result.actual = job_output_image_with_alpha(trial->arena, outcome->picture);
    array_foreach (failure, &outcome->failures)
        text_printf(&trial->complaints, "%s\n", *failure);
    report_findings(gpu, 0, &trial->complaints);
    if (budget && trial->result.cycles > budget)
        text_printf(&trial->complaints, "%" PRIu64 " cycles are over the budget of %" PRIu64 "\n",
                    trial->result.cycles, budget);
}

static bool is_opaque(const struct image *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (image->pixels[i * IMAGE_CHANNELS + IMAGE_ALPHA] != UINT8_MAX)
            return false;
    }
    return true;
}

static struct image make_opaque(struct arena *arena, const struct image *image)
{
    const struct image opaque = image_create(arena, image->width, image->height);

    for (size_t at = 0; at < (size_t)image->width * image->height * IMAGE_CHANNELS;
         at += IMAGE_CHANNELS)
        pixel_set_color(opaque.pixels + at, pixel_color(image->pixels + at));
    return opaque;
}

/* gcnsim 0.1 and `run -o` save pictures opaque, whatever was drawn. Such a golden image is taken
 * at its word for a lone shader, which covers its frame. A scene's is transparent wherever nothing
 * was drawn, so there it can vouch for the colours alone. */
static bool lacks_alpha(const struct test_result *result)
{
    return result->golden.pixels && !result->golden.note && is_opaque(&result->golden) &&
           !is_opaque(&result->actual);
}

/* Returns why the picture does not match, or NULL. */
static const char *compare_pictures(struct trial *trial, bool is_scene)
{
    const struct image *golden = &trial->result.golden, *actual = &trial->result.actual;

    struct image colors;
    if (lacks_alpha(&trial->result) && !trial->options.update) {
        text_printf(
            &trial->remarks, "%s was saved without alpha%s; --update adds it\n", trial->golden_path,
            is_scene ? ", so only colours are compared" : ", and the picture is not opaque");
        colors = make_opaque(trial->arena, actual);
        actual = is_scene ? &colors : actual;
    }
    return golden_mismatch(trial->arena, trial->golden_path, golden, actual,
                           trial->options.tolerance, &trial->result.difference);
}

/* A scene with expectations of its own needs no golden image. A run that went wrong in any other
 * way never becomes one. */
static bool judge_picture(struct trial *trial, const struct job_run *run, struct error *error)
{
    const uint32_t expectations = run->result.expectations;
    struct test_result *result = &trial->result;

    if (!result->actual.pixels) {
        if (result->golden.pixels || !expectations)
            text_append(&trial->complaints, "it draws no picture to compare\n");
        return true;
    }
    const char *mismatch =
        compare_pictures(trial, run->job->kind == JOB_SCENE || run->job->kind == JOB_CAPTURE);
    if ((mismatch || trial->has_new_flags) && trial->options.update && !trial->complaints.length) {
        result->actual.note = trial->note;
        result->options = NULL;
        result->updated = image_write(&result->actual, trial->golden_path, error);
        return result->updated;
    }
    if (!mismatch) {
        result->golden = (struct image){0};
    } else if (result->golden.pixels || !expectations) {
        text_printf(&trial->complaints, "%s\n", mismatch);
    }
    return true;
}

/* The report shows the first frame that differs. */
static bool judge_frames(struct trial *trial, struct error *error)
{
    const struct frame_trial *frames = &trial->frames;
    struct test_result *result = &trial->result;

    if (!frames->mismatches)
        return true;
    if (trial->options.update)
        return trial->complaints.length || (result->updated = frames_update(frames, error));
    text_printf(&trial->complaints, "%s\n%u of the %u frames before the last do not match\n",
                frames->complaint, frames->mismatches, frames->compared);
    result->golden = frames->golden;
    result->actual = frames->actual;
    result->difference = frames->difference;
    return true;
}

static bool run_trial(struct trial *trial, struct error *error)
{
    struct golden_options *options = &trial->options;

    if (!read_golden(trial, error) || !recall_flags(trial, error) || !read_options(trial, error))
        return false;
    struct job_run run = {.arena = trial->arena, .options = options->job};
    run.job = job_open(trial->arena, trial->result.name, &run.options, &options->settings, error);
    if (!run.job)
        return false;
    if (trial->is_optional && run.job->kind != JOB_FRAME)
        return fail(error, STATUS_BAD_INPUT, "it draws no picture on its own");
    for (uint32_t i = 0; i < run.job->warning_count; i++)
        text_printf(&trial->remarks, "warning: %s\n", run.job->warnings[i]);
    trial->result.gpu = settings_target(&options->settings)->name;
    options->settings.gpu.fast = false;
    run.device = device_create(&options->settings, error);
    if (!run.device)
        return false;

    trial->frames = (struct frame_trial){trial->arena, trial->result.name, options};
    const bool ran =
        run.job->kind == JOB_CAPTURE
            ? capture_job_play(&run, (struct frame_hook){frames_compare, &trial->frames}, error)
            : job_execute(&run, error);
    if (ran)
        judge_run(trial, run.device->gpu, &run.result);
    device_destroy(run.device);
    return ran && judge_picture(trial, &run, error) && judge_frames(trial, error);
}

static void judge(struct trial *trial, enum test_kind kind)
{
    struct test_result *result = &trial->result;
    struct error error;

    if (kind == TEST_ORPHAN) {
        text_printf(&trial->complaints,
                    "%s is a golden image with no shader; delete it if %s is gone for good\n",
                    trial->golden_path, result->name);
    } else if (trial->is_optional && !trial->options.update) {
        result->skipped = true;
        text_append(&trial->remarks, "it has no golden image; --update writes one if it can\n");
    } else if (!run_trial(trial, &error)) {
        result->skipped =
            trial->is_optional && error.status != STATUS_FAULT && !result->actual.pixels;
        result->status = result->skipped ? STATUS_OK : error.status;
        text_printf(&trial->complaints, "%s\n", error.message);
        return;
    }
    result->status = trial->complaints.length ? STATUS_MISMATCH : STATUS_OK;
}

struct test_result golden_test(struct arena *arena, struct found_test test,
                               struct golden_options options)
{
    struct trial trial = {.arena = arena,
                          .golden_path = golden_path(arena, test.path),
                          .options = options,
                          .result = {.name = test.path},
                          .complaints = {.arena = arena},
                          .remarks = {.arena = arena},
                          .is_optional = test.kind == TEST_OPTIONAL};
    const double start = clock_read(CLOCK_THREAD_CPUTIME_ID);

    judge(&trial, test.kind);
    text_append(&trial.complaints, text_string(&trial.remarks));
    if (trial.complaints.length)
        trial.result.message =
            arena_strndup(arena, trial.complaints.chars, trial.complaints.length - 1);
    trial.result.seconds = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    return trial.result;
}
