/* The public API's programs, launches and draws. */
#include <string.h>

#include "frontend/api/handles.h"
#include "isa/assembler.h"
#include "tools/info.h"
#include "tools/values.h"

static bool build(gcnsim_program *program, const char *name, struct bytes contents,
                  struct error *error)
{
    struct arena *arena = &program->arena;
    struct settings settings = program->gpu->device->settings;
    struct input *input = &program->input;

    SET_TRAP;
    if (TRAP_SPRUNG)
        return fail_out_of_memory(error);
    contents.data =
        (const uint8_t *)arena_strndup(arena, (const char *)contents.data, contents.size);
    if (!input_parse(arena, arena_strdup(arena, name), contents, &settings, input, error))
        return false;
    input->program = input_program(arena, input, &settings, error);
    if (input->kind == INPUT_SOURCE)
        input->kind = INPUT_PROGRAM;
    return input->program;
}

gcnsim_program *gcnsim_program_create(gcnsim_gpu *gpu, const char *name, const void *data,
                                      size_t size, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    gcnsim_program *program = arena_new_owner(gcnsim_program, arena);
    struct error problem;

    program->gpu = gpu;
    if (build(program, name, (struct bytes){size ? data : "", size}, &problem))
        return program;
    api_fail(error, &problem);
    arena_free(&program->arena);
    return NULL;
}

gcnsim_program *gcnsim_program_load(gcnsim_gpu *gpu, const char *path, gcnsim_error *error)
{
    struct arena arena = {0};
    struct bytes contents;
    struct error problem;
    gcnsim_program *program = NULL;

    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    if (file_read(&arena, path, &contents, &problem))
        program = gcnsim_program_create(gpu, path, contents.data, contents.size, error);
    else
        api_fail(error, &problem);
    arena_free(&arena);
    return program;
}

void gcnsim_program_destroy(gcnsim_program *program)
{
    if (program)
        arena_free(&program->arena);
}

const char *gcnsim_program_disassemble(gcnsim_program *program)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return NULL;
    if (!program->listing) {
        struct text text = {.arena = &program->arena};
        program_disassemble(program->input.program, 0, UINT64_MAX, &text);
        program->listing = text_string(&text);
    }
    return program->listing;
}

static bool execute(const gcnsim_program *program, struct job_run *run, bool draws,
                    gcnsim_error *error)
{
    struct settings settings = program->gpu->device->settings;
    struct error problem;

    if (program->gpu->is_lost)
        return api_fail(error, &(struct error){STATUS_BAD_INPUT,
                                               "this GPU ran out of memory earlier; make another"});
    SET_TRAP;
    if (TRAP_SPRUNG) {
        program->gpu->is_lost = true;
        return api_fail_out_of_memory(error);
    }
    run->device = program->gpu->device;
    run->job = job_create(run->arena, &program->input, &run->options, &settings, &problem);
    if (!run->job)
        return api_fail(error, &problem);
    if (run->job->kind == JOB_STATE || (run->job->kind == JOB_FRAME) != draws) {
        fail(&problem, STATUS_BAD_INPUT, "%s has no %s", program->input.path,
             draws ? "fragment shader" : "kernel or compute shader");
        return api_fail(error, &problem);
    }
    if (!job_execute(run, &problem))
        return api_fail(error, &problem);
    if (!run->result.failures.count)
        return true;
    fail(&problem, STATUS_FAULT, "%s", *run->result.failures.items);
    return api_fail(error, &problem);
}

/* A buffer's output_path only serves to find it among the outputs. */
static struct argument convert_argument(struct arena *arena, gcnsim_argument given, uint32_t index)
{
    const char *name = arena_printf(arena, "argument %u", index);

    if (given.kind == GCNSIM_LOCAL)
        return (struct argument){ARGUMENT_LOCAL, name, given.size};
    if (given.kind == GCNSIM_BUFFER)
        return (struct argument){ARGUMENT_BUFFER, name, given.size, given.data, name};
    return (struct argument){ARGUMENT_VALUE, name, given.size, given.data};
}

static bool run_on_memory(gcnsim_program *program, struct job_run *run,
                          const gcnsim_argument *arguments, uint32_t count, gcnsim_error *error)
{
    struct argument *converted = arena_array(run->arena, struct argument, count);

    for (uint32_t i = 0; i < count; i++)
        converted[i] = convert_argument(run->arena, arguments[i], i);
    run->options.arguments = converted;
    run->options.argument_count = count;

    const bool ran = execute(program, run, false, error);
    for (uint32_t i = 0; ran && i < count; i++) {
        array_foreach (output, &run->result.outputs) {
            if (output->path && output->path == converted[i].output_path && arguments[i].data)
                memcpy(arguments[i].data, output->bytes.data, arguments[i].size);
        }
    }
    return ran;
}

