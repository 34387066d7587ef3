/* The public API, through the shared library. */
#include <gcnsim.h>
#include <string.h>

#include "tests/support/test.h"

static gcnsim_gpu *make_gpu(const char *options)
{
    gcnsim_error error;
    gcnsim_gpu *gpu = gcnsim_gpu_create(options, &error);
    REQUIRE(gpu, "%s", error.message);
    return gpu;
}

static gcnsim_program *make_program(gcnsim_gpu *gpu, const char *name, const char *source)
{
    gcnsim_error error;
    gcnsim_program *program = gcnsim_program_create(gpu, name, source, strlen(source), &error);
    REQUIRE(program, "%s", error.message);
    return program;
}

static void expect_scaling(const char *name, const char *source)
{
    gcnsim_gpu *gpu = make_gpu("--gpu vega10");
    gcnsim_program *program = make_program(gpu, name, source);
    uint32_t numbers[128], factor = 3;
    const gcnsim_argument arguments[] = {{GCNSIM_BUFFER, numbers, sizeof numbers},
                                         {GCNSIM_VALUE, &factor, sizeof factor}};
    gcnsim_error error = {0};

    for (uint32_t i = 0; i < 128; i++)
        numbers[i] = i;
    for (uint32_t run = 0; run < 2; run++)
        CHECK(gcnsim_launch(program, NULL, (uint32_t[]){128, 1, 1}, (uint32_t[]){64, 1, 1},
                            arguments, 2, &error),
              "%s", error.message);
    for (uint32_t i = 0; i < 128; i++)
        CHECK_EQUAL(numbers[i], 9 * i);
    CHECK_EQUAL(gcnsim_gpu_count(gpu, GCNSIM_WAVES), 4);
    CHECK_EQUAL(gcnsim_gpu_count(gpu, GCNSIM_FINDINGS), 0);
    CU_ASSERT(gcnsim_gpu_count(gpu, GCNSIM_CYCLES) > 0 &&
              gcnsim_gpu_count(gpu, GCNSIM_L2_MISSES) > 0);
    CHECK_CONTAINS(gcnsim_program_disassemble(program), "s_endpgm");
    CU_ASSERT_FALSE(gcnsim_draw(program, 1, 1, 0, (uint8_t[4]){0}, &error));
    CHECK_CONTAINS(error.message, "no fragment shader");
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
}

TEST(shaders_and_kernels_launch_alike)
{
    expect_scaling("scale.comp", "#version 450\nlayout(local_size_x = 64) in;\n"
                                 "layout(binding = 0) buffer B { uint n[]; };\n"
                                 "layout(push_constant) uniform P { uint factor; };\n"
                                 "void main() { n[gl_GlobalInvocationID.x] *= factor; }\n");
    expect_scaling("scale.cl", "kernel void scale(global uint *n, uint factor)\n"
                               "{ n[get_global_id(0)] *= factor; }\n");
}

TEST(a_draw_gives_pixels_and_findings)
{
    gcnsim_gpu *gpu = make_gpu("--inject missing-waitcnt");
    gcnsim_program *program = make_program(
        gpu, "a.frag",
        "#version 450\nlayout(location = 0) out vec4 color;\n"
        "layout(binding = 0) buffer B { float n[]; };\n"
        "void main() { int x = int(gl_FragCoord.x); color = vec4(n[x], x, 0.2, 1); }\n");
    uint8_t pixels[8];
    gcnsim_finding finding;

    CU_ASSERT_TRUE(gcnsim_draw(program, 2, 1, 0, pixels, NULL));
    CU_ASSERT(pixels[1] == 0 && pixels[5] == 255 && pixels[6] == 51);
    REQUIRE(gcnsim_gpu_finding(gpu, 0, &finding), "no finding");
    CHECK_STRING(finding.kind, "missing-waitcnt");
    CU_ASSERT_FALSE(
        gcnsim_gpu_finding(gpu, (uint32_t)gcnsim_gpu_count(gpu, GCNSIM_FINDINGS), &finding));
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
}

