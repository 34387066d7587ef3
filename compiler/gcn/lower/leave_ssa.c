/* Replaces phis and tied operands with copies, most of which coalesce then removes.
 *
 * Each phi gets a register of its own, which its predecessors write and its block reads at once.
 * Nothing else uses that register, so the copies are right in any order and on any edge (Sreedhar
 * and others, "Translating out of static single assignment form", method I). */
#include "compiler/gcn/mir.h"

static void lower_phis(struct mir *mir, struct mir_block *block)
{
    struct mir_builder entry = mir_at_start(mir, block);
    array_foreach (phi, &block->phis) {
        struct operand carrier = mir_new_register(mir, bank_of(phi->dst), phi->dst.dwords);
        mir_copy(&entry, phi->dst, carrier);
        array_foreach (source, &phi->sources) {
            struct mir_builder b = mir_before_branch(mir, source->from);
            mir_copy(&b, carrier, source->value);
        }
    }
    block->phis.count = 0;
}

static void tie(struct mir *mir, struct mir_inst *inst, struct operand *source)
{
    struct mir_builder before = mir_before(mir, inst), after = mir_after(mir, inst);
    struct operand result = inst->hw.dst;
    *source = mir_copy_to_bank(&before, bank_of(result), *source);
    inst->hw.dst = slice(*source, 0, result.dwords);
    mir_copy(&after, result, inst->hw.dst);
}

bool gcn_leave_ssa(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block)
            if (mir_tied_source(inst))
                tie(mir, inst, mir_tied_source(inst));
        lower_phis(mir, block);
    }
    mir->properties |= MIR_OUT_OF_SSA;
    return true;
}
