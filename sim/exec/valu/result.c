/* Takes what a vector ALU instruction's meaning gives, through its modifiers, to the registers. */
#include "sim/exec/valu/general.h"

INLINE void modify_row(uint32_t *row, uint64_t lanes, float factor, bool clamp, uint32_t mode)
{
#pragma GCC unroll 8
    foreach_vector (first) {
        vf32 x = finish_f32((vf32)row_load(row, first), factor, clamp, mode);
        if (lanes == ALL_LANES)
            row_store(row, first, (vu32)x);
        else
            row_merge(row, first, (vu32)x, lanes);
    }
}

INLINE void modify_f32(struct wave *wave, const struct inst *inst, uint32_t *row, uint64_t lanes)
{
    float factor = omod_factor(inst, wave->mode, MODE_DENORM_OUT_F32);

    if (factor != 0) {
        alu_need(wave, NEED_F32);
        modify_row(row, lanes, factor, false, 0);
    }
    if (inst->valu.clamp && wave->mode & MODE_DX10_CLAMP)
        modify_row(row, lanes, 0, true, MODE_DX10_CLAMP);
    else if (inst->valu.clamp)
        modify_row(row, lanes, 0, true, 0);
}

static void modify_f64(struct execution *e)
{
    uint32_t *low = e->frame.dst[0], *high = e->frame.dst[1];
    float factor = result_factor(e->op, TYPE_F64, e->frame.mode);

    alu_need(e->wave, NEED_F64);
    foreach_vector (first) {
        struct vu64 bits = {row_load(low, first), row_load(high, first)};
        bits = finish_f64(bits, factor, e->inst->valu.clamp, e->frame.mode);
        row_store(low, first, bits.low);
        row_store(high, first, bits.high);
    }
}

static void narrow_f16(struct execution *e)
{
    const uint32_t mode = e->half_mode;
    const bool clamp = e->inst->valu.clamp;
    const float factor = result_factor(e->op, TYPE_F16, e->frame.mode);

    foreach_vector (first)
        row_store(e->frame.dst[0], first,
                  finish_f16((vf32)row_load(e->frame.dst[0], first), factor, clamp, mode));
}

static void saturate(struct valu_frame *frame)
{
    foreach_vector (first)
        row_store(frame->dst[0], first,
                  saturate_to_16_bits(row_load(frame->dst[0], first), frame->dst_type));
}

void HOST(valu_finish)(struct execution *e)
{
    struct valu_frame *frame = &e->frame;
    const bool modified = e->inst->valu.clamp || e->inst->valu.omod;

    if (frame->dst_type == TYPE_F16)
        narrow_f16(e);
    else if (frame->clamp && type_is_16bit(frame->dst_type))
        saturate(frame);
    else if (modified && frame->dst_type == TYPE_F32)
        modify_f32(e->wave, e->inst, frame->dst[0], frame->lanes);
    else if (modified && frame->dst_type == TYPE_F64)
        modify_f64(e);
}

static void place_row(uint32_t *result, const uint32_t *old, struct part_bits part,
                      enum unused_bits unused)
{
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(result, first,
                  place_in_part(row_load(result, first), row_load(old, first), part, unused));
}

static void write_registers(struct execution *e)
{
    const struct placement placement = placement_of(e->op);

    for (uint32_t dword = 0; dword < type_dwords(e->info->dst); dword++) {
        uint32_t *row = e->wave->vgpr[e->inst->dst.value + dword], *result = e->frame.dst[dword];
        if (placement.part != PART_DWORD)
            place_row(result, row, part_bits(placement.part), placement.unused);
        row_copy(row, result, e->frame.lanes);
    }
}

static void write_mask(struct execution *e)
{
    uint64_t mask = (e->op->alu.inverted ? ~e->frame.mask_out : e->frame.mask_out) & e->frame.lanes;
    wave_set_sgpr64(e->wave, e->inst->sdst.value, mask);
    if (e->info->flags & OPCODE_WRITES_EXEC)
        wave_set_sgpr64(e->wave, SGPR_EXEC, mask);
}

void HOST(valu_write)(struct execution *e)
{
    write_registers(e);
    if (e->info->sdst == TYPE_MASK)
        write_mask(e);
}

const struct op *HOST(valu_modify)(struct wave *wave, const struct op *op)
{
    uint32_t *row = wave->vgpr[op->inst.dst.value];

    if (wave_exec(wave) == ALL_LANES)
        modify_f32(wave, &op->inst, row, ALL_LANES);
    else
        modify_f32(wave, &op->inst, row, wave_exec(wave));
    return op_continue(wave, op);
}
