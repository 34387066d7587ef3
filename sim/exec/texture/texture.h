/* The texture unit's work on one image instruction. Every step handles the whole wave, as rows. */
#ifndef SIM_EXEC_TEXTURE_TEXTURE_H
#define SIM_EXEC_TEXTURE_TEXTURE_H

#include "sim/core/image_view.h"
#include "sim/exec/convert.h"
#include "sim/exec/memory/access.h"

enum { MAX_AXES = 3, WEIGHT_BITS = 8, WEIGHT_ONE = 1 << WEIGHT_BITS };

/* The parts of an instruction's address. Those that it lacks are NULL, but a missing coordinate or
 * layer is a row of zeros. */
struct image_address {
    const uint32_t *offsets, *bias, *reference;
    const uint32_t *gradients[2][MAX_AXES]; /* horizontal, then vertical */
    const uint32_t *coordinates[MAX_AXES], *layer;
    const uint32_t *level, *clamp, *fragment;
};

struct texture {
    struct wave *wave;
    const struct op *op;
    uint32_t flags; /* enum access_flag */
    uint64_t lanes;
    const struct image_view *view;
    const struct image_descriptor *image; /* the view's */
    struct element_format format;         /* the image's, unless the sampler forces sRGB */
    const struct sampler_descriptor *sampler;
    struct image_address address;
    uint32_t axes;        /* 1 to 3; a cube has 2 */
    uint32_t last_level;  /* counted from the base level, like every level below */
    uint32_t layer_count; /* of the view */
    uint32_t channels;    /* a bit for each that the result needs */
    struct converter converter;
    /* Of a sample. It is bilinear if bilinear.h can filter it away from a border, and plain if it
     * is that, in one layer, and repeats or is clamped to the edge. */
    bool is_bilinear, is_plain, is_anisotropic;
    uint64_t *absent_lanes; /* NULL, or collects those that touch a page that is not resident */
    uint8_t *flat;          /* the whole image, if it may be reached directly */
};

/* The texels along an axis. */
INLINE uint32_t level_size(const struct texture *texture, uint32_t axis, uint32_t level)
{
    const struct image_descriptor *image = texture->image;
    const uint32_t size = axis == 0 ? image->width : axis == 1 ? image->height : image->depth;

    return MAX(size >> image->base_level >> level, 1);
}

INLINE vi32 level_sizes(const struct texture *texture, uint32_t axis, vu32 levels)
{
    return (vi32)vu32_max(vu32_splat(level_size(texture, axis, 0)) >> levels, vu32_splat(1));
}

/* A texel for each lane. */
struct texel_places {
    _Alignas(64) uint32_t offsets[WAVE_LANES]; /* of its element, in the image */
    uint32_t in_block[WAVE_LANES];             /* only for the formats of isa/block.h */
};

INLINE bool has_blocks(const struct texture *texture)
{
    return texture->converter.layout->block_log2[0];
}

/* For scalars and for vectors. */
#define place_in_block(texture, x, y)                                         \
    (((x) & (uint32_t)low_mask((texture)->converter.layout->block_log2[0])) + \
     ((y) & (uint32_t)low_mask((texture)->converter.layout->block_log2[1])) * 4)

INLINE void place_in_blocks(const struct texture *texture, const uint32_t *x, const uint32_t *y,
                            struct texel_places *places)
{
    foreach_vector (first)
        row_store(places->in_block, first,
                  place_in_block(texture, row_load(x, first), row_load(y, first)));
}

/* texel.c */
/* Performs an access of `kind`, `lanes` and data at byte offsets in the image. False on a fault. */
bool HOST(texel_access)(const struct texture *texture, struct access *access,
                        const uint32_t *offsets);
/* Reads the texels' dwords. Other lanes get zeros, or in a plain sample any texel. */
bool HOST(texel_read)(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                      uint32_t (*dwords)[WAVE_LANES]);
/* Reads and decodes the channels that are needed, as convert_decode does. */
bool HOST(texel_fetch)(const struct texture *texture, const struct texel_places *places,
                       uint64_t lanes, struct texels *channels);

/* border.c */
/* Replaces those decoded channels that the format has. False on a fault. */
bool HOST(paint_border)(const struct texture *texture, uint64_t lanes, struct texels *texels);

/* lod.c: in units of 1 / LOD_ONE */
/* An anisotropic filter takes several taps, along the longer side of the pixel's footprint. */
struct taps {
    _Alignas(64) uint32_t counts[WAVE_LANES];
    uint32_t side[MAX_AXES][WAVE_LANES]; /* floats, in coordinates */
};

bool HOST(lod_is_anisotropic)(const struct texture *texture);

/* With the biases, before any clamp. The taps are set only if the filter is anisotropic. */
void HOST(lod_compute)(const struct texture *texture, uint32_t *lods, struct taps *taps);
/* Clamps them to the levels that may be used, and returns the lanes that magnify. */
uint64_t HOST(lod_clamp)(const struct texture *texture, uint32_t *lods);

/* sample.c */
/* Sets the texture's flags for a sample, once its address is known. */
void HOST(sample_classify)(struct texture *texture);
/* Gives four channels, or for a gather four texels' values of its one channel. */
bool HOST(sample_texture)(const struct texture *texture, struct texels *result);

#endif
