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
