/* Mesa's fast clears, with the metadata where its addrlib puts it. */
#include "tests/mesa/exec.h"
#include "util/array.h"

TEST(colors)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        expect_rendered("", generations[i], "gl_clears_client colors");
}

TEST(colors_through_cmask_alone)
{
    expect_rendered("AMD_DEBUG=nodcc", "polaris10", "gl_clears_client colors");
    expect_rendered("AMD_DEBUG=nodcc", "vega10", "gl_clears_client colors");
}

TEST(through_radv)
{
#define ZINK "env MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_DRIVER=zink "
    CHECK_CONTAINS(expect_client(STATUS_OK, "", "--gpu polaris10", ZINK "gl_clears_client colors"),
                   "RADV POLARIS10");
    CHECK_CONTAINS(expect_client(STATUS_OK, "", "--gpu vega10", ZINK "gl_clears_client depths"),
                   "RADV VEGA10");
}

TEST(depths)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        expect_rendered("", generations[i], "gl_clears_client depths");
}

/* Zink runs the same program through RADV. */
TEST(samples)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        expect_rendered("", generations[i], "gl_clears_client samples");
        CHECK_CONTAINS(
            expect_client(STATUS_OK, "", arena_printf(test_arena(), "--gpu %s", generations[i]),
                          "env MESA_LOADER_DRIVER_OVERRIDE=zink gl_clears_client samples"),
            "(RADV ");
    }
    expect_rendered("AMD_DEBUG=nofmask", "polaris10", "gl_clears_client samples");
}

TEST(layers_of_samples)
{
    static const char *const chips[] = {"polaris10", "raven", "vega10", "vega12", "vega20"};

    for (size_t i = 0; i < COUNT_OF(chips); i++)
        expect_rendered("", chips[i], "gl_clears_client sample_layers");
}
