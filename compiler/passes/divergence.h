/* Divergence analysis, for the passes that need it before analyze-divergence has run. */
#ifndef COMPILER_PASSES_DIVERGENCE_H
#define COMPILER_PASSES_DIVERGENCE_H

#include "compiler/ir/ir.h"

/* Sets `divergent` on everything. Derefs must be gone. */
void ir_find_divergence(struct ir_shader *shader);

#endif
