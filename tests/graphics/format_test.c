/* Conversions, by Vulkan's chapters "Fundamentals" and "Image Operations". */
#include <fenv.h>
#include <math.h>

#include "isa/format.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/bits.h"

TEST(elements_decode_and_encode_back)
{
    static const struct {
        struct element_format format;
        uint64_t element;
        float channels[4];
    } cases[] = {
        {{DFMT_8, NFMT_UNORM}, 0x33, {0.2f, 0, 0, 1}},
        {{DFMT_16, NFMT_FLOAT}, 0xc500, {-5, 0, 0, 1}},
        {{DFMT_8_8, NFMT_SNORM}, 0x7f81, {-1, 1, 0, 1}},
        {{DFMT_8_8, NFMT_SNORM_OGL}, 0x1980, {-1, 0.2f, 0, 1}},
        {{DFMT_32, NFMT_USCALED}, 0x80000000, {0x1p31f, 0, 0, 1}},
        {{DFMT_16_16, NFMT_SSCALED}, 0x8000fffe, {-2, -32768, 0, 1}},
        {{DFMT_10_11_11, NFMT_FLOAT}, 0x3c0 | 0x001 << 11 | 0x3dfu << 22, {1, 0x1p-20f, 64512, 1}},
        {{DFMT_11_11_10, NFMT_FLOAT},
         0x1f0 | 0x7c0 << 10 | 0x7bfu << 21,
         {1.5f, INFINITY, 65024, 1}},
        {{DFMT_10_10_10_2, NFMT_USCALED}, 3 | 4 << 2 | 5 << 12 | 6 << 22, {3, 4, 5, 6}},
        {{DFMT_2_10_10_10, NFMT_SNORM}, 0x1ff | 0x201 << 10 | 3u << 30, {1, -1, 0, -1}},
        {{DFMT_8_8_8_8, NFMT_SRGB}, 0x330000ff, {1, 0, 0, 0.2f}},
        {{DFMT_32_32, NFMT_FLOAT}, 0x400000003f800000, {1, 2, 0, 1}},
        {{DFMT_16_16_16_16, NFMT_UNORM}, 0x3333ffff00005555, {1 / 3.0f, 0, 1, 0.2f}},
        {{DFMT_5_6_5, NFMT_UNORM}, 31 | 21 << 5, {1, 1 / 3.0f, 0, 1}},
        {{DFMT_6_5_5, NFMT_UNORM}, 31 << 5 | 21 << 10, {0, 1, 1 / 3.0f, 1}},
        {{DFMT_1_5_5_5, NFMT_UNORM}, 31 << 10, {0, 0, 1, 0}},
        {{DFMT_5_5_5_1, NFMT_UNORM}, 1 | 31 << 6, {1, 0, 1, 0}},
        {{DFMT_4_4_4_4, NFMT_UNORM}, 0x30f5, {1 / 3.0f, 1, 0, 0.2f}},
        {{DFMT_4_4, NFMT_UNORM}, 0x3f, {1, 0.2f, 0, 1}},
        {{DFMT_8_24, NFMT_UNORM},
         0x01333333,
         {0.2f, 0x1p-149f, 0, 1}}, /* stencil is the integer 1 */
        {{DFMT_24_8, NFMT_UNORM}, 0xffffff01, {0x1p-149f, 1, 0, 1}},
        {{DFMT_X24_8_32, NFMT_FLOAT}, 0x13f000000, {0.5f, 0x1p-149f, 0, 1}},
        {{DFMT_5_9_9_9, NFMT_FLOAT}, 256 | 64 << 9 | 1 << 18 | 17u << 27, {2, 0.5f, 0x1p-7f, 1}},
    };

    for (uint32_t n = 0; n < COUNT_OF(cases); n++) {
        uint32_t channels[4];
        uint64_t element = 0;
        CHECK(format_is_supported(cases[n].format), "case %u", n);
        format_decode(cases[n].format, &cases[n].element, channels);
        for (uint32_t c = 0; c < 4; c++)
            CHECK(channels[c] == f32_bits(cases[n].channels[c]), "case %u, channel %u: %a", n, c,
                  f32_from_bits(channels[c]));
        format_encode(cases[n].format, channels, &element);
        CHECK_EQUAL(element, cases[n].element);
    }
}

