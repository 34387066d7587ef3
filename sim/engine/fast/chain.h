/* Readies decoded code for the fast engine, which need not stop between instructions: handlers are
 * linked for op_continue, and waits are skipped. */
#ifndef SIM_ENGINE_FAST_CHAIN_H
#define SIM_ENGINE_FAST_CHAIN_H

#include "sim/core/code.h"

bool op_only_waits(const struct op *op);

void code_chain(struct code *code);

/* Makes each handler do its own op alone again, as translated code expects. */
void code_unchain(struct code *code);

#endif
