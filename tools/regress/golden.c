/* Runs one test with its own options, and judges its picture, findings and cycles. */
#include "tools/regress/golden.h"

#include <inttypes.h>
#include <unistd.h>

#include "sim/engine/accurate/accurate.h"
#include "tools/report.h"
#include "util/clock.h"
#include "util/json_file.h"

enum { OPTIONS_VERSION = 1, DIFFERENCE_GAIN = 8 };

struct trial {
    struct arena *arena;
    const char *golden_path;
    struct golden_options options;
    struct test_result result;
    struct text complaints;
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
    const char *path = arena_printf(trial->arena, "%s.json", trial->result.name);
    if (access(path, F_OK) != 0)
        return true;

    json_t *root = json_file_read(path, error);
    bool read =
        root && (unpack_options(root, &trial->options, error) || fail_in(error, "%s", path));
    json_decref(root);
    return read;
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
        trial->result.actual = job_output_image(trial->arena, outcome->picture);
    array_foreach (failure, &outcome->failures)
        text_printf(&trial->complaints, "%s\n", *failure);
    report_findings(gpu, 0, &trial->complaints);
    if (budget && trial->result.cycles > budget)
        text_printf(&trial->complaints, "%" PRIu64 " cycles are over the budget of %" PRIu64 "\n",
                    trial->result.cycles, budget);
}

/* Returns why the picture does not match, or NULL. */
static const char *compare_pictures(struct trial *trial)
{
    const struct image *golden = &trial->result.golden, *actual = &trial->result.actual;

    if (!golden->pixels)
        return arena_printf(trial->arena, "there is no %s yet; --update writes it",
                            trial->golden_path);
    if (golden->width != actual->width || golden->height != actual->height)
        return arena_printf(trial->arena, "the picture is %ux%u, and the golden image %ux%u",
                            actual->width, actual->height, golden->width, golden->height);

    struct image_difference difference = image_compare(golden, actual, trial->options.tolerance);
    if (!difference.pixels)
        return NULL;
    trial->result.difference = image_subtract(trial->arena, golden, actual, DIFFERENCE_GAIN);
    return arena_printf(trial->arena,
                        "%" PRIu64 " of %" PRIu64 " pixels differ, by up to %u/255 at (%u, %u)",
                        difference.pixels, (uint64_t)actual->width * actual->height,
                        difference.largest, difference.worst_x, difference.worst_y);
}

/* A scene with expectations of its own needs no golden image. A run that went wrong in any other
 * way never becomes one. */
static bool judge_picture(struct trial *trial, uint32_t expectations, struct error *error)
{
    struct test_result *result = &trial->result;

    if (!result->actual.pixels) {
        if (result->golden.pixels || !expectations)
            text_append(&trial->complaints, "it draws no picture to compare\n");
        return true;
    }
    const char *mismatch = compare_pictures(trial);
    if (!mismatch) {
        result->golden = (struct image){0};
    } else if (trial->options.update && !trial->complaints.length) {
        result->updated = image_write(&result->actual, trial->golden_path, error);
        return result->updated;
    } else if (result->golden.pixels || !expectations) {
        text_printf(&trial->complaints, "%s\n", mismatch);
    }
    return true;
}

static bool run_trial(struct trial *trial, struct error *error)
{
    struct golden_options *options = &trial->options;

    if (!read_options(trial, error) || !read_golden(trial, error))
        return false;
    struct job_run run = {.arena = trial->arena, .options = options->job};
    run.job = job_open(trial->arena, trial->result.name, &run.options, &options->settings, error);
    options->settings.gpu.fast = false;
    run.device = run.job ? device_create(&options->settings, error) : NULL;
    if (!run.device)
        return false;

    bool ran = job_execute(&run, error);
    if (ran)
        judge_run(trial, run.device->gpu, &run.result);
    device_destroy(run.device);
    return ran && judge_picture(trial, run.result.expectations, error);
}

struct test_result golden_test(struct arena *arena, const char *path, struct golden_options options)
{
    struct trial trial = {.arena = arena,
                          .golden_path = arena_printf(arena, "%s.png", path),
                          .options = options,
                          .result = {.name = path},
                          .complaints = {.arena = arena}};
    const double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    struct error error;

    if (!run_trial(&trial, &error)) {
        trial.result.status = error.status;
        trial.result.message = arena_strdup(arena, error.message);
    } else if (trial.complaints.length) {
        trial.result.status = STATUS_MISMATCH;
        trial.result.message =
            arena_strndup(arena, trial.complaints.chars, trial.complaints.length - 1);
    }
    trial.result.seconds = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    return trial.result;
}
