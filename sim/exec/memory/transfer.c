/* Data into and out of the registers, and accesses that go a piece at a time. */
#include "sim/exec/memory/transfer.h"

/* With the lds bit, LDS stands in for the data register: a dword for each lane from M0. */
static void exchange_with_lds(struct transfer *transfer, enum access_kind kind)
{
    struct wave *wave = transfer->wave;
    const uint32_t start =
        (wave->sgpr[SGPR_M0] & 0xffff) + (uint32_t)transfer->op->inst.memory.offset;
    _Alignas(64) uint32_t offsets[WAVE_LANES];
    struct access access;

    access_prepare(&access, kind, PATH_LDS, 4, wave_exec(wave));
    access.data = transfer->staging;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        offsets[lane] = start + 4 * lane;
    HOST(move_shared)(wave, transfer->op, &access, offsets, 0, wave->group->lds_bytes);
}

static void take_store_data(struct transfer *transfer)
{
    const struct inst *inst = &transfer->op->inst;
    uint32_t(*source)[WAVE_LANES] = &transfer->wave->vgpr[inst->src[1].value];

    if (inst->src[1].kind == OPERAND_NONE) {
        exchange_with_lds(transfer, ACCESS_LOAD);
    } else if (transfer->info->access & ACCESS_HI) {
        foreach_vector (first)
            row_store(transfer->staging[0], first, row_load(source[0], first) >> 16);
    } else {
        transfer->access.data = source;
    }
}

static void take_atomic_operands(struct transfer *transfer)
{
    const struct inst *inst = &transfer->op->inst;
    uint32_t(*vgpr)[WAVE_LANES] = transfer->wave->vgpr;
    struct access *access = &transfer->access;
    const uint32_t dwords = access->bytes / 4;

    access->atomic = transfer->info->atomic;
    access->operands[0] = &vgpr[inst->src[1].value];
    if (inst->src[2].kind == OPERAND_VGPR)
        access->operands[1] = &vgpr[inst->src[2].value];
    else if (inst->src[1].dwords > dwords)
        access->operands[1] = access->operands[0] + dwords;
}

bool HOST(transfer_begin)(struct transfer *transfer, struct wave *wave, const struct op *op,
                          enum access_path path)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    struct access *access = &transfer->access;

    transfer->wave = wave;
    transfer->op = op;
    transfer->info = info;
    access_prepare(access, access_kind_of(info), path, info->bytes, wave_exec(wave));
    if (!access->lanes || wave->mode & MODE_VSKIP)
        return false;

    access->data = transfer->staging;
    if (access->kind == ACCESS_STORE)
        take_store_data(transfer);
    else if (access->kind == ACCESS_ATOMIC)
        take_atomic_operands(transfer);
    else if (!(info->access & (ACCESS_SIGNED | ACCESS_D16 | ACCESS_FORMAT)) && !op->inst.memory.lds)
        access->data = &wave->vgpr[op->inst.dst.value];
    return true;
}

/* Returns the lanes that were out of range in *outside. */
static bool move_piece(struct transfer *transfer, uint32_t skip, locator *locate,
                       const void *context, uint64_t *outside)
{
    struct access *access = &transfer->access;
    const uint64_t wanted = access->lanes;
    struct addresses addresses;

    access->lanes &= locate(context, skip, access->bytes, &addresses);
    bool moved =
        HOST(move_global)(transfer->wave, transfer->op, access, addresses.low, addresses.high);
    HOST(zero_results)(access, wanted & ~access->lanes);
    *outside |= wanted & ~access->lanes;
    access->lanes = wanted;
    return moved;
}

static bool move_byte(struct transfer *transfer, uint32_t skip, locator *locate,
                      const void *context, uint64_t *outside)
{
    struct access *access = &transfer->access;
    uint32_t *const row = access->data[0];
    const uint32_t shift = 8 * (skip % 4);
    _Alignas(64) uint32_t byte[1][WAVE_LANES] = {{0}};

    if (access->kind == ACCESS_STORE) {
        foreach_lane (lane, access->lanes)
            byte[0][lane] = row[lane] >> shift;
    }
    access->data = byte;
    bool moved = move_piece(transfer, skip, locate, context, outside);
    access->data = NULL;
    if (access->kind == ACCESS_LOAD) {
        foreach_lane (lane, access->lanes)
            row[lane] = (shift ? row[lane] : 0) | byte[0][lane] << shift;
    }
    return moved;
}

bool HOST(transfer_pieces)(struct transfer *transfer, uint32_t piece_bytes, locator *locate,
                           const void *context)
{
    struct access *access = &transfer->access;
    uint32_t(*const data)[WAVE_LANES] = access->data;
    const uint32_t bytes = access->bytes;
    uint64_t outside = 0;
    bool moved = true;

    access->bytes = piece_bytes;
    for (uint32_t skip = 0; skip < bytes && moved; skip += piece_bytes) {
        access->data = data + skip / 4;
        moved = (piece_bytes == 1 && bytes > 1 ? move_byte : move_piece)(transfer, skip, locate,
                                                                         context, &outside);
    }
    access->data = data;
    access->bytes = bytes;
    transfer->wave->out_of_range += count_bits(outside);
    return moved;
}

static void deliver(struct transfer *transfer)
{
    const struct inst *inst = &transfer->op->inst;
    const struct opcode_info *info = transfer->info;
    uint32_t(*dst)[WAVE_LANES] = &transfer->wave->vgpr[inst->dst.value];
    const uint64_t lanes = wave_exec(transfer->wave);

    if (info->access & ACCESS_SIGNED) {
        const uint32_t spare = 32 - 8 * info->bytes;
        foreach_vector (first) {
            vi32 top = (vi32)(row_load(transfer->staging[0], first) << spare);
            row_store(transfer->staging[0], first, (vu32)(top >> spare));
        }
    }
    if (inst->memory.lds) {
        exchange_with_lds(transfer, ACCESS_STORE);
    } else if (info->access & ACCESS_D16) {
        row_merge_half(dst[0], transfer->staging[0], info->access & ACCESS_HI, lanes);
    } else if (inst->dst.kind == OPERAND_VGPR) {
        for (uint32_t i = 0; i < type_dwords(info->dst); i++)
            row_copy(dst[i], transfer->staging[i], lanes);
    }
}

const struct op *HOST(transfer_end)(struct transfer *transfer)
{
    if (transfer->access.kind != ACCESS_STORE && transfer->access.data == transfer->staging)
        deliver(transfer);
    return transfer->op + 1;
}
