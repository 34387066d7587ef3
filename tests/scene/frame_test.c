/* Lone shaders: GLSL, Shadertoy's form, shader.bin, pixel shaders from llc, and compute. */
#include <math.h>

#include "tests/support/command.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/image.h"

enum { WIDTH = 16, HEIGHT = 8 };

static const char *const processors[] = {"gfx600", "gfx700", "gfx803", "gfx900"};

/* The colour at a 0..1 coordinate, from the top left. */
typedef void painter(double u, double v, double rgb[3]);

static void require_success(struct test_output output)
{
    REQUIRE(output.status == 0, "%s", output.text);
}

static void check_frame(const char *path, painter *paint)
{
    struct error error = {0};
    struct image image;
    const char *png = test_path("frame.png");
    require_success(
        test_shell("gcnsim run '%s' --size %dx%d --time 0.5 -o '%s'", path, WIDTH, HEIGHT, png));
    REQUIRE(image_read_png(test_arena(), png, &image, &error), "%s", error.message);
    REQUIRE(image.width == WIDTH && image.height == HEIGHT, "the frame has another size");
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        uint32_t x = i % WIDTH, y = i / WIDTH;
        double rgb[3];
        paint((x + 0.5) / WIDTH, (y + 0.5) / HEIGHT, rgb);
        for (uint32_t c = 0; c < 3; c++) {
            double wanted = 255 * CLAMP(rgb[c], 0, 1);
            uint8_t actual = image_pixel(&image, x, y)[c];
            REQUIRE(fabs(actual - wanted) < 0.75, "%s: channel %u at %u, %u is %u, not %g", path, c,
                    x, y, actual, wanted);
        }
    }
}

static void check_source_and_binary(const char *text, painter *paint)
{
    const char *source = test_file("a shader.frag", text), *binary = test_path("shader.bin");
    check_frame(source, paint);
    require_success(test_shell("gcnsim compile '%s' -o '%s'", source, binary));
    check_frame(binary, paint);
}

static void paint_gradient(double u, double v, double rgb[3])
{
    rgb[0] = u;
    rgb[1] = v;
    rgb[2] = 0.5 * v;
}

static void paint_upturned_gradient(double u, double v, double rgb[3])
{
    paint_gradient(u, 1 - v, rgb);
}

TEST(a_fragment_shader_gets_resolution_time_and_a_coordinate)
{
    check_source_and_binary(
        "#version 450\n"
        "layout(push_constant) uniform P { vec2 resolution; float time; };\n"
        "layout(location = 0) in vec2 uv;\n"
        "layout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(uv, time * gl_FragCoord.y / resolution.y, 1); }\n",
        paint_gradient);
}

TEST(shadertoys_y_runs_upwards)
{
    check_source_and_binary(
        "// There is no main() here.\n"
        "void mainImage(out vec4 color, in vec2 at) {\n"
        "    vec2 uv = at / iResolution.xy;\n"
        "    float half_way = (iTime + float(iFrame) / 60.0) / 2.0 + iMouse.x;\n"
        "    color.rgb = vec3(uv, half_way * uv.y * dFdy(gl_FragCoord.y));\n"
        "}",
        paint_upturned_gradient);
}

TEST(errors_in_shadertoy_code_have_their_own_line)
{
    const char *path = test_file(
        "toy.frag", "# version 300 es\nvoid mainImage(out vec4 c, vec2 p)\n{ c = oops; }\n");
    struct test_output run = test_shell("gcnsim run '%s' -o '%s'", path, test_path("toy.png"));
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "toy.frag:3:");
}

/* LLVM folds the doubling into omod and the median into clamp. */
static const char *pixel_shader(const char *export)
{
    static const char body[] =
        "define amdgpu_ps void @main(i32 inreg %mask, <2 x float> %ij) #0 {\n"
        "  %i = extractelement <2 x float> %ij, i32 0\n"
        "  %j = extractelement <2 x float> %ij, i32 1\n"
        "  %u1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %mask)\n"
        "  %u = call float @llvm.amdgcn.interp.p2(float %u1, float %j, i32 0, i32 0, i32 %mask)\n"
        "  %v1 = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %mask)\n"
        "  %v = call float @llvm.amdgcn.interp.p2(float %v1, float %j, i32 1, i32 0, i32 %mask)\n"
        "  %product = fmul nsz float %u, %v\n"
        "  %r = fmul nsz float %product, 2.0\n"
        "  %sum = fadd float %u, %v\n"
        "  %limited = call float @llvm.amdgcn.fmed3.f32(float %sum, float 0.0, float 1.0)\n"
        "  %g = fsub float %limited, %v\n";
    static const char end[] =
        "  ret void\n}\n"
        "attributes #0 = { \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\" "
        "\"no-signed-zeros-fp-math\"=\"true\" }\n";

    return arena_printf(test_arena(), "%s%s%s", body, export, end);
}

