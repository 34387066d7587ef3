/* Which pixels a primitive covers, by the rules of the Vulkan specification's chapters "Drawing
 * Commands", "Fixed-Function Vertex Post-Processing" and "Rasterization". */
#include "tests/graphics/canvas.h"
#include "util/random.h"

/* Draws vertices given as x, y and red, and returns the picture. */
static const char *picture_of(struct canvas *canvas, enum primitive_type topology,
                              const float (*points)[3], uint32_t count)
{
    struct canvas_vertex *vertices = arena_array(test_arena(), struct canvas_vertex, count);

    for (uint32_t n = 0; n < count; n++)
        vertices[n] = canvas_at(canvas, points[n][0], points[n][1], 0.5f, points[n][2]);
    canvas_clear(canvas);
    canvas_draw(canvas, topology, vertices, count);
    return canvas_picture(canvas);
}

#define PICTURE(canvas, topology, points) picture_of(canvas, topology, points, COUNT_OF(points))

static const float square[][3] = {{0, 0, 1}, {0, 4, 2}, {4, 0, 3}, {4, 4, 4}};

TEST(centres_on_top_and_left_edges_are_inside)
{
    static const float halves[][3] = {{0.5f, 0.5f, 1}, {3.5f, 0.5f, 1}, {3.5f, 3.5f, 1},
                                      {0.5f, 0.5f, 2}, {0.5f, 3.5f, 2}, {3.5f, 3.5f, 2}};
    struct canvas *canvas = canvas_create(4, 4);

    canvas_accumulate(canvas);
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, halves), "111. 211. 221. .... ");
    canvas_destroy(canvas);
}

TEST(vertices_snap_to_a_256th_of_a_pixel)
{
    static const float on[][3] = {{1.5f + 0x1p-10f, -8, 1}, {1.5f + 0x1p-10f, 8, 1}, {40, 0, 1}};
    static const float past[][3] = {{1.5f + 0x1p-8f, -8, 1}, {1.5f + 0x1p-8f, 8, 1}, {40, 0, 1}};
    struct canvas *canvas = canvas_create(4, 1);

    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, on), ".111 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, past), "..11 ");
    canvas_destroy(canvas);
}

enum { GRID = 9 };

/* A grid that overhangs the canvas. Some vertices lie on pixel centres, the rim may be far beyond
 * the guard band, and w varies. */
static struct canvas_vertex grid_vertex(const struct canvas *canvas, struct random *random,
                                        uint32_t column, uint32_t row, float rim)
{
    float place[2] = {(float)column, (float)row}, w = (float)(1 << random_below(random, 4));
    bool on_centre = random_below(random, 2);

    for (uint32_t axis = 0; axis < 2; axis++) {
        float size = (float)(axis ? canvas->height : canvas->width), cell = size / (GRID - 3);
        float jitter = (float)random_below(random, 1000) / 1000 * 0.4f;
        if (place[axis] == 0 || place[axis] == GRID - 1)
            place[axis] = place[axis] == 0 ? -rim : size + rim;
        else
            place[axis] = (place[axis] - 1.2f + jitter) * cell;
        place[axis] = on_centre ? floorf(place[axis]) + 0.5f : place[axis];
    }
    struct canvas_vertex vertex = canvas_at(canvas, place[0], place[1], 0.5f, 1);
    for (uint32_t c = 0; c < 4; c++)
        vertex.position[c] *= w;
    return vertex;
}

static float doubled_area(const struct canvas_vertex *vertices)
{
    double x[3], y[3];

    for (uint32_t n = 0; n < 3; n++) {
        x[n] = vertices[n].position[0] / vertices[n].position[3];
        y[n] = vertices[n].position[1] / vertices[n].position[3];
    }
    return (float)((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]));
}

/* Splits a cell, given clockwise, along a diagonal that lies inside it. */
static void split_cell(struct random *random, const struct canvas_vertex corners[4],
                       struct canvas_vertex triangles[6])
{
    for (uint32_t start = random_below(random, 4), tries = 0; tries < 2; start++, tries++) {
        for (uint32_t n = 0; n < 6; n++)
            triangles[n] = corners[(start + n - n / 3) % 4];
        if (doubled_area(triangles) > 0 && doubled_area(triangles + 3) > 0)
            return;
    }
    CHECK(false, "the cell crosses itself");
}

