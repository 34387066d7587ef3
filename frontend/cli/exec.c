/* gcnsim exec: runs a Vulkan, OpenGL or OpenCL program with the simulated GPU as its only one. */
#include "frontend/cli/cli.h"
#include "frontend/cli/drivers.h"
#include "frontend/session/collector.h"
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

static bool exec(struct invocation *invocation, struct error *error)
{
    const struct report_requests requests = {
        .json_path = cli_value(invocation, OPTION_JSON),
        .record_paths = {cli_value(invocation, OPTION_TRACE),
                         cli_value(invocation, OPTION_TIMELINE)},
        .profile = cli_value(invocation, OPTION_PROFILE),
    };
    int status = 0;

    if (!cli_check_recording(invocation, error) || !drivers_select(invocation->arena, error) ||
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
                "gcnsim exec --gpu vega10 --json report.json -- clpeak --kernel-latency\n"
                "gcnsim exec --fast --threads 4 -- ./my-program input.dat",
    .options = {OPTION_JSON, RECORD_OPTIONS, CHIP_OPTIONS, ENGINE_OPTIONS},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .runs_program = true,
    .run = exec,
};
