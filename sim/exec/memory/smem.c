#include "sim/exec/memory/smem.h"

#include "sim/check/check.h"

enum { MAX_SCALAR_DWORDS = 16, REALTIME_MHZ = 100, CYCLES_PER_ISSUE = 4 };

/* `access` and `dwords` are the row's, and are constants in the common loads. */
INLINE struct scalar_place place_of(const struct wave *wave, const struct inst *inst,
                                    uint32_t access, uint32_t dwords)
{
    return smem_address(wave_target(wave)->gfx, access, dwords, &wave->sgpr[inst->src[0].value],
                        inst->src[1].kind == OPERAND_SGPR ? wave->sgpr[inst->src[1].value] : 0,
                        inst->memory.offset);
}

INLINE struct cache_policy policy_of(const struct wave *wave, const struct inst *inst,
                                     uint32_t access)
{
    if (!(access & ACCESS_BUFFER))
        return (struct cache_policy){.glc = inst->memory.glc,
                                     .nv = inst->memory.nv,
                                     .mtype = (uint8_t)wave->group->shader->default_mtype};
    const struct buffer_descriptor buffer =
        buffer_descriptor_unpack(wave_target(wave)->gfx, &wave->sgpr[inst->src[0].value]);
    return (struct cache_policy){.glc = inst->memory.glc, .nv = buffer.nv, .mtype = buffer.mtype};
}

/* The place of any instruction, counted if it is out of range. */
static struct scalar_place locate(struct wave *wave, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const struct scalar_place place = place_of(wave, &op->inst, info->access, info->bytes / 4);

    wave->out_of_range += place.in_range < info->bytes / 4;
    if (place.in_range < info->bytes / 4 && wave->check)
        check_scalar_overfetch(wave, op, place.address);
    return place;
}

/* Of consecutive dwords, which reach at most one more line. */
static struct lane_pattern scalar_pattern(uint64_t address)
{
    const uint64_t in_first_line = (CACHE_LINE_BYTES - address % CACHE_LINE_BYTES) / 4;
    return (struct lane_pattern){UINT64_MAX, ~(UINT64_C(1) << in_first_line), UINT64_MAX};
}

static bool move_dwords(struct wave *wave, const struct op *op, enum access_kind kind,
                        struct scalar_place place, uint32_t *sgprs)
{
    uint32_t low[MAX_SCALAR_DWORDS], high[MAX_SCALAR_DWORDS];
    const struct access access = {
        .kind = kind,
        .path = PATH_SCALAR,
        .policy = policy_of(wave, &op->inst, opcode_info(op->inst.opcode)->access),
        .bytes = 4,
        .lanes = low_mask(place.in_range),
        .data = (uint32_t(*)[WAVE_LANES])sgprs,
        .low = low,
        .high = high,
        .pattern = scalar_pattern(place.address)};

    for (uint32_t i = 0; i < place.in_range; i++) {
        low[i] = (uint32_t)(place.address + 4 * i);
        high[i] = (uint32_t)((place.address + 4 * i) >> 32);
    }
    if (!access.lanes || kind != ACCESS_LOAD ||
        !wave_allocation(wave, op, place.address, 4 * place.in_range))
        return wave_access(wave, op, &access);
    if (!wave->port || !wave->port->access(wave, op, &access))
        memcpy(sgprs, wave_recent_bytes(wave, op, place.address, 4 * place.in_range),
               4 * place.in_range);
    return true;
}

/* Not inlined, so that load_block needs no stack frame. */
__attribute__((noinline)) static const struct op *run_load(struct wave *wave, const struct op *op)
{
    const struct scalar_place place = locate(wave, op);
    uint32_t *sgprs = &wave->sgpr[op->inst.dst.value];

    if (!move_dwords(wave, op, ACCESS_LOAD, place, sgprs))
        return NULL;
    for (uint32_t i = place.in_range; i < op->inst.dst.dwords; i++)
        sgprs[i] = 0;
    return op + 1;
}

__attribute__((noinline)) static const struct op *
load_through_port(struct wave *wave, const struct op *op, const uint8_t *block, uint64_t address)
{
    const struct cache_policy policy =
        policy_of(wave, &op->inst, opcode_info(op->inst.opcode)->access);
    uint32_t *sgprs = &wave->sgpr[op->inst.dst.value];

    if (!wave->port->scalar_hit || !wave->port->scalar_hit(wave, op, policy, address))
        return run_load(wave, op);
    for (uint32_t i = 0, count = op->inst.dst.dwords; i < count; i++)
        memcpy(&sgprs[i], block + 4 * i, 4);
    return op + 1;
}

/* A load that is in range and in the allocation that it last found is one copy. */
INLINE const struct op *load_block(struct wave *wave, const struct op *op, uint32_t access,
                                   uint32_t dwords)
{
    const struct scalar_place place = place_of(wave, &op->inst, access, dwords);
    const uint8_t *block = wave_recent_bytes(wave, op, place.address, 4 * dwords);

    if (place.in_range < dwords || !block)
        return run_load(wave, op);
    if (wave->port)
        return load_through_port(wave, op, block, place.address);
    memcpy(&wave->sgpr[op->inst.dst.value], block, 4 * dwords);
    return op_continue(wave, op);
}

