/* Sampling and gathering: fetches the footprint's texels in one or two levels, replaces those in
 * the border, compares them if asked to, and filters. */
#include "sim/exec/texture/bilinear.h"

/* Each lane's first level, and the weight of the one after it. */
struct mip_choice {
    _Alignas(64) uint32_t levels[WAVE_LANES];
    uint32_t weights[WAVE_LANES];
    uint64_t linear;  /* the lanes that filter within a level */
    uint64_t between; /* those that use the second level */
};

static bool is_linear(enum filter filter)
{
    return filter == FILTER_LINEAR || filter == FILTER_ANISO_LINEAR;
}

static void choose_levels(const struct texture *texture, struct taps *taps,
                          struct mip_choice *choice)
{
    const struct sampler_descriptor *sampler = texture->sampler;
    bool filters = !format_is_integer(texture->format);
    bool blends = filters && sampler->mip_filter == MIP_LINEAR && !(texture->flags & ACCESS_GATHER);
    const bool has_lod = taps || texture->last_level || sampler->mag_filter != sampler->min_filter;
    uint64_t magnified = ALL_LANES;

    if (has_lod) {
        HOST(lod_compute)(texture, choice->levels, taps);
        magnified = HOST(lod_clamp)(texture, choice->levels);
    }
    choice->linear = (filters && is_linear(sampler->mag_filter) ? magnified : 0) |
                     (filters && is_linear(sampler->min_filter) ? ~magnified : 0);
    choice->between = 0;
    if (!has_lod) {
        row_fill(choice->levels, 0);
        return;
    }
    foreach_vector (first) {
        vi32 lod = (vi32)row_load(choice->levels, first);
        vi32 fraction = lod & (blends ? LOD_ONE - 1 : 0);
        lod += blends ? 0 : LOD_ONE / 2 - 1;
        row_store(choice->levels, first, (vu32)(lod >> LOD_FRACTION_BITS));
        row_store(choice->weights, first, (vu32)(vf32_from_int(fraction) * (1.0f / LOD_ONE)));
        choice->between |= lanes_of(fraction != 0, first);
    }
    choice->between &= texture->lanes;
}

/* Replaces the first channel with 1 where the reference passes against it, and 0 elsewhere. */
static void compare_texels(const struct texture *texture, struct texels *texels)
{
    HOST(convert_divide)(&texture->converter, texture->channels, texels);
    foreach_vector (first)
        row_store(texels->rows[0], first,
                  (vu32)compare_depth(texture, first, row_floats(texels->rows[0], first)));
}

static bool fetch_texels(const struct texture *texture, const struct texel_places *places,
                         uint64_t lanes, uint64_t border, struct texels *texels)
{
    if (!HOST(texel_fetch)(texture, places, lanes & ~border, texels) ||
        (border && !HOST(paint_border)(texture, border, texels)))
        return false;
    if (texture->address.reference)
        compare_texels(texture, texels);
    return true;
}

static bool fetch_corner(const struct texture *texture, const struct footprint *footprint,
                         uint32_t corner, uint64_t lanes, struct texels *texels)
{
    struct texel_places places;
    uint64_t border = HOST(footprint_corner)(texture, footprint, corner, lanes, &places);

    return fetch_texels(texture, &places, lanes, border, texels);
}

/* Hosts differ in whether their minimum and maximum flush denormals. */
INLINE void reduce_row(enum reduction reduction, const uint32_t *weights, const uint32_t *texels,
                       uint32_t *sums)
{
    foreach_vector (first) {
        vf32 weight = row_floats(weights, first), texel = row_floats(texels, first);
        vf32 sum = row_floats(sums, first);
        vf32 extreme = reduction == REDUCE_MIN ? vf32_min(vf32_flush(texel), sum)
                                               : vf32_max(vf32_flush(texel), sum);
        row_store(sums, first,
                  (vu32)(reduction == REDUCE_BLEND ? add_texel(sum, weight, texel)
                                                   : vf32_select(weight == 0, sum, extreme)));
    }
}

static void start_sums(const struct texture *texture, struct texels *sums)
{
    static const uint32_t neutral[] = {F32_SIGN, F32_INFINITY, F32_SIGN | F32_INFINITY, F32_SIGN};

    foreach_bit (c, texture->channels)
        row_fill(sums->rows[c], neutral[texture->sampler->reduction]);
}

static void add_weighted(const struct texture *texture, const uint32_t *weights,
                         const struct texels *texels, struct texels *sums)
{
    foreach_bit (c, texture->channels) {
        if (texture->sampler->reduction == REDUCE_BLEND) /* the commonest gets a loop of its own */
            reduce_row(REDUCE_BLEND, weights, texels->rows[c], sums->rows[c]);
        else
            reduce_row(texture->sampler->reduction, weights, texels->rows[c], sums->rows[c]);
    }
}

