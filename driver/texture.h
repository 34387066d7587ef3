/* The textures of channels: pictures, and those that are built in. */
#ifndef DRIVER_TEXTURE_H
#define DRIVER_TEXTURE_H

#include "driver/scene/scene.h"
#include "util/image.h"

enum built_in_texture {
    TEXTURE_NONE,
    TEXTURE_PEBBLES,
    TEXTURE_NOISE,
    TEXTURE_BLACK,
    TEXTURE_CUBE,
    TEXTURE_VOLUME,
};

enum built_in_texture built_in_texture_named(const char *name);
const char *built_in_texture_name(enum built_in_texture texture);

/* Both add an image of 8-bit RGBA with all its levels. A cube's picture is a row of six faces. */
struct scene_buffer *texture_add_built_in(struct arena *arena, struct scene *scene,
                                          enum built_in_texture texture);
struct scene_buffer *texture_add_picture(struct arena *arena, struct scene *scene,
                                         const struct image *picture, bool is_cube);

/* Reverses the rows of each level of a 2D image's tightly packed texels. */
void texture_turn_over(const struct scene_buffer *image, uint32_t texel_bytes, uint8_t *texels);

#endif
