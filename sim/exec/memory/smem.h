/* Scalar memory instructions: SMRD and SMEM. */
#ifndef SIM_EXEC_MEMORY_SMEM_H
#define SIM_EXEC_MEMORY_SMEM_H

#include "sim/core/code.h"

/* False if the op has no handler. */
bool smem_bind(struct op *op);

#endif
