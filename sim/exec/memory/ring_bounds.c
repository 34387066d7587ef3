/* The chip never learns where most rings are, so an access is known for a ring's by its soffset,
 * which holds the offset that the wave was given. Parts are handed out from the end of each ring,
 * where offsets are large and unlike any other, and a descriptor that is too short shows at once.
 */
#include "sim/exec/memory/ring_bounds.h"

#include <inttypes.h>
#include <stdio.h>

#include "sim/check/check.h"
#include "sim/core/shader_rings.h"
#include "sim/exec/memory/buffer_address.h"

enum { MESSAGE_BYTES = 200 };

static const char *const ring_names[SHADER_RING_COUNT] = {[ESGS_RING] = "ESGS",
                                                          [GSVS_RING] = "GSVS",
                                                          [FACTOR_RING] = "tessellation factor",
                                                          [OFFCHIP_RING] = "off-chip"};

struct ring_access {
    enum shader_ring ring;
    struct ring_part part;
    uint64_t base; /* the descriptor's */
    uint32_t soffset;
};

static bool is_scratch(const struct buffer_parts *parts)
{
    return parts->policy.is_scratch && parts->num_records == UINT32_MAX;
}

static bool find_own_part(const struct wave_rings *rings, bool loads, struct ring_access *access)
{
    const bool in_factor_ring = access->base == rings->bases[FACTOR_RING];

    for (enum shader_ring ring = 0; ring < SHADER_RING_COUNT; ring++) {
        const struct ring_part part = rings->parts[ring];
        if (ring == FACTOR_RING
                ? in_factor_ring && part.bytes
                : !in_factor_ring && part.offset && part.offset == access->soffset &&
                      (!loads || ring == OFFCHIP_RING)) {
            access->ring = ring;
            access->part = part;
            return true;
        }
    }
    return false;
}

static bool find_input_part(const struct wave *wave, struct ring_access *access)
{
    access->ring = wave->group->shader->stage == HW_GS ? ESGS_RING : GSVS_RING;
    access->part = wave->rings->input;
    return access->part.bytes && access->base == wave->rings->bases[access->ring];
}

/* Each stream has a descriptor of its own, and the first is at the ring's start. */
static void learn_base(_Atomic uint64_t *known, uint64_t base)
{
    uint64_t lowest = *known;

    while (base < lowest && !atomic_compare_exchange_weak(known, &lowest, base)) {
    }
}

static void report(const struct memory_op *memory, const struct ring_access *access, uint32_t lane,
                   uint64_t offset, bool is_in_part)
{
    const char *verb = memory->access.kind == ACCESS_LOAD ? "reads" : "writes";
    char message[MESSAGE_BYTES];

    if (is_in_part)
        snprintf(message, sizeof message,
                 "it %s byte %" PRIu64 " of the %s ring, which its descriptor puts out of range",
                 verb, offset, ring_names[access->ring]);
    else
        snprintf(message, sizeof message,
                 "it %s byte %" PRIu64 " of the %s ring, outside its %u bytes from byte %u", verb,
                 offset, ring_names[access->ring], access->part.bytes, access->part.offset);
    check_report_from_thread(memory->wave, memory->op, FINDING_RING_OVERRUN, lane, message);
}

static void check_lanes(const struct memory_op *memory, const struct buffer_parts *parts,
                        const struct ring_access *access)
{
    const uint32_t bytes = parts->layout.is_swizzled ? 1 : memory->access.bytes;
    _Alignas(64) uint32_t offsets[WAVE_LANES];
    const uint64_t in_range = buffer_places(parts, parts->layout, 0, bytes, offsets);

    if (!(memory->access.lanes & ~in_range) && access->part.bytes >= bytes &&
        offsets_are_at_most(offsets, access->soffset - access->part.offset, memory->access.lanes,
                            access->part.bytes - bytes))
        return;
    foreach_lane (lane, memory->access.lanes) {
        const uint64_t offset = (uint64_t)access->soffset + offsets[lane];
        const bool is_in_part = offset >= access->part.offset &&
                                offset - access->part.offset + bytes <= access->part.bytes;
        if (!is_in_part || !get_bit(in_range, lane)) {
            report(memory, access, lane, offset, is_in_part);
            return;
        }
    }
}

void HOST(check_ring_bounds)(struct wave *wave, const struct op *op, enum access_kind kind,
                             uint32_t bytes)
{
    const bool loads = kind == ACCESS_LOAD;
    struct memory_op memory;

    if (!wave->group->gpu->checker)
        return;
    memory.wave = wave;
    memory.op = op;
    memory.info = opcode_info(op->inst.opcode);
    access_prepare(&memory.access, kind, PATH_VECTOR, bytes, wave_exec(wave));

    const struct buffer_parts parts = buffer_parts_of(&memory);
    const uint32_t soffset = (uint32_t)alu_read_scalar(wave, op->inst.src[3], TYPE_B32);
    struct ring_access access = {.base = parts.base - soffset, .soffset = soffset};

    if (parts.high || is_scratch(&parts))
        return;
    if (find_own_part(wave->rings, loads, &access))
        learn_base(&wave->rings->bases[access.ring], access.base);
    else if (!loads || !find_input_part(wave, &access))
        return;
    check_lanes(&memory, &parts, &access);
}

void HOST(report_lds_bounds)(struct wave *wave, const struct op *op, uint64_t lanes)
{
    char message[MESSAGE_BYTES];

    snprintf(message, sizeof message, "it is out of range in LDS, of which the group has %u bytes",
             wave->group->lds_bytes);
    check_report_from_thread(wave, op, FINDING_RING_OVERRUN, lowest_bit(lanes), message);
}
