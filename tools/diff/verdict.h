/* The result of a hunt or a comparison, for people and for scripts. */
#ifndef TOOLS_DIFF_VERDICT_H
#define TOOLS_DIFF_VERDICT_H

#include "tools/diff/diff.h"
#include "tools/report.h"

/* The pass, what went wrong and where, the start of what the pass changed, and what was excused. */
void verdict_print(const struct diff_result *result, struct text *text);

/* docs/miscompiles.md lists the keys. */
json_t *verdict_json(const struct diff_result *result);

#endif
