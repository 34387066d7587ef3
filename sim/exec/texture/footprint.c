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

/* The position along an axis, in 1/256 texel. */
INLINE vi32 axis_position(struct axis_scale scale, enum wrap_mode mode, size_t first, vi32 size,
                          vmask linear)
{
    vf32 position = row_floats(scale.coordinates, first) - scale.origin;

    if (scale.normalized && mode <= WRAP_MIRROR)
        position -= 2 * vf32_round(position * 0.5f, ROUND_TO_ZERO);
    if (scale.normalized)
        position *= vf32_from_int(size);
    position *= (float)WEIGHT_ONE;
    if (scale.truncate)
        position = vf32_floor(position);

    vi32 fixed = nearest_within(position, POSITION_LIMIT) + scale.shift;
    if (scale.offsets) {
        vu32 top = row_load(scale.offsets, first) << scale.offset_shift;
        fixed += ((vi32)top >> (32 - TEXEL_OFFSET_BITS)) * WEIGHT_ONE;
    }
    if (mode == WRAP_MIRROR_ONCE_HALF_BORDER)
        fixed = vi32_max(fixed, -fixed);
    /* Only a linear filter can reach past the edge in these modes, by half a texel. */
    if (mode == WRAP_HALF_BORDER || mode == WRAP_MIRROR_ONCE_HALF_BORDER)
        fixed = vi32_min(vi32_max(fixed, vi32_splat(0)), size * WEIGHT_ONE + ~linear);
    return fixed;
}

INLINE void repeat_pair(vi32 places[2], vi32 period)
{
    if (vmask_bits((period & (period - 1)) != 0)) {
        vf32 turns = vf32_floor((vf32_from_int(places[0]) + 0.5f) / vf32_from_int(period));
        places[0] -= vf32_to_int(turns) * period;
    } else {
        places[0] &= period - 1;
    }
    places[1] = (places[0] + 1) & (places[0] + 1 != period);
}

/* Leaves places outside the image only for the modes with a border. */
INLINE void wrap_pair(enum wrap_mode mode, vi32 size, vi32 places[2])
{
    if (mode <= WRAP_MIRROR)
        repeat_pair(places, mode == WRAP_MIRROR ? 2 * size : size);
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

INLINE void place_in_mode(struct axis_scale scale, enum wrap_mode mode, const uint32_t *sizes,
                          uint64_t linear_lanes, struct footprint_axis *out)
{
    out->outside[0] = out->outside[1] = 0;
#pragma GCC unroll 4
    foreach_vector (first) {
        vi32 size = (vi32)row_load(sizes, first);
        vmask linear = linear_lanes == ALL_LANES || !linear_lanes ? vi32_splat(-!!linear_lanes)
                                                                  : lanes_at(linear_lanes, first);
        vi32 position = axis_position(scale, mode, first, size, linear) - (linear & WEIGHT_ONE / 2);
        vi32 places[2] = {position >> WEIGHT_BITS, (position >> WEIGHT_BITS) + 1};

        row_store(out->fractions, first, (vu32)(position & linear & (WEIGHT_ONE - 1)));
        row_store(out->places, first, (vu32)places[0]);
        wrap_pair(mode, size, places);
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

INLINE void place_plainly(const uint32_t *coordinates, enum wrap_mode mode, const uint32_t *sizes,
                          uint64_t linear_lanes, struct footprint_axis *out)
{
    const struct axis_scale scale = {.coordinates = coordinates, .normalized = true};

    if (linear_lanes == ALL_LANES)
        place_in_mode(scale, mode, sizes, ALL_LANES, out);
    else if (!linear_lanes)
        place_in_mode(scale, mode, sizes, 0, out);
    else
        place_in_mode(scale, mode, sizes, linear_lanes, out);
}

static void place_on_axis(const struct texture *texture, uint32_t axis, struct footprint *footprint)
{
    enum wrap_mode mode = is_seamless(texture) ? WRAP_HALF_BORDER : texture->sampler->wrap[axis];
    struct footprint_axis *out = &footprint->axes[axis];
    struct axis_scale scale = {
        .coordinates = texture->address.coordinates[axis],
        .offsets = texture->address.offsets,
        .offset_shift = 32 - TEXEL_OFFSET_BITS - 8 * axis,
        .origin = texture->image->type == IMAGE_CUBE ? 1 : 0,
        .shift = gathers_off_centre(texture) ? WEIGHT_ONE / 2 : 0,
        .normalized = !texture->sampler->unnormalized,
        .truncate = texture->sampler->truncate,
    };
    _Alignas(64) uint32_t sizes[WAVE_LANES];

#pragma GCC unroll 4
    foreach_vector (first)
        row_store(sizes, first,
                  (vu32)level_sizes(texture, axis, row_load(footprint->levels, first)));
    /* The commonest cases get loops of their own. */
    const uint64_t linear = footprint->linear[axis];
    const bool is_plain = scale.normalized && !scale.truncate && !scale.offsets && !scale.shift &&
                          texture->image->type != IMAGE_CUBE;
    if (is_plain && mode == WRAP_REPEAT)
        place_plainly(scale.coordinates, WRAP_REPEAT, sizes, linear, out);
    else if (is_plain && mode == WRAP_EDGE)
        place_plainly(scale.coordinates, WRAP_EDGE, sizes, linear, out);
    else if (mode == WRAP_EDGE)
        place_in_mode(scale, WRAP_EDGE, sizes, linear, out);
    else
        place_in_mode(scale, mode, sizes, linear, out);
    footprint->has_border |= !is_seamless(texture) && (out->outside[0] | out->outside[1]);
}

INLINE vi32 sampled_layers(const struct texture *texture, size_t first)
{
    vf32 coordinate = row_floats(texture->address.layer, first);
    if (texture->sampler->truncate)
        coordinate = vf32_floor(coordinate);
    vi32 layers = texture->image->type == IMAGE_CUBE ? cube_layers(texture, coordinate)
                                                     : nearest_within(coordinate, MAX_IMAGE_DEPTH);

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
