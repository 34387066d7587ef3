/* Runs the client programs under `gcnsim exec`. */
#ifndef TESTS_MESA_EXEC_H
#define TESTS_MESA_EXEC_H

#include "tests/support/command.h"

/* One chip of each generation. */
extern const char *const generations[4];

/* `before` goes before the command: variables, or xvfb-run. Checks the status, and that the last
 * of the client's cases passed. Returns the output. */
const char *expect_client(enum status status, const char *before, const char *options,
                          const char *client_and_cases);

/* The same for status 0 on a chip, and checks that Mesa's AMD driver names that as the renderer. */
void expect_rendered(const char *before, const char *chip, const char *client_and_cases);

#endif
