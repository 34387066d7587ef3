/* What a pass over the IR is written with. */
#ifndef COMPILER_PASSES_REWRITE_H
#define COMPILER_PASSES_REWRITE_H

#include "compiler/compilation.h"
#include "compiler/ir/builder.h"

/* Builds, before `inst`, what is to replace it. Returns that, or NULL to keep it, or `inst` itself
 * after changing it in place. What has no result is removed by returning undef. */
typedef struct ir_inst *ir_rewriter(struct ir_builder *b, struct ir_inst *inst, void *context);

/* Offers each instruction in order, and then those that replaced it. Returns the progress. */
bool ir_rewrite(struct ir_shader *shader, ir_rewriter *rewriter, void *context);

/* Replaces it, and removes the arithmetic that only it used, so that uses are counted right. */
void ir_replace_unused_too(struct ir_inst *old, struct ir_inst *value);

/* Whether it is that float operation, and inexact passes may change it. */
static inline bool ir_is_fast(const struct ir_inst *inst, enum ir_op op)
{
    return inst->op == op && inst->flags & IR_NSZ;
}

/* A zeroed entry for each id that exists now, until the pass ends. */
#define ir_table(compilation, type) \
    arena_array((compilation)->scratch, type, (compilation)->shader->id_count + 1)

/* The same for each variable, by its index. */
#define ir_variable_table(compilation, type) \
    arena_array((compilation)->scratch, type, (compilation)->shader->variables.count + 1)

#endif
