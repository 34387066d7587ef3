/* Tries the limits of docs/limits.md through the command line, from both sides where the inside is
 * quick to reach. */
#include "tests/support/command.h"
#include "util/array.h"
#include "util/text.h"

static void expect_refusal(enum status status, const char *arguments, const char *clue)
{
    const char *output = expect_status(status, arena_printf(test_arena(), "gcnsim %s", arguments));

    CHECK_CONTAINS(output, clue);
    CHECK(strcspn(output, "\n") + 1 == strlen(output), "not one line: %s", output);
}

static void expect_success(const char *arguments)
{
    expect_status(STATUS_OK, arena_printf(test_arena(), "gcnsim %s", arguments));
}

/* Copies of the text, with $ as the copy's number and @ as the next. */
static const char *repeated(const char *part, uint32_t count)
{
    struct text text = {.arena = test_arena()};

    for (uint32_t i = 0; i < count; i++) {
        for (const char *c = part; *c; c++) {
            if (*c == '$' || *c == '@')
                text_printf(&text, "%u", i + (*c == '@'));
            else
                text_append_bytes(&text, c, 1);
        }
    }
    return text_string(&text);
}

static const char *nested(const char *open, const char *inside, const char *close, uint32_t depth)
{
    return arena_printf(test_arena(), "%s%s%s", repeated(open, depth), inside,
                        repeated(close, depth));
}

static void write_compute(const char *globals, const char *body)
{
    test_file("a.comp",
              arena_printf(test_arena(),
                           "#version 450\n%s\nlayout(binding = 0) buffer B { int a[]; };\n"
                           "void main() { %s }\n",
                           globals, body));
}

static void write_scene(const char *text)
{
    test_file("a.amber", arena_printf(test_arena(), "#!amber\n%s\n", text));
}

TEST(a_file_and_its_code)
{
    expect_status(STATUS_OK, "truncate -s 2049M a.spv && truncate -s 65M a.raw");
    expect_refusal(STATUS_BAD_INPUT, "compile a.spv", "a file is limited to 2 GiB");
    test_file("a.json", "{\"version\": 1}");
    expect_refusal(STATUS_BAD_INPUT, "run a.raw --gpu fiji --state a.json", "64 MiB of code");
}

TEST(frames_images_and_buffers)
{
    test_file("a.frag",
              "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }");
    expect_success("run a.frag --fast --size 16384x1");
    expect_refusal(STATUS_BAD_INPUT, "run a.frag --size 1x16385", "16384");
    expect_refusal(STATUS_BAD_INPUT, "run a.frag --arg out=a.bin:17179869185", "17179869184");

    write_scene("IMAGE i FORMAT R8_UNORM DIM_2D WIDTH 16384 HEIGHT 1");
    expect_success("run a.amber");
    write_scene("IMAGE i FORMAT R8_UNORM DIM_2D WIDTH 16385 HEIGHT 1");
    expect_refusal(STATUS_BAD_INPUT, "run a.amber", "16384");
    write_scene(repeated("BUFFER b$ DATA_TYPE int32 SIZE 200000000 FILL 0\n", 3));
    expect_refusal(STATUS_BAD_INPUT, "run a.amber", "2 GiB");
}

TEST(workgroups_and_grids)
{
    write_compute("layout(local_size_x = 1024) in; shared int s[16384];",
                  "s[a[0]] = 1; a[1] = s[a[2]];");
    expect_success("run a.comp --fast --grid 1024 --arg out=a.bin:16");
    expect_refusal(STATUS_UNSUPPORTED, "compile a.comp --gpu tahiti", "32768");
    expect_refusal(STATUS_BAD_INPUT, "run a.comp --grid 4294967295,4294967295 --arg out=a.bin:16",
                   "2^40 workgroups");
    write_compute("layout(local_size_x = 513, local_size_y = 2) in;", "");
    expect_refusal(STATUS_UNSUPPORTED, "compile a.comp", "1024");
}

TEST(scratch)
{
    write_compute("", "int t[32768]; t[a[0]] = 1; a[1] = t[a[2]];");
    expect_refusal(STATUS_UNSUPPORTED, "run a.comp --grid 1 --arg out=a.bin:16", "131056");
    write_compute("", "int t[32764]; t[a[0]] = 1; a[1] = t[a[2]];");
    expect_success("run a.comp --grid 1 --arg out=a.bin:16");
    write_compute("", "int t[32769]; t[a[0]] = 1; a[1] = t[a[2]];");
    expect_refusal(STATUS_UNSUPPORTED, "compile a.comp", "131072");
}

