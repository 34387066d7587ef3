/* Takes a draw through the pipeline, batch by batch. */
#include <fenv.h>
#include <inttypes.h>

#include "sim/graphics/pipeline.h"

enum { BATCH_CAPACITY = 16384 };

struct wave *pipeline_start_wave(struct group *group, uint64_t number, const uint32_t *sgprs,
                                 uint32_t sgpr_count)
{
    struct wave *wave = group->waves;
    uint32_t next = shader_user_sgprs(group->shader);

    group_start(group, 1, number);
    for (uint32_t n = 0; n < sgpr_count; n++)
        wave->sgpr[next++] = sgprs[n];
    if (group->shader->rsrc2 & RSRC2_SCRATCH)
        wave->sgpr[next++] = wave_scratch_offset(wave);
    group->defined_sgprs = next;
    return wave;
}

static void create_batch(struct pipeline *pipeline)
{
    const struct assembly_state *assembly = &pipeline->state.assembly;
    const uint32_t attributes = MAX(pipeline->state.interpolator.attribute_count, 1);
    /* Vertices that are not reused, as with primitive ids, are at most three for an element. */
    const uint64_t elements =
        MIN((uint64_t)assembly->packet.count * assembly->instances, UINT32_MAX);
    const uint32_t capacity = MIN(3 * elements, BATCH_CAPACITY) + PRIMITIVE_ROOM;
    struct arena *arena = &pipeline->arena;

    pipeline->batch = (struct batch){
        .names = arena_array(arena, struct vertex_name, capacity),
        .vertices = arena_array(arena, struct vertex, capacity),
        .attributes = arena_array(arena, float4, capacity * attributes),
        .primitives = arena_array(arena, struct primitive, capacity),
        .capacity = capacity,
    };
}

static bool draw_batch(struct pipeline *pipeline, struct error *error)
{
    struct query_counters *queries = &pipeline->gpu->queries;
    const struct batch *batch = &pipeline->batch;

    if (!shade_vertices(pipeline, error))
        return false;
    query_count(queries, STATISTIC_VERTICES, batch->vertex_count);
    if (pipeline->state.clip.discards_all)
        return true;
    query_count(queries, STATISTIC_CLIPPER_INPUTS, batch->primitive_count);
    array_reserve(&pipeline->arena, &pipeline->bins.shapes, batch->primitive_count);
    for (uint32_t n = 0; n < batch->primitive_count; n++) {
        query_count(queries, STATISTIC_CLIPPER_OUTPUTS, setup_primitive(pipeline, n));
        if (bins_are_full(&pipeline->bins) && !shade_pixels(pipeline, error))
            return false;
    }
    return shade_pixels(pipeline, error);
}

static bool fetch_indices(struct pipeline *pipeline, const uint8_t **indices, struct error *error)
{
    const struct assembly_state *state = &pipeline->state.assembly;
    const uint32_t count = MIN(state->packet.count, state->packet.index_limit);

    if (!state->index_bytes || !count)
        return true;
    *indices = memory_const_bytes(&pipeline->gpu->memory, state->packet.index_address,
                                  (uint64_t)count * state->index_bytes);
    return *indices || fail(error, STATUS_FAULT,
                            "the index buffer at 0x%" PRIx64 " does not hold the draw's %u indices",
                            state->packet.index_address, count);
}

static bool run_draw(struct pipeline *pipeline, struct error *error)
{
    const uint8_t *indices = NULL;

    if (!fetch_indices(pipeline, &indices, error))
        return false;
    create_batch(pipeline);
    bins_create(pipeline);

    struct assembly assembly = assembly_start(&pipeline->state.assembly, indices);
    while (assemble_batch(&assembly, &pipeline->batch)) {
        if (!draw_batch(pipeline, error))
            return false;
    }
    query_count(&pipeline->gpu->queries, STATISTIC_INPUT_VERTICES, assembly.elements);
    query_count(&pipeline->gpu->queries, STATISTIC_INPUT_PRIMITIVES, assembly.primitives);
    return true;
}

/* The pipeline's own arithmetic must not follow the caller's rounding or denormal settings. */
bool draw_execute(struct gpu *gpu, const struct register_file *registers,
                  const struct draw_packet *packet, struct error *error)
{
    struct pipeline pipeline = {.gpu = gpu, .host = host_routines(gpu->options.host_path)};
    fenv_t callers;

    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool drawn = draw_state_decode(gpu, registers, packet, &pipeline.state, error) &&
                 map_targets(&pipeline, registers, error) && run_draw(&pipeline, error);
    fesetenv(&callers);
    arena_free(&pipeline.arena);
    return drawn;
}
