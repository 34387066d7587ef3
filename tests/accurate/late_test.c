/* Code that does not wait gets old values. */
#include "driver/submit.h"
#include "isa/fields.h"
#include "tests/accurate/support.h"

enum { OLD = 5, LOADED = 9 };

static struct rig *rig_with_data(const char *chip)
{
    struct rig *rig = rig_create(chip, RIG_ACCURATE);
    uint32_t *data = bind_buffer(rig, 0, 4096, (struct memory_type){0});

    data[0] = data[512] = LOADED;
    rig->lds[0] = LOADED;
    rig->sgpr[20] = OLD;
    rig_ramp(rig, 1, OLD, 0);
    rig_ramp(rig, 2, OLD, 0);
    return rig;
}

TEST(a_result_arrives_when_its_load_ends)
{
    static const char *const loads[][2] = {
        {"buffer_load_dword v1, off, s[4:7], 0", "v1"},
        {"ds_read_b32 v1, v0", "v1"},
        {"s_load_dword s20, s[0:1], 0", "s20"},
    };
    for (uint32_t i = 0; i < COUNT_OF(loads); i++) {
        struct rig *rig = rig_with_data("fiji");
        rig_run(rig, "%s; v_mov_b32 v10, %s; s_waitcnt 0; v_mov_b32 v11, %s", loads[i][0],
                loads[i][1], loads[i][1]);
        CHECK_EQUAL(rig->vgpr[10][63], OLD);
        CHECK_EQUAL(rig->vgpr[11][63], LOADED);
        rig_destroy(rig);
    }
}

