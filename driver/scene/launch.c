/* A scene's dispatches, draws and clears, as the GPU's. */
#include "driver/frame.h"
#include "driver/scene/fill.h"
#include "driver/scene/images.h"
#include "driver/scene/texel_format.h"

/* A pipeline that binds none gets the frame's. */
static uint64_t upload_push_constants(struct runner *runner, const struct scene_command *command,
                                      const struct kernel *kernel)
{
    const struct pipeline *pipeline = command->pipeline;
    struct frame_constants frame = command_frame_constants(&runner->run->options, command);
    struct bytes given = {(const uint8_t *)&frame, sizeof frame};
    if (pipeline->push_constants)
        given = (struct bytes){runner_bytes(runner, pipeline->push_constants, false),
                               buffer_size(pipeline->push_constants)};

    uint8_t *bytes = NULL;
    uint64_t size = align_up(MAX(given.size, kernel->push_constant_bytes), sizeof(uint32_t));
    uint64_t address = runner_allocate(runner, size, "the push constants", &bytes);
    if (address)
        memcpy(bytes, given.data, given.size);
    return address;
}

static bool bind_stage(struct runner *runner, const struct scene_command *command,
                       const struct prepared_stage *stage, struct user_values values,
                       struct shader_state *state)
{
    values.resource_table = runner_resource_table(runner, command, &stage->kernel);
    if (!values.resource_table)
        return false;
    values.push_constants = upload_push_constants(runner, command, &stage->kernel);
    if (!values.push_constants ||
        !device_bind(runner->device, stage->code, &stage->kernel, &values, state, runner->error))
        return false;
    array_foreach (source, &stage->interface->sgprs) {
        if (source->from == SGPR_VALUE)
            state->user_sgprs[source->data.sgpr] = source->data.index;
    }
    return true;
}

bool runner_dispatch(struct runner *runner, const struct scene_command *command)
{
    const struct pipeline *pipeline = command->pipeline;
    struct prepared_stage stage;
    if (!runner_prepare(runner, pipeline, &pipeline->stages[STAGE_COMPUTE],
                        &(struct pipeline_key){0}, &stage))
        return false;

    struct dispatch_call dispatch = {.keeps_caches = command != runner->last_dispatch};
    struct user_values values = {0};
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t group = stage.kernel.group_size[axis], size = command->dispatch.size[axis];
        uint64_t items = command->dispatch.counts_items ? size : size * group;
        if (!group || items > UINT32_MAX)
            return runner_fail(runner, command,
                               group ? "the grid is over 2^32 work-items long"
                                     : "the shader's workgroup has no size: give a GROUP_SIZE");
        if (!items)
            return true;
        dispatch.group[axis] = group;
        dispatch.grid[axis] = items;
        values.group_count[axis] = divide_up(items, group);
    }
    return (bind_stage(runner, command, &stage, values, &dispatch.shader) &&
            submit_dispatch(runner->device->submitter, &dispatch, runner->error)) ||
           runner_place_error(runner, command);
}

/* Pipelines may share an attachment and differ in size, so the scissor is cut to fit it. */
static bool attach(struct runner *runner, const struct attachment *attachment,
                   struct rectangle *scissor, struct surface *view)
{
    const struct surface plain = plain_surface(attachment->buffer);
    scissor->right =
        MIN(scissor->right, (int32_t)surface_extent(&plain, attachment->level, SURFACE_X));
    scissor->bottom =
        MIN(scissor->bottom, (int32_t)surface_extent(&plain, attachment->level, SURFACE_Y));
    return runner_attachment(runner, attachment, view);
}

