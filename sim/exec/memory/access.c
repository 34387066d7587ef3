/* The mover's last resort: a lane at a time, with faults for unmapped addresses. */
#include "sim/exec/memory/access.h"

#include <inttypes.h>

#include "sim/check/check.h"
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

    if (access->kind != ACCESS_LOAD && below && address < below->end &&
        below->flags & MAPPING_READ_ONLY)
        wave_fault(wave, op, STATUS_FAULT, shown_lane,
                   "memory fault: %s 0x%" PRIx64 ", in %s, which is read-only,",
                   verbs[access->kind], address, below->name);
    else if (below && address - below->address < below->end - below->address + near)
        wave_fault(wave, op, STATUS_FAULT, shown_lane,
                   "memory fault: %s 0x%" PRIx64 ", which is byte %" PRIu64 " of the %" PRIu64
                   " in %s,",
                   verbs[access->kind], address, address - below->address,
                   below->end - below->address, below->name);
    else
        wave_fault(wave, op, STATUS_FAULT, shown_lane,
                   "memory fault: %s unmapped address 0x%" PRIx64, verbs[access->kind], address);
}

/* Returns false after a fault. `resident` gets the lanes that the caches see, which leaves out
 * stores to a sparse range. */
static bool check_each_lane(struct wave *wave, const struct op *op, const struct access *access,
                            uint64_t *resident)
{
    const struct memory *memory = &wave->group->gpu->memory;

    foreach_lane (lane, access->lanes) {
        const uint64_t address = access_address(access, lane);
        uint8_t bytes[MAX_ACCESS_BYTES];
        if (access->kind == ACCESS_LOAD ? !memory_load(memory, address, bytes, access->bytes)
                                        : !memory_can_write(memory, address, access->bytes)) {
            fault_at(wave, op, access, lane);
            return false;
        }
        if (access->kind != ACCESS_LOAD && !memory_bytes(memory, address, 1) &&
            !memory_bytes(memory, address + access->bytes - 1, 1))
            *resident &= ~(UINT64_C(1) << lane);
    }
    return true;
}

/* A lane that spans mappings, or stores to a sparse one, works on a copy. */
static void transfer_lane(const struct memory *memory, const struct access *access, uint32_t lane)
{
    const uint64_t address = access_address(access, lane);
    uint8_t *bytes = host_bytes(memory, access, address, access->bytes);
    _Alignas(MAX_ACCESS_BYTES) uint8_t copy[MAX_ACCESS_BYTES];

    if (bytes) {
        access_transfer(access, lane, bytes);
        return;
    }
    memory_read(memory, address, copy, access->bytes);
    access_transfer(access, lane, copy);
    if (access->kind != ACCESS_LOAD)
        memory_write(memory, address, copy, access->bytes);
}

static bool tell_port(struct wave *wave, const struct op *op, const struct access *access,
                      uint64_t lanes)
{
    struct access seen = *access;
    uint32_t high[WAVE_LANES];

    seen.lanes = lanes;
    access_drop_sign_extension(&seen, high);
    return lanes && wave->port->access(wave, op, &seen);
}

bool wave_access(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct memory *memory = &wave->group->gpu->memory;
    uint64_t lowest = UINT64_MAX, highest = 0, resident = access->lanes;

    if (!access->lanes)
        return true;
    foreach_lane (lane, access->lanes) {
        lowest = MIN(lowest, access_address(access, lane));
        highest = MAX(highest, access_address(access, lane));
    }
    /* Usually one allocation holds every lane. */
    uint8_t *span =
        host_bytes(memory, access, lowest, MIN(highest - lowest, ADDRESS_LIMIT) + access->bytes);
    if (!span && !check_each_lane(wave, op, access, &resident))
        return false;

    check_overrun(wave, op, access);
    if (wave->port && tell_port(wave, op, access, resident))
        return true;
    foreach_lane (lane, access->lanes) {
        if (span)
            access_transfer(access, lane, span + (access_address(access, lane) - lowest));
        else
            transfer_lane(memory, access, lane);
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
