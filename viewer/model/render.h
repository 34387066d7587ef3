/* Draws both versions' pictures, band by band if they are slow, and compares them. */
#ifndef VIEWER_MODEL_RENDER_H
#define VIEWER_MODEL_RENDER_H

#include "driver/scene/data_type.h"
#include "viewer/model/survey.h"
#include "viewer/model/worker.h"

struct picture {
    struct image image;    /* as a screen shows it */
    uint8_t *texels;       /* as the GPU left them */
    struct data_type type; /* only its size and channels */
};

/* What the versions are, which is known as soon as their files are open. */
struct description {
    const char *chip, *bug; /* the second may be NULL */
    uint64_t disabled_passes;
    bool is_animated;
    ARRAY(const char *) sources; /* the files that a scene's shaders are in */
};

/* One answer. Until the final one, each has more rows or more facts than the one before. */
struct rendering {
    struct answer answer;
    struct description description; /* without a chip if the files could not be opened */
    float progress;                 /* from 0 to 1 */
    float time;

    /* An answer without pictures leaves the last ones standing. */
    bool has_pictures, are_same;
    uint32_t width, height, rows_drawn;
    struct picture pictures[SIDE_COUNT];
    struct image difference; /* times `gain`; without pixels if the versions are the same */
    uint32_t gain;
    struct image_difference comparison;

    bool has_survey;
    struct survey survey;

    uint32_t stage_count, stage; /* no count until the first frame stands still */
    const char *pass, *shader_name;
    const char *stage_text; /* the IR, unless this is the last stage */
};

worker_service render_serve;

static inline const uint8_t *picture_texel(const struct picture *picture, uint32_t x, uint32_t y)
{
    return picture->texels + ((size_t)y * picture->image.width + x) * picture->type.size;
}

#endif
