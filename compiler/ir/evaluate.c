/* What the IR's ALU operations mean. Floats are computed as doubles and rounded once more, which
 * gives the correctly rounded sum, product, quotient or root at 16 and 32 bits. */
#include "compiler/ir/evaluate.h"

#include <float.h>
#include <math.h>

#include "util/half.h"
#include "util/transcendental.h"

uint64_t ir_float_bits(uint32_t bit_size, double value)
{
    return bit_size == 16   ? half_from_double(value, ROUND_NEAREST_EVEN)
           : bit_size == 32 ? f32_bits((float)value)
                            : f64_bits(value);
}

double ir_float_value(uint32_t bit_size, uint64_t bits)
{
    return bit_size == 16   ? half_to_float((uint16_t)bits)
           : bit_size == 32 ? f32_from_bits((uint32_t)bits)
                            : f64_from_bits(bits);
}

static uint64_t sign_bit(uint32_t bit_size)
{
    return UINT64_C(1) << (bit_size - 1);
}

static uint64_t flush(const struct ir_float_mode *mode, uint32_t bit_size, uint64_t bits)
{
    uint32_t fraction_bits = bit_size == 16 ? 10 : bit_size == 32 ? 23 : 52;
    bool flushes = bit_size == 32 ? !mode->keep_denormals32 : mode->flush_denormals16_64;
    bool is_denormal = (bits & ~sign_bit(bit_size)) >> fraction_bits == 0;
    return flushes && is_denormal ? bits & sign_bit(bit_size) : bits;
}

static double read_float(const struct ir_float_mode *mode, uint32_t bit_size, uint64_t bits)
{
    return ir_float_value(bit_size, flush(mode, bit_size, bits));
}

static bool rounds_to_zero(const struct ir_float_mode *mode, uint32_t bit_size)
{
    return bit_size == 32 ? mode->round_to_zero32 : mode->round_to_zero16_64;
}

/* The true result is value + residual. */
static uint64_t write_float(const struct ir_float_mode *mode, uint32_t bit_size, double value,
                            double residual)
{
    uint64_t bits = ir_float_bits(bit_size, value);
    if (rounds_to_zero(mode, bit_size)) {
        double rounded = ir_float_value(bit_size, bits);
        bool was_smaller = value > 0 ? residual < 0 : value < 0 && residual > 0;
        if (fabs(rounded) > fabs(value) || (rounded == value && was_smaller))
            bits--;
    }
    return flush(mode, bit_size, bits);
}

static double sum_residual(double x, double y)
{
    double sum = x + y, share = sum - x;
    return (x - (sum - share)) + (y - share);
}

/* A NaN loses, and -0 is less than +0. */
static double extremum(double x, double y, bool wants_greater)
{
    if (isnan(x) || isnan(y))
        return isnan(x) ? y : x;
    bool is_less = x < y || (x == y && signbit(x));
    return is_less == wants_greater ? y : x;
}

static double fraction(double x, uint32_t bit_size)
{
    double below_one = ir_float_value(bit_size, ir_float_bits(bit_size, 1) - 1);
    double rest = x - floor(x);
    return rest > below_one ? below_one : rest;
}

static double cube(enum ir_op op, double x, double y, double z)
{
    uint32_t axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x);
    double major = axis == 2 ? z : axis == 1 ? y : x;
    bool backward = major < 0;
    if (op == IR_CUBE_ID)
        return 2 * axis + backward;
    if (op == IR_CUBE_MA)
        return 2 * major;
    if (op == IR_CUBE_TC)
        return axis != 1 ? -y : backward ? -z : z;
    return axis == 0 ? (backward ? z : -z) : axis == 2 && backward ? -x : x;
}

static double rough_function(enum ir_op op, uint32_t bit_size, double x)
{
    switch (op) {
    case IR_FRCP:
        return bit_size == 64 ? estimate_f64(1 / x) : approximate_rcp((float)x);
    case IR_FRSQ:
        return bit_size == 64 ? estimate_f64(1 / sqrt(x)) : approximate_rsq((float)x);
    case IR_FSQRT:
        return bit_size == 64 ? sqrt(x) : approximate_sqrt((float)x);
    case IR_FEXP2:
        return approximate_exp2((float)x);
    case IR_FLOG2:
        return approximate_log2((float)x);
    case IR_FSIN:
        return approximate_sin((float)x);
    default:
        return approximate_cos((float)x);
    }
}

