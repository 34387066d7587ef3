#include "driver/scene/images.h"

#include "util/pages.h"
#include "util/parallel.h"

/* Most blocks divide this, and a band of them is then one piece of memory. */
enum { BAND_ROWS = 256 };

struct surface plain_surface(const struct scene_buffer *buffer)
{
    const uint8_t *block_log2 = format_layout(buffer->type->block.data)->block_log2;

    return (struct surface){
        .width = buffer->width ? buffer->width : MAX(buffer->count, 1),
        .height = MAX(buffer->height, 1),
        .depth = MAX(buffer->depth, 1),
        .element_bytes = buffer->type->size,
        .element_log2 = {block_log2[0], block_log2[1]},
        .last_level = buffer->levels - 1,
        .is_3d = buffer->image_type == IMAGE_3D,
    };
}

static bool is_color_target(const struct scene *scene, const struct scene_buffer *image)
{
    bool found = false;

    array_foreach (pipeline, &scene->pipelines) {
        for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++)
            found |= (*pipeline)->colors[i].buffer == image;
    }
    return found;
}

static uint8_t choose_swizzle_mode(const struct surface *surface, bool is_depth, bool is_target)
{
    bool is_large = (uint64_t)surface->width * surface->height * surface->element_bytes >= 1 << 16;

    return (is_large ? SWIZZLE_64KB_X : SWIZZLE_4KB_X) + (is_depth    ? SWIZZLE_Z
                                                          : is_target ? SWIZZLE_D
                                                                      : SWIZZLE_S);
}

/* Depth has micro tiles only, which suit its stencil plane whatever the format. */
static uint8_t choose_tile_mode(enum gfx_level gfx, const struct surface *surface, bool is_depth,
                                bool is_target)
{
    uint32_t size = highest_bit(surface->element_bytes);
    bool displays = is_target && surface->element_bytes < MAX_ELEMENT_BYTES;

    if (is_depth)
        return gfx == GFX6 ? TILING_DEPTH_1D_GFX6 : TILING_DEPTH_1D;
    if (MIN(surface->width, surface->height) >> surface->element_log2[SURFACE_Y] < 128)
        return displays ? TILING_DISPLAY_1D : TILING_THIN_1D;
    if (displays)
        return TILING_DISPLAY_2D + (gfx == GFX6 ? MIN(size, 2) : 0);
    return TILING_THIN_2D + (gfx == GFX6 ? MIN(size, 3) : 0);
}

/* Leaves the surface without an address. */
static bool lay_out(const struct runner *runner, const struct scene_buffer *image,
                    struct surface *surface, struct surface_layout *layout)
{
    const struct target *target = &runner->device->gpu->options.target;
    bool is_depth = !surface->is_3d && (image->type->has_depth || image->type->has_stencil) &&
                    surface->element_bytes <= sizeof(uint32_t);
    bool is_target = !surface->is_3d && is_color_target(runner->scene, image);

    surface->pow2_pad = surface->last_level;
    if (!is_depth && ((surface->height == 1 && !image->type->block.data) ||
                      !is_power_of_two(surface->element_bytes)))
        surface->tiling = target->gfx == GFX9 ? SWIZZLE_LINEAR : TILING_LINEAR_ALIGNED;
    else if (target->gfx == GFX9)
        surface->tiling = choose_swizzle_mode(surface, is_depth, is_target);
    else
        surface->tiling = choose_tile_mode(target->gfx, surface, is_depth, is_target);
    if (!surface_lay_out(target, surface, layout, runner->error))
        return fail_in(runner->error, "'%s'", image->name);
    surface->pitch = layout->pitch;
    return true;
}

/* A copy of one slice, which threads share by bands. */
struct slice_copy {
    struct surface_rows rows;
    bool tiles, discards;
};

static void copy_band(void *context, uint64_t band)
{
    const struct slice_copy *copy = context;
    struct surface_rows rows = copy->rows;
    const uint32_t skipped = band * BAND_ROWS;

    rows.first_row += skipped;
    rows.plain += skipped * rows.plain_stride;
    rows.row_count = MIN(rows.row_count - skipped, BAND_ROWS);
    (copy->tiles ? surface_tile : surface_untile)(&rows);
    if (copy->discards && rows.row_count == BAND_ROWS) {
        size_t bytes = (size_t)rows.layout->levels[0].pitch * rows.element_bytes * BAND_ROWS;
        discard_pages(rows.tiled + rows.first_row / BAND_ROWS * bytes, bytes);
    }
}

