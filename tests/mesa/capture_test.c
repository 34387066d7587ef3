/* Captures of RADV and radeonsi. */
#include "tests/mesa/clients/window.h"
#include "tests/mesa/exec.h"
#include "util/image.h"

#define XVFB "xvfb-run -a -s '-screen 0 640x480x24 -noreset'"

static void expect_picture(const char *options)
{
    struct image image;
    struct error error;
    uint32_t wrong = 0;

    expect_status(STATUS_OK,
                  arena_printf(test_arena(), "gcnsim run c.gcncap %s -o c.png", options));
    REQUIRE(image_read_png(test_arena(), test_path("c.png"), &image, &error), "%s", error.message);
    REQUIRE(image.width == WINDOW_WIDTH && image.height == WINDOW_HEIGHT, "it is %ux%u",
            image.width, image.height);
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++)
            wrong += pixel_color(image_pixel(&image, x, y)) != window_color(x, y);
    CHECK_EQUAL(wrong, 0);
}

TEST(a_windows_frame_comes_back_on_either_engine)
{
    static const char *const runs[][2] = {
        {"--gpu tahiti --capture c.gcncap", "gl_client glx"},
        {"--gpu vega10 --capture c.gcncap", "gl_client glx"},
        {"--gpu vega10 --capture c.gcncap", "vulkan_client window"},
        {"--gpu fiji --capture c.gcncap", "vulkan_client window"}};

    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        expect_client(STATUS_OK, XVFB, runs[i][0], runs[i][1]);
        expect_output(STATUS_OK, "gcnsim info c.gcncap", "frame 1, submission");
        expect_picture("");
        expect_picture("--fast");
    }
    expect_status(STATUS_OK, "rm c.png; gcnsim test --update .");
    expect_output(STATUS_OK, "ls; gcnsim test .", "c.gcncap.png");
}

TEST(waits_for_the_host_and_other_queues_replay_to_the_cycle)
{
    expect_client(STATUS_OK, "", "--gpu vega10 --capture c.gcncap --json a.json",
                  "vulkan_client compute timeline events draw");
    expect_picture("--json b.json");
    CHECK_STRING(expect_status(STATUS_OK, "grep -m2 -E 'instructions|cycles' b.json"),
                 expect_status(STATUS_OK, "grep -m2 -E 'instructions|cycles' a.json"));
}

TEST(a_range_of_submissions)
{
    expect_client(STATUS_OK, "", "--capture c.gcncap --submissions 3-",
                  "vulkan_client compute draw");
    expect_output(STATUS_OK, "gcnsim info c.gcncap", "     1  submission 3");
    expect_picture("");
}

TEST(a_fault_is_replayed)
{
    expect_client(STATUS_FAULT, "", "--capture c.gcncap", "vulkan_client compute fault");
    expect_output(STATUS_FAULT, "gcnsim run c.gcncap", "submission 3: dispatch 1: ");
}

TEST(a_full_disk_leaves_what_fitted)
{
    expect_client(STATUS_OK, "", "--capture c.gcncap", "vulkan_client compute draw");
    expect_output(
        STATUS_BAD_INPUT,
        "MESA_SHADER_CACHE_DISABLE=true prlimit --fsize=$(($(wc -c <c.gcncap) - 300)) gcnsim "
        "exec --capture d.gcncap -- vulkan_client compute draw",
        "readable up to there");
    expect_output(STATUS_OK, "gcnsim info d.gcncap", "3  submission 2: dispatch");
}
