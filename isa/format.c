/* Floating-point operations here are exact, or else carry enough spare bits that the host's
 * rounding cannot reach the result. Rounding itself is done on integers. */
#include "isa/format.h"

#include "isa/srgb.h"
#include "util/bits.h"
#include "util/half.h"

enum {
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_FRACTION_BITS = 23,
    SMALL_EXPONENT_BITS = 5, /* of halves, of 11 and 10-bit floats, and of 5_9_9_9 */
    SMALL_EXPONENT_BIAS = 15,
    SHARED_MANTISSA_BITS = 9,
};

const struct format_layout *format_layout(enum data_format data)
{
    static const struct format_layout layouts[DFMT_COUNT] = {
        [DFMT_8] = {1, 1, {8}},
        [DFMT_16] = {2, 1, {16}},
        [DFMT_8_8] = {2, 2, {8, 8}},
        [DFMT_32] = {4, 1, {32}},
        [DFMT_16_16] = {4, 2, {16, 16}},
        [DFMT_10_11_11] = {4, 3, {11, 11, 10}},
        [DFMT_11_11_10] = {4, 3, {10, 11, 11}},
        [DFMT_10_10_10_2] = {4, 4, {2, 10, 10, 10}},
        [DFMT_2_10_10_10] = {4, 4, {10, 10, 10, 2}},
        [DFMT_8_8_8_8] = {4, 4, {8, 8, 8, 8}},
        [DFMT_32_32] = {8, 2, {32, 32}},
        [DFMT_16_16_16_16] = {8, 4, {16, 16, 16, 16}},
        [DFMT_32_32_32] = {12, 3, {32, 32, 32}},
        [DFMT_32_32_32_32] = {16, 4, {32, 32, 32, 32}},
        [DFMT_5_6_5] = {2, 3, {5, 6, 5}},
        [DFMT_1_5_5_5] = {2, 4, {5, 5, 5, 1}},
        [DFMT_5_5_5_1] = {2, 4, {1, 5, 5, 5}},
        [DFMT_4_4_4_4] = {2, 4, {4, 4, 4, 4}},
        [DFMT_8_24] = {4, 2, {24, 8}},
        [DFMT_24_8] = {4, 2, {8, 24}},
        [DFMT_X24_8_32] = {8, 2, {32, 8}},
        [DFMT_5_9_9_9] = {4, 3, {9, 9, 9}},
        [DFMT_ETC2_RGB] = {8, 3, .block_log2 = {2, 2}},
        [DFMT_ETC2_RGBA] = {16, 4, .block_log2 = {2, 2}},
        [DFMT_ETC2_R] = {8, 1, .block_log2 = {2, 2}},
        [DFMT_ETC2_RG] = {16, 2, .block_log2 = {2, 2}},
        [DFMT_ETC2_RGBA1] = {8, 4, .block_log2 = {2, 2}},
        [DFMT_GB_GR] = {4, 3, .block_log2 = {1, 0}},
        [DFMT_BG_RG] = {4, 3, .block_log2 = {1, 0}},
        [DFMT_BC1] = {8, 4, .block_log2 = {2, 2}},
        [DFMT_BC2] = {16, 4, .block_log2 = {2, 2}},
        [DFMT_BC3] = {16, 4, .block_log2 = {2, 2}},
        [DFMT_BC4] = {8, 1, .block_log2 = {2, 2}},
        [DFMT_BC5] = {16, 2, .block_log2 = {2, 2}},
        [DFMT_BC6] = {16, 3, .block_log2 = {2, 2}},
        [DFMT_BC7] = {16, 4, .block_log2 = {2, 2}},
        [DFMT_4_4] = {1, 2, {4, 4}},
        [DFMT_6_5_5] = {2, 3, {5, 5, 6}},
    };
    return &layouts[data % DFMT_COUNT];
}

bool format_is_supported(struct element_format format)
{
    const struct format_layout *layout = format_layout(format.data);

    if (format_is_block(format))
        return false;
    if (format.data == DFMT_5_9_9_9)
        return format.number == NFMT_FLOAT;
    if (format.number == NFMT_SRGB)
        return layout->bits[0] == 8 && layout->bytes == layout->channels;
    if (format.number == NFMT_FLOAT)
        return layout->bits[0] == 16 || layout->bits[0] == 32 || layout->bits[1] == 11;
    return layout->bytes && format.number < NFMT_FLOAT;
}

