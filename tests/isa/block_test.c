/* Block formats. BC1 to BC5 and the pairs are checked against their equations. BC6H, BC7 and
 * ETC2 are exact, and are checked against sums of what Mesa 22.3's llvmpipe decodes. */
#include <math.h>

#include "isa/block.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/random.h"

#define RED_TO_BLUE UINT64_C(0x000000e4001ff800) /* the first four texels have indices 0 to 3 */
#define BLUE_TO_RED UINT64_C(0x000000e4f800001f)
#define RAMP(first, second) (UINT64_C(0xfac688) << 16 | (second) << 8 | (first)) /* 0 to 7 */

TEST(simple_blocks_follow_their_equations)
{
    static const struct {
        struct element_format format;
        uint64_t block[2];
        uint32_t texel;
        double wanted[4];
    } cases[] = {
        {{DFMT_BC1}, {RED_TO_BLUE}, 1, {0, 0, 1, 1}},
        {{DFMT_BC1}, {RED_TO_BLUE}, 2, {2 / 3., 0, 1 / 3., 1}},
        {{DFMT_BC1}, {BLUE_TO_RED}, 2, {0.5, 0, 0.5, 1}},
        {{DFMT_BC1}, {BLUE_TO_RED}, 3, {0, 0, 0, 0}},
        {{DFMT_BC1, NFMT_SRGB}, {RED_TO_BLUE}, 3, {0.0908417, 0, 0.4019778, 1}},
        {{DFMT_BC2}, {0x5000, BLUE_TO_RED}, 3, {2 / 3., 0, 1 / 3., 1 / 3.}},
        {{DFMT_BC3}, {RAMP(255, 0), RED_TO_BLUE}, 2, {2 / 3., 0, 1 / 3., 6 / 7.}},
        {{DFMT_BC4}, {RAMP(0, 51)}, 5, {0.16, 0, 0, 1}},
        {{DFMT_BC4}, {RAMP(0, 51)}, 7, {1, 0, 0, 1}},
        {{DFMT_BC5, NFMT_SNORM}, {RAMP(0, 0), RAMP(127, 0x80)}, 6, {-1, -3 / 7., 0, 1}},
        {{DFMT_GB_GR}, {0xff993300}, 1, {0, 1, 0.6, 1}},
        {{DFMT_BG_RG}, {0xff993300}, 1, {0.2, 0.6, 1, 1}},
    };

    for (uint32_t n = 0; n < COUNT_OF(cases); n++) {
        uint32_t channels[4];
        block_decode(cases[n].format, cases[n].block, cases[n].texel, channels);
        for (uint32_t c = 0; c < 4; c++)
            CHECK(fabs(f32_from_bits(channels[c]) - cases[n].wanted[c]) < 1e-6,
                  "case %u, channel %u is %g", n, c, f32_from_bits(channels[c]));
    }
}

/* Over enough random blocks of one mode to meet every partition. */
static uint32_t mode_sum(struct element_format format, uint32_t mode, uint32_t mode_bits)
{
    struct random random = {mode};
    const float steps = format.number == NFMT_SNORM  ? 1023
                        : format.data == DFMT_ETC2_R ? 2047
                                                     : 255;
    uint32_t sum = 0;

    for (uint32_t n = 0; n < 512; n++) {
        uint64_t block[2];
        block[0] = random_next(&random) << mode_bits | mode;
        block[1] = random_next(&random);
        for (uint32_t texel = 0; texel < 16; texel++) {
            uint32_t channels[4];
            block_decode(format, block, texel, channels);
            for (uint32_t c = 0; c < 4; c++) {
                float value = f32_from_bits(channels[c]);
                sum = (sum * 31 ^ sum >> 27) + (format.data != DFMT_BC6 ? lrintf(value * steps)
                                                : value                 ? channels[c]
                                                                        : 0);
            }
        }
    }
    return sum;
}

TEST(every_mode_of_bc7_gives_llvmpipes_texels)
{
    static const uint32_t wanted[8] = {0xe2db5a35, 0x3631243a, 0x15b35984, 0xaf5aa4e5,
                                       0xabb69f4f, 0xe54e0b9e, 0xbf6db539, 0x79c60e74};

    for (uint32_t mode = 0; mode < 8; mode++)
        CHECK(mode_sum((struct element_format){DFMT_BC7}, 1 << mode, mode + 1) == wanted[mode],
              "mode %u", mode);
}

TEST(etc2_and_eac_give_llvmpipes_texels)
{
    CHECK_EQUAL(mode_sum((struct element_format){DFMT_ETC2_RGB}, 0, 0), 0xbf603b10);
    CHECK_EQUAL(mode_sum((struct element_format){DFMT_ETC2_RGBA}, 0, 0), 0x084a272a);
    CHECK_EQUAL(mode_sum((struct element_format){DFMT_ETC2_RGBA1}, 0, 0), 0xd040228c);
    CHECK_EQUAL(mode_sum((struct element_format){DFMT_ETC2_R}, 0, 0), 0xf7f2a54e);
    CHECK_EQUAL(mode_sum((struct element_format){DFMT_ETC2_RG, NFMT_SNORM}, 0, 0), 0x50b59e6e);
}

TEST(every_mode_of_bc6h_gives_llvmpipes_texels)
{
    static const uint8_t modes[] = {0, 1, 2, 6, 10, 14, 18, 22, 26, 30, 3, 7, 11, 15, 19};
    static const uint32_t wanted[2][COUNT_OF(modes)] = {
        {0xd8531a0c, 0x1f85d221, 0x7444396d, 0xde07cea0, 0x2af35a10, 0xd256f009, 0x44a9daaf,
         0x2194c6a6, 0xc2abad1e, 0xa80bf8cc, 0xae4ca5c3, 0x9d499e18, 0x35469701, 0x8123b5ec,
         0xd5b08366},
        {0x56e9fa9b, 0xe2de4b5e, 0xbf7606dd, 0x1ca131c7, 0x580b0fe5, 0xaf137508, 0xf5850747,
         0x77b21081, 0x14d8f09c, 0xdefc65cd, 0xd1eb7cd4, 0x65fcbff2, 0xfa36cc53, 0x399ab61f,
         0xd5b08366}};

    for (uint32_t number = NFMT_UNORM; number <= NFMT_SNORM; number++)
        for (uint32_t n = 0; n < COUNT_OF(modes); n++)
            CHECK(mode_sum((struct element_format){DFMT_BC6, number}, modes[n], n < 2 ? 2 : 5) ==
                      wanted[number][n],
                  "mode %u, number format %u", modes[n], number);
}
