/* The address function of MUBUF and MTBUF, with each generation's range check. */
#ifndef SIM_EXEC_MEMORY_BUFFER_ADDRESS_H
#define SIM_EXEC_MEMORY_BUFFER_ADDRESS_H

#include "isa/descriptor.h"
#include "sim/exec/memory/data.h"
#include "sim/exec/salu/operand.h"

enum { STRIDE_BITS = 14 };

enum range_check {
    RANGE_UNCHECKED,
    RANGE_BYTES,  /* index * stride + offset, against a limit in bytes */
    RANGE_OFFSET, /* the offset before any swizzle, against that limit */
    RANGE_INDEX,  /* the index against num_records */
    RANGE_RECORD, /* that, and the offset against the stride */
    RANGE_UNBOUND,
};

/* How an index and an offset make a place in the buffer. */
struct buffer_layout {
    const uint32_t *index; /* NULL for zeros */
    bool add_tid, is_swizzled;
    struct swizzle swizzle;
};

/* One instruction's address parts. The hardware keeps voffset, the immediate and soffset apart. */
struct buffer_parts {
    struct buffer_layout layout;
    uint32_t stride, num_records;
    struct cache_policy policy;
    enum range_check check;
    uint32_t byte_limit;
    uint32_t immediate;
    uint64_t base;           /* with soffset */
    uint32_t voffset_mask;   /* these two clear the bits that the hardware ignores: of voffset, */
    uint32_t alignment_mask; /* and of the address */
    const uint32_t *voffset;
    const uint32_t *high; /* of voffset, with addr64; otherwise NULL */
};

INLINE enum range_check choose_range_check(const struct target *target,
                                           const struct buffer_descriptor *buffer,
                                           const struct memory_fields *fields)
{
    const bool by_idxen = target_has(target, QUIRK_IDXEN_SELECTS_RANGE_CHECK);

    if (fields->addr64 || (by_idxen && buffer->add_tid && !fields->idxen))
        return RANGE_UNCHECKED;
    if (by_idxen && fields->idxen && buffer->stride)
        return RANGE_INDEX;
    if (by_idxen && buffer->swizzle)
        return RANGE_OFFSET;
    if (buffer->stride == 0)
        return RANGE_BYTES;
    if (target_has(target, QUIRK_STRIDE_SELECTS_RANGE_CHECK))
        return fields->idxen || buffer->add_tid ? RANGE_RECORD : RANGE_INDEX;
    return buffer->swizzle ? RANGE_RECORD : RANGE_BYTES;
}

/* soffset counts on gfx9 too, whose manual leaves it out: RADV's robust buffer access rests on it.
 * Where it is known to clamp wrongly, we assume that the subtraction wraps, so that a large soffset
 * puts everything in range. */
INLINE uint32_t buffer_byte_limit(const struct target *target, uint32_t num_records,
                                  uint32_t soffset)
{
    if (soffset > num_records && !target_has(target, QUIRK_SOFFSET_CLAMP))
        return 0;
    return num_records - soffset;
}

/* With ADD_TID, an untyped access may take the format's bits as more of the stride. True if so. */
INLINE bool buffer_lengthen_stride(const struct target *target, struct buffer_descriptor *buffer)
{
    const bool is_long = target_has(target, FEATURE_LONG_BUFFER_STRIDE) && buffer->add_tid;

    buffer->stride |= is_long ? (uint32_t)buffer->format.data << STRIDE_BITS : 0;
    return is_long;
}

/* An atomic goes wrong if any one part is misaligned; we assume that each loses its low bits. */
INLINE struct buffer_parts buffer_parts_of(const struct memory_op *memory)
{
    const struct wave *wave = memory->wave;
    const struct target *target = wave_target(wave);
    const struct inst *inst = &memory->op->inst;
    const struct memory_fields *fields = &inst->memory;
    uint32_t(*vaddr)[WAVE_LANES] = &wave->vgpr[inst->src[0].value];
    const bool is_atomic = memory->access.kind == ACCESS_ATOMIC;
    const uint32_t bytes = memory->access.bytes, part_mask = is_atomic ? ~3u : ~0u;
    const uint32_t soffset = (uint32_t)alu_read_scalar(wave, inst->src[3], TYPE_B32) & part_mask;
    struct buffer_descriptor buffer =
        buffer_descriptor_unpack(target->gfx, &wave->sgpr[inst->src[2].value]);
    const bool long_stride =
        !(memory->info->access & ACCESS_FORMAT) && buffer_lengthen_stride(target, &buffer);

    return (struct buffer_parts){
        .layout = {fields->idxen ? vaddr[0] : NULL,
                   buffer.add_tid,
                   buffer.swizzle,
                   {buffer.index_stride, buffer.element_bytes}},
        .stride = buffer.stride,
        .num_records = buffer.num_records,
        .policy = {fields->glc, fields->slc, buffer.nv, buffer.mtype,
                   buffer.swizzle && buffer.add_tid},
        .check = buffer.format.data == DFMT_INVALID && !long_stride
                     ? RANGE_UNBOUND
                     : choose_range_check(target, &buffer, fields),
        .byte_limit = buffer_byte_limit(target, buffer.num_records, soffset),
        .immediate = (uint32_t)fields->offset & part_mask,
        /* LLVM puts a negative offset into the base, and the pointer into the VGPRs. */
        .base = (fields->addr64 ? (uint64_t)sign_extend(buffer.address, ADDRESS_BITS)
                                : buffer.address) +
                soffset,
        .voffset_mask = part_mask,
        .alignment_mask = is_atomic ? -bytes
                          : target_has(target, FEATURE_UNALIGNED_BUFFER_ACCESS)
                              ? ~0u
                              : -CLAMP(bytes, 1, 4),
        .voffset = fields->offen || fields->addr64 ? vaddr[fields->idxen] : zero_row(),
        .high = fields->addr64 ? vaddr[1] : NULL,
    };
}

