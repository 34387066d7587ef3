#include "tests/support/test.h"
#include "util/file.h"

TEST(text_is_the_same_however_it_was_saved)
{
    struct error error;
    const char *path = test_file("a name.txt", "\xef\xbb\xbfone\r\ntwo\rthree\n");
    CHECK_STRING(file_read_text(test_arena(), path, &error), "one\ntwo\nthree\n");
    CHECK_STRING(file_read_text(test_arena(), test_file("empty", ""), &error), "");
}

TEST(errors_name_the_path_and_the_cause)
{
    struct error error;
    CU_ASSERT_PTR_NULL(file_read_text(test_arena(), test_path("absent"), &error));
    CHECK_CONTAINS(error.message, "absent: No such file");
    CU_ASSERT_PTR_NULL(file_read_text(test_arena(), test_path(""), &error));
    CHECK_CONTAINS(error.message, "Is a directory");
    CU_ASSERT_FALSE(file_write(test_path("absent/file"), "x", 1, &error));
    CHECK_CONTAINS(error.message, "absent/file: No such file");
    CHECK_EQUAL(error.status, STATUS_BAD_INPUT);
}

TEST(binary_data_is_not_text)
{
    struct error error;
    CU_ASSERT_TRUE(file_write(test_path("wide"), "\xff\xfex\0", 4, &error));
    CU_ASSERT_PTR_NULL(file_read_text(test_arena(), test_path("wide"), &error));
    CHECK_CONTAINS(error.message, "not UTF-8");
}

TEST(paths_are_found_beside_their_neighbour)
{
    CHECK_STRING(path_beside(test_arena(), "a/b/scene.amber", "x.png"), "a/b/x.png");
    CHECK_STRING(path_beside(test_arena(), "scene.amber", "x.png"), "x.png");
    CHECK_STRING(path_beside(test_arena(), "a/scene.amber", "/x.png"), "/x.png");
}
