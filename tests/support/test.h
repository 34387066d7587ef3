/* The CUnit harness. TEST(name) { ... } in SUITE_test.c joins the suite SUITE.
 * Tests run from the top of the source tree: build/isa_tests [SUITE [TEST]]. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <CUnit/CUnit.h>

#include "util/arena.h"
#include "util/error.h"

void test_register(const char *file, const char *name, void (*body)(void));

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, test_##name);               \
    }                                                              \
    static void test_##name(void)

/* Assertions that explain a failure. REQUIRE also ends the test. */
#define CHECK(condition, ...) test_check(condition, false, __FILE__, __LINE__, __VA_ARGS__)
#define REQUIRE(condition, ...) \
    ((void)(test_check(condition, true, __FILE__, __LINE__, __VA_ARGS__) || (__builtin_trap(), 0)))
#define CHECK_EQUAL(actual, wanted) test_equal(actual, wanted, #actual, __FILE__, __LINE__)
#define CHECK_STRING(actual, wanted) test_string(actual, wanted, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) test_string(actual, part, false, __FILE__, __LINE__)

bool test_check(bool passed, bool fatal, const char *file, uint32_t line, const char *format, ...)
    PRINTF_LIKE(5);
bool test_equal(uint64_t actual, uint64_t wanted, const char *what, const char *file,
                uint32_t line);
bool test_string(const char *actual, const char *wanted, bool whole, const char *file,
                 uint32_t line);

/* Freed after each test. */
struct arena *test_arena(void);

/* A path in a temporary folder that is removed after each test. */
const char *test_path(const char *name);

/* Writes the text to test_path(name), and returns that path. */
const char *test_file(const char *name, const char *text);

struct test_output {
    int status;
    const char *text; /* standard output and standard error */
};

/* Runs a shell command, with the build folder first in PATH so that `gcnsim` is ours. */
struct test_output test_shell(const char *format, ...) PRINTF_LIKE(1);

#endif
