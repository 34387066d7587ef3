/* An image that a job left, as a screen shows it. */
#include <math.h>

#include "driver/job.h"
#include "driver/scene/data_type.h"

/* Such a channel is shown as it is stored, so that sRGB stays encoded. */
static bool is_plain_byte(const struct scalar *channel)
{
    return channel->bits == 8 && channel->bit_offset % 8 == 0 && !scalar_is_signed(channel);
}

static uint8_t display_level(const struct scalar *channel, const uint8_t *texel)
{
    if (is_plain_byte(channel))
        return texel[channel->bit_offset / 8];
    if (!channel->bits)
        return 0;
    double value = scalar_meaning(channel, scalar_load(channel, texel)) *
                   (scalar_is_integer(channel) ? 1 : UINT8_MAX);
    return (uint8_t)(fmin(fmax(value, 0), UINT8_MAX) + 0.5);
}

/* The usual formats are only shuffled, for converting them takes longer than a light shader. */
static void shuffle_bytes(const struct job_output *output, size_t count, uint8_t *pixels)
{
    const struct scalar *channels = output->type->channels;
    const uint32_t red = channels[0].bit_offset / 8, green = channels[1].bit_offset / 8,
                   blue = channels[2].bit_offset / 8, size = output->type->size;
    const uint8_t *texel = output->bytes.data;

    for (size_t i = 0; i < count; i++, texel += size) {
        const uint8_t rgba[IMAGE_CHANNELS] = {texel[red], texel[green], texel[blue], UINT8_MAX};
        memcpy(pixels + i * IMAGE_CHANNELS, rgba, sizeof rgba);
    }
}

void job_output_pixels(const struct job_output *output, uint8_t *pixels)
{
    const struct scalar *channels = output->type->channels;
    const size_t count = (size_t)output->width * output->height;

    if (is_plain_byte(&channels[0]) && is_plain_byte(&channels[1]) && is_plain_byte(&channels[2])) {
        shuffle_bytes(output, count, pixels);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *texel = output->bytes.data + i * output->type->size;
        const uint8_t rgba[IMAGE_CHANNELS] = {display_level(&channels[0], texel),
                                              display_level(&channels[1], texel),
                                              display_level(&channels[2], texel), UINT8_MAX};
        memcpy(pixels + i * IMAGE_CHANNELS, rgba, sizeof rgba);
    }
}

struct image job_output_image(struct arena *arena, const struct job_output *output)
{
    struct image image = image_create(arena, output->width, output->height);

    job_output_pixels(output, image.pixels);
    return image;
}

struct image job_output_image_with_alpha(struct arena *arena, const struct job_output *output)
{
    const struct image image = job_output_image(arena, output);
    const struct scalar *alpha = &output->type->channels[IMAGE_ALPHA];

    for (size_t i = 0; alpha->bits && i < (size_t)image.width * image.height; i++)
        image.pixels[i * IMAGE_CHANNELS + IMAGE_ALPHA] =
            display_level(alpha, output->bytes.data + i * output->type->size);
    return image;
}
