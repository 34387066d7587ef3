/* The constants of isa/timing.def. */
#ifndef ISA_TIMING_H
#define ISA_TIMING_H

#include "isa/target.h"

enum timing_constant {
#define FITTED(id, ...) TIMING_##id,
#define ASSUMED(id, ...) TIMING_##id,
#include "isa/timing.def"
#undef FITTED
#undef ASSUMED
    TIMING_CONSTANT_COUNT
};

struct timing_info {
    const char *name, *text;
    uint32_t value;
    bool is_fitted;
    uint32_t first_guess;
};

const struct timing_info *timing_info(enum timing_constant constant);

/* Its value on this chip. */
uint32_t target_timing(const struct target *target, enum timing_constant constant);

#endif
