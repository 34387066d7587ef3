/* FLAT, GLOBAL and SCRATCH: access by address. FLAT's apertures lead to LDS and to scratch. */
#include "sim/exec/bind.h"
#include "sim/exec/memory/data.h"

/* The sum of the VGPRs, the SGPRs and the immediate, whichever the instruction has. */
INLINE struct addresses flat_addresses(const struct memory_op *memory, struct address_rows *rows)
{
    const struct wave *wave = memory->wave;
    const struct inst *inst = &memory->op->inst;
    const struct access *access = &memory->access;
    const struct operand vaddr = inst->src[0], saddr = inst->src[2];
    struct addresses addresses = {.base = (uint64_t)inst->memory.offset,
                                  .offsets = vaddr.kind == OPERAND_VGPR ? wave->vgpr[vaddr.value]
                                                                        : zero_row(),
                                  .high = vaddr.dwords == 2 ? wave->vgpr[vaddr.value + 1] : NULL,
                                  .lanes = access->lanes};

    if (saddr.kind == OPERAND_SGPR)
        addresses.base +=
            saddr.dwords == 2 ? wave_sgpr64(wave, saddr.value) : wave->sgpr[saddr.value];
    return addresses_align(addresses_fold_high(addresses),
                           access->kind == ACCESS_ATOMIC ? -access->bytes : UINT32_MAX, rows);
}

/* The low halves of those, which are offsets in LDS or in a lane's scratch. */
static const uint32_t *segment_offsets(const struct memory_op *memory, struct address_rows *rows)
{
    addresses_expand(flat_addresses(memory, rows), UINT32_MAX, rows);
    return rows->low;
}

static struct addresses scratch_addresses(const struct memory_op *memory, uint32_t skip,
                                          uint32_t bytes, struct address_rows *rows)
{
    const uint32_t *offsets = segment_offsets(memory, rows);

    (void)bytes;
    foreach_vector (first)
        row_store(rows->low, first,
                  swizzled_offset(SCRATCH_SWIZZLE, 0, vu32_lane_numbers() + (uint32_t)first,
                                  row_load(offsets, first) + skip));
    return (struct addresses){wave_flat_scratch(memory->wave), rows->low, NULL,
                              memory->access.lanes};
}

static bool move_scratch(struct memory_op *memory)
{
    const struct access *access = &memory->access;
    struct address_rows rows;

    memory->access.policy.is_scratch = true;
    if (access->kind == ACCESS_ATOMIC && access->bytes > 4)
        return wave_fault(memory->wave, memory->op, STATUS_FAULT,
                          (int32_t)lowest_bit(access->lanes),
                          "memory fault: a 64-bit atomic on swizzled scratch");
    const uint32_t piece_bytes = swizzled_piece_bytes(segment_offsets(memory, &rows), 0, UINT32_MAX,
                                                      access->bytes, access->lanes);
    return HOST(memory_op_move_pieces)(memory, piece_bytes, scratch_addresses);
}

/* The VGPRs alone choose the aperture, before the immediate is added. */
INLINE const uint32_t *aperture_row(const struct memory_op *memory)
{
    return memory->wave->vgpr[memory->op->inst.src[0].value + 1];
}

static uint64_t lanes_in_aperture(const struct memory_op *memory, uint64_t aperture)
{
    uint64_t lanes = 0;
    foreach_vector (first)
        lanes |=
            lanes_of(row_load(aperture_row(memory), first) == (uint32_t)(aperture >> 32), first);
    return lanes & memory->access.lanes;
}

/* Each lane goes to its own segment. */
static bool move_by_aperture(struct memory_op *memory)
{
    struct wave *wave = memory->wave;
    struct access *access = &memory->access;
    const uint64_t shared = lanes_in_aperture(memory, SHARED_APERTURE);
    const uint64_t private = lanes_in_aperture(memory, PRIVATE_APERTURE);
    struct address_rows rows;

    access->lanes &= ~(shared | private);
    if (access->lanes && !move_global(wave, memory->op, access, flat_addresses(memory, &rows)))
        return false;
    access->lanes = private;
    if (private && !move_scratch(memory))
        return false;
    access->lanes = shared;
    access->path = PATH_LDS;
    if (shared)
        move_shared(wave, memory->op, access,
                    addresses_within(0, wave->group->lds_bytes, segment_offsets(memory, &rows),
                                     access->bytes, shared));
    return true;
}

INLINE bool may_reach_aperture(const struct memory_op *memory, struct addresses addresses)
{
    const uint64_t lead = (uint64_t)aperture_row(memory)[lowest_bit(addresses.lanes)] << 32;
    return addresses.high || lead == SHARED_APERTURE || lead == PRIVATE_APERTURE;
}

static bool execute_flat_any(struct wave *wave, const struct op *op);

INLINE bool execute_flat(struct wave *wave, const struct op *op, enum data_form form)
{
    const struct memory_fields *fields = &op->inst.memory;
    struct memory_op memory;
    struct address_rows rows;

    if (!memory_op_begin(&memory, wave, op, PATH_VECTOR, form))
        return true;
    memory.access.policy = (struct cache_policy){fields->glc, fields->slc, fields->nv,
                                                 (uint8_t)wave->group->shader->default_mtype};
    const struct addresses addresses = flat_addresses(&memory, &rows);
    const enum format format = memory.info->format;
    const bool is_global = format == FORMAT_GLOBAL ||
                           (format == FORMAT_FLAT && !may_reach_aperture(&memory, addresses));

    if (form != DATA_ANY)
        return is_global ? move_global(wave, op, &memory.access, addresses)
                         : execute_flat_any(wave, op);
    const bool moved = is_global                  ? move_global(wave, op, &memory.access, addresses)
                       : format == FORMAT_SCRATCH ? move_scratch(&memory)
                                                  : move_by_aperture(&memory);
    if (moved)
        memory_op_end(&memory);
    return moved;
}

MEMORY_HANDLERS(run_flat, execute_flat)

bool HOST(flat_bind)(struct op *op, const struct target *target)
{
    (void)target;
    op->run = run_flat[HOST(data_form_of)(&op->inst)];
    return true;
}
