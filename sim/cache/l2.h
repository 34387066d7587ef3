/* The sliced write-back L2, where all CUs agree on the data, and the DRAM channels behind it. Its
 * bytes are those of flat memory: no wave can see what DRAM holds under a dirty line. */
#ifndef SIM_CACHE_L2_H
#define SIM_CACHE_L2_H

#include "sim/cache/l2_tags.h"
#include "sim/core/wave.h"
#include "sim/timing/latency.h"
#include "sim/timing/server.h"
#include "sim/timing/statistics.h"

/* One instruction's trip through the memory system. Its data moves at once; the trip works out
 * when the wave gets to know. */
struct trip {
    struct wave *wave;
    const struct op *op;
    uint32_t cu;
    uint64_t now;   /* by which all queues are ordered; no later than its issue */
    uint64_t start; /* when the first cache gets to it */
    const uint64_t
        *acquired; /* copies.writes when the workgroup last tried to see other CUs' writes */

    uint64_t ready;    /* when its slowest line is in the first cache, or acknowledged to it */
    uint32_t l2_lines; /* moved between the first cache and L2 */
    uint32_t loaded_lines;
    bool has_own_bytes; /* one of those differs from flat memory */
    uint32_t l1_misses, l2_misses;
};

struct l2 {
    struct l2_tags tags;
    struct server *slices;
    struct dram dram;
    uint32_t slice_count;
    const struct target *target;
    const struct latencies *latencies;
    const struct memory *memory;
    uint8_t (*old_bytes)[CACHE_LINE_BYTES]; /* DRAM's under each dirty line; NULL unless someone may
                                               look */
    struct statistics *statistics;
};

struct l2_request {
    uint64_t address; /* of a line */
    uint64_t written; /* the bytes that the caller is about to change */
    bool reads;
    bool bypass;     /* misses, and leaves nothing dirty */
    uint32_t cycles; /* for which it keeps the slice busy */
};

void l2_init(struct l2 *l2, struct arena *arena, struct gpu *gpu, const struct latencies *latencies,
             struct statistics *statistics);

/* Returns the cycle at which the cache above has the answer. */
uint64_t l2_access(struct l2 *l2, struct trip *trip, const struct l2_request *request);

/* The same for plain reads, each of whose addresses is replaced by that cycle; and plain writes. */
void l2_read_lines(struct l2 *l2, struct trip *trip, uint64_t *lines, uint32_t count);
void l2_write_pieces(struct l2 *l2, struct trip *trip, const struct piece *pieces, uint32_t count);

INLINE void l2_prefetch(const struct l2 *l2, uint64_t address)
{
    __builtin_prefetch(&l2->tags.sets[l2_set_number(&l2->tags, address)]);
}

/* For the colour and depth caches, which before gfx9 go past L2. Returns when the line has moved.
 */
uint64_t l2_access_target(struct l2 *l2, uint64_t address, bool reads, bool writes, uint64_t now);

/* Empties the queues, for a launch that starts before they would be. */
void l2_rewind(struct l2 *l2);

/* The line in flat memory. */
uint8_t *l2_bytes(const struct l2 *l2, uint64_t address);
/* What DRAM holds of it; for observers. */
const uint8_t *l2_dram_bytes(const struct l2 *l2, uint64_t address);
/* False if L2 does not hold the line. */
bool l2_dirty_bytes(const struct l2 *l2, uint64_t address, uint64_t *bytes);

static inline uint32_t l2_slice(const struct l2 *l2, uint64_t address)
{
    return interleave(address, l2->slice_count, l2->dram.is_hashed);
}

/* Writes back every line, and drops it if told to. Returns the cycle at which that is done. */
uint64_t l2_flush(struct l2 *l2, bool invalidates, uint64_t now);

#endif
