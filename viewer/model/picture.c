#include "viewer/model/picture.h"

#include <math.h>

static size_t texel_count(const struct picture *picture)
{
    return (size_t)picture->image.width * picture->image.height;
}

struct picture picture_create(struct arena *arena, uint32_t width, uint32_t height,
                              struct data_type type)
{
    struct picture picture = {image_create(arena, width, height),
                              arena_alloc(arena, (size_t)width * height * type.size),
                              {.size = type.size}};

    memcpy(picture.type.channels, type.channels, sizeof type.channels);
    return picture;
}

struct picture picture_copy(struct arena *arena, struct picture picture)
{
    const size_t count = texel_count(&picture);

    if (count) {
        picture.image = image_copy(arena, picture.image);
        picture.texels = arena_copy(arena, picture.texels, count * picture.type.size);
    }
    return picture;
}

struct job_output picture_output(const struct picture *picture)
{
    return (struct job_output){
        .bytes = {picture->texels}, picture->image.width, picture->image.height, &picture->type};
}

/* The channel that stands for red, green or blue. One alone is shown in grey. */
static const struct scalar *shown_channel(const struct picture *picture, enum shown_channels shown,
                                          uint32_t component)
{
    return &picture->type.channels[picture->is_depth ? 0 : shown ? shown - SHOW_RED : component];
}

/* sRGB stays encoded. */
static double level_of(const struct scalar *channel, const uint8_t *texel)
{
    if (!channel->bits)
        return NAN;
    const uint64_t bits = scalar_load(channel, texel);
    return channel->kind == SCALAR_SRGB ? (double)bits / UINT8_MAX : scalar_meaning(channel, bits);
}

static uint32_t component_count(const struct picture *picture, enum shown_channels shown)
{
    return picture->is_depth || shown ? 1 : IMAGE_ALPHA;
}

static void widen_range(const struct picture *picture, enum shown_channels shown,
                        struct range *range)
{
    for (uint32_t c = 0; c < component_count(picture, shown); c++) {
        const struct scalar *channel = shown_channel(picture, shown, c);
        for (size_t i = 0; i < texel_count(picture); i++) {
            const double level = level_of(channel, picture->texels + i * picture->type.size);
            if (isfinite(level))
                *range = (struct range){MIN(range->low, level), MAX(range->high, level), true};
        }
    }
}

static void paint(const struct picture *picture, enum shown_channels shown, struct range range)
{
    const uint32_t components = component_count(picture, shown);

    for (size_t i = 0; i < texel_count(picture); i++) {
        uint8_t *pixel = picture->image.pixels + i * IMAGE_CHANNELS;
        for (uint32_t c = 0; c < components; c++) {
            const struct scalar *channel = shown_channel(picture, shown, c);
            const double high =
                !range.is_fitted && scalar_is_integer(channel) ? UINT8_MAX : range.high;
            const double level = level_of(channel, picture->texels + i * picture->type.size);
            const double share = (level - range.low) / (high - range.low);
            memset(pixel + c, (int)(fmin(fmax(share, 0), 1) * UINT8_MAX + 0.5), IMAGE_ALPHA - c);
        }
        pixel[IMAGE_ALPHA] = UINT8_MAX;
    }
}

struct range pictures_paint(struct picture *pictures, uint32_t count,
                            const struct selection *selection)
{
    const bool fits = pictures->is_depth != selection->toggles_range;
    struct range range = {INFINITY, -INFINITY};

    for (uint32_t i = 0; i < count && fits; i++)
        widen_range(&pictures[i], selection->channels, &range);
    if (range.low >= range.high)
        range = (struct range){0, 1};
    for (uint32_t i = 0; i < count; i++) {
        const struct job_output output = picture_output(&pictures[i]);
        if (range.is_fitted || component_count(&pictures[i], selection->channels) == 1)
            paint(&pictures[i], selection->channels, range);
        else
            job_output_pixels(&output, pictures[i].image.pixels);
    }
    return range;
}
