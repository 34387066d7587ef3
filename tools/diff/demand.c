/* A backward data-flow analysis of a scene's buffers, which ignores the order of commands. A buffer
 * is needed whole if something reads it and may write a buffer that is needed at all. */
#include "tools/diff/demand.h"

#include "driver/scene/scene.h"

enum demand { DEMAND_NONE, DEMAND_PIXELS, DEMAND_WHOLE };

struct analysis {
    const struct scene *scene;
    bool vertices_may_store;
    enum demand *demands; /* by buffer */
    bool has_changed;
};

static void raise_demand(struct analysis *analysis, const struct scene_buffer *buffer,
                         enum demand demand)
{
    if (buffer && analysis->demands[buffer->index] < demand) {
        analysis->demands[buffer->index] = demand;
        analysis->has_changed = true;
    }
}

/* Mip levels and stencil are outputs without pixels. */
static enum demand attachment_demand(const struct analysis *analysis, struct attachment attachment)
{
    const struct scene_buffer *buffer = attachment.buffer;
    const enum demand demand = buffer ? analysis->demands[buffer->index] : DEMAND_NONE;

    return demand && (attachment.level || buffer->type->has_stencil) ? DEMAND_WHOLE : demand;
}

static enum demand attachments_demand(const struct analysis *analysis,
                                      const struct pipeline *pipeline)
{
    enum demand demand = attachment_demand(analysis, pipeline->depth_stencil);

    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++)
        demand = MAX(demand, attachment_demand(analysis, pipeline->colors[i]));
    return demand;
}

static bool is_machine_code(const struct scene_shader *shader)
{
    return shader && (shader->program || shader->is_bare);
}

static bool may_store_needed(const struct analysis *analysis, const struct pipeline *pipeline)
{
    bool binds_needed = false;

    array_foreach (binding, &pipeline->bindings) {
        array_foreach (element, &binding->elements)
            binds_needed |= element->buffer && analysis->demands[element->buffer->index];
    }
    return binds_needed && (pipeline->is_compute || analysis->vertices_may_store ||
                            is_machine_code(pipeline->stages[STAGE_VERTEX].shader));
}

static void follow_pipeline(struct analysis *analysis, const struct pipeline *pipeline)
{
    const enum demand demand = attachments_demand(analysis, pipeline);

    raise_demand(analysis, pipeline->depth_stencil.buffer, demand);
    if (!demand && !may_store_needed(analysis, pipeline))
        return;
    array_foreach (buffer, &analysis->scene->buffers) {
        if (pipeline_reads(pipeline, *buffer))
            raise_demand(analysis, *buffer, DEMAND_WHOLE);
    }
}

/* The names of a buffer's outputs start with its own. */
static void find_demands(struct analysis *analysis, const struct pixel_set *pixels)
{
    const struct scene *scene = analysis->scene;

    array_foreach (buffer, &scene->buffers) {
        array_foreach (output, &pixels->outputs) {
            if ((*buffer)->name && !strncmp(*output, (*buffer)->name, strlen((*buffer)->name)))
                raise_demand(analysis, *buffer, DEMAND_PIXELS);
        }
    }
    while (analysis->has_changed) {
        analysis->has_changed = false;
        array_foreach (pipeline, &scene->pipelines)
            follow_pipeline(analysis, *pipeline);
        array_foreach (command, &scene->commands) {
            if (command->kind == COMMAND_COPY && analysis->demands[command->copy.to->index])
                raise_demand(analysis, command->copy.from, DEMAND_WHOLE);
        }
    }
}

static bool binds_storage(const struct kernel *kernel)
{
    array_foreach (binding, &kernel->bindings) {
        if (binding->kind == BINDING_STORAGE_BUFFER || binding->kind == BINDING_STORAGE_IMAGE ||
            binding->kind == BINDING_TEXEL_BUFFER)
            return true;
    }
    return false;
}

/* Any fragment shader's stores could depend on the depth that this one leaves. */
bool may_skip_pixels(const struct diff_walk *walk, const struct pixel_set *pixels,
                     const char *shader)
{
    struct analysis analysis = {walk->subject.job->scene};
    struct arena arena = {0};
    bool may_skip = true;

    array_foreach (walked, &walk->shaders) {
        const struct kernel *kernel = (*walked)->finished->kernel;
        may_skip &= !kernel->pixel.has_side_effects;
        analysis.vertices_may_store |= kernel->stage == STAGE_VERTEX && binds_storage(kernel);
    }
    if (!analysis.scene)
        return may_skip;
    analysis.demands = arena_array(&arena, enum demand, analysis.scene->buffers.count);
    find_demands(&analysis, pixels);
    array_foreach (pipeline, &analysis.scene->pipelines) {
        const struct scene_shader *fragment = (*pipeline)->stages[STAGE_FRAGMENT].shader;
        if (is_machine_code(fragment) || (fragment && !strcmp(fragment->name, shader) &&
                                          attachments_demand(&analysis, *pipeline) == DEMAND_WHOLE))
            may_skip = false;
    }
    arena_free(&arena);
    return may_skip;
}
