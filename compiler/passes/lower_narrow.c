/* Computes 8 and 16-bit values in the low bits of 32, whose other bits may hold anything, and f16
 * arithmetic in f32. Each narrow value first becomes a u2u of its wide form, which its users then
 * look through. Selects of booleans, which are lane masks, become logic. */
#include "compiler/ir/evaluate.h"
#include "compiler/passes/rewrite.h"

enum { HALF_SIGN = 0x8000, HALF_BELOW_ONE = 0x3bff };

static bool is_narrow(const struct ir_inst *value)
{
    return value->bit_size == 8 || value->bit_size == 16;
}

static bool is_wrapper(const struct ir_inst *inst)
{
    return inst->op == IR_U2U && is_narrow(inst) && ir_src(inst, 0)->bit_size == 32;
}

static struct ir_inst *wide_form(struct ir_builder *b, struct ir_inst *value)
{
    if (!is_narrow(value))
        return value;
    if (value->block)
        return ir_src(value, 0);
    return ir_is_const(value) ? ir_u32(b, (uint32_t)value->bits) : ir_undef(b, 32);
}

/* How the bits above a narrow source must be filled: ubfe, ibfe, or with anything (const). */
static enum ir_op extension_for(enum ir_op op)
{
    static const uint8_t extensions[IR_OP_COUNT] = {
        [IR_UMUL_HIGH] = IR_UBFE, [IR_UDIV] = IR_UBFE,     [IR_UREM] = IR_UBFE,
        [IR_UMIN] = IR_UBFE,      [IR_UMAX] = IR_UBFE,     [IR_USHR] = IR_UBFE,
        [IR_BIT_COUNT] = IR_UBFE, [IR_FIND_LSB] = IR_UBFE, [IR_LEADING_ZEROS] = IR_UBFE,
        [IR_IEQ] = IR_UBFE,       [IR_INE] = IR_UBFE,      [IR_ULT] = IR_UBFE,
        [IR_UGE] = IR_UBFE,       [IR_U2F] = IR_UBFE,      [IR_U2U] = IR_UBFE,
        [IR_IMUL_HIGH] = IR_IBFE, [IR_IDIV] = IR_IBFE,     [IR_IREM] = IR_IBFE,
        [IR_IABS] = IR_IBFE,      [IR_IMIN] = IR_IBFE,     [IR_IMAX] = IR_IBFE,
        [IR_ISHR] = IR_IBFE,      [IR_ILT] = IR_IBFE,      [IR_IGE] = IR_IBFE,
        [IR_I2F] = IR_IBFE,       [IR_I2I] = IR_IBFE,
    };
    return extensions[op];
}

static struct ir_inst *wide_source(struct ir_builder *b, const struct ir_inst *inst, uint32_t index)
{
    struct ir_inst *src = ir_src(inst, index), *wide = wide_form(b, src);
    if (!is_narrow(src))
        return src;
    if (ir_has(inst, IR_READS_FLOAT))
        return ir_op1(b, IR_FROM_HALF, wide);
    enum ir_op extension = extension_for(inst->op);
    return extension == IR_CONST ? wide : ir_field(b, extension, wide, 0, src->bit_size);
}

static struct ir_inst *compute_wide(struct ir_builder *b, const struct ir_inst *inst,
                                    struct ir_inst **x)
{
    uint32_t size = ir_src(inst, 0)->bit_size;
    switch (inst->op) {
    case IR_SHL:
    case IR_USHR:
    case IR_ISHR:
        return ir_op2(b, inst->op, x[0], ir_op_int(b, IR_AND, x[1], size - 1));
    case IR_UMUL_HIGH:
    case IR_IMUL_HIGH:
        return ir_op_int(b, IR_USHR, ir_op(b, IR_IMUL, x), size);
    case IR_BIT_REVERSE:
        return ir_op_int(b, IR_USHR, ir_op(b, IR_BIT_REVERSE, x), 32 - size);
    case IR_LEADING_ZEROS:
        return ir_op1(b, IR_LEADING_ZEROS, ir_op_int(b, IR_SHL, x[0], 32 - size));
    case IR_FFRACT: {
        struct ir_inst *rest = ir_op(b, IR_FFRACT, x);
        struct ir_inst *limit = ir_float(b, 32, ir_float_value(16, HALF_BELOW_ONE));
        return ir_select(b, ir_op2(b, IR_FLT, limit, rest), limit, rest);
    }
    default:
        if (ir_ops[inst->op].size == IR_SIZE_GIVEN)
            return ir_convert(b, inst->op, MAX(inst->bit_size, 32), x[0]);
        return ir_op(b, inst->op, x);
    }
}

static struct ir_inst *lower_alu(struct ir_builder *b, const struct ir_inst *inst)
{
    if (inst->op == IR_FNEG)
        return ir_op_int(b, IR_XOR, wide_form(b, ir_src(inst, 0)), HALF_SIGN);
    if (inst->op == IR_FABS)
        return ir_op_int(b, IR_AND, wide_form(b, ir_src(inst, 0)), HALF_SIGN - 1);
    struct ir_inst *srcs[IR_MAX_ALU_SRCS] = {0};
    for (uint32_t i = 0; i < inst->src_count; i++)
        srcs[i] = wide_source(b, inst, i);
    struct ir_inst *result = compute_wide(b, inst, srcs);
    return is_narrow(inst) && ir_has(inst, IR_MAKES_FLOAT) ? ir_op1(b, IR_TO_HALF, result) : result;
}

static struct ir_inst *select_mask(struct ir_builder *b, const struct ir_inst *select)
{
    struct ir_inst *chosen = ir_op2(b, IR_AND, ir_src(select, 0), ir_src(select, 1));
    struct ir_inst *others = ir_op1(b, IR_NOT, ir_src(select, 0));
    return ir_op2(b, IR_OR, chosen, ir_op2(b, IR_AND, others, ir_src(select, 2)));
}

static struct ir_inst *widen_phi(struct ir_builder *b, struct ir_inst *phi)
{
    b->before = ir_skip_phis(phi);
    b->fold = false;
    struct ir_inst *wrapper = ir_convert(b, IR_U2U, phi->bit_size, ir_u32(b, 0));
    ir_replace_uses(phi, wrapper);
    ir_set_src(wrapper, 0, phi);
    phi->bit_size = 32;
    return phi;
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    if (inst->op == IR_SELECT && inst->bit_size == 1)
        return select_mask(b, inst);
    if (inst->op == IR_PHI && is_narrow(inst))
        return widen_phi(b, inst);
    if (!ir_has(inst, IR_IS_ALU) || is_wrapper(inst) ||
        (!is_narrow(inst) && !is_narrow(ir_src(inst, 0))))
        return NULL;
    return ir_convert(b, IR_U2U, inst->bit_size, lower_alu(b, inst));
}

bool pass_lower_narrow(struct compilation *compilation)
{
    struct ir_builder b = {compilation->shader};
    struct ir_block *body = ir_entry_block(b.shader);
    bool progress = ir_rewrite(b.shader, lower, NULL);
    ir_foreach_node (inst, body) {
        for (uint32_t i = 0; inst->op == IR_PHI && i < inst->src_count; i++)
            ir_set_src(inst, i, wide_form(&b, ir_src(inst, i)));
    }
    ir_foreach_node (inst, body) {
        if (is_wrapper(inst)) {
            ir_remove(inst);
            progress = true;
        }
    }
    return progress;
}
