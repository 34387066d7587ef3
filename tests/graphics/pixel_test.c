/* What pixel waves are given, and that neither engine nor threads change the picture. */
#include <fenv.h>

#include "sim/graphics/lane_pixel.h"
#include "tests/graphics/canvas.h"
#include "util/random.h"

TEST(the_rectangle_has_a_coordinate_and_can_be_drawn_in_parts)
{
    struct canvas *canvas = canvas_create(131, 67);
    size_t size = sizeof *canvas->colors * 131 * 67;

    canvas_submit(canvas);
    for (uint32_t n = 0; n < 67; n += 3) {
        const float *pixel = canvas_pixel(canvas, 130 - n, n);
        CHECK_NEAR(pixel[0], (130.5 - n) / 131, 0x1p-23);
        CHECK_NEAR(pixel[1], (n + 0.5) / 67, 0x1p-23);
        CHECK(pixel[2] == 0 && pixel[3] == 1, "z and w");
    }
    const void *whole = arena_copy(test_arena(), canvas->colors, size);
    canvas_clear(canvas);
    for (int32_t top = 0; top < 67; top += 7) {
        canvas->draw.raster.scissor = (struct rectangle){0, top, 131, MIN(top + 7, 67)};
        canvas_submit(canvas);
    }
    CHECK(!memcmp(whole, canvas->colors, size), "the parts differ from the whole");
    canvas_destroy(canvas);
}

/* At pixel (1, 2) of 8x8 the screen's weights are 1/2, 5/16 and 3/16. */
static void draw_perspective_triangle(struct canvas *canvas)
{
    const struct canvas_vertex vertices[] = {
        {{-1, -1, 0, 1}, {10}}, {{-2, 2, 1, 2}, {20}}, {{4, -4, 4, 4}, {40}}};

    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, vertices, 3);
}

TEST(every_input_arrives_in_its_register)
{
    const double i_over_w = 5 / 16. / 2, j_over_w = 3 / 16. / 4,
                 inverse_w = 0.5 + i_over_w + j_over_w;
    const double i = i_over_w / inverse_w, j = j_over_w / inverse_w;
    /* In the order of the bits of SPI_PS_INPUT_ENA. */
    const double wanted[] = {i,       j,        i,        j,         i,
                             j,       i_over_w, j_over_w, inverse_w, 5 / 16.,
                             3 / 16., 5 / 16.,  3 / 16.,  5 / 16.,   3 / 16.,
                             0,       1.5,      2.5,      11 / 32.,  1 / inverse_w,
                             1};
    const uint32_t integers[] = {2 /* a triangle */, 1, 0x00020001};
    struct canvas *canvas = canvas_create(8, 8);

    canvas->draw.pixel.input_enable = canvas->draw.pixel.input_address = 0xffff;
    for (uint32_t n = 0; n < COUNT_OF(wanted) + COUNT_OF(integers); n++) {
        canvas_pixel_shader(canvas,
                            arena_printf(test_arena(), "exp mrt0 v%u, off, off, off done vm", n));
        draw_perspective_triangle(canvas);
        if (n < COUNT_OF(wanted))
            CHECK_NEAR(canvas_pixel(canvas, 1, 2)[0], wanted[n], 1e-6);
        else
            CHECK_EQUAL(f32_bits(canvas_pixel(canvas, 1, 2)[0]), integers[n - COUNT_OF(wanted)]);
    }
    canvas_destroy(canvas);
}

TEST(input_address_lays_out_what_input_enable_loads)
{
    struct canvas *canvas = canvas_create(8, 8);

    canvas->draw.pixel.input_enable = 1 << PIXEL_PERSP_CENTER | 1 << PIXEL_POSITION_Y;
    canvas->draw.pixel.input_address = canvas->draw.pixel.input_enable | 1 << PIXEL_POSITION_X;
    canvas_pixel_shader(canvas, "exp mrt0 v2, v3, off, off done vm");
    draw_perspective_triangle(canvas);
    CHECK_NEAR(canvas_pixel(canvas, 1, 2)[0], 0, 0);
    CHECK_NEAR(canvas_pixel(canvas, 1, 2)[1], 2.5, 0);
    canvas_destroy(canvas);
}

