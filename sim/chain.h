/* Readies decoded code for the fast engine, which need not stop between instructions: handlers are
 * linked for op_continue, waits are skipped, and carries that nothing reads are not worked out. */
#ifndef SIM_CHAIN_H
#define SIM_CHAIN_H

#include "sim/code.h"

void code_chain(struct code *code, enum host_path path);

#endif
