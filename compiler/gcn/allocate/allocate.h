/* What the parts of register allocation share. They work on one bank at a time, after leave-ssa. */
#ifndef COMPILER_GCN_ALLOCATE_ALLOCATE_H
#define COMPILER_GCN_ALLOCATE_ALLOCATE_H

#include "compiler/gcn/liveness.h"

#define UNASSIGNED UINT32_MAX

/* assign.c: finds each virtual register a hardware one below the limit, or leaves it UNASSIGNED.
 * The result is by register number, and maps hardware registers to themselves. */
uint32_t *assign_registers(struct arena *arena, const struct mir *mir, enum bank bank,
                           const struct liveness *live, uint32_t limit);

/* spill.c. `chosen` is by the number of a tuple's first register. `room` is the registers that
 * keep reloaded values for their next readers. */

/* If the pressure exceeds the limit, chooses cheap tuples until that leaves `room`. Returns whether
 * it chose any. */
bool choose_spills(struct arena *arena, const struct mir *mir, enum bank bank,
                   const struct liveness *live, uint32_t limit, uint32_t room, bool *chosen);

/* Stores the chosen tuples after each write and loads them before each run of reads. */
void spill_registers(const struct compilation *compilation, enum bank bank,
                     const struct liveness *live, const bool *chosen, uint32_t room);

/* allocate.c: gives each register its new number, and drops the copies that then do nothing. When
 * validating, it first runs check_renaming. */
bool rename_registers(const struct compilation *compilation, enum bank bank,
                      const uint32_t *numbers);

/* check.c: whether every read would still find its value after such a renaming. */
bool check_renaming(struct arena *arena, const struct mir *mir, enum bank bank,
                    const uint32_t *numbers, struct error *error);

#endif
