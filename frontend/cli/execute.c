/* What happens around every command, in gcnsim and in gcnsim-view. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "frontend/cli/cli.h"
#include "frontend/cli/crash.h"
#include "util/output.h"

enum { BISECT_SKIP = 125 }; /* tells `git bisect run` that this revision cannot be tested */

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A merge has read its parts before it writes, and loses nothing of them. */
bool cli_check_output(const struct invocation *invocation, const char *path, struct error *error)
{
    for (char **operand = invocation->operands; *operand; operand++) {
        if (is_same_file(*operand, path) && !cli_value(invocation, OPTION_MERGE))
            return fail(error, STATUS_BAD_INPUT, "writing %s would destroy the input", path);
    }
    return output_check(path, error);
}

/* Reports may go in a folder that the command makes, so such a folder is made first. */
static bool check_outputs(const struct invocation *invocation, struct error *error)
{
    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const char *path = cli_value(invocation, id);
        if (path && cli_option_info(id)->role == ROLE_OUTPUT_FOLDER &&
            !output_make_folder(path, error))
            return false;
    }
    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const char *path = cli_value(invocation, id);
        if (path && cli_option_info(id)->role == ROLE_OUTPUT &&
            !cli_check_output(invocation, path, error))
            return false;
    }
    return true;
}

/* Unlike SIG_IGN, this is not passed on to a program that we start. */
static void let_write_fail(int signal_number)
{
    (void)signal_number;
}

int cli_execute(const struct command *command, int argc, char **argv)
{
    struct arena arena = {0};
    struct invocation invocation = {.arena = &arena, .command = command};
    struct error error = {0};

    signal(SIGXFSZ, let_write_fail);
    explain_front_end_crashes();
    bool good = cli_parse(command, argc, argv, &invocation, &error);
    if (good && invocation.wants_help)
        cli_print_help(command);
    else if (good)
        good = check_outputs(&invocation, &error) && command->run(&invocation, &error);
    int status = cli_exit_status(good ? &(struct error){0} : &error);
    if (cli_value(&invocation, OPTION_BISECT) &&
        (status == STATUS_BAD_INPUT || status == STATUS_UNSUPPORTED))
        status = BISECT_SKIP;
    arena_free(&arena);
    return status;
}

int cli_exit_status(const struct error *error)
{
    const bool flushed = fflush(stdout) == 0;

    if (ferror(stdout) && !*error->message) {
        fprintf(stderr, "gcnsim: cannot write to standard output%s%s\n", flushed ? "" : ": ",
                flushed ? "" : strerror(errno));
        return STATUS_BAD_INPUT;
    }
    if (*error->message)
        fprintf(stderr, "gcnsim: %s\n", error->message);
    return (int)error->status;
}

const char *cli_beside_program(struct arena *arena, const char *relative, struct error *error)
{
    char self[PATH_MAX];

    if (realpath("/proc/self/exe", self))
        return path_beside(arena, self, relative);
    fail(error, STATUS_UNSUPPORTED, "cannot find this program: /proc/self/exe: %s",
         strerror(errno));
    return NULL;
}
