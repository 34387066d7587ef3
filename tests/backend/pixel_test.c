/* Fragment shaders, which need a scene to run in. */
#include "tests/backend/machine.h"

TEST(helpers_demote_and_discard)
{
    static const char *const settings[] = {"", "-O0 --max-vgprs 8"};
    for (uint32_t chip = 0; chip < CHIP_COUNT; chip++) {
        for (uint32_t i = 0; i < COUNT_OF(settings); i++) {
            struct test_output output =
                test_shell("gcnsim run tests/backend/helpers.amber --validate --gpu %s %s -o '%s'",
                           test_chips[chip], settings[i], test_path("frame.png"));
            CHECK(output.status == 0, "%s %s: %s", test_chips[chip], settings[i], output.text);
        }
    }
}

TEST(derivatives_need_whole_quads)
{
    struct test_output output =
        test_shell("gcnsim run tests/backend/helpers.amber --inject missing-wqm -o '%s'",
                   test_path("frame.png"));
    CHECK_EQUAL(output.status, STATUS_MISMATCH);
}
