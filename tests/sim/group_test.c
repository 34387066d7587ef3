/* A wave starts with clean registers, although it takes the place of an earlier one. */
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
