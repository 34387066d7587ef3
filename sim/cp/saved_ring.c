/* A ring's state as bytes. Captures store them, so their meaning must not change. */
#include "sim/cp/processor.h"

/* A pair of dwords follows for each register: its byte address and its value. */
struct saved_ring {
    uint64_t indirect_base, index_base;
    uint32_t index_limit;
    uint8_t is_visible, skips_predicated, counts_statistics, unused;
};

struct bytes ring_save(struct arena *arena, const struct ring *ring)
{
    const struct saved_ring head = {ring->indirect_base,    ring->index_base,
                                    ring->index_limit,      ring->is_visible,
                                    ring->skips_predicated, ring->gpu->queries.counts_statistics};
    uint8_t *bytes = arena_alloc(arena, sizeof head + REGISTER_COUNT * sizeof(uint32_t[2]));
    size_t size = sizeof head;

    memcpy(bytes, &head, sizeof head);
    for (enum register_id id = REG_NONE + 1; id < REGISTER_COUNT; id++) {
        const uint32_t pair[] = {register_address(id, ring->gfx), ring->registers.values[id]};
        if (pair[0]) {
            memcpy(bytes + size, pair, sizeof pair);
            size += sizeof pair;
        }
    }
    return (struct bytes){bytes, size};
}

bool ring_restore(struct ring *ring, struct bytes saved)
{
    struct saved_ring head;
    uint32_t pair[2];

    if (saved.size < sizeof head || (saved.size - sizeof head) % sizeof pair)
        return false;
    memcpy(&head, saved.data, sizeof head);
    ring->indirect_base = head.indirect_base;
    ring->index_base = head.index_base;
    ring->index_limit = head.index_limit;
    ring->is_visible = head.is_visible;
    ring->skips_predicated = head.skips_predicated;
    ring->gpu->queries.counts_statistics = head.counts_statistics;
    for (size_t at = sizeof head; at < saved.size; at += sizeof pair) {
        memcpy(pair, saved.data + at, sizeof pair);
        const enum register_id id = register_map_find(&ring->map, pair[0]);
        if (id)
            ring->registers.values[id] = pair[1];
    }
    return true;
}
