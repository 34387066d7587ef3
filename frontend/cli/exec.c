/* gcnsim exec: runs an OpenCL program with our driver as its only platform. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/cli.h"
#include "frontend/opencl/environment.h"
#include "util/bits.h"
#include "util/text.h"

enum { SIGNAL_STATUS_BASE = 128 };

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

static void pass_settings(const struct invocation *invocation)
{
    struct text line = {.arena = invocation->arena};

    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const struct option_info *info = cli_option_info(id);
        const char *value = cli_value(invocation, id);
        if (value && info->role == ROLE_SETTING)
            text_printf(&line, "--%s %s ", info->name, value);
    }
    setenv(OPTIONS_VARIABLE, text_string(&line), true);
}

/* The path is made absolute, since the program may change its folder. */
static void pass_path(const struct invocation *invocation, enum option_id id, const char *variable)
{
    const char *path = cli_value(invocation, id);
    char folder[PATH_MAX];

    if (path && *path != '/' && getcwd(folder, sizeof folder))
        path = arena_printf(invocation->arena, "%s/%s", folder, path);
    if (path)
        setenv(variable, path, true);
}

static _Noreturn void become_program(char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* whoever stops gcnsim means to stop the program too */
    execvp(argv[0], argv);
    fprintf(stderr, "gcnsim: cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(STATUS_BAD_INPUT);
}

/* Gives the exit status as a shell would. Ctrl-C reaches the program too, which decides what it
 * means. */
static bool run_program(char **argv, int *status, struct error *error)
{
    const sighandler_t on_interrupt = signal(SIGINT, SIG_IGN);
    const pid_t child = fork();
    int how = 0;

    if (child < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot run %s: %s", argv[0], strerror(errno));
    if (child == 0) {
        signal(SIGINT, on_interrupt);
        become_program(argv);
    }
    while (waitpid(child, &how, 0) < 0 && errno == EINTR)
        continue;
    signal(SIGINT, on_interrupt);
    if (WIFSIGNALED(how) && WTERMSIG(how) == SIGINT)
        raise(SIGINT);
    if (WIFSIGNALED(how))
        fprintf(stderr, "gcnsim: %s was killed: %s\n", argv[0], strsignal(WTERMSIG(how)));
    *status = WIFSIGNALED(how) ? SIGNAL_STATUS_BASE + WTERMSIG(how) : WEXITSTATUS(how);
    return true;
}

static int worst_recorded_status(int file)
{
    int worst = STATUS_OK;

    for (char digit; read(file, &digit, 1) == 1;)
        worst = MAX(worst, digit - '0');
    return worst;
}

static bool exec(struct invocation *invocation, struct error *error)
{
    int status = 0;

    if (!cli_check_recording(invocation, error) || !select_driver(invocation->arena, error))
        return false;
    /* A file with no name leaves nothing behind, however the program ends. */
    int statuses = memfd_create("statuses", MFD_CLOEXEC);
    if (statuses < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot make a file: %s", strerror(errno));
    setenv(STATUS_VARIABLE, arena_printf(invocation->arena, "/proc/%d/fd/%d", getpid(), statuses),
           true);
    pass_settings(invocation);
    pass_path(invocation, OPTION_JSON, JSON_VARIABLE);
    pass_path(invocation, OPTION_TRACE, TRACE_VARIABLE);
    pass_path(invocation, OPTION_TIMELINE, TIMELINE_VARIABLE);
    if (cli_value(invocation, OPTION_PROFILE))
        setenv(PROFILE_VARIABLE, "1", true);

    bool ran = run_program(invocation->operands, &status, error);
    int recorded = worst_recorded_status(statuses);
    close(statuses);
    if (!ran)
        return false;
    *error = (struct error){.status = (enum status)(recorded ? recorded : status)};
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
