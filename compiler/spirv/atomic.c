/* Atomics and barriers. An atomic's ordering becomes barriers around a relaxed one. */
#include "compiler/spirv/reader.h"

/* The operands of an atomic. */
enum { POINTER, SCOPE, SEMANTICS, VALUE };

/* Only a texel is loaded and stored with an atomic operation. */
static const struct {
    SpvOp opcode;
    enum ir_atomic atomic;
} atomics[] = {
    {SpvOpAtomicIAdd, IR_ATOMIC_ADD},
    {SpvOpAtomicIIncrement, IR_ATOMIC_ADD},
    {SpvOpAtomicISub, IR_ATOMIC_SUB},
    {SpvOpAtomicIDecrement, IR_ATOMIC_SUB},
    {SpvOpAtomicSMin, IR_ATOMIC_IMIN},
    {SpvOpAtomicUMin, IR_ATOMIC_UMIN},
    {SpvOpAtomicSMax, IR_ATOMIC_IMAX},
    {SpvOpAtomicUMax, IR_ATOMIC_UMAX},
    {SpvOpAtomicAnd, IR_ATOMIC_AND},
    {SpvOpAtomicOr, IR_ATOMIC_OR},
    {SpvOpAtomicXor, IR_ATOMIC_XOR},
    {SpvOpAtomicExchange, IR_ATOMIC_SWAP},
    {SpvOpAtomicLoad, IR_ATOMIC_OR},
    {SpvOpAtomicStore, IR_ATOMIC_SWAP},
    {SpvOpAtomicCompareExchange, IR_ATOMIC_COMPARE_SWAP},
    {SpvOpAtomicFAddEXT, IR_ATOMIC_COMPARE_SWAP},
    {SpvOpAtomicFMinEXT, IR_ATOMIC_COMPARE_SWAP},
    {SpvOpAtomicFMaxEXT, IR_ATOMIC_COMPARE_SWAP},
};

static enum ir_scope scope_of(struct reader *r, uint32_t id)
{
    SpvScope scope = spirv_constant(r, id);
    return scope == SpvScopeInvocation  ? IR_SCOPE_NONE
           : scope == SpvScopeSubgroup  ? IR_SCOPE_WAVE
           : scope == SpvScopeWorkgroup ? IR_SCOPE_GROUP
                                        : IR_SCOPE_DEVICE;
}

static uint32_t ordering_of(uint32_t semantics)
{
    uint32_t both =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    uint32_t global = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                      SpvMemorySemanticsCrossWorkgroupMemoryMask;
    return (semantics & (both | SpvMemorySemanticsAcquireMask) ? IR_ORDER_ACQUIRE : 0) |
           (semantics & (both | SpvMemorySemanticsReleaseMask) ? IR_ORDER_RELEASE : 0) |
           (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? IR_ORDER_SHARED : 0) |
           (semantics & global ? IR_ORDER_GLOBAL : 0);
}

static void build_barrier(struct reader *r, struct ir_barrier barrier)
{
    if (!barrier.memory || !(barrier.ordering & (IR_ORDER_ACQUIRE | IR_ORDER_RELEASE)) ||
        !(barrier.ordering & (IR_ORDER_SHARED | IR_ORDER_GLOBAL)))
        barrier = (struct ir_barrier){barrier.execution};
    if (barrier.execution || barrier.memory)
        ir_build(r->b, IR_BARRIER, 0, 0, NULL)->barrier = barrier;
}

static struct ir_inst *build_atomic(struct reader *r, uint32_t pointer, enum ir_atomic atomic,
                                    struct ir_inst *data, struct ir_inst *comparand)
{
    if (!comparand)
        comparand = ir_undef(r->b, data->bit_size);
    if (r->ids[pointer].texel_pointer)
        return spirv_image_atomic(r, pointer, atomic, data, comparand);
    struct ir_inst *srcs[] = {spirv_pointer(r, pointer), data, comparand};
    struct ir_inst *inst = ir_build(r->b, IR_ATOMIC_DEREF, data->bit_size, 3, srcs);
    inst->memory.atomic = atomic;
    return inst;
}

