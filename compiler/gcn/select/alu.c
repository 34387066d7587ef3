/* Arithmetic, on the scalar unit where it can be and on the vector unit otherwise. */
#include "compiler/gcn/select/selector.h"
#include "compiler/ir/range.h"

#define NONE OP_COUNT

struct alu_row {
    enum opcode vector, scalar;
    enum opcode vector64, scalar64; /* for a first source of 64 bits, or a boolean */
    bool reversed;                  /* the vector opcodes take the second source first */
};

/* A row of an op that select_alu() handles by name only says whether it has a scalar form. */
static const struct alu_row rows[IR_OP_COUNT] = {
    [IR_IADD] = {OP_v_add_u32, OP_s_add_u32, NONE, OP_s_add_u32},
    [IR_ISUB] = {OP_v_sub_u32, OP_s_sub_u32, NONE, OP_s_sub_u32},
    [IR_IMUL] = {OP_v_mul_lo_u32, OP_s_mul_i32, NONE, NONE},
    [IR_UMUL24] = {OP_v_mul_u32_u24, OP_s_mul_i32, NONE, NONE},
    [IR_UMUL_HIGH] = {OP_v_mul_hi_u32, OP_s_mul_hi_u32, NONE, NONE},
    [IR_IMUL_HIGH] = {OP_v_mul_hi_i32, OP_s_mul_hi_i32, NONE, NONE},
    [IR_IABS] = {NONE, OP_s_abs_i32, NONE, NONE},
    [IR_IMIN] = {OP_v_min_i32, OP_s_min_i32, NONE, NONE},
    [IR_IMAX] = {OP_v_max_i32, OP_s_max_i32, NONE, NONE},
    [IR_UMIN] = {OP_v_min_u32, OP_s_min_u32, NONE, NONE},
    [IR_UMAX] = {OP_v_max_u32, OP_s_max_u32, NONE, NONE},
    [IR_AND] = {OP_v_and_b32, OP_s_and_b32, NONE, OP_s_and_b64},
    [IR_OR] = {OP_v_or_b32, OP_s_or_b32, NONE, OP_s_or_b64},
    [IR_XOR] = {OP_v_xor_b32, OP_s_xor_b32, NONE, OP_s_xor_b64},
    [IR_NOT] = {OP_v_not_b32, OP_s_not_b32, NONE, OP_s_not_b64},
    [IR_SHL] = {OP_v_lshlrev_b32, OP_s_lshl_b32, OP_v_lshlrev_b64, OP_s_lshl_b64, true},
    [IR_USHR] = {OP_v_lshrrev_b32, OP_s_lshr_b32, OP_v_lshrrev_b64, OP_s_lshr_b64, true},
    [IR_ISHR] = {OP_v_ashrrev_i32, OP_s_ashr_i32, OP_v_ashrrev_i64, OP_s_ashr_i64, true},
    [IR_UBFE] = {OP_v_bfe_u32, OP_s_bfe_u32, NONE, NONE},
    [IR_IBFE] = {OP_v_bfe_i32, OP_s_bfe_i32, NONE, NONE},
    [IR_BFI] = {OP_v_bfi_b32, NONE, NONE, NONE},
    [IR_BIT_REVERSE] = {OP_v_bfrev_b32, OP_s_brev_b32, NONE, NONE},
    [IR_BIT_COUNT] = {OP_v_bcnt_u32_b32, OP_s_bcnt1_i32_b32, NONE, NONE},
    [IR_FIND_LSB] = {OP_v_ffbl_b32, OP_s_ff1_i32_b32, NONE, NONE},
    [IR_LEADING_ZEROS] = {OP_v_ffbh_u32, OP_s_flbit_i32_b32, NONE, NONE},
    [IR_IEQ] = {OP_v_cmp_eq_u32, OP_s_cmp_eq_u32, NONE, OP_s_xnor_b64},
    [IR_INE] = {OP_v_cmp_ne_u32, OP_s_cmp_lg_u32, NONE, OP_s_xor_b64},
    [IR_ILT] = {OP_v_cmp_lt_i32, OP_s_cmp_lt_i32, NONE, NONE},
    [IR_IGE] = {OP_v_cmp_ge_i32, OP_s_cmp_ge_i32, NONE, NONE},
    [IR_ULT] = {OP_v_cmp_lt_u32, OP_s_cmp_lt_u32, NONE, NONE},
    [IR_UGE] = {OP_v_cmp_ge_u32, OP_s_cmp_ge_u32, NONE, NONE},
    [IR_SELECT] = {NONE, NONE, NONE, OP_s_cselect_b32},
    [IR_FADD] = {OP_v_add_f32, NONE, OP_v_add_f64, NONE},
    [IR_FSUB] = {OP_v_sub_f32, NONE, OP_v_add_f64, NONE},
    [IR_FMUL] = {OP_v_mul_f32, NONE, OP_v_mul_f64, NONE},
    [IR_FFMA] = {OP_v_fma_f32, NONE, OP_v_fma_f64, NONE},
    [IR_FMIN] = {OP_v_min_f32, NONE, OP_v_min_f64, NONE},
    [IR_FMAX] = {OP_v_max_f32, NONE, OP_v_max_f64, NONE},
    [IR_FNEG] = {OP_v_xor_b32, OP_s_xor_b32, OP_v_xor_b32, OP_s_xor_b32},
    [IR_FABS] = {OP_v_and_b32, OP_s_and_b32, OP_v_and_b32, OP_s_and_b32},
    [IR_FSAT] = {OP_v_mul_f32, NONE, OP_v_mul_f64, NONE},
    [IR_FFLOOR] = {OP_v_floor_f32, NONE, OP_v_floor_f64, NONE},
    [IR_FCEIL] = {OP_v_ceil_f32, NONE, OP_v_ceil_f64, NONE},
    [IR_FTRUNC] = {OP_v_trunc_f32, NONE, OP_v_trunc_f64, NONE},
    [IR_FROUND] = {OP_v_rndne_f32, NONE, OP_v_rndne_f64, NONE},
    [IR_FFRACT] = {OP_v_fract_f32, NONE, NONE, NONE},
    [IR_FRCP] = {OP_v_rcp_f32, NONE, OP_v_rcp_f64, NONE},
    [IR_FRSQ] = {OP_v_rsq_f32, NONE, OP_v_rsq_f64, NONE},
    [IR_FSQRT] = {OP_v_sqrt_f32, NONE, NONE, NONE},
    [IR_FEXP2] = {OP_v_exp_f32, NONE, NONE, NONE},
    [IR_FLOG2] = {OP_v_log_f32, NONE, NONE, NONE},
    [IR_FSIN] = {OP_v_sin_f32, NONE, NONE, NONE},
    [IR_FCOS] = {OP_v_cos_f32, NONE, NONE, NONE},
    [IR_LDEXP] = {OP_v_ldexp_f32, NONE, OP_v_ldexp_f64, NONE},
    [IR_FREXP_MANT] = {OP_v_frexp_mant_f32, NONE, OP_v_frexp_mant_f64, NONE},
    [IR_FREXP_EXP] = {OP_v_frexp_exp_i32_f32, NONE, OP_v_frexp_exp_i32_f64, NONE},
    [IR_CUBE_ID] = {OP_v_cubeid_f32, NONE, NONE, NONE},
    [IR_CUBE_SC] = {OP_v_cubesc_f32, NONE, NONE, NONE},
    [IR_CUBE_TC] = {OP_v_cubetc_f32, NONE, NONE, NONE},
    [IR_CUBE_MA] = {OP_v_cubema_f32, NONE, NONE, NONE},
    [IR_FEQ] = {OP_v_cmp_eq_f32, NONE, OP_v_cmp_eq_f64, NONE},
    [IR_FLT] = {OP_v_cmp_lt_f32, NONE, OP_v_cmp_lt_f64, NONE},
    [IR_FGE] = {OP_v_cmp_ge_f32, NONE, OP_v_cmp_ge_f64, NONE},
    [IR_FNEQ] = {OP_v_cmp_neq_f32, NONE, OP_v_cmp_neq_f64, NONE},
    [IR_FNLT] = {OP_v_cmp_nlt_f32, NONE, OP_v_cmp_nlt_f64, NONE},
    [IR_FNGE] = {OP_v_cmp_nge_f32, NONE, OP_v_cmp_nge_f64, NONE},
    [IR_F2F] = {OP_v_cvt_f64_f32, NONE, OP_v_cvt_f32_f64, NONE},
    [IR_F2I] = {OP_v_cvt_i32_f32, NONE, OP_v_cvt_i32_f64, NONE},
    [IR_F2U] = {OP_v_cvt_u32_f32, NONE, OP_v_cvt_u32_f64, NONE},
    [IR_I2F] = {OP_v_cvt_f32_i32, NONE, OP_v_cvt_f64_i32, NONE}, /* these two: by their result */
    [IR_U2F] = {OP_v_cvt_f32_u32, NONE, OP_v_cvt_f64_u32, NONE},
    [IR_TO_HALF] = {OP_v_cvt_f16_f32, NONE, NONE, NONE},
    [IR_HALF_FMA] = {OP_v_fma_legacy_f16, NONE, NONE, NONE},
    [IR_FROM_HALF] = {OP_v_cvt_f32_f16, NONE, NONE, NONE},
    [IR_PACK64] = {NONE, OP_s_mov_b32, NONE, NONE},
    [IR_LOW32] = {NONE, NONE, NONE, OP_s_mov_b32},
    [IR_HIGH32] = {NONE, NONE, NONE, OP_s_mov_b32},
};

