/* The hazard table. Sources: the SI, GCN3 and Vega manuals' wait-state tables, LLVM's
 * GCNHazardRecognizer.cpp and Mesa's README-ISA.md. Where LLVM's output breaks a manual's rule on
 * some generation, the rule is left out there. */
#include "isa/hazard.h"

#include "isa/fields.h"
#include "util/array.h"

static enum format format_of(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format;
}

static bool is_valu(const struct inst *inst)
{
    return format_is_valu(format_of(inst));
}

static bool is_vector(const struct inst *inst)
{
    return format_of(inst) > FORMAT_SMEM;
}

static bool is_vmem(const struct inst *inst)
{
    return format_is_vmem(format_of(inst));
}

static bool is_smem(const struct inst *inst)
{
    return format_of(inst) == FORMAT_SMEM;
}

static bool is_dpp(const struct inst *inst)
{
    return inst->form == FORM_DPP;
}

static bool is_interp(const struct inst *inst)
{
    return opcode_has(inst->opcode, OPCODE_INTERP);
}

static bool is_setreg(const struct inst *inst)
{
    return inst->opcode == OP_s_setreg_b32 || inst->opcode == OP_s_setreg_imm32_b32;
}

static bool is_getreg(const struct inst *inst)
{
    return inst->opcode == OP_s_getreg_b32;
}

static bool is_setvskip(const struct inst *inst)
{
    return inst->opcode == OP_s_setvskip;
}

static bool is_div_fmas(const struct inst *inst)
{
    return inst->opcode == OP_v_div_fmas_f32 || inst->opcode == OP_v_div_fmas_f64;
}

static bool is_lane_read(const struct inst *inst)
{
    return inst->opcode == OP_v_readlane_b32 || inst->opcode == OP_v_readfirstlane_b32;
}

static bool selects_lane(const struct inst *inst)
{
    return inst->opcode == OP_v_readlane_b32 || inst->opcode == OP_v_writelane_b32;
}

static bool gets_mode(const struct inst *inst)
{
    return is_getreg(inst) && hwreg_unpack(inst->simm).id == HWREG_MODE;
}

static bool sets_vskip_bit(const struct inst *inst)
{
    struct hwreg field = hwreg_unpack(inst->simm);
    return is_setreg(inst) && field.id == HWREG_MODE &&
           low_mask(field.width) << field.offset & MODE_VSKIP;
}

static bool valu_writes_vgpr(const struct inst *inst)
{
    return is_valu(inst) && inst->dst.kind == OPERAND_VGPR;
}

static bool valu_writes_sgpr(const struct inst *inst)
{
    return is_valu(inst) && (inst->dst.kind == OPERAND_SGPR || inst->sdst.kind == OPERAND_SGPR);
}

static bool valu_writes_vcc(const struct inst *inst)
{
    return is_valu(inst) && inst_writes(inst, VCC_OPERAND);
}

static bool valu_writes_exec(const struct inst *inst)
{
    return is_valu(inst) && inst_writes_exec(inst);
}

static bool valu_reads_vccz(const struct inst *inst)
{
    return is_valu(inst) && inst_reads_inline(inst, INLINE_VCCZ);
}

static bool valu_reads_execz(const struct inst *inst)
{
    return is_valu(inst) && inst_reads_inline(inst, INLINE_EXECZ);
}

static bool salu_writes_m0(const struct inst *inst)
{
    return format_is_salu(format_of(inst)) && inst_writes(inst, M0_OPERAND);
}

static bool sends_m0(const struct inst *inst)
{
    return inst->opcode == OP_s_sendmsg || inst->opcode == OP_s_sendmsghalt ||
           inst->opcode == OP_s_ttracedata || inst->memory.gds;
}

static bool addresses_with_m0(const struct inst *inst)
{
    bool is_movrel = format_of(inst) == FORMAT_SOP1 && opcode_has(inst->opcode, OPCODE_READS_M0) &&
                     opcode_has(inst->opcode, OPCODE_INDEXED);
    return is_movrel || is_interp(inst) || inst->memory.lds ||
           opcode_info(inst->opcode)->access & ACCESS_ADDTID ||
           inst_reads_inline(inst, INLINE_LDS_DIRECT);
}

static bool stores_wide_data(const struct inst *inst)
{
    bool is_buffer = format_of(inst) == FORMAT_MUBUF || format_of(inst) == FORMAT_MTBUF;
    bool exempt = is_buffer ? inst->src[3].kind == OPERAND_SGPR
                            : format_of(inst) == FORMAT_MIMG && !inst->memory.r128;
    return is_vmem(inst) && inst->src[1].dwords > 2 && !exempt;
}

static bool same_hwreg(const struct inst *first, const struct inst *then)
{
    return hwreg_unpack(first->simm).id == hwreg_unpack(then->simm).id;
}

