/* Bit positions are those of AMD's register references and of the Vega manual, section 8.4. */
#include "isa/descriptor.h"

static uint32_t pack_select(const uint8_t select[4])
{
    uint32_t word = 0;

    for (uint32_t c = 0; c < 4; c++)
        word |= put_bits(select[c], 3 * c + 2, 3 * c);
    return word;
}

/* The n for which `least` << n is the size. */
static uint32_t size_code(uint32_t size, uint32_t least)
{
    return highest_bit(MAX(size / least, 1));
}

void buffer_descriptor_pack(enum gfx_level gfx, const struct buffer_descriptor *buffer,
                            uint32_t words[4])
{
    words[0] = (uint32_t)buffer->address;
    words[1] = put_bits(buffer->address >> 32, 15, 0) | put_bits(buffer->stride, 29, 16) |
               put_bits(buffer->swizzle, 31, 31);
    words[2] = buffer->num_records;
    words[3] = pack_select(buffer->select) | put_bits(buffer->format.number, 14, 12) |
               put_bits(buffer->format.data, 18, 15) |
               put_bits(size_code(buffer->index_stride, 8), 22, 21) |
               put_bits(buffer->add_tid, 23, 23);
    if (gfx == GFX9)
        words[3] |= put_bits(buffer->nv, 27, 27);
    else
        words[3] |=
            put_bits(size_code(buffer->element_bytes, 2), 20, 19) | put_bits(buffer->mtype, 29, 27);
}

/* Before gfx9 the depth field counts whole cubes. */
static uint32_t depth_unit(enum gfx_level gfx, enum image_type type)
{
    return gfx < GFX9 && type == IMAGE_CUBE ? CUBE_FACES : 1;
}

struct image_descriptor image_descriptor_unpack(enum gfx_level gfx, const uint32_t words[8])
{
    struct image_descriptor image = {
        .address = (words[0] | (uint64_t)get_bits(words[1], 7, 0) << 32) * IMAGE_ALIGNMENT,
        .min_lod = get_bits(words[1], 19, 8),
        .format = {get_bits(words[1], 25, 20), get_bits(words[1], 29, 26)},
        .width = get_bits(words[2], 13, 0) + 1,
        .height = get_bits(words[2], 27, 14) + 1,
        .base_level = get_bits(words[3], 15, 12),
        .last_level = get_bits(words[3], 19, 16),
        .type = get_bits(words[3], 31, 28),
        .pitch = get_bits(words[4], gfx == GFX9 ? 28 : 26, 13) + 1,
        .base_layer = get_bits(words[5], 12, 0),
    };
    descriptor_unpack_select(words[3], image.select);
    image.depth = (get_bits(words[4], 12, 0) + 1) * depth_unit(gfx, image.type);
    if (gfx == GFX9) {
        image.nv = get_bit(words[1], 30);
        image.last_layer = image.depth - 1;
    } else {
        image.mtype = get_bits(words[1], 31, 30) | get_bit(words[3], 26) << 2;
        image.last_layer = get_bits(words[5], 25, 13);
    }
    return image;
}

void image_descriptor_pack(enum gfx_level gfx, const struct image_descriptor *image,
                           uint32_t words[8])
{
    uint64_t address = image->address / IMAGE_ALIGNMENT;

    words[0] = (uint32_t)address;
    words[1] = put_bits(address >> 32, 7, 0) | put_bits(image->min_lod, 19, 8) |
               put_bits(image->format.data, 25, 20) | put_bits(image->format.number, 29, 26);
    words[2] = put_bits(image->width - 1, 13, 0) | put_bits(image->height - 1, 27, 14);
    words[3] = pack_select(image->select) | put_bits(image->base_level, 15, 12) |
               put_bits(image->last_level, 19, 16) | put_bits(image->type, 31, 28);
    words[4] = put_bits(image->depth / depth_unit(gfx, image->type) - 1, 12, 0) |
               put_bits(MAX(image->pitch, image->width) - 1, gfx == GFX9 ? 28 : 26, 13);
    words[5] = put_bits(image->base_layer, 12, 0);
    words[6] = words[7] = 0;
    if (gfx == GFX9) {
        words[1] |= put_bits(image->nv, 30, 30);
        words[5] |= put_bits(image->last_level, 31, 28);
    } else {
        words[1] |= put_bits(image->mtype, 31, 30);
        words[3] |= put_bits(image->mtype >> 2, 26, 26);
        words[5] |= put_bits(image->last_layer, 25, 13);
    }
}

