/* A buffer instruction adds three offsets: a VGPR, an SGPR and a 12-bit immediate. Selection puts
 * everything in the first; this pass moves constant and uniform parts to the other two.
 *
 * soffset cannot bring a negative part back into range, so none may be negative. What the
 * immediate cannot hold is a multiple of 4096, which neighbouring accesses then share; and since
 * the split falls on a bit boundary, every part is as aligned as the whole, which atomics need.
 * Needs SSA form. */
#include "compiler/gcn/mir.h"

struct split {
    struct operand base; /* may be absent */
    uint32_t constant;
};

static bool is_addition(enum opcode op)
{
    return op == OP_v_add_u32 || op == OP_v_add_co_u32 || op == OP_s_add_u32;
}

/* Only from a sum that cannot wrap, for otherwise the base alone might be negative. */
static struct split peel_constant(const struct compilation *compilation, struct operand offset)
{
    if (is_constant(offset))
        return (struct split){NO_OPERAND, constant_u32(offset)};
    const struct mir_inst *add = mir_def(mir_of(compilation), offset);
    for (uint32_t i = 0; add && is_addition(add->hw.opcode) && i < 2; i++) {
        if (!is_constant(add->hw.src[i]) || !mir_is_stable(mir_of(compilation), add->hw.src[!i]))
            continue;
        struct split split = {add->hw.src[!i], constant_u32(add->hw.src[i])};
        if (add->flags & MIR_NO_WRAP || bug_injected(compilation, BUG_NEGATIVE_VOFFSET))
            return split;
    }
    return (struct split){offset, 0};
}

/* For scratch, soffset is taken, and would not be swizzled. */
static bool soffset_is_usable(const struct compilation *compilation, const struct mir_inst *inst)
{
    const struct target *target = mir_of(compilation)->target;
    if (!is_u32(inst->hw.src[3], 0))
        return false;
    return !target_has(target, QUIRK_SOFFSET_CLAMP) || bug_injected(compilation, BUG_SOFFSET_CLAMP);
}

static struct operand add_constant(struct mir_builder *b, struct operand base, uint32_t constant)
{
    struct operand addend = mir_u32(b->mir, constant);
    if (!constant || !base.kind)
        return constant ? addend : base;
    return is_vgpr(base) ? mir_vector_add(b, addend, base)->hw.dst
                         : mir_op(b, OP_s_add_u32, addend, base);
}

static bool split_offset(const struct compilation *compilation, struct mir_inst *inst)
{
    struct inst *hw = &inst->hw;
    if (mir_format(inst) != FORMAT_MUBUF || !hw->memory.offen || hw->memory.idxen ||
        hw->memory.offset)
        return false;
    struct mir_builder b = mir_before(mir_of(compilation), inst);
    struct split split = peel_constant(compilation, hw->src[0]);
    uint32_t immediate = split.constant & MAX_BUFFER_OFFSET;
    uint32_t overflow = split.constant - immediate;
    bool use_soffset = soffset_is_usable(compilation, inst) && overflow < SIGN_BIT;
    if (!split.constant && (is_vgpr(split.base) || (split.base.kind && !use_soffset)))
        return false;
    if (bug_injected(compilation, BUG_IMMOFFSET_TRUNCATE))
        overflow = 0;

    hw->memory.offset = immediate;
    if (use_soffset) {
        bool vector = is_vgpr(split.base);
        struct operand scalar = add_constant(&b, vector ? NO_OPERAND : split.base, overflow);
        hw->src[3] = scalar.kind ? scalar : hw->src[3];
        hw->src[0] = vector ? split.base : NO_OPERAND;
    } else {
        hw->src[0] = add_constant(&b, split.base, overflow);
    }
    hw->memory.offen = hw->src[0].kind;
    return true;
}

bool gcn_split_buffer_offset(struct compilation *compilation)
{
    mir_count_uses(mir_of(compilation));
    bool progress = mir_rewrite(compilation, split_offset);
    mir_remove_dead_code(mir_of(compilation));
    return progress;
}
