/* State that only other drivers use, set straight in the registers. What it should do is from the
 * OpenGL and Vulkan specifications, for which Mesa programs these registers. */
#include "tests/graphics/canvas.h"

static const char *picture_with(struct canvas *canvas, enum primitive_type type,
                                const float (*points)[3], uint32_t count,
                                const struct register_value *values)
{
    struct canvas_vertex *vertices = arena_array(test_arena(), struct canvas_vertex, count);

    for (uint32_t n = 0; n < count; n++)
        vertices[n] = canvas_at(canvas, points[n][0], points[n][1], 0.5f, points[n][2]);
    canvas_clear(canvas);
    canvas_draw_with(canvas, type, vertices, count, values);
    return canvas_picture(canvas);
}

#define PICTURE(canvas, type, points, ...) \
    picture_with(canvas, type, points, COUNT_OF(points), SET(__VA_ARGS__))

static const float ring[][3] = {{0, 0, 1}, {0, 3, 2}, {3, 3, 3}, {3, 0, 4}};
static const float strip[][3] = {{0, 0, 1}, {0, 3, 2}, {3, 0, 3}, {3, 3, 4}};

static struct canvas *flat_canvas(uint32_t width, uint32_t height)
{
    struct canvas *canvas = canvas_create(width, height);

    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_FLAT_SHADE;
    return canvas;
}

TEST(quads_and_polygons_have_one_provoking_vertex)
{
    const uint32_t last = PA_SU_SC_MODE_CNTL_PROVOKING_VTX_LAST | PA_SU_SC_MODE_CNTL_CULL_BACK;
    struct canvas *canvas = flat_canvas(3, 3);

    CHECK_STRING(PICTURE(canvas, PRIMITIVE_QUAD_LIST, ring, {REG_PA_SU_SC_MODE_CNTL, 0}),
                 "111 111 111 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_QUAD_LIST, ring, {REG_PA_SU_SC_MODE_CNTL, last}),
                 "444 444 444 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_QUAD_STRIP, strip, {REG_PA_SU_SC_MODE_CNTL, last}),
                 "444 444 444 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, ring, {REG_PA_SU_SC_MODE_CNTL, last}),
                 "111 111 111 ");
    canvas_destroy(canvas);
}

TEST(a_loop_closes_and_an_outline_has_no_diagonal)
{
    static const float box[][3] = {
        {0.5f, 0.5f, 1}, {0.5f, 3.5f, 1}, {3.5f, 3.5f, 1}, {3.5f, 0.5f, 1}};
    const char *outline = "1111 1..1 1..1 1111 ";
    struct canvas *canvas = canvas_create(4, 4);

    canvas_accumulate(canvas);
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_LOOP, box, {REG_NONE}), outline);
    canvas->draw.raster.polygon_mode = POLYGON_LINE;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_QUAD_LIST, box, {REG_NONE}), outline);
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, box, {REG_NONE}), outline);
    canvas_destroy(canvas);
}

TEST(a_rectangle_in_window_space_has_a_fourth_corner)
{
    const struct canvas_vertex corners[] = {
        {{1, 0, 0, 1}, {0.5f}}, {{1, 2, 0, 1}, {0.5f}}, {{4, 0, 0, 1}, {3.5f}}};
    struct canvas *canvas = canvas_create(5, 3);

    canvas_draw_with(canvas, PRIMITIVE_RECTANGLE_LIST, corners, 3,
                     SET({REG_PA_CL_VTE_CNTL, 0x300}));
    CHECK_STRING(canvas_picture(canvas), ".123. .123. ..... ");
    canvas_destroy(canvas);
}

TEST(a_stipple_runs_on_along_a_strip)
{
    static const float line[][3] = {{0, 0.5f, 1}, {5, 0.5f, 1}, {12, 0.5f, 1}};
    const uint32_t stipple = 0x1b | field_put(1, PA_SC_LINE_STIPPLE_REPEAT_COUNT);
    const struct register_value enable = {REG_PA_SC_MODE_CNTL_0,
                                          PA_SC_MODE_CNTL_0_LINE_STIPPLE_ENABLE};
    struct canvas *canvas = canvas_create(12, 1);

    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_STRIP, line, enable,
                         {REG_PA_SC_LINE_STIPPLE, stipple | STIPPLE_EACH_STRIP << 29}),
                 "1111..1111.. ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_STRIP, line, enable,
                         {REG_PA_SC_LINE_STIPPLE, stipple | STIPPLE_EACH_PRIMITIVE << 29}),
                 "1111.1111..1 ");
    canvas_destroy(canvas);
}

