/* Each checker is shown a wrong program and its mended twin. The rules come from the manuals'
 * wait-state and s_waitcnt sections. */
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/check/check.h"
#include "tests/sim/rig.h"

enum { CLEAN = FINDING_KIND_COUNT, DEFINED_SGPRS = 8, DEFINED_VGPRS = 4 };

/* s[0:3] is a buffer and s[4:5] its address; v0 is 4 * lane, v[2:3] an address for each lane. */
static struct rig *make_rig(const char *chip, uint32_t waves)
{
    struct rig *rig = rig_create(chip, RIG_ACCURATE);
    struct buffer_descriptor buffer = {
        .num_records = 1024, .format = {DFMT_32, NFMT_UINT}, .select = SELECT_XYZW};

    rig_memory(rig, 1024, &buffer.address);
    buffer_descriptor_pack(rig->gpu->options.target.gfx, &buffer, rig->sgpr);
    rig_set_sgpr64(rig, 4, buffer.address);
    rig_ramp(rig, 0, 0, 4);
    rig_ramp(rig, 2, (uint32_t)buffer.address, 4);
    rig_ramp(rig, 3, (uint32_t)(buffer.address >> 32), 0);
    rig->waves = waves;
    return rig;
}

/* Expects no finding, or only findings of one kind, the first of which mentions `clue`. */
static void expect_in(struct rig *rig, const char *code, uint32_t kind, const char *clue)
{
    rig_run(rig, "%s", code);
    const uint32_t count = gpu_finding_count(rig->gpu);

    CHECK(count > 0 || kind == CLEAN, "no finding in: %s", code);
    for (uint32_t i = 0; i < count; i++)
        CHECK(gpu_finding(rig->gpu, i)->kind == kind, "\"%s\" in: %s",
              gpu_finding(rig->gpu, i)->message, code);
    if (count && clue)
        CHECK_CONTAINS(gpu_finding(rig->gpu, 0)->message, clue);
    rig_destroy(rig);
}

/* Runs before + after, which is wrong, and before + cure + after, which is right. */
static void expect_cure(const char *chip, uint32_t waves, const char *before, const char *cure,
                        const char *after, enum finding_kind kind, const char *clue)
{
    expect_in(make_rig(chip, waves), arena_printf(test_arena(), "%s\n%s", before, after), kind,
              clue);
    expect_in(make_rig(chip, waves), arena_printf(test_arena(), "%s\n%s\n%s", before, cure, after),
              CLEAN, NULL);
}

static void expect_wait(const char *chip, const char *before, const char *cure, const char *after,
                        const char *clue)
{
    expect_cure(chip, 1, before, cure, after, FINDING_MISSING_WAITCNT, clue);
}

#define LOAD(reg) "buffer_load_dword " reg ", v0, s[0:3], 0 offen\n"

TEST(loads_need_their_wait)
{
    expect_wait("fiji", LOAD("v4"), "s_waitcnt vmcnt(0)", "v_mov_b32 v5, v4", "v4 is read");
    expect_wait("fiji", LOAD("v4"), "s_waitcnt vmcnt(0)", "v_mov_b32 v4, 0", "v4 is written");
    expect_wait("vega10", LOAD("v4") LOAD("v5") LOAD("v6") "s_waitcnt vmcnt(2)",
                "s_waitcnt vmcnt(1)", "v_mov_b32 v7, v5", "vmcnt(1)");
    expect_wait("hawaii", "ds_read_b32 v4, v0; ds_read_b32 v5, v0", "s_waitcnt lgkmcnt(1)",
                "v_mov_b32 v7, v4", "lgkmcnt(1)");
    expect_in(make_rig("fiji", 1), LOAD("v4") LOAD("v4"), CLEAN, NULL);
}

#define LOW_LANES "s_mov_b64 exec, 15\n"
#define OTHER_LANES "s_not_b64 exec, exec\n"
#define ALL_LANES "s_mov_b64 exec, -1\n"

/* ACO waits along the logical control flow, so the other side of a branch needs no wait. */
TEST(a_load_holds_only_its_own_lanes)
{
    static const char sides[] = LOW_LANES "ds_read_b32 v4, v0\n" OTHER_LANES "v_mov_b32 v4, 0\n";
    static const char two_loads[] =
        LOW_LANES "ds_read_b32 v4, v0\n" OTHER_LANES LOAD("v4") "s_waitcnt vmcnt(0)\n";

    expect_wait("fiji", sides, "s_waitcnt lgkmcnt(0)", ALL_LANES "v_mov_b32 v5, v4", "v4 is read");
    expect_wait("fiji", sides, "s_waitcnt lgkmcnt(0)", "v_readlane_b32 s8, v4, 0", "v4 is read");
    expect_wait("fiji", two_loads, "s_waitcnt lgkmcnt(0)", ALL_LANES "v_mov_b32 v5, v4", "ds_read");
    expect_in(make_rig("fiji", 1), arena_printf(test_arena(), "%sv_mov_b32 v5, v4", two_loads),
              CLEAN, NULL);
}

