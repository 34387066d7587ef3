/* Turns a draw's state into the values of registers. */
#include "driver/draw_call.h"

#include <math.h>

/* Wide enough to leave all clipping at the sides to the scissors. */
#define GUARD_BAND 65536.0f

static uint32_t link_varying(const struct kernel *vertex, const struct varying *input)
{
    const uint32_t flat = field_put(input->flat, SPI_PS_INPUT_CNTL_FLAT_SHADE);

    if (!vertex)
        return input->location == LOCATION_PRIMITIVE_ID ? PARAMETER_IS_SPECIAL : 0;
    if (input->location == LOCATION_POINT_COORD)
        return PARAMETER_IS_SPECIAL | SPI_PS_INPUT_CNTL_PT_SPRITE_TEX;
    for (uint32_t n = 0; n < MIN(vertex->varyings.count, MAX_PARAMETERS); n++) {
        if (vertex->varyings.items[n].location == input->location)
            return n | flat;
    }
    return PARAMETER_IS_SPECIAL;
}

void draw_link(struct draw_call *draw, const struct kernel *vertex, const struct kernel *pixel)
{
    draw->vertex = vertex ? vertex->vertex : (struct vertex_interface){0};
    draw->pixel = pixel ? pixel->pixel : (struct pixel_interface){0};
    draw->attribute_count = pixel ? pixel->varyings.count : 0;
    for (uint32_t n = 0; n < MIN(draw->attribute_count, MAX_PARAMETERS); n++)
        draw->attributes[n] = link_varying(vertex, &pixel->varyings.items[n]);
    draw->needs_primitive_id = pixel && kernel_has_varying(pixel, LOCATION_PRIMITIVE_ID);
}

static void emit_vertex_outputs(struct pm4_stream *stream, const struct draw_call *draw)
{
    const struct vertex_interface *vertex = &draw->vertex;
    const uint32_t distances = vertex->clip_distances + vertex->cull_distances;
    const uint32_t clipping = low_mask(vertex->clip_distances);
    const uint32_t positions = 1 + vertex->writes_point_size + divide_up(distances, 4);

    pm4_set(stream, REG_PA_CL_VS_OUT_CNTL,
            clipping * PA_CL_VS_OUT_CNTL_CLIP_DIST_ENA_0 |
                (low_mask(distances) & ~clipping) * PA_CL_VS_OUT_CNTL_CULL_DIST_ENA_0 |
                field_put(vertex->writes_point_size, PA_CL_VS_OUT_CNTL_USE_VTX_POINT_SIZE) |
                field_put(vertex->writes_point_size, PA_CL_VS_OUT_CNTL_VS_OUT_MISC_VEC_ENA) |
                field_put(distances > 0, PA_CL_VS_OUT_CNTL_VS_OUT_CCDIST0_VEC_ENA) |
                field_put(distances > 4, PA_CL_VS_OUT_CNTL_VS_OUT_CCDIST1_VEC_ENA));
    pm4_set(stream, REG_SPI_SHADER_POS_FORMAT,
            0x1111 * POSITION_4_COMPONENTS & low_mask(4 * positions));
    pm4_set(stream, REG_VGT_PRIMITIVEID_EN, draw->needs_primitive_id);
    pm4_set(stream, REG_VGT_GS_MODE, draw->needs_primitive_id ? GS_PRIMITIVE_ID_ONLY : GS_OFF);
}

static void emit_interpolator(struct pm4_stream *stream, const struct draw_call *draw)
{
    uint32_t parameters = 1;

    for (uint32_t n = 0; n < draw->attribute_count; n++) {
        pm4_set(stream, REG_SPI_PS_INPUT_CNTL + n, draw->attributes[n]);
        parameters = MAX(parameters, draw->attributes[n] % MAX_PARAMETERS + 1);
    }
    pm4_set(stream, REG_SPI_VS_OUT_CONFIG,
            field_put(parameters - 1, SPI_VS_OUT_CONFIG_VS_EXPORT_COUNT));
    pm4_set(stream, REG_SPI_PS_INPUT_ENA, draw->pixel.input_enable);
    pm4_set(stream, REG_SPI_PS_INPUT_ADDR, draw->pixel.input_address);
    pm4_set(stream, REG_SPI_INTERP_CONTROL_0,
            SPI_INTERP_CONTROL_0_FLAT_SHADE_ENA | SPI_INTERP_CONTROL_0_PNT_SPRITE_ENA |
                field_put(SPRITE_S, SPI_INTERP_CONTROL_0_PNT_SPRITE_OVRD_X) |
                field_put(SPRITE_T, SPI_INTERP_CONTROL_0_PNT_SPRITE_OVRD_Y) |
                field_put(SPRITE_ZERO, SPI_INTERP_CONTROL_0_PNT_SPRITE_OVRD_Z) |
                field_put(SPRITE_ONE, SPI_INTERP_CONTROL_0_PNT_SPRITE_OVRD_W));
    pm4_set(stream, REG_SPI_PS_IN_CONTROL, draw->attribute_count);
}