static void copy_slice(const struct runner *runner, struct slice_copy *copy)
{
    thread_pool_run(runner->device->gpu->threads, divide_up(copy->rows.row_count, BAND_ROWS),
                    copy_band, copy);
}

static struct surface_rows whole_slice(const struct runner *runner, const struct surface *surface,
                                       const struct surface_layout *layout, uint32_t level,
                                       uint8_t *plain)
{
    uint32_t width = surface_extent(surface, level, SURFACE_X);

    return (struct surface_rows){
        .layout = layout,
        .tiled = memory_bytes(runner->memory, surface->address, layout->size),
        .element_bytes = surface->element_bytes,
        .level = level,
        .row_count = surface_extent(surface, level, SURFACE_Y),
        .width = width,
        .plain = plain,
        .plain_stride = (size_t)width * surface->element_bytes,
    };
}

static void copy_levels(const struct runner *runner, const struct surface *surface,
                        const struct surface_layout *layout, uint8_t *plain, bool tiles)
{
    for (uint32_t level = 0; level <= surface->last_level; level++) {
        for (uint32_t z = 0; z < surface_extent(surface, level, SURFACE_Z); z++) {
            struct slice_copy copy = {whole_slice(runner, surface, layout, level, plain), tiles};
            copy.rows.z = z;
            copy_slice(runner, &copy);
            plain += copy.rows.row_count * copy.rows.plain_stride;
        }
    }
}

static uint8_t *plain_bytes(const struct runner *runner, const struct placement *placement)
{
    return memory_bytes(runner->memory, placement->address, placement->size);
}

static void update_form(const struct runner *runner, struct placement *placement,
                        enum buffer_form form)
{
    if (placement->stale & form)
        copy_levels(runner, &placement->image->surface, &placement->image->layout,
                    plain_bytes(runner, placement), form == FORM_TILED);
    placement->stale &= ~form;
}

static struct placement *use_form(struct runner *runner, const struct scene_buffer *buffer,
                                  enum buffer_form form, bool is_written)
{
    struct placement *placement = &runner->placements[buffer->index];

    update_form(runner, placement, form);
    if (is_written && !placement->written)
        array_push(&runner->arena, &runner->written, buffer);
    placement->written |= is_written ? form : 0;
    return placement;
}

uint64_t runner_plain(struct runner *runner, const struct scene_buffer *buffer, bool is_written)
{
    return use_form(runner, buffer, FORM_PLAIN, is_written)->address;
}

uint8_t *runner_bytes(struct runner *runner, const struct scene_buffer *buffer, bool is_written)
{
    return plain_bytes(runner, use_form(runner, buffer, FORM_PLAIN, is_written));
}

/* An output is level 0, and of the picture perhaps only some rows are wanted. */
static void untile_output(const struct runner *runner, const struct scene_buffer *buffer)
{
    const struct placement *placement = &runner->placements[buffer->index];
    const struct tiled_image *image = placement->image;
    const struct rectangle *region = &runner->run->options.region;
    struct slice_copy copy = {
        whole_slice(runner, &image->surface, &image->layout, 0, plain_bytes(runner, placement)),
        .discards = image->layout.size > MAX_SPARE_BYTES / 2 && !image->surface.last_level &&
                    !image->layout.levels[0].split_stride &&
                    BAND_ROWS >> image->layout.patterns[0].block_log2[SURFACE_Y]};

    if (buffer == runner->scene->picture && region->right > region->left) {
        uint32_t bottom = CLAMP(region->bottom, 0, (int32_t)copy.rows.row_count);
        copy.rows.first_row = CLAMP(region->top, 0, (int32_t)bottom);
        copy.rows.row_count = bottom - copy.rows.first_row;
        copy.rows.plain += copy.rows.first_row * copy.rows.plain_stride;
        copy.discards = false;
    }
    copy_slice(runner, &copy);
}

