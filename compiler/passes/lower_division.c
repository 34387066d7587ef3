/* Integer division, which GCN lacks: by shifts or a multiplication if the divisor is constant
 * (Granlund and Montgomery, 1994), by a refined float reciprocal if not (Rodeheffer, 2008), and bit
 * by bit for 64 bits. Runs after lower-narrow, and before lower-wide. */
#include "compiler/ir/range.h"
#include "compiler/passes/rewrite.h"

/* A multiplier m and shift s with x / d = x * m >> (32 + s) for all x below 2^bits. */
struct magic {
    uint64_t multiplier; /* up to 33 bits */
    uint32_t shift;
};

static struct magic find_magic(uint32_t divisor, uint32_t bits)
{
    __extension__ typedef unsigned __int128 wide;
    for (uint32_t shift = 0;; shift++) {
        wide power = (wide)1 << (32 + shift), multiplier = power / divisor + 1;
        if (multiplier * divisor - power <= power >> bits)
            return (struct magic){(uint64_t)multiplier, shift};
    }
}

/* With the 24-bit multiplier, which is four times as fast. NULL unless x is small enough. */
static struct ir_inst *small_by_constant(struct ir_builder *b, struct ir_inst *x, uint32_t divisor)
{
    const uint64_t most = ir_upper_bound(b->shader, x);
    for (uint32_t shift = 0; shift < 32 && most >> 24 == 0; shift++) {
        const uint64_t power = UINT64_C(1) << shift, multiplier = power / divisor + 1;
        if (multiplier >> 24 || most * multiplier > UINT32_MAX)
            break;
        if ((multiplier * divisor - power) * most < power)
            return ir_op_int(b, IR_USHR, ir_op_int(b, IR_UMUL24, x, multiplier), shift);
    }
    return NULL;
}

static struct ir_inst *unsigned_by_constant(struct ir_builder *b, struct ir_inst *x,
                                            uint32_t divisor)
{
    struct ir_inst *small = small_by_constant(b, x, divisor);
    if (small)
        return small;
    uint32_t bits = highest_bit(ir_upper_bound(b->shader, x) | 1) + 1;
    struct magic magic = find_magic(divisor, bits);
    struct ir_inst *high = ir_op_int(b, IR_UMUL_HIGH, x, magic.multiplier);
    if (magic.multiplier <= UINT32_MAX)
        return ir_op_int(b, IR_USHR, high, magic.shift);
    struct ir_inst *half = ir_op_int(b, IR_USHR, ir_op2(b, IR_ISUB, x, high), 1);
    return ir_op_int(b, IR_USHR, ir_op2(b, IR_IADD, half, high), magic.shift - 1);
}

static struct ir_inst *signed_by_constant(struct ir_builder *b, struct ir_inst *x, uint32_t divisor)
{
    struct ir_inst *sign = ir_op_int(b, IR_ISHR, x, 31);
    if (is_power_of_two(divisor)) {
        struct ir_inst *raised = ir_op2(b, IR_IADD, x, ir_op_int(b, IR_AND, sign, divisor - 1));
        return ir_op_int(b, IR_ISHR, raised, lowest_bit(divisor));
    }
    struct magic magic = find_magic(divisor, 31);
    struct ir_inst *high = ir_op_int(b, IR_IMUL_HIGH, x, magic.multiplier);
    if (magic.multiplier > INT32_MAX)
        high = ir_op2(b, IR_IADD, high, x);
    return ir_op2(b, IR_ISUB, ir_op_int(b, IR_ISHR, high, magic.shift), sign);
}

/* 2^32 / y, from below: the float estimate is scaled to fall short, then one Newton step. */
static struct ir_inst *reciprocal(struct ir_builder *b, struct ir_inst *y)
{
    b->flags = IR_EXACT;
    struct ir_inst *estimate = ir_op1(b, IR_FRCP, ir_convert(b, IR_U2F, 32, y));
    struct ir_inst *z =
        ir_convert(b, IR_F2U, 32, ir_op_float(b, IR_FMUL, estimate, 0x1p32 - 0x1p10));
    struct ir_inst *error = ir_op2(b, IR_IMUL, ir_op2(b, IR_ISUB, ir_u32(b, 0), y), z);
    return ir_op2(b, IR_IADD, z, ir_op2(b, IR_UMUL_HIGH, z, error));
}

static struct ir_inst *rest_of(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                               struct ir_inst *quotient)
{
    return ir_op2(b, IR_ISUB, x, ir_op2(b, IR_IMUL, quotient, y));
}

/* (x + 1/2) / y is further from a whole number than its three roundings can move it. */
enum { SMALL_DIVIDEND_BITS = 18 };

