/* How traces, debuggers and heat maps watch the accurate engine. Watching changes neither results
 * nor cycles, unless waves race in LDS with plain accesses.
 *
 * Hooks run on the thread that launched, and may take as long as they like: a debugger prompts
 * inside one. Each wave's events come in order, but different waves' may come ahead of each other's
 * time. Cycles count from the GPU's creation. To end the launch, set gpu_options.cancel. */
#ifndef SIM_ENGINE_ACCURATE_OBSERVER_H
#define SIM_ENGINE_ACCURATE_OBSERVER_H

#include "sim/core/workload.h"

struct access;

struct wave_event {
    struct wave *wave;
    uint64_t cycle;
    uint32_t cu, simd, slot; /* the slot is among the SIMD's */
    /* The wave's totals so far. */
    uint64_t start_cycle, stall_cycles, l1_misses, l2_misses;
};

struct progress {
    uint64_t cycle, instructions;
    uint64_t streams_started, stream_count; /* of this launch */
};

/* Any hook may be NULL. */
struct observer {
    void *context;
    void (*launch_start)(void *context, const struct workload *workload, uint64_t cycle);
    void (*launch_end)(void *context, const struct workload *workload, uint64_t cycle);
    /* The wave's registers and its group's data are set. At the end, registers that no
     * instruction read since they were written are right only with `before_op` or `after_op`. */
    void (*wave_start)(void *context, const struct wave_event *event);
    void (*wave_end)(void *context, const struct wave_event *event);
    /* Both have the cycle at which the op issued. The checkers see the op between the two. A load's
     * destination shows its result at once, though instructions see it only when it arrives. */
    void (*before_op)(void *context, const struct wave_event *event, const struct op *op);
    void (*after_op)(void *context, const struct wave_event *event, const struct op *op);
    /* Called about every million instructions. */
    void (*progress)(void *context, const struct progress *progress);
    /* Before a load, store or atomic reaches memory. An instruction may make several. */
    void (*before_access)(void *context, const struct wave *wave, const struct op *op,
                          const struct access *access);
    /* Between launches, before the command processor or SDMA copies memory. */
    void (*before_copy)(void *context, uint64_t to, uint64_t from, uint64_t size);
};

/* False for one that only follows launches and their progress, which then costs nothing. */
static inline bool observer_sees_waves(const struct observer *observer)
{
    return observer && (observer->wave_start || observer->wave_end || observer->before_op ||
                        observer->after_op || observer->before_access);
}

#endif
