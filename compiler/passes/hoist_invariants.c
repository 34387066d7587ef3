/* Moves invariant computations out of loops. Each value that is hoisted holds a register all
 * through the loop, so only the costliest few are. Inner loops go first. */
#include "compiler/passes/cost.h"
#include "compiler/passes/rewrite.h"

enum { VALUES_PER_LOOP = 6, LOAD_COST = 4 };

struct candidate {
    struct ir_inst *inst;
    uint32_t cost;
};

struct hoister {
    struct arena *arena;
    /* By id: 0 if it varies in the loop at hand, or else 1 + the cost of all that it needs. */
    uint32_t *costs;
    const struct ir_inst **homes; /* by id: the latest loop that it was found in */
    struct ir_inst *loop;
    ARRAY(struct ir_inst *) invariants;
};

static bool is_inside(const struct hoister *h, const struct ir_inst *value)
{
    return h->homes[value->id] == h->loop;
}

static uint32_t invariant_cost(const struct hoister *h, const struct ir_inst *inst)
{
    if (!ir_can_speculate(inst))
        return 0;
    uint32_t cost = 1 + (inst->op == IR_LOAD ? LOAD_COST : ir_cost(inst));
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct ir_inst *src = ir_src(inst, i);
        if (is_inside(h, src) && !h->costs[src->id])
            return 0;
        if (is_inside(h, src))
            cost += h->costs[src->id] - 1;
    }
    return MIN(cost, UINT16_MAX);
}

/* Only what runs on every trip is looked at. */
static void find_invariants(struct hoister *h)
{
    h->invariants.count = 0;
    ir_foreach_inst (inst, h->loop->loop.body) {
        h->homes[inst->id] = h->loop;
        h->costs[inst->id] = invariant_cost(h, inst);
        if (h->costs[inst->id])
            array_push(h->arena, &h->invariants, inst);
    }
}

static bool is_needed_in_loop(const struct hoister *h, const struct ir_inst *inst)
{
    ir_foreach_use (use, inst) {
        const struct ir_inst *user = use->user;
        bool is_modifier = user->op == IR_FNEG || user->op == IR_FABS;
        if (!is_inside(h, user) || !h->costs[user->id] ||
            (is_modifier && is_needed_in_loop(h, user)))
            return true;
    }
    return false;
}

/* A modifier, or a product that will be part of a mad, costs nothing where it is. */
static uint32_t saving(const struct hoister *h, const struct ir_inst *inst)
{
    if (!is_inside(h, inst) || inst->op == IR_FNEG || inst->op == IR_FABS || inst->op == IR_VEC ||
        !is_needed_in_loop(h, inst))
        return 0;
    enum ir_op user = inst->uses->user->op;
    bool fuses =
        inst->op == IR_FMUL && ir_has_one_use(inst) && (user == IR_FADD || user == IR_FSUB);
    return h->costs[inst->id] - 1 - fuses;
}

/* Its sources are earlier in the list, so one walk backwards marks them all. */
static void hoist(struct hoister *h, struct ir_inst *root)
{
    h->homes[root->id] = NULL;
    for (uint32_t i = h->invariants.count; i-- > 0;) {
        const struct ir_inst *inst = h->invariants.items[i];
        for (uint32_t j = 0; j < inst->src_count && !is_inside(h, inst); j++)
            h->homes[ir_src(inst, j)->id] = NULL;
    }
}

static bool hoist_from_loop(struct hoister *h, struct ir_inst *loop)
{
    h->loop = loop;
    find_invariants(h);
    uint32_t hoisted = 0;
    for (; hoisted < VALUES_PER_LOOP; hoisted++) {
        struct candidate best = {0};
        array_foreach (inst, &h->invariants) {
            uint32_t cost = saving(h, *inst);
            if (cost > best.cost)
                best = (struct candidate){*inst, cost};
        }
        if (!best.inst)
            break;
        hoist(h, best.inst);
    }
    array_foreach (inst, &h->invariants) {
        if (!is_inside(h, *inst))
            ir_move(loop->block, loop, *inst);
    }
    return hoisted;
}

static bool hoist_block(struct hoister *h, struct ir_block *block)
{
    bool progress = false;
    ir_foreach_inst (inst, block) {
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            progress |= hoist_block(h, ir_child(inst, i));
        if (inst->op == IR_LOOP && !ir_ends_in_break(inst->loop.body))
            progress |= hoist_from_loop(h, inst);
    }
    return progress;
}

bool pass_hoist_invariants(struct compilation *compilation)
{
    struct hoister hoister = {compilation->scratch, ir_table(compilation, uint32_t),
                              ir_table(compilation, const struct ir_inst *)};
    return hoist_block(&hoister, ir_entry_block(compilation->shader));
}
