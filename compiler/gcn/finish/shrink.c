/* Moves instructions to shorter encodings, where the registers that they were given allow it. */
#include "compiler/gcn/encoding.h"

/* Forms whose result takes the place of the addend. */
static const enum opcode accumulating[][2] = {
    {OP_v_mad_f32, OP_v_mac_f32},
    {OP_v_fma_f32, OP_v_fmac_f32},
};

/* Forms that take their last source, a literal, as a 16-bit immediate. */
static const struct {
    enum opcode wide, narrow;
    bool is_signed;
} immediates[] = {
    {OP_s_mov_b32, OP_s_movk_i32, true},       {OP_s_mul_i32, OP_s_mulk_i32, true},
    {OP_s_cmp_eq_u32, OP_s_cmpk_eq_i32, true}, {OP_s_cmp_lg_u32, OP_s_cmpk_lg_i32, true},
    {OP_s_cmp_lt_i32, OP_s_cmpk_lt_i32, true}, {OP_s_cmp_ge_i32, OP_s_cmpk_ge_i32, true},
    {OP_s_cmp_lt_u32, OP_s_cmpk_lt_u32},       {OP_s_cmp_ge_u32, OP_s_cmpk_ge_u32},
};

static bool shrink_valu(const struct mir *mir, struct inst *hw)
{
    struct inst shorter = *hw;
    for (uint32_t i = 0; i < COUNT_OF(accumulating); i++)
        if (hw->opcode == accumulating[i][0] && same_operand(hw->dst, hw->src[2]) &&
            opcode_exists(accumulating[i][1], mir->target))
            shorter.opcode = accumulating[i][1];
    if (hw->form != FORM_VOP3 && shorter.opcode == hw->opcode)
        return false;
    if (!fits_short_form(mir, &shorter) &&
        !(swap_sources(mir, &shorter) && fits_short_form(mir, &shorter)))
        return false;
    shorter.form = FORM_NATIVE;
    *hw = shorter;
    return true;
}

static bool shrink_salu(struct inst *hw)
{
    bool binary = hw->src[1].kind;
    struct operand *literal = &hw->src[binary];
    if (!is_literal(*literal) || (binary && !is_sgpr(hw->src[0])) ||
        (binary && hw->dst.kind && !same_operand(hw->dst, hw->src[0])))
        return false;
    int32_t value = (int32_t)literal->value;
    for (uint32_t i = 0; i < COUNT_OF(immediates); i++) {
        bool fits = value <= INT16_MAX && value >= (immediates[i].is_signed ? INT16_MIN : 0);
        if (hw->opcode == immediates[i].wide && fits) {
            hw->opcode = immediates[i].narrow;
            hw->simm = value;
            *literal = NO_OPERAND;
            return true;
        }
    }
    return false;
}

static bool shrink(const struct compilation *compilation, struct mir_inst *inst)
{
    if (format_is_valu(mir_format(inst)))
        return shrink_valu(mir_of(compilation), &inst->hw);
    return format_is_salu(mir_format(inst)) && shrink_salu(&inst->hw);
}

bool gcn_shrink(struct compilation *compilation)
{
    return mir_rewrite(compilation, shrink);
}
