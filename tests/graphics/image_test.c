/* Image instructions without a sampler, by the Vega manual's sections 8.3, 8.4.1 and 12.16. */
#include "isa/srgb.h"
#include "sim/graphics/image_operation.h"
#include "tests/graphics/texture.h"
#include "util/random.h"

static void run(struct rig *rig, const char *instruction)
{
    rig_run(rig, "%s; s_waitcnt vmcnt(0)", instruction);
}

static void check_results(const struct rig *rig, const uint32_t *wanted, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        CHECK_EQUAL(rig->vgpr[20 + n][0], wanted[n]);
}

#define CHECK_RESULTS(rig, ...) \
    check_results(rig, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

TEST(loads_find_texels_and_give_zero_outside)
{
    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct rig *rig = rig_create("fiji", engine);
        bind_numbered_image(
            rig,
            &(struct image_descriptor){
                .type = IMAGE_2D_ARRAY, .width = 10, .height = 6, .depth = 3, .last_level = 2});
        SET_INTEGERS(rig, 0, 2, 1, 1);
        rig_ramp(rig, 0, -1, 1);
        rig->vgpr[1][1] = 3;
        rig->vgpr[2][2] = rig->vgpr[3][3] = 3;
        run(rig,
            "image_load v20, v[0:2], s[0:7] dmask:1 da; image_load_mip v21, v[0:3], s[0:7] dmask:1 da");
        for (int32_t lane = 0; lane < WAVE_LANES; lane++) {
            bool first_inside = lane >= 1 && lane <= 10 && lane != 2;
            CHECK_NEAR(lane_float(rig, 20, lane),
                       first_inside ? texel_number(lane - 1, lane == 1 ? 3 : 2, 1, 0) : 0, 0);
            CHECK_NEAR(lane_float(rig, 21, lane),
                       lane == 4 || lane == 5 ? texel_number(lane - 1, 2, 1, 1) : 0, 0);
        }
        rig_destroy(rig);
    }
}

/* Each lane is at its own place and level, by a load and by a point sample. */
static void check_tiled_texels(struct rig *rig, struct image_descriptor image,
                               struct random *random)
{
    float wanted[WAVE_LANES];
    uint32_t wrong = 0;

    bind_numbered_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_POINT});

    const struct surface surface = image_surface(rig->gpu->options.target.gfx, &image);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t level = lane % 2 ? 0 : random_below(random, image.last_level + 1), at[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t size = surface_extent(&surface, level, axis);
            rig->vgpr[axis][lane] = at[axis] = random_below(random, size);
            rig->vgpr[4 + axis][lane] =
                f32_bits(axis < 2 || surface.is_3d ? ((float)at[axis] + 0.5f) / (float)size
                                                   : (float)at[axis]);
        }
        rig->vgpr[3][lane] = level;
        rig->vgpr[7][lane] = f32_bits((float)level);
        wanted[lane] = texel_number(at[0], at[1], at[2], level);
    }
    run(rig,
        "image_load_mip v20, v[0:3], s[0:7] dmask:1 da; image_sample_l v21, v[4:7], s[0:7], s[8:11] dmask:1 da");
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        wrong +=
            lane_float(rig, 20, lane) != wanted[lane] || lane_float(rig, 21, lane) != wanted[lane];
    CHECK(!wrong, "%s, tiling %u", rig->gpu->options.target.name, image.tiling);
}

TEST(texels_are_where_the_layout_has_them)
{
    static const struct {
        const char *chip;
        uint8_t tiling;
        bool is_3d;
    } cases[] = {{"tahiti", 1}, {"tahiti", 19, true}, {"bonaire", 8},       {"bonaire", 26, true},
                 {"hawaii", 1}, {"tonga", 16},        {"fiji", 10},         {"fiji", 19, true},
                 {"vega10", 0}, {"vega10", 24},       {"vega10", 25, true}, {"vega20", 22, true}};
    struct random random = {3};

    for (uint32_t n = 0; n < COUNT_OF(cases); n++) {
        struct rig *rig = rig_create(cases[n].chip, n % 2 ? RIG_ACCURATE : RIG_FAST);
        check_tiled_texels(
            rig,
            (struct image_descriptor){.type = cases[n].is_3d ? IMAGE_3D : IMAGE_2D_ARRAY,
                                      .width = 300,
                                      .height = 140,
                                      .depth = 9,
                                      .last_level = 8,
                                      .tiling = cases[n].tiling,
                                      .pow2_pad = true},
            &random);
        rig_destroy(rig);
    }
}

