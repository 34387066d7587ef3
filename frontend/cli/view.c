/* gcnsim view: hands its command line to gcnsim-view, so that gcnsim itself needs no SDL. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/cli.h"

#define VIEWER "gcnsim-view"

static char **viewer_arguments(const struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    ARRAY(char *) words = {0};

    array_push(arena, &words, VIEWER);
    for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
        const struct option_info *info = cli_option_info(id);
        array_foreach (value, &invocation->values[id])
            array_push(
                arena, &words,
                arena_printf(arena, "--%s%s%s", info->name, info->value_name ? "=" : "", *value));
    }
    array_push(arena, &words, "--");
    for (uint32_t i = 0; i <= invocation->operand_count; i++)
        array_push(arena, &words, invocation->operands[i]);
    return words.items;
}

static bool view(struct invocation *invocation, struct error *error)
{
    const char *program = cli_beside_program(invocation->arena, VIEWER, error);

    if (!program)
        return false;
    execv(program, viewer_arguments(invocation));
    if (errno != ENOENT)
        return fail(error, STATUS_UNSUPPORTED, "cannot run %s: %s", program, strerror(errno));
    return fail(error, STATUS_UNSUPPORTED,
                "there is no %s: it is built only where SDL2, SDL2_ttf and fontconfig are found",
                program);
}

const struct command view_command = {
    .name = "view",
    .usage = "FILE [OTHER] [OPTION]...",
    .summary = "Inspect a shader, scene or capture, compare two, and trace a pixel",
    .details =
        "FILE as it should be is the reference. It is compared with OTHER, or else with FILE\n"
        "under the chosen bug and passes. In the window, ? lists the keys.\n",
    .examples = "gcnsim view shaders/bugs/lost-clamp.amber --inject lost-clamp\n"
                "gcnsim view shaders/weave.frag\n"
                "gcnsim view good.gcncap new.gcncap --launch 2\n"
                "gcnsim view old.frag new.frag --mode wipe --pixel 320,180 --screenshot out.png",
    .options = {OPTION_MODE, OPTION_PIXEL, OPTION_LAUNCH, OPTION_WINDOW, OPTION_SCREENSHOT,
                OPTION_PRESS, OPTION_SIZE, OPTION_TIME, OPTION_KERNEL, OPTION_GRID, OPTION_GROUP,
                OPTION_ARG, OPTION_STATE, SOURCE_OPTIONS, CHANNEL_OPTIONS, CHIP_OPTIONS,
                COMPILER_OPTIONS, OPTION_THREADS, MODEL_OPTIONS},
    .min_operands = 1,
    .max_operands = 2,
    .delegates = true,
    .run = view,
};
