/* From exports to the targets, by Vulkan's chapters "Fragment Operations" and "The Framebuffer". */
#include "tests/graphics/canvas.h"

static const float red[] = {1, 0, 0, 0};

static void check_color(const struct canvas *canvas, const float wanted[4])
{
    for (uint32_t c = 0; c < 4; c++)
        CHECK_NEAR(canvas->colors[0][c], wanted[c], 0);
}

TEST(each_depth_comparison_passes_its_own_pixels)
{
    static const char *const wanted[] = {"... ", "..1 ", ".1. ", ".11 ",
                                         "1.. ", "1.1 ", "11. ", "111 "};
    struct canvas *canvas = canvas_create(3, 1);

    canvas->draw.depth.test = true;
    for (enum compare_op op = COMPARE_NEVER; op <= COMPARE_ALWAYS; op++) {
        canvas_clear(canvas);
        memcpy(canvas->depths, (float[]){0.25f, 0.5f, 0.75f}, sizeof(float[3]));
        canvas->draw.depth.compare = op;
        canvas->draw.depth.write = op != COMPARE_ALWAYS;
        canvas_fill(canvas, 0.5f, red);
        CHECK_STRING(canvas_picture(canvas), wanted[op]);
        CHECK_NEAR(canvas->depths[2], canvas->draw.depth.write && wanted[op][2] == '1' ? 0.5 : 0.75,
                   0);
    }
    canvas->draw.depth =
        (struct depth_state){canvas->draw.depth.surface, DEPTH_FLOAT32, .test_bounds = true,
                             .min_bound = 0.5f, .max_bound = 0.6f};
    memset(canvas->colors, 0, sizeof(float[3][4]));
    canvas_fill(canvas, 0, red);
    CHECK_STRING(canvas_picture(canvas), ".1. ");
    canvas_destroy(canvas);
}

TEST(unorm_depth_is_rounded_and_leaves_the_top_byte_alone)
{
    struct canvas *canvas = canvas_create(3, 3);
    struct draw_call *draw = &canvas->draw;

    draw->depth = (struct depth_state){
        .format = DEPTH_UNORM16, .test = true, .write = true, .compare = COMPARE_GREATER};
    const uint16_t *shorts = canvas_surface(canvas, 2, &draw->depth.surface);
    canvas_fill(canvas, 0.75f, red);
    CHECK_EQUAL(shorts[8], 49151); /* 49151.25 */

    uint32_t *dwords = canvas_surface(canvas, 4, &draw->depth.surface);
    draw->depth.format = DEPTH_UNORM24;
    dwords[0] = dwords[8] = 0xa5000000;
    canvas_fill(canvas, 0.25f, red);
    canvas_fill(canvas, 0.5f, red);
    CHECK_EQUAL(dwords[0], 0xa5800000);
    CHECK_EQUAL(dwords[8], 0xa5800000);
    canvas_destroy(canvas);
}

/* The vector test is for tiled targets. Doubles hold each product exactly. */
TEST(unorm24_depth_is_rounded_alike_in_a_tiled_target)
{
    struct canvas *canvas = canvas_create(8, 8);
    struct surface *surface = &canvas->draw.depth.surface;
    struct surface_layout layout;

    canvas->draw.depth = (struct depth_state){
        {.width = 8, .height = 8, .depth = 1, .element_bytes = 4, .tiling = TILING_DEPTH_1D},
        DEPTH_UNORM24,
        .test = true,
        .write = true,
        .compare = COMPARE_ALWAYS};
    const uint32_t *stored = rig_memory(canvas->rig, 4096, &surface->address);
    const struct target *target = &canvas->rig->gpu->options.target;
    REQUIRE(surface_lay_out(target, surface, &layout, &canvas->rig->error), "no layout");
    *surface = surface_level_view(target, surface, &layout, 0);
    for (uint32_t n = 0; n < 7 * 26; n++) {
        const float depth =
            f32_from_bits(f32_bits(ldexpf(1, -(int)(n / 7))) + n % 7 - 3 - 3 * (n < 7));
        canvas_fill(canvas, depth, red);
        CHECK_EQUAL(stored[9], lround((double)depth * 0xffffff));
    }
    canvas_destroy(canvas);
}

