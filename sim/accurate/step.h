/* What the timing model can tell about an instruction before it runs. */
#ifndef SIM_ACCURATE_STEP_H
#define SIM_ACCURATE_STEP_H

#include "sim/accurate/late.h"
#include "sim/accurate/statistics.h"

/* A SIMD gets a turn to issue this often. */
enum { ISSUE_CYCLES = SIMDS_PER_CU };

/* The next thing that a wave does. */
enum action {
    ACTION_UNKNOWN, /* of a step that has not been prepared */
    ACTION_VALU,
    ACTION_SALU,
    ACTION_BRANCH,
    ACTION_INTERNAL,
    ACTION_LDS,
    /* Those from here on reach beyond the CU, and so must happen in order of time. */
    ACTION_GDS,
    ACTION_SCALAR_MEMORY,
    ACTION_VECTOR_MEMORY,
    ACTION_EXPORT,
    ACTION_FETCH, /* no instruction: a miss in the instruction cache */
    ACTION_LEAVE, /* no instruction: the wave gives up its slot */
    FIRST_SHARED_ACTION = ACTION_GDS,
};

enum counter_kind { COUNTER_VM, COUNTER_LGKM, COUNTER_EXP, COUNTER_KINDS };

enum condition { CONDITION_SCC = 1 << 0, CONDITION_VCC = 1 << 1, CONDITION_EXEC = 1 << 2 };

struct step {
    const struct op *op;
    struct op_profile *profile;
    uint64_t fetch_line;   /* the line that holds its last byte */
    uint16_t cycles;       /* for which it keeps its unit from the SIMD's other waves */
    uint8_t action;        /* enum action */
    uint8_t fetch_penalty; /* cycles that only its own wave loses, if it does not jump */
    uint8_t landing_penalty;
    uint8_t conditions_set, conditions_tested; /* enum condition */
    /* A bit for each enum counter_kind that must first be at or below its entry of `counts`. */
    uint8_t waits, counts[COUNTER_KINDS];
    bool continues; /* the next step follows without arbitration: same ALU, same line */
    bool delays_salu;
    bool opens_window;
    struct register_set touched; /* not a load's destination */
};

/* Prepares steps[index] and those that it continues into. */
void steps_prepare(struct step *steps, uint32_t index, const struct code *code,
                   struct profile *profile);

#endif
