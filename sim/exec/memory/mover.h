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

/* What move_global and move_shared do with a port, a fault or lanes out of range. */
bool HOST(move_global_general)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses);
void HOST(move_shared_general)(struct wave *wave, const struct op *op, struct access *access,
                               const struct addresses *addresses);

/* Whether the lanes load or store consecutive dwords. Lane 0's offset, real or not, is *start. */
INLINE bool is_block(const struct access *access, struct addresses addresses, uint32_t *start)
{
    *start = 0;
    return access->bytes == 4 && access->kind != ACCESS_ATOMIC && !addresses.high &&
           (addresses.is_consecutive ||
            offsets_step_by(addresses.offsets, addresses.lanes, 4, start));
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

/* Where the lanes are on the host, if the first one's allocation holds them all. */
INLINE bool find_host_lanes(const struct wave *wave, const struct op *op, uint32_t bytes,
                            const struct addresses *addresses, struct host_lanes *host)
{
    const uint64_t base = addresses->base;
    const uint32_t lead = addresses->offsets[lowest_bit(addresses->lanes)];
    const struct host_range *allocation = wave_allocation(wave, op, base + lead, bytes);
    if (!allocation || addresses->high)
        return false;

    /* The offsets that the allocation holds, short of any whose end would wrap. */
    const uint64_t position = base + lead - allocation->address;
    const uint32_t lowest = lead - (uint32_t)MIN(position, lead);
    const uint32_t highest =
        (uint32_t)MIN(lead + (allocation->size - bytes - position), UINT32_MAX - MAX_ACCESS_BYTES);
    *host = (struct host_lanes){allocation->bytes + (position - (lead - lowest)),
                                addresses->offsets, -lowest, addresses->lanes};
    return lowest <= highest &&
           offsets_are_at_most(host->offsets, host->bias, host->lanes, highest - lowest);
}

/* In GPU memory. False on a fault. Here and below, calls get copies, so that the caller's own
 * structures can stay in host registers. */
INLINE bool move_global(struct wave *wave, const struct op *op, struct access *access,
                        struct addresses addresses)
{
    if (!wave->port && !access->policy.glc && addresses.lanes == access->lanes) {
        uint32_t start;
        uint8_t *block = is_block(access, addresses, &start)
                             ? wave_flat_bytes(wave, op, addresses.base + start, VGPR_BYTES)
                             : NULL;
        struct host_lanes host;

        if (block) {
            if (!addresses.is_consecutive) /* which is scratch, and no stream */
                prefetch_stream(block);
            copy_block(access, block);
            return true;
        }
        if (find_host_lanes(wave, op, access->bytes, &addresses, &host)) {
            copy_lanes(access, &host);
            return true;
        }
    }
    struct access own_access = *access;
    const struct addresses own_addresses = addresses;
    return HOST(move_global_general)(wave, op, &own_access, &own_addresses);
}

INLINE uint8_t *shared_bytes(const struct wave *wave, const struct access *access)
{
    return access->path == PATH_GDS ? wave->group->gpu->gds : wave->group->lds;
}

INLINE struct host_lanes shared_lanes(const struct wave *wave, const struct access *access,
                                      const struct addresses *addresses)
{
    return (struct host_lanes){shared_bytes(wave, access) + addresses->base, addresses->offsets, 0,
                               addresses->lanes};
}

/* In LDS or GDS, by access->path. */
INLINE void move_shared(struct wave *wave, const struct op *op, struct access *access,
                        struct addresses addresses)
{
    uint32_t start;

    if (wave->port || addresses.lanes != access->lanes) {
        struct access own_access = *access;
        const struct addresses own_addresses = addresses;
        HOST(move_shared_general)(wave, op, &own_access, &own_addresses);
    } else if (is_block(access, addresses, &start)) {
        copy_block(access, shared_bytes(wave, access) + addresses.base + start);
    } else {
        const struct host_lanes host = shared_lanes(wave, access, &addresses);
        copy_lanes(access, &host);
    }
}

/* Tells the wave's port of an access to LDS or GDS, at `base` + offsets[lane]. */
void HOST(note_shared)(struct wave *wave, const struct op *op, struct access *access,
                       const uint32_t *offsets, uint32_t base);

/* Loads a dword from each address, and another from `distance` bytes further on, in LDS or GDS.
 * Every lane must be in range for both. */
INLINE void move_shared_pair(struct wave *wave, const struct op *op, const struct access *access,
                             struct addresses addresses, int32_t distance)
{
    const struct host_lanes host = shared_lanes(wave, access, &addresses);

    if (wave->port) {
        struct access own = *access;
        HOST(note_shared)(wave, op, &own, addresses.offsets, (uint32_t)addresses.base);
        own.data++;
        HOST(note_shared)(wave, op, &own, addresses.offsets,
                          (uint32_t)addresses.base + (uint32_t)distance);
    }
    HOST(copy_load_pair)(&host, distance, access->data);
}

#endif
