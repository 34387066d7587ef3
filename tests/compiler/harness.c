/* Runs compute shaders in the IR interpreter. */
#include "tests/compiler/harness.h"

#include <math.h>

#include "compiler/ir/evaluate.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"

enum { STEP_LIMIT = 1 << 20, PUSH_BYTES = 128 };

static void *find_memory(void *context, uint64_t address, uint32_t bytes)
{
    uint64_t offset = address - INPUT_ADDRESS;
    return offset <= sizeof(struct buffers) - bytes ? (char *)context + offset : NULL;
}

bool harness_run(const struct ir_shader *shader, struct buffers *buffers,
                 uint64_t perturbation_seed, struct error *error)
{
    const uint32_t table[] = {
        (uint32_t)INPUT_ADDRESS,  INPUT_ADDRESS >> 32,  sizeof buffers->input,  0,
        (uint32_t)OUTPUT_ADDRESS, OUTPUT_ADDRESS >> 32, sizeof buffers->output, 0,
    };
    struct ir_environment environment = {
        .context = buffers,
        .push_constants = {(const uint8_t *)buffers->input, PUSH_BYTES},
        .table = {(const uint8_t *)table, sizeof table},
        .memory = find_memory,
        .perturbation = {perturbation_seed, .ulps = 1},
        .step_limit = STEP_LIMIT,
    };
    struct arena arena = {0};
    uint32_t count = divide_up(shader->kernel->max_group_size, WAVE_LANES);
    struct ir_wave *waves = arena_array(&arena, struct ir_wave, count);
    for (uint32_t i = 0; i < count; i++)
        ir_start_compute_wave(shader->kernel, (uint32_t[3]){0}, (uint32_t[]){1, 1, 1}, i,
                              &waves[i]);
    bool ok =
        ir_interpret(ir_interpreter_create(&arena, shader), &environment, waves, count, error);
    arena_free(&arena);
    return ok;
}

struct ir_shader *harness_parse(const char *path, const char *text)
{
    struct error error;
    struct ir_shader *shader = ir_parse(test_arena(), path, text, &error);
    REQUIRE(shader, "%s", error.message);
    return shader;
}

const char *harness_print(const struct ir_shader *shader)
{
    struct text text = {.arena = test_arena()};
    ir_print(shader, &text);
    return text_string(&text);
}

bool harness_run_pass(struct ir_shader *shader, const char *name, const char *gpu)
{
    struct error error = {0};
    struct compile_options options = {0};
    struct arena scratch = {0};
    struct compilation compilation = {
        .arena = shader->arena,
        .scratch = &scratch,
        .output = shader->arena,
        .options = &options,
        .path = name,
        .error = &error,
        .shader = shader,
        .kernel = shader->kernel,
    };
    REQUIRE(pass_find(name) && target_parse(gpu, &options.target, &error), "%s on %s", name, gpu);
    bool progress = pass_find(name)->run(&compilation);
    arena_free(&scratch);
    REQUIRE(!error.status && ir_validate(shader, &error), "after %s: %s", name, error.message);
    return progress;
}

uint64_t harness_awkward_value(struct random *random, uint32_t bit_size)
{
    static const double floats[] = {0,   -0.0, 1, -1,  0.5,      -0.5,      2,
                                    1.5, -2.5, 3, 1e9, INFINITY, -INFINITY, NAN};
    uint64_t bits = random_next(random), power = UINT64_C(1) << random_below(random, bit_size);
    switch (random_below(random, bit_size >= 16 ? 7 : 5)) {
    case 0:
        return (bits % 5 - 2) & low_mask(bit_size);
    case 1:
        return (power + bits % 3 - 1) & low_mask(bit_size);
    case 2:
        return bits & (power - 1);
    case 3:
        return (low_mask(bit_size - 1) + bits % 3) & low_mask(bit_size);
    case 4:
        return bits & low_mask(bit_size);
    case 5:
        return ir_float_bits(bit_size, floats[bits % COUNT_OF(floats)]);
    default:
        return ir_float_bits(bit_size, (double)(int16_t)bits / 37);
    }
}

static bool is_close(uint32_t actual, uint32_t wanted, double tolerance)
{
    double x = f32_from_bits(actual), y = f32_from_bits(wanted);
    return actual == wanted || (tolerance && fabs(x - y) <= tolerance * (1 + fabs(y)));
}

struct observation {
    const struct shader_test *test;
    bool failed;
};

static bool check_stage(const struct shader_test *test, const char *pass, const char *text)
{
    struct arena arena = {0};
    struct error error;
    struct buffers buffers = test->buffers;
    memset(buffers.output, 0, sizeof buffers.output);
    const struct ir_shader *shader = ir_parse(&arena, pass, text, &error);
    bool ok = shader && harness_run(shader, &buffers, 0, &error);
    arena_free(&arena);
    CHECK(ok, "after %s: %s", pass, error.message);
    for (uint32_t i = 0; ok && i < BUFFER_WORDS; i++) {
        uint32_t actual = buffers.output[i], wanted = test->buffers.output[i];
        ok = CHECK(is_close(actual, wanted, test->tolerance),
                   "after %s: word %u is 0x%x (%g), not 0x%x (%g), in\n%s", pass, i, actual,
                   f32_from_bits(actual), wanted, f32_from_bits(wanted), test->source);
    }
    return ok;
}

static void after_pass(void *context, const char *pass, bool progress,
                       const struct compilation *compilation)
{
    struct observation *observation = context;
    if (!progress || compilation->machine.code || observation->failed)
        return;
    struct arena arena = {0};
    struct text text = {.arena = &arena};
    compilation_print(compilation, &text);
    observation->failed = !check_stage(observation->test, pass, text_string(&text));
    arena_free(&arena);
}

struct shader_source harness_text(enum language language, enum stage stage, const char *text)
{
    return (struct shader_source){
        language, {(const uint8_t *)text, strlen(text)}, "test", .stage = stage};
}

struct shader_source harness_source(const struct shader_test *test)
{
    const char *text = test->source;
    if (test->language == LANGUAGE_GLSL)
        text = arena_printf(test_arena(),
                            "#version 460\n%s\n"
                            "layout(binding = 0) buffer Input { uint src[]; };\n"
                            "layout(binding = 1) buffer Output { uint dst[]; };\n%s",
                            test->extensions ? test->extensions : "", text);
    return harness_text(test->language, STAGE_COMPUTE, text);
}

void harness_check_stages(const struct shader_test *test)
{
    struct shader_source source = harness_source(test);
    for (uint32_t unoptimized = 0; unoptimized < 2; unoptimized++) {
        struct observation observation = {test};
        struct compile_options options = {.unoptimized = unoptimized,
                                          .validate = true,
                                          .key = test->key,
                                          .observer = {after_pass, &observation}};
        struct error error;
        target_parse(unoptimized ? "tahiti" : "fiji", &options.target, &error);
        CHECK(compile_shader(test_arena(), &source, &options, NULL, &error), "%s", error.message);
    }
}

struct error harness_refusal(enum language language, enum stage stage, const char *source)
{
    struct shader_source shader = harness_text(language, stage, source);
    struct error error = {0};
    CHECK(!compile_shader(test_arena(), &shader, &(struct compile_options){*target_default()}, NULL,
                          &error),
          "this compiled:\n%s", source);
    return error;
}