TEST(a_tiled_target_takes_its_pixels_in_the_views_layer)
{
    struct canvas *canvas = canvas_create(21, 11);
    struct surface *surface = &canvas->draw.depth.surface;
    struct surface_layout layout;
    uint32_t written = 0, found = 0;

    canvas->draw.depth = (struct depth_state){
        {.width = 21, .height = 11, .depth = 3, .element_bytes = 4, .tiling = TILING_DEPTH_2D},
        DEPTH_FLOAT32,
        .test = true,
        .write = true,
        .compare = COMPARE_ALWAYS};
    const struct target *target = &canvas->rig->gpu->options.target;
    REQUIRE(surface_lay_out(target, surface, &layout, &canvas->rig->error), "no layout");
    uint64_t start = 0;
    const float *depths = rig_memory(canvas->rig, layout.size + layout.alignment, &start);
    surface->address = align_up(start, layout.alignment) + 0x2500;
    REQUIRE(surface_lay_out(target, surface, &layout, &canvas->rig->error), "no layout");
    depths += (layout.address - start) / sizeof *depths;
    *surface = surface_level_view(target, surface, &layout, 0);
    surface->view_layer = 1;

    canvas_fill(canvas, 0.5f, red);
    for (uint32_t n = 0; n < layout.size / sizeof *depths; n++)
        written += depths[n] != 0;
    for (uint32_t n = 0; n < 21 * 11; n++)
        found += depths[surface_offset(&layout, 0, n % 21, n / 21, 1, 0) / sizeof *depths] == 0.5f;
    CHECK_EQUAL(written, 21 * 11);
    CHECK_EQUAL(found, 21 * 11);
    canvas_destroy(canvas);
}

TEST(depth_bias_has_a_constant_a_slope_and_a_clamp)
{
    struct canvas *canvas = canvas_create(8, 8);
    struct raster_state *raster = &canvas->draw.raster;
    const struct canvas_vertex ramp[] = {canvas_at(canvas, 0, 0, 0.25f, 1),
                                         canvas_at(canvas, 0, 8, 0.25f, 1),
                                         canvas_at(canvas, 8, 0, 0.75f, 1)};

    canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_ALWAYS;
    raster->bias_slope = 2;
    raster->bias_constant = 1024;
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, ramp, 3);
    CHECK_NEAR(canvas->depths[0], 0.28125 + 2 / 16. + 1024 * 0x1p-24, 0);
    raster->bias_clamp = 0.0625f;
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, ramp, 3);
    CHECK_NEAR(canvas->depths[0], 0.28125 + 0.0625, 0);
    canvas_destroy(canvas);
}

TEST(each_stencil_operation_gives_its_value)
{
    static const uint8_t before[] = {0, 0x35, 0xff};
    static const uint8_t after[][3] = {
        [STENCIL_KEEP] = {0, 0x35, 0xff},
        [STENCIL_ZERO] = {0, 0, 0},
        [STENCIL_ONES] = {0xff, 0xff, 0xff},
        [STENCIL_REPLACE] = {7, 7, 7},
        [STENCIL_REPLACE_WITH_OPERAND] = {1, 1, 1},
        [STENCIL_INCREMENT_CLAMP] = {1, 0x36, 0xff},
        [STENCIL_DECREMENT_CLAMP] = {0, 0x34, 0xfe},
        [STENCIL_INVERT] = {0xff, 0xca, 0},
        [STENCIL_INCREMENT_WRAP] = {1, 0x36, 0},
        [STENCIL_DECREMENT_WRAP] = {0xff, 0x34, 0xfe},
        [STENCIL_AND] = {0, 1, 1},
        [STENCIL_OR] = {1, 0x35, 0xff},
        [STENCIL_XOR] = {1, 0x34, 0xfe},
        [STENCIL_NAND] = {0xff, 0xfe, 0xfe},
        [STENCIL_NOR] = {0xfe, 0xca, 0},
        [STENCIL_XNOR] = {0xfe, 0xcb, 1},
    };
    struct canvas *canvas = canvas_create(3, 1);

    canvas->draw.stencil.test = true;
    for (enum stencil_op op = 0; op < COUNT_OF(after); op++) {
        memcpy(canvas->stencils, before, sizeof before);
        canvas->draw.stencil.front = (struct stencil_face){
            .pass = op, .compare = COMPARE_ALWAYS, .write_mask = 0xff, .reference = 7};
        canvas_fill(canvas, 0, red);
        CHECK(!memcmp(canvas->stencils, after[op], sizeof before), "operation %d", op);
    }
    canvas_destroy(canvas);
}

