/* The general form of a vector ALU instruction, in three steps:
 *
 *   source.c    GPR indexing, DPP, selection (SDWA or op_sel), abs and neg, and widening
 *   general.c   the meaning
 *   result.c    omod, clamp, narrowing and selection, and the write under EXEC */
#ifndef SIM_EXEC_VALU_GENERAL_H
#define SIM_EXEC_VALU_GENERAL_H

#include "sim/exec/valu/shape.h"

struct execution {
    struct valu_frame frame;
    /* For the sources that no register holds as the meaning takes them. */
    _Alignas(64) uint32_t staging[VALU_SOURCES][VALU_MAX_DWORDS][WAVE_LANES];
    struct wave *wave;
    const struct op *op;
    const struct opcode_info *info;
    const struct inst *inst; /* with indexing applied */
    uint32_t half_mode;      /* MODE as it applies to this instruction's halves */
};

/* Fills in the frame's sources. `high` chooses the half that packed math works on. */
void HOST(valu_gather)(struct execution *e, bool high);

/* Applies omod and clamp to frame.dst, and narrows it. An integer may keep bits above its 16. */
void HOST(valu_finish)(struct execution *e);

void HOST(valu_write)(struct execution *e);

#endif
