/* Readies decoded code for the fast engine, which need not stop between instructions: handlers are
 * linked for op_continue, waits are skipped, and so is what sim/engine/fast/peephole.h finds. */
#ifndef SIM_ENGINE_FAST_CHAIN_H
#define SIM_ENGINE_FAST_CHAIN_H

#include "sim/core/code.h"

void code_chain(struct code *code, enum host_path path, enum code_use use);

/* Makes each handler do its own op alone again, as translated code expects. */
void code_unchain(struct code *code, enum host_path path);

#endif
