/* Liveness over the control-flow graph. */
#include "sim/core/cfg.h"
#include "tests/sim/rig.h"

TEST(a_value_is_live_if_any_path_may_read_it)
{
    static const struct {
        bool live;
        const char *rest;
    } cases[] = {
        {false, "s_endpgm"},
        {false, "s_mov_b64 vcc, 0\n s_cbranch_vccz 0\n s_endpgm"},
        {true, "s_mov_b32 vcc_lo, 0\n s_cbranch_vccz 0\n s_endpgm"},
        {true, "s_cmov_b64 vcc, 0\n s_endpgm"},
        {true, "s_mov_b32 s0, src_vccz\n s_endpgm"},
        {true, "s_cbranch_scc0 1\n s_mov_b64 vcc, 0\n s_mov_b64 s[0:1], vcc\n s_endpgm"},
        {false, "s_branch 1\n s_mov_b64 s[0:1], vcc\n s_endpgm"},
        {false, "s_add_u32 s0, s0, 1\n s_cbranch_scc0 -2\n s_endpgm"},
        {true, "s_setpc_b64 s[0:1]\n s_endpgm"},
        {true, "s_cbranch_scc0 30000\n s_endpgm"},
        {true, "s_movrels_b32 s0, s1\n s_endpgm"},
        {true, "s_setvskip 1, 0\n v_cmp_eq_u32 vcc, v0, v1\n s_cbranch_vccz 0\n s_endpgm"},
    };
    struct rig *rig = rig_create("vega10", RIG_FAST);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint64_t address =
            rig_load(rig, arena_printf(test_arena(), "s_mov_b64 vcc, 1\n%s", cases[i].rest));
        struct code *code = code_decode(rig->gpu, NULL, address, CODE_DUMPED);
        CHECK(cfg_is_live_after(&code->target, code->ops, VCC_OPERAND) == cases[i].live,
              "wrong before %s", cases[i].rest);
        arena_free(&code->arena);
    }
    rig_destroy(rig);
}
