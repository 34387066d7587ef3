/* The kernels that gcnsim and other OpenCL platforms are compared on, with their inputs.
 * To add one, write kernels/NAME.cl with a kernel of that name, and a row in workloads.c. */
#ifndef TESTS_OPENCL_WITNESS_WORKLOADS_H
#define TESTS_OPENCL_WITNESS_WORKLOADS_H

#include "util/file.h"

enum { MAX_WORK_ARGUMENTS = 8 };

enum work_argument_kind { WORK_END, WORK_VALUE, WORK_LOCAL, WORK_BUFFER };

/* What a buffer starts with. Floats lie from 0 to 1. */
enum contents { ZEROS, RANDOM_BITS, RANDOM_FLOATS };

struct work_argument {
    enum work_argument_kind kind;
    size_t size;
    uint64_t bits; /* of a value */
    enum contents contents;
    float tolerance; /* relative, between two platforms' floats in a buffer; 0 for equal bytes */
};

struct work {
    size_t grid[2], group[2]; /* the second may be 0 */
    struct work_argument arguments[MAX_WORK_ARGUMENTS + 1];
};

struct workload {
    const char *name;
    /* At scale 1 it is a test; the work grows with the scale, at least in proportion. */
    struct work (*describe)(uint32_t scale);
};

/* NULL past the last, or if there is none of that name. */
const struct workload *workload_at(uint32_t index);
const struct workload *workload_find(const char *name);

const char *workload_source_path(struct arena *arena, const struct workload *workload);

/* The first bytes of argument `index`, which are the same on every call. */
uint8_t *work_buffer_contents(struct arena *arena, const struct work *work, uint32_t index);

#endif
