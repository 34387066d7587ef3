/* Instructions with a sampler. Operands follow the Vega manual's section 8.4, and values Vulkan's
 * chapter "Image Operations". */
#include "isa/block.h"
#include "tests/graphics/texture.h"
#include "util/random.h"

#define SAMPLE "image_sample v20, v[0:3], s[0:7], s[8:11] dmask:1"
#define SAMPLE_L "image_sample_l v20, v[0:3], s[0:7], s[8:11] dmask:1"
#define SAMPLE_RGBA "image_sample v[20:23], v[0:3], s[0:7], s[8:11] dmask:0xf"
#define BILINEAR .mag_filter = FILTER_LINEAR, .min_filter = FILTER_LINEAR

static float result_of(struct rig *rig, const char *instruction)
{
    rig_run(rig, "%s; s_waitcnt vmcnt(0)", instruction);
    return lane_float(rig, 20, 0);
}

static bool has_suffix(const char *name, const char *suffix)
{
    return strstr(arena_printf(test_arena(), "%s_", name),
                  arena_printf(test_arena(), "_%s_", suffix));
}

/* Neighbours are 2 texels apart, gradients are 4, the bias is 1, the LOD 3 and the clamp 4. */
static int32_t wanted_level(const char *name)
{
    if (has_suffix(name, "cl"))
        return 4;
    if (has_suffix(name, "l") || has_suffix(name, "lz"))
        return has_suffix(name, "l") ? 3 : 0;
    return has_suffix(name, "d") || has_suffix(name, "cd") || has_suffix(name, "b") ? 2 : 1;
}

/* Sets one lane's address for an image 64 texels square. Gives the texels that it must find, and
 * returns the address's length. */
static uint32_t address_lane(struct rig *rig, const char *name, uint32_t lane, float texels[4])
{
    int32_t level = wanted_level(name), shift = has_suffix(name, "o");
    uint32_t column = lane / 4 + lane % 2 * 2, row = lane & 2, count = 0;
    float x = 20.25f + (float)column, y = 30.25f + (float)row, scale = 1.0f / (float)(1 << level);
    float half = strstr(name, "gather") ? 0.5f : 0, address[12];
    int32_t i = (int32_t)(x * scale - half) - shift, j = (int32_t)(y * scale - half) + shift;
    int32_t last = (64 >> level) - 1;

    for (int32_t n = 0; n < 4; n++)
        texels[n] =
            texel_number((i + (half && (n == 1 || n == 2))) & last, j + (half && n < 2), 0, level);
    if (shift)
        address[count++] = f32_from_bits(0x013f);
    if (has_suffix(name, "b"))
        address[count++] = 1;
    if (has_suffix(name, "c"))
        address[count++] = texels[lane % 4];
    for (uint32_t n = 0; n < 4 && (has_suffix(name, "d") || has_suffix(name, "cd")); n++)
        address[count++] = n == 3 ? -4 / 64.0f : 0;
    address[count++] = x / 64;
    address[count++] = y / 64;
    if (has_suffix(name, "l") || has_suffix(name, "cl"))
        address[count++] = (float)level;
    for (uint32_t n = 0; n < count; n++)
        rig->vgpr[n][lane] = f32_bits(address[n]);
    return count;
}

static void check_opcode(struct rig *rig, const char *name)
{
    uint32_t results = strstr(name, "gather") ? 4 : 1, length = 0, wrong = 0;
    float texels[WAVE_LANES][4];

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        length = address_lane(rig, name, lane, texels[lane]);
    rig_run(rig, "%s v[20:%u], v[0:%u], s[0:7], s[8:11] dmask:1; s_waitcnt vmcnt(0)", name,
            19 + results, length - 1);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        for (uint32_t n = 0; n < results; n++) {
            float texel = texels[lane][n], passed = texel == texels[lane][lane % 4] ? 1 : 0;
            wrong += lane_float(rig, 20 + n, lane) != (has_suffix(name, "c") ? passed : texel);
        }
    }
    CHECK(!wrong, "%s: %u wrong values", name, wrong);
}

TEST(every_sample_and_gather_opcode_finds_its_texels)
{
    static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10"};
    static const uint8_t tilings[] = {TILING_THIN_2D + 2, TILING_DISPLAY_1D, 0, SWIZZLE_4KB_X};

    for (uint32_t n = 0; n < COUNT_OF(chips); n++) {
        struct rig *rig = rig_create(chips[n], n % 2 ? RIG_ACCURATE : RIG_FAST);
        uint32_t checked = 0;
        bind_numbered_image(rig, &(struct image_descriptor){.type = IMAGE_2D,
                                                            .width = 64,
                                                            .height = 64,
                                                            .last_level = 6,
                                                            .tiling = tilings[n]});
        bind_sampler(
            rig, (struct sampler_descriptor){.mip_filter = MIP_POINT, .compare = COMPARE_EQUAL});
        for (enum opcode op = 0; op < OP_COUNT; op++) {
            const char *name = opcode_info(op)->name;
            if ((strstr(name, "image_sample") || strstr(name, "image_gather")) &&
                op != OP_image_gather4h) {
                check_opcode(rig, name);
                checked++;
            }
        }
        CHECK_EQUAL(checked, 40 + 24);
        rig_destroy(rig);
    }
}

