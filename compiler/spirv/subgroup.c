/* Instructions that involve other lanes: subgroup operations, derivatives and helper lanes. */
#include "compiler/spirv/reader.h"

static const uint8_t reduction_ops[] = {
    [SpvOpGroupNonUniformIAdd] = IR_IADD,      [SpvOpGroupNonUniformFAdd] = IR_FADD,
    [SpvOpGroupNonUniformIMul] = IR_IMUL,      [SpvOpGroupNonUniformFMul] = IR_FMUL,
    [SpvOpGroupNonUniformSMin] = IR_IMIN,      [SpvOpGroupNonUniformUMin] = IR_UMIN,
    [SpvOpGroupNonUniformFMin] = IR_FMIN,      [SpvOpGroupNonUniformSMax] = IR_IMAX,
    [SpvOpGroupNonUniformUMax] = IR_UMAX,      [SpvOpGroupNonUniformFMax] = IR_FMAX,
    [SpvOpGroupNonUniformBitwiseAnd] = IR_AND, [SpvOpGroupNonUniformBitwiseOr] = IR_OR,
    [SpvOpGroupNonUniformBitwiseXor] = IR_XOR, [SpvOpGroupNonUniformLogicalAnd] = IR_AND,
    [SpvOpGroupNonUniformLogicalOr] = IR_OR,   [SpvOpGroupNonUniformLogicalXor] = IR_XOR,
};

static struct ir_inst *active_lanes(struct ir_builder *b)
{
    return ir_op1(b, IR_BALLOT, ir_bool(b, true));
}

static struct ir_inst *any(struct ir_builder *b, struct ir_inst *condition)
{
    return ir_op_int(b, IR_INE, ir_op1(b, IR_BALLOT, condition), 0);
}

static struct ir_inst *all(struct ir_builder *b, struct ir_inst *condition)
{
    return ir_op1(b, IR_NOT, any(b, ir_op1(b, IR_NOT, condition)));
}

static struct ir_inst *all_equal(struct ir_builder *b, struct spirv_value value)
{
    struct ir_inst *differs = ir_bool(b, false);
    for (uint32_t i = 0; i < value.type->scalars; i++) {
        struct ir_inst *x = value.scalars[i];
        enum ir_op op = value.type->is_float ? IR_FNEQ : x->bit_size == 1 ? IR_XOR : IR_INE;
        differs = ir_op2(b, IR_OR, differs, ir_op2(b, op, x, ir_op1(b, IR_READ_FIRST, x)));
    }
    return ir_op1(b, IR_NOT, any(b, differs));
}

static struct ir_inst *mask_of(struct reader *r, uint32_t id)
{
    struct ir_inst *const *words = spirv_value(r, id).scalars;
    return ir_op2(r->b, IR_PACK64, words[0], words[1]);
}

static struct ir_inst *test_bit(struct ir_builder *b, struct ir_inst *mask, struct ir_inst *bit)
{
    struct ir_inst *shifted = ir_op1(b, IR_LOW32, ir_op2(b, IR_USHR, mask, bit));
    return ir_op_int(b, IR_INE, ir_op_int(b, IR_AND, shifted, 1), 0);
}

static struct ir_inst *lane_number(struct reader *r, uint32_t id)
{
    return ir_convert(r->b, IR_U2U, 32, spirv_scalar(r, id));
}

static struct ir_inst *count_mask(struct ir_builder *b, SpvGroupOperation operation,
                                  struct ir_inst *mask)
{
    if (operation == SpvGroupOperationReduce)
        return ir_op1(b, IR_BIT_COUNT, mask);
    struct ir_inst *below = ir_op1(b, IR_COUNT_BELOW, mask);
    if (operation == SpvGroupOperationExclusiveScan)
        return below;
    struct ir_inst *own = test_bit(b, mask, ir_lane_id(b));
    return ir_op2(b, IR_IADD, below, ir_bool_to_int(b, 32, own));
}

