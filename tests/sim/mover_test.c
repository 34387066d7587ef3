/* The mover's block and vector copies give what the accurate engine gets through its caches. LDS
 * has no cache, so there the reference is plain instructions, run for one lane at a time. */
#include "isa/descriptor.h"
#include "tests/sim/rig.h"
#include "util/array.h"
#include "util/random.h"

enum { BUFFER_BYTES = 4096, RECORD_BYTES = 3072, TRIALS = 24 };

/* v0 is an offset and v[2:3] its address; s[0:3] is a descriptor, and s[8:11] one for scratch, with
 * its offset in v1, or in v8 alike for all active lanes. Results overlap the addresses. */
static const struct {
    const char *text;
    enum gfx_level first;
    const char *halves[2]; /* that a DS pair stands for */
} instructions[] = {
    {"buffer_load_ubyte v0, v0, s[0:3], 0 offen offset:3", GFX6},
    {"buffer_load_ushort v0, v0, s[0:3], 2 offen", GFX6},
    {"buffer_load_dword v0, v0, s[0:3], 16 offen offset:8", GFX6},
    {"buffer_load_dwordx2 v[0:1], v0, s[0:3], 0 offen", GFX6},
    {"buffer_load_dwordx3 v[0:2], v0, s[0:3], 0 offen", GFX7},
    {"buffer_load_dwordx4 v[0:3], v0, s[0:3], 0 offen", GFX6},
    {"buffer_store_short v4, v0, s[0:3], 0 offen", GFX6},
    {"buffer_store_dword v4, v0, s[0:3], 4 offen offset:4", GFX6},
    {"buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 offen", GFX6},
    {"buffer_load_dword v0, v0, s[0:3], 0 offen glc", GFX6},
    {"buffer_store_dword v4, v0, s[0:3], 0 offen glc", GFX6},
    {"buffer_atomic_add v4, v0, s[0:3], 0 offen glc", GFX6},
    {"buffer_load_dword v1, v1, s[8:11], 0 offen offset:8", GFX6},
    {"buffer_store_dword v4, v1, s[8:11], 64 offen", GFX6},
    {"buffer_store_dword v4, off, s[8:11], 4 offset:12", GFX6},
    {"buffer_load_dword v2, v8, s[8:11], 0 offen offset:4", GFX6},
    {"buffer_store_dword v4, v8, s[8:11], s5 offen", GFX6},
    {"buffer_store_dword v4, off, s[8:11], s5 offset:8", GFX6},
    {"flat_load_dword v2, v[2:3]", GFX7},
    {"flat_store_dword v[2:3], v4", GFX7},
    {"flat_load_dwordx4 v[2:5], v[2:3]", GFX7},
    {"flat_store_dwordx2 v[2:3], v[4:5]", GFX7},
    {"flat_atomic_add v2, v[2:3], v4 glc", GFX7},
    {"global_load_dword v0, v0, s[0:1] offset:12", GFX9},
    {"global_store_dword v0, v4, s[0:1] offset:8", GFX9},
    {"global_store_byte v[2:3], v4, off offset:5", GFX9},
    {"ds_read_u16 v0, v0 offset:2", GFX6},
    {"ds_read_b32 v0, v0 offset:1020", GFX6},
    {"ds_read_b128 v[0:3], v0", GFX7},
    {"ds_read2_b32 v[0:1], v0 offset0:9 offset1:2",
     GFX6,
     {"ds_read_b32 v1, v0 offset:8", "ds_read_b32 v0, v0 offset:36"}},
    {"ds_read2st64_b64 v[0:3], v0 offset1:2",
     GFX6,
     {"ds_read_b64 v[2:3], v0 offset:1024", "ds_read_b64 v[0:1], v0"}},
    {"ds_write_b32 v0, v4 offset:6", GFX6},
    {"ds_write2_b32 v0, v4, v5 offset0:1 offset1:200",
     GFX6,
     {"ds_write_b32 v0, v4 offset:4", "ds_write_b32 v0, v5 offset:800"}},
    {"ds_write2_b64 v0, v[4:5], v[6:7] offset0:3 offset1:3",
     GFX6,
     {"ds_write_b64 v0, v[4:5] offset:24", "s_nop 0"}},
    {"ds_add_u32 v0, v4", GFX6},
    {"ds_add_rtn_u32 v0, v0, v4 offset:4", GFX6},
    {"s_buffer_load_dwordx4 s[0:3], s[0:3], s4", GFX6},
    {"s_load_dwordx8 s[0:7], s[0:1], s4", GFX6},
};

/* Rows of lanes that are consecutive, all alike, strided or scattered; some end out of range. */
static void choose_offsets(struct random *random, uint32_t *offsets)
{
    static const uint32_t steps[] = {0, 4, 4, 4, 16, 3};
    const uint32_t row = 4 << random_below(random, 7), reach = 1024 << random_below(random, 3);
    const uint32_t step = steps[random_below(random, COUNT_OF(steps))];
    const uint32_t alignment = random_below(random, 4) ? 16 : 1;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t offset =
            lane % row ? offsets[lane - 1] + step : random_below(random, reach) & -alignment;
        offsets[lane] = MIN(offset, BUFFER_BYTES - 32);
    }
}

