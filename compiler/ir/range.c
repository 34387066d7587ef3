/* What a short search up a value's sources shows about its bits. */
#include "compiler/ir/range.h"

#include <math.h>

#include "compiler/ir/evaluate.h"

enum { MAX_DEPTH = 6 };

static uint64_t system_bound(const struct ir_shader *shader, enum ir_system_value value)
{
    if (value <= IR_SYSTEM_LOCAL_ID_Z)
        return (uint32_t)(shader->kernel->group_size[value - IR_SYSTEM_LOCAL_ID_X] - 1);
    return UINT32_MAX;
}

static bool is_pixel_coordinate(const struct ir_inst *value)
{
    value = value->op == IR_FFLOOR ? ir_src(value, 0) : value;
    return value->op == IR_SYSTEM &&
           (value->system == IR_SYSTEM_POSITION_X || value->system == IR_SYSTEM_POSITION_Y);
}

static uint64_t bound(const struct ir_shader *shader, const struct ir_inst *value, uint32_t depth);

static uint64_t binary_bound(const struct ir_shader *shader, const struct ir_inst *value,
                             uint32_t depth)
{
    const struct ir_inst *second = ir_src(value, 1);
    uint64_t x = bound(shader, ir_src(value, 0), depth), y = bound(shader, second, depth);
    uint32_t least_shift = ir_is_const(second) ? y % 32 : 0;
    switch (value->op) {
    case IR_IADD:
        return x + y;
    case IR_IMUL:
    case IR_UMUL24:
        return x * y;
    case IR_UMUL_HIGH:
        return x * y >> 32;
    case IR_AND:
    case IR_UMIN:
        return MIN(x, y);
    case IR_OR:
    case IR_XOR:
        return low_mask(highest_bit(x | y | 1) + 1);
    case IR_UMAX:
        return MAX(x, y);
    case IR_IMIN:
        return MAX(x, y) <= INT32_MAX ? MIN(x, y) : UINT32_MAX;
    case IR_IMAX:
        return MAX(x, y) <= INT32_MAX ? MAX(x, y) : MIN(x, y) <= INT32_MAX ? INT32_MAX : UINT32_MAX;
    case IR_SHL:
        return x << MIN(y, 31);
    case IR_USHR:
        return x >> least_shift;
    case IR_ISHR:
        return x <= INT32_MAX ? x >> least_shift : UINT32_MAX;
    case IR_UDIV:
        return ir_is_const(second) && y ? x / y : UINT32_MAX;
    case IR_UREM:
        return ir_is_const(second) && y ? y - 1 : x;
    default:
        return UINT32_MAX;
    }
}

static uint64_t unlimited_bound(const struct ir_shader *shader, const struct ir_inst *value,
                                uint32_t depth)
{
    switch (value->op) {
    case IR_SYSTEM:
        return system_bound(shader, value->system);
    case IR_COUNT_BELOW:
        return WAVE_LANES - 1;
    case IR_BIT_COUNT:
        return ir_src(value, 0)->bit_size;
    case IR_TO_HALF:
    case IR_HALF_FMA:
        return UINT16_MAX;
    case IR_F2I:
    case IR_F2U:
        return is_pixel_coordinate(ir_src(value, 0)) ? INT16_MAX : UINT32_MAX;
    case IR_LOAD:
        return low_mask(8 * MIN(value->memory.bytes, 4));
    case IR_UBFE:
        return ir_is_const(ir_src(value, 2)) ? low_mask(ir_src(value, 2)->bits % 32) : INT32_MAX;
    case IR_READ_FIRST:
        return bound(shader, ir_src(value, 0), depth);
    case IR_SELECT: {
        uint64_t x = bound(shader, ir_src(value, 1), depth);
        uint64_t y = x < UINT32_MAX ? bound(shader, ir_src(value, 2), depth) : x;
        return MAX(x, y);
    }
    default:
        return ir_has(value, IR_IS_ALU) && !ir_has(value, IR_READS_FLOAT) && value->src_count == 2
                   ? binary_bound(shader, value, depth)
                   : UINT32_MAX;
    }
}

static uint64_t bound(const struct ir_shader *shader, const struct ir_inst *value, uint32_t depth)
{
    if (value->bit_size != 32)
        return UINT32_MAX;
    if (ir_is_const(value))
        return value->bits;
    uint64_t found = depth ? unlimited_bound(shader, value, depth - 1) : UINT32_MAX;
    return MIN(found, UINT32_MAX);
}

uint32_t ir_upper_bound(const struct ir_shader *shader, const struct ir_inst *value)
{
    return (uint32_t)bound(shader, value, MAX_DEPTH);
}

