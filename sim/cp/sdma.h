/* gfx9's system DMA engine, SDMA 4. It has packets of its own, and passes by every cache. */
#ifndef SIM_CP_SDMA_H
#define SIM_CP_SDMA_H

#include "sim/cp/ring.h"

/* What is left of an indirect buffer. */
struct sdma {
    struct gpu *gpu;
    uint64_t address;
    uint32_t dwords;
};

/* As ring_run. */
enum ring_state sdma_run(struct sdma *sdma, struct error *error);

#endif
