/* DPP: the movement of one source between lanes. */
#ifndef SIM_EXEC_VALU_DPP_H
#define SIM_EXEC_VALU_DPP_H

#include "isa/inst.h"
#include "sim/host.h"

/* Returns the lanes that the instruction may write. A lane whose source is missing or inactive
 * reads 0 with bound_ctrl, and is otherwise disabled. */
uint64_t HOST(dpp_move)(const struct valu_fields *fields, uint64_t exec, const uint32_t *from,
                        uint32_t *to);

#endif
