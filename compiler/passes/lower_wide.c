/* Splits 64-bit integer operations, and all 64-bit selects, into halves. Additions and shifts stay,
 * as GCN has them. Narrow values and divisions must be gone. */
#include "compiler/passes/rewrite.h"

struct halves {
    struct ir_inst *low, *high;
};

static struct halves split(struct ir_builder *b, struct ir_inst *x)
{
    if (x->op == IR_PACK64)
        return (struct halves){ir_src(x, 0), ir_src(x, 1)};
    if (x->op == IR_UNDEF)
        return (struct halves){ir_undef(b, 32), ir_undef(b, 32)};
    struct ir_inst *low = ir_op1(b, IR_LOW32, x);
    return (struct halves){low, ir_op1(b, IR_HIGH32, x)};
}

static struct ir_inst *widen(struct ir_builder *b, struct ir_inst *x)
{
    return ir_op2(b, IR_PACK64, x, ir_u32(b, 0));
}

static struct ir_inst *on_each_half(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *lows[IR_MAX_ALU_SRCS], *highs[IR_MAX_ALU_SRCS];
    for (uint32_t i = 0; i < inst->src_count; i++) {
        struct ir_inst *src = ir_src(inst, i);
        struct halves halves = src->bit_size == 64 ? split(b, src) : (struct halves){src, src};
        lows[i] = halves.low;
        highs[i] = halves.high;
    }
    struct ir_inst *low = ir_op(b, inst->op, lows), *high = ir_op(b, inst->op, highs);
    return inst->op == IR_BIT_REVERSE ? ir_op2(b, IR_PACK64, high, low)
                                      : ir_op2(b, IR_PACK64, low, high);
}

static struct ir_inst *product(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    struct ir_inst *low = ir_op2(b, IR_IMUL, x, y);
    return ir_op2(b, IR_PACK64, low, ir_op2(b, IR_UMUL_HIGH, x, y));
}

static struct ir_inst *multiply(struct ir_builder *b, struct halves x, struct halves y)
{
    struct halves result = split(b, product(b, x.low, y.low));
    result.high = ir_op2(b, IR_IADD, result.high, ir_op2(b, IR_IMUL, x.low, y.high));
    result.high = ir_op2(b, IR_IADD, result.high, ir_op2(b, IR_IMUL, x.high, y.low));
    return ir_op2(b, IR_PACK64, result.low, result.high);
}

static struct ir_inst *multiply_add(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                    struct ir_inst *z)
{
    struct ir_inst *whole = product(b, x, y);
    return ir_op2(b, IR_IADD, whole, widen(b, z));
}

static struct ir_inst *multiply_high(struct ir_builder *b, const struct ir_inst *inst,
                                     struct halves x, struct halves y)
{
    struct halves first =
        split(b, multiply_add(b, x.high, y.low, ir_op2(b, IR_UMUL_HIGH, x.low, y.low)));
    struct halves second = split(b, multiply_add(b, x.low, y.high, first.low));
    struct ir_inst *high = multiply_add(b, x.high, y.high, first.high);
    high = ir_op2(b, IR_IADD, high, widen(b, second.high));
    for (uint32_t i = 0; i < 2 && inst->op == IR_IMUL_HIGH; i++) {
        struct ir_inst *sign = ir_op_int(b, IR_ISHR, ir_src(inst, i), 63);
        high = ir_op2(b, IR_ISUB, high, ir_op2(b, IR_AND, sign, ir_src(inst, !i)));
    }
    return high;
}

static struct ir_inst *compare(struct ir_builder *b, enum ir_op op, struct halves x,
                               struct halves y)
{
    if (op == IR_IEQ || op == IR_INE) {
        struct ir_inst *low = ir_op2(b, IR_XOR, x.low, y.low);
        return ir_op_int(b, op, ir_op2(b, IR_OR, low, ir_op2(b, IR_XOR, x.high, y.high)), 0);
    }
    struct ir_inst *low = ir_op2(b, IR_ULT, x.low, y.low);
    struct ir_inst *tied = ir_op2(b, IR_AND, low, ir_op2(b, IR_IEQ, x.high, y.high));
    enum ir_op less = op == IR_ILT || op == IR_IGE ? IR_ILT : IR_ULT;
    struct ir_inst *is_less = ir_op2(b, IR_OR, tied, ir_op2(b, less, x.high, y.high));
    return op == less ? is_less : ir_op1(b, IR_NOT, is_less);
}

static struct ir_inst *extremum(struct ir_builder *b, enum ir_op op, struct ir_inst *x,
                                struct ir_inst *y)
{
    struct ir_inst *is_less = ir_op2(b, op == IR_IMIN || op == IR_IMAX ? IR_ILT : IR_ULT, x, y);
    return op == IR_IMIN || op == IR_UMIN ? ir_select(b, is_less, x, y)
                                          : ir_select(b, is_less, y, x);
}

/* Searches `first`, then `second`. The -1 of a failed search survives the `or`. */
static struct ir_inst *search(struct ir_builder *b, enum ir_op op, struct ir_inst *first,
                              struct ir_inst *second)
{
    struct ir_inst *later = ir_op_int(b, IR_OR, ir_op1(b, op, second), 32);
    return ir_op2(b, IR_UMIN, ir_op1(b, op, first), later);
}

