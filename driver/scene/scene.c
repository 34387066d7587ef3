/* Building a scene, and looking things up in it. */
#include "driver/scene/scene.h"

enum { DEFAULT_FRAMEBUFFER_SIDE = 250 };

struct scene_buffer *scene_add_buffer(struct arena *arena, struct scene *scene, const char *name,
                                      const struct data_type *type)
{
    struct scene_buffer *buffer = arena_new(arena, struct scene_buffer);
    *buffer = (struct scene_buffer){.name = name,
                                    .index = scene->buffers.count,
                                    .type = type,
                                    .levels = 1,
                                    .image_type = IMAGE_2D};
    array_push(arena, &scene->buffers, buffer);
    return buffer;
}

bool buffer_add_size(const struct scene_buffer *buffer, uint64_t *total, struct error *error)
{
    if (buffer->count > (MAX_SCENE_BYTES - *total) / buffer->type->size)
        return fail(error, STATUS_BAD_INPUT, "the buffers take more than the limit of 2 GiB");
    *total += buffer_size(buffer);
    return true;
}

bool scene_check_size(const struct scene *scene, struct error *error)
{
    uint64_t total = 0;
    array_foreach (buffer, &scene->buffers) {
        if (!buffer_add_size(*buffer, &total, error))
            return false;
    }
    return true;
}

void buffer_set_extent(struct scene_buffer *buffer, uint32_t width, uint32_t height, uint32_t depth)
{
    buffer->width = width;
    buffer->height = height;
    buffer->depth = depth;

    const uint8_t *block_log2 = format_layout(buffer->type->block.data)->block_log2;
    buffer->count =
        divide_up(width, 1u << block_log2[0]) * divide_up(height, 1u << block_log2[1]) * depth;
}

struct pipeline *scene_add_pipeline(struct arena *arena, struct scene *scene, const char *name)
{
    const struct stencil_face keep = {
        .compare = COMPARE_ALWAYS, .compare_mask = UINT8_MAX, .write_mask = UINT8_MAX};
    const struct blend_equation replace = {BLEND_ONE, BLEND_ZERO, BLEND_ADD};

    struct pipeline *pipeline = arena_new(arena, struct pipeline);
    *pipeline = (struct pipeline){
        .name = name,
        .index = scene->pipelines.count,
        .width = DEFAULT_FRAMEBUFFER_SIDE,
        .height = DEFAULT_FRAMEBUFFER_SIDE,
        .raster = {.polygon_mode = POLYGON_FILL, .line_width = 1},
        .depth = {.compare = COMPARE_ALWAYS},
        .stencil = {.front = keep, .back = keep},
        .blend = {.write_mask = low_mask(TEXEL_CHANNELS), .color = replace, .alpha = replace},
    };
    array_push(arena, &scene->pipelines, pipeline);
    return pipeline;
}

static void fit_attachment(const struct pipeline *pipeline, const struct attachment *attachment)
{
    struct scene_buffer *buffer = attachment->buffer;
    if (!buffer)
        return;
    bool fits = buffer->width && MAX(buffer->width >> attachment->level, 1) == pipeline->width &&
                MAX(buffer->height >> attachment->level, 1) == pipeline->height;
    if (!fits)
        buffer_set_extent(buffer, pipeline->width << attachment->level,
                          pipeline->height << attachment->level, 1);
}

void pipeline_fit_frame(struct pipeline *pipeline)
{
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++)
        fit_attachment(pipeline, &pipeline->colors[i]);
    fit_attachment(pipeline, &pipeline->depth_stencil);

    pipeline->raster.scissor = (struct rectangle){0, 0, pipeline->width, pipeline->height};
    if (!pipeline->has_viewport)
        pipeline->raster.viewport =
            (struct viewport){0, 0, pipeline->width, pipeline->height, 0, 1};
}

struct scene_binding *pipeline_find_binding(const struct pipeline *pipeline, uint32_t set,
                                            uint32_t binding)
{
    array_foreach (bound, &pipeline->bindings) {
        if (bound->set == set && bound->binding == binding)
            return bound;
    }
    return NULL;
}

struct vertex_input draw_vertex_input(const struct scene_command *command, uint32_t location)
{
    const struct scene_buffer *positions = command->draw.positions;
    if (positions && location == 0)
        return (struct vertex_input){positions, positions->type, .stride = positions->type->size};
    if (positions || location >= MAX_VERTEX_INPUTS)
        return (struct vertex_input){0};
    return command->pipeline->inputs[location];
}

struct clear_values *clear_values_create(struct arena *arena, const struct scene *scene)
{
    struct clear_values *all = arena_array(arena, struct clear_values, scene->pipelines.count);
    for (uint32_t i = 0; i < scene->pipelines.count; i++)
        all[i].depth = 1;
    return all;
}

void clear_values_update(struct clear_values *all, const struct scene_command *command)
{
    struct clear_values *values = &all[command->pipeline->index];
    if (command->kind == COMMAND_CLEAR_COLOR)
        memcpy(values->color, command->clear.color, sizeof values->color);
    else if (command->kind == COMMAND_CLEAR_DEPTH)
        values->depth = command->clear.depth;
    else
        values->stencil = command->clear.stencil;
}

bool scene_foreach_command(const struct scene *scene,
                           bool (*visit)(void *context, const struct scene_command *command),
                           void *context)
{
    for (uint32_t next = 0; next < scene->commands.count;) {
        const struct scene_command *first = &scene->commands.items[next++];
        uint32_t times = 1, length = 1;
        if (first->kind == COMMAND_REPEAT) {
            times = first->repeat.times;
            length = first->repeat.length;
            next += length;
            first++;
        }
        for (uint64_t step = 0; step < (uint64_t)times * length; step++) {
            if (!visit(context, &first[step % length]))
                return false;
        }
    }
    return true;
}

bool pipeline_reads(const struct pipeline *pipeline, const struct scene_buffer *buffer)
{
    bool found = pipeline->indices == buffer || pipeline->push_constants == buffer;
    for (uint32_t i = 0; i < MAX_VERTEX_INPUTS; i++)
        found |= pipeline->inputs[i].buffer == buffer;
    array_foreach (binding, &pipeline->bindings) {
        array_foreach (element, &binding->elements)
            found |= element->buffer == buffer;
    }
    return found;
}

bool scene_reads(const struct scene *scene, const struct scene_buffer *buffer)
{
    bool found = false;
    array_foreach (command, &scene->commands)
        found |= command->kind == COMMAND_COPY && command->copy.from == buffer;
    array_foreach (pipeline, &scene->pipelines)
        found |= pipeline_reads(*pipeline, buffer);
    return found;
}
