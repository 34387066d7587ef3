/* The words are put together from the field tables of AMD's manuals. */
#include "isa/descriptor.h"
#include "tests/support/test.h"

static void check_words(const uint32_t *actual, const uint32_t *wanted, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        CHECK_EQUAL(actual[n], wanted[n]);
}

TEST(a_buffer_descriptor_differs_on_gfx9)
{
    const struct buffer_descriptor buffer = {.address = 0xabcd12345678,
                                             .stride = 0x123,
                                             .num_records = 77,
                                             .format = {DFMT_32, NFMT_FLOAT},
                                             .select = SELECT_XYZW,
                                             .swizzle = true,
                                             .add_tid = true,
                                             .index_stride = 64,
                                             .element_bytes = 4,
                                             .mtype = 2,
                                             .nv = true};

    for (enum gfx_level gfx = GFX8; gfx <= GFX9; gfx++) {
        const uint32_t wanted[] = {0x12345678, 0x8123abcd, 77,
                                   gfx == GFX9 ? 0x08e27fac : 0x10ea7fac};
        uint32_t words[4];
        buffer_descriptor_pack(gfx, &buffer, words);
        check_words(words, wanted, 4);
        struct buffer_descriptor unpacked = buffer_descriptor_unpack(gfx, wanted);
        buffer_descriptor_pack(gfx, &unpacked, words);
        check_words(words, wanted, 4);
    }
}

TEST(an_image_descriptor_counts_cubes_only_before_gfx9)
{
    static const uint32_t wanted[][8] = {
        {0xcd123456, 0x64a180ab, 0x000fc03f, 0xb4051fac, 0x000fe001, 0x00016006},
        {0xcd123456, 0x64a180ab, 0x000fc03f, 0xb0051fac, 0x000fe00b, 0x50000006},
    };
    const struct image_descriptor image = {.address = 0xabcd12345600,
                                           .width = 64,
                                           .height = 64,
                                           .depth = 12,
                                           .pitch = 128,
                                           .base_layer = 6,
                                           .last_layer = 11,
                                           .base_level = 1,
                                           .last_level = 5,
                                           .min_lod = 0x180,
                                           .type = IMAGE_CUBE,
                                           .format = {DFMT_8_8_8_8, NFMT_SRGB},
                                           .select = SELECT_XYZW,
                                           .mtype = 5,
                                           .nv = true};

    for (enum gfx_level gfx = GFX8; gfx <= GFX9; gfx++) {
        uint32_t words[8];
        image_descriptor_pack(gfx, &image, words);
        check_words(words, wanted[gfx - GFX8], 8);
        struct image_descriptor unpacked = image_descriptor_unpack(gfx, wanted[gfx - GFX8]);
        CHECK_EQUAL(unpacked.last_layer, 11);
        image_descriptor_pack(gfx, &unpacked, words);
        check_words(words, wanted[gfx - GFX8], 8);
    }
}

TEST(a_sampler_descriptor_clamps_its_lods)
{
    static const uint32_t wanted[] = {0x5810b98e, 0x00fff080, 0x09103f00, 0x80000000};
    struct sampler_descriptor sampler = {.wrap = {WRAP_BORDER, WRAP_MIRROR, WRAP_BORDER},
                                         .mag_filter = FILTER_LINEAR,
                                         .mip_filter = MIP_LINEAR,
                                         .z_filter = MIP_POINT,
                                         .reduction = REDUCE_MAX,
                                         .compare = COMPARE_LESS_EQUAL,
                                         .border = BORDER_OPAQUE_WHITE,
                                         .min_lod = LOD_ONE / 2,
                                         .max_lod = 1000 * LOD_ONE,
                                         .lod_bias = -LOD_ONE,
                                         .max_aniso_log2 = 4,
                                         .unnormalized = true,
                                         .force_srgb = true,
                                         .no_cube_wrap = true,
                                         .truncate = true};
    uint32_t words[4];

    sampler_descriptor_pack(&sampler, words);
    check_words(words, wanted, 4);
    sampler = sampler_descriptor_unpack(wanted);
    sampler_descriptor_pack(&sampler, words);
    check_words(words, wanted, 4);
}

TEST(packed_levels_halve_slices_but_not_layers)
{
    struct surface surface = {.width = 5,
                              .height = 2,
                              .depth = 4,
                              .element_bytes = 2,
                              .last_level = 2,
                              .tiling = TILING_LINEAR_GENERAL,
                              .is_3d = true};
    struct surface_layout layout;
    struct error error;

    REQUIRE(surface_lay_out(target_default(), &surface, &layout, &error), "%s", error.message);
    CHECK_EQUAL(layout.size, 2 * (5 * 2 * 4 + 2 * 1 * 2 + 1));
    surface.is_3d = false;
    surface.pitch = 8;
    REQUIRE(surface_lay_out(target_default(), &surface, &layout, &error), "%s", error.message);
    CHECK_EQUAL(layout.size, 2 * (8 * 2 + 4 + 2) * 4);
    CHECK_EQUAL(layout.levels[1].strides[SURFACE_Y], 8);
}
