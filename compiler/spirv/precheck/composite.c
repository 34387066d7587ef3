/* Instructions that build composites, take them apart, or multiply matrices. */
#include "compiler/spirv/precheck/precheck.h"

enum { MAX_COPIED_LEAVES = 4096 };

static const struct seen_type *part_of(struct precheck *p, const struct seen_type *type,
                                       uint32_t index)
{
    require(p, type->op != type->scalar && index < type->length);
    return type->op == SpvOpTypeStruct ? type->members[index] : type->element;
}

void precheck_parts(struct precheck *p, const struct seen_type *type)
{
    require(p, type->length);
    for (uint32_t i = 0; i < type->length; i++)
        require(p, precheck_operand(p) == part_of(p, type, i));
}

static const struct seen_type *follow_indices(struct precheck *p, const struct seen_type *type)
{
    do
        type = part_of(p, type, take(p));
    while (has_more(p));
    return type;
}

static void check_vector_parts(struct precheck *p, const struct seen_type *vector)
{
    uint32_t filled = 0;
    while (has_more(p)) {
        const struct seen_type *part = precheck_operand(p);
        require(p,
                part->scalar && part->element == vector->element && part->length < vector->length);
        filled += part->length;
    }
    require(p, filled == vector->length);
}

static void check_shuffle(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *x = precheck_operand(p), *y = precheck_operand(p);
    require(p, result->op == SpvOpTypeVector && x->op == SpvOpTypeVector &&
                   y->op == SpvOpTypeVector && x->element == result->element &&
                   y->element == result->element);
    for (uint32_t i = 0; i < result->length; i++)
        require(p, take(p) < x->length + y->length);
}

static bool match_logically(const struct seen_type *x, const struct seen_type *y)
{
    if (x == y || x->op != y->op || x->length != y->length)
        return x == y;
    if (x->op == SpvOpTypeArray)
        return x->words[3] == y->words[3] && match_logically(x->element, y->element);
    bool match = x->op == SpvOpTypeStruct;
    for (uint32_t i = 0; match && i < x->length; i++)
        match = match_logically(x->members[i], y->members[i]);
    return match;
}

static void check_logical_copy(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *type = precheck_operand(p);
    require(p, p->version >= SPIRV_1_4 && type != result && type->leaves <= MAX_COPIED_LEAVES &&
                   match_logically(type, result));
}

static bool is_matrix(const struct seen_type *type)
{
    return type->op == SpvOpTypeMatrix;
}

/* Whether it is a vector with a component for each column of the matrix. */
static bool is_row_of(const struct seen_type *vector, const struct seen_type *matrix)
{
    return is_matrix(matrix) && vector->op == SpvOpTypeVector && vector->length == matrix->length &&
           vector->element == matrix->element->element;
}

static bool product_fits(SpvOp op, const struct seen_type *result, const struct seen_type *x,
                         const struct seen_type *y)
{
    switch (op) {
    case SpvOpMatrixTimesScalar:
        return is_matrix(x) && x == result && y == x->element->element;
    case SpvOpVectorTimesMatrix:
        return is_row_of(result, y) && x == y->element;
    case SpvOpMatrixTimesVector:
        return is_row_of(y, x) && result == x->element;
    case SpvOpMatrixTimesMatrix:
        return is_matrix(result) && is_matrix(y) && is_row_of(y->element, x) &&
               result->element == x->element && result->length == y->length;
    default:
        return is_row_of(y, result) && x == result->element;
    }
}

static void check_two_results(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *x = precheck_operand(p), *y = precheck_operand(p);
    require(p, result->op == SpvOpTypeStruct && result->length == 2 && result->members[0] == x &&
                   result->members[1] == x && y == x && x->scalar == SpvOpTypeInt && !x->is_signed);
}

bool precheck_composite(struct precheck *p, SpvOp op, const struct seen_type *result)
{
    if (op == SpvOpCompositeExtract) {
        require(p, follow_indices(p, precheck_operand(p)) == result);
    } else if (op == SpvOpCompositeConstruct) {
        (result->op == SpvOpTypeVector ? check_vector_parts : precheck_parts)(p, result);
    } else if (op == SpvOpVectorShuffle) {
        check_shuffle(p, result);
    } else if (op == SpvOpCompositeInsert) {
        const struct seen_type *part = precheck_operand(p);
        require(p, precheck_operand(p) == result && follow_indices(p, result) == part);
    } else if (op >= SpvOpMatrixTimesScalar && op <= SpvOpOuterProduct) {
        const struct seen_type *x = precheck_operand(p);
        require(p, product_fits(op, result, x, precheck_operand(p)));
    } else if (op == SpvOpTranspose) {
        const struct seen_type *x = precheck_operand(p);
        require(p, is_matrix(x) && is_row_of(x->element, result) && is_row_of(result->element, x));
    } else if (op == SpvOpCopyLogical) {
        check_logical_copy(p, result);
    } else if (op >= SpvOpIAddCarry && op <= SpvOpUMulExtended) {
        check_two_results(p, result);
    } else {
        return false;
    }
    return true;
}
