/* The result of a hunt or a comparison, for people and for scripts. */
#ifndef DRIVER_DIFF_VERDICT_H
#define DRIVER_DIFF_VERDICT_H

#include "driver/diff/diff.h"
#include "driver/report.h"

/* The pass, what went wrong and where, the start of what the pass changed, and what was excused. */
void verdict_print(const struct diff_result *result, struct text *text);

/* docs/miscompiles.md lists the keys. */
json_t *verdict_json(const struct diff_result *result);

#endif
