/* Takes a draw through the pipeline, batch by batch. */
#include <fenv.h>
#include <inttypes.h>

#include "sim/check/barriers.h"
#include "sim/graphics/front.h"
#include "sim/graphics/timing.h"

enum { BATCH_CAPACITY = 16384 };

static void create_batch(struct pipeline *pipeline)
{
    const struct draw_state *state = &pipeline->state;
    const uint32_t attributes = MAX(state->interpolator.attribute_count, 1);
    /* Vertices that are not reused, as with primitive ids, are at most three for an element. */
    const uint64_t elements =
        state->tessellation.enabled || state->geometry.enabled
            ? UINT32_MAX
            : MIN((uint64_t)state->assembly.packet.count * state->assembly.instances, UINT32_MAX);
    const uint32_t capacity = MIN(TRIANGLE_CORNERS * elements, BATCH_CAPACITY) + TRIANGLE_CORNERS;
    struct arena *arena = &pipeline->arena;

    pipeline->batch = (struct batch){
        .named.names = arena_array(arena, struct vertex_name, capacity),
        .vertices = arena_array(arena, struct vertex, capacity),
        .attributes = arena_array(arena, float4, capacity * attributes),
        .primitives = arena_array(arena, struct primitive, capacity),
        .capacity = capacity,
    };
    batch_select(pipeline, state->passed_type, 0);
}

/* Stream-out wants each primitive's vertices anew, and in order. */
void batch_select(struct pipeline *pipeline, enum primitive_type type, uint32_t stream)
{
    struct batch *batch = &pipeline->batch;

    batch->type = type;
    batch->stream = stream;
    batch->named.first_reusable = pipeline->state.stream_out.buffers[stream] ? UINT32_MAX : 0;
}

static bool rasterize_batch(struct pipeline *pipeline)
{
    struct query_counters *queries = &pipeline->gpu->queries;
    const struct batch *batch = &pipeline->batch;

    query_count(queries, STATISTIC_CLIPPER_INPUTS, batch->primitive_count);
    array_reserve(&pipeline->arena, &pipeline->bins.shapes, batch->primitive_count);
    if (pipeline->gpu->accurate)
        time_batch_start(pipeline);
    bool shaded = true;
    for (uint32_t next = 0; shaded && next < batch->primitive_count;) {
        query_count(queries, STATISTIC_CLIPPER_OUTPUTS, setup_primitives(pipeline, &next));
        shaded = pipeline->gpu->host->shade_pixels(pipeline, pipeline->error);
    }
    if (pipeline->gpu->accurate)
        time_batch_end(pipeline);
    return shaded;
}

/* A copy shader has nothing to do for a stream that is only counted. */
static bool draw_batch(struct pipeline *pipeline)
{
    const struct draw_state *state = &pipeline->state;
    const struct batch *batch = &pipeline->batch;
    const bool is_rasterized = get_bit(state->stream_out.rasterized_streams, batch->stream);

    stream_out_allot(pipeline);
    if (!state->geometry.enabled)
        query_count(&pipeline->gpu->queries, passed_statistic(state), batch->named.count);
    else if (!is_rasterized && !batch->streamed_vertices)
        return true;
    pipeline->state.vertex_shader.exports_nothing = !is_rasterized;
    return shade_vertices(pipeline) &&
           (!is_rasterized || state->clip.discards_all || rasterize_batch(pipeline));
}

bool batch_flush(struct pipeline *pipeline)
{
    struct batch *batch = &pipeline->batch;
    const bool drawn = !batch->primitive_count || draw_batch(pipeline);

    batch->named.count = batch->primitive_count = 0;
    return drawn;
}

bool pass_on(struct pipeline *pipeline, const struct named_primitive *primitive)
{
    return pipeline->geometry
               ? geometry_add(pipeline, primitive)
               : batch_add(pipeline, primitive, primitive_vertices(pipeline->batch.type));
}

bool flush_passed(struct pipeline *pipeline)
{
    return pipeline->geometry ? geometry_flush(pipeline) : batch_flush(pipeline);
}

static bool draw_patches(struct pipeline *pipeline, struct assembly *assembly)
{
    struct patch patch;

    pipeline->hull = hull_create(pipeline);
    while (assemble_patch(assembly, &patch)) {
        if (!hull_add(pipeline, &patch))
            return false;
    }
    return hull_flush(pipeline);
}

static bool fetch_indices(struct pipeline *pipeline, const uint8_t **indices)
{
    const struct assembly_state *state = &pipeline->state.assembly;
    const uint32_t count = MIN(state->packet.count, state->packet.index_limit);

    if (!state->index_bytes || !count)
        return true;
    *indices = memory_const_bytes(&pipeline->gpu->memory, state->packet.index_address,
                                  (uint64_t)count * state->index_bytes);
    if (*indices)
        barriers_read(pipeline->gpu->barriers, BLOCK_INDICES, state->packet.index_address,
                      (uint64_t)count * state->index_bytes);
    return *indices || fail(pipeline->error, STATUS_FAULT,
                            "the index buffer at 0x%" PRIx64 " does not hold the draw's %u indices",
                            state->packet.index_address, count);
}

static bool run_draw(struct pipeline *pipeline)
{
    const struct draw_state *state = &pipeline->state;
    const uint8_t *indices = NULL;

    if (!fetch_indices(pipeline, &indices))
        return false;
    create_batch(pipeline);
    bins_create(pipeline);
    for (enum shader_ring ring = 0; ring < SHADER_RING_COUNT; ring++)
        pipeline->ring_bases[ring] = ring == FACTOR_RING && state->tessellation.enabled
                                         ? state->tessellation.factor_ring
                                         : UNKNOWN_RING_BASE;
    if (state->geometry.enabled)
        pipeline->geometry = geometry_create(pipeline);

    struct assembly assembly = assembly_start(&state->assembly, indices);
    if (state->tessellation.enabled
            ? !draw_patches(pipeline, &assembly)
            : !assemble_primitives(pipeline, &assembly) || !flush_passed(pipeline))
        return false;
    query_count(&pipeline->gpu->queries, STATISTIC_INPUT_VERTICES, assembly.elements);
    query_count(&pipeline->gpu->queries, STATISTIC_INPUT_PRIMITIVES, assembly.primitives);
    return true;
}

/* The pipeline's own arithmetic must not follow the caller's rounding or denormal settings. */
bool draw_execute(struct gpu *gpu, const struct register_file *registers,
                  const struct draw_packet *packet, struct error *error)
{
    struct pipeline pipeline = {.gpu = gpu, .error = error};
    fenv_t callers;

    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool drawn = draw_state_decode(gpu, registers, packet, &pipeline.state, error) &&
                 map_targets(&pipeline, registers, error) && run_draw(&pipeline);
    fesetenv(&callers);
    arena_free(&pipeline.arena);
    return drawn;
}
