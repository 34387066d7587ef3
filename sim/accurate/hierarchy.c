/* The vector L1 is write-through and the scalar cache write-back. Neither hears of other CUs'
 * writes, so each returns what it holds until the line is dropped. Atomics execute in L2. */
#include "sim/accurate/hierarchy.h"

#include "sim/accurate/coalesce.h"
#include "sim/accurate/stale.h"

enum {
    L1_BYTES = 16 * 1024,
    SCALAR_CACHE_BYTES = 16 * 1024,
    INSTRUCTION_CACHE_BYTES = 32 * 1024,
    WAYS = 4,
    MTYPE_UNCACHED = 3,
};

/* One access, or one cache command, at the first cache on its path. */
struct visit {
    struct hierarchy *hierarchy;
    struct trip *trip;
    struct cache *cache;
    struct hit_counts *counts;
    bool is_volatile;
    bool skips_l1, skips_l2;
    struct pieces *pieces;
};

uint32_t hierarchy_shared_index(const struct target *target, uint32_t cu)
{
    uint32_t engines = target->shader_engines;
    return cu / engines / target->cus_per_scalar_cache * engines + cu % engines;
}

void hierarchy_init(struct hierarchy *hierarchy, struct arena *arena, struct gpu *gpu,
                    const struct latencies *latencies, struct statistics *statistics)
{
    const struct target *target = &gpu->options.target;
    uint32_t shared = hierarchy_shared_index(target, target->cus - 1) + target->shader_engines;

    *hierarchy = (struct hierarchy){
        .data_caches = arena_array(arena, struct cache, target->cus + shared),
        .instruction_caches = arena_array(arena, struct cache, shared),
        .shared_count = shared,
        .target = target,
        .statistics = statistics,
        .arena = arena,
    };
    l2_init(&hierarchy->l2, arena, gpu, latencies, statistics);
    if (!gpu->options.no_checkers)
        hierarchy->watch =
            stale_watch_create(arena, hierarchy->data_caches, target->cus + shared, &hierarchy->l2);
}

static struct cache *scalar_cache_of(const struct hierarchy *hierarchy, uint32_t cu)
{
    const struct target *target = hierarchy->target;
    return &hierarchy->data_caches[target->cus + hierarchy_shared_index(target, cu)];
}

static struct cache *instruction_cache_of(const struct hierarchy *hierarchy, uint32_t cu)
{
    return &hierarchy->instruction_caches[hierarchy_shared_index(hierarchy->target, cu)];
}

void hierarchy_open_cu(struct hierarchy *hierarchy, uint32_t cu)
{
    struct arena *arena = hierarchy->arena;
    if (!hierarchy->data_caches[cu].tags)
        cache_init(&hierarchy->data_caches[cu], arena, L1_BYTES, WAYS);
    if (!scalar_cache_of(hierarchy, cu)->tags) {
        cache_init(scalar_cache_of(hierarchy, cu), arena, SCALAR_CACHE_BYTES, WAYS);
        cache_init(instruction_cache_of(hierarchy, cu), arena, INSTRUCTION_CACHE_BYTES, WAYS);
    }
}

static struct line *open_l2(const struct visit *visit, const struct l2_request *request)
{
    uint64_t ready;
    return l2_open(&visit->hierarchy->l2, visit->trip, request, &ready);
}

static void close_l2(const struct visit *visit, const struct l2_request *request, struct line *line)
{
    struct hierarchy *hierarchy = visit->hierarchy;
    l2_written(&hierarchy->l2, visit->trip, request, line);
    if (hierarchy->watch && visit->trip->wave)
        stale_note_write(hierarchy->watch, visit->trip, visit->cache, request->address,
                         request->written);
}

static void write_back(const struct visit *visit, struct line *line)
{
    if (!line->dirty)
        return;
    struct l2_request request = {.address = line->address, .written = line->dirty, .cycles = 1};
    struct line *below = open_l2(visit, &request);
    line_merge(below->bytes, line->bytes, line->dirty);
    close_l2(visit, &request, below);
    line->dirty = 0;
}

static void evict(const struct visit *visit, uint64_t address)
{
    struct line *line = cache_find(visit->cache, address);
    if (line) {
        write_back(visit, line);
        cache_drop(visit->cache, line);
    }
}

/* The caller supplies the bytes. */
static struct line *allocate(const struct visit *visit, uint64_t address)
{
    struct line *line = cache_claim(visit->cache, address);
    write_back(visit, line);
    line->address = address;
    line->arrival = 0;
    line->stale = 0;
    line->is_volatile = visit->is_volatile;
    if (visit->hierarchy->watch)
        stale_note_fill(visit->hierarchy->watch, visit->cache, address);
    return line;
}

