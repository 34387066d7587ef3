#include "sim/cache/coalesce.h"
#include "sim/engine/accurate/engine.h"

enum { LINES = 256, STORES = 1024 };

/* What a line held before a store. */
struct old_line {
    uint64_t address;
    uint64_t store; /* a serial number */
    const struct timed_wave *writer;
    struct line_copy copy;
};

struct late_stores {
    uint64_t count;
    uint64_t now; /* the latest of any CU, so that time never goes back */
    bool is_running;
    uint64_t ends[STORES];
    struct old_line lines[LINES];
    /* A CU's stores stay behind those of its other waves, or a release after a barrier would fail.
     */
    struct cu_stores {
        const struct timed_wave *writer;
        uint64_t first;
    } cus[];
};

static struct old_line *slot_of(struct late_stores *stores, uint64_t line)
{
    const uint64_t number = line / CACHE_LINE_BYTES;
    return &stores->lines[(number ^ number / LINES) % LINES];
}

static bool is_in_flight(const struct late_stores *stores, const struct old_line *line,
                         uint64_t now)
{
    return line->copy.stale && stores->count - line->store < STORES &&
           line->store >= stores->cus[line->writer->cu->index].first &&
           now < stores->ends[line->store % STORES];
}

/* Only code that reads coherently can tell when other CUs see a store. In the rest it is a scalar
 * load that can, and one lane is enough to show that. */
static void split(struct pieces *pieces, const struct op *op, const struct access *access)
{
    struct access seen = *access;

    if (!op->code->reads_coherently)
        seen.lanes &= -seen.lanes;
    HOST(pieces_split)(pieces, &seen);
}

static struct late_stores *stores_of(struct launch *launch)
{
    if (!launch->late_stores)
        launch->late_stores = arena_alloc(&launch->arena, sizeof(struct late_stores) +
                                                              launch->gpu->options.target.cus *
                                                                  sizeof(struct cu_stores));
    return launch->late_stores;
}

/* Atomics and scalar stores take effect at once, and so does any store before them to their lines.
 */
static void keep_old_lines(struct timed_wave *timed, const struct op *op,
                           const struct access *access)
{
    struct launch *launch = timed->launch;
    struct late_stores *stores = stores_of(launch);
    struct cu_stores *own = &stores->cus[launch->trip.cu];
    const bool is_late = access->kind == ACCESS_STORE && access->path != PATH_SCALAR;
    struct pieces pieces;

    stores->count += !stores->is_running;
    stores->is_running = true;
    if (own->writer != timed)
        *own = (struct cu_stores){timed, stores->count};
    split(&pieces, op, access);
    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        struct old_line *line = slot_of(stores, piece->address);
        line->copy.stale = is_late ? piece->bytes : 0;
        line->address = piece->address;
        line->store = stores->count;
        line->writer = timed;
        memcpy(line->copy.bytes, l2_bytes(&launch->accurate->hierarchy.l2, piece->address),
               CACHE_LINE_BYTES);
    }
}

/* A CU's vector accesses keep their order. Returns whether it has moved the bytes. */
static bool load_old_lines(struct timed_wave *timed, const struct op *op,
                           const struct access *access)
{
    struct launch *launch = timed->launch;
    struct late_stores *stores = launch->late_stores;
    struct pieces pieces;
    struct own_bytes own;

    own.lanes = 0;
    stores->now = MAX(stores->now, launch->trip.now);
    HOST(pieces_split)(&pieces, access);
    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        const struct old_line *line = slot_of(stores, piece->address);
        const uint64_t now = MAX(stores->now, timed->wave->clock);
        if (line->address != piece->address || !is_in_flight(stores, line, now))
            continue;
        if (line->writer == timed ? access->path == PATH_SCALAR
                                  : op->code->reads_coherently && line->writer->cu != timed->cu)
            own_bytes_take(&own, &line->copy, access, *piece);
    }
    if (own.lanes)
        own_bytes_deliver(&own, &launch->gpu->memory, access);
    return own.lanes;
}

/* The load's registers get what the store writes, as if it had read them after. */
static void overtake(const struct late_scalar_load *load, struct wave *wave,
                     const struct access *store)
{
    uint8_t *loaded = (uint8_t *)&wave->sgpr[load->sgpr];

    foreach_lane (lane, store->lanes) {
        const uint64_t start = access_address(store, lane) - load->address;
        uint8_t bytes[MAX_ACCESS_BYTES];
        if (start + store->bytes - 1 >= 4u * load->dwords + store->bytes - 1)
            continue;
        access_transfer(store, (uint32_t)lane, bytes);
        for (uint32_t i = 0; i < store->bytes; i++) {
            if (start + i < 4u * load->dwords)
                loaded[start + i] = bytes[i];
        }
    }
}

