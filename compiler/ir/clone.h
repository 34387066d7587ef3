/* Copies of IR. While a pass copies, inst->copy says what stands for an instruction; the pass may
 * set it beforehand to substitute a value, and clears it with ir_forget_copies(). */
#ifndef COMPILER_IR_CLONE_H
#define COMPILER_IR_CLONE_H

#include "compiler/ir/builder.h"

static inline struct ir_inst *ir_copy_of(struct ir_inst *value)
{
    return value->copy ? value->copy : value;
}

/* One instruction that holds no blocks and is no phi or break, with the given sources. */
struct ir_inst *ir_clone_with(struct ir_builder *b, const struct ir_inst *inst,
                              struct ir_inst *const *srcs);

/* Copies `first` to `last` of one block, but for parameters. A break out of that range stays one
 * of the same loop, so the builder must then be in it. */
void ir_clone_from(struct ir_builder *b, struct ir_inst *first, const struct ir_inst *last);

/* Lets each phi of a loop's header stand for what the last copy of the body gives it. */
void ir_copy_next_trip(struct arena *arena, const struct ir_block *body);

void ir_forget_copies(const struct ir_block *block);

/* Makes the entry point anew, so that its instructions lie in order in memory and have dense ids.
 */
void ir_compact(struct ir_shader *shader);

#endif