TEST(loads_of_every_format_agree_with_format_decode)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    struct random random = {1};

    rig_ramp(rig, 0, 0, 1);
    for (uint32_t n = 0; n < DFMT_COUNT * NFMT_COUNT; n++) {
        struct element_format format = {n / NFMT_COUNT, n % NFMT_COUNT};
        uint32_t size = format_bytes(format), wrong = 0;
        if (!format_is_supported(format))
            continue;
        uint8_t *bytes = bind_image(
            rig,
            &(struct image_descriptor){.type = IMAGE_1D, .width = WAVE_LANES, .format = format});
        for (uint32_t k = size; k < size * WAVE_LANES; k++)
            bytes[k] = k < 2 * size ? 0xff : k < 3 * size ? 0x80 : random_next(&random);
        run(rig, "image_load v[20:23], v0, s[0:7] dmask:0xf");
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            uint32_t wanted[4];
            format_decode(format, bytes + lane * size, wanted);
            for (uint32_t c = 0; c < 4; c++)
                wrong += rig->vgpr[20 + c][lane] != wanted[c];
        }
        CHECK(!wrong, "data format %u, number format %u", format.data, format.number);
    }
    rig_destroy(rig);
}

/* Floats near the range of normalised formats, any bits at all, and the steps of sRGB. */
static uint32_t random_channel(struct random *random)
{
    uint32_t kind = random_below(random, 3);

    if (kind == 0)
        return f32_bits((float)random_below(random, 1 << 20) * 0x1p-18f - 2);
    return kind == 1 ? random_next(random)
                     : srgb_thresholds[1 + random_below(random, SRGB_CODES - 1)] -
                           random_below(random, 2);
}

TEST(stores_of_every_format_agree_with_format_encode)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);
    struct random random = {2};

    rig_ramp(rig, 0, 0, 1);
    for (uint32_t n = 0; n < 8 * DFMT_COUNT * NFMT_COUNT; n++) {
        struct element_format format = {n / NFMT_COUNT % DFMT_COUNT, n % NFMT_COUNT};
        uint8_t wanted[WAVE_LANES * MAX_ELEMENT_BYTES];
        if (!format_is_supported(format))
            continue;
        const void *bytes = bind_image(
            rig,
            &(struct image_descriptor){.type = IMAGE_1D, .width = WAVE_LANES, .format = format});
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            uint32_t channels[4];
            for (uint32_t c = 0; c < 4; c++)
                rig->vgpr[1 + c][lane] = channels[c] = random_channel(&random);
            format_encode(format, channels, &wanted[lane * format_bytes(format)]);
        }
        run(rig, "image_store v[1:4], v0, s[0:7] dmask:0xf unorm");
        CHECK(!memcmp(bytes, wanted, WAVE_LANES * format_bytes(format)),
              "data format %u, number format %u", format.data, format.number);
    }
    rig_destroy(rig);
}

TEST(stores_convert_and_zero_the_channels_outside_dmask)
{
    struct image_descriptor image = {.type = IMAGE_2D,
                                     .width = 4,
                                     .height = 2,
                                     .pitch = 8,
                                     .last_level = 1,
                                     .format = {DFMT_8_8_8_8, NFMT_UNORM},
                                     .select = {SELECT_Z, SELECT_Y, SELECT_X, SELECT_W}};
    struct rig *rig = rig_create("tahiti", RIG_ACCURATE);
    uint32_t *texels = bind_image(rig, &image);

    memset(texels, 0x55, sizeof(uint32_t[16 + 4]));
    SET_INTEGERS(rig, 0, 1, 0, 0, 1, f32_bits(1), f32_bits(0.2f));
    rig_ramp(rig, 0, 3, 1);
    rig_ramp(rig, 2, 1, 1);
    run(rig,
        "image_store v[5:6], v[0:1], s[0:7] dmask:9 unorm; image_store_mip v6, v[2:4], s[0:7] dmask:2 unorm");
    for (uint32_t n = 0; n < 16 + 4; n++)
        CHECK_EQUAL(texels[n], n == 11 ? 0x33ff0000 : n == 17 ? 0x00003300 : 0x55555555);
    rig_destroy(rig);
}

