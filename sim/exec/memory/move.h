/* Moving a whole wave's data between registers and host bytes. */
#ifndef SIM_EXEC_MEMORY_MOVE_H
#define SIM_EXEC_MEMORY_MOVE_H

#include "sim/exec/memory/access.h"

/* Performs the access with each lane at base + offsets[lane], ignoring its own addresses. */
void HOST(move_lanes)(const struct access *access, uint8_t *base, const uint32_t *offsets);

/* Performs an access to GPU memory, given the halves of each lane's address. False on a fault. */
bool HOST(move_global)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *low, const uint32_t *high);

/* The same for LDS or GDS, by access->path. Lanes that end beyond `limit` load zeros and store
 * nothing; `base` is added after that check. */
void HOST(move_shared)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *offsets, uint32_t base, uint32_t limit);

/* Tells the wave's port of an access to LDS or GDS, at `base` + offsets[lane]. */
void HOST(note_shared)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *offsets, uint32_t base);

/* Gives these lanes of a load or an atomic the result zero. */
void HOST(zero_results)(const struct access *access, uint64_t lanes);

#endif