TEST(wrap_modes_follow_their_equations)
{
    /* Texels -7 to 9 of a row of three; B is the border. */
    static const char *const wanted[] = {
        [WRAP_REPEAT] = "20120120120120120",
        [WRAP_MIRROR] = "00122100122100122",
        [WRAP_EDGE] = "00000000122222222",
        [WRAP_MIRROR_ONCE_EDGE] = "22222100122222222",
        [WRAP_HALF_BORDER] = "00000000122222222",
        [WRAP_MIRROR_ONCE_HALF_BORDER] = "22222100122222222",
        [WRAP_BORDER] = "BBBBBBB012BBBBBBB",
        [WRAP_MIRROR_ONCE_BORDER] = "BBBB210012BBBBBBB",
    };
    struct rig *rig = rig_create("fiji", RIG_FAST);
    float *texels = bind_image(
        rig, &(struct image_descriptor){.type = IMAGE_1D, .width = 3, .format = FLOAT_TEXELS});

    memcpy(texels, (float[]){2, 3, 4}, sizeof(float[3]));
    for (enum wrap_mode mode = 0; mode < COUNT_OF(wanted); mode++) {
        for (enum filter filter = FILTER_POINT; filter <= FILTER_LINEAR; filter++) {
            char found[18] = {0};
            if (filter == FILTER_LINEAR &&
                (mode == WRAP_HALF_BORDER || mode == WRAP_MIRROR_ONCE_HALF_BORDER))
                continue;
            bind_sampler(rig, (struct sampler_descriptor){
                                  {mode}, filter, filter, .border = BORDER_OPAQUE_WHITE});
            for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
                rig->vgpr[0][lane] = f32_bits(((float)lane - 6.5f) / 3);
            result_of(rig, SAMPLE);
            for (uint32_t lane = 0; lane < 17; lane++)
                found[lane] = "?B012"[(uint32_t)lane_float(rig, 20, lane) % 5];
            CHECK_STRING(found, wanted[mode]);
        }
    }
    bind_sampler(rig, (struct sampler_descriptor){{WRAP_HALF_BORDER}, BILINEAR});
    SET_FLOATS(rig, 7);
    CHECK_NEAR(result_of(rig, SAMPLE), (4 + 0) / 2., 0);
    rig_destroy(rig);
}

TEST(weights_have_eight_bits)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &(struct image_descriptor){.type = IMAGE_2D, .width = 4, .height = 4});
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR});
    SET_FLOATS(rig, (1.5f + 1 / 3.0f) / 4, 0.75f / 4);
    CHECK_NEAR(result_of(rig, SAMPLE), 1 + 85 / 256. + 25, 0);
    SET_FLOATS(rig, 0, 0.5f / 4);
    CHECK_NEAR(result_of(rig, SAMPLE), (3 + 0) / 2., 0);

    SET_FLOATS(rig, 1.999f, 0);
    bind_sampler(rig, (struct sampler_descriptor){.wrap = {WRAP_EDGE, WRAP_EDGE}});
    CHECK_NEAR(result_of(rig, SAMPLE " unorm"), 2, 0);
    bind_sampler(rig, (struct sampler_descriptor){.unnormalized = true, .truncate = true});
    CHECK_NEAR(result_of(rig, SAMPLE), 1, 0);
    rig_destroy(rig);
}

TEST(rgba8_is_filtered_with_one_rounding)
{
    struct image_descriptor image = {
        .type = IMAGE_2D, .width = 2, .height = 2, .format = {DFMT_8_8_8_8, NFMT_UNORM}};
    struct rig *rig = rig_create("fiji", RIG_FAST);
    uint8_t(*texels)[4] = bind_image(rig, &image);
    struct random random = {5};

    for (uint32_t n = 0; n < 16; n++)
        texels[n / 4][n % 4] = n % 4 ? random_next(&random) : UINT8_MAX;
    /* The last lane reaches the border only in the second mode, which takes the general path. */
    for (enum wrap_mode mode = WRAP_EDGE; mode <= WRAP_BORDER; mode += WRAP_BORDER - WRAP_EDGE) {
        bind_sampler(rig, (struct sampler_descriptor){{mode, mode}, BILINEAR});
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            rig->vgpr[0][lane] = f32_bits(lane < 63 ? 0.25f + (float)(lane * 4) / 512 : 9);
            rig->vgpr[1][lane] = f32_bits(0.25f + (float)(lane * 37 % 256) / 512);
        }
        result_of(rig, SAMPLE_RGBA);
        for (uint32_t n = 0; n < 63 * 4; n++) {
            uint32_t lane = n / 4, c = n % 4, a = lane * 4, b = lane * 37 % 256;
            uint32_t sum = (texels[0][c] * (256 - a) + texels[1][c] * a) * (256 - b) +
                           (texels[2][c] * (256 - a) + texels[3][c] * a) * b;
            CHECK_NEAR(lane_float(rig, 20 + c, lane), (float)(sum / (65536. * 255)), 0);
        }
    }
    rig_destroy(rig);
}

