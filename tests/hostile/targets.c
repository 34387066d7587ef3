#include "tests/hostile/targets.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/gcn/mir.h"
#include "compiler/ir/text.h"
#include "driver/job.h"
#include "driver/scene/scene.h"
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/descriptor.h"
#include "isa/elf.h"
#include "isa/fields.h"
#include "sim/workload.h"

enum { STEP_LIMIT = 500, LARGEST_IMAGE = 1 << 20, BUFFER_BYTES = 1 << 16 };

static const char *const chips[] = {"tahiti,cus=2", "hawaii,cus=2", "fiji,cus=2", "vega20,cus=2"};

static struct target chip_for(uint64_t choice)
{
    struct target target;
    struct error error;
    bool known = target_parse(chips[choice % COUNT_OF(chips)], &target, &error);
    assert(known);
    return target;
}

static bool load_into_gpu(const struct program *program, struct error *error)
{
    struct gpu *gpu = gpu_create(&(struct gpu_options){program->target, .fast = true}, error);
    struct code *code = code_load(gpu, program, error);

    code_unload(gpu, code);
    gpu_destroy(gpu);
    return code;
}

/* What is done with a program that was accepted. */
static bool use_program(struct arena *arena, const struct program *program, struct error *error)
{
    struct bytes file;

    if (program->image_size > LARGEST_IMAGE)
        return true;
    program_disassemble(program, 0, 1024, &(struct text){.arena = arena});
    return load_into_gpu(program, error) && program_write_elf(arena, program, &file, error);
}

static bool run_object(struct arena *arena, struct bytes input, struct error *error)
{
    struct program program;
    return program_read_elf(arena, input, &program, error) && use_program(arena, &program, error);
}

static bool run_assembler(struct arena *arena, struct bytes input, struct error *error)
{
    const struct target target = chip_for(input.size);
    struct program program;
    return isa_assemble(arena, &target, "input", (const char *)input.data, &program, error) &&
           use_program(arena, &program, error);
}

/* Any words at all come back from their listing. */
static bool run_decoder(struct arena *arena, struct bytes input, struct error *error)
{
    const struct target target = chip_for(input.size);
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

static bool run_spirv(struct arena *arena, struct bytes input, struct error *error)
{
    const struct shader_source source = {LANGUAGE_SPIRV, input, "input", .any_stage = true};
    const struct compile_options options = {chip_for(input.size / 4), .validate = true};
    bool compiled = compile_shader(arena, &source, &options, NULL, error);

    /* The validator quotes its input, which may hold any words. */
    assert(compiled || strstr(error->message, "invalid SPIR-V") ||
           !strstr(error->message, "internal error"));
    return compiled;
}

static bool run_machine_ir(struct arena *arena, struct bytes input, struct error *error)
{
    const struct compile_options options = {chip_for(GFX8)};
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

/* The script's folder is then /proc/self/fd, where it finds no other file of interest. */
static bool run_amber(struct arena *arena, struct bytes input, struct error *error)
{
    const int file = memfd_create("scene", 0);
    const ssize_t written = write(file, input.data, input.size);

    assert(written == (ssize_t)input.size);
    bool accepted = scene_read(arena, arena_printf(arena, "/proc/self/fd/%d", file), error);
    close(file);
    return accepted;
}

/* Gives random code something to find: a buffer, an image and a pointer, all of one allocation. */
static bool start_waves(void *context, struct stream *stream, struct group *group)
{
    const uint64_t address = *(const uint64_t *)context;
    const enum gfx_level gfx = group->gpu->options.target.gfx;
    const struct element_format format = {DFMT_8_8_8_8, NFMT_UNORM};
    const struct buffer_descriptor buffer = {address, 4, BUFFER_BYTES / 4, format, SELECT_XYZW};
    const struct image_descriptor image = {
        address, 16,         16, 6, .last_layer = 5, .last_level = 2, .type = IMAGE_2D_ARRAY,
        format,  SELECT_XYZW};

    if (stream->groups_started)
        return false;
    group_start(group, 2, 0);
    for (struct wave *wave = group->waves; wave < group->waves + 2; wave++) {
        buffer_descriptor_pack(gfx, &buffer, &wave->sgpr[0]);
        wave_set_sgpr64(wave, 4, address);
        image_descriptor_pack(gfx, &image, &wave->sgpr[8]);
        wave->sgpr[SGPR_M0] = wave->index ? 0 : UINT32_MAX;
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            wave->vgpr[0][lane] = 4 * lane;
            wave->vgpr[1][lane] = f32_bits((float)lane / 40);
            wave->vgpr[2][lane] = (uint32_t)address + 4 * lane;
            wave->vgpr[3][lane] = (uint32_t)(address >> 32);
        }
    }
    return true;
}

static bool execute(const struct program *program, bool fast, struct error *error)
{
    const struct gpu_options options = {program->target, fast, .threads = 1,
                                        .step_limit = STEP_LIMIT};
    struct gpu *gpu = gpu_create(&options, error);
    uint64_t address = memory_allocate(&gpu->memory, BUFFER_BYTES, "buffer", error);
    struct code *code = code_load(gpu, program, error);
    const struct shader_state shader = {code, code->base, .lds_bytes = 1024,
                                        .rsrc1 = rsrc1_pack(32, 32, MODE_GRAPHICS_DEFAULT)};
    const struct workload workload = {&shader, 2, 1, .context = &address, start_waves};

    bool finished = gpu_run(gpu, &workload, error);
    code_unload(gpu, code);
    gpu_destroy(gpu);
    return finished;
}

static bool run_code(struct arena *arena, struct bytes input, struct error *error)
{
    const struct target target = chip_for(input.size);
    struct program program;

    program_from_code(arena, &target, input, &program);
    bool finished_fast = execute(&program, true, error);
    return execute(&program, false, error) && finished_fast;
}

static const struct hostile_target targets[] = {
    {"object", run_object}, {"decoder", run_decoder},       {"assembler", run_assembler},
    {"spirv", run_spirv},   {"machine-ir", run_machine_ir}, {"ir", run_ir},
    {"amber", run_amber},   {"execute", run_code},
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
