/* Searches the control-flow graph for an instruction that might break a rule for waits or wait
 * states. Correct code has none, and then nothing need be tracked as it runs. */
#include "sim/check/shadow.h"
#include "sim/core/cfg.h"

enum { MAX_VISITS = 4096 };

/* An operation in flight. A path's distance counts those in its queue that complete after it. */
struct in_flight {
    const struct target *target;
    struct register_list held;
    enum queue queue;
    const struct inst *loader; /* if it holds its result, which may not be read either */
};

static bool conflicts(const struct in_flight *operation, const struct inst *inst)
{
    const struct effects effects = inst_effects(operation->target, inst);
    const bool may_overwrite = operation->loader &&
                               results_keep_order(operation->queue, queue_of(inst)) &&
                               takes_same_path(operation->loader, inst);

    foreach_register (held, &operation->held)
        if ((operation->loader && registers_overlap(&effects.reads, *held)) ||
            (!may_overwrite && registers_overlap(&effects.writes, *held)))
            return true;
    return false;
}

static enum cfg_step find_conflict(const void *context, const struct op *op, uint32_t *newer)
{
    const struct in_flight *operation = context;
    const struct inst *inst = &op->inst;

    if (inst->opcode == OP_s_waitcnt) {
        const struct waitcnt counts = waitcnt_unpack(inst->simm, operation->target->gfx);
        return count_for(counts, counter_of(operation->queue)) <= *newer ? CFG_PRUNE : CFG_CONTINUE;
    }
    const enum queue queue =
        operation->loader ? queue_of(inst) : late_read_queue_of(operation->target, inst);
    *newer += results_keep_order(operation->queue, queue);
    return conflicts(operation, inst) ? CFG_MATCH : CFG_CONTINUE;
}

static bool is_at_risk(const struct op *op, struct in_flight operation)
{
    return operation.queue != QUEUE_NONE &&
           cfg_search(op, MAX_VISITS, find_conflict, &operation) != CFG_UNREACHABLE;
}

bool result_is_at_risk(const struct target *target, const struct op *op)
{
    return operand_is_register(op->inst.dst) &&
           is_at_risk(
               op, (struct in_flight){target, {1, {op->inst.dst}}, queue_of(&op->inst), &op->inst});
}

bool sources_are_at_risk(const struct target *target, const struct op *op)
{
    return is_at_risk(op, (struct in_flight){target, registers_read_late(&op->inst),
                                             late_read_queue_of(target, &op->inst), NULL});
}

/* `context` is the access that is in flight. */
/* NOLINTNEXTLINE(readability-non-const-parameter): a cfg_visitor */
static enum cfg_step find_other_path(const void *context, const struct op *op, uint32_t *distance)
{
    const struct inst *first = context, *inst = &op->inst;
    const enum queue queue = queue_of(first);
    const uint32_t writes = OPCODE_STORE | OPCODE_ATOMIC;

    (void)distance;
    if (inst->opcode == OP_s_waitcnt)
        return count_for(waitcnt_unpack(inst->simm, op->code->target.gfx), counter_of(queue))
                   ? CFG_CONTINUE
                   : CFG_PRUNE;
    return queue_of(inst) == (queue == QUEUE_VMEM ? QUEUE_UNORDERED : QUEUE_VMEM) &&
                   (opcode_has(first->opcode, writes) || opcode_has(inst->opcode, writes))
               ? CFG_MATCH
               : CFG_CONTINUE;
}

/* Nothing is held against a scalar store that passes a vector load. */
bool may_be_overtaken(const struct op *op)
{
    const enum queue queue = queue_of(&op->inst);

    return (queue == QUEUE_UNORDERED ||
            (queue == QUEUE_VMEM && opcode_has(op->inst.opcode, OPCODE_STORE | OPCODE_ATOMIC))) &&
           cfg_search(op, MAX_VISITS, find_other_path, &op->inst) != CFG_UNREACHABLE;
}

struct hazard_source {
    const struct target *target;
    const struct inst *inst;
};

static enum cfg_step find_hazard(const void *context, const struct op *op, uint32_t *wait_states)
{
    const struct hazard_source *source = context;

    if (hazard_wait_states(source->target, source->inst, &op->inst) > *wait_states)
        return CFG_MATCH;
    if (hazard_is_cancelled(source->inst, &op->inst))
        return CFG_PRUNE;
    *wait_states += wait_states_supplied(source->target, &op->inst);
    return *wait_states < MAX_HAZARD_WAIT_STATES ? CFG_CONTINUE : CFG_PRUNE;
}

enum cfg_result hazard_reach_of(const struct target *target, const struct op *op)
{
    const struct hazard_source source = {target, &op->inst};
    return hazards_started(target, &op->inst) ? cfg_search(op, MAX_VISITS, find_hazard, &source)
                                              : CFG_UNREACHABLE;
}
