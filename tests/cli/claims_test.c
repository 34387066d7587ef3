/* No output replaces an input, another output or a golden image; and "-" is a standard stream. */
#include "tests/cli/expect.h"
#include "util/array.h"

#define COPY "gcnsim run copy.comp --grid 1 "

static void make_files(void)
{
    test_file("a.frag", "#version 450\n#include \"red.h\"\nlayout(location = 0) out vec4 color;\n"
                        "void main() { color = RED; }\n");
    test_file("red.h", "#define RED vec4(1, 0, 0, 1)\n");
    test_file("copy.comp",
              "#version 450\nlayout(binding = 0) buffer A { int a; };\n"
              "layout(binding = 1) buffer B { int b; };\nvoid main() { b = a + 1; }\n");
    test_file("a.s", "s_endpgm\n");
    test_file("x.bin", "abc\n");
    test_file("state.json", "{\"memory\": [{\"address\": 4096, \"file\": \"x.bin\", "
                            "\"save\": \"y.bin\"}]}");
    test_file("scene.amber", "#!amber\nSHADER fragment f GLSL FILE a.frag\n"
                             "BUFFER t FORMAT R8G8B8A8_UNORM FILE PNG texture.png\n");
    expect_status(STATUS_OK, "gcnsim test a.frag --size 2x2 --update && cp a.frag.png texture.png");
}

TEST(nothing_that_a_command_needs_is_replaced)
{
    static const struct {
        const char *command, *victim;
    } cases[] = {
        {COPY "--arg in=x.bin --arg out=y.bin:4 --json x.bin", "the input x.bin"},
        {COPY "--arg in=x.bin --arg out=link:4", "the input x.bin"},
        {COPY "--arg in=hard --arg inout=a.s:d/../x.bin", "the input hard"},
        {COPY "--arg in=x.bin --arg out=y.bin:4 --json ./y.bin", "another output"},
        {COPY "--arg in=x.bin --arg out=y.bin:4 --trace dangling", "another output"},
        {"gcnsim run a.s --state state.json --dump-state state.json", "the input state.json"},
        {"gcnsim run a.s --state state.json --json x.bin", "the input x.bin"},
        {"gcnsim eval s_endpgm --state state.json --json y.bin", "another output"},
        {"gcnsim run scene.amber -o texture.png", "the input texture.png"},
        {"gcnsim run scene.amber --json red.h", "the input red.h"},
        {"gcnsim diff scene.amber --json a.frag", "the input a.frag"},
        {"gcnsim compile a.frag -o red.h", "the input red.h"},
        {"gcnsim as - -o a.s <a.s", "the input -"},
        {"gcnsim run a.frag -o a.frag.png", "a golden image"},
        {"gcnsim run a.frag.bin", "a golden image"},
        {"gcnsim run copy.frag", "not marked as gcnsim's"},
        {"gcnsim compile x.frag", "not marked as gcnsim's"},
        {"gcnsim test . --json a.frag.json", "the input ./a.frag.json"},
        {"gcnsim test scene.amber --junit texture.png", "the input texture.png"},
        {"gcnsim test a.frag --html d --json d/index.html", "another output"},
#ifdef HAS_VIEWER
        {"gcnsim view scene.amber --screenshot texture.png", "the input texture.png"},
#endif
    };
    static const char survey[] = "find . -type f | sort | xargs cksum";

    make_files();
    expect_status(STATUS_OK, "mkdir d; ln -s x.bin link; ln x.bin hard; ln -s y.bin dangling; "
                             "cp a.frag x.frag; cp a.frag copy.frag; echo mine >copy.png; "
                             "gcnsim compile a.frag -o a.frag.bin");
    const char *before = expect_status(STATUS_OK, survey);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(STATUS_BAD_INPUT, cases[i].command, cases[i].victim);
    CHECK_STRING(expect_status(STATUS_OK, survey), before);
}

TEST(a_default_output_replaces_our_own)
{
    make_files();
    expect_status(STATUS_OK, "gcnsim compile a.frag && gcnsim compile a.frag && "
                             "gcnsim run a.bin --size 2x2 && gcnsim run a.bin --size 2x2");
    test_file("fuzz-3.amber", "mine\n");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim fuzz --seed 3 --count 1 --save-all; "
                                            "cat fuzz-3.amber fuzz-3-2.amber"),
                   "mine\n#!amber");
}

TEST(a_dash_is_a_standard_stream)
{
    make_files();
    CHECK_STRING(expect_status(STATUS_OK, "cat x.bin | " COPY "--arg in=- --arg out=-:4 2>log"),
                 "bbc\n");
    expect_output(STATUS_OK, "cat log", "cycles");
    expect_output(STATUS_OK, "cat a.s | gcnsim as - -o - | gcnsim dis -", "s_endpgm");
    expect_output(STATUS_OK, "cat a.s | gcnsim dis -", "s_endpgm");
    expect_status(STATUS_OK, "cat a.frag | gcnsim compile - -o - | gcnsim run - --size 2x2 -o - "
                             ">piped.png && gcnsim run a.frag --size 2x2 && cmp a.png piped.png");
    expect_status(STATUS_OK, "cat state.json | gcnsim run a.s --state - --json - >report.json && "
                             "cmp x.bin y.bin && test ! -e ./-");
    CHECK_STRING(json_at("report.json", "waves"), "1");
    expect_error(STATUS_BAD_INPUT, COPY "--arg in=x.bin --arg out=-:4 --json -", "two things");
    expect_error(STATUS_BAD_INPUT, "gcnsim run - --state - <a.s", "two things");
}
