/* The registers of a draw, decoded once for each block of the pipeline. */
#ifndef SIM_GRAPHICS_STATE_H
#define SIM_GRAPHICS_STATE_H

#include "isa/descriptor.h"
#include "sim/graphics/draw.h"
#include "sim/graphics/quad.h"
#include "util/rectangle.h"

enum face { FACE_FRONT, FACE_BACK, FACES };

/* The vertex grouper (VGT). */
struct assembly_state {
    enum primitive_type type;
    struct draw_packet packet;
    uint32_t instances, step_rate;
    uint32_t index_bytes; /* 0 if the indices just count from 0 */
    uint32_t index_offset, min_index, max_index;
    bool restarts;
    uint32_t restart_index;
    bool last_vertex_provokes;
    bool gives_primitive_id; /* to the vertex shader, so that no vertex is reused */
};

/* The clipper (PA_CL). Position exports are packed: the position itself, the vector that has the
 * point size, edge flag, layer and viewport, and two vectors of distances. */
struct clip_state {
    bool has_misc_vector, has_point_size, has_edge_flag, has_layer, has_viewport;
    bool viewport_shares_layer;
    uint8_t distance_vectors;   /* a bit for each of the two */
    uint8_t exported_distances; /* a bit for each distance, like the next two */
    uint8_t plane_distances;    /* those that come from `planes` */
    uint8_t clipping_distances; /* of both kinds; the rest only cull */
    float4 planes[MAX_CLIP_PLANES];
    bool xy_is_divided, z_is_divided, w_is_inverted;
    bool clips_near, clips_far, near_is_minus_w;
    float discard_x, discard_y; /* a point further out than this times w is dropped */
    bool discards_all;
};

struct viewport_transform {
    double scale[3], offset[3];
    float min_depth, max_depth;
    struct rectangle scissor; /* all the scissors together */
};

struct depth_bias {
    bool enabled;
    float slope, constant;
};

/* The setup unit (PA_SU). Sizes are in pixels. */
struct setup_state {
    bool culls[FACES], front_is_clockwise;
    enum polygon_mode modes[FACES];
    struct depth_bias biases[FACES];
    bool biases_points_and_lines;
    float bias_clamp;
    int32_t bias_exponent; /* of the constant's unit, which for floats is relative to the depth */
    bool bias_is_float;
    float point_width, point_height, min_point_size, max_point_size, line_width;
};

/* The scan converter (PA_SC). */
struct scan_state {
    uint16_t rectangle_rule; /* bit n passes the pixels that lie in just the rectangles of mask n */
    struct rectangle rectangles[CLIP_RECTANGLES];
    bool stipples;
    uint16_t stipple_pattern; /* from bit 0 */
    uint32_t stipple_repeat;
    enum stipple_reset stipple_reset;
};

enum attribute_source {
    ATTRIBUTE_SMOOTH,
    ATTRIBUTE_SMOOTH_HALVES, /* two 16-bit floats in each channel */
    ATTRIBUTE_FLAT,
    ATTRIBUTE_EACH_VERTEX, /* P10 and P20 are values, and not differences */
    ATTRIBUTE_CONSTANT,
};

struct attribute {
    enum attribute_source source;
    uint8_t parameter, constant;
    bool is_sprite_coordinate;
};

/* What the shader processor input (SPI) gives a pixel wave. */
struct interpolator_state {
    struct attribute attributes[MAX_PARAMETERS];
    uint32_t attribute_count;
    enum sprite_select sprite[4];
    bool sprite_starts_at_bottom;
    uint32_t input_enable, input_address;
    bool face_is_integer, position_is_corner;
};

struct stencil_test {
    enum stencil_op fail, pass, depth_fail;
    enum compare_op compare;
    uint8_t reference, compare_mask, write_mask, operand;
};

/* The depth block (DB). */
struct depth_block {
    enum depth_format format;
    bool tests_depth, writes_depth, tests_bounds, tests_stencil;
    enum compare_op compare;
    float min_bound, max_bound;
    struct stencil_test stencil[FACES];
    bool takes_depth, takes_stencil, takes_sample_mask; /* from the shader's MRTZ export */
    bool tests_early;
    bool counts_samples;
    bool clears; /* every pixel has the next depth */
    float clear_depth;
    bool copies_depth, copies_stencil;   /* to the first colour target, with no shader */
    bool expands_depth, expands_stencil; /* a decompress pass, which need not test */
};

struct color_buffer {
    struct element_format format;
    uint8_t select[4];  /* as in a T# that reads it */
    uint8_t write_mask; /* bit 0 for red; 0 if the draw leaves it alone */
    uint8_t export;     /* the MRT that it takes */
    uint8_t rop3;
    bool blends, hides_alpha;
    struct blend_equation color, alpha;
};

/* The colour block (CB). */
struct color_block {
    struct color_buffer buffers[MAX_COLOR_TARGETS];
    enum export_format export_formats[MAX_COLOR_TARGETS];
    float blend_constant[4];
    bool expands; /* the first target: an eliminate or decompress pass, which writes no colour */
};

struct draw_state {
    struct shader_state vertex_shader, pixel_shader;
    bool shades_pixels; /* false if nothing would come of it */
    struct assembly_state assembly;
    struct clip_state clip;
    struct viewport_transform viewports[MAX_VIEWPORTS];
    uint32_t viewport_count;
    struct setup_state setup;
    struct scan_state scan;
    struct interpolator_state interpolator;
    struct depth_block depth;
    struct color_block color;
};

/* The state must start as zeros. Fails, naming the register, at a value that is not modelled. */
bool draw_state_decode(const struct gpu *gpu, const struct register_file *registers,
                       const struct draw_packet *packet, struct draw_state *state,
                       struct error *error);

/* Parts of that. */
struct element_format color_target_format(const struct register_file *registers, uint32_t n);
void decode_raster_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state);
bool decode_output_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state, struct error *error);

#endif
