#include "viewer/model/resource.h"

#include "isa/block.h"
#include "tools/descriptors.h"

enum { THUMBNAIL_SIDE = 64, BLOCK_SIDE = 4 };

struct subresource resource_part(const struct image_resource *resource,
                                 const struct selection *selection)
{
    const struct target_image *image = &resource->image;
    const struct surface *surface = &image->surface;
    struct subresource part = {selection->level % resource->levels, 0, image->layers, image->width,
                               image->height};

    if (part.level || format_is_block(image->format)) {
        const uint32_t level = surface->view_level + part.level;
        part.width = MAX(surface->width >> level, 1);
        part.height = MAX(surface->height >> level, 1);
        if (surface->is_3d)
            part.layers = surface_extent(surface, level, SURFACE_Z);
    }
    part.layer = selection->layer % part.layers;
    return part;
}

/* Registers and descriptors are untrusted, so a texel outside the copy is taken for its first. */
static uint32_t texel_offset(const struct image_resource *resource, struct subresource part,
                             uint32_t x, uint32_t y)
{
    const struct surface *surface = &resource->image.surface;
    const uint64_t offset = surface_offset(
        &resource->layout, surface->view_level + part.level, x >> surface->element_log2[0],
        y >> surface->element_log2[1], surface->view_layer + part.layer, 0);

    return offset + surface->element_bytes <= resource->layout.size ? offset : 0;
}

struct spot resource_spot(const struct image_resource *resource, struct subresource part,
                          uint32_t x, uint32_t y)
{
    return spot_in_image(&resource->image, &resource->layout, texel_offset(resource, part, x, y));
}

/* Such texels are shown as four floats. */
static bool needs_decoding(struct element_format format)
{
    return format_is_block(format) || format.data == DFMT_5_9_9_9 ||
           format.number == NFMT_SNORM_OGL;
}

static struct scalar field_of(struct element_format format, uint32_t field)
{
    static const enum scalar_kind kinds[NFMT_COUNT] = {
        [NFMT_UNORM] = SCALAR_UNORM,     [NFMT_SNORM] = SCALAR_SNORM,
        [NFMT_USCALED] = SCALAR_USCALED, [NFMT_SSCALED] = SCALAR_SSCALED,
        [NFMT_UINT] = SCALAR_UINT,       [NFMT_SINT] = SCALAR_SINT,
        [NFMT_FLOAT] = SCALAR_SFLOAT,    [NFMT_SRGB] = SCALAR_SRGB};
    const uint8_t *bits = format_layout(format.data)->bits;
    struct scalar scalar = {kinds[format.number], 0, bits[field]};

    for (uint32_t i = 0; i < field; i++)
        scalar.bit_offset += bits[i];
    if (scalar.kind == SCALAR_SFLOAT && scalar.bits < 16)
        scalar.kind = SCALAR_UFLOAT;
    if (scalar.kind == SCALAR_SRGB && field == IMAGE_ALPHA)
        scalar.kind = SCALAR_UNORM;
    return scalar;
}

/* A field that several components select is shown once. */
static struct data_type type_of(const struct target_image *image)
{
    const bool is_decoded = needs_decoding(image->format);
    const struct element_format floats = {DFMT_32_32_32_32, NFMT_FLOAT};
    const struct element_format format = is_decoded ? floats : image->format;
    struct data_type type = {.size = format_bytes(format)};

    for (uint32_t c = 0; c < TEXEL_CHANNELS; c++) {
        if (image->select[c] >= SELECT_X && !memchr(image->select, image->select[c], c))
            type.channels[c] = field_of(format, image->select[c] - SELECT_X);
    }
    return type;
}

static void read_texel(const struct image_resource *resource, struct subresource part, uint32_t x,
                       uint32_t y, uint8_t *texel)
{
    const struct element_format format = resource->image.format;
    const uint8_t *element = resource->bytes + texel_offset(resource, part, x, y);
    const uint8_t *block_log2 = format_layout(format.data)->block_log2;
    uint32_t channels[TEXEL_CHANNELS];

    if (!needs_decoding(format)) {
        memcpy(texel, element, format_bytes(format));
        return;
    }
    if (format_is_block(format))
        block_decode(format, element,
                     (x & low_mask(block_log2[0])) + BLOCK_SIDE * (y & low_mask(block_log2[1])),
                     channels);
    else
        format_decode(format, element, channels);
    memcpy(texel, channels, sizeof channels);
}

/* The part, scaled to that size. */
static struct picture sample(struct arena *arena, const struct image_resource *resource,
                             struct subresource part, uint32_t width, uint32_t height)
{
    struct picture picture = picture_create(arena, width, height, type_of(&resource->image));
    uint8_t *texel = picture.texels;

    picture.is_depth = resource->image.number >= TARGET_DEPTH;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, texel += picture.type.size)
            read_texel(resource, part, x * part.width / width, y * part.height / height, texel);
    }
    return picture;
}

struct picture resource_picture(struct arena *arena, const struct image_resource *resource,
                                struct subresource part)
{
    const struct surface *surface = &resource->image.surface;
    const uint32_t level = surface->view_level + part.level;
    const struct surface_level *extent = &resource->layout.levels[level];

    if (needs_decoding(resource->image.format) || part.width > extent->pitch ||
        part.height > extent->rows ||
        surface->view_layer + part.layer >= surface_extent(surface, level, SURFACE_Z))
        return sample(arena, resource, part, part.width, part.height);
    struct picture picture =
        picture_create(arena, part.width, part.height, type_of(&resource->image));
    picture.is_depth = resource->image.number >= TARGET_DEPTH;
    surface_untile(&(struct surface_rows){&resource->layout, resource->bytes, picture.type.size,
                                          level, surface->view_layer + part.layer, 0, part.height,
                                          part.width, picture.texels,
                                          (size_t)part.width * picture.type.size});
    return picture;
}

static struct image make_thumbnail(struct arena *arena, const struct image_resource *resource)
{
    const struct selection plain = {0};
    const struct subresource part = resource_part(resource, &plain);
    const uint32_t side = MAX(part.width, part.height);
    struct picture small = sample(arena, resource, part, MAX(part.width * THUMBNAIL_SIDE / side, 1),
                                  MAX(part.height * THUMBNAIL_SIDE / side, 1));

    pictures_paint(&small, 1, &plain);
    return small.image;
}

static const char *describe(struct arena *arena, const struct image_resource *resource)
{
    const struct target_image *image = &resource->image;
    struct text text = {.arena = arena};

    data_format_print(image->format, &text);
    text_printf(&text, " %s", number_format_name(image->format));
    if (image->surface.samples_log2)
        text_printf(&text, ", %u samples", 1u << image->surface.samples_log2);
    return text.chars;
}

struct image_resource *resource_read(struct arena *arena, const struct gpu *gpu,
                                     const struct target_image *image, uint32_t levels)
{
    struct image_resource *resource = arena_new(arena, struct image_resource);
    struct surface_layout *layout = &resource->layout;
    struct error unknown;

    if (!MIN(MIN(image->width, image->height), image->layers) ||
        format_bytes(image->format) != image->surface.element_bytes ||
        !surface_lay_out(&gpu->options.target, &image->surface, layout, &unknown))
        return NULL;
    const uint8_t *bytes = memory_const_bytes(&gpu->memory, layout->address, layout->size);
    if (!bytes)
        return NULL;
    resource->image = *image;
    resource->levels = levels;
    resource->bytes = arena_copy(arena, bytes, layout->size);
    resource->format_name = describe(arena, resource);
    resource->thumbnail = make_thumbnail(arena, resource);
    return resource;
}
