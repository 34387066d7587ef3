/* Joins an instruction with the one that made its source, where the chip can do both at once and
 * nothing else reads the value in between. Needs SSA form, and removes what becomes dead. */
#include "compiler/gcn/encoding.h"

/* outer(inner(a, b), c) is result(a, b, c). */
struct fusion {
    enum opcode outer, inner, result;
    bool inner_reversed;
};

static const struct fusion fusions[] = {
    {OP_v_min_f32, OP_v_min_f32, OP_v_min3_f32},
    {OP_v_max_f32, OP_v_max_f32, OP_v_max3_f32},
    {OP_v_min_i32, OP_v_min_i32, OP_v_min3_i32},
    {OP_v_max_i32, OP_v_max_i32, OP_v_max3_i32},
    {OP_v_min_u32, OP_v_min_u32, OP_v_min3_u32},
    {OP_v_max_u32, OP_v_max_u32, OP_v_max3_u32},
    {OP_v_add_co_u32, OP_v_mul_u32_u24, OP_v_mad_u32_u24},
    {OP_v_add_u32, OP_v_mul_u32_u24, OP_v_mad_u32_u24},
    {OP_v_add_u32, OP_v_add_u32, OP_v_add3_u32},
    {OP_v_add_u32, OP_v_lshlrev_b32, OP_v_lshl_add_u32, true},
    {OP_v_or_b32, OP_v_lshlrev_b32, OP_v_lshl_or_b32, true},
    {OP_v_or_b32, OP_v_and_b32, OP_v_and_or_b32},
    {OP_v_or_b32, OP_v_or_b32, OP_v_or3_b32},
    {OP_v_lshlrev_b32, OP_v_add_u32, OP_v_add_lshl_u32},
};

/* The same, provided that b and c are constants with b <= c. */
static const struct fusion clamps[] = {
    {OP_v_min_f32, OP_v_max_f32, OP_v_med3_f32},
    {OP_v_min_i32, OP_v_max_i32, OP_v_med3_i32},
    {OP_v_min_u32, OP_v_max_u32, OP_v_med3_u32},
};

/* outer(inner(a), c) is result(c, a). */
static const struct fusion complements[] = {
    {OP_s_and_b64, OP_s_not_b64, OP_s_andn2_b64},
    {OP_s_or_b64, OP_s_not_b64, OP_s_orn2_b64},
    {OP_s_and_b32, OP_s_not_b32, OP_s_andn2_b32},
    {OP_s_or_b32, OP_s_not_b32, OP_s_orn2_b32},
};

struct combiner {
    struct mir *mir;
    uint32_t exec_written; /* the position of the last change of EXEC, or the block's start */
    struct mir_inst *outer, *inner;
    uint32_t side; /* which of outer's sources inner makes */
};

static const struct fusion *find_fusion(const struct combiner *c, const struct fusion *table,
                                        uint32_t count)
{
    for (const struct fusion *row = table; row < table + count; row++)
        if (row->outer == c->outer->hw.opcode && row->inner == c->inner->hw.opcode &&
            opcode_exists(row->result, c->mir->target))
            return row;
    return NULL;
}

static bool is_unread(const struct mir *mir, struct operand carry)
{
    return !carry.kind || (operand_is_virtual(carry) && !mir_register(mir, carry)->uses);
}

static bool rewrite(const struct combiner *c, enum opcode op,
                    const struct operand src[VALU_SOURCES])
{
    struct inst *hw = &c->outer->hw;
    if (!is_unread(c->mir, hw->sdst) || has_modifiers(hw->src[c->side]) ||
        (format_is_valu(mir_format(c->outer)) && constant_bus_values(src) > 1))
        return false;
    hw->opcode = op;
    hw->sdst = NO_OPERAND;
    memcpy(hw->src, src, VALU_SOURCES * sizeof *src);
    return true;
}

static bool fuse(const struct combiner *c)
{
    const struct fusion *row = find_fusion(c, fusions, COUNT_OF(fusions));
    const struct operand *inner = c->inner->hw.src;
    if (!row || (c->side == 0 && !mir_has(c->outer, OPCODE_COMMUTATIVE)))
        return false;
    struct operand src[] = {inner[row->inner_reversed], inner[!row->inner_reversed],
                            c->outer->hw.src[!c->side]};
    return rewrite(c, row->result, src);
}

static bool in_order(struct operand low, struct operand high, enum operand_type type)
{
    if (!is_constant(low) || !is_constant(high) || has_modifiers(low) || has_modifiers(high))
        return false;
    uint32_t a = constant_u32(low), b = constant_u32(high);
    if (type == TYPE_F32)
        return f32_from_bits(a) < f32_from_bits(b);
    return type == TYPE_I32 ? (int32_t)a <= (int32_t)b : a <= b;
}

static bool fuse_clamp(const struct combiner *c)
{
    const struct fusion *row = find_fusion(c, clamps, COUNT_OF(clamps));
    const struct operand *inner = c->inner->hw.src;
    bool low_first = is_constant(inner[0]);
    struct operand src[] = {inner[low_first], inner[!low_first], c->outer->hw.src[!c->side]};
    return row && in_order(src[1], src[2], opcode_info(row->result)->dst) &&
           rewrite(c, row->result, src);
}

