/* Removes decided branches, unreachable code, loops that run once and trivial phis. It leaves each
 * conditional break in the form `if c { ...; break }`, with nothing in the other arm. */
#include "compiler/passes/rewrite.h"

struct simplifier {
    struct ir_shader *shader;
    bool progress;
};

static bool is_visible_at(const struct ir_inst *value, const struct ir_inst *construct)
{
    return !value->block || ir_block_contains(value->block, construct->block);
}

/* The one value that a phi can have, if it is also visible there. Undef may be anything. */
static struct ir_inst *only_source(struct ir_shader *shader, const struct ir_inst *phi)
{
    struct ir_inst *only = NULL;
    for (uint32_t i = 0; i < phi->src_count; i++) {
        struct ir_inst *src = ir_src(phi, i);
        if (src == phi || src == only || src->op == IR_UNDEF)
            continue;
        if (only)
            return NULL;
        only = src;
    }
    if (!only)
        return ir_undefined(shader, phi->bit_size);
    return is_visible_at(only, phi->construct) ? only : NULL;
}

/* A phi of true and false after an `if` is its condition. */
static void simplify_phi(struct simplifier *s, struct ir_inst *phi)
{
    struct ir_inst *construct = phi->construct, *value = only_source(s->shader, phi);
    if (!value && construct->op == IR_IF && phi->bit_size == 1 && ir_is_const(ir_src(phi, 0)) &&
        ir_is_const(ir_src(phi, 1))) {
        struct ir_builder b = ir_builder_before(s->shader, construct);
        value = ir_src(construct, 0);
        if (!ir_src(phi, 0)->bits)
            value = ir_op1(&b, IR_NOT, value);
    }
    if (value) {
        ir_replace(phi, value);
        s->progress = true;
    }
}

static void swap_arms(struct simplifier *s, struct ir_inst *branch)
{
    struct ir_builder b = ir_builder_before(s->shader, branch);
    struct ir_inst *condition = ir_src(branch, 0);
    ir_set_src(branch, 0,
               condition->op == IR_NOT ? ir_src(condition, 0) : ir_op1(&b, IR_NOT, condition));
    struct ir_block *first = branch->arms[0];
    branch->arms[0] = branch->arms[1];
    branch->arms[1] = first;
    ir_foreach_phi (phi, branch->next) {
        struct ir_inst *src = ir_src(phi, 0);
        ir_set_src(phi, 0, ir_src(phi, 1));
        ir_set_src(phi, 1, src);
    }
    s->progress = true;
}

/* Puts a child's contents after its construct, whose phis all take source `index`. */
static void unwrap(struct simplifier *s, struct ir_inst *construct, struct ir_block *child,
                   uint32_t index)
{
    ir_foreach_phi (phi, construct->next)
        ir_replace(phi, ir_src(phi, index));
    ir_splice(construct->block, construct->next, child);
    s->progress = true;
}

/* Each of these three returns the instruction to look at next. */
static struct ir_inst *remove_construct(struct ir_inst *construct)
{
    struct ir_inst *next = construct->next;
    ir_remove(construct);
    return next;
}

static void simplify_block(struct simplifier *s, struct ir_block *block);

static struct ir_inst *simplify_if(struct simplifier *s, struct ir_inst *branch)
{
    struct ir_inst *condition = ir_src(branch, 0);
    if (!condition->block) {
        uint32_t taken = !condition->bits;
        unwrap(s, branch, branch->arms[taken], taken);
        return remove_construct(branch);
    }
    struct ir_block **arms = branch->arms;
    simplify_block(s, arms[0]);
    if (!ir_ends_in_break(arms[0])) {
        simplify_block(s, arms[1]);
        if (ir_ends_in_break(arms[1]) || (!arms[0]->first && arms[1]->first) ||
            (condition->op == IR_NOT && arms[1]->first))
            swap_arms(s, branch);
    }
    if (ir_ends_in_break(arms[0]) &&
        (arms[1]->first || (branch->next && branch->next->op == IR_PHI)))
        unwrap(s, branch, arms[1], 1);
    return branch->next;
}

static struct ir_inst *simplify_loop(struct simplifier *s, struct ir_inst *loop)
{
    struct ir_block *body = loop->loop.body;
    simplify_block(s, body);
    if (!ir_ends_in_break(body))
        return loop->next;
    ir_foreach_phi (phi, body->first) {
        ir_replace(phi, ir_src(phi, 0));
        s->progress = true;
    }
    if (loop->loop.breaks.count > 1)
        return loop->next;
    ir_foreach_phi (phi, loop->next)
        ir_replace(phi, ir_src(phi, 0));
    ir_remove(body->last);
    unwrap(s, loop, body, 0);
    return remove_construct(loop);
}

static void remove_after(struct simplifier *s, const struct ir_inst *end)
{
    while (end->next) {
        struct ir_inst *last = end->block->last;
        if (last->bit_size)
            ir_replace_uses(last, ir_undefined(s->shader, last->bit_size));
        ir_remove(last);
        s->progress = true;
    }
}

static void simplify_block(struct simplifier *s, struct ir_block *block)
{
    for (struct ir_inst *inst = block->first, *next; inst; inst = next) {
        next = inst->next;
        if (inst->op == IR_PHI) {
            simplify_phi(s, inst);
        } else if (inst->op == IR_IF) {
            next = simplify_if(s, inst);
        } else if (inst->op == IR_LOOP) {
            next = simplify_loop(s, inst);
        } else if (inst->op == IR_BREAK) {
            remove_after(s, inst);
            next = NULL;
        }
    }
}

bool pass_simplify_control_flow(struct compilation *compilation)
{
    struct simplifier simplifier = {compilation->shader};
    simplify_block(&simplifier, ir_entry_block(compilation->shader));
    return simplifier.progress;
}
