/* Reading stale bytes is a finding if either
 *
 * - the reader's workgroup has tried to acquire since, with an invalidate or a GLC load, so that it
 *   expects to see the write, whatever the value; or
 * - the write was a plain store that changed them.
 *
 * What is left is a plain load that races with atomics, such as the first guess of a
 * compare-and-swap loop, which may rightly be out of date. */
#include "sim/cache/stale.h"

#include <inttypes.h>

#include "sim/check/check.h"

/* Scratch passes from wave to wave, and none expects to see what the last one left. */
static bool is_scratch(const struct gpu *gpu, uint64_t address)
{
    return address - gpu->scratch_address < gpu->scratch_size;
}

static void report(const struct trip *trip, const struct access *access, struct piece piece,
                   const struct line *line, uint32_t byte, const struct writer *writer,
                   const uint8_t *cached, const uint8_t *fresh)
{
    uint32_t lane = 0, cached_value, fresh_value, offset = byte / 4 * 4;
    while (!get_bit(piece.lanes, lane) ||
           piece.address + byte - access_address(access, lane) >= access->bytes)
        lane++;
    memcpy(&cached_value, cached + offset, sizeof cached_value);
    memcpy(&fresh_value, fresh + offset, sizeof fresh_value);

    bool scalar = access->path == PATH_SCALAR;
    check_report(trip->wave, trip->op, FINDING_STALE_READ, scalar ? NO_LANE : (int32_t)lane,
                 "read 0x%08x at 0x%" PRIx64 " from a stale %s line in the %s of CU %u; L2 holds "
                 "0x%08x, which wave %" PRIu64 " on CU %u wrote with %s at PC 0x%" PRIx64,
                 cached_value, piece.address + offset,
                 line->is_volatile ? "volatile" : "non-volatile", scalar ? "scalar cache" : "L1",
                 trip->cu, fresh_value, writer->wave, writer->cu,
                 opcode_name(writer->op->inst.opcode, wave_target(trip->wave)),
                 wave_pc(trip->wave, writer->op));
}

void stale_check_read(const struct copies *copies, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, struct piece piece)
{
    const struct gpu *gpu = trip->wave->group->gpu;
    const uint64_t stale = line->stale & piece_bytes(access, piece);
    if (!stale || !gpu->checker || is_scratch(gpu, piece.address))
        return;
    const struct writer *writers = copy_of(copies, cache, line)->writers;
    const uint8_t *fresh = l2_bytes(copies->l2, piece.address);
    uint8_t cached[CACHE_LINE_BYTES];

    copies_read(copies, cache, line, cached);
    foreach_bit (byte, stale) {
        const struct writer *writer = &writers[byte / 4];
        bool plain = !opcode_has(writer->op->inst.opcode, OPCODE_ATOMIC);
        if (writer->cycle <= trip->acquired || (plain && cached[byte] != fresh[byte])) {
            report(trip, access, piece, line, (uint32_t)byte, writer, cached, fresh);
            return;
        }
    }
}