TEST(packed_forms_move_bits_unchanged)
{
    struct image_descriptor image = {
        .type = IMAGE_1D, .width = 2, .last_level = 1, .format = {DFMT_8_8, NFMT_UNORM}};
    struct rig *rig = rig_create("fiji", RIG_FAST);
    const uint16_t *texels = bind_image(rig, &image);

    SET_INTEGERS(rig, 0, 1, 0x77778123, 0x9456);
    run(rig,
        "image_store_pck v2, v0, s[0:7] dmask:1 unorm; image_store_mip_pck v3, v[0:1], s[0:7] dmask:1 unorm;"
        "image_load_pck v20, v0, s[0:7] dmask:1; image_load_pck_sgn v21, v0, s[0:7] dmask:1;"
        "image_load_mip_pck v22, v[0:1], s[0:7] dmask:1; image_load_mip_pck_sgn v23, v[0:1], s[0:7] dmask:1");
    CHECK(texels[0] == 0x8123 && texels[1] == 0 && texels[2] == 0x9456, "stored texels");
    CHECK_RESULTS(rig, 0x8123, 0xffff8123, 0x9456, 0xffff9456);
    rig_destroy(rig);
}

TEST(d16_data_is_packed_only_on_gfx9)
{
    for (uint32_t packs = 0; packs < 2; packs++) {
        struct rig *rig = rig_create(packs ? "vega10" : "fiji", RIG_FAST);
        const float *texel =
            bind_image(rig, &(struct image_descriptor){
                                .type = IMAGE_1D, .width = 1, .format = {DFMT_32_32, NFMT_FLOAT}});
        SET_INTEGERS(rig, 0, 0x44003c00, 0xc000);
        rig_run(rig,
                "image_store v[1:%u], v0, s[0:7] dmask:3 unorm d16;"
                "image_load v[20:%u], v0, s[0:7] dmask:3 d16",
                2 - packs, 21 - packs);
        CHECK(texel[0] == 1 && texel[1] == (packs ? 4 : -2), "stored texel");
        CHECK_RESULTS(rig, packs ? 0x44003c00 : 0x3c00, packs ? 0 : 0xc000);
        rig_destroy(rig);
    }
}

TEST(resinfo_gives_the_views_sizes)
{
    struct image_descriptor image = {.type = IMAGE_3D,
                                     .width = 40,
                                     .height = 9,
                                     .depth = 12,
                                     .base_level = 1,
                                     .last_level = 4,
                                     .format = FLOAT_TEXELS};
    const char *query = "image_get_resinfo v[20:23], v0, s[0:7] dmask:0xf";

    for (uint32_t n = 0; n < 2; n++) {
        struct rig *rig = rig_create(n ? "vega10" : "fiji", RIG_FAST);
        struct image_descriptor view = image;
        SET_INTEGERS(rig, 1);
        bind_image(rig, &view);
        run(rig, query);
        CHECK_RESULTS(rig, 10, 2, 3, 4);
        view.type = IMAGE_CUBE;
        view.base_layer = 6;
        rebind_image(rig, &view);
        run(rig, query);
        CHECK_RESULTS(rig, 10, 2, 6, 4);
        view.type = IMAGE_1D_ARRAY;
        rebind_image(rig, &view);
        run(rig, query);
        CHECK_RESULTS(rig, 10, 6);
        rig_destroy(rig);
    }
}

