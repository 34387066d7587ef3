/* The handlers of MUBUF and MTBUF, and what they share. */
#ifndef SIM_EXEC_MEMORY_BUFFER_H
#define SIM_EXEC_MEMORY_BUFFER_H

#include "sim/exec/memory/buffer_address.h"

op_handler HOST(buffer_typed);

/* With TFE, the register after the data says whether a page was missing. None ever is. */
static inline void buffer_write_tfe(struct wave *wave, const struct op *op)
{
    const struct operand dst = op->inst.dst;
    if (op->inst.memory.tfe && dst.kind == OPERAND_VGPR) {
        foreach_lane (lane, wave_exec(wave))
            wave->vgpr[dst.value + dst.dwords - 1][lane] = 0;
    }
}

#endif
