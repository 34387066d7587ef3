/* gcnsim debug: the debugger's console, on a terminal or from a file of commands. */
#include <editline/readline.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/jobs.h"
#include "tools/debug/debugger.h"

#define PROMPT "(gcnsim) "

struct terminal {
    const char *script_path;
    char *script; /* what is left of it, or NULL */
    uint32_t script_line;
    bool is_batch;
    char *typed;
    struct error error; /* the first that a script met */
};

static atomic_bool interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

/* Commands are echoed, so that the output reads as a transcript. */
static const char *read_script(struct terminal *terminal)
{
    for (const char *line; (line = strsep(&terminal->script, "\n"));) {
        terminal->script_line++;
        line += strspn(line, " \t");
        if (*line && *line != '#') {
            printf(PROMPT "%s\n", line);
            return line;
        }
    }
    terminal->script_line = 0;
    return NULL;
}

static const char *read_command(void *context)
{
    struct terminal *terminal = context;
    const char *line = read_script(terminal);

    if (line || terminal->is_batch)
        return line;
    free(terminal->typed);
    fflush(stdout);
    terminal->typed = readline(PROMPT);
    if (terminal->typed && *terminal->typed)
        add_history(terminal->typed);
    return terminal->typed;
}

static void write_text(void *context, const char *text)
{
    (void)context;
    fputs(text, stdout);
}

/* A mistake ends a script. The user at a terminal then takes over. */
static bool complain(void *context, const struct error *error)
{
    struct terminal *terminal = context;

    terminal->error = *error;
    if (terminal->script_line)
        fail_in(&terminal->error, "%s:%u", terminal->script_path, terminal->script_line);
    terminal->script = NULL;
    if (!terminal->is_batch) {
        puts(terminal->error.message);
        terminal->error.status = STATUS_OK;
    }
    return !terminal->is_batch;
}

static bool debug(struct invocation *invocation, struct error *error)
{
    struct terminal terminal = {.script_path = cli_value(invocation, OPTION_COMMANDS),
                                .is_batch =
                                    cli_value(invocation, OPTION_BATCH) || !isatty(STDIN_FILENO)};
    const struct console console = {read_command, write_text, complain, &terminal, &interrupted};
    struct job_options options;

    if (!cli_job_options(invocation, &options, error))
        return false;
    const struct job *job =
        cli_open_job(invocation, invocation->operands[0], &options, &invocation->settings, error);
    /* The debugger compiles only when it starts, and a mistake should be told at once. */
    if (!job || (job->input.kind == INPUT_SOURCE &&
                 !input_program(invocation->arena, &job->input, &invocation->settings, error)))
        return false;
    if (terminal.is_batch && !terminal.script_path) {
        terminal.script_path = "/dev/stdin";
        if (!cli_claim_input(invocation, "-", error))
            return false;
    }
    if (terminal.script_path &&
        !(terminal.script = file_read_text(invocation->arena, terminal.script_path, error)))
        return false;

    if (!terminal.is_batch) {
        puts("Try 'start', 'pixel X Y', 'break finding' or 'help'.");
        signal(SIGINT, note_interrupt);
    }
    debugger_run(job, &options, &invocation->settings, &console);
    free(terminal.typed);
    *error = terminal.error;
    return error->status == STATUS_OK;
}

const struct command debug_command = {
    .name = "debug",
    .usage = "FILE [OPTION]...",
    .summary = "Step through waves, and look at registers, descriptors and caches",
    .details = "The commands follow gdb's; 'help' lists them. Ctrl-C stops a running GPU.\n"
               "Without a terminal, they are read from standard input.\n",
    .examples = "gcnsim debug shader.frag --size 64x64\n"
                "gcnsim debug scene.amber --inject wbinvl1-vol -x commands.txt --batch",
    .options = {OPTION_COMMANDS, OPTION_BATCH, JOB_OPTIONS, CHIP_OPTIONS, COMPILER_OPTIONS,
                MODEL_OPTIONS},
    .min_operands = 1,
    .max_operands = 1,
    .run = debug,
};