TEST(every_atomic_stores_its_result_and_returns_the_old_value)
{
    const uint32_t old = 0xc0000005, data = 0x3f800003;
    const struct {
        const char *name;
        uint32_t wanted;
    } cases[] = {{"swap", data}, {"cmpswap", data},  {"add", old + data}, {"sub", old - data},
                 {"smin", old},  {"umin", data},     {"smax", data},      {"umax", old},
                 {"and", 1},     {"or", 0xff800007}, {"xor", 0xff800006}, {"inc", 0},
                 {"dec", data},  {"fcmpswap", data}, {"fmin", old},       {"fmax", data}};
    struct rig *rig = rig_create("hawaii", RIG_ACCURATE);
    uint32_t *texels = bind_image(
        rig, &(struct image_descriptor){
                 .type = IMAGE_2D, .width = 2, .height = 2, .format = {DFMT_32, NFMT_UINT}});

    for (uint32_t n = 0; n < COUNT_OF(cases); n++) {
        bool compares = strstr(cases[n].name, "cmp");
        texels[3] = old;
        SET_INTEGERS(rig, 0, 1, data, old);
        rig_ramp(rig, 0, 1, 1);
        rig_run(rig,
                "image_atomic_%s v[2:%d], v[0:1], s[0:7] dmask:%d unorm glc; s_waitcnt vmcnt(0)",
                cases[n].name, 2 + compares, 1 + 2 * compares);
        CHECK(texels[3] == cases[n].wanted, "%s stored 0x%x", cases[n].name, texels[3]);
        CHECK_EQUAL(rig->vgpr[2][0], old);
        CHECK_EQUAL(rig->vgpr[2][1], 0); /* outside the image */
    }
    rig_destroy(rig);
}

TEST(atomics_can_be_64_bits_wide_and_count_every_lane)
{
    struct rig *rig = rig_create("vega10", RIG_FAST);
    const uint64_t *texel =
        bind_image(rig, &(struct image_descriptor){
                            .type = IMAGE_1D, .width = 1, .format = {DFMT_32_32, NFMT_UINT}});

    SET_INTEGERS(rig, 0, 0x80000000, 1);
    run(rig, "image_atomic_add v[1:2], v0, s[0:7] dmask:3 unorm");
    CHECK_EQUAL(*texel, UINT64_C(0x180000000) * WAVE_LANES);
    CHECK_EQUAL(rig->vgpr[2][9], 1);
    rig_destroy(rig);
}

TEST(an_unbound_image_and_the_tfe_status_read_zero)
{
    struct rig *rig = rig_create("fiji", RIG_FAST);

    for (uint32_t n = 20; n < 24; n++)
        rig_ramp(rig, n, 7, 0);
    run(rig, "image_load v[20:21], v0, s[0:7] dmask:9; image_store v0, v0, s[0:7] dmask:1 unorm");
    bind_numbered_image(rig, &(struct image_descriptor){.type = IMAGE_1D, .width = 1});
    run(rig, "image_load v[22:23], v0, s[0:7] dmask:8 tfe");
    CHECK_RESULTS(rig, 0, 0, f32_bits(1), 0);
    rig_destroy(rig);
}

/* Rows of a page each: in a mapping, in another, and not resident. */
TEST(an_image_spans_mappings_and_tfe_tells_what_is_not_resident)
{
    const uint64_t start = UINT64_C(0x700000000);

    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct rig *rig = rig_create("fiji", engine);
        struct memory *memory = &rig->gpu->memory;
        _Alignas(64) uint32_t pages[2][GPU_PAGE_BYTES / 4] = {{11}, {22}};
        REQUIRE(
            memory_map_sparse(memory, start, 3 * GPU_PAGE_BYTES, "absent", &rig->error) &&
                memory_map_host(memory, start, GPU_PAGE_BYTES, pages[1], 0, "first", &rig->error) &&
                memory_map_host(memory, start + GPU_PAGE_BYTES, GPU_PAGE_BYTES, pages[0], 0,
                                "second", &rig->error),
            "%s", rig->error.message);
        rebind_image(rig, &(struct image_descriptor){start,
                                                     1024,
                                                     3,
                                                     1,
                                                     .type = IMAGE_2D,
                                                     {DFMT_32, NFMT_UINT},
                                                     SELECT_XYZW,
                                                     .tiling = TILING_LINEAR_ALIGNED});
        SET_INTEGERS(rig, 0);
        rig_ramp(rig, 1, 0, 1);
        run(rig, "image_load v[20:21], v[0:1], s[0:7] dmask:1 tfe");
        for (uint32_t lane = 0; lane < 4; lane++) {
            CHECK_EQUAL(rig->vgpr[20][lane], lane == 0 ? 22 : lane == 1 ? 11 : 0);
            CHECK_EQUAL(rig->vgpr[21][lane], lane == 2);
        }
        rig_destroy(rig);
    }
}