static void emit_scissor(struct pm4_stream *stream, enum register_id top_left,
                         enum register_id bottom_right, struct rectangle area)
{
    pm4_set(stream, top_left,
            (uint32_t)PA_SC_WINDOW_SCISSOR_TL_WINDOW_OFFSET_DISABLE |
                field_put(CLAMP(area.left, 0, MAX_IMAGE_SIZE), PA_SC_WINDOW_SCISSOR_TL_TL_X) |
                field_put(CLAMP(area.top, 0, MAX_IMAGE_SIZE), PA_SC_WINDOW_SCISSOR_TL_TL_Y));
    pm4_set(stream, bottom_right,
            field_put(CLAMP(area.right, 0, MAX_IMAGE_SIZE), PA_SC_WINDOW_SCISSOR_BR_BR_X) |
                field_put(CLAMP(area.bottom, 0, MAX_IMAGE_SIZE), PA_SC_WINDOW_SCISSOR_BR_BR_Y));
}

/* The first pixel whose centre is at or after the coordinate. */
static int32_t pixel_at(double coordinate)
{
    return coordinate > 0 ? (int32_t)ceil(MIN(coordinate, MAX_IMAGE_SIZE) - 0.5) : 0;
}

/* The chip draws outside the viewport unless a scissor stops it. */
static void emit_viewport(struct pm4_stream *stream, const struct raster_state *raster)
{
    const struct viewport *view = &raster->viewport;
    const double right = (double)view->x + view->width, bottom = (double)view->y + view->height;
    const bool clamps = raster->depth_clamp;

    pm4_set_float(stream, REG_PA_CL_VPORT_XSCALE, view->width / 2);
    pm4_set_float(stream, REG_PA_CL_VPORT_XOFFSET, (float)((view->x + right) / 2));
    pm4_set_float(stream, REG_PA_CL_VPORT_YSCALE, view->height / 2);
    pm4_set_float(stream, REG_PA_CL_VPORT_YOFFSET, (float)((view->y + bottom) / 2));
    pm4_set_float(stream, REG_PA_CL_VPORT_ZSCALE, view->max_depth - view->min_depth);
    pm4_set_float(stream, REG_PA_CL_VPORT_ZOFFSET, view->min_depth);
    pm4_set_float(stream, REG_PA_SC_VPORT_ZMIN,
                  clamps ? CLAMP(MIN(view->min_depth, view->max_depth), 0, 1) : 0);
    pm4_set_float(stream, REG_PA_SC_VPORT_ZMAX,
                  clamps ? CLAMP(MAX(view->min_depth, view->max_depth), 0, 1) : 1);
    pm4_set_float(stream, REG_PA_CL_GB_VERT_CLIP_ADJ, GUARD_BAND);
    pm4_set_float(stream, REG_PA_CL_GB_HORZ_CLIP_ADJ, GUARD_BAND);
    pm4_set(stream, REG_PA_CL_VTE_CNTL,
            low_mask(6) * PA_CL_VTE_CNTL_VPORT_X_SCALE_ENA | PA_CL_VTE_CNTL_VTX_W0_FMT);
    pm4_set(stream, REG_PA_CL_CLIP_CNTL,
            PA_CL_CLIP_CNTL_DX_CLIP_SPACE_DEF | PA_CL_CLIP_CNTL_DX_LINEAR_ATTR_CLIP_ENA |
                field_put(clamps, PA_CL_CLIP_CNTL_ZCLIP_NEAR_DISABLE) |
                field_put(clamps, PA_CL_CLIP_CNTL_ZCLIP_FAR_DISABLE));
    pm4_set(stream, REG_PA_SC_MODE_CNTL_0, PA_SC_MODE_CNTL_0_VPORT_SCISSOR_ENABLE);
    emit_scissor(stream, REG_PA_SC_WINDOW_SCISSOR_TL, REG_PA_SC_WINDOW_SCISSOR_BR, raster->scissor);
    emit_scissor(stream, REG_PA_SC_VPORT_SCISSOR_TL, REG_PA_SC_VPORT_SCISSOR_BR,
                 (struct rectangle){pixel_at(MIN(view->x, right)), pixel_at(MIN(view->y, bottom)),
                                    pixel_at(MAX(view->x, right)), pixel_at(MAX(view->y, bottom))});
}

