#include "isa/timing.h"

_Static_assert((int)TIMING_CONSTANT_COUNT <= (int)MAX_TIMING_CONSTANTS, "struct target has room");

static const struct timing_info constants[] = {
#define FITTED(id, name, value, guess, text) {name, text, value, true, guess},
#define ASSUMED(id, name, value, text) {name, text, value},
#include "isa/timing.def"
#undef FITTED
#undef ASSUMED
};

const struct timing_info *timing_info(enum timing_constant constant)
{
    return &constants[constant];
}

uint32_t target_timing(const struct target *target, enum timing_constant constant)
{
    return target->timing_overrides >> constant & 1 ? target->timing[constant]
                                                    : constants[constant].value;
}
