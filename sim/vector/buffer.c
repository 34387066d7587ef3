/* MUBUF and MTBUF: untyped and typed access through a buffer descriptor. */
#include "sim/scalar/operand.h"
#include "sim/vector/bind.h"
#include "sim/vector/buffer_address.h"
#include "sim/vector/shortcut.h"

static void set_policy(struct transfer *transfer, const struct buffer_descriptor *buffer)
{
    const struct memory_fields *fields = &transfer->op->inst.memory;
    transfer->access.policy =
        (struct cache_policy){fields->glc, fields->slc, buffer->nv, buffer->mtype};
}

/* With TFE, the register after the data says whether a page was missing. None ever is. */
static const struct op *clear_fault_status(struct wave *wave, const struct op *op)
{
    const struct operand dst = op->inst.dst;
    if (op->inst.memory.tfe && dst.kind == OPERAND_VGPR) {
        foreach_lane (lane, wave_exec(wave))
            wave->vgpr[dst.value + dst.dwords - 1][lane] = 0;
    }
    return op + 1;
}

static bool straddles_dwords(const struct buffer_parts *parts, uint32_t bytes, uint64_t lanes)
{
    uint64_t straddling = 0;
    foreach_vector (first) {
        vu32 offset = (row_load(parts->voffset, first) + parts->immediate) & parts->alignment_mask;
        straddling |= lanes_of((offset & 3) + MIN(bytes, 4) > 4, first);
    }
    return straddling & lanes;
}

/* Wide accesses are range checked and swizzled a dword at a time. */
static uint32_t piece_bytes(const struct buffer_parts *parts, const struct access *access)
{
    const uint32_t bytes = access->bytes;

    if (access->kind == ACCESS_ATOMIC)
        return bytes;
    if (parts->descriptor.swizzle)
        return straddles_dwords(parts, bytes, access->lanes) ? 1 : MIN(bytes, 4);
    return bytes <= 4 || HOST(buffer_holds)(parts, bytes, access->lanes) ? bytes : 4;
}

static const struct op *run_untyped(struct wave *wave, const struct op *op)
{
    struct transfer transfer;
    struct buffer_parts parts;

    if (!HOST(transfer_begin)(&transfer, wave, op, PATH_VECTOR))
        return op + 1;
    HOST(buffer_parts_read)(&parts, wave, &op->inst, transfer.access.bytes);
    set_policy(&transfer, &parts.descriptor);
    if (!HOST(transfer_pieces)(&transfer, piece_bytes(&parts, &transfer.access),
                               HOST(buffer_locate), &parts))
        return NULL;
    HOST(transfer_end)(&transfer);
    return clear_fault_status(wave, op);
}

/* The layout of scratch: each dword of a lane's is followed by that of the next lane. */
INLINE bool interleaves_lanes(const struct buffer_descriptor *buffer, enum gfx_level gfx)
{
    return buffer->swizzle && buffer->add_tid && !buffer->stride && buffer->element_bytes == 4 &&
           buffer->index_stride == WAVE_LANES && buffer->num_records >= WAVE_LANES &&
           (gfx >= GFX8 || buffer->format.data != DFMT_INVALID);
}

/* A lane that is misaligned, or too far for 32 bits, gets an offset that fits nowhere. */
INLINE void interleave(uint32_t *offsets, const uint32_t *voffsets)
{
    const uint32_t usable = (UINT32_MAX / WAVE_LANES) & ~3u;

    foreach_vector (first) {
        vu32 voffset = voffsets ? row_load(voffsets, first) : vu32_splat(0);
        vu32 offset = voffset * WAVE_LANES + (vu32_lane_numbers() + (uint32_t)first) * 4;
        row_store(offsets, first, offset | (vu32)((voffset & ~usable) != 0));
    }
}

/* Lanes that agree on their offset have a block of scratch, of which no other thread has a part. */
INLINE bool move_scratch_block(struct wave *wave, const struct op *op, const struct span *span,
                               uint64_t base, uint32_t limit)
{
    const struct gpu *gpu = wave->group->gpu;
    const uint32_t voffset = span->offsets ? span->offsets[lowest_bit(span->lanes)] : 0;
    const uint64_t offset = ((uint64_t)op->inst.memory.offset + voffset) * WAVE_LANES;

    if ((offset | base) % VGPR_BYTES || offset + VGPR_BYTES > limit ||
        base + offset - gpu->scratch_address >= gpu->scratch_size ||
        (span->offsets && !row_is_all(span->offsets, voffset, span->lanes)))
        return false;
    uint32_t *block = (uint32_t *)wave_flat_bytes(wave, op, base + offset, VGPR_BYTES);
    if (!block)
        return false;
    if (op->inst.dst.kind == OPERAND_VGPR)
        row_copy(wave->vgpr[op->inst.dst.value], block, span->lanes);
    else
        row_copy(block, wave->vgpr[op->inst.src[1].value], span->lanes);
    return true;
}

