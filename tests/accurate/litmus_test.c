/* Message passing between two CUs. The reader caches the data, lets the writer change it, hears
 * that it has, and reads again. Expected values follow the manuals' GLC and invalidate rules, and
 * the MTYPE names in AMD's PAL. */
#include "tests/accurate/support.h"

enum { STALE = 7, FRESH = 42 };

struct litmus {
    const char *chip;
    struct memory_type type;
    const char *load;    /* into v1, from s[0:1], v[4:5] or the V# in s[4:7]; null for a buffer */
    const char *reload;  /* null for the same again */
    const char *between; /* may be null */
    const char *write;   /* of v1; null for a store */
    uint32_t written;    /* 0 for FRESH */
};

static const char buffer_load[] = "buffer_load_dword v1, off, s[4:7], 0";
static const char flat_load[] = "flat_load_dword v1, v[4:5]";
static const char scalar_load[] = "s_load_dword s20, s[0:1], 0; s_waitcnt 0; v_mov_b32 v1, s20";

static const char *wait_for_flag(uint32_t offset)
{
    return arena_printf(test_arena(),
                        "spin%u: buffer_load_dword v2, off, s[12:15], 0 offset:%u glc; s_waitcnt 0;"
                        "v_cmp_eq_u32 vcc, 0, v2; s_cbranch_vccnz spin%u",
                        offset, offset, offset);
}

/* The caller destroys the rig. Its v1 has what the second read returned. */
static struct rig *run_litmus(struct litmus test)
{
    struct rig *rig = rig_create(test.chip, RIG_ACCURATE);
    const char *load = test.load ? test.load : buffer_load;

    *bind_buffer(rig, 0, 64, test.type) = STALE;
    bind_buffer(rig, 8, 128, (struct memory_type){0});
    rig->shader.default_mtype = test.type.mtype;
    rig_set_sgpr64(rig, SGPR_EXEC, 1);
    run_groups(rig, 2,
               "v_mov_b32 v3, 1; v_mov_b32 v4, s0; v_mov_b32 v5, s1;"
               "s_cmp_eq_u32 s99, 0; s_cbranch_scc0 writer;"
               "%s; s_waitcnt 0; buffer_store_dword v3, off, s[12:15], 0;"
               "%s; %s; s_waitcnt 0; %s; s_waitcnt 0; s_endpgm;"
               "writer: %s; v_mov_b32 v1, %u; %s; s_waitcnt 0;"
               "buffer_store_dword v3, off, s[12:15], 0 offset:64",
               load, wait_for_flag(64), test.between ? test.between : "s_nop 0",
               test.reload ? test.reload : load, wait_for_flag(0),
               test.written ? test.written : FRESH,
               test.write ? test.write : "buffer_store_dword v1, off, s[4:7], 0");
    return rig;
}

/* A stale value comes with a finding, and a fresh one with none of any kind. */
static void expect(struct litmus test, uint32_t wanted)
{
    struct rig *rig = run_litmus(test);
    CHECK(rig->vgpr[1][0] == wanted, "%s, MTYPE %u, NV %d, '%s', '%s': read %u, not %u", test.chip,
          test.type.mtype, test.type.nv, test.between, test.reload, rig->vgpr[1][0], wanted);
    CHECK_EQUAL(gpu_finding_count(rig->gpu), wanted == STALE);
    CHECK_EQUAL(finding_of(rig, FINDING_STALE_READ) != NULL, wanted == STALE);
    rig_destroy(rig);
}

static const char *const mtype_chips[] = {"bonaire", "hawaii", "tonga", "fiji", "polaris10"};

TEST(a_plain_reload_is_stale_on_every_chip)
{
    for (uint32_t i = 0; target_at(i); i++) {
        expect((struct litmus){target_at(i)->name}, STALE);
        expect((struct litmus){target_at(i)->name, .load = scalar_load}, STALE);
    }
}

TEST(glc_or_a_full_invalidate_is_fresh_on_every_chip)
{
    for (uint32_t i = 0; target_at(i); i++) {
        const char *chip = target_at(i)->name;
        for (uint8_t mtype = 0; mtype < 4; mtype++) {
            struct memory_type type = {mtype, .nv = mtype % 2};
            expect((struct litmus){chip, type, .between = "buffer_wbinvl1"}, FRESH);
            expect(
                (struct litmus){chip, type, .reload = "buffer_load_dword v1, off, s[4:7], 0 glc"},
                FRESH);
            expect((struct litmus){chip, type, scalar_load, .between = "s_dcache_inv"}, FRESH);
        }
    }
}

