/* Derives an instruction's effects from its operands and its row of the opcode table. */
#include "isa/effects.h"

#include "isa/fields.h"
#include "util/array.h"

static void add_if(bool wanted, struct register_list *list, struct operand operand)
{
    if (wanted && operand_is_register(operand))
        list->items[list->count++] = operand;
}

bool inst_reads_inline(const struct inst *inst, uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        if (inst->src[i].kind == OPERAND_INLINE && inst->src[i].value == code)
            return true;
    return false;
}

static bool reads_exec(const struct inst *inst, const struct opcode_info *info)
{
    const bool is_vector = info->format > FORMAT_SMEM;
    return (is_vector && !(info->flags & OPCODE_IGNORES_EXEC)) || info->flags & OPCODE_READS_EXEC ||
           inst_reads_inline(inst, INLINE_EXECZ);
}

static bool reads_m0(const struct target *target, const struct inst *inst,
                     const struct opcode_info *info)
{
    return info->flags & OPCODE_READS_M0 || inst->memory.lds || inst->memory.gds ||
           (info->format == FORMAT_DS && target_has(target, QUIRK_M0_LIMITS_LDS)) ||
           inst_reads_inline(inst, INLINE_LDS_DIRECT);
}

static void list_reads(struct register_list *reads, const struct target *target,
                       const struct inst *inst, const struct opcode_info *info)
{
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        add_if(true, reads, inst->src[i]);
    add_if(info->flags & OPCODE_SWAPS, reads, inst->dst);
    add_if(info->format == FORMAT_SCRATCH, reads, sgpr_operand(flat_scratch_sgpr(target->gfx), 2));
    add_if(reads_exec(inst, info), reads, EXEC_OPERAND);
    add_if(reads_m0(target, inst, info), reads, M0_OPERAND);
    add_if(info->flags & OPCODE_READS_VCC || inst_reads_inline(inst, INLINE_VCCZ), reads,
           VCC_OPERAND);
    add_if(info->flags & OPCODE_READS_SCC || inst_reads_inline(inst, INLINE_SCC), reads,
           SCC_OPERAND);
}

static bool may_keep_dst(const struct inst *inst, const struct opcode_info *info)
{
    const bool is_half = type_is_16bit(info->dst) || info->access & ACCESS_D16 || inst->memory.d16;
    return info->flags & OPCODE_KEEPS_DST || is_half || inst->form == FORM_DPP ||
           inst->valu.dst_unused == UNUSED_PRESERVE;
}

static void list_possible_reads(struct register_list *reads, const struct target *target,
                                const struct inst *inst, const struct opcode_info *info)
{
    add_if(may_keep_dst(inst, info), reads, inst->dst);
    if (info->format == FORMAT_FLAT) {
        add_if(true, reads, sgpr_operand(flat_scratch_sgpr(target->gfx), 2));
        add_if(target_has(target, QUIRK_M0_LIMITS_LDS), reads, M0_OPERAND);
    }
    if (inst->opcode == OP_s_getreg_b32 && hwreg_unpack(inst->simm).id == HWREG_STATUS)
        *reads = (struct register_list){3, {SCC_OPERAND, VCC_OPERAND, EXEC_OPERAND}};
}

struct register_list inst_written_registers(const struct inst *inst)
{
    const uint32_t flags = opcode_info(inst->opcode)->flags;
    struct register_list writes = {0};

    add_if(true, &writes, inst->dst);
    add_if(true, &writes, inst->sdst);
    add_if(flags & OPCODE_SWAPS, &writes, inst->src[0]);
    add_if(flags & OPCODE_WRITES_EXEC, &writes, EXEC_OPERAND);
    add_if(flags & OPCODE_WRITES_M0, &writes, M0_OPERAND);
    add_if(flags & OPCODE_WRITES_SCC, &writes, SCC_OPERAND);
    return writes;
}

struct effects inst_effects(const struct target *target, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct effects effects = {.writes = inst_written_registers(inst),
                              .is_indexed = info->flags & OPCODE_INDEXED,
                              .changes_mode = info->flags & OPCODE_WRITES_MODE};

    list_reads(&effects.reads, target, inst, info);
    list_possible_reads(&effects.may_read, target, inst, info);
    return effects;
}

bool inst_reads(const struct target *target, const struct inst *inst, struct operand registers)
{
    const struct effects effects = inst_effects(target, inst);
    return registers_overlap(&effects.reads, registers) ||
           registers_overlap(&effects.may_read, registers);
}

__attribute__((flatten)) bool inst_writes(const struct inst *inst, struct operand registers)
{
    const struct register_list writes = inst_written_registers(inst);
    return registers_overlap(&writes, registers);
}

uint32_t inst_flow(const struct inst *inst)
{
    if (!opcode_has(inst->opcode, OPCODE_ENDS_BLOCK))
        return FLOW_NEXT;
    switch (inst->opcode) {
    case OP_s_endpgm:
    case OP_s_endpgm_saved:
    case OP_s_endpgm_ordered_ps_done:
        return 0;
    case OP_s_branch:
    case OP_s_call_b64:
        return FLOW_BRANCH;
    case OP_s_cbranch_g_fork:
    case OP_s_cbranch_join:
        return FLOW_NEXT | FLOW_INDIRECT;
    default:
        return opcode_has(inst->opcode, OPCODE_BRANCH) ? FLOW_NEXT | FLOW_BRANCH : FLOW_INDIRECT;
    }
}
