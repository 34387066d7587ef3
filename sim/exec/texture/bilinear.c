#include "sim/exec/texture/bilinear.h"

/* The corners that can have a weight, as bits. An engine with caches must see the others' too. */
static uint32_t weighty_corners(const struct texture *texture, const struct square *square)
{
    if (!texture->flat || !texture->is_plain)
        return 0xf;
    const bool across = !row_is_all(square->fractions[0], 0, ALL_LANES);
    const bool down = !row_is_all(square->fractions[1], 0, ALL_LANES);

    return (across ? 0x3 : 0x1) * (down ? 0x5 : 0x1);
}

/* Mixes bytes 0 and 2 of two rows of dwords into the halves of each lane. */
INLINE vu32 mix_byte_pairs(vu32 left, vu32 right, vu32 fraction)
{
    typedef uint16_t halves __attribute__((vector_size(sizeof left)));
    halves weight = (halves)(fraction | fraction << 16);

    return (vu32)(((halves)left & UINT8_MAX) * (WEIGHT_ONE - weight) +
                  ((halves)right & UINT8_MAX) * weight);
}

/* Its sums are exact, so they have the bits that those of floats would. */
static void sum_unorm8(const struct square *square, const struct texels *const dwords[CORNERS],
                       struct texels *sums)
{
    foreach_vector (first) {
        const vu32 across = row_load(square->fractions[0], first);
        const vf32 down = vf32_from_int((vi32)row_load(square->fractions[1], first));
        const vf32 lower = down * (1.0f / (WEIGHT_ONE * WEIGHT_ONE));
        const vf32 upper = 1.0f / WEIGHT_ONE - lower;
        vu32 texels[CORNERS];
#pragma GCC unroll 4
        for (uint32_t corner = 0; corner < CORNERS; corner++)
            texels[corner] = row_load(dwords[corner]->rows[0], first);
#pragma GCC unroll 4
        for (uint32_t c = 0; c < 4; c++) {
            const vu32 top = mix_byte_pairs(texels[0] >> c % 2 * 8, texels[1] >> c % 2 * 8, across);
            const vu32 bottom =
                mix_byte_pairs(texels[2] >> c % 2 * 8, texels[3] >> c % 2 * 8, across);
            row_store(sums->rows[c], first,
                      (vu32)(vf32_from_int((vi32)(top >> c / 2 * 16 & UINT16_MAX)) * upper +
                             vf32_from_int((vi32)(bottom >> c / 2 * 16 & UINT16_MAX)) * lower));
        }
    }
}

static void weigh_corners(const struct square *square, struct texels *weights)
{
    foreach_vector (first) {
        const vf32 right =
            vf32_from_int((vi32)row_load(square->fractions[0], first)) / (float)WEIGHT_ONE;
        const vf32 down =
            vf32_from_int((vi32)row_load(square->fractions[1], first)) / (float)WEIGHT_ONE;
#pragma GCC unroll 4
        for (uint32_t corner = 0; corner < CORNERS; corner++)
            row_store(weights->rows[corner], first,
                      (vu32)((corner % 2 ? right : 1 - right) * (corner / 2 ? down : 1 - down)));
    }
}

INLINE void sum_channel(const struct texture *texture, struct field field, bool compares,
                        const struct texels *const dwords[CORNERS], const struct texels *weights,
                        uint32_t *sums)
{
    foreach_vector (first) {
        vf32 sum = (vf32)vu32_splat(F32_SIGN);
#pragma GCC unroll 4
        for (uint32_t corner = 0; corner < CORNERS; corner++) {
            vf32 texel =
                (vf32)decode_field(field, row_load(dwords[corner]->rows[field.dword], first));
            if (compares)
                texel = compare_depth(texture, first,
                                      field.divisor == 1 ? texel : texel / field.divisor);
            sum = add_texel(sum, row_floats(weights->rows[corner], first), texel);
        }
        row_store(sums, first, (vu32)sum);
    }
}

static void sum_floats(const struct texture *texture, const struct square *square,
                       const struct texels *const dwords[CORNERS], struct texels *sums)
{
    struct texels weights;

    weigh_corners(square, &weights);
    foreach_bit (c, texture->channels) {
        const struct field field = texture->converter.fields[c];
        if (!field.bits)
            row_fill(sums->rows[c], c == 3 ? FLOAT_ONE_BITS : 0);
        else if (texture->address.reference)
            WITH_COMMON_FIELDS(field,
                               sum_channel(texture, known, true, dwords, &weights, sums->rows[c]));
        else
            WITH_COMMON_FIELDS(field,
                               sum_channel(texture, known, false, dwords, &weights, sums->rows[c]));
    }
}

bool HOST(filter_square)(const struct texture *texture, const struct square *square, uint64_t lanes,
                         uint64_t linear, struct texels *sums)
{
    const struct element_format format = texture->format;
    struct texels read[CORNERS];
    const struct texels *dwords[CORNERS] = {read, read, read, read};

    foreach_bit (corner, weighty_corners(texture, square)) {
        dwords[corner] = &read[corner];
        if (!HOST(texel_read)(texture, square->corners[corner].offsets,
                              corner ? lanes & linear : lanes, read[corner].rows))
            return false;
    }
    if (format.data == DFMT_8_8_8_8 && format.number == NFMT_UNORM && !texture->address.reference)
        sum_unorm8(square, dwords, sums);
    else
        sum_floats(texture, square, dwords, sums);
    return true;
}
