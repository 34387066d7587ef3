/* Tells what kind of job a file is, and hands it to the part that runs that kind. */
#include "driver/job.h"

#include "compiler/glsl/glsl.h"
#include "driver/capture/job.h"
#include "driver/channel.h"
#include "driver/entry_point.h"
#include "driver/kernel/arguments.h"
#include "driver/llvm/call.h"
#include "driver/raw/state.h"
#include "driver/scene/run.h"
#include "driver/scene/scene.h"
#include "driver/shadertoy.h"
#include "isa/fields.h"
#include "util/pages.h"
#include "util/shell.h"

/* The line's files are beside the scene. */
static bool read_scene_options(struct arena *arena, const struct scene *scene,
                               struct settings *settings, struct error *error)
{
    struct option_values *folders = &settings->include_folders;
    const uint32_t given = folders->count;
    const bool has_common = settings->common_path;

    if (!settings_read_line(arena, settings, scene->options, error))
        return false;
    for (uint32_t i = given; i < folders->count; i++)
        folders->items[i] = path_beside(arena, scene->path, folders->items[i]);
    if (settings->common_path && !has_common)
        settings->common_path = path_beside(arena, scene->path, settings->common_path);
    return true;
}

static void prepare_shaders(struct arena *arena, struct scene *scene,
                            const struct settings *settings)
{
    array_foreach (shader, &scene->shaders) {
        struct shader_source *source = &(*shader)->source;
        input_prepare_source(arena, source, settings, &scene->files);
        (*shader)->is_shadertoy =
            source->language == LANGUAGE_GLSL && glsl_is_shadertoy((const char *)source->code.data);
    }
    shadertoy_complete_scene(arena, scene, settings);
}

static bool open_scene(struct arena *arena, struct job *job, struct settings *settings,
                       struct error *error)
{
    struct scene *scene = scene_parse(arena, job->input.path, job->input.script, error);

    job->kind = JOB_SCENE;
    job->scene = scene;
    if (!scene)
        return false;
    job->warnings = scene->warnings.items;
    job->warning_count = scene->warnings.count;
    if (scene->options && !read_scene_options(arena, scene, settings, error))
        return fail_in(error, "%s:%u", job->input.path, scene->options_line);
    prepare_shaders(arena, scene, settings);
    job->input.other_files = scene->files;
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

    return entry_point_choose(arena, source, entry_point, error) &&
           open_shader(job, source->stage, error);
}

/* Kernels reach memory through arguments, and shaders through bindings. */
static bool is_hsa_kernel(const struct kernel *kernel)
{
    return kernel->stage == STAGE_COMPUTE && !kernel->bindings.count &&
           !kernel->push_constant_bytes;
}

/* Whether it can be run only by calling it. */
static bool needs_call(const struct input *input, const char *name)
{
    const struct llvm_entry *entry = input->module ? llvm_find_entry(input->module, name) : NULL;
    const struct kernel *kernel = program_find_kernel(input->program, name);
    const struct symbol *symbol = program_find_symbol(input->program, name);

    if (!entry)
        return kernel ? kernel_returns(input->program, kernel) : symbol && symbol->is_function;
    if (convention_is_kernel(entry->convention))
        return false;
    return entry->convention != CONVENTION_PS || entry->result.type.size || !kernel;
}

/* The entry point that the options name, or else the only function of a file with no kernel. */
static const char *chosen_name(const struct input *input, const struct job_options *options)
{
    const struct program *program = input->program;
    const char *name = options->call_name ? options->call_name : options->kernel_name;
    uint32_t functions = 0;

    if (name || program->kernels.count)
        return !name && program->kernels.count == 1 ? program->kernels.items->name : name;
    array_foreach (symbol, &program->symbols) {
        functions += symbol->is_function;
        if (symbol->is_function && (input->module || !symbol->offset))
            name = symbol->name; /* a state starts other code at its first byte */
    }
    return functions == 1 && !path_has_extension(input->path, ".cl") ? name : NULL;
}

