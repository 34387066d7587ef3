/* The backward slice of a wave's control flow over a short trace: the ops and registers that decide
 * where the wave goes and where it stores. */
#ifndef SIM_ENGINE_ACCURATE_CONTROL_SLICE_H
#define SIM_ENGINE_ACCURATE_CONTROL_SLICE_H

#include "sim/check/registers.h"
#include "sim/core/wave.h"

enum { TRACE_OPS = 2048, SLICE_TABLE_SIZE = 4096 };

struct traced_op {
    const struct op *op;
    uint64_t exec;
};

struct control_slice {
    struct register_set live; /* at the start of the trace */
    bool has_barrier;
    /* By address. An op that another has displaced counts as not traced. */
    struct sliced_op {
        const struct op *op;
        bool decides;
    } ops[SLICE_TABLE_SIZE];
};

void control_slice_find(struct control_slice *slice, const struct traced_op trace[TRACE_OPS]);

/* NULL if the op was not traced. */
static inline const struct sliced_op *control_slice_op(const struct control_slice *slice,
                                                       const struct op *op)
{
    const struct sliced_op *entry = &slice->ops[op->address / 4 % SLICE_TABLE_SIZE];
    return entry->op == op ? entry : NULL;
}

/* Whether two states of the wave have the same values in the slice's registers. */
bool control_slice_repeats(const struct control_slice *slice, const struct wave *a,
                           const struct wave *b);

#endif
