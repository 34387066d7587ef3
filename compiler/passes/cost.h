/* What it costs to run an instruction. */
#ifndef COMPILER_PASSES_COST_H
#define COMPILER_PASSES_COST_H

#include "compiler/ir/ir.h"

/* Roughly how many machine instructions it will be, not counting the blocks that it holds. */
uint32_t ir_cost(const struct ir_inst *inst);

/* Whether it may run where the shader did not ask for it: it is pure and cheap, or loads constant
 * data from a constant offset that cannot fault. */
bool ir_can_speculate(const struct ir_inst *inst);

#endif
