/* Runs an HSA kernel on the arguments of a command line, or says what that still lacks. */
#include "driver/kernel/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "driver/kernel/buffers.h"
#include "driver/kernel/launch.h"
#include "driver/llvm/arguments.h"
#include "util/shell.h"
#include "util/text.h"

static const struct {
    const char *opencl, *ours;
} scalar_types[] = {
    {"char", "i8"},  {"uchar", "u8"},  {"short", "i16"},  {"ushort", "u16"},
    {"int", "i32"},  {"uint", "u32"},  {"long", "i64"},   {"ulong", "u64"},
    {"half", "f16"}, {"float", "f32"}, {"double", "f64"},
};

const char *kernel_parameter_name(struct arena *arena, const struct kernel *kernel, uint32_t index)
{
    const char *name = kernel->args.items[index].name;
    return *name ? name : arena_printf(arena, "arg%u", index);
}

/* Only kernels from OpenCL C have type names. */
const char *kernel_parameter_type(struct arena *arena, const struct kernel_arg *arg)
{
    if (kernel_parameter_kind(arg) != PARAMETER_VALUE)
        return arena_printf(arena, "%s%s%s", arg->address_space, *arg->address_space ? " " : "",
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

/* NULL if the metadata does not tell: bare LLVM IR has no type names, and the
 * name of a struct or typedef says nothing. */
static const struct data_type *element_type(const struct job_run *run, uint32_t index)
{
    const struct kernel *kernel = run->job->kernel;
    const char *declared =
        index < kernel->args.count ? scalar_type(kernel->args.items[index].type_name, "*") : NULL;

    return declared ? argument_type(run->arena, declared) : NULL;
}

const char *kernel_suggest_argument(struct arena *arena, const struct kernel *kernel,
                                    uint32_t index)
{
    const struct kernel_arg *arg = &kernel->args.items[index];
    const char *name = kernel_parameter_name(arena, kernel, index);

    if (kernel_parameter_kind(arg) == PARAMETER_LOCAL)
        return "local=BYTES";
    if (kernel_parameter_kind(arg) == PARAMETER_BUFFER)
        return arg->is_const ? arena_printf(arena, "in=%s.bin", name)
                             : arena_printf(arena, "inout=%s.bin:%s.out", name, name);
    const char *type = value_type(arg);
    bool is_list = arg->size * 8 != strtoul(type + 1, NULL, 10);
    return arena_printf(arena, "%s=%s", type, is_list ? "X,Y,..." : "VALUE");
}

static const char *suggest_argument(const struct job_run *run, uint32_t index)
{
    const struct llvm_entry *entry = run->job->entry;
    return entry ? llvm_suggest_argument(run->arena, &entry->parameters.items[index])
                 : kernel_suggest_argument(run->arena, run->job->kernel, index);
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
        text_printf(&text, "\n  %s: %s", kernel_parameter_name(run->arena, kernel, i),
                    kernel_parameter_type(run->arena, &kernel->args.items[i]));
    }
    text_append(&text, "\nComplete this command:\n  ");
    job_append_command(&text, run->job->input.path, options);
    text_append(&text, " --kernel");
    shell_append_word(&text, kernel->name);
    append_extent(&text, "--grid", options->grid);
    append_extent(&text, "--group", options->group[0] ? options->group : kernel->group_size);
    for (uint32_t i = 0; i < count; i++) {
        text_append(&text, " --arg");
        shell_append_word(&text, i < options->argument_count ? options->arguments[i].spec
                                                             : suggest_argument(run, i));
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

    if (run->job->entry)
        return llvm_count_values(run->arena, &run->job->entry->parameters.items[index], argument, 1,
                                 error);
    if (argument_fits(arg, argument))
        return true;
    return fail(error, STATUS_BAD_INPUT, "--arg %s: parameter %s is %s, and takes %s",
                argument->spec, kernel_parameter_name(run->arena, kernel, index),
                kernel_parameter_type(run->arena, arg), suggest_argument(run, index));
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
    if (given > count && (kernel->args.count || run->job->entry))
        return fail(error, STATUS_BAD_INPUT, "kernel %s takes %u arguments, not %u", kernel->name,
                    count, given);
    for (uint32_t i = 0; i < count; i++) {
        if (!check_argument(run, i, error))
            return false;
    }
    return true;
}

static const char *argument_name(const struct job_run *run, uint32_t index)
{
    const struct kernel *kernel = run->job->kernel;
    return index < kernel->args.count ? kernel_parameter_name(run->arena, kernel, index)
                                      : run->options.arguments[index].spec;
}

static bool upload(struct buffers *buffers, uint32_t index, struct launch_argument *value,
                   struct error *error)
{
    const struct job_run *run = buffers->run;
    const struct argument *argument = &run->options.arguments[index];
    const struct llvm_entry *entry = run->job->entry;

    *value = (struct launch_argument){NULL, argument->size};
    if (argument->kind == ARGUMENT_LOCAL)
        return true;
    if (argument->kind == ARGUMENT_BUFFER) {
        struct argument *typed = arena_copy(run->arena, argument, sizeof *argument);
        if (!typed->element_type)
            typed->element_type = element_type(run, index);
        argument =
            entry ? llvm_pass_buffer(run, &entry->parameters.items[index], argument)
                  : buffers_point_to(run->arena, typed, ADDRESS_SPACE_GLOBAL, sizeof(uint64_t));
    }
    value->size = argument->size;
    value->bytes = buffers_resolve(buffers, argument, argument_name(run, index), error);
    return value->bytes;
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
    const struct kernel *kernel = run->job->kernel;
    struct buffers buffers = buffers_start(run, kernel->lds_bytes + run->options.lds_bytes);
    const uint32_t count = run->options.argument_count;
    struct launch_argument *values = arena_array(run->arena, struct launch_argument, count);
    struct launch launch = {.kernel = kernel, .arguments = values, .argument_count = count};
    bool good = check_command(run, error);

    for (uint32_t i = 0; good && i < count; i++)
        good = upload(&buffers, i, &values[i], error);
    if (good)
        shape_launch(&run->options, &launch);
    good = good && buffers_launch(&buffers, &launch, error);
    buffers_finish(&buffers);
    return good;
}
