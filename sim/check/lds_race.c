/* Finds LDS bytes that two waves use in no known order, at least one of them writing.
 *
 * An access is ordered before another wave's once it is published: its wave has waited for it and
 * then passed a barrier, or released it with an LDS atomic. Atomics race only with plain writes,
 * since an atomic load is a plain ds_read. */
#include "sim/check/shadow.h"

void publish_lds(struct wave_check *check)
{
    struct wait_shadow *waits = &check->waits;

    /* Accesses by other instructions than DS borrow the next ticket: use it up. */
    if (waits->completed[QUEUE_LDS] == waits->issued[QUEUE_LDS])
        waits->completed[QUEUE_LDS] = ++waits->issued[QUEUE_LDS];
    check->lds_published = waits->completed[QUEUE_LDS];
}

static bool unordered(const struct group *group, struct lds_touch old, struct lds_touch now)
{
    return old.wave != now.wave && old.bytes & now.bytes &&
           old.ticket > group->waves[old.wave].check->lds_published;
}

/* Waves that all store the same value do not race. */
static bool stores_what_is_there(const struct wave *wave, const struct access *access, uint32_t lane)
{
    uint8_t fresh[4 * MAX_ACCESS_DWORDS];
    access_transfer(access, lane, fresh);
    return memcmp(fresh, wave->group->lds + access->address[lane], access->bytes) == 0;
}

static const struct lds_touch *find_rival(const struct wave *wave, const struct access *access,
                                          uint32_t lane, const struct lds_shadow *shadow,
                                          struct lds_touch now)
{
    if (access->kind != ACCESS_STORE)
        return !shadow->write.atomic && unordered(wave->group, shadow->write, now) ? &shadow->write
                                                                                   : NULL;
    const struct lds_touch *const touches[] = {&shadow->write, &shadow->reads[0], &shadow->reads[1]};
    for (uint32_t i = 0; i < COUNT_OF(touches); i++) {
        if (unordered(wave->group, *touches[i], now))
            return stores_what_is_there(wave, access, lane) && unordered(wave->group, shadow->write, now)
                       ? NULL
                       : touches[i];
    }
    return NULL;
}

static void remember(const struct wave *wave, struct lds_touch *touch, struct lds_touch now)
{
    if (touch->wave == now.wave && touch->ticket > wave->check->lds_published)
        now.bytes |= touch->bytes;
    *touch = now;
}

static void touch_dword(struct wave *wave, const struct op *op, const struct access *access,
                        uint32_t lane, uint32_t dword, struct lds_touch now)
{
    struct lds_shadow *shadow = &wave->group->check->lds[dword];
    const struct lds_touch *rival = find_rival(wave, access, lane, shadow, now);

    if (rival)
        check_report(wave, op, FINDING_LDS_RACE, (int32_t)lane,
                     "wave %u of the group %s LDS address 0x%x, which wave %u %s with no wait and "
                     "barrier since",
                     wave->index, access->kind == ACCESS_LOAD ? "reads" : "writes",
                     4 * dword + lowest_bit(now.bytes & rival->bytes), rival->wave,
                     rival == &shadow->write ? "wrote" : "read");
    if (access->kind != ACCESS_LOAD) {
        remember(wave, &shadow->write, now);
        return;
    }
    if (shadow->reads[0].wave != now.wave)
        shadow->reads[1] = shadow->reads[0];
    remember(wave, &shadow->reads[0], now);
}

void check_lds_race(struct wave *wave, const struct op *op, const struct access *access)
{
    struct wait_shadow *waits = &wave->check->waits;
    const bool is_ds = opcode_info(op->inst.opcode)->format == FORMAT_DS;
    struct lds_touch now = {.ticket = waits->issued[QUEUE_LDS] + !is_ds,
                            .wave = (uint8_t)wave->index,
                            .atomic = access->kind == ACCESS_ATOMIC};
    uint64_t previous = UINT64_MAX;

    foreach_lane (lane, access->lanes) {
        const uint64_t address = access->address[lane];
        if (address == previous)
            continue;
        previous = address;
        uint32_t bytes = (uint32_t)low_mask(access->bytes) << address % 4;
        for (uint32_t dword = (uint32_t)address / 4; bytes; dword++, bytes >>= 4) {
            now.bytes = bytes & 15;
            touch_dword(wave, op, access, lane, dword, now);
        }
    }
    if (now.atomic) {
        bool waits_matter = wave->group->shader->code->rules & RULE_WAITS;
        wave->check->lds_published = waits_matter ? waits->completed[QUEUE_LDS] : now.ticket - 1;
    }
}
