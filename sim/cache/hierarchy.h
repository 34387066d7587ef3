/* The caches above L2, and what GLC, SLC, MTYPE and the invalidates do to them. */
#ifndef SIM_CACHE_HIERARCHY_H
#define SIM_CACHE_HIERARCHY_H

#include "sim/cache/copies.h"
#include "sim/exec/memory/access.h"

struct hierarchy {
    struct l2 l2;
    /* Each CU's L1, then the scalar caches, which neighbouring CUs share. A cache has no sets until
     * its CU first gets work. */
    struct cache *data_caches;
    struct cache *instruction_caches; /* shared likewise */
    uint32_t shared_count;
    struct copies copies;
    const struct target *target;
    struct statistics *statistics;
    struct arena *arena;
};

void hierarchy_init(struct hierarchy *hierarchy, struct arena *arena, struct gpu *gpu,
                    const struct latencies *latencies, struct statistics *statistics);

/* Before the CU's first access. */
void hierarchy_open_cu(struct hierarchy *hierarchy, uint32_t cu);

/* Which scalar cache and instruction cache serve the CU. CUs are numbered across the shader
 * engines first, and only CUs of one engine share. */
uint32_t hierarchy_shared_index(const struct target *target, uint32_t cu);

/* As a memory_port's. */
bool hierarchy_access(struct hierarchy *hierarchy, struct trip *trip, const struct access *access);
void hierarchy_command(struct hierarchy *hierarchy, struct trip *trip, enum cache_command command);

/* Brings a line of code into the instruction cache, and sets trip->ready. */
void hierarchy_fetch(struct hierarchy *hierarchy, struct trip *trip, uint64_t address);

/* Writes back and empties every cache. Returns the cycle at which that is done. */
uint64_t hierarchy_flush(struct hierarchy *hierarchy, uint64_t now);

#endif