TEST(a_wave_steps_over_mapped_memory_until_it_faults)
{
    gcnsim_gpu *gpu = make_gpu("--gpu hawaii --fast");
    uint32_t *memory = gcnsim_gpu_map(gpu, 0x4000, 256, NULL);
    gcnsim_program *program = make_program(
        gpu, "a.s", "s_load_dword s4, s[0:1], 1\ns_barrier\ns_load_dword s4, s[2:3], 0");
    gcnsim_wave *wave = gcnsim_wave_create(program, NULL);
    gcnsim_error error;

    REQUIRE(memory && wave, "no memory or no wave");
    memory[1] = 77;
    CU_ASSERT_TRUE(gcnsim_wave_set(wave, GCNSIM_S0, 0, 0x4000));
    CU_ASSERT_TRUE(gcnsim_wave_set(wave, GCNSIM_V0 + 255, 63, 5));
    CU_ASSERT_FALSE(gcnsim_wave_set(wave, GCNSIM_V0, 64, 5));
    CU_ASSERT(gcnsim_wave_step(wave, NULL) && gcnsim_wave_step(wave, NULL));
    CHECK_EQUAL(gcnsim_wave_get(wave, GCNSIM_S0 + 4, 0), 77);
    CHECK_EQUAL(gcnsim_wave_get(wave, GCNSIM_V0 + 255, 63), 5);
    CHECK_EQUAL(gcnsim_wave_pc(wave), 8);
    CU_ASSERT_FALSE(gcnsim_wave_step(wave, &error));
    CHECK_EQUAL(error.status, GCNSIM_FAULT);
    CU_ASSERT_TRUE(gcnsim_wave_ended(wave));
    gcnsim_wave_destroy(wave);
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
}

TEST(errors_say_why)
{
    gcnsim_error error;
    CU_ASSERT_PTR_NULL(gcnsim_gpu_create("--gpu navi", &error));
    CHECK_CONTAINS(error.message, "navi");

    gcnsim_gpu *gpu = make_gpu(NULL);
    CU_ASSERT_PTR_NULL(gcnsim_program_create(gpu, "bad.s", "\nv_nope", 7, &error));
    CHECK_CONTAINS(error.message, "bad.s:2");
    CU_ASSERT_PTR_NULL(gcnsim_program_load(gpu, test_path("absent"), NULL));
    gcnsim_gpu_destroy(gpu);
}

TEST(nothing_else_is_exported)
{
    struct test_output others = test_shell(
        "nm -D --defined-only -j \"$(dirname \"$(command -v gcnsim)\")/libgcnsim.so\" | grep -v ^gcnsim_");
    CHECK_STRING(others.text, "");
}

TEST(the_examples_work)
{
    const char *first = test_file("a.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }");
    const char *second =
        test_file("b.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(p.x > 1.0); }");

    CHECK_CONTAINS(test_shell("check_instruction").text, "gfx7 gives 0x01f84210, mine 0x01f84210");
    CHECK_EQUAL(test_shell("compare_binaries %s %s", first, first).status, 0);
    CHECK_CONTAINS(test_shell("compare_binaries %s %s", first, second).text, "90 of 14400");
}

TEST(llvm_ir_is_described_and_called)
{
    static const char ir[] = "define i16 @f(ptr addrspace(1) %p, i16 %x) {\n"
                             "  %y = load i16, ptr addrspace(1) %p\n"
                             "  %r = sub i16 %x, %y\n  ret i16 %r\n}\n";
    gcnsim_error error = {0};
    gcnsim_gpu *gpu = gcnsim_gpu_create("--gpu gfx900", &error);
    int16_t cell = 2, values[] = {10, 1}, returned[2] = {0};
    const gcnsim_argument arguments[] = {{GCNSIM_BUFFER, &cell, sizeof cell},
                                         {GCNSIM_VALUE, values, sizeof values}};

    CHECK(gcnsim_gpu_set_tools(gpu, "llc-19 -O0", NULL, 0, &error), "%s", error.message);
    gcnsim_program *program = gcnsim_program_create(gpu, "f.ll", ir, sizeof ir - 1, &error);
    REQUIRE(program, "%s", error.message);
    CHECK_CONTAINS(gcnsim_program_info(program), "\"returns\": \"i16\"");
    CHECK(gcnsim_call(program, "f", 2, arguments, 2, returned, sizeof returned, &error), "%s",
          error.message);
    CHECK(returned[0] == 8 && returned[1] == -1, "%d %d", returned[0], returned[1]);
    CHECK(!gcnsim_call(program, "f", 2, arguments, 2, returned, 2, &error),
          "too little room is taken");
    CHECK_STRING(
        gcnsim_run(program, "f", NULL, NULL, 0, (const char *[]){"data:i16=3", "i16=5"}, 2, &error),
        "p[0] = 3 (0x0003)\nreturned[0] = 2 (0x0002)\n");
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
}
