/* Runs an HSA kernel on the arguments of a command line, or says what that still lacks. */
#include "driver/kernel/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "driver/kernel/launch.h"
#include "util/shell.h"
#include "util/text.h"

static const struct {
    const char *opencl, *ours;
} scalar_types[] = {
    {"char", "i8"},  {"uchar", "u8"},  {"short", "i16"},  {"ushort", "u16"},
    {"int", "i32"},  {"uint", "u32"},  {"long", "i64"},   {"ulong", "u64"},
    {"half", "f16"}, {"float", "f32"}, {"double", "f64"},
};

static const char *parameter_name(struct arena *arena, const struct kernel *kernel, uint32_t index)
{
    const char *name = kernel->args.items[index].name;
    return *name ? name : arena_printf(arena, "arg%u", index);
}

/* Only kernels from OpenCL C have type names. */
static const char *parameter_type(struct arena *arena, const struct kernel_arg *arg)
{
    if (kernel_parameter_kind(arg) != PARAMETER_VALUE)
        return arena_printf(arena, "%s %s", arg->address_space,
                            *arg->type_name ? arg->type_name : "pointer");
    return arena_printf(arena, "%s (%u bytes)", *arg->type_name ? arg->type_name : "value",
                        arg->size);
}

/* The --arg type of an OpenCL C scalar or vector that `ending` follows, or NULL. */
static const char *scalar_type(const char *name, const char *ending)
{
    for (size_t i = 0; i < COUNT_OF(scalar_types); i++) {
        size_t length = strlen(scalar_types[i].opencl);
        if (strncmp(name, scalar_types[i].opencl, length) != 0)
            continue;
        static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
        for (size_t w = 0; w < COUNT_OF(widths); w++) {
            size_t digits = strlen(widths[w]);
            if (!strncmp(name + length, widths[w], digits) &&
                !strcmp(name + length + digits, ending))
                return scalar_types[i].ours;
        }
    }
    return NULL;
}

/* The --arg type for a value, or for the elements of a vector. */
static const char *value_type(const struct kernel_arg *arg)
{
    const char *type = scalar_type(arg->type_name, "");
    return type ? type : arg->size % sizeof(uint32_t) ? "u8" : "u32";
}

/* NULL if neither the command line nor the metadata tells: bare LLVM IR has no type names, and the
 * name of a struct or typedef says nothing. */
static const struct data_type *element_type(const struct job_run *run, uint32_t index)
{
    const struct kernel *kernel = run->job->kernel;
    const struct data_type *given = run->options.arguments[index].element_type;
    const char *declared =
        index < kernel->args.count ? scalar_type(kernel->args.items[index].type_name, "*") : NULL;

    return given || !declared ? given : argument_type(run->arena, declared);
}

static const char *suggest_argument(struct arena *arena, const struct kernel *kernel,
                                    uint32_t index)
{
    const struct kernel_arg *arg = &kernel->args.items[index];
    const char *name = parameter_name(arena, kernel, index);

    if (kernel_parameter_kind(arg) == PARAMETER_LOCAL)
        return "local=BYTES";
    if (kernel_parameter_kind(arg) == PARAMETER_BUFFER)
        return arg->is_const ? arena_printf(arena, "in=%s.bin", name)
                             : arena_printf(arena, "inout=%s.bin:%s.out", name, name);
    const char *type = value_type(arg);
    bool is_list = arg->size * 8 != strtoul(type + 1, NULL, 10);
    return arena_printf(arena, "%s=%s", type, is_list ? "X,Y,..." : "VALUE");
}

static void append_extent(struct text *text, const char *option, const uint32_t extent[3])
{
    if (extent[0])
        text_printf(text, " %s %u,%u,%u", option, extent[0], extent[1], extent[2]);
    else
        text_printf(text, " %s X[,Y,Z]", option);
}

static bool ask_for_the_rest(const struct job_run *run, struct error *error)
{
    const struct job_options *options = &run->options;
    const struct kernel *kernel = run->job->kernel;
    uint32_t count = kernel_parameter_count(kernel);
    struct text text = {.arena = run->arena};

    text_printf(&text, "kernel %s needs a grid and %u argument%s", kernel->name, count,
                count == 1 ? "" : "s");
    for (uint32_t i = 0; i < count; i++) {
        text_printf(&text, "\n  %s: %s", parameter_name(run->arena, kernel, i),
                    parameter_type(run->arena, &kernel->args.items[i]));
    }
    text_append(&text, "\nComplete this command:\n  ");
    job_append_command(&text, run->job->input.path, options);
    text_append(&text, " --kernel");
    shell_append_word(&text, kernel->name);
    append_extent(&text, "--grid", options->grid);
    append_extent(&text, "--group", options->group[0] ? options->group : kernel->group_size);
    for (uint32_t i = 0; i < count; i++) {
        text_append(&text, " --arg");
        shell_append_word(&text, i < options->argument_count
                                     ? options->arguments[i].spec
                                     : suggest_argument(run->arena, kernel, i));
    }
    job_end_command(&text, run->job->input.path);
    return fail(error, STATUS_BAD_INPUT, "%s", text.chars);
}

/* A vector of three elements takes the room of four. */
static bool value_fits(const struct kernel_arg *arg, const struct argument *argument)
{
    size_t length = strlen(arg->type_name);
    bool has_three = length && arg->type_name[length - 1] == '3';

    return argument->size == arg->size || (has_three && argument->size * 4 == arg->size * 3);
}

