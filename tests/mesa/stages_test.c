/* Tessellation and geometry shaders through RADV, against lavapipe's picture. */
#include "tests/mesa/exec.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/image.h"

enum { SAMPLES = 4, TOLERANCE = 2, EDGE_STEP = 8 };

static struct image read_picture(const char *name)
{
    struct image image;
    struct error error;

    REQUIRE(image_read_png(test_arena(), test_path(name), &image, &error), "%s", error.message);
    return image;
}

static struct image lavapipe_picture(void)
{
    expect_output(
        STATUS_OK,
        arena_printf(test_arena(),
                     "VK_LOADER_DRIVERS_SELECT='*lvp*' vulkan_stages_client %d wanted.png",
                     SAMPLES),
        "renderer: llvmpipe");
    return read_picture("wanted.png");
}

static int32_t distance(const uint8_t *a, const uint8_t *b)
{
    int32_t most = 0;

    for (uint32_t c = 0; c < IMAGE_CHANNELS; c++)
        most = MAX(most, MAX(a[c] - b[c], b[c] - a[c]));
    return most;
}

static bool is_near_edge(const struct image *image, uint32_t x, uint32_t y)
{
    for (uint32_t n = 0; n < 9; n++) {
        if (distance(image_pixel(image, x, y), image_pixel(image, x - 1 + n % 3, y - 1 + n / 3)) >
            EDGE_STEP)
            return true;
    }
    return false;
}

static void expect_same(const struct image *wanted, const char *what)
{
    const struct image actual = read_picture("actual.png");
    uint32_t lit = 0, wrong = 0;

    for (uint32_t y = 1; y + 1 < wanted->height; y++) {
        for (uint32_t x = 1; x + 1 < wanted->width; x++) {
            if (is_near_edge(wanted, x, y))
                continue;
            lit += pixel_color(image_pixel(wanted, x, y)) != 0;
            wrong += distance(image_pixel(wanted, x, y), image_pixel(&actual, x, y)) > TOLERANCE;
        }
    }
    CHECK(lit > wanted->width * wanted->height / 10, "only %u drawn pixels were compared", lit);
    CHECK(!wrong, "%s: %u pixels differ from lavapipe's", what, wrong);
}

static const char *client(void)
{
    return arena_printf(test_arena(), "vulkan_stages_client %d actual.png", SAMPLES);
}

TEST(each_generation_draws_what_lavapipe_does)
{
    const struct image wanted = lavapipe_picture();

    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        expect_rendered("", generations[i], client());
        expect_same(&wanted, generations[i]);
    }
    expect_client(STATUS_OK, "RADV_DEBUG=llvm", "--fast --gpu vega10", client());
    expect_same(&wanted, "LLVM's code on the fast engine");
}

TEST(reports_name_each_stage)
{
    static const char *const stages[] = {"local", "hull", "export", "geometry", "vertex"};
    const char *profile =
        expect_client(STATUS_OK, "", "--gpu tahiti --profile --timeline timeline", client());

    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        CHECK_CONTAINS(profile, arena_printf(test_arena(), "%s code at", stages[i]));
        expect_output(STATUS_OK, "cat timeline", arena_printf(test_arena(), "\"%s\"", stages[i]));
    }
}