/* As the GPU that runs the shader would. A 64-bit root is refined, so it is exact. */
static double lean(const struct ir_operation *operation, double x, double nearest)
{
    static const enum estimated functions[] = {
        [IR_FRCP] = ESTIMATED_RCP,   [IR_FRSQ] = ESTIMATED_RSQ,   [IR_FSQRT] = ESTIMATED_SQRT,
        [IR_FEXP2] = ESTIMATED_EXP2, [IR_FLOG2] = ESTIMATED_LOG2, [IR_FSIN] = ESTIMATED_SIN,
        [IR_FCOS] = ESTIMATED_COS};
    const enum estimated function =
        operation->op < COUNT_OF(functions) ? functions[operation->op] : 0;

    if (function && operation->bit_size == 32)
        return lean_f32(function, (float)x, (float)nearest, operation->mode.approximation);
    if (function && operation->bit_size == 64)
        return lean_f64(function, x, nearest, operation->mode.approximation);
    return nearest;
}

static double float_function(enum ir_op op, uint32_t bit_size, const double *x, int32_t exponent)
{
    switch (op) {
    case IR_FADD:
        return x[0] + x[1];
    case IR_FSUB:
        return x[0] - x[1];
    case IR_FMUL:
        return x[0] * x[1];
    case IR_FFMA: /* f16 goes through f32, as it does on the chip */
        return bit_size == 64 ? fma(x[0], x[1], x[2]) : fmaf((float)x[0], (float)x[1], (float)x[2]);
    case IR_FDIV:
        return x[0] / x[1];
    case IR_FMIN:
    case IR_FMAX:
        return extremum(x[0], x[1], op == IR_FMAX);
    case IR_FSAT:
        return x[0] > 1 ? 1 : x[0] > 0 ? x[0] : 0;
    case IR_FFLOOR:
        return floor(x[0]);
    case IR_FCEIL:
        return ceil(x[0]);
    case IR_FTRUNC:
        return trunc(x[0]);
    case IR_FROUND:
        return nearbyint(x[0]);
    case IR_FFRACT:
        return fraction(x[0], bit_size);
    case IR_LDEXP:
        return ldexp(x[0], exponent);
    case IR_FREXP_MANT:
        return frexp(x[0], &(int){0});
    case IR_CUBE_ID:
    case IR_CUBE_SC:
    case IR_CUBE_TC:
    case IR_CUBE_MA:
        return cube(op, x[0], x[1], x[2]);
    case IR_F2F:
        return bit_size == 16 ? (float)x[0] : x[0];
    default:
        return rough_function(op, bit_size, x[0]);
    }
}

static uint64_t saturate(double x, uint32_t bit_size, bool is_signed)
{
    double limit = ldexp(1, (int)bit_size - is_signed);
    if (x >= limit)
        return low_mask(bit_size - is_signed);
    if (is_signed && x <= -limit)
        return sign_bit(bit_size);
    return isnan(x) ? 0 : x >= 0 ? (uint64_t)x : is_signed ? (uint64_t)(int64_t)x : 0;
}

static uint64_t float_to_other(const struct ir_operation *operation, const double *x)
{
    int exponent = 0;
    switch (operation->op) {
    case IR_FEQ:
        return x[0] == x[1];
    case IR_FLT:
        return x[0] < x[1];
    case IR_FGE:
        return x[0] >= x[1];
    case IR_FNEQ:
        return x[0] != x[1];
    case IR_FNLT:
        return !(x[0] < x[1]);
    case IR_FNGE:
        return !(x[0] >= x[1]);
    case IR_FREXP_EXP:
        if (isfinite(x[0]))
            frexp(x[0], &exponent);
        return (uint64_t)exponent;
    case IR_TO_HALF:
        return write_float(&operation->mode, 16, x[0], 0);
    default: /* narrow integers are the low bits of 32 */
        return saturate(x[0], MAX(operation->bit_size, 32), operation->op == IR_F2I);
    }
}

