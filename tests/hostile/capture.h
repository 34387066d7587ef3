#ifndef TESTS_HOSTILE_CAPTURE_H
#define TESTS_HOSTILE_CAPTURE_H

#include "util/file.h"

/* The input is a capture's file, or else its records, which are then put in one: no mutation would
 * get past the checksums. */
bool hostile_run_capture(struct arena *arena, struct bytes input, struct error *error);

#endif
