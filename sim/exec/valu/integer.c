/* Integer and bitwise instructions of up to 32 bits. */
#include "sim/exec/valu/stamp.h"

INLINE void v_mov_b32(struct valu *v)
{
    v->d.u = v->s0.u;
}

INLINE void v_cndmask_b32(struct valu *v)
{
    v->d.u = vu32_select(v->mask, v->s1.u, v->s0.u);
}

INLINE void v_not_b32(struct valu *v)
{
    v->d.u = ~v->s0.u;
}

INLINE void v_and_b32(struct valu *v)
{
    v->d.u = v->s0.u & v->s1.u;
}

INLINE void v_or_b32(struct valu *v)
{
    v->d.u = v->s0.u | v->s1.u;
}

INLINE void v_xor_b32(struct valu *v)
{
    v->d.u = v->s0.u ^ v->s1.u;
}

INLINE void v_xnor_b32(struct valu *v)
{
    v->d.u = ~(v->s0.u ^ v->s1.u);
}

INLINE void v_and_or_b32(struct valu *v)
{
    v->d.u = (v->s0.u & v->s1.u) | v->s2.u;
}

INLINE void v_or3_b32(struct valu *v)
{
    v->d.u = v->s0.u | v->s1.u | v->s2.u;
}

INLINE void v_bfi_b32(struct valu *v)
{
    v->d.u = (v->s0.u & v->s1.u) | (~v->s0.u & v->s2.u);
}

INLINE void v_add_co_u32(struct valu *v)
{
    v->d.u = v->s0.u + v->s1.u;
    v->mask = v->d.u < v->s0.u;
    if (v->clamp)
        v->d.i |= v->mask;
}

INLINE void v_sub_co_u32(struct valu *v)
{
    v->d.u = v->s0.u - v->s1.u;
    v->mask = v->s1.u > v->s0.u;
    if (v->clamp)
        v->d.i &= ~v->mask;
}

/* A set lane of the mask is -1. */
INLINE void v_addc_co_u32(struct valu *v)
{
    v->d.u = v->s0.u + v->s1.u - (vu32)v->mask;
    v->mask = (vi32)((v->s0.u & v->s1.u) | ((v->s0.u | v->s1.u) & ~v->d.u)) < 0;
    if (v->clamp)
        v->d.i |= v->mask;
}

INLINE void v_subb_co_u32(struct valu *v)
{
    v->d.u = v->s0.u - v->s1.u + (vu32)v->mask;
    v->mask = (v->s1.u > v->s0.u) | ((v->s1.u == v->s0.u) & v->mask);
    if (v->clamp)
        v->d.i &= ~v->mask;
}

INLINE void v_add_u32(struct valu *v)
{
    v_add_co_u32(v);
}

INLINE void v_sub_u32(struct valu *v)
{
    v_sub_co_u32(v);
}

/* `overflows` is negative where the sum has the wrong sign. */
INLINE void set_signed_sum(struct valu *v, vu32 sum, vu32 overflows)
{
    v->d.u =
        v->clamp ? vu32_select((vi32)overflows < 0, (vu32)(v->s0.i >> 31 ^ INT32_MAX), sum) : sum;
}

INLINE void v_add_i32(struct valu *v)
{
    const vu32 sum = v->s0.u + v->s1.u;
    set_signed_sum(v, sum, (sum ^ v->s0.u) & (sum ^ v->s1.u));
}

INLINE void v_sub_i32(struct valu *v)
{
    const vu32 difference = v->s0.u - v->s1.u;
    set_signed_sum(v, difference, (difference ^ v->s0.u) & (v->s0.u ^ v->s1.u));
}

INLINE void v_sad_u32(struct valu *v)
{
    const vu32 sum = vu32_max(v->s0.u, v->s1.u) - vu32_min(v->s0.u, v->s1.u) + v->s2.u;
    v->d.u = v->clamp ? sum | (vu32)(sum < v->s2.u) : sum;
}

INLINE void v_add_i16(struct valu *v)
{
    v->d.i = v->s0.i + v->s1.i;
}

INLINE void v_sub_i16(struct valu *v)
{
    v->d.i = v->s0.i - v->s1.i;
}

INLINE void v_add3_u32(struct valu *v)
{
    v->d.u = v->s0.u + v->s1.u + v->s2.u;
}

INLINE void v_xad_u32(struct valu *v)
{
    v->d.u = (v->s0.u ^ v->s1.u) + v->s2.u;
}

INLINE void v_mul_lo_u32(struct valu *v)
{
    v->d.u = v->s0.u * v->s1.u;
}

INLINE void v_mul_hi_u32(struct valu *v)
{
    v->d.u = vu32_mul_high(v->s0.u, v->s1.u);
}

INLINE void v_mul_hi_i32(struct valu *v)
{
    v->d.i = vi32_mul_high(v->s0.i, v->s1.i);
}

