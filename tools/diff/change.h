/* What a pass did to the text of the IR. */
#ifndef TOOLS_DIFF_CHANGE_H
#define TOOLS_DIFF_CHANGE_H

#include "util/arena.h"

/* The lines that went ("-") and came ("+"), in hunks headed by their line numbers. Of hunks that
 * drop and add the same words, the first stands for all. */
const char *change_describe(struct arena *arena, const char *before, const char *after);

#endif
