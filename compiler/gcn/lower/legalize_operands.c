/* Gives each instruction an encoding, and copies the operands that it cannot take to registers.
 * Needs SSA form.
 *
 * A VALU instruction reads at most one SGPR or literal. Only the 32-bit encodings take a literal,
 * and they want it first, a VGPR second, no modifiers, and VCC for any lane mask. */
#include "compiler/gcn/encoding.h"

static void rename_to(struct operand *src, struct operand copy)
{
    src->kind = copy.kind;
    src->value = copy.value;
}

/* Copies a source to the bank, keeping its modifiers. A VALU instruction's later sources that are
 * the same share the copy. */
static void move_to(struct mir_builder *b, enum bank bank, struct inst *hw, uint32_t index)
{
    const struct opcode_info *info = opcode_info(hw->opcode);
    struct operand plain = hw->src[index];
    plain.neg = plain.abs = false;
    struct operand copy = mir_copy_to_bank(b, bank, plain);
    rename_to(&hw->src[index], copy);
    for (uint32_t i = index + 1; format_is_valu(info->format) && i < VALU_SOURCES; i++)
        if (same_operand(hw->src[i], plain) && info->src[i] != TYPE_MASK)
            rename_to(&hw->src[i], copy);
}

static void require_vgpr(struct mir_builder *b, struct inst *hw, uint32_t index)
{
    if (hw->src[index].kind && !is_vgpr(hw->src[index]))
        move_to(b, BANK_VGPR, hw, index);
}

static void apply_modifiers(const struct mir *mir, struct operand *constant)
{
    uint32_t bits = constant_u32(*constant) & (constant->abs ? ~SIGN_BIT : UINT32_MAX);
    struct operand applied = mir_u32(mir, constant->neg ? bits ^ SIGN_BIT : bits);
    if (is_literal(*constant) || !is_literal(applied))
        *constant = applied;
}

/* Gets rid of neg where a constant or the opcode can take it, to allow a short encoding. */
static void simplify_signs(const struct mir *mir, struct inst *hw)
{
    struct operand *src = hw->src;
    bool product =
        hw->opcode == OP_v_mul_f32 || hw->opcode == OP_v_mad_f32 || hw->opcode == OP_v_mac_f32;
    if (product && (src[0].neg || src[1].neg)) {
        bool negative = src[0].neg != src[1].neg, first = is_constant(src[0]);
        src[0].neg = negative && first;
        src[1].neg = negative && !first;
    }
    if (hw->opcode == OP_v_add_f32 && src[0].neg)
        swap_sources(mir, hw);
    if ((hw->opcode == OP_v_add_f32 || hw->opcode == OP_v_sub_f32) && src[1].neg) {
        hw->opcode = hw->opcode == OP_v_add_f32 ? OP_v_sub_f32 : OP_v_add_f32;
        src[1].neg = false;
    }
    for (uint32_t i = 0; i < VALU_SOURCES; i++)
        if (is_constant(src[i]) && src[i].dwords == 1 && has_modifiers(src[i]))
            apply_modifiers(mir, &src[i]);
}

/* v_madak and v_madmk: a multiply-add whose addend or second factor is a literal. */
static bool keep_mad_literal(struct mir_builder *b, struct inst *hw)
{
    struct inst mad = *hw;
    struct operand *src = mad.src;
    bool adds_literal = is_literal(src[2]) && !is_literal(src[0]) && !is_literal(src[1]);
    if (adds_literal ? src[1].kind == OPERAND_INLINE : is_literal(src[0]))
        swap_sources(b->mir, &mad);
    uint32_t literal = adds_literal ? 2 : 1, vector = adds_literal ? 1 : 2;
    if (!is_literal(src[literal]) || src[vector].kind == OPERAND_INLINE)
        return false;
    mad.opcode = adds_literal ? OP_v_madak_f32 : OP_v_madmk_f32;
    require_vgpr(b, &mad, vector);
    if (uses_constant_bus(src[0]))
        src[0] = mir_copy_to_bank(b, BANK_VGPR, src[0]);
    *hw = mad;
    return true;
}

