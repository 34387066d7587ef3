/* The commonest filter: a weighted sum of the four texels around a place, none in a border. */
#ifndef SIM_EXEC_TEXTURE_BILINEAR_H
#define SIM_EXEC_TEXTURE_BILINEAR_H

#include "sim/exec/texture/footprint.h"

/* For a texture that `is_bilinear`. The lanes of `linear` use all four. False on a fault. */
bool HOST(filter_square)(const struct texture *texture, const struct square *square, uint64_t lanes,
                         uint64_t linear, struct texels *sums);

/* 1 where the reference passes against the depth, and 0 elsewhere. */
INLINE vf32 compare_depth(const struct texture *texture, size_t first, vf32 depth)
{
    const enum compare_op op = texture->sampler->compare;
    vf32 reference = row_floats(texture->address.reference, first);

    if (texture->format.number == NFMT_UNORM)
        reference = vf32_min(vf32_max(reference, vf32_splat(0)), vf32_splat(1));
    return (vf32)((vu32)vf32_relates(op, reference, depth) & FLOAT_ONE_BITS);
}

/* A texel of weight zero has no effect, even if it is not finite. */
INLINE vf32 add_texel(vf32 sum, vf32 weight, vf32 texel)
{
    return vf32_select(weight == 0, sum, vf32_fma(weight, texel, sum));
}

#endif
