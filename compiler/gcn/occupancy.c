/* How registers trade against the number of waves that a SIMD holds. */
#include "compiler/gcn/occupancy.h"

enum { VGPR_GRANULE = 4, VCC_SGPRS = 2, LONG_BRANCH_SGPRS = 2 };

uint32_t waves_with(const struct target *target, enum bank bank, uint32_t registers)
{
    uint64_t waves = bank == BANK_VGPR
                         ? VGPR_HARDWARE_COUNT / align_up(MAX(registers, 1), VGPR_GRANULE)
                         : target->sgprs_per_simd /
                               align_up(target_sgprs_to_allot(target, registers + VCC_SGPRS),
                                        target->sgpr_granule);
    return (uint32_t)CLAMP(waves, 1, target->wave_slots);
}

static uint32_t registers_for(const struct target *target, enum bank bank, uint32_t waves)
{
    if (bank == BANK_VGPR)
        return VGPR_HARDWARE_COUNT / waves / VGPR_GRANULE * VGPR_GRANULE;
    uint32_t share = target->sgprs_per_simd / waves / target->sgpr_granule * target->sgpr_granule;
    if (target_has(target, QUIRK_SGPR_INIT))
        share = SGPR_INIT_COUNT;
    return MIN(share - VCC_SGPRS, addressable_sgprs(target->gfx) - LONG_BRANCH_SGPRS);
}

/* All of a workgroup's waves must fit in one compute unit. */
uint32_t register_limit(const struct compilation *compilation, enum bank bank)
{
    const struct compile_options *options = compilation->options;
    uint32_t lanes = MAX(compilation->kernel->max_group_size, 1);
    uint32_t waves = (uint32_t)divide_up(lanes, WAVE_LANES * SIMDS_PER_CU);
    uint32_t limit = registers_for(&options->target, bank, waves);
    return bank == BANK_VGPR && options->max_vgprs ? MIN(limit, options->max_vgprs) : limit;
}

uint32_t comfortable_registers(const struct compilation *compilation, enum bank bank,
                               uint32_t waves)
{
    /* Scalar loads make tuples of up to 16, which cannot use the gaps between other values. */
    static const uint32_t slack[BANK_COUNT] = {[BANK_SGPR] = 16, [BANK_VGPR] = 2};
    uint32_t room = MIN(registers_for(&compilation->options->target, bank, waves),
                        register_limit(compilation, bank));
    return room - MIN(room, slack[bank]);
}
