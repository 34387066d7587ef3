/* Folds instructions that flip or clear a sign bit into the neg and abs modifiers of the float
 * instructions that read their results. Needs SSA form, and removes what becomes dead. */
#include "compiler/gcn/encoding.h"

/* If the dword is another with its sign changed, returns that one with the change as modifiers. */
static struct operand sign_changed_from(const struct mir *mir, struct operand dword)
{
    const struct mir_inst *def = mir_def(mir, dword);
    if (!def || def->hw.form == FORM_DPP)
        return NO_OPERAND;
    enum opcode op = def->hw.opcode;
    bool mask_first = is_constant(def->hw.src[0]);
    struct operand mask = def->hw.src[!mask_first], source = def->hw.src[mask_first];
    source.neg = (op == OP_v_xor_b32 || op == OP_s_xor_b32) && is_u32(mask, SIGN_BIT);
    source.abs = (op == OP_v_and_b32 || op == OP_s_and_b32) && is_u32(mask, ~SIGN_BIT);
    return has_modifiers(source) && mir_is_stable(mir, source) ? source : NO_OPERAND;
}

/* A double's low dword must be a copy of the one beside the source's high dword. */
static struct operand double_sign_changed_from(const struct mir *mir, struct operand pair)
{
    struct operand high = sign_changed_from(mir, slice(pair, 1, 1));
    const struct mir_inst *copy = mir_def(mir, pair);
    if (!copy || !mir_is_copy(copy) ||
        !mir_is_tuple(mir, (struct operand[]){copy->hw.src[0], high}, 2))
        return NO_OPERAND;
    high.value--;
    return slice(high, 0, 2);
}

static bool fold_source(const struct mir *mir, struct operand *src)
{
    if (!operand_is_virtual(*src))
        return false;
    struct operand inner =
        src->dwords == 2 ? double_sign_changed_from(mir, *src) : sign_changed_from(mir, *src);
    if (!inner.kind)
        return false;
    inner.neg = src->abs ? src->neg : src->neg != inner.neg;
    inner.abs |= src->abs;
    *src = inner;
    return true;
}

static bool takes_modifiers(const struct mir_inst *inst, uint32_t index)
{
    enum operand_type type = opcode_info(inst->hw.opcode)->src[index];
    if (inst->hw.opcode == OP_v_cndmask_b32)
        return type != TYPE_MASK;
    return (type == TYPE_F32 || type == TYPE_F64) && !mir_has(inst, OPCODE_INTERP);
}

static bool fold_sources(const struct compilation *compilation, struct mir_inst *inst)
{
    bool progress = false;
    for (uint32_t i = 0; i < VALU_SOURCES; i++)
        while (takes_modifiers(inst, i) && fold_source(mir_of(compilation), &inst->hw.src[i]))
            progress = true;
    if (inst->hw.opcode == OP_v_mac_f32 && has_modifiers(inst->hw.src[2]))
        inst->hw.opcode = OP_v_mad_f32; /* v_mac has none for its addend */
    return progress;
}

bool gcn_fold_mods(struct compilation *compilation)
{
    mir_count_uses(mir_of(compilation));
    bool progress = mir_rewrite(compilation, fold_sources);
    if (progress)
        mir_remove_dead_code(mir_of(compilation));
    return progress;
}
