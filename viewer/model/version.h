/* The two versions that a recipe describes: opened and compiled once, and run many times. */
#ifndef VIEWER_MODEL_VERSION_H
#define VIEWER_MODEL_VERSION_H

#include "viewer/model/request.h"

struct diff_walk;
struct outline;
struct replay;
struct survey;

enum { KEPT_SURVEYS = 64 };

struct version_shader {
    const char *name;
    const struct program *program;
    uint64_t code;       /* in the latest run */
    bool covers_picture; /* it draws frames of the picture's size, unlike a shadow map's */
};

/* A capture's replay, which stays where the last run left it. */
struct cursor {
    struct device *device;
    struct replay *replay; /* NULL until it is needed */
    uint32_t launches, frames;
};

struct version {
    const struct job *job;
    struct settings settings;
    uint32_t width, height; /* of the job's result; zeros if it has no picture, or none yet */
    ARRAY(struct version_shader) shaders; /* by job_shader.id; those that have been run */
    bool is_animated;                     /* one of them is given the time */

    /* Of a capture, since going back means replaying from the start. */
    struct cursor cursors[2];             /* for the fast engine, and the accurate one */
    struct survey *surveys[KEPT_SURVEYS]; /* the newest first */
    struct arena arena;
};

/* Zeros are a closed pair. */
struct versions {
    uint64_t revision;
    struct version sides[SIDE_COUNT];
    bool are_same;            /* then the reference need not be run */
    uint64_t disabled_passes; /* of the actual version: a bit for each optional pass */
    struct diff_walk *walk;   /* the actual version's stages, once they have been asked for */
    struct outline *outline;  /* from the actual version's last whole run, unless it is a capture */
    bool is_quick;            /* their last frame was drawn too soon to be worth showing in parts */
};

/* Does nothing if this revision is open already. */
bool versions_open(struct versions *versions, const struct request *request, struct error *error);
void versions_close(struct versions *versions);

void cursor_close(struct cursor *cursor);

static inline bool version_is_capture(const struct version *version)
{
    return version->job->kind == JOB_CAPTURE;
}

/* The shader whose code holds this GPU address in the run that is under way, or NULL. */
const struct version_shader *version_shader_at(const struct version *version, uint64_t address);

/* For a shader_hook. Source is compiled in the first run only. */
bool version_load_shader(struct version *version, struct device *device,
                         const struct job_shader *shader, struct loaded_shader *loaded,
                         struct error *error);

#endif
