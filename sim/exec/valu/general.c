/* Runs any vector ALU instruction, with every modifier. */
#include "sim/exec/valu/general.h"

/* Gives each lane the result that --approx asks for. */
static void lean_results(struct valu_frame *frame, const struct op *op)
{
    const enum approximation approximation = op->code->approximation;
    const uint32_t *const *src = frame->src[0];

    foreach_bit (lane, frame->lanes) {
        uint32_t *low = &frame->dst[0][lane], *high = &frame->dst[1][lane];
        if (frame->dst_type == TYPE_F32) {
            *low = f32_bits(lean_f32(op->alu.leans, f32_from_bits(src[0][lane]),
                                     f32_from_bits(*low), approximation));
            continue;
        }
        const double x = f64_from_bits((uint64_t)src[1][lane] << 32 | src[0][lane]);
        const double nearest = f64_from_bits((uint64_t)*high << 32 | *low);
        const uint64_t bits = f64_bits(lean_f64(op->alu.leans, x, nearest, approximation));
        *low = (uint32_t)bits;
        *high = bits >> 32;
    }
}

/* Leaves the finished result in frame.dst. */
static void compute(struct execution *e, bool high)
{
    const struct alu_operands *alu = &e->op->alu;

    HOST(valu_gather)(e, high);
    if (alu->forms) {
        alu_need(e->wave, alu->need);
        alu->forms->on_frame(&e->frame);
    } else {
        alu_need(e->wave, lane_need(e->inst->opcode));
        memset(e->frame.dst, 0, sizeof e->frame.dst);
        lane_run(alu->on_lane, &e->frame);
    }
    if (alu->leans)
        lean_results(&e->frame, e->op);
    HOST(valu_finish)(e);
}

static void compute_packed(struct execution *e)
{
    _Alignas(64) uint32_t low[WAVE_LANES];
    uint32_t *result = e->frame.dst[0];

    e->frame.dst_type = half_of(e->info->dst);
    compute(e, false);
    block_copy(low, result);
    compute(e, true);
    foreach_vector (first)
        row_store(result, first,
                  row_load(result, first) << 16 | (row_load(low, first) & UINT16_MAX));
}

/* The frame is large, so only what will be read is set. */
static void start(struct execution *e, struct wave *wave, const struct op *op)
{
    struct valu_frame *frame = &e->frame;

    e->wave = wave;
    e->op = op;
    e->inst = &op->inst;
    e->info = opcode_info(op->inst.opcode);
    e->half_mode = half_mode_of(op, wave->mode);
    frame->dst_type = e->info->dst;
    frame->lanes = wave_exec(wave);
    frame->mask_in = 0;
    frame->mode = wave->mode;
    frame->chip = op->alu.chip;
    frame->clamp = op_clamps(op);
}

const struct op *HOST(valu_general)(struct wave *wave, const struct op *op)
{
    struct execution e;
    struct inst indexed;

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    start(&e, wave, op);
    if (wave->mode & MODE_GPR_IDX_EN || e.info->flags & OPCODE_READS_M0) {
        indexed = op->inst;
        e.inst = &indexed;
        if (!alu_apply_index(wave, &indexed))
            return op + 1;
    }
    if (is_packed_math(e.info))
        compute_packed(&e);
    else
        compute(&e, false);
    HOST(valu_write)(&e);
    return op + 1;
}
