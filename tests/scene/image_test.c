/* Picture files and comparison. */
#include <string.h>

#include "tests/support/test.h"
#include "util/image.h"

TEST(a_png_gives_back_its_pixels_and_a_ppm_drops_alpha)
{
    struct error error = {0};
    const struct image image = {1, 2, (uint8_t[]){'a', 'b', 'c', 0, 'd', 'e', 'f', 200}};
    struct image read;
    REQUIRE(image_write(&image, test_path("a.png"), &error) &&
                image_read_png(test_arena(), test_path("a.png"), &read, &error) &&
                image_write(&image, test_path("a.PPM"), &error),
            "%s", error.message);
    CHECK(read.width == 1 && read.height == 2 && memcmp(read.pixels, image.pixels, 8) == 0,
          "changed");
    CHECK_STRING(file_read_text(test_arena(), test_path("a.PPM"), &error), "P6\n1 2\n255\nabcdef");
}

TEST(other_files_are_refused_by_name)
{
    struct error error;
    struct image image = image_create(test_arena(), 1, 1);
    CU_ASSERT_FALSE(image_write(&image, test_path("a.jpg"), &error));
    CHECK_CONTAINS(error.message, "a.jpg: a picture's name ends in .png or .ppm");
    CU_ASSERT_FALSE(image_read_png(test_arena(), test_file("b.png", "plain text"), &image, &error));
    CHECK_CONTAINS(error.message, "b.png as PNG");
}

TEST(a_comparison_counts_pixels_and_finds_the_worst)
{
    struct image a = image_create(test_arena(), 3, 2), b = image_create(test_arena(), 3, 2);
    image_pixel(&a, 0, 0)[0] = 2;
    image_pixel(&b, 2, 0)[1] = 3;
    image_pixel(&a, 1, 1)[3] = 90;

    struct image_difference difference = image_compare(&a, &b, 2);
    CHECK_EQUAL(difference.pixels, 2);
    CHECK_EQUAL(difference.largest, 90);
    CHECK(difference.worst_x == 1 && difference.worst_y == 1, "the worst is elsewhere");

    struct image shown = image_subtract(test_arena(), &a, &b, 4);
    CHECK_EQUAL(memcmp(image_pixel(&shown, 2, 0), (uint8_t[]){0, 12, 0, 255}, 4), 0);
    CHECK_EQUAL(memcmp(image_pixel(&shown, 1, 1), (uint8_t[]){255, 255, 255, 255}, 4), 0);
}
