/* A sample of a draw's pixels: bands of a few rows, spread evenly over the frame. */
#ifndef TOOLS_DIFF_BANDS_H
#define TOOLS_DIFF_BANDS_H

#include "sim/core/workload.h"

struct bands {
    const struct workload *whole; /* of a pixel shader */
    uint32_t stride;              /* one band in this many is shaded */
};

/* The same waves without their other lanes. The bands must last as long as the workload. */
struct workload bands_workload(struct bands *bands);

#endif
