/* L2 and DRAM. A write that misses allocates its line without reading DRAM: L2 keeps byte masks. */
#include "sim/cache/l2.h"

enum { L2_WAYS = 16 };

void l2_init(struct l2 *l2, struct arena *arena, struct gpu *gpu, const struct latencies *latencies,
             struct statistics *statistics)
{
    const struct target *target = &gpu->options.target;
    *l2 = (struct l2){
        .slices = arena_array(arena, struct server, target->l2_slices),
        .target = target,
        .latencies = latencies,
        .memory = &gpu->memory,
        .statistics = statistics,
    };
    cache_init(&l2->cache, arena, target->l2_slices * target->l2_slice_bytes, L2_WAYS);
    l2->cache.plain_bits = INTERLEAVE_BYTES / CACHE_LINE_BYTES - 1;
    dram_init(&l2->dram, arena, target);
    if (gpu->options.observer)
        l2->old_bytes = arena_alloc(arena, (size_t)target->l2_slices * target->l2_slice_bytes);
}

uint32_t l2_slice(const struct l2 *l2, uint64_t address)
{
    return interleave(address, l2->target->l2_slices, l2->dram.is_hashed);
}

static uint64_t read_dram(struct l2 *l2, uint64_t address, uint64_t now)
{
    l2->statistics->dram_read_bytes += CACHE_LINE_BYTES;
    return dram_read(&l2->dram, address, now);
}

static uint64_t write_dram(struct l2 *l2, uint64_t address, uint64_t now)
{
    l2->statistics->dram_written_bytes += CACHE_LINE_BYTES;
    return dram_write(&l2->dram, address, now);
}

/* Returns the cycle at which the line has left. */
static uint64_t write_back(struct l2 *l2, struct line *line, uint64_t now)
{
    if (!line->dirty)
        return now;
    line->dirty = 0;
    return write_dram(l2, line->address, now);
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
    const uint8_t *bytes = l2->old_bytes && !line->dirty ? l2_bytes(l2, line->address) : NULL;

    if (bytes)
        memcpy(l2->old_bytes[line - l2->cache.lines], bytes, CACHE_LINE_BYTES);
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
        uint64_t channel_turn = read_dram(l2, request->address, trip->now);
        line->arrival = MAX(turn, channel_turn) + l2->latencies->dram;
        line->fetched = miss = true;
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

uint64_t l2_access_target(struct l2 *l2, uint64_t address, bool reads, bool writes, uint64_t now)
{
    struct trip trip = {.now = now, .start = now};

    if (!target_has(l2->target, QUIRK_TARGETS_BYPASS_L2))
        return l2_access(l2, &trip,
                         &(struct l2_request){address, writes ? WHOLE_LINE : 0, reads,
                                              .cycles = (uint32_t)reads + writes});
    const uint64_t read = reads ? read_dram(l2, address, now) + l2->latencies->dram : now;
    const uint64_t written = writes ? write_dram(l2, address, now) : now;
    return MAX(read, written);
}

void l2_rewind(struct l2 *l2)
{
    memset(l2->slices, 0, l2->target->l2_slices * sizeof *l2->slices);
    dram_rewind(&l2->dram);
}

uint8_t *l2_bytes(const struct l2 *l2, uint64_t address)
{
    return memory_line_bytes(l2->memory, address, CACHE_LINE_BYTES);
}

const uint8_t *l2_dram_bytes(const struct l2 *l2, uint64_t address)
{
    const struct line *line = cache_find(&l2->cache, address);
    return l2->old_bytes && line && line->dirty ? l2->old_bytes[line - l2->cache.lines]
                                                : l2_bytes(l2, address);
}

/* Way by way, so that neighbours in memory leave together. */
static void write_back_sets(struct l2 *l2, uint32_t first, uint64_t sets, uint64_t now)
{
    uint64_t ways = 0;

    foreach_bit (set, sets)
        ways |= l2->cache.sets[first + set].valid;
    foreach_bit (flag, ways) {
        foreach_bit (set, sets)
            write_back(l2,
                       cache_line(&l2->cache, first + (uint32_t)set, flagged_way((uint32_t)flag)),
                       now);
    }
}

uint64_t l2_flush(struct l2 *l2, bool invalidates, uint64_t now)
{
    for (uint32_t first = 0; first < l2->cache.set_count; first += 64)
        write_back_sets(l2, first, l2->cache.used_sets[first / 64], now);
    if (invalidates)
        cache_sweep(&l2->cache, NULL, NULL);
    const uint64_t done = dram_idle_cycle(&l2->dram);
    return MAX(done, now);
}
