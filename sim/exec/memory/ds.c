/* DS: the local and global data shares, and the lane crossbar that LDS also serves. */
#include "sim/core/gws.h"
#include "sim/exec/bind.h"
#include "sim/exec/memory/data.h"

INLINE bool begin(struct memory_op *memory, struct wave *wave, const struct op *op,
                  enum data_form form)
{
    if (form == DATA_ANY && opcode_info(op->inst.opcode)->atomic == ATOMIC_FADD)
        alu_need(wave, NEED_F32);
    return memory_op_begin(memory, wave, op, op->inst.memory.gds ? PATH_GDS : PATH_LDS, form);
}

/* The part of the share that an instruction may touch. */
struct window {
    uint32_t base, limit;
};

/* M0 holds GDS's base and size. */
INLINE struct window window_of(const struct memory_op *memory)
{
    const uint32_t m0 = memory->wave->sgpr[SGPR_M0], allocated = memory->wave->group->lds_bytes;

    if (memory->op->inst.memory.gds) {
        const uint32_t base = m0 >> 16 & ~7u;
        return (struct window){base, MIN(m0 & 0xffff, GDS_BYTES - base)};
    }
    return (struct window){0, lds_limit(memory->op->alu.chip, m0, allocated)};
}

/* The address VGPR plus `offset`. A lane is in range if `reach` bytes from there are. */
INLINE struct addresses ds_addresses(const struct memory_op *memory, uint32_t offset,
                                     uint32_t reach, struct address_rows *rows)
{
    const enum chip_id chip = memory->op->alu.chip;
    const uint32_t *base = memory->wave->vgpr[memory->op->inst.src[0].value];
    const uint32_t bytes = memory->access.bytes == 12 ? 16 : memory->access.bytes;
    const bool aligns =
        !chip_has(chip, FEATURE_UNALIGNED_DS_ACCESS) || memory->access.kind == ACCESS_ATOMIC;
    const uint32_t mask = aligns ? -bytes : ~0u;
    const uint32_t sticky_sign = (uint32_t)chip_has(chip, QUIRK_DS_NEGATIVE_BASE) << 31;
    const struct window window = window_of(memory);
    const uint64_t lanes = memory->access.lanes;

    /* If no sum wraps or loses a bit, the VGPR can serve as it is. */
    if (offset + reach <= window.limit &&
        offsets_are_at_most(base, 0, lanes, window.limit - reach - offset) &&
        !offsets_have_bits(base, offset, ~mask))
        return (struct addresses){window.base + offset, base, NULL, lanes};
#pragma GCC unroll 8
    foreach_vector (first) {
        vu32 address = row_load(base, first);
        row_store(rows->low, first, ((address + offset) & mask) | (address & sticky_sign));
    }
    return addresses_within(window.base, window.limit, rows->low, reach, lanes);
}

INLINE bool execute_single(struct wave *wave, const struct op *op, enum data_form form)
{
    struct memory_op memory;
    struct address_rows rows;

    if (begin(&memory, wave, op, form)) {
        move_shared(
            wave, op, &memory.access,
            ds_addresses(&memory, (uint32_t)op->inst.memory.offset, memory.access.bytes, &rows));
        if (form == DATA_ANY)
            memory_op_end(&memory);
    }
    return true;
}

MEMORY_HANDLERS(run_single, execute_single)

INLINE void move_each_of_pair(struct memory_op *memory, uint32_t first_offset,
                              uint32_t second_offset)
{
    struct wave *wave = memory->wave;
    const struct op *op = memory->op;
    struct access *access = &memory->access;
    uint32_t(*const data)[WAVE_LANES] = access->data;
    struct address_rows rows[2];
    const struct addresses first = ds_addresses(memory, first_offset, access->bytes, &rows[0]);
    struct addresses second = ds_addresses(memory, second_offset, access->bytes, &rows[1]);

    if (access->kind == ACCESS_LOAD && second.offsets != rows[1].low) {
        block_copy(rows[1].low, second.offsets); /* the first load may overwrite that register */
        second.offsets = rows[1].low;
    }
    move_shared(wave, op, access, first);
    if (access->kind == ACCESS_STORE && first_offset == second_offset)
        return; /* equal offsets mean one write, of the first data */
    access->operands[0] = access->operands[1];
    access->data = access->kind == ACCESS_STORE ? &wave->vgpr[op->inst.src[2].value]
                                                : data + access->bytes / 4;
    move_shared(wave, op, access, second);
    access->data = data;
}

/* Two dword loads share one gather if both are in range in every lane. */
INLINE bool load_pair_at_once(struct memory_op *memory, uint32_t first, uint32_t second)
{
    const uint32_t low = MIN(first, second), high = MAX(first, second);
    struct address_rows rows;
    struct addresses both = ds_addresses(memory, low, high - low + 4, &rows);

    if (both.lanes != memory->access.lanes)
        return false;
    both.base += first - low;
    move_shared_pair(memory->wave, memory->op, &memory->access, both,
                     (int32_t)second - (int32_t)first);
    return true;
}