struct sampler_descriptor sampler_descriptor_unpack(const uint32_t words[4])
{
    return (struct sampler_descriptor){
        .wrap = {get_bits(words[0], 2, 0), get_bits(words[0], 5, 3), get_bits(words[0], 8, 6)},
        .max_aniso_log2 = get_bits(words[0], 11, 9),
        .compare = get_bits(words[0], 14, 12),
        .unnormalized = get_bit(words[0], 15),
        .force_srgb = get_bit(words[0], 20),
        .truncate = get_bit(words[0], 27),
        .no_cube_wrap = get_bit(words[0], 28),
        .reduction = get_bits(words[0], 30, 29),
        .min_lod = (int32_t)get_bits(words[1], 11, 0),
        .max_lod = (int32_t)get_bits(words[1], 23, 12),
        .lod_bias = (int32_t)sign_extend(words[2], 14),
        .mag_filter = get_bits(words[2], 21, 20),
        .min_filter = get_bits(words[2], 23, 22),
        .z_filter = get_bits(words[2], 25, 24),
        .mip_filter = get_bits(words[2], 27, 26),
        .border = get_bits(words[3], 31, 30),
    };
}

void sampler_descriptor_pack(const struct sampler_descriptor *sampler, uint32_t words[4])
{
    words[0] = put_bits(sampler->wrap[0], 2, 0) | put_bits(sampler->wrap[1], 5, 3) |
               put_bits(sampler->wrap[2], 8, 6) | put_bits(sampler->max_aniso_log2, 11, 9) |
               put_bits(sampler->compare, 14, 12) | put_bits(sampler->unnormalized, 15, 15) |
               put_bits(sampler->force_srgb, 20, 20) | put_bits(sampler->truncate, 27, 27) |
               put_bits(sampler->no_cube_wrap, 28, 28) | put_bits(sampler->reduction, 30, 29);
    words[1] = put_bits(CLAMP(sampler->min_lod, 0, LOD_LARGEST), 11, 0) |
               put_bits(CLAMP(sampler->max_lod, 0, LOD_LARGEST), 23, 12);
    words[2] = put_bits(CLAMP(sampler->lod_bias, -LOD_LARGEST, LOD_LARGEST), 13, 0) |
               put_bits(sampler->mag_filter, 21, 20) | put_bits(sampler->min_filter, 23, 22) |
               put_bits(sampler->z_filter, 25, 24) | put_bits(sampler->mip_filter, 27, 26);
    words[3] = put_bits(sampler->border, 31, 30);
}

void image_levels(const struct image_descriptor *image, uint32_t count, struct image_level *levels)
{
    uint32_t pitch = MAX(image->pitch, image->width), texel_bytes = format_bytes(image->format);
    uint64_t offset = 0;

    for (uint32_t n = 0; n < count; n++) {
        struct image_level *level = &levels[n];
        level->offset = offset;
        level->width = MAX(image->width >> n, 1);
        level->height = MAX(image->height >> n, 1);
        level->depth = MAX(image->type == IMAGE_3D ? image->depth >> n : image->depth, 1);
        level->row_bytes = MAX(pitch >> n, 1) * texel_bytes;
        level->slice_bytes = (uint64_t)level->row_bytes * level->height;
        offset += level->slice_bytes * level->depth;
    }
}

struct image_level image_level(const struct image_descriptor *image, uint32_t level)
{
    struct image_level levels[MAX_IMAGE_LEVELS + 1];

    level = MIN(level, MAX_IMAGE_LEVELS);
    image_levels(image, level + 1, levels);
    return levels[level];
}
