/* Windows under an X server that has no GPU. The clients read their pictures back from it. */
#include "tests/mesa/exec.h"
#include "util/array.h"

#define XVFB "xvfb-run -a -s '-screen 0 640x480x24 -noreset'"

TEST(both_apis_on_each_generation)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        expect_rendered(XVFB, generations[i], "vulkan_client window");
        expect_rendered(XVFB, generations[i], "gl_client glx");
    }
}

TEST(other_drawables)
{
    expect_rendered(XVFB, "polaris10", "gl_client egl");
    expect_rendered(XVFB, "polaris10", "gl_client front-buffer");
    expect_rendered(XVFB, "polaris10", "gl_client pbuffers");
}

TEST(the_program_may_start_the_server)
{
    expect_rendered("", "fiji", XVFB " gl_client glx");
}
