/* Fragment shaders, which need a scene to run in. */
#include <string.h>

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

static const char *listing_of(const char *body)
{
    const char *path = test_file(
        "test.frag",
        arena_printf(test_arena(),
                     "#version 450\nlayout(binding = 0) uniform sampler2D image;\n"
                     "layout(binding = 1) buffer B { vec4 kept; };\n"
                     "layout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;\n"
                     "void main() { color = texture(image, uv);\n%s }\n",
                     body));
    struct test_output output = test_shell("gcnsim compile '%s' -S", path);
    REQUIRE(output.status == 0, "%s", output.text);
    return output.text;
}

TEST(helpers_leave_only_if_they_could_do_harm)
{
    CHECK(!strstr(listing_of("color *= color;"), "s_and_b64 exec"), "they leave for nothing");
    CHECK_CONTAINS(listing_of("kept = color;"), "s_and_b64 exec");
    CHECK_CONTAINS(listing_of("if (color.a < 0.5) discard;"), "s_and_b64 exec");
}

TEST(a_wave_goes_first_until_its_loads_have_started)
{
    const char *text = listing_of("color = sin(color) * cos(color.wzyx) + exp(color);");
    const char *raised = strstr(text, "s_setprio 1"), *load = strstr(text, "image_sample");
    CHECK(raised && raised < load && strstr(load, "s_setprio 0"), "%s", text);
    CHECK(!strstr(listing_of(""), "s_setprio"), "there is no arithmetic to go before");
}

TEST(a_small_shader_keeps_no_room_for_scratch)
{
    CHECK(!strstr(listing_of("color += kept;"), "s_load"), "a descriptor is not in user SGPRs");
}