#define BLOCK_LOADS(dwords)                                                               \
    static const struct op *run_pointer_x##dwords(struct wave *wave, const struct op *op) \
    {                                                                                     \
        return load_block(wave, op, 0, dwords);                                           \
    }                                                                                     \
    static const struct op *run_buffer_x##dwords(struct wave *wave, const struct op *op)  \
    {                                                                                     \
        return load_block(wave, op, ACCESS_BUFFER, dwords);                               \
    }
BLOCK_LOADS(1)
BLOCK_LOADS(2)
BLOCK_LOADS(4)
BLOCK_LOADS(8)
BLOCK_LOADS(16)

static op_handler *load_handler(const struct opcode_info *info)
{
    static op_handler *const by_pointer[] = {run_pointer_x1, run_pointer_x2, run_pointer_x4,
                                             run_pointer_x8, run_pointer_x16};
    static op_handler *const by_buffer[] = {run_buffer_x1, run_buffer_x2, run_buffer_x4,
                                            run_buffer_x8, run_buffer_x16};

    if (info->access & ~ACCESS_BUFFER)
        return run_load;
    return (info->access ? by_buffer : by_pointer)[lowest_bit(info->bytes / 4)];
}

static const struct op *run_store(struct wave *wave, const struct op *op)
{
    uint32_t *sgprs = &wave->sgpr[op->inst.src[2].value];
    return move_dwords(wave, op, ACCESS_STORE, locate(wave, op), sgprs) ? op + 1 : NULL;
}

static const struct op *run_atomic(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    const struct scalar_place place = locate(wave, op);
    const uint32_t dwords = info->bytes / 4;
    uint32_t operands[MAX_ACCESS_DWORDS][WAVE_LANES] = {{0}}, old[2][WAVE_LANES] = {{0}};
    struct access access;

    access_prepare(&access, ACCESS_ATOMIC, PATH_SCALAR, info->bytes, place.in_range == dwords);
    access.policy = policy_of(wave, &op->inst, info->access);
    access.data = old;
    access.atomic = info->atomic;
    access.operands[0] = operands;
    access.operands[1] = operands + dwords;
    access.low = &(uint32_t){(uint32_t)place.address & -info->bytes};
    access.high = &(uint32_t){(uint32_t)(place.address >> 32)};
    for (uint32_t i = 0; i < inst->src[2].dwords; i++)
        operands[i][0] = wave->sgpr[inst->src[2].value + i];
    if (!wave_access(wave, op, &access))
        return NULL;
    for (uint32_t i = 0; inst->dst.kind == OPERAND_SGPR && i < dwords; i++)
        wave->sgpr[inst->dst.value + i] = old[i][0];
    return op + 1;
}

static const struct op *run_clock(struct wave *wave, const struct op *op)
{
    /* The fast engine has no time, so its clocks count the instructions of the earlier launches,
     * and then the wave's. */
    const uint64_t instructions = wave->group->gpu->counts.instructions + wave->executed + 1;
    uint64_t cycles = wave->port ? wave->clock : instructions * CYCLES_PER_ISSUE;
    if (op->inst.opcode == OP_s_memrealtime)
        cycles = divide_up(cycles * REALTIME_MHZ, wave_target(wave)->mhz);
    wave_set_sgpr64(wave, op->inst.dst.value, cycles);
    return op + 1;
}

/* Probes and discards are hints, and do nothing here. */
static const struct op *run_cache_command(struct wave *wave, const struct op *op)
{
    if (op->inst.opcode == OP_s_dcache_inv)
        wave_cache_command(wave, CACHE_INVALIDATE_SCALAR);
    else if (op->inst.opcode == OP_s_dcache_inv_vol)
        wave_cache_command(wave, CACHE_INVALIDATE_SCALAR_VOLATILE);
    else if (op->inst.opcode == OP_s_dcache_wb)
        wave_cache_command(wave, CACHE_WRITE_BACK_SCALAR);
    else if (op->inst.opcode == OP_s_dcache_wb_vol)
        wave_cache_command(wave, CACHE_WRITE_BACK_SCALAR_VOLATILE);
    return op + 1;
}

bool smem_bind(struct op *op)
{
    const enum opcode opcode = op->inst.opcode;

    if (opcode_has(opcode, OPCODE_LOAD))
        op->run = load_handler(opcode_info(opcode));
    else if (opcode_has(opcode, OPCODE_STORE))
        op->run = run_store;
    else if (opcode_has(opcode, OPCODE_ATOMIC))
        op->run = run_atomic;
    else if (opcode == OP_s_memtime || opcode == OP_s_memrealtime)
        op->run = run_clock;
    else
        op->run = run_cache_command;
    return true;
}
