#include "tests/jit/pair.h"

#include <stdlib.h>

#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/jit/jit.h"
#include "tests/jit/random_program.h"

enum { LDS_BYTES = 4096, RUNS_PER_PROGRAM = 6 };

static const char *const chips[PAIR_CHIPS] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};

struct pair pair_create_on(enum rig_engine engine, uint32_t seed)
{
    const bool has_both = host_path_usable(HOST_AVX2) && host_path_usable(HOST_AVX512);
    const enum host_path path = has_both && seed / PAIR_CHIPS % 2 ? HOST_AVX2 : HOST_BEST;
    struct pair pair = {0};

    setenv("GCNSIM_CACHE", "", true);
    for (uint32_t i = 0; i < 2; i++) {
        pair.rigs[i] = rig_create_with(chips[seed % PAIR_CHIPS],
                                       (struct gpu_options){.fast = engine == RIG_FAST,
                                                            .threads = 1,
                                                            .step_limit = 1 << 20,
                                                            .host_path = path,
                                                            .jit = i ? JIT_ALWAYS : JIT_NEVER});
        pair.buffers[i] = rig_memory(pair.rigs[i], PAIR_BUFFER_BYTES, &pair.address);
        pair.rigs[i]->shader.scratch = (struct scratch_ring){seed % 3 ? 1024 : 0, 16};
        pair.rigs[i]->row_lanes = WAVE_LANES >> seed / 2 % 4;
    }
    pair.target = &pair.rigs[0]->gpu->options.target;
    return pair;
}

struct pair pair_create(uint32_t seed)
{
    return pair_create_on(RIG_FAST, seed);
}

void pair_destroy(struct pair *pair)
{
    const struct jit_counts counts = jit_counts(pair->rigs[1]->gpu->jit);

    if (pair->rigs[1]->gpu->options.host_path != HOST_PORTABLE)
        CHECK(counts.ready && !counts.failed, "%u translations failed on %s, and %u were made",
              counts.failed, pair->target->name, counts.ready);
    rig_destroy(pair->rigs[0]);
    rig_destroy(pair->rigs[1]);
}

void pair_set_mode(struct pair *pair, uint32_t mode, enum code_use use)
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
                                       .num_records =
                                           one_in(random, 2) ? PAIR_BUFFER_BYTES - 512 : 700,
                                       .format = {DFMT_32, NFMT_UINT},
                                       .element_bytes = 4,
                                       .index_stride = WAVE_LANES};

    rig_set_sgpr64(rig, ADDRESS_SGPR, address + 4096);
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[ARRAY_SGPR]);
    buffer.swizzle = buffer.add_tid = true;
    buffer.format.data = gfx >= GFX8 ? DFMT_INVALID : DFMT_32;
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[SCRATCH_SGPR]);
}

/* As a grid would give them, but now and then with a lane astray. */
static void set_local_ids(struct rig *rig, struct random *random)
{
    const uint32_t firsts[] = {WAVE_LANES * random_below(random, 2), random_below(random, 9), 0};

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        rig->vgpr[0][lane] = firsts[0] + lane % rig->row_lanes;
        rig->vgpr[1][lane] = firsts[1] + lane / rig->row_lanes;
        rig->vgpr[2][lane] = firsts[2];
    }
    if (one_in(random, 12))
        rig->vgpr[random_below(random, 3)][random_below(random, WAVE_LANES)]++;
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
    for (uint32_t i = 0; i < PAIR_BUFFER_BYTES; i++)
        pair->buffers[side][i] = rig->lds[i] = (uint8_t)(i * 7 + i / 256);
    if (pair->has_local_ids)
        set_local_ids(rig, &random);
    set_descriptors(rig, pair->address, &random);
    rig_set_sgpr64(rig, SGPR_EXEC, one_in(&random, 2) ? UINT64_MAX : random_lanes(&random));
    rig->sgpr[SGPR_M0] = one_in(&random, 4) ? 1000 : UINT32_MAX;
    rig->scc = one_in(&random, 2);
    rig->mode = mode_from_rsrc1(rig->shader.rsrc1);
    rig->gpu->counts = (struct gpu_counts){0};
    if (pair->adjust)
        pair->adjust(rig, &random);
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
    if (memcmp(pair->buffers[0], pair->buffers[1], PAIR_BUFFER_BYTES) != 0)
        return "other memory";
    if (memcmp(a->lds, b->lds, LDS_BYTES) != 0)
        return "other LDS";
    return memcmp(&a->gpu->counts, &b->gpu->counts, sizeof a->gpu->counts) ? "other counts" : NULL;
}

void pair_compare(struct pair *pair, struct random *random, const char *program)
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