TEST(stencil_tells_apart_its_three_outcomes_and_two_faces)
{
    struct canvas *canvas = canvas_create(3, 1);

    memcpy(canvas->stencils, (uint8_t[]){0x84, 0x82, 0x82}, 3);
    canvas->depths[1] = 0;
    canvas->draw.stencil.test = canvas->draw.depth.test = canvas->draw.raster.front_is_clockwise =
        true;
    canvas->draw.depth.compare = COMPARE_LESS;
    canvas->draw.stencil.back = (struct stencil_face){.fail = STENCIL_ZERO,
                                                      .depth_fail = STENCIL_INVERT,
                                                      .pass = STENCIL_INCREMENT_WRAP,
                                                      .compare = COMPARE_GREATER,
                                                      .compare_mask = 0x0f,
                                                      .write_mask = 0x3f,
                                                      .reference = 0x13};
    canvas_fill(canvas, 0.5f, red);
    CHECK_STRING(canvas_picture(canvas), "..1 ");
    CHECK(!memcmp(canvas->stencils, (uint8_t[]){0x80, 0xbd, 0x83}, 3), "stencil values");
    canvas_destroy(canvas);
}

TEST(discarded_pixels_keep_their_depth_unless_tests_are_early)
{
    struct canvas *canvas = canvas_create(2, 1);

    canvas->draw.pixel.discards = canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_LESS;
    canvas_pixel_shader(canvas, INTERPOLATE_COLOR "exp mrt0 v2, v3, v4, v5; s_mov_b64 exec, 2;"
                                                  "exp null off, off, off, off done vm");
    canvas_fill(canvas, 0.5f, red);
    CHECK_STRING(canvas_picture(canvas), ".1 ");
    CHECK(canvas->depths[0] == 1 && canvas->depths[1] == 0.5f, "late depths");
    canvas->draw.pixel.early_tests = true;
    canvas_fill(canvas, 0.25f, red);
    CHECK_STRING(canvas_picture(canvas), ".1 ");
    CHECK_NEAR(canvas->depths[0], 0.25, 0);
    canvas_destroy(canvas);
}

TEST(a_shader_can_export_depth_stencil_and_coverage)
{
    struct canvas *canvas = canvas_create(2, 1);
    struct draw_call *draw = &canvas->draw;

    draw->pixel = (struct pixel_interface){1 << PIXEL_POSITION_FIXED, .writes_depth = true,
                                           .writes_stencil = true, .writes_sample_mask = true};
    draw->depth.test = draw->depth.write = draw->stencil.test = true;
    draw->depth.compare = COMPARE_LESS;
    draw->stencil.front = (struct stencil_face){
        .pass = STENCIL_REPLACE, .compare = COMPARE_ALWAYS, .write_mask = 0xff};
    canvas_pixel_shader(canvas,
                        "v_mov_b32 v1, 0.5; v_mov_b32 v2, 42; exp mrtz v1, v2, v0, off done vm");
    canvas_fill(canvas, 1, red);
    CHECK(canvas->depths[0] == 1 && canvas->depths[1] == 0.5f, "depths");
    CHECK(canvas->stencils[0] == 0 && canvas->stencils[1] == 42, "stencil values");
    canvas_destroy(canvas);
}

