/* gcnsim COMMAND --help. The man page and the shell's completion are made from it. */
#include <stdio.h>
#include <string.h>

#include "frontend/cli/cli.h"

enum { HELP_COLUMN = 26 };

/* Prints the lines of `text` at a column; the cursor is at `column_now` on the first. */
static void print_indented(const char *text, int column_now, int column)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        printf("%*s%.*s\n", column - column_now, "", length, text);
        text += length + (text[length] == '\n');
        column_now = 0;
    }
}

static void print_option(const struct option_info *info)
{
    int width = info->letter ? printf("  -%c, ", info->letter) : printf("  ");
    width += printf("--%s %s", info->name, info->value_name ? info->value_name : "");
    print_indented(info->help, width, HELP_COLUMN);
}

void cli_print_help(const struct command *command)
{
    printf("Usage: gcnsim %s %s\n%s.\n", command->name, command->usage, command->summary);
    if (command->details)
        printf("\n%s", command->details);
    if (command->options[0])
        puts("\nOptions:");
    for (const enum option_id *id = command->options; *id; id++)
        print_option(cli_option_info(*id));
    puts("\nExamples:");
    print_indented(command->examples, 0, 2);
}
