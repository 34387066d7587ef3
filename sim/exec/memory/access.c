/* Accesses a lane at a time, and their faults. */
#include "sim/exec/memory/access.h"

#include <inttypes.h>

#include "sim/exec/memory/atomic.h"

void access_transfer(const struct access *access, uint32_t lane, uint8_t *bytes)
{
    const uint32_t dwords = access->bytes / 4;

    if (access->kind == ACCESS_ATOMIC) {
        atomic_perform(access, lane, bytes);
    } else if (access->kind == ACCESS_LOAD) {
        for (uint32_t i = 0; i < dwords; i++)
            memcpy(&access->data[i][lane], bytes + 4 * i, 4);
        if (!dwords)
            access->data[0][lane] = bytes[0] | (access->bytes == 2 ? bytes[1] << 8 : 0);
    } else {
        for (uint32_t i = 0; i < dwords; i++)
            memcpy(bytes + 4 * i, &access->data[i][lane], 4);
        for (uint32_t i = 0; !dwords && i < access->bytes; i++)
            bytes[i] = (uint8_t)(access->data[0][lane] >> 8 * i);
    }
}

static uint8_t *host_bytes(const struct memory *memory, const struct access *access,
                           uint64_t address, uint64_t size)
{
    return access->kind == ACCESS_LOAD ? memory_line_bytes(memory, address, size)
                                       : memory_bytes(memory, address, size);
}

static void fault_at(struct wave *wave, const struct op *op, const struct access *access,
                     uint32_t lane)
{
    static const char *const verbs[] = {"load from", "store to", "atomic on"};
    const uint64_t address = access_address(access, lane), near = 1 << 20;
    const struct allocation *below = memory_nearest(&wave->group->gpu->memory, address);
    int32_t shown_lane = access->path == PATH_SCALAR ? NO_LANE : (int32_t)lane;

    if (below && address - below->address < below->size + near)
        wave_fault(
            wave, op, STATUS_FAULT, shown_lane,
            "memory fault: %s 0x%" PRIx64 ", which is byte %" PRIu64 " of the %" PRIu64 " in %s,",
            verbs[access->kind], address, address - below->address, below->size, below->name);
    else
        wave_fault(wave, op, STATUS_FAULT, shown_lane,
                   "memory fault: %s unmapped address 0x%" PRIx64, verbs[access->kind], address);
}

static bool check_each_lane(struct wave *wave, const struct op *op, const struct access *access)
{
    foreach_lane (lane, access->lanes) {
        if (!host_bytes(&wave->group->gpu->memory, access, access_address(access, lane),
                        access->bytes)) {
            fault_at(wave, op, access, lane);
            return false;
        }
    }
    return true;
}

bool wave_access(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct memory *memory = &wave->group->gpu->memory;
    uint64_t lowest = UINT64_MAX, highest = 0;

    if (!access->lanes)
        return true;
    foreach_lane (lane, access->lanes) {
        lowest = MIN(lowest, access_address(access, lane));
        highest = MAX(highest, access_address(access, lane));
    }
    /* Usually one allocation holds every lane. */
    uint8_t *span =
        host_bytes(memory, access, lowest, MIN(highest - lowest, ALLOCATION_LIMIT) + access->bytes);
    if (!span && !check_each_lane(wave, op, access))
        return false;

    if (wave->port && wave->port->access(wave, op, access))
        return true;
    foreach_lane (lane, access->lanes) {
        uint64_t address = access_address(access, lane);
        access_transfer(access, lane,
                        span ? span + (address - lowest)
                             : host_bytes(memory, access, address, access->bytes));
    }
    return true;
}

void wave_cache_command(struct wave *wave, enum cache_command command)
{
    if (wave->port)
        wave->port->command(wave, command);
    else
        atomic_thread_fence(memory_order_seq_cst);
}
