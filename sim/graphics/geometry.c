/* The geometry shader. Before gfx9, ES waves write their vertices to the ESGS ring, and GS waves
 * read them there. On gfx9 the waves of a subgroup do both, through LDS. GS waves write to the GSVS
 * ring, and say with s_sendmsg what they have emitted. */
#include "sim/graphics/front.h"

enum {
    MAX_GEOMETRY_WAVES = 128,
    MAX_SUBGROUPS = 128,
    MAX_BATCH_GSVS_BYTES = 16 << 20,
};

/* Vertices that are shaded together: before gfx9, by one ES wave. */
struct subgroup {
    uint32_t first_vertex, vertices, first_primitive, primitives;
    uint32_t first_wave; /* of its GS waves, on gfx9 */
};

struct geometry_input {
    uint32_t offsets[MAX_PRIMITIVE_VERTICES]; /* in dwords of the ring or of LDS */
    uint32_t id;
};

struct geometry_batch {
    struct vertex_list vertices;
    uint32_t *offsets; /* for each of them */
    ARRAY(struct geometry_input) inputs;
    struct subgroup subgroups[MAX_SUBGROUPS];
    uint32_t subgroup_count, subgroup_capacity;
    struct emissions *waves[MAX_GEOMETRY_WAVES];
    uint32_t wave_count, wave_capacity;
};

struct geometry_batch *geometry_create(struct pipeline *pipeline)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    struct arena *arena = &pipeline->arena;
    struct geometry_batch *batch = arena_new(arena, struct geometry_batch);
    const uint32_t affordable =
        MAX(MAX_BATCH_GSVS_BYTES / MAX(state->gsvs_bytes, 1), MAX_STAGE_LANES / WAVE_LANES);

    batch->subgroup_capacity = MIN(state->esgs_parts, MAX_SUBGROUPS);
    batch->wave_capacity = MIN(MIN(state->gsvs_parts, MAX_GEOMETRY_WAVES), affordable);

    const uint32_t vertices = batch->subgroup_capacity * state->subgroup_lanes;
    batch->vertices.names = arena_array(arena, struct vertex_name, vertices);
    batch->offsets = arena_array(arena, uint32_t, vertices);
    return batch;
}

static uint32_t waves_for(const struct geometry_state *state, uint32_t primitives)
{
    return (uint32_t)divide_up((uint64_t)primitives * state->instances, WAVE_LANES);
}

static struct ring_part esgs_part(const struct geometry_state *state, uint32_t n)
{
    return nth_ring_part(state->esgs_parts, state->esgs_bytes, n);
}

/* Returns the lanes that have a vertex. */
static uint32_t give_export_inputs(const struct pipeline *pipeline, const struct subgroup *subgroup,
                                   struct wave *wave, uint32_t first_vgpr)
{
    const struct vertex_name *names = &pipeline->geometry->vertices.names[subgroup->first_vertex];
    const uint32_t lanes = wave_share(wave, subgroup->vertices);

    if (pipeline->state.tessellation.enabled)
        wave->rings->parts[OFFCHIP_RING] = offchip_part(&pipeline->state, names->hull_group);
    give_vertex_inputs(wave, first_vgpr, pipeline->state.geometry.export_vgprs,
                       &names[lanes ? wave->index * WAVE_LANES : 0], lanes);
    return lanes;
}

static bool next_export_wave(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct subgroup *subgroup = &pipeline->geometry->subgroups[stream->index];
    struct wave *wave = group->waves;

    if (stream->groups_started || !subgroup->vertices)
        return false;
    start_stage_group(pipeline, group, stream->index, 1, 1);
    const uint32_t lanes = give_export_inputs(pipeline, subgroup, wave, 0);
    struct ring_part *parts = wave->rings->parts;
    parts[ESGS_RING] = esgs_part(state, stream->index);

    /* The second says that the control points are off the chip. */
    const uint32_t sgprs[] = {parts[OFFCHIP_RING].offset, 1, parts[ESGS_RING].offset};
    const uint32_t skipped = group->shader->rsrc2 & SPI_SHADER_PGM_RSRC2_ES_OC_LDS_EN ? 0 : 2;
    give_system_sgprs(wave, sgprs + skipped, COUNT_OF(sgprs) - skipped);
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(lanes));
    group->defined_vgprs = state->export_vgprs;
    return true;
}

