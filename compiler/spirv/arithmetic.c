/* SPIR-V's core arithmetic, comparisons and conversions, one component at a time. */
#include <math.h>

#include "compiler/spirv/reader.h"

enum { SWAP = 1, INVERT = 2 };
enum { MAX_ARGS = 4 };

/* Those that are one IR op, perhaps with the sources swapped or the result inverted. */
static const struct {
    uint8_t op, how;
} direct[] = {
    [SpvOpConvertFToU] = {IR_F2U},
    [SpvOpConvertFToS] = {IR_F2I},
    [SpvOpConvertSToF] = {IR_I2F},
    [SpvOpConvertUToF] = {IR_U2F},
    [SpvOpUConvert] = {IR_U2U},
    [SpvOpSConvert] = {IR_I2I},
    [SpvOpConvertPtrToU] = {IR_U2U},
    [SpvOpConvertUToPtr] = {IR_U2U},
    [SpvOpFNegate] = {IR_FNEG},
    [SpvOpIAdd] = {IR_IADD},
    [SpvOpFAdd] = {IR_FADD},
    [SpvOpISub] = {IR_ISUB},
    [SpvOpFSub] = {IR_FSUB},
    [SpvOpIMul] = {IR_IMUL},
    [SpvOpFMul] = {IR_FMUL},
    [SpvOpUDiv] = {IR_UDIV},
    [SpvOpSDiv] = {IR_IDIV},
    [SpvOpFDiv] = {IR_FDIV},
    [SpvOpUMod] = {IR_UREM},
    [SpvOpSRem] = {IR_IREM},
    [SpvOpVectorTimesScalar] = {IR_FMUL},
    [SpvOpMatrixTimesScalar] = {IR_FMUL},
    [SpvOpLogicalEqual] = {IR_XOR, INVERT},
    [SpvOpLogicalNotEqual] = {IR_XOR},
    [SpvOpLogicalOr] = {IR_OR},
    [SpvOpLogicalAnd] = {IR_AND},
    [SpvOpLogicalNot] = {IR_NOT},
    [SpvOpSelect] = {IR_SELECT},
    [SpvOpIEqual] = {IR_IEQ},
    [SpvOpINotEqual] = {IR_INE},
    [SpvOpPtrEqual] = {IR_IEQ},
    [SpvOpPtrNotEqual] = {IR_INE},
    [SpvOpUGreaterThan] = {IR_ULT, SWAP},
    [SpvOpSGreaterThan] = {IR_ILT, SWAP},
    [SpvOpUGreaterThanEqual] = {IR_UGE},
    [SpvOpSGreaterThanEqual] = {IR_IGE},
    [SpvOpULessThan] = {IR_ULT},
    [SpvOpSLessThan] = {IR_ILT},
    [SpvOpULessThanEqual] = {IR_UGE, SWAP},
    [SpvOpSLessThanEqual] = {IR_IGE, SWAP},
    [SpvOpFOrdEqual] = {IR_FEQ},
    [SpvOpFUnordNotEqual] = {IR_FNEQ},
    [SpvOpFOrdLessThan] = {IR_FLT},
    [SpvOpFUnordLessThan] = {IR_FNGE},
    [SpvOpFOrdGreaterThan] = {IR_FLT, SWAP},
    [SpvOpFUnordGreaterThan] = {IR_FNGE, SWAP},
    [SpvOpFOrdLessThanEqual] = {IR_FGE, SWAP},
    [SpvOpFUnordLessThanEqual] = {IR_FNLT, SWAP},
    [SpvOpFOrdGreaterThanEqual] = {IR_FGE},
    [SpvOpFUnordGreaterThanEqual] = {IR_FNLT},
    [SpvOpShiftRightLogical] = {IR_USHR},
    [SpvOpShiftRightArithmetic] = {IR_ISHR},
    [SpvOpShiftLeftLogical] = {IR_SHL},
    [SpvOpBitwiseOr] = {IR_OR},
    [SpvOpBitwiseXor] = {IR_XOR},
    [SpvOpBitwiseAnd] = {IR_AND},
    [SpvOpNot] = {IR_NOT},
    [SpvOpBitReverse] = {IR_BIT_REVERSE},
};

static struct ir_inst *build_direct(struct ir_builder *b, SpvOp opcode, uint32_t bit_size,
                                    struct ir_inst *const *x)
{
    enum ir_op op = direct[opcode].op;
    if (ir_ops[op].size == IR_SIZE_GIVEN)
        return ir_convert(b, op, bit_size, x[0]);
    if (ir_takes_count(op))
        return ir_op2(b, op, x[0], ir_convert(b, IR_U2U, 32, x[1]));
    struct ir_inst *result =
        direct[opcode].how & SWAP ? ir_op2(b, op, x[1], x[0]) : ir_op(b, op, x);
    return direct[opcode].how & INVERT ? ir_op1(b, IR_NOT, result) : result;
}

