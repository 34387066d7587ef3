/* After a copy of a VGPR into a tuple, its later readers read the copy. The original then dies
 * there, and so can be coalesced with it: samples at (x, y) and (x + 1, y) can use one register for
 * y. A copy from another block first moves up to its original. Needs SSA form, and runs after all
 * that moves instructions. */
#include "compiler/gcn/mir.h"

/* `copies` has, by VGPR, the latest copy of its value or 0. */
static bool forward(const uint32_t *copies, struct operand *src)
{
    if (!is_vgpr(*src) || src->dwords > 1 || !copies[src->value])
        return false;
    src->value = copies[src->value];
    return true;
}

static bool fills_tuple(const struct mir *mir, const struct mir_inst *inst, struct operand original)
{
    return mir_is_copy(inst) && operand_is_virtual(inst->hw.dst) && is_vgpr(original) &&
           mir_def(mir, original) && mir_register(mir, inst->hw.dst)->dwords > 1 &&
           mir_register(mir, original)->dwords == 1;
}

/* Only the first copy of each original moves. It never goes between glued instructions. */
static bool lift_copies(struct arena *arena, struct mir *mir)
{
    bool *is_copied = arena_array(arena, bool, mir->registers[BANK_VGPR].count), progress = false;
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            const struct operand original = inst->hw.src[0];
            if (!fills_tuple(mir, inst, original) || !is_vgpr(inst->hw.dst) ||
                is_copied[original.value])
                continue;
            struct mir_inst *def = mir_def(mir, original);
            is_copied[original.value] = true;
            if (def->block == block || mir_is_glued(def) || !mir_is_alu(def))
                continue;
            struct mir_builder b = mir_after(mir, def);
            mir_remove(inst);
            mir_insert(&b, inst);
            progress = true;
        }
    }
    return progress;
}

/* A tuple that is only a copy of another stands for that one. */
static bool forward_tuple(const struct mir *mir, struct operand *src)
{
    struct operand originals[MIR_MAX_TUPLE];
    if (!is_vgpr(*src) || src->dwords < 2)
        return false;
    for (uint32_t i = 0; i < src->dwords; i++) {
        const struct mir_inst *def = mir_def(mir, slice(*src, i, 1));
        if (!def || !mir_is_copy(def) || !operand_is_virtual(def->hw.src[0]))
            return false;
        originals[i] = def->hw.src[0];
    }
    if (!is_vgpr(originals[0]) || !mir_is_tuple(mir, originals, src->dwords))
        return false;
    src->value = originals[0].value;
    return true;
}

/* In the block of the definition, the copy dominates every reader that comes after it. */
static bool takes_over(const struct mir *mir, const struct mir_inst *inst, struct operand original)
{
    return fills_tuple(mir, inst, original) && mir_def(mir, original)->block == inst->block;
}

bool gcn_forward_copies(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    uint32_t *copies = arena_array(compilation->scratch, uint32_t, mir->registers[BANK_VGPR].count);
    mir_count_uses(mir);
    bool progress = mir->blocks.count > 1 && lift_copies(compilation->scratch, mir);
    bool leaves_copies = false;
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            const struct operand original = inst->hw.src[0];
            mir_foreach_src (src, inst) {
                progress |= forward(copies, src);
                leaves_copies |= forward_tuple(mir, src);
            }
            if (takes_over(mir, inst, original))
                copies[original.value] = inst->hw.dst.value;
        }
    }
    mir_foreach_block (block, mir)
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                progress |= forward(copies, &source->value);
    if (leaves_copies)
        mir_remove_dead_code(mir);
    return progress || leaves_copies;
}
