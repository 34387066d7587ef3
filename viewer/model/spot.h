/* A place in GPU memory whose history can be told. */
#ifndef VIEWER_MODEL_SPOT_H
#define VIEWER_MODEL_SPOT_H

#include "isa/format.h"
#include "isa/surface.h"

struct target_image;

/* A texel or a word of one version's memory, at some time. */
struct spot {
    uint64_t address;     /* 0 if it is not known */
    uint32_t last_launch; /* that counts */
    bool is_read; /* by the next launch or else at `frame`, so what is copied until then counts too
                   */
    uint32_t frame;
    struct element_format format; /* invalid for a word */
    uint8_t select[4];
};

/* The element `offset` bytes into the image's layout. Its time is left to the caller. */
struct spot spot_in_image(const struct target_image *image, const struct surface_layout *layout,
                          uint64_t offset);

/* The reverse. Any layer or sample may hold it. False if the image does not. */
bool spot_find_pixel(const struct spot *spot, const struct target_image *image,
                     const struct surface_layout *layout, uint32_t *x, uint32_t *y);

static inline uint32_t spot_bytes(const struct spot *spot)
{
    return format_bytes(spot->format) ? format_bytes(spot->format) : sizeof(uint32_t);
}

/* If not, it is a word or a compressed block. */
static inline bool spot_has_channels(const struct spot *spot)
{
    return format_is_supported(spot->format);
}

/* Its channels, or else its words, from MAX_ELEMENT_BYTES. Returns how many. */
uint32_t spot_numbers(const struct spot *spot, const uint8_t *bytes, double numbers[4]);

/* The sum of those numbers' differences. Two NaNs are equal. */
double spots_distance(const struct spot *a, const uint8_t *a_bytes, const struct spot *b,
                      const uint8_t *b_bytes);

#endif
