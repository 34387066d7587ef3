/* Decodes and encodes elements field by field on host vectors, and the odd formats lane by lane. */
#include "sim/exec/convert.h"

static enum number_format channel_number(struct element_format format, uint32_t channel)
{
    return format.number == NFMT_SRGB && channel == 3 ? NFMT_UNORM : format.number;
}

void HOST(converter_init)(struct converter *converter, struct element_format format)
{
    const struct format_layout *layout = format_layout(format.data);
    bool is_bits = format_is_integer(format) || format.number == NFMT_FLOAT;

    converter->format = format;
    converter->layout = layout;
    /* Each field must be a channel of its own, and fit in a float if it becomes one. */
    converter->on_vectors = format_is_supported(format) && format.data <= DFMT_4_4_4_4 &&
                            format.number != NFMT_SNORM_OGL && (is_bits || layout->bits[0] < 32);
#pragma GCC unroll 4
    for (uint32_t c = 0, at = 0; c < 4; at += layout->bits[c++]) {
        enum number_format number = channel_number(format, c);
        bool divided = converter->on_vectors && (number == NFMT_UNORM || number == NFMT_SNORM);
        int32_t steps = divided ? 1 << layout->bits[c] >> (number == NFMT_SNORM) : 0;
        converter->fields[c] =
            (struct field){number, layout->bits[c], at / 32, at % 32, (float)MAX(steps - 1, 1)};
    }
}

INLINE void decode_row(struct field field, const uint32_t *dwords, uint32_t *channel)
{
    foreach_vector (first)
        row_store(channel, first, decode_field(field, row_load(dwords, first)));
}

static void decode_each_lane(const struct converter *converter, const struct texels *dwords,
                             struct texels *channels)
{
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t element[4], decoded[4];
        for (uint32_t n = 0; 4 * n < converter->layout->bytes; n++)
            element[n] = dwords->rows[n][lane];
        format_decode(converter->format, element, decoded);
        for (uint32_t c = 0; c < 4; c++)
            channels->rows[c][lane] = decoded[c];
    }
}

void HOST(convert_decode)(const struct converter *converter, uint32_t wanted,
                          const struct texels *dwords, struct texels *channels)
{
    if (!converter->on_vectors) {
        decode_each_lane(converter, dwords, channels);
        return;
    }
    foreach_bit (c, wanted) {
        const struct field field = converter->fields[c];
        if (field.bits)
            WITH_COMMON_FIELDS(field,
                               decode_row(known, dwords->rows[field.dword], channels->rows[c]));
        else
            row_fill(channels->rows[c], c == 3 ? format_one(converter->format) : 0);
    }
}

void HOST(convert_divide)(const struct converter *converter, uint32_t wanted,
                          struct texels *channels)
{
    foreach_bit (c, wanted) {
        float divisor = converter->fields[c].divisor;
        if (divisor == 1)
            continue;
        foreach_vector (first)
            row_store(channels->rows[c], first,
                      (vu32)(row_floats(channels->rows[c], first) / divisor));
    }
}

/* A fitted curve comes within a quarter of a code, and one threshold settles the rest. */
INLINE vu32 encode_srgb(vf32 value)
{
    vf32 root = vf32_sqrt(value);
    vf32 curve = 208.95f * root + 79.18f * vf32_sqrt(root) - 12.94f * value - 20.3f;
    vf32 estimate = vf32_select(value < 0.0031308f, value * (12.92f * UINT8_MAX), curve);
    vi32 code = vi32_min(vf32_to_int(estimate), vi32_splat(SRGB_CODES - 2));

    return (vu32)(code -
                  (value >= (vf32)vu32_gather(srgb_thresholds + 1, code * 4, vi32_splat(-1))));
}

/* Bits above the field are not cleared. */
INLINE vu32 encode_field(enum number_format number, uint32_t bits, vu32 channel)
{
    uint32_t largest = low_mask(bits);

    if (number == NFMT_UNORM)
        return encode_unorm((vf32)channel, bits);
    if (number == NFMT_SNORM)
        return encode_snorm((vf32)channel, bits);
    if (number == NFMT_UINT)
        return vu32_min(channel, vu32_splat(largest));
    if (number == NFMT_SINT)
        return (vu32)vi32_clamp((vi32)channel, ~(int32_t)(largest / 2), (int32_t)(largest / 2));
    if (number == NFMT_SRGB)
        return encode_srgb(clamp_number((vf32)channel, 0, 1));
    if (number == NFMT_FLOAT && bits >= 16)
        return bits == 32 ? channel : vf32_to_half((vf32)channel, ROUND_NEAREST_EVEN);
    for (uint32_t n = 0; n < VECTOR_LANES; n++)
        channel[n] = format_encode_field(number, bits, channel[n]);
    return channel;
}

INLINE void encode_row(struct field field, const uint32_t *channel, uint32_t *dwords)
{
    const uint32_t mask = low_mask(field.bits);

    foreach_vector (first) {
        const vu32 bits = encode_field(field.number, field.bits, row_load(channel, first)) & mask;
        row_store(dwords, first,
                  field.shift ? row_load(dwords, first) | bits << field.shift : bits);
    }
}

/* The commonest, in one pass. */
static void encode_unorm8(const uint32_t *const channels[4], uint32_t *dwords)
{
    foreach_vector (first) {
        vu32 dword = {0};
#pragma GCC unroll 4
        for (uint32_t c = 0; c < 4; c++)
            dword |= (encode_unorm(row_floats(channels[c], first), 8) & UINT8_MAX) << 8 * c;
        row_store(dwords, first, dword);
    }
}

static void encode_each_lane(const struct converter *converter, const uint32_t *const channels[4],
                             struct texels *dwords)
{
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t values[4], element[4] = {0};
        for (uint32_t c = 0; c < 4; c++)
            values[c] = channels[c][lane];
        format_encode(converter->format, values, element);
        for (uint32_t n = 0; n < 4; n++)
            dwords->rows[n][lane] = element[n];
    }
}

void HOST(convert_encode)(const struct converter *converter, const uint8_t select[4],
                          const uint32_t *const components[4], struct texels *dwords)
{
    static const uint32_t zeros[WAVE_LANES];
    const uint32_t *channels[4] = {zeros, zeros, zeros, zeros};

    for (uint32_t c = 4; c--;)
        if (select[c] >= SELECT_X)
            channels[select[c] - SELECT_X] = components[c];
    if (!converter->on_vectors) {
        encode_each_lane(converter, channels, dwords);
        return;
    }
    if (converter->format.data == DFMT_8_8_8_8 && converter->format.number == NFMT_UNORM) {
        encode_unorm8(channels, dwords->rows[0]);
        return;
    }
    for (uint32_t c = 0; c < converter->layout->channels; c++)
        WITH_COMMON_FIELDS(converter->fields[c],
                           encode_row(known, channels[c], dwords->rows[known.dword]));
}
