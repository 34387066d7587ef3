/* The registers of a draw, decoded once for each block of the pipeline. */
#ifndef SIM_GRAPHICS_STATE_H
#define SIM_GRAPHICS_STATE_H

#include "isa/descriptor.h"
#include "isa/fmask.h"
#include "sim/check/barriers.h"
#include "sim/graphics/draw.h"
#include "sim/graphics/samples.h"
#include "sim/graphics/tessellator.h"
#include "util/rectangle.h"

enum { SUBPIXEL_BITS = 8, SUBPIXELS = 1 << SUBPIXEL_BITS };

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
    bool keeps_adjacency;    /* for a geometry shader */
    uint32_t patch_points;
};

/* A ring is cut into `parts`, each of so many `bytes`, for one group or wave. */
struct tessellation_state {
    bool enabled, is_merged;
    struct shader_state local_shader, hull_shader;
    uint32_t local_vgprs, user_data_address[2];
    uint32_t group_patches, input_points, output_points;
    bool splits_instances; /* no group has patches of two */
    struct tessellator_mode mode;
    uint64_t factor_ring;
    uint32_t factor_parts, factor_bytes, offchip_buffers, offchip_bytes;
};

struct geometry_stream {
    enum primitive_type type;
    uint32_t offset, vertex_dwords; /* in a lane's share of the GSVS ring */
};

struct geometry_state {
    bool enabled, is_merged;
    struct shader_state export_shader, geometry_shader;
    uint32_t export_vgprs, geometry_vgprs, user_data_address[2];
    uint32_t input_vertices, vertex_dwords, instances, max_vertices;
    /* A subgroup ends once it has so many vertices or primitives, and never outgrows its lanes. */
    uint32_t subgroup_vertices, subgroup_primitives, subgroup_lanes;
    uint32_t esgs_parts, esgs_bytes, gsvs_parts, gsvs_bytes;
    struct geometry_stream streams[MAX_VERTEX_STREAMS];
};

struct stream_out_state {
    uint8_t counted_streams, rasterized_streams; /* a bit for each */
    uint8_t buffers[MAX_VERTEX_STREAMS];         /* a bit for each that the stream fills */
    uint32_t sizes[STREAM_OUT_BUFFERS], strides[STREAM_OUT_BUFFERS]; /* in dwords */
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
    bool widens_lines; /* so that the width is across the line, and not along the minor axis */
    bool squares_line_ends;
    uint8_t point_edges, rectangle_edges, rightward_line_edges, leftward_line_edges;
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

/* Multisampling, in all the blocks. */
struct sample_state {
    bool enabled;      /* if not, a pixel is its one sample, and quads have no struct coverage */
    bool has_outlines; /* points, lines and rectangles are bounded by edges, not by their box */

    /* Counts of samples. */
    uint8_t raster_log2;   /* of the scan converter */
    uint8_t joined_log2;   /* what over-rasterisation leaves of those */
    uint8_t live_log2;     /* those, or a target's if it has more */
    uint8_t shaded_log2;   /* runs of the pixel shader */
    uint8_t exposed_log2;  /* in the shader's coverage input */
    uint8_t exported_log2; /* in its mask export */
    uint8_t alpha_log2;    /* for alpha to coverage */
    uint8_t counted_log2;  /* for occlusion queries */

    int4 locations[2][MAX_SAMPLES]; /* x and y in each pixel of a quad: subpixels from its centre */
    uint8_t centroid_order[MAX_SAMPLES];
    uint64_t mask, centroid_mask;
    enum exposure exposure;
    enum sample_place input_places[PIXEL_INPUT_COUNT];
    float4 dither; /* of alpha to coverage, in samples */
    int4 turns;    /* how far its pattern of samples is rotated */
};

/* In pixels, along x or y. */
static inline float4 sample_offset(const struct sample_state *state, uint32_t sample, uint32_t axis)
{
    return quad_to_float(state->locations[axis][sample]) / SUBPIXELS;
}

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
    bool is_generated; /* by PARAM_GEN, after the others: a point's S and T are its z and w */
};

/* What the shader processor input (SPI) gives a pixel wave. */
struct interpolator_state {
    struct attribute attributes[MAX_PARAMETERS + 1];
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
    bool takes_alpha, takes_coverage; /* for alpha to coverage: that of MRT0, and that of MRTZ */
    uint8_t samples_log2;
    bool tests_early;
    bool counts_samples;
    bool clears; /* every pixel has the next depth */
    float clear_depth;
    bool copies_depth, copies_stencil; /* to the first colour target, with no shader */
    uint8_t copied_sample;
    bool copies_live_sample;                   /* the first that is live, from that one on */
    bool expands_depth, expands_stencil;       /* a decompress pass, which need not test */
    bool compresses_depth, compresses_stencil; /* a card would, with HTILE */
};

struct color_buffer {
    struct element_format format;
    uint8_t select[4];  /* as in a T# that reads it */
    uint8_t write_mask; /* bit 0 for red; 0 if the draw leaves it alone */
    uint8_t export;     /* the MRT that it takes */
    uint8_t rop3;
    bool blends, hides_alpha;
    bool is_compressed; /* by DCC, which only the time shows */
    struct blend_equation color, alpha;
    struct fmask_format samples;
    bool has_fmask; /* if not, it has as many samples as fragments */
    struct recoding recoding, fmask_recoding;
};

/* What the halves of a compressed export hold. */
static inline enum number_format export_halves(enum export_format format)
{
    static const enum number_format integers[] = {NFMT_UNORM, NFMT_SNORM, NFMT_UINT, NFMT_SINT};

    return format >= EXPORT_FORMAT_UNORM16 && format <= EXPORT_FORMAT_SINT16
               ? integers[format - EXPORT_FORMAT_UNORM16]
               : NFMT_FLOAT;
}

/* The colour block (CB). */
struct color_block {
    struct color_buffer buffers[MAX_COLOR_TARGETS];
    enum export_format export_formats[MAX_COLOR_TARGETS];
    float blend_constant[4];
    bool expands;  /* the first target: an eliminate or decompress pass, which writes no colour */
    bool resolves; /* target 0 into target 1, with no shader */
};

struct draw_state {
    struct shader_state vertex_shader, pixel_shader;
    bool shades_pixels; /* false if nothing would come of it */
    struct assembly_state assembly;
    struct tessellation_state tessellation;
    enum primitive_type passed_type; /* from assembly, or from the tessellator if that is on */
    struct geometry_state geometry;
    struct stream_out_state stream_out;
    struct clip_state clip;
    struct viewport_transform viewports[MAX_VIEWPORTS];
    uint32_t viewport_count;
    struct setup_state setup;
    struct scan_state scan;
    struct sample_state samples;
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
bool decode_stages(const struct target *target, const struct register_file *registers,
                   struct draw_state *state, struct error *error);
void decode_raster_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state);
bool decode_output_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state, struct error *error);
/* After those two. */
bool decode_sample_state(const struct register_file *registers, struct draw_state *draw,
                         struct error *error);

#endif