/* GCN has no float addition in memory, so all three float atomics are compare-and-swap loops. */
static struct ir_inst *build_float_atomic(struct reader *r, uint32_t pointer, enum ir_op op,
                                          struct ir_inst *data)
{
    struct ir_builder *b = r->b;
    struct ir_inst *seen = ir_deref_var(
        b, ir_variable_create(r->shader, "seen", IR_MODE_PRIVATE, ir_scalar_type(data->bit_size)));
    ir_store_deref(b, seen, 0, ir_int(b, data->bit_size, 0));
    struct ir_inst *loop = ir_begin_loop(b);
    struct ir_inst *guess = ir_load_deref(b, seen, 0);
    struct ir_inst *old =
        build_atomic(r, pointer, IR_ATOMIC_COMPARE_SWAP, ir_op2(b, op, guess, data), guess);
    ir_store_deref(b, seen, 0, old);
    ir_break_if(b, ir_op2(b, IR_IEQ, old, guess));
    spirv_close(r, loop);
    return ir_load_deref(b, seen, 0);
}

static struct ir_inst *build_operation(struct reader *r, const struct spirv_inst *inst,
                                       enum ir_atomic atomic)
{
    uint32_t pointer = inst->args[POINTER];
    uint32_t bit_size = r->ids[pointer].value.type->element->bit_size;
    bool is_plain = !r->ids[pointer].texel_pointer;
    struct ir_inst *data = inst->count > VALUE
                               ? spirv_scalar(r, inst->args[VALUE])
                               : ir_int(r->b, bit_size, inst->op != SpvOpAtomicLoad);
    struct ir_inst *access;
    switch (inst->op) {
    case SpvOpAtomicLoad:
    case SpvOpAtomicStore:
        if (!is_plain)
            return build_atomic(r, pointer, atomic, data, NULL);
        access = inst->op == SpvOpAtomicLoad
                     ? ir_load_deref(r->b, spirv_pointer(r, pointer), 0)
                     : ir_store_deref(r->b, spirv_pointer(r, pointer), 0, data);
        access->memory.access = IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE;
        return access;
    case SpvOpAtomicCompareExchange: /* has a second semantics before its value */
        data = spirv_scalar(r, inst->args[VALUE + 1]);
        return build_atomic(r, pointer, atomic, data, spirv_scalar(r, inst->args[VALUE + 2]));
    case SpvOpAtomicFAddEXT:
        return build_float_atomic(r, pointer, IR_FADD, data);
    case SpvOpAtomicFMinEXT:
        return build_float_atomic(r, pointer, IR_FMIN, data);
    case SpvOpAtomicFMaxEXT:
        return build_float_atomic(r, pointer, IR_FMAX, data);
    default:
        return build_atomic(r, pointer, atomic, data, NULL);
    }
}

static void read_atomic(struct reader *r, const struct spirv_inst *inst, enum ir_atomic atomic)
{
    bool is_shared = r->ids[inst->args[POINTER]].value.type->storage == SpvStorageClassWorkgroup;
    enum ir_scope scope = scope_of(r, inst->args[SCOPE]);
    uint32_t ordering = ordering_of(spirv_constant(r, inst->args[SEMANTICS])) |
                        (is_shared ? IR_ORDER_SHARED : IR_ORDER_GLOBAL);

    build_barrier(r, (struct ir_barrier){IR_SCOPE_NONE, scope, ordering & ~IR_ORDER_ACQUIRE});
    struct ir_inst *old = build_operation(r, inst, atomic);
    build_barrier(r, (struct ir_barrier){IR_SCOPE_NONE, scope, ordering & ~IR_ORDER_RELEASE});
    if (inst->result)
        *spirv_define(r, inst) = old;
}

static void read_barrier(struct reader *r, const struct spirv_inst *inst)
{
    uint32_t first = inst->op == SpvOpControlBarrier;
    struct ir_barrier barrier = {
        .execution = first ? scope_of(r, inst->args[0]) : IR_SCOPE_NONE,
        .memory = scope_of(r, inst->args[first]),
        .ordering = ordering_of(spirv_constant(r, inst->args[first + 1])),
    };
    /* Older glslang gave barrier() no semantics, yet it orders shared memory. */
    if (barrier.execution == IR_SCOPE_GROUP && !barrier.ordering) {
        barrier.memory = IR_SCOPE_GROUP;
        barrier.ordering = IR_ORDER_ACQUIRE | IR_ORDER_RELEASE | IR_ORDER_SHARED;
    }
    build_barrier(r, barrier);
}

bool spirv_read_atomic(struct reader *r, const struct spirv_inst *inst)
{
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier) {
        read_barrier(r, inst);
        return true;
    }
    for (uint32_t i = 0; i < COUNT_OF(atomics); i++) {
        if (atomics[i].opcode == inst->op) {
            read_atomic(r, inst, atomics[i].atomic);
            return true;
        }
    }
    return false;
}
