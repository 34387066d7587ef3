/* Multisampled draws. Expected values follow Vulkan's "Multisampling", with its standard sample
 * locations, and OpenGL's "Multisample Fragment Operations". */
#include "tests/graphics/canvas.h"
#include "util/random.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE, MOST_REGISTERS = 48 };

/* In sixteenths of a pixel from its corner, for 2, 4 and 8 samples. */
static const uint8_t standard_locations[4][8][2] = {
    {{8, 8}},
    {{12, 12}, {4, 4}},
    {{6, 2}, {14, 6}, {2, 10}, {10, 14}},
    {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}},
};

struct plane {
    struct surface_layout layout;
    uint8_t *bytes;
};

/* A target of one float for each sample, with depth, on fiji. */
struct target_set {
    struct canvas *canvas;
    uint32_t samples_log2, fragments_log2, depth_log2;
    struct plane color, depth, fmask;
    uint64_t cmask_address;
    uint8_t *cmask;
    bool has_fmask;
};

static struct surface make_plane(struct canvas *canvas, struct plane *plane, uint32_t bytes,
                                 uint32_t samples_log2, uint8_t tiling)
{
    const struct target *target = &canvas->rig->gpu->options.target;
    struct surface surface = {
        0, SIDE, SIDE, 1, .element_bytes = bytes, .samples_log2 = samples_log2, .tiling = tiling};

    REQUIRE(surface_lay_out(target, &surface, &plane->layout, &canvas->rig->error), "no layout");
    plane->bytes = rig_memory(canvas->rig, plane->layout.size, &surface.address);
    plane->layout.address = surface.address;
    return surface_level_view(target, &surface, &plane->layout, 0);
}

static float *element(const struct plane *plane, uint32_t x, uint32_t y, uint32_t sample)
{
    return (float *)(plane->bytes + surface_offset(&plane->layout, 0, x, y, 0, sample));
}

static struct target_set *create_eqaa(uint32_t samples_log2, uint32_t fragments_log2,
                                      uint32_t depth_log2, uint32_t fmask_bytes)
{
    struct target_set *set = arena_new(test_arena(), struct target_set);
    struct canvas *canvas = canvas_create(SIDE, SIDE);

    *set = (struct target_set){canvas, samples_log2, fragments_log2, depth_log2,
                               .has_fmask = fmask_bytes};
    canvas->draw.colors[0].format = (struct element_format){DFMT_32, NFMT_FLOAT};
    color_swap_select(DFMT_32, SWAP_STANDARD, canvas->draw.colors[0].select);
    canvas->draw.colors[0].surface =
        make_plane(canvas, &set->color, 4, fragments_log2, TILING_THIN_1D);
    canvas->draw.depth.surface = make_plane(canvas, &set->depth, 4, depth_log2, TILING_DEPTH_1D);
    make_plane(canvas, &set->fmask, MAX(fmask_bytes, 1), 0, TILING_THIN_1D);
    set->cmask = rig_memory(canvas->rig, 4096, &set->cmask_address);
    memset(set->cmask, 0xff, 4096);
    for (uint32_t n = 0; n < (uint32_t)PIXELS << depth_log2; n++)
        ((float *)set->depth.bytes)[n] = 1;
    return set;
}

static struct target_set *create(uint32_t samples_log2)
{
    return create_eqaa(samples_log2, samples_log2, samples_log2, 0);
}

static uint32_t add_locations(struct register_value *values, uint32_t samples_log2)
{
    uint32_t words[2] = {0}, count = 0;

    for (uint32_t n = 0; n < 2U << samples_log2; n++)
        words[n / 8] |= ((standard_locations[samples_log2][n / 2][n % 2] - 8U) & 0xf) << n % 8 * 4;
    for (uint32_t n = 0; n < 8; n++)
        values[count++] =
            (struct register_value){REG_PA_SC_AA_SAMPLE_LOCS + n / 2 * 4 + n % 2, words[n % 2]};
    return count;
}

