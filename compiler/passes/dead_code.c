/* Removes all that no effect depends on, ifs and loops included. A loop that has a break is taken
 * to end. */
#include "compiler/ir/clone.h"
#include "compiler/passes/rewrite.h"

enum state { UNSEEN, PASSED, LIVE };

struct liveness {
    struct arena *arena;
    uint8_t *states; /* by id */
    uint32_t size, count;
    ARRAY(struct ir_inst *) pending; /* found to be live after the walk had passed them */
};

static void keep(struct liveness *liveness, struct ir_inst *inst)
{
    if (!inst || !inst->block || liveness->states[inst->id] == LIVE)
        return;
    if (liveness->states[inst->id] == PASSED)
        array_push(liveness->arena, &liveness->pending, inst);
    liveness->states[inst->id] = LIVE;
    liveness->count++;
}

static void keep_needs(struct liveness *liveness, const struct ir_inst *inst)
{
    keep(liveness, inst->block->parent);
    for (uint32_t i = 0; i < inst->src_count; i++)
        keep(liveness, ir_src(inst, i));
    if (inst->op == IR_PHI)
        keep(liveness, inst->construct);
    for (uint32_t i = 0; inst->op == IR_LOOP && i < inst->loop.breaks.count; i++)
        keep(liveness, inst->loop.breaks.items[i]);
}

static bool is_root(const struct ir_inst *inst)
{
    if (inst->op == IR_LOOP)
        return !inst->loop.breaks.count;
    if (inst->op == IR_LOAD || inst->op == IR_LOAD_DEREF)
        return inst->memory.access & IR_ACCESS_VOLATILE;
    return ir_has(inst, IR_HAS_EFFECT) && inst->op != IR_BREAK;
}

/* Backwards, which meets most users before their sources and reads memory in order. */
static void mark(struct liveness *liveness, const struct ir_block *block)
{
    ir_foreach_inst_reverse (inst, block) {
        for (uint32_t i = ir_child_count(inst); i--;)
            mark(liveness, ir_child(inst, i));
        if (is_root(inst))
            keep(liveness, inst);
        if (liveness->states[inst->id] == LIVE)
            keep_needs(liveness, inst);
        else
            liveness->states[inst->id] = PASSED;
        while (liveness->pending.count)
            keep_needs(liveness, array_pop(&liveness->pending));
        liveness->size++;
    }
}

/* Backwards, so that phis go before their construct. */
static void sweep(struct ir_block *block, const uint8_t *states)
{
    ir_foreach_inst_reverse (inst, block) {
        if (states[inst->id] != LIVE) {
            ir_remove(inst);
            continue;
        }
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            sweep(ir_child(inst, i), states);
    }
}

/* A walk over a long function that lies among its dead instructions misses every host cache. */
static bool is_scattered(const struct ir_shader *shader, uint32_t size)
{
    enum { LONG = 4096 };
    return size >= LONG && 2 * shader->id_count > 3 * (size + shader->constant_count);
}

bool pass_dead_code(struct compilation *compilation)
{
    struct liveness liveness = {compilation->scratch, ir_table(compilation, uint8_t)};
    struct ir_block *body = ir_entry_block(compilation->shader);
    mark(&liveness, body);
    if (liveness.count == liveness.size)
        return false;
    sweep(body, liveness.states);
    if (is_scattered(compilation->shader, liveness.count))
        ir_compact(compilation->shader);
    return true;
}