/* The nearest float, ties to even, to zero or to a value in the range of normal floats. */
static uint32_t nearest_float(double value)
{
    const uint32_t dropped = 52 - FLOAT_FRACTION_BITS;
    uint64_t bits = f64_bits(value);

    bits += low_mask(dropped - 1) + get_bit(bits, dropped);
    return f32_bits((float)f64_from_bits(bits & ~low_mask(dropped)));
}

/* The nearest integer, ties to even. */
static int64_t nearest_integer(double value)
{
    double size = value < 0 ? -value : value;
    int64_t whole = (int64_t)size;
    double rest = size - (double)whole;

    whole += rest > 0.5 || (rest == 0.5 && whole & 1);
    return value < 0 ? -whole : whole;
}

static bool is_nan(uint32_t channel)
{
    return (channel & INT32_MAX) > FLOAT_INFINITY;
}

static double clamped(uint32_t channel, double low, double high)
{
    double value = is_nan(channel) ? 0 : f32_from_bits(channel);
    return CLAMP(value, low, high);
}

/* Floats of 11 and 10 bits are halves without a sign and with a shorter fraction. */
static uint32_t decode_float(uint32_t bits, uint32_t field)
{
    if (bits == 32)
        return field;
    return f32_bits(half_to_float(bits < 16 ? field << (15 - bits) : field));
}

static double power_of_two(int32_t exponent)
{
    return f64_from_bits((uint64_t)(exponent + 1023) << 52);
}

/* The exponent of a float that is not negative, but no less than `lowest`. */
static int32_t exponent_of(double value, int32_t lowest)
{
    return MAX((int32_t)get_bits(f64_bits(value), 62, 52) - 1023, lowest);
}

static uint32_t encode_unsigned_float(uint32_t fraction_bits, uint32_t channel)
{
    const int32_t lowest = 1 - SMALL_EXPONENT_BIAS;
    uint32_t infinity = low_mask(SMALL_EXPONENT_BITS) << fraction_bits;

    if (is_nan(channel))
        return infinity | low_mask(fraction_bits);
    if (channel == FLOAT_INFINITY)
        return infinity;

    double value = clamped(channel, 0, 0x1p16);
    int32_t exponent = exponent_of(value, lowest);
    uint32_t significand = nearest_integer(value * power_of_two((int32_t)fraction_bits - exponent));
    return MIN(((uint32_t)(exponent - lowest) << fraction_bits) + significand, infinity - 1);
}

static uint32_t encode_float(uint32_t bits, uint32_t channel)
{
    if (bits == 16)
        return half_from_double(f32_from_bits(channel), ROUND_NEAREST_EVEN);
    if (bits == 10 || bits == 11)
        return encode_unsigned_float(bits - SMALL_EXPONENT_BITS, channel);
    return channel;
}

/* The code whose interval holds the value. Positive floats are ordered as their bits are. */
static uint32_t encode_srgb(uint32_t channel)
{
    uint32_t code = 0;

    if (channel > FLOAT_INFINITY)
        return 0;
    for (uint32_t step = SRGB_CODES / 2; step; step /= 2)
        code += channel >= srgb_thresholds[code + step] ? step : 0;
    return code;
}

uint32_t format_decode_field(enum number_format number, uint32_t bits, uint32_t field)
{
    double largest = (double)low_mask(bits), largest_signed = (double)low_mask(MAX(bits, 2) - 1);
    double with_sign = (double)sign_extend(field, bits);

    switch (number) {
    case NFMT_UNORM:
        return nearest_float(field / largest);
    case NFMT_SNORM:
        return nearest_float(MAX(with_sign, -largest_signed) / largest_signed);
    case NFMT_SNORM_OGL:
        return nearest_float((2 * with_sign + 1) / largest);
    case NFMT_USCALED:
        return nearest_float(field);
    case NFMT_SSCALED:
        return nearest_float(with_sign);
    case NFMT_SINT:
        return (uint32_t)sign_extend(field, bits);
    case NFMT_FLOAT:
        return decode_float(bits, field);
    case NFMT_SRGB:
        return srgb_linear[field % SRGB_CODES];
    default:
        return field;
    }
}

