/* Translated code leaves the registers, the memory, the count of instructions and the faults that
 * the interpreter does. */
#include <stdlib.h>

#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/jit/jit.h"
#include "tests/jit/random_program.h"
#include "tests/jit/rounds.h"
#include "tests/sim/rig.h"

enum { BUFFER_BYTES = 1 << 16, LDS_BYTES = 4096, RUNS_PER_PROGRAM = 6 };

static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};

/* The interpreter, and the JIT on one host path. */
struct pair {
    struct rig *rigs[2];
    uint8_t *buffers[2];
    uint64_t address;
    const struct target *target;
};

/* Seeds take turns at the chips, and at the paths that this build and CPU have. */
static struct pair pair_create_on(enum rig_engine engine, uint32_t seed)
{
    const bool has_both = host_path_usable(HOST_AVX2) && host_path_usable(HOST_AVX512);
    const enum host_path path = has_both && seed / COUNT_OF(chips) % 2 ? HOST_AVX2 : HOST_BEST;
    struct pair pair;

    setenv("GCNSIM_CACHE", "", true);
    for (uint32_t i = 0; i < 2; i++) {
        pair.rigs[i] = rig_create_with(chips[seed % COUNT_OF(chips)],
                                       (struct gpu_options){.fast = engine == RIG_FAST,
                                                            .threads = 1,
                                                            .step_limit = 1 << 20,
                                                            .host_path = path,
                                                            .jit = i ? JIT_ALWAYS : JIT_NEVER});
        pair.buffers[i] = rig_memory(pair.rigs[i], BUFFER_BYTES, &pair.address);
        pair.rigs[i]->shader.scratch = (struct scratch_ring){seed % 3 ? 1024 : 0, 16};
    }
    pair.target = &pair.rigs[0]->gpu->options.target;
    return pair;
}

static struct pair pair_create(uint32_t seed)
{
    return pair_create_on(RIG_FAST, seed);
}

static void pair_destroy(struct pair *pair)
{
    const struct jit_counts counts = jit_counts(pair->rigs[1]->gpu->jit);

    if (pair->rigs[1]->gpu->options.host_path != HOST_PORTABLE)
        CHECK(counts.ready && !counts.failed, "%u translations failed on %s, and %u were made",
              counts.failed, pair->target->name, counts.ready);
    rig_destroy(pair->rigs[0]);
    rig_destroy(pair->rigs[1]);
}

static void pair_set_mode(struct pair *pair, uint32_t mode, enum code_use use)
{
    for (uint32_t i = 0; i < 2; i++) {
        struct rig *rig = pair->rigs[i];
        rig->shader.rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, mode);
        rig->shader.use = use;
    }
}

static void set_descriptors(struct rig *rig, uint64_t address, struct random *random)
{
    const enum gfx_level gfx = rig->gpu->options.target.gfx;
    struct buffer_descriptor buffer = {.address = address + (one_in(random, 8) ? 2 : 256),
                                       .num_records = one_in(random, 2) ? BUFFER_BYTES - 512 : 700,
                                       .format = {DFMT_32, NFMT_UINT},
                                       .element_bytes = 4,
                                       .index_stride = WAVE_LANES};

    rig_set_sgpr64(rig, ADDRESS_SGPR, address + 4096);
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[ARRAY_SGPR]);
    buffer.swizzle = buffer.add_tid = true;
    buffer.format.data = gfx >= GFX8 ? DFMT_INVALID : DFMT_32;
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[SCRATCH_SGPR]);
}

static void randomize(struct pair *pair, uint32_t side, struct random random)
{
    struct rig *rig = pair->rigs[side];
    const bool ordinary = one_in(&random, 3);

    memset(rig->vgpr, 0, sizeof rig->vgpr);
    for (uint32_t vgpr = 0; vgpr < RANDOM_VGPRS; vgpr++) {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            rig->vgpr[vgpr][lane] =
                ordinary ? ordinary_dword(&random, lane) : random_dword(&random);
    }
    for (uint32_t sgpr = 0; sgpr < SGPR_VCC + 2; sgpr++)
        rig->sgpr[sgpr] = ordinary ? ordinary_dword(&random, 0) : random_dword(&random);
    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        pair->buffers[side][i] = rig->lds[i] = (uint8_t)(i * 7 + i / 256);
    set_descriptors(rig, pair->address, &random);
    rig_set_sgpr64(rig, SGPR_EXEC, one_in(&random, 2) ? UINT64_MAX : random_lanes(&random));
    rig->sgpr[SGPR_M0] = one_in(&random, 4) ? 1000 : UINT32_MAX;
    rig->scc = one_in(&random, 2);
    rig->mode = mode_from_rsrc1(rig->shader.rsrc1);
    rig->gpu->counts = (struct gpu_counts){0};
}

