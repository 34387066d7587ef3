#include "tests/hostile/commands.h"

#include <assert.h>

#include "driver/submit.h"
#include "isa/assembler.h"
#include "tests/hostile/launch.h"

/* Small numbers are addresses too, so that a stream's random ones often reach memory. */
enum { LOW_MEMORY_BYTES = 1 << 20, TARGET_BYTES = 1 << 17, SIDE = 64, STEP_LIMIT = 200 };
enum { POKE_BYTES = sizeof(uint16_t) + sizeof(uint32_t) };

static struct shader_state load_shader(struct arena *arena, struct gpu *gpu, enum stage stage,
                                       const char *source)
{
    struct error error;
    struct bytes code;

    bool assembled = isa_assemble_words(arena, &gpu->options.target, source, &code, &error);
    assert(assembled);
    return (struct shader_state){memory_upload(&gpu->memory, code.data, code.size, "code", &error),
                                 hardware_stage_for(stage),
                                 rsrc1_pack(32, 32, MODE_GRAPHICS_DEFAULT)};
}

static struct surface make_surface(const struct target *target, uint32_t number, uint32_t bytes,
                                   uint8_t tiling)
{
    const struct surface surface = {
        (uint64_t)number * TARGET_BYTES, SIDE, SIDE, 1, .element_bytes = bytes, .tiling = tiling};
    struct surface_layout layout;
    struct error error;

    bool known = surface_lay_out(target, &surface, &layout, &error);
    assert(known);
    return surface_level_view(target, &surface, &layout, 0);
}

static void launch_both(struct arena *arena, struct gpu *gpu, struct submitter *submitter)
{
    const struct target *target = &gpu->options.target;
    const uint8_t tiling = target->gfx >= GFX9 ? SWIZZLE_4KB + SWIZZLE_Z : TILING_THIN_1D;
    const struct draw_call draw = {
        .vertex_shader =
            load_shader(arena, gpu, STAGE_VERTEX,
                        "v_cvt_f32_u32 v1, v0; v_mul_f32 v1, 0.3, v1; v_sin_f32 v2, v1;"
                        "v_cos_f32 v3, v1; v_mov_b32 v4, 1.0; exp pos0 v2, v3, v1, v4;"
                        "exp pos1 v4, v0, v0, v0; exp pos2 v2, v3, v2, v3 done;"
                        "exp param0 v1, v2, v3, v4; s_endpgm"),
        .pixel_shader = load_shader(arena, gpu, STAGE_FRAGMENT,
                                    "exp mrtz v0, v1, v0, v1; exp mrt1 v0, v0, v1, v1 compr;"
                                    "exp mrt0 v0, v1, v0, v1 done vm; s_endpgm"),
        .pixel.input_enable = 1 << PIXEL_PERSP_CENTER,
        .attribute_count = 1,
        .geometry = {PRIMITIVE_TRIANGLE_STRIP, 6, 1},
        .raster = {{0, 0, SIDE, SIDE, 0, 1}, {0, 0, SIDE, SIDE}, POLYGON_FILL},
        .depth = {make_surface(target, 1, 4, tiling), DEPTH_FLOAT32, .test = true,
                  .compare = COMPARE_ALWAYS},
        .stencil = {make_surface(target, 2, 1, tiling)},
        .colors = {{make_surface(target, 3, 4, tiling), {DFMT_8_8_8_8}, SELECT_XYZW, 0xf}},
    };
    const struct dispatch_call dispatch = {
        load_shader(arena, gpu, STAGE_COMPUTE, "ds_write_b32 v0, v0; s_barrier; s_endpgm"),
        {WAVE_LANES, 1, 1},
        {WAVE_LANES, 1, 1}};
    struct error error;

    bool ran =
        submit_draw(submitter, &draw, &error) && submit_dispatch(submitter, &dispatch, &error);
    assert(ran);
}

static void emit_pokes(struct pm4_stream *stream, struct bytes input)
{
    for (size_t at = 1; at + POKE_BYTES <= input.size; at += POKE_BYTES) {
        uint16_t id;
        uint32_t value;
        memcpy(&id, input.data + at, sizeof id);
        memcpy(&value, input.data + at + sizeof id, sizeof value);
        pm4_set(stream, id % REGISTER_COUNT, value);
    }
    PM4_EMIT(stream, DRAW_INDEX_2, 8, TARGET_BYTES * 3, 0, input.data[0] / 2,
             input.data[0] % 2 ? INDICES_FROM_MEMORY : INDICES_AUTOMATIC);
    PM4_EMIT(stream, DISPATCH_DIRECT, 2, 1, 1, input.data[0]);
}

bool hostile_run_commands(struct arena *arena, struct bytes input, struct error *error)
{
    uint32_t workloads = 0;
    const struct gpu_options options = {hostile_chip(input.size / 4), .fast = input.size / 16 % 2,
                                        .threads = 1, .step_limit = STEP_LIMIT,
                                        .executor = {hostile_run_if_small, &workloads}};
    struct gpu *gpu = gpu_create(&options, error);
    struct submitter *submitter = submitter_create(gpu);
    struct pm4_stream stream = {arena, options.target.gfx};

    memory_map(&gpu->memory, 0, LOW_MEMORY_BYTES, "low memory", error);
    launch_both(arena, gpu, submitter);
    if (input.size % 2) {
        emit_pokes(&stream, input);
    } else {
        pm4_print(stream.gfx, input, 0, &(struct text){.arena = arena}, error);
        stream.words.items = arena_copy(arena, input.data, input.size);
        stream.words.count = input.size / sizeof(uint32_t);
    }
    bool ran = submit_stream(submitter, &stream, error);
    submitter_destroy(submitter);
    gpu_destroy(gpu);
    return ran;
}
