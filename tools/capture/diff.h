/* Compares two captures of one program, launch by launch. docs/captures.md has the method. */
#ifndef TOOLS_CAPTURE_DIFF_H
#define TOOLS_CAPTURE_DIFF_H

#include "tools/diff/diff.h"

/* Both jobs are captures, and the first is the reference. */
bool diff_captures(struct arena *arena, const struct diff_subject subjects[2],
                   struct diff_result *result, struct error *error);

#endif