static bool attach_depth_stencil(struct runner *runner, const struct pipeline *pipeline,
                                 struct draw_call *draw)
{
    const struct scene_buffer *buffer = pipeline->depth_stencil.buffer;
    struct surface surface;
    if (!attach(runner, &pipeline->depth_stencil, &draw->raster.scissor, &surface))
        return false;
    if (buffer->type->has_depth) {
        uint32_t bits = buffer->type->channels[0].bits;
        draw->depth = pipeline->depth;
        draw->depth.surface = surface;
        draw->depth.format = bits == 16   ? DEPTH_UNORM16
                             : bits == 24 ? DEPTH_UNORM24
                                          : DEPTH_FLOAT32;
        surface = runner_stencil(runner, buffer, surface);
    }
    if (buffer->type->has_stencil) {
        draw->stencil = pipeline->stencil;
        draw->stencil.surface = surface;
    }
    return true;
}

static bool attach_targets(struct runner *runner, const struct pipeline *pipeline,
                           struct draw_call *draw)
{
    draw->raster = pipeline->raster;
    if (pipeline->depth_stencil.buffer && !attach_depth_stencil(runner, pipeline, draw))
        return false;
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (!pipeline->colors[i].buffer)
            continue;
        const struct data_type *type = pipeline->colors[i].buffer->type;
        struct texel_format texel;
        if (!texel_format_find(type, &texel) || format_bytes(texel.format) != type->size)
            return fail(runner->error, STATUS_UNSUPPORTED,
                        "drawing to %s is not supported: GCN has no such format", type->name);

        struct color_target *target = &draw->colors[i];
        *target = pipeline->blend;
        if (!attach(runner, &pipeline->colors[i], &draw->raster.scissor, &target->surface))
            return false;
        target->format = texel.format;
        memcpy(target->select, texel.select, sizeof target->select);
    }
    return true;
}

static bool is_second_source(enum blend_factor factor)
{
    return factor >= BLEND_SRC1_COLOR && factor <= BLEND_ONE_MINUS_SRC1_ALPHA;
}

static bool uses_second_source(const struct blend_equation *equation)
{
    return is_second_source(equation->source) || is_second_source(equation->destination);
}

static struct pipeline_key stage_key(const struct scene_command *command, enum stage stage)
{
    const struct pipeline *pipeline = command->pipeline;
    struct pipeline_key key = {0};
    for (uint32_t i = 0; i < MAX_VERTEX_INPUTS && stage == STAGE_VERTEX; i++)
        key.instanced_inputs |= (uint32_t)draw_vertex_input(command, i).per_instance << i;

    /* A lone shader is compiled as for shader.bin, where nothing is known of the target. */
    bool knows_targets =
        stage == STAGE_FRAGMENT && command->draw.topology != PRIMITIVE_RECTANGLE_LIST;
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS && knows_targets; i++) {
        if (pipeline->colors[i].buffer)
            key.color_formats[i] = texel_export_format(pipeline->colors[i].buffer->type);
    }
    if (uses_second_source(&pipeline->blend.color) || uses_second_source(&pipeline->blend.alpha))
        key.color_formats[1] = key.color_formats[0];
    return key;
}

static struct geometry draw_geometry(struct runner *runner, const struct scene_command *command)
{
    const struct draw_command *draw = &command->draw;
    struct geometry geometry = {draw->topology, draw->count, draw->instances};
    if (draw->indexed) {
        const struct scene_buffer *indices = command->pipeline->indices;
        geometry.index_bytes = indices->type->size;
        geometry.index_address =
            runner_plain(runner, indices, false) + (uint64_t)draw->first * geometry.index_bytes;
    }
    return geometry;
}

/* A draw keeps to the wanted region only if nothing but the picture can depend on the rest. */
static void keep_to_region(const struct runner *runner, const struct pipeline *pipeline,
                           struct rectangle *scissor)
{
    const struct rectangle *region = &runner->run->options.region;
    const struct scene *scene = runner->scene;
    const struct scene_buffer *depth = pipeline->depth_stencil.buffer;
    bool may_cut = region->right > region->left && pipeline->colors[0].buffer == scene->picture &&
                   !(depth && scene_reads(scene, depth));

