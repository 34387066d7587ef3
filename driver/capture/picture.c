#include "driver/capture/picture.h"

#include <inttypes.h>
#include <math.h>

struct target_image descriptor_image(enum gfx_level gfx, const struct image_descriptor *view)
{
    struct target_image image = {0, image_surface(gfx, view), view->format};
    struct surface *surface = &image.surface;

    surface->view_level = MIN(view->base_level, surface->last_level);
    memcpy(image.select, view->select, sizeof image.select);
    image.width = surface_extent(surface, surface->view_level, SURFACE_X);
    image.height = surface_extent(surface, surface->view_level, SURFACE_Y);
    image.layers = surface_extent(surface, surface->view_level, SURFACE_Z);
    return image;
}

bool texels_read(struct arena *arena, const struct gpu *gpu, const struct target_image *image,
                 uint32_t layer, struct texels *texels, struct error *error)
{
    const struct surface *surface = &image->surface;
    const size_t stride = (size_t)image->width * surface->element_bytes;
    struct surface_layout layout;

    if (!surface_lay_out(&gpu->options.target, surface, &layout, error))
        return false;
    const uint8_t *tiled = memory_const_bytes(&gpu->memory, layout.address, layout.size);
    if (!tiled || image->width > layout.levels[surface->view_level].pitch)
        return fail(error, STATUS_FAULT, "memory does not hold the image at 0x%" PRIx64,
                    layout.address);
    *texels = (struct texels){*image, arena_alloc(arena, stride * image->height)};
    surface_untile(&(struct surface_rows){&layout, (uint8_t *)tiled, surface->element_bytes,
                                          surface->view_level, surface->view_layer + layer, 0,
                                          image->height, image->width, texels->bytes, stride});
    return true;
}

void texel_components(const struct target_image *image, const uint8_t *element, uint32_t rgba[4])
{
    uint32_t channels[4];

    format_decode(image->format, element, channels);
    for (uint32_t c = 0; c < 4; c++) {
        const enum select select = image->select[c];
        rgba[c] = select >= SELECT_X     ? channels[select - SELECT_X]
                  : select == SELECT_ONE ? format_one(image->format)
                                         : 0;
    }
}

struct image texels_picture(struct arena *arena, const struct texels *texels)
{
    struct target_image source = texels->image;
    const struct image picture = image_create(arena, source.width, source.height);

    if (source.format.number == NFMT_SRGB)
        source.format.number = NFMT_UNORM;
    for (size_t i = 0; i < (size_t)source.width * source.height; i++) {
        uint8_t *pixel = picture.pixels + i * IMAGE_CHANNELS;
        uint32_t rgba[IMAGE_CHANNELS];
        texel_components(&source, texels->bytes + i * source.surface.element_bytes, rgba);
        for (uint32_t c = 0; c < IMAGE_ALPHA; c++) {
            const double level = source.format.number == NFMT_UINT ? rgba[c]
                                 : source.format.number == NFMT_SINT
                                     ? (double)(int32_t)rgba[c]
                                     : f32_from_bits(rgba[c]) * 255.0;
            pixel[c] = (uint8_t)(fmin(fmax(level, 0), UINT8_MAX) + 0.5);
        }
        pixel[IMAGE_ALPHA] = UINT8_MAX;
    }
    return picture;
}
