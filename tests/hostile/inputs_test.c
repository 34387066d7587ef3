/* Replays the inputs that once broke a target: inputs/TARGET/ holds them. */
#include <glob.h>

#include "tests/hostile/targets.h"
#include "tests/support/test.h"
#include "util/random.h"

TEST(inputs_that_once_did_harm_do_none)
{
    size_t replayed = 0;

    for (uint32_t i = 0; hostile_target_at(i); i++) {
        const struct hostile_target *target = hostile_target_at(i);
        glob_t found = {0};
        glob(arena_printf(test_arena(), "tests/hostile/inputs/%s/*", target->name), 0, NULL,
             &found);
        for (size_t n = 0; n < found.gl_pathc; n++, replayed++) {
            struct bytes input;
            struct error error;
            REQUIRE(file_read(test_arena(), found.gl_pathv[n], &input, &error), "%s",
                    error.message);
            hostile_run(target, input.data, input.size);
        }
        globfree(&found);
    }
    CHECK(replayed > 0, "no inputs were found");
}

TEST(only_the_decoder_takes_noise)
{
    struct random random = {1};
    uint8_t noise[259];

    for (uint32_t i = 0; hostile_target_at(i); i++) {
        const struct hostile_target *target = hostile_target_at(i);
        for (size_t size = sizeof noise - 4; size < sizeof noise; size++) {
            for (size_t n = 0; n < size; n++)
                noise[n] = (uint8_t)(1 + random_below(&random, UINT8_MAX));
            CHECK(hostile_run(target, noise, size) == (strcmp(target->name, "decoder") == 0),
                  "%s, %zu bytes", target->name, size);
        }
    }
}
