/* From coordinates to texels: scaling, rounding to 1/256 texel, offsets, wrap modes, cube seams. */
#include "sim/exec/texture/footprint.h"

#include "sim/exec/texture/cube.h"

enum { TEXEL_OFFSET_BITS = 6 };

/* In 1/256 texel: far outside any image, and still exact in a float as whole texels. */
#define POSITION_LIMIT 0x1p30f

static bool is_seamless(const struct texture *texture)
{
    return texture->image->type == IMAGE_CUBE && !texture->sampler->no_cube_wrap;
}

/* By half a texel, right and down. */
static bool gathers_off_centre(const struct texture *texture)
{
    return texture->flags & ACCESS_GATHER && format_is_integer(texture->format) &&
           target_has(wave_target(texture->wave), QUIRK_INTEGER_GATHER_OFFSET);
}

/* How an instruction's coordinates on one axis become positions. */
struct axis_scale {
    const uint32_t *coordinates, *offsets;
    uint32_t offset_shift; /* brings the axis's texel offset to the top of the dword */
    float origin;
    int32_t shift; /* in 1/256 texel */
    bool normalized, truncate;
};

/* In 1/256 texel. */
INLINE vi32 texel_offsets(struct axis_scale scale, size_t first)
{
    const vu32 top = row_load(scale.offsets, first) << scale.offset_shift;
    return ((vi32)top >> (32 - TEXEL_OFFSET_BITS)) * WEIGHT_ONE;
}

/* The position along an axis, in 1/256 texel. */
INLINE vi32 axis_position(struct axis_scale scale, enum wrap_mode mode, size_t first, vi32 size,
                          vmask linear)
{
    vf32 position = row_floats(scale.coordinates, first) - scale.origin;

    if (scale.normalized && mode <= WRAP_MIRROR)
        position -= 2 * vf32_round(position * 0.5f, ROUND_TO_ZERO);
    position *= scale.normalized ? vf32_from_int(size * WEIGHT_ONE) : vf32_splat(WEIGHT_ONE);

    vi32 fixed = vf32_to_int_within(position, POSITION_LIMIT, scale.truncate) + scale.shift;
    if (scale.offsets)
        fixed += texel_offsets(scale, first);
    if (mode == WRAP_MIRROR_ONCE_HALF_BORDER)
        fixed = vi32_max(fixed, -fixed);
    /* Only a linear filter can reach past the edge in these modes, by half a texel. */
    if (mode == WRAP_HALF_BORDER || mode == WRAP_MIRROR_ONCE_HALF_BORDER)
        fixed = vi32_min(vi32_max(fixed, vi32_splat(0)), size * WEIGHT_ONE + ~linear);
    return fixed;
}

/* `is_binary` promises that each period is a power of two. */
INLINE void repeat_pair(vi32 places[2], vi32 period, bool is_binary)
{
    if (!is_binary) {
        vf32 turns = vf32_floor((vf32_from_int(places[0]) + 0.5f) / vf32_from_int(period));
        places[0] -= vf32_to_int(turns) * period;
    } else {
        places[0] &= period - 1;
    }
    places[1] = (places[0] + 1) & (places[0] + 1 != period);
}

/* Leaves places outside the image only for the modes with a border. */
INLINE void wrap_pair(enum wrap_mode mode, vi32 size, bool is_binary, vi32 places[2])
{
    if (mode <= WRAP_MIRROR)
        repeat_pair(places, mode == WRAP_MIRROR ? 2 * size : size, is_binary);
#pragma GCC unroll 2
    for (uint32_t n = 0; n < 2; n++) {
        if (mode == WRAP_MIRROR)
            places[n] = vi32_min(places[n], 2 * size - 1 - places[n]);
        if (mode == WRAP_MIRROR_ONCE_EDGE || mode == WRAP_MIRROR_ONCE_HALF_BORDER ||
            mode == WRAP_MIRROR_ONCE_BORDER)
            places[n] = vi32_max(places[n], ~places[n]);
        if (mode == WRAP_EDGE || mode == WRAP_MIRROR_ONCE_EDGE)
            places[n] = vi32_min(vi32_max(places[n], vi32_splat(0)), size - 1);
    }
}

