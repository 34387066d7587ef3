/* How long the addresses of an access keep LDS, or the path to L1, busy. */
#ifndef SIM_ENGINE_ACCURATE_BANKS_H
#define SIM_ENGINE_ACCURATE_BANKS_H

#include "sim/check/check.h"

/* L1 takes the addresses of four lanes in a cycle. */
enum { QUAD_CYCLES = WAVE_LANES / 4 };

struct bank_cycles {
    uint16_t total;
    uint16_t conflicts; /* the part that better addresses would have saved */
};

/* A memo of LDS accesses by their shape: how their lanes lie, wherever the first is. Most code has
 * few. Zeroed, it is empty. */
struct lds_shapes {
    uint32_t count;
    uint16_t *slots; /* a hash table of 1 + each one's place */
    struct lds_shape *items;
    struct arena *arena;
};

/* Between launches. */
void HOST(lds_shapes_trim)(struct lds_shapes *shapes);

struct bank_cycles HOST(lds_measure)(struct lds_shapes *shapes, const struct access *access,
                                     struct lds_footprint *footprint);

uint32_t HOST(l1_cycles)(const struct wave *wave, const struct inst *inst,
                         const struct access *access);

/* For a sample, which reads each tap with an access of its own. The filter takes four 32-bit taps
 * for each of four lanes in a cycle, and wider ones in proportion. */
static inline uint32_t tap_cycles(const struct access *access)
{
    return QUAD_CYCLES / 4 * (uint32_t)divide_up(access->bytes, 4);
}

#endif