static uint32_t eqaa_of(uint32_t samples_log2)
{
    return field_put(samples_log2, DB_EQAA_PS_ITER_SAMPLES) |
           field_put(samples_log2, DB_EQAA_MASK_EXPORT_NUM_SAMPLES) |
           field_put(samples_log2, DB_EQAA_ALPHA_TO_MASK_NUM_SAMPLES);
}

static uint32_t color_info(const struct target_set *set)
{
    return field_put(DFMT_32, CB_COLOR_INFO_FORMAT) |
           field_put(NFMT_FLOAT, CB_COLOR_INFO_NUMBER_TYPE) |
           field_put(set->has_fmask, CB_COLOR_INFO_COMPRESSION);
}

/* The registers are as Mesa sets them, and then as `changes` say. */
static void draw(const struct target_set *set, enum primitive_type type,
                 const struct canvas_vertex *vertices, uint32_t count,
                 const struct register_value *changes)
{
    const uint32_t samples = set->samples_log2;
    struct register_value values[MOST_REGISTERS] = {
        {REG_PA_SC_AA_CONFIG, samples | field_put(samples, PA_SC_AA_CONFIG_MSAA_EXPOSED_SAMPLES)},
        {REG_PA_SC_MODE_CNTL_0, PA_SC_MODE_CNTL_0_MSAA_ENABLE},
        {REG_PA_SC_CENTROID_PRIORITY, 0x76543210},
        {REG_DB_EQAA, eqaa_of(samples)},
        {REG_DB_Z_INFO, DEPTH_FLOAT32 | field_put(set->depth_log2, DB_Z_INFO_NUM_SAMPLES)},
        {REG_SPI_SHADER_COL_FORMAT, EXPORT_FORMAT_32_ABGR},
        {REG_CB_COLOR_INFO, color_info(set)},
        {REG_CB_COLOR_ATTRIB, TILING_THIN_1D |
                                  field_put(TILING_THIN_1D, CB_COLOR_ATTRIB_FMASK_TILE_MODE_INDEX) |
                                  field_put(samples, CB_COLOR_ATTRIB_NUM_SAMPLES) |
                                  field_put(set->fragments_log2, CB_COLOR_ATTRIB_NUM_FRAGMENTS)},
        {REG_CB_COLOR_PITCH,
         field_put(set->color.layout.pitch / 8 - 1, CB_COLOR_PITCH_TILE_MAX) |
             field_put(set->fmask.layout.pitch / 8 - 1, CB_COLOR_PITCH_FMASK_TILE_MAX)},
        {REG_CB_COLOR_FMASK_SLICE, set->fmask.layout.pitch / 8 - 1},
        {REG_CB_COLOR_FMASK, (uint32_t)(set->fmask.layout.address >> 8)},
        {REG_CB_COLOR_CMASK, (uint32_t)(set->cmask_address >> 8)},
    };
    struct register_value *next = values;

    while (next->id)
        next++;
    next += add_locations(next, samples);
    while (changes && changes->id)
        *next++ = *changes++;
    canvas_draw_with(set->canvas, type, vertices, count, values);
}

/* Covers everything left of x. Red and alpha are `value`. */
static void draw_band(const struct target_set *set, float x, float z, float value,
                      const struct register_value *changes)
{
    struct canvas_vertex corners[3];

    for (uint32_t n = 0; n < 3; n++) {
        corners[n] = canvas_at(set->canvas, n < 2 ? 0 : x, n % 2 ? SIDE : 0, z, value);
        corners[n].color[3] = value;
    }
    draw(set, PRIMITIVE_RECTANGLE_LIST, corners, 3, changes);
}

/* Covers the same, with x in red and x / 8 as depth. */
static void draw_ramp(const struct target_set *set, float x, const struct register_value *changes)
{
    struct canvas_vertex corners[3];

    for (uint32_t n = 0; n < 3; n++) {
        const float at = n < 2 ? 0 : x;
        corners[n] = canvas_at(set->canvas, at, n % 2 ? SIDE : 0, at / SIDE, at);
    }
    draw(set, PRIMITIVE_RECTANGLE_LIST, corners, 3, changes);
}

