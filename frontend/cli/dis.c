/* gcnsim dis: the machine code or the command stream of a file, as text. */
#include <inttypes.h>
#include <stdio.h>

#include "driver/input.h"
#include "frontend/cli/cli.h"
#include "isa/assembler.h"
#include "isa/pm4/packets.h"

static bool check_offset(const char *path, uint64_t offset, uint64_t size, struct error *error)
{
    return offset <= size || fail(error, STATUS_BAD_INPUT,
                                  "%s: --offset is past the end, which is at %" PRIu64, path, size);
}

static bool list_packets(struct invocation *invocation, uint64_t offset, uint64_t length,
                         struct error *error)
{
    const char *path = invocation->operands[0];
    struct text text = {.arena = invocation->arena};
    struct bytes file;

    if (!settings_has_target(&invocation->settings))
        return fail(error, STATUS_BAD_INPUT, "%s: a command stream needs --gpu", path);
    if (!file_read(invocation->arena, path, &file, error) ||
        !check_offset(path, offset, file.size, error))
        return false;
    const struct bytes stream = {file.data + offset, MIN(length, file.size - offset)};
    const bool whole = pm4_print(invocation->settings.gpu.target.gfx, stream, offset, &text, error);
    fputs(text_string(&text), stdout);
    return whole || fail_in(error, "%s", path);
}

static bool disassemble(struct invocation *invocation, struct error *error)
{
    const char *path = invocation->operands[0];
    uint64_t offset = 0, length = UINT64_MAX;
    struct input input;
    if (!cli_number(invocation, OPTION_OFFSET, 0, UINT64_MAX, &offset, error) ||
        !cli_number(invocation, OPTION_LENGTH, 0, UINT64_MAX, &length, error))
        return false;
    if (cli_value(invocation, OPTION_PM4) || path_has_extension(path, ".pm4"))
        return list_packets(invocation, offset, length, error);
    if (!input_read(invocation->arena, path, &invocation->settings, &input, error))
        return false;
    const struct program *program =
        input_program(invocation->arena, &input, &invocation->settings, error);
    if (!program || !check_offset(path, offset, program->image_size, error))
        return false;

    struct text text = {.arena = invocation->arena};
    program_disassemble(program, offset, length, &text);
    fputs(text_string(&text), stdout);
    return true;
}

const struct command dis_command = {
    .name = "dis",
    .usage = "FILE",
    .summary = "Disassemble a code object, raw machine words or a command stream",
    .details =
        "Raw words need --gpu. --offset counts in the addresses that the listing shows.\n"
        "The listing assembles back to the same bytes.\n"
        "A .pm4 file is a command stream, and is listed with its registers and fields by name.\n",
    .examples = "gcnsim dis shader.bin\n"
                "gcnsim dis dump.raw --gpu bonaire --offset 0x100 --length 256\n"
                "gcnsim dis commands.pm4 --gpu polaris10",
    .options = {OPTION_PM4, OPTION_OFFSET, OPTION_LENGTH, OPTION_GPU, OPTION_LLC},
    .min_operands = 1,
    .max_operands = 1,
    .run = disassemble,
};
