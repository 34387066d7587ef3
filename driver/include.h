/* #include, relative to the including file. glslang's C interface looks only in the current
 * folder, and does not tell which files it has read. */
#ifndef DRIVER_INCLUDE_H
#define DRIVER_INCLUDE_H

#include "compiler/compiler.h"

/* Zeros give the defaults. */
struct include_options {
    const struct option_values *folders; /* searched after the including files' own */
    const char *first;                   /* a file to include before the text */
    bool is_hlsl;
};

/* The text with each included file in its place, and #line directives that keep names and lines.
 * Conditions are left to the compiler, so a file that cannot be included becomes an #error.
 * Adds the files that were read to `files`. */
const char *include_expand(struct arena *arena, const char *path, const char *text,
                           struct include_options options, struct path_list *files);

#endif
