/* Vertex waves: 64 of a batch's vertices each. Their exports become the batch's vertices. */
#include "sim/graphics/pipeline.h"

enum { MISC_POINT_SIZE, MISC_EDGE_FLAG, MISC_LAYER, MISC_VIEWPORT };

static uint32_t first_vertex(const struct group *group)
{
    return group->id[0] * WAVE_LANES;
}

static uint32_t lanes_used(const struct batch *batch, const struct group *group)
{
    return MIN(batch->vertex_count - first_vertex(group), WAVE_LANES);
}

static void load_vertex_inputs(const struct assembly_state *assembly,
                               const struct vertex_name *names, uint32_t count, struct wave *wave)
{
    const uint32_t vgprs = wave->group->defined_vgprs, rate = assembly->step_rate;

    for (uint32_t lane = 0; lane < count; lane++) {
        const struct vertex_name *name = &names[lane];
        const uint32_t inputs[] = {name->id, rate == 1 ? name->instance : name->instance / rate,
                                   name->primitive, name->instance};
        for (uint32_t n = 0; n < vgprs; n++)
            wave->vgpr[n][lane] = inputs[n];
    }
}

static bool next_vertex_wave(void *context, struct stream *stream, struct group *group)
{
    const struct pipeline *pipeline = context;
    const struct batch *batch = &pipeline->batch;

    if (stream->groups_started)
        return false;
    struct wave *wave = pipeline_start_wave(group, batch->waves_before + stream->index, NULL, 0);
    group->id[0] = stream->index;

    uint32_t count = lanes_used(batch, group);
    group->defined_vgprs = field_get(group->shader->rsrc1, RSRC1_VS_VGPR_COUNT) + 1;
    load_vertex_inputs(&pipeline->state.assembly, &batch->names[first_vertex(group)], count, wave);
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(count));
    return true;
}

/* One channel of an export, or zeros if there was none. */
static const uint32_t *exported(const struct wave *wave, uint32_t target, uint32_t channel)
{
    static const uint32_t zeros[WAVE_LANES];
    const struct exports *exports = wave->exports;

    if (!exports || !get_bit(exports->written, target) ||
        !get_bit(exports->slots[target].enable, channel))
        return zeros;
    return exports->slots[target].values[channel];
}

/* Stores each lane's four channels, `stride` bytes after those of the lane before. */
static void take_vectors(const struct wave *wave, uint32_t target, uint32_t count, void *first,
                         size_t stride)
{
    const uint32_t *x = exported(wave, target, 0), *y = exported(wave, target, 1);
    const uint32_t *z = exported(wave, target, 2), *w = exported(wave, target, 3);

    for (uint32_t lane = 0; lane < count; lane++) {
        uint4 vector = {x[lane], y[lane], z[lane], w[lane]};
        memcpy((char *)first + lane * stride, &vector, sizeof vector);
    }
}

static void take_misc_vector(const struct clip_state *clip, const struct wave *wave, uint32_t count,
                             struct vertex *vertices)
{
    const uint32_t target = EXPORT_POS0 + 1;
    const uint32_t *sizes = exported(wave, target, MISC_POINT_SIZE);
    const uint32_t *edges = exported(wave, target, MISC_EDGE_FLAG);
    const uint32_t *layers = exported(wave, target, MISC_LAYER);
    const uint32_t *viewports = exported(wave, target, MISC_VIEWPORT);

    for (uint32_t lane = 0; lane < count; lane++) {
        struct vertex *vertex = &vertices[lane];
        uint32_t viewport = clip->viewport_shares_layer ? layers[lane] >> 16 : viewports[lane];
        vertex->point_size = f32_from_bits(sizes[lane]);
        vertex->hides_edge = clip->has_edge_flag && !(edges[lane] & 1);
        vertex->layer = clip->has_layer ? get_bits(layers[lane], 10, 0) : 0;
        vertex->viewport = clip->has_viewport ? viewport % MAX_VIEWPORTS : 0;
    }
}

static void take_positions(const struct draw_state *state, const struct wave *wave, uint32_t count,
                           struct vertex *vertices)
{
    const struct clip_state *clip = &state->clip;
    const bool prepares =
        clip->plane_distances || clip->xy_is_divided || clip->z_is_divided || clip->w_is_inverted;
    uint32_t target = EXPORT_POS0 + 1 + clip->has_misc_vector;

    take_vectors(wave, EXPORT_POS0, count, &vertices->position, sizeof *vertices);
    if (clip->has_misc_vector)
        take_misc_vector(clip, wave, count, vertices);
    foreach_bit (n, clip->distance_vectors)
        take_vectors(wave, target++, count, &vertices->distances[4 * n], sizeof *vertices);
    for (uint32_t lane = 0; lane < count; lane++) {
        if (prepares)
            clip_prepare(clip, &vertices[lane]);
        clip_classify(state, &vertices[lane]);
    }
}

static void retire_vertex_wave(void *context, struct group *group)
{
    const struct pipeline *pipeline = context;
    const struct interpolator_state *interpolator = &pipeline->state.interpolator;
    const struct batch *batch = &pipeline->batch;
    const uint32_t stride = interpolator->attribute_count;
    uint32_t first = first_vertex(group), count = lanes_used(batch, group);

    take_positions(&pipeline->state, group->waves, count, &batch->vertices[first]);
    for (uint32_t n = 0; n < stride; n++) {
        const struct attribute *attribute = &interpolator->attributes[n];
        if (attribute->source != ATTRIBUTE_CONSTANT)
            take_vectors(group->waves, EXPORT_PARAM0 + attribute->parameter, count,
                         &batch->attributes[first * stride + n], stride * sizeof(float4));
    }
}

bool shade_vertices(struct pipeline *pipeline, struct error *error)
{
    struct workload workload = {
        .shader = &pipeline->state.vertex_shader,
        .waves_per_group = 1,
        .stream_count = divide_up(pipeline->batch.vertex_count, WAVE_LANES),
        .context = pipeline,
        .next_group = next_vertex_wave,
        .retire_group = retire_vertex_wave,
    };
    bool shaded = gpu_run(pipeline->gpu, &workload, error);

    pipeline->batch.waves_before += workload.stream_count;
    return shaded;
}
