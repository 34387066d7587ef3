/* Loads, stores, access chains, atomics and barriers. */
#include "compiler/spirv/precheck/precheck.h"

static const struct seen_id *take_pointer(struct precheck *p)
{
    const struct seen_id *id = precheck_value(p);
    require(p, id->type->op == SpvOpTypePointer);
    return id;
}

/* What can be loaded or stored as a whole. */
static bool is_movable(const struct seen_type *type)
{
    return is_plain_data(type) || type->scalar;
}

static void check_access(struct precheck *p)
{
    if (has_more(p))
        require(p, take(p) <= SpvMemoryAccessVolatileMask);
}

static void check_load(struct precheck *p)
{
    const struct seen_type *type = precheck_result_type(p);
    require(p, take_pointer(p)->type->element == type &&
                   (is_movable(type) ||
                    (type->op >= SpvOpTypeImage && type->op <= SpvOpTypeSampledImage)));
    check_access(p);
    precheck_result(p, MARK(NoContraction));
}

static bool is_writable(const struct seen_id *pointer)
{
    const SpvStorageClass storage = pointer->type->storage;
    return !pointer->is_read_only && storage != SpvStorageClassUniformConstant &&
           storage != SpvStorageClassInput && storage != SpvStorageClassPushConstant;
}

static void check_store(struct precheck *p)
{
    const struct seen_id *pointer = take_pointer(p);
    const struct seen_type *type = precheck_value(p)->type;
    require(p, pointer->type->element == type && is_movable(type) && is_writable(pointer));
    check_access(p);
}

static const struct seen_type *step_into(struct precheck *p, const struct seen_type *type)
{
    if (type->op == SpvOpTypeStruct) {
        const uint32_t member = precheck_number(p);
        require(p, member < type->length);
        return type->members[member];
    }
    require(p, precheck_operand(p)->op == SpvOpTypeInt &&
                   (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix ||
                    type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray));
    return type->element;
}

static void check_chain(struct precheck *p)
{
    const struct seen_type *result = precheck_result_type(p);
    const struct seen_id *base = take_pointer(p);
    const struct seen_type *type = base->type->element;
    while (has_more(p))
        type = step_into(p, type);
    require(p, result->op == SpvOpTypePointer && result->element == type &&
                   result->storage == base->type->storage);
    precheck_result(p, 0)->is_read_only = base->is_read_only;
}

static void check_array_length(struct precheck *p)
{
    const struct seen_type *result = precheck_result_type(p),
                           *block = take_pointer(p)->type->element;
    require(p, has_shape(result, SpvOpTypeInt, 1) && !result->is_signed &&
                   block->op == SpvOpTypeStruct && block->holds & HOLDS_UNSIZED &&
                   take(p) == block->length - 1);
    precheck_result(p, 0);
}

static void check_memory_scope(struct precheck *p)
{
    const uint32_t scope = precheck_number(p);
    require(p,
            scope == SpvScopeDevice ||
                (p->model == SpvExecutionModelGLCompute &&
                 (scope == SpvScopeWorkgroup ||
                  (scope == SpvScopeSubgroup && precheck_has(p, SpvCapabilityGroupNonUniform)))));
}

/* Only relaxed ones, on 32-bit integers. */
static void check_atomic(struct precheck *p)
{
    const struct seen_type *type = precheck_result_type(p);
    const struct seen_id *pointer = take_pointer(p);
    const SpvStorageClass storage = pointer->type->storage;
    const uint32_t operands = p->op == SpvOpAtomicCompareExchange ? 2 : 1;
    require(p, has_shape(type, SpvOpTypeInt, 1) && pointer->type->element == type &&
                   is_writable(pointer) && storage != SpvStorageClassOutput &&
                   storage != SpvStorageClassPrivate && storage != SpvStorageClassFunction);
    check_memory_scope(p);
    for (uint32_t i = 0; i < operands; i++)
        require(p, precheck_number(p) == SpvMemorySemanticsMaskNone);
    for (uint32_t i = 0; i < operands; i++)
        require(p, precheck_operand(p) == type);
    precheck_result(p, 0);
}

static void check_barrier(struct precheck *p)
{
    const uint32_t kinds = SpvMemorySemanticsUniformMemoryMask |
                           SpvMemorySemanticsWorkgroupMemoryMask |
                           SpvMemorySemanticsImageMemoryMask;
    if (p->op == SpvOpControlBarrier) {
        const uint32_t scope = precheck_number(p);
        require(p, p->model == SpvExecutionModelGLCompute &&
                       (scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup));
    }
    check_memory_scope(p);
    const uint32_t semantics =
        precheck_number(p) & ~(uint32_t)SpvMemorySemanticsAtomicCounterMemoryMask;
    require(p, semantics & kinds && (semantics & ~kinds) == SpvMemorySemanticsAcquireReleaseMask);
}

bool precheck_memory(struct precheck *p)
{
    const SpvOp op = p->op;
    if (op == SpvOpLoad)
        check_load(p);
    else if (op == SpvOpStore)
        check_store(p);
    else if (op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain)
        check_chain(p);
    else if (op == SpvOpArrayLength)
        check_array_length(p);
    else if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier)
        check_barrier(p);
    else if (op == SpvOpAtomicExchange || op == SpvOpAtomicCompareExchange ||
             (op >= SpvOpAtomicIAdd && op <= SpvOpAtomicXor))
        check_atomic(p);
    else
        return false;
    return true;
}
