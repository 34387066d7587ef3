/* FLAT, GLOBAL and SCRATCH: access by address. FLAT's apertures lead to LDS and to scratch. */
#include "sim/exec/bind.h"
#include "sim/exec/memory/shortcut.h"
#include "sim/exec/memory/transfer.h"

enum { SCRATCH_UNIT = 256, SCRATCH_OFFSET_BITS = 24 };

struct scratch {
    uint64_t base;
    const uint32_t *offsets;
};

static bool begin(struct transfer *transfer, struct wave *wave, const struct op *op)
{
    const struct memory_fields *fields = &op->inst.memory;

    if (!HOST(transfer_begin)(transfer, wave, op, PATH_VECTOR))
        return false;
    transfer->access.policy = (struct cache_policy){fields->glc, fields->slc, fields->nv,
                                                    (uint8_t)wave->group->shader->default_mtype};
    return true;
}

/* The sum of the VGPRs, the SGPRs and the immediate, whichever the instruction has. */
static void sum_addresses(const struct transfer *transfer, struct addresses *addresses)
{
    const struct wave *wave = transfer->wave;
    const struct inst *inst = &transfer->op->inst;
    const struct operand vaddr = inst->src[0], saddr = inst->src[2];
    const uint32_t mask = transfer->access.kind == ACCESS_ATOMIC ? -transfer->access.bytes : ~0u;
    uint64_t base = (uint64_t)inst->memory.offset;

    if (saddr.kind == OPERAND_SGPR)
        base += saddr.dwords == 2 ? wave_sgpr64(wave, saddr.value) : wave->sgpr[saddr.value];
    foreach_vector (first) {
        vu32 low = {0}, high = {0};
        if (vaddr.kind == OPERAND_VGPR)
            low = row_load(wave->vgpr[vaddr.value], first);
        if (vaddr.dwords == 2)
            high = row_load(wave->vgpr[vaddr.value + 1], first);
        addresses_store(addresses, first, low, high, base);
        row_store(addresses->low, first, row_load(addresses->low, first) & mask);
    }
}

/* FLAT_SCRATCH is an address on gfx9. Before, its high half is an offset into the scratch ring. */
static uint64_t scratch_base(const struct wave *wave)
{
    const enum gfx_level gfx = wave_target(wave)->gfx;
    const uint64_t value = wave_sgpr64(wave, flat_scratch_sgpr(gfx));

    if (gfx == GFX9)
        return value;
    return wave->group->gpu->scratch_address +
           (value >> 32 & low_mask(SCRATCH_OFFSET_BITS)) * SCRATCH_UNIT;
}

/* The lanes' dwords are interleaved. */
static uint64_t locate_scratch(const void *context, uint32_t skip, uint32_t bytes,
                               struct addresses *addresses)
{
    const struct scratch *scratch = context;

    (void)bytes;
    foreach_vector (first) {
        vu32 offset = row_load(scratch->offsets, first) + skip;
        vu32 lane = vu32_lane_numbers() + (uint32_t)first;
        addresses_store(addresses, first, (offset & ~3u) * WAVE_LANES + lane * 4 + (offset & 3),
                        vu32_splat(0), scratch->base);
    }
    return ALL_LANES;
}

static bool move_scratch(struct transfer *transfer, const uint32_t *offsets)
{
    const struct scratch scratch = {scratch_base(transfer->wave), offsets};
    uint32_t piece = MIN(transfer->access.bytes, 4);

    if (transfer->access.kind == ACCESS_ATOMIC && transfer->access.bytes > piece)
        return wave_fault(transfer->wave, transfer->op, STATUS_FAULT,
                          (int32_t)lowest_bit(transfer->access.lanes),
                          "memory fault: a 64-bit atomic on swizzled scratch");
    foreach_lane (lane, transfer->access.lanes) {
        if (offsets[lane] % 4 + piece > 4)
            piece = 1;
    }
    return HOST(transfer_pieces)(transfer, piece, locate_scratch, &scratch);
}

/* The VGPRs alone choose the aperture, before the immediate is added. */
static uint64_t lanes_in_aperture(const struct transfer *transfer, uint64_t aperture)
{
    const uint32_t *high = transfer->wave->vgpr[transfer->op->inst.src[0].value + 1];
    uint64_t lanes = 0;
    foreach_vector (first)
        lanes |= lanes_of(row_load(high, first) == (uint32_t)(aperture >> 32), first);
    return lanes & transfer->access.lanes;
}