TEST(adjacent_triangles_leave_no_gap_and_no_overlap)
{
    struct canvas *canvas = canvas_create(131, 77);

    canvas_accumulate(canvas);
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct random random = {seed};
        struct canvas_vertex grid[GRID][GRID], triangles[GRID * GRID * 6];
        uint32_t count = 0, wrong = 0;

        for (uint32_t n = 0; n < GRID * GRID; n++)
            grid[n / GRID][n % GRID] =
                grid_vertex(canvas, &random, n % GRID, n / GRID, seed % 3 ? 40 : 1e5f);
        for (uint32_t y = 0; y + 1 < GRID; y++)
            for (uint32_t x = 0; x + 1 < GRID; x++, count += 6)
                split_cell(&random,
                           (struct canvas_vertex[]){grid[y][x], grid[y][x + 1], grid[y + 1][x + 1],
                                                    grid[y + 1][x]},
                           &triangles[count]);
        canvas_clear(canvas);
        canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, triangles, count);
        for (uint32_t n = 0; n < canvas->width * canvas->height; n++)
            wrong += canvas->colors[n][0] != 1;
        CHECK(!wrong, "seed %u: %u pixels were not drawn exactly once", (uint32_t)seed, wrong);
    }
    canvas_destroy(canvas);
}

TEST(strips_and_fans_have_vulkans_provoking_vertices)
{
    static const float fan[][3] = {{0, 4, 1}, {4, 4, 2}, {4, 0, 3}, {0, 0, 4}};
    struct canvas *canvas = canvas_create(4, 4);

    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_FLAT_SHADE;
    canvas->draw.raster.cull_back = true;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), "1112 1122 1222 2222 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_FAN, fan), "3332 3322 3222 2222 ");
    canvas->draw.geometry.last_vertex_provokes = true;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), "3334 3344 3444 4444 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_FAN, fan), "4443 4433 4333 3333 ");
    canvas_destroy(canvas);
}

TEST(adjacent_vertices_are_skipped)
{
    static const float strip[][3] = {{0, 0, 1}, {9, 9, 9}, {0, 4, 2}, {9, 9, 9},
                                     {4, 0, 3}, {9, 9, 9}, {4, 4, 4}, {9, 9, 9}};
    static const float lines[][3] = {
        {9, 9, 9}, {0, 0.5f, 1}, {3.5f, 0.5f, 2}, {3.5f, 4, 3}, {9, 9, 9}};
    struct canvas *canvas = canvas_create(4, 4);

    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_FLAT_SHADE;
    canvas->draw.raster.cull_back = true;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP_ADJACENCY, strip),
                 "1112 1122 1222 2222 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST_ADJACENCY, strip), "111. 11.. 1... .... ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_STRIP_ADJACENCY, lines), "1112 ...2 ...2 ...2 ");
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_LIST_ADJACENCY, lines), "111. .... .... .... ");
    canvas_destroy(canvas);
}

TEST(culling_follows_the_winding_on_the_screen)
{
    const char *full = "1112 1122 1222 2222 ", *empty = ".... .... .... .... ";
    struct canvas *canvas = canvas_create(4, 4);
    struct raster_state *raster = &canvas->draw.raster;

    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_FLAT_SHADE;
    raster->cull_front = true;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), empty);
    raster->front_is_clockwise = true;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), full);
    raster->viewport.y = 4;
    raster->viewport.height = -4;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), empty);
    raster->cull_front = false;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), "2222 1222 1122 1112 ");
    canvas_destroy(canvas);
}

TEST(viewport_and_scissor_both_bound_the_picture)
{
    struct canvas *canvas = canvas_create(5, 3);

    canvas->draw.raster.viewport = (struct viewport){1, 0, 3, 2, 0, 1};
    canvas->draw.raster.scissor = (struct rectangle){0, 1, 5, 3};
    canvas_fill(canvas, 0, (float[]){1, 0, 0, 0});
    CHECK_STRING(canvas_picture(canvas), "..... .111. ..... ");
    canvas_destroy(canvas);
}