/* The fragments of a pixel, times `scale`. */
static const char *fragments(const struct plane *plane, uint32_t count, uint32_t x, uint32_t y,
                             float scale)
{
    const char *text = "";

    for (uint32_t n = 0; n < count; n++)
        text = arena_printf(test_arena(), "%s%s%ld", text, n ? " " : "",
                            lrintf(scale * *element(plane, x, y, n)));
    return text;
}

#define COLORS(set, x, scale) fragments(&(set)->color, 1U << (set)->fragments_log2, x, 1, scale)

static void use_input(struct target_set *set, uint32_t inputs, const char *source)
{
    set->canvas->draw.pixel.input_enable = set->canvas->draw.pixel.input_address = inputs;
    canvas_pixel_shader(set->canvas, source);
}

static const struct register_value each_sample = {REG_PA_SC_MODE_CNTL_1,
                                                  PA_SC_MODE_CNTL_1_PS_ITER_SAMPLE};

/* Corners on the samples' own grid make many ties, which the top-left rule decides. */
static bool triangle_holds(int32_t corners[3][2], int32_t x, int32_t y)
{
    uint32_t sides[2] = {0};

    for (uint32_t n = 0; n < 3; n++) {
        const int32_t *from = corners[n], *to = corners[(n + 1) % 3];
        const double side =
            (to[0] - from[0]) * (y + 1e-7 - from[1]) - (to[1] - from[1]) * (x + 1e-3 - from[0]);
        sides[0] += side < 0;
        sides[1] += side > 0;
    }
    return sides[0] == 3 || sides[1] == 3;
}

TEST(triangles_cover_the_samples_inside_them)
{
    struct random random = {1};

    for (uint32_t round = 0; round < 60; round++) {
        struct target_set *set = create(1 + round % 3);
        struct canvas_vertex vertices[3];
        int32_t corners[3][2];
        uint32_t wrong = 0;
        for (uint32_t n = 0; n < 3; n++) {
            corners[n][0] = (int32_t)random_below(&random, 80) * 2 - 16 + (round % 3 == 2);
            corners[n][1] = (int32_t)random_below(&random, 80) * 2 - 16 + (round % 3 == 2);
            vertices[n] =
                canvas_at(set->canvas, (float)corners[n][0] / 16, (float)corners[n][1] / 16, 0, 1);
        }
        draw(set, PRIMITIVE_TRIANGLE_LIST, vertices, 3, NULL);
        for (uint32_t n = 0; n < (uint32_t)PIXELS << set->samples_log2; n++) {
            const uint32_t x = n % SIDE, y = n / SIDE % SIDE, sample = n / PIXELS;
            const uint8_t *at = standard_locations[set->samples_log2][sample];
            wrong += (*element(&set->color, x, y, sample) == 1) !=
                     triangle_holds(corners, (int32_t)(16 * x + at[0]), (int32_t)(16 * y + at[1]));
        }
        CHECK(!wrong, "round %u has %u wrong samples", round, wrong);
        canvas_destroy(set->canvas);
    }
}

TEST(each_pixel_of_a_quad_has_its_own_locations_and_mask)
{
    struct target_set *set = create(1);

    /* In odd rows and columns, the two samples change places. */
    draw_band(set, 1.5f, 0, 1,
              SET({REG_PA_SC_AA_SAMPLE_LOCS + 12, 0x44cc}, {REG_PA_SC_AA_MASK + 1, 0xffff0002}));
    CHECK_STRING(fragments(&set->color, 2, 1, 0, 1), "0 1");
    CHECK_STRING(COLORS(set, 1, 1), "1 0");
    CHECK_STRING(COLORS(set, 0, 1), "0 1");
    canvas_destroy(set->canvas);
}

