/* Each ES passes on its vertex's id. A GS's body finds those from v10, the primitive's id in v16
 * and its invocation in v17. It may emit two vertices of one dword to each of two streams. */
#include "tests/cp/streamed.h"

/* For two ES waves and three GS waves, so that a draw soon needs them again. */
enum { ESGS_BYTES = 2 * 256, STREAM_BYTES = 2 * 256, GSVS_BYTES = 3 * 2 * STREAM_BYTES };

#define EMIT_TO(stream, ring, vgpr, offset)                                       \
    "buffer_store_dword " vgpr ", off, " ring ", s40 offset:" #offset " glc slc;" \
    "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, " #stream ");"
#define EMIT(vgpr, offset) EMIT_TO(0, "s[32:35]", vgpr, offset)
#define DONE "s_waitcnt vmcnt(0); s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)"

static struct buffer_descriptor swizzled(const struct bench *bench, struct buffer_descriptor ring,
                                         uint8_t lanes)
{
    ring.swizzle = ring.add_tid = true;
    ring.index_stride = lanes;
    ring.element_bytes = 4;
    if (bench->rig->gpu->options.target.gfx >= GFX8)
        ring.format.data = DFMT_INVALID;
    return ring;
}

static const char *read_vertices(const struct bench *bench, uint32_t count)
{
    static const uint32_t apart[] = {0, 1, 3, 4, 5, 6}, merged[] = {0, 0, 1, 1, 4, 4};
    const char *text = "";

    for (uint32_t n = 0; n < count; n++) {
        if (is_merged(bench))
            text = arena_printf(test_arena(),
                                "%s v_bfe_u32 v9, v%u, %u, 16; v_lshlrev_b32 v9, 2, v9;"
                                "ds_read_b32 v%u, v9;",
                                text, merged[n], n % 2 * 16, 10 + n);
        else
            text = arena_printf(test_arena(),
                                "%s v_lshlrev_b32 v9, 2, v%u;"
                                "buffer_load_dword v%u, v9, s[0:3], 0 offen glc;",
                                text, apart[n], 10 + n);
    }
    return text;
}

static void set_merged(struct bench *bench, const char *reads, const char *body, uint32_t instances)
{
    set_code(
        bench, 0xb210,
        arena_printf(test_arena(),
                     "s_mov_b64 exec, -1; v_mbcnt_lo_u32_b32 v8, -1, 0;"
                     "v_mbcnt_hi_u32_b32 v8, -1, v8; s_bfe_u32 s30, s3, 0x40018;"
                     "s_and_b32 s31, s3, 0xff; v_cmpx_gt_u32 vcc, s31, v8;"
                     "v_mad_u32_u24 v9, s30, 64, v8; v_lshlrev_b32 v9, 2, v9;"
                     "ds_write_b32 v9, v5; s_waitcnt lgkmcnt(0); s_barrier; s_mov_b64 exec, -1;"
                     "s_bfe_u32 s31, s3, 0x80008; s_cbranch_scc0 end; v_cmpx_gt_u32 vcc, s31, v8;"
                     "%s v_mov_b32 v16, v2; v_mov_b32 v17, v3; s_bfe_u32 m0, s3, 0x80010;"
                     "s_mov_b64 s[32:33], s[12:13]; s_mov_b64 s[34:35], s[14:15];"
                     "s_mov_b64 s[36:37], s[16:17]; s_mov_b64 s[38:39], s[18:19];"
                     "s_mov_b32 s40, s2; s_waitcnt lgkmcnt(0); %s; end: s_nop 0",
                     reads, body));
    RUN(bench, SET_SH(PGM_GS + 8, RSRC1 | 3 << 29, USER_SGPRS | 1 << 19),
        SET_CONTEXT(0x28a44, 100 | 120 / instances << 11));
}

static void set_apart(struct bench *bench, const char *reads, const char *body)
{
    const struct buffer_descriptor esgs = new_ring(bench, ESGS_BYTES);

    set_code(bench, PGM_ES, "buffer_store_dword v0, off, s[0:3], s12 glc slc");
    set_code(bench, PGM_GS,
             arena_printf(test_arena(),
                          "%s v_mov_b32 v16, v2; v_mov_b32 v17, v7; s_mov_b32 m0, s13;"
                          "s_mov_b64 s[32:33], s[4:5]; s_mov_b64 s[34:35], s[6:7];"
                          "s_mov_b64 s[36:37], s[8:9]; s_mov_b64 s[38:39], s[10:11];"
                          "s_mov_b32 s40, s12; s_waitcnt vmcnt(0); %s",
                          reads, body));
    RUN(bench, SET_SH(PGM_ES + 8, RSRC1, USER_SGPRS), SET_SH(PGM_GS + 8, RSRC1, USER_SGPRS),
        SET_UCONFIG(0x30900, ESGS_BYTES / 256));
    set_buffer(bench, PGM_ES, 0, swizzled(bench, esgs, 64));
    set_buffer(bench, PGM_GS, 0, esgs);
}