INLINE vu32 low_24(vu32 x)
{
    return x & 0xffffff;
}

INLINE vi32 signed_24(vu32 x)
{
    return (vi32)(x << 8) >> 8;
}

INLINE vu32 mad_unsigned(vu32 a, vu32 b, vu32 addend, bool saturate)
{
    vu32 sum = a * b + addend;
    return saturate ? sum | (vu32)((vu32_mul_high(a, b) != 0) | (sum < addend)) : sum;
}

INLINE vi32 mad_signed(vi32 a, vi32 b, vi32 addend, bool saturate)
{
    vi32 sum = (vi32)((vu32)a * (vu32)b + (vu32)addend);
    vi32 high = vi32_mul_high(a, b) + (addend >> 31) - ((vu32)sum < (vu32)addend);
    return saturate ? vi32_select(high == sum >> 31, sum, high >> 31 ^ INT32_MAX) : sum;
}

INLINE void v_mul_u32_u24(struct valu *v)
{
    v->d.u = mad_unsigned(low_24(v->s0.u), low_24(v->s1.u), vu32_splat(0), v->clamp);
}

INLINE void v_mul_i32_i24(struct valu *v)
{
    v->d.i = mad_signed(signed_24(v->s0.u), signed_24(v->s1.u), vi32_splat(0), v->clamp);
}

INLINE void v_mul_hi_u32_u24(struct valu *v)
{
    v->d.u = vu32_mul_high(low_24(v->s0.u), low_24(v->s1.u));
}

INLINE void v_mul_hi_i32_i24(struct valu *v)
{
    v->d.i = vi32_mul_high(signed_24(v->s0.u), signed_24(v->s1.u));
}

INLINE void v_mad_u32_u24(struct valu *v)
{
    v->d.u = mad_unsigned(low_24(v->s0.u), low_24(v->s1.u), v->s2.u, v->clamp);
}

INLINE void v_mad_i32_i24(struct valu *v)
{
    v->d.i = mad_signed(signed_24(v->s0.u), signed_24(v->s1.u), v->s2.i, v->clamp);
}

INLINE void v_min_i32(struct valu *v)
{
    v->d.i = vi32_min(v->s0.i, v->s1.i);
}

INLINE void v_min3_i32(struct valu *v)
{
    v->d.i = vi32_min(vi32_min(v->s0.i, v->s1.i), v->s2.i);
}

INLINE void v_min_u32(struct valu *v)
{
    v->d.u = vu32_min(v->s0.u, v->s1.u);
}

INLINE void v_min3_u32(struct valu *v)
{
    v->d.u = vu32_min(vu32_min(v->s0.u, v->s1.u), v->s2.u);
}

INLINE void v_max_i32(struct valu *v)
{
    v->d.i = vi32_max(v->s0.i, v->s1.i);
}

INLINE void v_max3_i32(struct valu *v)
{
    v->d.i = vi32_max(vi32_max(v->s0.i, v->s1.i), v->s2.i);
}

INLINE void v_max_u32(struct valu *v)
{
    v->d.u = vu32_max(v->s0.u, v->s1.u);
}

INLINE void v_max3_u32(struct valu *v)
{
    v->d.u = vu32_max(vu32_max(v->s0.u, v->s1.u), v->s2.u);
}

INLINE void v_med3_i32(struct valu *v)
{
    v->d.i = vi32_max(vi32_min(v->s0.i, v->s1.i), vi32_min(vi32_max(v->s0.i, v->s1.i), v->s2.i));
}

INLINE void v_med3_u32(struct valu *v)
{
    v->d.u = vu32_max(vu32_min(v->s0.u, v->s1.u), vu32_min(vu32_max(v->s0.u, v->s1.u), v->s2.u));
}

INLINE void v_lshlrev_b32(struct valu *v)
{
    v->d.u = v->s1.u << (v->s0.u & 31);
}

INLINE void v_lshrrev_b32(struct valu *v)
{
    v->d.u = v->s1.u >> (v->s0.u & 31);
}

INLINE void v_ashrrev_i32(struct valu *v)
{
    v->d.i = v->s1.i >> (v->s0.i & 31);
}

INLINE void v_lshlrev_b16(struct valu *v)
{
    v->d.u = v->s1.u << (v->s0.u & 15) & UINT16_MAX;
}

INLINE void v_lshrrev_b16(struct valu *v)
{
    v->d.u = v->s1.u >> (v->s0.u & 15);
}

INLINE void v_ashrrev_i16(struct valu *v)
{
    v->d.i = v->s1.i >> (v->s0.i & 15);
}

INLINE void v_lshl_add_u32(struct valu *v)
{
    v->d.u = (v->s0.u << (v->s1.u & 31)) + v->s2.u;
}

INLINE void v_add_lshl_u32(struct valu *v)
{
    v->d.u = (v->s0.u + v->s1.u) << (v->s2.u & 31);
}

