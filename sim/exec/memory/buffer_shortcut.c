/* Buffer accesses that can go straight to flat memory. */
#include "sim/exec/memory/buffer.h"
#include "sim/exec/memory/shortcut.h"
#include "sim/exec/salu/operand.h"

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

INLINE bool take_shortcut(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    if (!shortcut_is_open(wave))
        return false;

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
            return true;
        interleave(interleaved, span.offsets);
        span.offsets = interleaved;
        immediate *= WAVE_LANES;
        misalignment = 3;
    } else if (!span.offsets || buffer.stride || buffer.swizzle || buffer.add_tid ||
               buffer.format.data == DFMT_INVALID) {
        return false;
    }
    if (immediate + bytes > limit || (soffset | immediate) & misalignment ||
        !shortcut_locate(wave, op, &span, buffer.address + soffset + immediate,
                         limit - (immediate + bytes), misalignment))
        return false;
    shortcut_move(wave, op, &span, true);
    return true;
}

const struct op *HOST(buffer_shortcut)(struct wave *wave, const struct op *op)
{
    return take_shortcut(wave, op) ? op_continue(wave, op) : HOST(buffer_untyped)(wave, op);
}