#define COPY_SHADER(offset)                                                                 \
    "v_lshlrev_b32 v0, 2, v0; buffer_load_dword v0, v0, s[4:7], " #offset " offen glc slc;" \
    "s_waitcnt vmcnt(0);" STREAM_OUT

static struct bench open_geometry(struct machine machine, uint32_t topology, uint32_t instances,
                                  const char *body)
{
    struct bench bench = open_bench(machine.chip, machine.engine, topology);
    const char *reads = read_vertices(&bench, topology == STRIP_ADJACENCY ? 6 : 2);
    struct buffer_descriptor gsvs = new_ring(&bench, GSVS_BYTES);

    RUN(&bench, SET_CONTEXT(0x28b54, 0xb0), SET_CONTEXT(0x28a40, 3), SET_CONTEXT(0x28b38, 2),
        SET_CONTEXT(0x28b90, 1 | instances << 2), SET_CONTEXT(0x28aac, 1, 4),
        SET_CONTEXT(0x28b5c, 1, 1), SET_CONTEXT(0x28a60, 2),
        SET_UCONFIG(0x30904, GSVS_BYTES / 256));
    set_code(&bench, PGM_VS, COPY_SHADER(0));
    set_buffer(&bench, PGM_VS, 4, gsvs);
    gsvs.stride = 8;
    gsvs.num_records = 64;
    for (uint32_t stream = 0; stream < 2; stream++, gsvs.address += STREAM_BYTES)
        set_buffer(&bench, is_merged(&bench) ? PGM_ES : PGM_GS, 4 + 4 * stream,
                   swizzled(&bench, gsvs, 16));
    if (is_merged(&bench))
        set_merged(&bench, reads, body, instances);
    else
        set_apart(&bench, reads, body);
    return bench;
}

TEST(instances_come_out_in_order_through_small_rings)
{
    enum { LINES = 600, INSTANCES = 3 };

    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_geometry(
            machines[i], LINE_STRIP, INSTANCES,
            "v_lshlrev_b32 v10, 16, v10; v_or_b32 v10, v10, v11; v_mad_u32_u24 v16, v16, 16, v17;" EMIT(
                "v10", 0) EMIT("v16", 4) DONE);
        RUN(&bench, DRAW(LINES + 1), SAMPLE(&bench, 30, STATISTICS));
        CHECK_EQUAL(filled_dwords(&bench), 2 * LINES * INSTANCES);
        for (uint32_t n = 0; n < LINES * INSTANCES; n++) {
            const uint32_t line = n / INSTANCES;
            REQUIRE(bench.data[2 * n] == (line << 16 | (line + 1)) &&
                        bench.data[2 * n + 1] == 16 * line + n % INSTANCES,
                    "%s: invocation %u is wrong", machines[i].chip, n);
        }
        CHECK_EQUAL(bench.data[STATISTICS + 2 * 4], LINES * INSTANCES);
        CHECK_EQUAL(bench.data[STATISTICS + 2 * 5], 2 * LINES * INSTANCES);
        close_bench(&bench, NULL, NULL);
    }
}

/* From the table in the Vulkan specification, a digit for each vertex. */
TEST(a_strip_with_adjacency)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench =
            open_geometry(machines[i], STRIP_ADJACENCY, 1,
                          "v_mad_u32_u24 v10, v10, 16, v11; v_mad_u32_u24 v10, v10, 16, v12;"
                          "v_mad_u32_u24 v10, v10, 16, v13; v_mad_u32_u24 v10, v10, 16, v14;"
                          "v_mad_u32_u24 v10, v10, 16, v15;" EMIT("v10", 0) DONE);
        RUN(&bench, DRAW(10), DRAW(6));
        CHECK_STRING(streamed(&bench), "12643 256840 426987 12543");
        close_bench(&bench, NULL, NULL);
    }
}

