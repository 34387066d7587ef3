/* What one lane of a wave did: each instruction, with the values that it read and left there. */
#ifndef TOOLS_DIFF_LANE_TRACE_H
#define TOOLS_DIFF_LANE_TRACE_H

#include "isa/effects.h"
#include "isa/source.h"
#include "sim/core/wave.h"
#include "util/text.h"

enum { MAX_VALUE_WORDS = 4, MAX_STEP_READS = 10, MAX_TRACE_STEPS = 100000 };

#define NO_STEP UINT32_MAX

enum value_kind {
    VALUE_NONE,
    VALUE_BITS, /* of no known type */
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_HALF,
    VALUE_HALVES, /* two in each word */
    VALUE_MASK,   /* its one word is the lane's own bit; the whole pair follows */
};

/* What an instruction wrote, stored or exported. */
struct value {
    uint8_t kind, count;
    bool is_address; /* or a part of one, or of a descriptor, as its use has shown */
    uint32_t words[MAX_VALUE_WORDS];
};

struct instruction {
    struct inst inst;
    struct effects effects;
    const char *text;
    uint64_t pc;
    uint32_t line;             /* in the program's own file; 0 if unknown */
    struct source_line origin; /* in whichever file, such as an included one */
};

/* One dword of a register, or the lane's bit of a mask. */
struct read {
    uint32_t word;
    uint32_t producer; /* the step that wrote it, or NO_STEP */
};

struct step {
    const struct instruction *instruction;
    struct value value;
    struct read reads[MAX_STEP_READS], exec; /* a store's or an export's data comes first */
    uint8_t read_count;
    uint16_t address_reads; /* a bit for each that is of a pointer or a descriptor */
    bool is_idle;           /* a vector instruction that EXEC kept this lane out of */
    bool is_constant;       /* it depends on no input */
    uint32_t partner;       /* the same step in the reference, or NO_STEP */
};

/* One wave. A pixel has one for each primitive that was shaded there. */
struct lane_trace {
    uint32_t lane;
    ARRAY(struct step) steps;
    bool is_cut; /* at MAX_TRACE_STEPS */

    const struct lane_trace *reference; /* or NULL */
    uint32_t parting;                   /* see trace_compare */
    bool is_rounding;                   /* the outputs differ, but only by that */
    bool has_own_addresses;             /* for the caller to set: the reference's lie elsewhere */

    struct trace_recording *recording;
};

struct lane_trace *lane_trace_create(struct arena *arena, uint32_t lane);

/* From an observer's hooks. `program` has the source lines, and may be NULL. */
void trace_begin_step(struct arena *arena, struct lane_trace *trace, const struct wave *wave,
                      const struct op *op, const struct program *program);
void trace_end_step(struct lane_trace *trace, const struct wave *wave, const struct op *op);

/* Whether the lane shades that pixel, and is no helper. */
bool lane_shades_pixel(const struct wave *wave, uint32_t lane, uint32_t x, uint32_t y);

static inline bool inst_is_output(const struct inst *inst)
{
    return inst->opcode == OP_exp || opcode_has(inst->opcode, OPCODE_STORE);
}

/* What the instruction has just left in the lane, or what an output sends out. */
struct value value_read(const struct wave *wave, const struct inst *inst, uint32_t lane);
bool values_equal(const struct value *a, const struct value *b);

/* Appends the value as numbers. */
void value_print(const struct value *value, struct text *text);

#endif
