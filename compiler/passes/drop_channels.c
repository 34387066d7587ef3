/* Drops the channels of image reads that nothing uses. */
#include "compiler/passes/drop_channels.h"

static bool drop_from(struct ir_inst *inst)
{
    uint32_t used = 0, mask = 0, index = 0;
    ir_foreach_use (use, inst)
        used |= use->user->op == IR_EXTRACT ? 1u << use->user->index : low_mask(inst->components);
    if (used && inst->image.flags & IR_IMAGE_BUFFER) /* its mask can have no gaps */
        used = (uint32_t)low_mask(highest_bit(used) + 1);
    if (!used || used == low_mask(inst->components))
        return false;
    foreach_bit (channel, inst->image.mask)
        mask |= get_bit(used, index++) << channel;
    inst->image.mask = mask;
    inst->components = count_bits(mask);
    for (struct ir_use *use = inst->uses, *next; use; use = next) {
        next = use->next;
        use->user->index = count_bits(used & low_mask(use->user->index));
        if (inst->components == 1)
            ir_replace(use->user, inst);
    }
    return true;
}

bool ir_drop_channels(struct ir_shader *shader)
{
    bool progress = false;
    /* Not ir_foreach_node, for what follows an instruction may be removed. */
    for (struct ir_inst *inst = ir_entry_block(shader)->first; inst; inst = ir_next_in_tree(inst)) {
        if (ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE && inst->op != IR_IMAGE_GATHER)
            progress |= drop_from(inst);
    }
    return progress;
}
