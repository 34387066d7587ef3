/* Expands float division, and the 64-bit functions that the chip lacks or only estimates. Runs
 * after lower-narrow, and makes 64-bit logic and selects for lower-wide to split. */
#include <math.h>

#include "compiler/ir/evaluate.h"
#include "compiler/passes/rewrite.h"
#include "isa/opcode.h"

enum { FRACTION_BITS = 52, EXPONENT_BITS = 11, EXPONENT_BIAS = 1023 };

static struct ir_inst *fused(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                             struct ir_inst *z)
{
    return ir_op3(b, IR_FFMA, x, y, z);
}

struct lowering {
    const struct compilation *compilation;
    const struct ir_inst *guarded; /* the frexp that guard_frexp last made */
};

/* Gives an infinity or a NaN the results that the IR promises. */
static struct ir_inst *guard_frexp(struct ir_builder *b, struct lowering *lowering, enum ir_op op,
                                   struct ir_inst *x)
{
    b->flags = IR_EXACT;
    struct ir_inst *part = ir_op1(b, op, x);
    struct ir_inst *is_finite = ir_op_float(b, IR_FLT, ir_op1(b, IR_FABS, x), INFINITY);

    lowering->guarded = part;
    return ir_select(b, is_finite, part, op == IR_FREXP_MANT ? x : ir_u32(b, 0));
}

/* Works on the mantissas, so that nothing overflows on the way. The refinement makes a NaN only if
 * a source is zero, infinite or NaN, and then the first estimate is the answer. */
static struct ir_inst *divide64(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    struct ir_inst *top = ir_op1(b, IR_FREXP_MANT, x), *bottom = ir_op1(b, IR_FREXP_MANT, y);
    struct ir_inst *minus_bottom = ir_op1(b, IR_FNEG, bottom);
    struct ir_inst *estimate = ir_op1(b, IR_FRCP, bottom), *inverse = estimate;
    for (uint32_t i = 0; i < 2; i++)
        inverse = fused(b, fused(b, minus_bottom, inverse, ir_float(b, 64, 1)), inverse, inverse);
    struct ir_inst *quotient = ir_op2(b, IR_FMUL, top, inverse);
    quotient = fused(b, fused(b, minus_bottom, quotient, top), inverse, quotient);

    struct ir_inst *exponent = ir_op1(b, IR_FREXP_EXP, x);
    exponent = ir_op2(b, IR_ISUB, exponent, ir_op1(b, IR_FREXP_EXP, y));
    struct ir_inst *scaled = ir_op2(b, IR_LDEXP, quotient, exponent);
    struct ir_inst *special = ir_op2(b, IR_FMUL, x, estimate);
    struct ir_inst *is_ordinary =
        ir_op2(b, IR_FLT, ir_float(b, 64, 0), ir_op1(b, IR_FABS, quotient));
    return ir_select(b, is_ordinary, scaled, special);
}

/* Goldschmidt's iteration from v_rsq_f64, then two corrections. Tiny inputs are scaled up first. */
static struct ir_inst *root64(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *is_tiny = ir_op_float(b, IR_FLT, x, 0x1p-767);
    struct ir_inst *scale = ir_select(b, is_tiny, ir_u32(b, 128), ir_u32(b, 0));
    struct ir_inst *square = ir_op2(b, IR_LDEXP, x, ir_op_int(b, IR_SHL, scale, 1));
    struct ir_inst *estimate = ir_op1(b, IR_FRSQ, square);
    struct ir_inst *root = ir_op2(b, IR_FMUL, square, estimate);
    struct ir_inst *half = ir_op_float(b, IR_FMUL, estimate, 0.5);
    struct ir_inst *error = fused(b, ir_op1(b, IR_FNEG, half), root, ir_float(b, 64, 0.5));
    root = fused(b, root, error, root);
    half = fused(b, half, error, half);
    for (uint32_t i = 0; i < 2; i++)
        root = fused(b, fused(b, ir_op1(b, IR_FNEG, root), root, square), half, root);
    root = ir_op2(b, IR_LDEXP, root, ir_op2(b, IR_ISUB, ir_u32(b, 0), scale));

    struct ir_inst *is_zero = ir_op_float(b, IR_FEQ, x, 0);
    return ir_select(b, ir_op2(b, IR_OR, is_zero, ir_op_float(b, IR_FEQ, x, INFINITY)), x, root);
}

static struct ir_inst *estimate_root64(struct ir_builder *b, struct ir_inst *x)
{
    return ir_op1(b, IR_FRCP, ir_op1(b, IR_FRSQ, x));
}

static struct ir_inst *sign_of(struct ir_builder *b, struct ir_inst *x)
{
    return ir_op_int(b, IR_AND, x, UINT64_C(1) << 63);
}

