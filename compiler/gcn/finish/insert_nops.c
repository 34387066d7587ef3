/* Inserts s_nop between the pairs of instructions that isa/hazard.h says must be kept apart. No
 * later pass may move or remove an instruction. */
#include "compiler/gcn/mir.h"

/* The wait states still owed to `then`, looking back from `inst` along every path. */
static uint32_t owed(const struct mir *mir, const struct mir_block *block,
                     const struct mir_inst *inst, const struct inst *then, uint32_t supplied)
{
    uint32_t most = 0;
    for (; inst && supplied < MAX_HAZARD_WAIT_STATES; inst = inst->prev) {
        uint32_t wanted = hazard_safe_wait_states(mir->target, &inst->hw, then);
        most = MAX(most, wanted - MIN(wanted, supplied));
        supplied += wait_states_supplied(mir->target, &inst->hw);
    }
    if (supplied >= MAX_HAZARD_WAIT_STATES)
        return most;
    array_foreach (pred, &block->preds[BANK_SGPR]) {
        uint32_t further = owed(mir, *pred, (*pred)->last, then, supplied);
        most = MAX(most, further);
    }
    return most;
}

static bool is_smem(const struct mir_inst *inst)
{
    return opcode_info(inst->hw.opcode)->format == FORMAT_SMEM;
}

/* Whether `then` may not join the run of scalar loads that ends at `inst`. */
static bool must_break_clause(const struct mir_block *block, const struct mir_inst *inst,
                              const struct inst *then)
{
    for (; inst; inst = inst->prev) {
        if (!is_smem(inst) || hazard_spoils_replay(&inst->hw, then))
            return is_smem(inst);
    }
    array_foreach (pred, &block->preds[BANK_SGPR]) {
        if (must_break_clause(*pred, (*pred)->last, then))
            return true;
    }
    return false;
}

static bool keep_apart(const struct compilation *compilation, struct mir_inst *inst)
{
    struct mir *mir = mir_of(compilation);
    uint32_t states = hazards_ended(mir->target, &inst->hw)
                          ? owed(mir, inst->block, inst->prev, &inst->hw, 0)
                          : 0;
    if (!states && target_has(mir->target, RULE_XNACK_SCALAR_CLAUSES) && is_smem(inst))
        states = must_break_clause(inst->block, inst->prev, &inst->hw);
    if (states && inst->hw.form == FORM_DPP && bug_injected(compilation, BUG_MISSING_NOP))
        states--;
    if (!states)
        return false;
    struct mir_builder b = mir_before(mir, inst);
    mir_emit(&b, (struct inst){OP_s_nop, .simm = (int32_t)states - 1});
    return true;
}

bool gcn_insert_nops(struct compilation *compilation)
{
    mir_of(compilation)->properties |= MIR_WAIT_STATES;
    return mir_rewrite(compilation, keep_apart);
}
