/* One observer that writes the trace and the timeline, and reports progress. */
#ifndef TOOLS_RECORD_RECORDER_H
#define TOOLS_RECORD_RECORDER_H

#include "sim/engine/accurate/observer.h"

/* Each may be NULL. The paths must last until the recorder is closed. */
struct recorder_options {
    const char *trace_path, *timeline_path;
    void (*progress)(void *context, const struct progress *progress);
    void *context;
};

struct recorder {
    struct observer observer; /* for gpu_options.observer */
    struct recorder_options options;
    struct trace *trace;
    struct timeline *timeline;
};

struct recorder *recorder_open(struct arena *arena, const struct recorder_options *options,
                               struct error *error);

/* Completes the files. What led up to a fault is worth having, so call it after one too. */
bool recorder_close(struct recorder *recorder, struct error *error);

#endif
