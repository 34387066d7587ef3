/* Tells the differences that rounding can make from those that it cannot. */
#ifndef TOOLS_CAPTURE_ROUNDING_H
#define TOOLS_CAPTURE_ROUNDING_H

#include "tools/capture/sites.h"

/* Returns those that it cannot. It may rerun both launches, and leaves their first results. */
struct output_sites rounding_sift(struct arena *arena, struct watched launches[2],
                                  const struct output_sites *sites);

#endif
