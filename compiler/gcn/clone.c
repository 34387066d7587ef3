/* Copies of machine IR. */
#include "compiler/gcn/mir.h"

static void clone_block(struct mir *copy, const struct mir_block *block)
{
    struct mir_block **blocks = copy->blocks.items;
    struct mir_builder b = {.mir = copy, .block = blocks[block->index]};
    b.block->loop_depth = block->loop_depth;
    b.block->all_lanes = block->all_lanes;
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        array_foreach (pred, &block->preds[bank])
            array_push(copy->arena, &b.block->preds[bank], blocks[(*pred)->index]);
    array_foreach (phi, &block->phis) {
        struct mir_phi twin = {.dst = phi->dst};
        array_foreach (source, &phi->sources)
            array_push(copy->arena, &twin.sources,
                       (struct mir_phi_source){blocks[source->from->index], source->value});
        array_push(copy->arena, &b.block->phis, twin);
    }
    mir_foreach_inst (inst, block) {
        struct mir_inst *twin = arena_copy(copy->arena, inst, sizeof *inst);
        twin->target = inst->target ? blocks[inst->target->index] : NULL;
        mir_insert(&b, twin);
    }
}

struct mir *mir_clone(struct arena *arena, const struct mir *mir)
{
    struct mir *copy = arena_copy(arena, mir, sizeof *mir);
    copy->arena = arena;
    memset(&copy->blocks, 0, sizeof copy->blocks);
    memset(copy->registers, 0, sizeof copy->registers);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        array_foreach (reg, &mir->registers[bank])
            array_push(arena, &copy->registers[bank], *reg);
    while (copy->blocks.count < mir->blocks.count)
        mir_append_block(copy, mir_new_block(copy));
    mir_foreach_block (block, mir)
        clone_block(copy, block);
    return copy;
}
