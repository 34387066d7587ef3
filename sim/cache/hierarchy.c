/* The vector L1 is write-through and the scalar cache write-back. Neither hears of other CUs'
 * writes, so each returns what it holds until the line is dropped. Atomics execute in L2. */
#include "sim/cache/hierarchy.h"

#include "sim/cache/coalesce.h"
#include "sim/cache/stale.h"
#include "sim/core/code_cache.h"

enum {
    WAYS = 4,
    INSTRUCTION_CACHE_BYTES = MOST_CACHE_SETS * WAYS * CACHE_LINE_BYTES, /* 32 KiB */
    DATA_CACHE_BYTES = 16 * 1024,
    MTYPE_UNCACHED = 3,
};

/* One access, or one cache command, at the first cache on its path. */
struct visit {
    struct hierarchy *hierarchy;
    struct trip *trip;
    struct cache *cache;
    struct hit_counts *counts;
    bool is_scalar, is_volatile;
    bool skips_l1, skips_l2;
    bool refills; /* a load that skips L1 leaves its line there */
    const struct access *access;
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
    struct cache *caches = arena_array(arena, struct cache, target->cus + 2 * shared);

    *hierarchy = (struct hierarchy){
        .data_caches = caches,
        .instruction_caches = caches + target->cus + shared,
        .shared_count = shared,
        .gpu = gpu,
        .target = target,
        .statistics = statistics,
        .arena = arena,
    };
    l2_init(&hierarchy->l2, arena, gpu, latencies, statistics);
    copies_init(&hierarchy->copies, arena, caches, target->cus + 2 * shared, &hierarchy->l2);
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
    if (!hierarchy->data_caches[cu].sets)
        cache_init(&hierarchy->data_caches[cu], arena, DATA_CACHE_BYTES, WAYS);
    if (!scalar_cache_of(hierarchy, cu)->sets) {
        cache_init(scalar_cache_of(hierarchy, cu), arena, DATA_CACHE_BYTES, WAYS);
        cache_init(instruction_cache_of(hierarchy, cu), arena, INSTRUCTION_CACHE_BYTES, WAYS);
    }
}

/* The caller then changes the bytes. */
static void write_l2(const struct visit *visit, const struct l2_request *request)
{
    struct hierarchy *hierarchy = visit->hierarchy;
    l2_access(&hierarchy->l2, visit->trip, request);
    copies_note_write(&hierarchy->copies, visit->trip, visit->cache, request->address,
                      request->written);
    if (code_is_in_use(hierarchy->gpu, request->address, CACHE_LINE_BYTES))
        hierarchy->code_may_be_stale = true;
}

static void write_back(const struct visit *visit, struct line *line)
{
    const struct hierarchy *hierarchy = visit->hierarchy;

    if (!line->dirty)
        return;
    write_l2(visit, &(struct l2_request){line->address, line->dirty, .cycles = 1});
    line_merge(l2_bytes(&hierarchy->l2, line->address),
               copy_of(&hierarchy->copies, visit->cache, line)->bytes, line->dirty);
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

/* The caller fills it in. */
static inline struct line *allocate(const struct visit *visit, uint64_t address)
{
    struct line *line = cache_claim(visit->cache, address);
    if (visit->is_scalar)
        write_back(visit, line);
    copies_note_fill(&visit->hierarchy->copies, visit->cache, address);
    return line;
}

static uint64_t read_l2(const struct visit *visit, uint64_t address)
{
    struct l2_request request = {address, .reads = true, .bypass = visit->skips_l2, .cycles = 1};
    visit->counts->misses++;
    visit->trip->l1_misses++;
    return l2_access(&visit->hierarchy->l2, visit->trip, &request);
}

static inline struct line *fill(const struct visit *visit, uint64_t address)
{
    struct line *line = allocate(visit, address);

    *line = (struct line){address, read_l2(visit, address), visit->is_volatile};
    return line;
}

/* Returns whether it has moved the bytes, because some are not those of flat memory. */
static bool load_own_bytes(const struct visit *visit)
{
    const struct copies *copies = &visit->hierarchy->copies;
    struct pieces pieces;
    struct own_bytes own;

    own.lanes = 0;
    pieces_split(&pieces, visit->access);
    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        const struct line *line = cache_find(visit->cache, piece->address);
        if (line && line->stale)
            stale_check_read(copies, visit->trip, visit->cache, line, visit->access, *piece);
        if (line && line->stale | line->dirty)
            own_bytes_take(&own, copy_of(copies, visit->cache, line), line, visit->access, *piece);
    }
    if (own.lanes)
        own_bytes_deliver(&own, visit->hierarchy->l2.memory, visit->access);
    return own.lanes;
}

