/* Shapes and pictures on the canvas. */
#include "viewer/ui/canvas.h"

#include <math.h>

#include "util/bits.h"

/* The layout is drawn larger, in quarter steps, once the window has this many pixels to a unit. */
enum { ROOMY_WIDTH = 1440, ROOMY_HEIGHT = 810, SCALE_STEPS = 4 };

/* Arithmetic on these two parts of a colour cannot carry from one channel into the next. */
enum { RED_AND_BLUE = 0xff00ff, GREEN = 0x00ff00 };

bool canvas_resize(struct canvas *canvas, int32_t width, int32_t height, struct error *error)
{
    const int32_t steps =
        MIN(width * SCALE_STEPS / ROOMY_WIDTH, height * SCALE_STEPS / ROOMY_HEIGHT);
    const float scale = (float)MAX(steps, SCALE_STEPS) / SCALE_STEPS;

    if (width == canvas->width && height == canvas->height)
        return true;
    if (scale != canvas->scale) {
        fonts_close(canvas->fonts);
        canvas->fonts = fonts_open(scale, error);
    }
    arena_free(&canvas->arena);
    canvas->pixels = arena_alloc(&canvas->arena, sizeof *canvas->pixels * width * height);
    canvas->width = width;
    canvas->height = height;
    canvas->scale = scale;
    canvas->clip = (struct rectangle){0, 0, width, height};
    return canvas->fonts;
}

void canvas_free(struct canvas *canvas)
{
    fonts_close(canvas->fonts);
    arena_free(&canvas->arena);
}

struct box canvas_box(const struct canvas *canvas)
{
    return (struct box){0, 0, (float)canvas->width / canvas->scale,
                        (float)canvas->height / canvas->scale};
}

bool canvas_write(const struct canvas *canvas, const char *path, struct error *error)
{
    struct arena arena = {0};
    const struct image image = image_create(&arena, canvas->width, canvas->height);

    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        pixel_set_color(image.pixels + i * IMAGE_CHANNELS, canvas->pixels[i]);
    const bool written = image_write(&image, path, error);
    arena_free(&arena);
    return written;
}

static struct rectangle to_pixels(const struct canvas *canvas, struct box box)
{
    const float scale = canvas->scale;
    return (struct rectangle){(int32_t)lroundf(box.x * scale), (int32_t)lroundf(box.y * scale),
                              (int32_t)lroundf((box.x + box.width) * scale),
                              (int32_t)lroundf((box.y + box.height) * scale)};
}

static struct rectangle visible_part(const struct canvas *canvas, struct rectangle area)
{
    const struct rectangle *clip = &canvas->clip;
    return (struct rectangle){MAX(area.left, clip->left), MAX(area.top, clip->top),
                              MIN(area.right, clip->right), MIN(area.bottom, clip->bottom)};
}

static uint32_t *row_of(const struct canvas *canvas, int32_t y)
{
    return canvas->pixels + (size_t)y * canvas->width;
}

struct rectangle canvas_clip(struct canvas *canvas, struct box box)
{
    const struct rectangle old = canvas->clip;
    canvas->clip = visible_part(canvas, to_pixels(canvas, box));
    return old;
}

static void fill_pixels(struct canvas *canvas, struct rectangle area, uint32_t color)
{
    area = visible_part(canvas, area);
    if (area.left >= area.right || area.top >= area.bottom)
        return;
    uint32_t *first = row_of(canvas, area.top) + area.left;
    for (int32_t x = 0; x < area.right - area.left; x++)
        first[x] = color;
    for (int32_t y = area.top + 1; y < area.bottom; y++)
        memcpy(row_of(canvas, y) + area.left, first, (area.right - area.left) * sizeof *first);
}

void canvas_fill(struct canvas *canvas, struct box box, uint32_t color)
{
    fill_pixels(canvas, to_pixels(canvas, box), color);
}

void canvas_darken(struct canvas *canvas, struct box box)
{
    const struct rectangle area = visible_part(canvas, to_pixels(canvas, box));

    for (int32_t y = area.top; y < area.bottom; y++) {
        uint32_t *row = row_of(canvas, y);
        for (int32_t x = area.left; x < area.right; x++)
            row[x] = row[x] >> 1 & 0x7f7f7f;
    }
}

void canvas_blend(struct canvas *canvas, int32_t x, int32_t y, uint32_t color, uint32_t cover)
{
    const struct rectangle *clip = &canvas->clip;

    if (!cover || x < clip->left || x >= clip->right || y < clip->top || y >= clip->bottom)
        return;
    uint32_t *pixel = row_of(canvas, y) + x;
    const uint32_t weight = cover + 1, rest = 256 - weight;
    *pixel =
        (((color & RED_AND_BLUE) * weight + (*pixel & RED_AND_BLUE) * rest) >> 8 & RED_AND_BLUE) |
        (((color & GREEN) * weight + (*pixel & GREEN) * rest) >> 8 & GREEN);
}

