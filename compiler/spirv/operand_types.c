/* Checks the types of the instructions whose operands SPIRV-Tools only counts: operations on
 * constants, subgroup operations and integer dot products. */
#include "compiler/spirv/reader.h"

/* A letter for the result, and then one for each operand:
 *   b, i, m   a bool, an integer, a mask of four 32-bit integers
 *   B, I, F   bools, integers or floats, as a scalar or a vector; V is any of those
 *   p         integers: a vector, or the four bytes of a 32-bit scalar
 *   =, ^      the result's type; the shape of the operand before
 *   -         a scope or a literal */
static const struct {
    SpvOp first, last;
    const char *letters;
} signatures[] = {
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformElect, "b-"},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAny, "b-b"},
    {SpvOpGroupNonUniformAllEqual, SpvOpGroupNonUniformAllEqual, "b-V"},
    {SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformBroadcastFirst, "V-=i"},
    {SpvOpGroupNonUniformBallot, SpvOpGroupNonUniformBallot, "m-b"},
    {SpvOpGroupNonUniformInverseBallot, SpvOpGroupNonUniformBallotBitExtract, "b-mi"},
    {SpvOpGroupNonUniformBallotBitCount, SpvOpGroupNonUniformBallotBitCount, "i--m"},
    {SpvOpGroupNonUniformBallotFindLSB, SpvOpGroupNonUniformBallotFindMSB, "i-m"},
    {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleDown, "V-=i"},
    {SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformFAdd, "F--=i"},
    {SpvOpGroupNonUniformFMul, SpvOpGroupNonUniformFMul, "F--=i"},
    {SpvOpGroupNonUniformFMin, SpvOpGroupNonUniformFMin, "F--=i"},
    {SpvOpGroupNonUniformFMax, SpvOpGroupNonUniformFMax, "F--=i"},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformBitwiseXor, "I--=i"}, /* the first row counts */
    {SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalXor, "B--=i"},
    {SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap, "V-=i"},
    {SpvOpSubgroupBallotKHR, SpvOpSubgroupBallotKHR, "mb"},
    {SpvOpSubgroupFirstInvocationKHR, SpvOpSubgroupFirstInvocationKHR, "V="},
    {SpvOpSubgroupAllKHR, SpvOpSubgroupAnyKHR, "bb"},
    {SpvOpSubgroupAllEqualKHR, SpvOpSubgroupAllEqualKHR, "bV"},
    {SpvOpSubgroupReadInvocationKHR, SpvOpSubgroupReadInvocationKHR, "V=i"},
    {SpvOpSDot, SpvOpSUDot, "ip^-"},
    {SpvOpSDotAccSat, SpvOpSUDotAccSat, "ip^=-"},
};

static _Noreturn void reject_types(struct reader *r, const struct spirv_inst *inst)
{
    spirv_reject(r, arena_printf(r->arena, "invalid SPIR-V: the operands of '%s' do not fit it",
                                 spirv_describe(r->arena, inst->words)));
}

static bool is_scalar_or_vector(const struct spirv_type *type)
{
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat ||
           type->op == SpvOpTypeVector;
}

static bool names_part(const struct spirv_type *whole, const uint32_t *index, const uint32_t *end,
                       const struct spirv_type *part)
{
    for (; index < end && *index < whole->length; index++)
        whole = spirv_child_type(whole, *index);
    return index == end && whole == part;
}

static bool shuffle_fits(const struct spirv_inst *inst, const struct spirv_type *result,
                         const struct spirv_type *x, const struct spirv_type *y)
{
    if (result->op != SpvOpTypeVector || x->op != SpvOpTypeVector || y->op != SpvOpTypeVector)
        return false;
    for (uint32_t i = 2; i < inst->count; i++) {
        if (inst->args[i] >= x->length + y->length && inst->args[i] != UINT32_MAX)
            return false;
    }
    return result->length == inst->count - 2 && x->element == result->element &&
           y->element == result->element;
}

