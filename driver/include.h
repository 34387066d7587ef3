/* #include, relative to the including file. glslang's C interface looks only in the current
 * folder, and does not tell which files it has read. */
#ifndef DRIVER_INCLUDE_H
#define DRIVER_INCLUDE_H

#include "util/file.h"

/* The text with each included file in its place, and #line directives that keep names and lines.
 * Conditions are left to the compiler, so a file that cannot be included becomes an #error.
 * Adds the files that were read to `files`. */
const char *include_expand(struct arena *arena, const char *path, const char *text,
                           struct path_list *files);

#endif
