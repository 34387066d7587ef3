/* DS: the local and global data shares, and the lane crossbar that LDS also serves. */
#include "sim/core/gws.h"
#include "sim/exec/bind.h"
#include "sim/exec/memory/shortcut.h"
#include "sim/exec/memory/transfer.h"

enum { M0_LIMIT_BITS = 17 };

/* The part of the share that an instruction may touch. */
struct window {
    uint32_t base, limit;
};

static bool begin(struct transfer *transfer, struct wave *wave, const struct op *op)
{
    if (opcode_info(op->inst.opcode)->atomic == ATOMIC_FADD)
        alu_need(wave, NEED_F32);
    return HOST(transfer_begin)(transfer, wave, op, op->inst.memory.gds ? PATH_GDS : PATH_LDS);
}

/* M0 holds GDS's base and size. It limits LDS too, until gfx9 (Mesa, README-ISA.md). */
INLINE struct window window_of(const struct wave *wave, const struct op *op)
{
    const uint32_t m0 = wave->sgpr[SGPR_M0], allocated = wave->group->lds_bytes;

    if (op->inst.memory.gds) {
        uint32_t base = m0 >> 16 & ~7u;
        return (struct window){base, MIN(m0 & 0xffff, GDS_BYTES - base)};
    }
    if (op->alu.gfx == GFX9)
        return (struct window){0, allocated};
    return (struct window){0, MIN((uint32_t)(m0 & low_mask(M0_LIMIT_BITS)), allocated)};
}

/* Before gfx9 the low address bits are ignored (CLRX, GcnInstrsDs). On gfx6 a negative base is out
 * of range whatever is added to it (LLVM, isDSOffsetLegal). */
static void add_offset(const struct transfer *transfer, uint32_t offset, uint32_t *sums)
{
    const enum gfx_level gfx = wave_target(transfer->wave)->gfx;
    const uint32_t *base = transfer->wave->vgpr[transfer->op->inst.src[0].value];
    const uint32_t bytes = transfer->access.bytes == 12 ? 16 : transfer->access.bytes;
    const uint32_t mask = gfx < GFX9 || transfer->access.kind == ACCESS_ATOMIC ? -bytes : ~0u;
    const uint32_t sticky_sign = gfx == GFX6 ? UINT32_C(1) << 31 : 0;

    foreach_vector (first) {
        vu32 address = row_load(base, first);
        row_store(sums, first, ((address + offset) & mask) | (address & sticky_sign));
    }
}

static void move_at(struct transfer *transfer, const uint32_t *offsets)
{
    const struct window window = window_of(transfer->wave, transfer->op);
    HOST(move_shared)(transfer->wave, transfer->op, &transfer->access, offsets, window.base,
                      window.limit);
}

static const struct op *run_single(struct wave *wave, const struct op *op)
{
    struct transfer transfer;
    _Alignas(64) uint32_t offsets[WAVE_LANES];

    if (!begin(&transfer, wave, op))
        return op + 1;
    add_offset(&transfer, (uint32_t)op->inst.memory.offset, offsets);
    move_at(&transfer, offsets);
    return HOST(transfer_end)(&transfer);
}

static const struct op *run_pair(struct wave *wave, const struct op *op)
{
    const struct memory_fields *fields = &op->inst.memory;
    struct transfer transfer;
    struct access *access = &transfer.access;
    _Alignas(64) uint32_t offsets[2][WAVE_LANES];

    if (!begin(&transfer, wave, op))
        return op + 1;
    const uint32_t unit = access->bytes * (transfer.info->access & ACCESS_ST64 ? 64 : 1);
    uint32_t(*const data)[WAVE_LANES] = access->data;
    add_offset(&transfer, (uint32_t)fields->offset * unit, offsets[0]);
    add_offset(&transfer, fields->offset1 * unit, offsets[1]);

    move_at(&transfer, offsets[0]);
    if (access->kind == ACCESS_STORE && fields->offset == fields->offset1)
        return op + 1; /* equal offsets mean one write, of the first data */
    access->operands[0] = access->operands[1];
    access->data = access->kind == ACCESS_STORE ? &wave->vgpr[op->inst.src[2].value]
                                                : data + access->bytes / 4;
    move_at(&transfer, offsets[1]);
    access->data = data;
    return HOST(transfer_end)(&transfer);
}

/* Finds a span for aligned lanes that are in range at each offset from `low` to `high`. */
INLINE bool locate_shortcut(const struct wave *wave, const struct op *op, uint32_t low,
                            uint32_t high, struct span *span)
{
    const uint32_t bytes = opcode_info(op->inst.opcode)->bytes;
    const uint32_t misalignment = (bytes == 12 ? 16 : bytes) - 1;
    const uint32_t bias = op->alu.gfx == GFX6 ? 0 : low; /* only there the sum must not wrap */
    const uint32_t reach = high - bias + bytes, limit = window_of(wave, op).limit;

    if (wave->mode & MODE_VSKIP || !wave_exec(wave) || reach > limit || (low - bias) & misalignment)
        return false;
    *span = (struct span){wave->group->lds + (low - bias), wave->vgpr[op->inst.src[0].value], bias,
                          wave_exec(wave)};
    return span_fits(span, limit - reach, misalignment);
}

