/* Addresses that are a base and a stride: their guards hold where they should, and only there. */
#include "isa/fields.h"
#include "sim/engine/jit/jit.h"
#include "tests/jit/pair.h"
#include "tests/jit/random_program.h"
#include "tests/jit/rounds.h"
#include "util/text.h"

enum { CHAINS = 40, FIRST_KEPT = 16 };

/* Near where the lanes of a wave start to wrap, to carry or to cross a bound. */
static uint32_t near_an_edge(struct random *random)
{
    static const uint32_t edges[] = {0, 0, 0, 256, 1 << 16, 1 << 23, 1 << 24, 1 << 30, 1u << 31};
    const uint32_t edge = edges[random_below(random, COUNT_OF(edges))];

    if (one_in(random, 3))
        return edge + WAVE_LANES * (random_below(random, 5) - 2);
    return one_in(random, 2) ? edge + random_below(random, 200) - 100 : random_below(random, 9);
}

static void put_near_edges(struct rig *rig, struct random *random)
{
    for (uint32_t n = 0; n < RANDOM_SGPRS; n++)
        rig->sgpr[n] = near_an_edge(random);
}

static const char *any_vgpr(struct random *random)
{
    return PICK(random, "v4", "v4", "v4", "v5", "v6", "v7", "v1");
}

static const char *any_constant(struct random *random)
{
    return PICK(random, "0", "1", "2", "4", "6", "9", "30", "31", "63", "-1", "-4", "-16");
}

static const char *any_source(struct random *random)
{
    return one_in(random, 2) ? any_constant(random) : any_vgpr(random);
}

/* v4 and v5 hold the value so far, and v6 and v7 are the same in all lanes. */
static void add_link(struct text *text, struct random *random)
{
    const char *const a = any_source(random), *const b = any_vgpr(random);
    const char *const c = any_source(random), *const result = PICK(random, "v4", "v4", "v5");

    switch (random_below(random, 7)) {
    case 0:
        text_printf(text, "v_%s %s, %s, %s\n",
                    PICK(random, "add_u32", "sub_u32", "subrev_u32", "mul_lo_u32", "mul_u32_u24",
                         "mul_i32_i24", "min_u32", "min_i32", "max_u32", "max_i32"),
                    result, a, b);
        break;
    case 1:
        text_printf(text, "v_%s_b32 %s, %s, %s\n", PICK(random, "and", "or"), result,
                    one_in(random, 2) ? a : PICK(random, "0xffff", "0x1ffc", "0xffffff00"), b);
        break;
    case 2:
        text_printf(text, "v_%s %s, %s, %s\n",
                    PICK(random, "lshlrev_b32", "lshrrev_b32", "ashrrev_i32"), result, a, b);
        break;
    case 3:
        text_printf(text, "v_%s %s, %s, %s, %s\n",
                    PICK(random, "add3_u32", "mad_u32_u24", "mad_i32_i24", "lshl_add_u32",
                         "add_lshl_u32", "lshl_or_b32", "med3_u32", "med3_i32"),
                    result, b, a, c);
        break;
    case 4:
        text_printf(text, "v_%s_co_u32 v4, vcc, %s, %s; v_%s_co_u32 v5, vcc, %s, v5, vcc\n",
                    PICK(random, "add", "sub", "subrev"), a, b,
                    PICK(random, "addc", "subb", "subbrev"), c);
        break;
    case 5:
        text_printf(text, "v_%s v[4:5], %s, v[%s]\n",
                    PICK(random, "lshlrev_b64", "lshrrev_b64", "ashrrev_i64"), any_constant(random),
                    PICK(random, "4:5", "3:4"));
        break;
    default:
        text_printf(text, "v_mad_%s v[4:5], vcc, %s, %s, v[%s]; s_mov_b64 vcc, 0\n",
                    PICK(random, "u64_u32", "i64_i32"), b, a, PICK(random, "4:5", "6:7"));
    }
}

