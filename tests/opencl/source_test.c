/* OpenCL C under `gcnsim run`: as source, and as the objects of an older clang. */
#include "tests/support/command.h"
#include "util/array.h"

/* It needs its arguments, both kinds of LDS, scratch memory and the dispatch packet. */
static const char probe[] =
    "kernel void probe(global uchar *out, local uchar *shared, uint step) {\n"
    "    local uchar fixed[4];\n"
    "    volatile uchar own[40];\n"
    "    uint i = __builtin_amdgcn_workitem_id_x();\n"
    "    shared[i] = i * step, fixed[i] = 'a', own[step] = __builtin_amdgcn_workgroup_size_x();\n"
    "    __builtin_amdgcn_s_barrier();\n"
    "    out[i] = fixed[3 - i] + shared[3 - i] + own[step];\n"
    "}\n";

/* LLVM 19 no longer writes these. */
TEST(code_objects_of_versions_2_and_3_are_launched)
{
    static const char *const targets[] = {"gfx700 -mcode-object-version=2",
                                          "gfx900 -mcode-object-version=2",
                                          "gfx803 -mcode-object-version=3"};

    test_file("probe.cl", probe);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        expect_status(
            STATUS_OK,
            arena_printf(
                test_arena(),
                "clang-15 -c -target amdgcn-amd-amdhsa -nogpulib -O2 -mcpu=%s probe.cl && "
                "gcnsim run probe.o --grid 4 --group 4 --arg out=out:4 --arg local=4 --arg u32=2",
                targets[i]));
        CHECK_STRING(expect_status(STATUS_OK, "cat out && rm out"), "kige");
    }
}

TEST(printf_takes_strings_of_every_length)
{
    test_file("say.cl",
              "kernel void say(int n) {\n"
              "    printf(\"%s %c|\", \"four\", n);\n"
              "    printf(\"%s %s %s %s %d|\", \"fives\", \"four\", \"\", \"8 chars!\", n);\n"
              "    printf(\"%s %s %s %.1f|\", \"four\", \"ab\", \"sevens!\", n / 2.0);\n"
              "    printf(\"%s %x|\", \"fives\", 0xd7d7d7d7 + n - 64);\n"
              "    printf(\"%s %d%% %s|\", \"four\", n, \"fives\");\n"
              "}\n");
    expect_output(
        STATUS_OK, "gcnsim run say.cl --grid 1 --arg i32=65",
        "four A|fives four  8 chars! 65|four ab sevens! 32.5|fives d7d7d7d8|four 65% fives|");
}

TEST(printf_takes_many_strings)
{
    test_file("say.cl", "#define SIX \"a\", \"b\", \"four\", \"c\", \"d\", \"more\"\n"
                        "kernel void say(int n) {\n"
                        "    printf(\"%s%s%s%s%s%s%s%s%s%s%s%s %d|\", SIX, SIX, n);\n}\n");
    expect_output(STATUS_OK, "gcnsim run say.cl --grid 1 --arg i32=65",
                  "abfourcdmoreabfourcdmore 65|");
}

TEST(the_first_error_is_given_with_its_file)
{
    test_file("a\"b\\.cl", "\nkernel void k() { oops; again; }\n");
    CHECK_STRING(expect_status(STATUS_BAD_INPUT, "gcnsim run a*.cl"),
                 "gcnsim: a\"b\\.cl:2:19: error: use of undeclared identifier 'oops'\n");
    test_file("lib.cl", "int twice(int x) { return 2 * x; }\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim run lib.cl", "lib.cl has no kernel");
}
