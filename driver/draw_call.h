/* A draw as an API describes it: two shaders, and the state of the pipeline around them. */
#ifndef DRIVER_DRAW_CALL_H
#define DRIVER_DRAW_CALL_H

#include "driver/render_target.h"
#include "isa/descriptor.h"
#include "isa/pm4/packets.h"
#include "sim/gpu.h"
#include "util/rectangle.h"

/* Vertex ids count from 0 or come from the indices, and instance ids count from 0. The shader adds
 * the first vertex and instance, which it finds in user SGPRs. */
struct geometry {
    enum primitive_type topology;
    uint32_t count, instances;
    uint64_t index_address; /* of the first index */
    uint32_t index_bytes;   /* 1, 2 or 4; 0 if the draw is not indexed */
    bool primitive_restart; /* at an index of all ones */
    bool last_vertex_provokes;
};

struct viewport {
    float x, y, width, height; /* a negative height turns the picture over */
    float min_depth, max_depth;
};

struct raster_state {
    struct viewport viewport;
    struct rectangle scissor;
    enum polygon_mode polygon_mode;
    bool cull_front, cull_back, front_is_clockwise;
    bool depth_clamp; /* in place of clipping at the near and far planes */
    float line_width;
    float bias_constant, bias_slope, bias_clamp;
};

struct depth_state {
    struct surface surface;
    enum depth_format format;
    bool test, write, test_bounds;
    enum compare_op compare;
    float min_bound, max_bound;
};

struct stencil_face {
    enum stencil_op fail, pass, depth_fail;
    enum compare_op compare;
    uint8_t compare_mask, write_mask, reference;
};

struct stencil_state {
    struct surface surface;
    bool test;
    struct stencil_face front, back;
};

struct color_target {
    struct surface surface;
    struct element_format format;
    uint8_t select[4];  /* as in a T# that reads the target: BGRA has Z, Y, X, W */
    uint8_t write_mask; /* bit 0 for red */
    bool blend;
    struct blend_equation color, alpha;
};

struct draw_call {
    /* Without an entry point, the draw is one rectangle over the viewport, at depth 0. Every
     * attribute is then (u, v, 0, 1), where u and v go from 0 at the viewport's x and y to 1 at its
     * far corner. */
    struct shader_state vertex_shader;
    struct shader_state pixel_shader; /* without one, the draw writes only depth and stencil */
    struct vertex_interface vertex;
    struct pixel_interface pixel;
    uint32_t attributes[MAX_PARAMETERS]; /* SPI_PS_INPUT_CNTL */
    uint32_t attribute_count;
    bool needs_primitive_id;

    struct geometry geometry;
    struct raster_state raster;
    struct depth_state depth;
    struct stencil_state stencil;
    struct color_target colors[MAX_COLOR_TARGETS];
    float blend_constant[4];
};

/* Sets the stages' interfaces and matches their varyings by location. Either kernel may be NULL. */
void draw_link(struct draw_call *draw, const struct kernel *vertex, const struct kernel *pixel);

/* Writes the context registers of everything but the shaders and the geometry. */
bool draw_emit_state(struct pm4_stream *stream, const struct target *target,
                     const struct draw_call *draw, struct error *error);

#endif
