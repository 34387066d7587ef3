/* Finds accesses to a ring that leave the wave's part of it. Only for a wave that has `rings`. */
#ifndef SIM_EXEC_MEMORY_RING_BOUNDS_H
#define SIM_EXEC_MEMORY_RING_BOUNDS_H

#include "sim/exec/memory/data.h"

/* For any buffer instruction, before it moves `bytes` for each lane. */
void HOST(check_ring_bounds)(struct wave *wave, const struct op *op, enum access_kind kind,
                             uint32_t bytes);

/* For the lanes of a DS instruction that are out of range. LDS is the ring within a stage. */
void HOST(report_lds_bounds)(struct wave *wave, const struct op *op, uint64_t lanes);

#endif
