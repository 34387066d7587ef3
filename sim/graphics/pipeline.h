/* The stages of a draw, and what passes between them.
 *
 * A draw goes through in batches of bounded size: assemble primitives, shade their vertices
 * (front.h), clip and set them up as shapes, sort those into screen tiles, and shade each tile's
 * pixels. Tiles share no pixel and keep their shapes in order, so threads cannot change the
 * picture. */
#ifndef SIM_GRAPHICS_PIPELINE_H
#define SIM_GRAPHICS_PIPELINE_H

#include "sim/core/shader_rings.h"
#include "sim/core/workload.h"
#include "sim/graphics/state.h"
#include "sim/graphics/surface.h"

enum {
    /* The guard band, in pixels. Within it, a tile's edge functions fit in 32 bits. */
    GUARD_LOW = -8191,
    GUARD_HIGH = MAX_IMAGE_SIZE + 8191,
    TILE_SIZE = 64,
    TILE_QUADS = TILE_SIZE * TILE_SIZE / QUAD_LANES,
    STIPPLE_BITS = 16,
};

/* The components of a corner's `values`, all of which are linear on the screen. I and J are the
 * weights of the primitive's second and third vertices. */
enum { VALUE_DEPTH, VALUE_INVERSE_W, VALUE_I_OVER_W, VALUE_J_OVER_W };

struct corner {
    float4 values;
    int32_t x, y; /* in subpixels */
};

/* Adding this leaves no bits for a fraction, so the sum is rounded to nearest even. */
#define SNAP_ROUNDER 0x1.8p52

static inline int32_t snap_to_subpixel(double coordinate)
{
    double bounded = coordinate > GUARD_LOW ? MIN(coordinate, GUARD_HIGH) : GUARD_LOW;

    return (int32_t)(bounded * SUBPIXELS + SNAP_ROUNDER - SNAP_ROUNDER);
}

/* Positive if the corners go clockwise on the screen. */
static inline int64_t doubled_area(const struct corner *a, const struct corner *b,
                                   const struct corner *c)
{
    return (int64_t)(b->x - a->x) * (c->y - a->y) - (int64_t)(c->x - a->x) * (b->y - a->y);
}

/* Makes I one at the second of three corners, and J at the third. Both must have been zero. */
static inline void weigh_corners(struct corner corners[3])
{
    corners[1].values += corners[1].values[VALUE_INVERSE_W] * (float4){0, 0, 1, 0};
    corners[2].values += corners[2].values[VALUE_INVERSE_W] * (float4){0, 0, 0, 1};
}

/* Bit numbers in vertex.outside. */
enum clip_plane {
    CLIP_NEAR,
    CLIP_FAR,
    CLIP_LEFT,
    CLIP_RIGHT,
    CLIP_TOP,
    CLIP_BOTTOM,
    CLIP_DISTANCE,
    CLIP_NOT_FINITE = CLIP_DISTANCE + MAX_DISTANCES,
};

struct vertex {
    float4 position;
    struct corner corner; /* without I and J; meaningful if it is outside no plane */
    float point_size;
    uint32_t outside;
    uint16_t layer;
    uint8_t viewport;
    bool hides_edge; /* the one that starts here */
    float distances[MAX_DISTANCES];
};

/* What tells a vertex from every other, before it is shaded. */
struct vertex_name {
    uint32_t inputs[4];  /* its lane's first VGPRs */
    uint32_t key;        /* differs among vertices that lie close together */
    uint32_t hull_group; /* whose off-chip buffer has its patch */
};

struct vertex_list {
    struct vertex_name *names;
    uint32_t count, first_reusable;
    uint16_t recent[256]; /* by the low bits of a key, where that vertex last went */
};

/* Points and lines repeat their first vertex. */
struct primitive {
    uint16_t vertices[3], provoking;
    uint32_t id;
    uint8_t hidden_edges; /* bit n: the one from vertex n lies inside a quad or polygon */
    bool starts_run;
};

