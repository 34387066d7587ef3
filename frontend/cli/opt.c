/* gcnsim opt: runs passes on IR that `diff` saved or `compile --dump-after` printed. */
#include <stdio.h>

#include "compiler/replay.h"
#include "frontend/cli/cli.h"

static bool optimize(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *path = invocation->operands[0], *output = cli_value(invocation, OPTION_OUTPUT);
    const char *source = file_read_text(arena, path, error);
    const struct compile_options options = settings_compile_options(&invocation->settings);
    struct compilation *compilation =
        source ? replay_load(arena, path, source, &options, error) : NULL;

    if (!compilation)
        return false;
    array_foreach (name, &invocation->values[OPTION_PASS]) {
        if (!replay_pass(compilation, *name, error))
            return false;
    }
    struct text text = {.arena = arena};
    compilation_print(compilation, &text);
    if (output)
        return file_write(output, text.chars, text.length, error);
    fputs(text_string(&text), stdout);
    return true;
}

const struct command opt_command = {
    .name = "opt",
    .usage = "FILE.ir [--pass NAME]... [OPTION]...",
    .summary = "Run compiler passes on saved IR, and print the result",
    .details =
        "The file is IR or machine IR, as 'gcnsim diff' saves it or --dump-after prints it.\n"
        "It does not name its chip, so give the same --gpu. The IR is validated before and\n"
        "after each pass.\n",
    .examples = "gcnsim opt lost-clamp-before.ir --pass mac-to-mad --inject lost-clamp",
    .options = {OPTION_PASS, OPTION_OUTPUT, CHIP_OPTIONS, OPTION_MAX_VGPRS, OPTION_INJECT},
    .min_operands = 1,
    .max_operands = 1,
    .run = optimize,
};
