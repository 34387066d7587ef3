/* Decodes the registers of the clipper, the setup unit and the scan converter. */
#include <math.h>

#include "sim/graphics/state.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)

static void decode_distances(const struct register_file *registers, struct clip_state *clip)
{
    const uint32_t outputs = registers->values[REG_PA_CL_VS_OUT_CNTL];
    const uint32_t clipping = outputs / PA_CL_VS_OUT_CNTL_CLIP_DIST_ENA_0 & UINT8_MAX;
    const uint32_t culling = outputs / PA_CL_VS_OUT_CNTL_CULL_DIST_ENA_0 & UINT8_MAX;

    clip->distance_vectors = GET(PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST0_VEC_ENA) |
                             GET(PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST1_VEC_ENA) << 1;
    if (GET(PA_CL_CLIP_CNTL, CLIP_DISABLE))
        return;
    clip->exported_distances = clipping | culling;
    clip->plane_distances = registers->values[REG_PA_CL_CLIP_CNTL] & low_mask(MAX_CLIP_PLANES) &
                            ~clip->exported_distances;
    clip->clipping_distances = clipping | clip->plane_distances;
    memcpy(clip->planes, &registers->values[REG_PA_CL_UCP], sizeof clip->planes);
}

static void decode_clip(enum gfx_level gfx, const struct register_file *registers,
                        struct clip_state *clip)
{
    const bool clips = !GET(PA_CL_CLIP_CNTL, CLIP_DISABLE);
    const bool misc = GET(PA_CL_VS_OUT_CNTL, VS_OUT_MISC_VEC_ENA);

    *clip = (struct clip_state){
        .has_misc_vector = misc,
        .has_point_size = misc && GET(PA_CL_VS_OUT_CNTL, USE_VTX_POINT_SIZE),
        .has_edge_flag = misc && GET(PA_CL_VS_OUT_CNTL, USE_VTX_EDGE_FLAG),
        .has_layer = misc && GET(PA_CL_VS_OUT_CNTL, USE_VTX_RENDER_TARGET_INDX),
        .has_viewport = misc && GET(PA_CL_VS_OUT_CNTL, USE_VTX_VIEWPORT_INDX),
        .viewport_shares_layer = gfx >= GFX9,
        .xy_is_divided = GET(PA_CL_VTE_CNTL, VTX_XY_FMT),
        .z_is_divided = GET(PA_CL_VTE_CNTL, VTX_Z_FMT),
        .w_is_inverted = !GET(PA_CL_VTE_CNTL, VTX_W0_FMT),
        .clips_near = clips && !GET(PA_CL_CLIP_CNTL, ZCLIP_NEAR_DISABLE),
        .clips_far = clips && !GET(PA_CL_CLIP_CNTL, ZCLIP_FAR_DISABLE),
        .near_is_minus_w = !GET(PA_CL_CLIP_CNTL, DX_CLIP_SPACE_DEF),
        .discard_x = clips ? register_float(registers, REG_PA_CL_GB_HORZ_DISC_ADJ) : INFINITY,
        .discard_y = clips ? register_float(registers, REG_PA_CL_GB_VERT_DISC_ADJ) : INFINITY,
        .discards_all = GET(PA_CL_CLIP_CNTL, DX_RASTERIZATION_KILL),
    };
    decode_distances(registers, clip);
}

/* All the scissors and clip rectangles but the screen's have the window scissor's fields. */
static struct rectangle corners(const struct register_file *registers, enum register_id top_left,
                                enum register_id bottom_right)
{
    const uint32_t first = registers->values[top_left], last = registers->values[bottom_right];

    return (struct rectangle){(int32_t)field_get(first, PA_SC_WINDOW_SCISSOR_TL_TL_X),
                              (int32_t)field_get(first, PA_SC_WINDOW_SCISSOR_TL_TL_Y),
                              (int32_t)field_get(last, PA_SC_WINDOW_SCISSOR_BR_BR_X),
                              (int32_t)field_get(last, PA_SC_WINDOW_SCISSOR_BR_BR_Y)};
}