/* What older chips have in place of a row's opcode. */
static const struct {
    enum opcode newer, older;
} substitutes[] = {
    {OP_v_add_u32, OP_v_add_co_u32},   {OP_v_sub_u32, OP_v_sub_co_u32},
    {OP_v_lshlrev_b64, OP_v_lshl_b64}, {OP_v_lshrrev_b64, OP_v_lshr_b64},
    {OP_v_ashrrev_i64, OP_v_ashr_i64},
};

static enum opcode for_target(const struct selector *s, enum opcode op)
{
    for (uint32_t i = 0; i < COUNT_OF(substitutes); i++)
        if (substitutes[i].newer == op && !opcode_exists(op, s->mir->target))
            return substitutes[i].older;
    return op;
}

enum opcode select_vector_opcode(const struct selector *s, enum ir_op op)
{
    return for_target(s, rows[op].vector);
}

static bool is_wide(const struct ir_inst *inst)
{
    bool from_integer = inst->op == IR_I2F || inst->op == IR_U2F;
    return (from_integer ? inst : ir_src(inst, 0))->bit_size != 32;
}

static enum opcode scalar_opcode(const struct ir_inst *inst)
{
    return is_wide(inst) ? rows[inst->op].scalar64 : rows[inst->op].scalar;
}

static bool is_bit_field(const struct ir_inst *inst)
{
    return inst->op == IR_UBFE || inst->op == IR_IBFE;
}

