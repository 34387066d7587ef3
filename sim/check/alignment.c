/* Finds atomics whose addresses are misaligned. */
#include "sim/check/shadow.h"
#include "sim/exec/salu/operand.h"

/* The first active lane in which the offset has any of the bits, or NO_LANE. `offsets` may be NULL
 * for zeros. */
static int32_t first_with_bits(const struct wave *wave, const uint32_t *offsets, uint32_t bias,
                               uint32_t bits)
{
    uint32_t any = bias;

    for (uint32_t lane = 0; offsets && lane < WAVE_LANES; lane++)
        any |= offsets[lane];
    foreach_lane (lane, any & bits ? wave_exec(wave) : 0) {
        if ((bias + (offsets ? offsets[lane] : 0)) & bits)
            return (int32_t)lane;
    }
    return NO_LANE;
}

static void check_buffer_atomic(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const uint32_t *voffsets = inst->memory.offen || inst->memory.addr64
                                   ? wave->vgpr[inst->src[0].value + inst->memory.idxen]
                                   : NULL;
    const uint32_t immediate = (uint32_t)inst->memory.offset;
    const uint32_t soffset = (uint32_t)alu_read_scalar(wave, inst->src[3], TYPE_B32);
    const int32_t lane = (immediate | soffset) % 4
                             ? first_with_bits(wave, NULL, immediate | soffset, 3)
                             : first_with_bits(wave, voffsets, 0, 3);

    if (lane != NO_LANE)
        check_report(wave, op, FINDING_MISALIGNED_ATOMIC, lane,
                     "the address parts are voffset %u, soffset %u and immediate %u",
                     voffsets ? voffsets[lane] : 0, soffset, immediate);
}

static void check_addressed_atomic(struct wave *wave, const struct op *op, uint32_t bytes)
{
    const struct inst *inst = &op->inst;
    const uint32_t *offsets =
        inst->src[0].kind == OPERAND_VGPR ? wave->vgpr[inst->src[0].value] : NULL;
    const uint32_t base = (uint32_t)inst->memory.offset +
                          (inst->src[2].kind == OPERAND_SGPR ? wave->sgpr[inst->src[2].value] : 0);
    const int32_t lane = first_with_bits(wave, offsets, base, bytes - 1);

    if (lane != NO_LANE)
        check_report(wave, op, FINDING_MISALIGNED_ATOMIC, lane,
                     "the address ends in 0x%x, which is not a multiple of %u",
                     base + (offsets ? offsets[lane] : 0), bytes);
}

void check_alignment(struct wave *wave, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    if (info->format == FORMAT_MUBUF)
        check_buffer_atomic(wave, op);
    else if (format_is_flat(info->format) ||
             (info->format == FORMAT_DS && !(info->access & (ACCESS_PAIR | ACCESS_SRC2))))
        check_addressed_atomic(wave, op, info->bytes);
}