/* For a span that lies `distance` further on, whose data would come from `source`. */
static void note_span(struct wave *wave, const struct op *op, const struct span *span,
                      ptrdiff_t distance, struct operand source)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    struct access access;

    access_prepare(&access, access_kind_of(info), PATH_LDS, info->bytes, span->lanes);
    access.data = &wave->vgpr[source.value];
    HOST(note_shared)(wave, op, &access, span->offsets,
                      (uint32_t)(span->base + distance - wave->group->lds) + span->bias);
}

INLINE bool take_single_shortcut(struct wave *wave, const struct op *op)
{
    const uint32_t offset = (uint32_t)op->inst.memory.offset;
    struct span span;

    if (!locate_shortcut(wave, op, offset, offset, &span))
        return false;
    if (wave->port)
        note_span(wave, op, &span, 0, op->inst.src[1]);
    shortcut_move(wave, op, &span, false);
    return true;
}

INLINE bool take_pair_shortcut(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t unit = info->bytes * (info->access & ACCESS_ST64 ? 64 : 1);
    const uint32_t first = (uint32_t)inst->memory.offset * unit;
    const uint32_t second = inst->memory.offset1 * unit;
    const ptrdiff_t distance = (ptrdiff_t)second - first;
    struct span span;

    if (!locate_shortcut(wave, op, MIN(first, second), MAX(first, second), &span))
        return false;
    span.base += first - MIN(first, second);
    if (wave->port)
        note_span(wave, op, &span, 0, inst->src[1]);
    if (wave->port && !(info->flags & OPCODE_STORE))
        note_span(wave, op, &span, distance, inst->src[2]);
    if (info->flags & OPCODE_STORE) {
        HOST(span_store)(&span, info->bytes, &wave->vgpr[inst->src[1].value]);
        span.base += distance;
        if (distance && wave->port)
            note_span(wave, op, &span, 0, inst->src[2]);
        if (distance)
            HOST(span_store)(&span, info->bytes, &wave->vgpr[inst->src[2].value]);
    } else if (info->bytes == 4) {
        HOST(span_load_pair)(&span, distance, &wave->vgpr[inst->dst.value]);
    } else {
        uint32_t offsets[WAVE_LANES]; /* the first load may overwrite their register */
        span.offsets = memcpy(offsets, span.offsets, sizeof offsets);
        HOST(span_load)(&span, info->bytes, &wave->vgpr[inst->dst.value]);
        span.base += distance;
        HOST(span_load)(&span, info->bytes, &wave->vgpr[inst->dst.value + 2]);
    }
    return true;
}

static const struct op *try_single_shortcut(struct wave *wave, const struct op *op)
{
    return take_single_shortcut(wave, op) ? op_continue(wave, op) : run_single(wave, op);
}

static const struct op *try_pair_shortcut(struct wave *wave, const struct op *op)
{
    return take_pair_shortcut(wave, op) ? op_continue(wave, op) : run_pair(wave, op);
}

static const struct op *run_addtid(struct wave *wave, const struct op *op)
{
    const uint32_t start = (wave->sgpr[SGPR_M0] & 0xffff) + (uint32_t)op->inst.memory.offset;
    struct transfer transfer;
    _Alignas(64) uint32_t offsets[WAVE_LANES];

    if (!begin(&transfer, wave, op))
        return op + 1;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        offsets[lane] = start + 4 * lane;
    move_at(&transfer, offsets);
    return HOST(transfer_end)(&transfer);
}

/* The operand comes from a signed distance in dwords: the offset's low 15 bits, or if its top bit
 * is set, the top 15 of each lane's address. */
static const struct op *run_src2(struct wave *wave, const struct op *op)
{
    const uint32_t offset = (uint32_t)op->inst.memory.offset;
    struct transfer transfer;
    struct access *access = &transfer.access;
    _Alignas(64) uint32_t targets[WAVE_LANES], sources[WAVE_LANES], operand[2][WAVE_LANES];

    if (!begin(&transfer, wave, op))
        return op + 1;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t address = wave->vgpr[op->inst.src[0].value][lane];
        int64_t distance = sign_extend(get_bit(offset, 15) ? address >> 17 : offset, 15);
        targets[lane] = (get_bit(offset, 15) ? get_bits(address, 16, 0) : address) & -access->bytes;
        sources[lane] = (targets[lane] + (uint32_t)(4 * distance)) & -access->bytes;
    }
    access->kind = ACCESS_LOAD;
    access->data = access->operands[0] = operand;
    move_at(&transfer, sources);
    access->kind = ACCESS_ATOMIC;
    access->data = transfer.staging;
    move_at(&transfer, targets);
    return op + 1;
}

