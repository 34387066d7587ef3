/* What is behind the public handles. Each lives in its own arena. */
#ifndef FRONTEND_API_HANDLES_H
#define FRONTEND_API_HANDLES_H

#include "driver/job.h"
#include "frontend/api/gcnsim.h"

struct gcnsim_gpu {
    struct device *device;
    struct arena arena;
};

struct gcnsim_program {
    struct device *device;
    struct input input; /* always machine code */
    const char *listing;
    struct arena arena;
};

/* Hands an error to the caller, if it is wanted. Returns false. */
bool api_fail(gcnsim_error *to, const struct error *from);

#endif
