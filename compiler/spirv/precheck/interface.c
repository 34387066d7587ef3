/* Variables: what each storage class may hold, and what Vulkan asks of inputs, outputs and
 * resources. */
#include "compiler/spirv/precheck/precheck.h"

enum { MAX_LOCATIONS = 64, MAX_VARIABLES = 65535 };

#define VERTEX SpvExecutionModelVertex
#define FRAGMENT SpvExecutionModelFragment
#define COMPUTE SpvExecutionModelGLCompute

static const struct builtin {
    SpvBuiltIn name;
    SpvExecutionModel model;
    SpvStorageClass storage;
    SpvOp scalar;
    uint32_t length; /* 0 for an array */
    SpvCapability needs;
} builtins[] = {
    {SpvBuiltInPosition, VERTEX, SpvStorageClassOutput, SpvOpTypeFloat, 4},
    {SpvBuiltInPointSize, VERTEX, SpvStorageClassOutput, SpvOpTypeFloat, 1},
    {SpvBuiltInClipDistance, VERTEX, SpvStorageClassOutput, SpvOpTypeFloat, 0},
    {SpvBuiltInCullDistance, VERTEX, SpvStorageClassOutput, SpvOpTypeFloat, 0},
    {SpvBuiltInVertexIndex, VERTEX, SpvStorageClassInput, SpvOpTypeInt, 1},
    {SpvBuiltInInstanceIndex, VERTEX, SpvStorageClassInput, SpvOpTypeInt, 1},
    {SpvBuiltInBaseVertex, VERTEX, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityDrawParameters},
    {SpvBuiltInBaseInstance, VERTEX, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityDrawParameters},
    {SpvBuiltInFragCoord, FRAGMENT, SpvStorageClassInput, SpvOpTypeFloat, 4},
    {SpvBuiltInPointCoord, FRAGMENT, SpvStorageClassInput, SpvOpTypeFloat, 2},
    {SpvBuiltInFrontFacing, FRAGMENT, SpvStorageClassInput, SpvOpTypeBool, 1},
    {SpvBuiltInFragDepth, FRAGMENT, SpvStorageClassOutput, SpvOpTypeFloat, 1},
    {SpvBuiltInNumWorkgroups, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 3},
    {SpvBuiltInWorkgroupId, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 3},
    {SpvBuiltInLocalInvocationId, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 3},
    {SpvBuiltInGlobalInvocationId, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 3},
    {SpvBuiltInLocalInvocationIndex, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 1},
    {SpvBuiltInSubgroupSize, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityGroupNonUniform},
    {SpvBuiltInNumSubgroups, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityGroupNonUniform},
    {SpvBuiltInSubgroupId, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityGroupNonUniform},
    {SpvBuiltInSubgroupLocalInvocationId, COMPUTE, SpvStorageClassInput, SpvOpTypeInt, 1,
     SpvCapabilityGroupNonUniform},
};

void precheck_builtin(struct precheck *p, SpvBuiltIn builtin, const struct seen_type *type,
                      SpvStorageClass storage)
{
    uint32_t row = 0;
    while (row < COUNT_OF(builtins) && builtins[row].name != builtin)
        row++;
    require(p, row < COUNT_OF(builtins) && !get_bit(p->builtins, row));
    p->builtins |= UINT64_C(1) << row;
    const struct builtin *b = &builtins[row];
    require(p, b->model == p->model && b->storage == storage &&
                   (!b->needs || precheck_has(p, b->needs)));
    require(p, b->length ? has_shape(type, b->scalar, b->length)
                         : type->op == SpvOpTypeArray && has_shape(type->element, b->scalar, 1));
    require(p, builtin != SpvBuiltInFragDepth || get_bit(p->modes, SpvExecutionModeDepthReplacing));
}

/* Without 64-bit types, each scalar or vector takes one location. */
static uint64_t check_varying(struct precheck *p, const struct seen_type *type,
                              const struct marks *marks, bool is_output)
{
    const uint32_t unfit =
        HOLDS_SPECIAL | HOLDS_BOOL | HOLDS_8_BITS | HOLDS_16_BITS | HOLDS_64_BITS;
    const bool is_interpolated = is_output == (p->model == VERTEX);
    require(p, p->model != COMPUTE && !(type->holds & unfit) && marks->set & MARK(Location) &&
                   marks->location < MAX_LOCATIONS &&
                   type->leaves < MAX_LOCATIONS - marks->location);
    require(p, !(type->holds & HOLDS_BLOCK) || (type->marks == MARK(Block) && is_interpolated));
    require(p, is_output || !is_interpolated || !(type->holds & HOLDS_INTEGER) ||
                   marks->set & MARK(Flat));
    require(p, is_interpolated || type->scalar || type->op == SpvOpTypeMatrix);
    const uint64_t taken = low_mask(type->leaves) << marks->location;
    require(p, !(p->locations[is_output] & taken));
    p->locations[is_output] |= taken;
    return MARK(Location) | MARK(Invariant) | (is_interpolated ? INTERPOLATION_MARKS : 0);
}