static int64_t encode_unmasked(enum number_format number, uint32_t bits, uint32_t channel)
{
    int64_t largest = (int64_t)low_mask(bits), largest_signed = largest / 2;

    switch (number) {
    case NFMT_UNORM:
        return nearest_integer(clamped(channel, 0, 1) * (double)largest);
    case NFMT_SNORM:
        return nearest_integer(clamped(channel, -1, 1) * (double)largest_signed);
    case NFMT_SNORM_OGL:
        return nearest_integer((clamped(channel, -1, 1) * (double)largest - 1) / 2);
    case NFMT_USCALED:
        return nearest_integer(clamped(channel, 0, (double)largest));
    case NFMT_SSCALED:
        return nearest_integer(clamped(channel, (double)~largest_signed, (double)largest_signed));
    case NFMT_SINT:
        return CLAMP((int32_t)channel, ~largest_signed, largest_signed);
    case NFMT_FLOAT:
        return encode_float(bits, channel);
    case NFMT_SRGB:
        return encode_srgb(channel);
    default:
        return MIN(channel, largest);
    }
}

uint32_t format_encode_field(enum number_format number, uint32_t bits, uint32_t channel)
{
    return (uint64_t)encode_unmasked(number, bits, channel) & low_mask(bits);
}

static enum number_format channel_number(struct element_format format, uint32_t channel)
{
    bool has_stencil = format.data >= DFMT_8_24 && format.data <= DFMT_X24_8_32;

    if (has_stencil && format_layout(format.data)->bits[channel] == 8)
        return NFMT_UINT;
    return format.number == NFMT_SRGB && channel == 3 ? NFMT_UNORM : format.number;
}

static void decode_shared_exponent(uint32_t word, uint32_t channels[4])
{
    double scale =
        power_of_two((int32_t)get_bits(word, 31, 27) - SMALL_EXPONENT_BIAS - SHARED_MANTISSA_BITS);

    for (uint32_t c = 0; c < 3; c++, word >>= SHARED_MANTISSA_BITS)
        channels[c] = nearest_float((double)(word & low_mask(SHARED_MANTISSA_BITS)) * scale);
}

/* Vulkan, "RGB to Shared Exponent Conversion". */
static uint32_t encode_shared_exponent(const uint32_t channels[4])
{
    const double limit = 0x1.ffp15;
    double values[3], largest = 0;

    for (uint32_t c = 0; c < 3; c++) {
        values[c] = clamped(channels[c], 0, limit);
        largest = MAX(largest, values[c]);
    }
    int32_t exponent = exponent_of(largest, -SMALL_EXPONENT_BIAS - 1) + 1;
    exponent += (uint32_t)(largest * power_of_two(SHARED_MANTISSA_BITS - exponent) + 0.5) >>
                SHARED_MANTISSA_BITS;

    uint32_t word = put_bits(exponent + SMALL_EXPONENT_BIAS, 31, 27);
    for (uint32_t c = 0; c < 3; c++)
        word |= (uint32_t)(values[c] * power_of_two(SHARED_MANTISSA_BITS - exponent) + 0.5)
                << c * SHARED_MANTISSA_BITS;
    return word;
}

void format_decode(struct element_format format, const void *element, uint32_t channels[4])
{
    const struct format_layout *layout = format_layout(format.data);
    uint32_t words[4] = {0};

    memcpy(words, element, layout->bytes);
    channels[0] = channels[1] = channels[2] = 0;
    channels[3] = format_one(format);
    if (format.data == DFMT_5_9_9_9) {
        decode_shared_exponent(words[0], channels);
        return;
    }
    for (uint32_t c = 0, at = 0; c < layout->channels; at += layout->bits[c++]) {
        uint32_t field = words[at / 32] >> at % 32 & low_mask(layout->bits[c]);
        channels[c] = format_decode_field(channel_number(format, c), layout->bits[c], field);
    }
}

void format_encode(struct element_format format, const uint32_t channels[4], void *element)
{
    const struct format_layout *layout = format_layout(format.data);
    uint32_t words[4] = {0};

    if (format.data == DFMT_5_9_9_9)
        words[0] = encode_shared_exponent(channels);
    else
        for (uint32_t c = 0, at = 0; c < layout->channels; at += layout->bits[c++])
            words[at / 32] |=
                format_encode_field(channel_number(format, c), layout->bits[c], channels[c])
                << at % 32;
    memcpy(element, words, layout->bytes);
}

uint16_t format_narrow(struct element_format format, uint32_t channel)
{
    return format_is_integer(format) ? channel : encode_float(16, channel);
}

uint32_t format_widen(struct element_format format, uint16_t half)
{
    return format_decode_field(format_is_integer(format) ? format.number : NFMT_FLOAT, 16, half);
}

void format_write(struct element_format format, const uint8_t select[4],
                  const uint32_t components[4], void *element)
{
    uint32_t choices[SELECT_W + 1] = {0};

    for (uint32_t c = 4; c--;)
        choices[select[c]] = components[c];
    format_encode(format, &choices[SELECT_X], element);
}
