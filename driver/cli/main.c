/* The gcnsim program: finds the command, runs it, and turns its error into a line and a status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "driver/cli/cli.h"

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "driver/cli/commands.def"
#undef COMMAND
};

static void print_overview(void)
{
    puts("Usage: gcnsim COMMAND [OPTION]... [OPERAND]...\n"
         "Compile shaders for AMD's GCN GPUs (gfx6 to gfx9), and run them on a simulated chip.\n"
         "\nCommands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nExamples:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %.*s\n", (int)strcspn(commands[i]->examples, "\n"), commands[i]->examples);
    puts("\n'gcnsim COMMAND --help' gives a command's options and more examples.\n"
         "Exit status: 0 good; 1 a mismatch, failed expectation or checker finding;\n"
         "2 bad usage or input; 3 valid but unsupported; 4 the simulated GPU faulted or hung.");
}

static bool invoke(const struct command *command, int argc, char **argv, struct error *error)
{
    struct arena arena = {0};
    struct invocation invocation = {.arena = &arena};

    bool good = cli_parse(command, argc, argv, &invocation, error);
    if (good && invocation.wants_help)
        cli_print_help(command);
    else if (good)
        good = command->run(&invocation, error);
    arena_free(&arena);
    return good;
}

static bool dispatch(int argc, char **argv, struct error *error)
{
    if (argc < 2)
        return fail(error, STATUS_BAD_INPUT, "no command; see 'gcnsim --help'");
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview();
        return true;
    }
    if (strcmp(word, "--version") == 0) {
        puts("gcnsim " GCNSIM_VERSION);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i]->name) == 0)
            return invoke(commands[i], argc - 1, argv + 1, error);
    }
    return fail(error, STATUS_BAD_INPUT, "unknown command '%s'; see 'gcnsim --help'", word);
}

int main(int argc, char **argv)
{
    struct error error = {0};

    bool good = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && good)
        good = fail(&error, STATUS_BAD_INPUT, "standard output: %s", strerror(errno));
    if (!good && *error.message)
        fprintf(stderr, "gcnsim: %s\n", error.message);
    return good ? STATUS_OK : (int)error.status;
}
