/* An image read of what a card would hold compressed or fast cleared. The passes that each case
 * needs are those of Mesa's si_blit.c. */
#include "driver/submit.h"
#include "sim/core/stage_registers.h"
#include "tests/cp/stream.h"

enum { SIDE = 8, SURFACE_BYTES = SIDE * SIDE * 4, KEY_BYTES = 1 << 16 };
enum { DRAWN = 0, UNTOUCHED = SIDE - 1 }; /* columns */
enum { DCC = CB_COLOR_INFO_DCC_ENABLE, CMASK = CB_COLOR_INFO_FAST_CLEAR };

struct scene {
    struct bench bench;
    struct pm4_stream stream;
    struct draw_call draw;
    struct surface surface;
    uint64_t keys;
};

static void set_shader(struct scene *scene, enum hardware_stage stage, const char *source)
{
    const struct stage_registers *ids =
        stage_registers(&scene->bench.rig->gpu->options.target, stage);

    pm4_set_base(&scene->stream, ids->program, ids->program_high,
                 rig_load(scene->bench.rig, source));
    pm4_set(&scene->stream, ids->rsrc1, rsrc1_pack(8, 16, MODE_GRAPHICS_DEFAULT));
}

static struct scene scene_create(uint32_t key)
{
    struct scene scene = {bench_create("fiji", RIG_ACCURATE), {test_arena(), GFX8}};
    uint32_t *keys = rig_memory(scene.bench.rig, KEY_BYTES, &scene.keys);

    for (uint32_t n = 0; n < KEY_BYTES / sizeof *keys; n++)
        keys[n] = key;
    scene.surface = (struct surface){
        0, SIDE, SIDE, 1, .pitch = SIDE, .element_bytes = 4, .tiling = TILING_DEPTH_1D};
    rig_memory(scene.bench.rig, SURFACE_BYTES, &scene.surface.address);
    scene.draw.raster =
        (struct raster_state){{0, 0, SIDE, SIDE, 0, 1}, .polygon_mode = POLYGON_FILL};
    scene.draw.pixel.input_enable = scene.draw.pixel.input_address = 1 << PIXEL_PERSP_CENTER;
    return scene;
}

/* The registers of a draw that covers the columns before `right`. */
static void begin_draw(struct scene *scene, int32_t right)
{
    struct rig *rig = scene->bench.rig;

    scene->draw.raster.scissor = (struct rectangle){0, 0, right, SIDE};
    PM4_EMIT(&scene->stream, CLEAR_STATE, 0);
    REQUIRE(draw_emit_state(&scene->stream, &rig->gpu->options.target, &scene->draw, &rig->error),
            "%s", rig->error.message);
    set_shader(scene, HW_VS,
               "v_cmp_eq_u32 vcc, 1, v0; v_cndmask_b32 v1, -1.0, 1.0, vcc;"
               "v_cmp_eq_u32 vcc, 2, v0; v_cndmask_b32 v2, -1.0, 1.0, vcc;"
               "v_mov_b32 v3, 1.0; exp pos0 v1, v2, v3, v3 done; s_endpgm");
    set_shader(scene, HW_PS, "exp mrt0 v0, v0, v0, v0 done vm; s_endpgm");
    pm4_set(&scene->stream, REG_VGT_PRIMITIVE_TYPE, PRIMITIVE_RECTANGLE_LIST);
}

static void end_draw(struct scene *scene)
{
    PM4_EMIT(&scene->stream, NUM_INSTANCES, 1);
    PM4_EMIT(&scene->stream, DRAW_INDEX_AUTO, 3, INDICES_AUTOMATIC);
    emit_barrier(&scene->stream, EVENT_PS_PARTIAL_FLUSH);
}

/* Runs the draws, loads a pixel, and ends the scene. `clue` is NULL if there must be no finding. */
static void expect_load(struct scene *scene, uint32_t column, bool reads_keys, const char *clue)
{
    struct rig *rig = scene->bench.rig;
    const struct image_descriptor image = {.address = scene->surface.address,
                                           .type = IMAGE_2D,
                                           .width = SIDE,
                                           .height = SIDE,
                                           .depth = 1,
                                           .pitch = SIDE,
                                           .tiling = TILING_DEPTH_1D,
                                           .select = SELECT_XYZW,
                                           .format = {DFMT_32, NFMT_FLOAT},
                                           .is_compressed = reads_keys,
                                           .meta_address = scene->keys};
    struct dispatch_call load = {.grid = {1, 1, 1}, .group = {1, 1, 1}};

    load.shader = (struct shader_state){
        .stage = HW_CS,
        .entry = rig_load(rig, arena_printf(test_arena(),
                                            "v_mov_b32 v0, %u; v_mov_b32 v1, 0;"
                                            "image_load v2, v[0:1], s[0:7] dmask:1; s_endpgm",
                                            column)),
        .rsrc1 = rsrc1_pack(8, 16, MODE_GRAPHICS_DEFAULT),
        .rsrc2 = field_put(IMAGE_DESCRIPTOR_DWORDS, RSRC2_USER_SGPRS)};
    image_descriptor_pack(GFX8, &image, load.shader.user_sgprs);
    emit_dispatch(&scene->stream, &rig->gpu->options.target, &load);
    CHECK(bench_run(&scene->bench, scene->stream.words.items, scene->stream.words.count) ==
              RING_IDLE,
          "%s", rig->error.message);
    bench_expect_barrier_finding(&scene->bench, clue);
}

