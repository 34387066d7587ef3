/* Folds the extraction of a byte or a word into the instructions that read it, and a shift into the
 * high word into the instruction that made the value. That takes SDWA, which came with gfx8, but
 * for the conversions of a byte to a float. Needs SSA form and operands that are not yet legalized,
 * and removes what becomes dead. */
#include "compiler/gcn/encoding.h"

/* gfx9 takes scalar sources too, but they would compete for the constant bus. */
static bool suits_sdwa(struct operand src)
{
    return !src.kind || (is_vgpr(src) && src.dwords == 1);
}

/* SDWA came with DPP. A carry would have to go to VCC, so it must be unused. */
static bool can_take_sdwa(const struct mir *mir, const struct mir_inst *inst)
{
    const struct inst *hw = &inst->hw;
    enum format format = opcode_format(hw->opcode, mir->target);
    return target_has(mir->target, FEATURE_DPP) &&
           (format == FORMAT_VOP1 || format == FORMAT_VOP2) && hw->form != FORM_DPP &&
           !hw->valu.omod && !hw->src[2].kind && is_vgpr(hw->dst) && hw->dst.dwords == 1 &&
           !mir_has(inst, OPCODE_ONE_FORM) && !mir_is_copy(inst) &&
           (!operand_is_virtual(hw->sdst) || !mir_register(mir, hw->sdst)->uses);
}

static void use_sdwa(struct inst *hw)
{
    hw->form = FORM_SDWA;
    if (hw->sdst.kind)
        hw->sdst = VCC_OPERAND;
}

static bool fold_byte_conversion(struct inst *hw, struct operand field)
{
    static const enum opcode conversions[] = {OP_v_cvt_f32_ubyte0, OP_v_cvt_f32_ubyte1,
                                              OP_v_cvt_f32_ubyte2, OP_v_cvt_f32_ubyte3};
    if ((hw->opcode != OP_v_cvt_f32_u32 && hw->opcode != OP_v_cvt_f32_i32) || field.sext ||
        field.part > PART_BYTE3)
        return false;
    hw->opcode = conversions[field.part - PART_BYTE0];
    hw->src[0].value = field.value;
    return true;
}

static bool fold_source(const struct mir *mir, struct mir_inst *inst, uint32_t index)
{
    struct inst *hw = &inst->hw;
    struct operand *src = &hw->src[index], field = mir_extracted_part(mir, *src);
    if (!field.kind || src->part)
        return false;
    if (fold_byte_conversion(hw, field))
        return true;
    if (!can_take_sdwa(mir, inst) || !suits_sdwa(hw->src[!index]) ||
        (field.sext && type_is_float(opcode_info(hw->opcode)->src[index])))
        return false;
    field.neg = src->neg;
    field.abs = src->abs;
    *src = field;
    use_sdwa(hw);
    return true;
}

/* The producer takes over the shift's result. */
static bool fold_result(struct mir *mir, struct mir_inst *shift)
{
    const struct inst *hw = &shift->hw;
    struct mir_inst *producer = mir_def(mir, hw->src[1]);
    if (hw->opcode != OP_v_lshlrev_b32 || hw->form == FORM_SDWA || !is_u32(hw->src[0], 16) ||
        !producer || producer->block != shift->block || !mir_used_once(mir, hw->src[1]) ||
        !operand_is_virtual(hw->dst) || producer->hw.dst.part || !can_take_sdwa(mir, producer) ||
        !suits_sdwa(producer->hw.src[0]) || !suits_sdwa(producer->hw.src[1]))
        return false;
    producer->hw.dst = hw->dst;
    producer->hw.dst.part = PART_WORD1;
    use_sdwa(&producer->hw);
    mir_register(mir, hw->dst)->def = producer;
    mir_remove(shift);
    return true;
}

static bool fold(const struct compilation *compilation, struct mir_inst *inst)
{
    struct mir *mir = mir_of(compilation);
    if (!format_is_valu(mir_format(inst)) || inst->hw.form == FORM_DPP)
        return false;
    if (fold_result(mir, inst))
        return true;
    bool progress = fold_source(mir, inst, 0);
    return fold_source(mir, inst, 1) || progress;
}

bool gcn_fold_sdwa(struct compilation *compilation)
{
    mir_count_uses(mir_of(compilation));
    bool progress = mir_rewrite(compilation, fold);
    if (progress)
        mir_remove_dead_code(mir_of(compilation));
    return progress;
}
