/* Hands each of the engine's events to whichever files want it. */
#include "tools/record/recorder.h"

#include "tools/record/timeline.h"
#include "tools/record/trace.h"

enum { BATCH_BYTES = 1 << 16 };

/* Passes on each kind's events if they take at least so many bytes. */
static void flush_events(struct recorder *recorder, size_t least)
{
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        struct text *events = &recorder->events[kind];
        if (events->length < least)
            continue;
        if (recorder->files[kind])
            record_file_write(recorder->files[kind], events->chars, events->length);
        else
            recorder->options.send(recorder->options.context, kind, events);
        text_clear(events);
    }
}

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
    if (recorder->trace)
        trace_launch_end(recorder->trace);
    flush_events(recorder, 1);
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
    flush_events(recorder, BATCH_BYTES);
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    (void)op;
    trace_before_op(((struct recorder *)context)->trace, event);
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    trace_after_op(((struct recorder *)context)->trace, event, op);
    flush_events(context, BATCH_BYTES);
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

    if (!record_files_open(arena, (const char *[]){options->trace_path, options->timeline_path},
                           recorder->files, error))
        return NULL;
    recorder->options = *options;
    recorder->events[RECORD_TRACE].arena = recorder->events[RECORD_TIMELINE].arena = arena;
    if (options->trace_path || options->sends[RECORD_TRACE])
        recorder->trace = trace_create(&recorder->events[RECORD_TRACE], options->process);
    if (options->timeline_path || options->sends[RECORD_TIMELINE])
        recorder->timeline = timeline_create(&recorder->events[RECORD_TIMELINE], options->process);
    const bool records = recorder->trace || recorder->timeline;
    recorder->observer = (struct observer){
        .context = recorder,
        .launch_start = launch_start,
        .launch_end = launch_end,
        .wave_start = records ? wave_start : NULL, /* these four slow the engine */
        .wave_end = records ? wave_end : NULL,
        .before_op = recorder->trace ? before_op : NULL,
        .after_op = recorder->trace ? after_op : NULL,
        .progress = report_progress,
    };
    return recorder;
}

bool recorder_close(struct recorder *recorder, struct error *error)
{
    return record_files_close(recorder->files, true, error);
}
