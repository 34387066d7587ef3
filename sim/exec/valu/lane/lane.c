/* Moves values between a frame's rows and one lane. */
#include "sim/exec/valu/lane/lane.h"

#include "isa/fields.h"
#include "util/vector_f64.h"

static double flush(double x, double least_normal, bool keep)
{
    return !keep && fabs(x) < least_normal ? copysign(0, x) : x;
}

/* A cast would quiet a signalling NaN. */
static double widen(uint32_t bits)
{
    double x = f32_from_bits(bits);
    return isnan(x) && !(bits & F32_QUIET) ? f64_from_bits(f64_bits(x) & ~F64_QUIET) : x;
}

static uint64_t pair_at(const uint32_t *const *rows, size_t lane)
{
    return rows[0][lane] | (uint64_t)rows[1][lane] << 32;
}

static inline struct lane_value read_value(const struct valu_frame *frame, size_t slot, size_t lane)
{
    const uint32_t *const *rows = frame->src[slot];

    switch (frame->src_type[slot]) {
    case TYPE_NONE:
        return (struct lane_value){0};
    case TYPE_F32:
        return (struct lane_value){
            .f = flush(widen(rows[0][lane]), 0x1p-126, frame->mode & MODE_DENORM_IN_F32)};
    case TYPE_F64:
        return (struct lane_value){.f = flush(f64_from_bits(pair_at(rows, lane)), 0x1p-1022,
                                              frame->mode & MODE_DENORM_IN_F64)};
    case TYPE_I32:
        return (struct lane_value){.i = (int32_t)rows[0][lane]};
    case TYPE_B64:
    case TYPE_I64:
    case TYPE_U64:
        return (struct lane_value){.u = pair_at(rows, lane)};
    case TYPE_B128:
        return (struct lane_value){.u = pair_at(rows, lane), .upper = pair_at(rows + 2, lane)};
    default:
        return (struct lane_value){.u = rows[0][lane]};
    }
}

static uint64_t result_bits(const struct valu_frame *frame, struct lane_value d)
{
    switch (frame->dst_type) {
    case TYPE_F32:
        return f32_bits((float)flush((float)d.f, 0x1p-126, frame->mode & MODE_DENORM_OUT_F32));
    case TYPE_F64:
        return f64_bits(flush(d.f, 0x1p-1022, frame->mode & MODE_DENORM_OUT_F64));
    case TYPE_I32:
        return (uint64_t)(frame->clamp ? CLAMP(d.i, INT32_MIN, INT32_MAX) : d.i);
    case TYPE_U32:
        return frame->clamp ? MIN(d.u, UINT32_MAX) : d.u;
    default:
        return d.u;
    }
}

lane_meaning *lane_meaning_of(enum opcode opcode)
{
    lane_meaning *meaning = lane_float_meaning(opcode);
    return meaning ? meaning : lane_integer_meaning(opcode);
}

enum alu_need lane_need(enum opcode opcode)
{
    const struct opcode_info *info = opcode_info(opcode);
    bool f32 = info->dst == TYPE_F32 || (info->src[0] == TYPE_F32 && !type_is_float(info->dst));
    if (!type_is_float(info->dst) && !type_is_float(info->src[0]))
        return NEED_NOTHING;
    return f32 ? NEED_F32_UNFLUSHED : NEED_F64_UNFLUSHED;
}

void lane_run(lane_meaning *meaning, struct valu_frame *frame)
{
    foreach_bit (number, frame->lanes) {
        struct lane lane = {
            .s0 = read_value(frame, 0, number),
            .s1 = read_value(frame, 1, number),
            .s2 = read_value(frame, 2, number),
            .frame = frame,
        };
        meaning(&lane);

        uint64_t bits = result_bits(frame, lane.d);
        frame->dst[0][number] = (uint32_t)bits;
        frame->dst[1][number] = (uint32_t)(bits >> 32);
        frame->dst[2][number] = (uint32_t)lane.d.upper;
        frame->dst[3][number] = (uint32_t)(lane.d.upper >> 32);
    }
}
