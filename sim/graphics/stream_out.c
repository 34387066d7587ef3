/* Stream-out. The VS stores its own vertices; the chip only counts, and tells each wave where its
 * vertices go and how many of them fit. */
#include "sim/graphics/front.h"

/* A primitive is written whole to all of its stream's buffers, or to none. */
static uint32_t primitives_that_fit(const struct pipeline *pipeline, uint32_t buffers)
{
    const struct stream_out_state *state = &pipeline->state.stream_out;
    const uint32_t *offsets = pipeline->gpu->queries.stream_out.offsets;
    const uint32_t corners = primitive_vertices(pipeline->batch.type);
    uint32_t fitting = buffers ? pipeline->batch.primitive_count : 0;

    foreach_bit (n, buffers) {
        const uint32_t room = state->sizes[n] - MIN(offsets[n], state->sizes[n]);
        if (state->strides[n])
            fitting = MIN(fitting, room / state->strides[n] / corners);
    }
    return fitting;
}

void stream_out_allot(struct pipeline *pipeline)
{
    const struct stream_out_state *state = &pipeline->state.stream_out;
    struct stream_out_counters *counters = &pipeline->gpu->queries.stream_out;
    struct batch *batch = &pipeline->batch;
    const uint32_t buffers = state->buffers[batch->stream];
    const uint32_t written = primitives_that_fit(pipeline, buffers);

    batch->streamed_vertices = written * primitive_vertices(batch->type);
    memcpy(batch->buffer_offsets, counters->offsets, sizeof counters->offsets);
    foreach_bit (n, buffers)
        counters->offsets[n] += batch->streamed_vertices * state->strides[n];
    if (!pipeline->gpu->queries.counts_statistics)
        return;
    counters->written[batch->stream] += written;
    if (get_bit(state->counted_streams, batch->stream))
        counters->needed[batch->stream] += batch->primitive_count;
}
