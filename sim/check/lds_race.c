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
    uint32_t ticket;
    uint8_t bytes;
    bool writes;
    uint16_t addresses[WAVE_LANES];
};

/* Where a wave's unpublished reads or writes may lie. */
struct reach {
    uint64_t regions; /* a bit for each */
    uint32_t ticket;  /* of the last */
};

struct lds_user {
    struct reach reads, writes;
    uint32_t published; /* other waves are ordered after its LDS tickets up to this one */
    uint16_t logged, capacity;
    struct log_entry *log;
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
    struct dword_shadow *dwords; /* made on demand */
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

static void enter(struct lds_watch *watch, const struct log_entry *entry, uint32_t wave)
{
    struct lds_touch now = {.ticket = entry->ticket, .wave = (uint8_t)wave};

    foreach_lane (lane, entry->lanes) {
        foreach_dword (dword, now, entry->addresses[lane], entry->bytes) {
            struct dword_shadow *shadow = &watch->dwords[dword];
            if (!entry->writes && shadow->reads[0].wave != now.wave)
                shadow->reads[1] = shadow->reads[0];
            remember(watch, entry->writes ? &shadow->write : &shadow->reads[0], now);
        }
    }
}

static void enter_log(const struct group *group, uint32_t wave)
{
    struct lds_watch *watch = group->check->lds;
    struct lds_user *user = &watch->users[wave];

    if (!watch->dwords)
        watch->dwords =
            arena_array(group->check->arena, struct dword_shadow, group->lds_bytes / 4 + 1);
    for (uint32_t i = 0; i < user->logged; i++) {
        if (user->log[i].ticket > user->published)
            enter(watch, &user->log[i], wave);
    }
    user->logged = 0;
}

static void make_room(const struct wave *wave, struct lds_user *user)
{
    const uint16_t half = user->capacity / 2;

    if (half && user->log[half - 1].ticket <= user->published) { /* atomics publish as they go */
        memcpy(user->log, user->log + half, half * sizeof *user->log);
        user->logged = half;
    } else if (user->capacity < MOST_LOG_ENTRIES) {
        const struct log_entry *old = user->log;
        user->capacity = MAX(4 * user->capacity, FEWEST_LOG_ENTRIES);
        user->log = arena_array(wave->group->check->arena, struct log_entry, user->capacity);
        for (uint32_t i = 0; i < user->logged; i++)
            user->log[i] = old[i];
    } else {
        enter_log(wave->group, wave->index);
    }
}

static void log_access(const struct wave *wave, const struct access *access, uint32_t ticket)
{
    struct lds_user *user = &wave->group->check->lds->users[wave->index];

    if (user->logged == user->capacity)
        make_room(wave, user);
    struct log_entry *entry = &user->log[user->logged++];
    entry->lanes = access->lanes;
    entry->ticket = ticket;
    entry->bytes = (uint8_t)access->bytes;
    entry->writes = access->kind == ACCESS_STORE;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        entry->addresses[lane] = (uint16_t)access->low[lane];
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

static void check_read(struct wave *wave, const struct op *op, const struct access *access,
                       struct lds_touch now)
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

static void check_write(struct wave *wave, const struct op *op, const struct access *access,
                        struct lds_touch now)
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

static uint64_t regions_of(const struct lds_watch *watch, const struct access *access)
{
    const struct address_range range = access_range(access, access->lanes);
    return low_mask(((range.highest + access->bytes - 1) >> watch->region_shift) + 1) &
           ~low_mask(range.lowest >> watch->region_shift);
}

/* Enters the logs of the other waves that the access comes near. False if there are none. */
static bool enter_rivals(const struct wave *wave, uint64_t regions, bool writes)
{
    const struct lds_user *users = wave->group->check->lds->users;
    bool any = false;

    for (uint32_t i = 0; i < wave->group->wave_count; i++) {
        if (i != wave->index &&
            regions & (users[i].writes.regions | (writes ? users[i].reads.regions : 0))) {
            enter_log(wave->group, i);
            any = true;
        }
    }
    return any;
}

void check_lds_race(struct wave *wave, const struct op *op, const struct access *access)
{
    struct lds_watch *watch = wave->group->check->lds;
    struct lds_user *user = &watch->users[wave->index];
    const struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];
    const bool is_ds = opcode_info(op->inst.opcode)->format == FORMAT_DS;
    const bool writes = access->kind == ACCESS_STORE;
    const struct lds_touch now = {tickets->issued + !is_ds, (uint8_t)wave->index};
    const uint64_t regions = regions_of(watch, access);

    if (enter_rivals(wave, regions, writes))
        (writes ? check_write : check_read)(wave, op, access, now);
    log_access(wave, access, now.ticket);

    struct reach *reach = writes ? &user->writes : &user->reads;
    *reach = (struct reach){reach->regions | regions, now.ticket};
    if (access->kind == ACCESS_ATOMIC) {
        bool waits_matter = wave->group->code->rules & RULE_WAITS;
        publish_up_to(user, waits_matter ? tickets->completed : now.ticket - 1);
    }
}