/* These return the decorations that the variable may have. */
static uint64_t check_input_or_output(struct precheck *p, const struct seen_type *pointer,
                                      const struct marks *marks)
{
    const struct seen_type *type = pointer->element;
    if (marks->set & MARK(BuiltIn)) {
        precheck_builtin(p, marks->builtin, type, pointer->storage);
        return MARK(BuiltIn) | MARK(Invariant);
    }
    if (!(type->holds & HOLDS_BUILTIN))
        return check_varying(p, type, marks, pointer->storage == SpvStorageClassOutput);
    require(p, !p->has_builtin_block);
    p->has_builtin_block = true;
    return 0;
}

static void check_block(struct precheck *p, const struct seen_type *type, SpvStorageClass storage)
{
    const bool is_storage = storage == SpvStorageClassStorageBuffer;
    const bool is_old_storage =
        storage == SpvStorageClassUniform && type->marks == MARK(BufferBlock);
    require(p, type->op == SpvOpTypeStruct && type->size &&
                   (is_old_storage || type->marks == MARK(Block)));
    require(p, is_storage || is_old_storage || !(type->holds & (HOLDS_UNSIZED | HOLDS_STORED)));
    require(p, is_storage || !(type->holds & HOLDS_STORED_8));
}

static uint64_t check_resource(struct precheck *p, const struct seen_type *pointer,
                               const struct marks *marks)
{
    const uint64_t binding = MARK(Binding) | MARK(DescriptorSet);
    const struct seen_type *type = pointer->element;
    require(p, (marks->set & binding) == binding);
    require(p, type->op != SpvOpTypeRuntimeArray ||
                   precheck_has(p, SpvCapabilityRuntimeDescriptorArray));
    if (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
        type = type->element;
    if (pointer->storage != SpvStorageClassUniformConstant) {
        check_block(p, type, pointer->storage);
        return binding | ACCESS_MARKS;
    }
    require(p, type->holds & HOLDS_OPAQUE);
    return binding | precheck_image_marks(type);
}

static uint64_t check_storage(struct precheck *p, const struct seen_type *pointer,
                              const struct marks *marks)
{
    switch (pointer->storage) {
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        require(p, marks->set & MARK_INTERFACE);
        return check_input_or_output(p, pointer, marks) | MARK_INTERFACE;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return check_resource(p, pointer, marks);
    case SpvStorageClassPushConstant:
        require(p, !p->has_push_constants);
        p->has_push_constants = true;
        check_block(p, pointer->element, pointer->storage);
        return 0;
    case SpvStorageClassWorkgroup:
        require(p, p->model == COMPUTE && is_plain_data(pointer->element) &&
                       !(pointer->element->holds & HOLDS_BLOCK));
        return 0;
    default:
        require(p, pointer->storage != SpvStorageClassImage && is_plain_data(pointer->element));
        if (has_more(p))
            require(p, precheck_constant(p) == pointer->element);
        return MARK(NoContraction) | (p->version >= SPIRV_1_4 ? MARK(NonWritable) : 0);
    }
}

/* An input or output that nothing uses need not be listed, and then no rule applies to it. */
static bool is_stray(const struct seen_type *pointer, const struct marks *marks)
{
    return (pointer->storage == SpvStorageClassInput ||
            pointer->storage == SpvStorageClassOutput) &&
           !(marks->set & MARK_INTERFACE) && pointer->element->scalar &&
           is_plain_data(pointer->element) && !(pointer->element->holds & HOLDS_BOOL);
}

void precheck_variable(struct precheck *p)
{
    static const struct marks none;
    const struct seen_type *pointer = precheck_type(p), *type = pointer->element;
    const struct marks *marks = take_id(p)->marks;
    marks = marks ? marks : &none;
    require(p, pointer->op == SpvOpTypePointer && take(p) == pointer->storage &&
                   (pointer->storage == SpvStorageClassFunction) == (p->block != NULL) &&
                   ++p->variables < MAX_VARIABLES);
    const bool lists_all = !p->block && p->version >= SPIRV_1_4, stray = is_stray(pointer, marks);
    const uint64_t allowed = stray ? MARK(Location) : check_storage(p, pointer, marks);
    struct seen_id *id = precheck_result(p, allowed | (lists_all ? MARK_INTERFACE : 0));
    id->is_unlisted = stray || (lists_all && !(marks->set & MARK_INTERFACE));
    if (pointer->storage == SpvStorageClassUniform)
        id->is_read_only =
            (type->op == SpvOpTypeStruct ? type : type->element)->marks == MARK(Block);
}
