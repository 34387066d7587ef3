/* GLSL.std.450's exponential, circular and hyperbolic functions, in terms of those that GCN has.
 * They exist for 16 and 32 bits, and are always computed in 32. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/reader.h"

static struct ir_inst *number(struct ir_builder *b, double value)
{
    return ir_float(b, 32, value);
}

/* The coefficients start with that of the highest power. */
static struct ir_inst *polynomial(struct ir_builder *b, struct ir_inst *x,
                                  const double *coefficients, uint32_t count)
{
    struct ir_inst *sum = number(b, coefficients[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = ir_mad(b, sum, x, number(b, coefficients[i]));
    return sum;
}

static struct ir_inst *with_sign_of(struct ir_builder *b, struct ir_inst *magnitude,
                                    struct ir_inst *sign)
{
    return ir_op3(b, IR_BFI, ir_u32(b, INT32_MAX), magnitude, sign);
}

static struct ir_inst *natural_exp(struct ir_builder *b, struct ir_inst *x)
{
    return ir_op1(b, IR_FEXP2, ir_op_float(b, IR_FMUL, x, M_LOG2E));
}

static struct ir_inst *natural_log(struct ir_builder *b, struct ir_inst *x)
{
    return ir_op_float(b, IR_FMUL, ir_op1(b, IR_FLOG2, x), M_LN2);
}

/* Small whole powers are products. Shaders count on that for negative bases. */
static struct ir_inst *power(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    if (y == number(b, 0.5))
        return ir_op1(b, IR_FSQRT, x);
    if (y == number(b, 1))
        return x;
    if (y != number(b, 2) && y != number(b, 3) && y != number(b, 4))
        return ir_op1(b, IR_FEXP2, ir_op2(b, IR_FMUL, ir_op1(b, IR_FLOG2, x), y));
    struct ir_inst *square = ir_op2(b, IR_FMUL, x, x);
    return y == number(b, 2) ? square : ir_op2(b, IR_FMUL, square, y == number(b, 3) ? x : square);
}

static struct ir_inst *circular(struct reader *r, enum ir_op op, struct ir_inst *radians)
{
    struct ir_inst *turns = ir_op_float(r->b, IR_FMUL, radians, 0.5 / M_PI);
    if (target_has(&r->compilation->options->target, QUIRK_TRIG_REDUCED_RANGE))
        turns = ir_op1(r->b, IR_FFRACT, turns);
    return ir_op1(r->b, op, turns);
}

/* Of |x|, within 2e-8 (Abramowitz and Stegun, 4.4.46). */
static struct ir_inst *acute_arccos(struct ir_builder *b, struct ir_inst *x)
{
    static const double terms[] = {-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810,
                                   -0.0501743046, 0.0889789874, -0.2145988016, 1.5707963050};
    struct ir_inst *size = ir_op1(b, IR_FABS, x);
    struct ir_inst *root = ir_op1(b, IR_FSQRT, ir_op2(b, IR_FSUB, number(b, 1), size));
    return ir_op2(b, IR_FMUL, root, polynomial(b, size, terms, COUNT_OF(terms)));
}

static struct ir_inst *arccos(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *angle = acute_arccos(b, x);
    struct ir_inst *obtuse = ir_op2(b, IR_FSUB, number(b, M_PI), angle);
    return ir_select(b, ir_op_float(b, IR_FLT, x, 0), obtuse, angle);
}

/* Near zero the difference would cancel, and x itself is closer. */
static struct ir_inst *arcsin(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *angle = ir_op2(b, IR_FSUB, number(b, M_PI_2), acute_arccos(b, x));
    angle = with_sign_of(b, angle, x);
    return ir_select(b, ir_op_float(b, IR_FLT, ir_op1(b, IR_FABS, x), 0.01), x, angle);
}

/* The angle of (|x|, |y|), within 2e-6 (Hastings, Approximations for Digital Computers). */
static struct ir_inst *acute_arctan(struct ir_builder *b, struct ir_inst *y, struct ir_inst *x)
{
    static const double terms[] = {-0.01172120, 0.05265332,  -0.11643287,
                                   0.19354346,  -0.33262347, 0.99997726};
    struct ir_inst *rise = ir_op1(b, IR_FABS, y), *run = ir_op1(b, IR_FABS, x);
    struct ir_inst *small = ir_op2(b, IR_FMIN, rise, run), *large = ir_op2(b, IR_FMAX, rise, run);
    struct ir_inst *ratio = ir_op1(b, IR_FSAT, ir_op2(b, IR_FDIV, small, large));
    struct ir_inst *series =
        polynomial(b, ir_op2(b, IR_FMUL, ratio, ratio), terms, COUNT_OF(terms));
    struct ir_inst *angle = ir_op2(b, IR_FMUL, series, ratio);
    struct ir_inst *steep = ir_op2(b, IR_FSUB, number(b, M_PI_2), angle);
    return ir_select(b, ir_op2(b, IR_FLT, run, rise), steep, angle);
}

static struct ir_inst *arctan2(struct ir_builder *b, struct ir_inst *y, struct ir_inst *x)
{
    struct ir_inst *angle = acute_arctan(b, y, x);
    struct ir_inst *obtuse = ir_op2(b, IR_FSUB, number(b, M_PI), angle);
    return with_sign_of(b, ir_select(b, ir_op_float(b, IR_FLT, x, 0), obtuse, angle), y);
}

/* (e^x op e^-x) / 2 */
static struct ir_inst *hyperbolic(struct ir_builder *b, enum ir_op op, struct ir_inst *x)
{
    struct ir_inst *exponent = ir_op_float(b, IR_FMUL, x, M_LOG2E);
    struct ir_inst *rising = ir_op1(b, IR_FEXP2, exponent);
    struct ir_inst *falling = ir_op1(b, IR_FEXP2, ir_op1(b, IR_FNEG, exponent));
    return ir_op_float(b, IR_FMUL, ir_op2(b, op, rising, falling), 0.5);
}

/* Beyond 10 the result is 1 anyway, and the exponential would soon overflow. */
static struct ir_inst *hyperbolic_tangent(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *limited = ir_op_float(b, IR_FMIN, x, 10);
    struct ir_inst *grown = ir_op1(b, IR_FEXP2, ir_op_float(b, IR_FMUL, limited, 2 * M_LOG2E));
    struct ir_inst *below = ir_op_float(b, IR_FADD, grown, -1);
    return ir_op2(b, IR_FDIV, below, ir_op_float(b, IR_FADD, grown, 1));
}

/* log(x + sqrt(x * x + offset)) */
static struct ir_inst *area(struct ir_builder *b, struct ir_inst *x, double offset)
{
    struct ir_inst *root = ir_op1(b, IR_FSQRT, ir_mad(b, x, x, number(b, offset)));
    return natural_log(b, ir_op2(b, IR_FADD, x, root));
}

static struct ir_inst *area_tangent(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *above = ir_op_float(b, IR_FADD, x, 1);
    struct ir_inst *ratio = ir_op2(b, IR_FDIV, above, ir_op2(b, IR_FSUB, number(b, 1), x));
    return ir_op_float(b, IR_FMUL, ir_op1(b, IR_FLOG2, ratio), M_LN2 / 2);
}

static struct ir_inst *tangent(struct reader *r, struct ir_inst *x)
{
    struct ir_inst *sine = circular(r, IR_FSIN, x);
    return ir_op2(r->b, IR_FDIV, sine, circular(r, IR_FCOS, x));
}

static struct ir_inst *build(struct reader *r, enum GLSLstd450 function, struct ir_inst *x,
                             struct ir_inst *y)
{
    struct ir_builder *b = r->b;
    switch (function) {
    case GLSLstd450Sin:
        return circular(r, IR_FSIN, x);
    case GLSLstd450Cos:
        return circular(r, IR_FCOS, x);
    case GLSLstd450Tan:
        return tangent(r, x);
    case GLSLstd450Asin:
        return arcsin(b, x);
    case GLSLstd450Acos:
        return arccos(b, x);
    case GLSLstd450Atan:
        return with_sign_of(b, acute_arctan(b, x, number(b, 1)), x);
    case GLSLstd450Sinh:
        return hyperbolic(b, IR_FSUB, x);
    case GLSLstd450Cosh:
        return hyperbolic(b, IR_FADD, x);
    case GLSLstd450Tanh:
        return hyperbolic_tangent(b, x);
    case GLSLstd450Asinh:
        return with_sign_of(b, area(b, ir_op1(b, IR_FABS, x), 1), x);
    case GLSLstd450Acosh:
        return area(b, x, -1);
    case GLSLstd450Atanh:
        return area_tangent(b, x);
    case GLSLstd450Atan2:
        return arctan2(b, x, y);
    case GLSLstd450Pow:
        return power(b, x, y);
    case GLSLstd450Exp:
        return natural_exp(b, x);
    case GLSLstd450Log:
        return natural_log(b, x);
    default:
        return ir_op1(b, function == GLSLstd450Exp2 ? IR_FEXP2 : IR_FLOG2, x);
    }
}

struct ir_inst *spirv_transcendental(struct reader *r, uint32_t function, struct ir_inst *x,
                                     struct ir_inst *y)
{
    if (function < GLSLstd450Sin || function > GLSLstd450Log2)
        return NULL;
    struct ir_inst *wide = ir_convert(r->b, IR_F2F, 32, x);
    struct ir_inst *result = build(r, function, wide, y ? ir_convert(r->b, IR_F2F, 32, y) : NULL);
    return ir_convert(r->b, IR_F2F, x->bit_size, result);
}
