/* What the window asks of a worker. It is copied whole, so that the threads share nothing. */
#ifndef VIEWER_MODEL_REQUEST_H
#define VIEWER_MODEL_REQUEST_H

#include "compiler/compilation.h"
#include "driver/job.h"

enum side { SIDE_REFERENCE, SIDE_ACTUAL, SIDE_COUNT };

/* The files, and how they are compiled. What is chosen in the window overrides both the command
 * line and a scene's own options. */
struct recipe {
    uint64_t revision;             /* rises with every change, also of the files' contents */
    const char *paths[SIDE_COUNT]; /* one pointer twice, unless two files are compared */
    struct settings settings;
    bool overrides_bug;      /* settings.injected_bug holds, even if it is NULL */
    uint64_t toggled_passes; /* a bit for each optional pass */
};

/* The lane whose history is wanted. */
struct focus {
    enum { FOCUS_NONE, FOCUS_PIXEL, FOCUS_FINDING } kind;
    uint32_t x, y;
    uint32_t shader, lane; /* of a finding; the first is a job_shader.id */
    uint64_t wave, pc;
};

struct request {
    uint64_t serial;
    struct recipe recipe;
    struct job_options options;
    uint32_t stages_back; /* from the last stage of compilation, for the actual picture */
    bool is_playing;
    bool wants_survey; /* use the accurate engine even in motion */
    struct focus focus;
};

/* The passes that can be switched off; NULL past the last. */
const struct pass *optional_pass_at(uint32_t index);

/* Whether the settings compile a file otherwise than the reference is compiled. */
bool differs_from_reference(const struct settings *settings);

#endif
