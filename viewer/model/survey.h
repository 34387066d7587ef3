/* What only the accurate engine can tell of a frame: heat maps, totals and findings. */
#ifndef VIEWER_MODEL_SURVEY_H
#define VIEWER_MODEL_SURVEY_H

#include "sim/check/check.h"
#include "viewer/model/version.h"

enum heat_kind {
    HEAT_CYCLES,     /* the lifetimes of the waves that shaded the pixel, added up */
    HEAT_MISSES,     /* their misses in the vector L1, added up */
    HEAT_DIVERGENCE, /* the percentage of their vector instructions that its lane sat out */
    HEAT_KIND_COUNT,
};

struct heat_map {
    float *values; /* row by row; NULL if there is no picture */
    float largest;
    struct image image;
};

struct located_finding {
    struct finding finding;
    struct focus focus; /* leads to its instruction */
};

struct survey {
    struct heat_map maps[HEAT_KIND_COUNT];
    uint64_t cycles;
    ARRAY(struct located_finding) findings;
};

struct survey_progress {
    void (*report)(void *context, float fraction); /* of the launch that is running */
    void *context;
};

/* Does version_run in the accurate engine. The survey goes in the arena, even after a fault. */
bool survey_run(struct arena *arena, struct version_run *run, struct survey_progress progress,
                struct survey *survey, struct error *error);

/* The colour for a level from 0 to 1, as 0xRRGGBB. */
uint32_t heat_color(float level);

#endif
