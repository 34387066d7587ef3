/* Brings operations across lanes to 32 bits. The conversions and 64-bit arithmetic that this makes
 * are left to lower-narrow and lower-wide. */
#include "compiler/ir/clone.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/rewrite.h"

static struct ir_inst *repeat_on(struct ir_builder *b, const struct ir_inst *inst,
                                 struct ir_inst *x)
{
    struct ir_inst *srcs[] = {x, ir_src(inst, inst->src_count - 1)};
    struct ir_inst *copy = ir_clone_with(b, inst, srcs);
    copy->bit_size = 32;
    return copy;
}

static struct ir_inst *contributes(struct ir_builder *b, const struct ir_inst *inst,
                                   struct ir_inst *lane)
{
    struct ir_inst *own = ir_lane_id(b);
    if (inst->op == IR_REDUCE)
        return ir_op_int(b, IR_ULT, ir_op2(b, IR_XOR, lane, own), inst->reduction.cluster);
    return inst->op == IR_INCLUSIVE_SCAN ? ir_op2(b, IR_UGE, own, lane)
                                         : ir_op2(b, IR_ULT, lane, own);
}

/* Visits the active lanes one by one. */
static struct ir_inst *reduce_in_loop(struct ir_builder *b, const struct ir_inst *inst)
{
    enum ir_op op = inst->reduction.op;
    struct ir_inst *active = ir_op1(b, IR_BALLOT, ir_bool(b, true));
    struct ir_inst *loop = ir_begin_loop(b), *left = ir_carry(b, loop, active);
    struct ir_inst *total =
        ir_carry(b, loop, ir_int(b, inst->bit_size, ir_identity(op, inst->bit_size)));

    struct ir_inst *lane = ir_op1(b, IR_FIND_LSB, left);
    struct ir_inst *sum = ir_op2(b, op, total, ir_op2(b, IR_READ_LANE, ir_src(inst, 0), lane));
    if (inst->op != IR_REDUCE || inst->reduction.cluster < WAVE_LANES)
        sum = ir_select(b, contributes(b, inst, lane), sum, total);
    struct ir_inst *rest = ir_op2(b, IR_AND, left, ir_op_int(b, IR_ISUB, left, 1));
    ir_set_src(left, 1, rest);
    ir_set_src(total, 1, sum);
    return ir_end_loop_with(b, loop, ir_op_int(b, IR_IEQ, rest, 0), sum);
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    if (!ir_has(inst, IR_CROSSES_LANES) || inst->op == IR_BALLOT || inst->bit_size == 32)
        return NULL;
    struct ir_inst *x = ir_src(inst, 0);
    if (inst->bit_size == 1) {
        struct ir_inst *number = ir_bool_to_int(b, 32, x);
        return ir_op_int(b, IR_INE, repeat_on(b, inst, number), 0);
    }
    if (ir_attributes_of(inst) == IR_ATTRIBUTES_REDUCTION)
        return reduce_in_loop(b, inst);
    if (inst->bit_size < 32)
        return ir_convert(b, IR_U2U, inst->bit_size,
                          repeat_on(b, inst, ir_convert(b, IR_U2U, 32, x)));
    struct ir_inst *low = repeat_on(b, inst, ir_op1(b, IR_LOW32, x));
    return ir_op2(b, IR_PACK64, low, repeat_on(b, inst, ir_op1(b, IR_HIGH32, x)));
}

bool pass_lower_subgroups(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, lower, NULL);
}
