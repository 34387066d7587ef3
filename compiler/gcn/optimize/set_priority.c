/* A SIMD prefers its oldest wave, so a new one could not start its texture reads while the others
 * have arithmetic to do, and would wait for them later with nothing to hide the latency. A pixel
 * shader therefore has a raised priority up to its last vector load. */
#include "compiler/gcn/mir.h"

/* Less arithmetic than this after the loads holds nobody up for long. */
enum { LEAST_TAIL = 16 };

static struct mir_inst *last_vector_load(const struct mir *mir, uint32_t *tail)
{
    for (uint32_t i = mir->blocks.count; i--;) {
        mir_foreach_inst_reverse (inst, mir->blocks.items[i]) {
            if (format_is_vmem(mir_format(inst)) && mir_has(inst, OPCODE_LOAD))
                return inst;
            *tail += format_is_valu(mir_format(inst));
        }
    }
    return NULL;
}

bool gcn_set_priority(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    uint32_t tail = 0;
    struct mir_inst *load = last_vector_load(mir, &tail);
    if (compilation->kernel->stage != STAGE_FRAGMENT || !load || tail < LEAST_TAIL)
        return false;
    struct mir_builder b = mir_after_rejoining(mir, load);
    mir_emit(&b, (struct inst){OP_s_setprio, .simm = 0});
    b = mir_at_start(mir, mir->blocks.items[0]);
    mir_emit(&b, (struct inst){OP_s_setprio, .simm = 1});
    return true;
}