/* Gives the two texels before they are wrapped, and returns the second's weight. */
INLINE vu32 split_position(vi32 position, vmask linear, vi32 places[2])
{
    position -= linear & WEIGHT_ONE / 2;
    places[0] = position >> WEIGHT_BITS;
    places[1] = places[0] + 1;
    return (vu32)(position & linear & (WEIGHT_ONE - 1));
}

INLINE void place_in_mode(struct axis_scale scale, enum wrap_mode mode,
                          const struct texture *texture, uint32_t axis, const uint32_t *levels,
                          uint64_t linear_lanes, struct footprint_axis *out)
{
    out->outside[0] = out->outside[1] = 0;
    foreach_vector (first) {
        const vi32 size = level_sizes(texture, axis, row_load(levels, first));
        const vmask linear = lanes_at(linear_lanes, first);
        vi32 places[2];

        row_store(out->fractions, first,
                  split_position(axis_position(scale, mode, first, size, linear), linear, places));
        row_store(out->places, first, (vu32)places[0]);
        wrap_pair(mode, size, !vmask_bits((size & (size - 1)) != 0), places);
#pragma GCC unroll 2
        for (uint32_t n = 0; n < 2; n++) {
            if (n && !linear_lanes)
                break;
            row_store(out->texels[n], first, (vu32)places[n]);
            if (mode >= WRAP_HALF_BORDER)
                out->outside[n] |= lanes_of((vu32)places[n] >= (vu32)size, first);
        }
    }
}

INLINE struct axis_scale scale_of(const struct texture *texture, uint32_t axis)
{
    return (struct axis_scale){
        .coordinates = texture->address.coordinates[axis],
        .offsets = texture->address.offsets,
        .offset_shift = 32 - TEXEL_OFFSET_BITS - 8 * axis,
        .normalized = !texture->sampler->unnormalized,
        .truncate = texture->sampler->truncate,
    };
}

static void place_on_axis(const struct texture *texture, uint32_t axis, struct footprint *footprint)
{
    const enum wrap_mode mode =
        is_seamless(texture) ? WRAP_HALF_BORDER : texture->sampler->wrap[axis];
    const uint64_t linear = footprint->linear[axis];
    struct footprint_axis *out = &footprint->axes[axis];
    struct axis_scale scale = scale_of(texture, axis);

    scale.origin = texture->image->type == IMAGE_CUBE ? 1 : 0;
    scale.shift = gathers_off_centre(texture) ? WEIGHT_ONE / 2 : 0;
    /* The commonest get loops of their own. */
    if (mode == WRAP_REPEAT)
        place_in_mode(scale, WRAP_REPEAT, texture, axis, footprint->levels, linear, out);
    else if (mode == WRAP_EDGE)
        place_in_mode(scale, WRAP_EDGE, texture, axis, footprint->levels, linear, out);
    else
        place_in_mode(scale, mode, texture, axis, footprint->levels, linear, out);
    footprint->has_border |= !is_seamless(texture) && (out->outside[0] | out->outside[1]);
}

/* What one axis of one level gives a plain sample. */
struct plain_axis {
    _Alignas(64) uint32_t terms[2][WAVE_LANES];
};

/* The positions along an axis, in 1/256 texel. Each loop here and below has no branch, so that the
 * compiler can interleave its vectors. */
INLINE void find_positions(struct axis_scale scale, enum wrap_mode mode, bool truncates, vi32 size,
                           uint32_t *positions)
{
    scale.truncate = truncates;
    scale.normalized = true;
    scale.offsets = NULL;
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(positions, first, (vu32)axis_position(scale, mode, first, size, vi32_splat(0)));
}

INLINE void find_terms(const struct texture *texture, uint32_t axis, uint32_t level,
                       enum wrap_mode mode, bool is_binary, vi32 size, const uint32_t *positions,
                       bool filters, uint64_t linear, uint32_t *restrict fractions,
                       struct plain_axis *restrict out)
{
    const struct surface_level *own = &texture->view->layout.levels[level];
    const struct surface_pattern *pattern = &texture->view->layout.patterns[own->pattern];
    const vu32 block_log2 = vu32_splat(pattern->block_log2[axis]);
    const uint32_t stride = own->strides[axis];

#pragma GCC unroll 8
    foreach_vector (first) {
        vi32 places[2];
        const vu32 fraction = split_position((vi32)row_load(positions, first),
                                             lanes_at(filters ? linear : 0, first), places);
        if (filters)
            row_store(fractions, first, fraction);
        wrap_pair(mode, size, is_binary, places);
#pragma GCC unroll 2
        for (uint32_t n = 0; n < 1u + filters; n++)
            row_store(out->terms[n], first,
                      ((vu32)places[n] >> block_log2) * stride +
                          pattern_bits(pattern, axis, (vu32)places[n]));
    }
}

