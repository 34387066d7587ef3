/* The launch registers that follow from the code. */
#ifndef COMPILER_GCN_FINISH_KERNEL_H
#define COMPILER_GCN_FINISH_KERNEL_H

#include "compiler/gcn/mir.h"

/* One more than the highest general hardware register that is used or preloaded. */
uint32_t mir_registers_used(const struct mir *mir, enum bank bank);

/* Adds register counts, MODE, scratch and LDS to what selection set. `sgprs` leaves out VCC. */
void mir_finish_kernel(const struct mir *mir, struct kernel *kernel, uint32_t sgprs,
                       uint32_t vgprs);

#endif
