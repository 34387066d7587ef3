/* Lanes into lines, and their data into and out of those lines. */
#include "sim/accurate/coalesce.h"

#include "sim/accurate/cache.h"

enum { INDEX_SLOTS = 256 }; /* twice the most pieces */

/* A hash table from a line's address to 1 + its place in the list. */
struct piece_index {
    uint8_t places[INDEX_SLOTS];
};

static void add_to_piece(struct pieces *pieces, struct piece_index *index, struct piece part)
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

uint64_t lane_byte_mask(const struct access *access, uint32_t lane, uint64_t address)
{
    uint64_t first = access->address[lane], mask = low_mask(access->bytes);
    return first >= address ? mask << (first - address) : mask >> (address - first);
}

static void add_straddler(struct pieces *pieces, struct piece_index *index, uint32_t lane)
{
    const struct access *access = pieces->access;
    uint64_t next = line_address(access->address[lane]) + CACHE_LINE_BYTES;
    uint64_t bit = UINT64_C(1) << lane;

    add_to_piece(pieces, index, (struct piece){next, bit, lane_byte_mask(access, lane, next)});
    pieces->straddlers |= bit;
    if (access->kind == ACCESS_STORE)
        access_transfer(access, lane, pieces->parts[lane]);
}

void pieces_split(struct pieces *pieces, const struct access *access)
{
    const uint64_t lane_bytes = low_mask(access->bytes);
    struct piece_index index = {0};
    struct piece run = {0}; /* neighbouring lanes in one line */

    pieces->access = access;
    pieces->count = 0;
    pieces->straddlers = 0;
    foreach_lane (lane, access->lanes) {
        uint64_t address = access->address[lane], offset = address % CACHE_LINE_BYTES;
        if (address - offset != run.address) {
            if (run.lanes)
                add_to_piece(pieces, &index, run);
            run = (struct piece){.address = address - offset};
        }
        run.lanes |= UINT64_C(1) << lane;
        run.bytes |= lane_bytes << offset;
        if (offset + access->bytes > CACHE_LINE_BYTES)
            add_straddler(pieces, &index, (uint32_t)lane);
    }
    if (run.lanes)
        add_to_piece(pieces, &index, run);
}

static void transfer_part(struct pieces *pieces, uint32_t lane, uint64_t address,
                          uint8_t *line_bytes)
{
    const struct access *access = pieces->access;
    uint64_t mask = lane_byte_mask(access, lane, address);
    uint8_t *in_line = line_bytes + lowest_bit(mask);
    uint8_t *in_lane = pieces->parts[lane] + (address + lowest_bit(mask) - access->address[lane]);

    if (access->kind == ACCESS_LOAD)
        memcpy(in_lane, in_line, count_bits(mask));
    else if (access->kind == ACCESS_STORE)
        memcpy(in_line, in_lane, count_bits(mask));
}

/* The common case of piece_transfer, without a call for each lane. */
static void transfer_dwords(const struct access *access, uint64_t lanes, uint8_t *line_bytes)
{
    for (uint32_t dword = 0; dword < access->bytes / 4; dword++) {
        uint32_t *data = access->data[dword];
        uint8_t *bytes = line_bytes + 4 * dword;
        if (access->kind == ACCESS_LOAD) {
            foreach_lane (lane, lanes)
                memcpy(&data[lane], bytes + access->address[lane] % CACHE_LINE_BYTES, 4);
        } else {
            foreach_lane (lane, lanes)
                memcpy(bytes + access->address[lane] % CACHE_LINE_BYTES, &data[lane], 4);
        }
    }
}

void piece_transfer(struct pieces *pieces, const struct piece *piece, uint8_t *line_bytes)
{
    const struct access *access = pieces->access;
    /* Where wide stores overlap, the later lane must win with all of its dwords. */
    bool any_order = access->kind == ACCESS_LOAD ||
                     (access->kind == ACCESS_STORE && access->bytes == sizeof(uint32_t));

    if (any_order && access->bytes % 4 == 0 && !(piece->lanes & pieces->straddlers)) {
        transfer_dwords(access, piece->lanes, line_bytes);
        return;
    }
    foreach_lane (lane, piece->lanes) {
        if (get_bit(pieces->straddlers, (uint32_t)lane))
            transfer_part(pieces, (uint32_t)lane, piece->address, line_bytes);
        else
            access_transfer(access, (uint32_t)lane,
                            line_bytes + access->address[lane] % CACHE_LINE_BYTES);
    }
}

void pieces_join(struct pieces *pieces)
{
    foreach_lane (lane, pieces->straddlers)
        access_transfer(pieces->access, (uint32_t)lane, pieces->parts[lane]);
}
