#include "util/output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "util/file.h"

static const char *listing(void)
{
    return test_shell("ls -A '%s'", test_path("")).text;
}

static const char *contents(const char *name)
{
    struct error error;
    const char *text = file_read_text(test_arena(), test_path(name), &error);
    return text ? text : "(missing)";
}

TEST(an_incomplete_output_keeps_the_old_file)
{
    struct error error;
    struct output output;

    REQUIRE(output_open(&output, test_file("file", "old"), &error), "%s", error.message);
    fputs("half", output.file);
    CU_ASSERT_FALSE(output_close(&output, false, &error));
    CHECK_STRING(contents("file"), "old");
    CHECK_STRING(listing(), "file\n");
    CU_ASSERT_FALSE(file_write("/dev/full", "x", 1, &error));
    CHECK_CONTAINS(error.message, "No space left");
}

TEST(a_write_goes_through_links_even_to_a_new_file)
{
    struct error error;

    CU_ASSERT_EQUAL(symlink("second", test_path("first")), 0);
    CU_ASSERT_EQUAL(symlink(test_path("target"), test_path("second")), 0);
    CU_ASSERT_TRUE(file_write(test_path("first"), "old", 3, &error));
    CU_ASSERT_TRUE(file_write(test_path("first"), "new", 3, &error));
    CHECK_STRING(contents("target"), "new");
    CHECK_STRING(listing(), "first\nsecond\ntarget\n");

    CU_ASSERT_EQUAL(symlink("loop", test_path("loop")), 0);
    CU_ASSERT_FALSE(file_write(test_path("loop"), "x", 1, &error));
    CHECK_CONTAINS(error.message, "symbolic links");
}

TEST(a_private_file_stays_private)
{
    struct error error;
    struct stat status = {0};
    const char *path = test_file("file", "old");

    CU_ASSERT_EQUAL(chmod(path, S_IRUSR | S_IWUSR), 0);
    CU_ASSERT_TRUE(file_write(path, "new", 3, &error));
    CU_ASSERT_EQUAL(stat(path, &status), 0);
    CHECK_EQUAL(status.st_mode & ACCESSPERMS, S_IRUSR | S_IWUSR);
}

TEST(a_name_may_be_as_long_as_any)
{
    struct error error;
    char name[NAME_MAX + 1] = "";

    memset(name, 'n', NAME_MAX);
    CU_ASSERT_TRUE(file_write(test_path(name), "new", 3, &error));
    CHECK_STRING(contents(name), "new");
}

TEST(a_check_changes_nothing)
{
    struct error error;

    CU_ASSERT_TRUE(output_check(test_file("file", "old"), &error));
    CU_ASSERT_TRUE(output_check(test_path("new"), &error));
    CU_ASSERT_FALSE(output_check(test_path("absent/new"), &error));
    CHECK_STRING(contents("file"), "old");
    CHECK_STRING(listing(), "file\n");
}
