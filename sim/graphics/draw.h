/* A draw: two shaders, and the state of the fixed-function pipeline around them.
 * Enums that Vulkan also has are numbered as Vulkan's are. */
#ifndef SIM_GRAPHICS_DRAW_H
#define SIM_GRAPHICS_DRAW_H

#include "isa/descriptor.h"
#include "sim/gpu.h"

struct wave;

enum topology {
    TOPOLOGY_POINT_LIST,
    TOPOLOGY_LINE_LIST,
    TOPOLOGY_LINE_STRIP,
    TOPOLOGY_TRIANGLE_LIST,
    TOPOLOGY_TRIANGLE_STRIP,
    TOPOLOGY_TRIANGLE_FAN,
    TOPOLOGY_LINE_LIST_ADJACENCY,
    TOPOLOGY_LINE_STRIP_ADJACENCY,
    TOPOLOGY_TRIANGLE_LIST_ADJACENCY,
    TOPOLOGY_TRIANGLE_STRIP_ADJACENCY,
    /* One rectangle over the viewport, at depth 0, with no vertex shader. Every parameter is
     * (u, v, 0, 1), where u and v go from 0 at the viewport's x and y to 1 at its far corner. */
    TOPOLOGY_RECTANGLE,
};

/* Vertex ids count from 0 or come from the indices, and instance ids count from 0. The shader adds
 * the first vertex and instance, which it finds in user SGPRs. */
struct geometry {
    enum topology topology;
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

/* Pixels from left and top, up to but without right and bottom. */
struct rectangle {
    int32_t left, top, right, bottom;
};

enum polygon_mode { POLYGON_FILL, POLYGON_LINE, POLYGON_POINT };

struct raster_state {
    struct viewport viewport;
    struct rectangle scissor; /* the targets must hold all of it */
    enum polygon_mode polygon_mode;
    bool cull_front, cull_back, front_is_clockwise;
    bool depth_clamp; /* in place of clipping at the near and far planes */
    float line_width;
    float bias_constant, bias_slope, bias_clamp;
};

enum attribute_source {
    ATTRIBUTE_DEFAULT, /* 0, 0, 0, 0: no vertex shader output matches */
    ATTRIBUTE_PARAMETER,
    ATTRIBUTE_POINT_COORD,
    ATTRIBUTE_PRIMITIVE_ID,
};

/* SPI_PS_INPUT_CNTL: what one of the pixel shader's attributes holds. */
struct attribute {
    enum attribute_source source;
    uint8_t parameter;
    bool flat;
};

enum depth_format { DEPTH_UNORM16, DEPTH_UNORM24, DEPTH_FLOAT32 };

/* A target whose surface has no address is not used. DEPTH_UNORM24 leaves the top byte of its
 * dwords alone. */
struct depth_state {
    struct surface surface;
    enum depth_format format;
    bool test, write, test_bounds;
    enum compare_op compare;
    float min_bound, max_bound;
};

enum stencil_op {
    STENCIL_KEEP,
    STENCIL_ZERO,
    STENCIL_REPLACE,
    STENCIL_INCREMENT_CLAMP,
    STENCIL_DECREMENT_CLAMP,
    STENCIL_INVERT,
    STENCIL_INCREMENT_WRAP,
    STENCIL_DECREMENT_WRAP,
};

struct stencil_face {
    enum stencil_op fail, pass, depth_fail;
    enum compare_op compare;
    uint8_t compare_mask, write_mask, reference;
};

struct stencil_state {
    struct surface surface; /* of one byte for each pixel */
    bool test;
    struct stencil_face front, back;
};

/* The second source is the shader's export to MRT 1. */
enum blend_factor {
    BLEND_ZERO,
    BLEND_ONE,
    BLEND_SRC_COLOR,
    BLEND_ONE_MINUS_SRC_COLOR,
    BLEND_DST_COLOR,
    BLEND_ONE_MINUS_DST_COLOR,
    BLEND_SRC_ALPHA,
    BLEND_ONE_MINUS_SRC_ALPHA,
    BLEND_DST_ALPHA,
    BLEND_ONE_MINUS_DST_ALPHA,
    BLEND_CONSTANT_COLOR,
    BLEND_ONE_MINUS_CONSTANT_COLOR,
    BLEND_CONSTANT_ALPHA,
    BLEND_ONE_MINUS_CONSTANT_ALPHA,
    BLEND_SRC_ALPHA_SATURATE,
    BLEND_SRC1_COLOR,
    BLEND_ONE_MINUS_SRC1_COLOR,
    BLEND_SRC1_ALPHA,
    BLEND_ONE_MINUS_SRC1_ALPHA,
};

enum blend_op { BLEND_ADD, BLEND_SUBTRACT, BLEND_REVERSE_SUBTRACT, BLEND_MIN, BLEND_MAX };

struct blend_equation {
    enum blend_factor source, destination;
    enum blend_op op;
};

struct color_target {
    struct surface surface;
    struct element_format format;
    uint8_t select[4];  /* as in a T# that reads the target: BGRA has Z, Y, X, W */
    uint8_t write_mask; /* bit 0 for red */
    bool blend;
    struct blend_equation color, alpha;
};

struct draw {
    struct shader_state vertex_shader;
    struct shader_state pixel_shader; /* without code, the draw writes only depth and stencil */
    struct vertex_interface vertex;
    struct pixel_interface pixel;
    struct attribute attributes[MAX_PARAMETERS];
    uint32_t attribute_count;

    struct geometry geometry;
    struct raster_state raster;
    struct depth_state depth;
    struct stencil_state stencil;
    struct color_target colors[MAX_COLOR_TARGETS];
    float blend_constant[4];
};

/* One instance of TOPOLOGY_RECTANGLE, with viewport and scissor over a frame of this size, lines
 * one pixel wide, and no shaders or targets. A smaller scissor draws a part of the same picture. */
struct draw draw_defaults(uint32_t width, uint32_t height);

/* Sets the stages' interfaces and matches their varyings by location. Either kernel may be NULL;
 * without a vertex shader, every ordinary attribute takes parameter 0. */
void draw_link(struct draw *draw, const struct kernel *vertex, const struct kernel *pixel);

/* Runs a draw to its end. Caches are treated as by gpu_dispatch. */
bool gpu_draw(struct gpu *gpu, const struct draw *draw, struct error *error);

struct lane_pixel {
    uint32_t x, y;
    uint32_t primitive; /* in its instance */
    bool helper;        /* not covered: the lane only completes a quad */
};

/* What a lane of a draw's pixel wave shades. False for other waves, and for lanes in no quad. */
bool draw_lane_pixel(const struct wave *wave, uint32_t lane, struct lane_pixel *pixel);

#endif
