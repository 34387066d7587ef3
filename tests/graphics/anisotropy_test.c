/* Values follow Vulkan's "Scale Factor Operation" and "Texel Anisotropic Filtering". */
#include "tests/graphics/texture.h"

enum { SIZE = 64 };

static void bind_anisotropy(struct rig *rig, uint8_t most_log2, enum reduction reduction)
{
    bind_sampler(rig, (struct sampler_descriptor){.mag_filter = FILTER_ANISO_POINT,
                                                  .min_filter = FILTER_ANISO_POINT,
                                                  .mip_filter = MIP_POINT,
                                                  .reduction = reduction,
                                                  .max_aniso_log2 = most_log2,
                                                  .aniso_needs_levels = true});
}

/* At texel (20.25, 40.25), where a pixel is so many texels across and down. */
static float sample_footprint(struct rig *rig, float across, float down)
{
    SET_FLOATS(rig, across / SIZE, 0, 0, down / SIZE, 20.25f / SIZE, 40.25f / SIZE);
    rig_run(rig, "image_sample_d v20, v[0:7], s[0:7], s[8:11] dmask:1; s_waitcnt vmcnt(0)");
    return lane_float(rig, 20, 0);
}

static struct rig *create(const char *chip, uint32_t last_level)
{
    struct rig *rig = rig_create(chip, RIG_FAST);

    bind_numbered_image(
        rig, &(struct image_descriptor){
                 .width = SIZE, .height = SIZE, .type = IMAGE_2D, .last_level = last_level});
    return rig;
}

TEST(the_level_follows_the_shorter_side_up_to_the_limit)
{
    struct rig *rig = create("fiji", 6);

    for (uint8_t most_log2 = 0; most_log2 <= 4; most_log2++) {
        bind_anisotropy(rig, most_log2, REDUCE_BLEND);
        CHECK_EQUAL((int)(sample_footprint(rig, 16, 2) / 1e6f), MAX(4 - most_log2, 1));
        CHECK_EQUAL((int)(sample_footprint(rig, 2, 16) / 1e6f), MAX(4 - most_log2, 1));
        CHECK_NEAR(sample_footprint(rig, 4, 4), texel_number(5, 10, 0, 2), 0);
        CHECK_NEAR(sample_footprint(rig, 1, 0.01f), texel_number(20, 40, 0, 0), 0);
    }
    rig_destroy(rig);
}

/* Four taps lie 0.4 and 1.2 texels to each side. */
TEST(taps_lie_along_the_longer_side)
{
    struct rig *rig = create("fiji", 6);

    bind_anisotropy(rig, 4, REDUCE_BLEND);
    CHECK_NEAR(sample_footprint(rig, 4, 1), 4000 + (19 + 19 + 20 + 21) / 4.0, 0);
    CHECK_NEAR(sample_footprint(rig, 1, -4), 20 + 100 * (39 + 39 + 40 + 41) / 4.0, 0);
    bind_anisotropy(rig, 4, REDUCE_MAX);
    CHECK_NEAR(sample_footprint(rig, 4, 1), texel_number(21, 40, 0, 0), 0);
    rig_destroy(rig);
}

TEST(gfx8_can_leave_a_lone_level_isotropic)
{
    for (uint32_t n = 0; n < 2; n++) {
        struct rig *rig = create(n ? "fiji" : "hawaii", 0);
        bind_anisotropy(rig, 4, REDUCE_BLEND);
        CHECK_NEAR(sample_footprint(rig, 4, 1), n ? 4020 : 4019.75, 0);
        rig_destroy(rig);
    }
}