TEST(attributes_are_interpolated_in_perspective)
{
    struct canvas *canvas = canvas_create(8, 8);

    draw_perspective_triangle(canvas);
    CHECK_NEAR(canvas_pixel(canvas, 1, 2)[0],
               (10 / 2. + 20 * 5 / 32. + 40 * 3 / 64.) / (1 / 2. + 5 / 32. + 3 / 64.), 1e-5);
    canvas_destroy(canvas);
}

TEST(helper_lanes_give_derivatives_and_write_nothing)
{
    struct canvas *canvas = canvas_create(4, 2);
    const struct canvas_vertex sliver[] = {canvas_at(canvas, 0, 0, 0, 0),
                                           canvas_at(canvas, 1.5f, 0, 0, 6),
                                           canvas_at(canvas, 0, 1.5f, 0, 0)};

    canvas_pixel_shader(canvas,
                        "s_mov_b64 s[2:3], exec; s_wqm_b64 exec, exec;" INTERPOLATE_COLOR
                        "v_sub_f32 v2, v2, v2 quad_perm:[1,1,1,1] row_mask:0xf bank_mask:0xf;"
                        "s_bcnt1_i32_b64 s2, s[2:3]; v_cvt_f32_u32 v3, s2;" EXPORT_COLOR);
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, sliver, 3);
    CHECK_STRING(canvas_picture(canvas), "4... .... ");
    CHECK_NEAR(canvas_pixel(canvas, 0, 0)[1], 1, 0); /* the lanes that started active */
    canvas_destroy(canvas);
}

TEST(sixteen_primitives_share_a_wave)
{
    struct canvas *canvas = canvas_create(8, 2);
    struct canvas_vertex points[16];

    for (uint32_t n = 0; n < 16; n++)
        points[n] =
            canvas_at(canvas, (float)(n % 8) + 0.5f, n < 8 ? 0.5f : 1.5f, 0, (float)(n % 9 + 1));
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, 16);
    CHECK_STRING(canvas_picture(canvas), "12345678 91234567 ");
    CHECK_EQUAL(canvas->rig->gpu->counts.waves, 1 + 1);

    canvas->draw.attributes[1] = 1 | SPI_PS_INPUT_CNTL_FLAT_SHADE;
    canvas->draw.needs_primitive_id = true;
    canvas->draw.attribute_count = 2;
    canvas_pixel_shader(canvas, "s_mov_b32 m0, s0; v_interp_mov_f32 v2, p0, attr1.x;"
                                "v_cvt_f32_u32 v2, v2;" EXPORT_COLOR);
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, 16);
    CHECK_STRING(canvas_picture(canvas), ".1234567 89###### ");
    canvas_destroy(canvas);
}

struct watcher {
    uint32_t covered, helpers, vertex_runs;
};

/* Looks at each pixel wave in place of running it. */
static bool watch_lanes(void *context, struct gpu *gpu, const struct workload *workload,
                        struct error *error)
{
    struct watcher *watcher = context;

    if (workload->shader->stage == HW_VS) {
        watcher->vertex_runs++;
        return gpu_run_engine(gpu, workload, error);
    }
    struct group *group = group_create(test_arena(), gpu, workload, 0, error);
    struct stream stream = {.data = arena_alloc(test_arena(), workload->stream_bytes)};
    for (; workload->next_group(workload->context, &stream, group); stream.groups_started++) {
        struct lane_pixel pixel;
        for (uint32_t lane = 0; lane < WAVE_LANES && draw_lane_pixel(group->waves, lane, &pixel);
             lane++) {
            CHECK_EQUAL(pixel.y << 16 | pixel.x, group->waves->vgpr[0][lane]);
            CHECK_EQUAL(pixel.helper, pixel.x + pixel.y >= 7);
            watcher->helpers += pixel.helper;
            watcher->covered += !pixel.helper;
        }
    }
    return true;
}

