/* Grids of several workgroups on the fast engine. */
#include "driver/submit.h"
#include "isa/fields.h"
#include "tests/sim/rig.h"
#include "util/array.h"

enum { GROUPS = 3 };

/* Each leaves in v1 what a register held at the start, and then soils that register. */
static const char *const probes[] = {
    "v_mov_b32 v1, v9; v_mov_b32 v9, -1",
    "v_mov_b32 v1, v255; v_mov_b32 v255, -1",
    "v_mov_b32 v1, s2; s_mov_b32 s2, -1",
    "v_mov_b32 v1, s90; s_mov_b32 s90, -1",
    "s_mov_b32 m0, 200; s_nop 0; v_movrels_b32 v1, v2; v_movreld_b32 v2, -1",
    ("s_set_gpr_idx_on 50, gpr_idx(SRC0); v_mov_b32 v1, v2; s_set_gpr_idx_mode gpr_idx(DST)\n"
     "v_mov_b32 v2, -1; s_set_gpr_idx_off"),
};

/* A wave takes the place of one that has ended. */
TEST(no_register_is_left_from_an_earlier_wave)
{
    for (uint32_t i = 0; i < COUNT_OF(probes); i++) {
        struct rig *rig = rig_create("fiji", RIG_FAST);
        const uint64_t code = rig_load(rig, arena_printf(test_arena(),
                                                         "%s; v_add_u32 v1, vcc, 1, v1\n"
                                                         "v_mov_b32 v2, s0; v_mov_b32 v3, s1\n"
                                                         "flat_store_dword v[2:3], v1; s_endpgm",
                                                         probes[i]));
        struct dispatch_call dispatch = {.shader = rig->shader,
                                         .grid = {GROUPS * WAVE_LANES, 1, 1},
                                         .group = {WAVE_LANES, 1, 1}};
        uint64_t address;
        const uint32_t *result = rig_memory(rig, sizeof *result, &address);

        dispatch.shader.entry = code;
        dispatch.shader.rsrc2 = field_put(2, RSRC2_USER_SGPRS);
        memcpy(dispatch.shader.user_sgprs, &address, sizeof address);
        CHECK(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
        CHECK(*result == 1, "0x%x was left for %s", *result - 1, probes[i]);
        memory_release(&rig->gpu->memory, code);
        rig_destroy(rig);
    }
}

/* Of a wave's lanes, some share a counter and some only a place in the table that joins them. */
TEST(atomic_adds_on_several_threads_give_each_ticket_once)
{
    enum { ITEMS = 64 * 256, COUNTERS = 8, SPACING = 96, EACH = ITEMS / COUNTERS };
    struct rig *rig = rig_create_with("vega10", (struct gpu_options){.fast = true, .threads = 2});
    struct dispatch_call dispatch = {rig->shader, {ITEMS, 1, 1}, {WAVE_LANES, 1, 1}};
    uint64_t addresses[2];
    const uint32_t *counters = rig_memory(rig, 4 * SPACING * COUNTERS, &addresses[0]);
    const uint32_t *tickets = rig_memory(rig, 4 * ITEMS, &addresses[1]);
    bool *is_given = arena_array(test_arena(), bool, ITEMS);
    uint32_t given = 0;

    dispatch.shader.entry = rig_load(
        rig, "v_and_b32 v1, 7, v0; v_mul_u32_u24 v1, 384, v1; v_mov_b32 v2, 3\n"
             "global_atomic_add v2, v1, v2, s[0:1] glc; v_lshl_add_u32 v0, s4, 6, v0\n"
             "v_lshlrev_b32 v0, 2, v0; s_waitcnt 0; global_store_dword v0, v2, s[2:3]; s_endpgm");
    dispatch.shader.rsrc2 = field_put(4, RSRC2_USER_SGPRS) | RSRC2_GROUP_ID_X;
    memcpy(dispatch.shader.user_sgprs, addresses, sizeof addresses);
    REQUIRE(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
    for (uint32_t n = 0; n < ITEMS; n++) {
        if (tickets[n] % 3 == 0 && tickets[n] / 3 < EACH)
            is_given[n % COUNTERS * EACH + tickets[n] / 3] = true;
    }
    for (uint32_t n = 0; n < ITEMS; n++)
        given += is_given[n];
    CHECK_EQUAL(given, ITEMS);
    for (uint32_t n = 0; n < COUNTERS; n++)
        CHECK_EQUAL(counters[n * SPACING], 3 * EACH);
    rig_destroy(rig);
}

/* Some threads come too late for any group. */
TEST(a_fault_in_the_first_group_is_reported_whatever_the_threads_do)
{
    struct rig *rig = rig_create_with("vega10", (struct gpu_options){.fast = true, .threads = 8});
    struct dispatch_call dispatch = {rig->shader, {8 * WAVE_LANES, 1, 1}, {WAVE_LANES, 1, 1}};
    uint32_t reports = 0;

    dispatch.shader.entry = rig_load(rig, "s_cmp_eq_u32 s0, 0; s_cbranch_scc0 end\n"
                                          "global_store_dword v[2:3], v0, off; end: s_endpgm");
    dispatch.shader.rsrc2 = RSRC2_GROUP_ID_X;
    for (uint32_t n = 0; n < 1000; n++) {
        struct error error = {0};
        reports +=
            !submit_dispatch(rig->submitter, &dispatch, &error) && error.status == STATUS_FAULT;
    }
    CHECK_EQUAL(reports, 1000);
    rig_destroy(rig);
}
