/* A file that is written bit by bit, and replaces the old one whole or not at all. Devices, pipes
 * and open descriptors such as /dev/stdout are written directly. */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "util/file.h"

struct output {
    FILE *file;
    const char *path;
    char final[PATH_MAX];        /* the path, once links are followed */
    char partial[PATH_MAX + 64]; /* its name just before that one; empty if written directly */
    bool is_nameless;            /* so far, and so nothing is left if the process dies */
};

/* The path must last until the output is closed. */
bool output_open(struct output *output, const char *path, struct error *error);

/* Fails, and keeps the old file, if a write to `file` failed or `complete` is false. */
bool output_close(struct output *output, bool complete, struct error *error);

/* Fails as output_open would, but changes nothing: for refusing a path before a long run. */
bool output_check(const char *path, struct error *error);

/* Whether the path is "-", or another name for standard output. */
bool output_is_standard(const char *path);

/* Equal for all paths to one regular file, even if it is yet to be made. NULL for anything else. */
const char *output_identity(struct arena *arena, const char *path);

/* Makes the folder unless it is there, and fails if it takes no files. Its parent must exist. */
bool output_make_folder(const char *path, struct error *error);

#endif
