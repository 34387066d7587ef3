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

static struct operand part_of(const struct mir *mir, struct operand whole, uint32_t offset,
                              uint32_t width, bool is_signed)
{
    if ((width != 8 && width != 16) || offset % width || offset >= 32 || !is_vgpr(whole) ||
        !mir_is_stable(mir, whole))
        return NO_OPERAND;
    whole.part = (uint8_t)((width == 8 ? PART_BYTE0 : PART_WORD0) + offset / width);
    whole.sext = is_signed;
    return whole;
}

struct operand mir_extracted_part(const struct mir *mir, struct operand value)
{
    const struct mir_inst *def = is_vgpr(value) && value.dwords == 1 ? mir_def(mir, value) : NULL;
    if (!def || def->hw.form != FORM_NATIVE)
        return NO_OPERAND;
    const struct operand *src = def->hw.src;
    enum opcode op = def->hw.opcode;
    if ((op == OP_v_bfe_u32 || op == OP_v_bfe_i32) && is_constant(src[1]) && is_constant(src[2]))
        return part_of(mir, src[0], constant_u32(src[1]), constant_u32(src[2]), op == OP_v_bfe_i32);
    if ((op == OP_v_lshrrev_b32 || op == OP_v_ashrrev_i32) && is_constant(src[0]))
        return part_of(mir, src[1], constant_u32(src[0]), 32 - constant_u32(src[0]),
                       op == OP_v_ashrrev_i32);
    for (uint32_t i = 0; op == OP_v_and_b32 && i < 2; i++)
        if (is_u32(src[i], UINT8_MAX) || is_u32(src[i], UINT16_MAX))
            return part_of(mir, src[!i], 0, count_bits(constant_u32(src[i])), false);
    return NO_OPERAND;
}
