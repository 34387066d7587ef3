/* Reading stale bytes is a finding if either
 *
 * - the reader's workgroup has tried to acquire since, with an invalidate or a GLC load, so that it
 *   expects to see the write, whatever the value; or
 * - the write changed them, and was a plain store or came before this launch.
 *
 * What is left is a plain load that races with atomics, such as the first guess of a
 * compare-and-swap loop, which may rightly be out of date. */
#include "sim/cache/stale.h"

#include <inttypes.h>
#include <stdio.h>

#include "sim/check/check.h"
#include "sim/core/code_cache.h"

enum { WRITER_TEXT_BYTES = 160 };

static const char *describe_writer(const struct copies *copies, const struct writer *writer,
                                   char text[WRITER_TEXT_BYTES])
{
    const uint32_t age = (uint32_t)copies->l2->statistics->launches - writer->launch;
    char when[32] = "";

    if (writer->kind == WRITER_HOST)
        return "the command processor or the host wrote";
    if (writer->kind == WRITER_WRITE_BACK)
        return "a scalar cache wrote back";
    if (age)
        snprintf(when, sizeof when, ", %u launch%s earlier", age, age == 1 ? "" : "es");
    snprintf(text, WRITER_TEXT_BYTES,
             "wave %" PRIu64 " on CU %u wrote with %s at PC 0x%" PRIx64 "%s", writer->wave,
             writer->cu, opcode_name(writer->opcode, copies->l2->target), writer->pc, when);
    return text;
}

static void report(const struct trip *trip, const struct access *access, struct piece piece,
                   const struct line *line, uint32_t byte, const char *writer,
                   const uint8_t *cached, const uint8_t *fresh)
{
    uint32_t lane = 0, cached_value, fresh_value, offset = byte / 4 * 4;
    while (!get_bit(piece.lanes, lane) ||
           piece.address + byte - access_address(access, lane) >= access->bytes)
        lane++;
    memcpy(&cached_value, cached + offset, sizeof cached_value);
    memcpy(&fresh_value, fresh + offset, sizeof fresh_value);

    bool scalar = access->path == PATH_SCALAR;
    struct finding *finding = check_report(
        trip->wave, trip->op, FINDING_STALE_READ, scalar ? NO_LANE : (int32_t)lane,
        "read 0x%08x at 0x%" PRIx64 " from a stale %s line in the %s of CU %u; L2 holds "
        "0x%08x, which %s",
        cached_value, piece.address + offset, line->is_volatile ? "volatile" : "non-volatile",
        scalar ? "scalar cache" : "L1", trip->cu, fresh_value, writer);
    if (finding)
        finding->access = (struct finding_access){true, false, piece.address + offset};
}

void stale_check_read(const struct copies *copies, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, struct piece piece)
{
    const struct gpu *gpu = trip->wave->group->gpu;
    const struct line_copy *copy = copy_of(cache, line);
    const uint64_t stale = copy->stale & piece.bytes;
    /* Scratch passes from wave to wave, and none expects to see what the last one left. */
    if (!stale || !gpu->checker || access->policy.is_scratch)
        return;
    const uint8_t *fresh = l2_bytes(copies->l2, piece.address);
    uint8_t cached[CACHE_LINE_BYTES];

    copies_read(copies, cache, line, cached);
    foreach_bit (byte, stale) {
        const struct writer *writer = &copy->writers[byte / 4];
        const bool races = writer->kind == WRITER_ATOMIC &&
                           writer->launch == (uint32_t)copies->l2->statistics->launches;
        if (writer->serial <= *trip->acquired || (!races && cached[byte] != fresh[byte])) {
            char text[WRITER_TEXT_BYTES];
            report(trip, access, piece, line, (uint32_t)byte, describe_writer(copies, writer, text),
                   cached, fresh);
            return;
        }
    }
}

/* Who changed a word of the op since the cache read it; NULL if nobody did. */
static const struct writer *code_writer(const struct copies *copies, const struct cache *cache,
                                        const struct op *op)
{
    for (uint64_t at = op->address; at < op->address + op->inst.size; at += CODE_WORD_BYTES) {
        const struct line *line = cache_find(cache, line_address(at));
        const uint32_t offset = at % CACHE_LINE_BYTES;
        uint8_t cached[CACHE_LINE_BYTES];
        if (!line || !line->differs)
            continue;
        copies_read(copies, cache, line, cached);
        if (memcmp(cached + offset, l2_bytes(copies->l2, line_address(at)) + offset,
                   CODE_WORD_BYTES) != 0)
            return &copy_of(cache, line)->writers[offset / CODE_WORD_BYTES];
    }
    return NULL;
}

bool stale_check_fetch(const struct copies *copies, const struct cache *cache, struct wave *wave,
                       const struct op *op)
{
    const struct gpu *gpu = wave->group->gpu;
    const struct writer *writer = code_writer(copies, cache, op);
    char text[WRITER_TEXT_BYTES], message[2 * WRITER_TEXT_BYTES];

    if (!writer && !op_is_rewritten(gpu, op))
        return true;
    snprintf(message, sizeof message,
             "the instruction cache was not invalidated (s_icache_inv) after this instruction was "
             "replaced by one that %s",
             writer ? describe_writer(copies, writer, text) : "this launch wrote");
    if (gpu->checker)
        check_report(wave, op, FINDING_STALE_READ, NO_LANE, "%s", message);
    else
        wave_fault(wave, op, STATUS_FAULT, NO_LANE, "%s,", message);
    return gpu->checker;
}