/* `args` come after the scope. NULL unless the instruction has one scalar as its result. */
static struct ir_inst *build_vote(struct reader *r, SpvOp opcode, const uint32_t *args)
{
    struct ir_builder *b = r->b;
    switch (opcode) {
    case SpvOpGroupNonUniformElect:
        return ir_op_int(b, IR_IEQ, ir_op1(b, IR_COUNT_BELOW, active_lanes(b)), 0);
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
        return all(b, spirv_scalar(r, args[0]));
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
        return any(b, spirv_scalar(r, args[0]));
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpSubgroupAllEqualKHR:
        return all_equal(b, spirv_value(r, args[0]));
    case SpvOpGroupNonUniformInverseBallot: {
        struct ir_inst *mask = mask_of(r, args[0]);
        return test_bit(b, mask, ir_lane_id(b));
    }
    case SpvOpGroupNonUniformBallotBitExtract: {
        struct ir_inst *mask = mask_of(r, args[0]);
        return test_bit(b, mask, lane_number(r, args[1]));
    }
    case SpvOpGroupNonUniformBallotBitCount:
        return count_mask(b, args[0], mask_of(r, args[1]));
    case SpvOpGroupNonUniformBallotFindLSB:
        return ir_op1(b, IR_FIND_LSB, mask_of(r, args[0]));
    case SpvOpGroupNonUniformBallotFindMSB:
        return ir_op_int(b, IR_XOR, ir_op1(b, IR_LEADING_ZEROS, mask_of(r, args[0])),
                         WAVE_LANES - 1);
    case SpvOpIsHelperInvocationEXT:
        return ir_build(b, IR_IS_HELPER, 1, 0, NULL);
    default:
        return NULL;
    }
}

static struct ir_inst *quad_broadcast(struct ir_builder *b, struct ir_inst *x, struct ir_inst *lane)
{
    struct ir_inst *result = NULL;
    for (uint32_t i = 0; i < 4; i++) {
        struct ir_inst *from = ir_quad_swizzle(b, x, IR_QUAD(i, i, i, i));
        result = result ? ir_select(b, ir_op_int(b, IR_IEQ, lane, i), from, result) : from;
    }
    return result;
}

static struct ir_inst *shuffle_relative(struct ir_builder *b, enum ir_op op, struct ir_inst *x,
                                        struct ir_inst *amount)
{
    return ir_op2(b, IR_SHUFFLE, x, ir_op2(b, op, ir_lane_id(b), amount));
}

static struct ir_inst *build_exchange(struct reader *r, SpvOp opcode, struct ir_inst *x,
                                      const uint32_t *args)
{
    static const uint8_t swaps[] = {IR_QUAD(1, 0, 3, 2), IR_QUAD(2, 3, 0, 1), IR_QUAD(3, 2, 1, 0)};
    struct ir_builder *b = r->b;
    if (opcode == SpvOpGroupNonUniformBroadcastFirst || opcode == SpvOpSubgroupFirstInvocationKHR)
        return ir_op1(b, IR_READ_FIRST, x);
    struct ir_inst *lane = lane_number(r, args[1]);
    switch (opcode) {
    case SpvOpGroupNonUniformShuffle:
        return ir_op2(b, IR_SHUFFLE, x, lane);
    case SpvOpGroupNonUniformShuffleXor:
        return shuffle_relative(b, IR_XOR, x, lane);
    case SpvOpGroupNonUniformShuffleUp:
        return shuffle_relative(b, IR_ISUB, x, lane);
    case SpvOpGroupNonUniformShuffleDown:
        return shuffle_relative(b, IR_IADD, x, lane);
    case SpvOpGroupNonUniformQuadBroadcast:
        return quad_broadcast(b, x, lane);
    case SpvOpGroupNonUniformQuadSwap:
        return ir_quad_swizzle(b, x, swaps[spirv_constant(r, args[1]) % COUNT_OF(swaps)]);
    default:
        return ir_op2(b, IR_READ_LANE, x, ir_op1(b, IR_READ_FIRST, lane));
    }
}

