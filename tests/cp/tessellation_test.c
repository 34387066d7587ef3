/* Patches of four control points. The HS has one lane for each, and passes on the id of its last
 * vertex and its own. Each becomes one isoline's two points, which stream out those ids with u. */
#include "tests/cp/streamed.h"

enum { GROUP_PATCHES = 40, FACTOR_BYTES = 1024, OFFCHIP_BUFFERS = 3, OFFCHIP_BYTES = 4096 };
enum { SWITCH_ON_EOI = 1 << 19 };

#define LOCAL_SHADER(id, place) \
    "s_mov_b32 m0, -1; v_lshlrev_b32 v9, 2, " place "; ds_write_b32 v9, " id ";"

/* The rings are in s[32:39], and their offsets in s40 and s41. */
static const char *hull_shader(const struct bench *bench, uint32_t offchip_skip,
                               uint32_t factor_skip)
{
    const uint32_t factors = factor_skip + (is_merged(bench) ? 0 : 4);

    return arena_printf(
        test_arena(),
        "s_mov_b32 m0, -1; v_lshlrev_b32 v9, 4, v1; ds_read_b32 v10, v9 offset:12;"
        "s_waitcnt lgkmcnt(0); v_lshlrev_b32 v10, 16, v10; v_mad_u32_u24 v10, v0, 16, v10;"
        "v_lshlrev_b32 v9, 2, v1; buffer_store_dword v10, v9, s[32:35], s40 offen offset:%u glc;"
        "v_mov_b32 v12, 1.0; v_mov_b32 v13, 1.0; v_lshlrev_b32 v11, 3, v1;"
        "buffer_store_dwordx2 v[12:13], v11, s[36:39], s41 offen offset:%u glc;",
        offchip_skip, factors);
}

static void set_hull_shader(struct bench *bench, uint32_t offchip_skip, uint32_t factor_skip)
{
    const char *body = hull_shader(bench, offchip_skip, factor_skip);

    if (is_merged(bench))
        set_code(bench, 0xb410,
                 arena_printf(
                     test_arena(),
                     "s_mov_b64 exec, -1; v_mbcnt_lo_u32_b32 v8, -1, 0;"
                     "v_mbcnt_hi_u32_b32 v8, -1, v8; s_and_b32 s31, s3, 0xff;"
                     "v_cmpx_gt_u32 vcc, s31, v8;" LOCAL_SHADER(
                         "v2", "v3") "s_waitcnt lgkmcnt(0); s_barrier; s_mov_b64 exec, -1;"
                                     "s_bfe_u32 s31, s3, 0x80008; v_cmpx_gt_u32 vcc, s31, v8;"
                                     "s_mov_b64 s[32:33], s[8:9]; s_mov_b64 s[34:35], s[10:11];"
                                     "s_mov_b64 s[36:37], s[12:13]; s_mov_b64 s[38:39], s[14:15];"
                                     "s_mov_b32 s40, s2; s_mov_b32 s41, s4; %s s_nop 0",
                     body));
    else
        set_code(
            bench, PGM_HS,
            arena_printf(test_arena(),
                         "s_mov_b64 s[32:33], s[0:1]; s_mov_b64 s[34:35], s[2:3];"
                         "s_mov_b64 s[36:37], s[4:5]; s_mov_b64 s[38:39], s[6:7];"
                         "s_mov_b32 s40, s12; s_mov_b32 s41, s13; %s"
                         "v_mov_b32 v14, 0x80000000; buffer_store_dword v14, off, s[4:7], s13 glc",
                         body));
}

static void split_instances(struct bench *bench)
{
    if (is_merged(bench))
        RUN(bench, SET_UCONFIG(0x30960, SWITCH_ON_EOI));
    else
        RUN(bench, SET_CONTEXT(0x28aa8, SWITCH_ON_EOI));
}

static struct bench open_tessellation(struct machine machine)
{
    struct bench bench = open_bench(machine.chip, machine.engine, PATCHES);
    const struct buffer_descriptor factors = new_ring(&bench, FACTOR_BYTES);
    const struct buffer_descriptor offchip = new_ring(&bench, OFFCHIP_BUFFERS * OFFCHIP_BYTES);
    const uint32_t buffering = OFFCHIP_BUFFERS - (bench.rig->gpu->options.target.gfx >= GFX8);

    RUN(&bench, SET_CONTEXT(0x28b54, 0x145, GROUP_PATCHES | 4 << 8 | 1 << 14),
        SET_CONTEXT(0x28a18, 0x42800000),
        SET_UCONFIG(0x30938, FACTOR_BYTES / 4, buffering | 3 << 9,
                    (uint32_t)(factors.address >> 8)),
        SET_SH(PGM_VS + 12, USER_SGPRS | SO_EN | SO_BASE0_EN | OC_LDS_EN));
    if (is_merged(&bench)) {
        RUN(&bench, SET_SH(PGM_HS + 8, RSRC1 | 1 << 28, USER_SGPRS | 2 << 16),
            SET_UCONFIG(0x30944, (uint32_t)(factors.address >> 40)));
    } else {
        RUN(&bench, SET_SH(PGM_LS + 8, RSRC1 | VGPR_COMP_CNT, USER_SGPRS | 2 << 7),
            SET_SH(PGM_HS + 8, RSRC1, USER_SGPRS | OC_LDS_EN));
        set_code(&bench, PGM_LS, LOCAL_SHADER("v0", "v1") "s_nop 0");
    }
    set_hull_shader(&bench, 0, 0);
    set_code(&bench, PGM_VS,
             "v_lshlrev_b32 v9, 2, v2; buffer_load_dword v10, v9, s[4:7], s15 offen glc;"
             "v_cvt_u32_f32 v0, v0; s_waitcnt vmcnt(0); v_or_b32 v0, v0, v10;" STREAM_OUT);
    set_buffer(&bench, PGM_HS, 0, offchip);
    set_buffer(&bench, PGM_HS, 4, factors);
    set_buffer(&bench, PGM_VS, 4, offchip);
    return bench;
}

