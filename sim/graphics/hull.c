/* Tessellation. LS waves leave a group's control points in LDS. Its HS waves read them there, and
 * write to one off-chip buffer and to the factor ring. The tessellator reads the factors, and names
 * the vertices for the next stage. */
#include <inttypes.h>

#include "sim/graphics/front.h"

enum {
    MAX_HULL_GROUPS = 64,
    HULL_VGPRS = 2,
    RELATIVE_POINT_SHIFT = 8, /* in v1, above the patch's number in its group */
};

/* In the control word, which comes before a group's factors. */
#define OUTPUTS_ARE_OFF_CHIP (UINT32_C(1) << 31)

struct hull_group {
    uint32_t first_id, patches;
    struct vertex_name names[MAX_STAGE_LANES];
    uint8_t *lds; /* as the LS waves left it */
};

struct hull_batch {
    struct hull_group *groups[MAX_HULL_GROUPS];
    uint32_t count, capacity;
    /* Neighbouring patches often have the same factors. */
    uint32_t mesh_factors[MAX_TESS_FACTORS];
    struct patch_mesh mesh;
};

struct hull_batch *hull_create(struct pipeline *pipeline)
{
    const struct tessellation_state *state = &pipeline->state.tessellation;
    struct hull_batch *batch = arena_new(&pipeline->arena, struct hull_batch);

    batch->capacity = MIN(MIN(state->offchip_buffers, state->factor_parts), MAX_HULL_GROUPS);
    return batch;
}

static uint32_t group_waves(const struct tessellation_state *state, enum hardware_stage stage,
                            uint32_t patches)
{
    const uint32_t points = state->is_merged ? MAX(state->input_points, state->output_points)
                            : stage == HW_LS ? state->input_points
                                             : state->output_points;
    return (uint32_t)divide_up((uint64_t)patches * points, WAVE_LANES);
}

static const struct hull_group *start_group(struct pipeline *pipeline, uint32_t n,
                                            struct group *group)
{
    const struct tessellation_state *state = &pipeline->state.tessellation;
    const struct hull_group *hull = pipeline->hull->groups[n];
    const enum hardware_stage stage = group->shader->stage;

    start_stage_group(pipeline, group, n, group_waves(state, stage, hull->patches),
                      group_waves(state, stage, state->group_patches));
    return hull;
}

/* Returns the lanes that have a control point, like the next. */
static uint32_t give_local_inputs(const struct tessellation_state *state,
                                  const struct hull_group *hull, struct wave *wave,
                                  uint32_t first_vgpr)
{
    const uint32_t lanes = wave_share(wave, hull->patches * state->input_points);

    give_vertex_inputs(wave, first_vgpr, state->local_vgprs, &hull->names[wave->index * WAVE_LANES],
                       lanes);
    return lanes;
}

static uint32_t give_hull_inputs(const struct tessellation_state *state,
                                 const struct hull_group *hull, struct wave *wave)
{
    const uint32_t lanes = wave_share(wave, hull->patches * state->output_points);

    for (uint32_t lane = 0; lane < lanes; lane++) {
        const uint32_t point = wave->index * WAVE_LANES + lane;
        const uint32_t patch = point / state->output_points;
        wave->vgpr[0][lane] = hull->first_id + patch;
        wave->vgpr[1][lane] = patch | point % state->output_points << RELATIVE_POINT_SHIFT;
    }
    return lanes;
}

static bool next_local_group(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct tessellation_state *state = &pipeline->state.tessellation;

    if (stream->groups_started)
        return false;
    const struct hull_group *hull = start_group(pipeline, stream->index, group);
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        give_system_sgprs(wave, NULL, 0);
        wave_set_sgpr64(wave, SGPR_EXEC, low_mask(give_local_inputs(state, hull, wave, 0)));
    }
    group->defined_vgprs = state->local_vgprs;
    return true;
}

static void retire_local_group(void *context, struct group *group)
{
    const struct pipeline *pipeline = context;

    memcpy(pipeline->hull->groups[group->id[0]]->lds, group->lds, group->shader->lds_bytes);
}

