/* The texture unit's work on one image instruction. Every step handles the whole wave, as rows. */
#ifndef SIM_EXEC_TEXTURE_TEXTURE_H
#define SIM_EXEC_TEXTURE_TEXTURE_H

#include "isa/descriptor.h"
#include "sim/exec/convert.h"
#include "sim/exec/memory/access.h"

enum { MAX_AXES = 3, WEIGHT_BITS = 8, WEIGHT_ONE = 1 << WEIGHT_BITS };

/* The parts of an instruction's address. Those that it lacks are NULL, but a missing coordinate or
 * layer is a row of zeros. */
struct image_address {
    const uint32_t *offsets, *bias, *reference;
    const uint32_t *gradients[2][MAX_AXES]; /* horizontal, then vertical */
    const uint32_t *coordinates[MAX_AXES], *layer;
    const uint32_t *level, *clamp;
};

struct texture {
    struct wave *wave;
    const struct op *op;
    uint32_t flags; /* enum access_flag */
    uint64_t lanes;
    struct image_descriptor image;
    struct sampler_descriptor sampler;
    struct image_address address;
    uint32_t axes;        /* 1 to 3; a cube has 2 */
    uint32_t last_level;  /* counted from the base level, like every level below */
    uint32_t layer_count; /* of the view */
    uint32_t channels;    /* a bit for each that the result needs */
    struct converter converter;
    uint8_t *flat; /* the whole image, if it may be reached directly */
    const struct image_level *levels;
    struct image_level all_levels[MAX_IMAGE_LEVELS + 1];
};

/* Each lane's level of the image. */
struct level_vectors {
    vi32 sizes[MAX_AXES];
    vu32 offset, strides[MAX_AXES]; /* in bytes */
};

INLINE vu32 level_field(const void *field, vi32 level, bool uniform)
{
    vi32 offsets = level * (int32_t)sizeof(struct image_level);
    uint32_t value;

    if (!uniform)
        return vu32_gather(field, offsets, vi32_splat(-1));
    memcpy(&value, (const char *)field + offsets[0], sizeof value);
    return vu32_splat(value);
}

/* The levels must exist. The offset is that of the view's first layer. */
INLINE struct level_vectors texture_level(const struct texture *texture, vi32 level)
{
    const struct image_level *levels = texture->levels;
    bool uniform = !vmask_bits(level != level[0]), is_3d = texture->axes == 3;
    struct level_vectors vectors = {
        .sizes = {(vi32)level_field(&levels->width, level, uniform),
                  (vi32)level_field(&levels->height, level, uniform),
                  is_3d ? (vi32)level_field(&levels->depth, level, uniform)
                        : vi32_splat((int32_t)texture->layer_count)},
        .offset = level_field(&levels->offset, level, uniform),
        .strides = {vu32_splat(texture->converter.layout->bytes),
                    level_field(&levels->row_bytes, level, uniform)},
    };

    vectors.strides[2] = vectors.strides[1] * (vu32)vectors.sizes[1];
    vectors.offset += vectors.strides[2] * texture->image.base_layer;
    return vectors;
}

/* The nearest integer, with NaN as 0 and within the limit on both sides. */
INLINE vi32 nearest_within(vf32 value, float limit)
{
    return vf32_to_int(vf32_round(clamp_number(value, -limit, limit), ROUND_NEAREST_EVEN));
}

/* texel.c */
/* Performs an access of `kind`, `lanes` and data at byte offsets in the image. False on a fault. */
bool HOST(texel_access)(const struct texture *texture, struct access *access,
                        const uint32_t *offsets);
/* Reads the texels' dwords. Other lanes get zeros. */
bool HOST(texel_read)(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                      uint32_t (*dwords)[WAVE_LANES]);

/* lod.c: in units of 1 / LOD_ONE */
/* With the biases, before any clamp. */
void HOST(lod_compute)(const struct texture *texture, uint32_t *lods);
/* Clamps them to the levels that may be used, and returns the lanes that magnify. */
uint64_t HOST(lod_clamp)(const struct texture *texture, uint32_t *lods);

/* sample.c */
/* Gives four channels, or for a gather four texels' values of its one channel. */
bool HOST(sample_texture)(const struct texture *texture, struct texels *result);

#endif