static void overtake_scalar_loads(struct timed_wave *timed, const struct access *store)
{
    const struct late_scalar_loads *loads = &timed->scalar_loads;
    const uint64_t now = timed->wave->clock;

    for (uint32_t i = 0; now < loads->last_end && i < LATE_SCALAR_LOADS; i++) {
        if (now < loads->items[i].end)
            overtake(&loads->items[i], timed->wave, store);
    }
}

/* One that hits has its bytes at once. Part of one that is cut short by its buffer's end is not
 * followed. */
static void note_scalar_load(struct timed_wave *timed, const struct op *op,
                             const struct access *access)
{
    struct late_scalar_loads *loads = &timed->scalar_loads;
    const struct trip *trip = &timed->launch->trip;

    if (!trip->l1_misses || access->lanes != low_mask(op->inst.dst.dwords))
        return;
    loads->items[loads->count++ % LATE_SCALAR_LOADS] = (struct late_scalar_load){
        access_address(access, 0), trip->ready, op->inst.dst.value, op->inst.dst.dwords};
    loads->last_end = MAX(loads->last_end, trip->ready);
    timed->launch->last_scalar_arrival = MAX(timed->launch->last_scalar_arrival, trip->ready);
}

/* Draws are left out: the hardware orders what one stage's waves leave to the next's. */
bool HOST(late_effects_access)(struct timed_wave *timed, const struct op *op,
                               const struct access *access)
{
    struct launch *launch = timed->launch;
    const bool is_followed = launch->is_compute && access->lanes && !access->policy.is_scratch &&
                             access_address(access, lowest_bit(access->lanes)) < ADDRESS_LIMIT;
    const bool is_scalar = access->path == PATH_SCALAR;
    const bool may_be_seen = op->code->reads_coherently || timed->step->summary.may_be_overtaken ||
                             (is_scalar && access->kind != ACCESS_LOAD);

    if (is_followed && access->kind != ACCESS_LOAD && may_be_seen)
        keep_old_lines(timed, op, access);
    if (is_followed && access->kind == ACCESS_STORE && !is_scalar &&
        launch->last_scalar_arrival > timed->wave->clock)
        overtake_scalar_loads(timed, access);
    const bool has_moved =
        HOST(hierarchy_access)(&launch->accurate->hierarchy, &launch->trip, access);
    if (!is_followed || access->kind != ACCESS_LOAD)
        return has_moved;
    if (is_scalar && may_be_seen)
        note_scalar_load(timed, op, access);
    return has_moved || (launch->late_stores && (is_scalar || op->code->reads_coherently) &&
                         load_old_lines(timed, op, access));
}

bool HOST(late_effects_touch_line)(struct late_stores *stores, uint64_t line, uint64_t now)
{
    stores->now = MAX(stores->now, now);
    return slot_of(stores, line)->address == line;
}

static void exchange_with_lds(struct lds_transfer *transfer, uint8_t *lds)
{
    foreach_lane (lane, transfer->lanes) {
        const uint32_t kept = transfer->dwords[lane];
        memcpy(&transfer->dwords[lane], lds + transfer->addresses[lane], sizeof kept);
        memcpy(lds + transfer->addresses[lane], &kept, sizeof kept);
    }
}

void HOST(late_effects_hold_lds)(struct timed_wave *timed, const struct access *access)
{
    struct lds_transfer transfer = {timed, access->lanes, NEVER};

    foreach_lane (lane, access->lanes) {
        transfer.addresses[lane] = access->low[lane];
        memcpy(&transfer.dwords[lane], timed->wave->group->lds + access->low[lane],
               sizeof *transfer.dwords);
    }
    timed->launch->has_transfers = true;
    array_push(&timed->launch->arena, &timed->group->transfers, transfer);
}

void HOST(late_effects_schedule)(struct timed_wave *timed, uint64_t end)
{
    struct late_stores *stores = timed->launch->late_stores;
    struct timed_group *group = timed->group;

    if (stores && stores->is_running) {
        stores->ends[stores->count % STORES] = end;
        stores->is_running = false;
    }
    if (group->transfers.count && array_last(&group->transfers)->end == NEVER) {
        array_last(&group->transfers)->end = end;
        exchange_with_lds(array_last(&group->transfers), group->group->lds);
    }
}

void HOST(late_effects_land)(struct timed_wave *timed, const struct op *op, uint64_t now)
{
    struct timed_group *group = timed->group;
    uint32_t kept = 0;

    array_foreach (transfer, &group->transfers) {
        if (transfer->end <= now || (transfer->loader == timed && op->inst.opcode == OP_s_endpgm))
            exchange_with_lds(transfer, group->group->lds);
        else
            group->transfers.items[kept++] = *transfer;
    }
    group->transfers.count = kept;
}
