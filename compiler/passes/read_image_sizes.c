/* Reads the width and height of an image's first level from its descriptor. That is scalar
 * arithmetic, where image_get_resinfo goes through the texture unit and gives a VGPR. Needs plain
 * accesses, and keeps the control flow. */
#include "compiler/passes/rewrite.h"

/* Fields of a T#, which are the same from gfx6 to gfx9. */
enum { SIZE_DWORD = 2, SIZE_BITS = 14 };
enum { KIND_DWORD = 3, BASE_LEVEL_SHIFT = 12, BASE_LEVEL_BITS = 4, TYPE_SHIFT = 28 };

/* The second size of an array may be its layers. */
static bool is_in_descriptor(const struct ir_inst *size, uint32_t channel)
{
    const struct ir_inst *descriptor = ir_src(size, 0);
    uint32_t axes = size->image.flags & IR_IMAGE_ARRAY ? 1 : 2;
    return !(size->image.flags & IR_IMAGE_BUFFER) && ir_is_value(ir_src(size, 1), 0) &&
           descriptor->op == IR_LOAD && ir_is_const(ir_src(descriptor, 1)) && channel < axes &&
           !(low_mask(channel + 1) & ~size->image.mask);
}

static struct ir_inst *read_size(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    const struct ir_inst *size = inst->op == IR_EXTRACT ? ir_src(inst, 0) : inst;
    uint32_t channel = inst->op == IR_EXTRACT ? inst->index : 0;
    if (size->op != IR_IMAGE_SIZE || inst->components != 1 || !is_in_descriptor(size, channel))
        return NULL;
    struct ir_inst *kind = ir_extract(b, ir_src(size, 0), KIND_DWORD);
    struct ir_inst *last = ir_field(b, IR_UBFE, ir_extract(b, ir_src(size, 0), SIZE_DWORD),
                                    channel * SIZE_BITS, SIZE_BITS);
    struct ir_inst *level = ir_field(b, IR_UBFE, kind, BASE_LEVEL_SHIFT, BASE_LEVEL_BITS);
    struct ir_inst *extent = ir_op2(b, IR_USHR, ir_op_int(b, IR_IADD, last, 1), level);
    struct ir_inst *is_null = ir_op_int(b, IR_ULT, kind, UINT32_C(1) << TYPE_SHIFT);
    return ir_select(b, is_null, ir_u32(b, 0), ir_op_int(b, IR_UMAX, extent, 1));
}

bool pass_read_image_sizes(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, read_size, NULL);
}
