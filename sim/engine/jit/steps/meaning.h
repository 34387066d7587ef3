/* In place of stamp.h's handlers: each vector meaning as a step. */
#ifndef SIM_ENGINE_JIT_STEPS_MEANING_H
#define SIM_ENGINE_JIT_STEPS_MEANING_H

#include "sim/engine/jit/steps/step.h"
#include "sim/exec/valu/valu.h"

struct meaning_result {
    vu32 low, high;
    vmask mask;
};

#define MEANING_STEP(name, need)                                                               \
    STEP(struct meaning_result, name, vu32 low0, vu32 high0, vu32 low1, vu32 high1, vu32 low2, \
         vu32 high2, vmask mask, uint32_t first, uint32_t mode, uint32_t chip, uint32_t clamp) \
    {                                                                                          \
        struct valu v = {{.u = low0, .high = high0},                                           \
                         {.u = low1, .high = high1},                                           \
                         {.u = low2, .high = high2},                                           \
                         {.u = {0}},                                                           \
                         mask,                                                                 \
                         first,                                                                \
                         mode,                                                                 \
                         chip,                                                                 \
                         clamp};                                                               \
        name(&v);                                                                              \
        return (struct meaning_result){v.d.u, v.d.high, v.mask};                               \
    }

#define STEP_COLD MEANING_STEP
#define STEP_WARM MEANING_STEP
#define STEP_HOT1 MEANING_STEP
#define STEP_HOT2 MEANING_STEP
#define STEP_HOT3 MEANING_STEP
#define STEP_SAME(name, other)
#define STEP_SWAPPED(name, other)
#define STEP_SHORT(name, other)
#define STEP_HALF(name, other)

#define VALU_STAMP(kind, name, detail) STEP_##kind(name, detail)
#define VALU_ENTRY(kind, name, detail)

#endif
