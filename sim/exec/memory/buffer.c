/* MUBUF and MTBUF: untyped access through a buffer descriptor, and the choice of handler. */
#include "sim/exec/memory/buffer.h"
#include "sim/exec/bind.h"
#include "sim/exec/memory/shortcut.h"
#include "sim/exec/salu/operand.h"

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

const struct op *HOST(buffer_untyped)(struct wave *wave, const struct op *op)
{
    struct transfer transfer;
    struct buffer_parts parts;

    if (!HOST(transfer_begin)(&transfer, wave, op, PATH_VECTOR))
        return op + 1;
    HOST(buffer_parts_read)(&parts, wave, &op->inst, transfer.access.bytes);
    buffer_set_policy(&transfer, &parts.descriptor);
    if (!HOST(transfer_pieces)(&transfer, piece_bytes(&parts, &transfer.access),
                               HOST(buffer_locate), &parts))
        return NULL;
    HOST(transfer_end)(&transfer);
    return buffer_finish(wave, op);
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
    op->run = info->access & ACCESS_FORMAT ? HOST(buffer_typed)
              : info->bytes                ? HOST(buffer_untyped)
                                           : run_invalidate;
    if (shortcut_suits(&op->inst) && !op->inst.memory.addr64 && !op->inst.memory.idxen &&
        !alu_reads_status(&op->inst)) {
        alu_bind_source(&op->alu, 0, op->inst.src[3], TYPE_B32); /* soffset */
        op->run = HOST(buffer_shortcut);
    }
    return true;
}