struct buffer_place {
    vu32 offset;
    vmask in_range;
};

/* For one host vector. The sum of voffset and the immediate wraps at 32 bits, but a swizzled
 * buffer's range check sees the carry before gfx9. Later dwords never wrap back into range. */
INLINE struct buffer_place buffer_place(const struct buffer_parts *parts,
                                        struct buffer_layout layout, size_t first, vu32 voffset,
                                        uint32_t skip, uint32_t bytes)
{
    const vu32 index = (layout.index ? row_load(layout.index, first) : vu32_splat(0)) +
                       (layout.add_tid ? vu32_lane_numbers() + (uint32_t)first : vu32_splat(0));
    const vu32 start = voffset + parts->immediate, offset = start + skip;
    const bool wraps = !layout.is_swizzled || parts->check == RANGE_OFFSET;
    const vmask no_carry = offset >= (wraps ? start : voffset);
    const vmask has_record = index < parts->num_records;
    struct buffer_place place = {layout.is_swizzled
                                     ? swizzled_offset(layout.swizzle, parts->stride, index, offset)
                                     : index * parts->stride + offset,
                                 vi32_splat(-(parts->check == RANGE_UNCHECKED))};

    if (parts->check == RANGE_BYTES && parts->byte_limit >= bytes)
        place.in_range = no_carry & (place.offset <= parts->byte_limit - bytes);
    else if (parts->check == RANGE_OFFSET && parts->byte_limit >= bytes)
        place.in_range = no_carry & (offset <= parts->byte_limit - bytes);
    else if (parts->check == RANGE_INDEX)
        place.in_range = has_record;
    else if (parts->check == RANGE_RECORD)
        place.in_range = has_record & no_carry & (offset < parts->stride);
    return place;
}

/* Stores each lane's offset, and returns the lanes in range. */
INLINE uint64_t buffer_places(const struct buffer_parts *parts, struct buffer_layout layout,
                              uint32_t skip, uint32_t bytes, uint32_t *offsets)
{
    uint64_t in_range = 0;

#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 voffset = row_load(parts->voffset, first) & parts->voffset_mask;
        const struct buffer_place place = buffer_place(parts, layout, first, voffset, skip, bytes);
        row_store(offsets, first, place.offset);
        in_range |= lanes_of(place.in_range, first);
    }
    return in_range;
}

/* Lanes that agree on an aligned offset in scratch have consecutive dwords, so if the last lanes
 * are in range, all are. */
INLINE struct addresses buffer_scratch_addresses(const struct buffer_parts *parts, uint64_t lanes,
                                                 uint32_t skip, uint32_t bytes,
                                                 struct address_rows *rows)
{
    const struct buffer_layout scratch = {NULL, true, true, SCRATCH_SWIZZLE};
    const uint32_t last = WAVE_LANES - VECTOR_LANES,
                   voffset = parts->voffset[lanes ? lowest_bit(lanes) : 0];

    if ((voffset | parts->immediate | skip) % 4 == 0 &&
        row_is_all(parts->voffset, voffset, lanes)) {
        const struct buffer_place place =
            buffer_place(parts, scratch, last, vu32_splat(voffset), skip, bytes);
        if (!vmask_bits(~place.in_range))
            return (struct addresses){
                parts->base + (uint32_t)((voffset + parts->immediate + skip) * WAVE_LANES),
                consecutive_row(), NULL, lanes, true};
    }
    return (struct addresses){parts->base, rows->low, NULL,
                              lanes & buffer_places(parts, scratch, skip, bytes, rows->low)};
}

/* The addresses of the `bytes` that lie `skip` bytes into each lane's data. Plain arrays and
 * scratch pass their layouts as constants, for the compiler to fold. */
INLINE struct addresses buffer_addresses(const struct buffer_parts *parts, uint64_t lanes,
                                         uint32_t skip, uint32_t bytes, struct address_rows *rows)
{
    const struct buffer_layout layout = parts->layout;
    const struct buffer_layout array = {0};
    struct addresses addresses = {parts->base, rows->low, NULL, lanes};

    if (parts->high) {
        foreach_vector (first)
            row_store(rows->low, first, row_load(parts->voffset, first) & parts->voffset_mask);
        addresses.base += parts->immediate + skip;
        addresses.high = parts->high;
        addresses.lanes = parts->check == RANGE_UNBOUND ? 0 : lanes;
        addresses = addresses_fold_high(addresses);
    } else if (!layout.index && !layout.add_tid && !layout.is_swizzled &&
               parts->check == RANGE_BYTES) {
        addresses.lanes &= buffer_places(parts, array, skip, bytes, rows->low);
    } else if (!layout.index && layout.add_tid && layout.is_swizzled &&
               layout.swizzle.index_stride == SCRATCH_SWIZZLE.index_stride &&
               layout.swizzle.element_bytes == SCRATCH_SWIZZLE.element_bytes) {
        addresses = buffer_scratch_addresses(parts, lanes, skip, bytes, rows);
    } else {
        addresses.lanes &= buffer_places(parts, layout, skip, bytes, rows->low);
    }
    return addresses_align(addresses, parts->alignment_mask, rows);
}

#endif