/* Counts the points that are not as they should be. */
static uint32_t wrong_points(struct bench *bench, uint32_t patches)
{
    uint32_t wrong = 0;

    RUN(bench, DRAW(4 * patches + 3), SAMPLE(bench, 30, STATISTICS));
    CHECK_EQUAL(filled_dwords(bench), 2 * patches);
    for (uint32_t n = 0; n < 2 * patches; n++)
        wrong += bench->data[n] != ((n / 2 * 4 + 3) << 16 | n / 2 << 4 | n % 2);
    return wrong;
}

TEST(patches_come_out_in_order_through_small_rings)
{
    enum { COUNT = 501 };

    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_tessellation(machines[i]);
        CHECK_EQUAL(wrong_points(&bench, COUNT), 0);
        CHECK_EQUAL(bench.data[STATISTICS + 2 * 3], 4 * COUNT);
        CHECK_EQUAL(bench.data[STATISTICS + 2 * 8], COUNT);
        CHECK_EQUAL(bench.data[STATISTICS + 2 * 9], 2 * COUNT);
        close_bench(&bench, NULL, NULL);
    }
}

/* The first wave has the control points of 16 patches, and every HS lane. */
TEST(vega10_misplaces_the_inputs_of_a_wave_without_hull_lanes)
{
    for (uint32_t patches = 16; patches <= 17; patches++) {
        struct bench bench = open_tessellation((struct machine){"vega10", RIG_FAST});
        CHECK_EQUAL(wrong_points(&bench, patches) != 0, patches == 17);
        close_bench(&bench, NULL, NULL);
    }
}

TEST(patch_ids_restart_only_where_instances_are_split)
{
    for (uint32_t n = 0; n < 2 * COUNT_OF(machines); n++) {
        struct bench bench = open_tessellation(machines[n / 2]);
        if (n % 2)
            split_instances(&bench);
        RUN(&bench, PKT3(0x2f, 2), DRAW(4));
        CHECK_STRING(streamed(&bench),
                     n % 2 ? "30000 30001 30000 30001" : "30000 30001 30010 30011");
        close_bench(&bench, NULL, NULL);
    }
}

TEST(mistakes_with_rings_are_findings)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_tessellation(machines[i]);
        set_hull_shader(&bench, OFFCHIP_BYTES - 4, 0);
        RUN(&bench, DRAW(8));
        close_bench(&bench, "ring-overrun", "hull: it writes byte 12288 of the off-chip ring");

        bench = open_tessellation(machines[i]);
        set_hull_shader(&bench, 0, 4);
        RUN(&bench, DRAW(4 * GROUP_PATCHES));
        close_bench(&bench, "ring-overrun", "of the tessellation factor ring, outside its");

        bench = open_tessellation(machines[i]);
        set_buffer(&bench, PGM_VS, 4, new_ring(&bench, 2 * OFFCHIP_BYTES));
        RUN(&bench, DRAW(4));
        close_bench(&bench, "ring-overrun", "which its descriptor puts out of range");
    }
}

TEST(a_load_without_glc_reads_what_an_earlier_patch_left)
{
    struct bench bench = open_tessellation(machines[0]);

    set_code(&bench, PGM_VS,
             "v_lshlrev_b32 v9, 2, v2; buffer_load_dword v0, v9, s[4:7], s15 offen;"
             "s_waitcnt vmcnt(0);" STREAM_OUT);
    RUN(&bench, PKT3(0x58, 1 << 29, 0, 0, 0, 0, 0), DRAW(4 * 500));
    close_bench(&bench, "stale-read", "vertex: read");
}

TEST(faults)
{
    struct bench bench = open_tessellation(machines[1]);

    set_code(&bench, PGM_HS, "s_nop 0");
    bench_expect_fault(&bench, STATUS_UNSUPPORTED, "control word", WORDS(DRAW(4)));
    bench_expect_fault(&bench, STATUS_FAULT, "factors from unmapped address",
                       WORDS(SET_UCONFIG(0x30940, 0), DRAW(4)));
    bench_expect_fault(&bench, STATUS_FAULT, "VGT_TF_RING_SIZE has no room",
                       WORDS(SET_UCONFIG(0x30938, 80), DRAW(4)));
    bench_expect_fault(&bench, STATUS_UNSUPPORTED, "VGT_TF_PARAM = 0x4",
                       WORDS(SET_CONTEXT(0x28b6c, 1 << 2), DRAW(4)));
    bench_expect_fault(&bench, STATUS_FAULT, "65 patches of 4",
                       WORDS(SET_CONTEXT(0x28b58, 65 | 4 << 8 | 1 << 14), DRAW(4)));
    bench_expect_fault(&bench, STATUS_FAULT, "takes only patches",
                       WORDS(SET_UCONFIG(0x30908, POINTS), DRAW(4)));
    close_bench(&bench, NULL, NULL);
}

TEST(random_registers)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_tessellation(machines[i]);
        draw_with_random_registers(&bench, WORDS(0x28a18, 0x28a1c, 0x28b54, 0x28b58, 0x28b6c));
    }
}
