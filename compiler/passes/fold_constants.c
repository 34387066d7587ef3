/* Evaluates operations on constants, and those whose result is already at hand. */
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

struct ir_inst *ir_fold(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *srcs[3];
    for (uint32_t i = 0; i < inst->src_count; i++) {
        srcs[i] = ir_src(inst, i);
        if (!ir_is_const(srcs[i]))
            return NULL;
    }
    return ir_build(b, inst->op, inst->bit_size, inst->src_count, srcs);
}

static struct ir_inst *fold(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    struct ir_inst *first = inst->src_count ? ir_src(inst, 0) : inst;
    switch (inst->op) {
    case IR_EXTRACT:
        return first->op == IR_VEC ? ir_src(first, inst->index) : NULL;
    case IR_VEC:
        return same_vector(inst);
    case IR_READ_FIRST:
    case IR_READ_LANE:
    case IR_SHUFFLE:
    case IR_QUAD_SWIZZLE:
        return ir_is_const(first) ? first : NULL;
    case IR_BALLOT:
        return ir_is_value(first, false) ? ir_int(b, 64, 0) : NULL;
    case IR_DEMOTE:
    case IR_TERMINATE:
        return ir_is_value(first, false) ? ir_undef(b, 32) : NULL;
    default:
        return ir_has(inst, IR_IS_ALU) ? ir_fold(b, inst) : NULL;
    }
}

bool pass_fold_constants(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, fold, NULL);
}
