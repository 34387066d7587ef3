/* Accesses that take effect late, as their counter falls. The handlers and the caches move the
 * bytes at issue; what was there before is kept here, and shown to whatever may overtake the
 * access. What is forgotten has merely taken effect early, which the chip may do too. */
#ifndef SIM_ENGINE_ACCURATE_LATE_EFFECTS_H
#define SIM_ENGINE_ACCURATE_LATE_EFFECTS_H

#include "sim/exec/memory/access.h"
#include "util/array.h"

struct late_stores;
struct timed_wave;

enum { LATE_SCALAR_LOADS = 4 };

/* A wave's last scalar loads that went to L2. */
struct late_scalar_loads {
    uint64_t last_end;
    uint32_t count;
    struct late_scalar_load {
        uint64_t address, end;
        uint16_t sgpr, dwords;
    } items[LATE_SCALAR_LOADS];
};

/* A load to LDS, from its issue until it lands. */
struct lds_transfer {
    const struct timed_wave *loader;
    uint64_t lanes, end;
    uint32_t addresses[WAVE_LANES], dwords[WAVE_LANES];
};

/* As hierarchy_access, for the memory instruction that is running. */
bool HOST(late_effects_access)(struct timed_wave *timed, const struct op *op,
                               const struct access *access);

/* For a scalar load at `now`. False if no store to the line can be in flight. */
bool HOST(late_effects_touch_line)(struct late_stores *stores, uint64_t line, uint64_t now);

/* Before the handler of a load writes to LDS. */
void HOST(late_effects_hold_lds)(struct timed_wave *timed, const struct access *access);

/* After the handler, with the cycle in which the instruction's counter falls. */
void HOST(late_effects_schedule)(struct timed_wave *timed, uint64_t end);

/* Before each op, while the wave's group has transfers. */
void HOST(late_effects_land)(struct timed_wave *timed, const struct op *op, uint64_t now);

#endif
