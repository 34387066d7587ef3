/* The fast engine's peephole pass: it drops dead carries, and fuses the halves of 64-bit additions.
 */
#ifndef SIM_ENGINE_FAST_PEEPHOLE_H
#define SIM_ENGINE_FAST_PEEPHOLE_H

#include "sim/core/code.h"

bool op_only_waits(const struct op *op);

/* The next op's peephole must be known already. */
enum peephole peephole_at(const struct target *target, const struct op *op, enum code_use use);

#endif