bool select_has_scalar_form(const struct selector *s, const struct ir_inst *inst)
{
    if (is_bit_field(inst) && !(ir_is_const(ir_src(inst, 1)) && ir_is_const(ir_src(inst, 2))))
        return false;
    enum opcode op = scalar_opcode(inst);
    return op != NONE && opcode_exists(op, s->mir->target);
}

static bool runs_on_scalar_unit(const struct selector *s, const struct ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (is_vgpr(s->values[ir_src(inst, i)->id]))
            return false;
    return select_has_scalar_form(s, inst);
}

/* A compare sets SCC. So does logic on booleans from the scalar unit, whose masks are 0 or -1. */
static bool sets_scc(const struct selector *s, const struct ir_inst *condition)
{
    return ir_has(condition, IR_IS_ALU) && condition->op != IR_SELECT &&
           !s->facts[condition->id].vector;
}

/* The ballot of which the condition says that it is not zero, or NULL. It must be just before, and
 * so have the same EXEC. */
static const struct ir_inst *tested_ballot(const struct ir_inst *condition)
{
    static const enum ir_op steps[] = {IR_INE, IR_OR, IR_HIGH32, IR_LOW32, IR_BALLOT};
    const struct ir_inst *found[COUNT_OF(steps)], *inst = condition;
    for (uint32_t i = 0; i < COUNT_OF(steps); i++, inst = inst->prev) {
        if (!inst || inst->op != steps[i])
            return NULL;
        found[i] = inst;
    }
    const bool is_chain = ir_src(condition, 0) == found[1] &&
                          ir_is_value(ir_src(condition, 1), 0) && ir_src(found[1], 0) == found[3] &&
                          ir_src(found[1], 1) == found[2] && ir_src(found[2], 0) == found[4] &&
                          ir_src(found[3], 0) == found[4];
    return is_chain && ir_has_one_use(condition) && condition->uses->user == condition->next
               ? found[4]
               : NULL;
}

