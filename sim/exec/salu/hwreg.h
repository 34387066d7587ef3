/* The scalar instructions that reach hardware registers such as MODE, or that index by M0. */
#ifndef SIM_EXEC_SALU_HWREG_H
#define SIM_EXEC_SALU_HWREG_H

#include "sim/core/code.h"

/* NULL for any other instruction. */
op_handler *hwreg_handler(enum opcode opcode);

#endif
