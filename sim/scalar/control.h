/* Branches, calls and the instructions that work on a wave's own state. */
#ifndef SIM_SCALAR_CONTROL_H
#define SIM_SCALAR_CONTROL_H

#include "sim/code.h"

/* NULL for any other instruction. */
op_handler *control_handler(enum opcode opcode);

#endif