TEST(with_multisampling_off_the_centre_decides_for_all)
{
    struct target_set *set = create(2);

    draw_band(set, 1.6f, 0, 1, SET({REG_PA_SC_AA_CONFIG, 0}));
    CHECK_STRING(COLORS(set, 1, 1), "1 1 1 1");
    draw_band(set, 1.4f, 0, 2, SET({REG_PA_SC_MODE_CNTL_0, 0}));
    CHECK_STRING(COLORS(set, 0, 1), "2 2 2 2");
    CHECK_STRING(COLORS(set, 1, 1), "1 1 1 1");
    canvas_destroy(set->canvas);
}

TEST(depth_is_each_samples_own)
{
    struct target_set *set = create(2);

    set->canvas->draw.depth.test = set->canvas->draw.depth.write = true;
    set->canvas->draw.depth.compare = COMPARE_LESS;
    draw_ramp(set, SIDE, NULL);
    CHECK_STRING(fragments(&set->depth, 4, 1, 1, 16 * SIDE), "22 30 18 26");
    draw_band(set, SIDE, 1.5f / SIDE, 7, NULL);
    CHECK_STRING(COLORS(set, 1, 2), "3 14 3 14");
    draw_band(set, SIDE, 1.25f / SIDE, 9, SET({REG_DB_SHADER_CONTROL, LATE_Z}));
    CHECK_STRING(COLORS(set, 1, 2), "18 18 3 18");
    canvas_destroy(set->canvas);
}

TEST(attributes_at_the_centre_the_centroid_and_the_sample)
{
    struct target_set *set = create(2);

    draw_ramp(set, 1.25f, NULL);
    CHECK_STRING(COLORS(set, 1, 16), "0 0 24 0");
    use_input(set, 1 << PIXEL_PERSP_CENTROID, INTERPOLATE_COLOR EXPORT_COLOR);
    draw_ramp(set, 1.5f, NULL);
    CHECK_STRING(COLORS(set, 0, 16), "8 8 8 8");
    CHECK_STRING(COLORS(set, 1, 16), "22 0 22 0");
    draw_ramp(set, 1.5f, SET({REG_PA_SC_CENTROID_PRIORITY, 0x0123}));
    CHECK_STRING(COLORS(set, 1, 16), "18 0 18 0");
    use_input(set, 1 << PIXEL_LINEAR_SAMPLE, INTERPOLATE_COLOR EXPORT_COLOR);
    draw_ramp(set, 2, SET(each_sample));
    CHECK_STRING(COLORS(set, 1, 16), "22 30 18 26");
    draw_ramp(set, 2, SET(each_sample, {REG_DB_EQAA, eqaa_of(1)}));
    CHECK_STRING(COLORS(set, 1, 16), "22 30 22 30");
    canvas_destroy(set->canvas);
}

TEST(the_shader_sees_its_sample_its_place_and_the_coverage)
{
    struct target_set *set = create(2);

    use_input(set, 1 << PIXEL_ANCILLARY,
              "v_bfe_u32 v0, v0, 8, 4; v_cvt_f32_u32 v2, v0; exp mrt0 v2, v2, v2, v2 done vm");
    draw_band(set, 2, 0, 0, SET(each_sample));
    CHECK_STRING(COLORS(set, 1, 1), "0 1 2 3");
    use_input(set, 1 << PIXEL_POSITION_Y, "exp mrt0 v0, v0, v0, v0 done vm");
    draw_band(set, 2, 0, 0, SET(each_sample, {REG_SPI_BARYC_CNTL, AT_SAMPLE << 16}));
    CHECK_STRING(COLORS(set, 1, 16), "18 22 26 30");
    draw_band(set, 2, 0, 0, SET({REG_SPI_BARYC_CNTL, AT_SAMPLE << 16}));
    CHECK_STRING(COLORS(set, 1, 16), "24 24 24 24");
    use_input(set, 1 << PIXEL_COVERAGE, "v_cvt_f32_u32 v2, v0; exp mrt0 v2, v2, v2, v2 done vm");
    draw_band(set, 1.75f, 0, 0, SET({REG_PA_SC_AA_MASK + 1, 0xfffeffff}));
    CHECK_STRING(COLORS(set, 1, 2), "3 3 24 24");
    canvas_destroy(set->canvas);
}

