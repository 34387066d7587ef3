/* gcnsim run: runs a job, saves what it made and reports on it. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "driver/scene/data_type.h"
#include "frontend/cli/jobs.h"
#include "tools/launches.h"
#include "tools/record/profile.h"
#include "tools/record/recorder.h"
#include "tools/report.h"
#include "tools/values.h"

struct progress_line {
    time_t last_shown; /* or when the run began */
    bool visible;
};

static void show_progress(void *context, const struct progress *progress)
{
    struct progress_line *line = context;
    time_t now = time(NULL);

    if (now <= line->last_shown + !line->visible)
        return;
    fprintf(stderr,
            "\r\033[K%3" PRIu64 "%% of this launch started; %" PRIu64
            " million instructions, cycle %" PRIu64,
            100 * progress->streams_started / MAX(progress->stream_count, 1),
            progress->instructions / 1000000, progress->cycle);
    *line = (struct progress_line){now, true};
}

/* NULL if no picture is wanted. */
static const char *picture_path(const struct invocation *invocation, const struct job *job)
{
    const char *path = cli_value(invocation, OPTION_OUTPUT);

    if (path || job->kind != JOB_FRAME)
        return path;
    return cli_name_after(invocation->arena, job->input.path, ".png");
}

static bool is_sized_state(const struct invocation *invocation, const struct job *job)
{
    return job->kind == JOB_STATE && cli_value(invocation, OPTION_STATE) &&
           cli_value(invocation, OPTION_SIZE);
}

static bool may_draw(const struct invocation *invocation, const struct job *job)
{
    return job->kind == JOB_FRAME || job->kind == JOB_SCENE || job->kind == JOB_CAPTURE ||
           is_sized_state(invocation, job) || path_has_extension(job->input.path, ".pm4");
}

static bool check_picture(const struct invocation *invocation, const struct job *job,
                          struct error *error)
{
    const char *path = picture_path(invocation, job);

    if (!path)
        return true;
    if (!may_draw(invocation, job))
        return fail(error, STATUS_BAD_INPUT,
                    "-o is for a picture; a buffer is saved with --arg out=FILE:BYTES");
    return image_check_path(path, error) && (cli_value(invocation, OPTION_OUTPUT) ||
                                             cli_claim_default_output(invocation, path, error));
}

static void warn_if_given(const struct invocation *invocation, enum option_id id)
{
    if (cli_value(invocation, id))
        fprintf(stderr, "gcnsim: warning: --%s has no effect on %s\n", cli_option_info(id)->name,
                invocation->operands[0]);
}

static void warn_of_idle_options(const struct invocation *invocation, const struct job *job)
{
    enum { GRIDS = 1 << JOB_COMPUTE | 1 << JOB_KERNEL | 1 << JOB_STATE | 1 << JOB_CALL };
    static const struct {
        enum option_id id;
        uint32_t kinds; /* a bit for each enum job_kind that uses it */
    } uses[] = {
        {OPTION_CHANNEL, 1 << JOB_FRAME},
        {OPTION_FRAME_COUNT, 1 << JOB_FRAME},
        {OPTION_TIME, 1 << JOB_FRAME},
        {OPTION_GRID, GRIDS},
        {OPTION_GROUP, GRIDS},
        {OPTION_ARG, GRIDS},
        {OPTION_KERNEL, GRIDS | 1 << JOB_FRAME},
        {OPTION_LDS, 1 << JOB_KERNEL},
        {OPTION_RETURNS, 1 << JOB_CALL},
    };
    static const enum option_id for_source[] = {COMPILER_OPTIONS, SOURCE_OPTIONS};

    if (job->kind != JOB_FRAME && !is_sized_state(invocation, job))
        warn_if_given(invocation, OPTION_SIZE);
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (!get_bit(uses[i].kinds, job->kind))
            warn_if_given(invocation, uses[i].id);
    }
    for (size_t i = 0; job->input.program && i < COUNT_OF(for_source); i++)
        warn_if_given(invocation, for_source[i]);
    if (!job->input.module && !cli_value(invocation, OPTION_LINK))
        warn_if_given(invocation, OPTION_LLC);
}

