/* The usual memory instruction on flat memory: its data goes straight between the registers and
 * one allocation, and every lane is in range. A handler tries this first, and if anything is
 * unusual, it has done nothing and goes the long way round.
 *
 * The attempt is a function of its own, so that its span has ended when the handler goes on.
 * Otherwise the compiler could not make that a jump. */
#ifndef SIM_EXEC_MEMORY_SHORTCUT_H
#define SIM_EXEC_MEMORY_SHORTCUT_H

#include "isa/fields.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/memory/span.h"

static inline bool moves_one_dword(const struct opcode_info *info)
{
    return info->bytes == 4 && !(info->flags & OPCODE_ATOMIC);
}

/* Whether the instruction, whatever its addresses, is one that shortcut_move performs. */
static inline bool shortcut_suits(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t unusual =
        ACCESS_SIGNED | ACCESS_D16 | ACCESS_FORMAT | ACCESS_SRC2 | ACCESS_ADDTID | ACCESS_GDS;
    bool adds = info->atomic == ATOMIC_ADD && info->bytes == 4;
    bool may_signal = inst->memory.glc && moves_one_dword(info); /* see atomic_move_lanes */

    return (info->flags & (OPCODE_LOAD | OPCODE_STORE) || adds) && !may_signal &&
           !(info->access & unusual) && !inst->memory.lds && !inst->memory.gds &&
           !inst->memory.tfe && (inst->src[0].kind == OPERAND_VGPR || info->format == FORMAT_MUBUF);
}

INLINE bool shortcut_is_open(const struct wave *wave)
{
    return !wave->port && !(wave->mode & MODE_VSKIP) && wave_exec(wave);
}

/* The address bits that must be clear, even where the hardware allows unaligned access. */
INLINE uint32_t shortcut_misalignment(const struct op *op)
{
    return opcode_has(op->inst.opcode, OPCODE_ATOMIC) ? 3 : 0;
}

/* The waves that follow are likely to want the blocks that follow, and the host's own prefetcher
 * is slow to see that. */
INLINE void prefetch_stream(const uint8_t *block)
{
    enum { BLOCKS_AHEAD = 4 };
#pragma GCC unroll 4
    for (uint32_t line = 0; line < VGPR_BYTES; line += CACHE_LINE_BYTES)
        __builtin_prefetch(block + BLOCKS_AHEAD * VGPR_BYTES + line);
}

/* Moves a dword for every lane. */
INLINE void shortcut_move_block(struct wave *wave, const struct op *op, uint8_t *block,
                                enum access_kind kind)
{
    if (kind == ACCESS_LOAD)
        block_copy(wave->vgpr[op->inst.dst.value], block);
    else
        block_copy(block, wave->vgpr[op->inst.src[1].value]);
}

INLINE void shortcut_move(struct wave *wave, const struct op *op, const struct span *span,
                          bool is_global)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (span->is_block && moves_one_dword(info)) {
        uint8_t *block = span->base + (uint32_t)(span->offsets[0] + span->bias);
        if (is_global)
            prefetch_stream(block);
        shortcut_move_block(wave, op, block,
                            info->flags & OPCODE_LOAD ? ACCESS_LOAD : ACCESS_STORE);
    } else if (info->flags & OPCODE_LOAD) {
        HOST(span_load)(span, info->bytes, &wave->vgpr[inst->dst.value]);
    } else if (info->flags & OPCODE_STORE) {
        HOST(span_store)(span, info->bytes, &wave->vgpr[inst->src[1].value]);
    } else {
        HOST(span_add)(span, wave->vgpr[inst->src[1].value],
                       inst->dst.kind == OPERAND_VGPR ? wave->vgpr[inst->dst.value] : NULL,
                       is_global);
    }
}

/* Sets span->base and bias for lanes at `origin` + span->offsets in GPU memory. False unless one
 * allocation holds them all, no offset is above `limit`, and no address has a bit of
 * `misalignment`. */
INLINE bool shortcut_locate(struct wave *wave, const struct op *op, struct span *span,
                            uint64_t origin, uint32_t limit, uint32_t misalignment)
{
    const uint32_t bytes = opcode_info(op->inst.opcode)->bytes;
    const uint64_t lead = origin + span->offsets[lowest_bit(span->lanes)];
    const struct allocation *allocation = wave_allocation(wave, op, lead, bytes);
    if (!allocation)
        return false;

    const int64_t start = (int64_t)(allocation->address - origin);
    const int64_t lowest = MAX(start, 0);
    const int64_t highest = MIN(start + (int64_t)(allocation->size - bytes), (int64_t)limit);
    span->base = allocation->bytes + (lowest - start);
    span->bias = -(uint32_t)lowest;
    return lowest <= highest && !((origin | (uint64_t)lowest) & misalignment) &&
           span_fits(span, (uint32_t)(highest - lowest), misalignment);
}

#endif
