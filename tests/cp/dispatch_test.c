/* Grids as their registers describe them, and the caches between two of them. */
#include "sim/check/check.h"
#include "tests/cp/stream.h"

enum { GROUP_IDS = 7 << 7, SCRATCH = 1, START = 1 };

/* The shader gets the data's address in s[0:1]. */
#define SET_SHADER(b, code, rsrc2)                                     \
    SET_SH(0xb830, (uint32_t)((code) >> 8), (uint32_t)((code) >> 40)), \
        SET_SH(0xb848, 0x2c00c3, 2 << 1 | (rsrc2)), SET_SH(0xb900, PM4_ADDRESS((b).address))

/* Adds one to dword 16 * y + x for each work-item of group (x, y). */
static const char count_items[] =
    "s_lshl4_add_u32 s2, s3, s2; s_lshl_b32 s2, s2, 2; v_mov_b32 v1, s2; v_mov_b32 v2, 1;"
    "global_atomic_add v1, v2, s[0:1]; s_endpgm";

TEST(the_clock_goes_on_from_launch_to_launch)
{
    for (enum rig_engine engine = 0; engine < 2; engine++) {
        struct bench b = bench_create("vega10", engine);
        const uint64_t code = rig_load(b.rig, "s_memtime s[2:3]; s_waitcnt 0; v_mov_b32 v1, s2;"
                                              "global_store_dword v0, v1, s[0:1] glc; s_endpgm");
        uint32_t before = 0;
        for (uint32_t n = 0; n < 3; before = b.data[0], n++) {
            RUN(&b, SET_SHADER(b, code, 0), SET_SH(0xb81c, 1, 1, 1), PKT3(0x15, 1, 1, 1, START));
            gpu_cache_action(b.rig->gpu, CACHES_FLUSH_ALL);
            CHECK(b.data[0] > before, "launch %u reads %u after %u", n, b.data[0], before);
        }
        bench_destroy(&b);
    }
}

TEST(a_grid_has_a_start_and_partial_groups)
{
    struct bench b = bench_create("vega10", RIG_FAST);
    const uint64_t code = rig_load(b.rig, count_items);

    RUN(&b, SET_SHADER(b, code, GROUP_IDS), SET_SH(0xb810, 1, 0, 0, 10 | 3 << 16, 7 | 2 << 16, 1),
        PKT3(0x46, 25), PKT3(0x15, 3, 2, 1, START | 2),
        PKT3(0x46, 30 | 2 << 8, PM4_ADDRESS(b.address + 256)));
    CHECK(!memcmp(b.data, (uint32_t[]){0, 70, 21, 0}, 16), "the first row is wrong");
    CHECK(!memcmp(b.data + 16, (uint32_t[]){0, 20, 6, 0}, 16), "the second row is wrong");
    CHECK_EQUAL(b.data[64 + 2 * 10], 70 + 21 + 20 + 6); /* CS invocations */
    bench_destroy(&b);
}

TEST(an_indirect_dispatch_reads_its_size)
{
    struct bench b = bench_create("vega10", RIG_FAST);
    const uint64_t code = rig_load(b.rig, count_items);

    RUN(&b, SET_SHADER(b, code, GROUP_IDS), SET_SH(0xb81c, 5, 1, 1),
        WRITE_DWORDS(b.address + 1024, 2, 1, 1), PKT3(0x11, 1, PM4_ADDRESS(b.address)),
        PKT3(0x16, 1024, START), PKT3(0x16, PM4_ADDRESS(b.address + 1024), START));
    CHECK(!memcmp(b.data, (uint32_t[]){10, 10, 0}, 12), "%u %u", b.data[0], b.data[1]);
    bench_destroy(&b);
}

static void expect_on_compute_ring(const char *chip, const uint32_t *packet, uint32_t dwords,
                                   const char *erratum)
{
    struct bench b = bench_create(chip, RIG_ACCURATE);
    const uint64_t code = rig_load(b.rig, "s_endpgm");
    uint32_t words[5];

    ring_destroy(b.ring);
    b.ring = ring_create(b.rig->gpu, RING_COMPUTE);
    memcpy(words, packet, dwords * sizeof *words);
    if (dwords == 4) /* the address is an offset into the data */
        memcpy(words + 1, (uint32_t[]){PM4_ADDRESS(b.address + packet[1])}, 2 * sizeof *words);
    RUN(&b, SET_SHADER(b, code, 0), SET_SH(0xb848, 0x2c02c3), SET_SH(0xb81c, 64, 1, 1));
    CHECK(bench_run(&b, words, dwords) == RING_IDLE, "%s", b.rig->error.message);
    REQUIRE(gpu_finding_count(b.rig->gpu) == (erratum != NULL), "wrong findings on %s", chip);
    if (erratum)
        CHECK_CONTAINS(gpu_finding(b.rig->gpu, 0)->message, erratum);
    bench_destroy(&b);
}

TEST(a_compute_ring_has_errata_of_its_own)
{
    enum { IN_THREADS = 1 << 5 };

    expect_on_compute_ring("tonga", WORDS(PKT3(0x15, 65, 64, 1, START)), "ASYNC_COMPUTE_GROUPS");
    expect_on_compute_ring("tonga", WORDS(PKT3(0x15, 8192, 1, 1, START | IN_THREADS)), NULL);
    expect_on_compute_ring("fiji", WORDS(PKT3(0x15, 65, 64, 1, START)), NULL);
    expect_on_compute_ring("hawaii", WORDS(PKT3(0x16, 16, 0, START)), "ASYNC_COMPUTE_ALIGNMENT");
    expect_on_compute_ring("hawaii", WORDS(PKT3(0x16, 32, 0, START)), NULL);
}