/* The last step of a condition is repeated at each use, which is cheaper than keeping SCC alive. */
bool select_scc(struct selector *s, const struct ir_inst *condition)
{
    if (condition->op == IR_NOT)
        return !select_scc(s, ir_src(condition, 0));
    if (condition == s->scc_condition && s->scc_reader && s->b.block->last == s->scc_reader)
        return true;
    const struct ir_inst *ballot = tested_ballot(condition);
    if (!ballot && sets_scc(s, condition)) {
        struct operand x = select_src(s, condition, 0), y = select_src(s, condition, 1);
        mir_op_to(&s->b, scalar_opcode(condition), NO_OPERAND, x, y);
    } else {
        struct operand mask = select_value(s, ballot ? ir_src(ballot, 0) : condition);
        mir_op_to(&s->b, OP_s_and_b64, NO_OPERAND, mask, EXEC_OPERAND)->flags |= MIR_TESTS_MASK;
    }
    s->scc_condition = condition;
    return true;
}

static struct operand select_choice(struct selector *s, const struct ir_inst *inst,
                                    const struct operand *src)
{
    struct mir_builder *b = &s->b;
    if (inst->bit_size == 1) {
        struct operand chosen = mir_op(b, OP_s_and_b64, src[1], src[0]);
        struct operand other = mir_op(b, OP_s_andn2_b64, src[2], src[0]);
        return mir_op(b, OP_s_or_b64, chosen, other);
    }
    if (s->facts[inst->id].vector || !runs_on_scalar_unit(s, inst))
        return mir_op(b, OP_v_cndmask_b32, src[2], src[1], src[0]);
    bool holds = select_scc(s, ir_src(inst, 0));
    s->scc_reader =
        mir_op_to(b, OP_s_cselect_b32, NO_OPERAND, src[holds ? 1 : 2], src[holds ? 2 : 1]);
    return s->scc_reader->hw.dst;
}

struct operand select_add64(struct selector *s, struct operand x, struct operand y, bool subtract)
{
    static const enum opcode opcodes[BANK_COUNT][2][2] = {
        {{OP_s_add_u32, OP_s_addc_u32}, {OP_s_sub_u32, OP_s_subb_u32}},
        {{OP_v_add_co_u32, OP_v_addc_co_u32}, {OP_v_sub_co_u32, OP_v_subb_co_u32}},
    };
    enum bank bank = is_vgpr(x) || is_vgpr(y) ? BANK_VGPR : BANK_SGPR;
    struct operand sum = mir_new_register(s->mir, bank, 2), carry = NO_OPERAND;
    for (uint32_t i = 0; i < 2; i++)
        carry = mir_op_to(&s->b, opcodes[bank][subtract][i], slice(sum, i, 1),
                          mir_dword(s->mir, x, i), mir_dword(s->mir, y, i), carry)
                    ->hw.sdst;
    return sum;
}

bool select_cannot_wrap(const struct selector *s, const struct ir_inst *add)
{
    const struct ir_inst *x = ir_src(add, 0), *y = ir_src(add, 1);
    return add->flags & IR_NO_WRAP || (ir_is_const(y) && ir_sum_fits(s->shader, x, y->bits)) ||
           (ir_is_const(x) && ir_sum_fits(s->shader, y, x->bits));
}