static struct line *read_l2(const struct visit *visit, uint64_t address, uint64_t *ready)
{
    struct l2_request request = {address, .reads = true, .bypass = visit->skips_l2, .cycles = 1};
    visit->counts->misses++;
    visit->trip->l1_misses++;
    return l2_open(&visit->hierarchy->l2, visit->trip, &request, ready);
}

static struct line *find_or_fill(const struct visit *visit, uint64_t address)
{
    struct line *line = cache_use(visit->cache, address);
    if (line) {
        visit->counts->hits++;
        visit->trip->ready = MAX(visit->trip->ready, line->arrival);
        return line;
    }
    line = allocate(visit, address);
    memcpy(line->bytes, read_l2(visit, address, &line->arrival)->bytes, CACHE_LINE_BYTES);
    return line;
}

static void load(const struct visit *visit, const struct piece *piece)
{
    struct line *line;
    if (visit->skips_l1) {
        uint64_t ready;
        evict(visit, piece->address);
        line = read_l2(visit, piece->address, &ready);
    } else {
        line = find_or_fill(visit, piece->address);
        if (line->stale & piece->bytes)
            stale_check_read(visit->hierarchy->watch, visit->trip, visit->cache, line,
                             visit->pieces->access, piece);
    }
    piece_transfer(visit->pieces, piece, line->bytes);
}

/* A line that is present is updated. One that is not stays in L1 only if all of it is written. */
static void store_through(const struct visit *visit, const struct piece *piece)
{
    struct l2_request request = {piece->address, piece->bytes, .bypass = visit->skips_l2,
                                 .cycles = 1};
    if (visit->skips_l1)
        evict(visit, piece->address);
    struct line *below = open_l2(visit, &request);
    piece_transfer(visit->pieces, piece, below->bytes);
    close_l2(visit, &request, below);

    struct line *line = cache_use(visit->cache, piece->address);
    if (!line && !visit->skips_l1 && piece->bytes == WHOLE_LINE)
        line = allocate(visit, piece->address);
    if (line) {
        line_merge(line->bytes, below->bytes, piece->bytes);
        line->stale &= ~piece->bytes;
    }
}

static void store_back(const struct visit *visit, const struct piece *piece)
{
    struct line *line = find_or_fill(visit, piece->address);
    piece_transfer(visit->pieces, piece, line->bytes);
    line->dirty |= piece->bytes;
    line->stale &= ~piece->bytes;
}

/* A slice updates a whole line in a cycle, but lanes on one address take turns. */
static struct l2_request atomic_request(const struct visit *visit, const struct piece *piece)
{
    uint32_t lane_bytes = count_bits(piece->lanes) * visit->pieces->access->bytes;
    return (struct l2_request){piece->address, piece->bytes, .reads = true,
                               .bypass = visit->skips_l2,
                               .cycles = (uint32_t)divide_up(lane_bytes, count_bits(piece->bytes))};
}

static void atomic(const struct visit *visit, const struct piece *piece)
{
    struct l2_request request = atomic_request(visit, piece);
    evict(visit, piece->address);
    struct line *line = open_l2(visit, &request);
    piece_transfer(visit->pieces, piece, line->bytes);
    close_l2(visit, &request, line);
}

/* A misaligned atomic is a finding, but it still gives what flat memory would. */
static void straddling_atomic(const struct visit *visit, uint32_t lane)
{
    const struct access *access = visit->pieces->access;
    uint8_t both[2][CACHE_LINE_BYTES];
    struct l2_request requests[2];
    struct line *lines[2];

    for (uint32_t i = 0; i < 2; i++) {
        uint64_t address = line_address(access->address[lane]) + i * CACHE_LINE_BYTES;
        struct piece piece = {address, UINT64_C(1) << lane, lane_byte_mask(access, lane, address)};
        requests[i] = atomic_request(visit, &piece);
        lines[i] = open_l2(visit, &requests[i]);
        memcpy(both[i], lines[i]->bytes, CACHE_LINE_BYTES);
    }
    access_transfer(access, lane, (uint8_t *)both + access->address[lane] % CACHE_LINE_BYTES);
    for (uint32_t i = 0; i < 2; i++) {
        memcpy(lines[i]->bytes, both[i], CACHE_LINE_BYTES);
        close_l2(visit, &requests[i], lines[i]);
    }
}

