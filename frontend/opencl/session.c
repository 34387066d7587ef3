/* The process's one simulated GPU: its settings, its clock, and the reports of what ran on it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "frontend/opencl/environment.h"
#include "frontend/opencl/icd.h"
#include "sim/check/check.h"
#include "sim/engine/accurate/accurate.h"
#include "tools/record/profile.h"
#include "tools/record/recorder.h"
#include "tools/report.h"
#include "util/clock.h"

enum { BUS_GBPS = 12 }; /* what PCIe 3.0 x16 gives in practice */
#define NANOSECONDS 1e9

static struct {
    bool started;
    pid_t process;
    struct arena arena;
    struct device *device;
    struct recorder *recorder;
    double transfer_time; /* in nanoseconds */
    uint32_t findings_shown;
} session;

static void record_status(enum status status)
{
    const char *path = getenv(STATUS_VARIABLE);
    FILE *file = path ? fopen(path, "a") : NULL;

    if (file) {
        fprintf(file, "%d", status);
        fclose(file);
    }
}

static void complain(const struct error *error)
{
    fprintf(stderr, "gcnsim: %s\n", error->message);
    record_status(error->status);
}

static void print_profile(const struct gpu *gpu)
{
    struct text text = {.arena = &session.arena};

    profile_print(gpu, &text);
    report_summary(gpu, &text);
    fputs(text.chars, stderr);
}

static void write_reports(void)
{
    /* A forked child has only a copy of the session, and perhaps of a lock that was held. */
    if (getpid() != session.process)
        return;
    HOLD_LOCK;
    struct gpu *gpu = session.device->gpu;
    const char *json_path = getenv(JSON_VARIABLE);
    struct error error;

    if (getenv(PROFILE_VARIABLE))
        print_profile(gpu);
    if (json_path && !json_file_write(report_json(gpu), json_path, &error))
        complain(&error);
    gpu->options.observer = NULL; /* other exit handlers may still launch kernels */
    if (!recorder_close(session.recorder, &error))
        complain(&error);
}

static bool create_device(struct error *error)
{
    const char *options = getenv(OPTIONS_VARIABLE);
    struct recorder_options recording = {getenv(TRACE_VARIABLE), getenv(TIMELINE_VARIABLE)};
    struct settings settings = {0};

    if (options && !settings_read_line(&session.arena, &settings, options, error))
        return fail_in(error, OPTIONS_VARIABLE);
    session.recorder = recorder_open(&session.arena, &recording, error);
    if (!session.recorder)
        return false;
    settings.gpu.observer = &session.recorder->observer;
    settings.gpu.profile = getenv(PROFILE_VARIABLE);
    session.device = device_create(&settings, error);
    return session.device;
}

bool session_start(void)
{
    struct error error;

    if (!session.started) {
        session.started = true;
        session.process = getpid();
        if (create_device(&error))
            atexit(write_reports);
        else
            complain(&error);
    }
    return session.device;
}

struct device *session_device(void)
{
    return session.device;
}

const struct target *session_target(void)
{
    return &session.device->gpu->options.target;
}

cl_ulong session_time(void)
{
    const struct statistics *statistics = accurate_statistics(session.device->gpu);

    if (!statistics)
        return (cl_ulong)(clock_seconds() * NANOSECONDS);
    return (cl_ulong)(statistics->seconds * NANOSECONDS + session.transfer_time);
}

void session_spend_on_transfer(uint64_t bytes, bool crosses_bus)
{
    session.transfer_time += (double)bytes / (crosses_bus ? BUS_GBPS : session_target()->mem_gbps);
}

static void show_new_findings(const char *kernel_name)
{
    const struct gpu *gpu = session.device->gpu;
    struct arena arena = {0};
    struct text text = {.arena = &arena};

    if (session.findings_shown == gpu_finding_count(gpu))
        return;
    report_findings(gpu, session.findings_shown, &text);
    session.findings_shown = gpu_finding_count(gpu);
    fprintf(stderr, "gcnsim: findings in kernel %s:\n%s", kernel_name, text.chars);
    record_status(STATUS_MISMATCH);
    arena_free(&arena);
}

cl_int session_launch(cl_context context, const struct launch *launch)
{
    struct arena arena = {0};
    struct text printed = {.arena = &arena};
    struct error error;
    bool ran = launch_run(session.device, launch, &printed, &error);

    if (printed.length) {
        fwrite(printed.chars, 1, printed.length, stdout);
        fflush(stdout);
    }
    arena_free(&arena);
    show_new_findings(launch->kernel->name);
    if (ran)
        return CL_SUCCESS;
    fail_in(&error, "kernel %s", launch->kernel->name);
    complain(&error);
    if (context->notify) {
        struct callback model = {
            .on_error = context->notify, .subject = context, .data = context->notify_data};
        callback_schedule(callback_create(&model, error.message));
    }
    return CL_OUT_OF_RESOURCES;
}