/* A primitive's instances are in neighbouring lanes. `first` counts them through the batch. */
static void give_geometry_inputs(const struct pipeline *pipeline, struct wave *wave, uint32_t first,
                                 uint32_t lanes)
{
    const struct geometry_state *state = &pipeline->state.geometry;

    for (uint32_t lane = 0; lane < lanes; lane++) {
        const struct geometry_input *input =
            &pipeline->geometry->inputs.items[(first + lane) / state->instances];
        const uint32_t *at = input->offsets, instance = (first + lane) % state->instances;
        const uint32_t apart[] = {at[0], at[1], input->id, at[2], at[3], at[4], at[5], instance};
        const uint32_t merged[] = {at[0] | at[1] << 16, at[2] | at[3] << 16, input->id, instance,
                                   at[4] | at[5] << 16};
        for (uint32_t n = 0; n < MIN(state->geometry_vgprs, wave->vgpr_count); n++)
            wave->vgpr[n][lane] = state->is_merged ? merged[n] : apart[n];
    }
}

static void open_emissions(const struct pipeline *pipeline, struct wave *wave, uint32_t n,
                           uint32_t lanes)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    struct emissions *emissions = pipeline->geometry->waves[n];

    *emissions = (struct emissions){.cuts = emissions->cuts,
                                    .lanes = low_mask(lanes),
                                    .max_vertices = state->max_vertices,
                                    .wave_id = n};
    memset(emissions->cuts, 0,
           MAX_VERTEX_STREAMS * (state->max_vertices + 1) * sizeof *emissions->cuts);
    wave->rings->emissions = emissions;
    wave->rings->parts[GSVS_RING] = nth_ring_part(state->gsvs_parts, state->gsvs_bytes, n);
}

static bool next_geometry_wave(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct geometry_batch *batch = pipeline->geometry;
    const uint32_t n = stream->index, first = n * WAVE_LANES;
    struct wave *wave = group->waves;

    if (stream->groups_started)
        return false;
    const uint32_t lanes = MIN(batch->inputs.count * state->instances - first, WAVE_LANES);
    start_stage_group(pipeline, group, n, 1, 1);
    open_emissions(pipeline, wave, n, lanes);
    wave->rings->input =
        first_ring_parts(state->esgs_parts, state->esgs_bytes, batch->subgroup_count);
    give_geometry_inputs(pipeline, wave, first, lanes);
    give_system_sgprs(wave, (uint32_t[]){wave->rings->parts[GSVS_RING].offset, n}, 2);
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(lanes));
    group->defined_vgprs = GEOMETRY_VGPRS;
    return true;
}

static void start_merged_wave(const struct pipeline *pipeline, const struct subgroup *subgroup,
                              struct wave *wave)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct ring_part *parts = wave->rings->parts;
    const uint32_t vertices = give_export_inputs(pipeline, subgroup, wave, MERGED_GEOMETRY_VGPRS);
    const uint32_t lanes = wave_share(wave, subgroup->primitives * state->instances);
    const uint32_t id = lanes ? subgroup->first_wave + wave->index : 0;

    if (lanes)
        open_emissions(pipeline, wave, id, lanes);
    give_geometry_inputs(pipeline, wave,
                         subgroup->first_primitive * state->instances + wave->index * WAVE_LANES,
                         lanes);
    give_merged_sgprs(
        wave, state->user_data_address,
        (struct merged_inputs){
            parts[GSVS_RING].offset, parts[OFFCHIP_RING].offset, {vertices, lanes}, id});
}

static bool next_subgroup(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct subgroup *subgroup = &pipeline->geometry->subgroups[stream->index];

    if (stream->groups_started)
        return false;
    start_stage_group(
        pipeline, group, stream->index,
        MAX(divide_up(subgroup->vertices, WAVE_LANES), waves_for(state, subgroup->primitives)),
        state->subgroup_lanes / WAVE_LANES);
    for (uint32_t i = 0; i < group->wave_count; i++)
        start_merged_wave(pipeline, subgroup, &group->waves[i]);
    group->defined_vgprs = MERGED_GEOMETRY_VGPRS + state->export_vgprs;
    return true;
}

static void create_emissions(struct pipeline *pipeline)
{
    struct geometry_batch *batch = pipeline->geometry;
    const uint32_t cuts = MAX_VERTEX_STREAMS * (pipeline->state.geometry.max_vertices + 1);

    for (uint32_t n = 0; n < batch->wave_count; n++) {
        if (!batch->waves[n]) {
            batch->waves[n] = arena_new(&pipeline->arena, struct emissions);
            batch->waves[n]->cuts = arena_array(&pipeline->arena, uint64_t, cuts);
        }
    }
}

