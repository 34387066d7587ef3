/* Two programs: what wave order, known findings and --ulps may excuse, and what they may not. */
#include "tests/support/command.h"

/* Compares two kernels that have the same parameter. */
static const char *compare(enum status status, const char *parameter, const char *first,
                           const char *second, const char *options)
{
    static const char form[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                               "typedef float opaque;\nkernel void k(global %s *out) {\n"
                               "uint i = get_global_id(0), l = get_local_id(0);\n%s\n}\n";

    test_file("a.cl", arena_printf(test_arena(), form, parameter, first));
    test_file("b.cl", arena_printf(test_arena(), form, parameter, second));
    return expect_status(status, arena_printf(test_arena(), "gcnsim diff a.cl b.cl %s", options));
}

#define WAVES "--grid 1024 --group 64 --arg out=o.bin:4200"
#define TICKET "out[1 + i] = atomic_inc(out);"
#define DELAY "for (uint n = i; n < 1024; n += 64) __builtin_amdgcn_s_sleep(20);"

TEST(wave_order_excuses_only_what_it_decides_in_the_reference)
{
    CHECK_CONTAINS(compare(STATUS_OK, "uint", TICKET, DELAY TICKET, WAVES), "wave order");
    CHECK_CONTAINS(compare(STATUS_MISMATCH, "uint", TICKET "if (!l) atomic_sub(out + 1040, 3);",
                           TICKET "if (!l) out[1040] -= 3;", WAVES),
                   "1 element, first at byte 4160");
}

TEST(any_wave_may_be_the_first)
{
    compare(STATUS_OK, "uint", "if (!l) out[1 + i] = !atomic_inc(out);",
            "if (i != 320) for (int n = 0; n < 20; n++) __builtin_amdgcn_s_sleep(20);"
            "if (!l) out[1 + i] = !atomic_inc(out);",
            WAVES);
}

#define RACE \
    "local uint last, cells[128];\n*(volatile local uint *)&last = l;\ncells[l] = 3 * l + 1;\n"
#define GROUP "--grid 128 --group 128 --arg out=o.bin:512"

TEST(a_known_race_does_not_hide_another)
{
    compare(STATUS_OK, "uint", RACE "barrier(CLK_LOCAL_MEM_FENCE); out[i] = cells[l % 64];",
            "out[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE);" RACE
            "barrier(CLK_LOCAL_MEM_FENCE); out[i] = cells[l % 64];",
            GROUP);
    /* The values are right, so only the finding can tell. */
    CHECK_CONTAINS(compare(STATUS_MISMATCH, "uint",
                           RACE "barrier(CLK_LOCAL_MEM_FENCE); out[i] = cells[l % 64] >> 20;",
                           RACE "out[i] = cells[l % 64] >> 20;", GROUP),
                   "a checker has a new finding");
}

#define ONE "--grid 1 --ulps 2 --arg out=o.bin:8"

TEST(ulps_are_those_of_the_elements_own_type)
{
    compare(STATUS_MISMATCH, "int", "*out = 40;", "*out = 41;", ONE);
    compare(STATUS_MISMATCH, "uint", "*out = 0x7fc00000;", "*out = 0xffc00000;", ONE);
    compare(STATUS_OK, "float2", "*out = 2.0f;", "*out = 0x1.fffffep0f;", ONE);
    compare(STATUS_OK, "double", "*out = 2.0;", "*out = 0x1.fffffffffffffp0;", ONE);
    compare(STATUS_OK, "half", "out[1] = 2.0h;", "out[1] = 0x1.004p1h;", ONE);
    compare(STATUS_OK, "float", "*out = as_float(0x7fc00000);", "*out = as_float(0xffc00001);",
            ONE);
    compare(STATUS_MISMATCH, "float", "*out = INFINITY;", "*out = as_float(0x7f800001);", ONE);
}

TEST(a_buffer_of_unknown_type_is_compared_exactly)
{
    static const char first[] = "*out = 2.0f;", second[] = "*out = 0x1.000002p1f;";
    const char *text = compare(STATUS_MISMATCH, "opaque", first, second, ONE);

    CHECK_CONTAINS(text, "or 2 as a float");
    CHECK_CONTAINS(text, "out:f32=");
    compare(STATUS_OK, "opaque", first, second, "--grid 1 --ulps 2 --arg out:f32=o.bin:8");
    compare(STATUS_MISMATCH, "float", first, second, "--grid 1 --ulps 2 --arg out:u32=o.bin:8");
    CHECK_CONTAINS(expect_status(STATUS_BAD_INPUT, "gcnsim run a.cl --arg out:f64=o.bin:12"),
                   "whole number of f64");
    CHECK_CONTAINS(expect_status(STATUS_BAD_INPUT, "gcnsim run a.cl --arg out:real=o.bin:8"),
                   "'real' is not a type");
}

TEST(what_a_kernel_prints_is_compared)
{
    CHECK_CONTAINS(
        compare(STATUS_MISMATCH, "int", "printf(\"%u\\n\", i);", "printf(\"%u\\n\", i + 7);", ONE),
        "of printf");
}

static void compare_blocks(enum status status, const char *change)
{
    static const char form[] = "#version 450\nlayout(local_size_x = 1) in;\n"
                               "layout(binding = 0) buffer B { float f; int n; vec3 v[]; };\n"
                               "void main() { f = 1.0; n = 5; v[1] = vec3(2); %s }\n";

    test_file("a.comp", arena_printf(test_arena(), form, ""));
    test_file("b.comp", arena_printf(test_arena(), form, change));
    expect_status(status, "gcnsim diff a.comp b.comp --grid 1 --ulps 1 --arg out=o.bin:56");
}

TEST(a_shaders_block_gives_each_member_its_type)
{
    compare_blocks(STATUS_OK, "f = 1.0000001; v[1].z = 2.0000002;");
    compare_blocks(STATUS_MISMATCH, "n = 6;");
    compare_blocks(STATUS_MISMATCH, "v[2].y = 1.0;"); /* in an element that is cut short */
}
