/* Pictures with 8-bit RGBA pixels: their files, and how two of them differ. */
#ifndef UTIL_IMAGE_H
#define UTIL_IMAGE_H

#include <string.h>

#include "util/file.h"

enum { IMAGE_ALPHA = 3, IMAGE_CHANNELS = 4, MAX_PICTURE_SIDE = 16384 };

/* Rows run from top to bottom with nothing between them. */
struct image {
    uint32_t width, height;
    uint8_t *pixels;
    const char *note; /* text that a PNG file keeps with the picture, or NULL */
};

struct image_difference {
    uint64_t pixels;  /* how many have a channel that is off by more than the tolerance */
    uint32_t largest; /* in any channel */
    uint32_t worst_x, worst_y;
};

/* Transparent black. */
struct image image_create(struct arena *arena, uint32_t width, uint32_t height);

/* Without its note. */
struct image image_copy(struct arena *arena, struct image image);

static inline uint8_t *image_pixel(const struct image *image, uint32_t x, uint32_t y)
{
    return image->pixels + ((size_t)y * image->width + x) * IMAGE_CHANNELS;
}

/* A pixel as 0xRRGGBB. Setting one makes it opaque. */
static inline uint32_t pixel_color(const uint8_t *pixel)
{
    return (uint32_t)pixel[0] << 16 | (uint32_t)pixel[1] << 8 | pixel[2];
}

static inline void pixel_set_color(uint8_t *pixel, uint32_t color)
{
    const uint8_t rgba[IMAGE_CHANNELS] = {color >> 16, color >> 8, color, UINT8_MAX};
    memcpy(pixel, rgba, sizeof rgba);
}

/* Gives the stored values, whatever gamma the file declares; of 16 bits, the high 8. A side may be
 * up to MAX_PICTURE_SIDE, as on the hardware. */
bool image_read_png(struct arena *arena, const char *path, struct image *image,
                    struct error *error);
bool image_decode_png(struct arena *arena, const char *path, struct bytes file, struct image *image,
                      struct error *error);

/* PNG or JPEG, by its contents. */
bool image_read(struct arena *arena, const char *path, struct image *image, struct error *error);

bool image_encode_png(struct arena *arena, const struct image *image, struct bytes *png,
                      struct error *error);

/* Whether the file is a PNG that we wrote. */
bool image_is_ours(struct bytes file);

/* It ends in .png or .ppm, or is standard output, which gets PNG. */
bool image_check_path(const char *path, struct error *error);

/* PPM has no alpha and no note. */
bool image_write(const struct image *image, const char *path, struct error *error);

/* Both take images of one size. */
struct image_difference image_compare(const struct image *a, const struct image *b,
                                      uint32_t tolerance);

/* Black where the two agree. Elsewhere it shows the differences, times `gain`, with that of alpha
 * in every channel. */
struct image image_subtract(struct arena *arena, const struct image *a, const struct image *b,
                            uint32_t gain);

#endif
