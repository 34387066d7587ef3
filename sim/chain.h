/* Readies decoded code for the fast engine, which need not stop between instructions: handlers are
 * linked for op_continue, waits are skipped, and so is what sim/saving.h finds. */
#ifndef SIM_CHAIN_H
#define SIM_CHAIN_H

#include "sim/code.h"

void code_chain(struct code *code, enum host_path path, enum code_use use);

#endif
