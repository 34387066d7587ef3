/* A backward data-flow analysis of a scene's buffers, which ignores the order of commands. A buffer
 * is needed whole if something reads it and may write a buffer that is needed at all. */
#include "tools/diff/demand.h"

#include "driver/channel.h"
#include "driver/scene/scene.h"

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

/* The names of a buffer's outputs start with its own. False if an output is no buffer's. */
static bool find_demands(struct analysis *analysis, const struct pixel_set *pixels)
{
    const struct scene *scene = analysis->scene;

    array_foreach (output, &pixels->outputs) {
        bool is_known = false;
        array_foreach (buffer, &scene->buffers) {
            if (!(*buffer)->name || strncmp(*output, (*buffer)->name, strlen((*buffer)->name)) != 0)
                continue;
            raise_demand(analysis, *buffer, DEMAND_PIXELS);
            is_known = true;
        }
        if (!is_known)
            return false;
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
    return true;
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

static enum demand demand_in_scene(const struct analysis *analysis, const char *shader)
{
    enum demand demand = DEMAND_NONE;
    bool is_known = false;

    array_foreach (pipeline, &analysis->scene->pipelines) {
        const struct scene_shader *fragment = (*pipeline)->stages[STAGE_FRAGMENT].shader;
        if (is_machine_code(fragment))
            return DEMAND_WHOLE;
        if (fragment && !strcmp(fragment->name, shader)) {
            demand = MAX(demand, attachments_demand(analysis, *pipeline));
            is_known = true;
        }
    }
    return is_known ? demand : DEMAND_WHOLE;
}

/* Any fragment shader's stores could depend on the depth that this one leaves. */
enum demand shader_demand(const struct diff_walk *walk, const struct pixel_set *pixels,
                          const char *shader)
{
    const struct shader_passes *passes = walk->subject.job->passes;
    struct analysis analysis = {walk->subject.job->scene};
    struct arena arena = {0};

    array_foreach (walked, &walk->shaders) {
        const struct kernel *kernel = (*walked)->finished->kernel;
        if (kernel->pixel.has_side_effects)
            return DEMAND_WHOLE;
        analysis.vertices_may_store |= kernel->stage == STAGE_VERTEX && binds_storage(kernel);
    }
    if (!analysis.scene)
        return passes && (passes->buffers.count || passes->has_feedback) ? DEMAND_WHOLE
                                                                         : DEMAND_PIXELS;
    analysis.demands = arena_array(&arena, enum demand, analysis.scene->buffers.count);
    const enum demand demand =
        find_demands(&analysis, pixels) ? demand_in_scene(&analysis, shader) : DEMAND_WHOLE;
    arena_free(&arena);
    return demand;
}
