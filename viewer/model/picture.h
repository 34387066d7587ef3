/* An image's stored values, and how they are put on a screen. */
#ifndef VIEWER_MODEL_PICTURE_H
#define VIEWER_MODEL_PICTURE_H

#include "driver/scene/data_type.h"
#include "viewer/model/request.h"

struct picture {
    struct image image;    /* as a screen shows it */
    uint8_t *texels;       /* as the GPU left them */
    struct data_type type; /* only its size and channels */
    bool is_depth;         /* or stencil */
};

/* The values that are shown as black and as white. */
struct range {
    double low, high;
    bool is_fitted;
};

/* Black. */
struct picture picture_create(struct arena *arena, uint32_t width, uint32_t height,
                              struct data_type type);
struct picture picture_copy(struct arena *arena, struct picture picture);
struct job_output picture_output(const struct picture *picture);

/* Makes their images from their texels, with the selection's channels and one range for all. */
struct range pictures_paint(struct picture *pictures, uint32_t count,
                            const struct selection *selection);

static inline const uint8_t *picture_texel(const struct picture *picture, uint32_t x, uint32_t y)
{
    return picture->texels + ((size_t)y * picture->image.width + x) * picture->type.size;
}

#endif
