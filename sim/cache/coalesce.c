/* Lanes into lines, a stretch of lanes at a time. */
#include "sim/cache/coalesce.h"

#include "sim/cache/cache.h"

enum { INDEX_SLOTS = 256 }; /* twice the most pieces */

enum { LINE_NUMBER_BITS = ADDRESS_BITS - 6 };

/* A hash table from a line's address to 1 + its place in the list. Most accesses go up through
 * memory, and need none. */
struct piece_index {
    bool is_built;
    uint8_t places[INDEX_SLOTS];
};

static void add_by_index(struct pieces *pieces, struct piece_index *index, struct piece part)
{
    uint32_t slot = (uint32_t)(part.address * UINT64_C(0x9e3779b97f4a7c15) >> 56);
    for (; index->places[slot]; slot = (slot + 1) % INDEX_SLOTS) {
        struct piece *piece = &pieces->items[index->places[slot] - 1];
        if (piece->address == part.address) {
            piece->lanes |= part.lanes;
            return;
        }
    }
    pieces->items[pieces->count++] = part;
    index->places[slot] = (uint8_t)pieces->count;
}

static void build_index(struct pieces *pieces, struct piece_index *index)
{
    const uint32_t count = pieces->count;

    *index = (struct piece_index){true};
    for (pieces->count = 0; pieces->count < count;)
        add_by_index(pieces, index, pieces->items[pieces->count]);
}

static inline void add_to_piece(struct pieces *pieces, struct piece_index *index, struct piece part)
{
    if (!index->is_built) {
        if (!pieces->count || part.address > pieces->items[pieces->count - 1].address) {
            pieces->items[pieces->count++] = part;
            return;
        }
        build_index(pieces, index);
    }
    add_by_index(pieces, index, part);
}

void pieces_split(struct pieces *pieces, const struct access *access)
{
    struct piece_index index;
    struct piece run = {0}; /* neighbouring lanes in one line */

    index.is_built = false;
    pieces->count = 0;
    pieces->straddlers = 0;
    foreach_bit (first, stretch_starts(access->lanes, access->pattern.same_line)) {
        const uint64_t lanes = stretch_lanes(access->lanes, access->pattern.same_line, first);
        const uint64_t address = line_address(access_address(access, first));

        if (address != run.address) {
            if (run.lanes)
                add_to_piece(pieces, &index, run);
            run = (struct piece){address};
        }
        run.lanes |= lanes;
        foreach_lane (lane, lanes & ~access->pattern.in_one_block) {
            if (access->low[lane] % CACHE_LINE_BYTES + access->bytes > CACHE_LINE_BYTES) {
                const uint64_t bit = UINT64_C(1) << lane;
                add_to_piece(pieces, &index, (struct piece){address + CACHE_LINE_BYTES, bit});
                pieces->straddlers |= bit;
            }
        }
    }
    if (run.lanes)
        add_to_piece(pieces, &index, run);
}

void line_filter_empty(struct line_filter *filter)
{
    if (++filter->instruction >> (64 - LINE_NUMBER_BITS))
        *filter = (struct line_filter){1};
}

static inline uint32_t add_line(struct line_filter *filter, uint64_t *lines, uint32_t count,
                                uint64_t address)
{
    const uint64_t key = address / CACHE_LINE_BYTES | filter->instruction << LINE_NUMBER_BITS;
    uint64_t *slot = &filter->keys[line_hash(address) % COUNT_OF(filter->keys)];

    lines[count] = address;
    count += *slot != key;
    *slot = key;
    return count;
}

uint32_t lines_list(struct line_filter *filter, const struct access *access,
                    uint64_t lines[MOST_LINES + 1])
{
    uint32_t count = 0;

    foreach_lane (lane, stretch_starts(access->lanes, access->pattern.same_line))
        count = add_line(filter, lines, count, line_address(access_address(access, lane)));
    foreach_lane (lane, access->lanes & ~access->pattern.in_one_block) {
        if (access->low[lane] % CACHE_LINE_BYTES + access->bytes > CACHE_LINE_BYTES)
            count = add_line(filter, lines, count,
                             line_address(access_address(access, lane)) + CACHE_LINE_BYTES);
    }
    return count;
}

uint64_t piece_bytes(const struct access *access, struct piece piece)
{
    uint64_t bytes = 0;

    foreach_bit (first, stretch_starts(piece.lanes, access->pattern.adjoining)) {
        const uint32_t last =
            highest_bit(stretch_lanes(piece.lanes, access->pattern.adjoining, first));
        /* A straddler may start in the line before. */
        const int32_t start = (int32_t)(access->low[first] - (uint32_t)piece.address);
        const uint32_t end = access->low[last] + access->bytes - (uint32_t)piece.address;
        bytes |= low_mask(end) & UINT64_MAX << MAX(start, 0);
    }
    return bytes;
}
