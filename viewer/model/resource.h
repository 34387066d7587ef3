/* The images that a launch draws to, stores to and reads, as it left them. */
#ifndef VIEWER_MODEL_RESOURCE_H
#define VIEWER_MODEL_RESOURCE_H

#include "driver/capture/picture.h"
#include "viewer/model/picture.h"

/* A target's slot is its number. Other images take theirs in the order of their first use. */
enum { FIRST_STORED_SLOT = 16, FIRST_TEXTURE_SLOT = 80, MAX_SLOTS_OF_A_KIND = 64 };

struct image_resource {
    uint32_t slot;
    const char *name; /* "colour 0", "texture 2" */
    const char *format_name;
    struct target_image image;
    uint32_t levels; /* of its view */
    struct surface_layout layout;
    uint8_t *bytes; /* a copy of all that the layout covers */
    struct image thumbnail;
};

/* NULL unless memory holds it in a layout that is known. The caller names it. */
struct image_resource *resource_read(struct arena *arena, const struct gpu *gpu,
                                     const struct target_image *image, uint32_t levels);

/* The selection's level and layer, within those that the resource has. */
struct subresource {
    uint32_t level, layer, layers; /* the first two count from the view's own */
    uint32_t width, height;        /* in texels */
};

struct subresource resource_part(const struct image_resource *resource,
                                 const struct selection *selection);

/* It is not yet painted. Of several samples it has the first. */
struct picture resource_picture(struct arena *arena, const struct image_resource *resource,
                                struct subresource part);

/* Its time is left to the caller. */
struct spot resource_spot(const struct image_resource *resource, struct subresource part,
                          uint32_t x, uint32_t y);

#endif