static void check_fault(struct rig *rig, struct image_descriptor image, enum status status,
                        const char *cause)
{
    rebind_image(rig, &image);
    CHECK(!rig_try(rig, "image_sample v20, v[0:1], s[0:7], s[8:11] dmask:1"), "%s was accepted",
          cause);
    CHECK_EQUAL(rig->error.status, status);
    CHECK_CONTAINS(rig->error.message, cause);
}

TEST(wild_and_unsupported_descriptors_are_named)
{
    struct image_descriptor good = {.type = IMAGE_2D, .width = 4, .height = 4}, image;
    struct rig *rig = rig_create("fiji", RIG_FAST);

    bind_numbered_image(rig, &good);
    SET_FLOATS(rig, 0.9f, 0.9f);
    image = good;
    image.height = 4000;
    check_fault(rig, image, STATUS_FAULT, "memory fault");
    image.width = image.depth = 4000;
    check_fault(rig, image, STATUS_UNSUPPORTED, "4 GiB");
    image = good;
    image.is_compressed = true;
    check_fault(rig, image, STATUS_FAULT, "metadata at 0x0 is not mapped");
    image = good;
    image.type = IMAGE_2D_MSAA;
    check_fault(rig, image, STATUS_UNSUPPORTED, "multisampled");
    image = good;
    image.format.data = 24;
    check_fault(rig, image, STATUS_UNSUPPORTED, "ETC2 image, which fiji cannot read");
    image.format.data = 29;
    check_fault(rig, image, STATUS_UNSUPPORTED, "data format 29");
    SET_FLOATS(rig, 1.1f, 0.9f);
    bind_sampler(rig, (struct sampler_descriptor){{WRAP_BORDER}, .border = BORDER_TABLE});
    check_fault(rig, good, STATUS_UNSUPPORTED, "border colour");
    rig_destroy(rig);
}

static uint32_t operate(struct rig *rig, struct image_operation operation)
{
    operation.descriptor = rig->sgpr;
    operation.sampler = &rig->sgpr[IMAGE_DESCRIPTOR_DWORDS];
    operation.lanes = operation.mask = 1;
    CHECK(gpu_image_operation(rig->gpu, &operation, &rig->error), "%s", rig->error.message);
    return operation.data[0][0];
}

TEST(operations_run_without_machine_code)
{
    struct image_descriptor image = {.type = IMAGE_1D, .width = 8, .last_level = 1};
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);

    bind_numbered_image(rig, &image);
    bind_sampler(rig, (struct sampler_descriptor){.mip_filter = MIP_POINT});
    CHECK_EQUAL(
        operate(rig, (struct image_operation){IMAGE_ACTION_SAMPLE, ACCESS_LOD,
                                              .address = {{f32_bits(0.5f)}, {f32_bits(1)}}}),
        f32_bits(texel_number(2, 0, 0, 1)));
    CHECK_EQUAL(operate(rig, (struct image_operation){IMAGE_ACTION_SIZE, .address = {{1}}}), 4);
    operate(rig, (struct image_operation){IMAGE_ACTION_STORE, .address = {{5}}, .data = {{77}}});
    CHECK_EQUAL(operate(rig, (struct image_operation){IMAGE_ACTION_ATOMIC, 0, ATOMIC_CMPSWAP,
                                                      .address = {{5}}, .data = {{88}, {77}}}),
                77);

    struct buffer_descriptor buffer = {image.address, 4, 32, {DFMT_32, NFMT_UINT}, SELECT_XYZW};
    buffer_descriptor_pack(GFX8, &buffer, rig->sgpr);
    CHECK_EQUAL(
        operate(rig, (struct image_operation){IMAGE_ACTION_ATOMIC, 0, ATOMIC_ADD, .buffer = true,
                                              .address = {{5}}, .data = {{11}}}),
        88);
    CHECK_EQUAL(
        operate(rig, (struct image_operation){IMAGE_ACTION_LOAD, .buffer = true, .address = {{5}}}),
        99);
    rig_destroy(rig);
}
