/* Whole quad mode. A shader that takes derivatives turns its helper lanes on at once, and off at
 * the first place after the last derivative where all its lanes are together. Stores and atomics
 * on the way run under the mask of live lanes. A shader with none of these, and
 * nothing else that minds helpers, keeps them to the end. Runs after all that moves instructions.
 */
#include "compiler/gcn/mir.h"

static struct mir_inst *last_need(const struct mir *mir)
{
    for (uint32_t i = mir->blocks.count; i--;)
        mir_foreach_inst_reverse (inst, mir->blocks.items[i])
            if (inst->flags & MIR_NEEDS_QUADS)
                return inst;
    return mir->blocks.items[0]->first;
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

/* Whether the rest is straight arithmetic, in which helper lanes do no harm. The chip drops their
 * exports. */
static bool is_plain_ending(const struct mir *mir, struct mir_builder from)
{
    for (const struct mir_inst *inst = from.before; inst; inst = inst->next) {
        const enum format format = mir_format(inst);
        const bool sees_lanes =
            inst->hw.form == FORM_DPP || mir_has(inst, OPCODE_SCALAR_DST) ||
            (format_is_salu(format) && inst_reads(mir->target, &inst->hw, EXEC_OPERAND));
        if (sees_lanes || format == FORMAT_DS || format_is_vmem(format))
            return false;
    }
    return from.block == *array_last(&mir->blocks);
}

bool gcn_insert_wqm(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    mir->properties |= MIR_QUADS_WHOLE;
    if (!mir->live_mask.kind)
        return false;
    struct mir_inst *save = mir->blocks.items[0]->first; /* of the live mask */
    struct mir_builder b = mir_after_rejoining(mir, last_need(mir));
    const bool ends_plainly = is_plain_ending(mir, b);
    struct mir_inst *leave =
        mir_op_to(&b, OP_s_and_b64, EXEC_OPERAND, EXEC_OPERAND, mir->live_mask);
    guard_effects(mir, leave);
    b = mir_after(mir, save);
    if (!bug_injected(compilation, BUG_MISSING_WQM))
        mir_op_to(&b, OP_s_wqm_b64, EXEC_OPERAND, EXEC_OPERAND);
    mir_count_uses(mir);
    if (ends_plainly && mir_register(mir, mir->live_mask)->uses == 1) {
        mir_remove(leave);
        mir_remove(save);
    }
    return true;
}
