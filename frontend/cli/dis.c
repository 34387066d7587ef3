/* gcnsim dis: the machine code of a file, as text. */
#include <inttypes.h>
#include <stdio.h>

#include "driver/input.h"
#include "frontend/cli/cli.h"
#include "isa/assembler.h"

static bool disassemble(struct invocation *invocation, struct error *error)
{
    const char *path = invocation->operands[0];
    uint64_t offset = 0, length = UINT64_MAX;
    struct input input;
    if (!cli_number(invocation, OPTION_OFFSET, 0, UINT64_MAX, &offset, error) ||
        !cli_number(invocation, OPTION_LENGTH, 0, UINT64_MAX, &length, error) ||
        !input_read(invocation->arena, path, &invocation->settings, &input, error))
        return false;
    const struct program *program =
        input_program(invocation->arena, &input, &invocation->settings, error);
    if (!program)
        return false;
    if (offset > program->image_size)
        return fail(error, STATUS_BAD_INPUT, "%s: --offset is past the end, which is at %" PRIu64,
                    path, program->image_size);

    struct text text = {.arena = invocation->arena};
    program_disassemble(program, offset, length, &text);
    fputs(text_string(&text), stdout);
    return true;
}

const struct command dis_command = {
    .name = "dis",
    .usage = "FILE",
    .summary = "Disassemble a code object or raw machine words",
    .details = "Raw words need --gpu. --offset counts in the addresses that the listing shows.\n"
               "The listing assembles back to the same bytes.\n",
    .examples = "gcnsim dis shader.bin\n"
                "gcnsim dis dump.raw --gpu bonaire --offset 0x100 --length 256",
    .options = {OPTION_OFFSET, OPTION_LENGTH, OPTION_GPU},
    .min_operands = 1,
    .max_operands = 1,
    .run = disassemble,
};
