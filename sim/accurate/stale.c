/* A write marks its bytes as stale in every other cache that holds the line. Reading them is a
 * finding if either
 *
 * - the reader's workgroup has tried to acquire since, with an invalidate or a GLC load, so that it
 *   expects to see the write, whatever the value; or
 * - the write was a plain store that changed them.
 *
 * What is left is a plain load that races with atomics, such as the first guess of a
 * compare-and-swap loop, which may rightly be out of date. */
#include "sim/accurate/stale.h"

#include <inttypes.h>

#include "sim/check/check.h"

enum { BUCKETS = 1 << 14, LINE_DWORDS = CACHE_LINE_BYTES / 4 };

struct writer {
    const struct op *op;
    uint64_t wave, cycle;
    uint32_t cu;
};

struct stale_watch {
    struct arena *arena;
    struct cache *caches;
    uint32_t cache_count;
    const struct l2 *l2;
    struct writer **writers; /* by cache, then for each dword of each line; made on demand */
    /* So that a write need not search every cache: bit n % 64 is set if cache n may hold a line
     * of the bucket. The lines of a bucket fall in the same set of every cache. */
    uint64_t *holders;
};

struct stale_watch *stale_watch_create(struct arena *arena, struct cache *caches, uint32_t count,
                                       const struct l2 *l2)
{
    struct stale_watch *watch = arena_new(arena, struct stale_watch);
    *watch = (struct stale_watch){
        .arena = arena,
        .caches = caches,
        .cache_count = count,
        .l2 = l2,
        .writers = arena_array(arena, struct writer *, count),
        .holders = arena_array(arena, uint64_t, BUCKETS),
    };
    return watch;
}

static uint32_t bucket_of(uint64_t address)
{
    return address / CACHE_LINE_BYTES % BUCKETS;
}

void stale_note_fill(struct stale_watch *watch, const struct cache *cache, uint64_t address)
{
    watch->holders[bucket_of(address)] |= UINT64_C(1) << (cache - watch->caches) % 64;
}

static struct writer *writers_of(const struct stale_watch *watch, const struct cache *cache,
                                 const struct line *line)
{
    struct writer **writers = &watch->writers[cache - watch->caches];
    if (!*writers)
        *writers =
            arena_array(watch->arena, struct writer, cache->sets * cache->ways * LINE_DWORDS);
    return *writers + (line - cache->lines) * LINE_DWORDS;
}

static void mark(struct stale_watch *watch, const struct trip *trip, const struct cache *cache,
                 struct line *line, uint64_t bytes)
{
    struct writer *writers = writers_of(watch, cache, line);
    line->stale |= bytes;
    for (uint32_t dword = 0; dword < LINE_DWORDS; dword++)
        if (bytes >> 4 * dword & 0xf)
            writers[dword] = (struct writer){trip->op, trip->wave->number, trip->now, trip->cu};
}

static bool holds_bucket(const struct cache *cache, uint64_t address)
{
    const uint64_t *tags = &cache->tags[cache_set(cache, address) * cache->ways];
    for (uint32_t way = 0; way < cache->ways; way++)
        if (tags[way] && bucket_of(tags[way]) == bucket_of(address))
            return true;
    return false;
}

void stale_note_write(struct stale_watch *watch, const struct trip *trip,
                      const struct cache *through, uint64_t address, uint64_t bytes)
{
    uint64_t *holders = &watch->holders[bucket_of(address)];
    uint64_t still_holding = 0;

    foreach_bit (bit, *holders) {
        for (uint64_t index = bit; index < watch->cache_count; index += 64) {
            const struct cache *cache = &watch->caches[index];
            if (!cache->tags || !holds_bucket(cache, address))
                continue;
            still_holding |= UINT64_C(1) << bit;
            struct line *line = cache_find(cache, address);
            if (line && cache != through)
                mark(watch, trip, cache, line, bytes);
        }
    }
    *holders = still_holding;
}

/* Scratch passes from wave to wave, and none expects to see what the last one left. */
static bool is_scratch(const struct gpu *gpu, uint64_t address)
{
    return address - gpu->scratch_address < gpu->scratch_size;
}

static void report(const struct trip *trip, const struct access *access, const struct piece *piece,
                   const struct line *line, uint32_t byte, const struct writer *writer,
                   const uint8_t *fresh)
{
    uint32_t lane = 0, cached_value, fresh_value, offset = byte / 4 * 4;
    while (!get_bit(piece->lanes, lane) ||
           !get_bit(lane_byte_mask(access, lane, piece->address), byte))
        lane++;
    memcpy(&cached_value, line->bytes + offset, sizeof cached_value);
    memcpy(&fresh_value, fresh + offset, sizeof fresh_value);

    bool scalar = access->path == PATH_SCALAR;
    check_report(trip->wave, trip->op, FINDING_STALE_READ, scalar ? NO_LANE : (int32_t)lane,
                 "read 0x%08x at 0x%" PRIx64 " from a stale %s line in the %s of CU %u; L2 holds "
                 "0x%08x, which wave %" PRIu64 " on CU %u wrote with %s at PC 0x%" PRIx64,
                 cached_value, piece->address + offset,
                 line->is_volatile ? "volatile" : "non-volatile", scalar ? "scalar cache" : "L1",
                 trip->cu, fresh_value, writer->wave, writer->cu,
                 opcode_name(writer->op->inst.opcode, wave_target(trip->wave)),
                 writer->op->address - trip->wave->group->shader->code->base);
}

void stale_check_read(const struct stale_watch *watch, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, const struct piece *piece)
{
    if (is_scratch(trip->wave->group->gpu, piece->address))
        return;
    const struct writer *writers = writers_of(watch, cache, line);
    const uint8_t *fresh = l2_peek(watch->l2, piece->address);

    foreach_bit (byte, line->stale & piece->bytes) {
        const struct writer *writer = &writers[byte / 4];
        bool plain = !opcode_has(writer->op->inst.opcode, OPCODE_ATOMIC);
        if (writer->cycle <= trip->acquired || (plain && line->bytes[byte] != fresh[byte])) {
            report(trip, access, piece, line, (uint32_t)byte, writer, fresh);
            return;
        }
    }
}