static bool argument_fits(const struct kernel_arg *arg, const struct argument *argument)
{
    switch (kernel_parameter_kind(arg)) {
    case PARAMETER_VALUE:
        return argument->kind == ARGUMENT_VALUE && value_fits(arg, argument);
    case PARAMETER_BUFFER:
        return argument->kind == ARGUMENT_BUFFER;
    default:
        return argument->kind == ARGUMENT_LOCAL;
    }
}

static bool check_argument(const struct job_run *run, uint32_t index, struct error *error)
{
    const struct kernel *kernel = run->job->kernel;
    const struct kernel_arg *arg = &kernel->args.items[index];
    const struct argument *argument = &run->options.arguments[index];

    if (argument_fits(arg, argument))
        return true;
    return fail(error, STATUS_BAD_INPUT, "--arg %s: parameter %s is %s, and takes %s",
                argument->spec, parameter_name(run->arena, kernel, index),
                parameter_type(run->arena, arg), suggest_argument(run->arena, kernel, index));
}

static bool has_kernarg_pointer(const struct kernel *kernel)
{
    array_foreach (data, &kernel->user_data) {
        if (data->kind == USER_KERNARG_POINTER)
            return true;
    }
    return false;
}

static bool check_command(const struct job_run *run, struct error *error)
{
    const struct kernel *kernel = run->job->kernel;
    uint32_t count = kernel_parameter_count(kernel), given = run->options.argument_count;

    for (uint32_t i = 0; i < count; i++) {
        if (kernel_parameter_kind(&kernel->args.items[i]) == PARAMETER_OPAQUE)
            return fail(error, STATUS_UNSUPPORTED,
                        "%s: kernel arguments of kind %s are unsupported", kernel->name,
                        kernel->args.items[i].kind);
    }
    if (given && !kernel->args.count && !has_kernarg_pointer(kernel))
        return fail(error, STATUS_BAD_INPUT,
                    "%s does not say where it takes arguments; give its registers with --state",
                    kernel->name);
    if (given < count || !run->options.grid[0])
        return ask_for_the_rest(run, error);
    if (given > count && kernel->args.count)
        return fail(error, STATUS_BAD_INPUT, "kernel %s takes %u arguments, not %u", kernel->name,
                    count, given);
    for (uint32_t i = 0; i < count; i++) {
        if (!check_argument(run, i, error))
            return false;
    }
    return true;
}

static const char *buffer_name(const struct job_run *run, uint32_t index)
{
    const struct kernel *kernel = run->job->kernel;
    return index < kernel->args.count ? parameter_name(run->arena, kernel, index)
                                      : run->options.arguments[index].spec;
}

/* `addresses` gets one for each argument that is a buffer. */
static bool upload(const struct job_run *run, struct launch_argument *values, uint64_t *addresses,
                   struct error *error)
{
    struct memory *memory = &run->device->gpu->memory;

    for (uint32_t i = 0; i < run->options.argument_count; i++) {
        const struct argument *argument = &run->options.arguments[i];
        values[i] = (struct launch_argument){argument->data, argument->size};
        if (argument->kind != ARGUMENT_BUFFER)
            continue;
        addresses[i] = memory_allocate(memory, argument->size, buffer_name(run, i), error);
        if (!addresses[i])
            return false;
        if (argument->data)
            job_give_input(run, addresses[i], (struct bytes){argument->data, argument->size});
        values[i] = (struct launch_argument){&addresses[i], sizeof *addresses};
    }
    return true;
}

static void download(struct job_run *run, const uint64_t *addresses)
{
    for (uint32_t i = 0; i < run->options.argument_count; i++) {
        const struct argument *argument = &run->options.arguments[i];
        if (!addresses[i])
            continue;
        job_take_output(run, buffer_name(run, i), argument->output_path, addresses[i],
                        argument->size);
        array_last(&run->result.outputs)->type = element_type(run, i);
    }
}

static void shape_launch(const struct job_options *options, struct launch *launch)
{
    memcpy(launch->grid, options->grid, sizeof launch->grid);
    memcpy(launch->group, options->group, sizeof launch->group);
    if (!launch->group[0])
        kernel_choose_group(launch->kernel, launch->grid, launch->group);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (axis == 0 || launch->grid[axis] > 1 || launch->group[axis] > 1)
            launch->dimensions = axis + 1;
    }
}

bool kernel_job_execute(struct job_run *run, struct error *error)
{
    if (!check_command(run, error))
        return false;
    const uint64_t code =
        device_load(run->device, run->job->input.program, run->job->kernel->entry, error);
    if (!code)
        return false;

    uint32_t count = run->options.argument_count;
    struct launch_argument *values = arena_array(run->arena, struct launch_argument, count);
    uint64_t *addresses = arena_array(run->arena, uint64_t, count);
    struct launch launch = {run->job->input.program, code, run->job->kernel, .arguments = values,
                            .argument_count = count};
    struct text printed = {.arena = run->arena};
    shape_launch(&run->options, &launch);
    bool ran =
        upload(run, values, addresses, error) && launch_run(run->device, &launch, &printed, error);
    run->result.printed = text_string(&printed);
    download(run, addresses);
    device_unload(run->device, code);
    return ran;
}
