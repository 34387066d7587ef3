/* Inserts s_nop between the pairs of instructions that isa/hazard.h says must be kept apart. */
#include "compiler/gcn/mir.h"

/* The wait states still owed to `then`, looking back from `inst` along every path. */
static uint32_t owed(const struct mir *mir, const struct mir_block *block,
                     const struct mir_inst *inst, const struct inst *then, uint32_t supplied)
{
    uint32_t most = 0;
    for (; inst && supplied < MAX_HAZARD_WAIT_STATES; inst = inst->prev) {
        uint32_t wanted = hazard_wait_states(mir->target, &inst->hw, then);
        most = MAX(most, wanted - MIN(wanted, supplied));
        supplied += wait_states_supplied(&inst->hw);
    }
    if (supplied >= MAX_HAZARD_WAIT_STATES)
        return most;
    array_foreach (pred, &block->preds[BANK_SGPR]) {
        uint32_t further = owed(mir, *pred, (*pred)->last, then, supplied);
        most = MAX(most, further);
    }
    return most;
}

bool gcn_insert_nops(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    bool progress = false;
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            if (!hazards_ended(mir->target, &inst->hw))
                continue;
            uint32_t states = owed(mir, block, inst->prev, &inst->hw, 0);
            if (states && inst->hw.form == FORM_DPP && bug_injected(compilation, BUG_MISSING_NOP))
                states--;
            if (!states)
                continue;
            struct mir_builder b = mir_before(mir, inst);
            mir_emit(&b, (struct inst){OP_s_nop, .simm = (int32_t)states - 1});
            progress = true;
        }
    }
    mir->properties |= MIR_WAIT_STATES;
    return progress;
}
