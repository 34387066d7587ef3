/* Makes a scene of a lone shader and its arguments. */
#include "driver/frame.h"

#include <math.h>

#include "driver/test_data.h"
#include "driver/uniforms.h"
#include "util/shell.h"
#include "util/text.h"

enum { MAX_SUGGESTED_ELEMENTS = 16 };

struct frame_constants frame_constants(const struct job_options *options,
                                       const struct pipeline *pipeline)
{
    float width = (float)pipeline->width, height = (float)pipeline->height;
    double frame = (double)options->time * FRAMES_PER_SECOND;
    struct frame_constants constants = {
        .resolution = {width, height},
        .time = options->time,
        .frame = (int32_t)fmin(fmax(frame + 0.5, 0), INT32_MAX),
        .date = {0, 0, 0, options->time},
        .resolution_and_aspect = {width, height, 1},
        .time_step = 1.0F / FRAMES_PER_SECOND,
        .frame_rate = FRAMES_PER_SECOND,
    };
    memcpy(constants.mouse, options->mouse, sizeof constants.mouse);
    return constants;
}

struct frame_constants command_frame_constants(const struct job_options *options,
                                               const struct scene_command *command)
{
    struct frame_constants constants = frame_constants(options, command->pipeline);

    if (command->kind == COMMAND_DRAW && command->draw.frame.is_given) {
        constants.frame = command->draw.frame.number;
        constants.time = constants.date[3] = command->draw.frame.seconds;
    }
    return constants;
}

static struct scene_command add_frame(struct arena *arena, struct scene *scene,
                                      struct pipeline *pipeline, const struct job_options *options)
{
    struct scene_buffer *frame =
        scene_add_buffer(arena, scene, "frame", data_type_from_format(arena, "R8G8B8A8_UNORM"));
    scene->picture = pipeline->colors[0].buffer = frame;
    pipeline->width = options->width ? options->width : DEFAULT_FRAME_WIDTH;
    pipeline->height = options->height ? options->height : DEFAULT_FRAME_HEIGHT;
    pipeline_fit_frame(pipeline);
    return (struct scene_command){COMMAND_DRAW, .pipeline = pipeline,
                                  .draw = {PRIMITIVE_RECTANGLE_LIST, .count = 1, .instances = 1}};
}

struct scene *frame_scene(struct arena *arena, const struct job *job,
                          const struct job_options *options, struct error *error)
{
    if (MAX(options->width, options->height) > MAX_IMAGE_SIZE) {
        fail(error, STATUS_BAD_INPUT, "a frame is at most %d pixels wide and high", MAX_IMAGE_SIZE);
        return NULL;
    }
    const struct input *input = &job->input;
    enum stage stage = job->kind == JOB_COMPUTE ? STAGE_COMPUTE : STAGE_FRAGMENT;
    struct scene_shader *shader = arena_new(arena, struct scene_shader);
    *shader = (struct scene_shader){input->path, input->source, input->program};
    shader->source.path = input->path;

    struct scene *scene = arena_new(arena, struct scene);
    struct pipeline *pipeline = scene_add_pipeline(arena, scene, input->path);
    scene->path = input->path;
    pipeline->is_compute = stage == STAGE_COMPUTE;
    pipeline->stages[stage] = (struct pipeline_stage){
        shader, stage, job->kernel ? job->kernel->name : input->source.entry_point};

    struct scene_command command = {COMMAND_DISPATCH, .pipeline = pipeline};
    if (pipeline->is_compute) {
        command.dispatch.counts_items = true;
        for (uint32_t axis = 0; axis < 3; axis++)
            command.dispatch.size[axis] = MAX(options->grid[axis], 1);
        memcpy(pipeline->stages[stage].interface.group_size, options->group, sizeof options->group);
    } else {
        command = add_frame(arena, scene, pipeline, options);
    }
    array_push(arena, &scene->commands, command);
    return scene;
}

