/* Reading and writing a render target one quad at a time. */
#ifndef SIM_GRAPHICS_SURFACE_H
#define SIM_GRAPHICS_SURFACE_H

#include "isa/surface.h"
#include "sim/gpu.h"
#include "sim/graphics/quad.h"
#include "util/rectangle.h"

/* One level of a surface in the host's memory, with the terms of each pixel's offset. */
struct mapped_surface {
    uint8_t *bytes; /* NULL if the draw does not use it */
    const uint32_t *columns, *rows, *layers;
    uint32_t xor_mask;
    uint32_t last_layer; /* a quad beyond it draws there */
    uint8_t element_bytes;
    uint8_t samples_log2; /* here each sample of each layer counts as a layer */
    /* A quad is two pairs of dwords, `pair_stride` bytes apart, if it starts before these. */
    uint32_t pairs_right, pairs_bottom, pair_stride;
    bool has_whole_quads; /* each is consecutive dwords: its first pixel's samples, and so on */
    uint64_t address;     /* of `bytes` */
    struct surface surface;
};

/* Maps the pixels up to `width` and `height` of the view's level, in at most `layers` layers from
 * the view's first. Fails, with NULL, unless memory holds them all. `name` is for messages. The GPU
 * keeps the layout and the terms until several draws have had other targets. */
const struct surface_layout *surface_map(struct gpu *gpu, const struct surface *surface,
                                         uint32_t width, uint32_t height, uint32_t layers,
                                         const char *name, struct mapped_surface *mapped,
                                         struct error *error);

/* Asks the host's cache for these pixels of the first layer, if the surface is mapped. Tiling
 * scatters them in a way that the host cannot foresee. */
void surface_prefetch(const struct mapped_surface *surface, struct rectangle pixels);

/* The quad through which the functions below reach one sample. */
static inline struct quad surface_sample(const struct mapped_surface *surface, struct quad quad,
                                         uint32_t sample)
{
    const uint32_t layer = MIN(quad.layer, surface->last_layer >> surface->samples_log2);

    quad.layer = layer << surface->samples_log2 | sample;
    return quad;
}

static inline uint32_t surface_layer_term(const struct mapped_surface *surface, uint32_t layer)
{
    return surface->layers[MIN(layer, surface->last_layer)];
}

static inline uint8_t *surface_place(const struct mapped_surface *surface, uint32_t x, uint32_t y,
                                     uint32_t layer_term)
{
    uint32_t offset = surface->rows[y];

    if (layer_term)
        offset = surface_combine(offset, layer_term, surface->xor_mask);
    return surface->bytes + surface_combine(offset, surface->columns[x], surface->xor_mask);
}

static inline uint8_t *surface_pixel(const struct mapped_surface *surface, struct quad quad,
                                     uint32_t pixel)
{
    return surface_place(surface, quad.x + pixel % 2, quad.y + pixel / 2,
                         quad.layer ? surface_layer_term(surface, quad.layer) : 0);
}

/* All four. The terms go on past an odd size, but the surface may not. */
INLINE void surface_pixels(const struct mapped_surface *surface, struct quad quad,
                           uint8_t *pixels[QUAD_LANES])
{
#pragma GCC unroll 4
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++)
        pixels[pixel] = surface_pixel(surface, quad, pixel);
}

/* Each covered pixel's place, and `spare` for the others. */
INLINE void surface_covered_pixels(const struct mapped_surface *surface, struct quad quad,
                                   void *spare, uint8_t *pixels[QUAD_LANES])
{
    surface_pixels(surface, quad, pixels);
#pragma GCC unroll 4
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++) {
        const uintptr_t keep = -(uintptr_t)get_bit(quad.covered, pixel);
        pixels[pixel] = (uint8_t *)(((uintptr_t)pixels[pixel] & keep) | ((uintptr_t)spare & ~keep));
    }
}

INLINE int32_t load_pixel(const uint8_t *pixel, uint32_t bytes)
{
    int32_t value = 0;

    memcpy(&value, pixel, bytes);
    return value;
}

static inline bool surface_has_pairs(const struct mapped_surface *surface, struct quad quad,
                                     uint32_t bytes)
{
    return bytes == 4 && quad.x < surface->pairs_right && quad.y < surface->pairs_bottom;
}

static inline int4 load_pairs(const uint8_t *top, size_t stride)
{
    uint64_t upper, lower;

    memcpy(&upper, top, sizeof upper);
    memcpy(&lower, top + stride, sizeof lower);
    return (int4)(uint64_t __attribute__((vector_size(16)))){upper, lower};
}

/* Pixels of up to four bytes, zero-extended. Only the covered ones are meaningful. */
INLINE int4 surface_load(const struct mapped_surface *surface, struct quad quad, uint32_t bytes)
{
    if (surface_has_pairs(surface, quad, bytes))
        return load_pairs(surface_pixel(surface, quad, 0), surface->pair_stride);

    uint8_t spare[sizeof(int32_t)] = {0}, *at[QUAD_LANES];
    surface_covered_pixels(surface, quad, spare, at);
    return (int4){load_pixel(at[0], bytes), load_pixel(at[1], bytes), load_pixel(at[2], bytes),
                  load_pixel(at[3], bytes)};
}

/* Changes only the covered pixels. It reads none if it is told that all are: a fresh page that is
 * read first faults twice, and the second time interrupts the other threads. */
INLINE void surface_store(const struct mapped_surface *surface, struct quad quad, uint32_t bytes,
                          bool is_covered, int4 values)
{
    typedef uint64_t pairs __attribute__((vector_size(16)));

    if (surface_has_pairs(surface, quad, bytes)) {
        uint8_t *top = surface_pixel(surface, quad, 0);
        if (!is_covered)
            values =
                choose_int(quad_mask(quad.covered), values, load_pairs(top, surface->pair_stride));
        memcpy(top, &(uint64_t){((pairs)values)[0]}, sizeof(uint64_t));
        memcpy(top + surface->pair_stride, &(uint64_t){((pairs)values)[1]}, sizeof(uint64_t));
        return;
    }
    uint8_t spare[sizeof(int32_t)], *at[QUAD_LANES];
    surface_covered_pixels(surface, quad, spare, at);
#pragma GCC unroll 4
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++)
        memcpy(at[pixel], &(int32_t){values[pixel]}, bytes);
}

#endif