TEST(time_does_not_replace_a_wait)
{
    expect_wait("fiji", LOAD("v4") "s_sleep 127", "s_waitcnt vmcnt(0)", "v_mov_b32 v5, v4",
                "vmcnt");
}

/* A jump that the code does not show, to the third instruction after JUMP_TARGET. */
#define JUMP_TARGET "s_getpc_b64 s[8:9]; s_add_u32 s8, s8, 12\n"
#define JUMP "s_setpc_b64 s[8:9]\n"

TEST(a_wait_is_needed_on_every_way_to_the_use)
{
    expect_wait("fiji", LOAD("v4") "s_cbranch_execnz 1; s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0)",
                "v_mov_b32 v5, v4", "v4 is read");
    expect_wait("fiji", "s_mov_b32 s8, 1\nagain: v_mov_b32 v5, v4\n" LOAD("v4"),
                "s_waitcnt vmcnt(0)", "s_sub_u32 s8, s8, 1; s_cbranch_scc0 again", "v4 is read");
    expect_wait("fiji", LOAD("v4") JUMP_TARGET JUMP "s_endpgm", "s_waitcnt vmcnt(0)",
                "v_mov_b32 v5, v4", "v4 is read");
}

TEST(a_hazard_reaches_past_a_jump)
{
    expect_cure("fiji", 1, JUMP_TARGET "v_mov_b32 v4, 0\n" JUMP, "s_nop 0",
                "v_mov_b32 v5, v4 row_shr:1", FINDING_MISSING_WAIT_STATES, "has 1");
}

TEST(scalar_loads_return_in_any_order)
{
    expect_wait("fiji",
                "s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 4; s_waitcnt lgkmcnt(1)",
                "s_waitcnt lgkmcnt(0)", "s_mov_b32 s10, s8", "lgkmcnt(0)");
}

TEST(flat_into_lds_counts_on_lgkm)
{
    expect_wait("fiji", "v_mov_b32 v1, 0x10000; flat_load_dword v4, v[0:1]; s_waitcnt vmcnt(0)",
                "s_waitcnt lgkmcnt(0)", "v_mov_b32 v5, v4", "lgkmcnt(0)");
}

TEST(exports_and_old_stores_read_late)
{
    static const char store[] = "buffer_store_dword v1, v0, s[0:3], 0 offen";
    expect_wait("fiji", "exp mrt0 v1, off, off, off", "s_waitcnt expcnt(0)", "v_mov_b32 v1, 0",
                "v1 is overwritten");
    expect_wait("fiji", "exp mrt0 v1, off, off, off", "s_waitcnt expcnt(0)", "s_mov_b64 exec, 1",
                "exec_lo is overwritten");
    expect_wait("tahiti", store, "s_waitcnt expcnt(0)", "v_mov_b32 v1, 0", "expcnt(0)");
    expect_in(make_rig("hawaii", 1), arena_printf(test_arena(), "%s; v_mov_b32 v1, 0", store),
              CLEAN, NULL);
}

TEST(scalar_loads_corrupt_vccz_before_gfx8)
{
    static const char before[] =
        "s_load_dword s8, s[4:5], 0; v_cmp_eq_u32 vcc, 0, v0; s_waitcnt lgkmcnt(0)";
    expect_wait("hawaii", before, "s_mov_b64 vcc, vcc", "s_cbranch_vccz 0", "VCCZ");
    expect_in(make_rig("fiji", 1), arena_printf(test_arena(), "%s; s_cbranch_vccz 0", before),
              CLEAN, NULL);
}

TEST(hazards_need_exactly_their_wait_states)
{
    static const struct {
        const char *chip, *first, *then;
        uint32_t waits;
    } rows[] = {
        {"tahiti", "s_setreg_imm32_b32 hwreg(1, 0, 2), 0", "s_getreg_b32 s8, hwreg(1)", 2},
        {"vega10", "s_setreg_imm32_b32 hwreg(1, 0, 2), 0", "s_setreg_imm32_b32 hwreg(1, 2, 2), 0",
         2},
        {"hawaii", "v_cmp_eq_u32 vcc, 0, v0", "v_mov_b32 v4, vccz", 5},
        {"fiji", "v_readfirstlane_b32 s8, v0", "v_readlane_b32 s9, v0, s8", 4},
        {"tahiti", "v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v4, v1, v1, v1", 4},
        {"fiji", "v_readfirstlane_b32 s8, v0", "buffer_load_dword v4, off, s[0:3], s8", 5},
        {"fiji", "flat_store_dwordx4 v[2:3], v[4:7]", "v_mov_b32 v6, 0", 1},
        {"fiji", "v_mov_b32 v4, v0", "v_mov_b32 v5, v4 row_shl:1", 2},
        {"vega10", "v_cmpx_eq_u32 vcc, v0, v0", "v_mov_b32 v5, v0 row_shl:1", 5},
        {"vega10", "s_mov_b32 m0, 0", "s_movrels_b32 s8, s0", 1},
        {"tahiti", "v_readfirstlane_b32 s8, v0", "s_load_dword s9, s[4:5], s8", 4},
        {"tahiti", "s_mov_b32 s2, 1024", "s_buffer_load_dword s9, s[0:3], 0", 4},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        const char *one_short = rows[i].waits == 1 ? rows[i].first
                                                   : arena_printf(test_arena(), "%s; s_nop %u",
                                                                  rows[i].first, rows[i].waits - 2);
        expect_cure(rows[i].chip, 1, one_short, "s_mov_b32 s20, 0", rows[i].then,
                    FINDING_MISSING_WAIT_STATES, "wait states");
    }
}

