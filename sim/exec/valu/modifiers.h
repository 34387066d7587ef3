/* The vector ALU's modifiers, as pure functions on one host vector. Every form of handler applies
 * them through these: selection, abs, neg and widening before the meaning, and then omod, clamp,
 * narrowing and placement. */
#ifndef SIM_EXEC_VALU_MODIFIERS_H
#define SIM_EXEC_VALU_MODIFIERS_H

#include "sim/exec/valu/valu.h"

struct part_bits {
    uint32_t shift, width;
};

INLINE struct part_bits part_bits(enum part part)
{
    if (part == PART_DWORD)
        return (struct part_bits){0, 32};
    return part >= PART_WORD0 ? (struct part_bits){16 * (part - PART_WORD0), 16}
                              : (struct part_bits){8 * (part - PART_BYTE0), 8};
}

/* Selection, abs and neg: shift left, shift right with the sign, AND and XOR. */
struct selection {
    uint32_t left, right, keep, flip;
};

INLINE struct selection select_part(enum part part, bool sign_extended)
{
    const struct part_bits bits = part_bits(part);

    return (struct selection){.left = 32 - bits.width - bits.shift,
                              .right = 32 - bits.width,
                              .keep = sign_extended ? UINT32_MAX : (uint32_t)low_mask(bits.width)};
}

INLINE vu32 apply_selection(struct selection selection, vu32 value)
{
    return ((vu32)((vi32)(value << selection.left) >> selection.right) & selection.keep) ^
           selection.flip;
}

/* Halves have the modes of f64. Before gfx8 they are only converted, with denormals and with the
 * rounding of f32 (CLRX, GcnInstrsVop1). */
INLINE uint32_t mode_for_halves(uint32_t mode, enum chip_id chip)
{
    if (chip_has(chip, FEATURE_F16_MODES))
        return chip_has(chip, FEATURE_FP16_OVFL) ? mode : mode & ~MODE_FP16_OVFL;
    return (mode & ~(MODE_ROUND_F64 | MODE_FP16_OVFL)) | field_put(mode, MODE_ROUND_F64) |
           MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64;
}

enum { F16_SIGN = 0x8000, F16_INFINITY = 0x7c00, F16_QUIET = 0x200 };

INLINE vu32 flush_half(vu32 half)
{
    return vu32_select((half & F16_INFINITY) == 0, half & F16_SIGN, half);
}

/* From a source's 16 bits, with none above them, to what a meaning takes. */
INLINE vu32 widen(vu32 value, enum operand_type type, uint32_t half_mode)
{
    if (type == TYPE_F16)
        return (vu32)vf32_from_half(half_mode & MODE_DENORM_IN_F64 ? value : flush_half(value));
    return type == TYPE_I16 ? (vu32)((vi32)(value << 16) >> 16) : value;
}

/* A signalling NaN stays one: it can only have come from a half that was passed through. */
INLINE vu32 round_to_half(vf32 x, uint32_t mode)
{
    vu32 half = vf32_to_half(x, field_get(mode, MODE_ROUND_F64));
    half &= ~((vu32)vf32_is_nan(x) & ~(vu32)x >> 13 & F16_QUIET);
    if (mode & MODE_FP16_OVFL)
        half -= (vu32)((half & ~F16_SIGN) == F16_INFINITY) & (vu32)(vf32_abs(x) < INFINITY) & 1;
    return mode & MODE_DENORM_OUT_F64 ? half : flush_half(half);
}

/* 0 where omod is absent or ignored. */
INLINE float omod_factor(const struct inst *inst, uint32_t mode, uint32_t keeps_denormals)
{
    static const float factors[] = {[OMOD_MUL2] = 2, [OMOD_MUL4] = 4, [OMOD_DIV2] = 0.5f};
    return mode & (MODE_IEEE | keeps_denormals) ? 0 : factors[inst->valu.omod];
}

INLINE vf32 scale_f32(vf32 x, float factor)
{
    x = vf32_mul(x, vf32_splat(factor));
    return vf32_select(x == 0, vf32_splat(0), x);
}

/* To [0, 1], given the word that holds the exponent. */
INLINE vu32 clamp_float_word(vu32 word, vmask is_nan, uint32_t one, uint32_t mode)
{
    vu32 clamped = (vu32)vi32_clamp((vi32)word, 0, (int32_t)one);
    return vu32_select(is_nan, mode & MODE_DX10_CLAMP ? vu32_splat(0) : word, clamped);
}

INLINE vf32 clamp_f32(vf32 x, uint32_t mode)
{
    return (vf32)clamp_float_word((vu32)x, vf32_is_nan(x), f32_bits(1), mode);
}

/* `factor` is from omod_factor, here and below. */
INLINE vf32 finish_f32(vf32 x, float factor, bool clamp, uint32_t mode)
{
    x = factor != 0 ? scale_f32(x, factor) : x;
    return clamp ? clamp_f32(x, mode) : x;
}

INLINE struct vu64 finish_f64(struct vu64 bits, float factor, bool clamp, uint32_t mode)
{
    const uint32_t one = f64_bits(1) >> 32;

    if (factor != 0) {
        bits = vf64_bits(vf64_mul(vf64_from_bits(bits), vf64_splat(factor)));
        bits.high &= ~(vu32)((bits.high << 1 | bits.low) == 0);
    }
    if (!clamp)
        return bits;
    const struct vf64 x = vf64_from_bits(bits);
    const vu32 clamped = clamp_float_word(bits.high, VF64_COMPARE(x, !=, x), one, mode);
    return (struct vu64){bits.low & (vu32)((clamped == bits.high) & (clamped != one)), clamped};
}

/* Narrows too. */
INLINE vu32 finish_f16(vf32 x, float factor, bool clamp, uint32_t half_mode)
{
    vu32 half = round_to_half(x, half_mode);

    if (factor != 0) {
        half = round_to_half(vf32_mul(vf32_from_half(half), vf32_splat(factor)), half_mode);
        half &= ~(vu32)(half == F16_SIGN);
    }
    return clamp ? round_to_half(clamp_f32(vf32_from_half(half), half_mode), half_mode) : half;
}

INLINE vu32 saturate_to_16_bits(vu32 value, enum operand_type type)
{
    return type == TYPE_I16 ? (vu32)vi32_clamp((vi32)value, INT16_MIN, INT16_MAX)
                            : vu32_min(value, vu32_splat(UINT16_MAX));
}

/* Puts a result in its part of the register, with the rest as `unused` says. */
INLINE vu32 place_in_part(vu32 result, vu32 old, struct part_bits part, enum unused_bits unused)
{
    const uint32_t spare = 32 - part.width, own = (uint32_t)low_mask(part.width) << part.shift;
    const uint32_t from_result = unused == UNUSED_SEXT ? UINT32_MAX : own;
    const uint32_t from_old = unused == UNUSED_PRESERVE ? ~own : 0;
    const vu32 extended = (vu32)((vi32)(result << spare) >> spare);

    return (extended << part.shift & from_result) | (old & from_old);
}

#endif
