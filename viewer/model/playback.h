/* Runs a version, and shows each of its launches and frames to a visitor. Scenes and captures look
 * alike from here. */
#ifndef VIEWER_MODEL_PLAYBACK_H
#define VIEWER_MODEL_PLAYBACK_H

#include "driver/capture/replay.h"
#include "sim/engine/accurate/observer.h"
#include "viewer/model/version.h"

struct moment {
    struct gpu *gpu;
    uint32_t launches, frames;        /* so far, with this one */
    const struct ring_launch *launch; /* NULL at a frame */
};

/* Any hook may be NULL. */
struct visitor {
    void *context;
    /* Returns the observer for that launch, or NULL. */
    const struct observer *(*before_launch)(void *context, const struct moment *moment);
    void (*after_launch)(void *context, const struct moment *moment);
    void (*at_frame)(void *context, const struct moment *moment, const struct target_image *frame);
    const struct observer *between_launches;
};

struct playback {
    struct version *version;
    struct job_options options;
    bool is_accurate;
    const atomic_bool *cancel;
    struct visitor visitor;
    uint32_t
        first_launch; /* a capture's replay may go on from an earlier run that ended before it */
    struct event_id last; /* after which it may stop */

    struct moment moment; /* its GPU lasts until the playback ends; NULL if there was none */
    bool has_passed_last;
    struct job_run job; /* unless it is a capture */
    struct arena arena;
};

/* The address from which the viewer counts PCs: a program's image, or else the entry point. */
static inline uint64_t code_origin(const struct code *code, const struct shader_state *shader)
{
    return code->base ? code->base : shader->entry;
}

/* The caller fills in the first part, and ends it even after a failure. */
bool playback_run(struct playback *playback, struct error *error);
void playback_end(struct playback *playback);

#endif