    for (uint32_t i = 0; i < MAX_COLOR_TARGETS && may_cut; i++)
        may_cut = !pipeline->colors[i].buffer || !scene_reads(scene, pipeline->colors[i].buffer);
    if (may_cut)
        *scissor = (struct rectangle){
            MAX(scissor->left, region->left), MAX(scissor->top, region->top),
            MIN(scissor->right, region->right), MIN(scissor->bottom, region->bottom)};
}

/* Either stage may be absent, and then has no code. */
static bool launch_draw(struct runner *runner, const struct scene_command *command,
                        const struct prepared_stage *vertex, const struct prepared_stage *pixel)
{
    const struct user_values values = {.base_vertex =
                                           command->draw.indexed ? 0 : command->draw.first,
                                       .base_instance = command->draw.first_instance};
    struct draw_call draw = {.geometry = draw_geometry(runner, command)};
    draw_link(&draw, vertex->code ? &vertex->kernel : NULL, pixel->code ? &pixel->kernel : NULL);
    if (!attach_targets(runner, command->pipeline, &draw))
        return false;
    if (!pixel->kernel.pixel.has_side_effects)
        keep_to_region(runner, command->pipeline, &draw.raster.scissor);
    return (!vertex->code || bind_stage(runner, command, vertex, values, &draw.vertex_shader)) &&
           (!pixel->code || bind_stage(runner, command, pixel, values, &draw.pixel_shader)) &&
           submit_draw(runner->device->submitter, &draw, runner->error);
}

bool runner_draw(struct runner *runner, const struct scene_command *command)
{
    const struct pipeline *pipeline = command->pipeline;
    struct prepared_stage stages[STAGE_COUNT] = {0};
    for (enum stage stage = STAGE_FRAGMENT; stage >= STAGE_VERTEX; stage--) {
        struct pipeline_key key = stage_key(command, stage);
        key.exports_primitive_id =
            kernel_has_varying(&stages[STAGE_FRAGMENT].kernel, LOCATION_PRIMITIVE_ID);
        if (pipeline->stages[stage].shader &&
            !runner_prepare(runner, pipeline, &pipeline->stages[stage], &key, &stages[stage]))
            return false;
    }
    return launch_draw(runner, command, &stages[STAGE_VERTEX], &stages[STAGE_FRAGMENT]) ||
           runner_place_error(runner, command);
}

static bool fill(struct runner *runner, const struct attachment *attachment,
                 const struct surface *view, const struct rectangle *area, const void *pixel)
{
    bool is_whole = area->right == (int32_t)attachment->buffer->width &&
                    area->bottom == (int32_t)attachment->buffer->height;
    return !view->address ||
           fill_surface(runner->device->gpu, view, area, is_whole, pixel, runner->error);
}

/* The host writes the targets, so a clear takes no simulated time. */
bool runner_clear(struct runner *runner, const struct pipeline *pipeline)
{
    const struct clear_values *values = &runner->clears[pipeline->index];
    struct draw_call draw = {0};
    if (!attach_targets(runner, pipeline, &draw))
        return false;

    uint32_t components[TEXEL_CHANNELS];
    memcpy(components, values->color, sizeof components);
    for (const struct color_target *target = draw.colors; target < draw.colors + MAX_COLOR_TARGETS;
         target++) {
        uint8_t pixel[MAX_ELEMENT_BYTES];
        if (!target->surface.address)
            continue;
        format_write(target->format, target->select, components, pixel);
        if (!fill(runner, &pipeline->colors[target - draw.colors], &target->surface,
                  &draw.raster.scissor, pixel))
            return false;
    }
    if (!pipeline->depth_stencil.buffer)
        return true;

    uint32_t bits = pipeline->depth_stencil.buffer->type->channels[0].bits;
    uint32_t depth = f32_bits(values->depth);
    if (draw.depth.format != DEPTH_FLOAT32)
        depth = format_encode_field(NFMT_UNORM, bits, depth);
    return fill(runner, &pipeline->depth_stencil, &draw.depth.surface, &draw.raster.scissor,
                &depth) &&
           fill(runner, &pipeline->depth_stencil, &draw.stencil.surface, &draw.raster.scissor,
                &values->stencil);
}
