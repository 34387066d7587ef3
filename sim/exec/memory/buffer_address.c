#include "sim/exec/memory/buffer_address.h"

#include "sim/exec/salu/operand.h"

static enum range_check choose_check(enum gfx_level gfx, const struct buffer_descriptor *buffer,
                                     const struct memory_fields *fields)
{
    if (fields->addr64 || (gfx == GFX9 && buffer->add_tid && !fields->idxen))
        return RANGE_UNCHECKED;
    if (buffer->stride == 0)
        return RANGE_BYTES;
    if (gfx <= GFX7)
        return fields->idxen || buffer->add_tid ? RANGE_RECORD : RANGE_INDEX;
    if (gfx == GFX9 && fields->idxen)
        return RANGE_INDEX;
    return buffer->swizzle ? RANGE_RECORD : RANGE_BYTES;
}

static void read_vgprs(struct buffer_parts *parts, const struct wave *wave, const struct inst *inst,
                       uint32_t part_mask)
{
    const struct memory_fields *fields = &inst->memory;
    uint32_t(*vaddr)[WAVE_LANES] = &wave->vgpr[inst->src[0].value];

    foreach_vector (first) {
        vu32 voffset = {0};
        if (fields->offen || fields->addr64)
            voffset = row_load(vaddr[fields->idxen], first) & part_mask;
        row_store(parts->voffset, first, voffset);
    }
    if (fields->addr64) {
        row_copy(parts->index, vaddr[1], ALL_LANES);
    } else if (parts->has_index) {
        foreach_vector (first) {
            vu32 index = fields->idxen ? row_load(vaddr[0], first) : vu32_splat(0);
            if (parts->descriptor.add_tid)
                index += vu32_lane_numbers() + (uint32_t)first;
            row_store(parts->index, first, index);
        }
    }
}

void HOST(buffer_parts_read)(struct buffer_parts *parts, const struct wave *wave,
                             const struct inst *inst, uint32_t bytes)
{
    const struct target *target = wave_target(wave);
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct buffer_descriptor *buffer = &parts->descriptor;
    /* An atomic goes wrong if any one part is misaligned; we assume that each loses its low bits.
     */
    const bool is_atomic = info->flags & OPCODE_ATOMIC;
    const uint32_t part_mask = is_atomic ? ~3u : ~0u;
    const uint32_t soffset = (uint32_t)alu_read_scalar(wave, inst->src[3], TYPE_B32) & part_mask;

    *buffer = buffer_descriptor_unpack(target->gfx, &wave->sgpr[inst->src[2].value]);
    bool long_stride = target->gfx >= GFX8 && buffer->add_tid && !(info->access & ACCESS_FORMAT);
    if (long_stride)
        buffer->stride |= (uint32_t)buffer->format.data << STRIDE_BITS;

    parts->check = buffer->format.data == DFMT_INVALID && !long_stride
                       ? RANGE_UNBOUND
                       : choose_check(target->gfx, buffer, &inst->memory);
    parts->byte_limit = buffer_byte_limit(target, buffer->num_records, soffset);
    parts->immediate = (uint32_t)inst->memory.offset & part_mask;
    parts->base = buffer->address + soffset;
    parts->addr64 = inst->memory.addr64;
    parts->has_index = !parts->addr64 && (inst->memory.idxen || buffer->add_tid);
    /* Later generations have an unaligned mode, which drivers switch on. */
    parts->alignment_mask = is_atomic ? -bytes : target->gfx == GFX6 ? -CLAMP(bytes, 1, 4) : ~0u;
    read_vgprs(parts, wave, inst, part_mask);
}

INLINE vu32 index_at(const struct buffer_parts *parts, size_t first)
{
    return parts->has_index ? row_load(parts->index, first) : vu32_splat(0);
}

INLINE vu32 buffer_offset(const struct buffer_parts *parts, vu32 index, vu32 offset)
{
    const struct buffer_descriptor *buffer = &parts->descriptor;
    const uint32_t lanes = buffer->index_stride, element = buffer->element_bytes;

    if (!buffer->swizzle)
        return parts->has_index ? index * buffer->stride + offset : offset;
    return (index & -lanes) * buffer->stride + (offset & -element) * lanes +
           (index & (lanes - 1)) * element + (offset & (element - 1));
}

/* The sum of voffset and the immediate does not wrap, so a negative voffset is out of range. */
INLINE vmask in_range(const struct buffer_parts *parts, size_t first, uint32_t skip, uint32_t bytes)
{
    const vu32 index = index_at(parts, first), voffset = row_load(parts->voffset, first);
    const vu32 offset = voffset + (parts->immediate + skip);
    const vmask no_carry = offset >= voffset, has_record = index < parts->descriptor.num_records;

    if (parts->check == RANGE_BYTES && parts->byte_limit >= bytes)
        return no_carry & (buffer_offset(parts, index, offset) <= parts->byte_limit - bytes);
    if (parts->check == RANGE_INDEX)
        return has_record;
    if (parts->check == RANGE_RECORD)
        return has_record & no_carry & (offset < parts->descriptor.stride);
    return vi32_splat(-(parts->check == RANGE_UNCHECKED));
}

uint64_t HOST(buffer_locate)(const void *context, uint32_t skip, uint32_t bytes,
                             struct addresses *addresses)
{
    const struct buffer_parts *parts = context;
    uint64_t lanes = 0;

    foreach_vector (first) {
        vu32 voffset = row_load(parts->voffset, first);
        if (parts->addr64)
            addresses_store(addresses, first, voffset, row_load(parts->index, first),
                            parts->base + parts->immediate + skip);
        else
            addresses_store(
                addresses, first,
                buffer_offset(parts, index_at(parts, first), voffset + (parts->immediate + skip)),
                vu32_splat(0), parts->base);
        row_store(addresses->low, first, row_load(addresses->low, first) & parts->alignment_mask);
        lanes |= lanes_of(in_range(parts, first, skip, bytes), first);
    }
    return lanes;
}

bool HOST(buffer_holds)(const struct buffer_parts *parts, uint32_t bytes, uint64_t lanes)
{
    uint64_t held = 0;
    foreach_vector (first)
        held |=
            lanes_of(in_range(parts, first, 0, 4) & in_range(parts, first, bytes - 4, 4), first);
    return !(lanes & ~held);
}
