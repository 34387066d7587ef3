/* The common instructions on 64 bits. The others are in lane/. */
#include "sim/exec/valu/stamp.h"

INLINE void v_add_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_add(value_f64(v->s0), value_f64(v->s1)));
}

INLINE void v_mul_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_mul(value_f64(v->s0), value_f64(v->s1)));
}

INLINE void v_fma_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_fma(value_f64(v->s0), value_f64(v->s1), value_f64(v->s2)));
}

INLINE void v_rcp_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_div(vf64_splat(1), value_f64(v->s0)));
}

INLINE void v_sqrt_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_sqrt(value_f64(v->s0)));
}

INLINE void v_rsq_f64(struct valu *v)
{
    v->d = value_from_f64(vf64_div(vf64_splat(1), vf64_sqrt(value_f64(v->s0))));
}

INLINE void v_lshlrev_b64(struct valu *v)
{
    vu32 count = v->s0.u & 31, low = v->s1.u << count;
    vmask whole_dword = (vi32)(v->s0.u << 26) < 0;

    v->d.u = low & ~(vu32)whole_dword;
    v->d.high = vu32_select(whole_dword, low, v->s1.high << count | v->s1.u >> 1 >> (count ^ 31));
}

/* `fill` holds the bits that come in from the left. */
INLINE void shift_right(struct valu *v, vu32 fill)
{
    vu32 count = v->s0.u & 31, high = vu32_funnel_right(fill, v->s1.high, count);
    vmask whole_dword = (vi32)(v->s0.u << 26) < 0;

    v->d.u = vu32_select(whole_dword, high, vu32_funnel_right(v->s1.high, v->s1.u, count));
    v->d.high = vu32_select(whole_dword, fill, high);
}

INLINE void v_lshrrev_b64(struct valu *v)
{
    shift_right(v, vu32_splat(0));
}

INLINE void v_ashrrev_i64(struct valu *v)
{
    shift_right(v, (vu32)((vi32)v->s1.high >> 31));
}

INLINE void add_product(struct valu *v, vu32 high_product)
{
    v->d.u = v->s0.u * v->s1.u + v->s2.u;
    v->d.high = high_product + v->s2.high - (vu32)(v->d.u < v->s2.u);
}

/* The mask takes bit 64 of the exact result, in this and the next. */
INLINE void v_mad_u64_u32(struct valu *v)
{
    add_product(v, vu32_mul_high(v->s0.u, v->s1.u));
    v->mask = v->d.high < v->s2.high;
    if (v->clamp) {
        v->d.u |= (vu32)v->mask;
        v->d.high |= (vu32)v->mask;
    }
}

INLINE void v_mad_i64_i32(struct valu *v)
{
    vi32 product = vi32_mul_high(v->s0.i, v->s1.i);
    add_product(v, (vu32)product);

    vi32 sum = (vi32)v->d.high, addend = (vi32)v->s2.high;
    vmask overflow = ((sum ^ product) & (sum ^ addend)) < 0;
    v->mask = (sum < 0) ^ overflow;
    if (v->clamp) {
        v->d.i = vi32_select(overflow, ~v->mask, v->d.i);
        v->d.high = (vu32)vi32_select(overflow, v->mask ^ INT32_MAX, sum);
    }
}

/* v_add_co_u32 and the v_addc_co_u32 after it, without the last carry. */
INLINE void add_pair(struct valu *v)
{
    v->d.u = v->s0.u + v->s1.u;
    v->d.high = v->s0.high + v->s1.high - (vu32)(v->d.u < v->s0.u);
}

enum { TYPES_add_pair = DST_FIELDS(B64, _, _) | SRC_FIELDS(B64, B64, _, _, _) };
/* A scalar base plus an offset, with the base's high half in a VGPR, or the offset's a constant. */
enum { MOVED_BASE_FORM = 1 | 1 << HIGH_DIFFERS, SHORT_OFFSET_FORM = 1 | 2 << HIGH_DIFFERS };
PLAIN1(add_pair, NEED_NOTHING)
IN_PLACE(add_pair, NEED_NOTHING, MOVED_BASE_FORM)
IN_PLACE(add_pair, NEED_NOTHING, SHORT_OFFSET_FORM)

op_handler *HOST(valu_add_pair_handler)(const struct alu_operands *alu)
{
    uint32_t form = 0;

    for (uint32_t n = 0; n < 2; n++) {
        form |= (uint32_t)!alu->low[n].row_keep << n;
        form |= (uint32_t)(!alu->low[n].row_keep != !alu->high[n].row_keep) << (n + HIGH_DIFFERS);
    }
    return form == 0                   ? add_pair_0
           : form == 1                 ? add_pair_1
           : form == MOVED_BASE_FORM   ? add_pair_MOVED_BASE_FORM
           : form == SHORT_OFFSET_FORM ? add_pair_SHORT_OFFSET_FORM
                                       : add_pair_DIRECT_FORM;
}

#define ROW VALU_STAMP
#include "sim/exec/valu/wide.def"
#undef ROW

const struct valu_row HOST(valu_wide_rows)[] = {
#define ROW VALU_ENTRY
#include "sim/exec/valu/wide.def"
    {OP_COUNT},
};
