/* States that draw a frame: a raw pixel shader, and a command buffer with dumped memory. */
#include "tests/capture/program.h"

static uint32_t color_at(uint32_t x, uint32_t y)
{
    struct image image;
    struct error error;

    REQUIRE(image_read_png(test_arena(), test_path("a.png"), &image, &error), "%s", error.message);
    REQUIRE(x < image.width && y < image.height, "the picture is %ux%u", image.width, image.height);
    return pixel_color(image_pixel(&image, x, y));
}

TEST(a_pixel_shader_with_its_user_sgprs)
{
    test_file("ps.s",
              "s_mov_b32 m0, s1\nv_mov_b32 v3, s0\nv_interp_p1_f32 v2, v0, attr0.x\n"
              "v_interp_p2_f32 v2, v1, attr0.x\nexp mrt0 v2, v3, v3, v3 done vm\ns_endpgm\n");
    test_file("s.json", "{\"stage\": \"fragment\", \"rsrc2\": 2, \"registers\": {\"s0\": 0.2}}");
    expect_status(STATUS_OK, "for chip in bonaire vega10; do gcnsim run ps.s --gpu $chip --state "
                             "s.json --size 10x6 -o a.png || exit; done");
    CHECK_EQUAL(color_at(1, 5), 0x263333); /* u is 0.15 */
}

/* Tile mode 13 becomes linear, so the rectangle's first row is the target's first bytes. */
TEST(a_command_buffer_with_tile_tables)
{
    const struct draw_call draw = {
        .pixel_shader.entry = 0x10100,
        .pixel = {1 << PIXEL_PERSP_CENTER, 1 << PIXEL_PERSP_CENTER, {EXPORT_FORMAT_32_ABGR}},
        .raster = {{0, 0, 64, 8, 0, 1}, {0, 0, 64, 1}, POLYGON_FILL},
        .colors = {{{0x20000, 64, 8, 1, 64, 4, .tiling = TILING_THIN_1D},
                    {DFMT_8_8_8_8},
                    SELECT_XYZW,
                    0xf}},
    };
    struct pm4_stream stream = {test_arena(), GFX8};
    struct error error;

    REQUIRE(draw_emit_state(&stream, target_default(), &draw, &error), "%s", error.message);
    pm4_set(&stream, REG_SPI_SHADER_PGM_LO_VS, 0x100);
    pm4_set(&stream, REG_SPI_SHADER_PGM_LO_PS, 0x101);
    pm4_set(&stream, REG_VGT_PRIMITIVE_TYPE, PRIMITIVE_RECTANGLE_LIST);
    PM4_EMIT(&stream, NUM_INSTANCES, 1);
    PM4_EMIT(&stream, DRAW_INDEX_AUTO, 3, INDICES_AUTOMATIC);
    CHECK(
        file_write(test_path("c.pm4"), stream.words.items, 4 * (size_t)stream.words.count, &error),
        "%s", error.message);
    test_file("vs.s",
              "v_and_b32 v1, 1, v0\nv_lshrrev_b32 v2, 1, v0\nv_cvt_f32_u32 v1, v1\n"
              "v_cvt_f32_u32 v2, v2\nv_mad_f32 v1, v1, 2.0, -1.0\nv_mad_f32 v2, v2, 2.0, -1.0\n"
              "v_mov_b32 v3, 1.0\nexp pos0 v1, v2, v3, v3 done\ns_endpgm\n");
    test_file("ps.s", "v_mov_b32 v0, 0.2\nexp mrt0 v0, v0, v0, v0 done vm\ns_endpgm\n");
    test_file("s.json", "{\"version\": 2, \"tile_modes\": {\"13\": \"0x444\"}, \"memory\": ["
                        "{\"address\": \"0x10000\", \"file\": \"vs.raw\"},"
                        "{\"address\": \"0x10100\", \"file\": \"ps.raw\"},"
                        "{\"address\": \"0x20000\", \"size\": 2048, \"save\": \"out\"}]}");
    expect_status(STATUS_OK, "for s in vs ps; do gcnsim as --gpu fiji --raw $s.s -o $s.raw; done; "
                             "gcnsim run c.pm4 --gpu fiji --state s.json -o a.png");
    CHECK_EQUAL(color_at(63, 0), 0x333333);
    expect_output(STATUS_OK, "head -c 256 out | tr -dc 3 | wc -c", "256");
    expect_status(STATUS_OK, "test -z \"$(tail -c +257 out | tr -d '\\000')\"");
}

TEST(a_scene_takes_raw_dumps_as_shaders)
{
    test_file("ps.s", "v_mov_b32 v0, 0.2\nexp mrt0 v0, v0, v0, v0 done vm\ns_endpgm\n");
    test_file("a.amber",
              "#!amber\nSHADER vertex vs PASSTHROUGH\nSHADER fragment ps GCN FILE ps.raw\n"
              "BUFFER frame FORMAT R8G8B8A8_UNORM\nPIPELINE graphics p\nATTACH vs\nATTACH ps\n"
              "FRAMEBUFFER_SIZE 4 4\nBIND BUFFER frame AS color LOCATION 0\nEND\n"
              "RUN p DRAW_RECT POS 0 0 SIZE 4 4\n");
    expect_status(
        STATUS_OK,
        "gcnsim as --gpu bonaire --raw ps.s -o ps.raw && gcnsim run a.amber --gpu bonaire -o a.png");
    CHECK_EQUAL(color_at(3, 3), 0x333333);
}