static struct rectangle common_scissor(const struct register_file *registers)
{
    const struct rectangle screen = {
        MAX((int16_t)GET(PA_SC_SCREEN_SCISSOR_TL, TL_X), 0),
        MAX((int16_t)GET(PA_SC_SCREEN_SCISSOR_TL, TL_Y), 0),
        MIN((int16_t)GET(PA_SC_SCREEN_SCISSOR_BR, BR_X), MAX_IMAGE_SIZE),
        MIN((int16_t)GET(PA_SC_SCREEN_SCISSOR_BR, BR_Y), MAX_IMAGE_SIZE)};
    const struct rectangle window =
        corners(registers, REG_PA_SC_WINDOW_SCISSOR_TL, REG_PA_SC_WINDOW_SCISSOR_BR);
    const struct rectangle generic =
        corners(registers, REG_PA_SC_GENERIC_SCISSOR_TL, REG_PA_SC_GENERIC_SCISSOR_BR);

    return rectangle_overlap(screen, rectangle_overlap(window, generic));
}

/* The first pixel whose centre is at or after the coordinate, or the last of them all. */
static int32_t pixel_from(double coordinate)
{
    return coordinate > 0 ? (int32_t)ceil(MIN(coordinate, MAX_IMAGE_SIZE) - 0.5) : 0;
}

/* We clip at a guard band of our own, and keep within the registers' as within a scissor. */
static struct rectangle guard_band(const struct register_file *registers,
                                   const struct viewport_transform *viewport)
{
    const double x =
        fabs(viewport->scale[0] * register_float(registers, REG_PA_CL_GB_HORZ_CLIP_ADJ));
    const double y =
        fabs(viewport->scale[1] * register_float(registers, REG_PA_CL_GB_VERT_CLIP_ADJ));

    return (struct rectangle){
        pixel_from(viewport->offset[0] - x), pixel_from(viewport->offset[1] - y),
        pixel_from(viewport->offset[0] + x), pixel_from(viewport->offset[1] + y)};
}

static struct viewport_transform decode_viewport(const struct register_file *registers, uint32_t n)
{
    static const enum register_id scales[] = {REG_PA_CL_VPORT_XSCALE, REG_PA_CL_VPORT_YSCALE,
                                              REG_PA_CL_VPORT_ZSCALE};
    static const enum register_id offsets[] = {REG_PA_CL_VPORT_XOFFSET, REG_PA_CL_VPORT_YOFFSET,
                                               REG_PA_CL_VPORT_ZOFFSET};
    const uint32_t enables = registers->values[REG_PA_CL_VTE_CNTL];
    const bool clamps = !GET(DB_RENDER_OVERRIDE, DISABLE_VIEWPORT_CLAMP);
    struct viewport_transform viewport = {
        .min_depth = clamps ? register_float(registers, REG_PA_SC_VPORT_ZMIN + n) : -INFINITY,
        .max_depth = clamps ? register_float(registers, REG_PA_SC_VPORT_ZMAX + n) : INFINITY,
        .scissor = common_scissor(registers),
    };

    for (uint32_t axis = 0; axis < 3; axis++) {
        const bool scales_axis = enables & PA_CL_VTE_CNTL_VPORT_X_SCALE_ENA << 2 * axis;
        const bool offsets_axis = enables & PA_CL_VTE_CNTL_VPORT_X_OFFSET_ENA << 2 * axis;
        viewport.scale[axis] = scales_axis ? register_float(registers, scales[axis] + n) : 1;
        viewport.offset[axis] = offsets_axis ? register_float(registers, offsets[axis] + n) : 0;
        if (axis < 2 && !GET(PA_SU_VTX_CNTL, PIX_CENTER)) /* centres lie on whole numbers */
            viewport.offset[axis] += 0.5;
    }
    if (GET(PA_SC_MODE_CNTL_0, VPORT_SCISSOR_ENABLE))
        viewport.scissor =
            rectangle_overlap(viewport.scissor, corners(registers, REG_PA_SC_VPORT_SCISSOR_TL + n,
                                                        REG_PA_SC_VPORT_SCISSOR_BR + n));
    if (!GET(PA_CL_CLIP_CNTL, CLIP_DISABLE) && !GET(PA_CL_VTE_CNTL, VTX_XY_FMT))
        viewport.scissor = rectangle_overlap(viewport.scissor, guard_band(registers, &viewport));
    return viewport;
}

static float size_in_pixels(uint32_t field)
{
    return (float)field / WIDTH_FRACTION;
}

static struct depth_bias decode_bias(const struct register_file *registers, bool enabled,
                                     enum register_id scale, enum register_id offset)
{
    return (struct depth_bias){enabled, register_float(registers, scale) / SLOPE_FRACTION,
                               register_float(registers, offset)};
}

