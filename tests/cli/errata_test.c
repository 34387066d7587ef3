/* The chips' faults as a user meets them, and our compiler's workarounds. The simulator reports
 * or models each fault, so a scene that lacks the workaround fails. */
#include "tests/cli/expect.h"
#include "util/array.h"

static const char *eval(const char *arguments)
{
    return expect_status(STATUS_OK, arena_printf(test_arena(), "gcnsim eval %s", arguments));
}

TEST(the_list_gives_chips_and_sources)
{
    const char *text = expect_status(STATUS_OK, "gcnsim list errata");

    CHECK_CONTAINS(text, "QUIRK_D16_GATHER_REGISTERS (stoney, gfx9): reported\n");
    CHECK_CONTAINS(text, "reads it\n    Wait states: 4\n    Source: LLVM, checkSMRDHazards");
}

TEST(gfx904_has_the_mixes_of_gfx906_and_no_more)
{
    CHECK_CONTAINS(eval("--gpu gfx904 'v_fma_mix_f32 v1, v0, v0, v0' v0=2.0"), "0x40c00000");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval --gpu gfx904 'v_xnor_b32 v1, v0, v0'", "gfx904");
}

/* 1/3 is 0x3eaaaaaa.aa, the root of 2 is 0x3fb504f3.33, 2^0.25 is 0x3f9837f0.51, log2(3) is
 * 0x3fcae00d.1c, and the sine and cosine of a sixteenth turn are 0x3ec3ef15.35 and 0x3f6c835e.79.
 */
TEST(approx_gives_the_neighbours_of_the_exact_result)
{
    static const struct {
        const char *name, *input;
        uint32_t down, up;
    } rows[] = {
        {"rcp", "3.0", 0x3eaaaaaa, 0x3eaaaaab},        {"rcp", "-3.0", 0xbeaaaaab, 0xbeaaaaaa},
        {"rcp", "4.0", 0x3e800000, 0x3e800000},        {"rcp", "0.0", 0x7f800000, 0x7f800000},
        {"rcp", "0x3f7fffff", 0x3f800001, 0x3f800001}, /* which division depends on */
        {"sqrt", "2.0", 0x3fb504f3, 0x3fb504f4},       {"rsq", "2.0", 0x3f3504f3, 0x3f3504f4},
        {"exp", "0.25", 0x3f9837f0, 0x3f9837f1},       {"exp", "3.0", 0x41000000, 0x41000000},
        {"log", "3.0", 0x3fcae00d, 0x3fcae00e},        {"log", "8.0", 0x40400000, 0x40400000},
        {"sin", "0.0625", 0x3ec3ef15, 0x3ec3ef16},     {"sin", "0.25", 0x3f800000, 0x3f800000},
        {"cos", "0.0625", 0x3f6c835e, 0x3f6c835f},     {"cos", "0.5", 0xbf800000, 0xbf800000},
    };
    for (uint32_t i = 0; i < 2 * COUNT_OF(rows); i++)
        CHECK_CONTAINS(
            eval(arena_printf(test_arena(), "--approx %s 'v_%s_f32 v1, v0' v0=%s",
                              i % 2 ? "up" : "down", rows[i / 2].name, rows[i / 2].input)),
            arena_printf(test_arena(), "0x%08x", i % 2 ? rows[i / 2].up : rows[i / 2].down));
    expect_error(STATUS_BAD_INPUT, "gcnsim eval --approx zero 's_nop 0'", "nearest, down or up");
}

TEST(f64_estimates_have_the_precision_of_a_float)
{
    CHECK_CONTAINS(eval("'v_rcp_f64 v[2:3], v[0:1]' v1=0x40080000"), "0x60000000");
    CHECK_CONTAINS(eval("--approx down 'v_rcp_f64 v[2:3], v[0:1]' v1=0x40080000"), "0x40000000");
}

TEST(the_assembler_has_llvms_rarer_forms)
{
    static const char *const rows[][2] = {
        {"image_store v[0:1], v2, s[0:7] dmask:0x1 tfe", "f0210100 00000002"},
        {"image_atomic_cmpswap v[0:2], v4, s[0:7] dmask:0x3 glc tfe", "f0452300 00000004"},
        {"v_pk_add_u16 v0, v1, v2 neg_lo:[1,1] neg_hi:[1,0]", "d38a4100 78020501"},
        {"s_endpgm 65535", "bf81ffff"},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        test_file("a.s", rows[i][0]);
        const char *text =
            expect_status(STATUS_OK, "gcnsim as a.s --gpu vega10 -o a.o && gcnsim dis a.o");
        CHECK_CONTAINS(text, rows[i][0]);
        CHECK_CONTAINS(text, rows[i][1]);
    }
}

static void expect_scene_passes(const char *scene)
{
    test_file("a.amber", scene);
    expect_status(STATUS_OK, "for chip in $(gcnsim list gpus | awk 'NR > 1 { print $1 }'); do "
                             "gcnsim run a.amber --gpu $chip || exit; done");
}