/* For an instruction with no index, on a plain array of bytes or on dwords of scratch. */
static const struct op *try_shortcut(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    if (!shortcut_is_open(wave))
        return run_untyped(wave, op);

    const struct target *target = wave_target(wave);
    const struct buffer_descriptor buffer =
        buffer_descriptor_unpack(target->gfx, &wave->sgpr[inst->src[2].value]);
    const uint32_t bytes = opcode_info(inst->opcode)->bytes;
    const uint32_t soffset = alu_scalar_word(wave, &op->alu.low[0]);
    uint32_t limit = buffer_byte_limit(target, buffer.num_records, soffset);
    uint32_t immediate = (uint32_t)inst->memory.offset;
    uint32_t misalignment = target->gfx == GFX6 ? 3 : shortcut_misalignment(op);
    struct span span = {.offsets = inst->memory.offen ? wave->vgpr[inst->src[0].value] : NULL,
                        .lanes = wave_exec(wave)};
    _Alignas(64) uint32_t interleaved[WAVE_LANES];

    if (interleaves_lanes(&buffer, target->gfx) && bytes == 4 && immediate % 4 == 0) {
        if (target->gfx >= GFX8 && buffer.format.data) /* a long stride, which bounds each lane */
            limit = MIN(limit, ((uint32_t)buffer.format.data << STRIDE_BITS) * WAVE_LANES);
        if (!opcode_has(inst->opcode, OPCODE_ATOMIC) &&
            move_scratch_block(wave, op, &span, buffer.address + soffset, limit))
            return op_continue(wave, op);
        interleave(interleaved, span.offsets);
        span.offsets = interleaved;
        immediate *= WAVE_LANES;
        misalignment = 3;
    } else if (!span.offsets || buffer.stride || buffer.swizzle || buffer.add_tid ||
               buffer.format.data == DFMT_INVALID) {
        return run_untyped(wave, op);
    }
    if (immediate + bytes > limit || (soffset | immediate) & misalignment ||
        !shortcut_locate(wave, op, &span, buffer.address + soffset + immediate,
                         limit - (immediate + bytes), misalignment))
        return run_untyped(wave, op);
    return shortcut_move(wave, op, &span, true);
}

/* What a typed instruction converts between. */
struct conversion {
    struct element_format format;
    uint8_t select[4];
    uint32_t components;
    bool d16, packed, high; /* gfx8 keeps each half in a register of its own */
};

static struct conversion conversion_of(const struct wave *wave, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const enum gfx_level gfx = wave_target(wave)->gfx;
    struct buffer_descriptor buffer =
        buffer_descriptor_unpack(gfx, &wave->sgpr[inst->src[2].value]);
    struct conversion conversion = {.format = buffer.format,
                                    .components = info->bytes / 4,
                                    .d16 = info->access & ACCESS_D16,
                                    .packed = info->access & ACCESS_D16 && gfx == GFX9,
                                    .high = info->access & ACCESS_HI};

    memcpy(conversion.select, buffer.select, sizeof buffer.select);
    if (info->format == FORMAT_MTBUF) {
        conversion.format = (struct element_format){inst->memory.dfmt, inst->memory.nfmt};
        for (uint32_t c = 0; c < 4; c++)
            conversion.select[c] =
                c < format_layout(inst->memory.dfmt)->channels ? SELECT_X + c : SELECT_ZERO;
    }
    return conversion;
}

static uint32_t read_component(const struct conversion *conversion, uint32_t (*rows)[WAVE_LANES],
                               uint32_t c, uint32_t lane)
{
    if (!conversion->d16)
        return rows[c][lane];
    uint32_t half =
        conversion->packed ? rows[c / 2][lane] >> 16 * (c % 2 + conversion->high) : rows[c][lane];
    return format_widen(conversion->format, (uint16_t)half);
}

