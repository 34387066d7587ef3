/* The history of one lane: each instruction of its wave with the value that it left there, in both
 * versions, and the place where the two part. */
#ifndef VIEWER_MODEL_HISTORY_H
#define VIEWER_MODEL_HISTORY_H

#include "isa/effects.h"
#include "isa/inst.h"
#include "viewer/model/worker.h"

enum { MAX_VALUE_WORDS = 4, MAX_TRACE_STEPS = 100000 };

#define NO_STEP UINT32_MAX

enum value_kind {
    VALUE_NONE,
    VALUE_BITS, /* of no known type */
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_HALF,
    VALUE_HALVES, /* two in each word */
    VALUE_MASK,   /* the first word is the lane's own bit, and the second counts the set ones */
};

/* What an instruction wrote, stored or exported. */
struct value {
    uint8_t kind, count;
    uint32_t words[MAX_VALUE_WORDS];
};

struct instruction {
    struct inst inst;
    struct effects effects;
    const char *text;
    uint64_t pc;
    uint32_t line; /* 0 if unknown */
};

struct step {
    const struct instruction *instruction;
    struct value value;
    bool is_idle;     /* a vector instruction that EXEC kept this lane out of */
    uint32_t partner; /* the same step in the reference, or NO_STEP */
};

/* One wave. A pixel has one for each primitive that was shaded there. */
struct trace {
    const char *shader_name;
    uint32_t shader;
    uint32_t lane;
    ARRAY(struct step) steps;
    bool is_cut;                      /* at MAX_TRACE_STEPS */
    const char *source_path, *source; /* or NULL */

    const struct trace *reference; /* or NULL */
    uint32_t parting;              /* see trace_compare */
};

struct history {
    struct answer answer;
    ARRAY(struct trace *) traces; /* of the actual version, in order */
    uint32_t trace, step;         /* the most telling place */
    const char *fault;            /* that ended the run, or NULL */
};

worker_service history_serve;

/* Pairs each step with the reference's, and sets `parting` to the first step whose differing value
 * reaches an export or a store. It is NO_STEP if all of those agree. */
void trace_compare(struct trace *trace, const struct trace *reference);

/* False for a step with no partner. */
bool step_differs(const struct trace *trace, const struct step *step);

static inline bool inst_is_output(const struct inst *inst)
{
    return inst->opcode == OP_exp || opcode_has(inst->opcode, OPCODE_STORE);
}

/* What the instruction has just left in the lane. */
struct value value_read(const struct wave *wave, const struct inst *inst, uint32_t lane);
bool values_equal(const struct value *a, const struct value *b);

/* Appends the value as numbers. */
void value_print(const struct value *value, struct text *text);

#endif
