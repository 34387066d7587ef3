/* Turns the strips that geometry waves emitted into primitives. The copy shader, which runs as the
 * VS, gets each vertex's offset in the GSVS ring in place of an id. */
#include "sim/graphics/front.h"

/* Each dword of a vertex lies beside those of this many lanes. */
enum { INTERLEAVED_LANES = 16 };

struct lane_strips {
    uint32_t first_offset; /* in dwords */
    uint32_t vertices, lane;
    const uint64_t *cuts;
};

static struct lane_strips strips_of(const struct geometry_state *state,
                                    const struct emissions *wave, uint32_t stream, uint32_t lane)
{
    const struct geometry_stream *layout = &state->streams[stream];
    const struct ring_part part =
        nth_ring_part(state->gsvs_parts, state->gsvs_bytes, wave->wave_id);
    const uint32_t column = lane % INTERLEAVED_LANES;

    return (struct lane_strips){part.offset / 4 + layout->offset * WAVE_LANES +
                                    (lane - column) * layout->vertex_dwords * state->max_vertices +
                                    column,
                                wave->counts[stream][lane], lane, emission_cuts(wave, stream)};
}

/* A stream that goes nowhere is only counted. */
static bool draw_strips(struct pipeline *pipeline, struct lane_strips strips, bool is_wanted,
                        uint64_t *primitives)
{
    const uint32_t corners = primitive_vertices(pipeline->batch.type);
    const bool last_provokes = pipeline->state.assembly.last_vertex_provokes;
    struct named_primitive primitive;

    primitive.id = primitive.hidden_edges = 0;
    for (uint32_t last = 0, length = 0; last < strips.vertices; last++) {
        length = get_bit(strips.cuts[last], strips.lane) ? 1 : length + 1;
        if (length < corners)
            continue;
        const bool is_odd = corners == 3 && (length - corners) % 2;
        for (uint32_t n = 0; n < corners; n++) {
            const uint32_t vertex = last + 1 - corners + strip_corner(n, is_odd, last_provokes);
            primitive.vertices[n] = (struct vertex_name){
                {strips.first_offset + vertex * INTERLEAVED_LANES}, .key = vertex};
        }
        primitive.starts_run = length == corners;
        ++*primitives;
        if (is_wanted && !batch_add(pipeline, &primitive, primitive_vertices(pipeline->batch.type)))
            return false;
    }
    return true;
}

static bool draw_stream(struct pipeline *pipeline, struct emissions *const *waves, uint32_t count,
                        uint32_t stream)
{
    const struct draw_state *state = &pipeline->state;
    const struct stream_out_state *out = &state->stream_out;
    const bool is_wanted = get_bit(out->counted_streams | out->rasterized_streams, stream);
    uint64_t primitives = 0;

    batch_select(pipeline, state->geometry.streams[stream].type, stream);
    for (uint32_t n = 0; n < count; n++) {
        foreach_lane (lane, waves[n]->lanes) {
            if (waves[n]->counts[stream][lane] &&
                !draw_strips(pipeline, strips_of(&state->geometry, waves[n], stream, lane),
                             is_wanted, &primitives))
                return false;
        }
    }
    query_count(&pipeline->gpu->queries, STATISTIC_GEOMETRY_PRIMITIVES, primitives);
    return batch_flush(pipeline);
}

bool draw_emitted(struct pipeline *pipeline, struct emissions *const *waves, uint32_t count)
{
    const struct geometry_state *state = &pipeline->state.geometry;

    pipeline->batch.emitted = first_ring_parts(state->gsvs_parts, state->gsvs_bytes, count);
    for (uint32_t stream = 0; stream < MAX_VERTEX_STREAMS; stream++) {
        if (!draw_stream(pipeline, waves, count, stream))
            return false;
    }
    return true;
}
