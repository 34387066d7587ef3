/* v_interp: reads a pixel's attributes from LDS and weighs them by its barycentrics. */
#include "isa/fields.h"
#include "sim/graphics/parameters.h"
#include "sim/vector/bind.h"
#include "sim/vector/lanes.h"
#include "sim/wave.h"

enum { LANES_PER_QUAD = 4 };

static uint32_t lds_dword(const struct group *group, uint32_t address)
{
    uint32_t dword = 0;

    if (address + sizeof dword <= group->lds_bytes)
        memcpy(&dword, group->lds + address, sizeof dword);
    return dword;
}

/* Gives every lane that parameter of its quad's primitive. */
INLINE void read_parameter(const struct wave *wave, const struct op *op, enum parameter parameter,
                           uint32_t *row)
{
    typedef uint32_t quad_dwords __attribute__((vector_size(4 * LANES_PER_QUAD)));
    uint32_t m0 = wave->sgpr[SGPR_M0], new_primitives = m0_new_primitives(m0);
    uint32_t address =
        get_bits(m0, 15, 0) + parameter_offset(parameter, op->inst.interp.channel) +
        parameter_record(op->inst.interp.attribute, 0, count_bits(new_primitives) + 1);

    if (!new_primitives) {
        row_fill(row, lds_dword(wave->group, address));
        return;
    }
    for (uint32_t lane = 0; lane < WAVE_LANES; lane += LANES_PER_QUAD, new_primitives >>= 1) {
        address += (new_primitives & 1) * PARAMETER_RECORD_BYTES;
        quad_dwords dwords = (quad_dwords){0} + lds_dword(wave->group, address);
        memcpy(row + lane, &dwords, sizeof dwords);
    }
}

static const struct op *run_mov(struct wave *wave, const struct op *op)
{
    _Alignas(64) uint32_t values[WAVE_LANES];

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    read_parameter(wave, op, op->inst.interp.parameter, values);
    row_copy(wave->vgpr[op->inst.dst.value], values, wave_exec(wave));
    return op + 1;
}

/* What a step adds to: P0, or a register. */
INLINE const uint32_t *read_addend(const struct wave *wave, const struct op *op, uint32_t *row)
{
    if (op->inst.src[2].kind == OPERAND_VGPR)
        return wave->vgpr[op->inst.src[2].value];
    read_parameter(wave, op, PARAMETER_P0, row);
    return row;
}

static const struct op *run_step(struct wave *wave, const struct op *op)
{
    _Alignas(64) uint32_t slopes[WAVE_LANES], p0[WAVE_LANES];
    const uint32_t *weights = wave->vgpr[op->inst.src[0].value];
    uint32_t *result = wave->vgpr[op->inst.dst.value];
    uint64_t lanes = wave_exec(wave);

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    alu_need(wave, NEED_F32_FLUSHED);
    read_parameter(wave, op, op->inst.opcode == OP_v_interp_p1_f32 ? PARAMETER_P10 : PARAMETER_P20,
                   slopes);
    const uint32_t *addends = read_addend(wave, op, p0);
    foreach_vector (first) {
        vu32 sum = (vu32)vf32_fma((vf32)row_load(slopes, first), (vf32)row_load(weights, first),
                                  (vf32)row_load(addends, first));
        if (lanes == ALL_LANES)
            row_store(result, first, sum);
        else
            row_merge(result, first, sum, lanes);
    }
    return op + 1;
}

static vf32 modify_source(struct operand source, vf32 value)
{
    return (vf32)((vu32)(source.abs ? vf32_abs(value) : value) ^ (source.neg ? F32_SIGN : 0));
}

static vf32 modify_result(const struct wave *wave, const struct inst *inst, vf32 value)
{
    static const float factors[] = {1, 2, 4, 0.5f};

    if (inst->valu.omod && !(wave->mode & (MODE_IEEE | MODE_DENORM_OUT_F32)))
        value = vf32_fma(value, vf32_splat(factors[inst->valu.omod]), vf32_splat(0));
    if (!inst->valu.clamp)
        return value;
    vf32 clamped = vf32_min(vf32_max(value, vf32_splat(0)), vf32_splat(1));
    return wave->mode & MODE_DX10_CLAMP ? clamped : vf32_select(vf32_is_nan(value), value, clamped);
}

static vf32 as_float(const struct inst *inst, vu32 dword, bool is_half)
{
    return is_half ? vf32_from_half(inst->interp.high ? dword >> 16 : dword) : (vf32)dword;
}

static vu32 place_half(const struct wave *wave, const struct inst *inst, vf32 value, vu32 old)
{
    vu32 half = vf32_to_half(value, field_get(wave->mode, MODE_ROUND_F64));

    if (inst->opcode != OP_v_interp_p2_f16)
        return half;
    return get_bit(inst->valu.op_sel, 3) ? (old & 0xffff) | half << 16 : (old & 0xffff0000) | half;
}

/* The 64-bit encodings, which have modifiers and include the f16 steps. */
static const struct op *run_long_step(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    bool halves = info->format == FORMAT_VOP3, second = info->src[2] == TYPE_F32;
    _Alignas(64) uint32_t slopes[WAVE_LANES], p0[WAVE_LANES];
    uint32_t *result = wave->vgpr[inst->dst.value];

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    alu_need(wave, NEED_F32_FLUSHED);
    read_parameter(wave, op, second ? PARAMETER_P20 : PARAMETER_P10, slopes);
    const uint32_t *addends = read_addend(wave, op, p0);
    foreach_vector (first) {
        vf32 weight = (vf32)row_load(wave->vgpr[inst->src[0].value], first);
        vf32 addend = as_float(inst, row_load(addends, first), halves && !second);
        vf32 sum = vf32_fma(as_float(inst, row_load(slopes, first), halves),
                            modify_source(inst->src[0], weight), modify_source(inst->src[2], addend));
        sum = modify_result(wave, inst, sum);
        row_merge(result, first,
                  halves && second ? place_half(wave, inst, sum, row_load(result, first)) : (vu32)sum,
                  wave_exec(wave));
    }
    return op + 1;
}

bool HOST(interp_bind)(struct op *op, const struct target *target)
{
    const struct inst *inst = &op->inst;

    if (inst->opcode == OP_v_interp_mov_f32) {
        op->run = run_mov;
        return !inst->valu.clamp && !inst->valu.omod;
    }
    bool is_long = inst->form == FORM_VOP3 || opcode_format(inst->opcode, target) == FORMAT_VOP3;
    op->run = is_long ? run_long_step : run_step;
    return inst->src[0].kind == OPERAND_VGPR &&
           (inst->src[2].kind == OPERAND_VGPR || inst->src[2].kind == OPERAND_NONE);
}
