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
        .tiling = get_bits(words[3], 24, 20),
    };
    descriptor_unpack_select(words[3], image.select);
    image.depth = (get_bits(words[4], 12, 0) + 1) * depth_unit(gfx, image.type);
    if (gfx >= GFX8) {
        image.is_compressed = get_bit(words[6], 21);
        image.alpha_is_on_msb = get_bit(words[6], 22);
        image.meta_address = (uint64_t)words[7] * IMAGE_ALIGNMENT;
    }
    if (gfx == GFX9) {
        if (image.format.data == DFMT_S8_16 || image.format.data == DFMT_S8_32)
            image.format.data = DFMT_8;
        image.nv = get_bit(words[1], 30);
        image.border_swizzle = get_bits(words[4], 31, 29);
        image.meta_address |= (uint64_t)get_bits(words[5], 24, 17) << 40;
        image.meta_pipe_aligned = get_bit(words[5], 26);
        image.meta_rb_aligned = get_bit(words[5], 27);
        image.max_mip = get_bits(words[5], 31, 28);
        image.last_layer = image.depth - 1;
    } else {
        image.mtype = get_bits(words[1], 31, 30) | get_bit(words[3], 26) << 2;
        image.pow2_pad = get_bit(words[3], 25);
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
               put_bits(image->last_level, 19, 16) | put_bits(image->tiling, 24, 20) |
               put_bits(image->type, 31, 28);
    words[4] =
        put_bits(image->depth / depth_unit(gfx, image->type) - 1, 12, 0) |
        put_bits((image->pitch ? image->pitch : image->width) - 1, gfx == GFX9 ? 28 : 26, 13);
    words[5] = put_bits(image->base_layer, 12, 0);
    words[6] = put_bits(image->is_compressed, 21, 21) | put_bits(image->alpha_is_on_msb, 22, 22);
    words[7] = (uint32_t)(image->meta_address / IMAGE_ALIGNMENT);
    if (gfx == GFX9) {
        words[1] |= put_bits(image->nv, 30, 30);
        words[4] |= put_bits(image->border_swizzle, 31, 29);
        words[5] |= put_bits(image->meta_address >> 40, 24, 17) |
                    put_bits(image->meta_pipe_aligned, 26, 26) |
                    put_bits(image->meta_rb_aligned, 27, 27) |
                    put_bits(MAX(image->max_mip, image->last_level), 31, 28);
    } else {
        words[1] |= put_bits(image->mtype, 31, 30);
        words[3] |= put_bits(image->pow2_pad, 25, 25) | put_bits(image->mtype >> 2, 26, 26);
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
        .aniso_needs_levels = get_bit(words[2], 31),
        .border = get_bits(words[3], 31, 30),
        .border_index = get_bits(words[3], 11, 0),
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
               put_bits(sampler->z_filter, 25, 24) | put_bits(sampler->mip_filter, 27, 26) |
               put_bits(sampler->aniso_needs_levels, 31, 31);
    words[3] = put_bits(sampler->border_index, 11, 0) | put_bits(sampler->border, 31, 30);
}

struct surface image_surface(enum gfx_level gfx, const struct image_descriptor *image)
{
    const struct format_layout *format = format_layout(image->format.data);
    bool has_samples = image->type >= IMAGE_2D_MSAA;

    return (struct surface){
        .address = image->address,
        .width = image->width,
        .height = image->height,
        .depth = image->depth,
        .pitch = gfx == GFX9 ? image->pitch : divide_up(image->pitch, 1u << format->block_log2[0]),
        .element_bytes = format->bytes,
        .element_log2 = {format->block_log2[0], format->block_log2[1]},
        .last_level = has_samples ? 0 : MAX(image->last_level, image->max_mip),
        .samples_log2 = has_samples ? image->last_level : 0,
        .tiling = image->tiling,
        .is_3d = image->type == IMAGE_3D,
        .pow2_pad = image->pow2_pad,
    };
}

void image_describe_surface(enum gfx_level gfx, const struct surface *surface,
                            struct image_descriptor *image)
{
    image->address = surface->address;
    image->width = surface->width;
    image->height = surface->height;
    image->depth = surface->depth;
    image->pitch = surface->pitch << (gfx == GFX9 ? 0 : surface->element_log2[0]);
    image->last_layer = surface->depth - 1;
    image->last_level = MAX(surface->last_level, surface->samples_log2);
    image->tiling = surface->tiling;
    image->pow2_pad = surface->pow2_pad;
}
