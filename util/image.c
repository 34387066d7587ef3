/* PNG and PPM files, and comparison of pictures. */
#include "util/image.h"

#include <png.h>
#include <stdlib.h>

#include "util/bits.h"
#include "util/output.h"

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

static png_image png_header(const struct image *image)
{
    return (png_image){.version = PNG_IMAGE_VERSION,
                       .width = image->width,
                       .height = image->height,
                       .format = PNG_FORMAT_RGBA};
}

bool image_encode_png(struct arena *arena, const struct image *image, struct bytes *png,
                      struct error *error)
{
    png_image header = png_header(image);
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    uint8_t *data = arena_alloc(arena, size);
    if (!png_image_write_to_memory(&header, data, &size, false, image->pixels, 0, NULL))
        return fail(error, STATUS_BAD_INPUT, "cannot encode a PNG: %s", header.message);
    *png = (struct bytes){data, size};
    return true;
}

static bool write_png(const struct image *image, FILE *file)
{
    png_image header = png_header(image);
    return png_image_write_to_stdio(&header, file, false, image->pixels, 0, NULL);
}

static bool write_ppm(const struct image *image, FILE *file)
{
    fprintf(file, "P6\n%u %u\n255\n", image->width, image->height);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        for (uint32_t channel = 0; channel < COLOR_CHANNELS; channel++)
            putc_unlocked(image->pixels[i * IMAGE_CHANNELS + channel], file);
    }
    return !ferror(file);
}

bool image_write(const struct image *image, const char *path, struct error *error)
{
    const bool is_png = path_has_extension(path, ".png");
    struct output output;

    if (!is_png && !path_has_extension(path, ".ppm"))
        return fail(error, STATUS_BAD_INPUT, "%s: a picture's name ends in .png or .ppm", path);
    return output_open(&output, path, error) &&
           output_close(&output, (is_png ? write_png : write_ppm)(image, output.file), error);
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
