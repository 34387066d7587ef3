#include "tests/hostile/targets.h"

#include <assert.h>
#include <stdlib.h>

#include "compiler/gcn/mir.h"
#include "compiler/ir/text.h"
#include "isa/assembler.h"
#include "isa/elf.h"
#include "tests/hostile/capture.h"
#include "tests/hostile/commands.h"
#include "tests/hostile/launch.h"
#include "util/bits.h"

enum { LARGEST_IMAGE = 1 << 20, LONGEST_LISTING = 256, MOST_REPEATS = 1000, SPIRV_GENERATOR = 8 };

/* What is done with a program that was accepted. */
static bool use_program(struct arena *arena, struct program *program, bool fast,
                        struct error *error)
{
    struct bytes file;

    if (program->image_size > LARGEST_IMAGE)
        return true;
    program_disassemble(program, 0, LONGEST_LISTING, &(struct text){.arena = arena});
    hostile_launch_program(arena, program, fast);
    return program_write_elf(arena, program, &file, error);
}

static bool run_object(struct arena *arena, struct bytes input, struct error *error)
{
    struct program program;
    return program_read_elf(arena, input, &program, error) &&
           use_program(arena, &program, input.size % 2, error);
}

/* A million statements are within the limit, but under the sanitizers they look like a hang. */
static bool repeats_much(const char *text)
{
    double product = 1;

    while ((text = strstr(text, ".rept"))) {
        text += strlen(".rept");
        product *= (double)MAX(strtol(text, NULL, 0), 1);
    }
    return product > MOST_REPEATS;
}

/* The first byte chooses the chip. */
static bool run_assembler(struct arena *arena, struct bytes input, struct error *error)
{
    const char *text = (const char *)input.data;
    const struct target target = hostile_chip(input.data[0]);
    struct program program;

    if (repeats_much(text))
        return true;
    return isa_assemble(arena, &target, "input", text + (input.size > 0), &program, error) &&
           use_program(arena, &program, input.size % 2, error);
}

/* Any words at all come back from their listing. */
static bool run_decoder(struct arena *arena, struct bytes input, struct error *error)
{
    const struct target target = hostile_chip(input.size);
    struct text listing = {.arena = arena};
    struct program program, again;

    input.size &= ~(size_t)3;
    program_from_code(arena, &target, input, &program);
    program_disassemble(&program, 0, UINT64_MAX, &listing);
    bool assembled = isa_assemble(arena, &target, "listing", text_string(&listing), &again, error);
    assert(assembled && again.image_size == input.size);
    assert(!input.size || memcmp(again.image, input.data, input.size) == 0);
    return true;
}

/* The generator's number, which means nothing to a reader, chooses the chip and -O0. */
static bool run_spirv(struct arena *arena, struct bytes input, struct error *error)
{
    const uint8_t generator = input.size > SPIRV_GENERATOR ? input.data[SPIRV_GENERATOR] : 0;
    const struct shader_source source = {LANGUAGE_SPIRV, input, "input", .any_stage = true};
    const struct compile_options options = {hostile_chip(generator), .validate = true,
                                            .unoptimized = generator / 4 % 4 == 1};
    struct program *program = compile_shader(arena, &source, &options, NULL, error);

    /* The validator quotes its input, which may hold any words. */
    assert(program || strstr(error->message, "invalid SPIR-V") ||
           !strstr(error->message, "internal error"));
    return program && use_program(arena, program, true, error);
}

static bool run_machine_ir(struct arena *arena, struct bytes input, struct error *error)
{
    const struct compile_options options = {hostile_chip(GFX8)};
    struct compilation compilation = {.arena = arena,
                                      .options = &options,
                                      .error = error,
                                      .program = arena_new(arena, struct program),
                                      .kernel = arena_new(arena, struct kernel)};
    struct mir *mir = mir_create(&compilation);

    if (!mir_parse(mir, "input", (const char *)input.data, error) || !mir_validate(mir, error))
        return false;
    mir_print(&(struct text){.arena = arena}, mir);
    return true;
}

static bool run_ir(struct arena *arena, struct bytes input, struct error *error)
{
    const struct ir_shader *shader = ir_parse(arena, "input", (const char *)input.data, error);
    if (shader)
        ir_print(shader, &(struct text){.arena = arena});
    return shader;
}

static bool run_amber(struct arena *arena, struct bytes input, struct error *error)
{
    return hostile_launch_scene(arena, (const char *)input.data, hostile_chip(input.size / 2),
                                input.size % 2, error);
}

static bool run_code(struct arena *arena, struct bytes input, struct error *error)
{
    const struct target target = hostile_chip(input.size);
    struct program program;

    program_from_code(arena, &target, input, &program);
    bool finished_fast = hostile_launch_code(&program, true, error);
    return hostile_launch_code(&program, false, error) && finished_fast;
}

static const struct hostile_target targets[] = {
    {"object", SHAPE_BYTES, run_object},
    {"decoder", SHAPE_CODE, run_decoder},
    {"assembler", SHAPE_TEXT, run_assembler},
    {"spirv", SHAPE_SPIRV, run_spirv},
    {"machine-ir", SHAPE_TEXT, run_machine_ir},
    {"ir", SHAPE_TEXT, run_ir},
    {"amber", SHAPE_TEXT, run_amber},
    {"execute", SHAPE_CODE, run_code},
    {"commands", SHAPE_BYTES, hostile_run_commands},
    {"capture", SHAPE_BYTES, hostile_run_capture},
};

const struct hostile_target *hostile_target_at(uint32_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

bool hostile_run(const struct hostile_target *target, const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error = {0};
    const char *copy = arena_strndup(&arena, size ? (const char *)data : "", size);

    bool accepted = target->run(&arena, (struct bytes){(const uint8_t *)copy, size}, &error);
    assert(accepted || (error.status != STATUS_OK && *error.message));
    arena_free(&arena);
    return accepted;
}
