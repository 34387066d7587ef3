/* Follows undefined values through vector instructions, for each lane and dword. Where that is too
 * coarse to be sure, the result counts as defined: a finding must never be false. */
#include "isa/fields.h"
#include "sim/check/shadow.h"
#include "sim/exec/salu/operand.h"

enum { GPR_INDEX_DST = 1 << 15 };

/* These pack or pick bits, so the result is undefined only if every register that they read is. */
static const bool merges[OP_COUNT] = {
    [OP_v_and_b32] = true,
    [OP_v_or_b32] = true,
    [OP_v_or3_b32] = true,
    [OP_v_and_or_b32] = true,
    [OP_v_lshl_or_b32] = true,
    [OP_v_bfi_b32] = true,
    [OP_v_alignbit_b32] = true,
    [OP_v_alignbyte_b32] = true,
    [OP_v_perm_b32] = true,
    [OP_v_pack_b32_f16] = true,
    [OP_v_cvt_pkrtz_f16_f32] = true,
    [OP_v_cvt_pk_u16_u32] = true,
    [OP_v_cvt_pk_i16_i32] = true,
    [OP_v_cvt_pknorm_u16_f32] = true,
    [OP_v_cvt_pknorm_i16_f32] = true,
    [OP_v_cvt_pk_u8_f32] = true,
    [OP_v_lshlrev_b64] = true,
    [OP_v_lshrrev_b64] = true,
    [OP_v_ashrrev_i64] = true,
    [OP_v_lshl_b64] = true,
    [OP_v_lshr_b64] = true,
    [OP_v_ashr_i64] = true,
};

static uint64_t wholly_undefined(const struct undefined_shadow *shadow, const struct inst *inst)
{
    uint64_t lanes = UINT64_MAX;
    bool has_register = false;

    for (const struct operand *source = inst->src; source < inst->src + 3; source++) {
        if (!operand_is_register(*source))
            continue;
        has_register = true;
        for (uint32_t i = 0; i < source->dwords; i++)
            lanes &= undefined_lanes(
                shadow,
                (struct operand){.kind = source->kind, .value = source->value + i, .dwords = 1});
    }
    return has_register ? lanes : 0;
}

static uint64_t selected_undefined(const struct wave *wave, const struct inst *inst)
{
    const struct undefined_shadow *shadow = &wave->check->undefined;
    if (inst->src[2].kind != OPERAND_SGPR)
        return wholly_undefined(shadow, inst);

    const uint64_t second = wave_sgpr64(wave, inst->src[2].value);
    return undefined_bits(shadow, inst->src[2]) |
           (undefined_lanes(shadow, inst->src[0]) & ~second) |
           (undefined_lanes(shadow, inst->src[1]) & second);
}

static uint64_t result_undefined(const struct wave *wave, const struct inst *inst)
{
    const struct undefined_shadow *shadow = &wave->check->undefined;
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint64_t lanes = 0;

    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
        lanes |=
            (info->src[i] == TYPE_MASK ? undefined_bits : undefined_lanes)(shadow, inst->src[i]);
    if (!lanes)
        return 0;

    if (inst->form == FORM_DPP) /* unless all lanes are undefined, any may have come from another */
        return lanes == UINT64_MAX ? lanes : 0;
    if (inst->opcode == OP_v_cndmask_b32)
        return selected_undefined(wave, inst);
    if (inst->opcode == OP_v_xor_b32 && operands_overlap(inst->src[0], inst->src[1]))
        return 0;
    return merges[inst->opcode] ? wholly_undefined(shadow, inst) : lanes;
}

static void set_lanes(struct wave *wave, uint32_t vgpr, uint64_t written, uint64_t undefined)
{
    if (vgpr < wave->group->code->vgpr_count) {
        uint64_t *lanes = &wave->check->undefined.vgprs[vgpr];
        *lanes = (*lanes & ~written) | (undefined & written);
    }
}

