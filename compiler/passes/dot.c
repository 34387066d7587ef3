/* Dot products, as the reader has taken them apart. */
#include "compiler/passes/dot.h"

#include "compiler/passes/rewrite.h"

static bool add_term(struct dot *dot, const struct ir_inst *product)
{
    if (dot->count == MAX_TERMS || !ir_is_fast(product, IR_FMUL) || !ir_has_one_use(product))
        return false;
    for (uint32_t i = 0; i < 2; i++)
        dot->factors[dot->count][i] = ir_src(product, i);
    dot->count++;
    return true;
}

bool dot_match(const struct ir_inst *sum, struct dot *dot)
{
    dot->count = 0;
    while (ir_is_fast(sum, IR_FADD)) {
        uint32_t side = ir_src(sum, 0)->op != IR_FMUL;
        if ((dot->count && !ir_has_one_use(sum)) || ir_src(sum, side)->block != sum->block ||
            !add_term(dot, ir_src(sum, side)) || ir_src(sum, !side)->block != sum->block)
            return false;
        sum = ir_src(sum, !side);
    }
    return dot->count && add_term(dot, sum);
}

bool dot_is_partial(const struct ir_inst *sum)
{
    const struct ir_inst *user = sum->uses->user;
    return ir_has_one_use(sum) && user->op == IR_FADD && ir_src(user, 0)->op == IR_FMUL;
}

struct ir_inst *dot_accumulate(struct ir_builder *b, struct ir_inst *sum, struct ir_inst *x,
                               struct ir_inst *y)
{
    struct ir_inst *product = ir_op2(b, IR_FMUL, x, y);
    return sum ? ir_op2(b, IR_FADD, product, sum) : product;
}
