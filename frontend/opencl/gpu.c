/* The process's one simulated GPU, and its clock. */
#include <stdio.h>

#include "frontend/opencl/icd.h"
#include "frontend/session/session.h"
#include "sim/engine/accurate/accurate.h"
#include "util/clock.h"

enum { BUS_GBPS = 12 }; /* what PCIe 3.0 x16 gives in practice */
#define NANOSECONDS 1e9

static bool started;
static struct session *session;
static double transfer_time; /* in nanoseconds */

bool icd_start_gpu(void)
{
    if (!started) {
        session = session_open();
        started = true;
        icd_hold_lock_over_forks();
    }
    return session;
}

struct device *icd_gpu(void)
{
    return session_device(session);
}

const struct target *icd_target(void)
{
    return &icd_gpu()->gpu->options.target;
}

cl_ulong icd_time(void)
{
    const struct statistics *statistics = accurate_statistics(icd_gpu()->gpu);

    if (!statistics)
        return (cl_ulong)(clock_seconds() * NANOSECONDS);
    return (cl_ulong)(statistics->seconds * NANOSECONDS + transfer_time);
}

static bool flush_caches(struct device *device, void *unused, struct error *error)
{
    (void)unused;
    return submit_flush(device->submitter, error);
}

/* What crosses the bus goes past L2. */
void icd_spend_on_transfer(uint64_t bytes, bool crosses_bus)
{
    struct error reported;

    if (crosses_bus && submitter_has_warm_caches(icd_gpu()->submitter))
        session_run(session, "a transfer", flush_caches, NULL, &reported);
    transfer_time += (double)bytes / (crosses_bus ? BUS_GBPS : icd_target()->mem_gbps);
}

static bool run_kernel(struct device *device, void *launch, struct error *error)
{
    struct arena arena = {0};
    struct text printed = {.arena = &arena};
    const bool ran = launch_run(device, launch, &printed, error);

    if (printed.length) {
        fwrite(printed.chars, 1, printed.length, stdout);
        fflush(stdout);
    }
    arena_free(&arena);
    return ran;
}

cl_int icd_launch(cl_context context, struct launch *launch)
{
    struct error error;
    char name[sizeof error.message / 2];

    launch->keeps_caches = true;
    snprintf(name, sizeof name, "kernel %s", launch->kernel->name);
    if (session_run(session, name, run_kernel, launch, &error))
        return CL_SUCCESS;
    if (context->notify) {
        struct callback model = {
            .on_error = context->notify, .subject = context, .data = context->notify_data};
        callback_schedule(callback_create(&model, error.message));
    }
    return CL_OUT_OF_RESOURCES;
}
