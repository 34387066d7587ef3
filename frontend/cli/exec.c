/* gcnsim exec: runs an OpenCL program with our driver as its only platform. */
#include <stdlib.h>
#include <unistd.h>

#include "frontend/cli/cli.h"
#include "frontend/session/collector.h"
#include "util/text.h"

/* The driver is beside this program in the build folder, and in ../lib once installed. */
static bool select_driver(struct arena *arena, struct error *error)
{
    static const char *const places[] = {OPENCL_DRIVER, "../lib/" OPENCL_DRIVER};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = cli_beside_program(arena, places[i], error);
        if (!path)
            return false;
        if (access(path, R_OK) == 0) {
            setenv("OCL_ICD_VENDORS", path, true);   /* for the ocl-icd loader */
            setenv("OCL_ICD_FILENAMES", path, true); /* for Khronos' */
            return true;
        }
    }
    return fail(error, STATUS_UNSUPPORTED,
                "the OpenCL driver, " OPENCL_DRIVER ", is neither beside gcnsim nor in ../lib");
}

static const char *settings_line(const struct invocation *invocation)
{
    struct text line = {.arena = invocation->arena};

    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const struct option_info *info = cli_option_info(id);
        const char *value = cli_value(invocation, id);
        if (value && info->role == ROLE_SETTING)
            text_printf(&line, "--%s %s ", info->name, value);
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

    if (!cli_check_recording(invocation, error) || !select_driver(invocation->arena, error) ||
        !collector_run(invocation->arena, invocation->operands, settings_line(invocation),
                       &requests, &status, error))
        return false;
    *error = (struct error){.status = (enum status)status};
    return error->status == STATUS_OK;
}

const struct command exec_command = {
    .name = "exec",
    .usage = "[OPTION]... -- PROGRAM [ARG]...",
    .summary = "Run an unmodified OpenCL program on the simulated GPU",
    .details =
        "The exit status is 1 after a checker finding and 4 after a fault, and otherwise the\n"
        "program's own. Building OpenCL C needs clang-19, lld-19 and rocm-device-libs.\n",
    .examples = "gcnsim exec -- clinfo\n"
                "gcnsim exec --gpu vega10 --json report.json -- clpeak --kernel-latency\n"
                "gcnsim exec --fast --threads 4 -- ./my-program input.dat",
    .options = {OPTION_JSON, RECORD_OPTIONS, CHIP_OPTIONS, ENGINE_OPTIONS},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .runs_program = true,
    .run = exec,
};
