/* The bytes that a cache above L2 holds and L2 does not: stale ones, which someone has since
 * overwritten there, and dirty ones. All its other bytes are those of flat memory. */
#ifndef SIM_CACHE_COPIES_H
#define SIM_CACHE_COPIES_H

#include "sim/cache/cache.h"
#include "sim/cache/l2.h"
#include "sim/exec/memory/access.h"

enum writer_kind {
    WRITER_STORE,
    WRITER_ATOMIC,
    WRITER_WRITE_BACK, /* of a scalar cache, by a cache action */
    WRITER_HOST,       /* or the command processor */
};

/* It outlasts the launch, and the writer's code. */
struct writer {
    uint64_t pc, wave, serial;
    uint32_t launch; /* how many had ended before */
    uint16_t opcode;
    uint8_t cu;
    uint8_t kind; /* enum writer_kind */
};

/* It means something only while its line `differs`. */
struct line_copy {
    uint64_t dirty;
    uint64_t stale; /* what has been written in L2 since the line was read */
    uint8_t bytes[CACHE_LINE_BYTES];
    struct writer writers[CACHE_LINE_BYTES / 4]; /* who last made each dword stale */
};

enum { HOLDER_SLOTS = 1 << 15 };

static inline uint64_t holder_slot(uint64_t address)
{
    return line_hash(address) % HOLDER_SLOTS;
}

struct copies {
    struct arena *arena;
    struct cache *caches;
    uint32_t cache_count, l1_count;
    const struct l2 *l2;
    uint64_t writes; /* that have made a line stale, which gives each its serial number */
    /* So that a write need not search every cache. For each hash of an address, bit n % 64 is set
     * if the L1 of CU n may hold such a line; and one bit if any other cache may. */
    uint64_t *holders;
    uint64_t shared_holders[HOLDER_SLOTS / 64];
};

/* `caches` are all those above L2, with each CU's L1 first. */
void copies_init(struct copies *copies, struct arena *arena, struct cache *caches, uint32_t count,
                 const struct l2 *l2);

static inline uint64_t *holders_of(const struct copies *copies, uint64_t address)
{
    return &copies->holders[holder_slot(address)];
}

static inline void copies_note_l1_fill(struct copies *copies, uint32_t cu, uint64_t address)
{
    *holders_of(copies, address) |= UINT64_C(1) << cu % 64;
}

static inline void copies_note_shared_fill(struct copies *copies, uint64_t address)
{
    const uint64_t slot = holder_slot(address);
    copies->shared_holders[slot / 64] |= UINT64_C(1) << slot % 64;
}

static inline bool shared_cache_may_hold(const struct copies *copies, uint64_t address)
{
    const uint64_t slot = holder_slot(address);
    return get_bit(copies->shared_holders[slot / 64], slot % 64);
}

/* Whether any cache but the CU's L1 may hold the line. */
static inline bool others_may_hold(const struct copies *copies, uint32_t cu, uint64_t address)
{
    const uint64_t own = copies->l1_count <= 64 ? UINT64_C(1) << cu : 0;
    return *holders_of(copies, address) & ~own || shared_cache_may_hold(copies, address);
}

/* Before bytes of a line are written in L2, by way of the cache `through`, which is NULL for the
 * host. */
void copies_note_write(struct copies *copies, const struct trip *trip, const struct cache *through,
                       uint64_t address, uint64_t bytes);

/* NULL unless the line differs. */
static inline struct line_copy *copy_of(const struct cache *cache, const struct line *line)
{
    return line->differs ? &cache->copies[line_index(cache, line)] : NULL;
}

/* Marks the line as one that differs. The caller adds to its masks. */
struct line_copy *copy_open(const struct copies *copies, struct cache *cache, struct line *line);

/* After bits of its masks were cleared. */
static inline void copy_settle(const struct line_copy *copy, struct line *line)
{
    line->differs = (copy->dirty | copy->stale) != 0;
}

/* Gives all the bytes that the cache holds for the line. */
void copies_read(const struct copies *copies, const struct cache *cache, const struct line *line,
                 uint8_t bytes[CACHE_LINE_BYTES]);

/* What a load has found in lines that differ from flat memory. Only `lanes` need start as zero. */
struct own_bytes {
    uint64_t lanes;
    uint16_t masks[WAVE_LANES];
    uint8_t bytes[WAVE_LANES][MAX_ACCESS_BYTES];
};

void own_bytes_take(struct own_bytes *own, const struct line_copy *copy,
                    const struct access *access, struct piece piece);

/* Performs the whole load, with these bytes in place of flat memory's. */
void own_bytes_deliver(const struct own_bytes *own, const struct memory *memory,
                       const struct access *access);

#endif
