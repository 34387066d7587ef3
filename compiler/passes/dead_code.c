/* Removes all that no effect depends on, ifs and loops included. A loop that has a break is taken
 * to end. */
#include "compiler/ir/clone.h"
#include "compiler/passes/rewrite.h"

struct liveness {
    struct arena *arena;
    bool *is_live; /* by id */
    uint32_t count;
    ARRAY(struct ir_inst *) pending;
};

static void keep(struct liveness *liveness, struct ir_inst *inst)
{
    if (inst && inst->block && !liveness->is_live[inst->id]) {
        liveness->is_live[inst->id] = true;
        liveness->count++;
        array_push(liveness->arena, &liveness->pending, inst);
    }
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

/* Backwards, so that phis go before their construct. */
static bool sweep(struct ir_block *block, const bool *is_live)
{
    bool progress = false;
    ir_foreach_inst_reverse (inst, block) {
        if (!is_live[inst->id]) {
            ir_remove(inst);
            progress = true;
            continue;
        }
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            progress |= sweep(ir_child(inst, i), is_live);
    }
    return progress;
}

/* A walk over a long function that lies among its dead instructions misses every host cache. */
static bool is_scattered(const struct ir_shader *shader, uint32_t size)
{
    enum { LONG = 4096 };
    return size >= LONG && shader->id_count > 2 * (size + shader->constant_count);
}

bool pass_dead_code(struct compilation *compilation)
{
    struct liveness liveness = {compilation->scratch, ir_table(compilation, bool)};
    struct ir_block *body = ir_entry_block(compilation->shader);
    ir_foreach_node (inst, body) {
        if (is_root(inst))
            keep(&liveness, inst);
    }
    while (liveness.pending.count)
        keep_needs(&liveness, array_pop(&liveness.pending));
    const bool progress = sweep(body, liveness.is_live);
    if (progress && is_scattered(compilation->shader, liveness.count))
        ir_compact(compilation->shader);
    return progress;
}
