/* After a copy of a VGPR into a tuple, its later readers read the copy. The original then dies
 * there, and so can be coalesced with it: samples at (x, y) and (x + 1, y) can use one register for
 * y. Needs SSA form, and runs after all that moves instructions. */
#include "compiler/gcn/mir.h"

/* `copies` has, by VGPR, the latest copy of its value or 0. */
static bool forward(const uint32_t *copies, struct operand *src)
{
    if (!is_vgpr(*src) || src->dwords > 1 || !copies[src->value])
        return false;
    src->value = copies[src->value];
    return true;
}

/* In the block of the definition, the copy dominates every reader that comes after it. */
static bool takes_over(const struct mir *mir, const struct mir_inst *inst, struct operand original)
{
    const struct mir_inst *def = is_vgpr(original) ? mir_def(mir, original) : NULL;
    return mir_is_copy(inst) && operand_is_virtual(inst->hw.dst) && def &&
           def->block == inst->block && mir_register(mir, inst->hw.dst)->dwords > 1 &&
           mir_register(mir, original)->dwords == 1;
}

bool gcn_forward_copies(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    uint32_t *copies = arena_array(compilation->scratch, uint32_t, mir->registers[BANK_VGPR].count);
    bool progress = false;
    mir_count_uses(mir);
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            const struct operand original = inst->hw.src[0];
            mir_foreach_src (src, inst)
                progress |= forward(copies, src);
            if (takes_over(mir, inst, original))
                copies[original.value] = inst->hw.dst.value;
        }
    }
    mir_foreach_block (block, mir)
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                progress |= forward(copies, &source->value);
    return progress;
}
