/* `./dev jit` sets JIT_TEST_ROUNDS, to repeat the random tests with further seeds. */
#ifndef TESTS_JIT_ROUNDS_H
#define TESTS_JIT_ROUNDS_H

#include <stdint.h>
#include <stdlib.h>

static inline uint32_t test_rounds(void)
{
    const char *setting = getenv("JIT_TEST_ROUNDS");
    return setting ? (uint32_t)strtoul(setting, NULL, 10) : 1;
}

#endif
