/* Short programs with the values that they must leave in s0 and s1. */
#ifndef TESTS_SEMANTICS_SNIPPET_H
#define TESTS_SEMANTICS_SNIPPET_H

#include "tests/semantics/chips.h"

/* At the start EXEC is full, v0 holds the lane's number, s100 the wave's, M0 is -1, and the other
 * registers and LDS are zero. */
struct snippet {
    const char *code;
    uint32_t s0, s1;
    enum gfx_level first;
    bool not_on_gfx9;
    uint32_t waves; /* 0 for one */
};

/* Runs each on every generation that has it, in both engines. */
void check_snippets(const struct snippet *snippets, size_t count);

#endif