static uint32_t zeros(const struct ir_inst *value, uint32_t depth)
{
    if (ir_is_const(value))
        return value->bits ? lowest_bit(value->bits) : value->bit_size;
    if (!depth || !ir_has(value, IR_IS_ALU) || value->src_count != 2)
        return 0;
    const struct ir_inst *second = ir_src(value, 1);
    uint32_t x = zeros(ir_src(value, 0), depth - 1), y = zeros(second, depth - 1);
    switch (value->op) {
    case IR_IADD:
    case IR_ISUB:
    case IR_OR:
        return MIN(x, y);
    case IR_AND:
        return MAX(x, y);
    case IR_IMUL:
    case IR_UMUL24:
        return MIN(x + y, value->bit_size);
    case IR_SHL:
        return MIN(x + (ir_is_const(second) ? second->bits % value->bit_size : 0), value->bit_size);
    default:
        return 0;
    }
}

uint32_t ir_trailing_zeros(const struct ir_inst *value)
{
    return zeros(value, MAX_DEPTH);
}

bool ir_sum_fits(const struct ir_shader *shader, const struct ir_inst *value, uint64_t constant)
{
    return constant >> ir_trailing_zeros(value) == 0 ||
           ir_upper_bound(shader, value) + constant <= UINT32_MAX;
}

static bool has_no_sign(const struct ir_inst *value, uint32_t depth)
{
    switch (depth ? value->op : IR_UNDEF) {
    case IR_CONST:
        return !get_bit(value->bits, value->bit_size - 1) &&
               !isnan(ir_float_value(value->bit_size, value->bits));
    case IR_FABS:
    case IR_FSAT:
    case IR_FEXP2:
    case IR_U2F:
        return true;
    case IR_FSQRT:
    case IR_FRSQ:
    case IR_FRCP:
        return has_no_sign(ir_src(value, 0), depth - 1);
    case IR_FMUL:
    case IR_FADD:
    case IR_FMIN:
    case IR_FMAX:
        return (value->op == IR_FMUL && ir_src(value, 0) == ir_src(value, 1)) ||
               (has_no_sign(ir_src(value, 0), depth - 1) &&
                has_no_sign(ir_src(value, 1), depth - 1));
    default:
        return false;
    }
}

bool ir_has_no_sign(const struct ir_inst *value)
{
    return has_no_sign(value, MAX_DEPTH);
}

static double float_bound(const struct ir_inst *value, uint32_t depth)
{
    if (ir_is_const(value))
        return fabs(ir_float_value(value->bit_size, value->bits));
    switch (depth ? value->op : IR_UNDEF) {
    case IR_FFRACT:
    case IR_FSAT:
    case IR_FSIN:
    case IR_FCOS:
        return 1;
    case IR_FNEG:
    case IR_FABS:
        return float_bound(ir_src(value, 0), depth - 1);
    case IR_FSQRT:
        return sqrt(float_bound(ir_src(value, 0), depth - 1));
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL: {
        const double x = float_bound(ir_src(value, 0), depth - 1);
        const double y = isfinite(x) ? float_bound(ir_src(value, 1), depth - 1) : x;
        return value->op == IR_FMUL && isfinite(y) ? x * y : x + y;
    }
    default:
        return INFINITY;
    }
}

double ir_float_bound(const struct ir_inst *value)
{
    return float_bound(value, MAX_DEPTH + 2);
}

bool ir_is_moderate(double x, uint32_t bit_size)
{
    double limit = bit_size == 16 ? 0x1p10 : 0x1p60;
    return fabs(x) < limit && fabs(x) > 1 / limit;
}

bool ir_may_round_by_adding(const struct ir_inst *value)
{
    return ir_is_const(value) && !(fabs(ir_float_value(value->bit_size, value->bits)) < 0x1p8);
}

static bool feeds_wrapping(const struct ir_inst *value, uint32_t depth, uint32_t *budget)
{
    for (const struct ir_use *use = value->uses; use && *budget; use = use->next) {
        const enum ir_op op = use->user->op;
        const bool passes_on = op == IR_FMUL || op == IR_FADD || op == IR_FSUB || op == IR_FNEG;
        --*budget;
        if (op == IR_FFRACT || op == IR_FFLOOR || op == IR_FSIN || op == IR_FCOS ||
            (passes_on && depth && feeds_wrapping(use->user, depth - 1, budget)))
            return true;
    }
    return false;
}

bool ir_may_feed_hash(const struct ir_inst *value)
{
    enum { DEPTH = 3, BUDGET = 32 };
    return feeds_wrapping(value, DEPTH, &(uint32_t){BUDGET});
}
