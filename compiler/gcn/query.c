/* Questions about instructions and their operands. */
#include "compiler/gcn/mir.h"

bool mir_sources_are_stable(const struct mir *mir, const struct inst *hw)
{
    for (uint32_t i = 0; i < COUNT_OF(hw->src); i++)
        if (!mir_is_stable(mir, hw->src[i]))
            return false;
    return true;
}

bool mir_is_copy(const struct mir_inst *inst)
{
    const struct inst *hw = &inst->hw;
    if (hw->opcode == OP_v_mov_b32)
        return hw->form != FORM_DPP && hw->form != FORM_SDWA;
    return hw->opcode == OP_s_mov_b32 || hw->opcode == OP_s_mov_b64;
}

struct operand *mir_tied_source(struct mir_inst *inst)
{
    enum format format = mir_format(inst);
    if (mir_has(inst, OPCODE_READS_DST))
        return &inst->hw.src[format == FORMAT_SOPK ? 0 : 2];
    bool returns = mir_has(inst, OPCODE_ATOMIC) && inst->hw.dst.kind;
    return returns && (format == FORMAT_MUBUF || format == FORMAT_MIMG) ? &inst->hw.src[1] : NULL;
}

bool mir_has_effect(const struct mir_inst *inst)
{
    const struct inst *hw = &inst->hw;
    if (!mir_result(inst).kind)
        return mir_format(inst) != FORMAT_SOPC;
    return mir_has(inst, OPCODE_ATOMIC | OPCODE_WRITES_EXEC) || inst->flags & MIR_VOLATILE ||
           (hw->dst.kind && !operand_is_virtual(hw->dst)) ||
           (hw->sdst.kind && !operand_is_virtual(hw->sdst));
}

bool mir_is_movable(const struct mir *mir, const struct mir_inst *inst)
{
    bool at_most_clobbers_vcc =
        operand_is_virtual(inst->hw.dst) && format_is_valu(mir_format(inst));
    return (!mir_has_effect(inst) || at_most_clobbers_vcc) && !mir_is_glued(inst) &&
           mir_sources_are_stable(mir, &inst->hw);
}

bool mir_is_tuple(const struct mir *mir, const struct operand *dwords, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!in_bank(dwords[i], bank_of(dwords[0])) || dwords[i].value != dwords[0].value + i)
            return false;
        if (operand_is_virtual(dwords[i]) &&
            mir_register(mir, dwords[i])->first != mir_register(mir, dwords[0])->first)
            return false;
    }
    return dwords[0].value % tuple_alignment(bank_of(dwords[0]), count) == 0;
}