static void emit_depth_bias(struct pm4_stream *stream, const struct draw_call *draw)
{
    static const int32_t bits[] = {
        [DEPTH_NONE] = 16, [DEPTH_UNORM16] = 16, [DEPTH_UNORM24] = 24, [DEPTH_FLOAT32] = 23};
    const struct raster_state *raster = &draw->raster;

    pm4_set(stream, REG_PA_SU_POLY_OFFSET_DB_FMT_CNTL,
            field_put(-bits[draw->depth.format],
                      PA_SU_POLY_OFFSET_DB_FMT_CNTL_POLY_OFFSET_NEG_NUM_DB_BITS) |
                field_put(draw->depth.format == DEPTH_FLOAT32,
                          PA_SU_POLY_OFFSET_DB_FMT_CNTL_POLY_OFFSET_DB_IS_FLOAT_FMT));
    pm4_set_float(stream, REG_PA_SU_POLY_OFFSET_CLAMP, raster->bias_clamp);
    pm4_set_float(stream, REG_PA_SU_POLY_OFFSET_FRONT_SCALE, raster->bias_slope * SLOPE_FRACTION);
    pm4_set_float(stream, REG_PA_SU_POLY_OFFSET_FRONT_OFFSET, raster->bias_constant);
    pm4_set_float(stream, REG_PA_SU_POLY_OFFSET_BACK_SCALE, raster->bias_slope * SLOPE_FRACTION);
    pm4_set_float(stream, REG_PA_SU_POLY_OFFSET_BACK_OFFSET, raster->bias_constant);
}

static void emit_setup(struct pm4_stream *stream, const struct draw_call *draw)
{
    const struct raster_state *raster = &draw->raster;
    const bool biases = raster->bias_constant != 0 || raster->bias_slope != 0;
    const float line_width = raster->line_width * WIDTH_FRACTION;

    pm4_set(
        stream, REG_PA_SU_SC_MODE_CNTL,
        field_put(raster->cull_front, PA_SU_SC_MODE_CNTL_CULL_FRONT) |
            field_put(raster->cull_back, PA_SU_SC_MODE_CNTL_CULL_BACK) |
            field_put(raster->front_is_clockwise, PA_SU_SC_MODE_CNTL_FACE) |
            field_put(raster->polygon_mode != POLYGON_FILL, PA_SU_SC_MODE_CNTL_POLY_MODE) |
            field_put(raster->polygon_mode, PA_SU_SC_MODE_CNTL_POLYMODE_FRONT_PTYPE) |
            field_put(raster->polygon_mode, PA_SU_SC_MODE_CNTL_POLYMODE_BACK_PTYPE) |
            field_put(biases, PA_SU_SC_MODE_CNTL_POLY_OFFSET_FRONT_ENABLE) |
            field_put(biases, PA_SU_SC_MODE_CNTL_POLY_OFFSET_BACK_ENABLE) |
            field_put(draw->geometry.last_vertex_provokes, PA_SU_SC_MODE_CNTL_PROVOKING_VTX_LAST));
    pm4_set(stream, REG_PA_SU_POINT_SIZE,
            field_put(WIDTH_FRACTION, PA_SU_POINT_SIZE_WIDTH) |
                field_put(WIDTH_FRACTION, PA_SU_POINT_SIZE_HEIGHT));
    pm4_set(stream, REG_PA_SU_POINT_MINMAX, (uint32_t)PA_SU_POINT_MINMAX_MAX_SIZE);
    pm4_set(stream, REG_PA_SU_LINE_CNTL,
            line_width > 0 ? (uint32_t)MIN(line_width, UINT16_MAX) : 0);
    if (biases)
        emit_depth_bias(stream, draw);
}

