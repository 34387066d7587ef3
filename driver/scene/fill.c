#include "driver/scene/fill.h"

#include "util/parallel.h"

enum { BAND_ROWS = 64, BAND_BYTES = 1 << 17 };

struct fill {
    struct surface_rows rows; /* every plain row is the same one */
    uint64_t size;
};

static void fill_rows(void *context, uint64_t band)
{
    struct surface_rows rows = ((const struct fill *)context)->rows;

    rows.first_row = band * BAND_ROWS;
    rows.row_count = MIN(rows.row_count - rows.first_row, BAND_ROWS);
    surface_tile(&rows);
}

static void fill_bytes(void *context, uint64_t band)
{
    const struct fill *fill = context;

    memcpy(fill->rows.tiled + band * BAND_BYTES, fill->rows.plain,
           MIN(fill->size - band * BAND_BYTES, BAND_BYTES));
}

/* Most of the time goes to the first touch of each page, which threads can share. */
bool fill_surface(struct gpu *gpu, const struct surface *surface, const struct rectangle *area,
                  bool is_whole, const void *pixel, struct error *error)
{
    const uint32_t bytes = surface->element_bytes;
    struct surface_layout layout;
    struct arena arena = {0};

    if (!surface_lay_out(&gpu->options.target, surface, &layout, error))
        return false;
    is_whole &= is_power_of_two(bytes) && !surface->last_level && surface->depth == 1;

    const size_t length = is_whole ? MIN(layout.size, BAND_BYTES) : (size_t)area->right * bytes;
    struct fill fill = {{&layout, memory_bytes(&gpu->memory, layout.address, layout.size), bytes,
                         surface->view_level, .row_count = area->bottom, .width = area->right,
                         .plain = arena_alloc(&arena, length + bytes)},
                        layout.size};
    memcpy(fill.rows.plain, pixel, bytes);
    for (size_t done = bytes; done < length; done *= 2)
        memcpy(fill.rows.plain + done, fill.rows.plain, MIN(done, length - done));
    if (is_whole)
        thread_pool_run(gpu->threads, divide_up(layout.size, BAND_BYTES), fill_bytes, &fill);
    else
        thread_pool_run(gpu->threads, divide_up(area->bottom, BAND_ROWS), fill_rows, &fill);
    arena_free(&arena);
    return true;
}