TEST(clip_rectangles_follow_their_rule)
{
    struct canvas *canvas = flat_canvas(3, 3);

    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, ring, {REG_PA_SC_CLIPRECT_TL, 0x10001},
                         {REG_PA_SC_CLIPRECT_BR, 0x20003}, {REG_PA_SC_CLIPRECT_RULE, 0x5555}),
                 "111 1.. 111 ");
    canvas_destroy(canvas);
}

TEST(user_planes_and_opengls_near_plane_clip)
{
    struct canvas *canvas = canvas_create(8, 1);
    struct canvas_vertex band[4];

    for (uint32_t n = 0; n < 4; n++)
        band[n] = canvas_at(canvas, n < 2 ? 0 : 8, (float)(n % 2), n < 2 ? -1.5f : 0.5f, 1);
    canvas_draw_with(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4,
                     SET({REG_PA_CL_CLIP_CNTL, PA_CL_CLIP_CNTL_UCP_ENA_1},
                         {REG_PA_CL_UCP + 4, f32_bits(-1)}, {REG_PA_CL_UCP + 7, f32_bits(0.75f)}));
    CHECK_STRING(canvas_picture(canvas), "..11111. ");
    canvas_destroy(canvas);
}

/* The canvas's shader exports its point size as the layer and the viewport too. */
TEST(the_provoking_vertex_chooses_a_viewport)
{
    struct canvas *canvas = flat_canvas(6, 1);
    struct canvas_vertex band[4];

    for (uint32_t n = 0; n < 4; n++)
        band[n] = canvas_at(canvas, n < 2 ? 0 : 6, (float)(n % 2), 0, 1);
    band[0].point_size = band[1].point_size = f32_from_bits(3);
    canvas->draw.vertex.writes_point_size = true;
    canvas_draw_with(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4,
                     SET({REG_PA_CL_VS_OUT_CNTL, PA_CL_VS_OUT_CNTL_VS_OUT_MISC_VEC_ENA |
                                                     PA_CL_VS_OUT_CNTL_USE_VTX_VIEWPORT_INDX},
                         {REG_PA_CL_VPORT_XSCALE + 3, f32_bits(1)},
                         {REG_PA_CL_VPORT_XOFFSET + 3, f32_bits(4)},
                         {REG_PA_CL_VPORT_YSCALE + 3, f32_bits(1)}));
    CHECK_STRING(canvas_picture(canvas), "...11. ");
    canvas_destroy(canvas);
}

TEST(an_attribute_without_a_parameter_has_a_default)
{
    struct canvas *canvas = canvas_create(3, 3);

    PICTURE(canvas, PRIMITIVE_POLYGON, ring, {REG_SPI_PS_INPUT_CNTL, 0x220});
    for (uint32_t n = 0; n < 4; n++)
        CHECK(canvas_pixel(canvas, 1, 1)[n] == (n < 3 ? 1.0f : 0.0f), "channel %u is wrong", n);
    canvas_destroy(canvas);
}

TEST(a_logic_op_works_on_the_stored_bits_under_the_write_mask)
{
    struct canvas *canvas = flat_canvas(3, 3);
    const uint32_t exclusive_or =
        field_put(0x66, CB_COLOR_CONTROL_ROP3) | field_put(CB_NORMAL, CB_COLOR_CONTROL_MODE);
    struct canvas_vertex vertices[4];

    for (uint32_t n = 0; n < 4; n++)
        vertices[n] = canvas_at(canvas, ring[n][0], ring[n][1], 0, 1.5f);
    vertices[0].color[1] = 2;
    canvas_fill(canvas, 0, (float[]){1, 1, 0, 0});
    canvas_draw_with(canvas, PRIMITIVE_POLYGON, vertices, 4,
                     SET({REG_CB_COLOR_CONTROL, exclusive_or}, {REG_CB_TARGET_MASK, 0x1}));
    CHECK_EQUAL(f32_bits(canvas_pixel(canvas, 1, 1)[0]), 0x00400000);
    CHECK_NEAR(canvas_pixel(canvas, 1, 1)[1], 1, 0);
    canvas_destroy(canvas);
}