static struct mir_inst *select_scalar_row(struct selector *s, const struct ir_inst *inst,
                                          struct operand *src)
{
    enum { FIELD_MASK = 31, WIDTH_SHIFT = 16 };
    if (is_bit_field(inst)) {
        uint32_t offset = constant_u32(src[1]) & FIELD_MASK;
        uint32_t width = MIN(constant_u32(src[2]) & FIELD_MASK, 32 - offset);
        src[1] = mir_u32(s->mir, offset | width << WIDTH_SHIFT);
        src[2] = NO_OPERAND;
    }
    struct mir_inst *machine = mir_emit_alu(&s->b, scalar_opcode(inst), NO_OPERAND, src);
    if (mir_format(machine) != FORMAT_SOPC)
        return machine;
    return mir_op_to(&s->b, OP_s_cselect_b64, NO_OPERAND, mir_inline64(s->mir, UINT64_MAX),
                     mir_inline64(s->mir, 0));
}

static struct mir_inst *select_vector_row(struct selector *s, const struct ir_inst *inst,
                                          struct operand *src)
{
    const struct alu_row *row = &rows[inst->op];
    enum opcode listed = is_wide(inst) ? row->vector64 : row->vector, op = for_target(s, listed);
    if (inst->op == IR_IABS) {
        src[1] = mir_op(&s->b, select_vector_opcode(s, IR_ISUB), mir_u32(s->mir, 0), src[0]);
        op = OP_v_max_i32;
    } else if (inst->op == IR_BIT_COUNT) {
        src[1] = mir_u32(s->mir, 0);
    } else if (inst->op == IR_FSAT) { /* fold-clamp knows this shape */
        src[1] = src[0];
        src[0] = is_wide(inst) ? mir_inline64(s->mir, f64_bits(1)) : mir_u32(s->mir, f32_bits(1));
    } else if (inst->op == IR_FSUB && is_wide(inst)) {
        src[1].neg = true;
    } else if (inst->op == IR_FROM_HALF || inst->op == IR_HALF_FMA) {
        for (uint32_t i = 0; i < inst->src_count; i++)
            if (is_constant(src[i])) /* would be read as a half */
                src[i] = mir_copy_to_bank(&s->b, BANK_VGPR, src[i]);
    }
    if (row->reversed && op == listed)
        return mir_op_to(&s->b, op, NO_OPERAND, src[1], src[0]);
    struct mir_inst *machine = mir_emit_alu(&s->b, op, NO_OPERAND, src);
    machine->hw.valu.clamp = inst->op == IR_FSAT;
    return machine;
}

static struct operand select_row(struct selector *s, const struct ir_inst *inst,
                                 struct operand *src)
{
    struct mir_inst *machine = NULL;
    if (inst->op == IR_FADD || inst->op == IR_FSUB)
        machine = select_multiply_add(s, inst);
    else if (inst->op == IR_TO_HALF)
        machine = select_half_arithmetic(s, ir_src(inst, 0));
    if (!machine && runs_on_scalar_unit(s, inst))
        machine = select_scalar_row(s, inst, src);
    if (!machine)
        machine = select_vector_row(s, inst, src);
    if (inst->flags & IR_NSZ)
        machine->flags |= MIR_NSZ;
    if (inst->op == IR_IADD && select_cannot_wrap(s, inst))
        machine->flags |= MIR_NO_WRAP;
    return mir_result(machine);
}

struct operand select_alu(struct selector *s, const struct ir_inst *inst)
{
    if (inst->op == IR_LOW32 || inst->op == IR_HIGH32)
        return select_component(s, ir_src(inst, 0), inst->op == IR_HIGH32);
    struct operand src[4] = {0};
    for (uint32_t i = 0; i < inst->src_count; i++)
        src[i] = select_src(s, inst, i);
    switch (inst->op) {
    case IR_PACK64:
        return select_gather(s, runs_on_scalar_unit(s, inst) ? BANK_SGPR : BANK_VGPR, src, 2);
    case IR_SELECT:
        return select_choice(s, inst, src);
    case IR_FNEG:
    case IR_FABS:
        return select_sign_change(s, inst->op, src[0]);
    case IR_IADD:
    case IR_ISUB:
        if (is_wide(inst))
            return select_add64(s, src[0], src[1], inst->op == IR_ISUB);
        return select_row(s, inst, src);
    default:
        return select_row(s, inst, src);
    }
}
