/* A SIMD prefers its oldest wave, so a new one could not start its texture reads while the others
 * have arithmetic to do, and would wait for them later with nothing to hide the latency. A pixel or
 * vertex shader therefore has a raised priority up to its last vector load. */
#include "compiler/gcn/mir.h"

/* Less arithmetic than this after the loads holds nobody up for long. */
enum { LEAST_TAIL = 16 };

static struct mir_inst *last_vector_load(const struct mir *mir)
{
    for (uint32_t i = mir->blocks.count; i--;)
        mir_foreach_inst_reverse (inst, mir->blocks.items[i])
            if (format_is_vmem(mir_format(inst)) && mir_has(inst, OPCODE_LOAD))
                return inst;
    return NULL;
}

static uint32_t arithmetic_from(struct mir_builder place)
{
    uint32_t count = 0;
    for (uint32_t i = place.block->index; i < place.mir->blocks.count; i++) {
        const struct mir_block *block = place.mir->blocks.items[i];
        for (const struct mir_inst *inst = block == place.block ? place.before : block->first; inst;
             inst = inst->next)
            count += format_is_valu(mir_format(inst));
    }
    return count;
}

bool gcn_set_priority(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    struct mir_inst *load =
        compilation->kernel->stage == STAGE_COMPUTE ? NULL : last_vector_load(mir);
    if (!load)
        return false;
    struct mir_builder start = mir_at_start(mir, mir->blocks.items[0]);
    struct mir_builder end = mir_after_rejoining(mir, load);
    if (arithmetic_from(end) < LEAST_TAIL)
        return false;
    mir_emit(&end, (struct inst){OP_s_setprio, .simm = 0});
    mir_emit(&start, (struct inst){OP_s_setprio, .simm = 1});
    return true;
}
