/* The steps' bitcode, which is part of this program. Only the functions that are called are read.
 */
#include <assert.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>

#include "sim/engine/jit/translator/emitter.h"

enum { MAX_ARGUMENTS = 16, MAX_NAME_BYTES = 64 };

#define EMBED(name, file)                                                              \
    __asm__(".pushsection .rodata\n.balign 4\n" #name ": .incbin \"" file "\"\n" #name \
            "_end:\n.popsection");                                                     \
    extern const char name[], name##_end[]

#ifdef STEPS_AVX2
EMBED(steps_avx2, STEPS_AVX2);
#endif
#ifdef STEPS_AVX512
EMBED(steps_avx512, STEPS_AVX512);
#endif

static const struct {
    const char *start, *end;
    uint32_t lanes;
} builds[HOST_PATH_COUNT] = {
#ifdef STEPS_AVX2
    [HOST_AVX2] = {steps_avx2, steps_avx2_end, 8},
#endif
#ifdef STEPS_AVX512
    [HOST_AVX512] = {steps_avx512, steps_avx512_end, 16},
#endif
};

static LLVMValueRef find_step(const struct emitter *e, const char *name)
{
    char symbol[MAX_NAME_BYTES];

    snprintf(symbol, sizeof symbol, "step.%s", name);
    return LLVMGetNamedFunction(e->steps, symbol);
}

/* It assumes as little of denormals as they do. */
LLVMValueRef library_add_function(const struct emitter *e, const char *name)
{
    static const char *const shared[] = {"target-cpu", "target-features", "tune-cpu",
                                         "denormal-fp-math"};
    static const char nounwind[] = "nounwind";
    LLVMValueRef function = LLVMAddFunction(e->module, name, e->handler);

    for (size_t i = 0; i < COUNT_OF(shared); i++)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                LLVMGetStringAttributeAtIndex(find_step(e, "select"),
                                                              LLVMAttributeFunctionIndex, shared[i],
                                                              strlen(shared[i])));
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(e->context,
                                LLVMGetEnumAttributeKindForName(nounwind, sizeof nounwind - 1), 0));
    return function;
}

static void make_types(struct emitter *e)
{
    e->i1 = LLVMInt1TypeInContext(e->context);
    e->i8 = LLVMInt8TypeInContext(e->context);
    e->i32 = LLVMInt32TypeInContext(e->context);
    e->i64 = LLVMInt64TypeInContext(e->context);
    e->pointer = LLVMPointerTypeInContext(e->context, 0);
    e->vector = LLVMVectorType(e->i32, e->lanes);
    e->handler = LLVMFunctionType(e->pointer, (LLVMTypeRef[]){e->pointer, e->pointer}, 2, false);
}

bool library_open(struct emitter *e)
{
    const uint32_t path = e->request->host_path;

    if (path >= HOST_PATH_COUNT || !builds[path].start)
        return false;
    e->lanes = builds[path].lanes;
    e->context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(e->context, true);
    if (LLVMGetBitcodeModuleInContext2(
            e->context,
            LLVMCreateMemoryBufferWithMemoryRange(builds[path].start,
                                                  (size_t)(builds[path].end - builds[path].start),
                                                  "steps", false),
            &e->steps))
        return false;
    e->module = LLVMModuleCreateWithNameInContext("gcn", e->context);
    LLVMSetTarget(e->module, LLVMGetTarget(e->steps));
    LLVMSetDataLayout(e->module, LLVMGetDataLayoutStr(e->steps));
    make_types(e);
    e->variables = LLVMCreateBuilderInContext(e->context);
    e->before = LLVMCreateBuilderInContext(e->context);
    e->loop = LLVMCreateBuilderInContext(e->context);
    e->after = LLVMCreateBuilderInContext(e->context);
    e->runtime = LLVMAddGlobal(e->module, e->i8, RUNTIME_SYMBOL);
    LLVMSetVisibility(e->runtime, LLVMHiddenVisibility);
    return true;
}

bool library_has(const struct emitter *e, const char *name)
{
    return find_step(e, name);
}

static uint32_t flatten(LLVMBuilderRef at, const LLVMValueRef *arguments, size_t count,
                        LLVMValueRef *flat)
{
    uint32_t total = 0;

    for (size_t i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(arguments[i]);
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            flat[total++] = arguments[i];
            continue;
        }
        for (uint32_t member = 0; member < LLVMCountStructElementTypes(type); member++)
            flat[total++] = ir_member(at, arguments[i], member);
    }
    return total;
}

LLVMValueRef library_call(const struct emitter *e, LLVMBuilderRef at, const char *name,
                          const LLVMValueRef *arguments, size_t count)
{
    LLVMValueRef step = find_step(e, name), flat[MAX_ARGUMENTS];
    LLVMTypeRef type = LLVMGlobalGetValueType(step), parameters[MAX_ARGUMENTS];
    const char *symbol = LLVMGetValueName2(step, &(size_t){0});
    LLVMValueRef declared = LLVMGetNamedFunction(e->module, symbol);
    const uint32_t total = flatten(at, arguments, count, flat);

    assert(total == LLVMCountParamTypes(type));
    if (!declared)
        declared = LLVMAddFunction(e->module, symbol, type);
    LLVMGetParamTypes(type, parameters);
    for (uint32_t i = 0; i < total; i++) {
        if (LLVMGetTypeKind(parameters[i]) == LLVMIntegerTypeKind)
            flat[i] = ir_resize(at, flat[i], parameters[i]);
    }
    LLVMValueRef call = LLVMBuildCall2(at, type, declared, flat, total, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(step));
    return call;
}

/* The linker takes a linkonce definition only if it is used, and an internal one is optimised best.
 */
bool library_link(struct emitter *e)
{
    for (LLVMValueRef each = LLVMGetFirstFunction(e->steps); each;
         each = LLVMGetNextFunction(each)) {
        if (!LLVMIsDeclaration(each) && LLVMGetLinkage(each) == LLVMExternalLinkage)
            LLVMSetLinkage(each, LLVMLinkOnceODRLinkage);
    }
    for (LLVMValueRef each = LLVMGetFirstGlobal(e->steps); each; each = LLVMGetNextGlobal(each)) {
        if (!LLVMIsDeclaration(each) && LLVMGetLinkage(each) == LLVMExternalLinkage)
            LLVMSetLinkage(each, LLVMLinkOnceODRLinkage);
    }
    if (LLVMLinkModules2(e->module, e->steps))
        return false;
    for (LLVMValueRef each = LLVMGetFirstFunction(e->module); each;
         each = LLVMGetNextFunction(each)) {
        if (LLVMGetLinkage(each) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(each, LLVMInternalLinkage);
    }
    return true;
}