INLINE void place_plain_axis(const struct texture *texture, uint32_t axis, enum wrap_mode mode,
                             uint32_t level, bool filters, uint64_t linear, uint32_t *fractions,
                             struct plain_axis *out)
{
    const struct axis_scale scale = scale_of(texture, axis);
    const uint32_t texels = level_size(texture, axis, level);
    const vi32 size = vi32_splat((int32_t)texels);
    _Alignas(64) uint32_t positions[WAVE_LANES];

    if (scale.truncate)
        find_positions(scale, mode, true, size, positions);
    else
        find_positions(scale, mode, false, size, positions);
    for (size_t first = 0; scale.offsets && first < WAVE_LANES; first += VECTOR_LANES)
        row_store(positions, first, row_load(positions, first) + (vu32)texel_offsets(scale, first));
    level += texture->image->base_level;
    if (mode != WRAP_REPEAT || is_power_of_two(texels))
        find_terms(texture, axis, level, mode, true, size, positions, filters, linear, fractions,
                   out);
    else
        find_terms(texture, axis, level, mode, false, size, positions, filters, linear, fractions,
                   out);
}

/* Fills in the whole square as if every lane had that level. */
INLINE void place_plain_level(const struct texture *texture, uint32_t level, bool filters,
                              uint64_t linear, struct square *square)
{
    const uint32_t own_level = texture->image->base_level + level;
    const uint32_t mask = surface_pattern(&texture->view->layout, own_level)->xor_mask;
    const uint32_t layer = texture->view->first_layer_terms[own_level];
    struct plain_axis axes[2];

#pragma GCC unroll 2
    for (uint32_t axis = 0; axis < 2; axis++) {
        if (texture->sampler->wrap[axis] == WRAP_REPEAT)
            place_plain_axis(texture, axis, WRAP_REPEAT, level, filters, linear,
                             square->fractions[axis], &axes[axis]);
        else
            place_plain_axis(texture, axis, WRAP_EDGE, level, filters, linear,
                             square->fractions[axis], &axes[axis]);
    }
#pragma GCC unroll 4
    foreach_vector (first) {
#pragma GCC unroll 4
        for (uint32_t corner = 0; corner < CORNERS; corner++) {
            if (corner && !filters)
                break;
            const vu32 across =
                surface_combine(row_load(axes[0].terms[corner % 2], first), layer, mask);
            row_store(square->corners[corner].offsets, first,
                      surface_combine(across, row_load(axes[1].terms[corner / 2], first), mask));
        }
    }
}

static void place_level(const struct texture *texture, uint32_t level, uint64_t linear,
                        struct square *square)
{
    if (!linear)
        place_plain_level(texture, level, false, 0, square);
    else
        place_plain_level(texture, level, true, linear, square);
}

void HOST(footprint_place_plainly)(const struct texture *texture, const uint32_t *levels,
                                   uint64_t lanes, uint64_t linear, struct square *square)
{
    struct square other;

    for (struct square *next = square; lanes; next = &other) {
        const uint32_t level = levels[lowest_bit(lanes)];
        const uint64_t own = texture->last_level ? row_lanes_with(levels, level) : ALL_LANES;

        place_level(texture, level, linear, next);
        for (uint32_t n = 0; next != square && n < (linear ? CORNERS : 1); n++) {
            row_copy(square->corners[n].offsets, other.corners[n].offsets, own);
            if (linear && n < 2)
                row_copy(square->fractions[n], other.fractions[n], own);
        }
        lanes &= ~own;
    }
}

INLINE vi32 sampled_layers(const struct texture *texture, size_t first)
{
    vf32 coordinate = row_floats(texture->address.layer, first);
    if (texture->sampler->truncate)
        coordinate = vf32_floor(coordinate);
    vi32 layers = texture->image->type == IMAGE_CUBE
                      ? cube_layers(texture, coordinate)
                      : vf32_to_int_within(coordinate, MAX_IMAGE_DEPTH, false);

    return vi32_clamp(layers, 0, (int32_t)texture->layer_count - 1);
}