TEST(a_glc_load_drops_the_line)
{
    expect((struct litmus){"fiji", .between = "buffer_load_dword v6, off, s[4:7], 0 offset:4 glc"},
           FRESH);
}

TEST(a_glc_load_leaves_its_line_from_gfx7)
{
    static const char glc_load[] = "buffer_load_dword v1, off, s[4:7], 0 glc";

    expect((struct litmus){"tahiti", .load = glc_load, .reload = buffer_load}, FRESH);
    expect((struct litmus){"fiji", .load = glc_load, .reload = buffer_load}, STALE);
}

/* Group 1 stores the data and then the flag, and group 0 waits for the flag and reads the data. */
static bool release_is_reported(const char *between, uint32_t flag_offset)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);

    bind_buffer(rig, 8, 128, (struct memory_type){0});
    rig_set_sgpr64(rig, SGPR_EXEC, 1);
    run_groups(rig, 2,
               "v_mov_b32 v3, 1; s_cmp_eq_u32 s99, 0; s_cbranch_scc0 writer; %s; buffer_wbinvl1;"
               "buffer_load_dword v1, off, s[12:15], 0; s_waitcnt 0; s_endpgm;"
               "writer: buffer_store_dword v3, off, s[12:15], 0; %s;"
               "buffer_store_dword v3, off, s[12:15], 0 offset:%u",
               wait_for_flag(flag_offset), between, flag_offset);
    const bool is_reported = finding_of(rig, FINDING_UNORDERED_ACCESS);
    CHECK_EQUAL(gpu_finding_count(rig->gpu), is_reported);
    rig_destroy(rig);
    return is_reported;
}

TEST(a_release_needs_its_wait_unless_the_flag_shares_the_line)
{
    CHECK_EQUAL(release_is_reported("s_sleep 20", 64), true);
    CHECK_EQUAL(release_is_reported("s_waitcnt vmcnt(0)", 64), false);
    CHECK_EQUAL(release_is_reported("s_nop 0", 4), false);
}

TEST(slc_alone_still_hits_in_l1_except_on_gfx7)
{
    expect((struct litmus){"hawaii", .reload = "buffer_load_dword v1, off, s[4:7], 0 slc"}, FRESH);
    expect((struct litmus){"fiji", .reload = "buffer_load_dword v1, off, s[4:7], 0 slc"}, STALE);
}

TEST(the_volatile_invalidates_spare_mtype_0_before_gfx9)
{
    for (uint32_t i = 0; i < COUNT_OF(mtype_chips); i++) {
        for (uint8_t mtype = 0; mtype < 4; mtype++) {
            uint32_t wanted = mtype ? FRESH : STALE;
            struct litmus test = {mtype_chips[i], {mtype}, .between = "buffer_wbinvl1_vol"};
            expect(test, wanted);
            test.load = flat_load;
            expect(test, wanted);
            expect((struct litmus){test.chip, {mtype}, scalar_load, .between = "s_dcache_inv_vol"},
                   wanted);
        }
    }
}

TEST(on_gfx9_zero_bits_are_volatile)
{
    for (uint32_t i = 0; i < 2; i++) {
        struct litmus test = {i ? "vega20" : "vega10", .between = "buffer_wbinvl1_vol"};
        expect(test, FRESH);
        test.type.nv = true;
        expect(test, STALE);
        test.load = "global_load_dword v1, v[4:5], off";
        expect(test, FRESH);
    }
}

TEST(the_volatile_mtypes_are_a_setting)
{
    expect((struct litmus){"fiji,volatile-mtypes=0x1", {0}, .between = "buffer_wbinvl1_vol"},
           FRESH);
    expect((struct litmus){"fiji,volatile-mtypes=0x1", {1}, .between = "buffer_wbinvl1_vol"},
           STALE);
}

TEST(only_uncached_memory_needs_no_invalidate)
{
    for (uint32_t i = 0; i < COUNT_OF(mtype_chips); i++)
        for (uint8_t mtype = 0; mtype < 4; mtype++)
            expect((struct litmus){mtype_chips[i], {mtype}}, mtype == 3 ? FRESH : STALE);
}

TEST(each_invalidate_leaves_the_other_cache_alone)
{
    expect((struct litmus){"fiji", .between = "s_dcache_inv"}, STALE);
    expect((struct litmus){"fiji", .load = scalar_load, .between = "buffer_wbinvl1"}, STALE);
}

