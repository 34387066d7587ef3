/* Data into and out of the registers, and accesses that go a piece at a time. */
#include "sim/exec/memory/data.h"

/* With the lds bit, LDS stands in for the data register: a dword for each lane from M0. */
static void exchange_with_lds(struct memory_op *memory, enum access_kind kind)
{
    struct wave *wave = memory->wave;
    const uint32_t start =
        (wave->sgpr[SGPR_M0] & 0xffff) + (uint32_t)memory->op->inst.memory.offset;
    struct address_rows rows;
    struct access access;

    access_prepare(&access, kind, PATH_LDS, 4, wave_exec(wave));
    access.data = memory->staging;
    move_shared(wave, memory->op, &access,
                addresses_within(0, wave->group->lds_bytes, offsets_by_lane(start, &rows), 4,
                                 access.lanes));
}

static void take_store_data(struct memory_op *memory)
{
    const struct inst *inst = &memory->op->inst;
    uint32_t(*source)[WAVE_LANES] = &memory->wave->vgpr[inst->src[1].value];

    if (inst->src[1].kind == OPERAND_NONE) {
        exchange_with_lds(memory, ACCESS_LOAD);
    } else if (memory->info->access & ACCESS_HI) {
        foreach_vector (first)
            row_store(memory->staging[0], first, row_load(source[0], first) >> 16);
    } else {
        memory->access.data = source;
    }
}

static void take_atomic_operands(struct memory_op *memory)
{
    const struct inst *inst = &memory->op->inst;
    uint32_t(*vgpr)[WAVE_LANES] = memory->wave->vgpr;
    struct access *access = &memory->access;
    const uint32_t dwords = access->bytes / 4;

    access->atomic = memory->info->atomic;
    access->is_alone = memory->wave->group->is_alone || access->path == PATH_LDS;
    access->drops_result = inst->dst.kind == OPERAND_NONE && !inst->memory.lds;
    access->operands[0] = &vgpr[inst->src[1].value];
    if (inst->src[2].kind == OPERAND_VGPR)
        access->operands[1] = &vgpr[inst->src[2].value];
    else if (inst->src[1].dwords > dwords)
        access->operands[1] = access->operands[0] + dwords;
}

/* Any flag that is not known to concern only addresses leads to DATA_ANY. */
enum data_form HOST(data_form_of)(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t addressing = ACCESS_PAIR | ACCESS_ST64 | ACCESS_ADDTID;

    if (info->access & ~addressing)
        return DATA_ANY;
    if (info->flags & OPCODE_LOAD && inst->dst.kind == OPERAND_VGPR)
        return DATA_PLAIN_LOAD;
    return info->flags & OPCODE_STORE && inst->src[1].kind == OPERAND_VGPR ? DATA_PLAIN_STORE
                                                                           : DATA_ANY;
}

void HOST(memory_op_stage)(struct memory_op *memory)
{
    memory->access.data = memory->staging;
    if (memory->access.kind == ACCESS_STORE)
        take_store_data(memory);
    else if (memory->access.kind == ACCESS_ATOMIC)
        take_atomic_operands(memory);
}

/* Moves byte `skip` of each lane's data, by way of a row of its own. */
static bool move_byte(const struct memory_op *memory, struct access *piece, uint32_t skip,
                      struct addresses addresses)
{
    uint32_t *const row = piece->data[0];
    const uint32_t shift = 8 * (skip % 4);
    _Alignas(64) uint32_t byte[1][WAVE_LANES] = {{0}};

    foreach_lane (lane, piece->kind == ACCESS_STORE ? piece->lanes : 0)
        byte[0][lane] = row[lane] >> shift;
    piece->data = byte;
    const bool moved = move_global(memory->wave, memory->op, piece, addresses);
    piece->data = NULL;
    foreach_lane (lane, piece->kind == ACCESS_LOAD ? piece->lanes : 0)
        row[lane] = (shift ? row[lane] : 0) | byte[0][lane] << shift;
    return moved;
}

static bool move_pieces(struct memory_op *memory, uint32_t piece_bytes,
                        address_function *addresses_of)
{
    struct access piece = memory->access;
    struct address_rows rows;
    uint64_t outside = 0;
    bool moved = true;

    piece.bytes = piece_bytes;
    for (uint32_t skip = 0; skip < memory->access.bytes && moved; skip += piece_bytes) {
        const struct addresses addresses = addresses_of(memory, skip, piece_bytes, &rows);
        piece.data = memory->access.data + skip / 4;
        outside |= piece.lanes & ~addresses.lanes;
        moved = piece_bytes == 1 ? move_byte(memory, &piece, skip, addresses)
                                 : move_global(memory->wave, memory->op, &piece, addresses);
    }
    memory->wave->out_of_range += count_bits(outside);
    return moved;
}

/* A fault names the first lane that has one, in whichever piece. */
bool HOST(memory_op_move_pieces)(struct memory_op *memory, uint32_t piece_bytes,
                                 address_function *addresses_of)
{
    if (move_pieces(memory, piece_bytes, addresses_of))
        return true;
    foreach_lane (lane, memory->access.lanes) {
        memory->access.lanes = UINT64_C(1) << lane;
        if (!move_pieces(memory, piece_bytes, addresses_of))
            break;
    }
    return false;
}

void HOST(memory_op_deliver)(struct memory_op *memory)
{
    const struct inst *inst = &memory->op->inst;
    const struct opcode_info *info = memory->info;
    uint32_t(*dst)[WAVE_LANES] = &memory->wave->vgpr[inst->dst.value];
    const uint64_t lanes = wave_exec(memory->wave);

    if (info->access & ACCESS_SIGNED) {
        const uint32_t spare = 32 - 8 * info->bytes;
        foreach_vector (first) {
            vi32 top = (vi32)(row_load(memory->staging[0], first) << spare);
            row_store(memory->staging[0], first, (vu32)(top >> spare));
        }
    }
    if (inst->memory.lds) {
        exchange_with_lds(memory, ACCESS_STORE);
    } else if (info->access & ACCESS_D16) {
        row_merge_half(dst[0], memory->staging[0], info->access & ACCESS_HI, lanes);
    } else if (inst->dst.kind == OPERAND_VGPR) {
        for (uint32_t i = 0; i < type_dwords(info->dst); i++)
            row_copy(dst[i], memory->staging[i], lanes);
    }
}