static const struct op *run_flat(struct wave *wave, const struct op *op)
{
    struct transfer transfer;
    struct addresses addresses;
    struct access *access = &transfer.access;

    if (!begin(&transfer, wave, op))
        return op + 1;
    sum_addresses(&transfer, &addresses);
    const uint64_t shared = lanes_in_aperture(&transfer, SHARED_APERTURE);
    const uint64_t private = lanes_in_aperture(&transfer, PRIVATE_APERTURE);

    access->lanes &= ~(shared | private);
    if (!HOST(move_global)(wave, op, access, addresses.low, addresses.high))
        return NULL;
    access->lanes = private;
    if (private && !move_scratch(&transfer, addresses.low))
        return NULL;
    access->lanes = shared;
    access->path = PATH_LDS;
    if (shared)
        HOST(move_shared)(wave, op, access, addresses.low, 0, wave->group->lds_bytes);
    return HOST(transfer_end)(&transfer);
}

static const struct op *run_one_segment(struct wave *wave, const struct op *op)
{
    struct transfer transfer;
    struct addresses addresses;

    if (!begin(&transfer, wave, op))
        return op + 1;
    sum_addresses(&transfer, &addresses);
    bool moved = transfer.info->format == FORMAT_SCRATCH
                     ? move_scratch(&transfer, addresses.low)
                     : HOST(move_global)(wave, op, &transfer.access, addresses.low, addresses.high);
    return moved ? HOST(transfer_end)(&transfer) : NULL;
}

/* No allocation lies in an aperture, so this serves FLAT as well as GLOBAL. */
INLINE bool take_shortcut(struct wave *wave, const struct op *op)
{
    const struct operand vaddr = op->inst.src[0], saddr = op->inst.src[2];
    struct span span = {.offsets = wave->vgpr[vaddr.value], .lanes = wave_exec(wave)};
    uint64_t origin = (uint64_t)op->inst.memory.offset;

    if (!shortcut_is_open(wave))
        return false;
    if (saddr.kind == OPERAND_SGPR)
        origin += wave_sgpr64(wave, saddr.value);
    if (vaddr.dwords == 2) {
        const uint32_t *high = wave->vgpr[vaddr.value + 1], lead = high[lowest_bit(span.lanes)];
        if (!row_is_all(high, lead, span.lanes))
            return false;
        origin += (uint64_t)lead << 32;
    }
    if (!shortcut_locate(wave, op, &span, origin, UINT32_MAX, shortcut_misalignment(op)))
        return false;
    shortcut_move(wave, op, &span, true);
    return true;
}

static const struct op *try_shortcut(struct wave *wave, const struct op *op)
{
    return take_shortcut(wave, op) ? op_continue(wave, op) : op->alu.inner(wave, op);
}

/* The commonest access of all: a whole wave's consecutive dwords. */
INLINE const struct op *try_block(struct wave *wave, const struct op *op, enum access_kind kind)
{
    const struct operand vaddr = op->inst.src[0], saddr = op->inst.src[2];
    const uint32_t *low = wave->vgpr[vaddr.value], *high = low + WAVE_LANES;
    uint64_t address = (uint64_t)op->inst.memory.offset + low[0];

    if (!offsets_step_by(low, 4) || low[0] > UINT32_MAX - BLOCK_REACH ||
        wave_exec(wave) != ALL_LANES || !shortcut_is_open(wave))
        return try_shortcut(wave, op);
    if (saddr.kind == OPERAND_SGPR)
        address += wave_sgpr64(wave, saddr.value);
    else if (row_is_all(high, high[0], ALL_LANES))
        address += (uint64_t)high[0] << 32;
    else
        return op->alu.inner(wave, op);

    uint8_t *block = wave_recent_bytes(wave, op, address, VGPR_BYTES);
    if (!block)
        return try_shortcut(wave, op);
    prefetch_stream(block);
    shortcut_move_block(wave, op, block, kind);
    return op_continue(wave, op);
}

static const struct op *try_block_load(struct wave *wave, const struct op *op)
{
    return try_block(wave, op, ACCESS_LOAD);
}

static const struct op *try_block_store(struct wave *wave, const struct op *op)
{
    return try_block(wave, op, ACCESS_STORE);
}

bool HOST(flat_bind)(struct op *op, const struct target *target)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    (void)target;
    op->run = op->alu.inner = info->format == FORMAT_FLAT ? run_flat : run_one_segment;
    if (info->format == FORMAT_SCRATCH || !shortcut_suits(&op->inst))
        return true;
    op->run = !moves_one_dword(info)      ? try_shortcut
              : info->flags & OPCODE_LOAD ? try_block_load
                                          : try_block_store;
    return true;
}