/* So that the host's own misses overlap. */
INLINE void prefetch_below(const struct visit *visit, uint64_t address)
{
    cache_prefetch(&visit->hierarchy->l2.cache, address);
    __builtin_prefetch(holders_of(&visit->hierarchy->copies, address));
}

static void load_past_l1(const struct visit *visit, const uint64_t *lines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        evict(visit, lines[i]);
        if (visit->refills)
            fill(visit, lines[i]);
        else
            read_l2(visit, lines[i]);
    }
}

/* The hits are served first. */
static void load_through_l1(const struct visit *visit, uint64_t *lines, uint32_t count)
{
    uint64_t ready = visit->trip->ready, differing = 0;
    uint32_t misses = 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct line *line = cache_use(visit->cache, lines[i]);
        if (line) {
            ready = MAX(ready, (uint64_t)line->arrival);
            differing |= line->stale | line->dirty;
        } else {
            prefetch_below(visit, lines[i]);
            lines[misses++] = lines[i];
        }
    }
    visit->counts->hits += count - misses;
    visit->trip->ready = ready;
    visit->trip->has_own_bytes |= differing != 0;
    for (uint32_t i = 0; i < misses; i++) {
        if (!cache_find(visit->cache, lines[i]))
            fill(visit, lines[i]); /* unless the filter let it through twice */
    }
}

/* As load_own_bytes. */
static bool load(const struct visit *visit)
{
    struct line_filter *filter = &visit->hierarchy->filter;
    uint64_t lines[MOST_LINES + 1];

    if (!visit->trip->loaded_lines)
        line_filter_empty(filter);
    const uint32_t count = lines_list(filter, visit->access, lines);
    visit->trip->loaded_lines += count;
    if (visit->skips_l1)
        load_past_l1(visit, lines, count);
    else
        load_through_l1(visit, lines, count);
    return visit->trip->has_own_bytes && load_own_bytes(visit);
}

/* A line that is present is updated. One that is not stays in L1 only if all of it is written. */
static void store_through(const struct visit *visit, struct piece piece)
{
    const uint64_t bytes = piece_bytes(visit->access, piece);

    if (visit->skips_l1)
        evict(visit, piece.address);
    write_l2(visit,
             &(struct l2_request){piece.address, bytes, .bypass = visit->skips_l2, .cycles = 1});

    struct line *line = cache_use(visit->cache, piece.address);
    if (line)
        line->stale &= ~bytes;
    else if (!visit->skips_l1 && bytes == WHOLE_LINE)
        *allocate(visit, piece.address) =
            (struct line){piece.address, .is_volatile = visit->is_volatile};
}

/* Only the scalar cache does this, and its dwords do not straddle. */
static void store_back(const struct visit *visit, struct piece piece)
{
    const uint64_t bytes = piece_bytes(visit->access, piece);
    struct line *line = cache_use(visit->cache, piece.address);

    visit->counts->hits += line != NULL;
    line = line ? line : fill(visit, piece.address);
    visit->trip->ready = MAX(visit->trip->ready, (uint64_t)line->arrival);
    struct line_copy *copy = copy_of(&visit->hierarchy->copies, visit->cache, line);
    foreach_lane (lane, piece.lanes)
        access_transfer(visit->access, (uint32_t)lane,
                        copy->bytes + visit->access->low[lane] % CACHE_LINE_BYTES);
    line->dirty |= bytes;
    line->stale &= ~bytes;
}