static bool feeds(const struct inst *first, const struct inst *then, enum operand_kind kind)
{
    for (uint32_t i = 0; i < COUNT_OF(then->src); i++) {
        if (then->src[i].kind == kind && inst_writes(first, then->src[i]))
            return true;
    }
    return false;
}

static bool feeds_sgpr(const struct inst *first, const struct inst *then)
{
    return feeds(first, then, OPERAND_SGPR);
}

static bool feeds_vgpr(const struct inst *first, const struct inst *then)
{
    return feeds(first, then, OPERAND_VGPR);
}

static bool feeds_lane_select(const struct inst *first, const struct inst *then)
{
    return inst_writes(first, then->src[1]);
}

static bool feeds_moved_source(const struct inst *first, const struct inst *then)
{
    return inst_writes(first, then->src[opcode_has(then->opcode, OPCODE_DPP_SRC1) ? 1 : 0]);
}

static bool overwrites_data(const struct inst *first, const struct inst *then)
{
    return inst_writes(then, first->src[1]);
}

/* clang-format off */
static const struct hazard hazards[] = {
    /* gfx6 7 8 9 */
    {"s_setreg, then s_getreg of the same register",
     {2, 2, 2, 2}, is_setreg, is_getreg, same_hwreg},
    {"s_setreg, then s_setreg of the same register",
     {1, 1, 2, 2}, is_setreg, is_setreg, same_hwreg},
    {"s_setvskip, then s_getreg of MODE",
     {2, 2, 2, 2}, is_setvskip, gets_mode},
    {"s_setreg of VSKIP, then a vector instruction",
     {2, 2, 2, 2}, sets_vskip_bit, is_vector},
    {"a VALU writes VCC, then a VALU reads VCCZ",
     {5, 5, 5, 5}, valu_writes_vcc, valu_reads_vccz},
    {"a VALU writes EXEC, then a VALU reads EXECZ",
     {5, 5, 5, 5}, valu_writes_exec, valu_reads_execz},
    {"a VALU writes an SGPR, then it selects a lane",
     {4, 4, 4, 4}, valu_writes_sgpr, selects_lane, feeds_lane_select},
    {"a VALU writes VCC, then v_div_fmas reads it",
     {4, 4, 4, 4}, valu_writes_vcc, is_div_fmas},
    {"a VALU writes an SGPR, then a vector memory instruction reads it",
     {0, 0, 5, 5}, valu_writes_sgpr, is_vmem, feeds_sgpr},
    {"a store of more than 64 bits, then a VALU overwrites its data",
     {0, 1, 1, 1}, stores_wide_data, valu_writes_vgpr, overwrites_data},
    {"a VALU writes a VGPR, then DPP reads it",
     {0, 0, 2, 2}, valu_writes_vgpr, is_dpp, feeds_moved_source},
    {"a VALU writes EXEC, then DPP",
     {0, 0, 5, 5}, valu_writes_exec, is_dpp},
    {"a SALU writes M0, then GDS or a message reads it",
     {0, 0, 1, 1}, salu_writes_m0, sends_m0},
    {"a SALU writes M0, then it gives an LDS address or a register index",
     {0, 0, 0, 1}, salu_writes_m0, addresses_with_m0},
    {"a VALU writes an SGPR, then a scalar memory instruction reads it",
     {4, 0, 0, 0}, valu_writes_sgpr, is_smem, feeds_sgpr},
    {"v_interp, then a lane read of its result",
     {1, 0, 0, 0}, is_interp, is_lane_read, feeds_vgpr},
};
/* clang-format on */

uint32_t hazards_started(const struct target *target, const struct inst *inst)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < COUNT_OF(hazards); i++)
        set |= (uint32_t)(hazards[i].wait_states[target->gfx] && hazards[i].starts(inst)) << i;
    return set;
}

uint32_t hazards_ended(const struct target *target, const struct inst *inst)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < COUNT_OF(hazards); i++)
        set |= (uint32_t)(hazards[i].wait_states[target->gfx] && hazards[i].ends(inst)) << i;
    return set;
}

const struct hazard *hazard_between(const struct target *target, const struct inst *first,
                                    const struct inst *then)
{
    const struct hazard *worst = NULL;
    for (const struct hazard *row = hazards; row < hazards + COUNT_OF(hazards); row++) {
        if (row->wait_states[target->gfx] > (worst ? worst->wait_states[target->gfx] : 0) &&
            row->ends(then) && row->starts(first) && (!row->links || row->links(first, then)))
            worst = row;
    }
    return worst;
}

uint32_t hazard_wait_states(const struct target *target, const struct inst *first,
                            const struct inst *then)
{
    const struct hazard *hazard = hazard_between(target, first, then);
    return hazard ? hazard->wait_states[target->gfx] : 0;
}
