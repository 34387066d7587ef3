/* Which draws a run may cut short, if only some pixels of some outputs will be compared. */
#ifndef TOOLS_DIFF_DEMAND_H
#define TOOLS_DIFF_DEMAND_H

#include "tools/diff/stages.h"

enum demand { DEMAND_NONE, DEMAND_PIXELS, DEMAND_WHOLE };

/* Which waves of the fragment shader with that name can have an effect on the pixels: none, those
 * that cover one, or any. In doubt it is any. */
enum demand shader_demand(const struct diff_walk *walk, const struct pixel_set *pixels,
                          const char *shader);

#endif
