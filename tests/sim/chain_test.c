/* Chained handlers leave the registers and the instruction count that single steps do. */
#include "tests/sim/rig.h"
#include "util/array.h"
#include "util/random.h"
#include "util/text.h"

enum { PROGRAMS = 300, PIECES = 10, REGISTERS = 8 };

/* Vector and scalar work, branches into it, and waits. */
static const char *const pieces[] = {
    "v_add_co_u32 v0, vcc, v2, v4; v_addc_co_u32 v1, vcc, v3, v5, vcc",
    "v_add_co_u32 v4, s[2:3], v0, 7; v_addc_co_u32 v5, s[2:3], v1, 0, s[2:3]",
    "v_add_co_u32 v3, vcc, v3, v6",
    "s_cbranch_scc1 1; s_mov_b64 vcc, s[0:1]",
    "s_cbranch_scc0 1; v_cndmask_b32 v1, v2, v3, vcc; s_mov_b64 vcc, -1",
    "s_branch 1; s_mov_b64 vcc, 0",
    "s_barrier",
    "v_subrev_co_u32 v1, s[2:3], v5, v1",
    "v_sub_co_u32 v2, vcc, v7, v2 clamp",
    "v_cndmask_b32 v6, v0, v7, vcc",
    "s_add_u32 s0, s0, vcc_hi",
    "s_add_u32 s1, s1, vccz",
    "s_xor_b32 s1, s1, s3",
    "s_mov_b32 vcc_lo, s0",
    "s_cmov_b64 vcc, s[0:1]",
    "s_mov_b64 s[2:3], s[0:1]",
    "s_cbranch_vccz 1; s_not_b32 s0, s0",
    "s_mov_b32 m0, 2; s_nop 0; s_movrels_b32 s1, s0",
    "s_branch 1; v_add_co_u32 v0, vcc, v2, v4; v_addc_co_u32 v1, vcc, v3, v5, vcc",
    "s_setvskip 1, 0; v_add_co_u32 v0, vcc, v0, v0; s_setvskip 0, 0",
    "s_waitcnt 0; s_nop 3",
    "s_orn2_b64 exec, s[0:1], exec",
};

static void randomize(struct rig *rig, struct random *random)
{
    for (uint32_t n = 0; n < REGISTERS; n++) {
        rig->sgpr[n] = (uint32_t)random_next(random);
        rig_ramp(rig, n, (uint32_t)random_next(random), (uint32_t)random_next(random));
    }
    rig_set_sgpr64(rig, SGPR_EXEC, UINT64_MAX);
}

static bool same_registers(const struct rig *a, const struct rig *b)
{
    return !memcmp(a->vgpr, b->vgpr, REGISTERS * sizeof *a->vgpr) &&
           !memcmp(a->sgpr, b->sgpr, sizeof a->sgpr);
}

/* The last wait states keep one piece from being a hazard for the next. */
static void run_program(struct rig *rig, struct random random)
{
    struct text text = {.arena = test_arena()};

    randomize(rig, &random);
    for (uint32_t n = 0; n < PIECES; n++)
        text_printf(&text, "%s; s_nop 4\n", pieces[random_below(&random, COUNT_OF(pieces))]);
    rig_run(rig, "%s", text_string(&text));
}

TEST(chains_match_single_steps)
{
    struct rig *fast = rig_create("vega10", RIG_FAST),
               *accurate = rig_create("vega10", RIG_ACCURATE);

    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        run_program(fast, (struct random){seed});
        run_program(accurate, (struct random){seed});
        CHECK(same_registers(fast, accurate), "the engines differ with seed %u", (uint32_t)seed);
    }
    CHECK_EQUAL(fast->gpu->counts.instructions, accurate->gpu->counts.instructions);
    rig_destroy(fast);
    rig_destroy(accurate);
}

TEST(a_long_run_of_code_is_counted_exactly)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    rig_run(rig, ".rept 1000\ns_add_u32 s0, s0, 1\ns_waitcnt 0\ns_nop 0\n.endr");
    CHECK_EQUAL(rig->sgpr[0], 1000);
    CHECK_EQUAL(rig->gpu->counts.instructions, 3001);
    rig_destroy(rig);
}