/* The remainder with the divisor's sign. */
static struct ir_inst *signed_modulo(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    if (ir_is_const(y) && is_power_of_two(y->bits) && !get_bit(y->bits, y->bit_size - 1))
        return ir_op_int(b, IR_AND, x, y->bits - 1);
    struct ir_inst *rest = ir_op2(b, IR_IREM, x, y);
    struct ir_inst *signs_differ = ir_op_int(b, IR_ILT, ir_op2(b, IR_XOR, rest, y), 0);
    struct ir_inst *is_wrong = ir_op2(b, IR_AND, signs_differ, ir_op_int(b, IR_INE, rest, 0));
    return ir_select(b, is_wrong, ir_op2(b, IR_IADD, rest, y), rest);
}

static struct ir_inst *float_modulo(struct ir_builder *b, enum ir_op rounding, struct ir_inst *x,
                                    struct ir_inst *y)
{
    struct ir_inst *quotient = ir_op1(b, rounding, ir_op2(b, IR_FDIV, x, y));
    return ir_op2(b, IR_FSUB, x, ir_op2(b, IR_FMUL, y, quotient));
}

static struct ir_inst *less_or_greater(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    struct ir_inst *less = ir_op2(b, IR_FLT, x, y);
    return ir_op2(b, IR_OR, less, ir_op2(b, IR_FLT, y, x));
}

/* The hardware takes a width modulo 32, so a field of the whole word is a case of its own. */
static struct ir_inst *bit_field(struct ir_builder *b, SpvOp opcode, struct ir_inst *const *x)
{
    bool inserts = opcode == SpvOpBitFieldInsert;
    struct ir_inst *offset = ir_convert(b, IR_U2U, 32, x[1 + inserts]);
    struct ir_inst *width = ir_convert(b, IR_U2U, 32, x[2 + inserts]);
    struct ir_inst *result;
    if (inserts) {
        struct ir_inst *ones = ir_op_int(b, IR_ISUB, ir_op2(b, IR_SHL, ir_u32(b, 1), width), 1);
        struct ir_inst *mask = ir_op2(b, IR_SHL, ones, offset);
        result = ir_op3(b, IR_BFI, mask, ir_op2(b, IR_SHL, x[1], offset), x[0]);
    } else {
        enum ir_op op = opcode == SpvOpBitFieldSExtract ? IR_IBFE : IR_UBFE;
        result = ir_op3(b, op, x[0], offset, width);
    }
    return ir_select(b, ir_op_int(b, IR_UGE, width, 32), x[inserts], result);
}

static struct ir_inst *quantize(struct ir_builder *b, struct ir_inst *x)
{
    const double smallest_normal = 0x1p-14;
    b->flags = IR_EXACT;
    struct ir_inst *rounded = ir_op1(b, IR_FROM_HALF, ir_op1(b, IR_TO_HALF, x));
    struct ir_inst *is_tiny = ir_op_float(b, IR_FLT, ir_op1(b, IR_FABS, x), smallest_normal);
    return ir_select(b, is_tiny, ir_op_int(b, IR_AND, x, UINT32_C(1) << 31), rounded);
}

/* A decorated rounding other than to nearest: the neighbour, if the result is on the wrong side. */
static struct ir_inst *convert_float(struct reader *r, const struct spirv_inst *inst,
                                     struct ir_inst *x)
{
    struct ir_builder *b = r->b;
    struct ir_inst *result = ir_convert(b, IR_F2F, spirv_type(r, inst->type)->bit_size, x);
    SpvFPRoundingMode rounding = spirv_decoration_or(
        r, inst->result, WHOLE_ID, SpvDecorationFPRoundingMode, SpvFPRoundingModeRTE);
    if (rounding == SpvFPRoundingModeRTE || result->bit_size >= x->bit_size)
        return result;
    struct ir_inst *back = ir_op1(b, IR_FABS, ir_convert(b, IR_F2F, x->bit_size, result));
    struct ir_inst *grew = ir_op2(b, IR_FLT, ir_op1(b, IR_FABS, x), back);
    return ir_select(b, grew, ir_op_int(b, IR_ISUB, result, 1), result);
}

