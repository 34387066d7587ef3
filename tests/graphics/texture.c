#include "tests/graphics/texture.h"

void rebind_image(struct rig *rig, const struct image_descriptor *image)
{
    image_descriptor_pack(rig->gpu->options.target.gfx, image, rig->sgpr);
}

struct surface_layout image_layout(const struct rig *rig, const struct image_descriptor *image)
{
    const struct target *target = &rig->gpu->options.target;
    struct surface surface = image_surface(target->gfx, image);
    struct surface_layout layout;
    struct error error;

    REQUIRE(surface_lay_out(target, &surface, &layout, &error), "%s", error.message);
    return layout;
}

void *bind_image(struct rig *rig, struct image_descriptor *image)
{
    image->height = MAX(image->height, 1);
    image->depth = MAX(image->depth, 1);
    image->last_layer = image->depth - 1;
    if (!image->select[0])
        memcpy(image->select, (uint8_t[])SELECT_XYZW, sizeof image->select);
    if (!image->tiling)
        image->tiling = linear_tiling(rig);
    if (image->tiling == linear_tiling(rig) && !image->pitch)
        image->pitch = image->width;

    const struct surface_layout layout = image_layout(rig, image);
    const enum gfx_level gfx = rig->gpu->options.target.gfx;
    const bool is_tiled = image->tiling != linear_tiling(rig);
    uint64_t start = 0;
    uint8_t *bytes = rig_memory(rig, layout.size + is_tiled * layout.alignment, &start);
    image->address = align_up(start, layout.alignment);
    if (is_tiled)
        image->pitch = layout.pitch
                       << (gfx == GFX9 ? 0 : format_layout(image->format.data)->block_log2[0]);
    rebind_image(rig, image);
    return bytes + (image->address - start);
}

void bind_sampler(struct rig *rig, struct sampler_descriptor sampler)
{
    sampler.max_lod = sampler.max_lod ? sampler.max_lod : LOD_LARGEST;
    sampler_descriptor_pack(&sampler, &rig->sgpr[IMAGE_DESCRIPTOR_DWORDS]);
}

void bind_numbered_image(struct rig *rig, struct image_descriptor *image)
{
    image->format = (struct element_format)FLOAT_TEXELS;
    float *texels = bind_image(rig, image);
    const struct surface_layout layout = image_layout(rig, image);

    for (uint32_t level = 0; level <= image->last_level; level++) {
        uint32_t depth = image->type == IMAGE_3D ? MAX(image->depth >> level, 1) : image->depth;
        for (uint32_t z = 0; z < depth; z++)
            for (uint32_t y = 0; y < MAX(image->height >> level, 1); y++)
                for (uint32_t x = 0; x < MAX(image->width >> level, 1); x++)
                    texels[surface_offset(&layout, level, x, y, z, 0) / sizeof *texels] =
                        texel_number(x, y, z, level);
    }
}

void set_floats(struct rig *rig, const float *values, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        rig_ramp(rig, n, f32_bits(values[n]), 0);
}

void set_integers(struct rig *rig, const uint32_t *values, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        rig_ramp(rig, n, values[n], 0);
}