static void set_shape(struct job_options *options, const uint32_t grid[3], const uint32_t group[3])
{
    if (grid)
        memcpy(options->grid, grid, sizeof options->grid);
    if (group)
        memcpy(options->group, group, sizeof options->group);
}

bool gcnsim_launch(gcnsim_program *program, const char *kernel, const uint32_t grid[3],
                   const uint32_t group[3], const gcnsim_argument *arguments, uint32_t count,
                   gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return api_fail_out_of_memory(error);
    struct arena arena = {0};
    struct job_run run = {.arena = &arena, .options.kernel_name = kernel};

    set_shape(&run.options, grid, group);
    const bool ran = run_on_memory(program, &run, arguments, count, error);
    arena_free(&arena);
    return ran;
}

static bool copy_result(const struct job_result *result, void *returned, size_t size,
                        gcnsim_error *error)
{
    const size_t actual = result->returned ? result->returned->bytes.size : 0;
    struct error problem;

    if (size != actual) {
        fail(&problem, STATUS_BAD_INPUT, "the results take %zu bytes, not %zu", actual, size);
        return api_fail(error, &problem);
    }
    if (size)
        memcpy(returned, result->returned->bytes.data, size);
    return true;
}

bool gcnsim_call(gcnsim_program *program, const char *entry_point, uint32_t lanes,
                 const gcnsim_argument *arguments, uint32_t count, void *returned,
                 size_t returned_size, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return api_fail_out_of_memory(error);
    if (!program->input.module)
        return api_fail(error, &(struct error){STATUS_BAD_INPUT, "only LLVM IR has signatures"});
    struct arena arena = {0};
    struct job_run run = {.arena = &arena,
                          .options = {.call_name = entry_point, .grid = {lanes, 1, 1}}};

    const bool ran = run_on_memory(program, &run, arguments, count, error) &&
                     copy_result(&run.result, returned, returned_size, error);
    arena_free(&arena);
    return ran;
}

const char *gcnsim_run(gcnsim_program *program, const char *entry_point, const uint32_t grid[3],
                       const uint32_t group[3], uint32_t lds_bytes, const char *const *arguments,
                       uint32_t count, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    struct arena arena = {0};
    struct job_run run = {.arena = &arena,
                          .options = {.call_name = entry_point, .lds_bytes = lds_bytes}};
    struct error problem;
    const struct argument *parsed = arguments_parse(&arena, arguments, count, &problem);

    set_shape(&run.options, grid, group);
    if (parsed)
        job_set_arguments(&run.options, parsed, count);
    const bool ran = parsed ? execute(program, &run, false, error) : api_fail(error, &problem);
    struct text printed = {.arena = &arena};
    array_foreach (output, &run.result.outputs)
        output_print(&run.result, output, &printed);
    program->printed.arena = &program->arena;
    text_clear(&program->printed);
    text_append(&program->printed, text_string(&printed));
    arena_free(&arena);
    return ran ? text_string(&program->printed) : NULL;
}

const char *gcnsim_program_info(gcnsim_program *program)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return NULL;
    if (!program->info) {
        json_t *info = info_json(&program->arena, program->input.program, program->input.module);
        const size_t length = json_dumpb(info, NULL, 0, 0);
        program->info = arena_alloc(&program->arena, length + 1);
        json_dumpb(info, program->info, length, 0);
        json_decref(info);
    }
    return program->info;
}

bool gcnsim_gpu_set_tools(gcnsim_gpu *gpu, const char *llc, const char *const *linked_files,
                          uint32_t count, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return api_fail_out_of_memory(error);
    struct device *device = gpu->device;
    struct error problem;

    device->settings.llc = llc ? arena_strdup(&device->arena, llc) : NULL;
    device->settings.linked_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!settings_set(&device->settings, "link", arena_strdup(&device->arena, linked_files[i]),
                          &problem))
            return api_fail(error, &problem);
    }
    return true;
}

bool gcnsim_draw(gcnsim_program *program, uint32_t width, uint32_t height, float time,
                 uint8_t *rgba, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return api_fail_out_of_memory(error);
    if (!width || !height)
        return api_fail(error, &(struct error){STATUS_BAD_INPUT, "the frame has no pixels"});

    struct arena arena = {0};
    struct job_run run = {.arena = &arena,
                          .options = {.width = width, .height = height, .time = time}};
    bool drawn = execute(program, &run, true, error);
    if (drawn)
        memcpy(rgba, run.result.picture->bytes.data, run.result.picture->bytes.size);
    arena_free(&arena);
    return drawn;
}