static void pack_scratch(struct rig *rig, struct buffer_descriptor buffer, bool has_format)
{
    const enum gfx_level gfx = rig->gpu->options.target.gfx;

    buffer.swizzle = buffer.add_tid = true;
    buffer.index_stride = WAVE_LANES;
    buffer.element_bytes = 4;
    buffer.format.data = has_format ? DFMT_32 : DFMT_INVALID;
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[8]);
}

static const uint8_t *run_trial(struct rig *rig, const char *text, struct random random)
{
    uint64_t address, exec = random_next(&random) | low_mask(random_below(&random, 128));
    uint8_t *memory = rig_memory(rig, BUFFER_BYTES, &address);
    const struct buffer_descriptor buffer = {
        .address = address, .num_records = RECORD_BYTES, .format = {DFMT_32, NFMT_UINT}};

    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        memory[i] = rig->lds[i] = (uint8_t)random_next(&random);
    for (uint32_t vgpr = 0; vgpr <= 8; vgpr++)
        rig_ramp(rig, vgpr, (uint32_t)random_next(&random), (uint32_t)random_next(&random));
    choose_offsets(&random, rig->vgpr[0]);
    foreach_lane (lane, exec) {
        rig->vgpr[1][lane] = rig->vgpr[0][lane] / 16 % 32 & (exec % 4 ? ~3u : ~0u);
        rig->vgpr[8][lane] = exec % 7 * (exec % 5 ? 8 : 3);
        rig->vgpr[2][lane] = (uint32_t)address + rig->vgpr[0][lane];
        rig->vgpr[3][lane] = (uint32_t)(address >> 32);
    }
    buffer_descriptor_pack(rig->gpu->options.target.gfx, &buffer, rig->sgpr);
    pack_scratch(rig, buffer, random_below(&random, 2));
    rig->sgpr[4] = rig->vgpr[0][0];
    rig->sgpr[5] = VGPR_BYTES * random_below(&random, 3);
    rig_set_sgpr64(rig, SGPR_EXEC, exec);
    rig_run(rig, "%s; s_waitcnt 0", text);
    return memory;
}

static const char *lane_by_lane(const char *text, const char *label)
{
    return arena_printf(test_arena(),
                        "s_mov_b64 s[20:21], exec; s_mov_b64 s[22:23], exec\n"
                        "%s: s_ff1_i32_b64 s24, s[22:23]; s_lshl_b64 exec, 1, s24\n"
                        "%s; s_waitcnt 0\n"
                        "s_andn2_b64 s[22:23], s[22:23], exec; s_cbranch_scc1 %s\n"
                        "s_mov_b64 exec, s[20:21]; s_mov_b64 s[20:21], 0; s_mov_b32 s24, 0",
                        label, text, label);
}

static const char *reference_for(const char *text, const char *const halves[2])
{
    if (halves[0])
        return arena_printf(test_arena(), "%s\n%s", lane_by_lane(halves[0], "first"),
                            lane_by_lane(halves[1], "second"));
    return strncmp(text, "ds_", 3) ? text : lane_by_lane(text, "only");
}

static void compare_engines(const char *chip)
{
    struct rig *fast = rig_create(chip, RIG_FAST), *accurate = rig_create(chip, RIG_ACCURATE);

    for (uint32_t i = 0; i < COUNT_OF(instructions) * TRIALS; i++) {
        const char *text = instructions[i / TRIALS].text;
        if (fast->gpu->options.target.gfx < instructions[i / TRIALS].first)
            continue;
        const uint8_t *got = run_trial(fast, text, (struct random){i});
        const uint8_t *wanted = run_trial(
            accurate, reference_for(text, instructions[i / TRIALS].halves), (struct random){i});
        CHECK(!memcmp(got, wanted, BUFFER_BYTES) &&
                  !memcmp(fast->lds, accurate->lds, BUFFER_BYTES) &&
                  !memcmp(fast->vgpr, accurate->vgpr, 8 * sizeof *fast->vgpr) &&
                  !memcmp(fast->sgpr, accurate->sgpr, sizeof fast->sgpr),
              "%s differs on %s with seed %u", text, chip, i);
    }
    CHECK_EQUAL(fast->gpu->counts.out_of_range, accurate->gpu->counts.out_of_range);
    rig_destroy(fast);
    rig_destroy(accurate);
}

TEST(scc_can_be_a_buffer_offset)
{
    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct rig *rig = rig_create("vega10", engine);
        struct buffer_descriptor buffer = {.num_records = 2, .format = {DFMT_32, NFMT_UINT}};

        memcpy(rig_memory(rig, 2, &buffer.address), (uint8_t[]){5, 7}, 2);
        buffer_descriptor_pack(GFX9, &buffer, rig->sgpr);
        rig->scc = true;
        rig_run(rig, "buffer_load_ubyte v0, off, s[0:3], src_scc; s_waitcnt 0");
        CHECK_EQUAL(rig->vgpr[0][0], 7);
        rig_destroy(rig);
    }
}

TEST(blocks_and_vectors_match_single_lanes)
{
    compare_engines("tahiti");
    compare_engines("fiji");
    compare_engines("vega10");
}
