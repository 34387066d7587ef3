/* Declarations of types and constants. */
#include <string.h>

#include "compiler/spirv/precheck/precheck.h"

enum { MAX_DEPTH = 32, MAX_MEMBERS = 255, MAX_UNIQUE_TYPES = 1024, MANY_LEAVES = 1 << 20 };

static void check_number(struct precheck *p, struct seen_type *type)
{
    const bool is_float = p->op == SpvOpTypeFloat;
    type->width = take(p);
    if (!is_float) {
        const uint32_t signedness = take(p);
        require(p, signedness <= 1);
        type->is_signed = signedness;
        type->holds = HOLDS_INTEGER;
    }
    if (type->width == 64) {
        require(p, precheck_has(p, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64));
        type->holds |= HOLDS_64_BITS;
    } else if (type->width == 16) {
        const bool computes = precheck_has(p, is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16);
        require(p, computes || precheck_has(p, SpvCapabilityStorageBuffer16BitAccess));
        type->holds |= HOLDS_16_BITS | (computes ? 0 : HOLDS_STORED_16);
    } else if (type->width == 8 && !is_float) {
        const bool computes = precheck_has(p, SpvCapabilityInt8);
        require(p, computes || precheck_has(p, SpvCapabilityStorageBuffer8BitAccess));
        type->holds |= HOLDS_8_BITS | (computes ? 0 : HOLDS_STORED_8);
    } else {
        require(p, type->width == 32);
    }
    type->size = type->alignment = type->width / 8;
}

static void add_parts(struct precheck *p, struct seen_type *type, const struct seen_type *part,
                      uint32_t count)
{
    require(p, !(part->holds & (HOLDS_NO_DATA | HOLDS_BUILTIN)) && part->depth < MAX_DEPTH);
    type->holds |= part->holds;
    type->depth = MAX(type->depth, part->depth + 1);
    type->alignment = MAX(type->alignment, part->alignment);
    type->leaves = (uint32_t)MIN(type->leaves + (uint64_t)count * part->leaves, MANY_LEAVES);
}

static void check_vector_or_matrix(struct precheck *p, struct seen_type *type)
{
    const struct seen_type *element = type->element = precheck_type(p);
    const bool is_vector = p->op == SpvOpTypeVector;
    type->length = take(p);
    require(p,
            type->length >= 2 && type->length <= 4 &&
                (is_vector ? element->op == element->scalar
                           : element->op == SpvOpTypeVector && element->scalar == SpvOpTypeFloat));
    add_parts(p, type, element, is_vector ? 1 : type->length);
    if (!is_vector)
        return;
    type->scalar = element->scalar;
    type->width = element->width;
    type->is_signed = element->is_signed;
    type->size = type->length * element->size;
}

static uint32_t array_length(struct precheck *p)
{
    const struct seen_id *id = precheck_value(p);
    const SpvOp op = op_of(id);
    require(p,
            has_shape(id->type, SpvOpTypeInt, 1) &&
                (op == SpvOpSpecConstantOp ||
                 ((op == SpvOpConstant || op == SpvOpSpecConstant) && (int32_t)id->words[3] > 0)));
    return op == SpvOpConstant ? id->words[3] : 0;
}

/* One of blocks, images or samplers is an array of descriptors. */
static void check_array(struct precheck *p, struct seen_type *type, const struct marks *marks)
{
    const struct seen_type *element = type->element = precheck_type(p);
    if (p->op == SpvOpTypeArray)
        type->length = array_length(p);
    if (element->holds & (HOLDS_BLOCK | HOLDS_OPAQUE))
        require(p, !marks->set && element->op != SpvOpTypeArray &&
                       element->op != SpvOpTypeRuntimeArray);
    else
        require(p, !(element->holds & HOLDS_UNSIZED) && (marks->stride || !marks->set));
    add_parts(p, type, element, type->length ? type->length : MANY_LEAVES);
    type->holds |= p->op == SpvOpTypeArray ? 0 : HOLDS_UNSIZED;
    type->stride = marks->stride;
}

static void take_members(struct precheck *p, struct seen_type *type)
{
    type->length = (uint32_t)(p->end - p->next);
    require(p, type->length <= MAX_MEMBERS);
    type->members = arena_array(p->arena, const struct seen_type *, type->length);
    for (uint32_t i = 0; i < type->length; i++)
        type->members[i] = precheck_type(p);
}

static void check_struct(struct precheck *p, struct seen_type *type, const struct marks *marks)
{
    take_members(p, type);
    require(p, type->length && marks->set != (MARK(Block) | MARK(BufferBlock)) &&
                   (marks->set != MARK(BufferBlock) || p->version <= SPIRV_1_3));
    for (uint32_t i = 0; i < type->length; i++) {
        const bool may_be_unsized = marks->set && i + 1 == type->length;
        require(p, !(type->members[i]->holds &
                     (HOLDS_BLOCK | HOLDS_OPAQUE | (may_be_unsized ? 0 : HOLDS_UNSIZED))));
        add_parts(p, type, type->members[i], 1);
    }
    type->holds |= marks->set ? HOLDS_BLOCK : 0;
    precheck_members(p, type, marks);
}

static void check_function(struct precheck *p, struct seen_type *type)
{
    type->element = precheck_type(p);
    require(p, type->element->op == SpvOpTypeVoid || is_plain_data(type->element));
    take_members(p, type);
    for (uint32_t i = 0; i < type->length; i++)
        require(p, type->members[i]->op == SpvOpTypePointer || is_plain_data(type->members[i]));
}

