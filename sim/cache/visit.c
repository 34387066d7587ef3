/* Loads, stores and atomics at the first cache on their path. The vector L1 is write-through and
 * the scalar cache write-back. Neither hears of other CUs' writes, so each returns what it holds
 * until the line is dropped. Atomics execute in L2.
 *
 * An access goes through one level with all its lines, and then the next: the host's misses overlap
 * in such short loops. */
#include "sim/cache/coalesce.h"
#include "sim/cache/hierarchy.h"
#include "sim/cache/stale.h"
#include "sim/core/code_cache.h"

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

INLINE bool is_volatile(const struct target *target, struct cache_policy policy)
{
    return target_has(target, FEATURE_MTYPE) ? get_bit(target->volatile_mtypes, policy.mtype)
                                             : !policy.nv;
}

INLINE void evict(const struct visit *visit, uint64_t address)
{
    struct line *line = cache_find(visit->cache, address);
    if (line) {
        hierarchy_write_back(visit->hierarchy, visit->trip, visit->cache, line);
        cache_drop(visit->cache, line);
    }
}

/* The victim must not be dirty. */
INLINE struct line *allocate(const struct visit *visit, uint64_t address)
{
    struct copies *copies = &visit->hierarchy->copies;
    struct line *line = cache_claim(visit->cache, address);

    if (visit->is_scalar)
        copies_note_shared_fill(copies, address);
    else
        copies_note_l1_fill(copies, visit->trip->cu, address);
    *line = (struct line){visit->is_volatile};
    return line;
}

static uint64_t read_l2(const struct visit *visit, uint64_t address)
{
    struct l2_request request = {address, .reads = true, .bypass = visit->skips_l2, .cycles = 1};
    visit->counts->misses++;
    visit->trip->l1_misses++;
    return l2_access(&visit->hierarchy->l2, visit->trip, &request);
}

static struct line *fill(const struct visit *visit, uint64_t address)
{
    struct cache *cache = visit->cache;
    const uint32_t set = cache_set_number(cache, address);

    hierarchy_write_back(visit->hierarchy, visit->trip, cache,
                         &cache->sets[set].lines[cache_victim(cache, set)]);
    struct line *line = allocate(visit, address);
    line->arrival = read_l2(visit, address);
    return line;
}

/* As fill, for the vector L1. The filter may have let a line through twice. */
__attribute__((noinline)) static void fill_l1(struct hierarchy *hierarchy, struct trip *trip,
                                              struct cache_policy policy, uint64_t *addresses,
                                              uint32_t count)
{
    struct cache *cache = &hierarchy->data_caches[trip->cu];
    const bool fills_volatile = is_volatile(hierarchy->target, policy);
    struct line *lines[MOST_LINES];
    uint32_t misses = 0;

    for (uint32_t i = 0; i < count; i++) {
        const uint64_t address = addresses[i];
        if (cache_find(cache, address))
            continue;
        l2_prefetch(&hierarchy->l2, address);
        copies_note_l1_fill(&hierarchy->copies, trip->cu, address);
        lines[misses] = cache_claim(cache, address);
        addresses[misses++] = address;
    }
    hierarchy->statistics->l1.misses += misses;
    trip->l1_misses += misses;
    l2_read_lines(&hierarchy->l2, trip, addresses, misses);
    for (uint32_t i = 0; i < misses; i++)
        *lines[i] = (struct line){fills_volatile, .arrival = addresses[i]};
}

/* Returns whether it has moved the bytes, because some are not those of flat memory. */
__attribute__((noinline)) static bool load_own_bytes(const struct hierarchy *hierarchy,
                                                     const struct trip *trip,
                                                     const struct cache *cache,
                                                     const struct access *access)
{
    const struct copies *copies = &hierarchy->copies;
    struct pieces pieces;
    struct own_bytes own;

    own.lanes = 0;
    HOST(pieces_split)(&pieces, access);
    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        const struct line *line = cache_find(cache, piece->address);
        if (!line || !line->differs)
            continue;
        stale_check_read(copies, trip, cache, line, access, *piece);
        own_bytes_take(&own, copy_of(cache, line), access, *piece);
    }
    if (own.lanes)
        own_bytes_deliver(&own, hierarchy->l2.memory, access);
    return own.lanes;
}

/* Lists the lines that the instruction has not asked for yet. */
INLINE uint32_t list_new_lines(struct hierarchy *hierarchy, struct trip *trip,
                               const struct access *access, uint64_t lines[MOST_LINES + 1])
{
    if (!trip->loaded_lines)
        line_filter_empty(&hierarchy->filter);
    const uint32_t count = HOST(lines_list)(&hierarchy->filter, access, lines);

    trip->loaded_lines += count;
    return count;
}

