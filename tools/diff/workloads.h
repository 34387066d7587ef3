/* A launch's waves in another order, or only those that cover certain pixels. */
#ifndef TOOLS_DIFF_WORKLOADS_H
#define TOOLS_DIFF_WORKLOADS_H

#include "sim/core/workload.h"

struct pixel_set {
    uint32_t width, height;
    bool *has;                   /* row after row */
    ARRAY(const char *) outputs; /* the names of those that matter, images or not */
};

struct altered_workload {
    const struct workload *whole;
    const struct pixel_set *pixels; /* NULL for every wave; else a pixel shader's */
    uint32_t order_seed;            /* 0 keeps the order, 1 reverses it, and others shuffle it */
};

/* `altered` must last as long as the workload. */
struct workload workload_alter(struct altered_workload *altered);

#endif
