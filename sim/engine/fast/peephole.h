/* Finds work that the fast engine can leave out, by looking at the ops that follow. */
#ifndef SIM_ENGINE_FAST_PEEPHOLE_H
#define SIM_ENGINE_FAST_PEEPHOLE_H

#include "sim/core/code.h"

bool op_only_waits(const struct op *op);

/* The next op's saving must be known already. */
enum op_saving saving_of(const struct op *op, enum code_use use);

#endif
