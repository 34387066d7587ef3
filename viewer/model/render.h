/* Draws both versions' pictures, band by band if they are slow, and compares them. */
#ifndef VIEWER_MODEL_RENDER_H
#define VIEWER_MODEL_RENDER_H

#include "viewer/model/survey.h"

/* What the versions are, which is known as soon as their files are open. */
struct description {
    const char *chip, *bug; /* the second may be NULL */
    uint64_t disabled_passes;
    bool is_animated, is_capture;
    ARRAY(const char *) sources; /* the files that they include, or name */
};

/* One answer. Until the final one, each has more rows or more facts than the one before. */
struct rendering {
    struct answer answer;
    struct description description; /* without a chip if the files could not be opened */
    float progress;                 /* from 0 to 1 */
    float time;
    struct selection selection;

    /* An answer without pictures leaves the last ones standing. */
    bool has_pictures, are_same;
    bool lacks_reference; /* that has no such launch or image, so the actual picture stands in */
    uint32_t width, height, rows_drawn;
    struct picture pictures[SIDE_COUNT];
    struct range range;
    struct image difference; /* times `gain`; without pixels if the versions are the same */
    uint32_t gain;
    struct image_difference comparison;

    /* Each may be NULL. The reference has a survey only of a launch or a frame. */
    const struct survey *surveys[SIDE_COUNT];
    const struct image_resource *resources[SIDE_COUNT]; /* that the pictures are of */
    const struct outline *outline;                      /* a scene's latest */

    uint32_t stage_count, stage; /* no count until the first frame stands still */
    const char *pass, *shader_name;
    const char *stage_text; /* the IR, unless this is the last stage */
};

worker_service render_serve;

/* NULL unless the accurate engine has made it, and it has the picture's size. */
const struct heat_map *rendering_heat(const struct rendering *rendering, enum heat_kind kind);

/* Where each version keeps that pixel. Zeros for the job's result. */
void rendering_spots(const struct rendering *rendering, uint32_t x, uint32_t y,
                     struct spot spots[SIDE_COUNT]);

#endif
