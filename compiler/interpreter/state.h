/* What the parts of the IR interpreter share. */
#ifndef COMPILER_INTERPRETER_STATE_H
#define COMPILER_INTERPRETER_STATE_H

#include "compiler/interpreter/interpreter.h"
#include "compiler/interpreter/lanes.h"
#include "util/random.h"

/* Until variables are laid out, each of their scalars takes this many bytes. */
enum { CELL_BYTES = 8 };

/* One scalar in every lane, zero-extended. A vector is a run of rows. */
struct row {
    uint64_t lanes[WAVE_LANES];
};

/* An `if`, loop or call that is under way. */
struct frame {
    const struct ir_inst *inst;
    const struct ir_block *block;
    uint64_t waiting;  /* for the else arm */
    uint64_t finished; /* for the end of the construct */
};

struct wave_state {
    struct ir_interpreter *interpreter;
    struct ir_wave *wave;
    uint32_t index;
    struct row *rows;
    uint8_t *private_memory; /* see interpreter_private */

    ARRAY(struct frame) frames;
    const struct ir_inst *next; /* NULL at the end of a block */
    uint64_t active, terminated;
    uint64_t steps;
    bool at_barrier;
};

struct ir_interpreter {
    struct arena *arena;
    const struct ir_shader *shader;
    uint32_t *first_row; /* by id */
    bool *is_fixed;      /* by id: a pointer that never changes, and is set once */
    uint32_t row_count;
    bool needs_helpers;

    uint64_t *cell_offsets; /* by variable */
    uint64_t private_bytes, shared_bytes;
    uint8_t *shared_memory;
    ARRAY(const struct ir_variable *) outputs;
    uint64_t output_targets;
    ARRAY(struct wave_state *) waves;
    uint32_t wave_count; /* of the group that is under way */
    struct random turns;
    ARRAY(struct row) incoming; /* for phis */

    const struct ir_environment *environment;
    struct error *error;
};

static inline struct row *interpreter_row(const struct wave_state *w, const struct ir_inst *value)
{
    return &w->rows[w->interpreter->first_row[value->id]];
}

static inline const uint64_t *interpreter_source(const struct wave_state *w,
                                                 const struct ir_inst *inst, uint32_t index)
{
    return interpreter_row(w, ir_src(inst, index))->lanes;
}

/* Each cell is a row. Once variables are laid out, one lane's bytes follow another's. */
static inline uint8_t *interpreter_private(const struct wave_state *w, uint64_t offset,
                                           uint32_t lane)
{
    if (w->interpreter->shader->laid_out)
        return w->private_memory + lane * w->interpreter->private_bytes + offset;
    return w->private_memory + (offset / CELL_BYTES * WAVE_LANES + lane) * CELL_BYTES;
}

/* Makes the state for one more wave. The environment must be set. */
void interpreter_add_wave(struct ir_interpreter *interpreter);

/* The lanes for what has no effect. In a fragment shader that is all of each active quad, so that
 * a derivative in divergent control flow does not depend on where a pass puts its sources. */
uint64_t interpreter_pure_lanes(const struct wave_state *w);

/* Names the line, wave and lane. Returns false. */
bool interpreter_fault(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                       const char *what);

void interpret_alu(struct wave_state *w, const struct ir_inst *inst);
void interpret_across_lanes(struct wave_state *w, const struct ir_inst *inst);
void interpret_deref(struct wave_state *w, const struct ir_inst *inst);

/* Under a perturbation: ALU results, a float reduction's total, and what is undefined. The last
 * has equal bytes, which are zero without a seed. */
void perturb_alu(const struct ir_perturbation *perturbation, const struct ir_inst *inst,
                 const struct ir_operation *operation, const uint64_t *const srcs[3],
                 uint64_t lanes, uint64_t *results);
uint64_t perturb_total(const struct ir_perturbation *perturbation, uint32_t bit_size,
                       uint64_t total);
uint64_t perturb_undefined(const struct ir_perturbation *perturbation);

/* Those that return bool may fault. */
bool interpret_memory(struct wave_state *w, const struct ir_inst *inst);
void interpret_descriptor(struct wave_state *w, const struct ir_inst *inst);
bool interpret_image(struct wave_state *w, const struct ir_inst *inst);
bool interpret_input_deref(struct wave_state *w, const struct ir_inst *inst);
void interpret_attribute(struct wave_state *w, const struct ir_inst *inst);
void interpret_export(struct wave_state *w, const struct ir_inst *inst);

/* Exports the output variables, if there still are any. */
void interpret_outputs(struct wave_state *w);

/* Dword `index` after a byte offset in the resource table. */
uint32_t interpreter_table_dword(const struct wave_state *w, uint32_t offset, uint32_t index);

#endif
