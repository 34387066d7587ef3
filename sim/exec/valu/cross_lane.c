/* The vector instructions that pick out lanes or swap registers instead of computing. */
#include "sim/exec/valu/valu.h"

/* False if the instruction is to be skipped. */
static bool prepare(const struct wave *wave, const struct op *op, struct inst *inst)
{
    *inst = op->inst;
    return !(wave->mode & MODE_VSKIP) && alu_apply_index(wave, inst);
}

static uint32_t read_lane(const struct wave *wave, struct operand source, uint32_t lane)
{
    if (source.kind == OPERAND_VGPR)
        return wave->vgpr[source.value][lane];
    return (uint32_t)alu_read_scalar(wave, source, TYPE_B32);
}

static uint32_t selected_lane(const struct wave *wave, const struct inst *inst)
{
    return read_lane(wave, inst->src[1], 0) % WAVE_LANES;
}

static const struct op *v_readlane_b32(struct wave *wave, const struct op *op)
{
    struct inst inst;
    if (prepare(wave, op, &inst))
        wave->sgpr[inst.dst.value] = read_lane(wave, inst.src[0], selected_lane(wave, &inst));
    return op + 1;
}

static const struct op *v_readfirstlane_b32(struct wave *wave, const struct op *op)
{
    uint32_t lane = wave_exec(wave) ? lowest_bit(wave_exec(wave)) : 0;
    struct inst inst;
    if (prepare(wave, op, &inst))
        wave->sgpr[inst.dst.value] = read_lane(wave, inst.src[0], lane);
    return op + 1;
}

static const struct op *v_writelane_b32(struct wave *wave, const struct op *op)
{
    struct inst inst;
    if (prepare(wave, op, &inst))
        wave->vgpr[inst.dst.value][selected_lane(wave, &inst)] = read_lane(wave, inst.src[0], 0);
    return op + 1;
}

static const struct op *v_swap_b32(struct wave *wave, const struct op *op)
{
    struct inst inst;
    if (!prepare(wave, op, &inst) || inst.src[0].kind != OPERAND_VGPR)
        return op + 1;

    uint32_t *a = wave->vgpr[inst.dst.value], *b = wave->vgpr[inst.src[0].value], old[WAVE_LANES];
    row_copy(old, a, ALL_LANES);
    row_copy(a, b, wave_exec(wave));
    row_copy(b, old, wave_exec(wave));
    return op + 1;
}

static const struct op *v_nop(struct wave *wave, const struct op *op)
{
    (void)wave;
    return op + 1;
}

op_handler *HOST(valu_lane_handler)(enum opcode opcode)
{
    switch (opcode) {
    case OP_v_readlane_b32:
        return v_readlane_b32;
    case OP_v_readfirstlane_b32:
        return v_readfirstlane_b32;
    case OP_v_writelane_b32:
        return v_writelane_b32;
    case OP_v_swap_b32:
        return v_swap_b32;
    case OP_v_nop:
    case OP_v_clrexcp: /* exceptions are never recorded */
        return v_nop;
    default:
        return NULL;
    }
}