TEST(large_groups_run_alone_on_the_first_chips)
{
    enum { CS_PARTIAL_FLUSH = 7 | 4 << 8, VS_PARTIAL_FLUSH = 15 | 4 << 8 };
    static const struct {
        const char *chip;
        uint32_t size, event, findings;
    } rows[] = {{"bonaire", 320, VS_PARTIAL_FLUSH, 1},
                {"bonaire", 320, CS_PARTIAL_FLUSH},
                {"bonaire", 256, VS_PARTIAL_FLUSH},
                {"hawaii", 320, VS_PARTIAL_FLUSH}};

    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        struct bench b = bench_create(rows[i].chip, RIG_ACCURATE);
        const uint64_t code = rig_load(b.rig, "s_endpgm");
        RUN(&b, SET_SHADER(b, code, 0), SET_SH(0xb81c, rows[i].size, 1, 1),
            PKT3(0x15, 1, 1, 1, START), PKT3(0x46, rows[i].event), SET_SH(0xb81c, 64),
            PKT3(0x15, 1, 1, 1, START));
        CHECK_EQUAL(gpu_finding_count(b.rig->gpu), rows[i].findings);
        bench_destroy(&b);
    }
}

TEST(gfx6_takes_no_index_buffer_at_address_0)
{
    for (uint32_t address = 0; address <= 2; address += 2) {
        struct bench b = bench_create("tahiti", RIG_ACCURATE);
        bench_run(&b, WORDS(PKT3(0x27, 0, address, 0, 3, 0)));
        CHECK_EQUAL(gpu_finding_count(b.rig->gpu), !address);
        bench_destroy(&b);
    }
}

TEST(waves_keep_within_the_scratch_ring)
{
    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct bench b = bench_create("vega10", engine);
        const uint64_t code = rig_load(b.rig, "v_mov_b32 v1, 0; v_mov_b32 v2, s2;"
                                              "global_atomic_umax v1, v2, s[0:1]; s_endpgm");
        RUN(&b, SET_SHADER(b, code, SCRATCH), SET_SH(0xb81c, 128, 1, 1),
            SET_SH(0xb860, 3 | 5 << 12), PKT3(0x15, 500, 1, 1, START));
        CHECK_EQUAL(b.data[0], 5 * 1024); /* one group at a time, whose second wave has this */
        bench_expect_fault(&b, STATUS_FAULT, "TMPRING_SIZE has room for 1",
                           WORDS(SET_SH(0xb860, 1 | 5 << 12), PKT3(0x15, 1, 1, 1, START)));
        bench_destroy(&b);
    }
}

#define ADDRESS_IN_VGPRS "v_mov_b32 v2, s0; v_mov_b32 v3, s1;"

/* Two CUs read dword 0. The next dispatch writes it on the first, and then both read it again, and
 * each leaves what it saw in a line of its own. */
static void read_across_a_write(struct bench *b, uint32_t coherence)
{
    const uint64_t reader =
        rig_load(b->rig, ADDRESS_IN_VGPRS
                 "flat_load_dword v1, v[2:3]; s_add_u32 s2, s2, 1; s_lshl_b32 s2, s2, 6;"
                 "v_add_u32 v2, vcc, s2, v2; s_waitcnt vmcnt(0) lgkmcnt(0);"
                 "flat_store_dword v[2:3], v1; s_endpgm");
    const uint64_t writer =
        rig_load(b->rig, ADDRESS_IN_VGPRS "v_mov_b32 v1, 2; flat_store_dword v[2:3], v1; s_endpgm");

    b->data[0] = 1;
    RUN(b, SET_SH(0xb81c, 1, 1, 1), SET_SHADER(*b, reader, GROUP_IDS), PKT3(0x15, 2, 1, 1, START),
        PKT3(0x46, 7 | 4 << 8), SET_SHADER(*b, writer, GROUP_IDS), PKT3(0x15, 1, 1, 1, START),
        PKT3(0x46, 7 | 4 << 8), PKT3(0x58, coherence, UINT32_MAX, 0xff, 0, 0, 10),
        SET_SHADER(*b, reader, GROUP_IDS), PKT3(0x15, 2, 1, 1, START));
}

TEST(without_an_invalidate_the_next_dispatch_reads_stale_data)
{
    struct bench good = bench_create("fiji", RIG_ACCURATE),
                 bad = bench_create("fiji", RIG_ACCURATE);

    read_across_a_write(&good, 1 << 22 /* TCL1_ACTION_ENA */);
    CHECK(good.data[16] == 2 && good.data[32] == 2, "%u %u", good.data[16], good.data[32]);
    CHECK_EQUAL(gpu_finding_count(good.rig->gpu), 0);

    read_across_a_write(&bad, 1 << 27 /* only the scalar caches */);
    CHECK(bad.data[16] == 2 && bad.data[32] == 1, "%u %u", bad.data[16], bad.data[32]);
    REQUIRE(gpu_finding_count(bad.rig->gpu) == 1, "%u findings", gpu_finding_count(bad.rig->gpu));
    CHECK_EQUAL(gpu_finding(bad.rig->gpu, 0)->kind, FINDING_STALE_READ);
    CHECK_CONTAINS(gpu_finding(bad.rig->gpu, 0)->message, "1 launch earlier");
    bench_destroy(&good);
    bench_destroy(&bad);
}
