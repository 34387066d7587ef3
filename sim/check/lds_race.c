/* Finds LDS bytes that two waves use in no known order, at least one of them writing.
 *
 * An access is ordered before another wave's once it is published: its wave has waited for it and
 * then passed a barrier, or released it with an LDS atomic. Atomics race only with plain writes,
 * since an atomic load is a plain ds_read, so here they count as reads.
 *
 * Most accesses are published before a rival comes near them. So an access is only logged, and is
 * entered in the shadow of each dword if such a rival or a full log comes first. */
#include "sim/check/shadow.h"

enum { FEWEST_LOG_ENTRIES = 4, MOST_LOG_ENTRIES = 64, REGIONS = 64 };

struct log_entry {
    uint64_t lanes;
    const uint16_t *offsets; /* from the base; NULL if they are in the user's rows */
    uint32_t ticket;
    uint16_t base;
    uint8_t bytes;
    bool writes;
};

struct address_row {
    uint16_t lanes[WAVE_LANES];
};

/* Where a wave's unpublished reads or writes may lie. */
struct reach {
    uint64_t regions; /* a bit for each */
    uint32_t ticket;  /* of the last */
    uint16_t lowest, highest;
};

struct lds_user {
    struct reach reads, writes;
    uint32_t published; /* other waves are ordered after its LDS tickets up to this one */
    uint16_t logged, capacity;
    struct log_entry *log;
    struct address_row *rows; /* one for each entry; made on demand */
};

struct lds_touch {
    uint32_t ticket;
    uint8_t wave, bytes; /* a bit for each byte of the dword */
};

struct dword_shadow {
    struct lds_touch write, reads[2]; /* the last reads by two different waves */
};

struct lds_watch {
    uint32_t region_shift;
    uint64_t read_regions, written_regions; /* at least those of every user */
    struct dword_shadow *dwords;            /* made on demand */
    struct lds_user users[];
};

struct lds_watch *lds_watch_create(struct arena *arena, uint32_t lds_bytes, uint32_t waves)
{
    struct lds_watch *watch = arena_alloc(arena, sizeof *watch + waves * sizeof *watch->users);

    for (watch->region_shift = 2; lds_bytes > (uint32_t)REGIONS << watch->region_shift;)
        watch->region_shift++;
    return watch;
}

static void publish_up_to(struct lds_user *user, uint32_t ticket)
{
    user->published = ticket;
    if (user->reads.ticket <= ticket)
        user->reads.regions = 0;
    if (user->writes.ticket <= ticket)
        user->writes.regions = 0;
    if (!(user->reads.regions | user->writes.regions))
        user->logged = 0;
}

void publish_lds(const struct wave *wave)
{
    struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];

    if (!wave->group->check->lds)
        return;
    /* Accesses by other instructions than DS borrow the next ticket: use it up. */
    if (tickets->completed == tickets->issued)
        tickets->completed = ++tickets->issued;
    publish_up_to(&wave->group->check->lds->users[wave->index], tickets->completed);
}

void lds_watch_settle(const struct group *group)
{
    struct lds_watch *watch = group->check->lds;

    if (!watch)
        return;
    watch->read_regions = watch->written_regions = 0;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        watch->read_regions |= watch->users[i].reads.regions;
        watch->written_regions |= watch->users[i].writes.regions;
    }
}

static bool unordered(const struct lds_watch *watch, struct lds_touch old, struct lds_touch now)
{
    return old.wave != now.wave && old.bytes & now.bytes &&
           old.ticket > watch->users[old.wave].published;
}

static void remember(const struct lds_watch *watch, struct lds_touch *touch, struct lds_touch now)
{
    if (touch->wave == now.wave && touch->ticket > watch->users[now.wave].published)
        now.bytes |= touch->bytes;
    *touch = now;
}

/* Declares `dword`, each that the bytes at an address touch, and sets touch.bytes for it. */
#define foreach_dword(dword, touch, address, size)                                         \
    for (uint32_t dword = (uint32_t)(address) / 4, rest = low_mask(size) << (address) % 4; \
         ((touch).bytes = rest & 15) || rest; dword++, rest >>= 4)