static void draw_color(struct scene *scene, int32_t right, uint32_t flags, enum color_mode mode)
{
    scene->draw.colors[0] = (struct color_target){.surface = scene->surface,
                                                  .format = {DFMT_8_8_8_8, NFMT_UNORM},
                                                  .select = SELECT_XYZW,
                                                  .write_mask = 0xf};
    begin_draw(scene, right);
    pm4_set(&scene->stream, REG_CB_COLOR_INFO,
            field_put(DFMT_8_8_8_8, CB_COLOR_INFO_FORMAT) | flags);
    pm4_set(&scene->stream, REG_CB_COLOR_CMASK, scene->keys >> 8);
    pm4_set(&scene->stream, REG_CB_COLOR_DCC_BASE, scene->keys >> 8);
    pm4_set(&scene->stream, REG_CB_COLOR_CONTROL,
            field_put(ROP3_COPY, CB_COLOR_CONTROL_ROP3) | field_put(mode, CB_COLOR_CONTROL_MODE));
    end_draw(scene);
}

TEST(colors_need_their_pass)
{
    static const struct {
        uint32_t flags, key, column;
        enum color_mode pass;
        bool reads_keys;
        const char *clue;
    } cases[] = {
        {DCC, 0xffffffff, DRAWN, CB_DISABLE, false, "without a decompress pass"},
        {DCC, 0xffffffff, DRAWN, CB_ELIMINATE_FAST_CLEAR, false, "without a decompress pass"},
        {DCC, 0xffffffff, DRAWN, CB_DCC_DECOMPRESS},
        {DCC, 0xffffffff, DRAWN, CB_DISABLE, true},
        {DCC, 0xffffffff, UNTOUCHED, CB_ELIMINATE_FAST_CLEAR},
        {DCC, 0xc0c0c0c0, UNTOUCHED, CB_DISABLE, false, "without a decompress pass"},
        {DCC, 0xc0c0c0c0, UNTOUCHED, CB_DISABLE, true},
        {DCC, 0x20202020, UNTOUCHED, CB_DISABLE, true, "without an eliminate pass"},
        {DCC, 0x20202020, UNTOUCHED, CB_FMASK_DECOMPRESS, true, "without an eliminate pass"},
        {DCC, 0x20202020, UNTOUCHED, CB_ELIMINATE_FAST_CLEAR, true},
        {CMASK, 0, UNTOUCHED, CB_DISABLE, false, "without an eliminate pass"},
        {CMASK, 0, UNTOUCHED, CB_ELIMINATE_FAST_CLEAR},
        {CMASK, 0, UNTOUCHED, CB_FMASK_DECOMPRESS},
        {CMASK, 0xffffffff, DRAWN, CB_DISABLE},
    };

    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        struct scene scene = scene_create(cases[n].key);
        draw_color(&scene, SIDE / 2, cases[n].flags, CB_NORMAL);
        draw_color(&scene, SIDE, cases[n].flags, cases[n].pass);
        expect_load(&scene, cases[n].column, cases[n].reads_keys, cases[n].clue);
    }
}

static void draw_depth(struct scene *scene, bool writes, uint32_t render_control)
{
    scene->draw.depth.surface = scene->surface;
    scene->draw.depth.format = DEPTH_FLOAT32;
    scene->draw.depth.compare = COMPARE_ALWAYS;
    scene->draw.depth.test = true;
    scene->draw.depth.write = writes;
    begin_draw(scene, SIDE);
    pm4_set(&scene->stream, REG_DB_Z_INFO,
            DEPTH_FLOAT32 | field_put(TILING_DEPTH_1D, DB_Z_INFO_TILE_MODE_INDEX) |
                DB_Z_INFO_TILE_SURFACE_ENABLE);
    pm4_set(&scene->stream, REG_DB_HTILE_DATA_BASE, scene->keys >> 8);
    pm4_set(&scene->stream, REG_DB_RENDER_CONTROL, render_control);
    end_draw(scene);
}

TEST(depth_needs_its_pass_or_its_htile)
{
    static const struct {
        uint32_t draw, pass;
        bool reads_keys;
        const char *clue;
    } cases[] = {
        {0, 0, false, "the depth block left compressed"},
        {0, DB_RENDER_CONTROL_STENCIL_COMPRESS_DISABLE, false, "the depth block left compressed"},
        {0, DB_RENDER_CONTROL_DEPTH_COMPRESS_DISABLE},
        {DB_RENDER_CONTROL_DEPTH_COMPRESS_DISABLE, 0},
        {0, 0, true},
    };

    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        struct scene scene = scene_create(0xfffff30f);
        draw_depth(&scene, true, cases[n].draw);
        draw_depth(&scene, false, cases[n].pass);
        expect_load(&scene, DRAWN, cases[n].reads_keys, cases[n].clue);
    }
}
