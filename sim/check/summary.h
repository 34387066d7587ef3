/* A static summary of an instruction or a run of them, so that most need little checking at run
 * time. */
#ifndef SIM_CHECK_SUMMARY_H
#define SIM_CHECK_SUMMARY_H

#include "sim/check/queue.h"
#include "sim/check/registers.h"
#include "sim/core/cfg.h"

/* The checkers that must see an instruction each time it runs. */
enum checker_bit {
    CHECKER_WAITS = 1 << 0,
    CHECKER_WAIT_STATES = 1 << 1,
    CHECKER_VALUES = 1 << 2, /* `reads` and `writes` do not tell all that it does with them */
    CHECKER_ALIGNMENT = 1 << 3,
    CHECKER_END = 1 << 4,
    CHECKER_RULE = 1 << 5,
    CHECKER_QUEUES = 1 << 6, /* it joins a queue, and risks nothing by that */
};

struct check_summary {
    /* These are for `length` instructions: this one and those that have been joined to it. If all
     * of `reads` are defined before the first, all of `writes` are after the last. */
    struct register_set reads, writes;
    uint32_t vgpr_end;
    uint8_t sgpr_end; /* with room after it for VCC and the like */
    uint8_t length;
    bool has_wait;                       /* one of them is s_waitcnt */
    uint8_t least_counts[COUNTER_KINDS]; /* that any of them waits for */

    uint8_t checkers;     /* enum checker_bit */
    uint8_t hazard_reach; /* enum cfg_result: whether a hazard follows in too few wait states */
    /* Whether something may touch its destination, or overwrite what it reads late, before a wait
     * has covered it. */
    bool result_at_risk, sources_at_risk;
    bool concerns_vccz;
    bool looks_at_values;  /* to follow undefined ones, so the ops before it must have run */
    bool may_be_overtaken; /* by an access on the other of the scalar and vector paths */
    /* Whether VCC or the like is used from here on. It is looked for only when it matters. */
    bool knows_special_sgprs : 1, uses_special_sgprs : 1;
    uint8_t rule;                   /* see rule_at_risk */
    uint8_t queue, late_read_queue; /* enum queue */
    uint8_t counts[COUNTER_KINDS];  /* the most operations that can be in flight after it */
};

/* False if none of its instructions reads or writes any of the registers. */
static inline bool may_touch(const struct check_summary *summary, const struct register_set *set)
{
    return summary->checkers & CHECKER_VALUES || sets_meet(&summary->reads, set) ||
           sets_meet(&summary->writes, set);
}

struct check_summary check_summarise(const struct code *code, const struct op *op);

/* Adds the summary of the next instruction, unless either has checkers. */
void check_summary_join(struct check_summary *summary, const struct check_summary *rest);
/* Undoes the joins from the first op that reads one of the registers, or all if that is this one or
 * `registers` is NULL. */
void check_summary_cut(struct check_summary *summary, const struct op *op,
                       const struct register_set *registers);

#endif
