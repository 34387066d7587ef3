/* Message passing as clang compiles it. */
#include "isa/target.h"
#include "tests/support/test.h"

/* The output ends with the last lane's value. */
static struct test_output pass_message(const char *chip, const char *order, const char *options)
{
    const char *source = test_path("message.cl"), *seen = test_path("seen");
    return test_shell("sed s/ORDER/%s/ tests/accurate/message.cl > '%s';"
                      "gcnsim run '%s' --gpu %s %s --grid 128 --group 64 --arg out=/dev/null:256 "
                      "--arg out=/dev/null:256 --arg out='%s':256; status=$?;"
                      "echo seen $(od -An -tu4 -j252 '%s'); exit $status",
                      order, source, source, chip, options, seen, seen);
}

TEST(acquire_and_release_are_fresh_on_every_chip)
{
    for (uint32_t i = 0; target_at(i); i++) {
        struct test_output output = pass_message(target_at(i)->name, "__ATOMIC_ACQUIRE", "");
        CHECK(output.status == STATUS_OK, "%s: %s", target_at(i)->name, output.text);
        CHECK_CONTAINS(output.text, "seen 42");
    }
}

TEST(a_relaxed_load_acquires_nothing)
{
    struct test_output output = pass_message("vega10", "__ATOMIC_RELAXED", "");
    CHECK_EQUAL(output.status, STATUS_MISMATCH);
    CHECK_CONTAINS(output.text, "stale");
    CHECK_CONTAINS(output.text, "seen 0");
}

TEST(hsa_code_in_a_graphics_environment_is_stale_on_gfx8_alone)
{
    CHECK_CONTAINS(pass_message("fiji", "__ATOMIC_ACQUIRE", "--env graphics").text, "seen 0");
    CHECK_CONTAINS(pass_message("vega10", "__ATOMIC_ACQUIRE", "--env graphics").text, "seen 42");
}