TEST(indices_restart_strips_and_instances_repeat_them)
{
    static const uint32_t order[] = {0, 1, 2, UINT32_MAX, 3, UINT32_MAX, 3, 2, 1};
    struct canvas *canvas = canvas_create(4, 4);
    struct geometry *geometry = &canvas->draw.geometry;

    canvas_accumulate(canvas);
    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_FLAT_SHADE;
    for (uint32_t bytes = 1; bytes <= 4; bytes *= 2) {
        *geometry = (struct geometry){.count = COUNT_OF(order),
                                      .instances = 2,
                                      .index_bytes = bytes,
                                      .primitive_restart = true};
        uint8_t *indices = rig_memory(canvas->rig, sizeof order, &geometry->index_address);
        for (uint32_t n = 0; n < COUNT_OF(order); n++)
            memcpy(indices + n * bytes, &order[n], bytes);
        CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_STRIP, square), "2228 2288 2888 8888 ");
        CHECK_NEAR(canvas_pixel(canvas, 0, 0)[3], 0 + 1, 0); /* the two instance ids */
    }
    canvas_destroy(canvas);
}

TEST(points_are_squares_with_a_coordinate)
{
    struct canvas *canvas = canvas_create(8, 4);
    struct canvas_vertex points[] = {canvas_at(canvas, 1.5f, 1.5f, 0, 1),
                                     canvas_at(canvas, 6, 2, 0, 2),
                                     canvas_at(canvas, -0.25f, 3, 0, 3)};

    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, 3);
    CHECK_STRING(canvas_picture(canvas), "........ .1...2.. ........ ........ ");

    canvas->draw.vertex.writes_point_size = true;
    points[0].point_size = 3;
    points[1].point_size = points[2].point_size = 2;
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, 3);
    CHECK_STRING(canvas_picture(canvas), "111..... 111..22. 111..22. ........ ");

    canvas->draw.attributes[0] = SPI_PS_INPUT_CNTL_PT_SPRITE_TEX;
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, 3);
    CHECK_NEAR(canvas_pixel(canvas, 6, 1)[0], 0.75, 0);
    CHECK_NEAR(canvas_pixel(canvas, 6, 1)[1], 0.25, 0);
    canvas_destroy(canvas);
}

TEST(lines_are_parallelograms_along_their_major_axis)
{
    static const float slope[][3] = {{0, 0.25f, 0.5f}, {8, 3.25f, 8.5f}};
    static const float steep[][3] = {{3, 4, 1}, {3, 1, 1}, {7, 0, 1}};
    struct canvas *canvas = canvas_create(8, 4);

    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_LIST, slope),
                 "12...... ..345... .....67. .......8 ");
    canvas->draw.raster.line_width = 2;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_LINE_LIST, steep),
                 "........ ..11.... ..11.... ..11.... ");
    canvas_destroy(canvas);
}

TEST(polygon_modes_draw_edges_and_vertices)
{
    static const float triangle[][3] = {{0.5f, 0.5f, 1}, {0.5f, 4.5f, 1}, {4.5f, 4.5f, 1}};
    struct canvas *canvas = canvas_create(5, 5);

    canvas->draw.raster.polygon_mode = POLYGON_POINT;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, triangle),
                 "1.... ..... ..... ..... 1...1 ");
    canvas->draw.raster.polygon_mode = POLYGON_LINE;
    CHECK_STRING(PICTURE(canvas, PRIMITIVE_TRIANGLE_LIST, triangle),
                 "1.... 11... 1.1.. 1..1. 11111 ");
    canvas_destroy(canvas);
}

/* A strip over the canvas whose red is x + 1/2, and whose depth goes from `left` to `right`. */
static void make_band(const struct canvas *canvas, float left, float right,
                      struct canvas_vertex band[4])
{
    for (uint32_t n = 0; n < 4; n++)
        band[n] = canvas_at(canvas, n < 2 ? 0 : 8, (float)(n % 2), n < 2 ? left : right,
                            n < 2 ? 0.5f : 8.5f);
}

