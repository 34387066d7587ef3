/* Runs the gcnsim program in the test's own folder, and checks what it says. */
#ifndef TESTS_CLI_EXPECT_H
#define TESTS_CLI_EXPECT_H

#include <jansson.h>

#include "tests/support/command.h"

/* Checks that the command fails with just one line, which contains `cause`. */
void expect_error(enum status status, const char *command, const char *cause);

/* A value in a JSON file of the test's folder, as compact JSON. `path` is such as "l1.hits" or
 * "findings.0.pc". */
const char *json_at(const char *file, const char *path);

/* The dwords of a file, in hexadecimal with spaces between them. */
const char *words_of(const char *file);

#endif
