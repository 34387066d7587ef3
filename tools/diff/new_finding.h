/* Tells a finding that the reference has too from one that is new. */
#ifndef TOOLS_DIFF_NEW_FINDING_H
#define TOOLS_DIFF_NEW_FINDING_H

#include "tools/diff/diff.h"

/* The first of the run's findings that is at no place of the known ones, or NULL. Source lines
 * count only if both are from the same source. */
const struct finding *first_new_finding(const struct placed_findings *found,
                                        const struct placed_findings *known, bool same_source);

#endif
