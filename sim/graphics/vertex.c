/* Vertex waves: 64 of a batch's vertices each. Their exports become the batch's vertices. */
#include "sim/graphics/pipeline.h"

enum { VERTEX_INPUT_VGPRS = 2 };

static uint32_t first_vertex(const struct group *group)
{
    return group->id[0] * WAVE_LANES;
}

static uint32_t lanes_used(const struct batch *batch, const struct group *group)
{
    return MIN(batch->vertex_count - first_vertex(group), WAVE_LANES);
}

static bool next_vertex_wave(void *context, struct stream *stream, struct group *group)
{
    const struct batch *batch = &((const struct pipeline *)context)->batch;

    if (stream->groups_started)
        return false;
    struct wave *wave = pipeline_start_wave(group, batch->waves_before + stream->index, NULL, 0);
    group->id[0] = stream->index;

    const struct vertex_name *names = &batch->names[first_vertex(group)];
    uint32_t count = lanes_used(batch, group);
    for (uint32_t lane = 0; lane < count; lane++) {
        wave->vgpr[0][lane] = names[lane].id;
        wave->vgpr[1][lane] = names[lane].instance;
    }
    group->defined_vgprs = VERTEX_INPUT_VGPRS;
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

static void take_positions(const struct draw *draw, const struct wave *wave, uint32_t count,
                           struct vertex *vertices)
{
    uint32_t distances = draw->vertex.clip_distances + draw->vertex.cull_distances;
    uint32_t target = EXPORT_POS0;

    take_vectors(wave, target++, count, &vertices->position, sizeof *vertices);
    const uint32_t *sizes = draw->vertex.writes_point_size ? exported(wave, target++, 0) : NULL;
    for (uint32_t n = 0; n < distances; n += 4)
        take_vectors(wave, target++, count, &vertices->distances[n], sizeof *vertices);
    for (uint32_t lane = 0; lane < count; lane++) {
        vertices[lane].point_size = sizes ? f32_from_bits(sizes[lane]) : 1;
        clip_classify(draw, &vertices[lane]);
    }
}

static void retire_vertex_wave(void *context, struct group *group)
{
    const struct pipeline *pipeline = context;
    const struct draw *draw = pipeline->draw;
    const struct batch *batch = &pipeline->batch;
    uint32_t first = first_vertex(group), count = lanes_used(batch, group);

    take_positions(draw, group->waves, count, &batch->vertices[first]);
    for (uint32_t n = 0; n < draw->attribute_count; n++)
        if (draw->attributes[n].source == ATTRIBUTE_PARAMETER)
            take_vectors(group->waves,
                         EXPORT_PARAM0 + draw->attributes[n].parameter % MAX_PARAMETERS, count,
                         &batch->attributes[first * draw->attribute_count + n],
                         draw->attribute_count * sizeof(float4));
}

bool shade_vertices(struct pipeline *pipeline, struct error *error)
{
    struct workload workload = {
        .shader = &pipeline->draw->vertex_shader,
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
