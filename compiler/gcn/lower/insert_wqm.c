/* Whole quad mode. A shader that takes derivatives turns its helper lanes on at once, and off at
 * the first place after the last derivative where all its lanes are together. Stores and atomics
 * on the way run under the mask of live lanes. Runs after all that moves instructions. */
#include "compiler/gcn/mir.h"

static struct mir_inst *last_need(const struct mir *mir)
{
    for (uint32_t i = mir->blocks.count; i--;)
        mir_foreach_inst_reverse (inst, mir->blocks.items[i])
            if (inst->flags & MIR_NEEDS_QUADS)
                return inst;
    return mir->blocks.items[0]->first;
}

static struct mir_builder place_to_leave(struct mir *mir, struct mir_inst *last)
{
    if (last->block->all_lanes && !last->target)
        return mir_after(mir, last);
    uint32_t index = last->block->index + 1;
    while (!mir->blocks.items[index]->all_lanes)
        index++;
    return mir_at_start(mir, mir->blocks.items[index]);
}

static void keep_helpers_out(struct mir *mir, struct mir_inst *inst)
{
    struct mir_builder before = mir_before(mir, inst), after = mir_after(mir, inst);
    mir_copy(&after, EXEC_OPERAND, mir_op(&before, OP_s_and_saveexec_b64, mir->live_mask));
}

static void guard_effects(struct mir *mir, const struct mir_inst *end)
{
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            if (inst == end)
                return;
            if (mir_has(inst, OPCODE_STORE | OPCODE_ATOMIC) && !(inst->flags & MIR_PRIVATE))
                keep_helpers_out(mir, inst);
        }
    }
}

bool gcn_insert_wqm(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    mir->properties |= MIR_QUADS_WHOLE;
    if (!mir->live_mask.kind)
        return false;
    struct mir_builder b = place_to_leave(mir, last_need(mir));
    guard_effects(mir, mir_op_to(&b, OP_s_and_b64, EXEC_OPERAND, EXEC_OPERAND, mir->live_mask));

    b = mir_after(mir, mir->blocks.items[0]->first); /* which saves the live mask */
    if (!bug_injected(compilation, BUG_MISSING_WQM))
        mir_op_to(&b, OP_s_wqm_b64, EXEC_OPERAND, EXEC_OPERAND);
    return true;
}