/* Leaves only the misses in the list, and returns their number. */
INLINE uint32_t serve_hits(struct cache *cache, struct trip *trip, struct hit_counts *counts,
                           uint64_t *lines, uint32_t count)
{
    uint64_t *miss = lines, latest = 0, differing = 0;

    for (const uint64_t *address = lines; address < lines + count; address++) {
        const struct line *line = cache_use(cache, *address);
        if (line) {
            latest = MAX(latest, line_bits(line));
            differing |= line_bits(line);
        } else {
            *miss++ = *address;
        }
    }
    counts->hits += count - (uint32_t)(miss - lines);
    trip->ready = MAX(trip->ready, (uint64_t)line_from_bits(latest).arrival);
    trip->has_own_bytes |= line_from_bits(differing).differs;
    return (uint32_t)(miss - lines);
}

/* As load_own_bytes. The hits are read first, as a fill may evict them. */
static bool load(const struct visit *visit)
{
    uint64_t lines[MOST_LINES + 1];
    const uint32_t count = list_new_lines(visit->hierarchy, visit->trip, visit->access, lines);
    const uint32_t misses =
        visit->skips_l1 ? count
                        : serve_hits(visit->cache, visit->trip, visit->counts, lines, count);
    const bool has_moved =
        visit->trip->has_own_bytes &&
        load_own_bytes(visit->hierarchy, visit->trip, visit->cache, visit->access);

    for (uint32_t i = 0; i < misses; i++) {
        if (visit->skips_l1)
            evict(visit, lines[i]);
        if (visit->skips_l1 && !visit->refills)
            read_l2(visit, lines[i]);
        else if (!cache_find(visit->cache, lines[i]))
            fill(visit, lines[i]);
    }
    return has_moved;
}

/* The same for a vector load whose policy is the plain one. */
INLINE bool load_through_l1(struct hierarchy *hierarchy, struct trip *trip,
                            const struct access *access)
{
    struct cache *cache = &hierarchy->data_caches[trip->cu];
    uint64_t lines[MOST_LINES + 1];
    const uint32_t misses = serve_hits(cache, trip, &hierarchy->statistics->l1, lines,
                                       list_new_lines(hierarchy, trip, access, lines));
    const bool has_moved = trip->has_own_bytes && load_own_bytes(hierarchy, trip, cache, access);

    if (misses)
        fill_l1(hierarchy, trip, access->policy, lines, misses);
    return has_moved;
}

static void refresh(const struct cache *cache, struct line *line, uint64_t bytes)
{
    struct line_copy *copy = copy_of(cache, line);

    copy->stale &= ~bytes;
    copy_settle(copy, line);
}

/* A line that is present is updated. One that is not stays in L1 only if all of it is written. */
static void store_through(const struct visit *visit, const struct pieces *pieces)
{
    struct hierarchy *hierarchy = visit->hierarchy;
    struct copies *copies = &hierarchy->copies;
    const struct piece *const end = pieces->items + pieces->count;
    uint64_t lowest = UINT64_MAX, highest = 0;

    for (const struct piece *piece = pieces->items; piece < end; piece++) {
        __builtin_prefetch(holders_of(copies, piece->address));
        cache_prefetch(visit->cache, piece->address);
        l2_prefetch(&hierarchy->l2, piece->address);
        lowest = MIN(lowest, piece->address);
        highest = MAX(highest, piece->address);
    }
    for (const struct piece *piece = pieces->items; piece < end; piece++) {
        const uint64_t holders = *holders_of(copies, piece->address);
        if (holders) {
            cache_prefetch(&copies->caches[lowest_bit(holders)], piece->address);
            cache_prefetch(&copies->caches[highest_bit(holders)], piece->address);
        }
    }
    l2_write_pieces(&hierarchy->l2, visit->trip, pieces->items, pieces->count);
    const bool is_near_code =
        code_is_in_use(hierarchy->gpu, lowest, highest - lowest + CACHE_LINE_BYTES);

    for (const struct piece *piece = pieces->items; piece < end; piece++) {
        if (others_may_hold(copies, visit->trip->cu, piece->address))
            copies_note_write(copies, visit->trip, visit->cache, piece->address, piece->bytes);
        if (is_near_code && code_is_in_use(hierarchy->gpu, piece->address, CACHE_LINE_BYTES))
            hierarchy->code_may_be_stale = true;

        struct line *line = cache_use(visit->cache, piece->address);
        if (line && line->differs)
            refresh(visit->cache, line, piece->bytes);
        else if (!line && piece->bytes == WHOLE_LINE)
            allocate(visit, piece->address);
    }
}

/* Only the scalar cache does this, and its dwords do not straddle. */
static void store_back(const struct visit *visit, struct piece piece)
{
    struct line *line = cache_use(visit->cache, piece.address);

    visit->counts->hits += line != NULL;
    line = line ? line : fill(visit, piece.address);
    visit->trip->ready = MAX(visit->trip->ready, (uint64_t)line->arrival);
    struct line_copy *copy = copy_open(&visit->hierarchy->copies, visit->cache, line);
    foreach_lane (lane, piece.lanes)
        access_transfer(visit->access, (uint32_t)lane,
                        copy->bytes + visit->access->low[lane] % CACHE_LINE_BYTES);
    copy->dirty |= piece.bytes;
    copy->stale &= ~piece.bytes;
}