static struct ir_inst *divide_small(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                    bool wants_rest)
{
    b->flags = IR_EXACT;
    struct ir_inst *middle = ir_op_float(b, IR_FADD, ir_convert(b, IR_U2F, 32, x), 0.5);
    struct ir_inst *inverse = ir_op1(b, IR_FRCP, ir_convert(b, IR_U2F, 32, y));
    struct ir_inst *quotient = ir_convert(b, IR_F2U, 32, ir_op2(b, IR_FMUL, middle, inverse));
    return wants_rest ? rest_of(b, x, y, quotient) : quotient;
}

/* The estimate is at most two too small. */
static struct ir_inst *divide32(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                bool wants_rest)
{
    if (ir_upper_bound(b->shader, x) >> SMALL_DIVIDEND_BITS == 0)
        return divide_small(b, x, y, wants_rest);
    struct ir_inst *quotient = ir_op2(b, IR_UMUL_HIGH, x, reciprocal(b, y));
    struct ir_inst *rest = rest_of(b, x, y, quotient);
    for (uint32_t i = 0; i < 2; i++) {
        struct ir_inst *is_short = ir_op2(b, IR_UGE, rest, y);
        quotient = ir_select(b, is_short, ir_op_int(b, IR_IADD, quotient, 1), quotient);
        rest = ir_op2(b, IR_UMIN, rest, ir_op2(b, IR_ISUB, rest, y));
    }
    if (wants_rest)
        return rest;
    return ir_select(b, ir_op_int(b, IR_IEQ, y, 0), ir_u32(b, UINT32_MAX), quotient);
}

/* The dividend's bits shift out into the remainder as the quotient's shift in. */
static struct ir_inst *divide64(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                bool wants_rest)
{
    struct ir_inst *loop = ir_begin_loop(b), *steps = ir_carry(b, loop, ir_u32(b, 63));
    struct ir_inst *bits = ir_carry(b, loop, x), *rest = ir_carry(b, loop, ir_int(b, 64, 0));

    struct ir_inst *top = ir_op_int(b, IR_USHR, bits, 63);
    struct ir_inst *doubled = ir_op2(b, IR_OR, ir_op_int(b, IR_SHL, rest, 1), top);
    struct ir_inst *fits = ir_op2(b, IR_UGE, doubled, y), *shifted = ir_op_int(b, IR_SHL, bits, 1);
    ir_set_src(rest, 1, ir_select(b, fits, ir_op2(b, IR_ISUB, doubled, y), doubled));
    ir_set_src(bits, 1, ir_select(b, fits, ir_op_int(b, IR_OR, shifted, 1), shifted));
    ir_set_src(steps, 1, ir_op_int(b, IR_ISUB, steps, 1));
    return ir_end_loop_with(b, loop, ir_op_int(b, IR_IEQ, steps, 0),
                            ir_src(wants_rest ? rest : bits, 1));
}

static struct ir_inst *divide_unsigned(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                       bool wants_rest)
{
    if (ir_is_const(y) && is_power_of_two(y->bits))
        return wants_rest ? ir_op_int(b, IR_AND, x, y->bits - 1)
                          : ir_op_int(b, IR_USHR, x, lowest_bit(y->bits));
    if (x->bit_size == 64)
        return divide64(b, x, y, wants_rest);
    if (!ir_is_const(y) || !y->bits)
        return divide32(b, x, y, wants_rest);
    struct ir_inst *quotient = unsigned_by_constant(b, x, (uint32_t)y->bits);
    return wants_rest ? rest_of(b, x, y, quotient) : quotient;
}

static bool is_not_negative(const struct ir_shader *shader, const struct ir_inst *x)
{
    return x->bit_size == 32 && ir_upper_bound(shader, x) <= INT32_MAX;
}

static struct ir_inst *divide_signed(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                                     bool wants_rest)
{
    if (is_not_negative(b->shader, x) && is_not_negative(b->shader, y))
        return divide_unsigned(b, x, y, wants_rest);
    if (ir_is_const(y) && y->bits && is_not_negative(b->shader, y)) {
        struct ir_inst *quotient = signed_by_constant(b, x, (uint32_t)y->bits);
        return wants_rest ? rest_of(b, x, y, quotient) : quotient;
    }
    struct ir_inst *sign =
        ir_op_int(b, IR_ISHR, wants_rest ? x : ir_op2(b, IR_XOR, x, y), x->bit_size - 1);
    x = is_not_negative(b->shader, x) ? x : ir_op1(b, IR_IABS, x);
    struct ir_inst *size = divide_unsigned(b, x, ir_op1(b, IR_IABS, y), wants_rest);
    return ir_op2(b, IR_ISUB, ir_op2(b, IR_XOR, size, sign), sign);
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)context;
    if (inst->op == IR_UDIV || inst->op == IR_UREM)
        return divide_unsigned(b, ir_src(inst, 0), ir_src(inst, 1), inst->op == IR_UREM);
    if (inst->op == IR_IDIV || inst->op == IR_IREM)
        return divide_signed(b, ir_src(inst, 0), ir_src(inst, 1), inst->op == IR_IREM);
    return NULL;
}

bool pass_lower_division(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, lower, NULL);
}
