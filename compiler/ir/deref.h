/* Chains of derefs: where they start, and what they point to. */
#ifndef COMPILER_IR_DEREF_H
#define COMPILER_IR_DEREF_H

#include "compiler/ir/builder.h"

#define IR_OUT_OF_RANGE UINT32_MAX

/* NULL if the chain starts at a cast or steps its pointer. The next two need a variable. */
struct ir_variable *ir_deref_variable(const struct ir_inst *deref);

/* How many scalars of its variable come before it, or IR_OUT_OF_RANGE. False if an index varies. */
bool ir_deref_position(const struct ir_inst *deref, uint32_t *position);

/* One of the places that a deref with varying indices may point to. */
struct ir_choice {
    struct ir_inst *deref;
    struct ir_inst *condition; /* NULL if nothing varies */
};

struct ir_choices {
    struct ir_choice *items;
    uint32_t count;
};

/* How many there are, which is at most the scalars of the variable. */
uint32_t ir_deref_choice_count(const struct ir_inst *deref);

/* Builds a chain with constant indices for each of them. */
struct ir_choices ir_deref_choices(struct arena *arena, struct ir_builder *b,
                                   struct ir_inst *deref);

/* Drops each cast of a pointer whose variable has become known. */
bool ir_remove_casts(struct ir_shader *shader);

#endif
