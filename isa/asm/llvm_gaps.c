/* Instructions that the hardware can encode, and that our assembler takes, but that LLVM 19's does
 * not read back. A listing gives them as data, so that either assembler restores its bytes. */
#include "isa/asm/syntax.h"
#include "isa/codec.h"
#include "isa/fields.h"

enum { LLVM_LAST_ATTRIBUTE = 32 };

static bool is_m0_or_exec(struct operand operand)
{
    return operand.kind == OPERAND_SGPR && operand.value >= SGPR_M0;
}

static bool salu_gap(const struct inst *inst)
{
    switch (inst->opcode) {
    case OP_s_cbranch_g_fork:
        return inst->src[0].kind == OPERAND_LITERAL || inst->src[1].kind == OPERAND_LITERAL;
    case OP_s_setpc_b64:
    case OP_s_rfe_b64:
    case OP_s_movrels_b32:
    case OP_s_movrels_b64:
    case OP_s_cbranch_join:
        return inst->src[0].kind != OPERAND_SGPR;
    case OP_s_set_gpr_idx_on:
    case OP_s_set_gpr_idx_mode:
        return (uint32_t)inst->simm > 15;
    default:
        return false;
    }
}

static bool valu_gap(const struct target *target, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const struct operand *src = inst->src;
    if (src[0].kind == OPERAND_INLINE && src[0].value == INLINE_LDS_DIRECT)
        if (strstr(info->name, "rev_") && inst->opcode != OP_v_bfrev_b32)
            return true;
    if (target->gfx < GFX8 && info->src[0] == TYPE_F16 && src[0].kind == OPERAND_INLINE)
        return inline_is_number(src[0].value);
    if (info->flags & OPCODE_READS_DST && inst->dst.part != PART_DWORD)
        return true;
    if (info->src[2] == TYPE_MASK && is_m0_or_exec(src[2]))
        return true;
    for (uint32_t i = 0; inst->form == FORM_SDWA && i < 2; i++)
        if (src[i].kind == OPERAND_INLINE && src[i].value == INLINE_INVERSE_2PI &&
            type_is_16bit(info->src[i]) && info->src[i] != TYPE_F16)
            return true;
    return inst->interp.attribute > LLVM_LAST_ATTRIBUTE ||
           (info->format == FORMAT_VOPC && inst->form == FORM_DPP);
}

static bool memory_gap(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const struct memory_fields *memory = &inst->memory;
    if (info->access & ACCESS_GATHER && memory->tfe && memory->d16)
        return inst->dst.dwords == 3;
    if (info->format == FORMAT_EXP)
        return !syntax_export_name(inst->export.target);
    if (info->format == FORMAT_SMEM)
        return memory->nv || is_m0_or_exec(inst->dst) || is_m0_or_exec(inst->src[2]);
    return memory->nv ||
           (memory->tfe && info->format != FORMAT_MUBUF && info->format != FORMAT_MIMG);
}

bool llvm_can_write(const struct target *target, const struct inst *inst)
{
    enum format format = opcode_info(inst->opcode)->format;
    if (format_is_salu(format))
        return !salu_gap(inst);
    return format_is_valu(format) ? !valu_gap(target, inst) : !memory_gap(inst);
}