TEST(levels_are_chosen_clamped_and_blended)
{
    struct image_descriptor image = {.type = IMAGE_2D, .width = 16, .height = 16, .last_level = 4};
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &image);
    SET_FLOATS(rig, 0, 0, 1.25f);
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_LINEAR});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 1.25e6, 0);
    bind_sampler(rig,
                 (struct sampler_descriptor){.mip_filter = MIP_LINEAR, .lod_bias = -LOD_ONE / 2});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 0.75e6, 0);
    bind_sampler(rig,
                 (struct sampler_descriptor){.mip_filter = MIP_POINT, .lod_bias = LOD_ONE / 4});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 1e6, 0); /* a tie goes down */
    bind_sampler(rig,
                 (struct sampler_descriptor){.mip_filter = MIP_LINEAR, .max_lod = LOD_ONE / 2});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 0.5e6, 0);
    bind_sampler(rig,
                 (struct sampler_descriptor){.mip_filter = MIP_LINEAR, .min_lod = 9 * LOD_ONE});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 4e6, 0);

    /* Without mipmaps the LOD still chooses the filter. */
    bind_sampler(rig, (struct sampler_descriptor){.min_filter = FILTER_LINEAR});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 7.5 + 750, 0);
    CHECK_NEAR(result_of(rig, SAMPLE), 0, 0);

    image.base_level = 2;
    rebind_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_LINEAR});
    CHECK_NEAR(result_of(rig, SAMPLE_L), 3.25e6, 0);
    image.min_lod = 7 * LOD_ONE / 2;
    rebind_image(rig, &image);
    CHECK_NEAR(result_of(rig, SAMPLE_L), 3.5e6, 0);
    rig_destroy(rig);
}

TEST(get_lod_gives_the_logarithm_of_the_longer_gradient)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &(struct image_descriptor){
                                 .type = IMAGE_2D, .width = 64, .height = 32, .last_level = 3});
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_LINEAR});
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        float step = powf(1.41f, (float)(lane >> 2) - 4), right = (float)(lane & 1),
              down = lane & 2 ? 1 : 0;
        rig->vgpr[0][lane] = f32_bits((0.6f * right + 0.1f * down) * step / 64);
        rig->vgpr[1][lane] = f32_bits((0.8f * right - 0.5f * down) * step / 32);
    }
    result_of(rig, "image_get_lod v[20:21], v[0:1], s[0:7], s[8:11] dmask:3");
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        double lod = log2(1.41) * ((double)(lane >> 2) - 4);
        CHECK_NEAR(lane_float(rig, 20, lane), CLAMP(lod, 0, 3), 1 / 256.);
        CHECK_NEAR(lane_float(rig, 21, lane), lod, 1 / 256.);
    }
    rig_destroy(rig);
}

TEST(volumes_filter_in_depth_and_arrays_round_their_layer)
{
    struct image_descriptor image = {
        .type = IMAGE_3D, .width = 4, .height = 4, .depth = 4, .last_level = 1};
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .mip_filter = MIP_POINT});
    SET_FLOATS(rig, 0.25f, 0.5f, 0.75f, 1);
    CHECK_NEAR(result_of(rig, SAMPLE), 0.5 + 150 + 25000, 0);
    CHECK_NEAR(result_of(rig, SAMPLE_L), 0 + 50 + 10000 + 1e6, 0);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .z_filter = MIP_POINT});
    CHECK_NEAR(result_of(rig, SAMPLE), 0.5 + 150 + 30000, 0);

    image.type = IMAGE_2D_ARRAY;
    image.base_layer = 1;
    bind_numbered_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_POINT});
    static const float layers[][2] = {{-3, 1}, {0.5f, 1}, {0.6f, 2}, {1.5f, 3}, {99, 3}};
    for (uint32_t n = 0; n < COUNT_OF(layers); n++) {
        SET_FLOATS(rig, 0.5f, 0, layers[n][0], 1);
        CHECK_NEAR(result_of(rig, SAMPLE_L " da"), texel_number(1, 0, (int32_t)layers[n][1], 1), 0);
    }
    CHECK_NEAR(result_of(rig, SAMPLE), texel_number(2, 0, 1, 0), 0); /* no layer without DA */

    bind_numbered_image(rig,
                        &(struct image_descriptor){.type = IMAGE_1D_ARRAY, .width = 4, .depth = 3});
    SET_FLOATS(rig, 0.8f, 2);
    CHECK_NEAR(result_of(rig, SAMPLE " da"), texel_number(3, 0, 2, 0), 0);
    rig_destroy(rig);
}

