/* A locale that writes 0,5, made on the spot since few hosts have one installed. */
#ifndef TESTS_SUPPORT_LOCALE_H
#define TESTS_SUPPORT_LOCALE_H

#include "tests/support/test.h"

/* Sets the process's LC_NUMERIC. */
void test_use_decimal_comma(void);

#endif
