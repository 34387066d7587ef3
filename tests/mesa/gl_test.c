/* radeonsi on the simulated card. */
#include "tests/mesa/exec.h"
#include "util/array.h"

TEST(offscreen)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        expect_rendered("", generations[i], "gl_client offscreen");
}

TEST(a_software_driver_is_turned_away)
{
    expect_rendered("LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=llvmpipe", "fiji",
                    "gl_client offscreen");
}

/* Mesa turns to llvmpipe when it cannot load the card's driver. */
TEST(there_is_no_falling_back)
{
    const struct test_output output =
        test_shell("gcnsim exec -- env MESA_LOADER_DRIVER_OVERRIDE=absent gl_client offscreen");

    CHECK(output.status != STATUS_OK, "%s", output.text);
    CHECK_CONTAINS(output.text, "eglInitialize");
}
