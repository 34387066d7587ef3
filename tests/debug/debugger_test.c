/* Scripted runs of gcnsim debug. */
#include <string.h>

#include "tests/support/test.h"

static const char frame[] = "#version 450\n"
                            "layout(location = 0) out vec4 color;\n"
                            "void main() {\n"
                            "    float x = gl_FragCoord.x * 3.0;\n"
                            "    float y = sqrt(x);\n"
                            "    color = vec4(y, 0, 0, 1);\n"
                            "}\n";

static const char kernel[] =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer numbers { uint n[]; };\n"
    "void main() { n[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x + 1; }\n";

static struct test_output try_script(const char *arguments, const char *script)
{
    test_file("a.frag", frame);
    test_file("a.comp", kernel);
    return test_shell("cd '%s' && gcnsim debug %s --batch -x '%s'", test_path(""), arguments,
                      test_file("my commands", script));
}

static const char *transcript(const char *arguments, const char *script)
{
    struct test_output output = try_script(arguments, script);
    CHECK(output.status == 0, "%s", output.text);
    return output.text;
}

TEST(a_pixel_is_followed_to_a_source_line)
{
    const char *text =
        transcript("a.frag --size 32x32", "pixel 20 9\r\nbreak 5\r\nrun\r\nc\r\nlist\r\n");
    CHECK_CONTAINS(text, "(pixel 20 9)");
    CHECK_CONTAINS(text, "Breakpoint 1, 5\n[fragment wave");
    CHECK_CONTAINS(text, "=> 5          float y = sqrt(x);");
}

TEST(a_breakpoint_without_code_is_pointed_out)
{
    test_file("a.s", "s_nop 0\ns_endpgm\n");
    const char *text = transcript("a.s", "break *4\nbreak *0x40\nrun\nc\n");
    CHECK_CONTAINS(text, "Breakpoint 2, *0x40: never reached");
    CHECK(!strstr(text, "*4: never reached"), "%s", text);
}

TEST(registers_are_stepped_watched_and_printed)
{
    test_file("a.s", "v_mbcnt_lo_u32_b32 v1, -1, 0\nv_cvt_f32_u32 v2, v1\ns_mov_b64 exec, 5\n"
                     "s_load_dword s4, s[0:1], 0\ns_endpgm\n");
    const char *text =
        transcript("a.s", "start\nwatch v2\nc\ndelete\nbreak *0x10\nc\nlane 2\np/f v2\n"
                          "p $exec\np mode\np waits\nsi\n");
    CHECK_CONTAINS(text, "0x00000000 (0) became 0x3f800000 (1)\n[compute wave 0, lane 1,");
    CHECK_CONTAINS(text, "v2 in lane 2 = 2\n   0:    0  (1)    2  (3)");
    CHECK_CONTAINS(text, "$exec = 0x0000000000000005 (2 lanes)");
    CHECK_CONTAINS(text, "f32 rounds to nearest even, denormals flushed");
    CHECK_CONTAINS(text, "vmcnt 0, expcnt 0, lgkmcnt 0");
    CHECK_CONTAINS(text, "memory fault: load from unmapped address 0x0");
}

TEST(a_work_item_and_an_address_are_watched)
{
    const char *text =
        transcript("a.comp --grid 256 --arg out=n.bin:1024",
                   "watch *numbers+520\nrun\nx/1 numbers+520\ndelete 1\nitem 70\nrun\nc\n");
    CHECK_CONTAINS(text, "became 0x00000083");
    CHECK_CONTAINS(text, "[compute wave 2,");
    CHECK_CONTAINS(text, "0x00000083  dirty");
    CHECK_CONTAINS(text, "[compute wave 1, lane 6 (item 70 0 0)");
    CHECK_CONTAINS(text, "Finished:");
}

TEST(one_wave_or_all_are_in_focus)
{
    const char *text = transcript("a.comp --grid 256 --arg out=n.bin:1024",
                                  "wave 3\nrun\np s[0:3]\nwave all\nc\n");
    CHECK_CONTAINS(text, "[compute wave 3,");
    CHECK_CONTAINS(text, "\ns3 = 0x");
    CHECK_CONTAINS(text, "Breakpoints fire in every wave.");
}

TEST(descriptors_are_decoded)
{
    test_file("a.s", "s_mov_b32 s4, 0x1000\ns_mov_b32 s5, 0x100000\ns_mov_b32 s6, 64\n"
                     "s_mov_b32 s7, 0x08077fac\ns_endpgm\n");
    const char *text = transcript("a.s", "start\nsi 4\ndesc s[4:7]\n");
    CHECK_CONTAINS(text, "buffer at 0x1000, MTYPE 1\n  num_records 64, stride 16");
    CHECK_CONTAINS(text, "dfmt 14 (32_32_32_32), nfmt 7 (float), dst_sel xyzw");
}

TEST(a_mistake_ends_a_script_with_its_line)
{
    struct test_output output =
        try_script("a.frag --size 8x8", "# a comment\nstart\n\nprint v999\nhelp\n");
    CHECK_EQUAL(output.status, 2);
    CHECK_CONTAINS(output.text, "my commands:4: 'v999' is not a register");
    CHECK_CONTAINS(try_script("a.frag", "print v0").text, "no wave is stopped");
    CHECK_CONTAINS(try_script("a.frag", "frobnicate").text, "unknown command");
}

TEST(a_finished_run_lists_its_findings)
{
    test_file("a.s", "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n");
    CHECK_CONTAINS(transcript("a.s", "run\n"), "missing-waitcnt at PC 0x8");
}

TEST(a_stale_line_is_shown_beside_the_fresh_value)
{
    const char *script = test_file("script", "break finding stale-read\nrun\nx/2 cells+2048\n");
    const char *text =
        test_shell("gcnsim debug shaders/bugs/wbinvl1-vol.amber --inject wbinvl1-vol <'%s'", script)
            .text;

    CHECK_CONTAINS(text, "stale-read at PC");
    CHECK_CONTAINS(text, "L2 slice");
    /* The buffer's first contents. */
    CHECK_CONTAINS(text, "0x00000200 0x00000201  STALE  non-volatile");
}
