/* How long the addresses of an access keep LDS, or the path to L1, busy. */
#ifndef SIM_ENGINE_ACCURATE_BANKS_H
#define SIM_ENGINE_ACCURATE_BANKS_H

#include "sim/exec/memory/access.h"

/* L1 takes the addresses of four lanes in a cycle. */
enum { QUAD_CYCLES = WAVE_LANES / 4 };

struct bank_cycles {
    uint16_t total;
    uint16_t conflicts; /* the part that better addresses would have saved */
};

struct bank_cycles lds_cycles(const struct access *access);

uint32_t l1_cycles(const struct wave *wave, const struct inst *inst, const struct access *access);

/* For a sample, which reads each tap with an access of its own. */
uint32_t tap_cycles(const struct access *access);

#endif