struct batch {
    enum primitive_type type;
    uint32_t stream;
    struct vertex_list named;
    ARRAY(uint32_t) wave_starts; /* each wave's first vertex, and then the end of the last */
    struct vertex *vertices;
    float4 *attributes; /* interpolator.attribute_count for each vertex */
    struct primitive *primitives;
    uint32_t primitive_count, capacity;
    struct ring_part emitted; /* of the GSVS ring, for a copy shader */
    /* The first so many vertices go to the stream-out buffers, from these dwords. */
    uint32_t streamed_vertices, buffer_offsets[STREAM_OUT_BUFFERS];
};

/* Which edges bound a shape, besides its box. */
enum shape_kind {
    SHAPE_BOX,      /* none */
    SHAPE_STRIP,    /* that from corner 0 to 1, and its parallel through corner 2 */
    SHAPE_TRIANGLE, /* those between the corners */
};

/* What the rasteriser fills: a clipped piece of a primitive. Its corners are never in line. */
struct shape {
    struct corner corners[3];
    struct rectangle box; /* not scissored, so that the scissor cannot change any value */
    uint32_t primitive;
    enum shape_kind kind;
    enum face face;
    uint16_t layer;
    uint8_t viewport;
    bool is_point;
    uint8_t point_vertex; /* which of its primitive's */
    float stipple;        /* of a line: the pixels that its pattern has already run for */
};

/* Tile `number` has the shapes listed in entries[first] and on. */
struct bin {
    uint32_t number, first, count;
};

struct bins {
    ARRAY(struct shape) shapes;
    ARRAY(struct bin) tiles; /* those that have shapes */
    ARRAY(uint32_t) entries;
    uint32_t *counts; /* for every tile */
    uint32_t columns, rows, entry_count;
};

struct pipeline {
    struct gpu *gpu;
    struct draw_state state;
    struct rectangle bounds; /* holds every viewport's scissor */
    float stipple;           /* as in the next line's shape */
    struct mapped_surface depth, stencil, colors[MAX_COLOR_TARGETS], fmasks[MAX_COLOR_TARGETS];
    struct hull_batch *hull;
    struct geometry_batch *geometry;
    _Atomic uint64_t ring_bases[SHADER_RING_COUNT];
    uint64_t waves_before[HW_STAGE_COUNT];
    struct batch batch;
    struct bins bins;
    struct error *error;
    struct arena arena;
};

/* The pixels that the shape may cover. */
static inline struct rectangle shape_pixels(const struct pipeline *pipeline,
                                            const struct shape *shape)
{
    return rectangle_overlap(shape->box, pipeline->state.viewports[shape->viewport].scissor);
}

/* launch.c */
/* Starts a group of one wave, whose system SGPRs are these and then its scratch offset. */
struct wave *pipeline_start_wave(struct group *group, uint64_t number, const uint32_t *sgprs,
                                 uint32_t sgpr_count);

/* targets.c */
/* Finds the surfaces that the draw uses, and cuts its scissors to fit them. */
bool map_targets(struct pipeline *pipeline, const struct register_file *registers,
                 struct error *error);

/* target_accesses.c */
void note_target_accesses(const struct pipeline *pipeline, const struct shape *shape,
                          const struct quad *quads, uint32_t count);

/* assembly.c */
/* Of each point, line or triangle that comes of this type; 0 if it cannot be drawn. */
uint32_t primitive_vertices(enum primitive_type type);

/* clip.c */
enum { MAX_CLIPPED_CORNERS = 3 + CLIP_NOT_FINITE };

/* Brings an exported position to clip space, and gives it its distances from the user's planes. */
void clip_prepare(const struct clip_state *clip, struct vertex *vertex);
/* Returns how many corners remain of a primitive of `count` vertices, all of one viewport. */
uint32_t clip_primitive(const struct draw_state *state, const struct vertex *const vertices[3],
                        uint32_t count, struct corner corners[MAX_CLIPPED_CORNERS]);

/* setup.c */
enum { OUTLINE_CORNERS = 4 };

