/* Cycle counts against published ones: CLRX's GcnTimings and AMD's OpenCL optimization guide.
 * tests/bench/timing compares whole kernels with real cards. */
#include "isa/fields.h"
#include "isa/format.h"
#include "tests/accurate/support.h"

enum { REPEATS = 256 }; /* several bursts */

/* The cycles that each repeat adds, once the caches are warm. */
static uint32_t cycles_each(struct rig *rig, const char *code)
{
    uint32_t cycles[2];
    for (uint32_t i = 0; i < 2; i++) {
        rig_run(rig,
                "s_mov_b32 s30, 1;"
                "again: s_barrier; s_memtime s[32:33]; s_waitcnt 0; %s"
                "s_waitcnt 0; s_barrier; s_memtime s[34:35]; s_waitcnt 0;"
                "s_sub_u32 s30, s30, 1; s_cbranch_scc0 again",
                repeated(code, REPEATS * (i + 1)));
        cycles[i] = rig->sgpr[34] - rig->sgpr[32];
    }
    return (cycles[1] - cycles[0] + REPEATS / 2) / REPEATS;
}

TEST(instructions_issue_at_their_published_rates)
{
    static const struct {
        const char *chip, *code;
        uint32_t cycles;
    } rates[] = {
        {"fiji", "v_mad_f32 v1, v1, v1, v1", 4},
        {"fiji", "v_rcp_f32 v1, v1", 16},
        {"fiji", "v_fma_f32 v1, v1, v1, v1", 16},
        {"vega10", "v_fma_f32 v1, v1, v1, v1", 4},
        {"tahiti", "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 16},
        {"hawaii", "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 32},
        {"hawaii,f64-rate=2", "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 8},
        {"fiji", "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 64},
        {"fiji", "s_or_saveexec_b64 s[20:21], 0", 8},
        {"fiji", "s_nop 3", 16},
        {"fiji", "s_cbranch_execz 1; s_nop 0", 4 + 4},
        {"fiji", "s_branch 1; s_nop 0", 20},
        {"fiji", "v_add_u32 v1, vcc, 1, v1; s_mov_b32 s20, 0", 4 + 16 + 4},
        {"fiji", "ds_write_b32 v0, v1", 8},
    };
    for (uint32_t i = 0; i < COUNT_OF(rates); i++) {
        struct rig *rig = rig_create(rates[i].chip, RIG_ACCURATE);
        uint32_t cycles = cycles_each(rig, rates[i].code);
        CHECK(cycles == rates[i].cycles, "%s on %s: %u cycles, not %u", rates[i].code,
              rates[i].chip, cycles, rates[i].cycles);
        rig_destroy(rig);
    }
}

TEST(waves_share_a_simds_valu_but_overlap_other_units)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    use_few_registers(rig);
    rig->waves = 4;
    CHECK_EQUAL(cycles_each(rig, "v_mov_b32 v1, 0"), 4);
    rig->waves = 8;
    CHECK_EQUAL(cycles_each(rig, "v_mov_b32 v1, 0"), 8);
    CHECK_EQUAL(cycles_each(rig, "v_mov_b32 v1, 0; s_mov_b32 s20, 0"), 8);
    rig_destroy(rig);
}

TEST(lds_has_32_banks_for_each_half_wave)
{
    static const uint32_t by_stride[][2] = {{0, 2}, {4, 2}, {8, 4}, {12, 2}, {64, 32}, {128, 64}};
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    use_few_registers(rig);
    rig->shader.lds_bytes = 8192;
    rig->waves = 4;
    for (uint32_t i = 0; i < COUNT_OF(by_stride); i++) {
        rig_ramp(rig, 0, 0, by_stride[i][0]);
        CHECK_EQUAL(cycles_each(rig, "ds_read_b32 v1, v0"), rig->waves * by_stride[i][1]);
    }
    rig_destroy(rig);
}

TEST(l1_takes_4_cycles_for_a_coalesced_load_and_16_for_others)
{
    static const uint32_t by_stride[][2] = {{0, 4}, {4, 4}, {8, 16}, {64, 16}};
    /* With a short latency even the last waves to finish keep L1 busy. */
    struct rig *rig = rig_create("fiji,l1-cycles=64", RIG_ACCURATE);
    use_few_registers(rig);
    bind_buffer(rig, 0, 4096, (struct memory_type){0});
    rig->waves = 16;
    for (uint32_t i = 0; i < COUNT_OF(by_stride); i++) {
        rig_ramp(rig, 0, 0, by_stride[i][0]);
        CHECK_EQUAL(cycles_each(rig, "buffer_load_dword v1, v0, s[4:7], 0 offen"),
                    rig->waves * by_stride[i][1]);
    }
    rig_destroy(rig);
}

/* AMD's article gives the first three. The texture is 64x64 in packed rows; v0 is x and v1 is y. */
TEST(wide_and_scattered_texels_take_longer)
{
    enum { DFMT_RGBA8 = 10, DFMT_RGBA32 = 14, PACKED_ROWS = 31, TYPE_2D = 9, XYZW = 0xfac };
    static const char load[] = "image_load v[4:7], v[0:1], s[8:15] dmask:0xf unorm";
    static const char sample[] = "image_sample_lz v[4:7], v[0:1], s[8:15], s[16:19] dmask:0xf";
    static const struct {
        const char *code;
        uint32_t format, y_step, cycles;
    } cases[] = {{load, DFMT_RGBA8, 0, 16},
                 {sample, DFMT_RGBA8, 0, 16},
                 {sample, DFMT_RGBA32, 0, 64},
                 {load, DFMT_RGBA8, 1, 64}};

    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = rig_create("fiji", RIG_ACCURATE);
        const uint32_t numbers = cases[i].format == DFMT_RGBA8 ? NFMT_UNORM : NFMT_FLOAT;
        uint64_t address;
        rig_memory(rig, 64 * 64 * 16, &address);
        const uint32_t image[] = {(uint32_t)(address >> 8),
                                  (uint32_t)(address >> 40) | cases[i].format << 20 | numbers << 26,
                                  63 | 63 << 14, XYZW | PACKED_ROWS << 20 | (uint32_t)TYPE_2D << 28,
                                  63 << 13};
        memcpy(&rig->sgpr[8], image, sizeof image);
        rig_ramp(rig, 1, 0, cases[i].y_step);
        CHECK_EQUAL(cycles_each(rig, cases[i].code), cases[i].cycles);
        rig_destroy(rig);
    }
}

TEST(a_barrier_costs_each_step_of_a_reduction_its_release_but_a_lone_wave_nothing)
{
    struct rig *rig = rig_create("fiji,barrier-cycles=40", RIG_ACCURATE);
    use_few_registers(rig);
    CHECK_EQUAL(cycles_each(rig, "s_barrier"), 4);
    rig->waves = 4;
    const uint32_t cycles = cycles_each(rig, "s_barrier");
    CHECK(cycles >= 40 && cycles <= 44, "%u cycles", cycles);
    rig_destroy(rig);
}

/* Reads the bytes twice, a line at a time. */
static struct statistics read_twice(uint32_t bytes)
{
    struct rig *rig = rig_create("tonga", RIG_ACCURATE);
    bind_buffer(rig, 0, bytes, (struct memory_type){0});
    rig_ramp(rig, 0, 0, CACHE_LINE_BYTES);
    rig_run(rig,
            "s_mov_b32 s21, 1; pass: s_mov_b32 s20, 0;"
            "next: buffer_load_dword v1, v0, s[4:7], s20 offen; s_add_u32 s20, s20, 4096;"
            "s_cmp_lt_u32 s20, %u; s_cbranch_scc1 next; s_sub_u32 s21, s21, 1;"
            "s_cbranch_scc0 pass",
            bytes);
    struct statistics statistics = *accurate_statistics(rig->gpu);
    rig_destroy(rig);
    return statistics;
}

TEST(each_cache_holds_its_published_size)
{
    enum { L1_LINES = 16 * 1024 / 64, L2_LINES = 512 * 1024 / 64 };
    CHECK_EQUAL(read_twice(L1_LINES * 64).l1.hits, L1_LINES);
    CHECK_EQUAL(read_twice(2 * L1_LINES * 64).l1.hits, 0);
    CHECK_EQUAL(read_twice(L2_LINES * 64).l2.hits, L2_LINES);
    CHECK_EQUAL(read_twice(2 * L2_LINES * 64).l2.hits, 0);
}

TEST(lines_4_kib_apart_all_stay_in_l1)
{
    struct rig *rig = rig_create("hawaii", RIG_ACCURATE);
    bind_buffer(rig, 0, WAVE_LANES * 4096, (struct memory_type){0});
    rig_ramp(rig, 0, 0, 4096);
    rig_run(rig, "%s", repeated("buffer_load_dword v1, v0, s[4:7], 0 offen", 2));
    CHECK_EQUAL(accurate_statistics(rig->gpu)->l1.hits, WAVE_LANES);
    rig_destroy(rig);
}

/* The first rows are from CLRX's occupancy table. */
TEST(occupancy_follows_registers_lds_and_barriers)
{
    static const struct {
        const char *chip;
        uint32_t vgprs, sgprs, lds_bytes, waves;
        struct occupancy wanted;
    } cases[] = {
        {"tahiti", 24, 48, 0, 4, {10, 10, LIMITER_WAVE_SLOTS}},
        {"tahiti", 28, 48, 0, 4, {9, 9, LIMITER_VGPRS}},
        {"tahiti", 84, 48, 0, 1, {3, 12, LIMITER_VGPRS}},
        {"tahiti", 24, 72, 0, 4, {7, 7, LIMITER_SGPRS}},
        {"fiji", 24, 72, 0, 4, {10, 10, LIMITER_WAVE_SLOTS}},
        {"polaris10", 24, 48, 0, 4, {8, 8, LIMITER_WAVE_SLOTS}},
        {"fiji", 24, 48, 20000, 4, {3, 3, LIMITER_LDS}},
        {"fiji", 24, 48, 0, 2, {8, 16, LIMITER_BARRIERS}},
        {"fiji", 24, 48, 0, 16, {8, 2, LIMITER_GROUP_SIZE}},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = rig_create(cases[i].chip, RIG_ACCURATE);
        rig->shader.rsrc1 = rsrc1_pack(cases[i].vgprs, cases[i].sgprs, rig->mode);
        rig->shader.lds_bytes = cases[i].lds_bytes;
        rig->waves = cases[i].waves;
        rig_run(rig, "s_nop 0");

        const struct occupancy *found = &accurate_statistics(rig->gpu)->occupancy;
        CHECK_EQUAL(found->waves_per_simd, cases[i].wanted.waves_per_simd);
        CHECK_EQUAL(found->groups_per_cu, cases[i].wanted.groups_per_cu);
        CHECK_EQUAL(found->limiter, cases[i].wanted.limiter);
        rig_destroy(rig);
    }
}

TEST(a_group_that_fits_on_no_cu_is_refused)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    rig->shader.rsrc1 = rsrc1_pack(68, 48, rig->mode);
    rig->waves = 16;
    CHECK(!rig_try(rig, "s_nop 0"), "it ran");
    CHECK_CONTAINS(rig->error.message, "too many VGPRs");
    rig_destroy(rig);
}

/* Waves 0 and 4 share a SIMD. Returns how long the older takes for each of its instructions. */
static uint32_t oldest_waves_cycles(uint32_t priority_of_others)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    use_few_registers(rig);
    rig->waves = 5;
    rig_run(rig,
            "s_mov_b32 s30, 1; s_cmp_eq_u32 s100, 0; s_cbranch_scc1 again; s_setprio %u;"
            "again: s_barrier; s_memtime s[32:33]; s_waitcnt 0; %s s_memtime s[34:35]; s_waitcnt 0;"
            "s_sub_u32 s30, s30, 1; s_cbranch_scc0 again",
            priority_of_others, repeated("v_nop", 4 * REPEATS));
    uint32_t cycles = rig->sgpr[34] - rig->sgpr[32];
    rig_destroy(rig);
    return (cycles + 2 * REPEATS) / (4 * REPEATS);
}

TEST(priority_wins_over_age)
{
    CHECK_EQUAL(oldest_waves_cycles(0), 4);
    CHECK_EQUAL(oldest_waves_cycles(3), 8);
}