static void weigh_corner(const struct texture *texture, const struct footprint *footprint,
                         uint32_t corner, uint32_t *weights)
{
    row_fill(weights, FLOAT_ONE_BITS);
    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        const uint32_t *fractions = footprint->axes[axis].fractions;
        foreach_vector (first) {
            vi32 fraction = (vi32)row_load(fractions, first);
            vf32 share = vf32_from_int(get_bit(corner, axis) ? fraction : WEIGHT_ONE - fraction);
            row_store(weights, first,
                      (vu32)(row_floats(weights, first) * share * (1.0f / WEIGHT_ONE)));
        }
    }
}

static bool filter_any_format(const struct texture *texture, const struct footprint *footprint,
                              uint64_t lanes, struct texels *sums)
{
    _Alignas(64) uint32_t weights[WAVE_LANES];
    struct texels texels;

    start_sums(texture, sums);
    for (uint32_t corner = 0; corner < 1u << texture->axes; corner++) {
        uint64_t users = lanes;
        foreach_bit (axis, corner)
            users &= footprint->linear[axis];
        if (!users)
            continue;
        if (!fetch_corner(texture, footprint, corner, users, &texels))
            return false;
        weigh_corner(texture, footprint, corner, weights);
        add_weighted(texture, weights, &texels, sums);
    }
    return true;
}

static bool filter_level(const struct texture *texture, struct footprint *footprint, uint64_t lanes,
                         struct texels *sums)
{
    const uint64_t linear = footprint->linear[0];
    struct square square;

    if (texture->is_plain) {
        if (!linear)
            memset(square.fractions, 0, sizeof square.fractions);
        HOST(footprint_place_plainly)(texture, footprint->levels, lanes, linear, &square);
        return HOST(filter_square)(texture, &square, lanes, linear, sums);
    }
    HOST(footprint_place)(texture, footprint);
    if (!texture->is_bilinear || footprint->has_border)
        return filter_any_format(texture, footprint, lanes, sums);
    for (uint32_t corner = 0; corner < CORNERS; corner++)
        HOST(footprint_corner)(texture, footprint, corner, lanes, &square.corners[corner]);
    for (uint32_t axis = 0; axis < 2; axis++)
        block_copy(square.fractions[axis], footprint->axes[axis].fractions);
    return HOST(filter_square)(texture, &square, lanes, linear, sums);
}

static bool fetch_nearest(const struct texture *texture, struct footprint *footprint,
                          struct texels *result)
{
    struct square square;

    if (texture->is_plain) {
        HOST(footprint_place_plainly)(texture, footprint->levels, texture->lanes, 0, &square);
        return fetch_texels(texture, square.corners, texture->lanes, 0, result);
    }
    HOST(footprint_place)(texture, footprint);
    return fetch_corner(texture, footprint, 0, texture->lanes, result);
}

static bool filter_two_levels(const struct texture *texture, struct mip_choice *choice,
                              struct footprint *footprint, struct texels *sums)
{
    _Alignas(64) uint32_t first_weights[WAVE_LANES];
    struct texels finer, coarser;

    if (!filter_level(texture, footprint, texture->lanes, &finer))
        return false;
    foreach_vector (first) {
        row_store(first_weights, first, (vu32)(1 - row_floats(choice->weights, first)));
        row_store(choice->levels, first,
                  vu32_min(row_load(choice->levels, first) + 1, vu32_splat(texture->last_level)));
    }
    if (!filter_level(texture, footprint, choice->between, &coarser))
        return false;
    start_sums(texture, sums);
    add_weighted(texture, first_weights, &finer, sums);
    add_weighted(texture, choice->weights, &coarser, sums);
    return true;
}

static bool gather(const struct texture *texture, const uint32_t *levels, struct texels *result)
{
    static const uint8_t corners[] = {2, 3, 1, 0}; /* anticlockwise from the bottom left */
    struct footprint footprint;
    struct texels texels;

    footprint.levels = levels;
    footprint.linear[0] = footprint.linear[1] = ALL_LANES;
    footprint.linear[2] = 0;
    HOST(footprint_place)(texture, &footprint);
    for (uint32_t n = 0; n < 4 && texture->channels; n++) {
        if (!fetch_corner(texture, &footprint, corners[n], texture->lanes, &texels))
            return false;
        if (!texture->address.reference)
            HOST(convert_divide)(&texture->converter, texture->channels, &texels);
        row_copy(result->rows[n], texels.rows[lowest_bit(texture->channels)], ALL_LANES);
    }
    return true;
}