TEST(the_shader_exports_a_mask)
{
    struct target_set *set = create(3);

    set->canvas->draw.pixel.writes_sample_mask = true;
    canvas_pixel_shader(set->canvas, INTERPOLATE_COLOR
                        "v_mov_b32 v6, 0xa3; exp mrtz off, off, v6, off;" EXPORT_COLOR);
    draw_band(set, SIDE, 0, 1, NULL);
    CHECK_STRING(COLORS(set, 1, 1), "1 1 0 0 0 1 0 1");
    canvas_destroy(set->canvas);
}

static float total(const struct target_set *set)
{
    float sum = 0;

    for (uint32_t n = 0; n < (uint32_t)PIXELS << set->fragments_log2; n++)
        sum += *element(&set->color, n % SIDE, n / SIDE % SIDE, n / PIXELS);
    return sum;
}

/* With dither, a quad has four times as many steps. Hidden samples keep their depth. */
TEST(alpha_gives_its_share_of_the_samples)
{
    for (uint32_t round = 0; round < 4 * 5 * 2; round++) {
        struct target_set *set = create(round % 4);
        const float alpha = (float)(round / 4 % 5) / 4, count = (float)(1 << set->samples_log2);
        const bool dithers = round >= 4 * 5;
        set->canvas->draw.depth.test = set->canvas->draw.depth.write = true;
        set->canvas->draw.depth.compare = COMPARE_LESS;
        draw_band(set, SIDE, 0, alpha, SET({REG_DB_ALPHA_TO_MASK, dithers ? 0x18701 : 0xaa01}));
        const float kept = PIXELS * (dithers ? alpha * count : floorf(alpha * count + 0.5f));
        CHECK_NEAR(total(set), alpha * kept, 0);
        draw_band(set, SIDE, 0.5f, 8, NULL);
        CHECK_NEAR(total(set), alpha * kept + 8 * (PIXELS * count - kept), 0);
        canvas_destroy(set->canvas);
    }
}

/* NV_alpha_to_coverage_dither_control */
TEST(only_dither_gives_neighbours_different_samples)
{
    for (uint32_t round = 0; round < 3 * 2; round++) {
        struct target_set *set = create(1 + round % 3);
        const bool dithers = round >= 3;
        draw_band(set, SIDE, 0, 0.5f, SET({REG_DB_ALPHA_TO_MASK, dithers ? 0x18701 : 0xaa01}));
        CHECK_EQUAL(strcmp(fragments(&set->color, 1U << set->samples_log2, 0, 0, 2),
                           COLORS(set, 0, 2)) != 0,
                    dithers);
        canvas_destroy(set->canvas);
    }
}

static uint64_t samples_passed(const struct target_set *set, uint32_t rate_log2,
                               struct register_value change)
{
    const uint64_t before = set->canvas->rig->gpu->queries.samples_passed;

    draw_band(set, 1.75f, 0, 1, SET({REG_DB_COUNT_CONTROL, 0x100 | rate_log2 << 4}, change));
    return set->canvas->rig->gpu->queries.samples_passed - before;
}

