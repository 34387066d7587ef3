/* Branches, calls and the instructions that work on a wave's own state. */
#ifndef SIM_EXEC_SALU_CONTROL_H
#define SIM_EXEC_SALU_CONTROL_H

#include "sim/core/code.h"

/* NULL for any other instruction. */
op_handler *control_handler(enum opcode opcode);

#endif
