/* The listing of --profile: each instruction that ran, with its time, stalls and misses. */
#ifndef TOOLS_RECORD_PROFILE_H
#define TOOLS_RECORD_PROFILE_H

#include "driver/device.h"
#include "sim/timing/statistics.h"
#include "util/text.h"

/* Covers all the code that has run on the GPU. Appends nothing with the fast engine. The
 * device that loaded the code knows its source lines; it may be NULL. */
void profile_print(const struct gpu *gpu, const struct device *device, struct text *text);

/* `source` has the lines of the code, or is NULL. */
void profile_print_code(const struct target *target, const struct profile *profile,
                        const struct program *source, struct text *text);

#endif