TEST(a_cut_ends_the_strips_of_its_lanes)
{
    struct bench bench = open_geometry(
        machines[0], LINE_STRIP, 1,
        EMIT("v10", 0) "s_mov_b64 s[42:43], exec; s_mov_b64 exec, 2;"
                       "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0); s_mov_b64 exec, s[42:43];" EMIT(
                           "v11", 4) DONE);

    RUN(&bench, SET_CONTEXT(0x28a6c, 1), DRAW(4));
    CHECK_STRING(streamed(&bench), "0 1 2 3");
    close_bench(&bench, NULL, NULL);
}

TEST(each_stream_has_its_own_vertices_and_counts)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench =
            open_geometry(machines[i], LINE_STRIP, 1,
                          EMIT("v10", 0) EMIT_TO(1, "s[36:39]", "v11", 0) EMIT("v10", 4) DONE);
        RUN(&bench, SET_CONTEXT(0x28b94, 3, 1 << 4), DRAW(4), SAMPLE(&bench, 32, QUERY),
            SAMPLE(&bench, 1, QUERY + 4));
        CHECK_STRING(streamed(&bench), "1 2 3");
        CHECK(bench.data[QUERY] == 6 && bench.data[QUERY + 2] == 0 && bench.data[QUERY + 4] == 3 &&
                  bench.data[QUERY + 6] == 3,
              "the counts are wrong on %s", machines[i].chip);
        close_bench(&bench, NULL, NULL);
    }
}

TEST(mistakes_with_rings_are_findings)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_geometry(machines[i], LINE_STRIP, 1, EMIT("v10", 64) DONE);
        RUN(&bench, DRAW(200));
        close_bench(&bench, "ring-overrun", "geometry: it writes byte");

        bench = open_geometry(machines[i], LINE_STRIP, 1, EMIT("v10", 0) DONE);
        set_code(&bench, PGM_VS, "s_movk_i32 s20, 0x400;" COPY_SHADER(s20));
        RUN(&bench, DRAW(2));
        close_bench(&bench, "ring-overrun", "vertex: it reads byte 3072 of the GSVS ring");

        bench = open_geometry(machines[i], LINE_STRIP, 1, DONE);
        const bool merges = is_merged(&bench);
        if (merges)
            RUN(&bench, SET_CONTEXT(0x28aac, 128));
        else
            set_code(&bench, PGM_ES, "buffer_store_dword v0, off, s[0:3], s12 offset:4 glc slc");
        RUN(&bench, DRAW(2));
        close_bench(&bench, "ring-overrun",
                    merges ? "geometry: it is out of range in LDS"
                           : "export: it writes byte 512 of the ESGS ring, outside its 256 bytes");
    }
}

TEST(a_wave_must_say_that_it_is_done)
{
    struct bench bench = open_geometry(machines[0], LINE_STRIP, 1, EMIT("v10", 0) "s_nop 0");

    RUN(&bench, DRAW(2));
    close_bench(&bench, "missing-export", "MSG_GS_DONE");
}

TEST(faults)
{
    struct bench bench =
        open_geometry(machines[1], LINE_STRIP, 1, "s_mov_b32 m0, 0; s_nop 0;" DONE);

    bench_expect_fault(&bench, STATUS_FAULT, "comes from GS wave 1", WORDS(DRAW(100)));
    bench_expect_fault(&bench, STATUS_FAULT, "VGT_GSVS_RING_SIZE has no room",
                       WORDS(SET_UCONFIG(0x30904, 3), DRAW(2)));
    bench_expect_fault(&bench, STATUS_UNSUPPORTED, "VGT_SHADER_STAGES_EN = 0x30",
                       WORDS(SET_CONTEXT(0x28b54, 0x30), DRAW(2)));
    set_code(&bench, PGM_VS, DONE);
    bench_expect_fault(&bench, STATUS_FAULT, "a vertex wave sends a message",
                       WORDS(SET_CONTEXT(0x28b54, 0), DRAW(2)));
    close_bench(&bench, NULL, NULL);
}

TEST(random_registers)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct bench bench = open_geometry(machines[i], LINE_STRIP, 2, EMIT("v10", 0) DONE);
        draw_with_random_registers(&bench,
                                   WORDS(0x28a44, 0x28a60, 0x28a6c, 0x28aac, 0x28ab0, 0x28b38,
                                         0x28b5c, 0x28b90, 0x28b94, 0x28b98, 0x28ad4));
    }
}