static void enter(struct lds_watch *watch, const struct log_entry *entry, const uint16_t *offsets,
                  uint32_t wave)
{
    struct lds_touch now = {.ticket = entry->ticket, .wave = (uint8_t)wave};

    foreach_lane (lane, entry->lanes) {
        foreach_dword (dword, now, (uint16_t)(entry->base + offsets[lane]), entry->bytes) {
            struct dword_shadow *shadow = &watch->dwords[dword];
            if (!entry->writes && shadow->reads[0].wave != now.wave)
                shadow->reads[1] = shadow->reads[0];
            remember(watch, entry->writes ? &shadow->write : &shadow->reads[0], now);
        }
    }
}

__attribute__((noinline)) static void enter_log(const struct group *group, uint32_t wave)
{
    struct lds_watch *watch = group->check->lds;
    struct lds_user *user = &watch->users[wave];

    if (!watch->dwords)
        watch->dwords =
            arena_array(group->check->arena, struct dword_shadow, group->lds_bytes / 4 + 1);
    for (uint32_t i = 0; i < user->logged; i++) {
        const struct log_entry *entry = &user->log[i];
        if (entry->ticket > user->published)
            enter(watch, entry, entry->offsets ? entry->offsets : user->rows[i].lanes, wave);
    }
    user->logged = 0;
}

static void grow_log(struct arena *arena, struct lds_user *user)
{
    const struct lds_user old = *user;

    user->capacity = MAX(4 * user->capacity, FEWEST_LOG_ENTRIES);
    user->log = arena_array(arena, struct log_entry, user->capacity);
    user->rows = old.rows ? arena_array(arena, struct address_row, user->capacity) : NULL;
    for (uint32_t i = 0; i < user->logged; i++) {
        user->log[i] = old.log[i];
        if (old.rows)
            user->rows[i] = old.rows[i];
    }
}

__attribute__((noinline)) static void make_room(const struct wave *wave, struct lds_user *user)
{
    const uint16_t half = user->capacity / 2;

    if (half && user->log[half - 1].ticket <= user->published) { /* atomics publish as they go */
        memcpy(user->log, user->log + half, half * sizeof *user->log);
        if (user->rows)
            memcpy(user->rows, user->rows + half, half * sizeof *user->rows);
        user->logged = half;
    } else if (user->capacity < MOST_LOG_ENTRIES) {
        grow_log(wave->group->check->arena, user);
    } else {
        enter_log(wave->group, wave->index);
    }
}

/* For the last entry. */
__attribute__((noinline)) static void log_addresses(struct arena *arena, struct lds_user *user,
                                                    const uint32_t *addresses)
{
    if (!user->rows)
        user->rows = arena_array(arena, struct address_row, user->capacity);
    uint16_t *row = user->rows[user->logged - 1].lanes;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        row[lane] = (uint16_t)addresses[lane];
}

static void log_access(const struct wave *wave, const struct access *access,
                       const struct lds_footprint *footprint, uint32_t ticket)
{
    struct lds_user *user = &wave->group->check->lds->users[wave->index];

    if (user->logged == user->capacity)
        make_room(wave, user);
    user->log[user->logged++] =
        (struct log_entry){access->lanes,   footprint->offsets,     ticket,
                           footprint->base, (uint8_t)access->bytes, access->kind == ACCESS_STORE};
    if (!footprint->offsets)
        log_addresses(wave->group->check->arena, user, access->low);
}

static void report(struct wave *wave, const struct op *op, const struct access *access,
                   uint32_t lane, struct lds_touch rival, const char *rival_verb)
{
    struct finding *finding =
        check_report(wave, op, FINDING_LDS_RACE, (int32_t)lane,
                     "wave %u of the group %s LDS address 0x%x, which wave %u %s with no wait and "
                     "barrier since",
                     wave->index, access->kind == ACCESS_LOAD ? "reads" : "writes",
                     access->low[lane], rival.wave, rival_verb);
    if (finding)
        finding->access =
            (struct finding_access){true, access->kind != ACCESS_LOAD, access->low[lane]};
}

