/* Puts a scene's buffers in the GPU's memory, executes its commands, and collects the results. */
#include "driver/scene/run.h"

#include "driver/frame.h"
#include "driver/scene/expect.h"
#include "driver/scene/images.h"
#include "driver/shadertoy.h"

bool runner_place_error(struct runner *runner, const struct scene_command *command)
{
    return command->line && fail_in(runner->error, "%s:%u", runner->scene->path, command->line);
}

bool runner_fail(struct runner *runner, const struct scene_command *command, const char *cause)
{
    fail(runner->error, STATUS_BAD_INPUT, "%s", cause);
    return runner_place_error(runner, command);
}

uint64_t runner_allocate(struct runner *runner, uint64_t size, const char *name, uint8_t **bytes)
{
    uint64_t address = memory_allocate(runner->memory, MAX(size, 1), name, runner->error);
    if (address) {
        array_push(&runner->arena, &runner->temporaries, address);
        *bytes = memory_bytes(runner->memory, address, size);
    }
    return address;
}

static bool place_buffer(struct runner *runner, const struct scene_buffer *buffer)
{
    struct placement *placement = &runner->placements[buffer->index];
    const char *name = buffer->name    ? buffer->name
                       : buffer->width ? "a texture"
                                       : "a rectangle's vertices";
    const struct surface plain = plain_surface(buffer);
    placement->size = buffer_size(buffer);
    for (uint32_t n = 1; n < buffer->levels; n++)
        placement->size += (uint64_t)surface_extent(&plain, n, SURFACE_X) *
                           surface_extent(&plain, n, SURFACE_Y) *
                           surface_extent(&plain, n, SURFACE_Z) * buffer->type->size;
    placement->address =
        memory_allocate(runner->memory, MAX(placement->size, 1), name, runner->error);
    if (!placement->address)
        return false;
    job_give_input(
        runner->run, placement->address,
        (struct bytes){buffer->initial.data, MIN(buffer->initial.size, placement->size)});
    placement->stale = buffer->initial.size ? FORM_TILED : 0;
    return true;
}

static bool set_up(struct runner *runner)
{
    const struct scene *scene = runner->scene;
    const struct target *target = &runner->device->gpu->options.target;
    array_foreach (requirement, &scene->requirements) {
        if (target->gfx < requirement->since)
            return fail_at(runner->error, STATUS_UNSUPPORTED, scene->path, requirement->line,
                           "%s is not supported: %s lacks it", requirement->name, target->name);
    }
    if (!scene_check_size(scene, runner->error))
        return fail_in(runner->error, "%s", scene->path);
    runner->has_failed = arena_array(&runner->arena, bool, scene->commands.count);
    runner->clears = clear_values_create(&runner->arena, scene);
    runner->placements = arena_array(&runner->arena, struct placement, scene->buffers.count);
    array_foreach (buffer, &scene->buffers) {
        if (!place_buffer(runner, *buffer))
            return fail_in(runner->error, "%s", scene->path);
    }
    return true;
}

static bool copy_buffer(struct runner *runner, const struct scene_command *command)
{
    const struct scene_buffer *from = command->copy.from, *to = command->copy.to;
    if (buffer_size(from) != buffer_size(to))
        return runner_fail(runner, command, "COPY needs two buffers of one size");

    const struct placement *source = &runner->placements[from->index];
    const struct placement *target = &runner->placements[to->index];
    memmove(runner_bytes(runner, to, true), runner_bytes(runner, from, false),
            MIN(source->size, target->size));
    if (!has_stencil_plane(from) || !has_stencil_plane(to))
        return true;

    uint8_t *stencil = arena_alloc(&runner->command_arena, MAX(from->count, to->count));
    return (runner_move_stencil(runner, from, stencil, false) &&
            runner_move_stencil(runner, to, stencil, true)) ||
           runner_place_error(runner, command);
}

/* An expectation that has failed is not checked again in a REPEAT. */
static void check(struct runner *runner, const struct scene_command *command)
{
    const struct expectation *expectation = command->expectation;
    struct job_run *run = runner->run;
    bool *has_failed = &runner->has_failed[command - runner->scene->commands.items];
    if (*has_failed)
        return;
    const char *failure = expectation_check(
        run->arena, expectation, runner_bytes(runner, expectation->buffer, false),
        expectation->other ? runner_bytes(runner, expectation->other, false) : NULL);
    run->result.expectations++;
    *has_failed = failure;
    if (failure)
        array_push(
            run->arena, &run->result.failures,
            arena_printf(run->arena, "%s:%u: %s", runner->scene->path, command->line, failure));
}

static bool execute(struct runner *runner, const struct scene_command *command)
{
    switch (command->kind) {
    case COMMAND_DISPATCH:
        return runner_dispatch(runner, command);
    case COMMAND_DRAW:
        return runner_draw(runner, command);
    case COMMAND_CLEAR:
        return runner_clear(runner, command->pipeline) || runner_place_error(runner, command);
    case COMMAND_COPY:
        return copy_buffer(runner, command);
    case COMMAND_EXPECT:
        check(runner, command);
        return true;
    default:
        clear_values_update(runner->clears, command);
        return true;
    }
}

static bool execute_and_release(void *context, const struct scene_command *command)
{
    struct runner *runner = context;
    bool executed = execute(runner, command) &&
                    (runner_settle_images(runner) || runner_place_error(runner, command));
    while (runner->temporaries.count)
        memory_release(runner->memory, array_pop(&runner->temporaries));
    arena_free(&runner->command_arena);
    return executed;
}

