/* gcnsim compile: a shader to shader.bin, or to assembly. */
#include <stdio.h>
#include <string.h>

#include "compiler/compilation.h"
#include "driver/entry_point.h"
#include "frontend/cli/jobs.h"
#include "isa/assembler.h"
#include "isa/elf.h"
#include "tools/report.h"

enum { STATISTICS_VERSION = 1 };

static bool check_dump_passes(const struct invocation *invocation, struct error *error)
{
    array_foreach (name, &invocation->values[OPTION_DUMP_AFTER]) {
        if (strcmp(*name, "all") != 0 && strcmp(*name, "read-spirv") != 0 && !pass_find(*name))
            return fail(error, STATUS_BAD_INPUT,
                        "--dump-after: there is no pass '%s'; see 'gcnsim list passes'", *name);
    }
    return true;
}

/* With "all", a pass that changed nothing gets only its heading. */
static void dump_pass(void *context, const char *pass, bool progress,
                      const struct compilation *compilation)
{
    const struct invocation *invocation = context;
    bool all = false, named = false;
    struct arena arena = {0};
    struct text text = {.arena = &arena};

    array_foreach (name, &invocation->values[OPTION_DUMP_AFTER]) {
        all |= strcmp(*name, "all") == 0;
        named |= strcmp(*name, pass) == 0;
    }
    if (named || (all && progress))
        compilation_print(compilation, &text);
    if (named || all)
        printf("; after %s%s\n%s", pass, progress ? "" : " (no change)", text_string(&text));
    arena_free(&arena);
}

static bool write_assembly(struct arena *arena, const struct program *program, const char *path,
                           struct error *error)
{
    struct text text = {.arena = arena};

    program_print_shader(program, &text);
    if (path)
        return file_write(path, text.chars, text.length, error);
    fputs(text_string(&text), stdout);
    return true;
}

static bool write_binary(struct arena *arena, const struct program *program,
                         const struct compile_stats *stats, const char *path, struct error *error)
{
    struct bytes file;

    if (!program_write_elf(arena, program, &file, error) ||
        !file_write(path, file.data, file.size, error))
        return false;
    fprintf(stderr, "%s: %u instructions, %u VGPRs, %u SGPRs, %u spills (%s)\n", path,
            stats->instructions, stats->vgprs, stats->sgprs, stats->spills, program->target.name);
    return true;
}

static json_t *stats_json(const struct program *program, const struct compile_stats *stats)
{
    const struct kernel *kernel = program->kernels.items;

    return json_pack("{s:i, s:s, s:i, s:i, s:i, s:i, s:I, s:i, s:i}", "version", STATISTICS_VERSION,
                     "gpu", program->target.name, "instructions", stats->instructions, "vgprs",
                     stats->vgprs, "sgprs", stats->sgprs, "spills", stats->spills, "code_bytes",
                     (json_int_t)kernel->code_size, "lds_bytes", kernel->lds_bytes, "scratch_bytes",
                     kernel->scratch_bytes);
}

/* Where the code goes, or NULL if only other output is wanted. */
static bool choose_output(const struct invocation *invocation, const char **path,
                          struct error *error)
{
    *path = cli_value(invocation, OPTION_OUTPUT);
    if (*path)
        return true;
    if (cli_value(invocation, OPTION_ASSEMBLY)) {
        *path = cli_value(invocation, OPTION_DUMP_AFTER) ? NULL : "-";
        return !*path || cli_claim_output(invocation, *path, error);
    }
    if (cli_value(invocation, OPTION_JSON) || cli_value(invocation, OPTION_DUMP_AFTER))
        return true;
    *path = cli_name_after(invocation->arena, invocation->operands[0], ".bin");
    return cli_claim_default_output(invocation, *path, error);
}

static bool write_results(const struct invocation *invocation, const struct program *program,
                          const struct compile_stats *stats, const char *path, struct error *error)
{
    const char *json_path = cli_value(invocation, OPTION_JSON);

    if (json_path && !json_file_write(stats_json(program, stats), json_path, error))
        return false;
    if (cli_value(invocation, OPTION_ASSEMBLY))
        return write_assembly(invocation->arena, program, path, error);
    return !path || write_binary(invocation->arena, program, stats, path, error);
}

/* What is wrong with a file of another kind does not matter here. */
static bool read_source(struct invocation *invocation, struct input *input, struct error *error)
{
    *input = (struct input){.kind = INPUT_SOURCE};
    const bool read =
        input_read(invocation->arena, invocation->operands[0], &invocation->settings, input, error);

    if (input->kind != INPUT_SOURCE)
        return fail(error, STATUS_BAD_INPUT,
                    "%s is not GLSL (.vert, .frag, .comp) or SPIR-V (.spv, .spvasm)", input->path);
    return read && cli_claim_inputs(invocation, &input->other_files, error);
}

static bool compile(struct invocation *invocation, struct error *error)
{
    struct input input;
    struct compile_stats stats;
    const char *path;

    if (!check_dump_passes(invocation, error) || !read_source(invocation, &input, error))
        return false;
    entry_point_name(invocation->arena, &input.source, cli_value(invocation, OPTION_KERNEL));

    struct compile_options options = settings_compile_options(&invocation->settings);
    if (cli_value(invocation, OPTION_DUMP_AFTER))
        options.observer = (struct pass_observer){dump_pass, invocation};
    const struct program *program =
        compile_shader(invocation->arena, &input.source, &options, &stats, error);
    return program && choose_output(invocation, &path, error) &&
           write_results(invocation, program, &stats, path, error);
}

const struct command compile_command = {
    .name = "compile",
    .usage = "FILE -o shader.bin [OPTION]...",
    .summary = "Compile a GLSL, HLSL or SPIR-V shader to an AMDGPU ELF",
    .examples = "gcnsim compile shader.frag -o shader.bin\n"
                "gcnsim compile shader.frag -S --gpu vega10\n"
                "gcnsim compile shader.frag --dump-after mac-to-mad --inject lost-clamp",
    .options = {OPTION_OUTPUT, OPTION_ASSEMBLY, OPTION_DUMP_AFTER, OPTION_KERNEL, OPTION_JSON,
                SOURCE_OPTIONS, CHIP_OPTIONS, COMPILER_OPTIONS},
    .min_operands = 1,
    .max_operands = 1,
    .run = compile,
};