/* What a double cannot hold of the true result. */
static double residual_of(enum ir_op op, const double *x, double value)
{
    if (op == IR_FADD || op == IR_FSUB)
        return sum_residual(x[0], op == IR_FADD ? x[1] : -x[1]);
    if (op == IR_FMUL || op == IR_FFMA)
        return fma(x[0], x[1], (op == IR_FFMA ? x[2] : 0) - value);
    return 0;
}

static void read_floats(const struct ir_operation *operation, const uint64_t srcs[3], double *x)
{
    for (uint32_t i = 0; i < 3; i++)
        x[i] = read_float(&operation->mode, operation->src_size, srcs[i]);
}

static uint64_t evaluate_float(const struct ir_operation *operation, const uint64_t srcs[3])
{
    enum ir_op op = operation->op;
    if (op == IR_FNEG)
        return srcs[0] ^ sign_bit(operation->bit_size);
    if (op == IR_FABS)
        return srcs[0] & ~sign_bit(operation->bit_size);
    double x[3];
    read_floats(operation, srcs, x);
    if (!(ir_ops[op].properties & IR_MAKES_FLOAT))
        return float_to_other(operation, x);

    double value = float_function(op, operation->bit_size, x, (int32_t)srcs[1]);
    value = lean(operation, x[0], value);
    double residual =
        rounds_to_zero(&operation->mode, operation->bit_size) ? residual_of(op, x, value) : 0;
    return write_float(&operation->mode, operation->bit_size, value, residual);
}

static uint64_t other_to_float(const struct ir_operation *operation, uint64_t x)
{
    const struct ir_float_mode *mode = &operation->mode;
    if (operation->op == IR_FROM_HALF)
        return write_float(mode, 32, read_float(mode, 16, x & UINT16_MAX), 0);
    int64_t signed_x = sign_extend(x, operation->src_size);
    bool negative = operation->op == IR_I2F && signed_x < 0;
    uint64_t size = negative ? -(uint64_t)signed_x : x;
    /* Bits that a double cannot hold are kept as one, so that they still break a tie. */
    const uint64_t excess = low_mask(64 - DBL_MANT_DIG);
    if (operation->bit_size < 64 && size >> DBL_MANT_DIG && size & excess)
        size = (size & ~excess) | (excess + 1);
    return write_float(mode, operation->bit_size, negative ? -(double)size : (double)size, 0);
}

static uint64_t multiply_high(uint64_t x, uint64_t y, uint32_t bit_size, bool is_signed)
{
    __extension__ typedef unsigned __int128 wide;
    wide left = is_signed ? (wide)sign_extend(x, bit_size) : x;
    wide right = is_signed ? (wide)sign_extend(y, bit_size) : y;
    return (uint64_t)(left * right >> bit_size);
}

/* Division by zero is undefined in SPIR-V; here it gives what long division would. */
static uint64_t divide(enum ir_op op, uint32_t bit_size, uint64_t x, uint64_t y)
{
    bool is_signed = op == IR_IDIV || op == IR_IREM;
    bool x_negative = is_signed && x & sign_bit(bit_size);
    bool y_negative = is_signed && y & sign_bit(bit_size);
    x = (x_negative ? -x : x) & low_mask(bit_size);
    y = (y_negative ? -y : y) & low_mask(bit_size);
    if (op == IR_UREM || op == IR_IREM) {
        uint64_t rest = y ? x % y : x;
        return x_negative ? -rest : rest;
    }
    uint64_t quotient = y ? x / y : UINT64_MAX;
    return x_negative != y_negative ? -quotient : quotient;
}

