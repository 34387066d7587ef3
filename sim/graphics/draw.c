/* Checks a draw, and takes it through the pipeline batch by batch. */
#include <fenv.h>

#include "isa/fields.h"
#include "sim/graphics/pipeline.h"

enum { BATCH_CAPACITY = 16384 };

struct draw draw_defaults(uint32_t width, uint32_t height)
{
    return (struct draw){
        .vertex_shader.stage = STAGE_VERTEX,
        .pixel_shader.stage = STAGE_FRAGMENT,
        .geometry = {.topology = TOPOLOGY_RECTANGLE, .instances = 1},
        .raster.viewport = {.width = (float)width, .height = (float)height, .max_depth = 1},
        .raster.scissor = {.right = (int32_t)width, .bottom = (int32_t)height},
        .raster.line_width = 1,
    };
}

static struct attribute link_varying(const struct kernel *vertex, const struct varying *input)
{
    if (input->location == LOCATION_POINT_COORD)
        return (struct attribute){ATTRIBUTE_POINT_COORD};
    if (input->location == LOCATION_PRIMITIVE_ID)
        return (struct attribute){ATTRIBUTE_PRIMITIVE_ID};
    if (!vertex)
        return (struct attribute){ATTRIBUTE_PARAMETER, 0, input->flat};
    for (uint32_t n = 0; n < MIN(vertex->varyings.count, MAX_PARAMETERS); n++)
        if (vertex->varyings.items[n].location == input->location)
            return (struct attribute){ATTRIBUTE_PARAMETER, n, input->flat};
    return (struct attribute){ATTRIBUTE_DEFAULT};
}

void draw_link(struct draw *draw, const struct kernel *vertex, const struct kernel *pixel)
{
    draw->vertex = vertex ? vertex->vertex : (struct vertex_interface){0};
    draw->pixel = pixel ? pixel->pixel : (struct pixel_interface){0};
    draw->attribute_count = pixel ? pixel->varyings.count : 0;
    for (uint32_t n = 0; n < MIN(draw->attribute_count, MAX_PARAMETERS); n++)
        draw->attributes[n] = link_varying(vertex, &pixel->varyings.items[n]);
}

struct wave *pipeline_start_wave(struct group *group, uint64_t number, const uint32_t *sgprs,
                                 uint32_t sgpr_count)
{
    struct wave *wave = group->waves;
    uint32_t next = field_get(group->shader->rsrc2, RSRC2_USER_SGPRS);

    group_start(group, 1, number);
    for (uint32_t n = 0; n < sgpr_count; n++)
        wave->sgpr[next++] = sgprs[n];
    if (group->shader->rsrc2 & RSRC2_SCRATCH)
        wave->sgpr[next++] = wave_scratch_offset(wave);
    group->defined_sgprs = next;
    return wave;
}

static bool check_state(const struct draw *draw, struct error *error)
{
    const struct rectangle *scissor = &draw->raster.scissor;

    if (scissor->right > MAX_IMAGE_SIZE || scissor->bottom > MAX_IMAGE_SIZE)
        return fail(error, STATUS_BAD_INPUT, "a frame of %dx%d is larger than the limit of %dx%d",
                    scissor->right, scissor->bottom, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE);
    if (draw->geometry.topology != TOPOLOGY_RECTANGLE && !draw->vertex_shader.entry)
        return fail(error, STATUS_BAD_INPUT, "the draw has no vertex shader");
    if (draw->attribute_count > MAX_PARAMETERS)
        return fail(error, STATUS_BAD_INPUT, "the pixel shader has %u attributes; the limit is %d",
                    draw->attribute_count, MAX_PARAMETERS);
    if ((uint64_t)draw->vertex.clip_distances + draw->vertex.cull_distances > MAX_DISTANCES)
        return fail(error, STATUS_BAD_INPUT,
                    "the vertex shader has more than %d clip and cull distances", MAX_DISTANCES);
    return true;
}

static bool map_surface(struct pipeline *pipeline, struct surface surface, uint32_t bytes,
                        const char *name, struct mapped_surface *mapped, struct error *error)
{
    surface.element_bytes = bytes;
    return !surface.address ||
           surface_map(&pipeline->arena, pipeline->gpu, &surface, pipeline->bounds.right,
                       pipeline->bounds.bottom, name, mapped, error);
}