static void check_pointer(struct precheck *p, struct seen_type *type)
{
    type->storage = take(p);
    type->element = precheck_type(p);
    require(
        p, !(type->element->holds & HOLDS_NO_DATA) &&
               (!(type->element->holds & HOLDS_BUILTIN) || type->storage == SpvStorageClassOutput));
    require(p, type->storage <= SpvStorageClassStorageBuffer &&
                   type->storage != SpvStorageClassCrossWorkgroup &&
                   type->storage != SpvStorageClassGeneric &&
                   type->storage != SpvStorageClassAtomicCounter);
    require(p, type->storage != SpvStorageClassStorageBuffer || p->version >= SPIRV_1_3 ||
                   precheck_has_extension(p, "SPV_KHR_storage_buffer_storage_class"));
}

static void check_operands_of_type(struct precheck *p, struct seen_type *type,
                                   const struct marks *marks)
{
    switch (p->op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        check_number(p, type);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        check_vector_or_matrix(p, type);
        break;
    case SpvOpTypeImage:
        precheck_image_type(p, type);
        break;
    case SpvOpTypeSampledImage:
        type->element = precheck_type(p);
        require(p, precheck_can_sample(type->element));
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        check_array(p, type, marks);
        break;
    case SpvOpTypeStruct:
        check_struct(p, type, marks);
        break;
    case SpvOpTypePointer:
        check_pointer(p, type);
        break;
    case SpvOpTypeFunction:
        check_function(p, type);
        break;
    default:
        require(p, p->op != SpvOpTypeOpaque);
    }
}

static void require_unique(struct precheck *p)
{
    const size_t bytes = (size_t)(p->end - p->words - 2) * sizeof *p->words;
    array_foreach (other, &p->unique_types)
        require(p, (*other)[0] != p->words[0] || memcmp(*other + 2, p->words + 2, bytes) != 0);
    require(p, p->unique_types.count < MAX_UNIQUE_TYPES);
    array_push(p->arena, &p->unique_types, p->words);
}

static struct seen_type *new_type(struct precheck *p)
{
    const SpvOp op = p->op;
    struct seen_type *type = arena_new(p->arena, struct seen_type);
    *type = (struct seen_type){op, .words = p->words, .alignment = 1};
    if (op >= SpvOpTypeBool && op <= SpvOpTypeFloat) {
        type->scalar = op;
        type->length = type->leaves = 1;
        type->element = type;
        type->holds = op == SpvOpTypeBool ? HOLDS_BOOL : 0;
    } else if (op >= SpvOpTypeImage && op <= SpvOpTypeSampledImage) {
        type->holds = HOLDS_OPAQUE;
    } else if (op == SpvOpTypeVoid || op >= SpvOpTypePointer) {
        type->holds = HOLDS_NO_DATA;
    }
    return type;
}

bool precheck_type_declaration(struct precheck *p)
{
    const SpvOp op = p->op;
    if (op < SpvOpTypeVoid || op > SpvOpTypeFunction)
        return false;
    struct seen_id *id = take_id(p);
    const struct marks *marks = precheck_marks(p, id);
    struct seen_type *type = new_type(p);
    type->marks = marks->set;
    check_operands_of_type(p, type, marks);
    const bool may_repeat = op >= SpvOpTypeArray && op <= SpvOpTypePointer;
    if (!may_repeat)
        require_unique(p);
    precheck_define(p, id,
                    op == SpvOpTypeStruct ? MARK(Block) | MARK(BufferBlock)
                    : may_repeat          ? MARK(ArrayStride)
                                          : 0);
    id->as_type = type;
    return true;
}

/* The unused bits of a narrow one repeat its sign. */
static void check_literal(struct precheck *p, const struct seen_type *type)
{
    require(p, type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat);
    const uint32_t word = take(p);
    if (type->width == 64)
        take(p);
    else
        require(p, word == (type->is_signed ? (uint32_t)sign_extend(word, type->width)
                                            : word & low_mask(type->width)));
}

static bool folds(SpvOp op)
{
    return op == SpvOpVectorShuffle || op == SpvOpCompositeExtract || op == SpvOpSConvert ||
           op == SpvOpSNegate || op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul ||
           op == SpvOpUDiv || op == SpvOpSDiv || (op >= SpvOpUMod && op <= SpvOpSMod) ||
           (op >= SpvOpLogicalEqual && op <= SpvOpSLessThanEqual) ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpNot);
}

static void check_operands_of_constant(struct precheck *p, const struct seen_type *type)
{
    switch (p->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        require(p, type->op == SpvOpTypeBool);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        check_literal(p, type);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        precheck_parts(p, type);
        break;
    case SpvOpSpecConstantOp: {
        const SpvOp op = take(p);
        require(p, folds(op));
        precheck_operation(p, op, type);
        break;
    }
    default:
        require(p, p->op == SpvOpConstantNull || p->op == SpvOpUndef);
    }
}

bool precheck_constant_declaration(struct precheck *p)
{
    const SpvOp op = p->op;
    if (op != SpvOpUndef && (op < SpvOpConstantTrue || op > SpvOpSpecConstantOp))
        return false;
    const struct seen_type *type = precheck_type(p);
    const struct marks *marks = take_id(p)->marks;
    require(p, is_plain_data(type));
    check_operands_of_constant(p, type);
    uint64_t allowed = op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstant ? MARK(SpecId) : 0;
    if (op != SpvOpUndef && has_shape(type, SpvOpTypeInt, 1))
        allowed |= MARK_GROUP_SIZE;
    if (marks && marks->builtin == SpvBuiltInWorkgroupSize &&
        p->model == SpvExecutionModelGLCompute &&
        (op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite) &&
        has_shape(type, SpvOpTypeInt, 3))
        allowed |= MARK(BuiltIn);
    precheck_result(p, allowed);
    return true;
}
