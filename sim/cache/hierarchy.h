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
    struct cache *instruction_caches; /* shared likewise; they follow in the same array */
    uint32_t shared_count;
    uint8_t *shared_indices; /* by CU */
    struct copies copies;
    struct line_filter filter;
    /* The launch has written to its own code, or met a stale line of it. */
    bool code_may_be_stale;
    const struct gpu *gpu;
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

static inline struct cache *scalar_cache_of(const struct hierarchy *hierarchy, uint32_t cu)
{
    return &hierarchy->data_caches[hierarchy->target->cus + hierarchy->shared_indices[cu]];
}

static inline bool is_uncached(const struct target *target, struct cache_policy policy)
{
    enum { MTYPE_UNCACHED = 3 };
    return policy.mtype == MTYPE_UNCACHED && target_has(target, FEATURE_MTYPE);
}

/* Times the write in L2, and leaves the old bytes with other caches than `through`. The caller then
 * changes the bytes. */
void hierarchy_write_l2(struct hierarchy *hierarchy, struct trip *trip, const struct cache *through,
                        const struct l2_request *request);
/* Only a line of a scalar cache can be dirty. */
void hierarchy_write_back(struct hierarchy *hierarchy, struct trip *trip, const struct cache *cache,
                          struct line *line);

/* As a memory_port's. */
bool HOST(hierarchy_access)(struct hierarchy *hierarchy, struct trip *trip,
                            const struct access *access);
void hierarchy_command(struct hierarchy *hierarchy, struct trip *trip, enum cache_command command);

/* Brings a line of code into the instruction cache, as if asked `head_start` cycles ago. Returns
 * when it is there. */
uint64_t hierarchy_fetch(struct hierarchy *hierarchy, struct trip *trip, uint64_t address,
                         uint64_t head_start);

/* As gpu_cache_action. Returns the cycle at which that is done. */
uint64_t hierarchy_act(struct hierarchy *hierarchy, uint32_t actions, uint64_t now);

/* Before the host or the command processor writes the range. */
void hierarchy_note_write(struct hierarchy *hierarchy, uint64_t address, uint64_t size,
                          uint64_t now);

/* Before the range is unmapped: writes back and drops its lines above L2, which holds no data. */
void hierarchy_forget(struct hierarchy *hierarchy, uint64_t address, uint64_t size);

#endif
