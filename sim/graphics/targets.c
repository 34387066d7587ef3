/* Finds a draw's colour, depth and stencil surfaces from their registers. Before gfx9 those give
 * one level by its pitch and slice size; on gfx9 they give the whole chain, and a level in it. */
#include "sim/graphics/fast_clear.h"
#include "sim/graphics/pipeline.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)
#define GET_AT(name, field) REGISTER_FIELD_AT(registers, name, n, field)

/* The layers that a draw can reach are from surface.view_layer to last_layer. */
struct target_view {
    struct surface surface;
    uint32_t last_layer;
    uint32_t number; /* as in struct bound_target */
    struct mapped_surface *mapped;
};

struct target_views {
    struct target_view items[TARGET_FMASK + MAX_COLOR_TARGETS];
    uint32_t count;
};

static void set_level_size(struct target_view *view, uint32_t pitch_tile_max,
                           uint32_t slice_tile_max)
{
    struct surface *surface = &view->surface;

    surface->width = surface->pitch = (pitch_tile_max + 1) * SURFACE_TILE_SIDE;
    surface->height = MAX((slice_tile_max + 1) * SURFACE_TILE_SIDE / (pitch_tile_max + 1), 1);
    surface->depth = view->last_layer + 1;
}

static struct target_view color_view(enum gfx_level gfx, const struct register_file *registers,
                                     uint32_t n)
{
    struct target_view view = {
        {.address = register_base(registers, REG_CB_COLOR_BASE + n, REG_CB_COLOR_BASE_EXT + n),
         .element_bytes = format_layout(GET_AT(CB_COLOR_INFO, FORMAT))->bytes,
         .samples_log2 = GET_AT(CB_COLOR_ATTRIB, NUM_FRAGMENTS),
         .view_layer = GET_AT(CB_COLOR_VIEW, SLICE_START)},
        GET_AT(CB_COLOR_VIEW, SLICE_MAX)};
    struct surface *surface = &view.surface;

    if (gfx < GFX9) {
        set_level_size(&view, GET_AT(CB_COLOR_PITCH, TILE_MAX), GET_AT(CB_COLOR_SLICE, TILE_MAX));
        surface->tiling = GET_AT(CB_COLOR_INFO, LINEAR_GENERAL)
                              ? TILING_LINEAR_GENERAL
                              : GET_AT(CB_COLOR_ATTRIB, TILE_MODE_INDEX);
        return view;
    }
    surface->width = GET_AT(CB_COLOR_ATTRIB2, MIP0_WIDTH) + 1;
    surface->height = GET_AT(CB_COLOR_ATTRIB2, MIP0_HEIGHT) + 1;
    surface->depth = GET_AT(CB_COLOR_ATTRIB, MIP0_DEPTH) + 1;
    surface->pitch = GET_AT(CB_MRT_EPITCH, EPITCH) + 1;
    surface->last_level = GET_AT(CB_COLOR_ATTRIB2, MAX_MIP);
    surface->tiling = GET_AT(CB_COLOR_ATTRIB, COLOR_SW_MODE);
    surface->is_3d = GET_AT(CB_COLOR_ATTRIB, RESOURCE_TYPE) == RESOURCE_3D;
    surface->view_level = GET_AT(CB_COLOR_VIEW, MIP_LEVEL);
    return view;
}

/* gfx6 has no field for its pitch, which is the colour's with FMASK's own padding. */
static struct target_view fmask_view(const struct target *target,
                                     const struct register_file *registers, uint32_t n)
{
    const struct target_view color = color_view(target->gfx, registers, n);
    struct target_view view = {
        surface_fmask(target, &color.surface, 1U << GET_AT(CB_COLOR_ATTRIB, NUM_SAMPLES)),
        color.last_layer};
    struct surface *surface = &view.surface;
    uint32_t pitch_tile_max = GET_AT(CB_COLOR_PITCH, FMASK_TILE_MAX);
    struct surface_layout layout;
    struct error ignored; /* it comes again when the view is mapped */

    surface->address =
        register_base(registers, REG_CB_COLOR_FMASK + n, REG_CB_COLOR_FMASK_BASE_EXT + n);
    surface->view_layer = color.surface.view_layer;
    surface->tiling = target->gfx == GFX9 ? GET_AT(CB_COLOR_ATTRIB, FMASK_SW_MODE)
                                          : GET_AT(CB_COLOR_ATTRIB, FMASK_TILE_MODE_INDEX);
    if (target->gfx == GFX6 && surface_lay_out(target, surface, &layout, &ignored))
        pitch_tile_max = layout.pitch / SURFACE_TILE_SIDE - 1;
    if (target->gfx < GFX9)
        set_level_size(&view, pitch_tile_max, GET_AT(CB_COLOR_FMASK_SLICE, TILE_MAX));
    return view;
}

