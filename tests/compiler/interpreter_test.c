/* What the interpreter does beside computing: faults, perturbation, and pixel waves. */
#include "tests/compiler/harness.h"

static struct ir_shader *compute_shader(const char *body)
{
    return harness_parse(
        "test",
        arena_printf(test_arena(), "shader compute group(1, 1, 1)\nfunction @0 {\n%s\n}\n", body));
}

TEST(faults)
{
    struct error error = {0};
    CHECK(!harness_run(compute_shader("loop {\n}"), &(struct buffers){0}, 0, &error), "it ended");
    CHECK_EQUAL(error.status, STATUS_FAULT);
    CHECK_CONTAINS(error.message, "has not ended");
    CHECK(!harness_run(compute_shader("%1 = load 64:64, 0 space=global bytes=4"),
                       &(struct buffers){0}, 0, &error),
          "it loaded");
    CHECK_CONTAINS(error.message, "unmapped memory");
}

TEST(only_rounded_results_are_perturbed)
{
    const struct ir_shader *shader =
        compute_shader("%0:32x4 = load undef, 16 space=table bytes=16\n"
                       "%1 = fmul 0.1, 0.3\n%2 = fmul 1.5, 2.0\n%3 = fmul 0.1, 0.3 exact\n"
                       "%4:32x3 = vec %1, %2, %3\nstore %0, 0, %4 space=buffer bytes=12");
    const uint32_t product = f32_bits(0.1f * 0.3f);
    uint32_t moves = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct buffers buffers = {0};
        struct error error;
        REQUIRE(harness_run(shader, &buffers, seed, &error), "%s", error.message);
        uint32_t move = buffers.output[0] - product + 1;
        REQUIRE(move <= 2, "%#x is over an ulp away", buffers.output[0]);
        moves |= 1u << move;
        CHECK_EQUAL(buffers.output[1], f32_bits(3));
        CHECK_EQUAL(buffers.output[2], product);
    }
    CHECK_EQUAL(moves, 7);
}

/* Two quads side by side, in which attribute 0 is 10 x + 100 y + its channel. */
static const uint64_t covered = 0xd7;

static struct ir_attribute plane(void *context, uint32_t wave, uint32_t lane, struct ir_slot slot)
{
    (void)context, (void)wave, (void)lane;
    return (struct ir_attribute){f32_bits((float)slot.channel), f32_bits(10), f32_bits(100)};
}

static void check_colors(void *context, uint32_t wave, struct ir_export export, uint64_t lanes,
                         const uint32_t values[4][WAVE_LANES])
{
    ++*(uint32_t *)context;
    CHECK(wave == 0 && export.target == 1 && export.mask == 7, "target %u", export.target);
    CHECK_EQUAL(lanes, covered & ~UINT64_C(0x42));
    foreach_bit (lane, lanes) {
        CHECK_EQUAL(values[0][lane], f32_bits(10));
        CHECK_EQUAL(values[1][lane], f32_bits(100));
        uint32_t x = lane / 4 * 2 + lane % 2, y = lane / 2 % 2;
        CHECK_EQUAL(values[2][lane], f32_bits((float)(10 * x + 100 * y + 1) + 2.5f));
    }
}

static void draw_stage(void *context, const char *pass, bool progress,
                       const struct compilation *compilation)
{
    struct ir_wave wave = {covered};
    struct error error;
    uint32_t exports = 0;
    if (!progress || compilation->machine.code)
        return;
    for (uint32_t lane = 0; lane < 8; lane++) {
        uint32_t x = lane / 4 * 2 + lane % 2, y = lane / 2 % 2;
        wave.system[IR_SYSTEM_PERSP_I][lane] = f32_bits((float)x);
        wave.system[IR_SYSTEM_PERSP_J][lane] = f32_bits((float)y);
    }
    struct ir_environment environment = {&exports, .attribute = plane, .export = check_colors,
                                         .step_limit = 10000};
    CHECK(ir_interpret(ir_interpreter_create(test_arena(), compilation->shader), &environment,
                       &wave, 1, &error),
          "after %s: %s", pass, error.message);
    CHECK_EQUAL(exports, 1);
    ++*(uint32_t *)context;
}

TEST(helpers_serve_derivatives_and_discarded_lanes_leave_loops)
{
    static const char text[] =
        "#version 450\nlayout(location = 0) in vec2 v; layout(location = 1) out vec3 c;\n"
        "void main() { bool gone = v.x == 10 || v.x == 120; if (gone) discard;\n"
        "c = vec3(dFdx(v.x), dFdyFine(v.y), interpolateAtOffset(v, vec2(0.25, 0)).y);\n"
        "while (gone) c.x += v.y; }\n";
    uint32_t stages = 0;
    struct shader_source source = harness_text(LANGUAGE_GLSL, STAGE_FRAGMENT, text);
    struct compile_options options = {*target_default(), .validate = true,
                                      .observer = {draw_stage, &stages}};
    struct error error;
    CHECK(compile_shader(test_arena(), &source, &options, NULL, &error), "%s", error.message);
    CHECK(stages > 4, "only %u stages ran", stages);
}