static bool open_program(struct arena *arena, struct job *job, const struct job_options *options,
                         struct error *error)
{
    const struct program *program = job->input.program;
    const struct llvm_module *module = job->input.module;
    const char *name = chosen_name(&job->input, options);
    const bool has_state = options->state_path || options->dump_state_path;
    const bool is_named = options->call_name || options->kernel_name;

    job->kind = JOB_STATE;
    job->kernel = name ? program_find_kernel(program, name) : NULL;
    job->entry = name && module ? llvm_find_entry(module, name) : NULL;
    if (job->entry && job->entry->refusal)
        return fail(error, STATUS_UNSUPPORTED, "%s: %s: %s", job->input.path, name,
                    job->entry->refusal);
    const bool is_shader = job->entry ? convention_is_shader(job->entry->convention)
                                      : job->kernel && !(is_hsa_kernel(job->kernel) &&
                                                         job->kernel->rsrc2 & RSRC2_GROUP_ID_X);
    if (name && ((options->call_name && is_shader) || needs_call(&job->input, name))) {
        const bool is_raw = !is_named && !module && !job->kernel && !options->argument_count;
        return callee_open(arena, job, name, options, has_state || is_raw, error) ||
               fail_in(error, "%s", job->input.path);
    }
    if (!program->kernels.count && path_has_extension(job->input.path, ".cl"))
        return fail(error, STATUS_BAD_INPUT, "%s has no kernel", job->input.path);
    if (!program->kernels.count && !is_named && (has_state || !module))
        return program->image_size ||
               fail(error, STATUS_BAD_INPUT, "%s has no instructions", job->input.path);
    job->kernel = input_find_kernel(program, is_named ? name : NULL, error);
    if (!job->kernel)
        return fail_in(error, "%s", job->input.path);
    if (has_state)
        return true;
    if (kernel_refusal(job->kernel))
        return fail(error, STATUS_UNSUPPORTED, "%s: %s: %s", job->input.path, job->kernel->name,
                    job->kernel->refusal);
    if (job->entry && !convention_is_kernel(job->entry->convention))
        job->entry = NULL;
    job->kind = JOB_KERNEL;
    return is_hsa_kernel(job->kernel) || open_shader(job, job->kernel->stage, error);
}

static bool open_input(struct arena *arena, struct job *job, const struct job_options *options,
                       struct settings *settings, struct error *error)
{
    if (job->input.program)
        return open_program(arena, job, options, error);
    if (options->call_name)
        return fail(error, STATUS_BAD_INPUT, "%s: --call goes with LLVM IR or machine code",
                    job->input.path);
    if (options->state_path || options->dump_state_path)
        return fail(error, STATUS_BAD_INPUT, "%s: a state goes with machine code, not with source",
                    job->input.path);
    if (job->input.kind == INPUT_CAPTURE)
        return capture_job_open(arena, job, settings, error);
    if (job->input.kind == INPUT_SCENE)
        return open_scene(arena, job, settings, error);
    return open_source(arena, job, options->kernel_name, error);
}

void job_set_arguments(struct job_options *options, const struct argument *arguments,
                       uint32_t count)
{
    options->arguments = arguments;
    options->argument_count = count;
    while (options->argument_count && arguments[options->argument_count - 1].variable)
        options->variables = &arguments[--options->argument_count];
    options->variable_count = count - options->argument_count;
}

struct job *job_create(struct arena *arena, const struct input *input,
                       const struct job_options *options, struct settings *settings,
                       struct error *error)
{
    struct job *job = arena_new(arena, struct job);

    job->input = *input;
    if (!open_input(arena, job, options, settings, error))
        return NULL;
    if (job->kind == JOB_FRAME)
        job->passes = passes_read(arena, &job->input, settings, error);
    return job->passes || job->kind != JOB_FRAME ? job : NULL;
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
    case JOB_CAPTURE:
        return capture_job_execute(run, error);
    case JOB_CALL:
        return call_job_execute(run, error);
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

void job_add_note(struct job_run *run, const char *note)
{
    array_foreach (earlier, &run->result.notes) {
        if (strcmp(*earlier, note) == 0)
            return;
    }
    array_push(run->arena, &run->result.notes, note);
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