/* Each chain leads to an address, which is 0 whatever its value, and is then kept. */
static const char *random_chains(struct random *random)
{
    struct text text = {.arena = test_arena()};

    for (uint32_t n = 0; n < CHAINS; n++) {
        text_printf(&text, "v_add_u32 v4, s%u, v%u\n", random_below(random, RANDOM_SGPRS),
                    one_in(random, 4));
        for (uint32_t vgpr = 3; vgpr < 8; vgpr += 1 + (vgpr == 3))
            text_printf(&text, "v_mov_b32 v%u, s%u\n", vgpr, random_below(random, RANDOM_SGPRS));
        for (uint32_t links = 1 + random_below(random, 3); links; links--)
            add_link(&text, random);
        text_printf(&text,
                    "v_mov_b32 v%u, v4; v_mov_b32 v%u, v5; v_add_u32 v4, v4, v5\n"
                    "v_mul_lo_u32 v4, v4, 0; ds_read_b32 v4, v4; %ss_barrier\n",
                    FIRST_KEPT + 2 * n, FIRST_KEPT + 2 * n + 1,
                    one_in(random, 4) ? "" : "s_mov_b64 vcc, 0; ");
    }
    return text_string(&text);
}

TEST(random_arithmetic_near_its_edges)
{
    for (uint32_t n = 0; n < test_rounds() * 4; n++) {
        struct pair pair = pair_create(VEGA10_SEED + PAIR_CHIPS * n);
        struct random random = {n};
        const char *program = random_chains(&random);

        pair.has_local_ids = true;
        pair.adjust = put_near_edges;
        pair_set_mode(&pair, MODE_GRAPHICS_DEFAULT, CODE_DUMPED);
        for (uint32_t again = 0; again < 8; again++)
            pair_compare(&pair, &random, program);
        pair_destroy(&pair);
    }
}

TEST(random_blocks)
{
    for (uint32_t seed = 0; seed < test_rounds() * 2 * PAIR_CHIPS; seed++) {
        struct pair pair = pair_create(seed);
        struct random random = {seed};

        pair.has_local_ids = true;
        pair_compare(&pair, &random, random_accesses(pair.target, &random));
        pair_destroy(&pair);
    }
}

/* A scalar load out of range is counted once, although the segment starts twice. */
#define CLAMPED_LOAD                                                                       \
    "s_buffer_load_dword s8, s[8:11], 0; v_add_u32 v0, vcc, s0, v0; v_max_i32 v0, 0, v0\n" \
    "v_ashrrev_i32 v1, 31, v0; v_lshlrev_b64 v[0:1], 2, v[0:1]; v_mov_b32 v2, s3\n"        \
    "v_add_u32 v0, vcc, s2, v0; v_addc_u32 v1, vcc, v2, v1, vcc; flat_load_dword v3, v[0:1]"

TEST(only_a_wave_at_the_edge_needs_the_general_translation)
{
    struct pair pair = pair_create(2);
    struct rig *rig = pair.rigs[1];
    const int32_t firsts[] = {5, 0, -3, -70, 9};

    rig->row_lanes = WAVE_LANES;
    for (uint32_t n = 0; n < 100; n++)
        ((uint32_t *)pair.buffers[1])[n] = 1000 + n;
    for (size_t i = 0; i < COUNT_OF(firsts) && rig->gpu->jit; i++) {
        rig_ramp(rig, 0, 0, 1);
        rig->sgpr[0] = (uint32_t)firsts[i];
        rig_set_sgpr64(rig, 2, pair.address);
        rig_run(rig, CLAMPED_LOAD);
        for (int32_t lane = 0; lane < WAVE_LANES; lane++)
            CHECK_EQUAL(rig->vgpr[3][lane], 1000 + MAX(firsts[i] + lane, 0));
        CHECK_EQUAL(jit_counts(rig->gpu->jit).ready, i < 2 ? 1 : 2);
        CHECK_EQUAL(rig->gpu->counts.out_of_range, i + 1);
        CHECK_EQUAL(rig->gpu->counts.instructions, 10 * (i + 1));
    }
    pair_destroy(&pair);
}
