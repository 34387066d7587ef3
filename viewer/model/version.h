/* The two versions that a recipe describes: opened and compiled once, and run many times. */
#ifndef VIEWER_MODEL_VERSION_H
#define VIEWER_MODEL_VERSION_H

#include "viewer/model/request.h"

struct diff_walk;

struct version_shader {
    const char *name;
    const struct program *program;
    uint64_t code;       /* in the latest run */
    bool covers_picture; /* it draws frames of the picture's size, unlike a shadow map's */
};

struct version {
    const struct job *job;
    struct settings settings;
    uint32_t width, height;               /* of the picture; zeros if there is none */
    ARRAY(struct version_shader) shaders; /* by job_shader.id; those that have been run */
    bool is_animated;                     /* one of them is given the time */
    struct arena arena;
};

/* Zeros are a closed pair. */
struct versions {
    uint64_t revision;
    struct version sides[SIDE_COUNT];
    bool are_same;            /* then the reference need not be run */
    uint64_t disabled_passes; /* of the actual version: a bit for each optional pass */
    struct diff_walk *walk;   /* the actual version's stages, once they have been asked for */
    bool is_quick;            /* their last frame was drawn too soon to be worth showing in parts */
};

/* Does nothing if this revision is open already. */
bool versions_open(struct versions *versions, const struct request *request, struct error *error);
void versions_close(struct versions *versions);

/* A run, and the device that it leaves behind until version_run_end. */
struct version_run {
    struct version *version;
    struct job_options options;
    bool is_accurate;
    const atomic_bool *cancel;
    const struct observer *observer;
    struct arena arena;
    struct job_run job;
};

/* The caller fills in the run up to its arena, and ends it even after a failure. */
bool version_run(struct version_run *run, struct error *error);
void version_run_end(struct version_run *run);

/* The shader whose code holds this GPU address in the run that is under way, or NULL. */
const struct version_shader *version_shader_at(const struct version *version, uint64_t address);

#endif