TEST(without_a_pixel_shader_only_depth_is_drawn)
{
    struct canvas *canvas = canvas_create(70, 2);
    const uint64_t code = canvas->draw.pixel_shader.entry;

    canvas->draw.pixel_shader.entry = 0;
    canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_LESS;
    canvas_fill(canvas, 0.5f, red);
    CHECK(canvas->depths[0] == 0.5f && canvas->depths[139] == 0.5f, "depths");
    CHECK_NEAR(canvas->colors[0][0], 0, 0);
    canvas->draw.pixel_shader.entry = code;
    canvas_destroy(canvas);
}

static void blend_once(struct canvas *canvas, struct blend_equation equation)
{
    struct color_target *target = canvas->draw.colors;

    target->blend = true;
    target->color = target->alpha = equation;
    memcpy(canvas->colors[0], (float[]){0.125f, 0, 0, 0.625f}, sizeof(float[4]));
    canvas_fill(canvas, 0, (float[]){0.5f, 0, 0, 0.75f});
}

TEST(each_blend_factor_and_operation_follows_its_table_row)
{
    /* The factors for red and for alpha. The second source is 2 and 4. */
    static const float factors[][2] = {
        [BLEND_ZERO] = {0, 0},
        [BLEND_ONE] = {1, 1},
        [BLEND_SRC_COLOR] = {0.5f, 0.75f},
        [BLEND_ONE_MINUS_SRC_COLOR] = {0.5f, 0.25f},
        [BLEND_DST_COLOR] = {0.125f, 0.625f},
        [BLEND_ONE_MINUS_DST_COLOR] = {0.875f, 0.375f},
        [BLEND_SRC_ALPHA] = {0.75f, 0.75f},
        [BLEND_ONE_MINUS_SRC_ALPHA] = {0.25f, 0.25f},
        [BLEND_DST_ALPHA] = {0.625f, 0.625f},
        [BLEND_ONE_MINUS_DST_ALPHA] = {0.375f, 0.375f},
        [BLEND_CONSTANT_COLOR] = {3, 5},
        [BLEND_ONE_MINUS_CONSTANT_COLOR] = {-2, -4},
        [BLEND_CONSTANT_ALPHA] = {5, 5},
        [BLEND_ONE_MINUS_CONSTANT_ALPHA] = {-4, -4},
        [BLEND_SRC_ALPHA_SATURATE] = {0.375f, 1},
        [BLEND_SRC1_COLOR] = {2, 4},
        [BLEND_ONE_MINUS_SRC1_COLOR] = {-1, -3},
        [BLEND_SRC1_ALPHA] = {4, 4},
        [BLEND_ONE_MINUS_SRC1_ALPHA] = {-3, -3},
    };
    static const float results[] = {[BLEND_ADD] = 0.5f + 0.25f,
                                    [BLEND_SUBTRACT] = 0.5f - 0.25f,
                                    [BLEND_REVERSE_SUBTRACT] = 0.25f - 0.5f,
                                    [BLEND_MIN] = 0.125f,
                                    [BLEND_MAX] = 0.5f};
    struct canvas *canvas = canvas_create(1, 1);

    memcpy(canvas->draw.blend_constant, (float[]){3, 0, 0, 5}, sizeof(float[4]));
    canvas_pixel_shader(canvas, INTERPOLATE_COLOR "v_mov_b32 v6, 2.0; v_mov_b32 v7, 4.0;"
                                                  "exp mrt1 v6, v6, v6, v7;" EXPORT_COLOR);
    for (enum blend_factor factor = 0; factor < COUNT_OF(factors); factor++) {
        if (factor > BLEND_SRC_ALPHA_SATURATE && factor < BLEND_CONSTANT_COLOR)
            continue;
        blend_once(canvas, (struct blend_equation){factor, BLEND_ZERO});
        check_color(canvas, (float[]){0.5f * factors[factor][0], 0, 0, 0.75f * factors[factor][1]});
    }
    for (enum blend_op op = 0; op < COUNT_OF(results); op++) {
        blend_once(canvas, (struct blend_equation){BLEND_ONE, BLEND_SRC1_COLOR, op});
        CHECK_NEAR(canvas->colors[0][0], results[op], 0);
    }
    canvas_destroy(canvas);
}

