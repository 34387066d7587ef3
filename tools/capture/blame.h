/* From a wrong pixel or word to the stage and the instruction that made it. */
#ifndef TOOLS_CAPTURE_BLAME_H
#define TOOLS_CAPTURE_BLAME_H

#include "tools/capture/sites.h"
#include "tools/diff/diff.h"

/* Sets the result's `stage_name` and `instruction`, as far as they can be told. It reruns both
 * launches. The PC counts from the shader's entry point. */
void blame_site(struct arena *arena, struct watched launches[2], const struct output_site *site,
                struct diff_result *result);

#endif