/* Nothing reads the output after this, so a large one is converted where it lies. */
static struct image last_use_of(struct arena *arena, const struct job_output *picture)
{
    const struct image image = {picture->width, picture->height, (uint8_t *)picture->bytes.data};

    if (picture->type->size < IMAGE_CHANNELS)
        return job_output_image(arena, picture);
    job_output_pixels(picture, image.pixels);
    return image;
}

static bool save_picture(const struct invocation *invocation, const struct job_run *run,
                         struct error *error)
{
    const char *path = picture_path(invocation, run->job);

    if (!path)
        return true;
    if (!run->result.picture)
        return fail(error, STATUS_BAD_INPUT, "-o %s: the %s draws no picture", path,
                    run->job->kind == JOB_CAPTURE ? "capture"
                    : run->job->kind == JOB_STATE ? "state"
                                                  : "scene");
    struct image image = last_use_of(run->arena, run->result.picture);
    if (!image_write(&image, path, error))
        return false;
    printf("picture      %s (%ux%u)\n", path, image.width, image.height);
    return true;
}

static void print_values(const struct job_run *run, bool with_buffers)
{
    array_foreach (output, &run->result.outputs) {
        struct arena arena = {0};
        struct text text = {.arena = &arena};
        if (output == run->result.returned || (with_buffers && !output->width))
            output_print(&run->result, output, &text);
        fputs(text_string(&text), stdout);
        arena_free(&arena);
    }
}

static bool has_launch_list(const struct job *job)
{
    return job->kind == JOB_SCENE || job->kind == JOB_CAPTURE;
}

/* The context of the GPU's launch hook, or NULL. */
static const struct launch_list *launches_of(const struct job_run *run)
{
    return run->device->gpu->options.after_launch.context;
}

static void print_summary(const struct job_run *run, bool with_profile)
{
    const struct job_result *result = &run->result;
    struct text text = {.arena = run->arena};

    if (with_profile)
        profile_print(run->device->gpu, run->device, &text);
    if (launches_of(run) && (launches_of(run)->count > 1 || run->job->kind == JOB_CAPTURE))
        launches_print(launches_of(run), &text);
    report_summary(run->device->gpu, &text);
    fputs(text.chars, stdout);
    if (result->expectations)
        printf("expectations %u of %u hold\n", result->expectations - result->failures.count,
               result->expectations);
}

static void print_problems(const struct job_run *run)
{
    const struct gpu *gpu = run->device->gpu;
    struct text text = {.arena = run->arena};

    array_foreach (name, &run->result.unbound)
        text_printf(&text, "gcnsim: warning: nothing is bound to %s, so it reads as zeros\n",
                    *name);
    array_foreach (note, &run->result.notes)
        text_printf(&text, "gcnsim: note: %s\n", *note);
    report_findings(gpu, 0, &text);
    array_foreach (failure, &run->result.failures)
        text_printf(&text, "%s\n", *failure);
    fflush(stdout);
    fputs(text_string(&text), stderr);
}

static bool write_json(const char *path, const struct job_run *run, const char *fault,
                       struct error *error)
{
    json_t *report = report_json(run->device->gpu), *failures = json_array();

    array_foreach (failure, &run->result.failures)
        json_array_append_new(failures, json_text(*failure));
    json_object_set_new(report, "expectations", json_integer(run->result.expectations));
    json_object_set_new(report, "failures", failures);
    if (launches_of(run))
        json_object_set_new(report, "launches", launches_json(launches_of(run)));
    if (run->job->kind == JOB_CALL)
        json_object_set_new(report, "returned", returned_json(run->arena, &run->result));
    json_object_set_new(report, "fault", fault ? json_text(fault) : json_null());
    return json_file_write(report, path, error);
}

static bool judge(const struct job_run *run, struct error *error)
{
    uint32_t findings = gpu_finding_count(run->device->gpu), failures = run->result.failures.count;

    if (failures)
        return fail(error, STATUS_MISMATCH, "%u failed expectation%s", failures,
                    failures == 1 ? "" : "s");
    return !findings ||
           fail(error, STATUS_MISMATCH, "%u finding%s", findings, findings == 1 ? "" : "s");
}