/* A shader with side effects runs for hidden pixels too, unless it asks for early tests. */
static uint32_t shader_control(const struct draw_call *draw)
{
    const struct pixel_interface *pixel = &draw->pixel;
    const bool is_late = pixel->has_side_effects && !pixel->early_tests;

    if (!draw->pixel_shader.entry)
        return 0;
    return DB_SHADER_CONTROL_EXEC_ON_NOOP |
           field_put(pixel->writes_depth, DB_SHADER_CONTROL_Z_EXPORT_ENABLE) |
           field_put(pixel->writes_stencil, DB_SHADER_CONTROL_STENCIL_TEST_VAL_EXPORT_ENABLE) |
           field_put(pixel->writes_sample_mask, DB_SHADER_CONTROL_MASK_EXPORT_ENABLE) |
           field_put(pixel->discards, DB_SHADER_CONTROL_KILL_ENABLE) |
           field_put(is_late ? LATE_Z : EARLY_THEN_LATE_Z, DB_SHADER_CONTROL_Z_ORDER) |
           field_put(is_late, DB_SHADER_CONTROL_EXEC_ON_HIER_FAIL) |
           field_put(pixel->early_tests, DB_SHADER_CONTROL_DEPTH_BEFORE_SHADER);
}

static uint32_t stencil_ops(const struct stencil_face *face)
{
    return field_put(face->fail, DB_STENCIL_CONTROL_STENCILFAIL) |
           field_put(face->pass, DB_STENCIL_CONTROL_STENCILZPASS) |
           field_put(face->depth_fail, DB_STENCIL_CONTROL_STENCILZFAIL);
}

static uint32_t stencil_values(const struct stencil_face *face)
{
    return field_put(face->reference, DB_STENCILREFMASK_STENCILTESTVAL) |
           field_put(face->compare_mask, DB_STENCILREFMASK_STENCILMASK) |
           field_put(face->write_mask, DB_STENCILREFMASK_STENCILWRITEMASK) |
           field_put(1, DB_STENCILREFMASK_STENCILOPVAL);
}

static void emit_depth_stencil(struct pm4_stream *stream, const struct draw_call *draw)
{
    const struct depth_state *depth = &draw->depth;
    const struct stencil_state *stencil = &draw->stencil;
    const struct pixel_interface *pixel = &draw->pixel;

    pm4_set(stream, REG_DB_COUNT_CONTROL, DB_COUNT_CONTROL_ZPASS_INCREMENT_DISABLE);
    pm4_set(stream, REG_DB_SHADER_CONTROL, shader_control(draw));
    pm4_set(stream, REG_SPI_SHADER_Z_FORMAT,
            pixel->writes_sample_mask ? EXPORT_FORMAT_32_ABGR
            : pixel->writes_stencil   ? EXPORT_FORMAT_32_GR
            : pixel->writes_depth     ? EXPORT_FORMAT_32_R
                                      : EXPORT_FORMAT_NONE);
    pm4_set(stream, REG_DB_DEPTH_CONTROL,
            DB_DEPTH_CONTROL_BACKFACE_ENABLE | field_put(depth->test, DB_DEPTH_CONTROL_Z_ENABLE) |
                field_put(depth->write, DB_DEPTH_CONTROL_Z_WRITE_ENABLE) |
                field_put(depth->test_bounds, DB_DEPTH_CONTROL_DEPTH_BOUNDS_ENABLE) |
                field_put(depth->compare, DB_DEPTH_CONTROL_ZFUNC) |
                field_put(stencil->test, DB_DEPTH_CONTROL_STENCIL_ENABLE) |
                field_put(stencil->front.compare, DB_DEPTH_CONTROL_STENCILFUNC) |
                field_put(stencil->back.compare, DB_DEPTH_CONTROL_STENCILFUNC_BF));
    pm4_set_float(stream, REG_DB_DEPTH_BOUNDS_MIN, CLAMP(depth->min_bound, 0, 1));
    pm4_set_float(stream, REG_DB_DEPTH_BOUNDS_MAX, CLAMP(depth->max_bound, 0, 1));
    pm4_set(stream, REG_DB_STENCIL_CONTROL,
            stencil_ops(&stencil->front) | stencil_ops(&stencil->back)
                                               << lowest_bit(DB_STENCIL_CONTROL_STENCILFAIL_BF));
    pm4_set(stream, REG_DB_STENCILREFMASK, stencil_values(&stencil->front));
    pm4_set(stream, REG_DB_STENCILREFMASK + 1, stencil_values(&stencil->back));
}

