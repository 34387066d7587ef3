/* From options to a job, and from its result to files. */
#include "frontend/cli/jobs.h"

#include <math.h>

#include "util/bits.h"
#include "util/number.h"

static bool read_extent(const struct invocation *invocation, enum option_id id, uint32_t extent[3],
                        struct error *error)
{
    const char *value = cli_value(invocation, id);
    return !value || number_parse_extent(value, ',', extent, 3, error) ||
           fail_in(error, "--%s", cli_option_info(id)->name);
}

static bool read_size(const char *value, struct job_options *options, struct error *error)
{
    uint32_t size[2];

    if (!strchr(value, 'x') || !number_parse_extent(value, 'x', size, 2, error) ||
        MAX(size[0], size[1]) > MAX_IMAGE_SIZE)
        return fail(error, STATUS_BAD_INPUT, "--size: '%s' is not WxH with sides from 1 to %d",
                    value, MAX_IMAGE_SIZE);
    options->width = size[0];
    options->height = size[1];
    return true;
}

static bool read_time(const char *value, struct job_options *options, struct error *error)
{
    uint64_t bits = 0;
    bool parsed = number_parse_float(value, 32, &bits, error);

    options->time = f32_from_bits((uint32_t)bits);
    return (parsed && isfinite(options->time)) ||
           fail(error, STATUS_BAD_INPUT, "--time: '%s' is not a number of seconds", value);
}

static bool read_arguments(const struct invocation *invocation, struct job_options *options,
                           struct error *error)
{
    uint32_t count = invocation->values[OPTION_ARG].count;
    struct argument *arguments = arena_array(invocation->arena, struct argument, count);

    options->arguments = arguments;
    options->argument_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!argument_parse(invocation->arena, invocation->values[OPTION_ARG].items[i],
                            &arguments[i], error))
            return false;
    }
    return true;
}

bool cli_job_options(const struct invocation *invocation, struct job_options *options,
                     struct error *error)
{
    const char *size = cli_value(invocation, OPTION_SIZE);
    const char *time = cli_value(invocation, OPTION_TIME);

    *options = (struct job_options){
        .command = invocation->command->name,
        .kernel_name = cli_value(invocation, OPTION_KERNEL),
        .state_path = cli_value(invocation, OPTION_STATE),
        .dump_state_path = cli_value(invocation, OPTION_DUMP_STATE),
    };
    return (!size || read_size(size, options, error)) &&
           (!time || read_time(time, options, error)) &&
           read_extent(invocation, OPTION_GRID, options->grid, error) &&
           read_extent(invocation, OPTION_GROUP, options->group, error) &&
           read_arguments(invocation, options, error);
}

bool cli_save_outputs(const struct job_result *result, struct error *error)
{
    array_foreach (output, &result->outputs) {
        if (output->path &&
            !file_write(output->path, output->bytes.data, output->bytes.size, error))
            return false;
    }
    return true;
}

const char *cli_name_after(struct arena *arena, const char *input_path, const char *extension)
{
    const char *name = basename(input_path), *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);

    return arena_printf(arena, "%.*s%s", (int)length, name, extension);
}
