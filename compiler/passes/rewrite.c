/* The walk that most passes over the IR are written as. */
#include "compiler/passes/rewrite.h"

static void remove_with_sources(struct ir_inst *inst, uint32_t depth)
{
    struct ir_inst *srcs[IR_MAX_ALU_SRCS] = {0};
    const uint32_t count = depth && ir_has(inst, IR_IS_ALU) ? inst->src_count : 0;
    for (uint32_t i = 0; i < count; i++)
        srcs[i] = ir_src(inst, i);
    ir_remove(inst);
    for (uint32_t i = 0; i < count; i++)
        if (srcs[i]->block && !srcs[i]->uses && ir_has(srcs[i], IR_IS_ALU))
            remove_with_sources(srcs[i], depth - 1);
}

void ir_replace_unused_too(struct ir_inst *old, struct ir_inst *value)
{
    enum { MAX_DEPTH = 8 }; /* dead-code takes the rest */
    ir_replace_uses(old, value);
    remove_with_sources(old, MAX_DEPTH);
}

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