TEST(export_formats_unpack_their_halves)
{
    static const struct {
        enum export_format format;
        enum number_format number;
        uint32_t wanted[4];
    } cases[] = {
        {EXPORT_FORMAT_FP16, NFMT_FLOAT, {0x3f800000, 0x80000000, 0x33800000, 0xffffe000}},
        {EXPORT_FORMAT_UNORM16, NFMT_FLOAT, {0x3e7000f0, 0x3f000080, 0x37800080, 0x3f800000}},
        {EXPORT_FORMAT_SNORM16, NFMT_FLOAT, {0x3ef001e0, 0xbf800000, 0x38000100, 0xb8000100}},
        {EXPORT_FORMAT_UINT16, NFMT_UINT, {0x3c00, 0x8000, 1, 0xffff}},
        {EXPORT_FORMAT_SINT16, NFMT_SINT, {0x3c00, 0xffff8000, 1, 0xffffffff}},
        {EXPORT_FORMAT_32_R, NFMT_UINT, {0x80003c00, 0, 0, 1}},
        {EXPORT_FORMAT_32_GR, NFMT_UINT, {0x80003c00, 0xffff0001, 0, 1}},
        {EXPORT_FORMAT_32_AR, NFMT_UINT, {0x80003c00, 0, 0, 0xffff0001}},
    };
    struct canvas *canvas = canvas_create(1, 1);

    for (uint32_t n = 0; n < COUNT_OF(cases); n++) {
        bool packed = cases[n].format >= EXPORT_FORMAT_FP16;
        canvas_pixel_shader(
            canvas,
            arena_printf(test_arena(),
                         "v_mov_b32 v2, 0x80003c00; v_mov_b32 v3, 0xffff0001; exp mrt0 %s",
                         packed ? "v2, v2, v3, v3 done compr vm" : "v2, v3, v2, v3 done vm"));
        canvas->draw.pixel.color_formats[0] = cases[n].format;
        canvas->draw.colors[0].format.number = cases[n].number;
        canvas_fill(canvas, 0, red);
        for (uint32_t c = 0; c < 4; c++)
            CHECK_EQUAL(f32_bits(canvas->colors[0][c]), cases[n].wanted[c]);
    }
    canvas_destroy(canvas);
}

TEST(several_targets_take_their_own_formats_and_masks)
{
    struct canvas *canvas = canvas_create(3, 3);
    struct color_target *targets = canvas->draw.colors;

    targets[2] = (struct color_target){.format = {DFMT_8_8_8_8, NFMT_UNORM},
                                       .select = {SELECT_Z, SELECT_Y, SELECT_X, SELECT_W},
                                       .write_mask = 0xd};
    targets[5] = (struct color_target){
        .format = {DFMT_8_8_8_8, NFMT_SRGB}, .select = SELECT_XYZW, .write_mask = 0xf};
    targets[7] = (struct color_target){.format = {DFMT_16_16, NFMT_FLOAT},
                                       .select = {SELECT_X, SELECT_Y, SELECT_ZERO, SELECT_ONE},
                                       .write_mask = 0x2};
    uint32_t *bgra = canvas_surface(canvas, 4, &targets[2].surface);
    const uint32_t *srgb = canvas_surface(canvas, 4, &targets[5].surface);
    uint32_t *halves = canvas_surface(canvas, 4, &targets[7].surface);
    memset(bgra, 0x11, sizeof(uint32_t[9]));
    memset(halves, 0x22, sizeof(uint32_t[9]));
    canvas_pixel_shader(canvas,
                        INTERPOLATE_COLOR "exp mrt2 v2, v3, v4, v5; exp mrt5 v2, v3, v4, v5;"
                                          "exp mrt7 v2, v3, v4, v5 done vm");
    canvas_fill(canvas, 0, (float[]){2, 0.5f, -1, 0.5f});
    for (uint32_t n = 0; n < 9; n++) {
        CHECK_EQUAL(bgra[n], 0x80ff1100);
        CHECK_EQUAL(srgb[n], 0x8000bcff);
        CHECK_EQUAL(halves[n], 0x38002222);
    }
    check_color(canvas, (float[]){0, 0, 0, 0});
    canvas_destroy(canvas);
}

