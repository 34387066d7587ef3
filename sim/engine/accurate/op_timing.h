/* What the timing model can tell about an instruction before it runs. */
#ifndef SIM_ENGINE_ACCURATE_OP_TIMING_H
#define SIM_ENGINE_ACCURATE_OP_TIMING_H

#include "sim/check/summary.h"
#include "sim/timing/statistics.h"

/* A SIMD gets a turn to issue this often. */
enum { ISSUE_CYCLES = SIMDS_PER_CU };

/* The next thing that a wave does. */
enum action {
    ACTION_UNKNOWN, /* of a step that has not been prepared */
    ACTION_VALU,
    ACTION_SALU,
    ACTION_BRANCH,
    ACTION_PAUSE, /* s_nop, s_waitcnt or s_sleep */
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

enum condition { CONDITION_SCC = 1 << 0, CONDITION_VCC = 1 << 1, CONDITION_EXEC = 1 << 2 };

/* ALU instructions issue in runs, which end with the ALU or with the line of code. Any other
 * instruction is a run of its own. */
struct run {
    uint8_t length;
    uint16_t busy;       /* cycles for which it keeps its unit from the SIMD's other waves */
    uint16_t cycles;     /* for which it keeps its own wave, if it does not jump */
    uint16_t salu_delay; /* from its start until the SALU has its results; 0 if that is no issue */
    bool is_private;     /* what it does depends on no time, and shows to no other wave */
};

/* What the profile has yet to collect of one instruction, besides its issues. */
struct op_costs {
    uint64_t jump_cycles, stalls[STALL_COUNT];
    uint64_t l1_misses, l2_misses, lds_conflict_cycles;
};

struct step {
    _Alignas(CACHE_LINE_BYTES) const struct op *op;
    struct op_costs *costs;
    uint64_t fetch_line; /* the line that holds its last byte */
    int64_t entries;     /* how many more times it has issued than the step before */
    struct run run;      /* from here on */
    uint16_t cycles;     /* its own part of run.cycles */
    uint8_t action;      /* enum action */
    uint8_t landing_penalty;
    uint8_t conditions_set, conditions_tested; /* enum condition */
    /* A bit for each enum counter_kind that must first be at or below its entry of `counts`. */
    uint8_t waits, counts[COUNTER_KINDS];
    bool opens_window, is_late;
    uint8_t stretch;      /* how many ops from here on execute together: its run, or several */
    uint64_t first_vgprs; /* a bit for each that a wave needs as it executes from here */
    struct check_summary summary; /* for the stretch */
};

/* One for each op of the code, prepared when a wave first comes to it, and kept as long as it. */
struct steps {
    struct step *items;
    uint32_t first, end; /* all that are prepared lie between */
    struct op_costs *costs;
    struct profile *profile; /* NULL until it is first collected */
};

struct step *step_prepare(const struct op *op);

/* For the JIT: gives each op the length of the stretch that waves start there, or 0. */
void steps_list_stretches(const struct code *code, uint8_t *lengths);

static inline struct step *step_at(const struct op *op)
{
    const struct code *code = op->code;
    struct step *step = code->steps ? &code->steps->items[op - code->ops] : NULL;

    return step && step->op ? step : step_prepare(op);
}

#endif