/* Early tests take several quads or samples at once, and late ones do not. */
TEST(early_and_late_depth_tests_agree)
{
    struct random random = {3};

    for (uint32_t round = 0; round < 64; round++) {
        struct target_set *early = create(round % 4), *late = create(round % 4);
        const uint32_t z_info = (round & 4 ? DEPTH_UNORM24 : DEPTH_FLOAT32) |
                                field_put(round % 4, DB_Z_INFO_NUM_SAMPLES);
        struct canvas_vertex vertices[30];
        for (uint32_t n = 0; n < COUNT_OF(vertices); n++)
            vertices[n] = canvas_at(early->canvas, (float)random_below(&random, 160) / 16 - 1,
                                    (float)random_below(&random, 160) / 16 - 1,
                                    (float)random_below(&random, 1000) / 999, (float)n);
        for (uint32_t n = 0; n < 2; n++) {
            struct target_set *set = n ? late : early;
            struct depth_state *depth = &set->canvas->draw.depth;
            depth->test = depth->write = true;
            depth->compare = round / 8;
            memset(set->depth.bytes, round & 4 ? 0x80 : 0x3f, set->depth.layout.size);
            draw(set, PRIMITIVE_TRIANGLE_LIST, vertices, COUNT_OF(vertices),
                 SET({REG_DB_Z_INFO, z_info}, {n ? REG_DB_SHADER_CONTROL : REG_NONE, LATE_Z}));
        }
        CHECK(!memcmp(early->depth.bytes, late->depth.bytes, late->depth.layout.size) &&
                  !memcmp(early->color.bytes, late->color.bytes, late->color.layout.size),
              "round %u differs", round);
        CHECK(total(late) > 0 || round / 8 == COMPARE_NEVER || round / 8 == COMPARE_EQUAL,
              "round %u draws nothing", round);
        canvas_destroy(early->canvas);
        canvas_destroy(late->canvas);
    }
}

TEST(an_occlusion_query_counts_samples)
{
    struct target_set *set = create(2);

    CHECK_EQUAL(samples_passed(set, 2, (struct register_value){0}), 7 * SIDE);
    CHECK_EQUAL(samples_passed(set, 2, each_sample), 7 * SIDE);
    CHECK_EQUAL(samples_passed(set, 2, (struct register_value){REG_PA_SC_AA_CONFIG, 0}), 8 * SIDE);
    CHECK_EQUAL(samples_passed(set, 0, (struct register_value){0}), 2 * SIDE);
    canvas_destroy(set->canvas);
}

/* The area of a 3-4-5 line of width 2 is 10, or 8 if the width is along the minor axis. */
TEST(lines_and_points_cover_their_area)
{
    static const uint32_t styles[] = {0, PA_SC_LINE_CNTL_EXPAND_LINE_WIDTH,
                                      PA_SC_LINE_CNTL_PERPENDICULAR_ENDCAP_ENA};

    for (uint32_t n = 0; n < COUNT_OF(styles); n++) {
        struct target_set *set = create(3);
        const struct canvas_vertex ends[] = {canvas_at(set->canvas, 2, 2, 0, 1),
                                             canvas_at(set->canvas, 6, 5, 0, 1)};
        set->canvas->draw.raster.line_width = 2;
        draw(set, PRIMITIVE_LINE_LIST, ends, 2, SET({REG_PA_SC_LINE_CNTL, styles[n]}));
        CHECK_NEAR(total(set) / 8, n ? 10 : 8, 0.4);
        CHECK_EQUAL(*element(&set->color, 1, 2, 6), n == 2); /* behind the start */
        canvas_destroy(set->canvas);
    }
    struct target_set *set = create(2);
    const struct canvas_vertex point = canvas_at(set->canvas, 2, 1.5f, 0, 1);
    draw(set, PRIMITIVE_POINT_LIST, &point, 1, SET({REG_PA_SU_POINT_SIZE, 0x80008}));
    CHECK_STRING(COLORS(set, 1, 1), "0 1 0 1");
    CHECK_STRING(COLORS(set, 2, 1), "1 0 1 0");
    canvas_destroy(set->canvas);
}

/* How radeonsi draws smooth lines and polygons. */
TEST(over_rasterisation_shades_a_pixel_for_any_sample)
{
    struct target_set *set = create_eqaa(2, 0, 0, 0);

    use_input(set, 1 << PIXEL_COVERAGE, "v_cvt_f32_u32 v2, v0; exp mrt0 v2, v2, v2, v2 done vm");
    draw_band(set, 1.25f, 0, 0, NULL);
    CHECK_STRING(COLORS(set, 1, 1), "0");
    draw_band(set, 1.25f, 0, 0, SET({REG_DB_EQAA, field_put(2, DB_EQAA_OVERRASTERIZATION_AMOUNT)}));
    CHECK_STRING(COLORS(set, 1, 1), "4");
    canvas_destroy(set->canvas);
}

