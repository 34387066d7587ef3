/* Two passes that regroup sums of products, where every operation is nsz. Both keep the control
 * flow, and leave what they make unused to dead-code.
 *
 * reassociate-matrices turns (A * B) * v into A * (B * v), which takes 32 multiplications for 4 x 4
 * matrices, not 80. The reader has taken them apart, so it works on one row of the result at a
 * time:
 *
 *     sum over j of (sum over k of a[k] * b[k][j]) * v[j]
 *     sum over k of a[k] * (sum over j of b[k][j] * v[j])
 *
 * number-values then shares the new inner sums among the rows. An element of A * B must have no
 * other use, so the work never grows.
 *
 * chain-sums starts a dot product from what it is added to, so that every step is a multiply-add.
 */
#include "compiler/ir/range.h"
#include "compiler/passes/dot.h"
#include "compiler/passes/rewrite.h"

/* Where the operands are: which factor of the outer terms is an inner sum, and which factor of the
 * inner terms is a[k]. */
struct sides {
    uint32_t outer, inner;
};

/* A product from outside the block might be outside a loop, and so cheaper than it looks. */
static bool match_inner_dots(const struct ir_inst *root, const struct dot *outer,
                             struct sides sides, struct dot *inner)
{
    for (uint32_t j = 0; j < outer->count; j++) {
        const struct ir_inst *element = outer->factors[j][sides.outer];
        if (element->block != root->block || !ir_has_one_use(element) ||
            !dot_match(element, &inner[j]) || inner[j].count != inner[0].count ||
            inner[j].count > outer->count)
            return false;
        for (uint32_t k = 0; k < inner[j].count; k++)
            if (inner[j].factors[k][sides.inner] != inner[0].factors[k][sides.inner])
                return false;
    }
    return true;
}

static struct ir_inst *build_swapped(struct ir_builder *b, const struct dot *outer,
                                     struct sides sides, const struct dot *inner)
{
    struct ir_inst *result = NULL;
    for (uint32_t k = inner->count; k--;) {
        struct ir_inst *sum = NULL;
        for (uint32_t j = outer->count; j--;)
            sum = dot_accumulate(b, sum, inner[j].factors[k][!sides.inner],
                                 outer->factors[j][!sides.outer]);
        result = dot_accumulate(b, result, inner->factors[k][sides.inner], sum);
    }
    return result;
}

/* In (A * B) * C the sums of one row share their factors from A * B, so none of them matches. */
static struct ir_inst *reassociate(struct ir_builder *b, const struct ir_inst *inst)
{
    struct dot outer;
    if (!inst->uses || !dot_match(inst, &outer) || dot_is_partial(inst))
        return NULL;
    struct dot inner[MAX_TERMS] = {0};
    for (uint32_t i = 0; i < 4; i++) {
        struct sides sides = {i / 2, i % 2};
        /* Unless another row uses B, there is nothing to share. */
        if (match_inner_dots(inst, &outer, sides, inner) &&
            !ir_has_one_use(inner->factors[0][!sides.inner]))
            return build_swapped(b, &outer, sides, inner);
    }
    return NULL;
}

static bool has_constant_factor(struct ir_inst *const *term)
{
    return ir_is_const(term[0]) || ir_is_const(term[1]);
}

/* A large constant stays outside, for it may be there to round. An instruction has room for one. */
static bool can_start_from(const struct ir_inst *start, const struct dot *dot)
{
    if (ir_is_const(start))
        return !ir_may_round_by_adding(start) && !has_constant_factor(dot->factors[dot->count - 1]);
    return start->op != IR_FMUL || !ir_has_one_use(start);
}

static struct ir_inst *chain_sum(struct ir_builder *b, const struct ir_inst *inst)
{
    if ((!ir_is_fast(inst, IR_FADD) && !ir_is_fast(inst, IR_FSUB)) || inst->bit_size != 32)
        return NULL;
    for (uint32_t side = 2; side-- > (inst->op == IR_FSUB);) {
        struct ir_inst *term = ir_src(inst, side), *sum = ir_src(inst, !side);
        struct dot dot;
        if (term->block != inst->block || !ir_has_one_use(term) || !dot_match(term, &dot) ||
            !can_start_from(sum, &dot))
            continue;
        for (uint32_t i = dot.count; i--;)
            sum =
                ir_op2(b, inst->op, sum, ir_op2(b, IR_FMUL, dot.factors[i][0], dot.factors[i][1]));
        return sum;
    }
    return NULL;
}

/* Unlike ir_rewrite, it does not offer what was built, which could be regrouped for ever. */
static bool regroup_each(struct ir_shader *shader,
                         struct ir_inst *(*regroup)(struct ir_builder *, const struct ir_inst *))
{
    bool progress = false;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (inst->op != IR_FADD && inst->op != IR_FSUB)
            continue;
        struct ir_builder b = ir_builder_before(shader, inst);
        struct ir_inst *regrouped = regroup(&b, inst);
        if (regrouped)
            ir_replace(inst, regrouped);
        progress |= regrouped != NULL;
    }
    return progress;
}

bool pass_reassociate_matrices(struct compilation *compilation)
{
    return regroup_each(compilation->shader, reassociate);
}

bool pass_chain_sums(struct compilation *compilation)
{
    return regroup_each(compilation->shader, chain_sum);
}