void runner_finish_image(struct runner *runner, const struct scene_buffer *buffer)
{
    struct placement *placement = &runner->placements[buffer->index];

    if (!placement->image)
        return;
    if (placement->stale & FORM_PLAIN && placement->image->surface.depth == 1)
        untile_output(runner, buffer);
    else
        update_form(runner, placement, FORM_PLAIN);
    memory_release(runner->memory, placement->image->allocation);
    placement->image = NULL;
}

/* A stencil plane follows its depth, and is given as much room. */
static bool create_image(struct runner *runner, const struct scene_buffer *buffer)
{
    struct placement *placement = &runner->placements[buffer->index];
    struct tiled_image *image = arena_new(&runner->arena, struct tiled_image);
    const struct surface_layout *layout = &image->layout;

    image->surface = plain_surface(buffer);
    if (!lay_out(runner, buffer, &image->surface, &image->layout))
        return false;

    uint64_t size = align_up(layout->size, layout->alignment);
    if (has_stencil_plane(buffer))
        image->stencil_offset = size;
    image->allocation =
        memory_allocate(runner->memory, image->stencil_offset + size + layout->alignment,
                        buffer->name ? buffer->name : "an image", runner->error);
    if (!image->allocation)
        return false;
    image->layout.address = image->surface.address = align_up(image->allocation, layout->alignment);
    placement->image = image;
    return true;
}

const struct surface *runner_surface(struct runner *runner, const struct scene_buffer *image,
                                     bool is_written)
{
    if (!runner->placements[image->index].image && !create_image(runner, image))
        return NULL;
    return &use_form(runner, image, FORM_TILED, is_written)->image->surface;
}

bool runner_converted_surface(struct runner *runner, const struct scene_buffer *image,
                              uint32_t element_bytes, uint8_t *texels, struct surface *surface)
{
    struct surface_layout layout;
    uint8_t *unaligned = NULL;

    *surface = plain_surface(image);
    surface->element_bytes = element_bytes;
    if (!lay_out(runner, image, surface, &layout))
        return false;

    uint64_t address =
        runner_allocate(runner, layout.size + layout.alignment, image->name, &unaligned);
    if (!address)
        return false;
    surface->address = align_up(address, layout.alignment);
    copy_levels(runner, surface, &layout, texels, true);
    return true;
}

bool runner_attachment(struct runner *runner, const struct attachment *attachment,
                       struct surface *view)
{
    const struct surface *surface = runner_surface(runner, attachment->buffer, true);

    if (surface)
        *view = surface_level_view(&runner->device->gpu->options.target, surface,
                                   &runner->placements[attachment->buffer->index].image->layout,
                                   attachment->level);
    return surface;
}

/* Before gfx9 the two planes have one pitch. */
struct surface runner_stencil(const struct runner *runner, const struct scene_buffer *image,
                              struct surface depth)
{
    const struct target *target = &runner->device->gpu->options.target;
    struct surface stencil = depth;
    struct surface_layout layout;

    stencil.address += runner->placements[image->index].image->stencil_offset;
    stencil.element_bytes = 1;
    if (target->gfx == GFX9) {
        stencil.pitch = 0;
        stencil.pitch =
            surface_lay_out(target, &stencil, &layout, runner->error) ? layout.pitch : 0;
    }
    return stencil;
}

bool runner_move_stencil(struct runner *runner, const struct scene_buffer *image, uint8_t *plain,
                         bool to_image)
{
    const struct surface *depth = runner_surface(runner, image, false);
    if (!depth)
        return false;

    const struct surface stencil = runner_stencil(runner, image, *depth);
    struct surface_layout layout;
    if (!surface_lay_out(&runner->device->gpu->options.target, &stencil, &layout, runner->error))
        return false;
    if (image->count)
        copy_slice(runner, &(struct slice_copy){whole_slice(runner, &stencil, &layout, 0, plain),
                                                to_image});
    return true;
}

bool runner_settle_images(struct runner *runner)
{
    while (runner->written.count) {
        const struct scene_buffer *buffer = array_pop(&runner->written);
        struct placement *placement = &runner->placements[buffer->index];
        if (placement->written == (FORM_PLAIN | FORM_TILED))
            return fail(runner->error, STATUS_UNSUPPORTED,
                        "one command may write '%s' as a buffer or as an image, but not as both",
                        buffer->name);
        placement->stale = (FORM_PLAIN | FORM_TILED) & ~placement->written;
        placement->written = 0;
    }
    return true;
}
