/* Chained handlers leave the registers and the instruction count that single steps do. */
#include "tests/sim/rig.h"
#include "util/array.h"
#include "util/random.h"
#include "util/text.h"

enum { PROGRAMS = 300, PIECES = 10, REGISTERS = 8 };

#define MOVED_PAIR \
    "v_mov_b32 v3, s1; v_add_co_u32 v2, vcc, s0, v0; v_addc_co_u32 v3, vcc, v3, v1, vcc"

/* Additions whose carries are read, overwritten or left, by every means. */
static const char *const pieces[] = {
    "v_add_co_u32 v0, vcc, v2, v4; v_addc_co_u32 v1, vcc, v3, v5, vcc",
    "v_add_co_u32 v2, vcc, s0, v2; v_addc_co_u32 v3, vcc, v1, v3, vcc",
    "v_add_co_u32 v4, vcc, s1, v0; v_addc_co_u32 v5, vcc, -1, v1, vcc",
    "v_add_co_u32 v4, s[2:3], v0, 7; v_addc_co_u32 v5, s[2:3], v1, 0, s[2:3]",
    "v_add_co_u32 v6, vcc, v0, v1; v_addc_co_u32 v7, vcc, v6, v2, vcc",
    MOVED_PAIR,
    "v_mov_b32 v1, s3; v_add_co_u32 v0, vcc, s2, v0; v_addc_co_u32 v1, vcc, 0, v1, vcc",
    "v_mov_b32 v5, vcc_lo; v_add_co_u32 v4, vcc, v6, v4; v_addc_co_u32 v5, vcc, v5, v5, vcc",
    "v_mov_b32 v5, 9; v_add_co_u32 v4, vcc, s0, v5; v_addc_co_u32 v5, vcc, v5, v7, vcc",
    "v_mov_b32 v7, s1; v_add_co_u32 v0, vcc, s0, v0; v_addc_co_u32 v1, vcc, v7, v1, vcc",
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

/* Each would be joined or lose its carry, but for one thing. The assembler refuses the words, which
 * are a move or one half of the addition with mul:2 or neg. */
static const char *const near_misses[] = {
    ".long 0xd1410003, 0x08000001; v_add_co_u32 v2, vcc, s0, v0; v_addc_co_u32 v3, vcc, v3, v1, vcc",
    ".long 0xd1196a02, 0x08020000; v_addc_co_u32 v3, vcc, v3, v1, vcc",
    ".long 0xd1196a02, 0x40020000; v_addc_co_u32 v3, vcc, v3, v1, vcc",
    "v_add_co_u32 v2, vcc, s0, v0; .long 0xd11c6a03, 0x09aa0303",
    "v_mov_b32 v3, s1; v_add_co_u32 v2, vcc, s0, v0; .long 0xd11c6a03, 0x21aa0303",
    "s_branch 1; " MOVED_PAIR,
    "s_branch 2; " MOVED_PAIR,
    "s_setvskip 1, 0; " MOVED_PAIR "; s_mov_b64 vcc, 0; s_setvskip 0, 0",
    "s_set_gpr_idx_on 2, gpr_idx(DST); " MOVED_PAIR,
    /* The second is indexed out of range, and so leaves the carry of the first. */
    ("s_set_gpr_idx_on 1, gpr_idx(DST); v_subrev_co_u32 v1, vcc, v0, v3\n"
     "v_add_co_u32 v255, vcc, v0, v3; s_mov_b64 s[2:3], vcc"),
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

TEST(near_misses_match_single_steps)
{
    for (uint32_t i = 0; i < COUNT_OF(near_misses); i++) {
        struct rig *rigs[] = {rig_create("vega10", RIG_FAST), rig_create("vega10", RIG_ACCURATE)};

        for (uint32_t n = 0; n < COUNT_OF(rigs); n++) {
            randomize(rigs[n], &(struct random){i});
            rig_run(rigs[n], "%s; s_mov_b64 vcc, 0", near_misses[i]);
        }
        CHECK(same_registers(rigs[0], rigs[1]), "the engines differ on %s", near_misses[i]);
        rig_destroy(rigs[0]);
        rig_destroy(rigs[1]);
    }
}

TEST(a_carry_is_dropped_at_the_end_only_if_registers_are_not_dumped)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    rig_ramp(rig, 0, UINT32_MAX, 0);
    for (rig->shader.use = CODE_LAUNCHED; rig->shader.use <= CODE_DUMPED; rig->shader.use++) {
        rig_run(rig, "v_add_u32 v1, vcc, 3, v0");
        CHECK_EQUAL(rig->vgpr[1][0], 2);
        CHECK_EQUAL(rig->sgpr[SGPR_VCC], rig->shader.use == CODE_DUMPED ? UINT32_MAX : 0);
    }
    rig_destroy(rig);
}

/* The words are v_add_co_u32 v2, s[101:102], s0, v0. Scratch accesses read s102 unnamed. */
TEST(a_carry_that_reaches_into_flat_scratch_is_kept)
{
    struct rig *rig = rig_create("vega10", RIG_FAST);

    rig->shader.use = CODE_LAUNCHED;
    rig->sgpr[0] = 1;
    rig_ramp(rig, 0, UINT32_MAX, 0);
    rig_run(rig, ".long 0xd1196502, 0x00020000");
    CHECK_EQUAL(rig->sgpr[SGPR_FLAT_SCRATCH_GFX8], UINT32_MAX);
    rig_destroy(rig);
}

TEST(a_long_run_of_code_is_counted_exactly)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    rig_run(rig, ".rept 1000\ns_add_u32 s0, s0, 1\ns_waitcnt 0\ns_nop 0\n.endr");
    CHECK_EQUAL(rig->sgpr[0], 1000);
    CHECK_EQUAL(rig->gpu->counts.instructions, 3001);
    rig_destroy(rig);
}