/* `fault` is the message of a run that faulted: its findings often tell why. */
static bool report(const struct invocation *invocation, const struct job_run *run,
                   const char *fault, struct error *error)
{
    const char *json_path = cli_value(invocation, OPTION_JSON);

    if (run->result.printed)
        fputs(run->result.printed, stdout);
    if (!fault) {
        print_values(run, cli_value(invocation, OPTION_PRINT));
        print_summary(run, cli_value(invocation, OPTION_PROFILE));
        if (!cli_save_outputs(&run->result, error) || !save_picture(invocation, run, error))
            return false;
    }
    print_problems(run);
    if (json_path && !write_json(json_path, run, fault, error))
        return false;
    return !fault && judge(run, error);
}

static bool execute(const struct invocation *invocation, struct job_run *run,
                    const struct progress_line *line, struct error *error)
{
    run->device = device_create(&invocation->settings, error);
    if (!run->device)
        return false;
    bool good = job_execute(run, error);
    if (line->visible)
        fputs("\r\033[K", stderr);
    if (good || error->status == STATUS_FAULT)
        good = report(invocation, run, good ? NULL : error->message, error);
    device_destroy(run->device);
    return good;
}

static bool run_file(struct invocation *invocation, struct error *error)
{
    struct job_run run = {.arena = invocation->arena, .lends_outputs = true, .spends_inputs = true};
    struct progress_line line = {time(NULL)};
    struct recorder_options recording = {
        cli_value(invocation, OPTION_TRACE),
        cli_value(invocation, OPTION_TIMELINE),
        isatty(STDERR_FILENO) ? show_progress : NULL,
        &line,
    };

    if (!cli_job_options(invocation, &run.options, error))
        return false;
    run.job = cli_open_job(invocation, invocation->operands[0], &run.options, &invocation->settings,
                           error);
    if (!run.job || !check_picture(invocation, run.job, error) ||
        !cli_check_recording(invocation, error))
        return false;
    warn_of_idle_options(invocation, run.job);
    struct recorder *recorder = recorder_open(run.arena, &recording, error);
    if (!recorder)
        return false;
    invocation->settings.gpu.observer = &recorder->observer;
    invocation->settings.gpu.profile = cli_value(invocation, OPTION_PROFILE);
    if (has_launch_list(run.job))
        invocation->settings.gpu.after_launch = launches_collect(run.arena);
    bool good = execute(invocation, &run, &line, error);
    return recorder_close(recorder, error) && good;
}

const struct command run_command = {
    .name = "run",
    .usage = "FILE [OPTION]...",
    .summary = "Run a shader, a kernel, a scene, a capture or raw code on the simulated GPU",
    .details =
        "FILE is an AMDGPU ELF, GLSL (.frag, .comp), SPIR-V (.spv, .spvasm), assembly (.s),\n"
        "OpenCL C (.cl), LLVM IR (.ll, .mir), an AmberScript scene (.amber), or raw code\n"
        "(with --gpu).\n"
        "A fragment shader draws a frame, which is saved as NAME.png without -o.\n"
        "A kernel that lacks arguments prints the command to complete.\n",
    .examples = "gcnsim run shader.bin --size 512x512 --time 1 -o frame.png\n"
                "gcnsim run scale.hsaco --grid 1024 --group 64 --arg in=x.bin \\\n"
                "    --arg out=y.bin:4096 --arg f32=0.5\n"
                "gcnsim run f.ll --llc 'llc-22 -global-isel' --call half_of --arg f32=1,3\n"
                "gcnsim run scene.amber --gpu vega10 --fast\n"
                "gcnsim run dump.bin --gpu bonaire --state in.json --dump-state out.json",
    .options = {OPTION_OUTPUT, JOB_OPTIONS, OPTION_DUMP_STATE, OPTION_PRINT, OPTION_JSON,
                RECORD_OPTIONS, CHIP_OPTIONS, ENGINE_OPTIONS, COMPILER_OPTIONS},
    .min_operands = 1,
    .max_operands = 1,
    .saves_buffers = true,
    .run = run_file,
};
