/* The kernels that gcnsim and other OpenCL platforms are compared on, with their inputs.
 * To add one, write kernels/NAME.cl with a kernel of that name, and a row in kernels.def there. */
#ifndef TESTS_OPENCL_WITNESS_WORKLOADS_H
#define TESTS_OPENCL_WITNESS_WORKLOADS_H

#include "util/file.h"

enum { MAX_WORK_ARGUMENTS = 8 };

enum work_argument_kind { WORK_END, WORK_VALUE, WORK_LOCAL, WORK_INPUT, WORK_RESULT };

enum element { U8, U32, U64, F16, F32, F64 };

/* What a buffer starts with. Random floats lie from 0 to 1. */
enum contents { ZEROS, RANDOM, ASCENDING };

struct work_argument {
    enum work_argument_kind kind;
    size_t size;
    enum element element;
    enum contents contents;
    uint64_t bits; /* of a value */
};

struct work {
    size_t grid[2], group[2]; /* the second may be 0 */
    struct work_argument arguments[MAX_WORK_ARGUMENTS + 1];
};

struct workload {
    const char *name, *stresses;
    const char *folder; /* in tests/opencl */
    uint32_t benchmark_scale;
    /* At scale 1 it is a test; the work grows with the scale, at least in proportion. */
    struct work (*describe)(uint32_t scale);
};

static inline bool work_is_buffer(const struct work_argument *argument)
{
    return argument->kind == WORK_INPUT || argument->kind == WORK_RESULT;
}

/* NULL past the last, or if there is none of that name. */
const struct workload *workload_at(uint32_t index);
const struct workload *workload_find(const char *name);

const char *workload_source_path(struct arena *arena, const struct workload *workload);

/* The first bytes of argument `index`, which are the same on every call. */
uint8_t *work_buffer_contents(struct arena *arena, const struct work *work, uint32_t index);

/* Whether two platforms left the same in a buffer. Floats that are results may differ by rounding,
 * as platforms fuse and reorder, and their library functions differ in the last places. */
bool work_buffers_agree(const struct work_argument *argument, const uint8_t *ours,
                        const uint8_t *theirs);

#endif
