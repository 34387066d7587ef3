/* Draws vertices through shaders in assembly, into targets that a test can read. */
#ifndef TESTS_GRAPHICS_CANVAS_H
#define TESTS_GRAPHICS_CANVAS_H

#include <math.h>

#include "driver/submit.h"
#include "tests/sim/rig.h"

/* The vertex shader exports all of this: `color` as parameter 0, plus the instance id in w.
 * Parameter 1 is the primitive id. */
struct canvas_vertex {
    float position[4], color[4];
    float point_size, distances[4];
};

struct register_value {
    enum register_id id;
    uint32_t value;
};

#define SET(...)                    \
    (const struct register_value[]) \
    {                               \
        __VA_ARGS__,                \
        {                           \
            REG_NONE                \
        }                           \
    }

struct canvas {
    struct rig *rig;
    struct draw_call
        draw; /* at first: triangles, a pixel shader that gives attribute 0, no tests */
    uint32_t width, height;
    float (*colors)[4];
    float *depths; /* at first 1 */
    uint8_t *stencils;
    /* A test sees plain rows, which go to and from the chip's layout around each draw. */
    ARRAY(struct surface_rows) planes;
};

/* Leaves attribute 0 in v2 to v5. Only the perspective centre input is on at first. */
#define INTERPOLATE_COLOR                                               \
    "s_mov_b32 m0, s0; s_nop 0;"                                        \
    "v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x;" \
    "v_interp_p1_f32 v3, v0, attr0.y; v_interp_p2_f32 v3, v1, attr0.y;" \
    "v_interp_p1_f32 v4, v0, attr0.z; v_interp_p2_f32 v4, v1, attr0.z;" \
    "v_interp_p1_f32 v5, v0, attr0.w; v_interp_p2_f32 v5, v1, attr0.w;"
#define EXPORT_COLOR "exp mrt0 v2, v3, v4, v5 done vm"

struct canvas *canvas_create(uint32_t width, uint32_t height);
struct canvas *canvas_create_with(uint32_t width, uint32_t height, const char *chip,
                                  struct gpu_options options);
void canvas_destroy(struct canvas *canvas);

void canvas_pixel_shader(struct canvas *canvas, const char *source);

static inline uint8_t linear_tiling(const struct rig *rig)
{
    return rig->gpu->options.target.gfx == GFX9 ? SWIZZLE_LINEAR : TILING_LINEAR_GENERAL;
}

/* A new surface of the canvas's size, and the host's view of it. */
void *canvas_surface(struct canvas *canvas, uint32_t pixel_bytes, struct surface *surface);

/* Makes every draw add its colour to the target's. */
void canvas_accumulate(struct canvas *canvas);
void canvas_clear(struct canvas *canvas);

/* A vertex at a place in pixels, with w = 1 and its value in red. */
struct canvas_vertex canvas_at(const struct canvas *canvas, float x, float y, float z, float red);

/* The count of elements is that of the vertices, unless the geometry is indexed. */
void canvas_draw(struct canvas *canvas, enum primitive_type topology,
                 const struct canvas_vertex *vertices, uint32_t count);

/* The same, but with these registers changed, up to REG_NONE. */
void canvas_draw_with(struct canvas *canvas, enum primitive_type topology,
                      const struct canvas_vertex *vertices, uint32_t count,
                      const struct register_value *values);

/* Draws canvas->draw as it stands. */
void canvas_submit(struct canvas *canvas);

/* Covers the canvas with a front-facing triangle. */
void canvas_fill(struct canvas *canvas, float z, const float color[4]);

/* The red channel, a digit for each pixel with '.' for 0, and a space after each row. */
const char *canvas_picture(const struct canvas *canvas);

static inline const float *canvas_pixel(const struct canvas *canvas, uint32_t x, uint32_t y)
{
    return canvas->colors[y * canvas->width + x];
}

#define CHECK_NEAR(actual, wanted, tolerance)                                                \
    CHECK(fabs((double)(actual) - (wanted)) <= (tolerance), "%s is %.9g, not %.9g", #actual, \
          (double)(actual), (double)(wanted))

#endif
