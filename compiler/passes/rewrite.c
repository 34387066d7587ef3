/* The walk that most passes over the IR are written as. */
#include "compiler/passes/rewrite.h"

bool ir_rewrite(struct ir_shader *shader, ir_rewriter *rewriter, void *context)
{
    bool progress = false;
    for (struct ir_inst *inst = ir_entry_block(shader)->first, *next; inst; inst = next) {
        struct ir_builder b = ir_builder_before(shader, inst);
        struct ir_inst *before = inst->prev;
        next = ir_next_in_tree(inst);
        struct ir_inst *replacement = rewriter(&b, inst, context);
        progress |= replacement != NULL;
        if (!replacement || replacement == inst)
            continue;
        if (inst->prev != before)
            next = before ? before->next : inst->block->first;
        ir_replace(inst, replacement);
    }
    return progress;
}
