/* The common conversions. The others are in sim/exec/valu/lane/float.c. */
#include "sim/exec/convert.h"
#include "sim/exec/valu/float_bits.h"
#include "sim/exec/valu/stamp.h"

INLINE void v_cvt_f32_i32(struct valu *v)
{
    v->d.f = vf32_from_int(v->s0.i);
}

/* Both halves convert exactly, so only the sum is rounded. */
INLINE void v_cvt_f32_u32(struct valu *v)
{
    v->d.f = vf32_from_int((vi32)(v->s0.u >> 16)) * 0x1p16f + vf32_from_int(v->s0.i & UINT16_MAX);
}

INLINE void v_cvt_f32_ubyte0(struct valu *v)
{
    v->d.f = vf32_from_int(v->s0.i & UINT8_MAX);
}

INLINE void v_cvt_f32_ubyte1(struct valu *v)
{
    v->d.f = vf32_from_int(v->s0.i >> 8 & UINT8_MAX);
}

INLINE void v_cvt_f32_ubyte2(struct valu *v)
{
    v->d.f = vf32_from_int(v->s0.i >> 16 & UINT8_MAX);
}

INLINE void v_cvt_f32_ubyte3(struct valu *v)
{
    v->d.f = vf32_from_int(v->s0.i >> 24 & UINT8_MAX);
}

/* Truncates and saturates, and a NaN gives 0. */
INLINE void v_cvt_i32_f32(struct valu *v)
{
    v->d.i = (vf32_to_int(v->s0.f) ^ (v->s0.f >= 0x1p31f)) & ~vf32_is_nan(v->s0.f);
}

INLINE void v_cvt_u32_f32(struct valu *v)
{
    vf32 x = v->s0.f;
    vu32 small = (vu32)(vf32_to_int(x) & (x > 0)), large = v->s0.u << 8 | F32_SIGN;
    v->d.u = vu32_select(x >= 0x1p31f, large, small) | (vu32)(x >= 0x1p32f);
}

INLINE void v_cvt_i16_f16(struct valu *v)
{
    v_cvt_i32_f32(v);
    v->d.u = saturate_to_16_bits(v->d.u, TYPE_I16);
}

INLINE void v_cvt_u16_f16(struct valu *v)
{
    v_cvt_u32_f32(v);
    v->d.u = saturate_to_16_bits(v->d.u, TYPE_U16);
}

INLINE void v_cvt_off_f32_i4(struct valu *v)
{
    v->d.f = vf32_from_int((vi32)(v->s0.u << 28)) * 0x1p-32f;
}

/* Here a NaN counts as the infinity of its sign (CLRX, GcnInstrsVop1). */
INLINE void v_cvt_flr_i32_f32(struct valu *v)
{
    v->d.i = vf32_to_int(vf32_floor(v->s0.f)) ^ (v->s0.i >= (int32_t)f32_bits(0x1p31f));
}

/* Adding this to a whole number below 2^51 leaves it in the low bits. */
#define INTEGER_CARRIER 0x1.8p52

INLINE vu32 truncate_f64(struct value x)
{
    const struct vf64 whole = vf64_round(value_f64(x), ROUND_TO_ZERO);
    return vf64_bits(vf64_add(whole, vf64_splat(INTEGER_CARRIER))).low;
}

/* Truncates and saturates, and a NaN gives 0. */
INLINE void v_cvt_i32_f64(struct valu *v)
{
    const vi32 exact = (vi32)truncate_f64(v->s0);
    const vi32 limit = ((vi32)v->s0.high >> 31 ^ INT32_MAX) & ~f64_is_nan(v->s0);

    v->d.i = vi32_select(exponent_of(F64_FORMAT, v->s0) > 30, limit, exact);
}

INLINE void v_cvt_u32_f64(struct valu *v)
{
    const vu32 large = (vu32)(exponent_of(F64_FORMAT, v->s0) > 31);

    v->d.u = (truncate_f64(v->s0) | large) & (vu32)(((vi32)v->s0.high >= 0) & ~f64_is_nan(v->s0));
}

INLINE void convert_integer(struct valu *v, vmask negative)
{
    struct vu64 carried = {v->s0.u, (uint32_t)(f64_bits(INTEGER_CARRIER) >> 32) + (vu32)negative};
    v->d = value_from_f64(vf64_add(vf64_from_bits(carried), vf64_splat(-INTEGER_CARRIER)));
}

INLINE void v_cvt_f64_i32(struct valu *v)
{
    convert_integer(v, v->s0.i < 0);
}

INLINE void v_cvt_f64_u32(struct valu *v)
{
    convert_integer(v, vi32_splat(0));
}

INLINE void v_cvt_f64_f32(struct valu *v)
{
    v->d = f64_from_f32(v->s0.f);
}

INLINE void v_cvt_f32_f64(struct valu *v)
{
    v->d = flush_result(v, F32_FORMAT, f32_from_f64(flush_input(v, F64_FORMAT, v->s0)));
}

/* The operands' types do the converting. */
INLINE void v_cvt_f16_f32(struct valu *v)
{
    v->d.f = vf32_select(vf32_is_nan(v->s0.f), vf32_quiet(v->s0.f), vf32_as_compared(v->s0.f));
}

INLINE vu32 truncate_to_half(const struct valu *v, vf32 x)
{
    vu32 half = vf32_to_half(v->clamp ? clamp_f32(x, v->mode) : x, ROUND_TO_ZERO);
    return mode_for_halves(v->mode, v->chip) & MODE_DENORM_OUT_F64 ? half : flush_half(half);
}

INLINE void v_cvt_pkrtz_f16_f32(struct valu *v)
{
    v->d.u = truncate_to_half(v, v->s1.f) << 16 | truncate_to_half(v, v->s0.f);
}

INLINE void v_pack_b32_f16(struct valu *v)
{
    v->d.u = round_to_half(v->s1.f, v->mode) << 16 | round_to_half(v->s0.f, v->mode);
}

INLINE vu32 pack_halves(vu32 low, vu32 high)
{
    return high << 16 | (low & UINT16_MAX);
}

INLINE void v_cvt_pk_u16_u32(struct valu *v)
{
    v->d.u =
        pack_halves(saturate_to_16_bits(v->s0.u, TYPE_U16), saturate_to_16_bits(v->s1.u, TYPE_U16));
}

INLINE void v_cvt_pk_i16_i32(struct valu *v)
{
    v->d.u =
        pack_halves(saturate_to_16_bits(v->s0.u, TYPE_I16), saturate_to_16_bits(v->s1.u, TYPE_I16));
}

INLINE void v_cvt_pknorm_u16_f32(struct valu *v)
{
    v->d.u = pack_halves(encode_unorm(v->s0.f, 16), encode_unorm(v->s1.f, 16));
}

INLINE void v_cvt_pknorm_i16_f32(struct valu *v)
{
    v->d.u = pack_halves(encode_snorm(v->s0.f, 16), encode_snorm(v->s1.f, 16));
}

INLINE void v_cvt_norm_u16_f16(struct valu *v)
{
    v->d.u = encode_unorm(v->s0.f, 16) & UINT16_MAX;
}

INLINE void v_cvt_norm_i16_f16(struct valu *v)
{
    v->d.u = widen(encode_snorm(v->s0.f, 16), TYPE_I16, 0);
}

#define ROW VALU_STAMP
#include "sim/exec/valu/convert.def"
#undef ROW

const struct valu_row HOST(valu_convert_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/convert.def"
    {OP_COUNT},
};
