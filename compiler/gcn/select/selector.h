/* What the parts of instruction selection share.
 *
 * A value is in SGPRs if the scalar unit can compute it from values in SGPRs, or if it is uniform
 * and reading it back moves enough work to that unit. Otherwise it is in VGPRs. A boolean is a lane
 * mask in an SGPR pair, whose bits mean nothing for inactive lanes. Operands go where they fall:
 * legalize-operands sees to the encodings. */
#ifndef COMPILER_GCN_SELECT_SELECTOR_H
#define COMPILER_GCN_SELECT_SELECTOR_H

#include "compiler/gcn/mir.h"
#include "compiler/ir/ir.h"

enum { MAX_INLINE_PUSH_DWORDS = 64 };

/* Those of a reduction: a lane's running total, another's, and the total of the lanes before it. */
enum whole_wave_vgpr { VGPR_TOTAL, VGPR_FETCHED, VGPR_BEFORE, WHOLE_WAVE_VGPRS };

/* What the survey finds out about an IR instruction. */
struct value_facts {
    bool vector;       /* expected to need the vector unit */
    bool reads_back;   /* computed on the vector unit, but uniform and wanted in an SGPR */
    bool arm_falls[2]; /* if: some lane may reach the end of that arm */
    bool breaks;       /* if: holds a break of the loop around it */
    bool kills;        /* if, loop, discard: turns lanes off for good */
};

struct inline_descriptor {
    uint32_t table_offset;
    struct operand sgprs;
    bool is_urgent; /* it has first claim on the user SGPRs */
};

/* Where the wave finds what it was launched with. */
struct inputs {
    struct operand system[IR_SYSTEM_COUNT];
    struct operand push_pointer, table_pointer, constant_descriptor;
    struct operand push_constants[MAX_INLINE_PUSH_DWORDS];
    ARRAY(struct inline_descriptor) descriptors;
};

/* Code that runs under one mask: the shader, a divergent loop, or an arm of a divergent `if`. */
struct region {
    struct mir_block *end; /* where the wave goes when no lane is left */
    bool end_reads_exec;
};

struct selector {
    struct compilation *compilation;
    const struct ir_shader *shader;
    struct mir *mir;
    struct mir_builder b; /* its block is NULL where the wave cannot be */

    struct value_facts *facts; /* by id, like the next two */
    struct operand *values;    /* unset for constants and vec, which are made where they are used */
    struct operand *lane_bools; /* a boolean phi's value as 0 or 1 in a VGPR */
    struct inputs inputs;

    bool needs_helpers, kills_in_loops;
    struct operand running_mask; /* with kills_in_loops: the lanes that were not turned off */
    struct operand whole_wave[WHOLE_WAVE_VGPRS]; /* safe to write in inactive lanes */

    struct region region;
    struct open_loop *loop;
    uint32_t depth, loop_depth;
    struct mir_block *all_dead; /* ends a wave whose pixels have all been discarded */
    ARRAY(struct inst) exports; /* held back until the end */

    /* SCC still holds the condition while this reader of it is the last instruction. */
    const struct ir_inst *scc_condition;
    const struct mir_inst *scc_reader;
};

/* survey.c: fills in facts, needs_helpers and kills_in_loops. */
void select_survey(struct selector *s);
bool select_needs_helpers(const struct selector *s, const struct ir_inst *inst);

/* inputs.c: lays out the user data, and emits the prologue. */
void select_inputs(struct selector *s);

/* The input SGPRs that hold what a load would give, or NO_OPERAND. */
struct operand select_preloaded(const struct selector *s, const struct ir_inst *load);

/* select.c */
struct operand select_value(struct selector *s, const struct ir_inst *value);
struct operand select_component(struct selector *s, const struct ir_inst *value, uint32_t index);

/* Consecutive, aligned registers of the bank that hold these dwords. */
struct operand select_gather(struct selector *s, enum bank bank, const struct operand *dwords,
                             uint32_t count);
struct operand select_tuple(struct selector *s, enum bank bank, const struct ir_inst *value);

/* A uniform value as SGPRs or a constant. */
struct operand select_scalar(struct selector *s, const struct ir_inst *value);
void select_inst(struct selector *s, const struct ir_inst *inst);

static inline struct operand select_src(struct selector *s, const struct ir_inst *inst,
                                        uint32_t index)
{
    return select_value(s, ir_src(inst, index));
}

/* control.c */
void select_begin(struct selector *s);
void select_block(struct selector *s, const struct ir_block *block);
void select_discard(struct selector *s, const struct ir_inst *inst);
void select_end(struct selector *s);

/* alu.c */
bool select_has_scalar_form(const struct selector *s, const struct ir_inst *inst);
struct operand select_alu(struct selector *s, const struct ir_inst *inst);
enum opcode select_vector_opcode(const struct selector *s, enum ir_op op);
struct operand select_add64(struct selector *s, struct operand x, struct operand y, bool subtract);
bool select_cannot_wrap(const struct selector *s, const struct ir_inst *add);

/* Puts a uniform boolean in SCC, or its opposite; returns the value of SCC that means true. */
bool select_scc(struct selector *s, const struct ir_inst *condition);

/* float.c. The last two return NULL where they do not apply. */
struct operand select_sign_change(struct selector *s, enum ir_op op, struct operand value);
struct mir_inst *select_multiply_add(struct selector *s, const struct ir_inst *sum);
struct mir_inst *select_half_arithmetic(struct selector *s, const struct ir_inst *wide);

/* memory.c */
bool select_is_scalar_load(const struct ir_inst *inst);
struct operand select_memory(struct selector *s, const struct ir_inst *inst);
struct operand select_image(struct selector *s, const struct ir_inst *inst);

/* A V# for the shader's constant data, which follows the code. */
struct operand select_constant_descriptor(struct selector *s);

/* barrier.c */
void select_barrier(struct selector *s, const struct ir_inst *inst);

/* subgroup.c */
struct operand select_subgroup(struct selector *s, const struct ir_inst *inst);

/* stage.c */
struct operand select_interpolation(struct selector *s, const struct ir_inst *inst);
void select_export(struct selector *s, const struct ir_inst *inst);

/* Emits the exports, or a null export, and ends the program. */
void select_epilogue(struct selector *s);

#endif