void canvas_round(struct canvas *canvas, struct box box, float radius, uint32_t color)
{
    const struct rectangle area = to_pixels(canvas, box);
    const int32_t side = MIN(area.right - area.left, area.bottom - area.top);
    const int32_t reach = MIN((int32_t)lroundf(radius * canvas->scale), side / 2);
    const struct rectangle inner = {area.left + reach, area.top + reach, area.right - reach,
                                    area.bottom - reach};

    fill_pixels(canvas, (struct rectangle){area.left, inner.top, area.right, inner.bottom}, color);
    fill_pixels(canvas, (struct rectangle){inner.left, area.top, inner.right, inner.top}, color);
    fill_pixels(canvas, (struct rectangle){inner.left, inner.bottom, inner.right, area.bottom},
                color);
    for (int32_t y = 0; y < reach; y++) {
        for (int32_t x = 0; x < reach; x++) {
            const float depth =
                (float)reach + 0.5F - hypotf((float)(reach - x) - 0.5F, (float)(reach - y) - 0.5F);
            const uint32_t cover = (uint32_t)(CLAMP(depth, 0, 1) * UINT8_MAX);
            canvas_blend(canvas, area.left + x, area.top + y, color, cover);
            canvas_blend(canvas, area.right - 1 - x, area.top + y, color, cover);
            canvas_blend(canvas, area.left + x, area.bottom - 1 - y, color, cover);
            canvas_blend(canvas, area.right - 1 - x, area.bottom - 1 - y, color, cover);
        }
    }
}

void canvas_outline(struct canvas *canvas, struct box box, uint32_t color)
{
    canvas_fill(canvas, cut_top(&box, 1), color);
    canvas_fill(canvas, cut_bottom(&box, 1), color);
    canvas_fill(canvas, cut_left(&box, 1), color);
    canvas_fill(canvas, cut_right(&box, 1), color);
}

/* The image's two columns, or rows, under the halves of one pixel of the canvas. */
struct taps {
    uint32_t first, second;
};

static struct taps find_taps(int32_t pixel, int32_t start, int32_t end, uint32_t image_size)
{
    const int64_t quarters = 4 * (int64_t)(pixel - start), whole = 4 * (int64_t)(end - start);
    return (struct taps){(quarters + 1) * image_size / whole, (quarters + 3) * image_size / whole};
}

static uint32_t average_taps(const struct image *image, struct taps columns, struct taps rows)
{
    uint32_t rgba[4], red_and_blue = 0, green = 0;

    memcpy(&rgba[0], image_pixel(image, columns.first, rows.first), IMAGE_CHANNELS);
    memcpy(&rgba[1], image_pixel(image, columns.second, rows.first), IMAGE_CHANNELS);
    memcpy(&rgba[2], image_pixel(image, columns.first, rows.second), IMAGE_CHANNELS);
    memcpy(&rgba[3], image_pixel(image, columns.second, rows.second), IMAGE_CHANNELS);
#pragma GCC unroll 4
    for (size_t i = 0; i < COUNT_OF(rgba); i++) {
        red_and_blue += rgba[i] & RED_AND_BLUE;
        green += rgba[i] & GREEN;
    }
    return __builtin_bswap32((red_and_blue >> 2 & RED_AND_BLUE) | (green >> 2 & GREEN)) >> 8;
}

/* Four samples to a pixel keep a large picture's pixels square, and a small one smooth. */
void canvas_image(struct canvas *canvas, const struct image *image, struct box box)
{
    const struct rectangle whole = to_pixels(canvas, box), area = visible_part(canvas, whole);
    const int32_t width = area.right - area.left;
    struct taps last_rows = {UINT32_MAX};
    struct arena arena = {0};

    if (!image->pixels || width <= 0)
        return;
    struct taps *columns = arena_array(&arena, struct taps, width);
    for (int32_t x = 0; x < width; x++)
        columns[x] = find_taps(area.left + x, whole.left, whole.right, image->width);
    for (int32_t y = area.top; y < area.bottom; y++) {
        const struct taps rows = find_taps(y, whole.top, whole.bottom, image->height);
        const struct image source = *image; /* a copy, which the stores cannot alias */
        uint32_t *row = row_of(canvas, y) + area.left;
        if (rows.first == last_rows.first && rows.second == last_rows.second) {
            memcpy(row, row - canvas->width, width * sizeof *row);
            continue;
        }
        for (int32_t x = 0; x < width; x++)
            row[x] = average_taps(&source, columns[x], rows);
        last_rows = rows;
    }
    arena_free(&arena);
}
