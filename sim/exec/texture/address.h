/* isa/surface.h for a whole wave: from texels' coordinates to their offsets in the image. */
#ifndef SIM_EXEC_TEXTURE_ADDRESS_H
#define SIM_EXEC_TEXTURE_ADDRESS_H

#include "sim/exec/texture/texture.h"

/* A wave's lanes, grouped by their level. Idle lanes go with the first group. */
struct lane_levels {
    _Alignas(64) uint32_t xor_masks[WAVE_LANES];
    uint64_t lanes[MAX_IMAGE_LEVELS];
    uint8_t levels[MAX_IMAGE_LEVELS]; /* of the image, not of the view */
    uint32_t count;
};

/* The levels of `lanes` must be in the view. */
void HOST(address_group_levels)(const struct texture *texture, const uint32_t *levels,
                                uint64_t lanes, struct lane_levels *groups);

/* As surface_term, for coordinates in texels. Layers count from the view's first. */
void HOST(address_terms)(const struct texture *texture, const struct lane_levels *groups,
                         enum surface_axis axis, const uint32_t *coordinates, uint32_t *terms);

/* The terms of the view's first layer. */
void HOST(address_first_layer)(const struct texture *texture, const struct lane_levels *groups,
                               uint32_t *terms);

/* The part of a term that the pattern gives. */
INLINE vu32 pattern_bits(const struct surface_pattern *pattern, enum surface_axis axis,
                         vu32 element)
{
    const uint32_t(*nibbles)[16] = pattern->nibbles[axis];

    return vu32_lookup(nibbles[0], element) ^ vu32_lookup(nibbles[1], element >> 4) ^
           vu32_lookup(nibbles[2], element >> 8);
}

INLINE void address_combine(const struct lane_levels *groups, const uint32_t *a, const uint32_t *b,
                            uint32_t *sum)
{
#pragma GCC unroll 4
    foreach_vector (first)
        row_store(sum, first,
                  surface_combine(row_load(a, first), row_load(b, first),
                                  row_load(groups->xor_masks, first)));
}

#endif
