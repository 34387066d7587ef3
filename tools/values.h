/* A run's outputs as numbers. */
#ifndef TOOLS_VALUES_H
#define TOOLS_VALUES_H

#include <jansson.h>

#include "driver/job.h"

/* A line for each element, for FileCheck to match: "out[3] = 1.5 (0x3fc00000)". Elements of no
 * known type are dwords, or bytes if the size is no multiple of four. */
void output_print(const struct job_result *result, const struct job_output *output,
                  struct text *text);

/* For each lane a number, a list of them, or null if it did not return; null for void. A float that
 * is not finite, and a number above 2^63, are strings. */
json_t *returned_json(struct arena *arena, const struct job_result *result);

#endif
