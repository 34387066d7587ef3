/* The bytes that a cache above L2 holds and L2 does not: stale ones, which someone has since
 * overwritten there, and dirty ones. All its other bytes are those of flat memory. */
#ifndef SIM_CACHE_COPIES_H
#define SIM_CACHE_COPIES_H

#include "sim/cache/coalesce.h"
#include "sim/cache/l2.h"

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

/* It means something only where its line is stale or dirty. */
struct line_copy {
    uint8_t bytes[CACHE_LINE_BYTES];
    struct writer writers[CACHE_LINE_BYTES / 4]; /* who last made each dword stale */
};

struct copies {
    struct arena *arena;
    struct cache *caches;
    uint32_t cache_count;
    const struct l2 *l2;
    uint64_t writes; /* that have made a line stale, which gives each its serial number */
    struct line_copy **by_cache; /* then by line; made on demand */
    /* So that a write need not search every cache: for each set and mark, bit n % 64 is set if
     * cache n may hold such a line. */
    uint64_t *holders;
};

/* No cache above L2 has more sets. */
enum { MOST_CACHE_SETS = 128 };

/* `caches` are all those above L2. */
void copies_init(struct copies *copies, struct arena *arena, struct cache *caches, uint32_t count,
                 const struct l2 *l2);

static inline uint64_t *holders_of(const struct copies *copies, uint64_t address)
{
    return &copies->holders[line_hash(address) % (MOST_CACHE_SETS * MARKS)];
}

static inline void copies_note_fill(struct copies *copies, const struct cache *cache,
                                    uint64_t address)
{
    *holders_of(copies, address) |= UINT64_C(1) << (size_t)(cache - copies->caches) % 64;
}

/* Before bytes of a line are written in L2, by way of the cache `through`, which is NULL for the
 * host. */
void copies_note_write(struct copies *copies, const struct trip *trip, const struct cache *through,
                       uint64_t address, uint64_t bytes);

struct line_copy *copy_of(const struct copies *copies, const struct cache *cache,
                          const struct line *line);

/* Gives all the bytes that the cache holds for the line. */
void copies_read(const struct copies *copies, const struct cache *cache, const struct line *line,
                 uint8_t bytes[CACHE_LINE_BYTES]);

/* What a load has found in lines that differ from flat memory. Only `lanes` need start as zero. */
struct own_bytes {
    uint64_t lanes;
    uint16_t masks[WAVE_LANES];
    uint8_t bytes[WAVE_LANES][MAX_ACCESS_BYTES];
};

void own_bytes_take(struct own_bytes *own, const struct line_copy *copy, const struct line *line,
                    const struct access *access, struct piece piece);

/* Performs the whole load, with these bytes in place of flat memory's. */
void own_bytes_deliver(const struct own_bytes *own, const struct memory *memory,
                       const struct access *access);

#endif
