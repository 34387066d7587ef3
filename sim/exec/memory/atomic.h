/* What each atomic operation does, for buffers, images, flat and scalar memory, LDS and GDS. */
#ifndef SIM_EXEC_MEMORY_ATOMIC_H
#define SIM_EXEC_MEMORY_ATOMIC_H

#include "sim/exec/memory/access.h"

/* Performs one lane's atomic on aligned host bytes, atomically unless it is alone. */
void atomic_perform(const struct access *access, uint32_t lane, uint8_t *bytes);

/* The same for each of the access's lanes in turn, at base + (uint32_t)(offsets[lane] + bias). */
void atomic_perform_lanes(const struct access *access, uint8_t *base, const uint32_t *offsets,
                          uint32_t bias);

/* Likewise loads or stores a dword, as an acquire or a release on the host. Waves signal to each
 * other so, with GLC, and in the fast engine they may be on different threads. */
void atomic_move_lanes(const struct access *access, uint8_t *base, const uint32_t *offsets,
                       uint32_t bias);

#endif
