/* Copies of IR, for inlining and unrolling. */
#include "compiler/ir/clone.h"

static struct ir_inst *clone_shell(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *copy = ir_inst_create(b->shader, inst->op, inst->bit_size, inst->src_count);
    copy->components = inst->components;
    copy->flags = inst->flags;
    copy->line = inst->line;
    if (!ir_child_count(inst))
        memcpy(copy->words, inst->words, sizeof copy->words);
    ir_insert(b->block, b->before, copy);
    return copy;
}

struct ir_inst *ir_clone_with(struct ir_builder *b, const struct ir_inst *inst,
                              struct ir_inst *const *srcs)
{
    struct ir_inst *copy = clone_shell(b, inst);
    for (uint32_t i = 0; i < inst->src_count; i++)
        ir_set_src(copy, i, srcs[i]);
    return copy;
}

static void clone_break(struct ir_builder *b, struct ir_inst *inst)
{
    struct ir_inst *copy = inst->copy = ir_break(b);
    copy->line = inst->line;
    if (copy->construct != inst->construct)
        return;
    ir_foreach_phi (phi, inst->construct->next)
        ir_set_src(phi, copy->break_index, ir_copy_of(ir_src(phi, inst->break_index)));
}

static void clone_children(struct ir_builder *b, const struct ir_inst *inst)
{
    for (uint32_t i = 0; i < ir_child_count(inst); i++) {
        const struct ir_block *child = ir_child(inst, i);
        struct ir_builder inside = {b->shader, ir_child(inst->copy, i)};
        ir_clone_from(&inside, child->first, child->last);
    }
    if (inst->op == IR_LOOP) {
        ir_foreach_phi (phi, inst->loop.body->first)
            ir_set_src(phi->copy, 1, ir_copy_of(ir_src(phi, 1)));
    }
}

static void clone_inst(struct ir_builder *b, struct ir_inst *inst)
{
    struct ir_inst *copy = inst->copy = clone_shell(b, inst);
    bool is_exit_phi = false;
    if (inst->op == IR_PHI) {
        copy->construct = inst->construct->copy;
        is_exit_phi = inst->construct->op == IR_LOOP && !ir_is_header_phi(inst);
    }
    for (uint32_t i = 0; i < inst->src_count; i++) {
        uint32_t to = is_exit_phi ? inst->construct->loop.breaks.items[i]->copy->break_index : i;
        ir_set_src(copy, to, ir_copy_of(ir_src(inst, i)));
    }
    clone_children(b, inst);
}

void ir_clone_from(struct ir_builder *b, struct ir_inst *first, const struct ir_inst *last)
{
    for (struct ir_inst *inst = first; inst; inst = inst == last ? NULL : inst->next) {
        if (inst->op == IR_BREAK)
            clone_break(b, inst);
        else if (inst->op != IR_PARAM)
            clone_inst(b, inst);
    }
}

/* Phis take their sources all at once. */
void ir_copy_next_trip(struct arena *arena, const struct ir_block *body)
{
    ARRAY(struct ir_inst *) incoming = {0};
    ir_foreach_phi (phi, body->first)
        array_push(arena, &incoming, ir_copy_of(ir_src(phi, 1)));
    uint32_t i = 0;
    ir_foreach_phi (phi, body->first)
        phi->copy = incoming.items[i++];
}

void ir_forget_copies(const struct ir_block *block)
{
    ir_foreach_inst (inst, block) {
        inst->copy = NULL;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            ir_forget_copies(ir_child(inst, i));
    }
}

void ir_compact(struct ir_shader *shader)
{
    struct ir_builder b = {shader, ir_entry_block(shader)};
    struct ir_inst *last = b.block->last;
    ir_clone_from(&b, b.block->first, last);
    for (struct ir_inst *old = last, *before; old; old = before) {
        before = old->prev;
        ir_remove(old);
    }
    ir_renumber(shader);
}