/* A store that skips L1, or an atomic. A slice updates a whole line in a cycle, but an atomic's
 * lanes on one address take turns. */
static void write_past_l1(const struct visit *visit, struct piece piece)
{
    const bool is_atomic = visit->access->kind == ACCESS_ATOMIC;
    const uint32_t lane_bytes = count_bits(piece.lanes) * visit->access->bytes;
    const uint32_t cycles =
        is_atomic ? (uint32_t)divide_up(lane_bytes, count_bits(piece.bytes)) : 1;

    evict(visit, piece.address);
    hierarchy_write_l2(
        visit->hierarchy, visit->trip, visit->cache,
        &(struct l2_request){piece.address, piece.bytes, is_atomic, visit->skips_l2, cycles});
}

/* A misaligned atomic is a finding, but it still gives what flat memory would. Each lane that lies
 * in two lines visits both again. */
static void repeat_straddlers(const struct visit *visit, uint64_t lanes)
{
    foreach_lane (lane, lanes) {
        const uint64_t address = access_address(visit->access, lane), bit = UINT64_C(1) << lane;
        const uint64_t bytes = low_mask(visit->access->bytes), offset = address % CACHE_LINE_BYTES;
        write_past_l1(visit, (struct piece){address - offset, bit, bytes << offset});
        write_past_l1(visit, (struct piece){address - offset + CACHE_LINE_BYTES, bit,
                                            bytes >> (CACHE_LINE_BYTES - offset)});
    }
}

/* As load_own_bytes. */
__attribute__((noinline)) static bool store_or_atomic(const struct visit *visit)
{
    const bool is_atomic = visit->access->kind == ACCESS_ATOMIC;
    const bool stays_in_cache = !is_atomic && !visit->skips_l1;
    struct pieces pieces;

    HOST(pieces_split)(&pieces, visit->access);
    if (stays_in_cache && !visit->is_scalar) {
        store_through(visit, &pieces);
        return false;
    }
    for (uint32_t i = 0; i < pieces.count; i++)
        (stays_in_cache ? store_back : write_past_l1)(visit, pieces.items[i]);
    if (is_atomic)
        repeat_straddlers(visit, pieces.straddlers);
    return stays_in_cache;
}

/* Otherwise SLC only tells L2 to evict the line sooner, which is not modelled. */
INLINE void apply_policy(struct visit *visit, struct cache_policy policy)
{
    const struct target *target = visit->hierarchy->target;

    visit->is_volatile = is_volatile(target, policy);
    visit->skips_l2 = is_uncached(target, policy);
    visit->skips_l1 = policy.glc || visit->skips_l2 ||
                      (policy.slc && visit->access->kind == ACCESS_LOAD &&
                       target_has(target, QUIRK_SLC_LOAD_SKIPS_L1));
    visit->refills = policy.glc && !visit->skips_l2 && !policy.slc && !visit->is_scalar &&
                     target_has(target, QUIRK_GLC_LOAD_FILLS_L1);
}

__attribute__((noinline)) static bool
visit_first_cache(struct hierarchy *hierarchy, struct trip *trip, const struct access *access)
{
    const bool is_scalar = access->path == PATH_SCALAR;
    struct visit visit = {
        .hierarchy = hierarchy,
        .trip = trip,
        .cache =
            is_scalar ? scalar_cache_of(hierarchy, trip->cu) : &hierarchy->data_caches[trip->cu],
        .counts = is_scalar ? &hierarchy->statistics->scalar_cache : &hierarchy->statistics->l1,
        .is_scalar = is_scalar,
        .access = access,
    };

    apply_policy(&visit, access->policy);
    return access->kind == ACCESS_LOAD ? load(&visit) : store_or_atomic(&visit);
}

__attribute__((noinline)) static bool
visit_canonical(struct hierarchy *hierarchy, struct trip *trip, const struct access *access)
{
    struct access canonical = *access;
    uint32_t high[WAVE_LANES];

    access_drop_sign_extension(&canonical, high);
    return HOST(hierarchy_access)(hierarchy, trip, &canonical);
}

bool HOST(hierarchy_access)(struct hierarchy *hierarchy, struct trip *trip,
                            const struct access *access)
{
    const struct cache_policy *policy = &access->policy;

    if (!access->lanes)
        return false;
    if (access->high[lowest_bit(access->lanes)] >= ADDRESS_LIMIT >> 32)
        return visit_canonical(hierarchy, trip, access);
    if (access->kind != ACCESS_LOAD || access->path == PATH_SCALAR || policy->glc || policy->slc ||
        is_uncached(hierarchy->target, *policy))
        return visit_first_cache(hierarchy, trip, access);
    return load_through_l1(hierarchy, trip, access);
}