static struct setup_state decode_setup(const struct register_file *registers)
{
    const bool fills = !GET(PA_SU_SC_MODE_CNTL, POLY_MODE);

    return (struct setup_state){
        .culls = {GET(PA_SU_SC_MODE_CNTL, CULL_FRONT), GET(PA_SU_SC_MODE_CNTL, CULL_BACK)},
        .front_is_clockwise = GET(PA_SU_SC_MODE_CNTL, FACE),
        .modes = {fills ? POLYGON_FILL : GET(PA_SU_SC_MODE_CNTL, POLYMODE_FRONT_PTYPE),
                  fills ? POLYGON_FILL : GET(PA_SU_SC_MODE_CNTL, POLYMODE_BACK_PTYPE)},
        .biases = {decode_bias(registers, GET(PA_SU_SC_MODE_CNTL, POLY_OFFSET_FRONT_ENABLE),
                               REG_PA_SU_POLY_OFFSET_FRONT_SCALE,
                               REG_PA_SU_POLY_OFFSET_FRONT_OFFSET),
                   decode_bias(registers, GET(PA_SU_SC_MODE_CNTL, POLY_OFFSET_BACK_ENABLE),
                               REG_PA_SU_POLY_OFFSET_BACK_SCALE,
                               REG_PA_SU_POLY_OFFSET_BACK_OFFSET)},
        .biases_points_and_lines = GET(PA_SU_SC_MODE_CNTL, POLY_OFFSET_PARA_ENABLE),
        .point_edges = GET(PA_SC_EDGERULE, ER_POINT),
        .rectangle_edges = GET(PA_SC_EDGERULE, ER_RECT),
        .rightward_line_edges = GET(PA_SC_EDGERULE, ER_LINE_LR),
        .leftward_line_edges = GET(PA_SC_EDGERULE, ER_LINE_RL),
        .bias_clamp = register_float(registers, REG_PA_SU_POLY_OFFSET_CLAMP),
        .bias_exponent = (int32_t)sign_extend(
            GET(PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_NEG_NUM_DB_BITS), 8),
        .bias_is_float = GET(PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_DB_IS_FLOAT_FMT),
        .point_width = size_in_pixels(GET(PA_SU_POINT_SIZE, WIDTH)),
        .point_height = size_in_pixels(GET(PA_SU_POINT_SIZE, HEIGHT)),
        .min_point_size = size_in_pixels(GET(PA_SU_POINT_MINMAX, MIN_SIZE)),
        .max_point_size = size_in_pixels(GET(PA_SU_POINT_MINMAX, MAX_SIZE)),
        .line_width = size_in_pixels(GET(PA_SU_LINE_CNTL, WIDTH)),
        .widens_lines = GET(PA_SC_LINE_CNTL, EXPAND_LINE_WIDTH),
        .squares_line_ends = GET(PA_SC_LINE_CNTL, PERPENDICULAR_ENDCAP_ENA),
    };
}

static struct scan_state decode_scan(const struct register_file *registers)
{
    const uint32_t pattern = GET(PA_SC_LINE_STIPPLE, LINE_PATTERN);
    struct scan_state scan = {
        .rectangle_rule = registers->values[REG_PA_SC_CLIPRECT_RULE],
        .stipples = GET(PA_SC_MODE_CNTL_0, LINE_STIPPLE_ENABLE),
        .stipple_repeat = GET(PA_SC_LINE_STIPPLE, REPEAT_COUNT) + 1,
        .stipple_reset = GET(PA_SC_LINE_STIPPLE, AUTO_RESET_CNTL),
    };

    foreach_bit (bit, pattern)
        scan.stipple_pattern |= 1U << (GET(PA_SC_LINE_STIPPLE, PATTERN_BIT_ORDER) ? 15 - bit : bit);
    for (uint32_t n = 0; n < CLIP_RECTANGLES; n++)
        scan.rectangles[n] =
            corners(registers, REG_PA_SC_CLIPRECT_TL + n, REG_PA_SC_CLIPRECT_BR + n);
    return scan;
}

void decode_raster_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state)
{
    decode_clip(gfx, registers, &state->clip);
    state->viewport_count = state->clip.has_viewport ? MAX_VIEWPORTS : 1;
    for (uint32_t n = 0; n < state->viewport_count; n++)
        state->viewports[n] = decode_viewport(registers, n);
    state->setup = decode_setup(registers);
    state->scan = decode_scan(registers);
}