/* Vulkan's table of cube map face selection, turned round: the point at (s, t), each from -1 to 1.
 */
static void cube_point(uint32_t face, float s, float t, float point[3])
{
    const float points[CUBE_FACES][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                         {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(point, points[face], sizeof points[face]);
}

/* Each texel holds its own place in space, so a sample on an edge must be near that edge. */
TEST(cubes_filter_across_all_their_edges)
{
    enum { SIZE = 8 };
    struct image_descriptor image = {.type = IMAGE_CUBE,
                                     .width = SIZE,
                                     .height = SIZE,
                                     .depth = 12,
                                     .format = {DFMT_32_32_32, NFMT_FLOAT}};
    struct rig *rig = rig_create("fiji", RIG_FAST);
    float(*texels)[SIZE][SIZE][3] = bind_image(rig, &image);

    for (uint32_t n = 0; n < CUBE_FACES * SIZE * SIZE; n++) {
        uint32_t face = n / (SIZE * SIZE), y = n / SIZE % SIZE, x = n % SIZE;
        cube_point(face, (float)(2 * x + 1) / SIZE - 1, (float)(2 * y + 1) / SIZE - 1,
                   texels[CUBE_FACES + face][y][x]);
    }
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR});
    for (uint32_t n = 0; n < 4 * CUBE_FACES; n++) {
        float edge = n & 1 ? 1 : -1, s = n & 2 ? edge : 0.25f, t = n & 2 ? 0.25f : edge, point[3];
        SET_FLOATS(rig, s / 2 + 1.5f, t / 2 + 1.5f, (float)(8 + (n >> 2)));
        result_of(rig, SAMPLE_RGBA " da");
        cube_point(n / 4, s, t, point);
        for (uint32_t c = 0; c < 3; c++)
            CHECK_NEAR(lane_float(rig, 20 + c, 0),
                       fabsf(point[c]) == 1 ? point[c] * (1 - 0.5 / SIZE) : point[c], 0);
    }
    rig_destroy(rig);
}

TEST(a_quad_on_two_faces_keeps_a_small_lod)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(
        rig, &(struct image_descriptor){
                 .type = IMAGE_CUBE, .width = 64, .height = 64, .depth = 6, .last_level = 6});
    SET_FLOATS(rig, 2 - 1 / 64.0f, 1.5f, 4);
    rig->vgpr[0][1] = f32_bits(1 + 1 / 64.0f); /* right of +Z lies +X */
    rig->vgpr[2][1] = f32_bits(0);
    CHECK_NEAR(result_of(rig, "image_get_lod v20, v[0:2], s[0:7], s[8:11] dmask:2 da"), 1, 0.05);
    rig_destroy(rig);
}

TEST(comparisons_come_before_the_filter)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    uint16_t *depths = bind_image(
        rig, &(struct image_descriptor){
                 .type = IMAGE_2D, .width = 2, .height = 2, .format = {DFMT_16, NFMT_UNORM}});
    /* The weights are 3/16, 1/16, 9/16 and 3/16, and a reference of 2 is clamped to 1. */
    static const float sixteenths[] = {0, 0, 1, 1, 15, 15, 16, 16},
                       halfway[] = {0, 10, 0, 10, 6, 16, 6, 16};

    memcpy(depths, (uint16_t[]){0, 0xffff, 0x8000, 0x7fff}, sizeof(uint16_t[4]));
    for (enum compare_op op = COMPARE_NEVER; op <= COMPARE_ALWAYS; op++) {
        bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .compare = op});
        SET_FLOATS(rig, 2, 0.375f, 0.625f);
        rig->vgpr[0][1] = f32_bits(0.5f);
        CHECK_NEAR(result_of(rig, "image_sample_c_lz v20, v[0:2], s[0:7], s[8:11] dmask:1"),
                   sixteenths[op] / 16, 0);
        CHECK_NEAR(lane_float(rig, 20, 1), halfway[op] / 16, 0);
    }
    rig_destroy(rig);
}

TEST(srgb_is_decoded_before_the_filter_and_dst_sel_applied_after)
{
    struct image_descriptor image = {.type = IMAGE_1D,
                                     .width = 2,
                                     .format = {DFMT_8_8_8_8, NFMT_SRGB},
                                     .select = {SELECT_W, SELECT_X, SELECT_ONE, SELECT_Z}};
    struct rig *rig = rig_create("vega10", RIG_FAST);

    memcpy(bind_image(rig, &image), (uint32_t[]){0x000000ff, 0x66000000}, 8);
    bind_sampler(
        rig, (struct sampler_descriptor){{WRAP_BORDER}, BILINEAR, .border = BORDER_OPAQUE_BLACK});
    SET_FLOATS(rig, 0.5f);
    CHECK_NEAR(result_of(rig, SAMPLE_RGBA), 0.2f, 0);
    CHECK_NEAR(lane_float(rig, 21, 0), 0.5, 0);
    CHECK_NEAR(lane_float(rig, 22, 0), 1, 0);
    SET_FLOATS(rig, 1);
    CHECK_NEAR(result_of(rig, SAMPLE), 0.7f, 0);

    SET_FLOATS(rig, 0.5f);
    result_of(rig, "image_gather4 v[20:23], v[0:1], s[0:7], s[8:11] dmask:2");
    CHECK(lane_float(rig, 22, 0) == 0 && lane_float(rig, 23, 0) == 1, "green comes from X");
    rig_destroy(rig);
}

