/* Multisampled images and their FMASK. Operands follow the Vega manual's section 8.4. */
#include "tests/graphics/texture.h"

static const char *const chips[] = {"tahiti", "hawaii", "polaris10", "vega10"};

static uint8_t tiled_mode(const struct rig *rig)
{
    return rig->gpu->options.target.gfx == GFX9 ? SWIZZLE_64KB_X + SWIZZLE_Z : TILING_THIN_2D;
}

TEST(loads_and_stores_name_a_fragment)
{
    for (uint32_t round = 0; round < 3 * COUNT_OF(chips); round++) {
        struct rig *rig = rig_create(chips[round / 3], round % 2 ? RIG_FAST : RIG_ACCURATE);
        const uint32_t samples_log2 = 1 + round % 3;
        struct image_descriptor image = {.width = 300,
                                         .height = 200,
                                         .depth = 2,
                                         .last_level = samples_log2,
                                         .type = IMAGE_2D_MSAA_ARRAY,
                                         .format = {DFMT_32, NFMT_UINT},
                                         .tiling = tiled_mode(rig)};
        const uint32_t *texels = bind_image(rig, &image);
        const struct surface_layout layout = image_layout(rig, &image);
        SET_INTEGERS(rig, 277, 131, 1);
        rig_ramp(rig, 3, 0, 1);
        rig_ramp(rig, 4, 100, 1);
        rig_run(rig,
                "image_store v4, v[0:3], s[0:7] dmask:1 unorm da; s_waitcnt vmcnt(0) expcnt(0);"
                "image_load v5, v[0:3], s[0:7] dmask:1 unorm glc da; v_mov_b32 v6, 0;"
                "image_get_resinfo v[8:11], v6, s[0:7] dmask:0xf da; s_waitcnt vmcnt(0)");
        for (uint32_t n = 0; n < 1U << samples_log2; n++) {
            CHECK_EQUAL(texels[surface_offset(&layout, 0, 277, 131, 1, n) / 4], 100 + n);
            CHECK_EQUAL(rig->vgpr[5][n], 100 + n);
        }
        CHECK_EQUAL(rig->vgpr[5][1 << samples_log2], 0);
        for (uint32_t c = 0; c < 4; c++)
            CHECK_EQUAL(rig->vgpr[8 + c][0], ((uint32_t[]){300, 200, 2, 1})[c]);
        rig_destroy(rig);
    }
}

/* The stored values are those with which Mesa gives each sample its own fragment, where it can. */
TEST(fmask_loads_with_four_bits_for_each_sample)
{
    static const struct {
        uint8_t index, plain;
        uint64_t stored, loaded;
    } cases[] = {
        {3, DFMT_8, 0x02, 0x10},
        {5, DFMT_8, 0xe4, 0x3210},
        {10, DFMT_32, 0x76543210, 0x76543210},
        {1, DFMT_8, 0x0e, 0x8880},
        {7, DFMT_16, 0xaaa4, 0x88888810},
        {11, DFMT_32_32, 0x4444444444443210, 0x8888888888883210},
    };

    for (uint32_t round = 0; round < 2 * COUNT_OF(cases); round++) {
        struct rig *rig = rig_create(round % 2 ? "vega10" : "tahiti", RIG_FAST);
        const uint8_t index = cases[round / 2].index;
        struct image_descriptor image = {
            .width = 1, .type = IMAGE_2D, .format = {cases[round / 2].plain, NFMT_UINT}};
        void *texel = bind_image(rig, &image);
        memcpy(texel, &cases[round / 2].stored, format_bytes(image.format));
        image.format = round % 2 ? (struct element_format){45, index}
                                 : (struct element_format){44 + index, NFMT_UINT};
        rebind_image(rig, &image);
        SET_INTEGERS(rig, 0, 0);
        rig_run(rig, "image_load v[4:5], v[0:3], s[0:7] dmask:3 unorm; s_waitcnt vmcnt(0)");
        CHECK_EQUAL(rig->vgpr[4][0] | (uint64_t)rig->vgpr[5][0] << 32, cases[round / 2].loaded);
        CHECK(!rig_try(rig, "image_store v4, v[0:3], s[0:7] dmask:1 unorm"), "a store ran");
        CHECK_CONTAINS(rig->error.message, "FMASK");
        rig_destroy(rig);
    }
}