/* The places of the shape's corners, in order around it. A triangle ends with its first again. */
void shape_outline(const struct shape *shape, struct corner corners[OUTLINE_CORNERS]);
/* Sets up the batch's primitives from *next on, until the bins are full, and moves *next past them.
 * Returns how many of them clipping left anything of. */
uint32_t setup_primitives(struct pipeline *pipeline, uint32_t *next);

/* bin.c */
static inline bool bins_are_full(const struct bins *bins)
{
    enum { SHAPE_LIMIT = 32768, ENTRY_LIMIT = 1 << 20 }; /* which bound their memory */
    return bins->shapes.count >= SHAPE_LIMIT || bins->entry_count >= ENTRY_LIMIT;
}

void bins_create(struct pipeline *pipeline);
void bins_add(struct pipeline *pipeline, const struct shape *shape);
void bins_sort(struct pipeline *pipeline);
void bins_clear(struct bins *bins);
struct rectangle bins_tile_pixels(const struct bins *bins, uint32_t tile);

/* A shape's values, as planes from the centre of pixel (x, y). */
struct planes {
    float4 base, step_x, step_y;
    int32_t x, y;
    float vertex_w[2]; /* of the second and third vertices, if an input is not perspective */
};

static inline float4 planes_value(const struct planes *planes, uint32_t value, struct quad quad)
{
    float4 x = quad_to_float(quad.x - planes->x + (int4){0, 1, 0, 1});
    float4 y = quad_to_float(quad.y - planes->y + (int4){0, 0, 1, 1});
    return planes->base[value] + (planes->step_x[value] * x + planes->step_y[value] * y);
}

struct shape_slot {
    const struct shape *shape;
    struct planes planes;
};

/* A pixel wave's quads. Entries past `count` repeat the last, with no pixel covered. */
struct wave_quads {
    uint32_t count;
    struct quad quads[WAVE_QUADS];
    const struct shape_slot *slots[WAVE_QUADS]; /* valid only while the wave is being started */
    /* Only with sample_state.enabled. */
    struct coverage coverage[WAVE_QUADS];
    uint8_t iterations[WAVE_QUADS]; /* the sample that is shaded */
};

struct quad_depth {
    float4 centres;
    float step_x, step_y;
};

static inline struct quad_depth depth_of(const struct planes *planes, struct quad quad)
{
    return (struct quad_depth){planes_value(planes, VALUE_DEPTH, quad), planes->step_x[VALUE_DEPTH],
                               planes->step_y[VALUE_DEPTH]};
}

/* What a running pixel wave needs of its tile, which may have moved on by the time it ends. */
struct pixel_wave {
    struct wave_quads own;
    const struct shape *shapes[WAVE_QUADS];
    const struct primitive *primitives;
    struct quad_depth depths[WAVE_QUADS]; /* for late tests */
};

/* attributes.c */
/* `first_quads` has a bit for the first quad of each primitive. */
void load_attributes(const struct pipeline *pipeline, const struct wave_quads *quads,
                     uint32_t first_quads, uint8_t *lds);

/* depth_copy.c. The coverage is NULL unless samples are enabled. */
void copy_depth_to_color(const struct pipeline *pipeline, const struct quad *quads,
                         const struct coverage *coverage, uint32_t count);

/* samples.c */
/* What the quads add to an occlusion query. */
uint64_t count_samples(const struct sample_state *state, const struct coverage *coverage,
                       uint32_t count);
/* A row of floats: how far each lane's place is from its pixel's centre, along x or y. */
void place_offsets(const struct sample_state *state, const struct wave_quads *quads,
                   enum sample_place place, uint32_t axis, uint32_t *offsets);
/* The shader's coverage input. */
uint32_t exposed_coverage(const struct sample_state *state, uint64_t lit, uint32_t pixel);
/* The samples that a quad's mask export, or its alpha, lets through. */
uint64_t samples_of_export(const struct sample_state *state, const uint32_t masks[QUAD_LANES]);
uint64_t samples_of_alpha(const struct sample_state *state, float4 alpha);

#endif