static uint64_t evaluate_bits(enum ir_op op, uint32_t size, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t reversed = 0;
    switch (op) {
    case IR_AND:
        return x & y;
    case IR_OR:
        return x | y;
    case IR_XOR:
        return x ^ y;
    case IR_NOT:
        return ~x;
    case IR_SHL:
        return x << y % size;
    case IR_USHR:
        return x >> y % size;
    case IR_ISHR:
        return (uint64_t)(sign_extend(x, size) >> y % size);
    case IR_UBFE:
        return x >> y % 32 & low_mask(z % 32);
    case IR_IBFE:
        return z % 32 ? (uint64_t)sign_extend((uint64_t)(sign_extend(x, 32) >> y % 32), z % 32) : 0;
    case IR_BFI:
        return (x & y) | (~x & z);
    case IR_BIT_REVERSE:
        foreach_bit (bit, x)
            reversed |= sign_bit(size) >> bit;
        return reversed;
    case IR_BIT_COUNT:
        return count_bits(x);
    case IR_FIND_LSB:
        return x ? lowest_bit(x) : UINT64_MAX;
    case IR_LEADING_ZEROS:
        return x ? size - 1 - highest_bit(x) : UINT64_MAX;
    case IR_SELECT:
        return x ? y : z;
    case IR_I2I:
        return (uint64_t)sign_extend(x, size);
    case IR_PACK64:
        return x | y << 32;
    case IR_HIGH32:
        return x >> 32;
    default: /* u2u and low32 */
        return x;
    }
}

static uint64_t evaluate_integer(enum ir_op op, uint32_t size, uint64_t x, uint64_t y, uint64_t z)
{
    bool is_less = sign_extend(x, size) < sign_extend(y, size);
    switch (op) {
    case IR_IADD:
        return x + y;
    case IR_ISUB:
        return x - y;
    case IR_IMUL:
        return x * y;
    case IR_UMUL24:
        return (x & low_mask(24)) * (y & low_mask(24));
    case IR_UMUL_HIGH:
    case IR_IMUL_HIGH:
        return multiply_high(x, y, size, op == IR_IMUL_HIGH);
    case IR_UDIV:
    case IR_UREM:
    case IR_IDIV:
    case IR_IREM:
        return divide(op, size, x, y);
    case IR_IABS:
        return x & sign_bit(size) ? -x : x;
    case IR_IMIN:
        return is_less ? x : y;
    case IR_IMAX:
        return is_less ? y : x;
    case IR_UMIN:
        return MIN(x, y);
    case IR_UMAX:
        return MAX(x, y);
    case IR_IEQ:
        return x == y;
    case IR_INE:
        return x != y;
    case IR_ILT:
        return is_less;
    case IR_IGE:
        return !is_less;
    case IR_ULT:
        return x < y;
    case IR_UGE:
        return x >= y;
    default:
        return evaluate_bits(op, size, x, y, z);
    }
}

uint64_t ir_evaluate(const struct ir_operation *operation, const uint64_t srcs[3])
{
    uint32_t properties = ir_ops[operation->op].properties;
    if (operation->op == IR_HALF_FMA)
        return evaluate_float(
            &(struct ir_operation){IR_FFMA, 16, 16, operation->mode},
            (uint64_t[]){(uint16_t)srcs[0], (uint16_t)srcs[1], (uint16_t)srcs[2]});
    uint64_t result =
        properties & IR_READS_FLOAT ? evaluate_float(operation, srcs)
        : properties & IR_MAKES_FLOAT
            ? other_to_float(operation, srcs[0])
            : evaluate_integer(operation->op, operation->src_size, srcs[0], srcs[1], srcs[2]);
    return result & low_mask(operation->bit_size);
}

bool ir_is_rounded(const struct ir_operation *operation, const uint64_t srcs[3])
{
    enum ir_op op = operation->op;
    if (op != IR_FADD && op != IR_FSUB && op != IR_FMUL && op != IR_FFMA && op != IR_F2F)
        return false;
    double x[3];
    read_floats(operation, srcs, x);
    double value = float_function(op, operation->bit_size, x, 0);
    return ir_float_value(operation->bit_size, ir_float_bits(operation->bit_size, value)) !=
               value ||
           residual_of(op, x, value) != 0;
}

uint64_t ir_identity(enum ir_op op, uint32_t bit_size)
{
    switch (op) {
    case IR_IMUL:
        return 1;
    case IR_IMIN:
        return low_mask(bit_size - 1);
    case IR_IMAX:
        return sign_bit(bit_size);
    case IR_UMIN:
    case IR_AND:
        return low_mask(bit_size);
    case IR_FMUL:
        return ir_float_bits(bit_size, 1);
    case IR_FMIN:
        return ir_float_bits(bit_size, INFINITY);
    case IR_FMAX:
        return ir_float_bits(bit_size, -INFINITY);
    default:
        return 0;
    }
}
