/* L2 and DRAM. A write that misses allocates its line without reading DRAM: L2 keeps byte masks. */
#include "sim/cache/l2.h"

enum { L2_WAYS = 16, INTERLEAVE_BYTES = 256, TAHITI_CHANNELS = 12 };

void l2_init(struct l2 *l2, struct arena *arena, struct gpu *gpu, const struct latencies *latencies,
             struct statistics *statistics)
{
    const struct target *target = &gpu->options.target;
    *l2 = (struct l2){
        .slices = arena_array(arena, struct server, target->l2_slices),
        .channels = arena_array(arena, struct server, target->dram_channels),
        .target = target,
        .latencies = latencies,
        .memory = &gpu->memory,
        .statistics = statistics,
    };
    cache_init(&l2->cache, arena, target->l2_slices * target->l2_slice_bytes, L2_WAYS);
    if (gpu->options.observer)
        l2->dram = arena_alloc(arena, (size_t)target->l2_slices * target->l2_slice_bytes);
}

/* Which of `count` slices or channels serves an address (AMD's OpenCL optimization guide). */
static uint32_t interleave(uint64_t address, uint32_t count)
{
    if (count != TAHITI_CHANNELS)
        return (uint32_t)(address / INTERLEAVE_BYTES) % count;
    uint32_t in_triple = (address >> 11) % 3 == 1 ? 1 : 2 * get_bit(address, 8);
    return 3 * get_bits(address, 10, 9) + in_triple;
}

uint32_t l2_slice(const struct l2 *l2, uint64_t address)
{
    return interleave(address, l2->target->l2_slices);
}

static uint64_t take_channel(struct l2 *l2, uint64_t address, uint64_t now)
{
    struct server *channel = &l2->channels[interleave(address, l2->target->dram_channels)];
    return server_take(channel, now, l2->latencies->dram_line_ticks);
}

/* Returns the cycle at which the line has left. */
static uint64_t write_back(struct l2 *l2, struct line *line, uint64_t now)
{
    if (!line->dirty)
        return now;
    line->dirty = 0;
    l2->statistics->dram_written_bytes += CACHE_LINE_BYTES;
    return take_channel(l2, line->address, now);
}

/* Delays `*turn` until the displaced line has gone. */
static struct line *allocate(struct l2 *l2, uint64_t address, uint64_t now, uint64_t *turn)
{
    struct line *line = cache_claim(&l2->cache, address);
    uint64_t vacated = write_back(l2, line, now);
    *turn = MAX(*turn, vacated);
    *line = (struct line){address};
    return line;
}

static void make_dirty(struct l2 *l2, struct trip *trip, const struct l2_request *request,
                       struct line *line)
{
    if (l2->dram && !line->dirty)
        memcpy(l2->dram[line - l2->cache.lines], l2_bytes(l2, line->address), CACHE_LINE_BYTES);
    line->dirty |= request->written;
    if (request->bypass) {
        uint64_t left = write_back(l2, line, trip->now);
        trip->ready = MAX(trip->ready, left + l2->latencies->l2);
    }
}

uint64_t l2_access(struct l2 *l2, struct trip *trip, const struct l2_request *request)
{
    struct server *slice = &l2->slices[l2_slice(l2, request->address)];
    uint64_t turn = server_take_cycles(slice, trip->now, request->cycles) + request->cycles - 1;
    turn = MAX(turn, trip->start);

    struct line *line = cache_use(&l2->cache, request->address);
    bool miss = !line || request->bypass;
    if (!line)
        line = allocate(l2, request->address, trip->now, &turn);

    if (request->reads && (request->bypass || !(line->fetched || line->dirty == WHOLE_LINE))) {
        uint64_t channel_turn = take_channel(l2, request->address, trip->now);
        line->arrival = MAX(turn, channel_turn) + l2->latencies->dram;
        line->fetched = miss = true;
        l2->statistics->dram_read_bytes += CACHE_LINE_BYTES;
    }
    l2->statistics->l2.hits += !miss;
    l2->statistics->l2.misses += miss;
    trip->l2_misses += miss;
    trip->l2_lines++;

    const uint64_t ready =
        MAX(turn, request->reads ? (uint64_t)line->arrival : 0) + l2->latencies->l2;
    trip->ready = MAX(trip->ready, ready);
    if (request->written)
        make_dirty(l2, trip, request, line);
    return ready;
}

uint8_t *l2_bytes(const struct l2 *l2, uint64_t address)
{
    return memory_line_bytes(l2->memory, address, CACHE_LINE_BYTES);
}

const uint8_t *l2_dram_bytes(const struct l2 *l2, uint64_t address)
{
    const struct line *line = cache_find(&l2->cache, address);
    return l2->dram && line && line->dirty ? l2->dram[line - l2->cache.lines]
                                           : l2_bytes(l2, address);
}

struct flush {
    struct l2 *l2;
    uint64_t now, done;
    bool invalidates;
};

static bool flush_line(void *context, struct line *line)
{
    struct flush *flush = context;
    uint64_t left = write_back(flush->l2, line, flush->now);
    flush->done = MAX(flush->done, left);
    return flush->invalidates;
}

uint64_t l2_flush(struct l2 *l2, bool invalidates, uint64_t now)
{
    struct flush flush = {l2, now, now, invalidates};
    cache_sweep(&l2->cache, flush_line, &flush);
    return flush.done;
}
