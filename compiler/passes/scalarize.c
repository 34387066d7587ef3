/* Rewrites arithmetic by what is known of its divergence. The scalar unit works beside the
 * vector unit, whose 32-bit multiply takes four issue slots. So uniform terms and factors are
 * joined first, a divergent product with a simple constant becomes shifts, and a float uniform is
 * compared with a constant by its bits. Keeps the control flow. */
#include <math.h>

#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

static struct ir_inst *divergent_op(struct ir_builder *b, enum ir_op op, struct ir_inst *x,
                                    struct ir_inst *y)
{
    struct ir_inst *result = ir_op2(b, op, x, y);
    result->divergent = true;
    return result;
}

/* (v op s) op t becomes v op (s op t). A constant term stays outermost, where offsets want it. */
static struct ir_inst *join_uniform_parts(struct ir_builder *b, const struct ir_inst *inst)
{
    const enum ir_op op = inst->op == IR_SHL ? IR_IMUL : inst->op;
    const uint32_t side = inst->op != IR_SHL && ir_src(inst, 1)->divergent;
    const struct ir_inst *inner = ir_src(inst, side);
    struct ir_inst *outer_part = ir_src(inst, !side);
    if (inner->op != op || outer_part->divergent || !ir_has_one_use(inner) ||
        inner->block != inst->block || (op == IR_IADD && ir_is_const(outer_part)))
        return NULL;
    const uint32_t inner_side = ir_src(inner, 1)->divergent;
    struct ir_inst *inner_part = ir_src(inner, !inner_side);
    if (inner_part->divergent)
        return NULL;
    return divergent_op(b, op, ir_src(inner, inner_side),
                        ir_op2(b, inst->op, inner_part, outer_part));
}

static struct ir_inst *shifted(struct ir_builder *b, struct ir_inst *x, uint32_t count)
{
    return count ? divergent_op(b, IR_SHL, x, ir_u32(b, count)) : x;
}

/* Where the constant is the sum or the difference of two powers of two. */
static struct ir_inst *multiply_by_shifts(struct ir_builder *b, const struct ir_inst *inst)
{
    if (inst->op != IR_IMUL || !ir_is_const(ir_src(inst, 1)) || !ir_src(inst, 1)->bits)
        return NULL;
    const uint32_t factor = (uint32_t)ir_src(inst, 1)->bits, low = factor & -factor;
    const bool adds = is_power_of_two(factor - low);
    if (!adds && !is_power_of_two(factor + low))
        return NULL;
    struct ir_inst *high =
        shifted(b, ir_src(inst, 0), lowest_bit(adds ? factor - low : factor + low));
    return divergent_op(b, adds ? IR_IADD : IR_ISUB, high,
                        shifted(b, ir_src(inst, 0), lowest_bit(low)));
}

/* Only one pattern of bits equals a normal float. */
static struct ir_inst *compare_bits(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *x = ir_src(inst, 0), *y = ir_src(inst, 1);
    if (inst->divergent || (x->op != IR_LOAD && x->op != IR_EXTRACT) || !ir_is_const(y) ||
        !isnormal(f32_from_bits((uint32_t)y->bits)))
        return NULL;
    return ir_op2(b, inst->op == IR_FEQ ? IR_IEQ : IR_INE, x, y);
}

static bool is_equality(const struct ir_inst *inst)
{
    return inst->op == IR_FEQ || inst->op == IR_FNEQ;
}

static bool is_candidate(const struct ir_inst *inst)
{
    return (inst->op == IR_IMUL || inst->op == IR_IADD || inst->op == IR_SHL ||
            is_equality(inst)) &&
           ir_src(inst, 0)->bit_size == 32 && inst->uses;
}

static struct ir_inst *improve(struct ir_builder *b, const struct ir_inst *inst)
{
    if (is_equality(inst))
        return compare_bits(b, inst);
    if (!inst->divergent)
        return NULL;
    struct ir_inst *joined = join_uniform_parts(b, inst);
    return joined ? joined : multiply_by_shifts(b, inst);
}

bool pass_scalarize(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    bool is_analyzed = false, progress = false;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (!is_candidate(inst))
            continue;
        if (!is_analyzed)
            ir_find_divergence(shader);
        is_analyzed = true;
        struct ir_builder b = ir_builder_before(shader, inst);
        struct ir_inst *better = improve(&b, inst);
        if (better)
            ir_replace_unused_too(inst, better);
        progress |= better != NULL;
    }
    return progress;
}
