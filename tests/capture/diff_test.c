/* `diff` on captures whose shaders differ in known ways. */
#include "tests/capture/program.h"

#define DIFF "gcnsim diff a.gcncap b.gcncap"

/* A hash of the kind that shaders use, which makes much of the last bit. */
#define HASH "v_mul_f32 v1, 43758.5, v1\nv_fract_f32 v1, v1"
#define BY_PRODUCT "v_mul_f32 v1, 0.1, v1\n"
#define BY_TWO_PRODUCTS "v_mul_f32 v1, 0.3, v1\nv_mul_f32 v1, 0.33333334, v1\n"

/* The padding moves every address. */
static void capture_kernels(const char *name, uint64_t padding, const char *const bodies[3])
{
    const struct test_program program = program_start(name, NULL);

    program_allocate(&program, padding);
    capture_set_name(program.writer, "kernel k");
    const uint64_t data = program_allocate(&program, 256);
    for (uint32_t i = 0; i < WAVE_LANES; i++)
        program_words(&program, data)[i] = f32_bits(1.1F * (float)(i + 1));
    for (uint32_t i = 0; i < 3 && bodies[i]; i++)
        program_dispatch(&program, data, bodies[i]);
    program_end(&program);
}

#define CAPTURE_BOTH(a, b) \
    (capture_kernels("a.gcncap", 1, a), capture_kernels("b.gcncap", 1 << 20, b))
#define BODIES(...) ((const char *[3]){__VA_ARGS__})

TEST(rounding_is_no_miscompile_however_it_grows)
{
    CAPTURE_BOTH(BODIES(BY_PRODUCT HASH, HASH), BODIES(BY_TWO_PRODUCTS HASH, HASH));
    CHECK(!strstr(expect_status(STATUS_OK, DIFF), "; 0 numbers"), "nothing was rounded");
}

TEST(a_miscompile_is_found_after_rounding)
{
    CAPTURE_BOTH(BODIES(BY_PRODUCT, "v_mul_f32 v1, 0.5, v1 clamp", HASH),
                 BODIES(BY_TWO_PRODUCTS, "v_mul_f32_e64 v1, 0.5, v1", HASH));
    const char *output = expect_status(STATUS_MISMATCH, DIFF " --json r.json");
    CHECK_CONTAINS(output, "46 elements, first at byte 72"); /* 0.055 * 19 is the first above 1 */
    CHECK_CONTAINS(output, "stage            compute");
    CHECK_CONTAINS(output, "at PC 0xc, in lane 18");
    expect_output(STATUS_OK, "cat r.json", "\"first_bad_launch\": 2");
}

TEST(a_small_error_is_no_rounding)
{
    CAPTURE_BOTH(BODIES(BY_PRODUCT), BODIES("v_mul_f32 v1, 0.10001, v1"));
    expect_output(STATUS_MISMATCH, DIFF, "64 elements");
    CAPTURE_BOTH(BODIES("v_add_u32 v1, vcc, 2, v1"), BODIES("v_add_u32 v1, vcc, 3, v1"));
    expect_output(STATUS_MISMATCH, DIFF, "v_add_u32_e32 v1, vcc, 3, v1");
}

TEST(a_lost_store_a_finding_a_fault_and_a_missing_launch)
{
    CAPTURE_BOTH(BODIES(BY_PRODUCT), BODIES("s_endpgm"));
    expect_output(STATUS_MISMATCH, DIFF, "64 elements");
    CAPTURE_BOTH(BODIES(HASH, ""), BODIES(HASH, "buffer_load_dword v1, v0, s[0:3], 0 idxen"));
    expect_output(STATUS_MISMATCH, DIFF, "missing-waitcnt");
    CAPTURE_BOTH(BODIES(HASH, ""), BODIES(HASH, "s_mov_b32 s1, 0x40000"));
    expect_output(STATUS_MISMATCH, DIFF, "memory fault");
    expect_output(STATUS_FAULT, "gcnsim diff b.gcncap a.gcncap", "b.gcncap: ");
    CAPTURE_BOTH(BODIES(HASH, HASH), BODIES(HASH));
    expect_output(STATUS_MISMATCH, DIFF, "b.gcncap has no such launch");
}

static void capture_triangle(const char *name, const char *position, const char *color)
{
    const struct test_program program = program_start(name, NULL);
    const struct surface target = program_target(&program);

    program_triangle(&program, &target, position, color);
    program_end(&program);
}

TEST(the_vertex_stage_is_blamed_for_its_own)
{
    capture_triangle("a.gcncap", "v_mul_f32 v2, 0.9, v2", "v_add_f32 v5, 0.1, v1");
    capture_triangle("b.gcncap", "v_mul_f32 v2, 0.9, v2", "v_sub_f32 v5, 0.1, v1");
    const char *output = expect_status(STATUS_MISMATCH, DIFF);
    CHECK_CONTAINS(output, "stage            vertex");
    CHECK_CONTAINS(output, "v_sub_f32");

    capture_triangle("b.gcncap", "v_mul_f32 v2, 0.8, v2", "v_add_f32 v5, 0.1, v1");
    expect_output(STATUS_MISMATCH, DIFF, "v_mul_f32_e32 v2, 0x3f4ccccd, v2");
}