/* Spoils the choice of levels. */
static bool filter_isotropic(const struct texture *texture, struct mip_choice *choice,
                             struct texels *result)
{
    enum mip_filter z_filter = format_is_integer(texture->format) || texture->axes < 3
                                   ? MIP_NONE
                                   : texture->sampler->z_filter;
    struct footprint footprint;

    footprint.levels = choice->levels;
    footprint.linear[0] = footprint.linear[1] = footprint.linear[2] = choice->linear;
    if (z_filter != MIP_NONE)
        footprint.linear[2] = z_filter == MIP_LINEAR ? ALL_LANES : 0;
    if (choice->between)
        return filter_two_levels(texture, choice, &footprint, result);
    if ((choice->linear | footprint.linear[2]) & texture->lanes)
        return filter_level(texture, &footprint, texture->lanes, result);
    return fetch_nearest(texture, &footprint, result);
}

/* Moves the coordinates to tap n of N, which is n / (N + 1) along the side. Returns the lanes that
 * have such a tap, and gives them a weight of 1. */
static uint64_t place_tap(const struct texture *texture, const struct taps *taps, uint32_t n,
                          struct texels *coordinates, uint32_t *weights)
{
    uint64_t lanes = 0;

    foreach_vector (first) {
        vu32 counts = row_load(taps->counts, first);
        vf32 along = (float)n / vf32_from_int((vi32)counts + 1) - 0.5f;
        for (uint32_t axis = 0; axis < texture->axes; axis++)
            row_store(coordinates->rows[axis], first,
                      (vu32)(row_floats(texture->address.coordinates[axis], first) +
                             along * row_floats(taps->side[axis], first)));
        row_store(weights, first, (vu32)(counts >= n) & FLOAT_ONE_BITS);
        lanes |= lanes_of(counts >= n, first);
    }
    return lanes & texture->lanes;
}

/* Vulkan's "Texel Anisotropic Filtering": the mean of isotropic taps. */
static bool filter_anisotropic(const struct texture *texture, const struct mip_choice *choice,
                               const struct taps *taps, struct texels *sums)
{
    _Alignas(64) uint32_t weights[WAVE_LANES];
    struct texture tap = *texture;
    struct texels coordinates, texels;

    for (uint32_t axis = 0; axis < texture->axes; axis++)
        tap.address.coordinates[axis] = coordinates.rows[axis];
    start_sums(texture, sums);
    for (uint32_t n = 1; (tap.lanes = place_tap(texture, taps, n, &coordinates, weights)); n++) {
        struct mip_choice own = *choice;
        own.between &= tap.lanes;
        if (!filter_isotropic(&tap, &own, &texels))
            return false;
        add_weighted(texture, weights, &texels, sums);
    }
    foreach_bit (c, texture->sampler->reduction == REDUCE_BLEND ? texture->channels : 0)
        foreach_vector (first)
            row_store(sums->rows[c], first,
                      (vu32)(row_floats(sums->rows[c], first) /
                             vf32_from_int((vi32)row_load(taps->counts, first))));
    return true;
}

static bool repeats_or_clamps(enum wrap_mode mode)
{
    return mode == WRAP_REPEAT || mode == WRAP_EDGE;
}

void HOST(sample_classify)(struct texture *texture)
{
    const struct sampler_descriptor *sampler = texture->sampler;

    texture->is_anisotropic = HOST(lod_is_anisotropic)(texture);
    texture->is_bilinear = texture->axes == 2 && texture->converter.on_vectors &&
                           sampler->reduction == REDUCE_BLEND && !(texture->flags & ACCESS_GATHER);
    texture->is_plain = texture->is_bilinear && texture->layer_count == 1 &&
                        texture->image->type != IMAGE_CUBE && !sampler->unnormalized &&
                        !texture->op->inst.memory.tfe &&
                        !texture->view->layout.levels[0].split_stride &&
                        repeats_or_clamps(sampler->wrap[0]) && repeats_or_clamps(sampler->wrap[1]);
}

bool HOST(sample_texture)(const struct texture *texture, struct texels *result)
{
    const bool is_anisotropic = texture->is_anisotropic;
    struct mip_choice choice;
    struct taps taps;

    choose_levels(texture, is_anisotropic ? &taps : NULL, &choice);
    if (texture->flags & ACCESS_GATHER)
        return gather(texture, choice.levels, result);
    if (is_anisotropic ? !filter_anisotropic(texture, &choice, &taps, result)
                       : !filter_isotropic(texture, &choice, result))
        return false;
    if (!texture->address.reference)
        HOST(convert_divide)(&texture->converter, texture->channels, result);
    return true;
}