TEST(blocks_are_filtered_texel_by_texel)
{
    struct image_descriptor image = {
        .type = IMAGE_2D, .width = 6, .height = 4, .format = {DFMT_BC4, NFMT_UNORM}};
    struct rig *rig = rig_create("tahiti", RIG_FAST);

    /* Texel (3, 1) has its block's second value, 255, and (4, 2) has 51. */
    memcpy(bind_image(rig, &image),
           (uint64_t[]){0xff00 | UINT64_C(1) << 37, 0x3300 | UINT64_C(1) << 40}, 16);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .unnormalized = true});
    SET_FLOATS(rig, 3.75f, 2);
    CHECK_NEAR(result_of(rig, SAMPLE_RGBA), 0.375 * 1 + 0.125 * 0.2, 1e-7);
    CHECK_NEAR(lane_float(rig, 23, 0), 1, 0);
    SET_INTEGERS(rig, 4, 2);
    CHECK_NEAR(result_of(rig, "image_load v20, v[0:1], s[0:7] dmask:1"), 0.2f, 0);
    CHECK(!rig_try(rig, "image_store v0, v[0:1], s[0:7] dmask:1 unorm"), "a block was written");
    rig_destroy(rig);
}

/* radeonsi's LAST_ARRAY, which on gfx9 is the depth field. */
/* A face of 3x3 texels drawn on 3x3 pixels. The quad at its corner has three helpers beyond it. */
TEST(a_lane_has_the_lod_of_its_own_face)
{
    static const float lanes[4][3] = {
        {1.875f, 1, 1}, {1.25f, 1.875f, 2}, {1.875f, 1.25f, 1}, {7 / 6.0f, 7 / 6.0f, 4}};
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(
        rig, &(struct image_descriptor){
                 .type = IMAGE_CUBE, .width = 3, .height = 3, .depth = 6, .last_level = 1});
    for (uint32_t n = 0; n < 12; n++)
        rig->vgpr[n % 3][n / 3] = f32_bits(lanes[n / 3][n % 3]);
    result_of(rig, "image_get_lod v20, v[0:2], s[0:7], s[8:11] dmask:2 da");
    CHECK_NEAR(lane_float(rig, 20, 3), 0, 0.01);
    rig_destroy(rig);
}

/* As radeonsi views layers 2 to 13 of an array: the depth field counts two cubes. */
TEST(a_cube_array_may_start_at_any_layer)
{
    struct image_descriptor image = {.type = IMAGE_2D_ARRAY, .width = 1, .height = 1, .depth = 16};
    struct rig *rig = rig_create("tonga", RIG_FAST);

    bind_numbered_image(rig, &image);
    image.type = IMAGE_CUBE;
    image.base_layer = 2;
    image.last_layer = 13;
    rebind_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){0});
    SET_FLOATS(rig, 1.5f, 1.5f, 8 + 5, 0);
    CHECK_NEAR(result_of(rig, SAMPLE_L " da"), texel_number(0, 0, 13, 0), 0);
    rig_destroy(rig);
}

/* Face 3 of cube -1. Mesa clamps the cube itself before gfx9, because the chip loses the face. */
TEST(a_negative_cube_keeps_its_face_only_on_gfx9)
{
    for (uint32_t is_gfx9 = 0; is_gfx9 < 2; is_gfx9++) {
        struct rig *rig = rig_create(is_gfx9 ? "vega10" : "tonga", RIG_FAST);
        bind_numbered_image(
            rig, &(struct image_descriptor){
                     .type = IMAGE_CUBE, .width = 1, .height = 1, .depth = 12, .last_layer = 11});
        bind_sampler(rig, (struct sampler_descriptor){0});
        SET_FLOATS(rig, 1.5f, 1.5f, -8 + 3, 0);
        CHECK_NEAR(result_of(rig, SAMPLE_L " da"), texel_number(0, 0, is_gfx9 ? 3 : 0, 0), 0);
        rig_destroy(rig);
    }
}

