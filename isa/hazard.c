/* Recognises the pairs of instructions that the HAZARD rows of isa/quirks.def describe. */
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

static bool sets_trapsts(const struct inst *inst)
{
    return is_setreg(inst) && hwreg_unpack(inst->simm).id == HWREG_TRAPSTS;
}

static bool is_rfe(const struct inst *inst)
{
    return inst->opcode == OP_s_rfe_b64 || inst->opcode == OP_s_rfe_restore_b64;
}

static bool is_scalar_buffer_load(const struct inst *inst)
{
    return is_smem(inst) && opcode_info(inst->opcode)->access & ACCESS_BUFFER;
}

static bool salu_writes_sgpr(const struct inst *inst)
{
    return format_is_salu(format_of(inst)) && inst->dst.kind == OPERAND_SGPR;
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

static bool feeds_descriptor(const struct inst *first, const struct inst *then)
{
    return inst_writes(first, then->src[0]);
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

static const struct pair {
    enum quirk hazard;
    bool (*starts)(const struct inst *first);
    bool (*ends)(const struct inst *then);
    bool (*links)(const struct inst *first, const struct inst *then); /* NULL if any two do */
} pairs[] = {
    {HAZARD_SETREG_GETREG, is_setreg, is_getreg, same_hwreg},
    {HAZARD_SETREG_SETREG_GFX6, is_setreg, is_setreg, same_hwreg},
    {HAZARD_SETREG_SETREG, is_setreg, is_setreg, same_hwreg},
    {HAZARD_TRAPSTS_RFE, sets_trapsts, is_rfe},
    {HAZARD_SETVSKIP_GETREG, is_setvskip, gets_mode},
    {HAZARD_VSKIP_VECTOR, sets_vskip_bit, is_vector},
    {HAZARD_VCC_VCCZ, valu_writes_vcc, valu_reads_vccz},
    {HAZARD_EXEC_EXECZ, valu_writes_exec, valu_reads_execz},
    {HAZARD_SGPR_LANE_SELECT, valu_writes_sgpr, selects_lane, feeds_lane_select},
    {HAZARD_VCC_DIV_FMAS, valu_writes_vcc, is_div_fmas},
    {HAZARD_SGPR_VMEM, valu_writes_sgpr, is_vmem, feeds_sgpr},
    {HAZARD_SGPR_VMEM_GFX6, valu_writes_sgpr, is_vmem, feeds_sgpr},
    {HAZARD_WIDE_STORE_DATA, stores_wide_data, valu_writes_vgpr, overwrites_data},
    {HAZARD_VGPR_DPP, valu_writes_vgpr, is_dpp, feeds_moved_source},
    {HAZARD_EXEC_DPP, valu_writes_exec, is_dpp},
    {HAZARD_M0_MESSAGE, salu_writes_m0, sends_m0},
    {HAZARD_M0_MESSAGE_GFX6, salu_writes_m0, sends_m0},
    {HAZARD_M0_ADDRESS, salu_writes_m0, addresses_with_m0},
    {HAZARD_SGPR_SMEM, valu_writes_sgpr, is_smem, feeds_sgpr},
    {HAZARD_DESCRIPTOR_SMEM, salu_writes_sgpr, is_scalar_buffer_load, feeds_descriptor},
    {HAZARD_INTERP_LANE_READ, is_interp, is_lane_read, feeds_vgpr},
};

uint32_t hazards_started(const struct target *target, const struct inst *inst)
{
    uint32_t set = 0;
#pragma GCC unroll 32
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        set |= (uint32_t)(target_has(target, pairs[i].hazard) && pairs[i].starts(inst)) << i;
    return set;
}

uint32_t hazards_ended(const struct target *target, const struct inst *inst)
{
    uint32_t set = 0;
#pragma GCC unroll 32
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        set |= (uint32_t)(target_has(target, pairs[i].hazard) && pairs[i].ends(inst)) << i;
    return set;
}

bool hazard_is_cancelled(const struct inst *first, const struct inst *between)
{
    const struct operand written = first->sdst.kind ? first->sdst : first->dst;
    const struct operand loaded = between->dst;

    return is_smem(between) && operands_overlap(written, loaded) && written.value >= loaded.value &&
           written.value + written.dwords <= loaded.value + loaded.dwords;
}

bool hazard_spoils_replay(const struct inst *first, const struct inst *then)
{
    return first->dst.kind == OPERAND_SGPR &&
           (opcode_has(then->opcode, OPCODE_STORE | OPCODE_ATOMIC) || feeds_sgpr(then, first));
}

static const struct quirk_info *worst_hazard(const struct target *target, const struct inst *first,
                                             const struct inst *then, bool counts_disputed)
{
    const struct quirk_info *worst = NULL;
    for (const struct pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++) {
        const struct quirk_info *hazard = quirk_info(pair->hazard);
        if (target_has(target, pair->hazard) && (counts_disputed || hazard->treatment != AVOIDED) &&
            hazard->wait_states > (worst ? worst->wait_states : 0) && pair->ends(then) &&
            pair->starts(first) && (!pair->links || pair->links(first, then)))
            worst = hazard;
    }
    return worst;
}

const struct quirk_info *hazard_between(const struct target *target, const struct inst *first,
                                        const struct inst *then)
{
    return worst_hazard(target, first, then, false);
}

uint32_t hazard_wait_states(const struct target *target, const struct inst *first,
                            const struct inst *then)
{
    const struct quirk_info *hazard = hazard_between(target, first, then);
    return hazard ? hazard->wait_states : 0;
}

uint32_t hazard_safe_wait_states(const struct target *target, const struct inst *first,
                                 const struct inst *then)
{
    const struct quirk_info *hazard = worst_hazard(target, first, then, true);
    return hazard ? hazard->wait_states : 0;
}
