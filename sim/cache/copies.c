/* A write leaves the old bytes with every other cache that holds the line, where loads find them.
 */
#include "sim/cache/copies.h"

void copies_init(struct copies *copies, struct arena *arena, struct cache *caches, uint32_t count,
                 const struct l2 *l2)
{
    *copies = (struct copies){
        .arena = arena,
        .caches = caches,
        .cache_count = count,
        .l2 = l2,
        .by_cache = arena_array(arena, struct line_copy *, count),
        .holders = arena_array(arena, uint64_t, (size_t)MOST_CACHE_SETS *MARKS),
    };
}

struct line_copy *copy_of(const struct copies *copies, const struct cache *cache,
                          const struct line *line)
{
    struct line_copy **all = &copies->by_cache[cache - copies->caches];
    if (!*all)
        *all = arena_array(copies->arena, struct line_copy, cache->set_count * cache->ways);
    return *all + (line - cache->lines);
}

void copies_read(const struct copies *copies, const struct cache *cache, const struct line *line,
                 uint8_t bytes[CACHE_LINE_BYTES])
{
    memcpy(bytes, l2_bytes(copies->l2, line->address), CACHE_LINE_BYTES);
    if (line->stale | line->dirty)
        line_merge(bytes, copy_of(copies, cache, line)->bytes, line->stale | line->dirty);
}

static struct writer writer_of(struct copies *copies, const struct trip *trip,
                               const struct cache *through)
{
    struct writer writer = {.serial = ++copies->writes,
                            .launch = (uint32_t)copies->l2->statistics->launches,
                            .kind = through ? WRITER_WRITE_BACK : WRITER_HOST};

    if (trip->wave) {
        writer.pc = op_pc(trip->op);
        writer.wave = trip->wave->number;
        writer.opcode = (uint16_t)trip->op->inst.opcode;
        writer.cu = (uint8_t)trip->cu;
        writer.kind = opcode_has(writer.opcode, OPCODE_ATOMIC) ? WRITER_ATOMIC : WRITER_STORE;
    }
    return writer;
}

static void make_stale(struct copies *copies, struct writer writer, const struct cache *cache,
                       struct line *line, uint64_t bytes)
{
    struct line_copy *copy = copy_of(copies, cache, line);

    line_merge(copy->bytes, l2_bytes(copies->l2, line->address),
               bytes & ~(line->stale | line->dirty));
    line->stale |= bytes;
    for (uint32_t dword = 0; dword < COUNT_OF(copy->writers); dword++) {
        if (bytes >> 4 * dword & 0xf)
            copy->writers[dword] = writer;
    }
}

void copies_note_write(struct copies *copies, const struct trip *trip, const struct cache *through,
                       uint64_t address, uint64_t bytes)
{
    uint64_t *holders = holders_of(copies, address);
    uint64_t still_holding = 0;

    foreach_bit (bit, *holders) {
        for (uint64_t index = bit; index < copies->cache_count; index += 64) {
            const struct cache *cache = &copies->caches[index];
            if (!cache->sets || !cache_candidates(cache, address))
                continue;
            still_holding |= UINT64_C(1) << bit;
            struct line *line = cache == through ? NULL : cache_find(cache, address);
            if (line)
                make_stale(copies, writer_of(copies, trip, through), cache, line, bytes);
        }
    }
    *holders = still_holding;
}

void own_bytes_take(struct own_bytes *own, const struct line_copy *copy, const struct line *line,
                    const struct access *access, struct piece piece)
{
    const uint64_t differing = (line->stale | line->dirty) & piece_bytes(access, piece);

    foreach_lane (lane, differing ? piece.lanes : 0) {
        if (!get_bit(own->lanes, (uint32_t)lane))
            own->masks[lane] = 0;
        own->lanes |= UINT64_C(1) << lane;
        for (uint32_t i = 0; i < access->bytes; i++) {
            const uint64_t byte = access_address(access, lane) + i - piece.address;
            if (byte < CACHE_LINE_BYTES && get_bit(differing, (uint32_t)byte)) {
                own->bytes[lane][i] = copy->bytes[byte];
                own->masks[lane] |= 1 << i;
            }
        }
    }
}

void own_bytes_deliver(const struct own_bytes *own, const struct memory *memory,
                       const struct access *access)
{
    foreach_lane (lane, access->lanes) {
        uint8_t bytes[MAX_ACCESS_BYTES];
        memory_load(memory, access_address(access, lane), bytes, access->bytes);
        if (get_bit(own->lanes, (uint32_t)lane))
            line_merge(bytes, own->bytes[lane], own->masks[lane]);
        access_transfer(access, (uint32_t)lane, bytes);
    }
}