static uint8_t stored_fmask(const struct target_set *set, uint32_t x)
{
    return set->fmask.bytes[surface_offset(&set->fmask.layout, 0, x, 1, 0, 0)];
}

/* Makes target 1 a new plane of one sample, and resolves into it. */
static const char *resolved(const struct target_set *set, uint32_t x)
{
    struct color_target *colors = set->canvas->draw.colors;
    struct plane plane;

    colors[1] = colors[0];
    colors[1].surface = make_plane(set->canvas, &plane, 4, 0, TILING_THIN_1D);
    draw_band(set, SIDE, 0, 99,
              SET({REG_CB_COLOR_CONTROL, field_put(CB_RESOLVE, CB_COLOR_CONTROL_MODE)}));
    colors[1] = (struct color_target){0};
    return fragments(&plane, 1, x, 1, 1);
}

TEST(samples_of_one_colour_share_a_fragment)
{
    struct target_set *set = create_eqaa(2, 2, 2, 1);

    draw_band(set, SIDE, 0, 4, NULL);
    CHECK_STRING(COLORS(set, 1, 1), "4 0 0 0");
    draw_band(set, 1.5f, 0, 8, NULL);
    CHECK_EQUAL(stored_fmask(set, 0), 0);
    CHECK_EQUAL(stored_fmask(set, 1), 0x11);
    CHECK_STRING(COLORS(set, 1, 1), "4 8 0 0");
    CHECK_STRING(resolved(set, 1), "6");
    canvas_destroy(set->canvas);
}

/* Triangles overlap within one wave, and blend or not, at each pixel or at each sample. */
TEST(fmask_changes_no_sample)
{
    struct random random = {2};

    for (uint32_t round = 0; round < 8; round++) {
        struct target_set *sets[] = {create(3), create_eqaa(3, 3, 3, 4)};
        struct canvas_vertex vertices[60];
        uint32_t wrong = 0;
        for (uint32_t n = 0; n < COUNT_OF(vertices); n++)
            vertices[n] = canvas_at(sets[0]->canvas, (float)random_below(&random, 64) / 16,
                                    (float)random_below(&random, 64) / 16, 0, (float)n);
        for (uint32_t n = 0; n < 2; n++) {
            if (round & 1)
                canvas_accumulate(sets[n]->canvas);
            draw(sets[n], PRIMITIVE_TRIANGLE_LIST, vertices, COUNT_OF(vertices),
                 round & 2 ? SET(each_sample) : NULL);
        }
        for (uint32_t n = 0; n < 8 * PIXELS; n++) {
            const uint32_t x = n % SIDE, y = n / SIDE % SIDE, sample = n / PIXELS;
            const uint32_t fmask = f32_bits(*element(&sets[1]->fmask, x, y, 0));
            wrong += *element(&sets[0]->color, x, y, sample) !=
                     *element(&sets[1]->color, x, y, fmask >> 4 * sample & 7);
        }
        CHECK(!wrong && total(sets[0]) > 0, "round %u has %u wrong samples", round, wrong);
        canvas_destroy(sets[0]->canvas);
        canvas_destroy(sets[1]->canvas);
    }
}

/* Mesa's drivers clear CMASK to 0 for a fast clear, and to 0xc for one fragment. */
TEST(cmask_overrides_fmask)
{
    struct target_set *set = create_eqaa(2, 2, 2, 1);

    memset(set->fmask.bytes, 0xe4, set->fmask.layout.size);
    memset(set->cmask, 0xee, 4096);
    *element(&set->color, 1, 1, 0) = 8;
    CHECK_STRING(resolved(set, 1), "2");
    memset(set->cmask, 0xcc, 4096);
    CHECK_STRING(resolved(set, 1), "8");
    memset(set->fmask.bytes, 0xe4, set->fmask.layout.size);
    memset(set->cmask, 0, 4096);
    draw_band(set, 1.25f, 0, 7,
              SET({REG_CB_COLOR_INFO, color_info(set) | CB_COLOR_INFO_FAST_CLEAR},
                  {REG_CB_COLOR_CLEAR_WORD0, f32_bits(3)}));
    CHECK_EQUAL(stored_fmask(set, 1), 0x10);
    CHECK_STRING(resolved(set, 1), "4");
    canvas_destroy(set->canvas);
}

