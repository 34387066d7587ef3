/* The accurate engine's translated stretches hide nothing that wrong code would show. */
#include <stdlib.h>

#include "sim/check/check.h"
#include "sim/engine/jit/jit.h"
#include "tests/sim/rig.h"

/* v[0:1] points to a dword. */
static struct rig *translating_rig(uint32_t **memory)
{
    setenv("GCNSIM_CACHE", test_path("cache"), true);
    struct rig *rig = rig_create_with("vega10", (struct gpu_options){.jit = JIT_ALWAYS});
    uint64_t address;

    *memory = rig_memory(rig, sizeof **memory, &address);
    rig_ramp(rig, 0, (uint32_t)address, 0);
    rig_ramp(rig, 1, (uint32_t)(address >> 32), 0);
    return rig;
}

TEST(an_undefined_sum_is_followed_among_defined_ones)
{
    for (uint32_t stored = 3; stored <= 5; stored++) {
        uint32_t *memory;
        struct rig *rig = translating_rig(&memory);

        rig->defined_vgprs = 2;
        rig_run(rig,
                "s_mov_b32 s0, 9; v_mov_b32 v2, 0; again: v_add_u32 v2, 1, v2;"
                "v_add_u32 v3, 2, v2; s_waitcnt vmcnt(0); v_add_u32 v4, v3, v4; v_mov_b32 v5, v4;"
                "s_sub_u32 s0, s0, 1; s_cbranch_scc0 again; global_store_dword v[0:1], v%u, off",
                stored);
        CHECK_EQUAL(jit_counts(rig->gpu->jit).ready, 1);
        REQUIRE(gpu_finding_count(rig->gpu) == (stored != 3), "v%u", stored);
        if (stored == 3)
            CHECK_EQUAL(*memory, 12);
        else
            CHECK_EQUAL(gpu_finding(rig->gpu, 0)->kind, FINDING_UNDEFINED_VALUE);
        rig_destroy(rig);
    }
}

TEST(a_missing_wait_shows_a_value_that_was_dead)
{
    uint32_t *memory;
    struct rig *rig = translating_rig(&memory);

    *memory = 100;
    rig_run(rig, "v_mov_b32 v2, 3; v_add_u32 v2, 2, v2; v_add_u32 v2, 2, v2;"
                 "global_load_dword v2, v[0:1], off; v_mov_b32 v3, v2; s_waitcnt vmcnt(0)");
    CHECK_EQUAL(jit_counts(rig->gpu->jit).ready, 1);
    CHECK_EQUAL(rig->vgpr[2][0], 100);
    CHECK_EQUAL(rig->vgpr[3][0], 7);
    rig_destroy(rig);
}
