/* Runs what the back end makes on the accurate engine. */
#include "tests/backend/machine.h"

#include "driver/device.h"
#include "isa/descriptor.h"
#include "sim/check/check.h"

const char *const test_chips[CHIP_COUNT] = {"tahiti", "hawaii", "fiji", "vega10"};

uint32_t input_word(uint32_t n)
{
    return (n + 1) * UINT32_C(0x9e3779b1);
}

struct compile_options test_options(const char *chip)
{
    struct compile_options options = {.validate = true};
    struct error error;
    REQUIRE(target_parse(chip, &options.target, &error), "%s", error.message);
    return options;
}

static struct device *open_device(const struct target *target)
{
    struct error error;
    struct device *device = device_create(&(struct settings){.gpu.target = *target}, &error);
    REQUIRE(device, "%s", error.message);
    return device;
}

static uint32_t *allocate_words(struct device *device, uint32_t count, uint64_t *address)
{
    struct error error;
    *address = memory_allocate(&device->gpu->memory, 4 * count, "test buffer", &error);
    REQUIRE(*address, "%s", error.message);
    return (uint32_t *)memory_bytes(&device->gpu->memory, *address, 4 * count);
}

static uint32_t *bind_buffer(struct device *device, uint32_t words, uint32_t *descriptor,
                             uint32_t *pointer)
{
    struct buffer_descriptor buffer = {.num_records = 4 * words, .format = {DFMT_32, NFMT_UINT}};
    uint32_t *data = allocate_words(device, 2 * words, &buffer.address);
    buffer_descriptor_pack(device->gpu->options.target.gfx, &buffer, descriptor);
    memcpy(pointer, &buffer.address, sizeof buffer.address);
    return data;
}

static uint32_t table_word(const struct kernel *kernel, uint32_t number)
{
    array_foreach (binding, &kernel->bindings)
        if (binding->binding == number)
            return binding->table_offset / 4;
    return (kernel->bindings.count + number) * BUFFER_DESCRIPTOR_DWORDS;
}

static struct outcome launch(struct device *device, uint64_t code, const struct kernel *kernel)
{
    struct user_values values = {.group_count = {1, 1, 1}};
    uint32_t *table = allocate_words(device, 4 * BUFFER_DESCRIPTOR_DWORDS, &values.resource_table);
    uint32_t *push = allocate_words(device, 4, &values.push_constants);
    uint32_t *input = bind_buffer(device, INPUT_WORDS, table + table_word(kernel, 0), push);
    const uint32_t *output =
        bind_buffer(device, OUTPUT_WORDS, table + table_word(kernel, 1), push + 2);
    for (uint32_t n = 0; n < 2 * INPUT_WORDS; n++)
        input[n] = input_word(n);

    struct error error;
    uint32_t lanes = kernel->group_size[0];
    struct dispatch_call dispatch = {.grid = {lanes, 1, 1}, .group = {lanes, 1, 1}};
    REQUIRE(device_bind(device, code, kernel, &values, &dispatch.shader, &error), "%s",
            error.message);
    struct outcome outcome = {.clean = submit_dispatch(device->submitter, &dispatch, &error)};
    outcome.clean &= !gpu_finding_count(device->gpu);
    memcpy(outcome.words, output, sizeof outcome.words);
    return outcome;
}

struct outcome run_listing(const struct target *target, const struct listing *listing)
{
    struct device *device = open_device(target);
    struct error error;
    uint32_t rules = (listing->allocated ? RULE_ALLOCATED : 0) |
                     (listing->has_waits ? RULE_WAITS : 0) |
                     (listing->has_wait_states ? RULE_WAIT_STATES : 0);
    const uint64_t code = code_install_listing(device->gpu, listing->insts, listing->count,
                                               listing->constant_data, rules, &error);
    REQUIRE(code, "%s", error.message);
    struct outcome outcome = launch(device, code, &listing->kernel);
    memory_release(&device->gpu->memory, code);
    device_destroy(device);
    return outcome;
}

struct outcome run_program(const struct program *program)
{
    struct device *device = open_device(&program->target);
    struct error error;
    const uint64_t code = device_load(device, program, 0, &error);
    REQUIRE(code, "%s", error.message);
    struct outcome outcome = launch(device, code, &program->kernels.items[0]);
    device_destroy(device);
    return outcome;
}

const struct program *compile_case(const struct shader_case *shader,
                                   const struct compile_options *options,
                                   struct compile_stats *stats)
{
    const char *glsl = arena_printf(test_arena(),
                                    "#version 450\n%s\nlayout(local_size_x = %u) in;\n"
                                    "layout(binding = 0) buffer Src { uint src[]; };\n"
                                    "layout(binding = 1) buffer Dst { uint dst[]; };\n"
                                    "void main() { uint i = gl_LocalInvocationID.x;\n%s\n}\n",
                                    shader->declarations ? shader->declarations : "",
                                    shader->lanes ? shader->lanes : WAVE_LANES, shader->body);
    struct shader_source source = {
        LANGUAGE_GLSL, {(const uint8_t *)glsl, strlen(glsl)}, "test.comp"};
    struct error error;
    const struct program *program = compile_shader(test_arena(), &source, options, stats, &error);
    REQUIRE(program, "%s: %s", options->target.name, error.message);
    return program;
}

bool gives_wanted(const struct shader_case *shader, const struct outcome *outcome)
{
    uint32_t wanted[OUTPUT_WORDS] = {0};
    shader->wanted(wanted);
    return !memcmp(wanted, outcome->words, sizeof wanted);
}

static void check_outcome(const struct shader_case *shader, const struct compile_options *options,
                          const char *stage, struct outcome outcome)
{
    bool right = gives_wanted(shader, &outcome);
    CHECK(right && outcome.clean, "%s%s with %u VGPRs: %s after %s", options->target.name,
          options->unoptimized ? " -O0" : "", options->max_vgprs,
          right ? "a finding" : "a wrong result", stage);
}

static void check_stage(void *shader, const char *pass, bool progress,
                        const struct compilation *compilation)
{
    if (!progress || !compilation->machine.code)
        return;
    struct arena arena = {0};
    struct listing listing = gcn_listing(&arena, compilation);
    check_outcome(shader, compilation->options, pass,
                  run_listing(&compilation->options->target, &listing));
    arena_free(&arena);
}

struct compile_stats check_every_stage(const struct shader_case *shader,
                                       struct compile_options options)
{
    struct compile_stats stats;
    options.observer = (struct pass_observer){check_stage, (void *)shader};
    check_outcome(shader, &options, "encoding",
                  run_program(compile_case(shader, &options, &stats)));
    return stats;
}

void check_everywhere(const struct shader_case *shader)
{
    enum { FEW_VGPRS = 10 };
    for (uint32_t chip = 0; chip < CHIP_COUNT; chip++) {
        struct compile_options options = test_options(test_chips[chip]);
        check_every_stage(shader, options);
        options.max_vgprs = FEW_VGPRS;
        check_outcome(shader, &options, "encoding",
                      run_program(compile_case(shader, &options, NULL)));
        options.unoptimized = true;
        check_outcome(shader, &options, "encoding",
                      run_program(compile_case(shader, &options, NULL)));
    }
}