static bool fuse_complement(const struct combiner *c)
{
    const struct fusion *row = find_fusion(c, complements, COUNT_OF(complements));
    struct operand src[VALU_SOURCES] = {c->outer->hw.src[!c->side], c->inner->hw.src[0]};
    return row && rewrite(c, row->result, src);
}

static bool fuse_scalar_shift(const struct combiner *c)
{
    static const enum opcode shifted[] = {OP_s_lshl1_add_u32, OP_s_lshl2_add_u32,
                                          OP_s_lshl3_add_u32, OP_s_lshl4_add_u32};
    const struct inst *inner = &c->inner->hw;
    const struct mir_inst *next = c->outer->next;
    if (c->outer->hw.opcode != OP_s_add_u32 || inner->opcode != OP_s_lshl_b32 ||
        !is_constant(inner->src[1]) || (next && mir_has(next, OPCODE_READS_SCC)))
        return false;
    uint32_t row = constant_u32(inner->src[1]) - 1;
    struct operand src[VALU_SOURCES] = {inner->src[0], c->outer->hw.src[!c->side]};
    return row < COUNT_OF(shifted) && opcode_exists(shifted[row], c->mir->target) &&
           rewrite(c, shifted[row], src);
}

/* high << (32 - n) | low >> n, which is a rotation if the two are one value. */
static bool fuse_funnel_shift(const struct combiner *c)
{
    const struct inst *left = &c->inner->hw;
    struct operand other = c->outer->hw.src[!c->side];
    const struct mir_inst *right = mir_def(c->mir, other);
    if (c->outer->hw.opcode != OP_v_or_b32 || left->opcode != OP_v_lshlrev_b32 || !right ||
        right->hw.opcode != OP_v_lshrrev_b32 || !is_constant(left->src[0]) ||
        !mir_is_stable(c->mir, right->hw.src[1]))
        return false;
    uint32_t count = 32 - constant_u32(left->src[0]);
    struct operand src[] = {left->src[1], right->hw.src[1], right->hw.src[0]};
    return count > 0 && count < 32 && is_u32(src[2], count) && rewrite(c, OP_v_alignbit_b32, src);
}

static bool invert_compare(const struct combiner *c)
{
    struct inst *hw = &c->outer->hw;
    if (hw->opcode != OP_s_not_b64 || mir_format(c->inner) != FORMAT_VOPC)
        return false;
    struct operand result = hw->dst;
    *hw = c->inner->hw;
    hw->opcode = inverse_compare(c->mir, hw->opcode);
    hw->sdst = result;
    return true;
}

/* Only a move that writes every lane can vanish into its reader. */
static bool fold_dpp(const struct combiner *c)
{
    const struct inst *move = &c->inner->hw;
    struct inst hw = c->outer->hw;
    if (move->opcode != OP_v_mov_b32 || !move->valu.bound_ctrl ||
        mir_format(c->outer) != FORMAT_VOP2 || opcode_info(hw.opcode)->dst != TYPE_F32 ||
        hw.src[2].kind || hw.valu.clamp || hw.valu.omod || !is_vgpr(hw.src[!c->side]) ||
        (c->side == 1 && !swap_sources(c->mir, &hw)))
        return false;
    hw.form = FORM_DPP;
    hw.valu = move->valu;
    hw.src[0].value = move->src[0].value;
    c->outer->hw = hw;
    c->outer->flags |= c->inner->flags & MIR_NEEDS_QUADS;
    return true;
}

/* The inner instruction's work moves to the outer's place, so nothing it reads may change. */
static bool can_move(const struct combiner *c, struct operand value)
{
    const struct mir_inst *inner = c->inner;
    return inner && inner->block == c->outer->block && inner->position > c->exec_written &&
           mir_used_once(c->mir, value) && !inner->hw.valu.clamp && !inner->hw.valu.omod &&
           mir_sources_are_stable(c->mir, &inner->hw);
}

static bool combine_pair(const struct combiner *c)
{
    if (c->inner->hw.form == FORM_DPP)
        return fold_dpp(c);
    return fuse_funnel_shift(c) || fuse(c) || fuse_clamp(c) || fuse_complement(c) ||
           fuse_scalar_shift(c) || invert_compare(c);
}

static bool combine(struct combiner *c)
{
    for (c->side = 0; c->side < 2 && c->outer->hw.form != FORM_DPP; c->side++) {
        struct operand value = c->outer->hw.src[c->side];
        c->inner = mir_def(c->mir, value);
        if (can_move(c, value) && combine_pair(c))
            return true;
    }
    return false;
}

bool gcn_combine(struct compilation *compilation)
{
    struct combiner c = {.mir = mir_of(compilation)};
    bool progress = false;
    mir_count_uses(c.mir);
    mir_number(c.mir);
    mir_foreach_block (block, c.mir) {
        mir_foreach_inst (inst, block) {
            c.outer = inst;
            progress |= combine(&c);
            if (inst_writes_exec(&inst->hw))
                c.exec_written = inst->position;
        }
    }
    if (progress)
        mir_remove_dead_code(c.mir);
    return progress;
}