static void encode_elements(struct transfer *transfer, const struct conversion *conversion)
{
    uint32_t(*rows)[WAVE_LANES] = &transfer->wave->vgpr[transfer->op->inst.src[1].value];

    foreach_lane (lane, transfer->access.lanes) {
        uint32_t components[4] = {0}, element[MAX_ACCESS_DWORDS] = {0};
        for (uint32_t c = 0; c < conversion->components; c++)
            components[c] = read_component(conversion, rows, c, lane);
        format_write(conversion->format, conversion->select, components, element);
        for (uint32_t i = 0; i < MAX_ACCESS_DWORDS; i++)
            transfer->staging[i][lane] = element[i];
    }
}

/* Turns the staged elements into components, in place. Lanes out of range get zeros, or from gfx8
 * on, ones where dst_sel says so. */
static void decode_elements(struct transfer *transfer, const struct conversion *conversion,
                            uint64_t in_range)
{
    const bool gives_ones = wave_target(transfer->wave)->gfx >= GFX8;
    const uint32_t dwords = (uint32_t)divide_up(transfer->access.bytes, 4);

    foreach_lane (lane, transfer->access.lanes) {
        uint32_t components[4], element[MAX_ACCESS_DWORDS];
        for (uint32_t i = 0; i < dwords; i++)
            element[i] = transfer->staging[i][lane];
        for (uint32_t c = 0; c < 4; c++)
            components[c] = gives_ones && conversion->select[c] == SELECT_ONE
                                ? format_one(conversion->format)
                                : 0;
        if (get_bit(in_range, lane))
            format_read(conversion->format, conversion->select, element, components);
        for (uint32_t c = 0; c < conversion->components; c++)
            transfer->staging[c][lane] =
                conversion->d16 ? format_narrow(conversion->format, components[c]) : components[c];
    }
}

static void deliver_components(struct transfer *transfer, const struct conversion *conversion)
{
    uint32_t(*dst)[WAVE_LANES] = &transfer->wave->vgpr[transfer->op->inst.dst.value];

    if (!conversion->d16) {
        HOST(transfer_end)(transfer);
        return;
    }
    for (uint32_t c = 0; c < conversion->components; c++) {
        if (conversion->packed)
            row_merge_half(dst[c / 2], transfer->staging[c], c % 2 || conversion->high,
                           transfer->access.lanes);
        else
            row_copy(dst[c], transfer->staging[c], transfer->access.lanes);
    }
}

/* An element is in range or out as a whole. */
static const struct op *run_typed(struct wave *wave, const struct op *op)
{
    const struct conversion conversion = conversion_of(wave, &op->inst);
    struct transfer transfer;
    struct buffer_parts parts;
    struct addresses addresses;
    struct access *access = &transfer.access;

    if (!HOST(transfer_begin)(&transfer, wave, op, PATH_TEXTURE))
        return op + 1;
    alu_need(wave, NEED_NEAREST);
    access->bytes = format_bytes(conversion.format);
    access->data = transfer.staging;
    HOST(buffer_parts_read)(&parts, wave, &op->inst, access->bytes);
    set_policy(&transfer, &parts.descriptor);
    if (access->kind == ACCESS_STORE)
        encode_elements(&transfer, &conversion);

    const uint64_t exec = access->lanes;
    const uint64_t in_range =
        access->bytes ? exec & HOST(buffer_locate)(&parts, 0, access->bytes, &addresses) : 0;
    wave->out_of_range += count_bits(exec & ~in_range);
    access->lanes = in_range;
    if (!HOST(move_global)(wave, op, access, addresses.low, addresses.high))
        return NULL;
    access->lanes = exec;

    if (access->kind == ACCESS_LOAD) {
        decode_elements(&transfer, &conversion, in_range);
        deliver_components(&transfer, &conversion);
    }
    return clear_fault_status(wave, op);
}

/* gfx6's _sc form drops the lines of its coherent types, which stand for volatile here. */
static const struct op *run_invalidate(struct wave *wave, const struct op *op)
{
    if (!(wave->mode & MODE_VSKIP))
        wave_cache_command(wave, op->inst.opcode == OP_buffer_wbinvl1
                                     ? CACHE_INVALIDATE_L1
                                     : CACHE_INVALIDATE_L1_VOLATILE);
    return op + 1;
}

bool HOST(buffer_bind)(struct op *op, const struct target *target)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    (void)target;
    op->run = info->access & ACCESS_FORMAT ? run_typed : info->bytes ? run_untyped : run_invalidate;
    if (shortcut_suits(&op->inst) && !op->inst.memory.addr64 && !op->inst.memory.idxen &&
        !alu_reads_status(&op->inst)) {
        alu_bind_source(&op->alu, 0, op->inst.src[3], TYPE_B32); /* soffset */
        op->run = try_shortcut;
    }
    return true;
}