TEST(atomics_execute_in_l2)
{
    expect((struct litmus){"fiji", .reload = "v_mov_b32 v1, 0;"
                                             "buffer_atomic_or v1, off, s[4:7], 0 glc"},
           FRESH);
    expect((struct litmus){"fiji", .write = "buffer_atomic_swap v1, off, s[4:7], 0"}, STALE);
}

TEST(a_scalar_store_stays_in_its_cache_until_written_back)
{
    struct litmus test = {"fiji", .between = "buffer_wbinvl1",
                          .write = "s_mov_b32 s20, 42; s_store_dword s20, s[0:1], 0"};
    struct rig *rig = run_litmus(test);
    CHECK_EQUAL(rig->vgpr[1][0], STALE);
    rig_destroy(rig);

    test.write = "s_mov_b32 s20, 42; s_store_dword s20, s[0:1], 0; s_waitcnt 0; s_dcache_wb";
    expect(test, FRESH);
    test.write = "s_mov_b32 s20, 42; s_store_dword s20, s[0:1], 0 glc";
    expect(test, FRESH);
}

TEST(a_line_that_was_written_back_can_still_go_stale)
{
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){0});

    bind_buffer(rig, 0, 64, (struct memory_type){0})[1] = STALE;
    rig_run(rig, "s_store_dword s0, s[0:1], 0; s_waitcnt 0; s_dcache_wb; s_waitcnt 0;"
                 "v_mov_b32 v1, 42; buffer_store_dword v1, off, s[4:7], 0 offset:4; s_waitcnt 0;"
                 "s_load_dword s20, s[0:1], 4; s_waitcnt 0");
    CHECK_EQUAL(rig->sgpr[20], STALE);
    CHECK(finding_of(rig, FINDING_STALE_READ), "no finding");
    rig_destroy(rig);
}

TEST(the_finding_names_the_writer_even_if_the_value_is_right)
{
    struct rig *rig = run_litmus((struct litmus){"fiji", .written = STALE});
    const struct finding *finding = finding_of(rig, FINDING_STALE_READ);

    REQUIRE(finding, "no finding");
    CHECK_CONTAINS(finding->message, "wave 1 on CU 1 wrote with buffer_store_dword");
    CHECK_CONTAINS(finding->disassembly, "buffer_load_dword");
    CHECK_EQUAL(finding->wave, 0);
    rig_destroy(rig);
}

TEST(sharing_a_line_but_no_byte_is_no_finding)
{
    struct rig *rig = run_litmus(
        (struct litmus){"fiji", .write = "buffer_store_byte v1, off, s[4:7], 0 offset:4"});
    CHECK_EQUAL(gpu_finding_count(rig->gpu), 0);
    rig_destroy(rig);
}

TEST(the_first_guess_of_a_compare_and_swap_loop_is_no_finding)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    uint32_t *sum = bind_buffer(rig, 0, 64, (struct memory_type){0});

    rig_set_sgpr64(rig, SGPR_EXEC, 1);
    run_groups(rig, 8,
               "buffer_load_dword v1, off, s[4:7], 0; s_waitcnt 0;"
               "s_mov_b32 s20, s99;"
               "delay: s_sleep 10; s_sub_u32 s20, s20, 1; s_cbranch_scc0 delay;"
               "buffer_load_dword v1, off, s[4:7], 0; s_waitcnt 0;"
               "again: v_mov_b32 v3, v1; v_add_u32 v2, vcc, 1, v1;"
               "buffer_atomic_cmpswap v[2:3], off, s[4:7], 0 glc; s_waitcnt 0;"
               "v_cmp_ne_u32 vcc, v2, v1; v_mov_b32 v1, v2; s_cbranch_vccnz again");
    CHECK_EQUAL(*sum, 8);
    CHECK(accurate_statistics(rig->gpu)->l1.hits > 0, "no guess came from L1");
    CHECK_EQUAL(gpu_finding_count(rig->gpu), 0);
    rig_destroy(rig);
}

TEST(a_launch_sees_what_the_host_and_the_last_launch_wrote)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    uint32_t *data = bind_buffer(rig, 0, 64, (struct memory_type){0});

    for (uint32_t round = 1; round <= 2; round++) {
        data[0] = round;
        rig_run(rig, "s_load_dword s20, s[0:1], 0; buffer_load_dword v1, off, s[4:7], 0;"
                     "s_waitcnt 0; buffer_store_dword v1, off, s[4:7], 0 offset:4;"
                     "s_store_dword s20, s[0:1], 8");
        CHECK_EQUAL(data[1], round);
        CHECK_EQUAL(data[2], round);
    }
    rig_destroy(rig);
}
