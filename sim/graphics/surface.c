#include "sim/graphics/surface.h"

static uint32_t *axis_terms(struct arena *arena, const struct surface_layout *layout,
                            uint32_t level, enum surface_axis axis, uint32_t count)
{
    uint32_t *terms = arena_array(arena, uint32_t, align_up(count, 16));

    surface_terms(layout, level, axis, count, terms);
    return terms;
}

/* The furthest block that any of the terms reaches. */
static uint64_t reach(const uint32_t *terms, uint32_t count, uint32_t xor_mask)
{
    enum { AT_ONCE = 8 }; /* for the compiler to vectorise */
    uint32_t furthest[AT_ONCE] = {0}, n = 0;

    for (; n + AT_ONCE <= count; n += AT_ONCE) {
        for (size_t i = 0; i < AT_ONCE; i++)
            furthest[i] = MAX(furthest[i], terms[n + i] & ~xor_mask);
    }
    for (; n < count; n++)
        furthest[0] = MAX(furthest[0], terms[n] & ~xor_mask);
    for (size_t i = 1; i < AT_ONCE; i++)
        furthest[0] = MAX(furthest[0], furthest[i]);
    return furthest[0];
}

/* Only tiles have room for a whole quad at the level's edge. */
static bool has_whole_quads(const struct surface *surface, const struct surface_layout *layout)
{
    const uint32_t level = surface->view_level, pixel_bytes = 4U << surface->samples_log2;
    bool is_whole = surface->element_bytes == 4 &&
                    surface_pattern(layout, level)->block_log2[SURFACE_Y] &&
                    surface_term(layout, level, SURFACE_X, 1) == pixel_bytes &&
                    surface_term(layout, level, SURFACE_Y, 1) == 2 * pixel_bytes;

    for (uint32_t n = 0; n < surface->samples_log2; n++)
        is_whole &= surface_term(layout, level, SURFACE_SAMPLE, 1U << n) == 4U << n;
    return is_whole;
}

/* The rows take in the first layer's term, and the layers are what turns that into their own. */
static void map_terms(struct arena *arena, const struct surface *surface,
                      const struct surface_layout *layout, uint32_t width, uint32_t height,
                      uint32_t most_layers, struct mapped_surface *mapped)
{
    const uint32_t level = surface->view_level, mask = surface_pattern(layout, level)->xor_mask;
    const uint32_t layer_count =
        MIN(surface_extent(surface, level, SURFACE_Z) - surface->view_layer, most_layers);
    const uint32_t last_layer = (layer_count << surface->samples_log2) - 1;
    const uint32_t first = surface_term(layout, level, SURFACE_Z, surface->view_layer);
    uint32_t *columns = axis_terms(arena, layout, level, SURFACE_X, width);
    uint32_t *rows = axis_terms(arena, layout, level, SURFACE_Y, height);
    uint32_t *layers = arena_array(arena, uint32_t, last_layer + 1);

    *mapped = (struct mapped_surface){NULL,
                                      columns,
                                      rows,
                                      layers,
                                      mask,
                                      last_layer,
                                      surface->element_bytes,
                                      surface->samples_log2,
                                      .surface = *surface};
    if (surface->element_bytes == 4 && !surface->samples_log2 && columns[1] == 4) {
        mapped->pairs_right = width - 1;
        mapped->pairs_bottom = height - 1;
        mapped->pair_stride = rows[1];
    }
    mapped->has_whole_quads = has_whole_quads(surface, layout);
    for (uint32_t y = 0; y < height && first; y++)
        rows[y] = surface_combine(rows[y], first, mask);
    for (uint32_t n = 1; n <= last_layer; n++) {
        uint32_t term =
            surface_offset(layout, level, 0, 0, surface->view_layer + (n >> surface->samples_log2),
                           n & low_mask(surface->samples_log2));
        layers[n] = (term - (first & ~mask)) ^ (first & mask);
    }
}

static uint64_t bytes_reached(const struct mapped_surface *mapped, uint32_t width, uint32_t height,
                              uint32_t element_bytes)
{
    const uint32_t mask = mapped->xor_mask;

    return reach(mapped->columns, width, mask) + reach(mapped->rows, height, mask) +
           reach(mapped->layers, mapped->last_layer + 1, mask) + (mask ? mask + 1 : element_bytes);
}

bool surface_map(struct arena *arena, const struct gpu *gpu, const struct surface *surface,
                 const struct surface_layout *layout, uint32_t width, uint32_t height,
                 uint32_t layers, const char *name, struct mapped_surface *mapped,
                 struct error *error)
{
    if (surface->view_level > surface->last_level ||
        surface->view_layer >= surface_extent(surface, surface->view_level, SURFACE_Z))
        return fail(error, STATUS_FAULT, "the %s target has no level %u with a layer %u", name,
                    surface->view_level, surface->view_layer);
    map_terms(arena, surface, layout, width, height, layers, mapped);

    uint64_t size = bytes_reached(mapped, width, height, surface->element_bytes);
    if (mapped->has_whole_quads)
        size = align_up(size, sizeof(int4) << surface->samples_log2);
    mapped->address = layout->address;
    mapped->bytes = size <= UINT32_MAX ? memory_bytes(&gpu->memory, layout->address, size) : NULL;
    return mapped->bytes ||
           fail(error, STATUS_FAULT, "the %s target does not hold the draw's %ux%u pixels", name,
                width, height);
}

void surface_prefetch(const struct mapped_surface *surface, struct rectangle pixels)
{
    if (!surface->bytes)
        return;
    const uint32_t pixel_bytes = surface->element_bytes
                                 << (surface->has_whole_quads ? surface->samples_log2 : 0);
    const int32_t step = pixel_bytes > 4 ? 2 : 4;

    for (int32_t y = pixels.top; y < pixels.bottom; y += 2) {
        for (int32_t x = pixels.left; x < pixels.right; x += step)
            __builtin_prefetch(surface->bytes + surface_combine(surface->rows[y],
                                                                surface->columns[x],
                                                                surface->xor_mask),
                               0, 2);
    }
}
