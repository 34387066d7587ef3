/* The front of the pipeline, from indices to shaded vertices:
 *
 *   assembly -> [LS, HS, tessellator] -> [ES, GS] -> VS -> stream-out and setup
 *
 * Each part gathers a batch of what it is given, as large as the driver's rings allow. A flush runs
 * the batch's waves, hands on what they make, and flushes the next part, so that the rings are free
 * again. Memory therefore does not grow with the draw, however much it amplifies.
 *
 * The functions that return bool have set pipeline->error when they return false. */
#ifndef SIM_GRAPHICS_FRONT_H
#define SIM_GRAPHICS_FRONT_H

#include "sim/graphics/pipeline.h"

enum {
    TRIANGLE_CORNERS = 3,
    MAX_PRIMITIVE_VERTICES = 6,
    GEOMETRY_VGPRS = 8,
    MERGED_GEOMETRY_VGPRS = 5
};

/* The provoking vertex is the first or the last, as assembly_state says. */
struct named_primitive {
    struct vertex_name vertices[MAX_PRIMITIVE_VERTICES];
    uint32_t id;
    uint8_t hidden_edges;
    bool starts_run;
};

struct patch {
    struct vertex_name vertices[MAX_PATCH_POINTS];
    uint32_t id;
};

/* assembly.c */
struct assembly {
    const struct assembly_state *state;
    const uint8_t *indices;
    uint32_t instance, stepped_instance, primitive_id;
    uint32_t start, end;           /* of the current run of indices between restarts */
    uint32_t next, part;           /* primitive in that run, and triangle of a quad */
    uint64_t elements, primitives; /* so far */
};

/* With its adjacent vertices, if it has any. */
uint32_t geometry_input_vertices(enum primitive_type type);
struct assembly assembly_start(const struct assembly_state *state, const uint8_t *indices);
/* Passes on all the draw's primitives. */
bool assemble_primitives(struct pipeline *pipeline, struct assembly *assembly);
/* False if the draw has no more. */
bool assemble_patch(struct assembly *assembly, struct patch *patch);
/* Which vertex of a strip's triangle comes nth. Odd ones swap the two that do not provoke. */
uint32_t strip_corner(uint32_t n, bool is_odd, bool last_vertex_provokes);

/* launch.c */
/* Sets `count` VGPRs from `first`, a lane for each name. */
void give_vertex_inputs(struct wave *wave, uint32_t first, uint32_t count,
                        const struct vertex_name *names, uint32_t lanes);
/* The wave's system SGPRs are these, and then its scratch offset. */
void give_system_sgprs(struct wave *wave, const uint32_t *sgprs, uint32_t count);

/* s2 to s4 of a merged wave. Lanes count for each half: LS and HS, or ES and GS. */
struct merged_inputs {
    uint32_t s2, s4;
    uint32_t lanes[2], wave_id;
};

void give_merged_sgprs(struct wave *wave, const uint32_t user_data_address[2],
                       struct merged_inputs inputs);
/* Starts the nth group of a stage's launch. Its waves have `rings`, so far with no part. */
void start_stage_group(struct pipeline *pipeline, struct group *group, uint32_t n, uint32_t waves,
                       uint32_t waves_per_group);
/* Runs the workload's groups, one to a stream. */
bool run_stage(struct pipeline *pipeline, struct workload workload);

/* Of a group of `lanes`, those that fall to the wave. */
static inline uint32_t wave_share(const struct wave *wave, uint32_t lanes)
{
    return MIN(lanes - MIN(lanes, wave->index * WAVE_LANES), WAVE_LANES);
}

/* The nth of a ring's `count` parts, from its end: see sim/exec/memory/ring_bounds.c. */
static inline struct ring_part nth_ring_part(uint32_t count, uint32_t bytes, uint32_t n)
{
    return (struct ring_part){bytes ? (count - 1 - n) * bytes : 0, bytes};
}

/* The first n of them together. */
static inline struct ring_part first_ring_parts(uint32_t count, uint32_t bytes, uint32_t n)
{
    return (struct ring_part){nth_ring_part(count, bytes, n - 1).offset, n * bytes};
}

