/* Looks along every way on from an instruction for one that might break a rule for waits or wait
 * states. Correct code has none, and then nothing need be remembered as it runs. */
#include "sim/check/shadow.h"

/* A search that goes on for longer takes the registers to be at risk. */
enum { SEARCH_OPS = 4096, SEARCH_BRANCHES = 64 };

/* A walk from an operation to the waits that cover it. */
struct search {
    struct operands held;
    enum queue queue;
    bool holds_result; /* which may not be read either */
    enum gfx_level gfx;
    uint32_t ops_left, count;
    struct path {
        const struct op *op;
        uint32_t newer; /* operations in the queue that will end after this one */
    } paths[SEARCH_BRANCHES];
};

static bool any_overlap(const struct operands *held, struct operands used)
{
    for (size_t i = 0; i < COUNT_OF(held->items); i++)
        for (size_t j = 0; is_register(held->items[i]) && j < COUNT_OF(used.items); j++)
            if (operands_overlap(held->items[i], used.items[j]))
                return true;
    return false;
}

static bool conflicts(const struct search *search, const struct inst *inst)
{
    if (search->holds_result && any_overlap(&search->held, operands_read(inst)))
        return true;
    return any_overlap(&search->held, operands_written(inst)) &&
           !(search->holds_result && results_keep_order(search->queue, queue_of(inst)));
}

static bool ends_later(const struct search *search, const struct inst *inst)
{
    return results_keep_order(search->queue, search->holds_result
                                                 ? queue_of(inst)
                                                 : late_read_queue_of(inst, search->gfx));
}

static bool covers(const struct search *search, const struct inst *inst, uint32_t newer)
{
    if (inst->opcode != OP_s_waitcnt)
        return inst->opcode == OP_s_endpgm;
    return count_for(waitcnt_unpack(inst->simm, search->gfx), counter_of(search->queue)) <= newer;
}

static bool add_path(struct search *search, struct path path)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->paths[i].op == path.op && search->paths[i].newer <= path.newer)
            return true;
    if (!path.op || search->count == SEARCH_BRANCHES)
        return false;
    search->paths[search->count++] = path;
    return true;
}

static bool path_is_safe(struct search *search, struct path path)
{
    for (; path.op->valid && !covers(search, &path.op->inst, path.newer); path.op++) {
        const struct inst *inst = &path.op->inst;
        if (conflicts(search, inst) || !search->ops_left-- ||
            (opcode_has(inst->opcode, OPCODE_ENDS_BLOCK) &&
             !add_path(search, (struct path){path.op->branch_target, path.newer})))
            return false;
        if (inst->opcode == OP_s_branch)
            break;
        path.newer += ends_later(search, inst);
    }
    return true;
}

static bool is_at_risk(const struct code *code, const struct op *op, struct operands held,
                       enum queue queue, bool holds_result)
{
    struct search search = {held, queue, holds_result, code->target.gfx, SEARCH_OPS, 1, {{op + 1}}};
    for (uint32_t i = 0; i < search.count; i++)
        if (!path_is_safe(&search, search.paths[i]))
            return true;
    return false;
}

bool result_is_at_risk(const struct code *code, const struct op *op)
{
    const enum queue queue = queue_of(&op->inst);
    return queue != QUEUE_NONE && is_register(op->inst.dst) &&
           is_at_risk(code, op, (struct operands){{op->inst.dst}}, queue, true);
}

bool sources_are_at_risk(const struct code *code, const struct op *op)
{
    const enum queue queue = late_read_queue_of(&op->inst, code->target.gfx);
    return queue != QUEUE_NONE && is_at_risk(code, op, operands_read_late(&op->inst), queue, false);
}

static enum hazard_outlook outlook_from(const struct target *target, const struct op *first,
                                        const struct op *from, uint32_t wait_states)
{
    const enum opcode opcode = from->inst.opcode;
    if (wait_states >= MAX_HAZARD_WAIT_STATES || opcode == OP_s_endpgm)
        return HAZARD_NEVER;

    const struct op *successors[] = {opcode == OP_s_branch ? NULL : from + 1, from->branch_target};
    enum hazard_outlook worst = opcode_has(opcode, OPCODE_ENDS_BLOCK) && !from->branch_target
                                    ? HAZARD_PAST_JUMP
                                    : HAZARD_NEVER;
    for (uint32_t i = 0; i < COUNT_OF(successors); i++) {
        const struct op *then = successors[i];
        if (!then || !then->valid)
            continue;
        if (hazard_wait_states(target, &first->inst, &then->inst) > wait_states)
            return HAZARD_AHEAD;
        enum hazard_outlook further =
            outlook_from(target, first, then, wait_states + wait_states_supplied(&then->inst));
        worst = MAX(worst, further);
    }
    return worst;
}

enum hazard_outlook hazard_outlook_of(const struct code *code, const struct op *op)
{
    return hazards_started(&code->target, &op->inst) ? outlook_from(&code->target, op, op, 0)
                                                     : HAZARD_NEVER;
}