/* Wave 0 writes what wave 1 reads. */
#define FIRST_WAVE(code) "s_cmp_lg_u32 s100, 0; s_cbranch_scc1 first\n" code "\nfirst:\n"
#define SECOND_WAVE(code) "s_cmp_eq_u32 s100, 0; s_cbranch_scc1 second\n" code "\nsecond:\n"

TEST(lds_needs_a_wait_and_a_barrier)
{
    expect_cure("fiji", 2, FIRST_WAVE("ds_write_b32 v0, v2") "s_waitcnt lgkmcnt(0)", "s_barrier",
                SECOND_WAVE("ds_read_b32 v4, v0"), FINDING_LDS_RACE, "LDS address 0x0");
    expect_cure("fiji", 2, FIRST_WAVE("ds_write_b32 v0, v2"), "s_waitcnt lgkmcnt(0)",
                "s_barrier\n" SECOND_WAVE("ds_read_b32 v4, v0"), FINDING_LDS_RACE, "wave 0 wrote");
    expect_cure("fiji", 2, FIRST_WAVE("ds_read_b32 v4, v0"), "s_waitcnt lgkmcnt(0)",
                "s_barrier\n" SECOND_WAVE("ds_write_b32 v0, v2"), FINDING_LDS_RACE, "wave 0 read");
}

TEST(an_lds_read_is_remembered_through_many_more)
{
    static const char reads[] =
        FIRST_WAVE("ds_read_b32 v4, v0\n.rept 100\nds_read_b32 v5, v0 offset:512\n"
                   ".endr\ns_waitcnt lgkmcnt(0)");
    expect_cure("fiji", 2, reads, "s_barrier",
                SECOND_WAVE("buffer_load_dword v6, v0, s[0:3], 0 offen; s_waitcnt vmcnt(0)\n"
                            "s_sleep 100; s_memtime s[8:9]; ds_write_b32 v0, v2"),
                FINDING_LDS_RACE, "wave 0 read");
}

TEST(lds_sharing_that_is_no_race)
{
    expect_in(make_rig("fiji", 2),
              FIRST_WAVE("ds_write_b8 v0, v2") SECOND_WAVE("ds_write_b8 v0, v3 offset:1"), CLEAN,
              NULL);
    expect_in(make_rig("fiji", 4), "ds_add_u32 v0, v2", CLEAN, NULL);
    expect_in(make_rig("fiji", 4), "ds_read_b32 v4, v0", CLEAN, NULL);
    expect_in(make_rig("fiji", 4), "ds_write_b32 v0, v2", CLEAN, NULL);
}

static void expect_undefined(const char *code, const char *clue)
{
    struct rig *rig = make_rig("fiji", 1);
    rig->defined_sgprs = DEFINED_SGPRS;
    rig->defined_vgprs = DEFINED_VGPRS;
    expect_in(rig, code, clue ? FINDING_UNDEFINED_VALUE : CLEAN, clue);
}

#define STORE(reg) "\nflat_store_dword v[2:3], " reg

TEST(undefined_values_are_followed_to_their_use)
{
    expect_undefined("v_add_f32 v5, v4, v0", NULL);
    expect_undefined("v_add_f32 v5, v4, v0" STORE("v5"), "v5 holds an undefined value");
    expect_undefined("s_add_u32 s9, s8, 1; v_mov_b32 v5, s9" STORE("v5"), "a store");
    expect_undefined("v_mov_b32 v4, 0; flat_store_dwordx2 v[2:3], v[4:5]", "v5");
    expect_undefined(LOAD("v4") "buffer_load_dword v5, v6, s[0:3], 0 offen", "an address");
    expect_undefined("exp mrt0 v0, v4, off, off", "an export");
    expect_undefined("s_cmp_eq_u32 s8, 0; s_cbranch_scc0 0", "SCC");
    expect_undefined("v_cmp_eq_u32 vcc, 0, v4; s_and_saveexec_b64 s[8:9], vcc", "EXEC");
    expect_undefined("ds_read_b32 v4, v0", "m0");
}

