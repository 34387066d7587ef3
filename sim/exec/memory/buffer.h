/* The handlers of MUBUF and MTBUF, and what they share. */
#ifndef SIM_EXEC_MEMORY_BUFFER_H
#define SIM_EXEC_MEMORY_BUFFER_H

#include "sim/exec/memory/buffer_address.h"

op_handler HOST(buffer_untyped), HOST(buffer_typed);

/* For an untyped instruction with no index, on a plain array of bytes or on dwords of scratch. Its
 * soffset must be bound as ALU source 0. */
op_handler HOST(buffer_shortcut);

static inline void buffer_set_policy(struct transfer *transfer,
                                     const struct buffer_descriptor *buffer)
{
    const struct memory_fields *fields = &transfer->op->inst.memory;
    transfer->access.policy =
        (struct cache_policy){fields->glc, fields->slc, buffer->nv, buffer->mtype};
}

/* With TFE, the register after the data says whether a page was missing. None ever is. */
static inline const struct op *buffer_finish(struct wave *wave, const struct op *op)
{
    const struct operand dst = op->inst.dst;
    if (op->inst.memory.tfe && dst.kind == OPERAND_VGPR) {
        foreach_lane (lane, wave_exec(wave))
            wave->vgpr[dst.value + dst.dwords - 1][lane] = 0;
    }
    return op + 1;
}

#endif