static void add_layer_terms(const struct texture *texture, struct footprint *footprint)
{
    _Alignas(64) uint32_t terms[WAVE_LANES];
    uint32_t(*across)[WAVE_LANES] = footprint->axes[0].terms;

    if (texture->layer_count > 1) {
        foreach_vector (first)
            row_store(footprint->layers, first, (vu32)sampled_layers(texture, first));
        HOST(address_terms)(texture, &footprint->groups, SURFACE_Z, footprint->layers, terms);
    } else {
        HOST(address_first_layer)(texture, &footprint->groups, terms);
    }
    for (uint32_t n = 0; n < 1u + !!footprint->linear[0]; n++)
        address_combine(&footprint->groups, across[n], terms, across[n]);
}

void HOST(footprint_place)(const struct texture *texture, struct footprint *footprint)
{
    HOST(address_group_levels)(texture, footprint->levels, texture->lanes, &footprint->groups);
    footprint->has_border = false;
    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        struct footprint_axis *out = &footprint->axes[axis];
        place_on_axis(texture, axis, footprint);
        for (uint32_t n = 0; n < 1u + !!footprint->linear[axis]; n++)
            HOST(address_terms)(texture, &footprint->groups, axis, out->texels[n], out->terms[n]);
    }
    if (texture->axes < 3)
        add_layer_terms(texture, footprint);
}

/* Finds the texel on the next face, for one just off its own. Off a corner, where only
 * three texels meet, it is one of them. */
static void cross_seam(const struct texture *texture, const struct footprint *footprint,
                       uint32_t corner, uint32_t lane, struct texel_places *places)
{
    const struct image_view *view = texture->view;
    uint32_t level = footprint->levels[lane];
    int32_t size = (int32_t)MIN(level_size(texture, 0, level), level_size(texture, 1, level));
    int32_t x = (int32_t)footprint->axes[0].places[lane] + get_bit(corner, 0);
    int32_t y = (int32_t)footprint->axes[1].places[lane] + get_bit(corner, 1);
    uint32_t own = footprint->layers[lane] % CUBE_FACES, face = own;

    /* In half texels from the cube's centre. */
    struct face_vector off = {(float)(2 * x + 1 - size), (float)(2 * y + 1 - size), (float)size};
    struct face_vector on = off;
    for (uint32_t other = 0; other < CUBE_FACES; other++) {
        struct face_vector turned = cube_turn(off, own, other);
        if (turned.out > on.out) {
            on = turned;
            face = other;
        }
    }
    uint32_t layer = MIN(footprint->layers[lane] - own + face, texture->layer_count - 1);
    x = CLAMP(((int32_t)on.s + size) / 2, 0, size - 1);
    y = CLAMP(((int32_t)on.t + size) / 2, 0, size - 1);
    places->in_block[lane] = place_in_block(texture, x, y);
    places->offsets[lane] = surface_offset(
        &view->layout, view->image.base_level + level, x >> view->surface.element_log2[0],
        y >> view->surface.element_log2[1], view->image.base_layer + layer, 0);
}

uint64_t HOST(footprint_corner)(const struct texture *texture, const struct footprint *footprint,
                                uint32_t corner, uint64_t lanes, struct texel_places *places)
{
    static const uint32_t zeros[WAVE_LANES];
    const uint32_t *sums = NULL, *texels[MAX_AXES] = {zeros, zeros};
    uint32_t *offsets = places->offsets;
    uint64_t outside = 0;

    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        uint32_t n = get_bit(corner, axis) && footprint->linear[axis];
        if (axis)
            address_combine(&footprint->groups, sums, footprint->axes[axis].terms[n], offsets);
        sums = axis ? offsets : footprint->axes[0].terms[n];
        texels[axis] = footprint->axes[axis].texels[n];
        outside |= footprint->axes[axis].outside[n];
    }
    if (texture->axes == 1)
        block_copy(offsets, sums);
    if (has_blocks(texture))
        place_in_blocks(texture, texels[0], texels[1], places);
    if (!is_seamless(texture))
        return outside & lanes;
    foreach_lane (lane, outside & lanes)
        cross_seam(texture, footprint, corner, lane, places);
    return 0;
}
