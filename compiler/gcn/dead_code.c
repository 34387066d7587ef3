/* Removes instructions and phis whose results nothing reads. Needs SSA form. */
#include "compiler/gcn/mir.h"

static bool is_read(const struct mir *mir, struct operand def)
{
    for (uint32_t i = 0; is_register(def) && i < def.dwords; i++)
        if (mir_register(mir, def)[i].uses)
            return true;
    return false;
}

static void forget_read(struct mir *mir, struct operand src)
{
    for (uint32_t i = 0; is_register(src) && i < src.dwords; i++)
        mir_register(mir, src)[i].uses--;
}

static bool sweep_block(struct mir *mir, struct mir_block *block)
{
    bool progress = false, scc_read = false;
    mir_foreach_inst_reverse (inst, block) {
        bool writes_scc = mir_has(inst, OPCODE_WRITES_SCC);
        if (mir_has_effect(inst) || (scc_read && writes_scc) || is_read(mir, inst->hw.dst) ||
            is_read(mir, inst->hw.sdst)) {
            scc_read = mir_has(inst, OPCODE_READS_SCC) || (scc_read && !writes_scc);
            continue;
        }
        mir_foreach_src (src, inst)
            forget_read(mir, *src);
        mir_remove(inst);
        progress = true;
    }
    uint32_t kept = 0;
    array_foreach (phi, &block->phis) {
        if (is_read(mir, phi->dst)) {
            block->phis.items[kept++] = *phi;
            continue;
        }
        array_foreach (source, &phi->sources)
            forget_read(mir, source->value);
        progress = true;
    }
    block->phis.count = kept;
    return progress;
}

bool mir_remove_dead_code(struct mir *mir)
{
    bool progress = false;
    mir_count_uses(mir);
    for (uint32_t i = mir->blocks.count; i--;)
        progress |= sweep_block(mir, mir->blocks.items[i]);
    return progress;
}
