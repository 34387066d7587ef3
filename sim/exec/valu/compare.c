/* Comparisons. Each one that is not listed is one of these with its sources swapped, its result
 * inverted, or both. */
#include "sim/exec/valu/stamp.h"

INLINE void v_cmp_f_f32(struct valu *v)
{
    v->mask = vi32_splat(0);
}

INLINE void v_cmp_lt_f32(struct valu *v)
{
    v->mask = v->s0.f < v->s1.f;
}

INLINE void v_cmp_le_f32(struct valu *v)
{
    v->mask = v->s0.f <= v->s1.f;
}

INLINE void v_cmp_eq_f32(struct valu *v)
{
    v->mask = v->s0.f == v->s1.f;
}

INLINE void v_cmp_lg_f32(struct valu *v)
{
    v->mask = (v->s0.f < v->s1.f) | (v->s0.f > v->s1.f);
}

INLINE void v_cmp_u_f32(struct valu *v)
{
    v->mask = vf32_unordered(v->s0.f, v->s1.f);
}

INLINE void v_cmp_lt_i32(struct valu *v)
{
    v->mask = v->s0.i < v->s1.i;
}

INLINE void v_cmp_le_u32(struct valu *v)
{
    v->mask = v->s0.u <= v->s1.u;
}

INLINE void v_cmp_eq_u32(struct valu *v)
{
    v->mask = v->s0.u == v->s1.u;
}

INLINE void v_cmp_lt_i64(struct valu *v)
{
    v->mask = vi32_select(v->s0.high == v->s1.high, v->s0.u < v->s1.u,
                          (vi32)v->s0.high < (vi32)v->s1.high);
}

INLINE void v_cmp_lt_u64(struct valu *v)
{
    v->mask = vi32_select(v->s0.high == v->s1.high, v->s0.u < v->s1.u, v->s0.high < v->s1.high);
}

INLINE void v_cmp_eq_u64(struct valu *v)
{
    v->mask = (v->s0.high == v->s1.high) & (v->s0.u == v->s1.u);
}

INLINE void v_cmp_lt_f64(struct valu *v)
{
    v->mask = VF64_COMPARE(value_f64(v->s0), <, value_f64(v->s1));
}

INLINE void v_cmp_le_f64(struct valu *v)
{
    v->mask = VF64_COMPARE(value_f64(v->s0), <=, value_f64(v->s1));
}

INLINE void v_cmp_eq_f64(struct valu *v)
{
    v->mask = VF64_COMPARE(value_f64(v->s0), ==, value_f64(v->s1));
}

INLINE void v_cmp_lg_f64(struct valu *v)
{
    struct vf64 a = value_f64(v->s0), b = value_f64(v->s1);
    v->mask = VF64_COMPARE(a, <, b) | VF64_COMPARE(a, >, b);
}

INLINE void v_cmp_u_f64(struct valu *v)
{
    struct vf64 a = value_f64(v->s0), b = value_f64(v->s1);
    v->mask = VF64_COMPARE(a, !=, a) | VF64_COMPARE(b, !=, b);
}

/* Tests the bit of s1 that stands for a float's class. From bit 0: signalling NaN, quiet NaN,
 * -infinity, -normal, -denormal, -0, and the same four reversed for positive numbers. The arguments
 * are the words that hold the exponent. */
INLINE void test_class(struct valu *v, vu32 word, int32_t least_normal, int32_t infinity,
                       int32_t quiet_nan)
{
    vi32 size = (vi32)(word & ~F32_SIGN);
    vi32 rank = -((size > 0) + (size >= least_normal) + (size >= infinity));
    vi32 class = vi32_select((vi32)word < 0, 5 - rank, 6 + rank);

    class = vi32_select(size > infinity, -(size >= quiet_nan), class);
    v->mask = (v->s1.i >> class & 1) != 0;
}

INLINE void v_cmp_class_f32(struct valu *v)
{
    test_class(v, v->s0.u, (int32_t)f32_bits(0x1p-126f), F32_INFINITY, F32_INFINITY | F32_QUIET);
}

INLINE void v_cmp_class_f16(struct valu *v)
{
    test_class(v, v->s0.u, (int32_t)f32_bits(0x1p-14f), F32_INFINITY, F32_INFINITY | F32_QUIET);
}

INLINE void v_cmp_class_f64(struct valu *v)
{
    test_class(v, v->s0.high | ((vu32)(v->s0.u != 0) & 1), 0x00100000, 0x7ff00000, 0x7ff80000);
}

#define ROW VALU_STAMP
#include "sim/exec/valu/compare.def"
#undef ROW

const struct valu_row HOST(valu_compare_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/compare.def"
    {OP_COUNT},
};
