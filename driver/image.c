/* PNG and PPM files, and comparison of pictures. */
#include "driver/image.h"

#include <png.h>
#include <stdlib.h>

#include "util/bits.h"
#include "util/text.h"

enum { COLOR_CHANNELS = 3, ALPHA = 3 };

struct image image_create(struct arena *arena, uint32_t width, uint32_t height)
{
    size_t size = (size_t)width * height * IMAGE_CHANNELS;
    return (struct image){width, height, arena_alloc(arena, size)};
}

bool image_read_png(struct arena *arena, const char *path, struct image *image, struct error *error)
{
    struct bytes file;
    if (!file_read(arena, path, &file, error))
        return false;

    png_image png = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, file.data, file.size)) {
        if (MAX(png.width, png.height) > MAX_IMAGE_SIZE) {
            png_image_free(&png);
            return fail(error, STATUS_BAD_INPUT, "%s is over %d pixels wide or high", path,
                        MAX_IMAGE_SIZE);
        }
        png.format = PNG_FORMAT_RGBA;
        *image = image_create(arena, png.width, png.height);
        if (png_image_finish_read(&png, NULL, image->pixels, 0, NULL))
            return true;
    }
    return fail(error, STATUS_BAD_INPUT, "cannot read %s as PNG: %s", path, png.message);
}

bool image_encode_png(struct arena *arena, const struct image *image, struct bytes *png,
                      struct error *error)
{
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = image->width,
                        .height = image->height,
                        .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    uint8_t *data = arena_alloc(arena, size);
    if (!png_image_write_to_memory(&header, data, &size, false, image->pixels, 0, NULL))
        return fail(error, STATUS_BAD_INPUT, "cannot encode a PNG: %s", header.message);
    *png = (struct bytes){data, size};
    return true;
}

static struct bytes encode_ppm(struct arena *arena, const struct image *image)
{
    struct text ppm = {.arena = arena};
    text_printf(&ppm, "P6\n%u %u\n255\n", image->width, image->height);
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++)
            text_append_bytes(&ppm, (const char *)image_pixel(image, x, y), COLOR_CHANNELS);
    }
    return (struct bytes){(const uint8_t *)ppm.chars, ppm.length};
}

bool image_write(const struct image *image, const char *path, struct error *error)
{
    struct arena arena = {0};
    struct bytes file = {0};
    bool encoded = true;
    if (path_has_extension(path, ".ppm"))
        file = encode_ppm(&arena, image);
    else if (path_has_extension(path, ".png"))
        encoded = image_encode_png(&arena, image, &file, error);
    else
        encoded = fail(error, STATUS_BAD_INPUT, "%s: a picture's name ends in .png or .ppm", path);

    bool written = encoded && file_write(path, file.data, file.size, error);
    arena_free(&arena);
    return written;
}

static uint32_t pixel_distance(const uint8_t *a, const uint8_t *b)
{
    int distance = 0;
    for (uint32_t channel = 0; channel < IMAGE_CHANNELS; channel++)
        distance = MAX(distance, abs(a[channel] - b[channel]));
    return distance;
}

struct image_difference image_compare(const struct image *a, const struct image *b,
                                      uint32_t tolerance)
{
    struct image_difference difference = {0};
    for (uint32_t y = 0; y < a->height; y++) {
        for (uint32_t x = 0; x < a->width; x++) {
            uint32_t distance = pixel_distance(image_pixel(a, x, y), image_pixel(b, x, y));
            difference.pixels += distance > tolerance;
            if (distance > difference.largest) {
                difference.largest = distance;
                difference.worst_x = x;
                difference.worst_y = y;
            }
        }
    }
    return difference;
}

struct image image_subtract(struct arena *arena, const struct image *a, const struct image *b,
                            uint32_t gain)
{
    struct image result = image_create(arena, a->width, a->height);
    size_t size = (size_t)a->width * a->height * IMAGE_CHANNELS;
    for (size_t pixel = 0; pixel < size; pixel += IMAGE_CHANNELS) {
        int in_alpha = abs(a->pixels[pixel + ALPHA] - b->pixels[pixel + ALPHA]);
        for (size_t at = pixel; at < pixel + COLOR_CHANNELS; at++) {
            uint64_t distance = MAX(abs(a->pixels[at] - b->pixels[at]), in_alpha);
            result.pixels[at] = MIN(distance * gain, UINT8_MAX);
        }
        result.pixels[pixel + ALPHA] = UINT8_MAX;
    }
    return result;
}
