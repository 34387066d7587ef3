#include "sim/graphics/surface.h"

/* Twice what one draw can have. */
enum { KEPT_SURFACES = 36 };

typedef ARRAY(uint32_t) term_array;

struct kept_surface {
    uint32_t width, height, most_layers;
    uint64_t last_use;
    uint64_t size; /* that the draw reaches */
    struct mapped_surface mapped;
    struct surface_layout layout;
    term_array columns, rows, layers;
};

struct kept_surfaces {
    uint64_t uses;
    struct kept_surface *items[KEPT_SURFACES];
};

static uint32_t *axis_terms(struct arena *arena, term_array *terms,
                            const struct surface_layout *layout, uint32_t level,
                            enum surface_axis axis, uint32_t count)
{
    array_reserve(arena, terms, align_up(count, 16));
    surface_terms(layout, level, axis, count, terms->items);
    return terms->items;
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
static void map_terms(struct arena *arena, const struct surface *surface, struct kept_surface *kept)
{
    const struct surface_layout *layout = &kept->layout;
    struct mapped_surface *mapped = &kept->mapped;
    const uint32_t width = kept->width, height = kept->height;
    const uint32_t level = surface->view_level, mask = surface_pattern(layout, level)->xor_mask;
    const uint32_t layer_count =
        MIN(surface_extent(surface, level, SURFACE_Z) - surface->view_layer, kept->most_layers);
    const uint32_t last_layer = (layer_count << surface->samples_log2) - 1;
    const uint32_t first = surface_term(layout, level, SURFACE_Z, surface->view_layer);
    uint32_t *columns = axis_terms(arena, &kept->columns, layout, level, SURFACE_X, width);
    uint32_t *rows = axis_terms(arena, &kept->rows, layout, level, SURFACE_Y, height);

    array_reserve(arena, &kept->layers, last_layer + 1);
    uint32_t *layers = kept->layers.items;
    layers[0] = 0;
    *mapped = (struct mapped_surface){NULL,
                                      columns,
                                      rows,
                                      layers,
                                      mask,
                                      last_layer,
                                      surface->element_bytes,
                                      surface->samples_log2,
                                      .address = layout->address};
    memcpy(&mapped->surface, surface, sizeof *surface);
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

/* The one that matches, or else the one to replace, with a `size` of 0. */
static struct kept_surface *find_kept(struct gpu *gpu, const struct surface *surface,
                                      uint32_t width, uint32_t height, uint32_t layers)
{
    if (!gpu->kept_surfaces)
        gpu->kept_surfaces = arena_new(&gpu->arena, struct kept_surfaces);
    struct kept_surface **items = gpu->kept_surfaces->items, *oldest = NULL;

    for (uint32_t n = 0; n < KEPT_SURFACES; n++) {
        if (!items[n])
            return items[n] = arena_new(&gpu->arena, struct kept_surface);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding is only a miss */
        if (!memcmp(&items[n]->mapped.surface, surface, sizeof *surface) &&
            items[n]->width == width && items[n]->height == height &&
            items[n]->most_layers == layers)
            return items[n];
        oldest = oldest && oldest->last_use < items[n]->last_use ? oldest : items[n];
    }
    oldest->size = 0;
    return oldest;
}

static bool lay_out(struct gpu *gpu, const struct surface *surface, const char *name,
                    struct kept_surface *kept, struct error *error)
{
    if (!surface_lay_out(&gpu->options.target, surface, &kept->layout, error))
        return fail_in(error, "the %s target", name);
    if (surface->view_level > surface->last_level ||
        surface->view_layer >= surface_extent(surface, surface->view_level, SURFACE_Z))
        return fail(error, STATUS_FAULT, "the %s target has no level %u with a layer %u", name,
                    surface->view_level, surface->view_layer);
    map_terms(&gpu->arena, surface, kept);
    kept->size = bytes_reached(&kept->mapped, kept->width, kept->height, surface->element_bytes);
    if (kept->mapped.has_whole_quads)
        kept->size = align_up(kept->size, sizeof(int4) << surface->samples_log2);
    return true;
}

const struct surface_layout *surface_map(struct gpu *gpu, const struct surface *surface,
                                         uint32_t width, uint32_t height, uint32_t layers,
                                         const char *name, struct mapped_surface *mapped,
                                         struct error *error)
{
    struct kept_surface *kept = find_kept(gpu, surface, width, height, layers);

    kept->last_use = ++gpu->kept_surfaces->uses;
    kept->width = width;
    kept->height = height;
    kept->most_layers = layers;
    if (!kept->size && !lay_out(gpu, surface, name, kept, error))
        return NULL;
    *mapped = kept->mapped;
    if (kept->size <= UINT32_MAX)
        mapped->bytes = memory_bytes(&gpu->memory, mapped->address, kept->size);
    if (!mapped->bytes)
        fail(error, STATUS_FAULT, "the %s target does not hold the draw's %ux%u pixels", name,
             width, height);
    return mapped->bytes ? &kept->layout : NULL;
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