/* Four samples in two fragments. The code 2 is "unknown", which a resolve leaves out. */
/* Mesa 25's ac_set_mutable_cb_surface_fields. The draw expands the keys that it finds. */
TEST(a_tc_compatible_cmask_has_the_swizzle_of_its_fmask)
{
    enum { TILING_2D = 14, ALIGNMENT = 1 << 20, SWIZZLE = 16 };
    struct target_set *set = create_eqaa(2, 2, 2, 1);
    uint64_t address;
    uint8_t *bytes = rig_memory(set->canvas->rig, 3 * ALIGNMENT, &address);
    const uint64_t fmask = align_up(address, ALIGNMENT), cmask = fmask + ALIGNMENT;
    uint8_t *keys = bytes + (cmask - address);

    memset(keys, 0xff, ALIGNMENT);
    memset(keys, 0xcc, 4096);
    draw_band(
        set, 1.25f, 0, 7,
        SET({REG_CB_COLOR_INFO, color_info(set) | field_put(2, CB_COLOR_INFO_CMASK_ADDR_TYPE)},
            {REG_CB_COLOR_ATTRIB, TILING_THIN_1D |
                                      field_put(TILING_2D, CB_COLOR_ATTRIB_FMASK_TILE_MODE_INDEX) |
                                      field_put(2, CB_COLOR_ATTRIB_NUM_SAMPLES) |
                                      field_put(2, CB_COLOR_ATTRIB_NUM_FRAGMENTS)},
            {REG_CB_COLOR_PITCH,
             field_put(set->color.layout.pitch / 8 - 1, CB_COLOR_PITCH_TILE_MAX) |
                 field_put(63, CB_COLOR_PITCH_FMASK_TILE_MAX)},
            {REG_CB_COLOR_FMASK_SLICE, 64 * 64 - 1},
            {REG_CB_COLOR_FMASK, (uint32_t)(fmask >> 8) | SWIZZLE},
            {REG_CB_COLOR_CMASK, (uint32_t)(cmask >> 8) | SWIZZLE}));
    CHECK_EQUAL(keys[0], 0xff);
    canvas_destroy(set->canvas);
}

TEST(eqaa_loses_samples_that_are_no_anchors)
{
    struct target_set *set = create_eqaa(2, 1, 1, 1);

    draw_band(set, SIDE, 0, 3, NULL);
    draw_band(set, 1.5f, 0, 12, NULL);
    draw_band(set, 1.25f, 0, 50, NULL);
    CHECK_EQUAL(stored_fmask(set, 1), 0x21);
    CHECK_STRING(resolved(set, 1), "6");
    canvas_destroy(set->canvas);
}

TEST(a_depth_copy_takes_the_sample_that_it_names)
{
    struct target_set *set = create(2);
    const uint32_t copy =
        DB_RENDER_CONTROL_DEPTH_COPY | field_put(1, DB_RENDER_CONTROL_COPY_SAMPLE);

    for (uint32_t n = 0; n < 4; n++)
        *element(&set->depth, 1, 1, n) = (float)(n + 1) / 8;
    draw_band(set, SIDE, 0, 9, SET({REG_DB_RENDER_CONTROL, copy}));
    CHECK_STRING(COLORS(set, 1, 8), "2 2 2 2");
    draw_band(set, 1.5f, 0, 9,
              SET({REG_DB_RENDER_CONTROL, copy | DB_RENDER_CONTROL_COPY_CENTROID}));
    CHECK_STRING(COLORS(set, 1, 8), "3 2 3 2");
    canvas_destroy(set->canvas);
}
