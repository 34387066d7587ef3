/* The caches as a whole: setting them up, commands and actions, and instruction fetch. visit.c has
 * the accesses. */
#include "sim/cache/hierarchy.h"

#include "sim/core/code_cache.h"

enum {
    INSTRUCTION_CACHE_BYTES = MOST_CACHE_SETS * WAYS * CACHE_LINE_BYTES, /* 32 KiB */
    DATA_CACHE_BYTES = 16 * 1024,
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
        .shared_indices = arena_array(arena, uint8_t, target->cus),
        .gpu = gpu,
        .target = target,
        .statistics = statistics,
        .arena = arena,
    };
    for (uint32_t cu = 0; cu < target->cus; cu++)
        hierarchy->shared_indices[cu] = (uint8_t)hierarchy_shared_index(target, cu);
    l2_init(&hierarchy->l2, arena, gpu, latencies, statistics);
    copies_init(&hierarchy->copies, arena, caches, target->cus + 2 * shared, &hierarchy->l2);
}

static struct cache *instruction_cache_of(const struct hierarchy *hierarchy, uint32_t cu)
{
    return &hierarchy->instruction_caches[hierarchy->shared_indices[cu]];
}

void hierarchy_open_cu(struct hierarchy *hierarchy, uint32_t cu)
{
    struct arena *arena = hierarchy->arena;
    if (!hierarchy->data_caches[cu].sets)
        cache_init(&hierarchy->data_caches[cu], arena, DATA_CACHE_BYTES);
    if (!scalar_cache_of(hierarchy, cu)->sets) {
        cache_init(scalar_cache_of(hierarchy, cu), arena, DATA_CACHE_BYTES);
        cache_init(instruction_cache_of(hierarchy, cu), arena, INSTRUCTION_CACHE_BYTES);
    }
}

void hierarchy_write_l2(struct hierarchy *hierarchy, struct trip *trip, const struct cache *through,
                        const struct l2_request *request)
{
    l2_access(&hierarchy->l2, trip, request);
    copies_note_write(&hierarchy->copies, trip, through, request->address, request->written);
    if (code_is_in_use(hierarchy->gpu, request->address, CACHE_LINE_BYTES))
        hierarchy->code_may_be_stale = true;
}

static void move_dirty_bytes(const struct hierarchy *hierarchy, const struct cache *cache,
                             struct line *line)
{
    struct line_copy *copy = copy_of(cache, line);

    if (!copy || !copy->dirty)
        return;
    line_merge(l2_bytes(&hierarchy->l2, cache_address_of(cache, line)), copy->bytes, copy->dirty);
    copy->dirty = 0;
    copy_settle(copy, line);
}

void hierarchy_write_back(struct hierarchy *hierarchy, struct trip *trip, const struct cache *cache,
                          struct line *line)
{
    const struct line_copy *copy = copy_of(cache, line);

    if (copy && copy->dirty)
        hierarchy_write_l2(
            hierarchy, trip, cache,
            &(struct l2_request){cache_address_of(cache, line), copy->dirty, .cycles = 1});
    move_dirty_bytes(hierarchy, cache, line);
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
    struct hierarchy *hierarchy;
    struct trip *trip;
    struct cache *cache;
    const struct command *command;
};

static bool sweep_line(void *context, struct line *line)
{
    const struct sweep *sweep = context;
    if (sweep->command->only_volatile && !line->is_volatile)
        return false;
    hierarchy_write_back(sweep->hierarchy, sweep->trip, sweep->cache, line);
    return sweep->command->invalidates;
}

void hierarchy_command(struct hierarchy *hierarchy, struct trip *trip, enum cache_command command)
{
    if (command == CACHE_INVALIDATE_INSTRUCTIONS) {
        cache_sweep(instruction_cache_of(hierarchy, trip->cu), NULL, NULL);
        return;
    }
    struct cache *cache = commands[command].scalar ? scalar_cache_of(hierarchy, trip->cu)
                                                   : &hierarchy->data_caches[trip->cu];
    cache_sweep(cache, sweep_line, &(struct sweep){hierarchy, trip, cache, &commands[command]});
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

    *cache_claim(cache, address) = (struct line){.arrival = arrival};
    copies_note_shared_fill(&hierarchy->copies, address);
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
        struct sweep sweep = {hierarchy, &trip, &caches[i], command};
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
    const uint64_t address = cache_address_of(unmapping->cache, line);

    if (address < unmapping->start || address >= unmapping->end)
        return false;
    move_dirty_bytes(unmapping->hierarchy, unmapping->cache, line);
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
