/* Run-time unrolling. A short counted loop that loads on each trip waits for memory on each trip.
 * It gets a loop in front that does several trips at once while so many are left, so that their
 * loads are in flight together. The loop itself does the rest. */
#include "compiler/ir/clone.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

enum { TRIPS_AT_ONCE = 4, MAX_COST = 24, MAX_STEP = 1 << 24 };

/* loop { if (counter >= limit) break; ...; counter += step } */
struct counted_loop {
    struct ir_inst *loop, *test, *counter, *limit;
    uint32_t step;
};

static bool match_count(struct ir_inst *loop, struct counted_loop *counted)
{
    struct ir_inst *test = ir_skip_phis(loop->loop.body->first);
    if (loop->loop.breaks.count != 1 || (test->op != IR_UGE && test->op != IR_IGE) ||
        ir_src(test, 0)->bit_size != 32)
        return false;
    const struct ir_inst *exit = test->next;
    struct ir_inst *counter = ir_src(test, 0), *limit = ir_src(test, 1);
    if (exit->op != IR_IF || ir_src(exit, 0) != test || !ir_has_one_use(test) ||
        exit->arms[0]->first != loop->loop.breaks.items[0] || exit->arms[1]->first ||
        counter->block != test->block || limit->block == test->block)
        return false;
    const struct ir_inst *next = ir_src(counter, 1);
    if (next->op != IR_IADD || ir_src(next, 0) != counter || !ir_is_const(ir_src(next, 1)))
        return false;
    *counted = (struct counted_loop){loop, test, counter, limit, (uint32_t)ir_src(next, 1)->bits};
    /* A uniform counter would be divergent in what is left, and its loads no longer scalar. */
    return counted->step < MAX_STEP && counter->divergent >= limit->divergent;
}

/* Loads cannot pass the effects of earlier trips, so the body must have none. */
static bool is_worth_unrolling(const struct ir_inst *first)
{
    uint32_t cost = 0;
    bool loads = false;
    for (const struct ir_inst *inst = first; inst && cost <= MAX_COST; inst = inst->next) {
        if (ir_child_count(inst) || ir_has(inst, IR_HAS_EFFECT) || inst->op == IR_PHI)
            return false;
        loads |= inst->op == IR_LOAD;
        cost += ir_cost(inst);
    }
    return loads && cost <= MAX_COST;
}

static struct ir_inst *has_few_trips_left(struct ir_builder *b, const struct counted_loop *counted)
{
    struct ir_inst *counter = counted->counter->copy;
    struct ir_inst *left = ir_op2(b, IR_ISUB, counted->limit, counter);
    struct ir_inst *is_over = ir_op2(b, counted->test->op, counter, counted->limit);
    return ir_op2(b, IR_OR, is_over,
                  ir_op_int(b, IR_ULT, left, (TRIPS_AT_ONCE - 1) * counted->step + 1));
}

static void unroll(struct compilation *compilation, const struct counted_loop *counted)
{
    struct ir_block *body = counted->loop->loop.body;
    struct ir_builder b = ir_builder_before(compilation->shader, counted->loop);
    struct ir_inst *front = ir_begin_loop(&b);
    ARRAY(struct ir_inst *) carried = {0};

    ir_foreach_phi (phi, body->first) {
        phi->copy = ir_carry(&b, front, ir_src(phi, 0));
        array_push(compilation->scratch, &carried, phi->copy);
    }
    ir_break_if(&b, has_few_trips_left(&b, counted));
    for (uint32_t trip = 0; trip < TRIPS_AT_ONCE; trip++) {
        ir_clone_from(&b, counted->test->next->next, body->last);
        ir_copy_next_trip(compilation->scratch, body);
    }
    struct ir_inst **twin = carried.items;
    ir_foreach_phi (phi, body->first) {
        struct ir_inst *after = ir_phi_after(compilation->shader, front, phi->bit_size);
        ir_set_src(*twin, 1, phi->copy);
        ir_set_src(after, 0, *twin++);
        ir_set_src(phi, 0, after);
    }
    ir_forget_copies(body);
}

bool pass_unroll_partly(struct compilation *compilation)
{
    ARRAY(struct ir_inst *) loops = {0};
    bool progress = false;

    ir_foreach_node (inst, ir_entry_block(compilation->shader))
        if (inst->op == IR_LOOP && inst->loop.breaks.count)
            array_push(compilation->scratch, &loops, inst);
    if (loops.count)
        ir_find_divergence(compilation->shader);
    array_foreach (loop, &loops) {
        struct counted_loop counted;
        if (!match_count(*loop, &counted) || !is_worth_unrolling(counted.test->next->next))
            continue;
        unroll(compilation, &counted);
        progress = true;
    }
    return progress;
}
