/* BC1 to BC5 follow the Khronos Data Format Specification's equations, with one rounding. */
#include "isa/block.h"

#include "isa/block/bptc.h"
#include "isa/block/etc.h"
#include "util/bits.h"

bool block_is_supported(struct element_format format)
{
    bool has_sign = (format.data >= DFMT_BC4 && format.data <= DFMT_BC6) ||
                    format.data == DFMT_ETC2_R || format.data == DFMT_ETC2_RG;

    return format_is_block(format) &&
           (format.number == NFMT_UNORM || format.number == (has_sign ? NFMT_SNORM : NFMT_SRGB));
}

static uint32_t ratio(int32_t numerator, int32_t denominator)
{
    return f32_bits((float)numerator / (float)denominator);
}

/* Two colours of 5, 6 and 5 bits, and an index of two bits for each texel. Only in BC1 does their
 * order choose three colours and transparent black, rather than four. */
static void decode_colors(struct element_format format, uint64_t block, uint32_t texel,
                          uint32_t channels[4])
{
    static const uint8_t sixths[2][4] = {{0, 6, 2, 4}, {0, 6, 3}};
    static const uint8_t lowest[] = {11, 5, 0}, widths[] = {5, 6, 5};
    const uint32_t first = get_bits(block, 15, 0), second = get_bits(block, 31, 16);
    const uint32_t index = block >> (32 + 2 * texel) & 3;
    const bool has_three = format.data == DFMT_BC1 && first <= second;

    if (has_three && index == 3) {
        channels[3] = 0;
        return;
    }
    for (uint32_t c = 0; c < 3; c++) {
        int32_t largest = low_mask(widths[c]), weight = sixths[has_three][index];
        int32_t sum = (first >> lowest[c] & largest) * (6 - weight) +
                      (second >> lowest[c] & largest) * weight;
        channels[c] =
            format.number == NFMT_SRGB
                ? format_decode_field(NFMT_SRGB, 8, (sum * UINT8_MAX + 3 * largest) / (6 * largest))
                : ratio(sum, 6 * largest);
    }
}

/* Two bytes, and an index of three bits. Their order chooses eight steps, or six and the limits. */
static uint32_t decode_ramp(bool is_signed, uint64_t block, uint32_t texel)
{
    const int32_t largest = is_signed ? INT8_MAX : UINT8_MAX;
    const int32_t first = is_signed ? sign_extend(block, 8) : get_bits(block, 7, 0);
    const int32_t second = is_signed ? sign_extend(block >> 8, 8) : get_bits(block, 15, 8);
    const int32_t index = block >> (16 + 3 * texel) & 7, steps = first > second ? 7 : 5;

    if (index > steps)
        return ratio(index == 7 ? 1 : -is_signed, 1);

    int32_t weight = index == 1 ? steps : MAX(index - 1, 0);
    return ratio(MAX(first, -largest) * (steps - weight) + MAX(second, -largest) * weight,
                 steps * largest);
}

static void decode_bc6h(bool is_signed, const uint64_t block[2], uint32_t texel,
                        uint32_t channels[4])
{
    uint16_t halves[3];

    bc6h_decode(block, texel, is_signed, halves);
    for (uint32_t c = 0; c < 3; c++)
        channels[c] = format_decode_field(NFMT_FLOAT, 16, halves[c]);
}

/* The formats that decode to a byte for each channel. */
static void decode_bytes(struct element_format format, const uint64_t block[2], uint32_t texel,
                         uint32_t channels[4])
{
    const bool alpha_is_first = format.data == DFMT_ETC2_RGBA;
    uint8_t bytes[4];

    if (format.data == DFMT_BC7)
        bc7_decode(block, texel, bytes);
    else
        etc2_decode(__builtin_bswap64(block[alpha_is_first]), texel, format.data == DFMT_ETC2_RGBA1,
                    bytes);
    if (alpha_is_first)
        bytes[3] = eac_decode_alpha(__builtin_bswap64(block[0]), texel);
    for (uint32_t c = 0; c < 4; c++)
        channels[c] = format_decode_field(c < 3 ? format.number : NFMT_UNORM, 8, bytes[c]);
}

/* Two texels have a green each, and share red and blue. */
static void decode_pair(struct element_format format, const uint8_t bytes[4], uint32_t texel,
                        uint32_t channels[4])
{
    const uint32_t red = format.data == DFMT_BG_RG, places[] = {red, !red + 2 * texel, red + 2};

    for (uint32_t c = 0; c < 3; c++)
        channels[c] = format_decode_field(format.number, 8, bytes[places[c]]);
}

void block_decode(struct element_format format, const void *block, uint32_t texel,
                  uint32_t channels[4])
{
    const bool is_signed = format.number == NFMT_SNORM;
    uint64_t halves[2] = {0};

    memcpy(halves, block, format_bytes(format));
    channels[0] = channels[1] = channels[2] = 0;
    channels[3] = FLOAT_ONE_BITS;
    switch (format.data) {
    case DFMT_BC1:
        decode_colors(format, halves[0], texel, channels);
        break;
    case DFMT_BC2:
    case DFMT_BC3:
        decode_colors(format, halves[1], texel, channels);
        channels[3] = format.data == DFMT_BC2 ? ratio(halves[0] >> 4 * texel & 15, 15)
                                              : decode_ramp(false, halves[0], texel);
        break;
    case DFMT_BC4:
    case DFMT_BC5:
        for (uint32_t c = 0; c < 1u + (format.data == DFMT_BC5); c++)
            channels[c] = decode_ramp(is_signed, halves[c], texel);
        break;
    case DFMT_BC6:
        decode_bc6h(is_signed, halves, texel, channels);
        break;
    case DFMT_BC7:
    case DFMT_ETC2_RGB:
    case DFMT_ETC2_RGBA:
    case DFMT_ETC2_RGBA1:
        decode_bytes(format, halves, texel, channels);
        break;
    case DFMT_ETC2_R:
    case DFMT_ETC2_RG:
        for (uint32_t c = 0; c < 1u + (format.data == DFMT_ETC2_RG); c++)
            channels[c] = ratio(eac_decode_11_bits(__builtin_bswap64(halves[c]), texel, is_signed),
                                is_signed ? 1023 : 2047);
        break;
    default:
        decode_pair(format, block, texel, channels);
    }
}
