/* The gcnsim program: finds the command and runs it. */
#include <stdio.h>
#include <string.h>

#include "frontend/cli/cli.h"

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "frontend/cli/commands.def"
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

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : NULL;
    struct error error = {0};

    if (find_command(word))
        return cli_execute(find_command(word), argc - 1, argv + 1);
    if (!word)
        fail(&error, STATUS_BAD_INPUT, "no command; see 'gcnsim --help'");
    else if (asks_for_help(word) && find_command(argv[2]))
        cli_print_help(find_command(argv[2]));
    else if (asks_for_help(word))
        print_overview();
    else if (strcmp(word, "--version") == 0)
        puts("gcnsim " GCNSIM_VERSION);
    else
        fail(&error, STATUS_BAD_INPUT, "unknown command '%s'%s; see 'gcnsim --help'", word,
             *word == '-' ? " (options go after the command)" : "");
    return cli_exit_status(&error);
}
