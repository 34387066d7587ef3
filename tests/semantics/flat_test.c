/* FLAT, GLOBAL and SCRATCH, from chapter 9 of the GCN3 and Vega manuals. */
#include "tests/semantics/trial.h"

enum { MIDDLE = 8192, WAVE_SCRATCH = 16384, PRIVATE_BYTES = 256 };

enum space { IN_MEMORY, IN_LDS, IN_SCRATCH };

static void set_flat_scratch(const struct trial *trial)
{
    struct rig *rig = trial->chip->rig;
    uint32_t sgpr = trial->chip->gfx == GFX7 ? SGPR_FLAT_SCRATCH_GFX7 : SGPR_FLAT_SCRATCH_GFX8;

    rig_set_sgpr64(rig, sgpr,
                   trial->chip->gfx == GFX9 ? trial->address + WAVE_SCRATCH
                                            : (uint64_t)(WAVE_SCRATCH / 256) << 32 | PRIVATE_BYTES);
}

/* The lanes' private memories are interleaved by the dword. */
static struct step *add_private(struct trial *trial, uint32_t lane, uint32_t offset)
{
    struct step *step = trial_add(trial, NULL);

    for (uint32_t i = 0; i < trial->bytes; i++)
        step->places[i] = &trial->memory[WAVE_SCRATCH + (offset + i) / 4 * 4 * WAVE_LANES +
                                         4 * lane + (offset + i) % 4];
    return step;
}

static void set_operands(struct trial *trial, struct step *step, uint32_t lane, bool glc)
{
    struct dwords result = trial_vgprs(trial, RESULT_VGPR, lane);

    if (trial->effect == UPDATES && !glc)
        result.first = NULL;
    trial_set_operands(trial, step, trial_vgprs(trial, DATA_VGPR, lane), result);
}

static bool check_flat(struct trial *trial, const char *vaddr, const char *saddr, int32_t offset,
                       bool glc)
{
    bool returns = trial->effect == LOADS || (trial->effect == UPDATES && glc);
    bool has_data = trial->effect != LOADS;

    set_flat_scratch(trial);
    return trial_check(trial, "%s %s%s%s%s%s%s%s%s", trial->name,
                       returns ? registers('v', RESULT_VGPR, divide_up(trial->bytes, 4)) : "",
                       returns ? ", " : "", vaddr, has_data ? ", " : "",
                       has_data ? registers('v', DATA_VGPR, trial_data_dwords(trial)) : "", saddr,
                       offset ? arena_printf(test_arena(), " offset:%d", offset) : "",
                       glc ? " glc" : "");
}

/* Each space alone, and then all in one instruction. Private memory has no atomics. */
static bool flat(struct trial *trial)
{
    uint32_t spaces = trial->effect == UPDATES ? 2 : 3,
             spacing = trial->bytes == 12 ? 16 : trial->bytes;
    int32_t immediate = trial->chip->gfx == GFX9 ? 16 * trial_pick(trial, 4) : 0;
    bool glc = trial_pick(trial, 2);

    foreach_lane (lane, trial->exec) {
        enum space space = trial->round / 2 < spaces ? trial->round / 2 : trial_pick(trial, spaces);
        uint32_t offset =
            spacing * (space == IN_SCRATCH ? trial->slots[lane] % 8 : trial->slots[lane]);
        const uint64_t bases[] = {trial->address, SHARED_APERTURE, PRIVATE_APERTURE};
        uint8_t *bytes = space == IN_LDS ? (uint8_t *)trial->lds : trial->memory;

        trial_set_vgpr64(trial, ADDRESS_VGPR, lane, bases[space] + offset);
        set_operands(trial,
                     space == IN_SCRATCH ? add_private(trial, lane, offset + immediate)
                                         : trial_add(trial, bytes + offset + immediate),
                     lane, glc);
    }
    return check_flat(trial, "v[0:1]", "", immediate, glc);
}

TEST(flat_reaches_memory_lds_and_scratch)
{
    run_trials("flat_*", 8, flat);
}

static bool global(struct trial *trial)
{
    /* Drivers run these chips in the mode that allows any alignment, except to atomics. */
    uint32_t unit = trial->effect == UPDATES || trial->round < 4 ? 16 : 1;
    int32_t immediate = (int32_t)(unit * trial_pick(trial, 8192 / unit)) - 4096;
    bool has_base = trial->round % 2, glc = trial_pick(trial, 2);
    /* The VGPR's offset is unsigned, so a base 2 GiB below is made up for. */
    uint64_t base = trial->address - (trial->round % 4 == 3 ? UINT32_C(1) << 31 : 0);

    memcpy(trial->sgpr, &base, sizeof base);
    foreach_lane (lane, trial->exec) {
        uint32_t offset = MIDDLE + trial->bytes * trial->slots[lane];

        if (has_base)
            trial->vgpr[ADDRESS_VGPR][lane] = trial->address + offset - base;
        else
            trial_set_vgpr64(trial, ADDRESS_VGPR, lane, trial->address + offset);
        set_operands(trial, trial_add(trial, &trial->memory[offset + immediate]), lane, glc);
    }
    return check_flat(trial, has_base ? "v0" : "v[0:1]", has_base ? ", s[0:1]" : ", off", immediate,
                      glc);
}

TEST(global_by_address_and_by_offset)
{
    run_trials("global_*", 8, global);
}

static bool scratch(struct trial *trial)
{
    uint32_t unit = trial->round < 4 ? 4 : 1; /* SCRATCH allows any alignment */
    int32_t immediate = (int32_t)(unit * trial_pick(trial, 64 / unit)) - 32;
    bool by_sgpr = trial->round % 2;

    trial->sgpr[0] = 64;
    foreach_lane (lane, trial->exec) {
        uint32_t offset = by_sgpr ? trial->sgpr[0] : 32 + unit * (trial->slots[lane] % 32);

        trial->vgpr[ADDRESS_VGPR][lane] = offset;
        set_operands(trial, add_private(trial, lane, offset + immediate), lane, false);
    }
    return check_flat(trial, by_sgpr ? "off" : "v0", by_sgpr ? ", s0" : ", off", immediate, false);
}

TEST(scratch_is_swizzled)
{
    run_trials("scratch_*", 8, scratch);
}
