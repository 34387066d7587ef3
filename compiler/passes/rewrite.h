/* What the passes over the IR share. */
#ifndef COMPILER_PASSES_REWRITE_H
#define COMPILER_PASSES_REWRITE_H

#include "compiler/compilation.h"
#include "compiler/ir/builder.h"

/* Builds, before `inst`, what is to replace it. Returns that, or NULL to keep it, or `inst` itself
 * after changing it in place. What has no result is removed by returning undef. */
typedef struct ir_inst *ir_rewriter(struct ir_builder *b, struct ir_inst *inst, void *context);

/* Offers each instruction in order, and then those that replaced it. Returns true if any changed.
 */
bool ir_rewrite(struct ir_shader *shader, ir_rewriter *rewriter, void *context);

/* A zeroed entry for each id that exists now, until the pass ends. */
#define ir_table(compilation, type) \
    arena_array((compilation)->scratch, type, (compilation)->shader->id_count + 1)

/* Roughly how many machine instructions it will be, not counting the blocks that it holds. */
uint32_t ir_cost(const struct ir_inst *inst);

/* A load of constant data that cannot fault, and so may run where the shader did not ask for it. */
bool ir_is_safe_load(const struct ir_inst *inst);

/* The constant that an ALU operation gives, or NULL unless all its sources are constants. */
struct ir_inst *ir_fold(struct ir_builder *b, const struct ir_inst *inst);

/* Sets `divergent` on everything. */
void ir_find_divergence(struct ir_shader *shader);

/* Drops each cast of a pointer whose variable has become known. */
bool ir_remove_casts(struct ir_shader *shader);

/* NULL if the chain starts at a cast or steps its pointer. */
struct ir_variable *ir_deref_variable(const struct ir_inst *deref);

/* How many scalars of its variable come before a deref; false if an index varies. It is UINT32_MAX
 * if an index is out of range. */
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

struct ir_choices ir_deref_choices(struct arena *arena, struct ir_builder *b,
                                   struct ir_inst *deref);

/* Leaves a loop if the condition holds, and ends it. Returns `value` as it is after the loop. */
struct ir_inst *ir_end_loop_with(struct ir_builder *b, struct ir_inst *loop,
                                 struct ir_inst *condition, struct ir_inst *value);

/* A phi first in the loop that starts as `initial`. Its second source is still to be set. */
struct ir_inst *ir_carry(struct ir_builder *b, struct ir_inst *loop, struct ir_inst *initial);

#endif