TEST(an_executor_can_stand_in_and_ask_for_a_lanes_pixel)
{
    struct canvas *canvas = canvas_create(8, 8);
    struct watcher watcher = {0};

    canvas->draw.pixel.input_enable = canvas->draw.pixel.input_address = 1 << PIXEL_POSITION_FIXED;
    canvas->rig->gpu->options.executor = (struct executor){watch_lanes, &watcher};
    draw_perspective_triangle(canvas);
    CHECK_EQUAL(watcher.vertex_runs, 1);
    CHECK_EQUAL(watcher.covered, 7 * 8 / 2);
    CHECK_EQUAL(watcher.helpers, 4 * 3);
    canvas_destroy(canvas);
}

/* Overlapping, clipped triangles, whose blend and late depth test both depend on order. */
static const void *draw_pile(const char *chip, struct gpu_options options, int host_rounding)
{
    struct canvas *canvas = canvas_create_with(150, 100, chip, options);
    struct canvas_vertex vertices[3 * 40] = {0};
    struct random random = {1};

    for (uint32_t n = 0; n < COUNT_OF(vertices); n++) {
        for (uint32_t c = 0; c < 4; c++) {
            vertices[n].color[c] = (float)random_below(&random, 1000) / 1000;
            vertices[n].position[c] =
                (float)random_below(&random, 1000) / 400 - (c < 2 ? 1.25f : 0.2f);
        }
    }
    canvas_accumulate(canvas);
    canvas->draw.colors[0].color.destination = BLEND_SRC_ALPHA;
    canvas->draw.pixel.discards = canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_LESS;
    fesetround(host_rounding);
    /* After a short draw, the next starts on one thread. */
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, vertices, 3);
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, vertices + 3, COUNT_OF(vertices) - 3);
    fesetround(FE_TONEAREST);
    CHECK(canvas_pixel(canvas, 75, 50)[0] > 0, "nothing was drawn");

    const void *picture =
        arena_copy(test_arena(), canvas->colors, sizeof *canvas->colors * 150 * 100);
    canvas_destroy(canvas);
    return picture;
}

TEST(engines_threads_and_host_paths_give_the_same_bits)
{
    const size_t size = sizeof(float[4]) * 150 * 100;
    const void *wanted =
        draw_pile("fiji", (struct gpu_options){.fast = true, .threads = 1}, FE_TONEAREST);

    for (enum host_path path = HOST_PORTABLE; path < HOST_PATH_COUNT; path++) {
        struct gpu_options options = {.fast = true, .threads = 3, .host_path = path};
        if (host_path_usable(path))
            CHECK(!memcmp(wanted, draw_pile("fiji", options, FE_UPWARD), size), "%s",
                  host_path_name(path));
    }
    CHECK(!memcmp(wanted, draw_pile("tahiti", (struct gpu_options){0}, FE_TONEAREST), size),
          "accurate gfx6");
    CHECK(!memcmp(wanted, draw_pile("vega10", (struct gpu_options){0}, FE_TONEAREST), size),
          "accurate gfx9");
}

static void check_refusal(struct canvas *canvas, struct draw_call draw, enum status status,
                          const char *cause)
{
    CHECK(!submit_draw(canvas->rig->submitter, &draw, &canvas->rig->error), "%s was accepted",
          cause);
    CHECK_EQUAL(canvas->rig->error.status, status);
    CHECK_CONTAINS(canvas->rig->error.message, cause);
}

TEST(bad_state_is_refused_with_its_cause)
{
    struct canvas *canvas = canvas_create(8, 8);

    draw_perspective_triangle(canvas);
    struct draw_call draw = canvas->draw;
    draw.colors[0].surface.address += BASE_ALIGNMENT;
    check_refusal(canvas, draw, STATUS_FAULT, "colour target does not hold");
    draw = canvas->draw;
    draw.colors[0].format.data = 35;
    check_refusal(canvas, draw, STATUS_UNSUPPORTED, "data format 35");
    draw = canvas->draw;
    draw.geometry.index_bytes = 2;
    check_refusal(canvas, draw, STATUS_FAULT, "index buffer");
    draw = canvas->draw;
    draw.raster.scissor.right = MAX_IMAGE_SIZE + 1;
    check_refusal(canvas, draw, STATUS_BAD_INPUT, "limit of 16384");
    canvas_destroy(canvas);
}
