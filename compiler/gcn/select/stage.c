/* The graphics stages' own instructions: interpolation and exports. */
#include "compiler/gcn/select/selector.h"

enum { PARAMETER_P0 = 2 };
enum { RED = 1 << 0, GREEN = 1 << 1, ALPHA = 1 << 3 };

struct operand select_interpolation(struct selector *s, const struct ir_inst *inst)
{
    struct interp_fields slot = {(uint8_t)inst->slot.index, (uint8_t)inst->slot.channel};
    if (inst->op == IR_FLAT_INPUT) {
        struct mir_inst *move = mir_op_to(&s->b, OP_v_interp_mov_f32, NO_OPERAND, NO_OPERAND);
        slot.parameter = PARAMETER_P0;
        move->hw.interp = slot;
        return move->hw.dst;
    }
    struct operand i = select_src(s, inst, 0), j = select_src(s, inst, 1);
    struct mir_inst *first = mir_op_to(&s->b, OP_v_interp_p1_f32, NO_OPERAND, i);
    struct mir_inst *second =
        mir_op_to(&s->b, OP_v_interp_p2_f32, NO_OPERAND, j, NO_OPERAND, first->hw.dst);
    first->hw.interp = second->hw.interp = slot;
    return second->hw.dst;
}

/* The channels that each colour format sends, and for 16-bit formats what packs two of them. */
static const struct {
    uint8_t channels;
    bool packed;
    enum opcode pack;
} color_formats[] = {
    [EXPORT_FORMAT_NONE] = {IR_ALL_CHANNELS},
    [EXPORT_FORMAT_32_R] = {RED},
    [EXPORT_FORMAT_32_GR] = {RED | GREEN},
    [EXPORT_FORMAT_32_AR] = {RED | ALPHA},
    [EXPORT_FORMAT_FP16] = {IR_ALL_CHANNELS, true, OP_v_cvt_pkrtz_f16_f32},
    [EXPORT_FORMAT_UNORM16] = {IR_ALL_CHANNELS, true, OP_v_cvt_pknorm_u16_f32},
    [EXPORT_FORMAT_SNORM16] = {IR_ALL_CHANNELS, true, OP_v_cvt_pknorm_i16_f32},
    [EXPORT_FORMAT_UINT16] = {IR_ALL_CHANNELS, true, OP_v_cvt_pk_u16_u32},
    [EXPORT_FORMAT_SINT16] = {IR_ALL_CHANNELS, true, OP_v_cvt_pk_i16_i32},
    [EXPORT_FORMAT_32_ABGR] = {IR_ALL_CHANNELS},
};

void select_export(struct selector *s, const struct ir_inst *inst)
{
    uint32_t target = inst->export.target;
    enum export_format format = target < MAX_COLOR_TARGETS
                                    ? s->compilation->kernel->pixel.color_formats[target]
                                    : EXPORT_FORMAT_32_ABGR;
    uint32_t mask = inst->export.mask & color_formats[format].channels;
    struct inst hw = {.opcode = OP_exp, .export = {(uint8_t)target, (uint8_t)mask}};
    if (color_formats[format].packed) {
        hw.export.compr = true;
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t pair = (RED | GREEN) << 2 * i;
            if (!(mask & pair))
                continue;
            struct operand low = select_src(s, inst, 2 * i), high = select_src(s, inst, 2 * i + 1);
            hw.src[i] = mir_op(&s->b, color_formats[format].pack, low, high);
            hw.export.enable |= pair;
        }
    } else {
        foreach_bit (channel, mask)
            hw.src[channel] = select_tuple(s, BANK_VGPR, ir_src(inst, (uint32_t)channel));
    }
    if (mask && export_is_dropped(s->mir->target, &hw)) { /* any register will do for X */
        hw.src[0] = hw.src[lowest_bit(mask)];
        hw.export.enable |= RED;
    }
    array_push(s->compilation->scratch, &s->exports, hw);
}

/* With nothing between the exports, no register of one is overwritten while it is still read. */
void select_epilogue(struct selector *s)
{
    bool pixels = s->compilation->kernel->stage == STAGE_FRAGMENT;
    struct mir_inst *last = NULL;
    array_foreach (hw, &s->exports) {
        struct mir_inst *inst = mir_emit(&s->b, *hw);
        last = hw->export.target < EXPORT_PARAM0 ? inst : last;
    }
    if (pixels && !last)
        last = mir_emit(&s->b, (struct inst){OP_exp, .export.target = EXPORT_NULL});
    if (last) {
        last->hw.export.done = true;
        last->hw.export.vm = pixels;
    }
    mir_emit(&s->b, (struct inst){.opcode = OP_s_endpgm});
}
