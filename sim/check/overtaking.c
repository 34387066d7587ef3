/* Finds accesses that may pass an earlier one to the same bytes, because they go another way:
 * scalar and vector memory, or a load to LDS and the LDS instructions. As with registers, only
 * s_waitcnt ends the earlier one. */
#include <inttypes.h>

#include "sim/check/shadow.h"

static bool is_in_flight(const struct wave *wave, const struct pending_access *pending,
                         enum queue queue)
{
    return pending->ticket > wave->check->waits.queues[queue].completed &&
           wave->state != WAVE_ENDED;
}

static void remember(struct pending_accesses *list, struct pending_access pending)
{
    list->items[list->count++ % PENDING_ACCESSES] = pending;
}

static void report(struct wave *wave, const struct op *op, int32_t lane, const char *memory,
                   uint64_t address, const struct op *earlier, const char *counter)
{
    check_report(wave, op, FINDING_MISSING_WAITCNT, lane,
                 "it may reach %s 0x%" PRIx64 " before %s at PC 0x%" PRIx64
                 " does; it needs s_waitcnt %s(0)",
                 memory, address, opcode_name(earlier->inst.opcode, wave_target(wave)),
                 op_pc(earlier), counter);
}

/* Compilers widen scalar loads over neighbours that they then store to, and ignore those SGPRs. */
static bool is_needed(const struct pending_access *pending, uint64_t address, uint32_t bytes)
{
    const struct op *op = pending->op;
    const uint32_t dword = (uint32_t)(MAX(address, pending->start) - pending->start) / 4;

    return pending->writes ||
           (bytes >= 4 &&
            cfg_is_live_after(&op->code->target, op, sgpr_operand(op->inst.dst.value + dword, 1)));
}

static void check_against(struct wave *wave, const struct op *op, const struct access *access,
                          const struct pending_access *pending)
{
    const bool is_scalar = access->path == PATH_SCALAR;

    foreach_lane (lane, access->lanes) {
        const uint64_t address = access_address(access, lane);
        if (address < pending->end && address + access->bytes > pending->start &&
            is_needed(pending, address, access->bytes)) {
            report(wave, op, is_scalar ? NO_LANE : (int32_t)lane, "address", address, pending->op,
                   is_scalar ? "vmcnt" : "lgkmcnt");
            return;
        }
    }
}

/* Of a scattered store, only the first run of adjoining lanes is kept. */
void check_overtaking(struct wave *wave, const struct op *op, const struct access *access,
                      bool remembers)
{
    struct wave_check *check = wave->check;
    const bool is_scalar = access->path == PATH_SCALAR, writes = access->kind != ACCESS_LOAD;
    const struct pending_accesses *others =
        is_scalar ? &check->vector_accesses : &check->scalar_accesses;
    const enum queue own = is_scalar ? QUEUE_UNORDERED : QUEUE_VMEM;
    const enum queue other = is_scalar ? QUEUE_VMEM : QUEUE_UNORDERED;
    const struct tickets *queues = check->waits.queues;
    const bool any_in_flight = (is_scalar ? check->order.newest_vector
                                          : check->order.newest_scalar) > queues[other].completed;

    for (uint32_t i = 0; any_in_flight && i < MIN(others->count, PENDING_ACCESSES); i++) {
        const struct pending_access *pending = &others->items[i];
        if ((writes || pending->writes) && is_in_flight(wave, pending, other))
            check_against(wave, op, access, pending);
    }
    if (!remembers)
        return;
    const uint64_t first = lowest_bit(access->lanes);
    const uint64_t last =
        highest_bit(stretch_lanes(access->lanes, access->pattern.adjoining, first));
    struct pending_accesses *list = is_scalar ? &check->scalar_accesses : &check->vector_accesses;
    uint32_t *newest = is_scalar ? &check->order.newest_scalar : &check->order.newest_vector;
    if (*newest <= queues[own].completed) /* so that few of the host's lines are touched */
        list->count = 0;
    *newest = queues[own].issued;
    remember(list, (struct pending_access){op, access_address(access, first),
                                           access_address(access, last) + access->bytes,
                                           .ticket = queues[own].issued, .writes = writes});
}

static bool covers(const struct pending_access *transfer, uint64_t address)
{
    return address - transfer->start < VGPR_BYTES &&
           get_bit(transfer->lanes, (uint32_t)(address - transfer->start) / 4);
}

static void check_against_transfer(struct wave *wave, const struct op *op,
                                   const struct access *access,
                                   const struct pending_access *transfer)
{
    foreach_lane (lane, access->lanes) {
        const uint32_t address = access->low[lane];
        if (covers(transfer, address) || covers(transfer, address + access->bytes - 1)) {
            report(wave, op, (int32_t)lane, "LDS address", address, transfer->op, "vmcnt");
            return;
        }
    }
}

void check_lds_transfers(struct wave *wave, const struct op *op, const struct access *access)
{
    struct pending_accesses *transfers = &wave->group->check->transfers;
    const uint64_t first = lowest_bit(access->lanes);

    if (op->inst.memory.lds) {
        remember(transfers,
                 (struct pending_access){op, access->low[first] - 4 * first, .lanes = access->lanes,
                                         .ticket = wave->check->waits.queues[QUEUE_VMEM].issued,
                                         .wave = (uint8_t)wave->index,
                                         .writes = access->kind == ACCESS_STORE});
        return;
    }
    for (uint32_t i = 0; i < MIN(transfers->count, PENDING_ACCESSES); i++) {
        const struct pending_access *transfer = &transfers->items[i];
        if ((transfer->writes || access->kind != ACCESS_LOAD) &&
            is_in_flight(&wave->group->waves[transfer->wave], transfer, QUEUE_VMEM))
            check_against_transfer(wave, op, access, transfer);
    }
}
