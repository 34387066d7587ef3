/* libFuzzer's entry points. GCNSIM_FUZZ_TARGET chooses the target. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/hostile/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct hostile_target *chosen_target(void)
{
    const char *name = getenv("GCNSIM_FUZZ_TARGET");

    for (uint32_t i = 0; name && hostile_target_at(i); i++) {
        if (strcmp(hostile_target_at(i)->name, name) == 0)
            return hostile_target_at(i);
    }
    fputs("GCNSIM_FUZZ_TARGET names no target of tests/hostile/targets.c\n", stderr);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hostile_run(chosen_target(), data, size);
    return 0;
}
