/* Steps that work out what is the same for all lanes of an access. */
#include "sim/engine/jit/steps/step.h"
#include "sim/exec/memory/buffer_address.h"
#include "sim/exec/memory/smem.h"

/* Addresses count from `base`, and an access is in range if it ends within `limit` of that. */
struct extent {
    uint64_t base, limit;
};

/* For an access without an index. The limit is 0 unless the buffer is what the caller expects: a
 * plain array, or scratch. */
STEP(struct extent, buffer_extent, const struct wave *wave, uint32_t chip, uint32_t gfx, uint32_t a,
     uint32_t b, uint32_t c, uint32_t d, uint32_t soffset, uint32_t addr64, uint32_t scratch)
{
    const struct target target = {.gfx = gfx, .chip = chip};
    struct buffer_descriptor buffer = buffer_descriptor_unpack(gfx, (uint32_t[]){a, b, c, d});
    const bool has_long_stride = scratch && buffer_lengthen_stride(&target, &buffer);
    const enum range_check check =
        choose_range_check(&target, &buffer, &(struct memory_fields){.addr64 = addr64});
    const uint64_t base = buffer.address + soffset;
    const bool is_expected = scratch ? buffer.swizzle & buffer.add_tid &
                                           (buffer.index_stride == SCRATCH_SWIZZLE.index_stride) &
                                           (buffer.element_bytes == SCRATCH_SWIZZLE.element_bytes)
                                     : !buffer.swizzle & !buffer.add_tid;
    const bool is_bound = (buffer.format.data != DFMT_INVALID) | has_long_stride;
    const bool is_plain = is_expected & is_bound & (base % 4 == 0) & !wave->rings;
    const bool has_every_record = scratch && buffer.num_records >= WAVE_LANES;
    const uint64_t limit =
        check == RANGE_UNCHECKED ? UINT32_MAX
        : check == RANGE_BYTES   ? buffer_byte_limit(&target, buffer.num_records, soffset)
        : check == RANGE_RECORD && has_every_record ? buffer.stride / 4 * VGPR_BYTES
                                                    : 0;

    return (struct extent){base, is_plain ? limit : 0};
}

/* Where the lanes of a wave's first vector have their data in scratch. What would carry or
 * straddle two dwords is put out of range. */
STEP(vu32, swizzle, vu32 voffset, uint32_t immediate, uint32_t bytes)
{
    const uint32_t too_far = ~(uint32_t)(INT32_MAX / WAVE_LANES);
    const vu32 offset = voffset + immediate;

    return swizzled_offset(SCRATCH_SWIZZLE, 0, vu32_lane_numbers(), offset) |
           (vu32)(((voffset & too_far) | (offset & (bytes - 1))) != 0);
}

STEP(uint32_t, lds_limit, const struct group *group, uint32_t chip, uint32_t m0)
{
    return lds_limit(chip, m0, group->lds_bytes);
}

/* The host's view of a range, or NULL. `find` is that of struct jit_runtime. */
STEP(uint8_t *, host_bytes, const struct host_range *recent, uint64_t address, uint64_t size,
     uint8_t *(*find)(const struct wave *, const struct op *, uint64_t, uint64_t),
     const struct wave *wave, const struct op *op)
{
    return __builtin_expect(range_holds(recent, address, size), true)
               ? range_bytes(recent, address)
               : find(wave, op, address, size);
}

struct scalar_bytes {
    const uint8_t *bytes;
    uint64_t is_missed; /* 0 or 1 */
};

STEP(struct scalar_bytes, scalar_bytes, const struct host_range *recent, uint32_t gfx,
     uint32_t access, uint32_t dwords, uint32_t a, uint32_t b, uint32_t c, uint32_t d,
     uint32_t in_register, int64_t immediate)
{
    const struct scalar_place place =
        smem_address(gfx, access, dwords, (const uint32_t[]){a, b, c, d}, in_register, immediate);

    return (struct scalar_bytes){range_bytes(recent, place.address),
                                 (place.in_range < dwords) |
                                     !range_holds(recent, place.address, 4 * dwords)};
}
