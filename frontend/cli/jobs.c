/* From options to a job, and from its result to files. */
#include "frontend/cli/jobs.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "driver/raw/state.h"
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

/* The state is read again for each run, which a pipe would not allow. */
static bool list_state(struct invocation *invocation, struct path_list *inputs,
                       struct path_list *outputs, struct error *error)
{
    const char **path = array_last(&invocation->values[OPTION_STATE]);
    struct stat status;

    if (stat(*path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        const int copy = cli_spool(*path, error);
        if (copy < 0)
            return false;
        *path = arena_printf(invocation->arena, "/dev/fd/%d", copy);
    }
    state_list_files(invocation->arena, *path, inputs, outputs);
    return true;
}

bool cli_claim_buffers(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const uint32_t count = invocation->values[OPTION_ARG].count;
    const struct argument *arguments =
        arguments_parse(arena, invocation->values[OPTION_ARG].items, count, error);
    struct path_list inputs = {0}, outputs = {0};

    invocation->arguments = arguments;
    if (!arguments)
        return false;
    for (uint32_t i = 0; i < count; i++)
        argument_list_files(arena, &arguments[i], &inputs, &outputs);
    if (cli_value(invocation, OPTION_STATE) && !list_state(invocation, &inputs, &outputs, error))
        return false;
    if (!cli_claim_inputs(invocation, &inputs, error))
        return false;
    for (uint32_t i = 0; invocation->command->saves_buffers && i < outputs.count; i++) {
        if (!cli_claim_output(invocation, outputs.items[i], error))
            return false;
    }
    return true;
}

struct job *cli_open_job(const struct invocation *invocation, const char *path,
                         const struct job_options *options, struct settings *settings,
                         struct error *error)
{
    struct job *job = job_open(invocation->arena, path, options, settings, error);

    if (!job || !cli_claim_inputs(invocation, &job->input.other_files, error))
        return NULL;
    for (uint32_t i = 0; i < job->warning_count; i++)
        fprintf(stderr, "gcnsim: warning: %s\n", job->warnings[i]);
    return job;
}

bool cli_claim_files_of(const struct invocation *invocation, const char *path, struct error *error)
{
    struct arena arena = {0};
    struct settings settings = invocation->settings;
    struct error told_later;
    const struct job_options options = {.kernel_name = cli_value(invocation, OPTION_KERNEL)};
    const struct job *job = job_open(&arena, path, &options, &settings, &told_later);
    const bool claimed = !job || cli_claim_inputs(invocation, &job->input.other_files, error);

    arena_free(&arena);
    return claimed;
}

bool cli_job_options(const struct invocation *invocation, struct job_options *options,
                     struct error *error)
{
    const char *size = cli_value(invocation, OPTION_SIZE);
    const char *time = cli_value(invocation, OPTION_TIME);

    *options = (struct job_options){
        .command = invocation->command->name,
        .kernel_name = cli_value(invocation, OPTION_KERNEL),
        .call_name = cli_value(invocation, OPTION_CALL),
        .result_types = cli_value(invocation, OPTION_RETURNS),
        .state_path = cli_value(invocation, OPTION_STATE),
        .dump_state_path = cli_value(invocation, OPTION_DUMP_STATE),
    };
    job_set_arguments(options, invocation->arguments, invocation->values[OPTION_ARG].count);
    uint64_t lds_bytes = 0;
    if (!cli_number(invocation, OPTION_LDS, 0, MAX_LDS_BYTES, &lds_bytes, error))
        return false;
    options->lds_bytes = (uint32_t)lds_bytes;
    return (!size || read_size(size, options, error)) &&
           (!time || read_time(time, options, error)) &&
           read_extent(invocation, OPTION_GRID, options->grid, error) &&
           read_extent(invocation, OPTION_GROUP, options->group, error);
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
    const char *name = path_is_stream(input_path) ? "stdin" : basename(input_path);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - name) : strlen(name);

    return arena_printf(arena, "%.*s%s", (int)length, name, extension);
}
