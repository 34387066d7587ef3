#include "sim/engine/jit/translator/emitter.h"

enum { RARE_ODDS = 2000, SELDOM_ODDS = 8 };

LLVMValueRef ir_i32(const struct emitter *e, uint32_t value)
{
    return LLVMConstInt(e->i32, value, false);
}

LLVMValueRef ir_i64(const struct emitter *e, uint64_t value)
{
    return LLVMConstInt(e->i64, value, false);
}

LLVMValueRef ir_resize(LLVMBuilderRef at, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildIntCast2(at, value, type, false, "");
}

LLVMValueRef ir_splat(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value)
{
    LLVMValueRef nothing = LLVMGetPoison(e->vector);
    LLVMValueRef first =
        LLVMBuildInsertElement(at, nothing, ir_resize(at, value, e->i32), ir_i32(e, 0), "");

    return LLVMBuildShuffleVector(at, first, nothing, LLVMConstNull(e->vector), "");
}

LLVMValueRef ir_member(LLVMBuilderRef at, LLVMValueRef structure, uint32_t index)
{
    return LLVMBuildExtractValue(at, structure, index, "");
}

LLVMValueRef ir_offset(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef base, int64_t bytes)
{
    return bytes ? LLVMBuildInBoundsGEP2(at, e->i8, base, VALUES(ir_i64(e, (uint64_t)bytes)), "")
                 : base;
}

/* Only rows of lanes are known to be aligned. */
static void set_alignment(LLVMValueRef access, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        LLVMSetAlignment(access, 1);
}

LLVMValueRef ir_load(const struct emitter *e, LLVMBuilderRef at, LLVMTypeRef type,
                     LLVMValueRef base, int64_t bytes)
{
    LLVMValueRef value = LLVMBuildLoad2(at, type, ir_offset(e, at, base, bytes), "");

    set_alignment(value, type);
    return value;
}

void ir_store(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value, LLVMValueRef base,
              int64_t bytes)
{
    set_alignment(LLVMBuildStore(at, value, ir_offset(e, at, base, bytes)), LLVMTypeOf(value));
}

LLVMValueRef ir_op(const struct emitter *e, LLVMBuilderRef at, const struct op *op)
{
    return ir_offset(e, at, e->ops, (op - e->code->ops) * (int64_t)sizeof *op);
}

LLVMValueRef ir_recent(const struct emitter *e, LLVMBuilderRef at, const struct op *op)
{
    return ir_offset(e, at, e->group, (int64_t)offsetof(struct group, recent[op->recent]));
}

LLVMBasicBlockRef ir_block(const struct emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

static LLVMBasicBlockRef branch_against(const struct emitter *e, LLVMBuilderRef at,
                                        LLVMValueRef condition, uint32_t odds)
{
    static const char weights[] = "branch_weights", profile[] = "prof";
    LLVMBasicBlockRef rare = ir_block(e), usual = ir_block(e);
    LLVMValueRef node = LLVMMDNodeInContext(
        e->context, VALUES(LLVMMDStringInContext(e->context, weights, sizeof weights - 1),
                           ir_i32(e, 1), ir_i32(e, odds)));

    LLVMSetMetadata(LLVMBuildCondBr(at, condition, rare, usual),
                    LLVMGetMDKindIDInContext(e->context, profile, sizeof profile - 1), node);
    LLVMPositionBuilderAtEnd(at, rare);
    return usual;
}

LLVMBasicBlockRef ir_rarely(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef condition)
{
    return branch_against(e, at, condition, RARE_ODDS);
}

LLVMBasicBlockRef ir_seldom(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef condition)
{
    return branch_against(e, at, condition, SELDOM_ODDS);
}

void ir_continue_in(LLVMBuilderRef at, LLVMBasicBlockRef block)
{
    LLVMBuildBr(at, block);
    LLVMPositionBuilderAtEnd(at, block);
}

LLVMValueRef ir_opaque(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef vector)
{
    static const char constraints[] = "=v,0";
    LLVMTypeRef type = LLVMFunctionType(e->vector, (LLVMTypeRef[]){e->vector}, 1, false);
    LLVMValueRef identity = LLVMGetInlineAsm(type, "", 0, constraints, sizeof constraints - 1, true,
                                             false, LLVMInlineAsmDialectATT, false);

    return LLVMBuildCall2(at, type, identity, &vector, 1, "");
}

LLVMValueRef ir_count(const struct emitter *e, LLVMBuilderRef at, int64_t ops)
{
    const int64_t member = offsetof(struct wave, executed);
    LLVMValueRef sum =
        LLVMBuildAdd(at, ir_load(e, at, e->i64, e->wave, member), ir_i64(e, (uint64_t)ops), "");

    if (ops)
        ir_store(e, at, sum, e->wave, member);
    return sum;
}

LLVMValueRef ir_runtime(const struct emitter *e, LLVMBuilderRef at, size_t member)
{
    return ir_load(e, at, e->pointer, e->runtime, (int64_t)member);
}

void ir_call_runtime(const struct emitter *e, LLVMBuilderRef at, size_t member,
                     LLVMValueRef *arguments, size_t count)
{
    LLVMTypeRef types[3];

    for (size_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMBuildCall2(at, LLVMFunctionType(LLVMVoidTypeInContext(e->context), types, count, false),
                   ir_runtime(e, at, member), arguments, count, "");
}
