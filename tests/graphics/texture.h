/* Images for the tests of MIMG: the T# goes in s[0:7] and the S# in s[8:11]. */
#ifndef TESTS_GRAPHICS_TEXTURE_H
#define TESTS_GRAPHICS_TEXTURE_H

#include "tests/graphics/canvas.h"

#define FLOAT_TEXELS {DFMT_32, NFMT_FLOAT}

/* Allocates and binds the image, and returns its bytes. Sizes left at zero become 1, the view gets
 * every layer, a dst_sel of zeros becomes XYZW, and a tiling of 0 linear. */
void *bind_image(struct rig *rig, struct image_descriptor *image);
void rebind_image(struct rig *rig, const struct image_descriptor *image);
struct surface_layout image_layout(const struct rig *rig, const struct image_descriptor *image);
void bind_sampler(struct rig *rig, struct sampler_descriptor sampler);

/* What bind_numbered_image puts in each texel. */
static inline float texel_number(int32_t x, int32_t y, int32_t z, int32_t level)
{
    return (float)(x + 100 * y + 10000 * z + 1000000 * level);
}

/* An image of FLOAT_TEXELS in which each texel tells its own place. */
void bind_numbered_image(struct rig *rig, struct image_descriptor *image);

/* Gives every lane of v0 and on these values. */
void set_floats(struct rig *rig, const float *values, uint32_t count);
void set_integers(struct rig *rig, const uint32_t *values, uint32_t count);

#define SET_FLOATS(rig, ...) \
    set_floats(rig, (float[]){__VA_ARGS__}, COUNT_OF(((float[]){__VA_ARGS__})))
#define SET_INTEGERS(rig, ...) \
    set_integers(rig, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static inline float lane_float(const struct rig *rig, uint32_t vgpr, uint32_t lane)
{
    return f32_from_bits(rig->vgpr[vgpr][lane]);
}

#endif
