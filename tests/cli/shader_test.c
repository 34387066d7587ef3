/* GLSL on the command line: from source to shader.bin to a picture. */
#include "tests/cli/expect.h"

static const char orange[] =
    "#version 450\n"
    "layout(push_constant) uniform Frame { vec2 resolution; float time; };\n"
    "layout(location = 0) out vec4 color;\n"
    "void main() { color = vec4(1, time, 0, 1); }\n";

TEST(a_binary_needs_no_other_argument)
{
    test_file("a.frag", orange);
    expect_status(STATUS_OK, "gcnsim compile a.frag -o shader.bin --gpu polaris10 --json c.json");
    CHECK_STRING(json_at("c.json", "spills"), "0");
    const char *text = expect_status(STATUS_OK, "gcnsim run shader.bin && test -s shader.png");
    CHECK_CONTAINS(text, "polaris10");
    CHECK_CONTAINS(text, "\ncycles ");
    CHECK_CONTAINS(text, "shader.png (640x360)");
}

TEST(size_and_time_reach_the_picture)
{
    test_file("a.frag", orange);
    CHECK_STRING(expect_status(STATUS_OK, "gcnsim run a.frag --fast --size 2x1 --time 0.2 -o a.ppm "
                                          ">/dev/null && tail -c 6 a.ppm | od -An -tx1"),
                 " ff 33 00 ff 33 00\n");
}

TEST(assembly_and_ir_go_to_standard_output)
{
    test_file("a.frag", orange);
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim compile a.frag -S -O0"), "exp mrt0");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim compile a.frag --dump-after all"),
                   "; after mac-to-mad");
}

static const char table[] = "#version 450\n"
                            "layout(location = 0) out vec4 color;\n"
                            "const float red[] = {0.2, 0.4, 0.6, 0.8, 1.0};\n"
                            "void main() {\n"
                            "    color = vec4(red[int(gl_FragCoord.x)], 0, 0, 1);\n"
                            "}\n";

TEST(a_constant_table_survives_the_binary_and_the_assembly)
{
    test_file("a.frag", table);
    expect_status(STATUS_OK, "gcnsim compile a.frag -o a.bin && gcnsim compile a.frag -S -o a.s");
    CHECK_STRING(expect_status(STATUS_OK, "for f in a.frag a.bin a.s; do "
                                          "gcnsim run $f --size 2x1 -o a.ppm >/dev/null && "
                                          "tail -c 6 a.ppm | od -An -tx1; done | uniq -c | xargs"),
                 "3 33 00 00 66 00 00\n");
    expect_status(STATUS_OK, "gcnsim diff a.frag --size 5x1 --thorough");
}

TEST(assembly_and_profile_name_source_lines)
{
    test_file("a.frag", table);
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim compile a.frag -S"), "\n// line 5\n");
    CHECK_STRING(expect_status(STATUS_OK, "gcnsim run a.frag --size 2x1 --profile | "
                                          "awk '/buffer_load_dword/ { print $1 }'"),
                 "5\n");
}

TEST(opt_repeats_a_pass_on_saved_ir)
{
    test_file("a.frag", table);
    expect_status(STATUS_OK, "gcnsim compile a.frag --dump-after analyze-divergence > a.ir && "
                             "gcnsim compile a.frag --dump-after fill-stalls > b.ir");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim opt a.ir --pass select"), "buffer_load_dword");
    expect_status(STATUS_OK, "gcnsim opt b.ir --pass insert-wqm --pass leave-ssa -o c.ir && "
                             "gcnsim compile a.frag --dump-after leave-ssa | sed 1d | cmp - c.ir");
    expect_error(STATUS_BAD_INPUT, "gcnsim opt a.ir --pass shrink", "shrink needs select");
    expect_error(STATUS_BAD_INPUT, "gcnsim opt c.ir --pass combine", "combine cannot run once");
    expect_error(STATUS_BAD_INPUT, "gcnsim opt a.frag", "a.frag:1");
}

TEST(image_sizes_come_from_the_descriptor)
{
    test_file("a.amber",
              "#!amber\nSHADER compute s GLSL\n#version 450\n"
              "layout(binding = 0) uniform texture2D t;\n"
              "layout(binding = 1) uniform sampler p;\n"
              "layout(binding = 2) buffer B { ivec2 size; };\n"
              "void main() { size = textureSize(sampler2D(t, p), 0); }\nEND\n"
              "IMAGE t FORMAT R8G8B8A8_UNORM MIP_LEVELS 4 DIM_2D WIDTH 44 HEIGHT 3\n"
              "SAMPLER p\nBUFFER b DATA_TYPE int32 SIZE 2 FILL 0\n"
              "PIPELINE compute c\nATTACH s\n"
              "BIND BUFFER t AS sampled_image DESCRIPTOR_SET 0 BINDING 0 BASE_MIP_LEVEL 2\n"
              "BIND SAMPLER p DESCRIPTOR_SET 0 BINDING 1\n"
              "BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 2\nEND\n"
              "RUN c 1 1 1\nEXPECT b IDX 0 EQ 11 1\n");
    expect_status(STATUS_OK, "gcnsim run a.amber --profile > p && ! grep resinfo p");
    expect_status(STATUS_OK, "gcnsim run a.amber --profile -O0 > p && grep resinfo p");
}

TEST(a_glsl_error_gives_file_line_and_cause)
{
    test_file("bad.frag", "#version 450\nvoid main() {\n    oops = 1;\n}\n");
    const char *text = expect_status(STATUS_BAD_INPUT, "gcnsim compile bad.frag -o a.bin");
    CHECK_CONTAINS(text, "bad.frag:3");
    CHECK_CONTAINS(text, "oops");
    expect_status(STATUS_OK, "test ! -e a.bin");
}

TEST(flags_win_over_a_scenes_line)
{
    test_file("a.amber", "#!amber\n# gcnsim: --gpu tonga --fast\n");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim run a.amber"), "tonga (gfx802, 32 CUs), fast");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim run a.amber --gpu vega10,cus=56"),
                   "vega10 (gfx900, 56 CUs), fast");
    test_file("a.amber", "#!amber\n# gcnsim: --gpus tonga\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.amber", "a.amber:2: unknown option '--gpus'");
}

/* `run` gives a file's pages back to the host as it fills the buffer, some megabytes at a time. */
TEST(a_large_buffer_arrives_whole)
{
    test_file("a.comp", "#version 450\nlayout(binding = 0) buffer B { int b; };\n"
                        "void main() { atomicAdd(b, 0); }\n");
    test_file("a.s", "s_endpgm\n");
    test_file("a.json", "{\"memory\": [{\"address\": 4096, \"file\": \"in\", \"save\": \"raw\"}]}");
    expect_status(STATUS_OK, "seq 1000000 >in && gcnsim run a.comp --grid 1 --arg inout=in:out && "
                             "gcnsim run a.s --state a.json && cmp in out && cmp in raw");
}
