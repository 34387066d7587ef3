/* The comments in which a text file of either IR says what is expected of it. */
#ifndef TESTS_COMPILER_DIRECTIVE_H
#define TESTS_COMPILER_DIRECTIVE_H

#include <string.h>

#include "tests/support/test.h"

/* The rest of the line after the next `; KEY: `, or NULL. Leaves `*from` at that line's end. */
static inline char *next_directive(const char **from, const char *key)
{
    const char *marker = arena_printf(test_arena(), "; %s: ", key), *start = strstr(*from, marker);
    if (!start)
        return NULL;
    start += strlen(marker);
    *from = start + strcspn(start, "\n");
    return arena_strndup(test_arena(), start, (size_t)(*from - start));
}

static inline char *first_directive(const char *text, const char *key)
{
    return next_directive(&text, key);
}

#endif