/* Tries to leave a literal in a 32-bit encoding. */
static bool keep_literal(struct mir *mir, struct mir_inst *inst)
{
    struct mir_builder b = mir_before(mir, inst);
    struct inst *hw = &inst->hw;
    if (inst_has_modifiers(hw))
        return false;
    if (hw->opcode == OP_v_mad_f32)
        return keep_mad_literal(&b, hw);
    bool needs_carry =
        hw->dst.kind && operand_is_virtual(hw->sdst) && mir_register(mir, hw->sdst)->uses;
    if (!has_short_form(mir, hw->opcode) || reads_lane_mask(hw) || needs_carry ||
        !(is_literal(hw->src[0]) || (is_literal(hw->src[1]) && swap_sources(mir, hw))))
        return false;
    require_vgpr(&b, hw, 1);
    if (!hw->dst.kind) { /* the allocator removes this copy if the mask can stay in VCC */
        b = mir_after(mir, inst);
        mir_op_to(&b, OP_s_mov_b64, hw->sdst, VCC_OPERAND)->flags |= MIR_GLUED;
    }
    if (hw->sdst.kind)
        hw->sdst = VCC_OPERAND;
    return true;
}

/* A lane mask has first claim on the bus, then an SGPR, and then a literal by way of an SGPR. */
static void share_constant_bus(struct mir_builder *b, struct inst *hw)
{
    struct operand owner = NO_OPERAND;
    uint32_t count = VALU_SOURCES;
    if (reads_lane_mask(hw)) {
        if (!is_sgpr(hw->src[2]))
            move_to(b, BANK_SGPR, hw, 2);
        owner = hw->src[--count];
    }
    for (uint32_t i = 0; i < count && !owner.kind; i++)
        if (is_sgpr(hw->src[i]))
            owner = hw->src[i];
    for (uint32_t i = 0; i < count; i++) {
        if (!uses_constant_bus(hw->src[i]) || same_operand(hw->src[i], owner))
            continue;
        move_to(b, owner.kind ? BANK_VGPR : BANK_SGPR, hw, i);
        owner = owner.kind ? owner : hw->src[i];
    }
}

static void legalize_valu(struct mir *mir, struct mir_inst *inst)
{
    struct mir_builder b = mir_before(mir, inst);
    struct inst *hw = &inst->hw;
    if (hw->form == FORM_DPP || hw->form == FORM_SDWA ||
        mir_has(inst, OPCODE_ONE_FORM | OPCODE_SCALAR_DST))
        return;
    simplify_signs(mir, hw);
    if (mir_has(inst, OPCODE_READS_DST))
        require_vgpr(&b, hw, 2);
    if (keep_literal(mir, inst))
        return;
    share_constant_bus(&b, hw);
    if (has_short_form(mir, hw->opcode) && !fits_short_form(mir, hw))
        hw->form = FORM_VOP3;
}

/* How many of the first sources must be VGPRs. */
static uint32_t vector_sources(enum format format)
{
    if (format_is_vmem(format))
        return 2;
    return format == FORMAT_DS || format == FORMAT_EXP || format == FORMAT_VINTRP ? 4 : 0;
}

static void legalize(struct mir *mir, struct mir_inst *inst)
{
    struct mir_builder b = mir_before(mir, inst);
    struct inst *hw = &inst->hw;
    enum format format = mir_format(inst);
    for (uint32_t i = 0; i < vector_sources(format); i++)
        require_vgpr(&b, hw, i);
    if (format == FORMAT_MUBUF && is_literal(hw->src[3]))
        move_to(&b, BANK_SGPR, hw, 3);
    if (format_is_valu(format) && format != FORMAT_VINTRP)
        legalize_valu(mir, inst);
    if (format_is_salu(format) && is_literal(hw->src[0]) && is_literal(hw->src[1]) &&
        hw->src[0].value != hw->src[1].value) {
        while (b.before->flags & MIR_GLUED)
            b.before = b.before->prev;
        move_to(&b, BANK_SGPR, hw, 0);
    }
}

bool gcn_legalize_operands(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    mir_count_uses(mir);
    mir_foreach_block (block, mir)
        mir_foreach_inst (inst, block)
            legalize(mir, inst);
    mir->properties |= MIR_OPERANDS_LEGAL;
    return true;
}
