/* The pixels that a command draws. */
#ifndef TESTS_CLI_PICTURE_H
#define TESTS_CLI_PICTURE_H

#include "tests/cli/expect.h"
#include "util/array.h"

/* Runs "gcnsim run ARGUMENTS", and gives its pixels from the top left, as in "ff0000 00ff00". */
const char *pixels_of(const char *arguments);

/* Writes a picture of 2x2 pixels: red and green above, and blue and white below. */
void write_quarters(const char *name);

#define QUARTERS "ff0000 00ff00 0000ff ffffff"
#define QUARTERS_TURNED_OVER "0000ff ffffff ff0000 00ff00"

#endif