/* NULL if there is none. */
static const char *first_difference(const struct pair *pair, bool ran, bool also_ran)
{
    const struct rig *a = pair->rigs[0], *b = pair->rigs[1];
    struct arena *arena = test_arena();

    if (!ran || !also_ran)
        return !ran && !also_ran && strcmp(a->error.message, b->error.message) == 0
                   ? NULL
                   : arena_printf(arena, "'%s', not '%s'", also_ran ? "" : b->error.message,
                                  ran ? "" : a->error.message);
    for (uint32_t n = 0; a->shader.use == CODE_DUMPED && n < sizeof a->vgpr / 4; n++) {
        const uint32_t vgpr = n / WAVE_LANES, lane = n % WAVE_LANES;
        if (a->vgpr[vgpr][lane] != b->vgpr[vgpr][lane])
            return arena_printf(arena, "0x%08x, not 0x%08x, in lane %u of v%u", b->vgpr[vgpr][lane],
                                a->vgpr[vgpr][lane], lane, vgpr);
    }
    for (uint32_t n = 0; a->shader.use == CODE_DUMPED && n < SGPR_HARDWARE_COUNT; n++) {
        if (a->sgpr[n] != b->sgpr[n])
            return arena_printf(arena, "0x%08x, not 0x%08x, in s%u", b->sgpr[n], a->sgpr[n], n);
    }
    if (a->mode != b->mode || (a->shader.use == CODE_DUMPED && a->scc != b->scc))
        return "another MODE or SCC";
    if (a->gpu->accurate &&
        accurate_statistics(a->gpu)->cycles != accurate_statistics(b->gpu)->cycles)
        return "other cycles";
    if (memcmp(pair->buffers[0], pair->buffers[1], BUFFER_BYTES) != 0)
        return "other memory";
    if (memcmp(a->lds, b->lds, LDS_BYTES) != 0)
        return "other LDS";
    return memcmp(&a->gpu->counts, &b->gpu->counts, sizeof a->gpu->counts) ? "other counts" : NULL;
}

static void compare(struct pair *pair, struct random *random, const char *program)
{
    for (uint32_t run = 0; run < RUNS_PER_PROGRAM; run++) {
        const struct random inputs = {random_next(random)};
        bool ran[2];

        for (uint32_t side = 0; side < 2; side++) {
            randomize(pair, side, inputs);
            ran[side] = rig_try(pair->rigs[side], "%s", program);
        }
        const char *difference = first_difference(pair, ran[0], ran[1]);
        REQUIRE(!difference, "on %s, %s, with MODE 0x%x, the JIT gives %s after\n%s",
                pair->target->name, host_path_name(pair->rigs[1]->gpu->options.host_path),
                mode_from_rsrc1(pair->rigs[0]->shader.rsrc1), difference, program);
    }
}

/* Each round gives each opcode to one chip. */
TEST(every_valu_opcode)
{
    for (uint32_t seed = 0; seed < test_rounds() * COUNT_OF(chips); seed++) {
        struct pair pair = pair_create(seed);
        struct random random = {seed};

        for (enum opcode opcode = (seed + seed / COUNT_OF(chips)) % COUNT_OF(chips);
             opcode < OP_COUNT;) {
            pair_set_mode(&pair, random_mode(&random), CODE_DUMPED);
            compare(&pair, &random,
                    observed_opcodes(pair.target, &random, &opcode, COUNT_OF(chips)));
        }
        pair_destroy(&pair);
    }
}

/* LLVM would fold these as if the host kept denormals and rounded to nearest. */
TEST(arithmetic_obeys_mode_although_its_operands_are_known)
{
    static const char program[] =
        "v_mov_b32 v0, 1; v_cmp_eq_f32 s[0:1], 0, v0; v_floor_f32 v16, -v0; v_cvt_f64_f32 v[18:19], v0\n"
        "v_mov_b32 v1, 0x1000001; v_cvt_f32_i32 v20, v1; v_cvt_f32_u32 v21, v1\n"
        "v_cmp_lt_f32 vcc, v2, v3; v_cndmask_b32 v22, v3, v2, vcc; v_fract_f32 v23, v2\n"
        "v_cvt_f64_f32 v[24:25], v4; v_cvt_f32_f64 v26, v[24:25]; v_mul_f32 v27, 1.0, v4\n"
        "v_mul_f32 v28, s2, v0; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 6), 0x31\n"
        "v_mul_f32 v29, s2, v0; v_cvt_f32_i32 v30, v1; v_cmp_eq_f32 s[4:5], 0, v0";
    static const uint32_t modes[] = {0, 0xf0, 0x15, 0x2a};

    for (uint32_t seed = 0; seed < 2 * COUNT_OF(modes); seed++) {
        struct pair pair = pair_create(seed + 1);
        pair_set_mode(&pair, modes[seed % COUNT_OF(modes)], CODE_DUMPED);
        compare(&pair, &(struct random){seed}, program);
        pair_destroy(&pair);
    }
}

TEST(random_programs)
{
    for (uint32_t seed = 0; seed < test_rounds() * 2 * COUNT_OF(chips); seed++) {
        struct pair pair = pair_create_on(seed % 4 == 3 ? RIG_ACCURATE : RIG_FAST, seed);
        struct random random = {seed};

        pair_set_mode(&pair, random_mode(&random), seed % 2 ? CODE_LAUNCHED : CODE_DUMPED);
        compare(&pair, &random, random_program(pair.target, &random));
        pair_destroy(&pair);
    }
}

/* The first slice meets the second load's fault before the last slice meets the first one's. */
TEST(a_wild_address_is_reported_with_its_pc_and_lane)
{
    struct pair pair = pair_create(2);
    struct rig *rig = pair.rigs[1];

    for (uint32_t n = 0; n < 4; n += 2) {
        rig_ramp(rig, n, (uint32_t)pair.address, 4);
        rig_ramp(rig, n + 1, (uint32_t)(pair.address >> 32), 0);
    }
    rig->vgpr[1][60] = rig->vgpr[3][1] = 77;
    CHECK(!rig_try(rig, "s_nop 0; flat_load_dword v4, v[0:1]; flat_load_dword v5, v[2:3]"),
          "no fault");
    CHECK_CONTAINS(rig->error.message, "at PC 0x4 (flat_load_dword v4, v[0:1]), wave 0, lane 60");
    pair_destroy(&pair);
}

TEST(an_endless_loop_is_reported_with_its_pc)
{
    struct pair pair = pair_create(2);

    CHECK(!rig_try(pair.rigs[1], "s_nop 0; again: v_add_f32 v0, 1.0, v0; s_branch again"),
          "it ended");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "the GPU hung");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "at PC 0x4 ");
    pair_destroy(&pair);
}