static struct visit visit_for(struct hierarchy *hierarchy, struct trip *trip, bool scalar)
{
    struct statistics *statistics = hierarchy->statistics;
    return (struct visit){
        .hierarchy = hierarchy,
        .trip = trip,
        .cache = scalar ? scalar_cache_of(hierarchy, trip->cu) : &hierarchy->data_caches[trip->cu],
        .counts = scalar ? &statistics->scalar_cache : &statistics->l1,
    };
}

static void apply_policy(struct visit *visit, struct cache_policy policy)
{
    const struct target *target = visit->hierarchy->target;
    bool has_mtype = target->gfx < GFX9;
    bool uncached = has_mtype && policy.mtype == MTYPE_UNCACHED;

    visit->is_volatile = has_mtype ? get_bit(target->volatile_mtypes, policy.mtype) : !policy.nv;
    visit->skips_l1 = policy.glc || uncached;
    visit->skips_l2 = policy.slc || uncached;
}

void hierarchy_access(struct hierarchy *hierarchy, struct trip *trip, const struct access *access)
{
    struct pieces pieces;
    struct visit visit = visit_for(hierarchy, trip, access->path == PATH_SCALAR);
    visit.pieces = &pieces;
    apply_policy(&visit, access->policy);
    pieces_split(&pieces, access);

    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (access->kind == ACCESS_LOAD)
            load(&visit, piece);
        else if (access->kind == ACCESS_ATOMIC)
            atomic(&visit, piece);
        else if (access->path == PATH_SCALAR && !visit.skips_l1)
            store_back(&visit, piece);
        else
            store_through(&visit, piece);
    }
    if (access->kind == ACCESS_LOAD)
        pieces_join(&pieces);
    if (access->kind == ACCESS_ATOMIC) {
        foreach_lane (lane, pieces.straddlers)
            straddling_atomic(&visit, (uint32_t)lane);
    }
}

static const struct command {
    bool scalar, only_volatile, invalidates;
} commands[] = {
    [CACHE_INVALIDATE_L1] = {.invalidates = true},
    [CACHE_INVALIDATE_L1_VOLATILE] = {.invalidates = true, .only_volatile = true},
    [CACHE_INVALIDATE_SCALAR] = {.scalar = true, .invalidates = true},
    [CACHE_INVALIDATE_SCALAR_VOLATILE] = {.scalar = true,
                                          .invalidates = true,
                                          .only_volatile = true},
    [CACHE_WRITE_BACK_SCALAR] = {.scalar = true},
    [CACHE_WRITE_BACK_SCALAR_VOLATILE] = {.scalar = true, .only_volatile = true},
};

struct sweep {
    struct visit visit;
    const struct command *command;
};

static bool sweep_line(void *context, struct line *line)
{
    const struct sweep *sweep = context;
    if (sweep->command->only_volatile && !line->is_volatile)
        return false;
    write_back(&sweep->visit, line);
    return sweep->command->invalidates;
}

void hierarchy_command(struct hierarchy *hierarchy, struct trip *trip, enum cache_command command)
{
    if (command == CACHE_INVALIDATE_INSTRUCTIONS) {
        cache_sweep(instruction_cache_of(hierarchy, trip->cu), NULL, NULL);
        return;
    }
    struct sweep sweep = {visit_for(hierarchy, trip, commands[command].scalar), &commands[command]};
    cache_sweep(sweep.visit.cache, sweep_line, &sweep);
}

/* Code is decoded beforehand, so only the time matters. */
void hierarchy_fetch(struct hierarchy *hierarchy, struct trip *trip, uint64_t address)
{
    struct line *line = cache_claim(instruction_cache_of(hierarchy, trip->cu), address);
    struct l2_request request = {address, .reads = true, .cycles = 1};
    line->address = address;
    l2_open(&hierarchy->l2, trip, &request, &line->arrival);
    hierarchy->statistics->instruction_cache.misses++;
}

uint64_t hierarchy_flush(struct hierarchy *hierarchy, uint64_t now)
{
    const uint32_t cus = hierarchy->target->cus;
    struct trip trip = {.now = now, .start = now};
    struct sweep sweep = {{hierarchy, &trip}, &commands[CACHE_INVALIDATE_SCALAR]};

    for (uint32_t cu = 0; cu < cus; cu++)
        cache_sweep(&hierarchy->data_caches[cu], NULL, NULL);
    for (uint32_t i = 0; i < hierarchy->shared_count; i++) {
        cache_sweep(&hierarchy->data_caches[cus + i], sweep_line, &sweep);
        cache_sweep(&hierarchy->instruction_caches[i], NULL, NULL);
    }
    return l2_flush(&hierarchy->l2, now);
}
