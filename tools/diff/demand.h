/* Which draws a run may cut short, if only some pixels of some outputs will be compared. */
#ifndef TOOLS_DIFF_DEMAND_H
#define TOOLS_DIFF_DEMAND_H

#include "tools/diff/stages.h"

/* Whether the waves of the fragment shader with that name that cover none of the pixels can have no
 * effect on them. */
bool may_skip_pixels(const struct diff_walk *walk, const struct pixel_set *pixels,
                     const char *shader);

#endif