static uint32_t blend_control(const struct color_target *color)
{
    return CB_BLEND_CONTROL_SEPARATE_ALPHA_BLEND |
           field_put(color->blend, CB_BLEND_CONTROL_ENABLE) |
           field_put(color->color.source, CB_BLEND_CONTROL_COLOR_SRCBLEND) |
           field_put(color->color.destination, CB_BLEND_CONTROL_COLOR_DESTBLEND) |
           field_put(color->color.op, CB_BLEND_CONTROL_COLOR_COMB_FCN) |
           field_put(color->alpha.source, CB_BLEND_CONTROL_ALPHA_SRCBLEND) |
           field_put(color->alpha.destination, CB_BLEND_CONTROL_ALPHA_DESTBLEND) |
           field_put(color->alpha.op, CB_BLEND_CONTROL_ALPHA_COMB_FCN);
}

static bool emit_color_format(struct pm4_stream *stream, uint32_t n,
                              const struct color_target *color, struct error *error)
{
    const struct element_format format = color->format;

    for (enum color_swap swap = SWAP_STANDARD; swap < SWAPS; swap++) {
        uint8_t select[4];
        color_swap_select(format.data, swap, select);
        if (memcmp(select, color->select, sizeof select) != 0 ||
            format.data > field_get(UINT32_MAX, CB_COLOR_INFO_FORMAT))
            continue;
        pm4_set(stream, REG_CB_COLOR_INFO + n,
                field_put(format.data, CB_COLOR_INFO_FORMAT) |
                    field_put(format.number == NFMT_SRGB ? COLOR_NUMBER_SRGB : format.number,
                              CB_COLOR_INFO_NUMBER_TYPE) |
                    field_put(swap, CB_COLOR_INFO_COMP_SWAP));
        return true;
    }
    return fail(
        error, STATUS_UNSUPPORTED,
        "colour target %u: GCN cannot draw to data format %u with its channels in that order", n,
        format.data);
}

/* Every target has its bits in CB_SHADER_MASK, so that export n goes to target n. */
static bool emit_colors(struct pm4_stream *stream, const struct draw_call *draw,
                        struct error *error)
{
    uint32_t formats = 0, written = 0;

    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_target *color = &draw->colors[n];
        formats |= MIN(draw->pixel.color_formats[n], EXPORT_FORMAT_32_ABGR) << 4 * n;
        if (!color->surface.address)
            continue;
        if (!emit_color_format(stream, n, color, error))
            return false;
        emit_color_surface(stream, n, &color->surface);
        pm4_set(stream, REG_CB_BLEND_CONTROL + n, blend_control(color));
        written |= (uint32_t)color->write_mask << 4 * n;
    }
    for (uint32_t c = 0; c < 4; c++)
        pm4_set_float(stream, REG_CB_BLEND_CONSTANT + c, draw->blend_constant[c]);
    pm4_set(stream, REG_SPI_SHADER_COL_FORMAT, formats);
    pm4_set(stream, REG_CB_TARGET_MASK, written);
    pm4_set(stream, REG_CB_SHADER_MASK, UINT32_MAX);
    pm4_set(stream, REG_CB_COLOR_CONTROL,
            field_put(draw->pixel_shader.entry ? CB_NORMAL : CB_DISABLE, CB_COLOR_CONTROL_MODE) |
                field_put(ROP3_COPY, CB_COLOR_CONTROL_ROP3));
    return true;
}

static bool check_draw(const struct draw_call *draw, struct error *error)
{
    const struct rectangle *scissor = &draw->raster.scissor;

    if (scissor->right > MAX_IMAGE_SIZE || scissor->bottom > MAX_IMAGE_SIZE)
        return fail(error, STATUS_BAD_INPUT, "a frame of %dx%d is larger than the limit of %dx%d",
                    scissor->right, scissor->bottom, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE);
    if (draw->attribute_count > MAX_PARAMETERS)
        return fail(error, STATUS_BAD_INPUT, "the pixel shader has %u attributes; the limit is %d",
                    draw->attribute_count, MAX_PARAMETERS);
    if ((uint64_t)draw->vertex.clip_distances + draw->vertex.cull_distances > MAX_DISTANCES)
        return fail(error, STATUS_BAD_INPUT,
                    "the vertex shader has more than %d clip and cull distances", MAX_DISTANCES);
    return true;
}

bool draw_emit_state(struct pm4_stream *stream, const struct target *target,
                     const struct draw_call *draw, struct error *error)
{
    if (!check_draw(draw, error))
        return false;
    emit_vertex_outputs(stream, draw);
    emit_interpolator(stream, draw);
    emit_viewport(stream, &draw->raster);
    emit_setup(stream, draw);
    emit_depth_stencil(stream, draw);
    emit_depth_surfaces(stream, target, draw->depth.format, &draw->depth.surface,
                        &draw->stencil.surface);
    return emit_colors(stream, draw, error);
}
