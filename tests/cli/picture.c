#include "tests/cli/picture.h"

#include "util/image.h"
#include "util/text.h"

const char *pixels_of(const char *arguments)
{
    struct text text = {.arena = test_arena()};
    struct error error;
    struct image image;

    expect_status(STATUS_OK,
                  arena_printf(test_arena(), "rm -f out.png; gcnsim run %s -o out.png", arguments));
    REQUIRE(image_read_png(test_arena(), test_path("out.png"), &image, &error), "%s",
            error.message);
    for (uint32_t i = 0; i < image.width * image.height; i++)
        text_printf(&text, "%s%06x", i ? " " : "", pixel_color(image_pixel(&image, i, 0)));
    return text.chars;
}

void write_quarters(const char *name)
{
    static const uint32_t colors[] = {0xff0000, 0x00ff00, 0x0000ff, 0xffffff};
    const struct image image = image_create(test_arena(), 2, 2);
    struct error error;

    for (uint32_t i = 0; i < COUNT_OF(colors); i++)
        pixel_set_color(image_pixel(&image, i, 0), colors[i]);
    REQUIRE(image_write(&image, test_path(name), &error), "%s", error.message);
}
