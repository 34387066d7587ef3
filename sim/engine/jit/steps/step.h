/* Steps are the C functions that the translator inlines. They are compiled to LLVM bitcode, once
 * for each host path, and looked up by name. regcall passes each scalar, vector and member of a
 * flat structure as one LLVM value. */
#ifndef SIM_ENGINE_JIT_STEPS_STEP_H
#define SIM_ENGINE_JIT_STEPS_STEP_H

#ifdef JIT_BITCODE
#define STEP_CONVENTION regcall
#else
#define STEP_CONVENTION
#endif

#define STEP_WITH(inlining, result, name, ...)                                          \
    __attribute__((inlining, STEP_CONVENTION)) result step_##name(__VA_ARGS__) __asm__( \
        "step." #name);                                                                 \
    __attribute__((STEP_CONVENTION)) result step_##name(__VA_ARGS__)

#define STEP(...) STEP_WITH(always_inline, __VA_ARGS__)

/* Compiled once for each translation. LLVM knows which registers it spares, so a call is cheap. */
#define CALLED_STEP(...) STEP_WITH(noinline, __VA_ARGS__)

#endif
