/* Moves texels between memory and rows, and decodes them with the results of format_decode. */
#include "isa/srgb.h"
#include "sim/vector/move.h"
#include "sim/vector/texture.h"

bool HOST(texel_access)(const struct texture *texture, struct access *access,
                        const uint32_t *offsets)
{
    const struct memory_fields *fields = &texture->op->inst.memory;

    access->path = PATH_TEXTURE;
    access->policy = (struct cache_policy){.glc = fields->glc,
                                           .slc = fields->slc,
                                           .nv = texture->image.nv,
                                           .mtype = texture->image.mtype};
    if (!access->lanes)
        return true;
    if (texture->flat) {
        HOST(move_lanes)(access, texture->flat, offsets);
        return true;
    }
    foreach_lane (lane, access->lanes)
        access->address[lane] = texture->image.address + offsets[lane];
    return wave_access(texture->wave, texture->op, access);
}

bool HOST(texel_read)(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                      struct texels *dwords)
{
    struct access access;

    access.kind = ACCESS_LOAD;
    access.atomic = ATOMIC_NONE;
    access.bytes = format_bytes(texture->image.format);
    access.lanes = lanes;
    access.data = dwords->rows;
    if (lanes != ALL_LANES)
        memset(dwords, 0, divide_up(access.bytes, 4) * sizeof dwords->rows[0]);
    return HOST(texel_access)(texture, &access, offsets);
}

/* Whether floats can hold the format's fields, and each field is a channel of one kind. */
static bool decodes_as_vectors(struct element_format format)
{
    bool is_bits = format_is_integer(format) || format.number == NFMT_FLOAT;

    return format.data <= DFMT_4_4_4_4 && format.number != NFMT_SNORM_OGL &&
           (is_bits || format_layout(format.data)->bits[0] < 32);
}

static enum number_format channel_number(struct element_format format, uint32_t channel)
{
    return format.number == NFMT_SRGB && channel == 3 ? NFMT_UNORM : format.number;
}

void HOST(texel_set_divisors)(struct texture *texture)
{
    struct element_format format = texture->image.format;
    const struct format_layout *layout = format_layout(format.data);
    uint32_t scaled = decodes_as_vectors(format) ? layout->channels : 0;

    for (uint32_t c = 0; c < 4; c++) {
        enum number_format number = channel_number(format, c);
        texture->divisors[c] = 1;
        if (c < scaled && (number == NFMT_UNORM || number == NFMT_SNORM))
            texture->divisors[c] = (float)MAX(low_mask(layout->bits[c] - (number == NFMT_SNORM)), 1);
    }
}

/* `top` has the field in its top `bits` bits. */
INLINE vu32 decode_field(enum number_format number, uint32_t bits, vu32 top, float divisor)
{
    vu32 field = top >> (32 - bits);
    vi32 with_sign = (vi32)top >> (32 - bits);

    switch (number) {
    case NFMT_UNORM:
    case NFMT_USCALED:
        return (vu32)vf32_from_int((vi32)field);
    case NFMT_SNORM:
        return (vu32)vf32_max(vf32_from_int(with_sign), vf32_splat(-divisor));
    case NFMT_SSCALED:
        return (vu32)vf32_from_int(with_sign);
    case NFMT_SINT:
        return (vu32)with_sign;
    case NFMT_FLOAT:
        return bits == 32 ? field : (vu32)vf32_from_half(bits < 16 ? field << (15 - bits) : field);
    case NFMT_SRGB:
        return vu32_gather(srgb_linear, (vi32)field * 4, vi32_splat(-1));
    default:
        return field;
    }
}

INLINE void decode_row(enum number_format number, uint32_t bits, uint32_t above, float divisor,
                       const uint32_t *dwords, uint32_t *channel)
{
    foreach_vector (first)
        row_store(channel, first,
                  decode_field(number, bits, row_load(dwords, first) << above, divisor));
}

static void decode_each_lane(const struct texture *texture, const struct texels *dwords,
                             struct texels *channels)
{
    uint32_t count = divide_up(format_bytes(texture->image.format), 4);

    memset(channels, 0, sizeof *channels);
    foreach_lane (lane, texture->lanes) {
        uint32_t element[4], decoded[4];
        for (uint32_t n = 0; n < count; n++)
            element[n] = dwords->rows[n][lane];
        format_decode(texture->image.format, element, decoded);
        for (uint32_t c = 0; c < 4; c++)
            channels->rows[c][lane] = decoded[c];
    }
}

void HOST(texel_decode)(const struct texture *texture, const struct texels *dwords,
                        struct texels *channels)
{
    struct element_format format = texture->image.format;
    const struct format_layout *layout = format_layout(format.data);

    if (!decodes_as_vectors(format)) {
        decode_each_lane(texture, dwords, channels);
        return;
    }
    for (uint32_t c = 0, at = 0; c < 4; at += layout->bits[c++]) {
        uint32_t bits = layout->bits[c], above = 32 - at % 32 - bits;
        enum number_format number = channel_number(format, c);
        if (!get_bit(texture->channels, c))
            continue;
        if (!bits)
            row_fill(channels->rows[c], c == 3 ? format_one(format) : 0);
        else if (number == NFMT_UNORM) /* the commonest gets a loop of its own */
            decode_row(NFMT_UNORM, bits, above, 0, dwords->rows[at / 32], channels->rows[c]);
        else
            decode_row(number, bits, above, texture->divisors[c], dwords->rows[at / 32],
                       channels->rows[c]);
    }
}

void HOST(texel_divide)(const struct texture *texture, struct texels *channels)
{
    foreach_bit (c, texture->channels) {
        float divisor = texture->divisors[c];
        if (divisor == 1)
            continue;
        foreach_vector (first)
            row_store(channels->rows[c], first,
                      (vu32)(row_floats(channels->rows[c], first) / divisor));
    }
}
