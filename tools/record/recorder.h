/* One observer that writes the trace and the timeline, and reports progress. */
#ifndef TOOLS_RECORD_RECORDER_H
#define TOOLS_RECORD_RECORDER_H

#include "sim/engine/accurate/observer.h"
#include "tools/record/record_file.h"
#include "util/text.h"

/* Each may be NULL. The paths must last until the recorder is closed. */
struct recorder_options {
    const char *trace_path, *timeline_path;
    void (*progress)(void *context, const struct progress *progress);
    void *context;

    /* In place of files: takes whole events of the kinds in `sends`. */
    void (*send)(void *context, enum record_kind kind, const struct text *events);
    bool sends[RECORD_KINDS];
    uint32_t process; /* among those of a program, from 0 */
};

struct recorder {
    struct observer observer; /* for gpu_options.observer */
    struct recorder_options options;
    struct trace *trace;
    struct timeline *timeline;
    struct text events[RECORD_KINDS]; /* not yet written or sent */
    struct record_file *files[RECORD_KINDS];
};

struct recorder *recorder_open(struct arena *arena, const struct recorder_options *options,
                               struct error *error);

/* Completes the files. What led up to a fault is worth having, so call it after one too. */
bool recorder_close(struct recorder *recorder, struct error *error);

#endif
