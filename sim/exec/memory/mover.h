/* The mover, which performs every vector access once its addresses are known. It copies
 *
 *   a block     if the lanes hold consecutive dwords
 *   vectors     if one allocation holds all the lanes (copy.c)
 *   lanes       otherwise, with a fault for the first that is unmapped (access.c)
 *
 * The engine's port, if there is one, sees the access first. Lanes of the access that are out of
 * range load zeros and store nothing. */
#ifndef SIM_EXEC_MEMORY_MOVER_H
#define SIM_EXEC_MEMORY_MOVER_H

#include "sim/exec/memory/address.h"
#include "sim/exec/memory/copy.h"

/* What move_global and move_shared do with anything but a block. */
bool HOST(move_global_vectors)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses);
void HOST(move_shared_vectors)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses);

/* Loads a dword from each address, and another from `distance` bytes further on, in LDS or GDS.
 * Every lane must be in range for both. */
void HOST(move_shared_pair)(struct wave *wave, const struct op *op, struct access *access,
                            const struct addresses *addresses, int32_t distance);

/* Whether the lanes load or store consecutive dwords. Lane 0's offset, real or not, is *start. */
INLINE bool is_block(const struct access *access, struct addresses addresses, uint32_t *start)
{
    return access->bytes == 4 && access->kind != ACCESS_ATOMIC && !addresses.high &&
           addresses.lanes == access->lanes &&
           offsets_step_by(addresses.offsets, addresses.lanes, 4, start);
}

/* The waves that follow are likely to want the blocks that follow, and the host's own prefetcher
 * is slow to see that. */
INLINE void prefetch_stream(const uint8_t *block)
{
    enum { BLOCKS_AHEAD = 4 };
#pragma GCC unroll 4
    for (uint32_t line = 0; line < VGPR_BYTES; line += CACHE_LINE_BYTES)
        __builtin_prefetch(block + BLOCKS_AHEAD * VGPR_BYTES + line);
}

/* In GPU memory. False on a fault. */
INLINE bool move_global(struct wave *wave, const struct op *op, struct access *access,
                        struct addresses addresses)
{
    uint32_t start;

    if (!wave->port && !access->policy.glc && is_block(access, addresses, &start)) {
        uint8_t *block = wave_flat_bytes(wave, op, addresses.base + start, VGPR_BYTES);
        if (block) {
            prefetch_stream(block);
            copy_block(access, block);
            return true;
        }
    }
    const struct addresses escaping = addresses; /* the argument itself stays in host registers */
    return HOST(move_global_vectors)(wave, op, access, &escaping);
}

INLINE uint8_t *shared_bytes(const struct wave *wave, const struct access *access)
{
    return access->path == PATH_GDS ? wave->group->gpu->gds : wave->group->lds;
}

/* In LDS or GDS, by access->path. */
INLINE void move_shared(struct wave *wave, const struct op *op, struct access *access,
                        struct addresses addresses)
{
    uint32_t start;

    if (!wave->port && is_block(access, addresses, &start)) {
        copy_block(access, shared_bytes(wave, access) + addresses.base + start);
    } else {
        const struct addresses escaping = addresses;
        HOST(move_shared_vectors)(wave, op, access, &escaping);
    }
}

#endif