__attribute__((noinline)) static void check_read(struct wave *wave, const struct op *op,
                                                 const struct access *access, struct lds_touch now)
{
    const struct lds_watch *watch = wave->group->check->lds;

    foreach_lane (lane, access->lanes) {
        foreach_dword (dword, now, access->low[lane], access->bytes) {
            if (unordered(watch, watch->dwords[dword].write, now))
                report(wave, op, access, lane, watch->dwords[dword].write, "wrote");
        }
    }
}

/* Waves that all store the same value do not race. */
static bool stores_what_is_there(const struct wave *wave, const struct access *access,
                                 uint32_t lane)
{
    uint8_t fresh[MAX_ACCESS_BYTES];
    access_transfer(access, lane, fresh);
    return memcmp(fresh, wave->group->lds + access->low[lane], access->bytes) == 0;
}

__attribute__((noinline)) static void check_write(struct wave *wave, const struct op *op,
                                                  const struct access *access, struct lds_touch now)
{
    const struct lds_watch *watch = wave->group->check->lds;

    foreach_lane (lane, access->lanes) {
        foreach_dword (dword, now, access->low[lane], access->bytes) {
            struct dword_shadow *shadow = &watch->dwords[dword];
            if (unordered(watch, shadow->write, now)) {
                if (!stores_what_is_there(wave, access, lane))
                    report(wave, op, access, lane, shadow->write, "wrote");
            } else if (unordered(watch, shadow->reads[0], now)) {
                report(wave, op, access, lane, shadow->reads[0], "read");
            } else if (unordered(watch, shadow->reads[1], now)) {
                report(wave, op, access, lane, shadow->reads[1], "read");
            }
            remember(watch, &shadow->write, now);
        }
    }
}

static struct reach reach_of(const struct lds_watch *watch, const struct lds_footprint *footprint,
                             uint32_t ticket)
{
    const uint32_t highest = footprint->end - 1;
    const uint64_t regions = (UINT64_C(2) << (highest >> watch->region_shift)) -
                             (UINT64_C(1) << (footprint->start >> watch->region_shift));

    return (struct reach){regions, ticket, (uint16_t)footprint->start, (uint16_t)highest};
}

static inline bool reaches_meet(const struct reach *a, const struct reach *b)
{
    return a->regions & b->regions && a->lowest <= b->highest && b->lowest <= a->highest;
}

static void extend_reach(struct reach *reach, struct reach more)
{
    if (reach->regions)
        more = (struct reach){reach->regions | more.regions, more.ticket,
                              MIN(reach->lowest, more.lowest), MAX(reach->highest, more.highest)};
    *reach = more;
}

/* Enters the logs of the other waves that the access comes near. False if there are none. */
static bool enter_rivals(const struct wave *wave, const struct reach *reach, bool writes)
{
    const struct lds_user *users = wave->group->check->lds->users;
    bool any = false;

    for (uint32_t i = 0, count = wave->group->wave_count; i < count; i++) {
        if ((reaches_meet(&users[i].writes, reach) ||
             (writes && reaches_meet(&users[i].reads, reach))) &&
            i != wave->index) {
            enter_log(wave->group, i);
            any = true;
        }
    }
    return any;
}

void check_lds_race(struct wave *wave, const struct op *op, const struct access *access,
                    const struct lds_footprint *footprint)
{
    struct lds_watch *watch = wave->group->check->lds;
    struct lds_user *user = &watch->users[wave->index];
    const struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];
    const bool is_ds = opcode_info(op->inst.opcode)->format == FORMAT_DS;
    const bool writes = access->kind == ACCESS_STORE;
    const struct lds_touch now = {tickets->issued + !is_ds, (uint8_t)wave->index};
    const struct reach reach = reach_of(watch, footprint, now.ticket);

    if (reach.regions & (watch->written_regions | (writes ? watch->read_regions : 0)) &&
        enter_rivals(wave, &reach, writes))
        (writes ? check_write : check_read)(wave, op, access, now);
    log_access(wave, access, footprint, now.ticket);
    *(writes ? &watch->written_regions : &watch->read_regions) |= reach.regions;
    extend_reach(writes ? &user->writes : &user->reads, reach);
    if (access->kind == ACCESS_ATOMIC) {
        bool waits_matter = wave->group->code->rules & RULE_WAITS;
        publish_up_to(user, waits_matter ? tickets->completed : now.ticket - 1);
    }
}
