/* Finds a release that lacks its wait. A wave's stores to different lines reach L2 in any order.
 * So if a wave stores data and then writes a flag with no s_waitcnt between, a group on another CU
 * that sees the flag and then reads the data may get what was there before.
 *
 * Both tables are direct-mapped, and what they forget is not reported. */
#include <inttypes.h>

#include "sim/check/shadow.h"

enum { WRITE_BITS = 14, WRITERS = 4096 };

/* The last write to a dword. */
struct write {
    uint64_t dword, pc;
    uint32_t launch, writer; /* which is a serial number, from 1 */
    uint32_t ticket;
    uint16_t cu;
    bool is_atomic;
    bool follows_store; /* that was still in flight */
};

struct writer_state {
    uint32_t writer;
    uint32_t released; /* the last ticket that it had waited for when it last wrote */
};

struct release_log {
    uint32_t writer_count;
    struct writer_state writers[WRITERS];
    struct write writes[1 << WRITE_BITS];
};

struct release_log *release_log_create(struct arena *arena)
{
    return arena_new(arena, struct release_log);
}

static struct write *slot_of(struct release_log *log, uint64_t dword)
{
    return &log->writes[(dword ^ (dword >> WRITE_BITS) * 0x9e3779b1) & low_mask(WRITE_BITS)];
}

static uint64_t line_of(uint64_t dword)
{
    return dword / (CACHE_LINE_BYTES / 4);
}

/* A writer that has since waited and written again may have released the data by way of others. */
static void check_data(struct wave *wave, const struct op *op, uint32_t lane,
                       const struct release_log *log, const struct write *data)
{
    const struct group_check *group = wave->group->check;
    const struct writer_state *state = &log->writers[data->writer % WRITERS];

    if (data->is_atomic || state->writer != data->writer || state->released >= data->ticket)
        return;
    for (uint32_t i = 0; i < MIN(group->flag_count, SEEN_FLAGS); i++) {
        const struct seen_flag *flag = &group->flags[i];
        if (flag->writer == data->writer && flag->ticket > data->ticket &&
            line_of(flag->dword) != line_of(data->dword) &&
            (flag->reader != op || flag->invalidates != group->invalidates)) {
            check_report(wave, op, FINDING_UNORDERED_ACCESS, (int32_t)lane,
                         "it reads 0x%" PRIx64 " after seeing the write at PC 0x%" PRIx64
                         " to 0x%" PRIx64 ", which may pass the store at PC 0x%" PRIx64
                         " that it expects",
                         4 * data->dword, flag->pc, 4 * flag->dword, data->pc);
            return;
        }
    }
}

static void see_flag(struct group_check *group, const struct op *op, const struct write *write)
{
    const struct seen_flag *last = &group->flags[(group->flag_count - 1) % SEEN_FLAGS];

    if (!group->flag_count || last->writer != write->writer || last->ticket != write->ticket)
        group->flags[group->flag_count++ % SEEN_FLAGS] = (struct seen_flag){
            op, write->dword, write->pc, write->writer, write->ticket, group->invalidates};
}

static void follow_read(struct wave *wave, const struct op *op, const struct access *access,
                        struct access_place place)
{
    struct release_log *log = checker_releases(wave->group->gpu->checker);
    const bool is_coherent = access->policy.glc;

    foreach_lane (lane, is_coherent || wave->group->check->flag_count ? access->lanes : 0) {
        const uint64_t dword = access_address(access, lane) / 4;
        const struct write *write = slot_of(log, dword);
        if (!write->writer || write->dword != dword || write->launch != place.launch ||
            write->cu == place.cu)
            continue;
        check_data(wave, op, (uint32_t)lane, log, write);
        if (is_coherent && write->follows_store)
            see_flag(wave->group->check, op, write);
    }
}

static void follow_write(struct wave *wave, const struct op *op, const struct access *access,
                         struct access_place place)
{
    struct release_log *log = checker_releases(wave->group->gpu->checker);
    struct order_shadow *order = &wave->check->order;
    const struct tickets tickets = wave->check->waits.queues[QUEUE_VMEM];

    if (!order->writer)
        order->writer = ++log->writer_count;
    log->writers[order->writer % WRITERS] = (struct writer_state){order->writer, tickets.completed};

    struct write write = {.pc = op_pc(op),
                          .launch = place.launch,
                          .writer = order->writer,
                          .ticket = tickets.issued,
                          .cu = (uint16_t)place.cu,
                          .is_atomic = access->kind == ACCESS_ATOMIC,
                          .follows_store = order->last_store > tickets.completed};
    foreach_lane (lane, access->lanes) {
        for (uint32_t offset = 0; offset < access->bytes; offset += 4) {
            write.dword = (access_address(access, lane) + offset) / 4;
            *slot_of(log, write.dword) = write;
        }
    }
    if (!write.is_atomic)
        order->last_store = tickets.issued;
}

void check_release(struct wave *wave, const struct op *op, const struct access *access,
                   struct access_place place)
{
    if (access->kind != ACCESS_STORE)
        follow_read(wave, op, access, place);
    if (access->kind != ACCESS_LOAD && access->path != PATH_SCALAR)
        follow_write(wave, op, access, place);
}
