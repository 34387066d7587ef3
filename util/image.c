/* PNG and PPM files, and comparison of pictures. */
#include "util/image.h"

#include <png.h>
#include <stdlib.h>

#include "util/bits.h"
#include "util/output.h"

enum { COLOR_CHANNELS = 3, PNG_HEAD_BYTES = 128 };

/* The keywords and the value of tEXt chunks. */
#define SOFTWARE_KEY "Software"
#define NOTE_KEY "gcnsim"
#define SOFTWARE "gcnsim"

struct image image_copy(struct arena *arena, struct image image)
{
    const size_t size = (size_t)image.width * image.height * IMAGE_CHANNELS;

    return (struct image){image.width, image.height,
                          image.pixels ? arena_copy(arena, image.pixels, size) : NULL};
}

struct image image_create(struct arena *arena, uint32_t width, uint32_t height)
{
    size_t size = (size_t)width * height * IMAGE_CHANNELS;
    return (struct image){width, height, arena_alloc(arena, size)};
}

static void on_png_error(png_struct *png, const char *message)
{
    fail(png_get_error_ptr(png), STATUS_BAD_INPUT, "%s", message);
    png_longjmp(png, 1);
}

static void on_png_warning(png_struct *png, const char *message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_struct *png, png_byte *data, size_t size)
{
    struct bytes *rest = png_get_io_ptr(png);

    if (size > rest->size)
        png_error(png, "the file is cut short");
    memcpy(data, rest->data, size);
    *rest = (struct bytes){rest->data + size, rest->size - size};
}

static void decode(struct arena *arena, png_struct *png, png_info *info, struct image *image)
{
    png_text *texts = NULL;

    png_read_info(png, info);
    const uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (MAX(width, height) > MAX_PICTURE_SIDE)
        png_error(png, arena_printf(arena, "it is over %d pixels wide or high", MAX_PICTURE_SIDE));
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT8_MAX, PNG_FILLER_AFTER);
    *image = image_create(arena, width, height);
    for (int passes = png_set_interlace_handling(png); passes; passes--) {
        for (uint32_t y = 0; y < height; y++)
            png_read_row(png, image_pixel(image, 0, y), NULL);
    }
    for (int i = png_get_text(png, info, &texts, NULL); i--;) {
        if (strcmp(texts[i].key, NOTE_KEY) == 0)
            image->note = arena_strdup(arena, texts[i].text);
    }
}

static bool try_decode(struct arena *arena, png_struct *png, png_info *info, struct image *image)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    decode(arena, png, info, image);
    return true;
}

/* libpng's simplified interface would convert the values to sRGB. */
bool image_decode_png(struct arena *arena, const char *path, struct bytes file, struct image *image,
                      struct error *error)
{
    png_struct *png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_png_error, on_png_warning);
    png_info *info = png_create_info_struct(png);
    png_set_read_fn(png, &file, take_bytes);
    const bool read =
        info ? try_decode(arena, png, info, image) : fail(error, STATUS_BAD_INPUT, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return read || fail_in(error, "cannot read %s as PNG", path);
}

bool image_read_png(struct arena *arena, const char *path, struct image *image, struct error *error)
{
    struct bytes file;
    return file_read(arena, path, &file, error) &&
           image_decode_png(arena, path, file, image, error);
}

static void encode(png_struct *png, png_info *info, const struct image *image)
{
    const png_text texts[] = {{PNG_TEXT_COMPRESSION_NONE, SOFTWARE_KEY, SOFTWARE},
                              {PNG_TEXT_COMPRESSION_NONE, NOTE_KEY, (char *)image->note}};

    png_set_IHDR(png, info, image->width, image->height, 8, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_text(png, info, texts, image->note ? 2 : 1);
    png_write_info(png, info);
    for (uint32_t y = 0; y < image->height; y++)
        png_write_row(png, image_pixel(image, 0, y));
    png_write_end(png, NULL);
}

static bool try_encode(png_struct *png, png_info *info, const struct image *image)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    encode(png, info, image);
    return true;
}

static bool write_png(const struct image *image, FILE *file)
{
    struct error error;
    png_struct *png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, on_png_error, on_png_warning);
    png_info *info = png_create_info_struct(png);

    png_init_io(png, file);
    const bool written = info && try_encode(png, info, image);
    png_destroy_write_struct(&png, &info);
    return written;
}

bool image_encode_png(struct arena *arena, const struct image *image, struct bytes *png,
                      struct error *error)
{
    char *data = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&data, &size);
    bool encoded = file && write_png(image, file);

    encoded = file && fclose(file) == 0 && encoded;
    if (encoded)
        *png = (struct bytes){arena_copy(arena, data, size), size};
    free(data);
    return encoded || fail(error, STATUS_BAD_INPUT, "cannot encode a PNG");
}

bool image_is_ours(struct bytes file)
{
    static const char mark[] = "tEXt" SOFTWARE_KEY "\0" SOFTWARE;

    return memmem(file.data, MIN(file.size, PNG_HEAD_BYTES), mark, sizeof mark - 1);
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

bool image_check_path(const char *path, struct error *error)
{
    return path_has_extension(path, ".png") || path_has_extension(path, ".ppm") ||
           output_is_standard(path) ||
           fail(error, STATUS_BAD_INPUT, "%s: a picture's name ends in .png or .ppm", path);
}

bool image_write(const struct image *image, const char *path, struct error *error)
{
    const bool is_png = !path_has_extension(path, ".ppm");
    struct output output;

    return image_check_path(path, error) && output_open(&output, path, error) &&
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
        int in_alpha = abs(a->pixels[pixel + IMAGE_ALPHA] - b->pixels[pixel + IMAGE_ALPHA]);
        for (size_t at = pixel; at < pixel + COLOR_CHANNELS; at++) {
            uint64_t distance = MAX(abs(a->pixels[at] - b->pixels[at]), in_alpha);
            result.pixels[at] = MIN(distance * gain, UINT8_MAX);
        }
        result.pixels[pixel + IMAGE_ALPHA] = UINT8_MAX;
    }
    return result;
}
