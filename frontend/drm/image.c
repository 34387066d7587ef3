/* The images that a program shares with the window system, as a display would read them: by the
 * tiling that the driver has noted on their buffers. */
#include "frontend/drm/node.h"
#include "isa/surface.h"

enum { LINEAR_PITCH_BYTES = 256 };

int image_create(struct shared_image *image)
{
    struct buffer *buffer;

    image->stride = align_up(image->width * image->pixel_bytes, LINEAR_PITCH_BYTES);
    const struct drm_amdgpu_gem_create_in info = {
        .bo_size = (uint64_t)image->stride * image->height, .domains = AMDGPU_GEM_DOMAIN_GTT};
    const int result = buffer_create(&info, &buffer);
    if (result < 0)
        return result;
    image->fd = descriptor_create(DESCRIPTOR_DMA_BUF, buffer, true);
    return MIN(image->fd, 0);
}

static struct surface describe(const struct shared_image *image, uint64_t tiling)
{
    struct surface surface = {.width = image->width,
                              .height = image->height,
                              .depth = 1,
                              .pitch = image->stride / image->pixel_bytes,
                              .element_bytes = image->pixel_bytes};

    if (node.target->gfx >= GFX9) {
        surface.tiling = AMDGPU_TILING_GET(tiling, SWIZZLE_MODE);
        return surface;
    }
    surface.has_tile_mode = true;
    surface.tile_mode = (struct tile_mode){
        .array_mode = AMDGPU_TILING_GET(tiling, ARRAY_MODE),
        .micro_mode = AMDGPU_TILING_GET(tiling, MICRO_TILE_MODE),
        .pipe_config = AMDGPU_TILING_GET(tiling, PIPE_CONFIG),
        .tile_split = AMDGPU_TILING_GET(tiling, TILE_SPLIT),
        .bank_width = AMDGPU_TILING_GET(tiling, BANK_WIDTH),
        .bank_height = AMDGPU_TILING_GET(tiling, BANK_HEIGHT),
        .macro_tile_aspect = AMDGPU_TILING_GET(tiling, MACRO_TILE_ASPECT),
        .num_banks = AMDGPU_TILING_GET(tiling, NUM_BANKS),
    };
    return surface;
}

static int copy(const struct buffer *buffer, const struct shared_image *image,
                struct surface_rows rows, bool to_image)
{
    const struct surface surface = describe(image, buffer->metadata.data.tiling_info);
    struct surface_layout layout;
    struct error error;

    if (!surface_lay_out(node.target, &surface, &layout, &error))
        return node_refuse("a window's image (%s)", error.message);
    if (layout.size > buffer->info.bo_size)
        return node_refuse("a window's image that is larger than its buffer");
    rows.layout = &layout;
    rows.tiled = buffer->bytes;
    if (to_image)
        surface_tile(&rows);
    else
        surface_untile(&rows);
    return 0;
}

int image_copy(const struct shared_image *image, uint8_t *rows, size_t row_bytes, bool to_image)
{
    struct buffer *buffer = buffer_retain(descriptor_object(image->fd, DESCRIPTOR_DMA_BUF));
    struct surface_rows all = {.element_bytes = image->pixel_bytes,
                               .row_count = image->height,
                               .width = image->width,
                               .plain_stride = row_bytes};

    if (!buffer)
        return -EBADF;
    all.plain = rows;
    buffer->captured.host_writes |= to_image;
    fence_wait(&buffer->busy, -1);
    const int result = copy(buffer, image, all, to_image);
    buffer_release(buffer);
    return result;
}

void image_present(const struct shared_image *image)
{
    const struct buffer *buffer = descriptor_object(image->fd, DESCRIPTOR_DMA_BUF);

    if (buffer)
        node_capture_frame(buffer, 0, describe(image, buffer->metadata.data.tiling_info));
}
