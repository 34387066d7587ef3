#include "sim/core/cfg.h"

enum { MAX_BRANCH_TARGETS = 64, MAX_LIVENESS_VISITS = 64 };

struct path {
    const struct op *op;
    uint32_t distance;
};

struct search {
    cfg_visitor *visit;
    const void *context;
    uint32_t visits_left, count;
    bool is_incomplete;
    struct path *worklist; /* the branch targets reached; those searched stay, to cut loops */
};

static const struct op *if_valid(const struct op *op)
{
    return op && op->valid ? op : NULL;
}

struct cfg_edges cfg_successors(const struct op *op)
{
    const uint32_t flow = inst_flow(&op->inst);
    struct cfg_edges edges = {.next = flow & FLOW_NEXT ? if_valid(op + 1) : NULL,
                              .branch = flow & FLOW_BRANCH ? if_valid(op->branch_target) : NULL};

    edges.has_unknown_exit = flow & FLOW_INDIRECT || (flow & FLOW_NEXT && !edges.next) ||
                             (flow & FLOW_BRANCH && !edges.branch);
    return edges;
}

static void enqueue(struct search *search, struct path path)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->worklist[i].op == path.op && search->worklist[i].distance <= path.distance)
            return;
    if (search->count < MAX_BRANCH_TARGETS)
        search->worklist[search->count++] = path;
    else
        search->is_incomplete = true;
}

/* Queues the branch, and returns the op that control falls through to, or NULL. */
static const struct op *leave(struct search *search, struct path path)
{
    const struct cfg_edges edges = cfg_successors(path.op);

    search->is_incomplete |= edges.has_unknown_exit;
    if (edges.branch)
        enqueue(search, (struct path){edges.branch, path.distance});
    return edges.next;
}

static bool path_matches(struct search *search, struct path path)
{
    for (; path.op && search->visits_left; path.op = leave(search, path)) {
        const enum cfg_step step = search->visit(search->context, path.op, &path.distance);
        search->visits_left--;
        if (step != CFG_CONTINUE)
            return step == CFG_MATCH;
    }
    search->is_incomplete |= path.op != NULL;
    return false;
}

enum cfg_result cfg_search(const struct op *from, uint32_t limit, cfg_visitor *visit,
                           const void *context)
{
    struct path worklist[MAX_BRANCH_TARGETS];
    struct search search = {visit, context, limit, .worklist = worklist};
    bool found = path_matches(&search, (struct path){leave(&search, (struct path){from})});

    for (uint32_t i = 0; i < search.count && !found; i++)
        found = path_matches(&search, worklist[i]);
    return found ? CFG_REACHABLE : search.is_incomplete ? CFG_UNKNOWN : CFG_UNREACHABLE;
}

struct liveness {
    const struct target *target;
    struct operand registers;
};

static bool kills(const struct register_list *writes, struct operand registers)
{
    foreach_register (written, writes)
        if (written->kind == OPERAND_SGPR && registers.kind == OPERAND_SGPR &&
            written->value <= registers.value &&
            registers.value + registers.dwords <= written->value + written->dwords)
            return true;
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a cfg_visitor */
static enum cfg_step find_use(const void *context, const struct op *op, uint32_t *distance)
{
    const struct liveness *liveness = context;
    const struct effects effects = inst_effects(liveness->target, &op->inst);

    (void)distance;
    if (effects.is_indexed || effects.changes_mode ||
        registers_overlap(&effects.reads, liveness->registers) ||
        registers_overlap(&effects.may_read, liveness->registers))
        return CFG_MATCH;
    return kills(&effects.writes, liveness->registers) ? CFG_PRUNE : CFG_CONTINUE;
}

bool cfg_is_live_after(const struct target *target, const struct op *op, struct operand registers)
{
    const struct liveness liveness = {target, registers};
    return cfg_search(op, MAX_LIVENESS_VISITS, find_use, &liveness) != CFG_UNREACHABLE;
}