INLINE bool execute_pair(struct wave *wave, const struct op *op, enum data_form form)
{
    struct memory_op memory;

    if (!begin(&memory, wave, op, form))
        return true;
    const uint32_t unit = memory.access.bytes * (memory.info->access & ACCESS_ST64 ? 64 : 1);
    const uint32_t first = (uint32_t)op->inst.memory.offset * unit,
                   second = op->inst.memory.offset1 * unit;
    if (form != DATA_PLAIN_LOAD || memory.access.bytes != 4 ||
        !load_pair_at_once(&memory, first, second))
        move_each_of_pair(&memory, first, second);
    if (form == DATA_ANY)
        memory_op_end(&memory);
    return true;
}

MEMORY_HANDLERS(run_pair, execute_pair)

static void move_at(struct memory_op *memory, const uint32_t *offsets)
{
    const struct window window = window_of(memory);
    struct access *access = &memory->access;

    move_shared(memory->wave, memory->op, access,
                addresses_within(window.base, window.limit, offsets, access->bytes, access->lanes));
}

static const struct op *run_addtid(struct wave *wave, const struct op *op)
{
    const uint32_t start = (wave->sgpr[SGPR_M0] & 0xffff) + (uint32_t)op->inst.memory.offset;
    struct memory_op memory;
    struct address_rows rows;

    if (begin(&memory, wave, op, DATA_ANY)) {
        move_at(&memory, offsets_by_lane(start, &rows));
        memory_op_end(&memory);
    }
    return op + 1;
}

/* The operand comes from a signed distance in dwords: the offset's low 15 bits, or if its top bit
 * is set, the top 15 of each lane's address. */
static const struct op *run_src2(struct wave *wave, const struct op *op)
{
    const uint32_t offset = (uint32_t)op->inst.memory.offset;
    struct memory_op memory;
    struct access *access = &memory.access;
    _Alignas(64) uint32_t targets[WAVE_LANES], sources[WAVE_LANES], operand[2][WAVE_LANES];

    if (!begin(&memory, wave, op, DATA_ANY))
        return op + 1;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t address = wave->vgpr[op->inst.src[0].value][lane];
        int64_t distance = sign_extend(get_bit(offset, 15) ? address >> 17 : offset, 15);
        targets[lane] = (get_bit(offset, 15) ? get_bits(address, 16, 0) : address) & -access->bytes;
        sources[lane] = (targets[lane] + (uint32_t)(4 * distance)) & -access->bytes;
    }
    access->kind = ACCESS_LOAD;
    access->data = access->operands[0] = operand;
    move_at(&memory, sources);
    access->kind = ACCESS_ATOMIC;
    access->data = memory.staging;
    move_at(&memory, targets);
    return op + 1;
}

/* ds_append and ds_consume: one atomic of the number of active lanes, which all get its result. */
static const struct op *run_counter(struct wave *wave, const struct op *op)
{
    const uint64_t exec = wave_exec(wave);
    const uint32_t offset = (uint32_t)op->inst.memory.offset, m0 = wave->sgpr[SGPR_M0];
    _Alignas(64) uint32_t offsets[WAVE_LANES] = {0}, count[1][WAVE_LANES] = {{count_bits(exec)}};
    struct memory_op memory;

    if (!begin(&memory, wave, op, DATA_ANY))
        return op + 1;
    memory.access.lanes = 1;
    memory.access.operands[0] = count;
    offsets[0] = (op->inst.memory.gds ? offset : offset + (m0 & 0xffff)) & ~3u;
    if (op->inst.memory.gds)
        move_at(&memory, offsets);
    else
        move_shared(wave, op, &memory.access,
                    addresses_within(0, wave->group->lds_bytes, offsets, 4, 1));
    row_fill(memory.staging[0], memory.staging[0][0]);
    memory_op_end(&memory);
    return op + 1;
}

static uint32_t reverse_five_bits(uint32_t value)
{
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < 5; bit++)
        reversed |= get_bit(value, bit) << (4 - bit);
    return reversed;
}

/* Which lane of the same 32 a lane reads. */
static uint32_t swizzle_source(enum chip_id chip, uint32_t pattern, uint32_t lane)
{
    const uint32_t mask = get_bits(pattern, 4, 0), middle = get_bits(pattern, 9, 5);

    if (pattern < SWIZZLE_QUAD)
        return ((lane & mask) | middle) ^ get_bits(pattern, 14, 10);
    if (pattern < SWIZZLE_ROTATE || !chip_has(chip, FEATURE_SWIZZLE_ROTATE_FFT))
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
            other = (lane & 32) | swizzle_source(op->alu.chip, offset, lane % 32);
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

static op_handler *choose_handler(const struct inst *inst)
{
    const enum opcode opcode = inst->opcode;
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
    return (access & ACCESS_PAIR ? run_pair : run_single)[HOST(data_form_of)(inst)];
}

bool HOST(ds_bind)(struct op *op, const struct target *target)
{
    op->alu.chip = target->chip;
    op->run = choose_handler(&op->inst);
    return op->run;
}
