/* Lines, functions and variables from clang -g. */
#include "tests/cli/expect.h"
#include "util/array.h"

static const char source[] = "kernel void ramp(global float *out, float step) {\n"
                             "  int id = __builtin_amdgcn_workitem_id_x();\n"
                             "  float value = id * step;\n"
                             "  out[id] = value;\n"
                             "}\n";

#define ARGUMENTS " --grid 64 --arg 'data:f32=0*64' --arg f32=0.5"

TEST(the_debugger_stops_at_lines_and_functions_and_shows_variables)
{
    static const char *const builds[] = {"clang-19 -O0", "clang-19 -O0 -c", "clang-15 -O0 -c"};

    test_file("a.cl", source);
    test_file("script", "break ramp\nbreak 4\nrun\ncontinue\nlane 7\nprint value\ninfo locals\n");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *text = expect_status(
            STATUS_OK,
            arena_printf(test_arena(),
                         "%s -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -g a.cl -o a.o && "
                         "gcnsim debug a.o --batch -x script" ARGUMENTS,
                         builds[i]));
        CHECK_CONTAINS(text, "a.cl:2 in ramp");
        CHECK_CONTAINS(text, "out[id] = value;");
        CHECK_CONTAINS(text, "value in lane 7 = 3.5\n");
        CHECK_CONTAINS(text, "id in lane 7 = 7\n");
    }
    expect_output(STATUS_OK, "gcnsim debug a.cl --batch -x script" ARGUMENTS, "id in lane 7 = 7\n");
    expect_output(STATUS_BAD_INPUT,
                  "clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib a.cl -o a.o && "
                  "echo break 4 | gcnsim debug a.o" ARGUMENTS,
                  "no line table");
}

TEST(findings_faults_and_profiles_give_the_line)
{
    test_file("a.cl", source);
    expect_output(STATUS_FAULT, "gcnsim run a.cl --grid 64 --arg data:f32=0 --arg f32=1",
                  "a.cl:4 in ramp");
    expect_output(STATUS_OK, "gcnsim run a.cl --profile" ARGUMENTS, "lines are those of a.cl");
    test_file("race.h", "void put(volatile local int *cell, int value) {\n  *cell = value;\n}\n");
    test_file("race.cl",
              "#include \"race.h\"\nkernel void race(global int *out) {\n  local int cell;\n"
              "  put(&cell, get_local_id(0));\n}\n");
    expect_output(STATUS_MISMATCH,
                  "gcnsim run race.cl --grid 128 --group 128 --arg data:i32=0 --json r.json",
                  "race.h:2 in put");
    CHECK_CONTAINS(json_at("r.json", "findings.0.source"), "race.h:2 in put");
}
