/* Hands each of the engine's events to whichever files want it. */
#include "tools/record/recorder.h"

#include "tools/record/timeline.h"
#include "tools/record/trace.h"

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct recorder *recorder = context;
    if (recorder->trace)
        trace_launch_start(recorder->trace, workload, cycle);
    if (recorder->timeline)
        timeline_launch_start(recorder->timeline, workload, cycle);
}

static void launch_end(void *context, const struct workload *workload, uint64_t cycle)
{
    struct recorder *recorder = context;
    if (recorder->timeline)
        timeline_launch_end(recorder->timeline, workload, cycle);
}

static void wave_start(void *context, const struct wave_event *event)
{
    struct recorder *recorder = context;
    if (recorder->trace)
        trace_wave_start(recorder->trace, event);
}

static void wave_end(void *context, const struct wave_event *event)
{
    struct recorder *recorder = context;
    if (recorder->trace)
        trace_wave_end(recorder->trace, event);
    if (recorder->timeline)
        timeline_wave_end(recorder->timeline, event);
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    (void)op;
    trace_before_op(((struct recorder *)context)->trace, event);
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    trace_after_op(((struct recorder *)context)->trace, event, op);
}

static void report_progress(void *context, const struct progress *progress)
{
    const struct recorder *recorder = context;
    if (recorder->options.progress)
        recorder->options.progress(recorder->options.context, progress);
}

struct recorder *recorder_open(struct arena *arena, const struct recorder_options *options,
                               struct error *error)
{
    struct recorder *recorder = arena_new(arena, struct recorder);

    recorder->options = *options;
    recorder->observer = (struct observer){
        .context = recorder,
        .launch_start = launch_start,
        .launch_end = launch_end,
        .wave_start = wave_start,
        .wave_end = wave_end,
        .before_op = options->trace_path ? before_op : NULL, /* these two slow the engine */
        .after_op = options->trace_path ? after_op : NULL,
        .progress = report_progress,
    };
    if (options->trace_path && !(recorder->trace = trace_open(arena, options->trace_path, error)))
        return NULL;
    if (options->timeline_path &&
        !(recorder->timeline = timeline_open(arena, options->timeline_path, error))) {
        recorder_close(recorder, &(struct error){0});
        return NULL;
    }
    return recorder;
}

bool recorder_close(struct recorder *recorder, struct error *error)
{
    bool traced = !recorder->trace || trace_close(recorder->trace, error);
    return (!recorder->timeline || timeline_close(recorder->timeline, error)) && traced;
}
