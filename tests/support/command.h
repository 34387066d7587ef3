/* Shell commands that run in the test's own folder. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "tests/support/test.h"

/* Checks the command's exit status, and returns its output. */
const char *expect_status(enum status status, const char *command);

/* The same, and checks that the output contains `clue`. */
void expect_output(enum status status, const char *command, const char *clue);

#endif