INLINE void v_lshl_or_b32(struct valu *v)
{
    v->d.u = v->s0.u << (v->s1.u & 31) | v->s2.u;
}

INLINE void v_alignbit_b32(struct valu *v)
{
    v->d.u = vu32_funnel_right(v->s0.u, v->s1.u, v->s2.u & 31);
}

/* Two bits of the count are used, although the manual says five (Mesa, README-ISA.md). */
INLINE void v_alignbyte_b32(struct valu *v)
{
    v->d.u = vu32_funnel_right(v->s0.u, v->s1.u, (v->s2.u & 3) * 8);
}

INLINE vu32 low_bits(vu32 count)
{
    return (vu32_splat(1) << (count & 31)) - 1;
}

INLINE void v_bfm_b32(struct valu *v)
{
    v->d.u = low_bits(v->s0.u) << (v->s1.u & 31);
}

INLINE void v_bfe_u32(struct valu *v)
{
    v->d.u = v->s0.u >> (v->s1.u & 31) & low_bits(v->s2.u);
}

/* The field is sign-extended, which the Vega manual leaves out. */
INLINE void v_bfe_i32(struct valu *v)
{
    vu32 mask = low_bits(v->s2.u), sign = mask ^ mask >> 1;
    v->d.u = (((vu32)(v->s0.i >> (v->s1.i & 31)) & mask) ^ sign) - sign;
}

/* Selectors 0 to 7 pick a byte of s0:s1, and 8 to 11 spread the sign of one of its words. */
INLINE vu32 permuted_byte(const struct valu *v, uint32_t position)
{
    vi32 selector = v->s2.i >> 8 * position & UINT8_MAX;
    vmask wants_sign = selector > 7;
    vi32 index = vi32_select(wants_sign, 2 * selector + 1, selector);
    vi32 at_top = (vi32)(vu32_select((index & 4) != 0, v->s0.u, v->s1.u) << (vu32)(~index & 3) * 8);
    vi32 byte = vi32_select(selector > 11, selector > 12, at_top >> (24 + (wants_sign & 7)));
    return (vu32)(byte & UINT8_MAX) << 8 * position;
}

INLINE void v_perm_b32(struct valu *v)
{
    v->d.u = permuted_byte(v, 0) | permuted_byte(v, 1) | permuted_byte(v, 2) | permuted_byte(v, 3);
}

/* Exchanges each group of `width` bits with its neighbour. */
INLINE vu32 swap_groups(vu32 x, uint32_t width)
{
    uint32_t lower = UINT32_MAX / ((1 << width) + 1);
    return (x & lower) << width | (x >> width & lower);
}

INLINE void v_bfrev_b32(struct valu *v)
{
    v->d.u =
        swap_groups(swap_groups(swap_groups(swap_groups(swap_groups(v->s0.u, 1), 2), 4), 8), 16);
}

INLINE vu32 count_ones(vu32 x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* -1 for a zero. It is the exponent of a float that is too sparse for any rounding to carry. */
INLINE vu32 leading_zeros(vu32 x)
{
    vi32 exponent = ((vi32)vf32_from_int((vi32)(x & ~(x >> 1))) >> 23) - 127;
    return (vu32)(((31 - exponent) & ((vi32)x > 0)) | (x == 0));
}

INLINE void v_bcnt_u32_b32(struct valu *v)
{
    v->d.u = count_ones(v->s0.u) + v->s1.u;
}

INLINE void v_ffbh_u32(struct valu *v)
{
    v->d.u = leading_zeros(v->s0.u);
}

INLINE void v_ffbh_i32(struct valu *v)
{
    v->d.u = leading_zeros((vu32)(v->s0.i ^ v->s0.i >> 31));
}

INLINE void v_ffbl_b32(struct valu *v)
{
    v->d.u = count_ones((v->s0.u - 1) & ~v->s0.u) | (vu32)(v->s0.u == 0);
}

/* Bit n is set if lane `base` + n comes before the lane itself. */
INLINE vu32 earlier_lanes(const struct valu *v, int32_t base)
{
    vi32 count = (vi32)vu32_lane_numbers() + ((int32_t)v->first_lane - base);
    return (low_bits((vu32)count) | (vu32)(count > 31)) & (vu32)(count > 0);
}

INLINE void v_mbcnt_lo_u32_b32(struct valu *v)
{
    v->d.u = count_ones(v->s0.u & earlier_lanes(v, 0)) + v->s1.u;
}

INLINE void v_mbcnt_hi_u32_b32(struct valu *v)
{
    v->d.u = count_ones(v->s0.u & earlier_lanes(v, 32)) + v->s1.u;
}

#define ROW VALU_STAMP
#include "sim/exec/valu/integer.def"
#undef ROW

const struct valu_row HOST(valu_integer_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/integer.def"
    {OP_COUNT},
};