TEST(compute_code_works_round_the_faults_of_each_chip)
{
    static const char scene[] =
        "#!amber\nSHADER compute c GLSL\n#version 450\n"
        "layout(binding = 0) uniform Table { uvec4 at; uvec4 rows[2]; };\n"
        "layout(binding = 1) buffer Out { uint results[4]; };\n"
        "layout(binding = 2, r8ui) writeonly uniform uimage2D bytes;\n"
        "layout(binding = 3) uniform Unbound { uint nothing; };\n"
        "void main() {\n"
        "    double infinity = packDouble2x32(at.zw);\n"
        "    results[0] = rows[at.x].x + nothing;\n"
        "    results[1] = uint(double(at.y) / infinity == 0.0lf);\n"
        "    results[2] = uint(infinity / double(at.y) == infinity);\n"
        "    imageStore(bytes, ivec2(0), uvec4(7));\n"
        "}\nEND\n"
        "BUFFER table DATA_TYPE uint32 DATA 16777216 3 0 2146435072 1 1 1 1 1 1 1 1 END\n"
        "BUFFER out DATA_TYPE uint32 SIZE 4 FILL 9\n"
        "IMAGE bytes FORMAT R8_UINT DIM_2D WIDTH 4 HEIGHT 4\n"
        "PIPELINE compute p\nATTACH c\n"
        "BIND BUFFER table AS uniform DESCRIPTOR_SET 0 BINDING 0\n"
        "BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 1\n"
        "BIND BUFFER bytes AS storage_image DESCRIPTOR_SET 0 BINDING 2\nEND\n"
        "RUN p 1 1 1\nEXPECT out IDX 0 EQ 0 1 1\n";

    expect_scene_passes(scene);
}

TEST(graphics_code_works_round_the_faults_of_each_chip)
{
    static const char scene[] =
        "#!amber\nSHADER vertex v GLSL\n#version 450\n"
        "layout(location = 0) in vec4 corner;\nlayout(location = 0) out float alpha;\n"
        "void main() { gl_Position = vec4(3 * corner.xy, 0, 1); alpha = corner.w; }\nEND\n"
        "SHADER fragment f GLSL\n#version 450\n"
        "layout(location = 0) in float alpha;\nlayout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(-alpha, 0, 0, 1); gl_SampleMask[0] = 1; }\nEND\n"
        "BUFFER corners FORMAT A2B10G10R10_SNORM_PACK32 DATA 0xc0080601 0xc00805ff 0xc007fc00 END\n"
        "BUFFER frame FORMAT R8G8B8A8_UNORM\n"
        "PIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 4 4\n"
        "VERTEX_DATA corners LOCATION 0\nBIND BUFFER frame AS color LOCATION 0\nEND\n"
        "RUN p DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3\n"
        "EXPECT frame IDX 2 2 SIZE 1 1 EQ_RGBA 255 0 0 255\n";

    expect_scene_passes(scene);
}

TEST(a_pixel_shader_with_scratch_needs_two_user_sgprs_on_gfx9)
{
    test_file("a.ll",
              "define amdgpu_ps void @main(i32 inreg %table) {\n  %a = alloca float, addrspace(5)\n"
              "  store volatile float 1.0, ptr addrspace(5) %a\n"
              "  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 1.0, float 1.0, float 1.0, "
              "float 1.0, i1 true, i1 true)\n  ret void\n}\n");
    expect_output(STATUS_MISMATCH,
                  "gcnsim run a.ll --gpu vega10 --llc 'llc-22 -mtriple=amdgcn--amdpal' --size 4x4",
                  "PIXEL_SCRATCH_OFFSET");
}

/* The reciprocal of 3 is nearest when rounded up, and then 3 times it is not below 1. */
TEST(diff_reports_a_result_that_rests_on_an_approximation)
{
    static const char store[] = "buffer_store_dword v1, off, s[0:3], 0\ns_endpgm\n";

    test_file("exact.s", arena_printf(test_arena(), "v_mov_b32 v1, 1\n%s", store));
    test_file("rough.s", arena_printf(test_arena(),
                                      "v_rcp_f32 v1, 3.0\nv_mul_f32 v1, 3.0, v1\n"
                                      "v_cvt_u32_f32 v1, v1\n%s",
                                      store));
    test_file("s.json", "{\"version\": 1, \"registers\": {\"s[0:3]\": [65536, 0, 4, \"0x27fac\"]},"
                        "\"memory\": [{\"address\": 65536, \"size\": 4}]}");
    CHECK_CONTAINS(expect_status(STATUS_MISMATCH, "gcnsim diff exact.s rough.s --state s.json"),
                   "with --approx down");
    expect_status(STATUS_OK, "gcnsim diff exact.s rough.s --state s.json --approx nearest");
    expect_status(STATUS_OK, "gcnsim diff rough.s rough.s --state s.json");
}
