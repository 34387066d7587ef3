/* Scalar memory instructions: SMRD and SMEM. */
#ifndef SIM_SMEM_H
#define SIM_SMEM_H

#include "sim/code.h"

/* False if the op has no handler. */
bool smem_bind(struct op *op);

#endif