/* A slice updates a whole line in a cycle, but lanes on one address take turns. */
static void atomic(const struct visit *visit, struct piece piece)
{
    const uint64_t bytes = piece_bytes(visit->access, piece);
    const uint32_t lane_bytes = count_bits(piece.lanes) * visit->access->bytes;

    evict(visit, piece.address);
    write_l2(visit,
             &(struct l2_request){piece.address, bytes, .reads = true, .bypass = visit->skips_l2,
                                  .cycles = (uint32_t)divide_up(lane_bytes, count_bits(bytes))});
}

/* A misaligned atomic is a finding, but it still gives what flat memory would. Each lane that lies
 * in two lines visits both again. */
static void atomics(const struct visit *visit, const struct pieces *pieces)
{
    for (uint32_t i = 0; i < pieces->count; i++)
        atomic(visit, pieces->items[i]);
    foreach_lane (lane, pieces->straddlers) {
        const uint64_t address = line_address(access_address(visit->access, lane));
        atomic(visit, (struct piece){address, UINT64_C(1) << lane});
        atomic(visit, (struct piece){address + CACHE_LINE_BYTES, UINT64_C(1) << lane});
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
        .is_scalar = scalar,
    };
}

/* Otherwise SLC only tells L2 to evict the line sooner, which is not modelled. */
static void apply_policy(struct visit *visit, struct cache_policy policy)
{
    const struct target *target = visit->hierarchy->target;
    bool has_mtype = target_has(target, FEATURE_MTYPE);
    bool uncached = has_mtype && policy.mtype == MTYPE_UNCACHED;

    visit->is_volatile = has_mtype ? get_bit(target->volatile_mtypes, policy.mtype) : !policy.nv;
    visit->skips_l1 = policy.glc || uncached ||
                      (policy.slc && visit->access->kind == ACCESS_LOAD &&
                       target_has(target, QUIRK_SLC_LOAD_SKIPS_L1));
    visit->refills = !uncached && !policy.slc && !visit->is_scalar &&
                     target_has(target, QUIRK_GLC_LOAD_FILLS_L1);
    visit->skips_l2 = uncached;
}

