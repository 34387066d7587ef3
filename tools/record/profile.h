/* The listing of --profile: each instruction that ran, with its time, stalls and misses. */
#ifndef TOOLS_RECORD_PROFILE_H
#define TOOLS_RECORD_PROFILE_H

#include "sim/gpu.h"
#include "sim/timing/statistics.h"
#include "util/text.h"

/* Covers all the code that has run on the GPU. Appends nothing with the fast engine. */
void profile_print(const struct gpu *gpu, struct text *text);
void profile_print_code(const struct target *target, const struct profile *profile,
                        struct text *text);

#endif