static bool run_waves(struct pipeline *pipeline)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct geometry_batch *batch = pipeline->geometry;

    if (state->is_merged)
        return run_stage(
            pipeline, (struct workload){&state->geometry_shader, state->subgroup_lanes / WAVE_LANES,
                                        batch->subgroup_count, .next_group = next_subgroup});
    return run_stage(pipeline, (struct workload){&state->export_shader, 1, batch->subgroup_count,
                                                 .next_group = next_export_wave}) &&
           run_stage(pipeline, (struct workload){&state->geometry_shader, 1, batch->wave_count,
                                                 .next_group = next_geometry_wave});
}

bool geometry_flush(struct pipeline *pipeline)
{
    const struct draw_state *state = &pipeline->state;
    struct query_counters *queries = &pipeline->gpu->queries;
    struct geometry_batch *batch = pipeline->geometry;

    if (!batch->inputs.count)
        return true;
    create_emissions(pipeline);
    if (!run_waves(pipeline) || !draw_emitted(pipeline, batch->waves, batch->wave_count))
        return false;
    query_count(queries, passed_statistic(state), batch->vertices.count);
    query_count(queries, STATISTIC_GEOMETRY_INVOCATIONS,
                (uint64_t)batch->inputs.count * state->geometry.instances);
    batch->vertices.count = batch->inputs.count = batch->subgroup_count = batch->wave_count = 0;
    return true;
}

/* ES_VERTS_PER_SUBGRP is looked at between primitives, so the last may pass it. */
static bool needs_new_subgroup(const struct pipeline *pipeline,
                               const struct named_primitive *primitive)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct geometry_batch *batch = pipeline->geometry;

    if (!batch->subgroup_count)
        return true;
    const struct subgroup *last = &batch->subgroups[batch->subgroup_count - 1];
    return last->vertices + state->input_vertices > state->subgroup_lanes ||
           last->vertices >= state->subgroup_vertices ||
           last->primitives >= state->subgroup_primitives ||
           batch->vertices.names[batch->vertices.count - 1].hull_group !=
               primitive->vertices->hull_group;
}

/* How many GS waves the batch would have with one more primitive. */
static uint32_t waves_with_another(const struct pipeline *pipeline, bool opens_subgroup)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    const struct geometry_batch *batch = pipeline->geometry;

    if (!state->is_merged)
        return waves_for(state, batch->inputs.count + 1);
    if (opens_subgroup)
        return batch->wave_count + waves_for(state, 1);
    const struct subgroup *last = &batch->subgroups[batch->subgroup_count - 1];
    return last->first_wave + waves_for(state, last->primitives + 1);
}

/* In the ring, each dword of a vertex has a row of 64 lanes. */
static uint32_t place_vertex(struct pipeline *pipeline, const struct vertex_name *name)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    struct geometry_batch *batch = pipeline->geometry;
    struct subgroup *subgroup = &batch->subgroups[batch->subgroup_count - 1];
    const uint32_t place = vertex_list_place(&batch->vertices, name);

    if (place == subgroup->first_vertex + subgroup->vertices) {
        const uint32_t lane = subgroup->vertices++;
        batch->offsets[place] = state->is_merged
                                    ? lane * state->vertex_dwords & UINT16_MAX
                                    : esgs_part(state, batch->subgroup_count - 1).offset / 4 + lane;
    }
    return batch->offsets[place];
}

bool geometry_add(struct pipeline *pipeline, const struct named_primitive *primitive)
{
    const struct geometry_state *state = &pipeline->state.geometry;
    struct geometry_batch *batch = pipeline->geometry;
    struct geometry_input input = {.id = primitive->id};
    bool opens = needs_new_subgroup(pipeline, primitive);

    if (batch->subgroup_count + opens > batch->subgroup_capacity ||
        waves_with_another(pipeline, opens) > batch->wave_capacity) {
        if (!geometry_flush(pipeline))
            return false;
        opens = true;
    }
    const uint32_t waves = waves_with_another(pipeline, opens);
    if (opens) {
        batch->subgroups[batch->subgroup_count++] =
            (struct subgroup){batch->vertices.count, 0, batch->inputs.count, 0, batch->wave_count};
        batch->vertices.first_reusable = state->is_merged ? batch->vertices.count : 0;
    }
    for (uint32_t n = 0; n < state->input_vertices; n++)
        input.offsets[n] = place_vertex(pipeline, &primitive->vertices[n]);
    array_push(&pipeline->arena, &batch->inputs, input);
    batch->subgroups[batch->subgroup_count - 1].primitives++;
    batch->wave_count = waves;
    return true;
}
