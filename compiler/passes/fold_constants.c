/* Evaluates operations on constants, and those whose result is already at hand. Keeps the control
 * flow. */
#include "compiler/passes/rewrite.h"

/* The vector that a `vec` only takes apart and puts together again. */
static struct ir_inst *same_vector(const struct ir_inst *vec)
{
    struct ir_inst *whole = NULL;
    for (uint32_t i = 0; i < vec->src_count; i++) {
        const struct ir_inst *part = ir_src(vec, i);
        if (part->op != IR_EXTRACT || part->index != i || (whole && ir_src(part, 0) != whole))
            return NULL;
        whole = ir_src(part, 0);
    }
    return whole && whole->components == vec->components ? whole : NULL;
}

static struct ir_inst *fold_load(struct ir_builder *b, const struct ir_inst *load)
{
    const struct ir_inst *offset = ir_src(load, 1);
    if (load->memory.space != IR_SPACE_CONSTANT || load->memory.bytes != 4 ||
        !ir_is_const(offset) || offset->bits % 4)
        return NULL;
    bool is_inside = offset->bits / 4 < b->shader->constant_data.count;
    return ir_u32(b, is_inside ? b->shader->constant_data.items[offset->bits / 4] : 0);
}

static struct ir_inst *fold(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    struct ir_inst *first = inst->src_count ? ir_src(inst, 0) : inst;
    if (ir_has(inst, IR_IS_ALU))
        return ir_fold(b, inst);
    if (inst->op == IR_EXTRACT && first->op == IR_VEC)
        return ir_src(first, inst->index);
    if (inst->op == IR_LOAD)
        return fold_load(b, inst);
    if (inst->op == IR_VEC)
        return same_vector(inst);
    if (ir_permutes(inst) && ir_is_const(first))
        return first;
    if (inst->op == IR_BALLOT && ir_is_value(first, false))
        return ir_int(b, 64, 0);
    return ir_is_discard(inst) && ir_is_value(first, false) ? ir_undef(b, 32) : NULL;
}

bool pass_fold_constants(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, fold, NULL);
}
