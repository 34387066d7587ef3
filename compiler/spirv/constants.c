/* Constants, with their specialisations, and undefined values. */
#include "compiler/spirv/reader.h"

/* Returns the place after the last scalar that it filled. */
static struct ir_inst **fill(struct reader *r, const struct spirv_type *type, bool undefined,
                             struct ir_inst **scalars)
{
    if (spirv_is_composite(type) || type->op == SpvOpTypeSampledImage) {
        for (uint32_t i = 0; i < type->length && type->scalars; i++)
            scalars = fill(r, spirv_child_type(type, i), undefined, scalars);
        return scalars;
    }
    /* Zero is a real place in a buffer or in LDS, so it cannot be the null pointer. */
    uint64_t null = type->op == SpvOpTypePointer ? UINT64_MAX : 0;
    if (type->scalars)
        *scalars++ =
            undefined ? ir_undef(r->b, type->bit_size) : ir_int(r->b, type->bit_size, null);
    return scalars;
}

static void define_scalar(struct reader *r, const struct spirv_inst *inst, uint64_t bits)
{
    const struct pipeline_key *key = &r->compilation->options->key;
    const struct spirv_decoration *id =
        spirv_decoration(r, inst->result, WHOLE_ID, SpvDecorationSpecId);
    for (uint32_t i = 0; id && i < key->specialization_count; i++) {
        if (key->specializations[i].id == id->value)
            bits = key->specializations[i].bits;
    }
    uint32_t bit_size = spirv_type(r, inst->type)->bit_size;
    *spirv_define(r, inst) = ir_int(r->b, bit_size, bit_size == 1 ? bits != 0 : bits);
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

/* The validator counts the operands of an OpSpecConstantOp, but does not look at their types. */
static bool operands_fit(struct reader *r, const struct spirv_inst *inst)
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

/* The builder is in no block yet, so it folds whatever the operation makes. */
static void read_constant_operation(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_inst operation = *inst;
    operation.op = *operation.args++;
    operation.count--;
    if (!operands_fit(r, &operation))
        spirv_reject(r, arena_printf(r->arena, "invalid SPIR-V: the types in '%s' do not agree",
                                     spirv_describe(r->arena, inst->words)));
    if (!spirv_read_arithmetic(r, &operation) && !spirv_read_composite(r, &operation))
        spirv_refuse_instruction(r, inst->words);
}

bool spirv_read_constant(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_inst construct = *inst;
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        define_scalar(r, inst, true);
        return true;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        define_scalar(r, inst, false);
        return true;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        define_scalar(r, inst,
                      inst->args[0] | (uint64_t)(inst->count > 1 ? inst->args[1] : 0) << 32);
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        construct.op = SpvOpCompositeConstruct;
        return spirv_read_composite(r, &construct);
    case SpvOpConstantNull:
    case SpvOpUndef:
        fill(r, spirv_type(r, inst->type), inst->op == SpvOpUndef, spirv_define(r, inst));
        return true;
    case SpvOpSpecConstantOp:
        read_constant_operation(r, inst);
        return true;
    default:
        return false;
    }
}