TEST(a_cube_has_six_faces_where_its_view_ends_at_the_first)
{
    for (uint32_t n = 0; n < 2; n++) {
        struct image_descriptor image = {.type = IMAGE_CUBE,
                                         .width = 4,
                                         .height = 4,
                                         .depth = 6,
                                         .last_level = 2,
                                         .pow2_pad = true,
                                         .tiling = n ? SWIZZLE_4KB_X + SWIZZLE_D : TILING_THIN_1D};
        struct rig *rig = rig_create(n ? "vega10" : "tonga", RIG_FAST);
        bind_numbered_image(rig, &image);
        image.last_layer = 0;
        image.depth = n ? 1 : 6;
        image.max_mip = 2;
        image.last_level = 1;
        rebind_image(rig, &image);
        bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_POINT});
        SET_FLOATS(rig, 1.75f, 1.25f, 5, 2);
        CHECK_NEAR(result_of(rig, SAMPLE_L " da"), texel_number(1, 0, 5, 1), 0);
        rig_destroy(rig);
    }
}

/* Mesa, ac_gpu_info.h. */
TEST(trunc_coord_cuts_layers_and_linear_positions)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig,
                        &(struct image_descriptor){.type = IMAGE_1D_ARRAY, .width = 4, .depth = 2});
    SET_FLOATS(rig, 1.5f + 0.75f / 256, 0.75f);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .unnormalized = true});
    CHECK_NEAR(result_of(rig, SAMPLE " da"), 10001 + 1 / 256., 0);
    bind_sampler(rig,
                 (struct sampler_descriptor){BILINEAR, .unnormalized = true, .truncate = true});
    CHECK_NEAR(result_of(rig, SAMPLE " da"), 1, 0);
    rig_destroy(rig);
}

/* Mesa takes half a texel off the coordinates, before gfx9 only. */
TEST(integer_gathers_are_half_a_texel_off_before_gfx9)
{
    for (uint32_t is_gfx9 = 0; is_gfx9 < 2; is_gfx9++) {
        struct image_descriptor image = {.type = IMAGE_2D, .width = 4, .height = 4};
        struct rig *rig = rig_create(is_gfx9 ? "vega10" : "fiji", RIG_FAST);
        bind_numbered_image(rig, &image);
        image.format.number = NFMT_UINT;
        rebind_image(rig, &image);
        SET_FLOATS(rig, 2.25f / 4, 1.75f / 4);
        result_of(rig, "image_gather4_lz v[20:23], v[0:1], s[0:7], s[8:11] dmask:1");
        CHECK_NEAR(lane_float(rig, 23, 0), texel_number(is_gfx9 ? 1 : 2, 1, 0, 0), 0);
        rig_destroy(rig);
    }
}

/* BGRA, as Mesa describes it, and then through a view that trades red and green. */
TEST(a_border_from_the_table_follows_the_view_only_on_gfx9)
{
    for (uint32_t is_gfx9 = 0; is_gfx9 < 2; is_gfx9++) {
        struct image_descriptor image = {.type = IMAGE_1D,
                                         .width = 1,
                                         .format = {DFMT_8_8_8_8, NFMT_UNORM},
                                         .select = {SELECT_Z, SELECT_Y, SELECT_X, SELECT_W},
                                         .border_swizzle = BORDER_ZYXW};
        struct rig *rig = rig_create(is_gfx9 ? "vega10" : "fiji", RIG_FAST);
        float *table = rig_memory(rig, sizeof(float[3][4]), &rig->shader.border_colors);
        memcpy(&table[8], (float[]){0.25f, 0.5f, -3, 7}, sizeof(float[4]));
        bind_image(rig, &image);
        bind_sampler(rig, (struct sampler_descriptor){
                              {WRAP_BORDER}, .border = BORDER_TABLE, .border_index = 2});
        SET_FLOATS(rig, 2);
        CHECK_NEAR(result_of(rig, SAMPLE_RGBA), 0.25, 0);
        CHECK(lane_float(rig, 22, 0) == 0 && lane_float(rig, 23, 0) == 1, "it is not clamped");
        memcpy(image.select, (uint8_t[]){SELECT_Y, SELECT_Z}, 2);
        rebind_image(rig, &image);
        CHECK_NEAR(result_of(rig, SAMPLE), is_gfx9 ? 0.5 : 0.25, 0);
        rig_destroy(rig);
    }
}

/* radeonsi keeps 24-bit depth as floats, marks the S#, and has the shader clamp the reference. */
TEST(upgraded_depth_is_only_a_mark_for_the_shader)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    float *depth = bind_image(
        rig, &(struct image_descriptor){.type = IMAGE_1D, .width = 1, .format = FLOAT_TEXELS});

    *depth = 1;
    bind_sampler(rig, (struct sampler_descriptor){.compare = COMPARE_GREATER});
    rig->sgpr[11] |= 1 << 29;
    SET_FLOATS(rig, 2, 0.5f);
    CHECK_NEAR(result_of(rig, "image_sample_c_lz v20, v[0:1], s[0:7], s[8:11] dmask:1"), 1, 0);
    rig_destroy(rig);
}