/* DB_STENCIL_INFO has its tiling in the same bits as DB_Z_INFO. */
struct plane_registers {
    enum register_id info, info2, base, base_high;
};

static struct target_view plane_view(enum gfx_level gfx, const struct register_file *registers,
                                     const struct plane_registers *plane, uint32_t bytes)
{
    const uint32_t info = registers->values[plane->info];
    struct target_view view = {{.address = register_base(registers, plane->base, plane->base_high),
                                .element_bytes = bytes,
                                .samples_log2 = GET(DB_Z_INFO, NUM_SAMPLES),
                                .view_layer = GET(DB_DEPTH_VIEW, SLICE_START)},
                               GET(DB_DEPTH_VIEW, SLICE_MAX)};
    struct surface *surface = &view.surface;

    if (gfx < GFX9) {
        set_level_size(&view, GET(DB_DEPTH_SIZE, PITCH_TILE_MAX),
                       GET(DB_DEPTH_SLICE, SLICE_TILE_MAX));
        surface->tiling = field_get(info, DB_Z_INFO_TILE_MODE_INDEX);
        surface->has_tile_mode = gfx > GFX6;
        surface->tile_mode = (struct tile_mode){
            GET(DB_DEPTH_INFO, ARRAY_MODE),        MICRO_DEPTH,
            GET(DB_DEPTH_INFO, PIPE_CONFIG),       field_get(info, DB_Z_INFO_TILE_SPLIT),
            GET(DB_DEPTH_INFO, BANK_WIDTH),        GET(DB_DEPTH_INFO, BANK_HEIGHT),
            GET(DB_DEPTH_INFO, MACRO_TILE_ASPECT), GET(DB_DEPTH_INFO, NUM_BANKS)};
        return view;
    }
    surface->width = GET(DB_DEPTH_SIZE, X_MAX) + 1;
    surface->height = GET(DB_DEPTH_SIZE, Y_MAX) + 1;
    surface->depth = view.last_layer + 1;
    surface->pitch = field_get(registers->values[plane->info2], DB_Z_INFO2_EPITCH) + 1;
    surface->last_level = GET(DB_Z_INFO, MAXMIP);
    surface->tiling = field_get(info, DB_Z_INFO_SW_MODE);
    surface->view_level = GET(DB_DEPTH_VIEW, MIPID);
    return view;
}

/* The scissors are cut to fit it. */
static void add_view(struct draw_state *state, struct target_views *views, struct target_view view,
                     uint32_t number, struct mapped_surface *mapped)
{
    const struct surface *surface = &view.surface;
    const struct rectangle extent = {
        .right = (int32_t)surface_extent(surface, surface->view_level, SURFACE_X),
        .bottom = (int32_t)surface_extent(surface, surface->view_level, SURFACE_Y)};

    for (uint32_t n = 0; n < state->viewport_count; n++)
        state->viewports[n].scissor = rectangle_overlap(state->viewports[n].scissor, extent);
    view.last_layer =
        state->clip.has_layer ? MAX(view.last_layer, surface->view_layer) : surface->view_layer;
    view.number = number;
    view.mapped = mapped;
    views->items[views->count++] = view;
}