/* ds_append and ds_consume: one atomic of the number of active lanes, which all get its result. */
static const struct op *run_counter(struct wave *wave, const struct op *op)
{
    const uint64_t exec = wave_exec(wave);
    const uint32_t offset = (uint32_t)op->inst.memory.offset, m0 = wave->sgpr[SGPR_M0];
    _Alignas(64) uint32_t offsets[WAVE_LANES] = {0}, count[1][WAVE_LANES] = {{count_bits(exec)}};
    struct transfer transfer;

    if (!begin(&transfer, wave, op))
        return op + 1;
    transfer.access.lanes = 1;
    transfer.access.operands[0] = count;
    offsets[0] = (op->inst.memory.gds ? offset : offset + (m0 & 0xffff)) & ~3u;
    if (op->inst.memory.gds)
        move_at(&transfer, offsets);
    else
        HOST(move_shared)(wave, op, &transfer.access, offsets, 0, wave->group->lds_bytes);
    row_fill(transfer.staging[0], transfer.staging[0][0]);
    return HOST(transfer_end)(&transfer);
}

static uint32_t reverse_five_bits(uint32_t value)
{
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < 5; bit++)
        reversed |= get_bit(value, bit) << (4 - bit);
    return reversed;
}

/* Which lane of the same 32 a lane reads. The rotate and FFT patterns came with gfx9. */
static uint32_t swizzle_source(enum gfx_level gfx, uint32_t pattern, uint32_t lane)
{
    const uint32_t mask = get_bits(pattern, 4, 0), middle = get_bits(pattern, 9, 5);

    if (pattern < SWIZZLE_QUAD)
        return ((lane & mask) | middle) ^ get_bits(pattern, 14, 10);
    if (pattern < SWIZZLE_ROTATE || gfx < GFX9)
        return (lane & ~3u) | (pattern >> 2 * (lane % 4) & 3);
    if (pattern < SWIZZLE_FFT)
        return (lane & mask) |
               ((get_bit(pattern, 10) ? lane - middle : lane + middle) & ~mask & 31);
    return reverse_five_bits(lane) >> count_bits(mask) | (lane & mask);
}

/* Inactive lanes send nothing, and a lane that nothing reaches gets zero. */
static const struct op *run_crossbar(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const uint32_t offset = (uint32_t)inst->memory.offset;
    const uint32_t *first = wave->vgpr[inst->src[0].value], *data = wave->vgpr[inst->src[1].value];
    const uint64_t exec = wave->mode & MODE_VSKIP ? 0 : wave_exec(wave);
    _Alignas(64) uint32_t result[WAVE_LANES] = {0};

    foreach_lane (lane, exec) {
        uint32_t other = (first[lane] + offset) / 4 % WAVE_LANES;
        if (inst->opcode == OP_ds_permute_b32) {
            result[other] = data[lane];
        } else if (inst->opcode == OP_ds_bpermute_b32) {
            result[lane] = get_bit(exec, other) ? data[other] : 0;
        } else {
            other = (lane & 32) | swizzle_source(wave_target(wave)->gfx, offset, lane % 32);
            result[lane] = get_bit(exec, other) ? first[other] : 0;
        }
    }
    row_copy(wave->vgpr[inst->dst.value], result, exec);
    return op + 1;
}

static const struct op *run_nop(struct wave *wave, const struct op *op)
{
    (void)wave;
    return op + 1;
}

static op_handler *choose_handler(enum opcode opcode)
{
    const uint32_t access = opcode_info(opcode)->access;

    if (opcode == OP_ds_ordered_count) /* it needs the dispatcher's ordered-append mode */
        return NULL;
    if (opcode == OP_ds_nop)
        return run_nop;
    if (opcode == OP_ds_append || opcode == OP_ds_consume)
        return run_counter;
    if (opcode == OP_ds_swizzle_b32 || opcode == OP_ds_permute_b32 || opcode == OP_ds_bpermute_b32)
        return run_crossbar;
    if (access & ACCESS_GDS)
        return run_gws;
    if (access & ACCESS_SRC2)
        return run_src2;
    if (access & ACCESS_ADDTID)
        return run_addtid;
    return access & ACCESS_PAIR ? run_pair : run_single;
}

bool HOST(ds_bind)(struct op *op, const struct target *target)
{
    op->alu.gfx = target->gfx;
    op->run = choose_handler(op->inst.opcode);
    if (op->run == run_single && shortcut_suits(&op->inst))
        op->run = try_single_shortcut;
    if (op->run == run_pair && shortcut_suits(&op->inst))
        op->run = try_pair_shortcut;
    return op->run;
}