static bool is_exchange(SpvOp opcode)
{
    return (opcode >= SpvOpGroupNonUniformShuffle && opcode <= SpvOpGroupNonUniformShuffleDown) ||
           opcode == SpvOpGroupNonUniformBroadcast ||
           opcode == SpvOpGroupNonUniformBroadcastFirst ||
           opcode == SpvOpGroupNonUniformQuadBroadcast || opcode == SpvOpGroupNonUniformQuadSwap ||
           opcode == SpvOpSubgroupFirstInvocationKHR || opcode == SpvOpSubgroupReadInvocationKHR;
}

static struct ir_inst *build_reduction(struct reader *r, SpvOp opcode, struct ir_inst *x,
                                       const uint32_t *args)
{
    SpvGroupOperation operation = args[0];
    uint32_t cluster = operation == SpvGroupOperationClusteredReduce
                           ? MIN(spirv_constant(r, args[2]), WAVE_LANES)
                           : WAVE_LANES;
    if (cluster == 1)
        return x;
    if (!is_power_of_two(cluster))
        spirv_refuse(r, "a cluster of %u lanes", cluster);
    enum ir_op op = operation == SpvGroupOperationInclusiveScan   ? IR_INCLUSIVE_SCAN
                    : operation == SpvGroupOperationExclusiveScan ? IR_EXCLUSIVE_SCAN
                                                                  : IR_REDUCE;
    struct ir_inst *result = ir_op1(r->b, op, x);
    result->reduction = (struct ir_reduction){reduction_ops[opcode], cluster};
    return result;
}

/* The nine opcodes are x, y and width: plain, fine and coarse. */
static struct ir_inst *build_derivative(struct ir_builder *b, SpvOp opcode, struct ir_inst *x)
{
    uint32_t axis = (opcode - SpvOpDPdx) % 3;
    bool fine = opcode >= SpvOpDPdxFine && opcode <= SpvOpFwidthFine;
    if (axis < 2)
        return ir_derivative(b, x, axis, fine);
    struct ir_inst *across = ir_op1(b, IR_FABS, ir_derivative(b, x, 0, fine));
    return ir_op2(b, IR_FADD, across, ir_op1(b, IR_FABS, ir_derivative(b, x, 1, fine)));
}

static bool read_componentwise(struct reader *r, const struct spirv_inst *inst,
                               const uint32_t *args)
{
    SpvOp opcode = inst->op;
    bool reduces = opcode < COUNT_OF(reduction_ops) && reduction_ops[opcode];
    bool derives = opcode >= SpvOpDPdx && opcode <= SpvOpFwidthCoarse;
    if (!reduces && !derives && !is_exchange(opcode))
        return false;
    struct spirv_value x = spirv_value(r, args[reduces]);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < x.type->scalars; i++)
        result[i] = reduces   ? build_reduction(r, opcode, x.scalars[i], args)
                    : derives ? build_derivative(r->b, opcode, x.scalars[i])
                              : build_exchange(r, opcode, x.scalars[i], args);
    return true;
}

bool spirv_read_subgroup(struct reader *r, const struct spirv_inst *inst)
{
    struct ir_builder *b = r->b;
    bool has_scope =
        inst->op >= SpvOpGroupNonUniformElect && inst->op <= SpvOpGroupNonUniformQuadSwap;
    const uint32_t *args = inst->args + has_scope;
    struct ir_inst *vote = build_vote(r, inst->op, args);
    if (vote) {
        uint32_t bit_size = spirv_type(r, inst->type)->bit_size;
        *spirv_define(r, inst) = ir_convert(b, IR_U2U, bit_size, vote);
    } else if (inst->op == SpvOpGroupNonUniformBallot || inst->op == SpvOpSubgroupBallotKHR) {
        struct ir_inst *mask = ir_op1(b, IR_BALLOT, spirv_scalar(r, args[0]));
        struct ir_inst **words = spirv_define(r, inst);
        words[0] = ir_op1(b, IR_LOW32, mask);
        words[1] = ir_op1(b, IR_HIGH32, mask);
        words[2] = words[3] = ir_u32(b, 0);
    } else if (inst->op == SpvOpDemoteToHelperInvocation) {
        ir_op1(b, IR_DEMOTE, ir_bool(b, true));
        r->kernel->pixel.discards = true;
    } else {
        return read_componentwise(r, inst, args);
    }
    return true;
}
