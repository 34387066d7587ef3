/* Sorts shapes into the screen tiles that their boxes touch, keeping their order. */
#include "sim/graphics/pipeline.h"

void bins_create(struct pipeline *pipeline)
{
    struct bins *bins = &pipeline->bins;

    bins->columns = divide_up(pipeline->bounds.right, TILE_SIZE);
    bins->rows = divide_up(pipeline->bounds.bottom, TILE_SIZE);
    bins->counts = arena_array(&pipeline->arena, uint32_t, bins->columns * bins->rows);
}

/* In tiles. The pixels must not be empty. */
static struct rectangle tiles_under(struct rectangle pixels)
{
    return (struct rectangle){pixels.left / TILE_SIZE, pixels.top / TILE_SIZE,
                              (pixels.right - 1) / TILE_SIZE + 1,
                              (pixels.bottom - 1) / TILE_SIZE + 1};
}

void bins_add(struct pipeline *pipeline, const struct shape *shape)
{
    struct bins *bins = &pipeline->bins;
    struct rectangle pixels = shape_pixels(pipeline, shape);

    if (rectangle_is_empty(pixels))
        return;
    struct rectangle tiles = tiles_under(pixels);
    for (int32_t y = tiles.top; y < tiles.bottom; y++)
        for (int32_t x = tiles.left; x < tiles.right; x++)
            bins->counts[y * bins->columns + x]++;
    bins->entry_count += (tiles.right - tiles.left) * (tiles.bottom - tiles.top);
    array_push(&pipeline->arena, &bins->shapes, *shape);
}

/* A counting sort: each tile's count turns into the place of its next entry. */
void bins_sort(struct pipeline *pipeline)
{
    struct bins *bins = &pipeline->bins;

    for (uint32_t tile = 0, first = 0; tile < bins->columns * bins->rows; tile++) {
        uint32_t count = bins->counts[tile];
        if (!count)
            continue;
        array_push(&pipeline->arena, &bins->tiles, (struct bin){tile, first, count});
        bins->counts[tile] = first;
        first += count;
    }
    array_reserve(&pipeline->arena, &bins->entries, bins->entry_count);
    for (uint32_t n = 0; n < bins->shapes.count; n++) {
        struct rectangle tiles = tiles_under(shape_pixels(pipeline, &bins->shapes.items[n]));
        for (int32_t y = tiles.top; y < tiles.bottom; y++)
            for (int32_t x = tiles.left; x < tiles.right; x++)
                bins->entries.items[bins->counts[y * bins->columns + x]++] = n;
    }
}

void bins_clear(struct bins *bins)
{
    array_foreach (bin, &bins->tiles)
        bins->counts[bin->number] = 0;
    bins->shapes.count = bins->tiles.count = bins->entry_count = 0;
}

struct rectangle bins_tile_pixels(const struct bins *bins, uint32_t tile)
{
    int32_t left = (int32_t)(tile % bins->columns) * TILE_SIZE;
    int32_t top = (int32_t)(tile / bins->columns) * TILE_SIZE;

    return (struct rectangle){left, top, left + TILE_SIZE, top + TILE_SIZE};
}