TEST(encoding_rounds_to_nearest_and_clamps)
{
    static const struct {
        enum number_format number;
        uint32_t bits;
        float value;
        uint32_t field;
    } cases[] = {
        {NFMT_UNORM, 8, 0.5f, 128},
        {NFMT_UNORM, 8, 0x1.fffffep-2f, 127},
        {NFMT_UNORM, 8, 7, 255},
        {NFMT_UNORM, 8, -INFINITY, 0},
        {NFMT_UNORM, 8, NAN, 0},
        {NFMT_SNORM, 8, -2, 0x81},
        {NFMT_SNORM, 8, NAN, 0},
        {NFMT_SRGB, 8, -0.5f, 0},
        {NFMT_SRGB, 8, NAN, 0},
        {NFMT_SRGB, 8, INFINITY, 255},
        {NFMT_FLOAT, 16, 1 + 0x1p-11f, 0x3c00},
        {NFMT_FLOAT, 16, 65520, 0x7c00},
        {NFMT_FLOAT, 11, -1, 0},
        {NFMT_FLOAT, 11, 1e9f, 0x7bf},
        {NFMT_FLOAT, 11, 1 + 0x3p-7f, 0x3c2},
        {NFMT_FLOAT, 10, NAN, 0x3ff},
        {NFMT_FLOAT, 10, 2 - 0x1p-8f, 0x200},
    };

    for (uint32_t n = 0; n < COUNT_OF(cases); n++)
        CHECK_EQUAL(format_encode_field(cases[n].number, cases[n].bits, f32_bits(cases[n].value)),
                    cases[n].field);
    CHECK_EQUAL(format_encode_field(NFMT_UINT, 8, 300), 255);
    CHECK_EQUAL(format_encode_field(NFMT_SINT, 8, -300), 0x80);
    CHECK_EQUAL(format_encode_field(NFMT_SINT, 32, 0x80000000), 0x80000000);
    CHECK_EQUAL(format_decode_field(NFMT_SINT, 10, 0x3fe), 0xfffffffe);
    CHECK_EQUAL(format_decode_field(NFMT_SNORM, 8, 0x80), f32_bits(-1));
}

/* The host's float division, rounding to nearest, is the witness. */
TEST(normalised_fields_are_exact_in_every_rounding_mode)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    uint32_t *wanted = arena_array(test_arena(), uint32_t, UINT16_MAX + 1), wrong = 0;

    for (uint32_t field = 0; field <= UINT16_MAX; field++)
        wanted[field] = f32_bits((float)field / UINT16_MAX);
    for (uint32_t n = 0; n < COUNT_OF(modes); n++) {
        fesetround(modes[n]);
        for (uint32_t field = 0; field <= UINT16_MAX; field++)
            wrong += format_decode_field(NFMT_UNORM, 16, field) != wanted[field] ||
                     format_encode_field(NFMT_UNORM, 16, wanted[field]) != field;
        wrong += format_decode_field(NFMT_SNORM_OGL, 8, 0x80) != 0xbf800000;
        wrong += format_decode_field(NFMT_SNORM, 8, 0) != 0;
        wrong += format_decode_field(NFMT_USCALED, 32, 0x1000001) != 0x4b800000;
        fesetround(FE_TONEAREST);
    }
    CHECK_EQUAL(wrong, 0);
}

static double srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

TEST(srgb_follows_its_transfer_function)
{
    for (uint32_t code = 0; code < 256; code++) {
        CHECK_EQUAL(format_decode_field(NFMT_SRGB, 8, code),
                    f32_bits((float)srgb_to_linear(code / 255.)));
        if (!code)
            continue;
        double threshold = srgb_to_linear((code - 0.5) / 255);
        uint32_t above = f32_bits((float)threshold) + ((float)threshold < threshold);
        CHECK_EQUAL(format_encode_field(NFMT_SRGB, 8, above), code);
        CHECK_EQUAL(format_encode_field(NFMT_SRGB, 8, above - 1), code - 1);
    }
}

TEST(dst_sel_applies_to_writes)
{
    const struct element_format format = {DFMT_8_8_8_8, NFMT_UINT};
    const uint8_t select[] = {SELECT_Z, SELECT_ONE, SELECT_X, SELECT_ZERO};
    const uint32_t components[] = {0x33, 0x55, 0x11, 0x66};
    uint32_t element = 0x44332211;

    format_write(format, select, components, &element);
    CHECK_EQUAL(element, 0x00330011);
}

TEST(pairs_without_a_meaning_are_not_supported)
{
    static const struct element_format pairs[] = {{DFMT_INVALID, NFMT_UINT},
                                                  {DFMT_8, NFMT_FLOAT},
                                                  {DFMT_2_10_10_10, NFMT_FLOAT},
                                                  {DFMT_16, NFMT_SRGB},
                                                  {DFMT_5_9_9_9, NFMT_UNORM},
                                                  {15, NFMT_UNORM},
                                                  {DFMT_8, 8}};

    for (uint32_t n = 0; n < COUNT_OF(pairs); n++)
        CHECK(!format_is_supported(pairs[n]), "pair %u", n);
}
