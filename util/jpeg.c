/* Pictures that may be JPEG. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "util/bits.h"
#include "util/image.h"

struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf on_error;
    struct error *error;
};

static void on_jpeg_error(j_common_ptr jpeg)
{
    struct decoder *decoder = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];

    jpeg->err->format_message(jpeg, message);
    fail(decoder->error, STATUS_BAD_INPUT, "%s", message);
    longjmp(decoder->on_error, 1);
}

/* libjpeg would make up the rest of a damaged picture. */
static void on_jpeg_message(j_common_ptr jpeg, int level)
{
    if (level < 0)
        on_jpeg_error(jpeg);
}

static bool decode(struct arena *arena, struct decoder *decoder, struct bytes file,
                   struct image *image)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;

    if (setjmp(decoder->on_error))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, true);
    if (MAX(jpeg->image_width, jpeg->image_height) > MAX_PICTURE_SIDE)
        return fail(decoder->error, STATUS_BAD_INPUT, "it is over %d pixels wide or high",
                    MAX_PICTURE_SIDE);
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    *image = image_create(arena, jpeg->output_width, jpeg->output_height);
    for (uint32_t y = 0; y < image->height; y++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){image_pixel(image, 0, y)}, 1);
    return true;
}

bool image_read(struct arena *arena, const char *path, struct image *image, struct error *error)
{
    struct decoder decoder = {.error = error};
    struct bytes file;

    if (!file_read(arena, path, &file, error))
        return false;
    if (strncmp((const char *)file.data, "\xff\xd8", 2) != 0)
        return image_decode_png(arena, path, file, image, error);
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.jpeg.client_data = &decoder;
    decoder.errors.error_exit = on_jpeg_error;
    decoder.errors.emit_message = on_jpeg_message;
    const bool read = decode(arena, &decoder, file, image);
    jpeg_destroy_decompress(&decoder.jpeg);
    return read || fail_in(error, "cannot read %s as JPEG", path);
}