static struct ir_inst *build_component(struct reader *r, const struct spirv_inst *inst,
                                       struct ir_inst *const *x)
{
    struct ir_builder *b = r->b;
    uint32_t bit_size = spirv_type(r, inst->type)->bit_size;
    switch (inst->op) {
    case SpvOpSNegate:
        return ir_op2(b, IR_ISUB, ir_int(b, bit_size, 0), x[0]);
    case SpvOpSMod:
        return signed_modulo(b, x[0], x[1]);
    case SpvOpFMod:
        return float_modulo(b, IR_FFLOOR, x[0], x[1]);
    case SpvOpFRem:
        return float_modulo(b, IR_FTRUNC, x[0], x[1]);
    case SpvOpFOrdNotEqual:
        return less_or_greater(b, x[0], x[1]);
    case SpvOpFUnordEqual:
        return ir_op1(b, IR_NOT, less_or_greater(b, x[0], x[1]));
    case SpvOpIsNan:
        b->flags = IR_EXACT;
        return ir_op2(b, IR_FNEQ, x[0], x[0]);
    case SpvOpIsInf:
        b->flags = IR_EXACT;
        return ir_op_float(b, IR_FEQ, ir_op1(b, IR_FABS, x[0]), INFINITY);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return bit_field(b, inst->op, x);
    case SpvOpBitCount:
        return ir_convert(b, IR_U2U, bit_size, ir_op1(b, IR_BIT_COUNT, x[0]));
    case SpvOpQuantizeToF16:
        return quantize(b, x[0]);
    case SpvOpFConvert:
        return convert_float(r, inst, x[0]);
    default:
        return build_direct(b, inst->op, bit_size, x);
    }
}

static bool is_componentwise(SpvOp opcode)
{
    static const SpvOp composed[] = {
        SpvOpSNegate,          SpvOpSMod,        SpvOpFMod,          SpvOpFRem,
        SpvOpFOrdNotEqual,     SpvOpFUnordEqual, SpvOpIsNan,         SpvOpIsInf,
        SpvOpBitFieldInsert,   SpvOpBitCount,    SpvOpQuantizeToF16, SpvOpBitFieldSExtract,
        SpvOpBitFieldUExtract, SpvOpFConvert,
    };
    if (opcode < COUNT_OF(direct) && direct[opcode].op)
        return true;
    for (uint32_t i = 0; i < COUNT_OF(composed); i++) {
        if (composed[i] == opcode)
            return true;
    }
    return false;
}

static void read_componentwise(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value args[MAX_ARGS];
    for (uint32_t i = 0; i < inst->count; i++)
        args[i] = spirv_value(r, inst->args[i]);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t c = 0; c < spirv_type(r, inst->type)->scalars; c++) {
        struct ir_inst *x[MAX_ARGS] = {0};
        for (uint32_t i = 0; i < inst->count; i++)
            x[i] = spirv_component(args[i], c);
        result[c] = build_component(r, inst, x);
    }
    if (inst->op == SpvOpConvertUToPtr)
        spirv_retype_pointer(r, inst->result);
}

static struct ir_inst *upper_result(struct ir_builder *b, SpvOp opcode, struct ir_inst *x,
                                    struct ir_inst *y, struct ir_inst *lower)
{
    if (opcode == SpvOpUMulExtended || opcode == SpvOpSMulExtended)
        return ir_op2(b, opcode == SpvOpUMulExtended ? IR_UMUL_HIGH : IR_IMUL_HIGH, x, y);
    struct ir_inst *carry = ir_op2(b, IR_ULT, opcode == SpvOpIAddCarry ? lower : x, y);
    return ir_bool_to_int(b, x->bit_size, carry);
}

static void read_two_results(struct reader *r, const struct spirv_inst *inst, enum ir_op op)
{
    struct spirv_value x = spirv_value(r, inst->args[0]), y = spirv_value(r, inst->args[1]);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < x.type->scalars; i++) {
        result[i] = ir_op2(r->b, op, x.scalars[i], y.scalars[i]);
        result[x.type->scalars + i] =
            upper_result(r->b, inst->op, x.scalars[i], y.scalars[i], result[i]);
    }
}

/* The scalar of `size` bits that starts at bit `first` of a list of scalars. */
static struct ir_inst *bits_at(struct ir_builder *b, struct ir_inst *const *scalars, uint32_t first,
                               uint32_t size)
{
    uint32_t part_size = scalars[0]->bit_size;
    struct ir_inst *part = scalars[first / part_size];
    if (size == part_size)
        return part;
    if (size == 64) {
        struct ir_inst *low = bits_at(b, scalars, first, 32);
        return ir_op2(b, IR_PACK64, low, bits_at(b, scalars, first + 32, 32));
    }
    if (size < part_size) {
        if (part_size == 64)
            part = ir_op1(b, first % 64 < 32 ? IR_LOW32 : IR_HIGH32, part);
        uint32_t shift = first % part->bit_size;
        return ir_convert(b, IR_U2U, size, shift ? ir_op_int(b, IR_USHR, part, shift) : part);
    }
    struct ir_inst *whole = ir_convert(b, IR_U2U, size, part);
    for (uint32_t shift = part_size; shift < size; shift += part_size) {
        part = ir_convert(b, IR_U2U, size, scalars[(first + shift) / part_size]);
        whole = ir_op2(b, IR_OR, whole, ir_op_int(b, IR_SHL, part, shift));
    }
    return whole;
}