TEST(reductions_take_the_least_or_greatest_texel_with_weight)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &(struct image_descriptor){.type = IMAGE_2D, .width = 4, .height = 4});
    SET_FLOATS(rig, 0.5f, 0.375f);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .reduction = REDUCE_MIN});
    CHECK_NEAR(result_of(rig, SAMPLE), 101, 0);
    bind_sampler(rig, (struct sampler_descriptor){BILINEAR, .reduction = REDUCE_MAX});
    CHECK_NEAR(result_of(rig, SAMPLE), 102, 0);
    rig_destroy(rig);
}

TEST(gfx9_takes_addresses_and_gives_data_in_halves)
{
    struct rig *rig = rig_create("vega10", RIG_FAST);

    bind_numbered_image(rig, &(struct image_descriptor){
                                 .type = IMAGE_2D, .width = 16, .height = 16, .last_level = 4});
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_POINT});
    SET_INTEGERS(rig, 0x38003400, 0x4000); /* 0.25 and 0.5, then a LOD of 2 */
    CHECK_NEAR(result_of(rig, "image_sample_l v20, v[0:1], s[0:7], s[8:11] dmask:1 a16"),
               texel_number(1, 2, 0, 2), 0);
    SET_INTEGERS(rig, 0x3000, 0, 0x38003400); /* a gradient of 0.125 */
    CHECK_NEAR(result_of(rig, "image_sample_d v20, v[0:2], s[0:7], s[8:11] dmask:1 a16"),
               texel_number(2, 4, 0, 1), 0);
    SET_FLOATS(rig, 0.25f, 0);
    result_of(rig, "image_sample v20, v[0:1], s[0:7], s[8:11] dmask:9 d16");
    CHECK_EQUAL(rig->vgpr[20][0], 0x3c004400);
    rig_destroy(rig);
}

/* Any descriptors, at wild coordinates, on an image whose allocation is no larger than it. */
static void randomize_address(struct rig *rig, struct random *random)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 1e30f, -3e9f, 0};

    for (uint32_t n = 0; n < 6 * WAVE_LANES; n++) {
        float tame = (float)random_below(random, 4000) / 1000 - 1;
        rig->vgpr[n / WAVE_LANES][n % WAVE_LANES] =
            f32_bits(random_below(random, 16) ? tame : wild[random_below(random, COUNT_OF(wild))]);
    }
}

static void sample_at_random(struct rig *rig, struct random *random)
{
    struct image_descriptor image = {.type = IMAGE_1D + random_below(random, 6),
                                     .width = 1 + random_below(random, 9),
                                     .height = 1 + random_below(random, 9),
                                     .depth = 6 + 6 * random_below(random, 2),
                                     .last_level = random_below(random, 5),
                                     .base_level = random_below(random, 2)};

    image.last_level += image.base_level;
    do
        image.format = (struct element_format){random_below(random, 42), random_below(random, 10)};
    while (format_is_etc(image.format) ||
           (!format_is_supported(image.format) && !block_is_supported(image.format)));
    if (is_power_of_two(format_bytes(image.format)))
        image.tiling = random_below(random, 2) * TILING_THIN_1D;
    uint8_t *bytes = bind_image(rig, &image);
    for (uint64_t n = 0, size = image_layout(rig, &image).size; n < size; n++)
        bytes[n] = random_next(random);
    for (uint32_t n = 8; n < 12; n++)
        rig->sgpr[n] = random_next(random) & (n == 11 ? INT32_MAX : n == 9 ? 0xfff000 : UINT32_MAX);
    randomize_address(rig, random);
    uint64_t half_of_lanes = random_next(random);
    rig_set_sgpr64(rig, SGPR_EXEC, half_of_lanes | random_next(random));
    result_of(rig, "image_sample_b_o v[20:23], v[0:5], s[0:7], s[8:11] dmask:0xf da;"
                   "image_gather4_c_l v[24:27], v[0:5], s[0:7], s[8:11] dmask:1 da");
}

static void check_same_results(const struct rig *one, const struct rig *other, uint32_t seed)
{
    for (uint32_t n = 20 * WAVE_LANES; n < 28 * WAVE_LANES; n++) {
        uint32_t vgpr = n / WAVE_LANES, lane = n % WAVE_LANES;
        if (one->vgpr[vgpr][lane] == other->vgpr[vgpr][lane])
            continue;
        CHECK(false, "%s, seed %u, v%u, lane %u: 0x%x, not 0x%x",
              host_path_name(one->gpu->options.host_path), seed, vgpr, lane, one->vgpr[vgpr][lane],
              other->vgpr[vgpr][lane]);
        return;
    }
}

