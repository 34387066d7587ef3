/* Which modifiers a vector ALU instruction applies to each operand. The general handler asks as it
 * runs, and the JIT as it translates. */
#ifndef SIM_EXEC_VALU_SHAPE_H
#define SIM_EXEC_VALU_SHAPE_H

#include "sim/exec/valu/modifiers.h"

/* Packed math runs once for each half. */
INLINE bool is_packed_math(const struct opcode_info *info)
{
    return type_is_packed(info->dst) && type_is_packed(info->src[0]);
}

INLINE enum operand_type half_of(enum operand_type packed)
{
    return packed == TYPE_PK_F16 ? TYPE_F16 : packed == TYPE_PK_I16 ? TYPE_I16 : TYPE_U16;
}

INLINE bool is_mad_f16(enum opcode opcode)
{
    return opcode == OP_v_mac_f16 || opcode == OP_v_madak_f16 || opcode == OP_v_madmk_f16 ||
           opcode == OP_v_mad_f16 || opcode == OP_v_mad_legacy_f16;
}

/* MODE as it applies to the op's halves. */
INLINE uint32_t half_mode_of(const struct op *op, uint32_t mode)
{
    enum opcode opcode = op->inst.opcode;

    mode = mode_for_halves(mode, op->alu.chip);
    if (is_mad_f16(opcode) || op->alu.need == NEED_F32_FLUSHED)
        return mode & ~(MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64);
    if (opcode == OP_v_cmp_class_f16 || opcode == OP_v_cmpx_class_f16)
        return mode | MODE_DENORM_IN_F64;
    return mode;
}

/* Whether clamp is set and has an effect. */
INLINE bool op_clamps(const struct op *op)
{
    return op->inst.valu.clamp && (chip_has(op->alu.chip, FEATURE_INTEGER_CLAMP) ||
                                   type_is_float(opcode_info(op->inst.opcode)->dst));
}

/* Which of the meaning's sources takes src[n]. */
INLINE uint32_t source_slot(const struct op *op, uint32_t n)
{
    return n < 2 ? n ^ op->alu.swapped : n;
}

/* The opcode table lists the register that v_cvt_pkaccum_u8_f32 adds to only as its result. */
INLINE bool is_accumulator(const struct inst *inst, uint32_t n)
{
    return n == 2 && inst->opcode == OP_v_cvt_pkaccum_u8_f32;
}

INLINE enum operand_type source_type(const struct inst *inst, uint32_t n)
{
    if (n < VALU_SOURCES && opcode_has(inst->opcode, OPCODE_MIX))
        return get_bit(inst->valu.op_sel_hi, n) ? TYPE_F16 : TYPE_F32;
    return is_accumulator(inst, n) ? TYPE_U32 : opcode_info(inst->opcode)->src[n];
}

/* Each half of a packed source has its own selection and neg. */
INLINE struct selection select_half(const struct inst *inst, uint32_t n, bool high)
{
    bool from_high = get_bit(high ? inst->valu.op_sel_hi : inst->valu.op_sel, n);
    bool neg = high ? get_bit(inst->valu.neg_hi, n) : inst->src[n].neg;
    struct selection selection = select_part(from_high ? PART_WORD1 : PART_WORD0, false);

    selection.flip = neg ? F16_SIGN : 0;
    return selection;
}

/* For one dword of a source that is not packed. */
INLINE struct selection select_dword(const struct inst *inst, uint32_t n, enum operand_type type,
                                     uint32_t dword)
{
    const struct operand source = inst->src[n];
    const bool from_high = type_is_16bit(type) && get_bit(inst->valu.op_sel, n);
    const struct sign_modifier sign = sign_modifier_of(source, type, dword);
    struct selection selection = select_part(from_high ? PART_WORD1 : source.part, source.sext);

    selection.keep &= sign.keep & (type_is_16bit(type) ? UINT16_MAX : UINT32_MAX);
    selection.flip = sign.flip;
    return selection;
}

INLINE bool selection_changes(struct selection selection)
{
    return selection.right || selection.keep != UINT32_MAX || selection.flip;
}

/* omod_factor, for a result of that type. */
INLINE float result_factor(const struct op *op, enum operand_type type, uint32_t mode)
{
    return omod_factor(&op->inst, type == TYPE_F16 ? mode_for_halves(mode, op->alu.chip) : mode,
                       type == TYPE_F32 ? MODE_DENORM_OUT_F32 : MODE_DENORM_OUT_F64);
}

/* Most 16-bit results clear the other half. Those that gfx9 added keep it, and so do its short
 * forms of v_mad_f16 (LLVM, GCNSubtarget::zeroesHigh16BitsOfDest). */
INLINE bool keeps_other_half(const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const bool short_mad = is_mad_f16(op->inst.opcode) && info->format == FORMAT_VOP2;

    return info->flags & (OPCODE_OP_SEL | OPCODE_MIX) ||
           (short_mad && chip_has(op->alu.chip, QUIRK_MAC_F16_KEEPS_HIGH_HALF));
}

/* Where in its register the result goes, and what becomes of the rest. */
struct placement {
    enum part part;
    enum unused_bits unused;
};

INLINE struct placement placement_of(const struct op *op)
{
    const struct inst *inst = &op->inst;
    const bool is_16bit = type_is_16bit(opcode_info(inst->opcode)->dst);

    if (is_16bit && inst->form != FORM_SDWA) {
        const bool is_high = get_bit(inst->valu.op_sel, 3) || inst->opcode == OP_v_mad_mixhi_f16 ||
                             inst->opcode == OP_v_fma_mixhi_f16;
        return (struct placement){is_high ? PART_WORD1 : PART_WORD0,
                                  is_high || keeps_other_half(op) ? UNUSED_PRESERVE : UNUSED_PAD};
    }
    if (is_16bit && inst->dst.part == PART_DWORD)
        return (struct placement){PART_WORD0, UNUSED_PAD};
    return (struct placement){inst->dst.part, inst->valu.dst_unused};
}

#endif
