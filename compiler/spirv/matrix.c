/* Linear algebra on matrices whose scalars are listed column by column. */
#include "compiler/spirv/reader.h"

enum { MAX_SIDE = 4 };

struct ir_inst *spirv_dot(struct ir_builder *b, struct ir_inst *const *x, struct ir_inst *const *y,
                          uint32_t count)
{
    struct ir_inst *sum = ir_op2(b, IR_FMUL, x[0], y[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = ir_mad(b, x[i], y[i], sum);
    return sum;
}

/* Every product is that of a matrix with `rows` rows and one with `inner` rows. */
static void multiply(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value x = spirv_value(r, inst->args[0]), y = spirv_value(r, inst->args[1]);
    uint32_t inner = inst->op == SpvOpOuterProduct ? 1 : x.type->length;
    uint32_t rows = x.type->scalars / inner, columns = y.type->scalars / inner;
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t column = 0; column < columns; column++) {
        for (uint32_t row = 0; row < rows; row++) {
            struct ir_inst *across[MAX_SIDE] = {0};
            for (uint32_t i = 0; i < inner; i++)
                across[i] = x.scalars[i * rows + row];
            *result++ = spirv_dot(r->b, across, y.scalars + column * inner, inner);
        }
    }
}

static void transpose(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value x = spirv_value(r, inst->args[0]);
    uint32_t columns = x.type->length, rows = x.type->element->length;
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < x.type->scalars; i++)
        result[i] = x.scalars[i % columns * rows + i / columns];
}

/* The determinant of the rows and columns in two masks. Minors that are built again are merged by
 * value numbering. */
static struct ir_inst *minor_of(struct ir_builder *b, struct spirv_value matrix, uint32_t rows,
                                uint32_t columns)
{
    struct ir_inst *const *first = matrix.scalars + lowest_bit(columns) * matrix.type->length;
    if (count_bits(rows) == 1)
        return first[lowest_bit(rows)];
    struct ir_inst *sum = NULL;
    bool subtract = false;
    foreach_bit (row, rows) {
        struct ir_inst *rest = minor_of(b, matrix, rows & ~(1u << row), columns & (columns - 1));
        struct ir_inst *term = ir_op2(b, IR_FMUL, first[row], rest);
        sum = sum ? ir_op2(b, subtract ? IR_FSUB : IR_FADD, sum, term) : term;
        subtract = !subtract;
    }
    return sum;
}

struct ir_inst *spirv_determinant(struct ir_builder *b, struct spirv_value matrix)
{
    uint32_t all = (uint32_t)low_mask(matrix.type->length);
    return minor_of(b, matrix, all, all);
}

void spirv_inverse(struct ir_builder *b, struct spirv_value matrix, struct ir_inst **result)
{
    uint32_t side = matrix.type->length, all = (uint32_t)low_mask(side);
    struct ir_inst *scale =
        ir_op2(b, IR_FDIV, ir_float(b, matrix.type->bit_size, 1), spirv_determinant(b, matrix));
    for (uint32_t column = 0; column < side; column++) {
        for (uint32_t row = 0; row < side; row++) {
            struct ir_inst *minor = minor_of(b, matrix, all & ~(1u << column), all & ~(1u << row));
            if ((row + column) % 2)
                minor = ir_op1(b, IR_FNEG, minor);
            *result++ = ir_op2(b, IR_FMUL, minor, scale);
        }
    }
}

bool spirv_read_matrix(struct reader *r, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpDot:
    case SpvOpOuterProduct:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        multiply(r, inst);
        return true;
    case SpvOpTranspose:
        transpose(r, inst);
        return true;
    default:
        return false;
    }
}
