/* Global wave sync: semaphores and barriers between waves of any workgroup. */
#ifndef SIM_CORE_GWS_H
#define SIM_CORE_GWS_H

#include "sim/core/wave.h"

enum { GWS_RESOURCES = 64 };

struct gws_resource {
    int32_t counter;
    uint32_t queued;   /* waves waiting at the semaphore */
    uint32_t openings; /* of the barrier so far */
};

struct gws {
    atomic_flag busy;
    struct gws_resource resources[GWS_RESOURCES];
};

/* The handler of every ds_gws instruction. A wave that must wait runs it again. */
const struct op *run_gws(struct wave *wave, const struct op *op);

#endif
