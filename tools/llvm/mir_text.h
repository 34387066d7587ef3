/* The lines of MIR that have one opcode. MIR is not parsed beyond that. */
#ifndef TOOLS_LLVM_MIR_TEXT_H
#define TOOLS_LLVM_MIR_TEXT_H

#include "util/arena.h"

/* `mnemonic` is in any case, and stands for all its encodings. NULL stands for every instruction
 * that computes or accesses memory, which leaves out copies, spills, waits and control flow. */

/* A hash of the opcodes and the immediates, and if asked of the registers too, in any order. */
uint64_t mir_fingerprint(const char *mir, const char *mnemonic, bool with_registers);

/* `after`, with those lines as they were `before`: whole, or only their immediates. NULL if they
 * cannot be paired, or if that changes nothing. */
const char *mir_undo(struct arena *arena, const char *before, const char *after,
                     const char *mnemonic, bool whole);

#endif
