#include "tests/diff/hunting.h"

struct diff_subject open_subject(const char *path, const char *options)
{
    struct diff_subject subject = {.options = {.width = 48, .height = 28}};
    struct error error;

    REQUIRE(settings_read_line(test_arena(), &subject.settings, options, &error), "%s",
            error.message);
    subject.job = job_open(test_arena(), path, &subject.options, &subject.settings, &error);
    REQUIRE(subject.job, "%s", error.message);
    return subject;
}

struct diff_result hunt_file(const char *path, const char *options, enum diff_effort effort)
{
    struct diff_subject subject = open_subject(path, options);
    struct diff_result result;
    struct error error;

    REQUIRE(diff_hunt(test_arena(), &subject, effort, &result, &error), "%s", error.message);
    return result;
}

void check_clean(const struct diff_result *result, const char *what)
{
    CHECK(result->verdict == DIFF_SAME && !result->first_bad_pass && result->stages_run >= 2,
          "%s: %s was blamed", what, result->first_bad_pass ? result->first_bad_pass : "no pass");
}
