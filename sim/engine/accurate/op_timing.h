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

/* A SIMD issues to each of these at most once in a turn. */
enum unit { UNIT_NONE, UNIT_VALU, UNIT_SCALAR, UNIT_LDS, UNIT_VMEM, UNIT_EXPORT, UNITS };

/* A run is timed as a block. It has the instructions for one ALU that follow each other in a line
 * of code. Any other instruction is a run of its own. */
struct run {
    uint16_t busy;       /* cycles for which it keeps its unit from the SIMD's other waves */
    uint16_t cycles;     /* for which it keeps its own wave, if it does not jump */
    uint16_t salu_delay; /* until the SALU has its results; 0 if that is no issue */
    uint8_t unit;        /* enum unit */
    uint8_t length;
    uint8_t conditions_set; /* by its last step: enum condition */
    bool is_plain;          /* its ops are valid, and leave no old values */
    bool is_private;        /* what it does depends on no time, and shows to no other wave */
};

struct vector_timing {
    uint8_t least_cycles; /* in L1 */
    uint8_t send_cycles;
    bool is_image, is_sample, is_flat;
    bool is_counted; /* by vmcnt */
};

/* What the profile has yet to collect of one instruction, besides its issues. */
struct op_costs {
    uint64_t jump_cycles, stalls[STALL_COUNT];
    uint64_t l1_misses, l2_misses, lds_conflict_cycles;
};

/* Its first cache line has all that timing needs. */
struct step {
    _Alignas(CACHE_LINE_BYTES) uint64_t fetch_line; /* the line that holds its last byte */
    uint64_t first_vgprs; /* a bit for each that a wave needs as it executes from here */
    uint64_t runs;        /* that have started here in this launch */
    struct run run;       /* from here on */
    uint16_t cycles;      /* its own part of run.cycles */
    uint8_t action;       /* enum action */
    uint8_t fetch_set;    /* in the instruction cache */
    uint8_t landing_penalty;
    uint8_t conditions_tested; /* enum condition */
    /* A bit for each enum counter_kind that must first be at or below its entry of `counts`. */
    uint8_t waits, counts[COUNTER_KINDS];
    uint8_t first_recent; /* the place in group.recent that its next access has */
    uint8_t stretch;      /* how many ops from here on execute together */

    _Alignas(CACHE_LINE_BYTES) const struct op *op;
    struct check_summary summary; /* for the stretch, or a start of it */
    struct step *target;          /* of its last jump within the code */
    struct vector_timing vector;
    bool has_valu; /* in the stretch */
    bool opens_window, is_late;
    struct op_costs *costs;
    int64_t entries; /* how many more times it has issued than the step before */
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

/* Whether an op of the code may read what a register held before an earlier one wrote it. */
bool steps_show_old_values(const struct code *code);

static inline struct step *step_at(const struct op *op)
{
    const struct code *code = op->code;
    struct step *step = code->steps ? &code->steps->items[op - code->ops] : NULL;

    return step && step->op ? step : step_prepare(op);
}

#endif
