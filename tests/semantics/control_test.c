/* Branches, calls, hardware registers, indexing and the other instructions that do more than
 * compute a value. The expected values are worked out from chapters 4, 5, 6 and 12 of the Vega
 * manual. */
#include "tests/semantics/snippet.h"

static void check_branch(struct chip *chip, enum opcode op)
{
    static const uint64_t masks[] = {0, 1, UINT64_C(1) << 63};
    struct rig *rig = chip->rig;

    for (uint32_t round = 0; round < 2 * 3 * 3; round++) {
        uint64_t vcc = masks[round / 2 % 3], exec = masks[round / 6];
        bool scc = round % 2;
        /* No debugger is attached, so the debug conditions are false. */
        bool taken = op == OP_s_branch || op == (scc ? OP_s_cbranch_scc1 : OP_s_cbranch_scc0) ||
                     op == (vcc ? OP_s_cbranch_vccnz : OP_s_cbranch_vccz) ||
                     op == (exec ? OP_s_cbranch_execnz : OP_s_cbranch_execz);

        rig->scc = scc;
        rig_set_sgpr64(rig, SGPR_VCC, vcc);
        rig_set_sgpr64(rig, SGPR_EXEC, exec);
        rig_run(rig, "s_mov_b32 s0, 1; %s 1; s_mov_b32 s0, 0", opcode_info(op)->name);
        CHECK(rig->sgpr[0] == taken, "%s: %s is wrong in round %u", chip->name,
              opcode_info(op)->name, round);
    }
}

TEST(branches)
{
    on_every_opcode("s_branch|s_cbranch_scc?|s_cbranch_*z|s_cbranch_cdbg*", check_branch);
}

