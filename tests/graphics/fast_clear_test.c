/* Metadata, set straight in memory. Its values are those that Mesa writes (si_clear.c). */
#include "tests/graphics/texture.h"

enum { KEY_BYTES = 1 << 16 };

static const struct canvas_vertex left_half[] = {
    {{-1, -1, 0.25f, 1}, {1}}, {{-1, 1, 0.25f, 1}, {1}}, {{0, -1, 0.25f, 1}, {1}}};

static uint32_t *new_keys(struct rig *rig, uint32_t key, uint64_t *address)
{
    uint32_t *keys = rig_memory(rig, KEY_BYTES, address);

    for (uint32_t n = 0; n < KEY_BYTES / sizeof *keys; n++)
        keys[n] = key;
    return keys;
}

static uint32_t color_info(uint32_t flags)
{
    return field_put(DFMT_32_32_32_32, CB_COLOR_INFO_FORMAT) |
           field_put(NFMT_FLOAT, CB_COLOR_INFO_NUMBER_TYPE) | flags;
}

static const char *draw_left_half(struct canvas *canvas, const struct register_value *values)
{
    canvas_draw_with(canvas, PRIMITIVE_RECTANGLE_LIST, left_half, 3, values);
    return canvas_picture(canvas);
}

#define DRAW(canvas, ...) draw_left_half(canvas, (struct register_value[]){__VA_ARGS__, {REG_NONE}})

TEST(cmask_clears_once_and_an_eliminate_pass_draws_nothing)
{
    for (uint32_t mode = CB_NORMAL; mode <= CB_ELIMINATE_FAST_CLEAR; mode++) {
        struct canvas *canvas = canvas_create(4, 1);
        uint64_t address;
        new_keys(canvas->rig, 0, &address);
        for (uint32_t red = 5; red <= 6; red++)
            CHECK_STRING(DRAW(canvas, {REG_CB_COLOR_INFO, color_info(CB_COLOR_INFO_FAST_CLEAR)},
                              {REG_CB_COLOR_CMASK, address >> 8},
                              {REG_CB_COLOR_CLEAR_WORD0, f32_bits((float)red)},
                              {REG_CB_COLOR_CONTROL, ROP3_COPY << 16 | mode << 4}),
                         mode == CB_NORMAL ? "1155 " : "5555 ");
        canvas_destroy(canvas);
    }
}

TEST(dcc_has_codes_for_zero_and_one)
{
    static const struct {
        uint32_t key;
        float color[4];
    } cases[] = {{0x00000000, {0, 0, 0, 0}}, {0x40404040, {0, 0, 0, 1}},
                 {0x80808080, {1, 1, 1, 0}}, {0xc0c0c0c0, {1, 1, 1, 1}},
                 {0x20202020, {2, 2, 2, 3}}, {0xffffffff, {9, 9, 9, 9}}};
    struct canvas *canvas = canvas_create(4, 1);

    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        uint64_t address;
        const uint32_t *keys = new_keys(canvas->rig, cases[n].key, &address);
        canvas_fill(canvas, 0, (float[]){9, 9, 9, 9});
        DRAW(canvas, {REG_CB_COLOR_INFO, color_info(CB_COLOR_INFO_DCC_ENABLE)},
             {REG_CB_COLOR_DCC_BASE, address >> 8}, {REG_CB_COLOR_CLEAR_WORD0, f32_bits(2)},
             {REG_CB_COLOR_CLEAR_WORD1, f32_bits(3)});
        for (uint32_t c = 0; c < 4; c++)
            CHECK_NEAR(canvas_pixel(canvas, 3, 0)[c], cases[n].color[c], 0);
        CHECK_EQUAL(keys[0], UINT32_MAX);
    }
    canvas_destroy(canvas);
}

static uint32_t depth_with_htile(void)
{
    return DEPTH_FLOAT32 | field_put(TILING_DEPTH_1D, DB_Z_INFO_TILE_MODE_INDEX) |
           DB_Z_INFO_TILE_SURFACE_ENABLE;
}

TEST(a_decompress_pass_expands_the_planes_that_it_names)
{
    struct canvas *canvas = canvas_create(4, 1);
    uint64_t address;

    new_keys(canvas->rig, 0xf0, &address);
    canvas->draw.depth.test = canvas->draw.stencil.test = true;
    for (uint32_t both = 0; both < 2; both++) {
        DRAW(canvas, {REG_DB_Z_INFO, depth_with_htile()}, {REG_DB_STENCIL_INFO, 1},
             {REG_DB_HTILE_DATA_BASE, address >> 8}, {REG_DB_DEPTH_CONTROL, 0},
             {REG_DB_DEPTH_CLEAR, f32_bits(0.5f)}, {REG_DB_STENCIL_CLEAR, 7},
             {REG_DB_RENDER_CONTROL, DB_RENDER_CONTROL_DEPTH_COMPRESS_DISABLE |
                                         both * DB_RENDER_CONTROL_STENCIL_COMPRESS_DISABLE});
        CHECK_NEAR(canvas->depths[3], 0.5, 0);
        CHECK_EQUAL(canvas->stencils[3], 7 * both);
    }
    canvas_destroy(canvas);
}