TEST(blending_into_unorm_clamps_its_inputs_and_reads_a_missing_alpha_as_one)
{
    struct canvas *canvas = canvas_create(3, 3);
    struct color_target *target = canvas->draw.colors;

    *target = (struct color_target){.format = {DFMT_8_8, NFMT_UNORM},
                                    .select = {SELECT_X, SELECT_Y, SELECT_ZERO, SELECT_ONE},
                                    .write_mask = 0xf,
                                    .blend = true,
                                    .color = {BLEND_SRC_ALPHA, BLEND_DST_ALPHA}};
    uint16_t *pixels = canvas_surface(canvas, 2, &target->surface);
    memset(pixels, 0x33, sizeof(uint16_t[9]));
    canvas_fill(canvas, 0, (float[]){7, -3, 0, 0.2f});
    for (uint32_t n = 0; n < 9; n++)
        CHECK_EQUAL(pixels[n], 0x3366);
    canvas_destroy(canvas);
}

/* Mesa's shaders clamp for such targets on gfx6, and on gfx7 but for Hawaii. */
TEST(integer_exports_wrap_in_a_narrower_target_on_the_first_chips)
{
    for (uint32_t wraps = 0; wraps < 2; wraps++) {
        struct canvas *canvas = canvas_create_with(1, 1, wraps ? "bonaire" : "hawaii",
                                                   (struct gpu_options){.fast = true});
        struct color_target *target = canvas->draw.colors;
        *target = (struct color_target){.format = {DFMT_8, NFMT_UINT},
                                        .select = {SELECT_X, SELECT_ZERO, SELECT_ZERO, SELECT_ONE},
                                        .write_mask = 0xf};
        const uint8_t *pixel = canvas_surface(canvas, 1, &target->surface);
        canvas_pixel_shader(canvas, "v_mov_b32 v2, 0x107; exp mrt0 v2, v2, v2, v2 done compr vm");
        canvas_draw_with(canvas, PRIMITIVE_TRIANGLE_LIST,
                         (struct canvas_vertex[]){canvas_at(canvas, 0, 0, 0, 0),
                                                  canvas_at(canvas, 0, 4, 0, 0),
                                                  canvas_at(canvas, 4, 0, 0, 0)},
                         3, SET({REG_SPI_SHADER_COL_FORMAT, 7})); /* UINT16_ABGR */
        CHECK_EQUAL(*pixel, wraps ? 7 : 255);
        canvas_destroy(canvas);
    }
}

TEST(primitives_that_overlap_within_a_wave_blend_in_order)
{
    struct canvas *canvas = canvas_create(2, 2);
    struct canvas_vertex points[6];

    for (uint32_t n = 0; n < COUNT_OF(points); n++)
        points[n] = canvas_at(canvas, n % 3 ? 0.5f : 1.5f, 0.5f, 0, (float)n + 1);
    canvas_accumulate(canvas);
    canvas->draw.colors[0].color.destination = BLEND_CONSTANT_COLOR;
    canvas->draw.blend_constant[0] = 10;
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, COUNT_OF(points));
    CHECK_NEAR(canvas->colors[0][0], 2356, 0);
    CHECK_NEAR(canvas->colors[1][0], 14, 0);
    canvas_destroy(canvas);
}