static void start_hull_wave(const struct tessellation_state *state, const struct hull_group *hull,
                            struct wave *wave)
{
    const struct ring_part *parts = wave->rings->parts;
    const uint32_t rsrc2 = state->hull_shader.rsrc2;
    uint32_t sgprs[3], count = 0;

    if (rsrc2 & SPI_SHADER_PGM_RSRC2_HS_OC_LDS_EN)
        sgprs[count++] = parts[OFFCHIP_RING].offset;
    if (rsrc2 & SPI_SHADER_PGM_RSRC2_HS_TG_SIZE_EN)
        sgprs[count++] = wave_group_info(wave);
    sgprs[count++] = parts[FACTOR_RING].offset;
    give_system_sgprs(wave, sgprs, count);
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(give_hull_inputs(state, hull, wave)));
    wave->group->defined_vgprs = HULL_VGPRS;
}

static void start_merged_wave(const struct tessellation_state *state, const struct hull_group *hull,
                              struct wave *wave)
{
    const struct ring_part *parts = wave->rings->parts;
    const uint32_t hull_lanes = give_hull_inputs(state, hull, wave);
    const bool misplaces = !hull_lanes && target_has(wave_target(wave), QUIRK_LS_VGPRS_MOVE_DOWN);
    const uint32_t local_lanes = give_local_inputs(state, hull, wave, misplaces ? 0 : HULL_VGPRS);

    give_merged_sgprs(wave, state->user_data_address,
                      (struct merged_inputs){parts[OFFCHIP_RING].offset,
                                             parts[FACTOR_RING].offset,
                                             {local_lanes, hull_lanes}});
    wave->group->defined_vgprs = HULL_VGPRS + state->local_vgprs;
}

static struct ring_part factor_part(const struct tessellation_state *state, uint32_t n)
{
    return nth_ring_part(state->factor_parts, state->factor_bytes, n);
}

static bool next_hull_group(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct tessellation_state *state = &pipeline->state.tessellation;

    if (stream->groups_started)
        return false;
    const struct hull_group *hull = start_group(pipeline, stream->index, group);
    if (!state->is_merged)
        memcpy(group->lds, hull->lds, group->shader->lds_bytes);
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        wave->rings->parts[OFFCHIP_RING] = offchip_part(&pipeline->state, stream->index);
        wave->rings->parts[FACTOR_RING] = factor_part(state, stream->index);
        (state->is_merged ? start_merged_wave : start_hull_wave)(state, hull, wave);
    }
    return true;
}

static bool run_groups(struct pipeline *pipeline)
{
    const struct tessellation_state *state = &pipeline->state.tessellation;
    const struct workload local = {.shader = &state->local_shader,
                                   .waves_per_group =
                                       group_waves(state, HW_LS, state->group_patches),
                                   .stream_count = pipeline->hull->count,
                                   .next_group = next_local_group,
                                   .retire_group = retire_local_group};
    const struct workload hull = {.shader = &state->hull_shader,
                                  .waves_per_group =
                                      group_waves(state, HW_HS, state->group_patches),
                                  .stream_count = pipeline->hull->count,
                                  .next_group = next_hull_group};

    return (state->is_merged || run_stage(pipeline, local)) && run_stage(pipeline, hull);
}

static const struct patch_mesh *mesh_for(struct pipeline *pipeline, const uint32_t *factors)
{
    const struct tessellator_mode *mode = &pipeline->state.tessellation.mode;
    const size_t bytes = tess_factor_count(mode->domain) * sizeof *factors;
    struct hull_batch *batch = pipeline->hull;
    float values[MAX_TESS_FACTORS];

    if (memcmp(factors, batch->mesh_factors, bytes) != 0) {
        memcpy(batch->mesh_factors, factors, bytes);
        memcpy(values, factors, bytes);
        tessellate(mode, values, &batch->mesh);
    }
    return &batch->mesh;
}