static uint32_t selected_lane(const struct wave *wave, const struct inst *inst)
{
    const struct operand select = inst->src[1];

    if (inst->opcode == OP_v_readfirstlane_b32)
        return wave_exec(wave) ? lowest_bit(wave_exec(wave)) : 0;
    return alu_read_scalar(wave, select, TYPE_B32) % WAVE_LANES;
}

/* An indexed source is taken as defined. */
static void propagate_indexed(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const uint32_t m0 = wave->sgpr[SGPR_M0];
    uint32_t index = inst->opcode == OP_v_movrels_b32 ? 0 : MIN(m0, (uint32_t)VGPR_HARDWARE_COUNT);

    if (wave->mode & MODE_GPR_IDX_EN)
        index = m0 & GPR_INDEX_DST ? get_bits(m0, 7, 0) : 0;
    for (uint32_t i = 0; inst->dst.kind == OPERAND_VGPR && i < inst->dst.dwords; i++)
        set_lanes(wave, inst->dst.value + index + i, wave_exec(wave), 0);
    set_undefined_bits(wave, op, inst->sdst, 0);
}

static void propagate_lanewise(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct undefined_shadow *shadow = &wave->check->undefined;
    const uint64_t exec = wave_exec(wave), undefined = result_undefined(wave, inst);
    uint64_t low = undefined;

    /* The low half of a 64-bit sum does not depend on the addend's high half. */
    if (undefined && (inst->opcode == OP_v_mad_u64_u32 || inst->opcode == OP_v_mad_i64_i32)) {
        struct inst narrow = *inst;
        narrow.src[2].dwords = 1;
        low = result_undefined(wave, &narrow);
    }
    if (low && inst->dst.kind == OPERAND_VGPR &&
        (opcode_has(inst->opcode, OPCODE_KEEPS_DST | OPCODE_OP_SEL) ||
         inst->valu.dst_unused == UNUSED_PRESERVE))
        low &= shadow->vgprs[inst->dst.value];

    for (uint32_t i = 0; inst->dst.kind == OPERAND_VGPR && i < inst->dst.dwords; i++)
        set_lanes(wave, inst->dst.value + i, exec, i == 0 ? low : undefined);
    if (inst->sdst.kind == OPERAND_SGPR)
        set_undefined_bits(wave, op, inst->sdst, undefined & exec);
    if (undefined && opcode_has(inst->opcode, OPCODE_WRITES_EXEC))
        set_undefined_bits(wave, op, EXEC_OPERAND, undefined & exec);
}

bool valu_looks_at_values(const struct inst *inst)
{
    const bool selects_lane =
        opcode_has(inst->opcode, OPCODE_SCALAR_DST) || inst->opcode == OP_v_writelane_b32;

    return inst->opcode == OP_v_cndmask_b32 || opcode_has(inst->opcode, OPCODE_INDEXED) ||
           inst_writes_exec(inst) || (selects_lane && operand_is_register(inst->src[1]));
}

void propagate_valu(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct undefined_shadow *shadow = &wave->check->undefined;
    const enum opcode opcode = inst->opcode;

    if (opcode_has(opcode, OPCODE_SCALAR_DST)) {
        bool undefined = get_bit(undefined_lanes(shadow, inst->src[0]), selected_lane(wave, inst));
        set_undefined_bits(wave, op, inst->dst, undefined ? UINT32_MAX : 0);
    } else if (opcode == OP_v_writelane_b32) {
        set_lanes(wave, inst->dst.value, UINT64_C(1) << selected_lane(wave, inst),
                  undefined_lanes(shadow, inst->src[0]));
    } else if (opcode_has(opcode, OPCODE_SWAPS)) {
        const uint64_t dst = undefined_lanes(shadow, inst->dst);
        set_lanes(wave, inst->dst.value, wave_exec(wave), undefined_lanes(shadow, inst->src[0]));
        set_lanes(wave, inst->src[0].value, wave_exec(wave), dst);
    } else if (wave->mode & MODE_GPR_IDX_EN || opcode_has(opcode, OPCODE_INDEXED)) {
        propagate_indexed(wave, op);
    } else {
        propagate_lanewise(wave, op);
    }
}