bool hierarchy_access(struct hierarchy *hierarchy, struct trip *trip, const struct access *access)
{
    struct pieces pieces;
    struct visit visit = visit_for(hierarchy, trip, access->path == PATH_SCALAR);
    struct access canonical;
    uint32_t high[WAVE_LANES];

    if (access->lanes && access_address(access, lowest_bit(access->lanes)) >= ADDRESS_LIMIT) {
        canonical = *access;
        access_drop_sign_extension(&canonical, high);
        access = &canonical;
    }
    visit.access = access;
    apply_policy(&visit, access->policy);
    if (access->kind == ACCESS_LOAD)
        return load(&visit);
    pieces_split(&pieces, access);
    for (uint32_t i = 0; i < pieces.count; i++)
        prefetch_below(&visit, pieces.items[i].address);
    if (access->kind == ACCESS_ATOMIC) {
        atomics(&visit, &pieces);
        return false;
    }

    const bool stays_in_cache = visit.is_scalar && !visit.skips_l1;
    for (uint32_t i = 0; i < pieces.count; i++)
        (stays_in_cache ? store_back : store_through)(&visit, pieces.items[i]);
    return stays_in_cache;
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

/* The ops come from the code cache, so the line only gives the time, and shows if it goes stale. */
uint64_t hierarchy_fetch(struct hierarchy *hierarchy, struct trip *trip, uint64_t address,
                         uint64_t head_start)
{
    struct cache *cache = instruction_cache_of(hierarchy, trip->cu);
    struct l2_request request = {address, .reads = true, .cycles = 1};
    const uint64_t answered =
        l2_access(&hierarchy->l2, trip, &request) + hierarchy->l2.latencies->scalar_cache;
    const uint64_t arrival = answered - MIN(head_start, answered - trip->start);

    *cache_claim(cache, address) = (struct line){address, arrival};
    copies_note_fill(&hierarchy->copies, cache, address);
    hierarchy->statistics->instruction_cache.misses++;
    return arrival;
}

/* What each enum cache_action above L2 has every cache of its kind do. */
static const struct {
    enum cache_action action;
    enum cache_command command;
} broadcasts[] = {
    {CACHES_INVALIDATE_L1_VOLATILE, CACHE_INVALIDATE_L1_VOLATILE},
    {CACHES_INVALIDATE_SCALAR, CACHE_INVALIDATE_SCALAR},
    {CACHES_INVALIDATE_SCALAR_VOLATILE, CACHE_INVALIDATE_SCALAR_VOLATILE},
    {CACHES_WRITE_BACK_SCALAR, CACHE_WRITE_BACK_SCALAR},
};

static void broadcast(struct hierarchy *hierarchy, const struct command *command, uint64_t now)
{
    const uint32_t cus = hierarchy->target->cus;
    struct cache *caches = hierarchy->data_caches + (command->scalar ? cus : 0);
    struct trip trip = {.now = now, .start = now};

    for (uint32_t i = 0; i < (command->scalar ? hierarchy->shared_count : cus); i++) {
        struct sweep sweep = {{hierarchy, &trip, &caches[i]}, command};
        cache_sweep(&caches[i], sweep_line, &sweep);
    }
}

static void empty_clean_caches(struct cache *caches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        cache_sweep(&caches[i], NULL, NULL);
}

uint64_t hierarchy_act(struct hierarchy *hierarchy, uint32_t actions, uint64_t now)
{
    if (actions & CACHES_INVALIDATE_L1)
        empty_clean_caches(hierarchy->data_caches, hierarchy->target->cus);
    for (size_t i = 0; i < COUNT_OF(broadcasts); i++) {
        if (actions & broadcasts[i].action)
            broadcast(hierarchy, &commands[broadcasts[i].command], now);
    }
    if (actions & CACHES_INVALIDATE_INSTRUCTIONS)
        empty_clean_caches(hierarchy->instruction_caches, hierarchy->shared_count);
    if (actions & (CACHES_WRITE_BACK_L2 | CACHES_INVALIDATE_L2))
        return l2_flush(&hierarchy->l2, actions & CACHES_INVALIDATE_L2, now);
    return now;
}

void hierarchy_note_write(struct hierarchy *hierarchy, uint64_t address, uint64_t size,
                          uint64_t now)
{
    const struct trip trip = {.now = now};
    const uint64_t end = address + size;

    for (uint64_t line = line_address(address); line < end; line += CACHE_LINE_BYTES) {
        const uint64_t bytes = low_mask((uint32_t)MIN(end - line, CACHE_LINE_BYTES)) &
                               WHOLE_LINE << (MAX(address, line) - line);
        copies_note_write(&hierarchy->copies, &trip, NULL, line, bytes);
    }
}

struct unmapping {
    const struct hierarchy *hierarchy;
    const struct cache *cache;
    uint64_t start, end;
};

static bool forget_line(void *context, struct line *line)
{
    const struct unmapping *unmapping = context;
    const struct hierarchy *hierarchy = unmapping->hierarchy;

    if (line->address < unmapping->start || line->address >= unmapping->end)
        return false;
    if (line->dirty)
        line_merge(l2_bytes(&hierarchy->l2, line->address),
                   copy_of(&hierarchy->copies, unmapping->cache, line)->bytes, line->dirty);
    line->dirty = 0;
    return true;
}

void hierarchy_forget(struct hierarchy *hierarchy, uint64_t address, uint64_t size)
{
    for (uint32_t i = 0; i < hierarchy->copies.cache_count; i++) {
        struct cache *cache = &hierarchy->copies.caches[i];
        struct unmapping unmapping = {hierarchy, cache, line_address(address),
                                      address + MAX(size, 1)};
        cache_sweep(cache, forget_line, &unmapping);
    }
}
