/* The addresses that image instructions are given, as the interpreter hands them over. */
#include <math.h>

#include "tests/compiler/harness.h"

enum { MAX_REQUESTS = 3 };

struct requests {
    struct ir_image_request items[MAX_REQUESTS];
    uint32_t count;
};

static bool record(void *context, struct ir_image_request *request, struct error *error)
{
    struct requests *requests = context;
    (void)error;
    if (request->op != IR_IMAGE_STORE && requests->count < MAX_REQUESTS)
        requests->items[requests->count++] = *request;
    return true;
}

static void run_lowered(void *context, const char *pass, bool progress,
                        const struct compilation *compilation)
{
    struct ir_wave wave;
    struct error error;
    if (!progress || strcmp(pass, "analyze-divergence") != 0)
        return;
    ir_start_compute_wave(compilation->kernel, (uint32_t[3]){0}, (uint32_t[]){1, 1, 1}, 0, &wave);
    CHECK(ir_interpret(ir_interpreter_create(test_arena(), compilation->shader),
                       &(struct ir_environment){context, .image = record}, &wave, 1, &error),
          "%s", error.message);
}

/* `value` is an expression of the sampler `s`, the lane `i` and a direction `p`. */
static const struct requests *requests_of(const char *sampler, const char *value)
{
    const char *text = arena_printf(
        test_arena(),
        "#version 450\nlayout(local_size_x = 64) in; layout(binding = 0) uniform %s s;\n"
        "layout(binding = 1) writeonly uniform image1D result;\n"
        "void main() { int i = int(gl_LocalInvocationIndex); vec3 p = sin(vec3(1.3, 2.9, 4.1) * i + vec3(1, 2, 3));\n"
        "imageStore(result, i, vec4(%s)); }\n",
        sampler, value);
    struct requests *requests = arena_new(test_arena(), struct requests);
    struct shader_source source = harness_text(LANGUAGE_GLSL, STAGE_COMPUTE, text);
    struct compile_options options = {*target_default(), .validate = true,
                                      .observer = {run_lowered, requests}};
    struct error error;
    REQUIRE(compile_shader(test_arena(), &source, &options, NULL, &error), "%s", error.message);
    return requests;
}

static double address(const struct ir_image_request *request, uint32_t dword, uint32_t lane)
{
    return f32_from_bits(request->address[dword][lane]);
}

TEST(cube_gradients_match_finite_differences)
{
    const double step = 1.0 / 1024;
    const struct requests *requests = requests_of(
        "samplerCube",
        "textureGrad(s, p, vec3(1, 2, -3), vec3(0)) + textureLod(s, p + vec3(1, 2, -3) / 1024, 0)"
        " + textureLod(s, p - vec3(1, 2, -3) / 1024, 0)");
    const struct ir_image_request *gradient = requests->items, *ahead = gradient + 1,
                                  *behind = gradient + 2;
    REQUIRE(requests->count == 3, "there are %u requests", requests->count);
    uint32_t faces = 0;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (address(ahead, 2, lane) != address(behind, 2, lane))
            continue;
        faces |= 1u << (uint32_t)address(ahead, 2, lane);
        for (uint32_t axis = 0; axis < 2; axis++) {
            double wanted = (address(ahead, axis, lane) - address(behind, axis, lane)) / (2 * step);
            CHECK(fabs(address(gradient, axis, lane) - wanted) < 0.01 * (1 + fabs(wanted)),
                  "lane %u has %g, not %g", lane, address(gradient, axis, lane), wanted);
        }
    }
    CHECK_EQUAL(faces, 0x3f);
}

/* The order is that of the Vega manual's table of image opcodes with a sampler. */
TEST(operands_come_in_the_hardware_order)
{
    const struct ir_image_request *request =
        requests_of(
            "sampler2DArrayShadow",
            "textureGradOffset(s, vec4(6, 7, 7.6, 1), vec2(2, 3), vec2(4, 5), ivec2(-1, 2))")
            ->items;
    CHECK_EQUAL(request->image.flags,
                IR_IMAGE_OFFSET | IR_IMAGE_COMPARE | IR_IMAGE_GRADIENT | IR_IMAGE_ARRAY);
    CHECK_EQUAL(request->address[0][0], 0x023f);
    for (uint32_t dword = 1; dword <= 8; dword++)
        CHECK_EQUAL(request->address[dword][0], f32_bits((float)dword));
}

TEST(unused_channels_are_not_read)
{
    const struct ir_image_request *request =
        requests_of("sampler2D", "texelFetch(s, ivec2(i), 0).ywyw")->items;
    CHECK_EQUAL(request->image.mask, 0xa);
    CHECK_EQUAL(request->image.flags, 0);
}
