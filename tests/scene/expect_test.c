/* Each form of EXPECT, on both sides of its limit. */
#include "driver/scene/expect.h"
#include "tests/support/test.h"

static const char buffers[] =
    "#!amber\n"
    "BUFFER ints DATA_TYPE int16 DATA -5 100 END\n"
    "BUFFER huge DATA_TYPE uint64 DATA 0xffffffffffffffff END\n"
    "BUFFER reals DATA_TYPE vec3<float> DATA 0.1 200 nan  4 5 inf END\n"
    "IMAGE bgra FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 10 20 30 40  10 20 31 40 END\n"
    "IMAGE lighter FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 10 20 30 40  10 20 95 40 END\n"
    "IMAGE packed FORMAT A2B10G10R10_UNORM_PACK32 DIM_1D WIDTH 1 FILL 0x400003ff\n";

/* What is said of the expectation: nothing if it holds. */
static const char *judge(const char *expectation)
{
    struct arena *arena = test_arena();
    struct error error = {0};
    const char *script = arena_printf(arena, "%sEXPECT %s", buffers, expectation);
    const struct scene *scene = scene_parse(arena, "expect.amber", script, &error);
    REQUIRE(scene, "%s", error.message);

    const struct expectation *parsed = scene->commands.items->expectation;
    const char *failure = expectation_check(arena, parsed, parsed->buffer->initial.data,
                                            parsed->other ? parsed->other->initial.data : NULL);
    return failure ? failure : "";
}

TEST(integers_compare_exactly_and_by_their_sign)
{
    CHECK_STRING(judge("ints IDX 0 EQ -5 100"), "");
    CHECK_STRING(judge("ints IDX 0 EQ -5 101"), "ints at byte 2: wanted 101, got 100");
    CHECK_STRING(judge("ints IDX 0 LT 0 101"), "");
    CHECK_STRING(judge("ints IDX 0 GE -4"), "ints at byte 0: wanted at least -4, got -5");
    CHECK_STRING(judge("ints IDX 2 NE 100"), "ints at byte 2: wanted anything but 100, got 100");
    CHECK_STRING(judge("ints IDX 2 TOLERANCE 2 EQ 102"), "");
    CHECK_STRING(judge("huge IDX 0 GT 0xfffffffffffffffe"), "");
    CHECK_STRING(judge("ints IDX 2 EQ 100 0"), "ints has 4 bytes, and so no value at byte 4");
}

TEST(floats_compare_within_a_tolerance_and_skip_padding)
{
    CHECK_STRING(judge("reals IDX 0 EQ 0.1 200 nan 4 5 inf"), "");
    CHECK_STRING(judge("reals IDX 16 EQ 4.000001"), "reals at byte 16: wanted 4.000001, got 4");
    CHECK_STRING(judge("reals IDX 0 TOLERANCE 1% EQ 0.1 202"), "");
    CHECK_STRING(judge("reals IDX 0 TOLERANCE 1 EQ 0.1 202"),
                 "reals at byte 4: wanted 202, got 200");
    CHECK_STRING(judge("reals IDX 0 TOLERANCE 9 EQ 0 200 0"), "reals at byte 8: wanted 0, got nan");
    CHECK_STRING(judge("reals IDX 16 LE 4 5.5"), "");
    CHECK_STRING(judge("reals IDX 16 GT 4"), "reals at byte 16: wanted more than 4, got 4");
}

TEST(pixels_compare_by_channel_name)
{
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGBA 30 20 10 40"), "");
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 2 1 EQ_RGB 30 20 10"),
                 "bgra at pixel 1, 0: wanted 30 20 10, got 31 20 10 (1 of 2 pixels differ)");
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 2 1 EQ_RGBA 30 20 10 40 TOLERANCE 4% 0.001 0.001 0.001"),
                 "");
    CHECK_CONTAINS(judge("bgra IDX 0 0 SIZE 2 1 EQ_RGBA 30 20 10 40 TOLERANCE 3% 1 1 1"), "got 31");
    CHECK_STRING(judge("packed IDX 0 0 SIZE 1 1 EQ_RGBA 255 0 0 85"), "");
    CHECK_STRING(judge("bgra IDX 1 0 SIZE 2 1 EQ_RGB 0 0 0"),
                 "bgra is 2x1, and so has no pixel 2, 0");
}

