/* Tests of code generation often load and store through a pointer that is written as poison. Such
 * code cannot run. Poison may be replaced by any value, so these pointers get addresses. */
#ifndef TOOLS_LLVM_REFINE_H
#define TOOLS_LLVM_REFINE_H

#include "isa/target.h"
#include "util/arena.h"

/* The IR with an address for each such pointer to global memory or LDS, or NULL if it has none. */
const char *refine_pointers(struct arena *arena, const char *text, const struct target *target);

/* Likewise, with a loaded value for each poison operand of a buffer or image intrinsic. Assembly
 * that is only a comment is tied to one, so that its result is known. */
const char *refine_values(struct arena *arena, const char *text);

#endif
