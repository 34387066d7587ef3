/* Kernels whose bottleneck is known by construction. */
#include "sim/engine/accurate/commands.h"
#include "tests/accurate/support.h"

/* Each runs 60 times. s99 is the group and s100 the wave; v0 is 128 times the lane. */
static const struct kernel_case {
    const char *bottleneck, *code;
    uint32_t groups, waves;
    uint8_t mtype;
} cases[] = {
    {"launch overhead", "s_endpgm", 1, 1},
    {"wave launch rate", "s_endpgm", 4000, 1},
    {"vector ALU", "v_rcp_f32 v1, v1; v_rcp_f32 v1, v1", 16, 4},
    /* One SIMD of each CU has a second wave, which only queues for its ALU. */
    {"vector ALU", "v_rcp_f64 v[2:3], v[2:3]", 4, 5},
    {"scalar ALU", "s_mul_i32 s21, s21, s21; s_mul_i32 s21, s21, s21; s_mov_b32 s22, 0", 32, 4},
    {"LDS bandwidth", "ds_read_b32 v1, v0", 16, 4},
    {"L1 bandwidth", "buffer_load_dword v1, v0, s[4:7], 0 offen", 16, 4},
    {"L2 bandwidth", "buffer_atomic_add v1, off, s[4:7], 0", 16, 4},
    {"DRAM bandwidth", "buffer_load_dword v1, v0, s[4:7], 0 offen", 16, 4, 3 /* uncached */},
    {"memory latency", "buffer_load_dword v1, off, s[4:7], 0 glc; s_waitcnt 0", 1, 1},
    {"LDS and scalar memory latency",
     "ds_read_b32 v1, v2; s_waitcnt 0; ds_read_b32 v1, v2; s_waitcnt 0", 4, 1},
    {"too few waves", "v_add_u32 v1, vcc, 1, v1; s_mov_b32 s21, 0; s_branch 1; s_nop 0", 4, 4},
    {"barriers", "s_cmp_eq_u32 s100, 0; s_cbranch_scc0 1; s_sleep 4; s_barrier", 4, 8},
    {"load imbalance",
     "s_cmp_eq_u32 s99, 0; s_cbranch_scc0 2; v_rcp_f64 v[2:3], v[2:3];"
     "s_sleep 4",
     8, 4},
};

static void check_case(const struct kernel_case *kernel)
{
    struct rig *rig = rig_create("fiji,cus=4,mem-gbps=64", RIG_ACCURATE);
    const struct statistics *statistics = accurate_statistics(rig->gpu);
    uint64_t sum = 0;

    use_few_registers(rig);
    bind_buffer(rig, 0, 8192, (struct memory_type){kernel->mtype});
    rig_ramp(rig, 0, 0, 128);
    rig->shader.lds_bytes = kernel->waves > 1 ? 8192 : 512;
    rig->waves = kernel->waves;
    time_submission(rig->gpu);
    run_groups(rig, kernel->groups,
               "s_mov_b32 s20, 59; again: %s; s_sub_u32 s20, s20, 1; s_cbranch_scc0 again",
               kernel->code);
    CHECK_STRING(statistics_bottleneck(statistics), kernel->bottleneck);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum += statistics->breakdown[cause];
    CHECK_EQUAL(sum, statistics->cycles);
    rig_destroy(rig);
}

TEST(the_bottleneck_is_named_and_the_parts_add_up)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(&cases[i]);
}

TEST(code_that_runs_once_waits_for_its_fetches)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);

    rig_run(rig, "%s", repeated("v_nop", 1024));
    CHECK_STRING(statistics_bottleneck(accurate_statistics(rig->gpu)), "instruction fetch");
    rig_destroy(rig);
}
