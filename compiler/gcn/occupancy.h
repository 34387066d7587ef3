/* How registers trade against the number of waves that a SIMD holds. Counts of SGPRs leave out
 * VCC. */
#ifndef COMPILER_GCN_OCCUPANCY_H
#define COMPILER_GCN_OCCUPANCY_H

#include "compiler/gcn/mir.h"

uint32_t waves_with(const struct target *target, enum bank bank, uint32_t registers);

/* The most that this shader may use. */
uint32_t register_limit(const struct compilation *compilation, enum bank bank);

/* The pressure that leaves room for so many waves, even if the allocator loses a few to tuples. */
uint32_t comfortable_registers(const struct compilation *compilation, enum bank bank,
                               uint32_t waves);

#endif
