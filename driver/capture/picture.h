/* A target or a frame as it now lies in GPU memory, and as a screen would show it. */
#ifndef DRIVER_CAPTURE_PICTURE_H
#define DRIVER_CAPTURE_PICTURE_H

#include "isa/descriptor.h"
#include "sim/graphics/target_image.h"
#include "util/image.h"

/* One layer, in plain rows. */
struct texels {
    struct target_image image;
    uint8_t *bytes;
};

/* The view's first level, with every layer. The format must be supported. */
struct target_image descriptor_image(enum gfx_level gfx, const struct image_descriptor *view);

/* `layer` counts from the image's first. Fails unless memory holds it. */
bool texels_read(struct arena *arena, const struct gpu *gpu, const struct target_image *image,
                 uint32_t layer, struct texels *texels, struct error *error);

/* An element's red, green, blue and alpha, as format_decode gives channels. */
void texel_components(const struct target_image *image, const uint8_t *element, uint32_t rgba[4]);

/* Clamped to 0..1, and opaque. sRGB stays encoded. */
struct image texels_picture(struct arena *arena, const struct texels *texels);

#endif
