/* VS waves: up to 64 of a batch's vertices each. Their exports become the batch's vertices. */
#include "sim/graphics/front.h"

enum { MISC_POINT_SIZE, MISC_EDGE_FLAG, MISC_LAYER, MISC_VIEWPORT };

/* In the SGPR that configures stream-out. */
enum { STREAMED_LANES_SHIFT = 16, STREAM_SHIFT = 24 };

static uint32_t first_vertex(const struct batch *batch, const struct group *group)
{
    return batch->wave_starts.items[group->id[0]];
}

static uint32_t lanes_used(const struct batch *batch, const struct group *group)
{
    return batch->wave_starts.items[group->id[0] + 1] - first_vertex(batch, group);
}

static void give_vertex_sgprs(const struct batch *batch, struct wave *wave)
{
    const uint32_t rsrc2 = wave->group->shader->rsrc2, first = first_vertex(batch, wave->group);
    const uint32_t streamed = MIN(batch->streamed_vertices - MIN(first, batch->streamed_vertices),
                                  lanes_used(batch, wave->group));
    uint32_t sgprs[3 + STREAM_OUT_BUFFERS], count = 0;

    if (rsrc2 & (SPI_SHADER_PGM_RSRC2_VS_SO_EN | SPI_SHADER_PGM_RSRC2_VS_OC_LDS_EN))
        sgprs[count++] = streamed << STREAMED_LANES_SHIFT | batch->stream << STREAM_SHIFT;
    if (rsrc2 & SPI_SHADER_PGM_RSRC2_VS_SO_EN)
        sgprs[count++] = first;
    for (uint32_t n = 0; n < STREAM_OUT_BUFFERS; n++) {
        if (rsrc2 & SPI_SHADER_PGM_RSRC2_VS_SO_BASE0_EN << n)
            sgprs[count++] = batch->buffer_offsets[n];
    }
    if (rsrc2 & SPI_SHADER_PGM_RSRC2_VS_OC_LDS_EN)
        sgprs[count++] = wave->rings ? wave->rings->parts[OFFCHIP_RING].offset : 0;
    give_system_sgprs(wave, sgprs, count);
}

static bool next_vertex_wave(void *context, struct stream *stream, struct group *group)
{
    struct pipeline *pipeline = context;
    const struct draw_state *state = &pipeline->state;
    const struct batch *batch = &pipeline->batch;
    struct wave *wave = group->waves;

    if (stream->groups_started)
        return false;
    start_stage_group(pipeline, group, stream->index, 1, 1);

    const struct vertex_name *names = &batch->named.names[first_vertex(batch, group)];
    if (state->geometry.enabled)
        wave->rings->input = batch->emitted;
    else if (state->tessellation.enabled)
        wave->rings->parts[OFFCHIP_RING] = offchip_part(state, names->hull_group);
    else
        wave->rings = NULL;
    give_vertex_sgprs(batch, wave);
    group->defined_vgprs = field_get(group->shader->rsrc1, RSRC1_VS_VGPR_COUNT) + 1;
    give_vertex_inputs(wave, 0, group->defined_vgprs, names, lanes_used(batch, group));
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(lanes_used(batch, group)));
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

    for (uint32_t quad = 0; quad * QUAD_LANES < count; quad++) {
        float4 vectors[] = {quad_get(x, quad), quad_get(y, quad), quad_get(z, quad),
                            quad_get(w, quad)};
        quad_transpose(vectors);
#pragma GCC unroll 4
        for (uint32_t n = 0; n < QUAD_LANES; n++) {
            if (quad * QUAD_LANES + n < count)
                memcpy((char *)first + (quad * QUAD_LANES + n) * stride, &vectors[n],
                       sizeof *vectors);
        }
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
    for (uint32_t lane = 0; prepares && lane < count; lane++)
        clip_prepare(clip, &vertices[lane]);
    wave->group->gpu->host->classify_vertices(state, vertices, count);
}

static void retire_vertex_wave(void *context, struct group *group)
{
    const struct pipeline *pipeline = context;
    const struct interpolator_state *interpolator = &pipeline->state.interpolator;
    const struct batch *batch = &pipeline->batch;
    const uint32_t stride = interpolator->attribute_count;
    uint32_t first = first_vertex(batch, group), count = lanes_used(batch, group);

    take_positions(&pipeline->state, group->waves, count, &batch->vertices[first]);
    for (uint32_t n = 0; n < stride; n++) {
        const struct attribute *attribute = &interpolator->attributes[n];
        if (attribute->source != ATTRIBUTE_CONSTANT)
            take_vectors(group->waves, EXPORT_PARAM0 + attribute->parameter, count,
                         &batch->attributes[first * stride + n], stride * sizeof(float4));
    }
}

/* A wave has one off-chip offset, so its vertices come from one group of patches. */
static void divide_into_waves(struct pipeline *pipeline)
{
    struct batch *batch = &pipeline->batch;
    const struct vertex_name *names = batch->named.names;

    batch->wave_starts.count = 0;
    for (uint32_t first = 0, end; first < batch->named.count; first = end) {
        array_push(&pipeline->arena, &batch->wave_starts, first);
        end = MIN(first + WAVE_LANES, batch->named.count);
        while (names[end - 1].hull_group != names[first].hull_group)
            end--;
    }
    array_push(&pipeline->arena, &batch->wave_starts, batch->named.count);
}

bool shade_vertices(struct pipeline *pipeline)
{
    const struct draw_state *state = &pipeline->state;
    const bool keeps_exports = !state->vertex_shader.exports_nothing && !state->clip.discards_all;

    divide_into_waves(pipeline);
    return run_stage(pipeline, (struct workload){
                                   .shader = &state->vertex_shader,
                                   .waves_per_group = 1,
                                   .stream_count = pipeline->batch.wave_starts.count - 1,
                                   .next_group = next_vertex_wave,
                                   .retire_group = keeps_exports ? retire_vertex_wave : NULL,
                               });
}