/* Mesa gives a small mip chain 256 bytes of HTILE for each pipe, of which fiji has 16. */
TEST(a_small_surface_uses_only_the_start_of_its_htile)
{
    enum { OWN_KEYS = 16 * 256 / 4, NEIGHBOUR = 0x12345671 };
    struct canvas *canvas = canvas_create(4, 1);
    uint64_t address;
    uint32_t *keys = new_keys(canvas->rig, NEIGHBOUR, &address);

    memset(keys, 0, OWN_KEYS * sizeof *keys);
    canvas->draw.depth.test = true;
    DRAW(canvas, {REG_DB_Z_INFO, depth_with_htile()}, {REG_DB_HTILE_DATA_BASE, address >> 8},
         {REG_DB_DEPTH_CLEAR, f32_bits(0.5f)});
    CHECK_NEAR(canvas->depths[3], 0.5, 0);
    CHECK_EQUAL(keys[OWN_KEYS], NEIGHBOUR);
    canvas_destroy(canvas);
}

TEST(a_clear_by_drawing_takes_the_registers_depth)
{
    struct canvas *canvas = canvas_create(4, 1);
    uint64_t address;

    new_keys(canvas->rig, 0xfffff30f, &address);
    canvas->draw.depth.test = canvas->draw.depth.write = true;
    canvas->draw.depth.compare = COMPARE_ALWAYS;
    DRAW(canvas, {REG_DB_Z_INFO, depth_with_htile()}, {REG_DB_HTILE_DATA_BASE, address >> 8},
         {REG_DB_DEPTH_CLEAR, f32_bits(0.5f)},
         {REG_DB_RENDER_CONTROL, DB_RENDER_CONTROL_DEPTH_CLEAR_ENABLE});
    CHECK_NEAR(canvas->depths[0], 0.5, 0);
    CHECK_NEAR(canvas->depths[3], 1, 0);
    canvas_destroy(canvas);
}

TEST(depth_and_stencil_are_copied_to_a_color_target)
{
    struct canvas *canvas = canvas_create(4, 1);
    struct color_target *target = canvas->draw.colors;
    const uint32_t *packed = canvas_surface(canvas, sizeof *packed, &target->surface);

    target->format = (struct element_format){DFMT_8_24, NFMT_UNORM};
    color_swap_select(DFMT_8_24, SWAP_STANDARD, target->select);
    canvas->draw.depth.test = canvas->draw.stencil.test = true;
    canvas->depths[1] = 0.25f;
    canvas->stencils[1] = 0x9a;
    DRAW(canvas, {REG_DB_DEPTH_CONTROL, 0},
         {REG_DB_RENDER_CONTROL, DB_RENDER_CONTROL_DEPTH_COPY | DB_RENDER_CONTROL_STENCIL_COPY});
    CHECK_EQUAL(packed[0], 0x00ffffff);
    CHECK_EQUAL(packed[1], 0x9a400000);
    CHECK_EQUAL(packed[2], 0);
    canvas_destroy(canvas);
}

/* Eight keys are of the first kind, and the rest of the second. */
static bool load_with_keys(struct rig *rig, uint8_t tiling, uint32_t first, uint32_t second)
{
    struct image_descriptor image = {
        .type = IMAGE_2D, .width = 64, .height = 64, .tiling = tiling, .is_compressed = true};
    uint32_t *keys = new_keys(rig, second, &image.meta_address);

    for (uint32_t n = 0; n < 8; n++)
        keys[n] = first;
    bind_numbered_image(rig, &image);
    SET_INTEGERS(rig, 3, 2);
    return rig_try(rig, "image_load v20, v[0:1], s[0:7] dmask:1; s_waitcnt vmcnt(0)");
}

TEST(the_texture_unit_reads_clears_and_refuses_what_it_cannot_know)
{
    enum { COLOR = SWIZZLE_64KB + SWIZZLE_S, DEPTH = SWIZZLE_64KB + SWIZZLE_Z };
    static const struct {
        uint8_t tiling;
        uint32_t first, second;
        float texel;
        const char *refusal;
    } cases[] = {
        {COLOR, 0xffffffff, 0xffffffff, 203},
        {COLOR, 0xc0c0c0c0, 0xc0c0c0c0, 1},
        {DEPTH, 0xfffffff0, 0xfffffff0, 1},
        {DEPTH, 0x000000f0, 0x000000f0, 0},
        {DEPTH, 0xfffc000f, 0x0000030f, 203},
        {COLOR, 0x20202020, 0x20202020, .refusal = "no eliminate pass"},
        {COLOR, 0x11111111, 0x11111111, .refusal = "DCC of 0x11111111 stands for compressed"},
        {DEPTH, 0xfffc000f, 0x00000000, .refusal = "HTILE that differs within a slice"},
    };

    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        struct rig *rig = rig_create("vega10", RIG_FAST);
        const bool loaded = load_with_keys(rig, cases[n].tiling, cases[n].first, cases[n].second);
        CHECK(loaded == !cases[n].refusal, "case %zu: %s", n, rig->error.message);
        if (cases[n].refusal)
            CHECK_CONTAINS(rig->error.message, cases[n].refusal);
        else
            CHECK_NEAR(lane_float(rig, 20, 0), cases[n].texel, 0);
        rig_destroy(rig);
    }
}