static inline struct ring_part offchip_part(const struct draw_state *state, uint32_t hull_group)
{
    const struct tessellation_state *tessellation = &state->tessellation;
    return nth_ring_part(tessellation->offchip_buffers, tessellation->offchip_bytes, hull_group);
}

/* hull.c */
struct hull_batch *hull_create(struct pipeline *pipeline);
bool hull_add(struct pipeline *pipeline, const struct patch *patch);
bool hull_flush(struct pipeline *pipeline);

/* geometry.c */
struct geometry_batch *geometry_create(struct pipeline *pipeline);
bool geometry_add(struct pipeline *pipeline, const struct named_primitive *primitive);
bool geometry_flush(struct pipeline *pipeline);

/* emitted.c */
/* Draws what a batch's geometry waves emitted. Wave n has the nth part of the GSVS ring. */
bool draw_emitted(struct pipeline *pipeline, struct emissions *const *waves, uint32_t count);

/* vertex.c */
bool shade_vertices(struct pipeline *pipeline);

/* stream_out.c */
/* Counts the batch's primitives, and finds room in the buffers for as many as fit. */
void stream_out_allot(struct pipeline *pipeline);

/* draw.c */
/* What follows is of this type and stream. The batch must be empty. */
void batch_select(struct pipeline *pipeline, enum primitive_type type, uint32_t stream);
bool batch_flush(struct pipeline *pipeline);
/* For what assembly or the tessellator makes: to the geometry shader, if there is one. */
bool pass_on(struct pipeline *pipeline, const struct named_primitive *primitive);
bool flush_passed(struct pipeline *pipeline);

INLINE bool names_differ(const struct vertex_name *a, const struct vertex_name *b)
{
    return (a->key ^ b->key) | (a->hull_group ^ b->hull_group) | (a->inputs[0] ^ b->inputs[0]) |
           (a->inputs[1] ^ b->inputs[1]) | (a->inputs[2] ^ b->inputs[2]) |
           (a->inputs[3] ^ b->inputs[3]);
}

/* The vertex's place in the list, which is new unless it can be reused. */
INLINE uint32_t vertex_list_place(struct vertex_list *list, const struct vertex_name *name)
{
    enum { REUSE_DEPTH = 30 }; /* a vertex is shaded again once this many have followed it */
    uint16_t *recent = &list->recent[name->key % COUNT_OF(list->recent)];
    const uint32_t place = *recent, count = list->count;

    if (place >= list->first_reusable && count - place - 1 < REUSE_DEPTH &&
        !names_differ(&list->names[place], name))
        return place;
    *recent = (uint16_t)count;
    list->count = count + 1;
    list->names[count] =
        (struct vertex_name){{name->inputs[0], name->inputs[1], name->inputs[2], name->inputs[3]},
                             name->key,
                             name->hull_group};
    return count;
}

/* `corners` is primitive_vertices of the batch's type. */
INLINE bool batch_add(struct pipeline *pipeline, const struct named_primitive *named,
                      uint32_t corners)
{
    struct batch *batch = &pipeline->batch;
    uint16_t places[TRIANGLE_CORNERS];

    if (MAX(batch->primitive_count, batch->named.count) + TRIANGLE_CORNERS > batch->capacity &&
        !batch_flush(pipeline))
        return false;
#pragma GCC unroll 3
    for (uint32_t n = 0; n < TRIANGLE_CORNERS; n++)
        places[n] =
            !n || n < corners ? vertex_list_place(&batch->named, &named->vertices[n]) : places[0];
    batch->primitives[batch->primitive_count++] =
        (struct primitive){{places[0], places[1], places[2]},
                           places[pipeline->state.assembly.last_vertex_provokes ? corners - 1 : 0],
                           named->id,
                           named->hidden_edges,
                           named->starts_run};
    return true;
}

/* The counter of the vertices that those two name. */
static inline enum statistic passed_statistic(const struct draw_state *state)
{
    return state->tessellation.enabled ? STATISTIC_DOMAIN_POINTS : STATISTIC_VERTICES;
}

#endif