static struct scene_buffer *add_bytes(struct arena *arena, struct scene *scene, const char *name,
                                      const uint8_t *data, uint64_t size)
{
    struct scene_buffer *buffer =
        scene_add_buffer(arena, scene, name, data_type_from_name(arena, "uint8", LAYOUT_STD430));
    buffer->count = size;
    buffer->initial = (struct bytes){data, data ? size : 0};
    return buffer;
}

/* Each value is aligned as the vector of its size is in std430. Returns their total size. */
static size_t pack_values(struct arena *arena, struct scene *scene,
                          const struct job_options *options)
{
    struct text packed = {.arena = arena};
    for (uint32_t i = 0; i < options->argument_count; i++) {
        const struct argument *argument = &options->arguments[i];
        if (argument->kind != ARGUMENT_VALUE)
            continue;
        uint64_t alignment = 1;
        while (alignment < MIN(argument->size, VEC4_BYTES))
            alignment *= 2;
        while (packed.length % alignment)
            text_append_bytes(&packed, "", 1);
        text_append_bytes(&packed, (const char *)argument->data, argument->size);
    }
    if (packed.length)
        scene->pipelines.items[0]->push_constants =
            add_bytes(arena, scene, NULL, (const uint8_t *)packed.chars, packed.length);
    return packed.length;
}

static bool is_buffer(const struct binding *binding)
{
    return binding->kind == BINDING_UNIFORM_BUFFER || binding->kind == BINDING_STORAGE_BUFFER;
}

/* Moves past the next buffer argument and returns it, or NULL. */
static const struct argument *next_buffer(const struct job_options *options, uint32_t *next)
{
    while (*next < options->argument_count) {
        const struct argument *argument = &options->arguments[(*next)++];
        if (argument->kind != ARGUMENT_VALUE)
            return argument;
    }
    return NULL;
}

/* Returns whether each buffer had an argument and each argument a buffer. */
static bool bind_buffers(struct arena *arena, struct scene *scene, const struct kernel *kernel,
                         const struct job_options *options)
{
    uint32_t next = 0;
    array_foreach (binding, &kernel->bindings) {
        struct pipeline *pipeline = scene->pipelines.items[0];
        if (!is_buffer(binding) || pipeline_find_binding(pipeline, binding->set, binding->binding))
            continue;
        if (binding_holds_plain_uniforms(binding) && !next_buffer(options, &(uint32_t){next}))
            break;
        array_push(arena, &pipeline->bindings,
                   (struct scene_binding){USE_STORAGE, binding->set, binding->binding});
        struct scene_binding *bound = array_last(&pipeline->bindings);
        for (uint32_t i = 0; i < MAX(binding->count, 1); i++) {
            const struct argument *argument = next_buffer(options, &next);
            if (!argument || argument->kind != ARGUMENT_BUFFER)
                return !argument && (kernel->stage == STAGE_FRAGMENT || options->comparison);
            struct scene_buffer *buffer =
                add_bytes(arena, scene, *binding->name ? binding->name : argument->spec,
                          argument->data, argument->size);
            buffer->output_path = argument->output_path;
            buffer->declared = argument->element_type
                                   ? (struct declared_type){true, .element = argument->element_type}
                                   : binding_declared_type(arena, binding);
            array_push(arena, &bound->elements, (struct resource){buffer, .range = WHOLE_BUFFER});
        }
    }
    return !next_buffer(options, &next);
}

static bool explain_arguments(struct arena *arena, const char *path, const struct kernel *kernel,
                              const struct job_options *options, struct error *error)
{
    struct text list = {.arena = arena}, command = {.arena = arena};
    job_append_command(&command, path, options);
    if (options->kernel_name) {
        text_append(&command, " --kernel");
        shell_append_word(&command, options->kernel_name);
    }
    if (kernel->stage == STAGE_COMPUTE)
        text_append(&command, " --grid X[,Y,Z]");
    array_foreach (binding, &kernel->bindings) {
        if (!is_buffer(binding) || binding_holds_plain_uniforms(binding))
            continue;
        bool is_uniform = binding->kind == BINDING_UNIFORM_BUFFER;
        text_printf(&list, "\n  set %u, binding %u: %s %s", binding->set, binding->binding,
                    is_uniform ? "uniform" : "buffer", binding->name);
        for (uint32_t i = 0; i < MIN(MAX(binding->count, 1), MAX_SUGGESTED_ELEMENTS); i++)
            text_append(&command, is_uniform ? " --arg in=FILE" : " --arg inout=FILE:OUTFILE");
    }
    if (kernel->push_constant_bytes && kernel->stage == STAGE_COMPUTE) {
        text_printf(&list, "\n  %u bytes of push constants", kernel->push_constant_bytes);
        text_append(&command, " --arg TYPE=VALUE...");
    }
    job_end_command(&command, path);
    return fail(error, STATUS_BAD_INPUT, "%s takes%s\ncomplete the command: %s", path,
                list.length ? text_string(&list) : " no arguments", command.chars);
}