TEST(undefined_values_are_followed_by_lane_and_dword)
{
    expect_undefined("s_mov_b64 exec, 15; v_mov_b32 v4, 1" STORE("v4"), NULL);
    expect_undefined("s_mov_b64 exec, 15; v_mov_b32 v4, 1; s_mov_b64 exec, 31" STORE("v4"), "v4");
    expect_undefined("s_mov_b64 vcc, 0; v_cndmask_b32 v5, v0, v4, vcc" STORE("v5"), NULL);
    expect_undefined("s_mov_b64 vcc, 2; v_cndmask_b32 v5, v0, v4, vcc" STORE("v5"), "v5");
    expect_undefined("v_mov_b32 v4, 1; v_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5]" STORE("v6"),
                     NULL);
    expect_undefined("v_mov_b32 v4, 1; v_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5]" STORE("v7"),
                     "v7");
    /* How LLVM merges lane masks in a loop. */
    expect_undefined("s_andn2_b64 s[8:9], s[8:9], exec; s_or_b64 s[8:9], s[8:9], 5\n"
                     "s_and_saveexec_b64 s[10:11], s[8:9]",
                     NULL);
}

#define HALF(code) "s_mov_b32 exec_hi, 0\n" code "\ns_mov_b32 exec_hi, -1\n"

TEST(a_register_is_defined_only_in_the_lanes_that_wrote_it)
{
    expect_undefined(HALF("v_mov_b32 v4, 0; v_mov_b32 v5, v4") STORE("v5"), "v5");
    expect_undefined(HALF("v_mov_b32 v4, 0") "v_mov_b32 v5, v4\n" HALF(STORE("v5")), NULL);
    expect_undefined(HALF("v_mov_b32 v4, 0") "s_mov_b32 exec_lo, 0; v_mov_b32 v4, 0\n"
                                             "s_mov_b32 exec_lo, -1" STORE("v4"),
                     NULL);
    expect_undefined("v_mov_b32 v5, 0; v_mov_b32 v5, v4; v_mov_b32 v6, v5" STORE("v6"), "v6");
}

