/* Hazard windows. An instruction that follows another too closely, by isa/hazard.h, reads the
 * registers as they were before that other. This is an assumption: the manuals only say that the
 * result is undefined. */
#ifndef SIM_ENGINE_ACCURATE_HAZARD_WINDOW_H
#define SIM_ENGINE_ACCURATE_HAZARD_WINDOW_H

#include "sim/core/wave.h"

struct windows {
    uint32_t open; /* a bit for each item */
    struct window *items;
};

/* Runs the op's handler inside the wave's open windows, and opens the op's own if told to. Only an
 * op with a hazard ahead needs one, so correct code has none. */
const struct op *windows_run(struct windows *windows, struct arena *arena, struct wave *wave,
                             const struct op *op, bool opens);

#endif
