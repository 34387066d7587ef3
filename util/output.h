/* A file that is written bit by bit, and replaces the old one whole or not at all. Devices and
 * pipes are written directly. */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "util/error.h"

struct output {
    FILE *file;
    const char *path;
    char final[PATH_MAX];
    char partial[PATH_MAX + 32]; /* where it is until it is complete; empty if written directly */
};

/* The path must last until the output is closed. */
bool output_open(struct output *output, const char *path, struct error *error);

/* Fails, and keeps the old file, if a write to `file` failed or `complete` is false. */
bool output_close(struct output *output, bool complete, struct error *error);

#endif
