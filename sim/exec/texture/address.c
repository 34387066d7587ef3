#include "sim/exec/texture/address.h"

/* The first group writes every lane, so that one level needs no masks. */
INLINE void put_terms(const struct lane_levels *groups, uint32_t group, uint32_t *row, size_t first,
                      vu32 terms)
{
    if (group)
        row_merge(row, first, terms, groups->lanes[group]);
    else
        row_store(row, first, terms);
}

INLINE void fill_group(const struct lane_levels *groups, uint32_t group, uint32_t *row,
                       uint32_t value)
{
#pragma GCC unroll 4
    foreach_vector (first)
        put_terms(groups, group, row, first, vu32_splat(value));
}

void HOST(address_group_levels)(const struct texture *texture, const uint32_t *levels,
                                uint64_t lanes, struct lane_levels *groups)
{
    uint32_t n = 0;

    do {
        uint32_t level = lanes ? levels[lowest_bit(lanes)] : 0;
        uint64_t same = row_lanes_with(levels, level);
        groups->levels[n] = texture->image->base_level + level;
        groups->lanes[n] = same;
        fill_group(groups, n, groups->xor_masks,
                   surface_pattern(&texture->view->layout, groups->levels[n])->xor_mask);
        lanes &= ~same;
        n++;
    } while (lanes);
    groups->count = n;
}

/* Most images have neither layers nor split tiles, and those get a loop of their own. */
INLINE void group_terms(const struct texture *texture, const struct lane_levels *groups,
                        uint32_t group, enum surface_axis axis, bool is_plain,
                        const uint32_t *coordinates, uint32_t *restrict terms)
{
    const struct image_view *view = texture->view;
    const struct surface_level *level = &view->layout.levels[groups->levels[group]];
    const struct surface_pattern *pattern = &view->layout.patterns[level->pattern];
    const uint32_t block_log2 = pattern->block_log2[axis], stride = level->strides[axis];

#pragma GCC unroll 4
    foreach_vector (first) {
        vu32 element = row_load(coordinates, first);
        if (!is_plain && axis != SURFACE_SAMPLE)
            element = axis == SURFACE_Z ? element + view->image.base_layer
                                        : element >> view->surface.element_log2[axis];
        vu32 bits = pattern_bits(pattern, axis, element);
        vu32 blocks = element >> block_log2, term = blocks * stride + bits;
        if (!is_plain)
            term += (bits >> PATTERN_SPLIT_BIT) * (level->split_stride - (1u << PATTERN_SPLIT_BIT));
        if (!is_plain && axis == SURFACE_Z)
            term = surface_finish_z(term, blocks, pattern, level);
        put_terms(groups, group, terms, first, term);
    }
}

void HOST(address_terms)(const struct texture *texture, const struct lane_levels *groups,
                         enum surface_axis axis, const uint32_t *coordinates, uint32_t *terms)
{
    const struct image_view *view = texture->view;
    bool is_plain = axis < SURFACE_Z && !view->surface.element_log2[axis] &&
                    !view->layout.levels[0].split_stride;

    for (uint32_t group = 0; group < groups->count; group++) {
        if (is_plain)
            group_terms(texture, groups, group, axis, true, coordinates, terms);
        else
            group_terms(texture, groups, group, axis, false, coordinates, terms);
    }
}

void HOST(address_first_layer)(const struct texture *texture, const struct lane_levels *groups,
                               uint32_t *terms)
{
    for (uint32_t group = 0; group < groups->count; group++)
        fill_group(groups, group, terms, texture->view->first_layer_terms[groups->levels[group]]);
}
