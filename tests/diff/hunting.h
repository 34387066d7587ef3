/* Hunts in files, for tests. */
#ifndef TESTS_DIFF_HUNTING_H
#define TESTS_DIFF_HUNTING_H

#include "tests/support/test.h"
#include "tools/diff/diff.h"

/* `options` is a line such as "--inject lost-clamp". A lone shader's frame is small. */
struct diff_subject open_subject(const char *path, const char *options);
struct diff_result hunt_file(const char *path, const char *options, enum diff_effort effort);

/* Checks that nothing was blamed. */
void check_clean(const struct diff_result *result, const char *what);

#endif
