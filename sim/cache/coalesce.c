/* Lanes into lines, a stretch of lanes at a time. */
#include "sim/cache/coalesce.h"

#include "sim/exec/lanes.h"

enum { INDEX_SLOTS = 256 }; /* twice the most pieces */

/* A hash table from a line's address to 1 + its place in the list. Most accesses go up through
 * memory, and need none. */
struct piece_index {
    bool is_built;
    uint8_t places[INDEX_SLOTS];
};

INLINE void add_by_index(struct pieces *pieces, struct piece_index *index, struct piece part)
{
    uint32_t slot = (uint32_t)(part.address * UINT64_C(0x9e3779b97f4a7c15) >> 56);
    for (; index->places[slot]; slot = (slot + 1) % INDEX_SLOTS) {
        struct piece *piece = &pieces->items[index->places[slot] - 1];
        if (piece->address == part.address) {
            piece->lanes |= part.lanes;
            piece->bytes |= part.bytes;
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

INLINE void add_to_piece(struct pieces *pieces, struct piece_index *index, struct piece part)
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

/* Of the line in which they all start. */
INLINE uint64_t stretch_bytes(const struct access *access, uint64_t lanes)
{
    const uint32_t *low = access->low;
    const uint32_t first = lowest_bit(lanes);
    uint64_t bytes = 0;

    if (!(lanes & (lanes - 1) & ~access->pattern.adjoining))
        return low_mask(low[highest_bit(lanes)] - low[first] + access->bytes)
               << low[first] % CACHE_LINE_BYTES;
    foreach_lane (lane, lanes)
        bytes |= low_mask(access->bytes) << low[lane] % CACHE_LINE_BYTES;
    return bytes;
}

/* Whether every lane's bytes start where those of the one before end, and fill whole lines. */
INLINE bool is_array_of_lines(const struct access *access)
{
    const uint32_t *low = access->low;

    return (access->lanes & (access->pattern.adjoining | 1)) == ALL_LANES &&
           access->pattern.is_aligned && low[0] % CACHE_LINE_BYTES == 0 &&
           low[WAVE_LANES - 1] - low[0] == (WAVE_LANES - 1) * access->bytes;
}

INLINE void split_array(struct pieces *pieces, const struct access *access)
{
    const uint32_t lines = access->bytes, line_lanes = CACHE_LINE_BYTES >> lowest_bit(lines);
    const uint64_t address = access_address(access, 0), lanes = low_mask(line_lanes);

    pieces->count = lines;
    for (uint32_t i = 0; i < lines; i++)
        pieces->items[i] =
            (struct piece){address + i * CACHE_LINE_BYTES, lanes << i * line_lanes, WHOLE_LINE};
}

void HOST(pieces_split)(struct pieces *pieces, const struct access *access)
{
    struct piece_index index;
    struct piece run = {0}; /* neighbouring lanes in one line */

    index.is_built = false;
    pieces->count = 0;
    pieces->straddlers = 0;
    if (is_array_of_lines(access)) {
        split_array(pieces, access);
        return;
    }
    foreach_bit (first, stretch_starts(access->lanes, access->pattern.same_line)) {
        const uint64_t lanes = stretch_lanes(access->lanes, access->pattern.same_line, first);
        const uint64_t address = line_address(access_address(access, first));

        if (address != run.address) {
            if (run.lanes)
                add_to_piece(pieces, &index, run);
            run = (struct piece){address};
        }
        run.lanes |= lanes;
        run.bytes |= stretch_bytes(access, lanes);
        foreach_lane (lane, lanes & ~access->pattern.in_one_block) {
            const uint32_t end = access->low[lane] % CACHE_LINE_BYTES + access->bytes;
            if (end > CACHE_LINE_BYTES) {
                add_to_piece(pieces, &index,
                             (struct piece){address + CACHE_LINE_BYTES, UINT64_C(1) << lane,
                                            low_mask(end - CACHE_LINE_BYTES)});
                pieces->straddlers |= UINT64_C(1) << lane;
            }
        }
    }
    if (run.lanes)
        add_to_piece(pieces, &index, run);
}

/* Returns where the next line goes. */
INLINE uint64_t *add_line(uint64_t *keys, uint64_t instruction, uint64_t *next, uint64_t address)
{
    const uint64_t key = line_hash(address) | instruction;
    uint64_t *slot = &keys[key % FILTER_SLOTS];
    const bool is_new = *slot != key;

    *slot = key;
    *next = line_address(address);
    return next + is_new;
}

/* Texels mostly lie in the line of the pixel above or the quad before, or in that of the last tap.
 * An access that has a pattern lies within 4 GiB of its instruction's base. */
INLINE uint64_t repeating_lanes(struct line_filter *filter, const struct access *access)
{
    const uint64_t lanes = access->lanes, last_lanes = filter->last_lanes;
    uint64_t as_last = 0, as_above = 0, as_before = 0;
    vu32 earlier = {0};

#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 lines = row_load(access->low, first) / CACHE_LINE_BYTES;
        const vu32 number = vu32_lane_numbers() + VECTOR_LANES;
        as_last |= lanes_equal(lines, row_load(filter->last_lines, first), first);
        as_above |= lanes_equal(lines, vu32_permute_quads(lines, number - 2), first);
        as_before |= lanes_equal(lines, vu32_permute_two(earlier, lines, number - 4), first);
        row_store(filter->last_lines, first, lines);
        earlier = lines;
    }
    filter->last_lanes = lanes;
    return (as_last & last_lanes) | (as_above & lanes << 2 & UINT64_MAX / 0xf * 0xc) |
           (as_before & lanes << 4);
}

uint32_t HOST(lines_list)(struct line_filter *filter, const struct access *access,
                          uint64_t lines[MOST_LINES + 1])
{
    const uint64_t instruction = filter->instruction << LINE_NUMBER_BITS;
    const uint32_t *low = access->low, *high = access->high;
    uint64_t *next = lines;
    uint64_t starts = stretch_starts(access->lanes, access->pattern.same_line);

    if (access->path == PATH_TEXTURE && access->pattern.in_one_block)
        starts &= ~repeating_lanes(filter, access);
    foreach_lane (lane, starts)
        next = add_line(filter->keys, instruction, next, (uint64_t)high[lane] << 32 | low[lane]);
    foreach_lane (lane, access->lanes & ~access->pattern.in_one_block) {
        if (low[lane] % CACHE_LINE_BYTES + access->bytes > CACHE_LINE_BYTES)
            next = add_line(filter->keys, instruction, next,
                            access_address(access, lane) + CACHE_LINE_BYTES);
    }
    return (uint32_t)(next - lines);
}
