/* gcnsim exec: runs a Vulkan, OpenGL or OpenCL program with the simulated GPU as its only one. */
#include "driver/capture/writer.h"
#include "frontend/cli/cli.h"
#include "frontend/cli/drivers.h"
#include "frontend/session/collector.h"
#include "util/output.h"
#include "util/text.h"

static const char *settings_line(const struct invocation *invocation)
{
    struct text line = {.arena = invocation->arena};

    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const struct option_info *info = cli_option_info(id);
        if (info->role != ROLE_SETTING)
            continue;
        array_foreach (value, &invocation->values[id])
            text_printf(&line, "--%s %s ", info->name, *value);
    }
    return text_string(&line);
}

static bool check_range(const struct invocation *invocation, enum option_id id, struct error *error)
{
    const char *value = cli_value(invocation, id), *name = cli_option_info(id)->name;
    struct capture_range range;

    if (value && !cli_value(invocation, OPTION_CAPTURE))
        return fail(error, STATUS_BAD_INPUT, "--%s goes with --capture", name);
    return capture_range_parse(value, &range, error) || fail_in(error, "--%s", name);
}

static bool check_capture(const struct invocation *invocation, struct error *error)
{
    const char *path = cli_value(invocation, OPTION_CAPTURE);

    if (path && output_is_standard(path))
        return fail(error, STATUS_BAD_INPUT, "--capture takes a file, not standard output");
    return check_range(invocation, OPTION_FRAMES, error) &&
           check_range(invocation, OPTION_SUBMISSIONS, error);
}

static bool exec(struct invocation *invocation, struct error *error)
{
    const struct report_requests requests = {
        .json_path = cli_value(invocation, OPTION_JSON),
        .record_paths = {cli_value(invocation, OPTION_TRACE),
                         cli_value(invocation, OPTION_TIMELINE)},
        .capture_path = cli_value(invocation, OPTION_CAPTURE),
        .frames = cli_value(invocation, OPTION_FRAMES),
        .submissions = cli_value(invocation, OPTION_SUBMISSIONS),
        .profile = cli_value(invocation, OPTION_PROFILE),
    };
    int status = 0;

    if (!cli_check_recording(invocation, error) || !check_capture(invocation, error) ||
        !drivers_select(invocation->arena, error) ||
        !collector_run(invocation->arena, invocation->operands, settings_line(invocation),
                       &requests, &status, error))
        return false;
    *error = (struct error){.status = (enum status)status};
    return error->status == STATUS_OK;
}

const struct command exec_command = {
    .name = "exec",
    .usage = "[OPTION]... -- PROGRAM [ARG]...",
    .summary = "Run an unmodified Vulkan, OpenGL or OpenCL program on the simulated GPU",
    .details =
        "The exit status is 1 after a checker finding, 3 after something unsupported and 4 after\n"
        "a fault, and otherwise the program's own. Vulkan and OpenGL need Mesa's RADV and\n"
        "radeonsi. Building OpenCL C needs clang-19, lld-19 and rocm-device-libs.\n",
    .examples = "gcnsim exec -- clinfo\n"
                "gcnsim exec --gpu polaris10 --fast -- vkcube\n"
                "gcnsim exec --fast --capture cube.gcncap --frames 3-5 -- vkcube --c 5\n"
                "gcnsim exec --gpu vega10 --json report.json -- clpeak --kernel-latency\n"
                "gcnsim exec --fast --threads 4 -- ./my-program input.dat",
    .options = {OPTION_CAPTURE, OPTION_FRAMES, OPTION_SUBMISSIONS, OPTION_JSON, RECORD_OPTIONS,
                CHIP_OPTIONS, ENGINE_OPTIONS},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .runs_program = true,
    .run = exec,
};
