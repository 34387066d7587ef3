/* gcnsim diff: its statuses, files and JSON. */
#include <unistd.h>

#include "tests/support/command.h"

static const char ramp[] =
    "#version 450\nlayout(location = 0) in vec2 uv;\n"
    "layout(location = 0) out vec4 color;\n"
    "void main() { color = vec4(0.2 * clamp(uv.x * 3.0 + uv.y, 0.0, 1.0)); }\n";

static const char *expect(enum status status, const char *command)
{
    test_file("ramp.frag", ramp);
    return expect_status(status, command);
}

static bool exists(const char *name)
{
    return access(test_path(name), F_OK) == 0;
}

TEST(a_clean_shader_leaves_no_files)
{
    CHECK_CONTAINS(expect(STATUS_OK, "gcnsim diff ramp.frag --json r.json"), "no difference");
    CHECK_CONTAINS(expect(STATUS_OK, "cat r.json"), "\"first_bad_pass\": null");
    CHECK(!exists("ramp-actual.png"), "a picture was saved");
}

TEST(a_miscompile_is_named_and_shown)
{
    const char *text =
        expect(STATUS_MISMATCH, "gcnsim diff ramp.frag --inject lost-clamp -o 'a b' --json r.json");
    CHECK_CONTAINS(text, "first bad pass   mac-to-mad");
    CHECK_CONTAINS(text, "reference      (51, 51, 51, 51)");
    CHECK_CONTAINS(expect(STATUS_OK, "cat r.json"), "\"first_bad_pass\": \"mac-to-mad\"");
    CHECK_CONTAINS(expect(STATUS_OK, "cat 'a b/ramp-before.ir'"), "v_mac_f32");
    CHECK(exists("a b/ramp-reference.png") && exists("a b/ramp-actual.png") &&
              exists("a b/ramp-difference.png"),
          "a picture is missing");
}

TEST(a_lone_compute_shader_takes_arguments)
{
    test_file("fill.comp", "#version 450\nlayout(local_size_x = 8) in;\n"
                           "layout(binding = 0) buffer Out { float x[]; } sums;\n"
                           "void main() { uint i = gl_GlobalInvocationID.x;\n"
                           "sums.x[i] = clamp(float(i) * 0.75 + 0.5, 0.0, 1.0); }\n");
    const char *text = expect(
        STATUS_MISMATCH, "gcnsim diff fill.comp --grid 8 --arg out=x.bin:32 --inject lost-clamp");
    CHECK_CONTAINS(text, "7 elements, first at byte 4 of sums");
    CHECK_CONTAINS(text, "actual         1.25 (0x3fa00000)");
}

TEST(two_binaries_are_compared)
{
    expect(STATUS_OK,
           "gcnsim compile ramp.frag -O0 -o plain.bin && gcnsim compile ramp.frag -o good.bin &&"
           "gcnsim compile ramp.frag --inject lost-clamp -o bad.bin");
    expect(STATUS_OK, "gcnsim diff plain.bin good.bin --size 32x16");
    CHECK_CONTAINS(expect(STATUS_MISMATCH, "gcnsim diff plain.bin bad.bin --size 32x16 --bisect"),
                   "wrong");
    expect(STATUS_OK,
           "gcnsim diff plain.bin bad.bin --size 32x16 --ulps 160"); /* 0.8 and 0.2, of 255 */
    CHECK_CONTAINS(expect(STATUS_BAD_INPUT, "gcnsim diff good.bin"), "no passes");
}

TEST(two_chips_are_compared)
{
    expect(STATUS_OK, "gcnsim diff ramp.frag --gpu tahiti --gpu vega10 --size 32x16");
    struct test_output output =
        test_shell("gcnsim diff shaders/bugs/soffset-clamp.amber --inject soffset-clamp "
                   "--gpu vega10 --gpu tahiti -o '%s'",
                   test_path("out"));
    CHECK_EQUAL(output.status, STATUS_MISMATCH);
}

TEST(bisect_skips_what_cannot_be_tested)
{
    expect(STATUS_BAD_INPUT, "gcnsim diff ramp.frag missing.bin");
    expect(125, "gcnsim diff ramp.frag missing.bin --bisect");
}

TEST(a_shader_that_hangs_as_written_is_a_fault)
{
    test_file("hang.frag", "#version 450\nlayout(location = 0) out vec4 color;\n"
                           "void main() { while (gl_FragCoord.x > 0.0) color += 1.0; }\n");
    CHECK_CONTAINS(expect(STATUS_FAULT, "gcnsim diff hang.frag --max-steps 9999"),
                   "before any pass");
}
