/* What happens around every command, in gcnsim and in gcnsim-view. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/cli/crash.h"
#include "frontend/cli/jobs.h"
#include "util/process.h"

enum { BISECT_SKIP = 125 }; /* tells `git bisect run` that this revision cannot be tested */

static bool claim_files(struct invocation *invocation, struct error *error)
{
    return invocation->command->delegates ||
           (cli_claim_command_line(invocation, error) && cli_claim_buffers(invocation, error));
}

/* Unlike SIG_IGN, this is not passed on to a program that we start. */
static void let_write_fail(int signal_number)
{
    (void)signal_number;
}

int cli_execute(const struct command *command, int argc, char **argv)
{
    struct arena arena = {0};
    struct invocation invocation = {.arena = &arena, .command = command, .claims = json_object()};
    struct error error = {0};

    signal(SIGXFSZ, let_write_fail);
    bool good = cli_parse(command, argc, argv, &invocation, &error);
    exit_when_out_of_memory(cli_value(&invocation, OPTION_BISECT) ? BISECT_SKIP : STATUS_BAD_INPUT);
    if (good && invocation.wants_help)
        cli_print_help(command);
    else if (good)
        good = claim_files(&invocation, &error) && command->run(&invocation, &error);
    int status = cli_exit_status(good ? &(struct error){0} : &error);
    if (cli_value(&invocation, OPTION_BISECT) &&
        (status == STATUS_BAD_INPUT || status == STATUS_UNSUPPORTED))
        status = BISECT_SKIP;
    json_decref(invocation.claims);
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
    const char *self = process_own_file(arena);

    if (self)
        return path_beside(arena, self, relative);
    fail(error, STATUS_UNSUPPORTED, "cannot find this program: /proc/self/exe: %s",
         strerror(errno));
    return NULL;
}