static bool draw_patch(struct pipeline *pipeline, uint32_t group, uint32_t patch,
                       const struct patch_mesh *mesh)
{
    const uint32_t corners = tess_output_vertices(pipeline->state.tessellation.mode.output);
    const uint32_t id = pipeline->hull->groups[group]->first_id + patch;
    struct named_primitive primitive = {.id = id, .starts_run = true};

    for (uint32_t first = 0; first < mesh->index_count; first += corners) {
        for (uint32_t n = 0; n < corners; n++) {
            const uint16_t index = mesh->indices[first + n];
            const struct domain_point point = mesh->points[index];
            primitive.vertices[n] =
                (struct vertex_name){{f32_bits((float)point.u / DOMAIN_ONE),
                                      f32_bits((float)point.v / DOMAIN_ONE), patch, id},
                                     .key = index,
                                     .hull_group = group};
        }
        if (!pass_on(pipeline, &primitive))
            return false;
    }
    return true;
}

static bool draw_group(struct pipeline *pipeline, uint32_t n)
{
    const struct tessellation_state *state = &pipeline->state.tessellation;
    const uint64_t address = state->factor_ring + factor_part(state, n).offset;
    const uint32_t patches = pipeline->hull->groups[n]->patches;
    uint32_t words[1 + MAX_STAGE_LANES * MAX_TESS_FACTORS];

    if (!memory_read(&pipeline->gpu->memory, address, words, state->factor_bytes))
        return fail(pipeline->error, STATUS_FAULT,
                    "memory fault: the tessellator reads factors from unmapped address 0x%" PRIx64,
                    address);
    if (!state->is_merged && !(words[0] & OUTPUTS_ARE_OFF_CHIP))
        return fail(pipeline->error, STATUS_UNSUPPORTED,
                    "the hull shader left 0x%08x as the control word before its factors, but "
                    "tessellation on the chip (bit 31 clear) is not supported",
                    words[0]);
    query_count(&pipeline->gpu->queries, STATISTIC_VERTICES, patches * state->input_points);
    query_count(&pipeline->gpu->queries, STATISTIC_PATCHES, patches);
    for (uint32_t patch = 0; patch < patches; patch++) {
        const uint32_t first = !state->is_merged + patch * tess_factor_count(state->mode.domain);
        if (!draw_patch(pipeline, n, patch, mesh_for(pipeline, &words[first])))
            return false;
    }
    return true;
}

bool hull_flush(struct pipeline *pipeline)
{
    struct hull_batch *batch = pipeline->hull;

    if (batch->count && !run_groups(pipeline))
        return false;
    for (uint32_t n = 0; n < batch->count; n++) {
        if (!draw_group(pipeline, n))
            return false;
    }
    batch->count = 0;
    return flush_passed(pipeline);
}

/* Ids just count up within a group, so a driver that wants them right has instances split. */
static bool needs_new_group(const struct pipeline *pipeline, const struct patch *patch)
{
    const struct tessellation_state *state = &pipeline->state.tessellation;
    const struct hull_batch *batch = pipeline->hull;

    return !batch->count || batch->groups[batch->count - 1]->patches == state->group_patches ||
           (state->splits_instances && !patch->id);
}

static void open_group(struct pipeline *pipeline, uint32_t first_id)
{
    struct hull_group **group = &pipeline->hull->groups[pipeline->hull->count++];

    if (!*group) {
        *group = arena_new(&pipeline->arena, struct hull_group);
        (*group)->lds =
            arena_alloc(&pipeline->arena, pipeline->state.tessellation.local_shader.lds_bytes);
    }
    (*group)->first_id = first_id;
    (*group)->patches = 0;
}

bool hull_add(struct pipeline *pipeline, const struct patch *patch)
{
    const uint32_t points = pipeline->state.tessellation.input_points;
    struct hull_batch *batch = pipeline->hull;

    if (needs_new_group(pipeline, patch)) {
        if (batch->count == batch->capacity && !hull_flush(pipeline))
            return false;
        open_group(pipeline, patch->id);
    }
    struct hull_group *group = batch->groups[batch->count - 1];
    const uint32_t first = group->patches++ * points;

    /* An LS has its place in the group where a VS has the stepped instance. */
    for (uint32_t n = 0; n < points; n++) {
        const uint32_t *inputs = patch->vertices[n].inputs;
        group->names[first + n] =
            (struct vertex_name){{inputs[0], first + n, inputs[1], inputs[3]}};
    }
    return true;
}
