/* Heat maps: what each pixel's waves cost in the accurate engine. */
#ifndef VIEWER_MODEL_HEAT_H
#define VIEWER_MODEL_HEAT_H

#include "sim/engine/accurate/observer.h"
#include "util/image.h"

enum heat_kind {
    HEAT_CYCLES,     /* the issue cycles of the instructions that the pixel's lanes took part in */
    HEAT_MISSES,     /* their waves' misses in the vector L1, added up */
    HEAT_DIVERGENCE, /* the percentage of those waves' vector instructions that its lanes sat out */
    HEAT_KIND_COUNT,
};

struct heat_map {
    float *values; /* row by row; NULL if none was made */
    float largest;
    struct image image;
};

/* The maps go in `arena`, and the gauge itself in `scratch`. */
struct heat_gauge *heat_gauge_create(struct arena *arena, struct arena *scratch,
                                     struct heat_map maps[HEAT_KIND_COUNT], const struct gpu *gpu,
                                     uint32_t width, uint32_t height);

/* From an observer, for pixel waves. */
void heat_start_wave(struct heat_gauge *gauge, const struct wave *wave);
void heat_count_op(struct heat_gauge *gauge, const struct wave *wave, const struct op *op);
void heat_end_wave(struct heat_gauge *gauge, const struct wave_event *event);

/* Completes the maps. */
void heat_finish(struct heat_gauge *gauge);

/* The colour for a level from 0 to 1, as 0xRRGGBB. */
uint32_t heat_color(float level);

#endif