/* TFE makes a sample take the general way. */
TEST(plain_samples_agree_with_general_ones)
{
    static const struct element_format formats[] = {
        {DFMT_8_8_8_8, NFMT_UNORM}, {DFMT_8_8_8_8, NFMT_SRGB},      {DFMT_8, NFMT_SNORM},
        {DFMT_5_6_5, NFMT_UNORM},   {DFMT_16_16_16_16, NFMT_FLOAT}, {DFMT_32_32_32_32, NFMT_FLOAT}};
    struct rig *rig = rig_create("fiji", RIG_FAST);

    for (uint64_t seed = 0; seed < 300; seed++) {
        struct random *random = &(struct random){seed};
        struct image_descriptor image = {.type = IMAGE_2D,
                                         .width = 1 + random_below(random, 40),
                                         .height = 1 << random_below(random, 6),
                                         .last_level = random_below(random, 4),
                                         .format = formats[seed % COUNT_OF(formats)],
                                         .tiling = random_below(random, 2) * TILING_THIN_1D};
        uint8_t *bytes = bind_image(rig, &image);
        for (uint64_t n = 0, size = image_layout(rig, &image).size; n < size; n++)
            bytes[n] = random_next(random);
        bind_sampler(rig, (struct sampler_descriptor){.wrap = {random_below(random, 2) * WRAP_EDGE,
                                                               random_below(random, 2) * WRAP_EDGE},
                                                      .mag_filter = random_below(random, 2),
                                                      .min_filter = random_below(random, 2),
                                                      .mip_filter = random_below(random, 3),
                                                      .max_lod = 4 * LOD_ONE,
                                                      .truncate = random_below(random, 2)});
        randomize_address(rig, random);
        for (uint32_t lane = 0; seed % 4 == 0 && lane < WAVE_LANES; lane++)
            rig->vgpr[2][lane] = f32_bits(((float)lane + 0.5f) / (float)image.height);
        rig_set_sgpr64(rig, SGPR_EXEC, random_next(random) | 1);
        result_of(rig, "image_sample_l_o v[20:23], v[0:3], s[0:7], s[8:11] dmask:0xf;"
                       "image_sample_l_o v[24:28], v[0:3], s[0:7], s[8:11] dmask:0xf tfe");
        for (uint32_t n = 0; n < 4; n++)
            CHECK(memcmp(rig->vgpr[20 + n], rig->vgpr[24 + n], sizeof *rig->vgpr) == 0,
                  "seed %u differs in channel %u", (uint32_t)seed, n);
    }
    rig_destroy(rig);
}

TEST(idle_lanes_stay_in_the_image_whatever_their_level)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    struct image_descriptor image = {.type = IMAGE_2D,
                                     .width = 4096,
                                     .height = 4096,
                                     .last_level = 12,
                                     .format = {DFMT_8_8_8_8, NFMT_UNORM}};

    bind_image(rig, &image);
    bind_sampler(rig,
                 (struct sampler_descriptor){.mip_filter = MIP_LINEAR, .max_lod = 12 * LOD_ONE});
    SET_FLOATS(rig, 0.996f, 0.996f, 0);
    rig->vgpr[2][0] = f32_bits(1.5f);
    rig->vgpr[20][0] = 77;
    rig_set_sgpr64(rig, SGPR_EXEC, 1);
    rig_run(rig, "image_sample_l v20, v[0:2], s[0:7], s[8:11] dmask:1; s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[20][0], 0);
    rig_destroy(rig);
}

TEST(one_instruction_follows_its_descriptors_as_they_change)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    struct image_descriptor image = {.type = IMAGE_2D, .width = 4, .height = 4, .last_level = 1};

    bind_numbered_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){.wrap = {WRAP_EDGE, WRAP_EDGE}});
    SET_FLOATS(rig, 1.3f, 0.1f);
    /* The second turn repeats, and the third starts at level 1. */
    rig_run(rig, "s_mov_b32 s20, 2; again: v_mov_b32 v22, v21; v_mov_b32 v21, v20\n"
                 "image_sample_lz v20, v[0:1], s[0:7], s[8:11] dmask:1; s_waitcnt 0\n"
                 "s_and_b32 s8, s8, -8; s_cmp_eq_u32 s20, 1; s_cselect_b32 s21, 0x1000, 0\n"
                 "s_or_b32 s3, s3, s21; s_sub_u32 s20, s20, 1; s_cbranch_scc0 again");
    CHECK_EQUAL(rig->vgpr[22][0], f32_bits(texel_number(3, 0, 0, 0)));
    CHECK_EQUAL(rig->vgpr[21][0], f32_bits(texel_number(1, 0, 0, 0)));
    CHECK_EQUAL(rig->vgpr[20][0], f32_bits(texel_number(0, 0, 0, 1)));
    rig_destroy(rig);
}

TEST(engines_and_host_paths_agree_on_random_descriptors)
{
    for (enum host_path path = HOST_PORTABLE; path < HOST_PATH_COUNT; path++) {
        if (!host_path_usable(path))
            continue;
        struct rig *fast =
            rig_create_with("fiji", (struct gpu_options){.fast = true, .host_path = path});
        struct rig *accurate = rig_create("fiji", RIG_ACCURATE);
        for (uint64_t seed = 0; seed < 300; seed++) {
            sample_at_random(fast, &(struct random){seed});
            sample_at_random(accurate, &(struct random){seed});
            check_same_results(fast, accurate, seed);
        }
        rig_destroy(fast);
        rig_destroy(accurate);
    }
}
