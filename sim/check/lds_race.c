/* Finds LDS bytes that two waves use in no known order, at least one of them writing.
 *
 * An access is ordered before another wave's once it is published: its wave has waited for it and
 * then passed a barrier, or released it with an LDS atomic. Atomics race only with plain writes,
 * since an atomic load is a plain ds_read, so here they count as reads.
 *
 * Most reads are published before any wave writes again. So a read is only logged, and is entered
 * in the shadow of each dword if a write or a full log comes first. */
#include "sim/check/shadow.h"

void publish_lds(struct wave_check *check)
{
    struct tickets *tickets = &check->waits.queues[QUEUE_LDS];

    /* Accesses by other instructions than DS borrow the next ticket: use it up. */
    if (tickets->completed == tickets->issued)
        tickets->completed = ++tickets->issued;
    check->lds_published = tickets->completed;
}

static bool unordered(const struct group *group, struct lds_touch old, struct lds_touch now)
{
    return old.wave != now.wave && old.bytes & now.bytes &&
           old.ticket > group->waves[old.wave].check->lds_published;
}

/* Waves that all store the same value do not race. */
static bool stores_what_is_there(const struct wave *wave, const struct access *access,
                                 uint32_t lane)
{
    uint8_t fresh[4 * MAX_ACCESS_DWORDS];
    access_transfer(access, lane, fresh);
    return memcmp(fresh, wave->group->lds + access->address[lane], access->bytes) == 0;
}

static void remember(const struct group *group, struct lds_touch *touch, struct lds_touch now)
{
    if (touch->wave == now.wave && touch->ticket > group->waves[now.wave].check->lds_published)
        now.bytes |= touch->bytes;
    *touch = now;
}

/* Declares `dword`, each that the bytes at an address touch, and sets touch.bytes for it. */
#define foreach_dword(dword, touch, address, size)                                         \
    for (uint32_t dword = (uint32_t)(address) / 4, rest = low_mask(size) << (address) % 4; \
         ((touch).bytes = rest & 15) || rest; dword++, rest >>= 4)

static void enter_log(const struct wave *wave)
{
    struct wave_check *check = wave->check;

    for (const struct lds_read *read = check->lds_log; read < check->lds_log + check->lds_logged;
         read++) {
        struct lds_touch now = {.ticket = read->ticket, .wave = (uint8_t)wave->index};
        foreach_lane (lane, read->ticket > check->lds_published ? read->lanes : 0) {
            foreach_dword (dword, now, read->addresses[lane], read->bytes) {
                struct lds_shadow *shadow = &wave->group->check->lds[dword];
                if (shadow->reads[0].wave != now.wave)
                    shadow->reads[1] = shadow->reads[0];
                remember(wave->group, &shadow->reads[0], now);
            }
        }
    }
    check->lds_logged = 0;
}

static void log_read(const struct wave *wave, const struct access *access, uint32_t ticket)
{
    struct wave_check *check = wave->check;

    if (check->lds_logged_ticket <= check->lds_published)
        check->lds_logged = 0;
    if (check->lds_logged == LDS_LOG_READS)
        enter_log(wave);

    struct lds_read *read = &check->lds_log[check->lds_logged++];
    read->lanes = access->lanes;
    read->bytes = access->bytes;
    read->ticket = check->lds_logged_ticket = ticket;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        read->addresses[lane] = (uint16_t)access->address[lane];
}

static void report(struct wave *wave, const struct op *op, const struct access *access,
                   uint32_t lane, struct lds_touch rival, const char *rival_verb)
{
    check_report(wave, op, FINDING_LDS_RACE, (int32_t)lane,
                 "wave %u of the group %s LDS address 0x%x, which wave %u %s with no wait and "
                 "barrier since",
                 wave->index, access->kind == ACCESS_LOAD ? "reads" : "writes",
                 (uint32_t)access->address[lane], rival.wave, rival_verb);
}

static void check_read(struct wave *wave, const struct op *op, const struct access *access,
                       struct lds_touch now)
{
    const struct group *group = wave->group;
    bool others_wrote = false;

    for (const struct wave *other = group->waves; other < group->waves + group->wave_count; other++)
        others_wrote |= other != wave && other->check->lds_written > other->check->lds_published;
    foreach_lane (lane, others_wrote ? access->lanes : 0) {
        foreach_dword (dword, now, access->address[lane], access->bytes) {
            if (unordered(group, group->check->lds[dword].write, now))
                report(wave, op, access, lane, group->check->lds[dword].write, "wrote");
        }
    }
    log_read(wave, access, now.ticket);
}

static void check_write(struct wave *wave, const struct op *op, const struct access *access,
                        struct lds_touch now)
{
    const struct group *group = wave->group;

    for (const struct wave *other = group->waves; other < group->waves + group->wave_count;
         other++) {
        if (other != wave && other->check->lds_logged_ticket > other->check->lds_published)
            enter_log(other);
    }
    foreach_lane (lane, access->lanes) {
        foreach_dword (dword, now, access->address[lane], access->bytes) {
            struct lds_shadow *shadow = &group->check->lds[dword];
            if (unordered(group, shadow->write, now)) {
                if (!stores_what_is_there(wave, access, lane))
                    report(wave, op, access, lane, shadow->write, "wrote");
            } else if (unordered(group, shadow->reads[0], now)) {
                report(wave, op, access, lane, shadow->reads[0], "read");
            } else if (unordered(group, shadow->reads[1], now)) {
                report(wave, op, access, lane, shadow->reads[1], "read");
            }
            remember(group, &shadow->write, now);
        }
    }
    wave->check->lds_written = now.ticket;
}

void check_lds_race(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];
    const bool is_ds = opcode_info(op->inst.opcode)->format == FORMAT_DS;
    const struct lds_touch now = {tickets->issued + !is_ds, (uint8_t)wave->index};

    (access->kind == ACCESS_STORE ? check_write : check_read)(wave, op, access, now);
    if (access->kind == ACCESS_ATOMIC) {
        bool waits_matter = wave->group->shader->code->rules & RULE_WAITS;
        wave->check->lds_published = waits_matter ? tickets->completed : now.ticket - 1;
    }
}
