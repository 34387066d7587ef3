/* What the VALU's encodings can hold, and the rewrites that help an instruction fit them. */
#include "compiler/gcn/encoding.h"

uint32_t constant_bus_values(const struct operand src[VALU_SOURCES])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < VALU_SOURCES; i++) {
        bool repeated = false;
        for (uint32_t j = 0; j < i; j++)
            repeated |= same_operand(src[i], src[j]);
        count += uses_constant_bus(src[i]) && !repeated;
    }
    return count;
}

bool has_short_form(const struct mir *mir, enum opcode op)
{
    enum format format = opcode_format(op, mir->target);
    return format >= FORMAT_VOP1 && format <= FORMAT_VOPC;
}

bool fits_short_form(const struct mir *mir, const struct inst *hw)
{
    return has_short_form(mir, hw->opcode) && !inst_has_modifiers(hw) &&
           (!hw->src[1].kind || is_vgpr(hw->src[1])) &&
           (!hw->sdst.kind || hw->sdst.value == SGPR_VCC) &&
           (!reads_lane_mask(hw) || same_operand(hw->src[2], VCC_OPERAND));
}

/* The other opcode of the pair that holds this one, or OP_COUNT. */
static enum opcode partner(const enum opcode (*pairs)[2], uint32_t count, enum opcode op)
{
    for (uint32_t i = 0; i < count; i++)
        if (pairs[i][0] == op || pairs[i][1] == op)
            return pairs[i][pairs[i][0] == op];
    return OP_COUNT;
}

/* The rows of one type's compares lie together in the opcode table, so the search goes outwards. */
static enum opcode compare_with(const struct mir *mir, enum opcode like, uint32_t relations)
{
    const struct opcode_info *model = opcode_info(like);
    for (uint32_t step = 0;; step++) {
        enum opcode op = step % 2 ? like + (step + 1) / 2 : like - step / 2;
        const struct opcode_info *info = opcode_info(op);
        if (info->format == FORMAT_VOPC && info->src[0] == model->src[0] &&
            info->src[1] == model->src[1] && !opcode_has(op, OPCODE_WRITES_EXEC) &&
            opcode_exists(op, mir->target) && opcode_relations(op) == relations)
            return op;
    }
}

enum opcode inverse_compare(const struct mir *mir, enum opcode op)
{
    uint32_t all = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER;
    if (type_is_float(opcode_info(op)->src[0]))
        all |= RELATION_UNORDERED;
    return compare_with(mir, op, opcode_relations(op) ^ all);
}

enum opcode inverse_branch(enum opcode op)
{
    static const enum opcode pairs[][2] = {
        {OP_s_cbranch_scc0, OP_s_cbranch_scc1},
        {OP_s_cbranch_vccz, OP_s_cbranch_vccnz},
        {OP_s_cbranch_execz, OP_s_cbranch_execnz},
    };
    return partner(pairs, COUNT_OF(pairs), op);
}

static enum opcode swapped_opcode(const struct mir *mir, enum opcode op)
{
    static const enum opcode pairs[][2] = {
        {OP_v_sub_f32, OP_v_subrev_f32},       {OP_v_sub_u32, OP_v_subrev_u32},
        {OP_v_sub_co_u32, OP_v_subrev_co_u32}, {OP_v_subb_co_u32, OP_v_subbrev_co_u32},
        {OP_v_lshlrev_b32, OP_v_lshl_b32},     {OP_v_lshrrev_b32, OP_v_lshr_b32},
        {OP_v_ashrrev_i32, OP_v_ashr_i32},     {OP_v_sub_f16, OP_v_subrev_f16},
    };
    if (opcode_has(op, OPCODE_COMMUTATIVE))
        return op;
    if (opcode_info(op)->format == FORMAT_VOPC) /* one of less and greater, or it would commute */
        return compare_with(mir, op, opcode_relations(op) ^ (RELATION_LESS | RELATION_GREATER));
    return partner(pairs, COUNT_OF(pairs), op);
}

bool swap_sources(const struct mir *mir, struct inst *hw)
{
    enum opcode op = swapped_opcode(mir, hw->opcode);
    if (op == OP_COUNT || !opcode_exists(op, mir->target))
        return false;
    struct operand first = hw->src[0];
    hw->opcode = op;
    hw->src[0] = hw->src[1];
    hw->src[1] = first;
    return true;
}
