/* What the client programs share. Each runs the cases that its arguments name. */
#ifndef TESTS_MESA_CLIENTS_CLIENT_H
#define TESTS_MESA_CLIENTS_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/array.h"

/* Not one of gcnsim's own statuses. */
enum { CLIENT_FAILED = 9 };

struct client_case {
    const char *name;
    void (*run)(void);
};

/* Prints "NAME passed" after each. */
int client_main(char **argv, const struct client_case *cases, size_t count);

_Noreturn void client_fail(const char *file, int line, const char *what, int64_t actual,
                           int64_t wanted);

#define EXPECT_EQUAL(actual, wanted)                                    \
    do {                                                                \
        const int64_t actual_ = (actual), wanted_ = (wanted);           \
        if (actual_ != wanted_)                                         \
            client_fail(__FILE__, __LINE__, #actual, actual_, wanted_); \
    } while (0)
#define EXPECT(condition) EXPECT_EQUAL((bool)(condition), true)
#define OK(call) EXPECT_EQUAL(call, 0)

#endif
