/* What is behind the public handles. Each lives in its own arena. */
#ifndef FRONTEND_API_HANDLES_H
#define FRONTEND_API_HANDLES_H

#include "driver/job.h"
#include "frontend/api/gcnsim.h"
#include "util/host_state.h"
#include "util/trap.h"

struct gcnsim_gpu {
    struct device *device;
    bool is_lost; /* a launch was abandoned for lack of memory */
    struct arena arena;
};

struct gcnsim_program {
    gcnsim_gpu *gpu;
    struct input input; /* always machine code */
    const char *listing;
    char *info;
    struct text printed; /* by the last gcnsim_run */
    struct arena arena;
};

/* Hands an error to the caller, if it is wanted. Returns false. */
bool api_fail(gcnsim_error *to, const struct error *from);
bool api_fail_out_of_memory(gcnsim_error *to);

/* Starts each function that computes or allocates. A test of TRAP_SPRUNG must follow. */
#define ENTER_API           \
    USE_DEFAULT_HOST_STATE; \
    SET_TRAP

#endif