static void find_views(struct pipeline *pipeline, const struct register_file *registers,
                       struct target_views *views)
{
    static const struct plane_registers depth = {REG_DB_Z_INFO, REG_DB_Z_INFO2, REG_DB_Z_READ_BASE,
                                                 REG_DB_Z_READ_BASE_HI};
    static const struct plane_registers stencil = {REG_DB_STENCIL_INFO, REG_DB_STENCIL_INFO2,
                                                   REG_DB_STENCIL_READ_BASE,
                                                   REG_DB_STENCIL_READ_BASE_HI};
    const enum gfx_level gfx = pipeline->gpu->options.target.gfx;
    struct draw_state *state = &pipeline->state;
    const uint32_t depth_bytes = state->depth.format == DEPTH_UNORM16 ? 2 : 4;

    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        if (state->color.buffers[n].write_mask || (!n && state->color.expands))
            add_view(state, views, color_view(gfx, registers, n), n, &pipeline->colors[n]);
        if (state->color.buffers[n].has_fmask)
            add_view(state, views, fmask_view(&pipeline->gpu->options.target, registers, n),
                     TARGET_FMASK + n, &pipeline->fmasks[n]);
    }
    if (state->depth.tests_depth || state->depth.tests_bounds || state->depth.copies_depth ||
        state->depth.expands_depth)
        add_view(state, views, plane_view(gfx, registers, &depth, depth_bytes), TARGET_DEPTH,
                 &pipeline->depth);
    if (state->depth.tests_stencil || state->depth.copies_stencil || state->depth.expands_stencil)
        add_view(state, views, plane_view(gfx, registers, &stencil, 1), TARGET_STENCIL,
                 &pipeline->stencil);
}

static bool check_write_bases(const struct depth_block *block, const uint32_t *values,
                              struct error *error)
{
    if ((block->tests_depth && block->writes_depth &&
         values[REG_DB_Z_READ_BASE] != values[REG_DB_Z_WRITE_BASE]) ||
        (block->tests_stencil &&
         values[REG_DB_STENCIL_READ_BASE] != values[REG_DB_STENCIL_WRITE_BASE]))
        return fail(error, STATUS_UNSUPPORTED,
                    "a DB_*_WRITE_BASE that differs from its DB_*_READ_BASE is not supported");
    return true;
}

/* RADV 25 gives a CMASK that the texture unit can read its FMASK's pipe and bank swizzle. */
static uint64_t cmask_swizzle(const struct target *target, const struct register_file *registers,
                              uint32_t n, const struct surface *fmask)
{
    enum { CMASK_TC_COMPATIBLE = 2 };
    struct surface_layout layout;
    struct error ignored; /* it comes again when the FMASK is mapped */

    if (target->gfx != GFX8 || GET_AT(CB_COLOR_INFO, CMASK_ADDR_TYPE) != CMASK_TC_COMPATIBLE)
        return 0;
    return surface_lay_out(target, fmask, &layout, &ignored) ? fmask->address ^ layout.address : 0;
}

static bool map_view(struct pipeline *pipeline, const struct register_file *registers,
                     const struct target_view *view, struct error *error)
{
    const char *name = view->number == TARGET_DEPTH     ? "depth"
                       : view->number == TARGET_STENCIL ? "stencil"
                       : view->number >= TARGET_FMASK   ? "FMASK of a colour"
                                                        : "colour";
    const struct surface *surface = &view->surface;
    const struct surface_layout *layout =
        surface_map(pipeline->gpu, surface, pipeline->bounds.right, pipeline->bounds.bottom,
                    view->last_layer - surface->view_layer + 1, name, view->mapped, error);

    if (!layout)
        return false;

    const struct target *chip = &pipeline->gpu->options.target;
    const uint32_t color = color_target_of(view->number);
    struct bound_target target = {view->number, surface, layout,
                                  surface->view_layer +
                                      (view->mapped->last_layer >> surface->samples_log2)};
    if (color < MAX_COLOR_TARGETS) {
        target.fmask = fmask_view(chip, registers, color).surface;
        target.cmask_swizzle = cmask_swizzle(chip, registers, color, &target.fmask);
    }
    return expand_fast_clears(pipeline->gpu, registers, &target, error) ||
           fail_in(error, "the %s target", name);
}

bool map_targets(struct pipeline *pipeline, const struct register_file *registers,
                 struct error *error)
{
    const struct draw_state *state = &pipeline->state;
    struct rectangle *bounds = &pipeline->bounds;
    struct target_views views = {0};

    find_views(pipeline, registers, &views);
    for (uint32_t n = 0; n < state->viewport_count && !state->clip.discards_all; n++) {
        const struct rectangle scissor = state->viewports[n].scissor;
        if (!rectangle_is_empty(scissor))
            *bounds = (struct rectangle){0, 0, MAX(bounds->right, scissor.right),
                                         MAX(bounds->bottom, scissor.bottom)};
    }
    for (uint32_t n = 0; n < views.count && !rectangle_is_empty(*bounds); n++) {
        if (!map_view(pipeline, registers, &views.items[n], error))
            return false;
    }
    return check_write_bases(&state->depth, registers->values, error);
}
