/* Reading and writing a render target one quad at a time. */
#ifndef SIM_GRAPHICS_SURFACE_H
#define SIM_GRAPHICS_SURFACE_H

#include "sim/graphics/quad.h"

/* A struct surface in the host's memory. Pixels up to `width` and `height` are known to exist. */
struct mapped_surface {
    uint8_t *bytes; /* NULL if the draw does not use it */
    size_t pixel_bytes, row_bytes;
    uint32_t width, height;
};

static inline uint8_t *surface_pixel(const struct mapped_surface *surface, struct quad quad,
                                     uint32_t pixel)
{
    return surface->bytes + (quad.y + pixel / 2) * surface->row_bytes +
           (quad.x + pixel % 2) * surface->pixel_bytes;
}

/* Whether the quad is two pairs of whole dwords. */
static inline bool surface_has_pairs(const struct mapped_surface *surface, struct quad quad,
                                     uint32_t bytes)
{
    return bytes == 4 && surface->pixel_bytes == 4 && quad.x + 1u < surface->width &&
           quad.y + 1u < surface->height;
}

/* Pixels of up to four bytes, zero-extended. Only the covered ones are meaningful. */
static inline int4 surface_load(const struct mapped_surface *surface, struct quad quad,
                                uint32_t bytes)
{
    if (surface_has_pairs(surface, quad, bytes)) {
        uint64_t top, bottom;
        memcpy(&top, surface_pixel(surface, quad, 0), sizeof top);
        memcpy(&bottom, surface_pixel(surface, quad, 2), sizeof bottom);
        return (int4)(uint64_t __attribute__((vector_size(16)))){top, bottom};
    }
    int4 values = {0};
    foreach_bit (pixel, quad.covered) {
        int32_t value = 0;
        memcpy(&value, surface_pixel(surface, quad, pixel), bytes);
        values[pixel] = value;
    }
    return values;
}

/* Changes only the covered pixels. It reads no more than it must: a fresh page that is read first
 * faults twice, and the second time interrupts the other threads. */
static inline void surface_store(const struct mapped_surface *surface, struct quad quad,
                                 uint32_t bytes, int4 values)
{
    if (surface_has_pairs(surface, quad, bytes)) {
        int4 merged = values;
        if (quad.covered != QUAD_FULL)
            merged =
                choose_int(quad_mask(quad.covered), values, surface_load(surface, quad, bytes));
        uint8_t *top = surface_pixel(surface, quad, 0), *bottom = top + surface->row_bytes;
        memcpy(top, &merged, sizeof merged / 2);
        memcpy(bottom, (const char *)&merged + sizeof merged / 2, sizeof merged / 2);
        return;
    }
    foreach_bit (pixel, quad.covered) {
        int32_t value = values[pixel];
        memcpy(surface_pixel(surface, quad, pixel), &value, bytes);
    }
}

#endif