/* Clears the bits below the point. */
static struct ir_inst *truncate64(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *biased =
        ir_field(b, IR_UBFE, ir_op1(b, IR_HIGH32, x), FRACTION_BITS - 32, EXPONENT_BITS);
    struct ir_inst *exponent = ir_op_int(b, IR_ISUB, biased, EXPONENT_BIAS);
    struct ir_inst *fraction = ir_op2(b, IR_USHR, ir_int(b, 64, low_mask(FRACTION_BITS)),
                                      ir_op_int(b, IR_IMIN, exponent, FRACTION_BITS));
    struct ir_inst *whole = ir_op2(b, IR_AND, x, ir_op1(b, IR_NOT, fraction));
    struct ir_inst *zero = sign_of(b, x);
    return ir_select(b, ir_op_int(b, IR_ILT, exponent, 0), zero, whole);
}

static struct ir_inst *round64(struct ir_builder *b, enum ir_op op, struct ir_inst *x)
{
    if (op == IR_FROUND) { /* adding 2^52 leaves no room for a fraction */
        struct ir_inst *size = ir_op1(b, IR_FABS, x);
        struct ir_inst *whole =
            ir_op_float(b, IR_FSUB, ir_op_float(b, IR_FADD, size, 0x1p52), 0x1p52);
        whole = ir_op2(b, IR_OR, whole, sign_of(b, x));
        return ir_select(b, ir_op_float(b, IR_FLT, size, 0x1p52), whole, x);
    }
    struct ir_inst *whole = truncate64(b, x);
    if (op == IR_FTRUNC)
        return whole;
    struct ir_inst *next = ir_op_float(b, IR_FADD, whole, op == IR_FCEIL ? 1 : -1);
    struct ir_inst *is_short =
        op == IR_FCEIL ? ir_op2(b, IR_FLT, whole, x) : ir_op2(b, IR_FLT, x, whole);
    return ir_select(b, is_short, next, whole);
}

static struct ir_inst *fraction64(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *rest = ir_op2(b, IR_FSUB, x, ir_op1(b, IR_FFLOOR, x));
    return ir_select(b, ir_op_float(b, IR_FGE, rest, 1), ir_float(b, 64, 1 - 0x1p-53), rest);
}

/* The half that a float was widened from, or NULL. */
static struct ir_inst *half_of(struct ir_builder *b, const struct ir_inst *wide)
{
    if (!ir_is_const(wide))
        return wide->op == IR_FROM_HALF ? ir_src(wide, 0) : NULL;
    const double value = ir_float_value(32, wide->bits);
    const uint64_t bits = ir_float_bits(16, value);
    return ir_float_value(16, bits) == value ? ir_u32(b, (uint32_t)bits) : NULL;
}

/* It rounds once, where the float and its conversion rounded twice. */
static struct ir_inst *fuse_halves(struct ir_builder *b, const struct ir_inst *wide,
                                   const struct target *target)
{
    const struct ir_float_mode *mode = &b->shader->float_mode;
    struct ir_inst *halves[3];
    if (!ir_is_fast(wide, IR_FFMA) || !opcode_exists(OP_v_fma_legacy_f16, target) ||
        mode->flush_denormals16_64 || mode->round_to_zero16_64)
        return NULL;
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        halves[i] = half_of(b, ir_src(wide, i));
        if (!halves[i])
            return NULL;
    }
    return ir_op(b, IR_HALF_FMA, halves);
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    struct lowering *lowering = context;
    const struct compilation *compilation = lowering->compilation;
    if (inst->op == IR_FDIV && inst->bit_size == 32)
        return ir_op2(b, IR_FMUL, ir_src(inst, 0), ir_op1(b, IR_FRCP, ir_src(inst, 1)));
    if ((inst->op == IR_FREXP_MANT || inst->op == IR_FREXP_EXP) && inst != lowering->guarded &&
        target_has(&compilation->options->target, QUIRK_FREXP_OF_INFINITY))
        return guard_frexp(b, lowering, inst->op, ir_src(inst, 0));
    if (inst->op == IR_TO_HALF)
        return fuse_halves(b, ir_src(inst, 0), &compilation->options->target);
    if (inst->bit_size != 64)
        return NULL;
    b->flags = IR_EXACT;
    switch (inst->op) {
    case IR_FDIV:
        return divide64(b, ir_src(inst, 0), ir_src(inst, 1));
    case IR_FSQRT:
        return bug_injected(compilation, BUG_BARE_SQRT_F64) ? estimate_root64(b, ir_src(inst, 0))
                                                            : root64(b, ir_src(inst, 0));
    case IR_FFRACT:
        return fraction64(b, ir_src(inst, 0));
    case IR_FFLOOR:
    case IR_FCEIL:
    case IR_FTRUNC:
    case IR_FROUND:
        return !opcode_exists(OP_v_floor_f64, &compilation->options->target)
                   ? round64(b, inst->op, ir_src(inst, 0))
                   : NULL;
    default:
        return NULL;
    }
}

bool pass_lower_float(struct compilation *compilation)
{
    return ir_rewrite(compilation->shader, lower, &(struct lowering){compilation});
}
