/* Every bug of the museum, in its own scene. */
#include "compiler/compilation.h"
#include "tests/diff/hunting.h"

static const char *scene_of(const struct bug_info *bug)
{
    return arena_printf(test_arena(), "shaders/bugs/%s.amber", bug->name);
}

TEST(each_scene_is_clean_without_its_bug)
{
    const struct bug_info *bug;
    for (uint32_t i = 0; (bug = bug_at(i)); i++) {
        struct diff_result result = hunt_file(scene_of(bug), "", EFFORT_FITTED);
        check_clean(&result, bug->name);
        CHECK(!result.own_findings.count, "%s has a finding of its own", bug->name);
    }
}

TEST(each_bug_is_traced_to_its_pass_and_plain_to_see)
{
    enum { PLAIN_LEVELS = 40, PLAIN_PIXELS = 2000 };
    const struct bug_info *bug;

    for (uint32_t i = 0; (bug = bug_at(i)); i++) {
        const char *options = arena_printf(test_arena(), "--inject %s", bug->name);
        struct diff_result result = hunt_file(scene_of(bug), options, EFFORT_FITTED);
        REQUIRE(result.first_bad_pass && result.actual.pixels, "%s was missed", bug->name);
        CHECK_STRING(result.first_bad_pass, bug->pass);
        CHECK(image_compare(&result.reference, &result.actual, PLAIN_LEVELS).pixels > PLAIN_PIXELS,
              "%s is hard to see", bug->name);
    }
}

TEST(lost_clamp_is_caught_in_the_gallery)
{
    struct diff_result result =
        hunt_file("shaders/glass.frag", "--inject lost-clamp", EFFORT_QUICK);

    REQUIRE(result.first_bad_pass, "missed");
    CHECK_STRING(result.first_bad_pass, "mac-to-mad");
    CHECK_CONTAINS(result.change, " clamp");
}