/* As ACO compiles the two sides of a branch. */
TEST(a_load_over_its_address_spares_other_lanes_pending_results)
{
    struct rig *rig = rig_with_data("fiji");
    rig_run(rig, "s_mov_b64 exec, 1; buffer_load_dword v1, off, s[4:7], 0; s_mov_b64 exec, 2;"
                 "v_mov_b32 v1, 2048; buffer_load_dword v1, v1, s[4:7], 0 offen; s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[1][0], LOADED);
    CHECK_EQUAL(rig->vgpr[1][1], LOADED);
    rig_destroy(rig);
}

TEST(enough_time_is_as_good_as_a_wait_but_still_a_finding)
{
    struct rig *rig = rig_with_data("fiji");
    rig_run(rig, "buffer_load_dword v1, off, s[4:7], 0; s_sleep 40; v_mov_b32 v10, v1");
    CHECK_EQUAL(rig->vgpr[10][0], LOADED);
    CHECK(finding_of(rig, FINDING_MISSING_WAITCNT), "no finding");
    rig_destroy(rig);
}

TEST(a_count_of_one_covers_only_the_earlier_load)
{
    struct rig *rig = rig_with_data("fiji");
    rig_run(rig, "buffer_load_dword v1, off, s[4:7], 0; s_sleep 2;"
                 "buffer_load_dword v2, off, s[4:7], 0 offset:2048;"
                 "s_waitcnt vmcnt(1); v_mov_b32 v10, v1; v_mov_b32 v11, v2");
    CHECK_EQUAL(rig->vgpr[10][0], LOADED);
    CHECK_EQUAL(rig->vgpr[11][0], OLD);
    rig_destroy(rig);
}

TEST(scalar_loads_return_out_of_order)
{
    struct rig *rig = rig_with_data("fiji");
    rig_run(rig, "s_load_dword s21, s[0:1], 0; s_waitcnt 0;"
                 "s_load_dword s20, s[0:1], 2048; s_load_dword s21, s[0:1], 0;"
                 "s_waitcnt lgkmcnt(1); s_mov_b32 s22, s20");
    CHECK_EQUAL(rig->sgpr[22], OLD);
    rig_destroy(rig);
}

TEST(a_late_result_overwrites_what_was_written_meanwhile_in_its_own_lanes)
{
    struct rig *rig = rig_with_data("fiji");
    rig_run(rig, "s_mov_b64 exec, 1; buffer_load_dword v1, off, s[4:7], 0; s_mov_b64 exec, 3;"
                 "v_mov_b32 v1, 20; v_mov_b32 v10, v1; s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[10][0], 20);
    CHECK_EQUAL(rig->vgpr[1][0], LOADED);
    CHECK_EQUAL(rig->vgpr[1][1], 20);
    rig_destroy(rig);
}

/* The Vega manual wants 2 wait states here. */
TEST(dpp_reads_the_old_value_inside_its_window)
{
    static const char *const gaps[] = {"", "s_nop 0;", "s_nop 1;", "v_nop; s_mov_b32 s30, 0;"};
    for (uint32_t i = 0; i < COUNT_OF(gaps); i++) {
        struct rig *rig = rig_with_data("vega10");
        rig_run(rig,
                "v_mov_b32 v1, 20; %s v_mov_b32_dpp v10, v1 row_shr:1 row_mask:0xf bank_mask:0xf",
                gaps[i]);
        CHECK_EQUAL(rig->vgpr[10][1], i < 2 ? OLD : 20);
        CHECK_EQUAL(rig->vgpr[1][0], 20);
        rig_destroy(rig);
    }
}

/* And 4 here. */
TEST(a_window_reaches_across_a_branch)
{
    for (uint32_t nops = 2; nops <= 3; nops++) {
        struct rig *rig = rig_with_data("tahiti");
        rig_ramp(rig, 3, 100, 1);
        rig_ramp(rig, 4, 20, 0);
        rig_run(rig,
                "v_readfirstlane_b32 s20, v4; s_branch far; s_nop 7; far: s_nop %u;"
                "v_readlane_b32 s21, v3, s20",
                nops - 1);
        CHECK_EQUAL(rig->sgpr[21], 100 + (nops < 3 ? OLD : 20));
        rig_destroy(rig);
    }
}

TEST(code_that_keeps_no_rules_yet_needs_no_waits)
{
    const struct inst insts[] = {
        {OP_s_load_dword, .dst = sgpr_operand(2, 1), .src = {sgpr_operand(0, 2)},
         .memory.has_offset = true},
        {OP_s_store_dword, .src = {sgpr_operand(0, 2), {0}, sgpr_operand(2, 1)},
         .memory = {.offset = 4, .has_offset = true}},
        {OP_s_endpgm},
    };
    for (uint32_t rules = RULE_ALLOCATED; rules <= (RULE_ALLOCATED | RULE_WAITS);
         rules += RULE_WAITS) {
        struct rig *rig = rig_create("fiji", RIG_ACCURATE);
        uint32_t *data = bind_buffer(rig, 0, 64, (struct memory_type){0});
        const uint64_t code = code_install_listing(rig->gpu, insts, COUNT_OF(insts),
                                                   (struct bytes){0}, rules, &rig->error);
        struct dispatch_call dispatch = {{code, .rsrc2 = field_put(2, RSRC2_USER_SGPRS),
                                          .user_sgprs = {rig->sgpr[0], rig->sgpr[1]}},
                                         {1, 1, 1},
                                         {1, 1, 1}};
        data[0] = LOADED;
        CHECK(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
        CHECK_EQUAL(data[1], rules & RULE_WAITS ? 0 : LOADED);
        memory_release(&rig->gpu->memory, code);
        rig_destroy(rig);
    }
}

TEST(a_load_to_lds_lands_when_its_counter_falls)
{
    struct rig *rig = rig_with_data("vega10");
    rig->lds[0] = OLD;
    rig_run(rig, "s_mov_b32 m0, 0; s_nop 0; buffer_load_dword off, s[4:7], 0 lds;"
                 "ds_read_b32 v10, v0; s_waitcnt 0; ds_read_b32 v11, v0; s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[10][0], OLD);
    CHECK_EQUAL(rig->vgpr[11][0], LOADED);
    rig_destroy(rig);
}

TEST(scalar_and_vector_accesses_pass_each_other)
{
    for (uint32_t waits = 0; waits < 2; waits++) {
        const char *wait = waits ? "s_waitcnt 0" : "s_nop 0";
        struct rig *rig = rig_with_data("fiji");
        rig_run(
            rig,
            "s_load_dword s21, s[0:1], 0; %s; buffer_store_dword v1, off, s[4:7], 0; s_waitcnt 0;"
            "buffer_store_dword v1, off, s[4:7], 0 offset:2048; %s;"
            "s_load_dword s22, s[0:1], 2048; s_waitcnt 0",
            wait, wait);
        CHECK_EQUAL(rig->sgpr[21], waits ? LOADED : OLD);
        CHECK_EQUAL(rig->sgpr[22], waits ? OLD : LOADED);
        rig_destroy(rig);
    }
}

/* Group 0 reads the flag and then the data, over and over, until it has seen the flag. It runs with
 * several delays, so that one of its reads comes between the two. */
static bool sees_flag_without_data(const char *wait)
{
    bool is_seen = false;

    for (uint32_t delay = 0; delay < 8; delay++) {
        struct rig *rig = rig_create("fiji", RIG_ACCURATE);
        bind_buffer(rig, 0, 4096, (struct memory_type){0});
        rig_ramp(rig, 1, LOADED, 0);
        run_groups(rig, 2,
                   "s_cmp_eq_u32 s99, 0; s_cbranch_scc1 poll; s_sleep %u;"
                   "buffer_store_dword v1, off, s[4:7], 0 offset:2048; %s;"
                   "buffer_atomic_swap v1, off, s[4:7], 0; s_endpgm;"
                   "poll: buffer_load_dword v0, off, s[4:7], 0 glc;"
                   "buffer_load_dword v1, off, s[4:7], 0 offset:2048 glc; s_waitcnt 0;"
                   "v_cmp_eq_u32 vcc, 0, v0; s_cbranch_vccnz poll",
                   20 + delay, wait);
        is_seen |= rig->vgpr[1][0] != LOADED;
        rig_destroy(rig);
    }
    return is_seen;
}

TEST(a_flag_passes_data_that_was_not_waited_for)
{
    CHECK(sees_flag_without_data("s_nop 0"), "the stores kept their order");
    CHECK(!sees_flag_without_data("s_waitcnt 0"), "a release failed");
}
