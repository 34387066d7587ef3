#include "tests/mesa/exec.h"

#include <string.h>

const char *const generations[4] = {"tahiti", "hawaii", "polaris10", "vega10"};

const char *expect_client(enum status status, const char *before, const char *options,
                          const char *client_and_cases)
{
    const char *output = expect_status(
        status, arena_printf(test_arena(), "MESA_SHADER_CACHE_DISABLE=true %s gcnsim exec %s -- %s",
                             before, options, client_and_cases));

    CHECK_CONTAINS(output,
                   arena_printf(test_arena(), "%s passed", strrchr(client_and_cases, ' ') + 1));
    return output;
}

void expect_rendered(const char *before, const char *chip, const char *client_and_cases)
{
    const char *output = expect_client(
        STATUS_OK, before, arena_printf(test_arena(), "--gpu %s", chip), client_and_cases);

    CHECK(strstr(output, "renderer: AMD Radeon") && strcasestr(output, chip),
          "the renderer is not %s:\n%s", chip, output);
}