static bool components_fit(SpvOp op, const struct spirv_type *result, const struct spirv_type *x,
                           const struct spirv_type *y)
{
    const bool compares = op >= SpvOpIEqual && op <= SpvOpSLessThanEqual;
    const bool is_logical = op >= SpvOpLogicalEqual && op <= SpvOpLogicalNot;
    const bool is_float = op == SpvOpFConvert || op == SpvOpQuantizeToF16;
    const bool converts = op >= SpvOpUConvert && op <= SpvOpFConvert;
    const bool shifts = op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical;

    if (!is_scalar_or_vector(result) || !is_scalar_or_vector(x) || !is_scalar_or_vector(y))
        return false;
    return x->scalars == result->scalars && y->scalars == result->scalars &&
           result->is_float == is_float && x->is_float == is_float &&
           (result->bit_size == 1) == (compares || is_logical) &&
           (x->bit_size == 1) == is_logical &&
           (compares || converts || x->bit_size == result->bit_size) &&
           (shifts ? y->bit_size > 1 : y->bit_size == x->bit_size) &&
           (op != SpvOpQuantizeToF16 || x->bit_size == 32);
}

static bool constant_operation_fits(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *result = spirv_type(r, inst->type);
    const struct spirv_type *x = spirv_value(r, inst->args[0]).type;
    const uint32_t *end = inst->args + inst->count;

    if (inst->op == SpvOpCompositeExtract)
        return names_part(x, inst->args + 1, end, result);
    const struct spirv_type *y = inst->count > 1 ? spirv_value(r, inst->args[1]).type : x;
    switch (inst->op) {
    case SpvOpCompositeInsert:
        return y == result && names_part(y, inst->args + 2, end, x);
    case SpvOpVectorShuffle:
        return shuffle_fits(inst, result, x, y);
    case SpvOpSelect:
        return x->bit_size == 1 && (x->scalars == 1 || x->scalars == result->scalars) &&
               y == result && spirv_value(r, inst->args[2]).type == result;
    default:
        return components_fit(inst->op, result, x, y);
    }
}

void spirv_check_constant_operation(struct reader *r, const struct spirv_inst *operation)
{
    if (!constant_operation_fits(r, operation))
        reject_types(r, operation);
}

static bool letter_fits(char letter, const struct spirv_type *type, const struct spirv_type *result,
                        const struct spirv_type *before)
{
    const bool is_bool = type->bit_size == 1, is_integer = !is_bool && !type->is_float;
    const bool fits[] = {
        ['b'] = is_bool && type->scalars == 1,
        ['i'] = is_integer && type->scalars == 1,
        ['m'] = is_integer && type->scalars == 4 && type->bit_size == 32,
        ['B'] = is_bool,
        ['I'] = is_integer,
        ['F'] = type->is_float,
        ['V'] = true,
        ['p'] = is_integer && (type->scalars > 1 || type->bit_size == 32),
        ['='] = type == result,
        ['^'] =
            is_integer && type->scalars == before->scalars && type->bit_size == before->bit_size,
    };
    return is_scalar_or_vector(type) && fits[(uint8_t)letter];
}

static bool signature_fits(struct reader *r, const struct spirv_inst *inst, const char *letters)
{
    enum { GROUP_OPERATION = 1, CLUSTER_SIZE = 3 };
    const struct spirv_type *result = spirv_type(r, inst->type), *before = result;
    const bool reduces =
        inst->op >= SpvOpGroupNonUniformIAdd && inst->op <= SpvOpGroupNonUniformLogicalXor;

    for (uint32_t i = 0; i < inst->count; i++) {
        if (letters[i + 1] == '-')
            continue;
        const struct spirv_type *type = spirv_value(r, inst->args[i]).type;
        if (!letter_fits(letters[i + 1], type, result, before))
            return false;
        before = type;
    }
    return letter_fits(letters[0], result, result, result) &&
           (!reduces || inst->args[GROUP_OPERATION] != SpvGroupOperationClusteredReduce ||
            inst->count > CLUSTER_SIZE);
}

void spirv_check_operands(struct reader *r, const struct spirv_inst *inst)
{
    for (uint32_t i = 0; i < COUNT_OF(signatures); i++) {
        if (inst->op < signatures[i].first || inst->op > signatures[i].last)
            continue;
        if (!signature_fits(r, inst, signatures[i].letters))
            reject_types(r, inst);
        return;
    }
}