TEST(steps)
{
    static const char *const runs[] = {"run a.s --gpu fiji --max-steps 1000",
                                       "run a.s --gpu fiji --max-steps 1000 --fast"};
    static const char *const endless[] = {"s_nop 0", "s_barrier", "ds_gws_sema_p gds\ns_waitcnt 0"};

    for (uint32_t run = 0; run < COUNT_OF(runs); run++) {
        test_file("a.s", ".rept 900\ns_nop 0\n.endr\ns_endpgm\n");
        expect_success(runs[run]);
        for (uint32_t i = 0; i < COUNT_OF(endless); i++) {
            test_file("a.s", arena_printf(test_arena(), "top: %s\ns_branch top\n", endless[i]));
            expect_refusal(STATUS_FAULT, runs[run], "step limit of 1000");
        }
    }
}

TEST(nesting_in_shaders)
{
    write_compute("", nested("if (a[0] > $) {", "a[1] = 1;", "}", 64));
    expect_success("compile a.comp");
    write_compute("", nested("if (a[0] > $) {", "a[1] = 1;", "}", 5000));
    expect_refusal(STATUS_UNSUPPORTED, "compile a.comp", "nested too deeply");
}

TEST(a_crash_in_glslang_is_an_error)
{
    write_compute("#extension GL_EXT_buffer_reference_uvec2 : require\n"
                  "#extension GL_EXT_buffer_reference : require\n"
                  "layout(buffer_reference) buffer R { int x; };",
                  "a[0] = R(uvec2(4096, 1)).x;");
    /* Another version of glslang may compile or refuse it. */
    expect_status(STATUS_OK, "gcnsim compile a.comp; test $? -le 3");
}

TEST(a_shader_that_breaks_glslang_costs_only_itself)
{
    const char *start = "#version 450\nlayout(location = 0) out vec4 c;\n";

    test_file("a.frag", arena_printf(test_arena(), "%svoid main() { c = c%s; }", start,
                                     repeated("+c", 20000)));
    test_file("b.frag", arena_printf(test_arena(), "%s#define M0\n%sM60", start,
                                     repeated("#define M@ M$ M$\n", 60)));
    test_file("c.frag", arena_printf(test_arena(), "%svoid main() { c = vec4(1); }", start));
    const char *output =
        expect_status(STATUS_OK, "ulimit -s 512; ! gcnsim test . --update --size 4x4 --threads 2");
    CHECK_CONTAINS(output, "a.frag: glslang or SPIRV-Tools crashed");
    CHECK_CONTAINS(output, "b.frag: glslang or SPIRV-Tools passed their time limit");
    expect_status(STATUS_OK, "test -s c.frag.png");
}

TEST(nesting_in_scenes)
{
    const char *first = "STRUCT s0\nint32 x\nEND\n", *next = "STRUCT s@\ns$ x\nEND\n";

    write_scene(arena_printf(test_arena(), "%s%s", first, repeated(next, 31)));
    expect_success("run a.amber");
    write_scene(arena_printf(test_arena(), "%s%s", first, repeated(next, 33)));
    expect_refusal(STATUS_BAD_INPUT, "run a.amber", "more than 32 deep");
}

TEST(assembly)
{
    const char *command = "as a.s --gpu fiji -o a.bin";

    test_file("a.s", nested(".rept 1\n", "s_endpgm\n", ".endr\n", 60));
    expect_success(command);
    test_file("a.s", ".macro m\nm\n.endm\nm\n");
    expect_refusal(STATUS_BAD_INPUT, command, "64 nested");
    test_file("a.s", arena_printf(test_arena(), ".long %s", nested("(", "1", ")", 190)));
    expect_success(command);
    test_file("a.s", arena_printf(test_arena(), ".long %s", nested("(", "1", ")", 201)));
    expect_refusal(STATUS_BAD_INPUT, command, "nested too deeply");
    test_file("a.s", ".rept 9000000\ns_nop 0\n.endr\n");
    expect_refusal(STATUS_BAD_INPUT, command, "8388608");
    test_file("a.s", ".fill 100000000, 4, 0\n");
    expect_refusal(STATUS_BAD_INPUT, command, "256 MiB");
}
