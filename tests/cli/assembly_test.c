/* gcnsim as and gcnsim dis. */
#include "tests/support/test.h"

static struct test_output in_folder(const char *commands)
{
    return test_shell("cd '%s' && %s", test_path(""), commands);
}

TEST(raw_words_come_back_from_their_listing)
{
    test_file("my code.s", "\xef\xbb\xbftop: v_add_i32 v0, vcc, 70, v1\r\n\ts_branch top\r\n");
    struct test_output output =
        in_folder("gcnsim as --gpu bonaire --raw 'my code.s' -o a.raw && od -An -tx4 a.raw && "
                  "gcnsim dis --gpu bonaire a.raw | tee b.s && "
                  "gcnsim as --gpu bonaire --raw b.s -o b.raw && cmp a.raw b.raw");
    CHECK_EQUAL(output.status, 0);
    CHECK_CONTAINS(output.text, "4a0002ff 00000046 bf82fffd");
    CHECK_CONTAINS(output.text, "v_add_i32_e32 v0, vcc, 0x46, v1");
    CHECK_CONTAINS(output.text, "bf82fffd -> 000000");
}

TEST(a_file_keeps_its_chip_and_can_be_listed_in_part)
{
    test_file("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n"
                     "s_nop 1\nmiddle: v_xnor_b32 v0, v1, v2\ns_endpgm\n");
    struct test_output output = in_folder("gcnsim as a.s -o a.bin && "
                                          "gcnsim dis a.bin --offset 4 --length 4 | tr -s ' '");
    CHECK_STRING(output.text, "// gfx906 (vega20)\n\nmiddle:\n"
                              "\tv_xnor_b32_e32 v0, v1, v2 // 000004: 7a000501\n");
}

TEST(an_error_names_its_line_and_leaves_no_output)
{
    test_file("a.s", "s_nop 0\nbuffer_load_dword v0, off, s[0:3], 0 offset:4096\n");
    struct test_output output = in_folder("gcnsim as a.s -o a.bin");
    CHECK_EQUAL(output.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(output.text, "a.s:2: buffer_load_dword: an offset of 4096 does not fit");
    CHECK_EQUAL(in_folder("test -e a.bin").status, 1);
}

TEST(a_command_stream_is_listed_by_name)
{
    test_file("a.s", ".long 0xc0026900, 0x200, 0x36, 0, 0xc0004600, 0x407, 0xc0012d01, 3, 2\n"
                     ".long 0xc0036900, 0\n");
    struct test_output output =
        in_folder("gcnsim as --raw a.s -o a.pm4 && gcnsim dis a.pm4 --gpu vega10 --length 36");
    CHECK_STRING(output.text, "000000: SET_CONTEXT_REG\n"
                              "    DB_DEPTH_CONTROL = 0x00000036 Z_ENABLE Z_WRITE_ENABLE ZFUNC=3\n"
                              "    DB_EQAA = 0x00000000\n"
                              "000010: EVENT_WRITE\n"
                              "    event = 0x00000407 CS_PARTIAL_FLUSH TYPE=7 INDEX=4\n"
                              "000018: DRAW_INDEX_AUTO (predicated)\n"
                              "    count = 0x00000003\n"
                              "    VGT_DRAW_INITIATOR = 0x00000002 SOURCE_SELECT=2\n");
    output = in_folder("gcnsim dis --pm4 - --gpu vega10 < a.pm4");
    CHECK_EQUAL(output.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(output.text, "at byte 0x24: the SET_CONTEXT_REG packet of 5 dwords runs past");
}
