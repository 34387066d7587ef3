/* The registers that the scheduling passes may spend. */
#include "compiler/gcn/optimize/budget.h"

#include "compiler/gcn/liveness.h"
#include "compiler/gcn/occupancy.h"

struct register_budget budget_measure(const struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    struct register_budget budget;
    uint32_t waves = mir->target->wave_slots;
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        struct liveness live = mir_live_spans(compilation->scratch, mir, bank);
        budget.pressure[bank] = mir_pressure(compilation->scratch, mir, bank, &live);
        uint32_t peak = highest_pressure(budget.pressure[bank], 0, live.positions);
        waves = MIN(waves, waves_with(mir->target, bank, peak));
    }
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        budget.limit[bank] = comfortable_registers(compilation, bank, waves);
    return budget;
}

bool budget_has_room(const struct register_budget *budget, const struct mir_inst *inst,
                     const int32_t growth[BANK_COUNT])
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        const uint32_t *pressure = &budget->pressure[bank][inst->position];
        if (growth[bank] > 0 &&
            MAX(pressure[0], pressure[1]) + (uint32_t)growth[bank] > budget->limit[bank])
            return false;
    }
    return true;
}

void budget_book(const struct register_budget *budget, const struct mir_inst *inst,
                 const struct mir_inst *like, const int32_t growth[BANK_COUNT])
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        for (uint32_t i = 0; i < 2; i++)
            budget->pressure[bank][inst->position + i] = (uint32_t)MAX(
                (int32_t)budget->pressure[bank][like->position + i] + growth[bank], 0);
}
