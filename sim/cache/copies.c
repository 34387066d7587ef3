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
        .l1_count = l2->target->cus,
        .l2 = l2,
        .holders = arena_array(arena, uint64_t, HOLDER_SLOTS),
    };
}

struct line_copy *copy_open(const struct copies *copies, struct cache *cache, struct line *line)
{
    if (!cache->copies)
        cache->copies = arena_array(copies->arena, struct line_copy, (cache->last_set + 1) * WAYS);
    struct line_copy *copy = &cache->copies[line_index(cache, line)];

    if (!line->differs)
        copy->dirty = copy->stale = 0;
    line->differs = true;
    return copy;
}

void copies_read(const struct copies *copies, const struct cache *cache, const struct line *line,
                 uint8_t bytes[CACHE_LINE_BYTES])
{
    const struct line_copy *copy = copy_of(cache, line);

    memcpy(bytes, l2_bytes(copies->l2, cache_address_of(cache, line)), CACHE_LINE_BYTES);
    if (copy)
        line_merge(bytes, copy->bytes, copy->stale | copy->dirty);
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

static void make_stale(struct line_copy *copy, const uint8_t *old, uint64_t bytes,
                       struct writer writer)
{
    line_merge(copy->bytes, old, bytes & ~(copy->stale | copy->dirty));
    copy->stale |= bytes;
    for (uint32_t dword = 0; dword < COUNT_OF(copy->writers); dword++) {
        if (bytes >> 4 * dword & 0xf)
            copy->writers[dword] = writer;
    }
}

struct write {
    const struct trip *trip;
    const struct cache *through;
    uint64_t address, bytes;
};

__attribute__((noinline)) static void snoop_line(struct copies *copies, struct cache *cache,
                                                 const struct write *write)
{
    struct line *line = cache == write->through ? NULL : cache_find(cache, write->address);

    if (line)
        make_stale(copy_open(copies, cache, line), l2_bytes(copies->l2, write->address),
                   write->bytes, writer_of(copies, write->trip, write->through));
}

/* Returns whether the cache holds any line with the same slot. */
INLINE bool snoop(struct copies *copies, struct cache *cache, const struct write *write,
                  uint64_t slot)
{
    if (!cache->sets)
        return false;
    const uint64_t *keys = cache->sets[slot & cache->last_set].keys;

#pragma GCC unroll 4
    for (uint32_t way = 0; way < WAYS; way++) {
        if (keys[way] % HOLDER_SLOTS == slot) {
            snoop_line(copies, cache, write);
            return true;
        }
    }
    return false;
}

void copies_note_write(struct copies *copies, const struct trip *trip, const struct cache *through,
                       uint64_t address, uint64_t bytes)
{
    const struct write write = {trip, through, address, bytes};
    const uint64_t slot = holder_slot(address);
    uint64_t holders = 0, is_shared = 0;

    foreach_bit (bit, copies->holders[slot]) {
        for (uint64_t cu = bit; cu < copies->l1_count; cu += 64)
            holders |= (uint64_t)snoop(copies, &copies->caches[cu], &write, slot) << bit;
    }
    copies->holders[slot] = holders;
    if (!shared_cache_may_hold(copies, address))
        return;
    for (uint32_t index = copies->l1_count; index < copies->cache_count; index++)
        is_shared |= snoop(copies, &copies->caches[index], &write, slot);
    copies->shared_holders[slot / 64] &= ~((is_shared ^ 1) << slot % 64);
}

void own_bytes_take(struct own_bytes *own, const struct line_copy *copy,
                    const struct access *access, struct piece piece)
{
    const uint64_t differing = (copy->stale | copy->dirty) & piece.bytes;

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