TEST(jumps_and_calls)
{
    static const struct snippet snippets[] = {
        {"again: s_add_u32 s0, s0, 3; s_cmp_lt_u32 s0, 10; s_cbranch_scc1 again", 12},
        {"s_mov_b32 s0, 1; s_endpgm; s_mov_b32 s0, 2", 1},
        {"s_mov_b32 s0, 1; s_endpgm_ordered_ps_done; s_mov_b32 s0, 2", 1, 0, GFX9},
        {"s_getpc_b64 s[2:3]; s_nop 0; s_getpc_b64 s[4:5]; s_sub_u32 s0, s4, s2", 8},
        {"s_getpc_b64 s[2:3]; s_add_u32 s2, s2, 12; s_setpc_b64 s[2:3];"
         "s_mov_b32 s0, 1; s_mov_b32 s1, 2",
         0, 2},
        /* The source is read before the return address replaces it. */
        {"s_getpc_b64 s[4:5]; s_mov_b32 s3, s5; s_add_u32 s2, s4, 16; s_swappc_b64 s[2:3], s[2:3];"
         "s_mov_b32 s0, 1; s_sub_u32 s1, s2, s4",
         0, 12},
        {"s_call_b64 s[2:3], callee; s_add_u32 s0, s1, 1; s_endpgm;"
         "callee: s_mov_b32 s1, 6; s_setpc_b64 s[2:3]",
         7, 6, GFX9},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

/* Each path shifts the number of its lanes into s20, so that their order shows. */
static void check_fork(struct chip *chip, enum opcode op)
{
    static const char path[] = "s_bcnt1_i32_b64 s21, exec; s_lshl_b32 s20, s20, 8;"
                               "s_or_b32 s20, s20, s21";
    static const struct {
        uint64_t passing;
        uint32_t order; /* a passing path has bit 7 set */
    } cases[] = {{0xffff, 0x8c}, {0xf000, 0x0c}, {0x00f, 0x8408}, {0x1ff, 0x0389}, {0x03f, 0x8606}};
    struct rig *rig = chip->rig;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_set_sgpr64(rig, SGPR_EXEC, 0xfff);
        rig_set_sgpr64(rig, 10, cases[i].passing);
        rig_run(rig,
                "s_mov_b32 s20, 0; s_getreg_b32 s14, hwreg(HW_REG_MODE, 29, 3);"
                "s_getpc_b64 s[12:13]; s_add_u32 s12, s12, 24; %s;"
                "%s; s_branch join; pass: %s; s_bitset1_b32 s20, 7; join: s_cbranch_join s14",
                op == OP_s_cbranch_i_fork ? "s_cbranch_i_fork s[10:11], pass"
                                          : "s_cbranch_g_fork s[10:11], s[12:13]",
                path, path);
        CHECK_EQUAL(rig->sgpr[20], cases[i].order);
        CHECK_EQUAL(rig->mode >> 29, 0);
    }
}

TEST(fork_and_join)
{
    on_every_opcode("s_cbranch_?_fork", check_fork);
}

TEST(hardware_registers)
{
    static const struct snippet snippets[] = {
        {"s_getreg_b32 s0, hwreg(HW_REG_MODE); s_getreg_b32 s1, hwreg(HW_REG_MODE, 5, 3)", 0x1c0,
         6},
        {"s_mov_b32 s2, 0xf5; s_setreg_b32 hwreg(HW_REG_MODE, 2, 4), s2; s_nop 1;"
         "s_getreg_b32 s0, hwreg(HW_REG_MODE)",
         0x1d4},
        /* The next addition already rounds upwards. */
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; s_nop 1; v_mov_b32 v1, 0x30000000;"
         "v_add_f32 v1, 1.0, v1; v_readfirstlane_b32 s0, v1",
         0x3f800001},
        {"s_cmp_eq_u32 0, 0; s_setprio 2; s_getreg_b32 s0, hwreg(HW_REG_STATUS, 0, 1);"
         "s_getreg_b32 s1, hwreg(HW_REG_STATUS, 3, 2)",
         1, 2},
        {"s_getreg_b32 s0, hwreg(HW_REG_STATUS, 9, 2); s_mov_b64 exec, 0; s_mov_b64 vcc, 1;"
         "s_getreg_b32 s1, hwreg(HW_REG_STATUS, 9, 2)",
         2, 1},
        {"s_setreg_imm32_b32 hwreg(HW_REG_STATUS, 0, 1), 1; s_nop 1; s_cselect_b32 s0, 1, 2", 2},
        {"s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 9), 0x41; s_nop 1;"
         "s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS, 0, 9)",
         0x41},
        {"s_getreg_b32 s0, hwreg(HW_REG_GPR_ALLOC, 8, 6);"
         "s_getreg_b32 s1, hwreg(HW_REG_LDS_ALLOC, 12, 9)",
         256 / 4 - 1, 4096 / 256},
        {"s_setvskip 4, 2; v_mov_b32 v0, 9; ds_read_b32 v0, v0; s_nop 1;"
         "s_getreg_b32 s1, hwreg(HW_REG_MODE, 28, 1); s_setvskip 4, 1; v_readlane_b32 s0, v0, 5",
         5, 1},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

TEST(special_operands)
{
    static const struct snippet snippets[] = {
        {"s_mov_b64 s[0:1], -16", 0xfffffff0, 0xffffffff},
        {"s_mov_b64 s[0:1], -4.0", 0, 0xc0100000},
        {"s_mov_b32 s0, 0.5; s_mov_b32 s1, 64", 0x3f000000, 64},
        {"s_mov_b64 s[0:1], 0x80000001", 0x80000001, 0},
        {"s_ashr_i64 s[0:1], 0x80000010, 4", 0xf8000001, 0xffffffff},
        {"s_mov_b32 s0, 0.15915494; v_mul_f16 v1, 0.15915494, 1.0; v_readfirstlane_b32 s1, v1",
         0x3e22f983, 0x3118, GFX8},
        {"s_mov_b32 s0, vccz; s_mov_b32 s1, execz", 1, 0},
        {"s_mov_b32 vcc_hi, 1; s_mov_b64 exec, 0; s_mov_b32 s0, vccz; s_mov_b32 s1, execz", 0, 1},
        {"s_cmp_eq_u32 0, 0; s_mov_b32 s0, scc; v_mov_b32 v1, scc; v_readlane_b32 s1, v1, 63", 1,
         1},
        {"s_mov_b32 exec_hi, 5; s_and_saveexec_b64 vcc, -2; s_mov_b32 s0, exec_lo;"
         "s_mov_b32 s1, vcc_hi",
         0xfffffffe, 5},
        /* The signs of v_cndmask's sources are those of floats. */
        {"v_mov_b32 v1, -2.0; s_mov_b64 vcc, 2; v_cndmask_b32_e64 v1, -v1, -|v1|, vcc;"
         "v_readlane_b32 s0, v1, 0; v_readlane_b32 s1, v1, 1",
         0x40000000, 0xc0000000},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

TEST(lane_moves)
{
    static const struct snippet snippets[] = {
        {"s_mov_b32 s2, 64 + 37; s_mov_b64 exec, 0; v_readlane_b32 s0, v0, s2", 37},
        {"s_mov_b32 exec_lo, 0; s_mov_b32 exec_hi, 0x30; v_readfirstlane_b32 s0, v0", 36},
        {"v_not_b32 v0, v0; s_mov_b64 exec, 0; v_readfirstlane_b32 s0, v0", 0xffffffff},
        {"s_mov_b64 exec, 0; s_mov_b32 m0, 64 + 40; v_writelane_b32 v0, -3, m0;"
         "v_readlane_b32 s0, v0, 40; v_readlane_b32 s1, v0, 41",
         0xfffffffd, 41},
        {"v_not_b32 v1, v0; s_mov_b64 exec, 8; v_swap_b32 v0, v1;"
         "v_readlane_b32 s0, v0, 3; v_readlane_b32 s1, v1, 3",
         0xfffffffc, 3, GFX9},
        {"v_not_b32 v1, v0; s_mov_b64 exec, 8; v_swap_b32 v0, v1;"
         "v_readlane_b32 s0, v0, 4; v_readlane_b32 s1, v1, 4",
         4, 0xfffffffb, GFX9},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

#define FOUR_VGPRS "v_mov_b32 v1, 1; v_mov_b32 v2, 2; v_mov_b32 v3, 4; v_mov_b32 v4, 8;"

TEST(relative_moves)
{
    static const struct snippet snippets[] = {
        {"s_mov_b32 s17, 9; s_mov_b32 m0, 10; s_nop 0; s_movrels_b32 s0, s7", 9},
        {"s_mov_b32 s7, 9; s_mov_b32 m0, 10; s_nop 0; s_movreld_b32 s1, s7; s_mov_b32 s0, s11", 9},
        {"s_mov_b64 s[16:17], -2; s_mov_b32 m0, 10; s_nop 0; s_movrels_b64 s[0:1], s[6:7]",
         0xfffffffe, 0xffffffff},
        {"s_mov_b32 m0, 10; s_nop 0; s_movreld_b64 s[4:5], -2; s_mov_b64 s[0:1], s[14:15]",
         0xfffffffe, 0xffffffff},
        {FOUR_VGPRS "s_mov_b32 m0, 2; s_mov_b64 exec, 2; v_movrels_b32 v0, v1;"
                    "v_readlane_b32 s0, v0, 1; v_readlane_b32 s1, v0, 2",
         4, 2, .not_on_gfx9 = true},
        {FOUR_VGPRS "s_mov_b32 m0, 2; s_mov_b64 exec, 32; v_movreld_b32 v1, v0;"
                    "v_readlane_b32 s0, v3, 5; v_readlane_b32 s1, v3, 6",
         5, 4, .not_on_gfx9 = true},
        {FOUR_VGPRS "s_mov_b32 m0, 2; v_movrelsd_b32 v1, v2;"
                    "v_readlane_b32 s0, v3, 5; v_readlane_b32 s1, v1, 5",
         8, 1, .not_on_gfx9 = true},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

#define THEN_READ(first, second) \
    "; s_set_gpr_idx_off; v_readfirstlane_b32 s0, " first "; v_readfirstlane_b32 s1, " second

TEST(vgpr_indexing)
{
    static const struct snippet snippets[] = {
        {"s_set_gpr_idx_on 0x312, 5; s_mov_b32 s0, m0; s_getreg_b32 s1, hwreg(HW_REG_MODE, 27, 1)",
         0xffff5f12, 1, GFX8},
        {"s_set_gpr_idx_idx 0x312; s_set_gpr_idx_mode 9; s_mov_b32 s0, m0;"
         "s_getreg_b32 s1, hwreg(HW_REG_MODE, 27, 1)",
         0xffff9f12, 0, GFX8},
        {FOUR_VGPRS "s_set_gpr_idx_on 1, 1; v_mad_u32_u24 v5, v1, v2, v3" THEN_READ("v5", "v6"),
         2 * 2 + 4, 0, GFX8},
        {FOUR_VGPRS "s_set_gpr_idx_on 1, 2; v_mad_u32_u24 v5, v2, v3, v1" THEN_READ("v5", "v6"),
         2 * 8 + 1, 0, GFX8},
        {FOUR_VGPRS "s_set_gpr_idx_on 1, 12; v_mad_u32_u24 v5, v1, v2, v3" THEN_READ("v5", "v6"), 0,
         1 * 2 + 8, GFX8},
        {FOUR_VGPRS
         "s_mov_b32 s2, 32; s_set_gpr_idx_on 2, 3; v_or_b32 v5, s2, v1" THEN_READ("v5", "v6"),
         32 + 4, 0, GFX8},
        {FOUR_VGPRS "s_set_gpr_idx_on 1, 2; v_lshlrev_b32 v5, v1, v3" THEN_READ("v5", "v6"), 8 << 1,
         0, GFX8},
        {FOUR_VGPRS "s_set_gpr_idx_on 2, 1; v_readfirstlane_b32 s0, v1; v_readlane_b32 s1, v2, 0",
         4, 8, GFX8},
        /* v_mac's addend follows the destination's bit, and v_madmk's follows src2's. */
        {"v_mov_b32 v1, 2.0; v_mov_b32 v3, 4.0; s_set_gpr_idx_on 1, 8;"
         "v_mac_f32 v2, v1, v1" THEN_READ("v2", "v3"),
         0, 0x41000000, GFX8},
        {"v_mov_b32 v1, 2.0; v_mov_b32 v3, 4.0; s_set_gpr_idx_on 1, 4;"
         "v_mac_f32 v2, v1, v1" THEN_READ("v2", "v3"),
         0x40800000, 0x40800000, GFX8},
        {"v_mov_b32 v1, 2.0; v_mov_b32 v3, 4.0; s_set_gpr_idx_on 1, 4;"
         "v_madmk_f32 v4, v1, 0x40400000, v2" THEN_READ("v4", "v5"),
         0x41200000, 0, GFX8},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

/* Wave 1 dawdles before it writes, and wave 2 ends without coming to the barrier. */
TEST(barrier)
{
    static const struct snippet snippet = {
        "s_cmp_eq_u32 s100, 2; s_cbranch_scc1 done; s_cmp_eq_u32 s100, 0; s_cbranch_scc1 meet;"
        "s_sleep 9; v_mov_b32 v2, 7; ds_write_b32 v1, v2; s_waitcnt 0;"
        "meet: s_barrier; ds_read_b32 v3, v1; s_waitcnt 0; v_readfirstlane_b32 s0, v3; done:",
        7, .waves = 3};
    check_snippets(&snippet, 1);
}

static void check_harmless(struct chip *chip, enum opcode op)
{
    struct rig *rig = chip->rig;
    uint32_t sgprs[COUNT_OF(rig->sgpr)], vgprs[4][WAVE_LANES], mode = rig->mode;
    const char *operands = op == OP_s_sendmsg                 ? "sendmsg(MSG_INTERRUPT)"
                           : op == OP_s_atc_probe_buffer      ? "1, s[0:3], 0"
                           : op == OP_s_atc_probe             ? "1, s[0:1], 0"
                           : opcode_matches(op, "*_discard*") ? "s[0:1], 0"
                           : opcode_has(op, OPCODE_SIMM)      ? "1"
                                                              : "";

    scramble_bytes(chip, rig->sgpr, 16 * sizeof *rig->sgpr);
    scramble_vgprs(chip, COUNT_OF(vgprs));
    memcpy(sgprs, rig->sgpr, sizeof sgprs);
    memcpy(vgprs, rig->vgpr, sizeof vgprs);
    sgprs[20] = ~sgprs[20];
    rig_run(rig, "%s %s; s_waitcnt 0; v_mov_b32 v3, v3; s_not_b32 s20, s20",
            opcode_name(op, chip->target), operands);
    CHECK(!memcmp(sgprs, rig->sgpr, sizeof sgprs) && mode == rig->mode, "%s: %s changed a register",
          chip->name, opcode_info(op)->name);
    check_vgprs(chip, opcode_info(op)->name, vgprs, COUNT_OF(vgprs));
}

/* What these do to timing and to the caches is tested with the accurate engine. */
TEST(hints_change_no_register)
{
    on_every_opcode("?_nop|ds_nop|v_clrexcp|s_waitcnt|s_sleep|s_wakeup|s_sendmsg|s_??cperflevel|"
                    "s_ttracedata|s_?cache_*|s_atc_probe*|buffer_wbinvl1*",
                    check_harmless);
}

static void check_refused(struct chip *chip, enum opcode op)
{
    const char *operands = op == OP_image_gather4h       ? "v[0:3], v[4:5], s[0:7], s[8:11] dmask:1"
                           : op == OP_s_rfe_b64          ? "s[0:1]"
                           : op == OP_s_rfe_restore_b64  ? "s[0:1], s2"
                           : op == OP_ds_ordered_count   ? "v0, v1 gds"
                           : opcode_has(op, OPCODE_SIMM) ? "1"
                                                         : "";

    check_refusal(chip, op, op == OP_s_trap ? STATUS_FAULT : STATUS_UNSUPPORTED,
                  arena_printf(test_arena(), "%s %s", opcode_info(op)->name, operands));
}

TEST(what_is_not_simulated_is_refused_by_name)
{
    on_every_opcode("s_trap|s_rfe_*|s_sethalt|s_setkill|s_sendmsghalt|s_endpgm_saved|"
                    "ds_ordered_count|image_gather4h",
                    check_refused);
}
