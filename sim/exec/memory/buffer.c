/* MUBUF and MTBUF: untyped access through a buffer descriptor, and the choice of handler. */
#include "sim/exec/memory/buffer.h"
#include "sim/exec/bind.h"
#include "sim/exec/memory/ring_bounds.h"

static struct addresses piece_addresses(const struct memory_op *memory, uint32_t skip,
                                        uint32_t bytes, struct address_rows *rows)
{
    const struct buffer_parts parts = buffer_parts_of(memory);
    return buffer_addresses(&parts, memory->access.lanes, skip, bytes, rows);
}

static uint64_t last_dwords_in_range(struct buffer_parts parts, uint64_t lanes, uint32_t bytes)
{
    struct address_rows rows;
    return buffer_addresses(&parts, lanes, bytes - 4, 4, &rows).lanes;
}

/* Wide accesses are range checked and swizzled a dword at a time. `in_range` is for the whole. */
INLINE uint32_t piece_bytes_of(const struct memory_op *memory, const struct buffer_parts *parts,
                               uint64_t in_range)
{
    const uint32_t bytes = memory->access.bytes;
    const uint64_t lanes = memory->access.lanes;

    if (memory->access.kind == ACCESS_ATOMIC)
        return bytes;
    if (parts->layout.is_swizzled)
        return swizzled_piece_bytes(parts->voffset, parts->immediate, parts->alignment_mask, bytes,
                                    lanes);
    if (bytes > 4 && parts->check == RANGE_RECORD) /* which looks only at the first byte */
        in_range &= last_dwords_in_range(*parts, lanes, bytes);
    return in_range == lanes ? bytes : MIN(bytes, 4);
}

static bool execute_untyped_any(struct wave *wave, const struct op *op);

INLINE bool execute_untyped(struct wave *wave, const struct op *op, enum data_form form)
{
    struct memory_op memory;
    struct access *access = &memory.access;
    struct address_rows rows;

    if (!memory_op_begin(&memory, wave, op, PATH_VECTOR, form))
        return true;
    const struct buffer_parts parts = buffer_parts_of(&memory);
    const struct addresses whole = buffer_addresses(&parts, access->lanes, 0, access->bytes, &rows);
    const uint32_t piece_bytes = whole.is_consecutive && access->bytes == 4
                                     ? 4
                                     : piece_bytes_of(&memory, &parts, whole.lanes);

    if (form != DATA_ANY && piece_bytes != access->bytes)
        return execute_untyped_any(wave, op);
    if (wave->rings)
        HOST(check_ring_bounds)(wave, op, access->kind, access->bytes);
    access->policy = parts.policy;
    if (piece_bytes == access->bytes)
        wave->out_of_range += count_bits(access->lanes & ~whole.lanes);
    if (piece_bytes == access->bytes
            ? !move_global(wave, op, access, whole)
            : !HOST(memory_op_move_pieces)(&memory, piece_bytes, piece_addresses))
        return false;
    if (form == DATA_ANY)
        memory_op_end(&memory);
    buffer_write_tfe(wave, op);
    return true;
}

MEMORY_HANDLERS(run_untyped, execute_untyped)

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
              : info->bytes                ? run_untyped[HOST(data_form_of)(&op->inst)]
                                           : run_invalidate;
    return true;
}
