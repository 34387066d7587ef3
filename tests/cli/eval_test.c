/* gcnsim eval: how values go in and registers come out. */
#include "tests/cli/expect.h"

static const char *eval(const char *operands)
{
    return expect_status(STATUS_OK, arena_printf(test_arena(), "gcnsim eval %s", operands));
}

TEST(vectors_show_every_lane)
{
    const char *text = eval("'v_lshlrev_b32 v2, v1, v0' v0=lane v1=0,4");

    CHECK_CONTAINS(text, "v2 = 0x00000000 0x00000010 0x00000002 0x00000030 ");
    CHECK_CONTAINS(text, " 0x0000003e 0x000003f0\n");
}

TEST(only_written_registers_are_shown)
{
    CHECK_STRING(eval("'s_mov_b32 s1, s0' s0=5 s1=5 s2=6"), "s1 = 0x00000005\n");
    CHECK_STRING(eval("'v_cmp_gt_u32 vcc, 8, v0; s_bcnt1_i32_b64 s0, vcc' v0=lane exec=0xf0f"),
                 "s0 = 0x00000004\nvcc = 0x000000000000000f\nscc = 1\n");
    CHECK_STRING(eval("'s_movreld_b32 s0, 9' m0=3 | grep s3"), "s3 = 0x00000009\n");
}

TEST(values_take_their_registers_width)
{
    CHECK_STRING(eval("'s_mov_b64 vcc, s[0:1]' s0=0x1e3 s1=1e3"), "vcc = 0x447a0000000001e3\n");
    CHECK_STRING(eval("'s_mov_b64 s[2:3], s[0:1]' 's[0:1]=-2.0'"),
                 "s2 = 0x00000000\ns3 = 0xc0000000\n");
    CHECK_STRING(eval("'s_mov_b64 vcc, s[0:1]' 's[0:1]=-1,1.5h'"), "vcc = 0x00003e00ffffffff\n");
    CHECK_CONTAINS(eval("'v_cvt_f32_f64 v2, v[0:1]' 'v[0:1]=0.1,-inf'"), "0x3dcccccd 0xff800000");
}

/* 0x100 is a denormal, and doubling it gives 0x200 where denormals are kept. */
TEST(mode_starts_as_in_graphics)
{
    CHECK_STRING(eval("'s_getreg_b32 s0, hwreg(HW_REG_MODE)'"), "s0 = 0x000001c0\n");
    CHECK_STRING(eval("--env hsa 's_getreg_b32 s0, hwreg(HW_REG_MODE)'"), "s0 = 0x000003c0\n");
    CHECK_CONTAINS(eval("'v_add_f32 v1, v0, v0' v0=0x100"), "v1 = 0x00000000");
    CHECK_CONTAINS(eval("'v_add_f32 v1, v0, v0' v0=0x100 mode=0x1f0"), "v1 = 0x00000200");
}

/* llvm-mc's words for v_rcp_f32 v1, v0, whose opcode moved in gfx8. */
TEST(words_are_decoded_for_the_chip)
{
    CHECK_CONTAINS(eval("--gpu bonaire 7e025500 v0=4.0"), "v1 = 0x3e800000");
    eval("'0x7E024500, 0xbf800000' v0=4.0 --json out.json");
    CHECK_STRING(json_at("out.json", "registers.v1.63"), "\"0x3e800000\"");
}

TEST(mistakes)
{
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 'v_frob v0'", "v_frob");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 's_nop 0' v256=1", "'v256' is not a register");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 's_nop 0' v0", "REGISTER=VALUE");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 's_nop 0' s0=0x100000000", "32 bits");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 's_nop 0' s0=lane", "s0: 'lane'");
    expect_error(STATUS_BAD_INPUT, "gcnsim eval 's_nop 0' 's[0:3]=1,2'", "2 values for 4");
}