static bool check_compute(const char *path, const struct kernel *kernel,
                          const struct job_options *options, struct error *error)
{
    const uint32_t *size = kernel->group_size;
    if (options->group[0] && memcmp(options->group, size, sizeof options->group) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s has workgroups of %u,%u,%u: leave out --group",
                    path, size[0], size[1], size[2]);
    array_foreach (binding, &kernel->bindings) {
        if (!is_buffer(binding) && !options->comparison)
            return fail(error, STATUS_BAD_INPUT,
                        "%s: --arg gives only buffers, so '%s' needs an AmberScript scene", path,
                        binding->name);
    }
    return true;
}

/* The frame takes the first colour alone. */
static void attach_other_exports(struct arena *arena, struct scene *scene,
                                 const struct pixel_interface *pixel)
{
    struct pipeline *pipeline = scene->pipelines.items[0];
    for (uint32_t i = 1; i < MAX_COLOR_TARGETS; i++) {
        if (pixel->color_formats[i] != EXPORT_FORMAT_NONE)
            pipeline->colors[i].buffer =
                scene_add_buffer(arena, scene, arena_printf(arena, "location %u", i),
                                 data_type_from_format(arena, "R32G32B32A32_SFLOAT"));
    }
    if (pixel->writes_depth) {
        pipeline->depth_stencil.buffer =
            scene_add_buffer(arena, scene, "depth", data_type_from_format(arena, "D32_SFLOAT"));
        pipeline->depth.test = pipeline->depth.write = true;
        pipeline->depth.compare = COMPARE_ALWAYS;
    }
    pipeline_fit_frame(pipeline);
}

static void list_unbound(struct job_run *run, const struct pipeline *pipeline,
                         const struct kernel *kernel)
{
    array_foreach (binding, &kernel->bindings) {
        const struct scene_binding *bound =
            pipeline_find_binding(pipeline, binding->set, binding->binding);
        bool is_read = binding->kind != BINDING_SAMPLER &&
                       (!binding->declaration || binding->declaration->is_used);
        if (binding_holds_plain_uniforms(binding)) /* the runner tells of those that it knows */
            is_read = !binding->declaration && *binding->name;
        if (is_read && (!bound || bound->elements.count < MAX(binding->count, 1)))
            array_push(run->arena, &run->result.unbound, binding_label(run->arena, binding));
    }
}

bool frame_bind_arguments(struct job_run *run, struct scene *scene, const struct kernel *kernel,
                          struct error *error)
{
    struct arena *arena = run->arena;
    const struct job_options *options = &run->options;
    bool is_compute = kernel->stage == STAGE_COMPUTE;
    if (is_compute && !check_compute(scene->path, kernel, options, error))
        return false;

    size_t given = pack_values(arena, scene, options), wanted = kernel->push_constant_bytes;
    bool is_complete =
        bind_buffers(arena, scene, kernel, options) && given <= align_up(wanted, VEC4_BYTES);
    if (is_compute && (!options->grid[0] || (wanted && !given)))
        is_complete = false;
    if (!is_complete)
        return explain_arguments(arena, scene->path, kernel, options, error);
    if (options->comparison && !is_compute)
        attach_other_exports(arena, scene, &kernel->pixel);
    if (options->comparison)
        test_data_bind(arena, scene, kernel, options);
    else
        list_unbound(run, scene->pipelines.items[0], kernel);
    return true;
}
