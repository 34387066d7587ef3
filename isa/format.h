/* The formats of buffer elements, texels and render targets. Conversions are exactly rounded, and
 * do not depend on the host's floating-point state. */
#ifndef ISA_FORMAT_H
#define ISA_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_ELEMENT_BYTES = 16, FLOAT_ONE_BITS = 0x3f800000 };

/* The names list the most significant field first, and the first channel is the least significant.
 * Buffers have the formats below 16. */
enum data_format {
    DFMT_INVALID,
    DFMT_8,
    DFMT_16,
    DFMT_8_8,
    DFMT_32,
    DFMT_16_16,
    DFMT_10_11_11,
    DFMT_11_11_10,
    DFMT_10_10_10_2,
    DFMT_2_10_10_10,
    DFMT_8_8_8_8,
    DFMT_32_32,
    DFMT_16_16_16_16,
    DFMT_32_32_32,
    DFMT_32_32_32_32,
    DFMT_5_6_5 = 16,
    DFMT_1_5_5_5,
    DFMT_5_5_5_1,
    DFMT_4_4_4_4,
    DFMT_8_24, /* depth, then stencil, which is always an integer */
    DFMT_24_8,
    DFMT_X24_8_32,
    DFMT_ETC2_RGB = 24, /* from here to BC7, but for 5_9_9_9, they are isa/block.h's */
    DFMT_ETC2_RGBA,
    DFMT_ETC2_R,
    DFMT_ETC2_RG,
    DFMT_ETC2_RGBA1,
    DFMT_GB_GR = 32,
    DFMT_BG_RG,
    DFMT_5_9_9_9, /* three mantissas and their shared exponent */
    DFMT_BC1,
    DFMT_BC2,
    DFMT_BC3,
    DFMT_BC4,
    DFMT_BC5,
    DFMT_BC6, /* floats, whose number format says whether they have a sign: UNORM or SNORM */
    DFMT_BC7,
    DFMT_4_4 = 57,
    DFMT_6_5_5,
    DFMT_S8_16, /* gfx9: a stencil plane whose HTILE is that of 16 or 32-bit depth */
    DFMT_S8_32,
    DFMT_COUNT = 64,
};

enum number_format {
    NFMT_UNORM,
    NFMT_SNORM,
    NFMT_USCALED,
    NFMT_SSCALED,
    NFMT_UINT,
    NFMT_SINT,
    NFMT_SNORM_OGL, /* (2x + 1) / (2^n - 1), which has no zero */
    NFMT_FLOAT,
    NFMT_SRGB = 9, /* the fourth channel is linear */
    NFMT_COUNT = 16,
};

/* dst_sel: where a shader's component comes from. */
enum select { SELECT_ZERO, SELECT_ONE, SELECT_X = 4, SELECT_Y, SELECT_Z, SELECT_W };

#define SELECT_XYZW {SELECT_X, SELECT_Y, SELECT_Z, SELECT_W}

struct element_format {
    uint8_t data;   /* enum data_format */
    uint8_t number; /* enum number_format */
};

struct format_layout {
    uint8_t bytes, channels; /* zero for a format that is invalid or not supported */
    uint8_t bits[4];
    uint8_t block_log2[2]; /* the texels across and down an element, where it has several */
};

const struct format_layout *format_layout(enum data_format data);

static inline uint32_t format_bytes(struct element_format format)
{
    return format_layout(format.data)->bytes;
}

static inline bool format_is_block(struct element_format format)
{
    return format_layout(format.data)->block_log2[0];
}

static inline bool format_is_etc(struct element_format format)
{
    return format.data >= DFMT_ETC2_RGB && format.data <= DFMT_ETC2_RGBA1;
}

static inline bool format_is_integer(struct element_format format)
{
    return format.number == NFMT_UINT || format.number == NFMT_SINT;
}

/* The formats that QUIRK_UNSIGNED_2_BIT_ALPHA is about. */
static inline bool format_has_signed_2_bit_alpha(struct element_format format)
{
    return format.data == DFMT_2_10_10_10 &&
           (format.number == NFMT_SNORM || format.number == NFMT_SSCALED ||
            format.number == NFMT_SINT);
}

/* One, as the format's channels give it. */
static inline uint32_t format_one(struct element_format format)
{
    return format_is_integer(format) ? 1 : FLOAT_ONE_BITS;
}

/* Whether the pair has a meaning, as one texel. The others convert harmlessly, to bits of no
 * significance. */
bool format_is_supported(struct element_format format);

/* Channels are the bits of floats, or integers for UINT and SINT. Those that the format lacks read
 * as 0, 0, 0, 1. Encoding clamps to the format's range, and takes NaN to zero unless it fits. */
void format_decode(struct element_format format, const void *element, uint32_t channels[4]);
void format_encode(struct element_format format, const uint32_t channels[4], void *element);

/* The same for one field of `bits` bits. */
uint32_t format_decode_field(enum number_format number, uint32_t bits, uint32_t field);
uint32_t format_encode_field(enum number_format number, uint32_t bits, uint32_t channel);

/* A channel as d16 instructions give it to a shader, and take it back. */
uint16_t format_narrow(struct element_format format, uint32_t channel);
uint32_t format_widen(struct element_format format, uint16_t half);

/* format_encode through dst_sel: each channel takes the first component that selects it, or zero.
 */
void format_write(struct element_format format, const uint8_t select[4],
                  const uint32_t components[4], void *element);

#endif