/* The expected outcomes are from reading Amber's src/verifier.cc. */
TEST(the_corners_are_ambers)
{
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGB 16 20 10 TOLERANCE 50%"), "");
    CHECK_CONTAINS(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGB 50 20 10 TOLERANCE 50%"), "got 30");
    CHECK_CONTAINS(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGB 30 99 10 TOLERANCE 0.01 0.5"), "got 30");
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGB 30 99 10 TOLERANCE 0.5 0 0"), "");
    CHECK_STRING(judge("bgra IDX 0 0 SIZE 1 1 EQ_RGB 30 99 10 TOLERANCE 0.01 0.5 0.01 0"), "");
    CHECK_STRING(judge("reals IDX 0 LT 1 201 0"), "");
    CHECK_STRING(judge("reals IDX 0 GE 0 0 0"), "");
}

static uint32_t count_warnings(const char *expectation)
{
    struct error error = {0};
    const char *script = arena_printf(test_arena(), "%sEXPECT %s", buffers, expectation);
    const struct scene *scene = scene_parse(test_arena(), "expect.amber", script, &error);

    REQUIRE(scene, "%s", error.message);
    return scene->warnings.count;
}

TEST(a_tolerance_that_admits_everything_is_warned_of)
{
    CHECK_EQUAL(count_warnings("bgra IDX 0 0 SIZE 1 1 EQ_RGB 255 0 0 TOLERANCE 1"), 1);
    CHECK_EQUAL(count_warnings("bgra IDX 0 0 SIZE 1 1 EQ_RGB 255 0 0 TOLERANCE 0.9"), 0);
    CHECK_EQUAL(count_warnings("bgra IDX 0 0 SIZE 1 1 EQ_RGB 128 128 128 TOLERANCE 0.6"), 1);
    CHECK_EQUAL(count_warnings("bgra IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0 TOLERANCE 100%"), 1);
    CHECK_EQUAL(count_warnings("bgra IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 0 TOLERANCE 0 0 0 1"), 0);
    CHECK_EQUAL(count_warnings("ints IDX 0 TOLERANCE 32768 EQ 0"), 1);
    CHECK_EQUAL(count_warnings("ints IDX 0 TOLERANCE 32767 EQ 0"), 0);
    CHECK_EQUAL(count_warnings("bgra RMSE_BUFFER lighter TOLERANCE 255"), 1);
    CHECK_EQUAL(count_warnings("bgra RMSE_BUFFER lighter TOLERANCE 254"), 0);
    CHECK_EQUAL(count_warnings("bgra EQ_HISTOGRAM_EMD_BUFFER lighter TOLERANCE 1"), 1);
    CHECK_EQUAL(count_warnings("bgra EQ_BUFFER lighter"), 0);
}

/* One value of eight is 64 apart: an RMS error of 64 / sqrt(8), and half of one histogram moved a
 * quarter of the way. */
TEST(whole_buffers_compare_exactly_or_by_distance)
{
    CHECK_STRING(judge("bgra EQ_BUFFER bgra"), "");
    CHECK_STRING(judge("bgra EQ_BUFFER lighter"),
                 "bgra at byte 6: wanted 95 as in lighter, got 31");
    CHECK_CONTAINS(judge("bgra EQ_BUFFER ints"), "but ints has 2 of int16");
    CHECK_STRING(judge("bgra RMSE_BUFFER lighter TOLERANCE 22.63"), "");
    CHECK_CONTAINS(judge("bgra RMSE_BUFFER lighter TOLERANCE 22.62"), "got 22.6274");
    CHECK_STRING(judge("bgra EQ_HISTOGRAM_EMD_BUFFER lighter TOLERANCE 0.125"), "");
    CHECK_CONTAINS(judge("bgra EQ_HISTOGRAM_EMD_BUFFER lighter TOLERANCE 0.124"), "got 0.125");
}
