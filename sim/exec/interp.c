/* v_interp: reads a pixel's attributes from LDS and weighs them by its barycentrics. */
#include "sim/exec/interp.h"

#include "isa/fields.h"
#include "sim/exec/valu/modifiers.h"

INLINE void interpolate(const struct wave *wave, const struct inst *inst, enum opcode opcode,
                        struct records records, uint64_t lanes)
{
    bool is_move = opcode == OP_v_interp_mov_f32, is_second = opcode == OP_v_interp_p2_f32;
    const struct interp_fields fields = inst->interp;
    const uint32_t *weights = wave->vgpr[is_move ? 0 : inst->src[0].value];
    const uint32_t *sums = wave->vgpr[is_second ? inst->src[2].value : 0];
    uint32_t *result = wave->vgpr[inst->dst.value];

#pragma GCC unroll 16
    foreach_vector (first) {
        const vu32 value =
            interpolate_vector(records, opcode, fields.parameter, fields.channel,
                               row_load(weights, first), row_load(sums, first), first);
        if (lanes == ALL_LANES)
            row_store(result, first, value);
        else
            row_merge(result, first, value, lanes);
    }
}

INLINE const struct op *run_short(struct wave *wave, const struct op *op, enum opcode opcode)
{
    uint64_t lanes = wave_exec(wave);
    struct records records = find_records(wave, wave->sgpr[SGPR_M0], op->inst.interp.attribute);

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    if (!get_bit(wave->alu.met, NEED_F32_FLUSHED))
        alu_need(wave, NEED_F32_FLUSHED);
    /* Each common case gets a copy of the loop without its tests. */
    if (!records.new_primitives && lanes == ALL_LANES)
        interpolate(wave, &op->inst, opcode, (struct records){records.first}, ALL_LANES);
    else if (lanes == ALL_LANES)
        interpolate(wave, &op->inst, opcode, records, ALL_LANES);
    else
        interpolate(wave, &op->inst, opcode, records, lanes);
    return op_continue(wave, op);
}

static const struct op *run_p1(struct wave *wave, const struct op *op)
{
    return run_short(wave, op, OP_v_interp_p1_f32);
}

static const struct op *run_p2(struct wave *wave, const struct op *op)
{
    return run_short(wave, op, OP_v_interp_p2_f32);
}

static const struct op *run_mov(struct wave *wave, const struct op *op)
{
    return run_short(wave, op, OP_v_interp_mov_f32);
}

static vf32 modify_source(struct operand source, vf32 value)
{
    return (vf32)((vu32)(source.abs ? vf32_abs(value) : value) ^ (source.neg ? F32_SIGN : 0));
}

static vf32 modify_result(const struct wave *wave, const struct inst *inst, vf32 value)
{
    const float factor = omod_factor(inst, wave->mode, MODE_DENORM_OUT_F32);

    return finish_f32(value, factor, inst->valu.clamp, wave->mode);
}

static vf32 as_float(const struct inst *inst, vu32 dword, bool is_half)
{
    return is_half ? vf32_from_half(inst->interp.high ? dword >> 16 : dword) : (vf32)dword;
}

static vu32 place_half(const struct wave *wave, const struct inst *inst, vf32 value, vu32 old)
{
    vu32 half = vf32_to_half(value, field_get(wave->mode, MODE_ROUND_F64));

    if (inst->opcode != OP_v_interp_p2_f16)
        return half;
    return get_bit(inst->valu.op_sel, 3) ? (old & 0xffff) | half << 16 : (old & 0xffff0000) | half;
}

/* The 64-bit encodings, which have modifiers and include the f16 steps. */
static const struct op *run_long(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    bool halves = info->format == FORMAT_VOP3, second = info->src[2] == TYPE_F32;
    uint32_t slope = parameter_offset(second ? PARAMETER_P20 : PARAMETER_P10, inst->interp.channel);
    uint32_t start = parameter_offset(PARAMETER_P0, inst->interp.channel);
    uint32_t *result = wave->vgpr[inst->dst.value];
    struct records records = find_records(wave, wave->sgpr[SGPR_M0], op->inst.interp.attribute);

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    alu_need(wave, NEED_F32_FLUSHED);
    foreach_vector (first) {
        vu32 addend = inst->src[2].kind == OPERAND_VGPR
                          ? row_load(wave->vgpr[inst->src[2].value], first)
                          : read_parameter(records, start, first);
        vf32 sum =
            vf32_fma(as_float(inst, read_parameter(records, slope, first), halves),
                     modify_source(inst->src[0], row_floats(wave->vgpr[inst->src[0].value], first)),
                     modify_source(inst->src[2], as_float(inst, addend, halves && !second)));
        sum = modify_result(wave, inst, sum);
        row_merge(result, first,
                  halves && second ? place_half(wave, inst, sum, row_load(result, first))
                                   : (vu32)sum,
                  wave_exec(wave));
    }
    return op + 1;
}

bool HOST(interp_bind)(struct op *op, const struct target *target)
{
    const struct inst *inst = &op->inst;

    if (inst->opcode == OP_v_interp_mov_f32) {
        op->run = run_mov;
        return !inst->valu.clamp && !inst->valu.omod;
    }
    bool is_long = inst->form == FORM_VOP3 || opcode_format(inst->opcode, target) == FORMAT_VOP3;
    op->run = is_long ? run_long : inst->opcode == OP_v_interp_p1_f32 ? run_p1 : run_p2;
    return inst->src[0].kind == OPERAND_VGPR &&
           (inst->src[2].kind == OPERAND_VGPR || inst->src[2].kind == OPERAND_NONE);
}