static void paint_pixel_shader(double u, double v, double rgb[3])
{
    rgb[0] = 2 * u * v;
    rgb[1] = fmin(u + v, 1) - v;
    rgb[2] = v;
}

static void check_llc(const char *ir, const char *system)
{
    const char *object = test_path("ps.o");
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        require_success(test_shell("llc-19 -mtriple=amdgcn-%s -mcpu=%s -filetype=obj '%s' -o '%s'",
                                   system, processors[i], test_file("ps.ll", ir), object));
        check_frame(object, paint_pixel_shader);
    }
}

TEST(llc_pixel_shaders_draw_what_their_ir_defines)
{
    const char *ir = pixel_shader(
        "  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %v, float 1.0, i1 1, i1 1)\n");
    check_llc(ir, "-amdpal");
    check_llc(ir, "mesa-mesa3d");
}

TEST(a_compressed_export_is_taken_for_half_floats)
{
    check_llc(pixel_shader("  %rg = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %r, float %g)\n"
                           "  %ba = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %v, float 1.0)\n"
                           "  call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 15, <2 x half> %rg,"
                           " <2 x half> %ba, i1 1, i1 1)\n"),
              "-amdpal");
}

static const char compute_shader[] =
    "#version 450\n"
    "layout(local_size_x = 2) in;\n"
    "layout(push_constant) uniform P { uint add; uvec2 masks; };\n"
    "layout(set = 1, binding = 0) buffer Target { uint target[]; };\n"
    "layout(set = 0, binding = 4) buffer Source { uint source[]; };\n"
    "void main() { uint i = gl_GlobalInvocationID.x; target[i] = (source[i] + add) ^ masks.y; }\n";

TEST(a_compute_shader_takes_buffers_in_binding_order)
{
    struct error error;
    require_success(test_shell("gcnsim run '%s' --grid 3 --arg 'in=%s' --arg 'out=%s:12' "
                               "--arg u32=1 --arg u32=0,0x2000",
                               test_file("k.comp", compute_shader), test_file("in", "aaaabbbbcccc"),
                               test_path("out")));
    CHECK_STRING(file_read_text(test_arena(), test_path("out"), &error), "bAaacBbbdCcc");
}

TEST(a_compute_shader_that_lacks_arguments_says_which)
{
    struct test_output run = test_shell("gcnsim run '%s'", test_file("k.comp", compute_shader));
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "set 0, binding 4: buffer Source\n  set 1, binding 0: buffer Target");
    CHECK_CONTAINS(run.text, "--grid X[,Y,Z] --arg inout=FILE:OUTFILE");
}

TEST(the_command_to_complete_is_the_users_own_and_is_quoted)
{
    test_file("it's a.comp", compute_shader);
    expect_output(STATUS_BAD_INPUT, "gcnsim diff it*", "gcnsim diff 'it'\\''s a.comp' --grid");
}

TEST(a_value_that_the_shader_does_not_take_is_refused)
{
    test_file("idle.comp", "#version 450\nvoid main() {}\n");
    expect_status(STATUS_OK, "gcnsim run idle.comp --grid 1");
    expect_output(STATUS_BAD_INPUT, "gcnsim run idle.comp --grid 1 --arg i32=1",
                  "takes no arguments");
}

/* A vertex shader comes first, and then the entry points that are given. */
static void write_module(const char *entry_points)
{
    test_file(
        "m.spvasm",
        arena_printf(
            test_arena(),
            "; OpEntryPoint GLCompute\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n"
            "OpEntryPoint Vertex %%vertex \"main\"\n%s"
            "OpExecutionMode %%pixel OriginUpperLeft\n"
            "%%void = OpTypeVoid\n%%type = OpTypeFunction %%void\n"
            "%%vertex = OpFunction %%void None %%type\n%%1 = OpLabel\nOpReturn\nOpFunctionEnd\n"
            "%%pixel = OpFunction %%void None %%type\n%%2 = OpLabel\nOpReturn\nOpFunctionEnd\n",
            entry_points));
}

TEST(a_module_runs_the_entry_point_that_can_run_alone)
{
    write_module("OpEntryPoint Fragment %pixel \"shade\"\n");
    expect_output(STATUS_OK, "gcnsim run m.spvasm --size 4x4", "m.png (4x4)");
    expect_output(STATUS_BAD_INPUT, "gcnsim run m.spvasm --kernel main", "is a vertex shader");

    write_module("OpEntryPoint Fragment %pixel \"one\"\nOpEntryPoint Fragment %pixel \"two\"\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim run m.spvasm", "with --kernel: main, one, two");
    expect_output(STATUS_OK, "gcnsim run m.spvasm --size 4x4 --kernel two", "m.png (4x4)");
}