TEST(exports_are_spread_by_the_shader_mask)
{
    struct canvas *canvas = flat_canvas(3, 3);

    canvas->draw.colors[3] = canvas->draw.colors[0];
    canvas->draw.colors[0].surface.address = 0;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, ring, {REG_CB_SHADER_MASK, 0xf000}),
                 "111 111 111 ");
    canvas_destroy(canvas);
}

TEST(an_occlusion_query_counts_the_pixels_that_pass)
{
    static const float half[][3] = {{0, 0, 1}, {0, 4, 1}, {4, 0, 1}};
    struct canvas *canvas = canvas_create(4, 4);
    struct pm4_stream stream = {test_arena(), GFX8};
    uint64_t address;
    const uint64_t *counts = rig_memory(canvas->rig, 16 * 2 * sizeof *counts, &address);

    PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, half, {REG_NONE});
    PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, half, {REG_DB_COUNT_CONTROL, 0x100});
    PM4_EMIT(&stream, EVENT_WRITE, EVENT_ZPASS_DONE | 1 << 8, PM4_ADDRESS(address));
    CHECK(submit_stream(canvas->rig->submitter, &stream, &canvas->rig->error), "no query");
    CHECK_EQUAL(counts[0], UINT64_C(1) << 63 | 6);
    CHECK_EQUAL(counts[2 * 15], UINT64_C(1) << 63); /* fiji has 16 render backends */
    canvas_destroy(canvas);
}

TEST(gfx9_has_32_user_sgprs)
{
    struct canvas *canvas = canvas_create_with(3, 3, "vega10", (struct gpu_options){0});

    canvas_pixel_shader(canvas, "v_mov_b32 v2, s31; exp mrt0 v2, v2, v2, v2 done vm");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, ring,
                         {REG_SPI_SHADER_PGM_RSRC2_PS, SPI_SHADER_PGM_RSRC2_PS_USER_SGPR_MSB},
                         {REG_SPI_SHADER_USER_DATA_PS + 31, f32_bits(7)}),
                 "777 777 777 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_POLYGON, ring,
                         {REG_SPI_SHADER_PGM_RSRC2_PS, SPI_SHADER_PGM_RSRC2_PS_USER_SGPR_MSB},
                         {REG_SPI_SHADER_USER_DATA_COMMON + 31, f32_bits(5)}),
                 "555 555 555 ");
    canvas_destroy(canvas);
}

/* The second rule is radeonsi's for a window, whose rows run from the bottom in OpenGL. */
TEST(the_edge_rule_settles_points_and_lines_between_pixels)
{
    static const float point[][3] = {{1, 1, 1}}, line[][3] = {{0, 1, 1}, {2, 1, 1}};
    struct canvas *canvas = canvas_create(2, 2);

    for (uint32_t n = 0; n < 2; n++) {
        const struct register_value rule = {REG_PA_SC_EDGERULE, n ? 0xaaa6995a : 0xaa99aaaa};
        CHECK_STRING(
            PICTURE(canvas, PRIMITIVE_POINT_LIST, point, rule, {REG_PA_SU_POINT_SIZE, 0x80008}),
            n ? ".. .1 " : "1. .. ");
        CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_LIST, line, rule), n ? ".. 11 " : "11 .. ");
    }
    canvas_destroy(canvas);
}

/* Red is 8 * s, so 2 and 6 across a point of two pixels. */
TEST(a_polygons_points_are_sprites_and_param_gen_gives_their_coordinates)
{
    static const float corners[][3] = {{1, 1, 1}, {4, 1, 3}, {1, 4, 5}};
    const struct register_value size = {REG_PA_SU_POINT_SIZE, 0x100010};
    struct canvas *canvas = canvas_create(5, 4);

    canvas->draw.raster.polygon_mode = POLYGON_POINT;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, corners, size),
                 "11.33 11.33 ..... 55... ");
    canvas_pixel_shader(canvas, INTERPOLATE_COLOR "v_mul_f32 v2, 8.0, v4;" EXPORT_COLOR);
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, corners, size,
                         {REG_SPI_PS_IN_CONTROL, SPI_PS_IN_CONTROL_PARAM_GEN}),
                 "26.26 26.26 ..... 26... ");
    canvas_destroy(canvas);
}
