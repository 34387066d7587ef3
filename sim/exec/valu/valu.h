/* The vector ALU. An instruction's meaning is a function on one host vector, and its handlers are
 * stamped from that function:
 *
 *   direct    works on the registers in place, and takes abs and neg
 *   plain     the same without abs and neg, once for each choice of which sources are VGPRs
 *   general   general.h gathers the operands into a frame, so it takes every modifier */
#ifndef SIM_EXEC_VALU_VALU_H
#define SIM_EXEC_VALU_VALU_H

#include "isa/fields.h"
#include "sim/exec/bind.h"
#include "sim/exec/lanes.h"
#include "sim/exec/salu/operand.h"
#include "sim/exec/valu/lane/lane.h"
#include "util/vector_f64.h"

/* 16-bit integers arrive extended and halves as floats, so most share a 32-bit meaning. */
struct value {
    union {
        vu32 u;
        vi32 i;
        vf32 f;
    };
    vu32 high; /* of a 64-bit operand */
};

struct valu {
    struct value s0, s1, s2, d;
    vmask mask;        /* the lane mask that the instruction reads, writes or both */
    vmask rare;        /* see guarded.c */
    size_t first_lane; /* of this vector */
    uint32_t mode;
    enum gfx_level gfx;
    bool clamp; /* for a result that is not one float */
};

typedef void valu_meaning(struct valu *v);

struct valu_forms {
    enum alu_need need;
    uint32_t types; /* of the operands, as the handlers that work in place take them */
    void (*on_frame)(struct valu_frame *frame); /* NULL if lane/ has the general form */
    op_handler *direct;
    op_handler *plain[1 << VALU_SOURCES]; /* bit n of the index: source n is no VGPR */
};

struct valu_row {
    enum opcode opcode; /* OP_COUNT ends a list */
    bool swapped;
    const struct valu_forms *forms;
};

extern const struct valu_row HOST(valu_float_rows)[], HOST(valu_convert_rows)[],
    HOST(valu_integer_rows)[], HOST(valu_wide_rows)[], HOST(valu_compare_rows)[],
    HOST(valu_usual_rows)[];

op_handler HOST(valu_general);

/* For a direct handler whose need is not met, or under VSKIP or GPR indexing. */
op_handler HOST(valu_detour);

/* Brings wave->exec_row up to date, and starts the handler again. */
op_handler HOST(valu_spread_exec);

/* Finishes a direct handler by applying omod and clamp to its f32 result. */
op_handler HOST(valu_modify);

/* These put the sources that SDWA selects from, or that DPP moves within quads, in the hidden VGPRs
 * of their numbers. Then they run alu.inner, which is bound to those. */
op_handler HOST(valu_select_first), HOST(valu_permute_first);

INLINE uint32_t hidden_vgpr(uint32_t source)
{
    return source - HIDDEN_VGPRS;
}

/* For the peepholes on pairs, once the sources are bound as 64-bit ones. */
op_handler *HOST(valu_add_pair_handler)(const struct alu_operands *alu);

/* NULL unless the instruction moves data between lanes and SGPRs, or does nothing. */
op_handler *HOST(valu_lane_handler)(enum opcode opcode);

INLINE bool valu_dpp_moves(const struct inst *inst, uint32_t source)
{
    return inst->form == FORM_DPP && source == opcode_has(inst->opcode, OPCODE_DPP_SRC1);
}

INLINE struct vf64 value_f64(struct value value)
{
    return vf64_from_bits((struct vu64){value.u, value.high});
}

INLINE struct value value_from_f64(struct vf64 x)
{
    struct vu64 bits = vf64_bits(x);
    return (struct value){.u = bits.low, .high = bits.high};
}

/* Halves have the modes of f64. Before gfx8 they are only converted, with denormals and with the
 * rounding of f32 (CLRX, GcnInstrsVop1). */
INLINE uint32_t mode_for_halves(uint32_t mode, enum gfx_level gfx)
{
    if (gfx >= GFX8)
        return gfx == GFX9 ? mode : mode & ~MODE_FP16_OVFL;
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

#endif