TEST(lds_is_undefined_until_it_is_written)
{
    static const char *const cases[][2] = {
        {"ds_read_b32 v4, v0", "v4"},
        {"ds_write_b32 v0, v1; ds_read_b32 v4, v0", NULL},
        {"ds_write_b32 v0, v1; ds_read_b32 v4, v0 offset:4", "v4"},
        {"ds_add_u32 v0, v1; ds_read_b32 v4, v0", "v4"},
        {"ds_add_rtn_u32 v4, v0, v1", "v4"},
        {"ds_wrxchg_rtn_b32 v5, v0, v1; ds_read_b32 v4, v0", NULL},
        {"ds_write_b32 v0, v1; ds_read2_b32 v[4:5], v0 offset1:100", NULL},
        {"ds_write_b32 v0, v1; ds_read2_b32 v[3:4], v0 offset1:100", "v4"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_undefined(arena_printf(test_arena(),
                                      "s_mov_b32 m0, -1; %s; s_waitcnt lgkmcnt(0);"
                                      "buffer_store_dword v4, v0, s[0:3], 0 offen",
                                      cases[i][0]),
                         cases[i][1]);
}

TEST(a_kernel_may_store_the_padding_of_a_vector_of_three)
{
    static const char padded[] =
        "v_mov_b32 v4, 0; v_mov_b32 v5, 0; flat_store_dwordx4 v[2:3], v[4:7]";
    static const char holed[] = "v_mov_b32 v4, 0; flat_store_dwordx4 v[2:3], v[4:7]";

    expect_undefined(padded, "v6");
    for (uint32_t has_hole = 0; has_hole < 2; has_hole++) {
        struct rig *rig = make_rig("fiji", 1);
        rig->defined_vgprs = DEFINED_VGPRS;
        rig->shader.rsrc1 |= RSRC1_IEEE;
        expect_in(rig, has_hole ? holed : padded, has_hole ? FINDING_UNDEFINED_VALUE : CLEAN, "v5");
    }
}

TEST(each_part_of_an_atomics_address_is_aligned)
{
    expect_in(make_rig("fiji", 1), "buffer_atomic_add v1, v0, s[0:3], 3 offen offset:1",
              FINDING_MISALIGNED_ATOMIC, "soffset 3 and immediate 1");
    expect_in(make_rig("fiji", 1), "buffer_atomic_add v1, v0, s[0:3], 4 offen offset:4", CLEAN,
              NULL);
    expect_in(make_rig("fiji", 1), "ds_add_u64 v0, v[2:3]", FINDING_MISALIGNED_ATOMIC,
              "multiple of 8");
}

TEST(a_condition_as_soffset_can_misalign_an_atomic)
{
    expect_cure("vega10", 1, "s_cmp_eq_u32 0, 0", "s_cmp_eq_u32 0, 1",
                "buffer_atomic_add v1, v0, s[0:3], src_scc offen", FINDING_MISALIGNED_ATOMIC,
                "soffset 1");
    expect_cure("vega10", 1, "s_mov_b64 vcc, 0", "s_mov_b64 vcc, 1",
                "buffer_atomic_add v1, v0, s[0:3], src_vccz offen", FINDING_MISALIGNED_ATOMIC,
                "soffset 1");
}

TEST(implicit_registers_need_their_wait)
{
    expect_wait("vega10", "s_load_dwordx2 vcc, s[4:5], 0", "s_waitcnt lgkmcnt(0)",
                "s_mov_b32 s6, src_vccz", "vcc_lo is read");
    expect_wait("vega10", "exp mrt0 v1, v1, v1, v1", "s_waitcnt expcnt(0)", "v_swap_b32 v0, v1",
                "v1 is overwritten");
}

TEST(a_pixel_wave_exports_done)
{
    for (uint32_t done = 0; done < 2; done++) {
        struct rig *rig = make_rig("fiji", 1);
        rig->shader.stage = HW_PS;
        expect_in(rig, done ? "exp null off, off, off, off done" : "exp mrt0 v0, v0, v0, v0",
                  done ? CLEAN : FINDING_MISSING_EXPORT, "pixel");
    }
}

TEST(an_export_of_v128_is_a_channel_left_undefined)
{
    for (uint32_t vgpr = 128; vgpr <= 129; vgpr++) {
        struct rig *rig = make_rig("fiji", 1);
        rig->shader.stage = HW_PS;
        rig->shader.rsrc1 = rsrc1_pack(4, 16, rig->mode);
        rig->defined_vgprs = DEFINED_VGPRS;
        rig_run(rig, "exp mrt0 v0, v2, v%u, v128 done vm", vgpr);
        CHECK_EQUAL(gpu_finding_count(rig->gpu), vgpr == 128 ? 0 : 2);
        rig_destroy(rig);
    }
}

TEST(registers_stay_within_the_allocation)
{
    for (uint32_t vgprs = 8; vgprs <= 12; vgprs += 4) {
        struct rig *rig = make_rig("fiji", 1);
        rig->shader.rsrc1 = rsrc1_pack(vgprs, 16, rig->mode);
        expect_in(rig, "v_mov_b32 v8, 0", vgprs == 8 ? FINDING_UNALLOCATED_REGISTER : CLEAN, "v8");
    }
}

TEST(a_scalar_load_of_the_same_registers_ends_a_hazard)
{
    struct rig *rig = make_rig("tahiti", 1);
    uint64_t table;

    memcpy(rig_memory(rig, 16, &table), rig->sgpr, 16);
    rig_set_sgpr64(rig, 6, table);
    expect_in(rig,
              "s_mov_b64 s[8:9], s[6:7]; s_load_dwordx4 s[8:11], s[8:9], 0; s_waitcnt 0;"
              "s_buffer_load_dword s12, s[8:11], 0",
              CLEAN, NULL);
}

TEST(s_nop_has_three_bits_before_gfx8)
{
    static const char code[] = "v_readfirstlane_b32 s8, v0; s_nop 8; v_readlane_b32 s9, v0, s8";

    expect_in(make_rig("hawaii", 1), code, FINDING_MISSING_WAIT_STATES, "has 1");
    expect_in(make_rig("fiji", 1), code, CLEAN, NULL);
}

/* The words are what llvm-mc gives for the legal twin, with one field changed. */
TEST(illegal_instructions_are_reported_with_their_rule)
{
    static const struct {
        const char *chip, *wrong, *right, *rule;
    } rows[] = {
        {"fiji", ".long 0xd1010004, 0x00001208", "v_add_f32 v4, s8, s8", "CONSTANT_BUS"},
        {"fiji", ".long 0x00080008", "v_cndmask_b32 v4, 0, v0, vcc", "CONSTANT_BUS"},
        {"fiji", ".long 0xbe890104", "s_mov_b64 s[8:9], s[4:5]", "SGPR_ALIGNMENT"},
        {"fiji", "v_mqsad_pk_u16_u8 v[0:1], v[0:1], v2, v[2:3]",
         "v_mqsad_pk_u16_u8 v[4:5], v[0:1], v2, v[2:3]", "QSAD"},
        {"fiji", ".long 0xdc500004, 0x04000002", "flat_load_dword v4, v[2:3]", "FLAT_OFFSET"},
        {"vega10", ".long 0xdc501004, 0x04000002", "flat_load_dword v4, v[2:3] offset:4", "FLAT"},
        {"fiji", "s_store_dword s9, s[4:5], s8 glc",
         "s_mov_b32 m0, 0; s_store_dword s9, s[4:5], m0 glc", "STORE_OFFSET"},
        {"vega10", "s_add_u32 s4, s4, 8; s_load_dword s9, s[4:5], s8 offset:-4",
         "s_mov_b32 s8, 4; s_load_dword s9, s[4:5], s8 offset:-4", "NEGATIVE_OFFSET"},
        {"fiji", "v_div_scale_f32 v4, vcc, v0, v1, v3",
         "v_mov_b32 v5, v2; v_div_scale_f32 v4, vcc, v5, v1, v2", "DIV_SCALE_SOURCE"},
        {"fiji", ".long 0xf1000300, 0x00820400",
         "image_gather4 v[4:7], v0, s[8:15], s[16:19] dmask:2", "DMASK"},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        expect_in(make_rig(rows[i].chip, 1), rows[i].wrong, FINDING_ILLEGAL_INSTRUCTION,
                  rows[i].rule);
        expect_in(make_rig(rows[i].chip, 1), rows[i].right, CLEAN, NULL);
    }
}

#define TWO_LOADS "s_load_dword s8, s[4:5], 0; s_buffer_load_dword s9, s[0:3], 0\n"
#define DIV_SCALE "v_div_scale_f64 v[4:5], s[8:9], v[0:1], v[0:1], v[2:3]\n"

TEST(errata_are_reported_on_their_chips_alone)
{
    static const struct {
        const char *chip, *sound_chip, *wrong, *right, *erratum;
    } rows[] = {
        {"tahiti", "hawaii", "buffer_store_short v0, v0, s[0:3], 0 offen",
         "buffer_store_short v0, v0, s[0:3], 0 offen glc", "NARROW_STORES"},
        {"hawaii", "fiji", "s_mov_b32 s8, 0x40000000; s_buffer_load_dword s9, s[0:3], s8",
         "s_mov_b32 s8, 1024; s_buffer_load_dword s9, s[0:3], s8", "FETCHES_OUT_OF_RANGE"},
        {"stoney", "carrizo", "v_interp_p1_f32 v4, v4, attr0.x", "v_interp_p1_f32 v5, v4, attr0.x",
         "16_LDS_BANKS"},
        {"pitcairn", "oland", "exp mrtz off, v0, off, off", "exp mrtz v0, v0, off, off", "MRTZ"},
        {"oland", "kaveri", DIV_SCALE "v_cndmask_b32 v6, 0, 1, s[8:9]", DIV_SCALE, "DIV_SCALE"},
        {"raven", "vega10", TWO_LOADS "s_load_dword s4, s[0:1], 0",
         TWO_LOADS "s_nop 0; s_load_dword s4, s[0:1], 0", "XNACK"},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        expect_in(make_rig(rows[i].chip, 1), rows[i].wrong, FINDING_ERRATUM, rows[i].erratum);
        expect_in(make_rig(rows[i].chip, 1), rows[i].right, CLEAN, NULL);
        expect_in(make_rig(rows[i].sound_chip, 1), rows[i].wrong, CLEAN, NULL);
    }
}

/* With no trap handler to return from, the wave then faults. */
TEST(a_return_from_a_trap_waits_for_trapsts)
{
    for (uint32_t waits = 0; waits < 2; waits++) {
        struct rig *rig = make_rig("fiji", 1);
        rig_try(rig, "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s8; %s s_rfe_b64 s[4:5]",
                waits ? "s_nop 0;" : "");
        CHECK_EQUAL(gpu_finding_count(rig->gpu), !waits);
        rig_destroy(rig);
    }
}

TEST(vccz_follows_only_writes_of_all_of_vcc)
{
    expect_cure("vega10", 1, "s_mov_b32 vcc_lo, 1; s_mov_b32 vcc_hi, 0", "s_mov_b64 vcc, vcc",
                "s_cbranch_vccz end; end: s_nop 0", FINDING_ERRATUM, "HALF_VCC");
}

TEST(a_wait_follows_global_wave_sync_at_once)
{
    expect_cure("fiji", 1, "s_mov_b32 m0, 0; s_nop 0; ds_gws_init v1 gds", "s_waitcnt 0", "s_nop 0",
                FINDING_ERRATUM, "GWS_WAIT");
}

TEST(scratch_takes_only_aligned_dwords_before_gfx9)
{
    static const struct {
        const char *chip, *code, *clue;
    } rows[] = {
        {"fiji", "v_mov_b32 v2, 4; flat_load_dword v4, v[2:3]"},
        {"fiji", "v_mov_b32 v2, 2; flat_load_dword v4, v[2:3]", "SCRATCH_ALIGNMENT"},
        {"fiji", "v_mov_b32 v2, 0; flat_load_dwordx2 v[4:5], v[2:3]", "FLAT_SCRATCH_DWORD"},
        {"vega10", "v_mov_b32 v2, 2; flat_load_dwordx2 v[4:5], v[2:3]"},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        struct rig *rig = make_rig(rows[i].chip, 1);
        uint64_t scratch;
        rig_memory(rig, 2048, &scratch);
        rig->shader.scratch = (struct scratch_ring){2048, 1, scratch};
        rig_set_sgpr64(rig, SGPR_FLAT_SCRATCH_GFX8, rows[i].chip[0] == 'v' ? scratch : 32);
        rig_ramp(rig, 3, (uint32_t)(PRIVATE_APERTURE >> 32), 0);
        expect_in(rig, rows[i].code, rows[i].clue ? FINDING_ERRATUM : CLEAN, rows[i].clue);
    }
}

#define FLAT_SCRATCH "s_mov_b64 flat_scratch, s[4:5]; s_mov_b32 s8, 8\n"

TEST(a_scratch_immediate_is_not_negative_beside_an_sgpr)
{
    expect_in(make_rig("vega10", 1),
              FLAT_SCRATCH "s_mov_b32 s8, 4; scratch_load_dword v4, off, s8 offset:-4",
              FINDING_ERRATUM, "NEGATIVE_SCRATCH");
    expect_in(make_rig("vega10", 1),
              FLAT_SCRATCH "v_mov_b32 v5, 4; scratch_load_dword v4, v5, off offset:-4", CLEAN,
              NULL);
}

static struct rig *rig_with_registers(const char *chip, uint32_t vgprs, uint32_t sgprs)
{
    struct rig *rig = make_rig(chip, 1);

    rig->shader.rsrc1 = rsrc1_pack(vgprs, sgprs, rig->mode);
    return rig;
}

TEST(sgprs_stay_within_the_allocation_and_clear_of_vcc)
{
    static const struct {
        const char *chip, *code, *clue;
    } rows[] = {
        {"hawaii", "s_mov_b32 s23, 0"},
        {"hawaii", "s_mov_b32 s24, 0", "s24 is beyond the wave's 24"},
        {"fiji", "s_mov_b32 s31, 0"}, /* they come in sixteens */
        {"fiji", "v_mov_b32 v1, v0; v_mov_b32 v0, s32", "s32 is beyond"},
        {"fiji", "s_mov_b32 s29, 0; s_mov_b64 vcc, 0"},
        {"fiji", "s_mov_b32 s30, 0; s_mov_b64 vcc, 0", "last 2"},
        {"fiji", "s_mov_b32 s26, 0; s_mov_b32 flat_scratch_hi, 0", "last 6"},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        expect_in(rig_with_registers(rows[i].chip, 8, 24), rows[i].code,
                  rows[i].clue ? FINDING_UNALLOCATED_REGISTER : CLEAN, rows[i].clue);
    expect_in(rig_with_registers("tonga", 8, 80), "s_nop 0", FINDING_ERRATUM, "SGPR_INIT");
    expect_in(rig_with_registers("tonga", 8, 96), "s_nop 0", CLEAN, NULL);
}

TEST(packed_d16_images_need_the_registers_of_unpacked_ones)
{
    static const char gather[] = "image_gather4 v[6:7], v0, s[8:15], s[16:19] dmask:1 d16";
    static const char store[] = "image_store v[6:7], v0, s[8:15] dmask:15 d16";

    expect_in(rig_with_registers("vega10", 8, 32), gather, FINDING_UNALLOCATED_REGISTER, "v9");
    expect_in(rig_with_registers("vega10", 12, 32), gather, CLEAN, NULL);
    expect_in(rig_with_registers("stoney", 8, 32), store, FINDING_UNALLOCATED_REGISTER, "D16");
    expect_in(rig_with_registers("vega10", 8, 32), store, CLEAN, NULL);
}

TEST(scratch_and_lds_stay_within_their_allocations)
{
    for (uint32_t beyond = 0; beyond < 2; beyond++) {
        struct rig *rig = make_rig("vega10", 1);
        uint64_t scratch;
        rig_memory(rig, 2048, &scratch);
        rig_set_sgpr64(rig, SGPR_FLAT_SCRATCH_GFX8, scratch);
        rig->shader.scratch = (struct scratch_ring){.wave_bytes = 1024, .waves = 1};
        expect_in(rig,
                  beyond ? "scratch_store_dword off, v0, s8 offset:16"
                         : "scratch_store_dword off, v0, s8 offset:12",
                  beyond ? FINDING_UNALLOCATED_SCRATCH : CLEAN, "16 bytes");
    }
    expect_in(make_rig("fiji", 1), "ds_write_b32 v0, v0 offset:3844", FINDING_UNALLOCATED_LDS,
              "0x1000");
    expect_in(make_rig("fiji", 1), "ds_write_b32 v0, v0 offset:3840", CLEAN, NULL);
    expect_in(make_rig("fiji", 1), "s_mov_b32 m0, 16; ds_write_b32 v0, v0", CLEAN, NULL);
}

#define USE(reg) "s_waitcnt 0; buffer_store_dword " reg ", v0, s[0:3], 0 offen\n"

TEST(undefined_values_are_followed_through_lds)
{
    static const struct {
        const char *code;
        bool is_wrong;
    } rows[] = {
        {"ds_read_b32 v4, v0\n" USE("v4"), true},
        {"ds_read_b32 v4, v0\n" USE("v0")},
        {"ds_write_b32 v0, v0; ds_read_b32 v4, v0\n" USE("v4")},
        {"ds_write_b32 v0, v0; ds_read_b32 v4, v0 offset:4\n" USE("v4"), true},
        {"ds_write_b32 v0, v0; ds_read2_b32 v[4:5], v0 offset1:64\n" USE("v4")},
        {"ds_write_b32 v0, v0; ds_read2_b32 v[4:5], v0 offset1:64\n" USE("v5"), true},
        {"ds_add_u32 v0, v0; ds_read_b32 v4, v0\n" USE("v4"), true},
        {"ds_write_b32 v0, v0; ds_write_b32 v0, v9; ds_read_b32 v4, v0\n" USE("v4"), true},
        {"ds_write2_b32 v0, v0, v9 offset1:64; ds_read_b32 v4, v0\n" USE("v4")},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        struct rig *rig = make_rig("vega10", 1);
        rig->defined_vgprs = DEFINED_VGPRS;
        expect_in(rig, rows[i].code, rows[i].is_wrong ? FINDING_UNDEFINED_VALUE : CLEAN, "LDS");
    }
}

#define TO_LDS "s_mov_b32 m0, 0; s_nop 0; buffer_load_dword v0, s[0:3], 0 offen lds\n"

TEST(accesses_that_go_different_ways_pass_each_other)
{
    expect_wait("vega10", TO_LDS, "s_waitcnt vmcnt(0)", "ds_read_b32 v4, v0", "LDS address 0x0");
    expect_in(make_rig("vega10", 1), TO_LDS "ds_read_b32 v4, v0 offset:256", CLEAN, NULL);
    expect_wait("fiji", "s_load_dword s8, s[4:5], 16", "s_waitcnt lgkmcnt(0)",
                "flat_store_dword v[2:3], v0; s_waitcnt 0; v_mov_b32 v4, s8", "lgkmcnt(0)");
    expect_wait("fiji", "flat_store_dword v[2:3], v0", "s_waitcnt vmcnt(0)",
                "s_load_dword s8, s[4:5], 16", "vmcnt(0)");
    expect_in(make_rig("fiji", 1), "flat_store_dword v[2:3], v0; s_load_dword s8, s[4:5], 256",
              CLEAN, NULL);
    expect_wait("fiji", "image_sample_lz v4, v0, s[8:15], s[16:19] dmask:1", "s_waitcnt vmcnt(0)",
                LOAD("v4"), "v4 is written");
}

TEST(scalar_stores_are_written_back_before_the_end)
{
    expect_cure("fiji", 1, "s_store_dword s8, s[4:5], 0", "s_dcache_wb", "s_endpgm",
                FINDING_MISSING_WRITE_BACK, "PC 0x0");
}

TEST(an_sgpr_may_take_the_place_of_a_dead_vcc)
{
    for (uint32_t is_dead = 0; is_dead < 2; is_dead++) {
        struct rig *rig = make_rig("hawaii", 1);
        rig->shader.rsrc1 = rsrc1_pack(8, 24, rig->mode);
        expect_in(rig,
                  is_dead ? "s_mov_b64 vcc, 0; s_mov_b32 s23, 0"
                          : "s_mov_b32 s23, 0; s_mov_b64 vcc, 0",
                  is_dead ? CLEAN : FINDING_UNALLOCATED_REGISTER, "s23");
    }
}

TEST(repeats_are_folded)
{
    struct rig *rig = make_rig("fiji", 3);
    rig_run(rig, "s_nop 0\n" LOAD("v4") "v_mov_b32 v5, v4");
    REQUIRE(gpu_finding_count(rig->gpu) == 1, "%u findings", gpu_finding_count(rig->gpu));
    CHECK_EQUAL(gpu_finding(rig->gpu, 0)->count, 3);
    CHECK_EQUAL(gpu_finding(rig->gpu, 0)->pc, 12);
    CHECK_STRING(gpu_finding(rig->gpu, 0)->disassembly, "v_mov_b32_e32 v5, v4");
    rig_destroy(rig);
}