/* The buffer's memory is then no longer the runner's to release. */
static void take_output(struct runner *runner, const struct scene_buffer *buffer)
{
    struct job_result *result = &runner->run->result;
    struct placement *placement = &runner->placements[buffer->index];

    runner_finish_image(runner, buffer);
    job_take_output(runner->run, buffer->name, buffer->output_path, placement->address,
                    buffer_size(buffer));
    placement->address = 0;
    struct job_output *output = array_last(&result->outputs);
    if (!buffer->type->block.data) {
        output->width = buffer->width;
        output->height = buffer->height;
    }
    output->type = buffer->declared.is_given ? buffer->declared.element : buffer->type;
    output->header = buffer->declared.header;
    if (buffer == runner->scene->picture)
        result->picture = output;
}

static void copy_output(struct runner *runner, const struct scene_buffer *buffer, const char *part,
                        const uint8_t *bytes, uint64_t size, const struct data_type *type)
{
    struct arena *arena = runner->run->arena;

    array_push(arena, &runner->run->result.outputs,
               (struct job_output){arena_printf(arena, "%s's %s", buffer->name, part),
                                   .bytes = {arena_copy(arena, bytes, size), size}, .type = type});
}

static void copy_other_planes(struct runner *runner, const struct scene_buffer *buffer)
{
    const struct placement *placement = &runner->placements[buffer->index];
    const uint64_t size = buffer_size(buffer);

    if (placement->size > size)
        copy_output(runner, buffer, "mip levels", runner_bytes(runner, buffer, false) + size,
                    placement->size - size, buffer->type);
    if (!has_stencil_plane(buffer) || !placement->image)
        return;

    uint8_t *stencil = arena_alloc(&runner->command_arena, buffer->count);
    if (runner_move_stencil(runner, buffer, stencil, false))
        copy_output(runner, buffer, "stencil", stencil, buffer->count, NULL);
}

static void collect_outputs(struct runner *runner)
{
    enum { MOST_PLANES = 3 };

    /* With room for all, the picture's place among them does not move. */
    array_reserve(runner->run->arena, &runner->run->result.outputs,
                  MOST_PLANES * runner->scene->buffers.count);
    array_foreach (buffer, &runner->scene->buffers) {
        if ((*buffer)->name && runner->run->options.comparison)
            copy_other_planes(runner, *buffer);
        if ((*buffer)->name)
            take_output(runner, *buffer);
    }
}

static void tear_down(struct runner *runner)
{
    for (uint32_t i = 0; runner->placements && i < runner->scene->buffers.count; i++) {
        const struct placement *placement = &runner->placements[i];
        if (placement->address)
            memory_release(runner->memory, placement->address);
        if (placement->image)
            memory_release(runner->memory, placement->image->allocation);
    }
    arena_free(&runner->command_arena);
    arena_free(&runner->arena);
}

static const struct kernel *lone_kernel(void *context, const struct pipeline *pipeline)
{
    struct runner *runner = context;
    const struct pipeline_stage *stage =
        &pipeline->stages[pipeline->is_compute ? STAGE_COMPUTE : STAGE_FRAGMENT];
    struct prepared_stage *prepared = arena_new(&runner->arena, struct prepared_stage);

    return runner_prepare(runner, pipeline, stage, &(struct pipeline_key){0}, prepared)
               ? &prepared->kernel
               : NULL;
}

/* A lone shader's arguments follow its bindings, so it is compiled before its scene is made. */
static const struct scene *lone_scene(struct runner *runner)
{
    struct job_run *run = runner->run;
    struct scene *scene = frame_scene(run->arena, run->job, &run->options, runner->error);
    const struct kernel *kernel = scene ? lone_kernel(runner, scene->pipelines.items[0]) : NULL;

    if (!kernel || (run->job->passes &&
                    !shadertoy_add_passes(run, scene, (struct kernel_finder){lone_kernel, runner},
                                          runner->error)))
        return NULL;
    return frame_bind_arguments(run, scene, kernel, runner->error) ? scene : NULL;
}

static bool check_uniforms(const struct runner *runner)
{
    const struct option_values *settings = &runner->device->settings.source.uniforms;

    for (uint32_t i = 0; i < settings->count && !runner->run->job->input.program; i++) {
        if (!runner->has_uniform[i])
            return fail(runner->error, STATUS_BAD_INPUT,
                        "--uniform %s: %s has no such plain uniform", settings->items[i],
                        runner->scene->path);
    }
    return true;
}

static const struct scene_command *find_last_dispatch(const struct scene *scene)
{
    const struct scene_command *last = NULL, *last_repeated = NULL;

    array_foreach (command, &scene->commands) {
        if (command->kind == COMMAND_REPEAT)
            last_repeated = command + command->repeat.length;
        if (command->kind == COMMAND_DISPATCH)
            last = last_repeated && command <= last_repeated ? NULL : command;
    }
    return last;
}

bool scene_job_execute(struct job_run *run, struct error *error)
{
    struct runner runner = {
        .run = run, .device = run->device, .memory = &run->device->gpu->memory, .error = error};
    runner.scene = run->job->kind == JOB_SCENE ? run->job->scene : lone_scene(&runner);
    runner.last_dispatch = runner.scene ? find_last_dispatch(runner.scene) : NULL;
    bool finished = runner.scene && set_up(&runner) &&
                    scene_foreach_command(runner.scene, execute_and_release, &runner) &&
                    check_uniforms(&runner);
    if (finished)
        collect_outputs(&runner);
    tear_down(&runner);
    return finished;
}