TEST(near_and_far_planes_clip_unless_depth_is_clamped)
{
    struct canvas *canvas = canvas_create(8, 1);
    struct canvas_vertex band[4];

    make_band(canvas, -0.5f, 1.5f, band);
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4);
    CHECK_STRING(canvas_picture(canvas), "..3456.. ");

    canvas->draw.raster.depth_clamp = canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_ALWAYS;
    canvas->draw.raster.viewport.min_depth = 0.25f;
    canvas->draw.raster.viewport.max_depth = 0.75f;
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4);
    CHECK_STRING(canvas_picture(canvas), "12345678 ");
    CHECK_NEAR(canvas->depths[0], 0.25, 0);
    CHECK_NEAR(canvas->depths[3], 0.4375, 0);
    CHECK_NEAR(canvas->depths[7], 0.75, 0);
    canvas_destroy(canvas);
}

TEST(clip_distances_cut_and_cull_distances_drop)
{
    struct canvas *canvas = canvas_create(8, 1);
    struct canvas_vertex band[4];

    make_band(canvas, 0, 0, band);
    for (uint32_t n = 0; n < 4; n++)
        band[n].distances[0] = band[n].distances[1] = n < 2 ? -3 : 5;
    canvas->draw.vertex.clip_distances = canvas->draw.vertex.cull_distances = 1;
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4);
    CHECK_STRING(canvas_picture(canvas), "...45678 ");

    canvas_clear(canvas);
    band[2].distances[1] = -1; /* the first triangle is now outside at every vertex */
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4);
    CHECK_STRING(canvas_picture(canvas), "....5678 ");
    canvas_destroy(canvas);
}

/* A floor at y = 1 that passes under the eye: at row r the distance is 1 / ndc_y. */
TEST(a_triangle_behind_the_eye_keeps_its_perspective)
{
    const struct canvas_vertex floor[] = {
        {{-400, 1, 50, 100}, {100}}, {{400, 1, 50, 100}, {100}}, {{0, 1, -50, -100}, {-100}}};
    struct canvas *canvas = canvas_create(8, 8);

    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, floor, 3);
    for (uint32_t y = 0; y < 8; y++)
        CHECK_NEAR(canvas_pixel(canvas, 3, y)[0], y < 4 ? 0 : 1 / ((y + 0.5) / 4 - 1), 0.04);
    canvas_destroy(canvas);
}

TEST(positions_that_are_not_finite_draw_nothing)
{
    const float values[] = {NAN, INFINITY, -INFINITY};
    struct canvas *canvas = canvas_create(8, 1);
    struct canvas_vertex band[4];

    for (uint32_t n = 0; n < 4 * COUNT_OF(values); n++) {
        make_band(canvas, 0, 0, band);
        band[1].position[n % 4] = values[n / 4];
        canvas_draw(canvas, PRIMITIVE_TRIANGLE_STRIP, band, 4);
    }
    CHECK_STRING(canvas_picture(canvas), "........ ");
    canvas_destroy(canvas);
}

TEST(a_draw_of_many_batches_keeps_every_primitive_in_order)
{
    enum { SIZE = 100, LAYERS = 4, COUNT = SIZE * SIZE * LAYERS };
    struct canvas_vertex *points = arena_array(test_arena(), struct canvas_vertex, COUNT);
    struct canvas *canvas = canvas_create(SIZE, SIZE);
    uint32_t wrong = 0;

    for (uint32_t n = 0; n < COUNT; n++) {
        uint32_t row = n / SIZE % SIZE, layer = n / (SIZE * SIZE);
        points[n] =
            canvas_at(canvas, (float)(n % SIZE) + 0.5f, (float)row + 0.5f, 0, (float)layer + 1);
    }
    canvas_accumulate(canvas);
    canvas->draw.colors[0].color.destination = BLEND_CONSTANT_COLOR;
    canvas->draw.blend_constant[0] = 10;
    canvas_draw(canvas, PRIMITIVE_POINT_LIST, points, COUNT);
    for (uint32_t n = 0; n < SIZE * SIZE; n++)
        wrong += canvas->colors[n][0] != 1234;
    CHECK_EQUAL(wrong, 0);
    canvas_destroy(canvas);
}