static bool map_targets(struct pipeline *pipeline, struct error *error)
{
    const struct draw *draw = pipeline->draw;

    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_target *target = &draw->colors[n];
        if (target->surface.address && !format_is_supported(target->format))
            return fail(error, STATUS_UNSUPPORTED,
                        "colour target %u: data format %u with number format %u", n,
                        target->format.data, target->format.number);
        if (!map_surface(pipeline, target->surface, format_bytes(target->format), "colour",
                         &pipeline->colors[n], error))
            return false;
    }
    if ((draw->depth.test || draw->depth.test_bounds) &&
        !map_surface(pipeline, draw->depth.surface, draw->depth.format == DEPTH_UNORM16 ? 2 : 4,
                     "depth", &pipeline->depth, error))
        return false;
    return !draw->stencil.test ||
           map_surface(pipeline, draw->stencil.surface, 1, "stencil", &pipeline->stencil, error);
}

static void create_batch(struct pipeline *pipeline, uint32_t capacity)
{
    struct arena *arena = &pipeline->arena;

    pipeline->batch = (struct batch){
        .names = arena_array(arena, struct vertex_name, capacity),
        .vertices = arena_array(arena, struct vertex, capacity),
        .attributes =
            arena_array(arena, float4, capacity * MAX(pipeline->draw->attribute_count, 1)),
        .primitives = arena_array(arena, struct primitive, capacity),
        .capacity = capacity,
    };
}

static bool draw_rectangle(struct pipeline *pipeline, struct error *error)
{
    create_batch(pipeline, 1);
    setup_rectangle(pipeline);
    return shade_pixels(pipeline, error);
}

static bool draw_batch(struct pipeline *pipeline, struct error *error)
{
    if (!shade_vertices(pipeline, error))
        return false;
    if (rectangle_is_empty(pipeline->bounds))
        return true;
    array_reserve(&pipeline->arena, &pipeline->bins.shapes, pipeline->batch.primitive_count);
    for (uint32_t n = 0; n < pipeline->batch.primitive_count; n++) {
        setup_primitive(pipeline, n);
        if (bins_are_full(&pipeline->bins) && !shade_pixels(pipeline, error))
            return false;
    }
    return shade_pixels(pipeline, error);
}

static bool draw_geometry(struct pipeline *pipeline, struct error *error)
{
    const struct geometry *geometry = &pipeline->draw->geometry;
    const uint8_t *indices = NULL;

    if (geometry->index_bytes && geometry->count) {
        indices = memory_const_bytes(&pipeline->gpu->memory, geometry->index_address,
                                     (uint64_t)geometry->count * geometry->index_bytes);
        if (!indices)
            return fail(error, STATUS_FAULT, "the index buffer does not hold the draw's %u indices",
                        geometry->count);
    }
    uint64_t elements = (uint64_t)geometry->count * geometry->instances;
    create_batch(pipeline, MIN(elements, BATCH_CAPACITY) + 3);

    struct assembly assembly = assembly_start(geometry, indices);
    while (assemble_batch(&assembly, &pipeline->batch))
        if (!draw_batch(pipeline, error))
            return false;
    return true;
}

static bool run_draw(struct gpu *gpu, const struct draw *draw, struct error *error)
{
    struct rectangle screen = {.right = MAX_IMAGE_SIZE, .bottom = MAX_IMAGE_SIZE};
    struct rectangle scissor = rectangle_overlap(draw->raster.scissor, screen);
    struct pipeline pipeline = {
        .gpu = gpu,
        .host = host_routines(gpu->options.host_path),
        .draw = draw,
        .bounds = rectangle_overlap(scissor, viewport_pixels(&draw->raster.viewport)),
    };

    if (!check_state(draw, error))
        return false;
    if (!rectangle_is_empty(pipeline.bounds)) {
        if (!map_targets(&pipeline, error)) {
            arena_free(&pipeline.arena);
            return false;
        }
        bins_create(&pipeline);
    }
    bool drawn = draw->geometry.topology == TOPOLOGY_RECTANGLE ? draw_rectangle(&pipeline, error)
                                                               : draw_geometry(&pipeline, error);
    arena_free(&pipeline.arena);
    return drawn;
}

/* The pipeline's own arithmetic must not follow the caller's rounding or denormal settings. */
bool gpu_draw(struct gpu *gpu, const struct draw *draw, struct error *error)
{
    fenv_t callers;

    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool drawn = run_draw(gpu, draw, error);
    gpu_cache_action(gpu, CACHES_FLUSH_ALL);
    fesetenv(&callers);
    return drawn;
}