static struct ir_inst *negate_if(struct ir_builder *b, struct ir_inst *sign, struct ir_inst *x)
{
    return ir_op2(b, IR_ISUB, ir_op2(b, IR_XOR, x, sign), sign);
}

/* For f32, the top 32 bits are converted, with any bits below them kept as one to break ties. */
static struct ir_inst *to_float(struct ir_builder *b, const struct ir_inst *inst, struct halves x)
{
    if (inst->bit_size == 64) {
        struct ir_inst *high = ir_op_int(b, IR_LDEXP, ir_convert(b, inst->op, 64, x.high), 32);
        return ir_op2(b, IR_FADD, high, ir_convert(b, IR_U2F, 64, x.low));
    }
    if (inst->op == IR_I2F) {
        struct ir_inst *size = ir_convert(b, IR_U2F, 32, ir_op1(b, IR_IABS, ir_src(inst, 0)));
        return ir_op3(b, IR_BFI, ir_u32(b, INT32_MAX), size, x.high);
    }
    struct ir_inst *shift = ir_op_int(b, IR_UMIN, ir_op1(b, IR_LEADING_ZEROS, x.high), 32);
    struct halves top = split(b, ir_op2(b, IR_SHL, ir_src(inst, 0), shift));
    struct ir_inst *kept = ir_op2(b, IR_OR, top.high, ir_op_int(b, IR_UMIN, top.low, 1));
    struct ir_inst *exponent = ir_op2(b, IR_ISUB, ir_u32(b, 32), shift);
    return ir_op2(b, IR_LDEXP, ir_convert(b, IR_U2F, 32, kept), exponent);
}

static struct ir_inst *from_float(struct ir_builder *b, enum ir_op op, struct ir_inst *x)
{
    struct ir_inst *exact = ir_convert(b, IR_F2F, 64, x);
    struct ir_inst *size = op == IR_F2I ? ir_op1(b, IR_FABS, exact) : exact;
    struct ir_inst *high = ir_convert(b, IR_F2U, 32, ir_op_int(b, IR_LDEXP, size, (uint64_t)-32));
    struct ir_inst *rest =
        ir_op3(b, IR_FFMA, ir_convert(b, IR_U2F, 64, high), ir_float(b, 64, -0x1p32), size);
    struct ir_inst *whole = ir_op2(b, IR_PACK64, ir_convert(b, IR_F2U, 32, rest), high);
    if (op == IR_F2U)
        return whole;
    struct ir_inst *sign = ir_op_int(b, IR_ISHR, exact, 63);
    struct ir_inst *limit = ir_op2(b, IR_ISUB, ir_int(b, 64, INT64_MAX), sign);
    return negate_if(b, sign, ir_op2(b, IR_UMIN, whole, limit));
}

static struct ir_inst *lower_from_narrower(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *x = ir_src(inst, 0);
    switch (inst->op) {
    case IR_SELECT:
        return on_each_half(b, inst);
    case IR_U2U:
        return widen(b, x);
    case IR_I2I:
        return ir_op2(b, IR_PACK64, x, ir_op_int(b, IR_ISHR, x, 31));
    case IR_F2I:
    case IR_F2U:
        return from_float(b, inst->op, x);
    default:
        return NULL;
    }
}

static struct ir_inst *lower_on_halves(struct ir_builder *b, const struct ir_inst *inst)
{
    struct halves x = split(b, ir_src(inst, 0));
    struct halves y = inst->src_count > 1 ? split(b, ir_src(inst, 1)) : x;
    switch (inst->op) {
    case IR_IMUL:
        return multiply(b, x, y);
    case IR_UMUL_HIGH:
    case IR_IMUL_HIGH:
        return multiply_high(b, inst, x, y);
    case IR_BIT_COUNT:
        x.low = ir_op1(b, IR_BIT_COUNT, x.low);
        return ir_op2(b, IR_IADD, x.low, ir_op1(b, IR_BIT_COUNT, x.high));
    case IR_FIND_LSB:
        return search(b, IR_FIND_LSB, x.low, x.high);
    case IR_LEADING_ZEROS:
        return search(b, IR_LEADING_ZEROS, x.high, x.low);
    case IR_I2F:
    case IR_U2F:
        return to_float(b, inst, x);
    case IR_I2I:
    case IR_U2U:
        return x.low;
    default:
        return compare(b, inst->op, x, y);
    }
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    if (!ir_has(inst, IR_IS_ALU))
        return NULL;
    struct ir_inst *x = ir_src(inst, 0);
    b->flags = IR_EXACT;
    if (x->bit_size < 64 || ir_has(inst, IR_READS_FLOAT))
        return inst->bit_size == 64 ? lower_from_narrower(b, inst) : NULL;
    switch (inst->op) {
    case IR_IADD:
    case IR_ISUB:
    case IR_SHL:
    case IR_USHR:
    case IR_ISHR:
    case IR_LOW32:
    case IR_HIGH32:
        return NULL;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_BIT_REVERSE:
        return on_each_half(b, inst);
    case IR_IABS:
        return negate_if(b, ir_op_int(b, IR_ISHR, x, 63), x);
    case IR_IMIN:
    case IR_IMAX:
    case IR_UMIN:
    case IR_UMAX:
        return extremum(b, inst->op, x, ir_src(inst, 1));
    default:
        return lower_on_halves(b, inst);
    }
}

bool pass_lower_wide(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, lower, NULL);
}