void spirv_bitcast(struct reader *r, const struct spirv_inst *inst, uint32_t operand)
{
    const struct spirv_type *type = spirv_type(r, inst->type);
    struct spirv_value from = spirv_value(r, operand);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < type->scalars; i++)
        result[i] = bits_at(r->b, from.scalars, i * type->bit_size, type->bit_size);
    spirv_retype_pointer(r, inst->result);
}

static void read_any_or_all(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value x = spirv_value(r, inst->args[0]);
    struct ir_inst *result = x.scalars[0];
    for (uint32_t i = 1; i < x.type->scalars; i++)
        result = ir_op2(r->b, inst->op == SpvOpAny ? IR_OR : IR_AND, result, x.scalars[i]);
    *spirv_define(r, inst) = result;
}

static struct ir_inst *saturating_add(struct ir_builder *b, bool is_signed, struct ir_inst *x,
                                      struct ir_inst *y)
{
    uint32_t size = x->bit_size;
    if (!is_signed)
        return ir_op2(b, IR_IADD, ir_op2(b, IR_UMIN, x, ir_op1(b, IR_NOT, y)), y);
    struct ir_inst *sum = ir_op2(b, IR_IADD, x, y), *negative = ir_op_int(b, IR_ILT, y, 0);
    struct ir_inst *wrapped = ir_op2(b, IR_XOR, ir_op2(b, IR_ILT, sum, x), negative);
    struct ir_inst *limit = ir_select(b, negative, ir_int(b, size, ~low_mask(size - 1)),
                                      ir_int(b, size, low_mask(size - 1)));
    return ir_select(b, wrapped, limit, sum);
}

/* A scalar operand is four packed bytes. */
static void read_integer_dot(struct reader *r, const struct spirv_inst *inst)
{
    struct ir_builder *b = r->b;
    bool accumulates = inst->op >= SpvOpSDotAccSat;
    SpvOp kind = accumulates ? inst->op - SpvOpSDotAccSat + SpvOpSDot : inst->op;
    struct spirv_value x = spirv_value(r, inst->args[0]), y = spirv_value(r, inst->args[1]);
    uint32_t count = x.type->scalars == 1 ? 4 : x.type->scalars;
    uint32_t part = x.type->scalars == 1 ? 8 : x.type->bit_size;
    uint32_t size = spirv_type(r, inst->type)->bit_size;
    struct ir_inst *sum = ir_int(b, size, 0);
    for (uint32_t i = 0; i < count; i++) {
        struct ir_inst *left = ir_convert(b, kind == SpvOpUDot ? IR_U2U : IR_I2I, size,
                                          bits_at(b, x.scalars, i * part, part));
        struct ir_inst *right = ir_convert(b, kind == SpvOpSDot ? IR_I2I : IR_U2U, size,
                                           bits_at(b, y.scalars, i * part, part));
        sum = ir_op2(b, IR_IADD, sum, ir_op2(b, IR_IMUL, left, right));
    }
    if (accumulates)
        sum = saturating_add(b, kind != SpvOpUDot, sum, spirv_scalar(r, inst->args[2]));
    *spirv_define(r, inst) = sum;
}

bool spirv_read_arithmetic(struct reader *r, const struct spirv_inst *inst)
{
    if (is_componentwise(inst->op))
        read_componentwise(r, inst);
    else if (inst->op == SpvOpBitcast)
        spirv_bitcast(r, inst, inst->args[0]);
    else if (inst->op == SpvOpAny || inst->op == SpvOpAll)
        read_any_or_all(r, inst);
    else if (inst->op == SpvOpIAddCarry || inst->op == SpvOpISubBorrow)
        read_two_results(r, inst, inst->op == SpvOpIAddCarry ? IR_IADD : IR_ISUB);
    else if (inst->op == SpvOpUMulExtended || inst->op == SpvOpSMulExtended)
        read_two_results(r, inst, IR_IMUL);
    else if (inst->op >= SpvOpSDot && inst->op <= SpvOpSUDotAccSat)
        read_integer_dot(r, inst);
    else
        return false;
    return true;
}
