/* Tells what kind of job a file is, and hands it to the part that runs that kind. */
#include "driver/job.h"

#include "driver/entry_point.h"
#include "driver/kernel/arguments.h"
#include "driver/raw/state.h"
#include "driver/scene/run.h"
#include "driver/scene/scene.h"
#include "util/pages.h"
#include "util/shell.h"

static bool open_scene(struct arena *arena, struct job *job, struct settings *settings,
                       struct error *error)
{
    const struct scene *scene = scene_parse(arena, job->input.path, job->input.script, error);

    job->kind = JOB_SCENE;
    job->scene = scene;
    if (!scene)
        return false;
    job->input.other_files = scene->files;
    job->warnings = scene->warnings.items;
    job->warning_count = scene->warnings.count;
    if (scene->options && !settings_read_line(arena, settings, scene->options, error))
        return fail_in(error, "%s:%u", job->input.path, scene->options_line);
    return !scene->code_object || settings_adopt_target(settings, scene->code_object, error) ||
           fail_in(error, "%s", job->input.path);
}

static bool open_shader(struct job *job, enum stage stage, struct error *error)
{
    job->kind = stage == STAGE_FRAGMENT ? JOB_FRAME : JOB_COMPUTE;
    return stage != STAGE_VERTEX ||
           fail(error, STATUS_BAD_INPUT,
                "%s is a vertex shader, which needs a scene (.amber) to run in", job->input.path);
}

static bool open_source(struct arena *arena, struct job *job, const char *entry_point,
                        struct error *error)
{
    struct shader_source *source = &job->input.source;

    if (source->language == LANGUAGE_GLSL)
        source->entry_point = entry_point;
    else if (!entry_point_choose(arena, source, entry_point, error))
        return false;
    return open_shader(job, source->stage, error);
}

/* Kernels reach memory through arguments, and shaders through bindings. */
static bool is_hsa_kernel(const struct kernel *kernel)
{
    return kernel->stage == STAGE_COMPUTE && !kernel->bindings.count &&
           !kernel->push_constant_bytes;
}

static bool open_program(struct job *job, const struct job_options *options, struct error *error)
{
    const struct program *program = job->input.program;

    job->kind = JOB_STATE;
    if (!program->kernels.count && path_has_extension(job->input.path, ".cl"))
        return fail(error, STATUS_BAD_INPUT, "%s has no kernel", job->input.path);
    if (!program->kernels.count && !options->kernel_name)
        return program->image_size ||
               fail(error, STATUS_BAD_INPUT, "%s has no instructions", job->input.path);
    job->kernel = input_find_kernel(program, options->kernel_name, error);
    if (!job->kernel)
        return fail_in(error, "%s", job->input.path);
    if (options->state_path || options->dump_state_path)
        return true;
    job->kind = JOB_KERNEL;
    return is_hsa_kernel(job->kernel) || open_shader(job, job->kernel->stage, error);
}

static bool open_input(struct arena *arena, struct job *job, const struct job_options *options,
                       struct settings *settings, struct error *error)
{
    if (job->input.program)
        return open_program(job, options, error);
    if (options->state_path || options->dump_state_path)
        return fail(error, STATUS_BAD_INPUT, "%s: a state goes with machine code, not with source",
                    job->input.path);
    if (job->input.kind == INPUT_SCENE)
        return open_scene(arena, job, settings, error);
    return open_source(arena, job, options->kernel_name, error);
}

struct job *job_create(struct arena *arena, const struct input *input,
                       const struct job_options *options, struct settings *settings,
                       struct error *error)
{
    struct job *job = arena_new(arena, struct job);

    job->input = *input;
    return open_input(arena, job, options, settings, error) ? job : NULL;
}

struct job *job_open(struct arena *arena, const char *path, const struct job_options *options,
                     struct settings *settings, struct error *error)
{
    struct input input;

    if (!input_read(arena, path, settings, &input, error))
        return NULL;
    return job_create(arena, &input, options, settings, error);
}

bool job_execute(struct job_run *run, struct error *error)
{
    run->result = (struct job_result){0};
    switch (run->job->kind) {
    case JOB_KERNEL:
        return kernel_job_execute(run, error);
    case JOB_STATE:
        return state_job_execute(run, error);
    default:
        return scene_job_execute(run, error);
    }
}

bool job_load_shader(struct arena *arena, struct device *device, const struct job_shader *shader,
                     struct loaded_shader *loaded, struct error *error)
{
    struct settings settings = device->settings;
    const struct program *program = shader->program;

    settings.gpu.target = device->gpu->options.target;
    if (!program) {
        struct compile_options options = settings_compile_options(&settings);
        options.key = shader->key;
        program = compile_shader(arena, &shader->source, &options, NULL, error);
    }
    if (!program || !settings_adopt_target(&settings, program, error))
        return false;
    loaded->program = program;
    loaded->kernel = input_find_kernel(program, NULL, error);
    loaded->code = loaded->kernel ? device_load(device, program, loaded->kernel->entry, error) : 0;
    return loaded->code;
}

void job_give_input(const struct job_run *run, uint64_t address, struct bytes contents)
{
    uint8_t *bytes = memory_bytes(&run->device->gpu->memory, address, contents.size);

    if (run->spends_inputs)
        move_and_discard(bytes, contents.data, contents.size);
    else if (contents.size)
        memcpy(bytes, contents.data, contents.size);
}

void job_take_output(struct job_run *run, const char *name, const char *path, uint64_t address,
                     uint64_t size)
{
    struct memory *memory = &run->device->gpu->memory;
    struct job_output output = {name, path, {memory_bytes(memory, address, size), size}};

    if (!run->lends_outputs) {
        output.bytes.data = size ? arena_copy(run->arena, output.bytes.data, size) : NULL;
        memory_release(memory, address);
    }
    array_push(run->arena, &run->result.outputs, output);
}

static bool looks_like_option(const char *path)
{
    return *path == '-' && !path_is_stream(path);
}

void job_append_command(struct text *text, const char *path, const struct job_options *options)
{
    text_printf(text, "gcnsim %s", options->command ? options->command : "run");
    if (!looks_like_option(path))
        shell_append_word(text, path);
}

void job_end_command(struct text *text, const char *path)
{
    if (looks_like_option(path)) {
        text_append(text, " --");
        shell_append_word(text, path);
    }
}
