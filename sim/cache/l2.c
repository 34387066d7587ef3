/* L2 and DRAM. A write that misses allocates its line without reading DRAM: L2 keeps byte masks. */
#include "sim/cache/l2.h"

#include "sim/engine/accurate/observer.h"

void l2_init(struct l2 *l2, struct arena *arena, struct gpu *gpu, const struct latencies *latencies,
             struct statistics *statistics)
{
    const struct target *target = &gpu->options.target;
    *l2 = (struct l2){
        .slices = arena_array(arena, struct server, target->l2_slices),
        .slice_count = target->l2_slices,
        .target = target,
        .latencies = latencies,
        .memory = &gpu->memory,
        .statistics = statistics,
    };
    l2_tags_init(&l2->tags, arena, target->l2_slices * target->l2_slice_bytes);
    dram_init(&l2->dram, arena, target);
    if (observer_sees_waves(gpu->options.observer))
        l2->old_bytes = arena_alloc(arena, (size_t)target->l2_slices * target->l2_slice_bytes);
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
INLINE uint64_t write_back(struct l2 *l2, struct l2_place place, uint64_t now)
{
    struct l2_set *set = &l2->tags.sets[place.set];

    if (!get_bit(set->dirty, place.way))
        return now;
    set->dirty &= ~(1u << place.way);
    set->all_dirty &= ~(1u << place.way);
    return write_dram(l2, l2->tags.lines[l2_index(&l2->tags, place)].address, now);
}

static void keep_old_bytes(struct l2 *l2, uint64_t address, uint32_t index)
{
    const uint8_t *bytes = l2_bytes(l2, address);

    if (bytes)
        memcpy(l2->old_bytes[index], bytes, CACHE_LINE_BYTES);
}

INLINE void make_dirty(struct l2 *l2, struct l2_place place, struct l2_request request)
{
    struct l2_set *set = &l2->tags.sets[place.set];
    const uint32_t index = l2_index(&l2->tags, place);
    const bool was_dirty = get_bit(set->dirty, place.way);
    uint64_t bytes = request.written;

    if (l2->old_bytes && !was_dirty)
        keep_old_bytes(l2, request.address, index);
    if (bytes != WHOLE_LINE) {
        bytes |= was_dirty ? l2->tags.dirty_bytes[index] : 0;
        l2->tags.dirty_bytes[index] = bytes;
    }
    set->dirty |= 1u << place.way;
    set->all_dirty |= (uint32_t)(bytes == WHOLE_LINE) << place.way;
}

/* The part of a trip that changes with each line, where the host can keep it in registers. */
struct tally {
    uint64_t now, start, ready;
    uint32_t misses;
    /* The lines of a chunk of INTERLEAVE_BYTES share a slice and a mark, and have adjacent sets. */
    uint64_t chunk; /* 1 + the number of the last */
    struct server *slice;
    uint32_t first_set;
    uint8_t mark;
};

INLINE struct l2_place find_in_chunk(struct l2 *l2, struct tally *tally, uint64_t address)
{
    const uint64_t offset = address % INTERLEAVE_BYTES;

    if (tally->chunk != 1 + address / INTERLEAVE_BYTES) {
        tally->chunk = 1 + address / INTERLEAVE_BYTES;
        tally->slice = &l2->slices[l2_slice(l2, address)];
        tally->first_set = l2_set_number(&l2->tags, address - offset);
        tally->mark = l2_mark(&l2->tags, address);
    }
    return l2_find_in(&l2->tags, tally->first_set + (uint32_t)offset / CACHE_LINE_BYTES,
                      tally->mark, address);
}

INLINE uint64_t serve(struct l2 *l2, struct tally *tally, struct l2_request request)
{
    struct l2_place place = find_in_chunk(l2, tally, request.address);
    struct l2_set *set = &l2->tags.sets[place.set];
    uint64_t turn =
        server_take_cycles(tally->slice, tally->now, request.cycles) + request.cycles - 1;
    bool misses = request.bypass;

    turn = MAX(turn, tally->start);
    if (place.way == L2_WAYS) {
        place.way = l2_victim(set);
        const uint64_t vacated = write_back(l2, place, tally->now);
        turn = MAX(turn, vacated);
        l2_claim(&l2->tags, place.set, tally->mark, request.address);
        misses = true;
    } else {
        l2_promote(set, place.way);
    }
    if (request.reads) {
        struct l2_line *line = &l2->tags.lines[l2_index(&l2->tags, place)];
        if (misses || !get_bit(set->fetched | set->all_dirty, place.way)) {
            const uint64_t channel_turn = read_dram(l2, request.address, tally->now);
            line->arrival = MAX(turn, channel_turn) + l2->latencies->dram;
            set->fetched |= 1u << place.way;
            misses = true;
        }
        turn = MAX(turn, line->arrival);
    }
    if (request.written)
        make_dirty(l2, place, request);
    const uint64_t left = request.written && request.bypass ? write_back(l2, place, tally->now) : 0;

    tally->misses += misses;
    tally->ready = MAX(tally->ready, MAX(turn, left));
    return turn + l2->latencies->l2;
}

/* `lines` is not 0. */
INLINE void add_to_trip(struct l2 *l2, struct trip *trip, struct tally tally, uint32_t lines)
{
    l2->statistics->l2.hits += lines - tally.misses;
    l2->statistics->l2.misses += tally.misses;
    trip->l2_misses += tally.misses;
    trip->l2_lines += lines;
    trip->ready = MAX(trip->ready, tally.ready + l2->latencies->l2);
}

uint64_t l2_access(struct l2 *l2, struct trip *trip, const struct l2_request *request)
{
    struct tally tally = {trip->now, trip->start};
    const uint64_t ready = serve(l2, &tally, *request);

    add_to_trip(l2, trip, tally, 1);
    return ready;
}

void l2_read_lines(struct l2 *l2, struct trip *trip, uint64_t *lines, uint32_t count)
{
    struct tally tally = {trip->now, trip->start};

    for (uint64_t *line = lines; line < lines + count; line++)
        *line = serve(l2, &tally, (struct l2_request){*line, .reads = true, .cycles = 1});
    if (count)
        add_to_trip(l2, trip, tally, count);
}

void l2_write_pieces(struct l2 *l2, struct trip *trip, const struct piece *pieces, uint32_t count)
{
    struct tally tally = {trip->now, trip->start};

    for (const struct piece *piece = pieces; piece < pieces + count; piece++)
        serve(l2, &tally, (struct l2_request){piece->address, piece->bytes, .cycles = 1});
    if (count)
        add_to_trip(l2, trip, tally, count);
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
    memset(l2->slices, 0, l2->slice_count * sizeof *l2->slices);
    dram_rewind(&l2->dram);
}

uint8_t *l2_bytes(const struct l2 *l2, uint64_t address)
{
    return memory_line_bytes(l2->memory, address, CACHE_LINE_BYTES);
}

bool l2_dirty_bytes(const struct l2 *l2, uint64_t address, uint64_t *bytes)
{
    const struct l2_place place = l2_find(&l2->tags, address);
    const struct l2_set *set = &l2->tags.sets[place.set];

    *bytes = get_bit(set->all_dirty, place.way) ? WHOLE_LINE
             : get_bit(set->dirty, place.way)   ? l2->tags.dirty_bytes[l2_index(&l2->tags, place)]
                                                : 0;
    return place.way < L2_WAYS;
}

const uint8_t *l2_dram_bytes(const struct l2 *l2, uint64_t address)
{
    const struct l2_place place = l2_find(&l2->tags, address);

    return l2->old_bytes && get_bit(l2->tags.sets[place.set].dirty, place.way)
               ? l2->old_bytes[l2_index(&l2->tags, place)]
               : l2_bytes(l2, address);
}

/* Way by way, so that neighbours in memory leave together. The order of the ways is assumed. */
static void write_back_sets(struct l2 *l2, uint32_t first, uint64_t sets, uint64_t now)
{
    uint32_t ways = 0;

    foreach_bit (set, sets)
        ways |= l2->tags.sets[first + set].dirty;
    for (uint32_t turn = 0; ways && turn < L2_WAYS; turn++) {
        const uint32_t way = turn / 2 + turn % 2 * (L2_WAYS / 2);
        foreach_bit (set, get_bit(ways, way) ? sets : 0)
            write_back(l2, (struct l2_place){first + (uint32_t)set, way}, now);
    }
}

uint64_t l2_flush(struct l2 *l2, bool invalidates, uint64_t now)
{
    for (uint32_t first = 0; first < l2->tags.set_count; first += 64) {
        uint64_t *used = &l2->tags.used_sets[first / 64];
        write_back_sets(l2, first, *used, now);
        foreach_bit (set, invalidates ? *used : 0)
            l2->tags.sets[first + set].valid = 0;
        *used = invalidates ? 0 : *used;
    }
    const uint64_t done = dram_idle_cycle(&l2->dram);
    return MAX(done, now);
}
