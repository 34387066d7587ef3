/* Inserts s_nop between the pairs of instructions that isa/hazard.h says must be kept apart. No
 * later pass may move or remove an instruction. */
#include "compiler/gcn/mir.h"

struct inserter {
    const struct compilation *compilation;
    struct mir *mir;
    uint32_t *started; /* by half the position: hazards_started(). A new s_nop has position 0. */
};

/* The wait states still owed to `then`, which ends these hazards, looking back from `inst` along
 * every path. */
static uint32_t owed(const struct inserter *in, const struct mir_block *block,
                     const struct mir_inst *inst, const struct inst *then, uint32_t ended,
                     uint32_t supplied)
{
    const struct target *target = in->mir->target;
    uint32_t most = 0;
    for (; inst && supplied < MAX_HAZARD_WAIT_STATES; inst = inst->prev) {
        if (in->started[inst->position / 2] & ended) {
            uint32_t wanted = hazard_safe_wait_states(target, &inst->hw, then);
            most = MAX(most, wanted - MIN(wanted, supplied));
        }
        supplied += wait_states_supplied(target, &inst->hw);
    }
    if (supplied >= MAX_HAZARD_WAIT_STATES)
        return most;
    array_foreach (pred, &block->preds[BANK_SGPR]) {
        uint32_t further = owed(in, *pred, (*pred)->last, then, ended, supplied);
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

static bool keep_apart(const struct inserter *in, struct mir_inst *inst)
{
    const uint32_t ended = hazards_ended(in->mir->target, &inst->hw);
    uint32_t states = ended ? owed(in, inst->block, inst->prev, &inst->hw, ended, 0) : 0;
    if (!states && target_has(in->mir->target, RULE_XNACK_SCALAR_CLAUSES) && is_smem(inst))
        states = must_break_clause(inst->block, inst->prev, &inst->hw);
    if (states && inst->hw.form == FORM_DPP && bug_injected(in->compilation, BUG_MISSING_NOP))
        states--;
    if (!states)
        return false;
    struct mir_builder b = mir_before(in->mir, inst);
    mir_emit(&b, (struct inst){OP_s_nop, .simm = (int32_t)states - 1});
    return true;
}

bool gcn_insert_nops(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    const uint32_t positions = mir_number(mir);
    const struct inserter in = {compilation, mir,
                                arena_array(compilation->scratch, uint32_t, positions / 2)};
    bool progress = false;
    mir_foreach_block (block, mir)
        mir_foreach_inst (inst, block)
            in.started[inst->position / 2] = hazards_started(mir->target, &inst->hw);
    mir_foreach_block (block, mir)
        mir_foreach_inst (inst, block)
            progress |= keep_apart(&in, inst);
    mir->properties |= MIR_WAIT_STATES;
    return progress;
}
