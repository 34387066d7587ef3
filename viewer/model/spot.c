#include "viewer/model/spot.h"

#include <math.h>

#include "driver/capture/picture.h"

struct spot spot_in_image(const struct target_image *image, const struct surface_layout *layout,
                          uint64_t offset)
{
    struct spot spot = {canonical_address(layout->address) + offset, .format = image->format};

    memcpy(spot.select, image->select, sizeof spot.select);
    return spot;
}

/* Tiling has no simple inverse, so the image is searched. */
bool spot_find_pixel(const struct spot *spot, const struct target_image *image,
                     const struct surface_layout *layout, uint32_t *x, uint32_t *y)
{
    const struct surface *surface = &image->surface;
    const uint32_t offset = spot->address - canonical_address(layout->address);
    const uint32_t mask = surface_pattern(layout, surface->view_level)->xor_mask;
    const uint64_t rows = (uint64_t)image->height * image->layers << surface->samples_log2;
    struct arena arena = {0};
    uint32_t *columns = arena_array(&arena, uint32_t, align_up(image->width + 1, 16));

    surface_terms(layout, surface->view_level, SURFACE_X, image->width, columns);
    *x = image->width;
    for (uint64_t n = 0; n < rows && *x == image->width; n++) {
        const uint32_t plane = n / image->height;
        *y = n % image->height;
        const uint32_t row =
            surface_offset(layout, surface->view_level, 0, *y,
                           surface->view_layer + plane % image->layers, plane / image->layers);
        for (*x = 0; *x < image->width &&
                     offset - surface_combine(row, columns[*x], mask) >= surface->element_bytes;)
            ++*x;
    }
    arena_free(&arena);
    return *x < image->width;
}

uint32_t spot_numbers(const struct spot *spot, const uint8_t *bytes, double numbers[4])
{
    struct target_image image = {.format = spot->format};
    uint32_t words[4], count = 0;

    if (!spot_has_channels(spot)) {
        memcpy(words, bytes, sizeof words);
        for (; count < spot_bytes(spot) / sizeof *words; count++)
            numbers[count] = words[count];
        return count;
    }
    memcpy(image.select, spot->select, sizeof image.select);
    texel_components(&image, bytes, words);
    for (uint32_t c = 0; c < 4; c++) {
        if (spot->select[c] >= SELECT_X && !memchr(spot->select, spot->select[c], c))
            numbers[count++] = spot->format.number == NFMT_UINT   ? words[c]
                               : spot->format.number == NFMT_SINT ? (double)(int32_t)words[c]
                                                                  : f32_from_bits(words[c]);
    }
    return count;
}

double spots_distance(const struct spot *a, const uint8_t *a_bytes, const struct spot *b,
                      const uint8_t *b_bytes)
{
    double first[4], second[4], sum = 0;
    const uint32_t a_count = spot_numbers(a, a_bytes, first),
                   b_count = spot_numbers(b, b_bytes, second);

    for (uint32_t i = 0; i < a_count && i < b_count; i++) {
        if (first[i] != second[i] && !(isnan(first[i]) && isnan(second[i])))
            sum += isnan(first[i] - second[i]) ? INFINITY : fabs(first[i] - second[i]);
    }
    return sum;
}
