/* The vertex in which two runs of one draw differ most. */
#ifndef TOOLS_CAPTURE_WORST_VERTEX_H
#define TOOLS_CAPTURE_WORST_VERTEX_H

#include "tools/diff/locate.h"

/* Uses the locator's `run`, and gives it that lane and its wrong word. Returns false if no export
 * differs by more than rounding. */
bool locate_worst_vertex(struct locator *locator);

#endif
