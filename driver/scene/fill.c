#include "driver/scene/fill.h"

#include <string.h>

#include "util/bits.h"
#include "util/parallel.h"

enum { BAND_BYTES = 1 << 17 };

struct fill {
    uint8_t *first_row;
    size_t row_bytes, used_bytes;
    uint32_t rows, band_rows;
};

static void copy_first_row(void *context, uint64_t band)
{
    const struct fill *fill = context;
    const size_t start = 1 + band * fill->band_rows;

    for (size_t y = start; y < MIN(start + fill->band_rows, fill->rows); y++)
        memcpy(fill->first_row + y * fill->row_bytes, fill->first_row, fill->used_bytes);
}

/* Most of the time goes to the first touch of each page, which threads can share. */
void fill_surface(struct gpu *gpu, const struct surface *surface, const struct rectangle *area,
                  const void *pixel)
{
    uint8_t *first_row = memory_bytes(&gpu->memory, surface->address, surface->row_bytes);

    for (int32_t x = 0; x < area->right; x++)
        memcpy(first_row + (size_t)x * surface->pixel_bytes, pixel, surface->pixel_bytes);

    struct fill fill = {first_row, surface->row_bytes, (size_t)area->right * surface->pixel_bytes,
                        (uint32_t)area->bottom, BAND_BYTES / (surface->row_bytes + 1) + 1};
    parallel_for(gpu->options.threads, divide_up(fill.rows, fill.band_rows), copy_first_row, &fill);
}
