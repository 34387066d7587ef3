/* gcnsim as: assembly text to a shader.bin or to bare machine words. */
#include "frontend/cli/cli.h"
#include "isa/assembler.h"
#include "isa/elf.h"

static bool assemble(struct invocation *invocation, struct error *error)
{
    const struct settings *settings = &invocation->settings;
    const char *path = invocation->operands[0], *output = cli_value(invocation, OPTION_OUTPUT);
    if (!output)
        return fail(error, STATUS_BAD_INPUT, "say where to write the result, with -o FILE");

    const char *source = file_read_text(invocation->arena, path, error);
    const struct target *target = settings_has_target(settings) ? settings_target(settings) : NULL;
    struct program program;
    if (!source || !isa_assemble(invocation->arena, target, path, source, &program, error))
        return false;

    if (!*source)
        return fail(error, STATUS_BAD_INPUT, "%s is empty", path);

    struct bytes file = {program.image, program.image_size};
    if (!cli_value(invocation, OPTION_RAW)) {
        if (!program_write_elf(invocation->arena, &program, &file, error))
            return false;
    } else if (program.relocations.count) {
        return fail(error, STATUS_BAD_INPUT, "%s: --raw cannot hold absolute addresses", path);
    }
    return file_write(output, file.data, file.size, error);
}

const struct command as_command = {
    .name = "as",
    .usage = "FILE.s -o OUT",
    .summary = "Assemble GCN code written in LLVM's syntax",
    .details = "The chip is that of --gpu, or else of the file's .amdgcn_target, or else fiji.\n",
    .examples = "gcnsim as kernel.s -o kernel.bin\n"
                "gcnsim as --gpu bonaire --raw shader.s -o shader.raw",
    .options = {OPTION_OUTPUT, OPTION_RAW, OPTION_GPU},
    .min_operands = 1,
    .max_operands = 1,
    .run = assemble,
};
