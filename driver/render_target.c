#include "driver/render_target.h"

static uint32_t tiles_across(const struct surface *surface)
{
    return surface->pitch / SURFACE_TILE_SIDE;
}

static uint32_t tiles_in_slice(const struct surface *surface)
{
    return divide_up((uint64_t)surface->pitch * surface->height,
                     SURFACE_TILE_SIDE * SURFACE_TILE_SIDE);
}

void emit_color_surface(struct pm4_stream *stream, uint32_t n, const struct surface *surface)
{
    pm4_set_base(stream, REG_CB_COLOR_BASE + n, REG_CB_COLOR_BASE_EXT + n, surface->address);
    pm4_set(stream, REG_CB_COLOR_VIEW + n,
            field_put(surface->view_layer, CB_COLOR_VIEW_SLICE_START) |
                field_put(surface->view_layer, CB_COLOR_VIEW_SLICE_MAX) |
                field_put(surface->view_level, CB_COLOR_VIEW_MIP_LEVEL));
    if (stream->gfx < GFX9) {
        pm4_set(stream, REG_CB_COLOR_PITCH + n, tiles_across(surface) - 1);
        pm4_set(stream, REG_CB_COLOR_SLICE + n, tiles_in_slice(surface) - 1);
        pm4_set(stream, REG_CB_COLOR_ATTRIB + n,
                field_put(surface->tiling, CB_COLOR_ATTRIB_TILE_MODE_INDEX));
        return;
    }
    pm4_set(
        stream, REG_CB_COLOR_ATTRIB + n,
        field_put(surface->depth - 1, CB_COLOR_ATTRIB_MIP0_DEPTH) |
            field_put(surface->tiling, CB_COLOR_ATTRIB_COLOR_SW_MODE) |
            field_put(surface->is_3d ? RESOURCE_3D : RESOURCE_2D, CB_COLOR_ATTRIB_RESOURCE_TYPE));
    pm4_set(stream, REG_CB_COLOR_ATTRIB2 + n,
            field_put(surface->width - 1, CB_COLOR_ATTRIB2_MIP0_WIDTH) |
                field_put(surface->height - 1, CB_COLOR_ATTRIB2_MIP0_HEIGHT) |
                field_put(surface->last_level, CB_COLOR_ATTRIB2_MAX_MIP));
    pm4_set(stream, REG_CB_MRT_EPITCH + n, surface->pitch - 1);
}

/* The fields of DB_Z_INFO for a plane's tiling, which DB_STENCIL_INFO has in the same bits. */
static uint32_t plane_tiling(const struct target *target, const struct surface *plane)
{
    if (!plane->address)
        return 0;
    if (target->gfx >= GFX9)
        return field_put(plane->tiling, DB_Z_INFO_SW_MODE);
    if (target->gfx == GFX6)
        return field_put(plane->tiling, DB_Z_INFO_TILE_MODE_INDEX);
    return field_put(surface_tile_mode(target, plane).tile_split, DB_Z_INFO_TILE_SPLIT);
}

/* What the two planes share. */
static void emit_depth_shape(struct pm4_stream *stream, const struct target *target,
                             const struct surface *plane)
{
    pm4_set(stream, REG_DB_DEPTH_VIEW,
            field_put(plane->view_layer, DB_DEPTH_VIEW_SLICE_START) |
                field_put(plane->view_layer, DB_DEPTH_VIEW_SLICE_MAX) |
                field_put(plane->view_level, DB_DEPTH_VIEW_MIPID));
    if (target->gfx >= GFX9) {
        pm4_set(stream, REG_DB_DEPTH_SIZE,
                field_put(plane->width - 1, DB_DEPTH_SIZE_X_MAX) |
                    field_put(plane->height - 1, DB_DEPTH_SIZE_Y_MAX));
        return;
    }
    const struct tile_mode mode = surface_tile_mode(target, plane);
    pm4_set(stream, REG_DB_DEPTH_INFO,
            field_put(mode.array_mode, DB_DEPTH_INFO_ARRAY_MODE) |
                field_put(mode.pipe_config, DB_DEPTH_INFO_PIPE_CONFIG) |
                field_put(mode.bank_width, DB_DEPTH_INFO_BANK_WIDTH) |
                field_put(mode.bank_height, DB_DEPTH_INFO_BANK_HEIGHT) |
                field_put(mode.macro_tile_aspect, DB_DEPTH_INFO_MACRO_TILE_ASPECT) |
                field_put(mode.num_banks, DB_DEPTH_INFO_NUM_BANKS));
    pm4_set(stream, REG_DB_DEPTH_SIZE,
            field_put(tiles_across(plane) - 1, DB_DEPTH_SIZE_PITCH_TILE_MAX) |
                field_put(plane->height / SURFACE_TILE_SIDE - 1, DB_DEPTH_SIZE_HEIGHT_TILE_MAX));
    pm4_set(stream, REG_DB_DEPTH_SLICE, tiles_in_slice(plane) - 1);
}

void emit_depth_surfaces(struct pm4_stream *stream, const struct target *target,
                         enum depth_format format, const struct surface *depth,
                         const struct surface *stencil)
{
    const struct surface *either = depth->address ? depth : stencil;

    if (!either->address)
        return;
    emit_depth_shape(stream, target, either);
    pm4_set(stream, REG_DB_Z_INFO,
            field_put(depth->address ? format : DEPTH_NONE, DB_Z_INFO_FORMAT) |
                field_put(either->last_level, DB_Z_INFO_MAXMIP) | plane_tiling(target, depth));
    pm4_set(stream, REG_DB_STENCIL_INFO,
            field_put(stencil->address != 0, DB_STENCIL_INFO_FORMAT) |
                plane_tiling(target, stencil));
    pm4_set(stream, REG_DB_Z_INFO2, field_put(depth->pitch - 1, DB_Z_INFO2_EPITCH));
    pm4_set(stream, REG_DB_STENCIL_INFO2, field_put(stencil->pitch - 1, DB_STENCIL_INFO2_EPITCH));
    pm4_set_base(stream, REG_DB_Z_READ_BASE, REG_DB_Z_READ_BASE_HI, depth->address);
    pm4_set_base(stream, REG_DB_Z_WRITE_BASE, REG_DB_Z_WRITE_BASE_HI, depth->address);
    pm4_set_base(stream, REG_DB_STENCIL_READ_BASE, REG_DB_STENCIL_READ_BASE_HI, stencil->address);
    pm4_set_base(stream, REG_DB_STENCIL_WRITE_BASE, REG_DB_STENCIL_WRITE_BASE_HI, stencil->address);
}
