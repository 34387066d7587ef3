/* Tests of code generation often load and store through a pointer that is written as poison. Such
 * code cannot run. Poison may be replaced by any value, so these pointers get addresses. */
#ifndef TOOLS_LLVM_REFINE_H
#define TOOLS_LLVM_REFINE_H

#include "isa/target.h"
#include "util/arena.h"

/* The IR with an address for each such pointer to global memory or LDS, or NULL if it has none. */
const char *refine_pointers(struct arena *arena, const char *text, const struct target *target);

/* Likewise, assembly that is only a comment is tied to a loaded value, so that its result is known.
 */
const char *refine_assembly(struct arena *arena, const char *text);

#endif
