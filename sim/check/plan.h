/* What can be told about an instruction from the code alone, so that most need little checking. */
#ifndef SIM_CHECK_PLAN_H
#define SIM_CHECK_PLAN_H

#include "sim/check/queue.h"
#include "sim/check/registers.h"
#include "sim/core/code.h"

/* The checks that an instruction cannot be spared. */
enum duty {
    DUTY_WAITS = 1 << 0,
    DUTY_WAIT_STATES = 1 << 1,
    DUTY_VALUES = 1 << 2, /* `reads` and `writes` do not tell all that it does with them */
    DUTY_ATOMIC = 1 << 3,
    DUTY_END = 1 << 4,
};

/* Whether some way on from an instruction meets a hazard in too few wait states. */
enum hazard_outlook { HAZARD_NEVER, HAZARD_PAST_JUMP, HAZARD_AHEAD };

struct check_plan {
    /* These are for `length` instructions: this one and those that have been joined to it. If all
     * of `reads` are defined before the first, all of `writes` are after the last. */
    struct register_set reads, writes;
    uint32_t vgpr_end;
    uint8_t length;

    uint8_t duties;         /* enum duty */
    uint8_t hazard_outlook; /* enum hazard_outlook */
    /* Whether something may touch its destination, or overwrite what it reads late, before a wait
     * has covered it. */
    bool result_at_risk, sources_at_risk;
    bool concerns_vccz;
    uint8_t queue, late_read_queue; /* enum queue */
    uint8_t counts[COUNTER_KINDS];  /* the most operations that can be in flight after it */
};

struct check_plan check_plan_for(const struct code *code, const struct op *op);

/* Adds the plan of the next instruction, which is for the same ALU, unless either has duties. */
void check_plan_join(struct check_plan *plan, const struct check_plan *rest);
/* Leaves the plan to its own op again. */
void check_plan_split(struct check_plan *plan, const struct op *op, enum gfx_level gfx);

#endif
