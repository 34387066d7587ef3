#include "tests/capture/program.h"

#include "isa/assembler.h"

static void append(void *file, struct bytes records)
{
    capture_file_append(file, records);
}

struct test_program program_start(const char *name, const char *submissions)
{
    struct error error;
    struct test_program program = {device_create(&(struct settings){.gpu.fast = true}, &error),
                                   capture_file_create(test_arena(), test_path(name))};
    struct capture_options options = {.send = append, .context = program.file};

    REQUIRE(program.device && capture_range_parse(NULL, &options.frames, &error) &&
                capture_range_parse(submissions, &options.submissions, &error),
            "%s", error.message);
    program.writer = capture_writer_create(program.device, &options);
    submitter_capture(program.device->submitter, program.writer);
    return program;
}

void program_end(const struct test_program *program)
{
    struct error error;

    CHECK(capture_file_close(program->file, &error), "%s", error.message);
    capture_writer_destroy(program->writer);
    device_destroy(program->device);
}

uint64_t program_allocate(const struct test_program *program, uint64_t size)
{
    struct error error;

    return memory_allocate(&program->device->gpu->memory, size, "data", &error);
}

uint32_t *program_words(const struct test_program *program, uint64_t address)
{
    return (uint32_t *)memory_bytes(&program->device->gpu->memory, address, sizeof(uint32_t));
}

struct shader_state program_shader(const struct test_program *program, enum hardware_stage stage,
                                   const char *source)
{
    struct gpu *gpu = program->device->gpu;
    struct error error;
    struct bytes code;

    REQUIRE(isa_assemble_words(test_arena(), &gpu->options.target, source, &code, &error), "%s",
            error.message);
    return (struct shader_state){memory_upload(&gpu->memory, code.data, code.size, "code", &error),
                                 stage, .rsrc1 = rsrc1_pack(32, 32, MODE_GRAPHICS_DEFAULT)};
}

void program_dispatch(const struct test_program *program, uint64_t data, const char *body)
{
    const struct buffer_descriptor buffer = {
        data, 4, WAVE_LANES, {DFMT_32, NFMT_UINT}, SELECT_XYZW};
    struct dispatch_call dispatch = {
        program_shader(program, HW_CS,
                       arena_printf(test_arena(),
                                    "buffer_load_dword v1, v0, s[0:3], 0 idxen\n"
                                    "s_waitcnt vmcnt(0)\n%s\n"
                                    "buffer_store_dword v1, v0, s[0:3], 0 idxen\ns_endpgm",
                                    body)),
        {WAVE_LANES, 1, 1},
        {WAVE_LANES, 1, 1}};
    struct error error;

    dispatch.shader.rsrc2 = field_put(BUFFER_DESCRIPTOR_DWORDS, RSRC2_USER_SGPRS);
    buffer_descriptor_pack(GFX8, &buffer, dispatch.shader.user_sgprs);
    dispatch.shader.user_sgprs[2] *= buffer.stride; /* gfx8 counts bytes */
    submit_dispatch(program->device->submitter, &dispatch, &error);
}

struct surface program_target(const struct test_program *program)
{
    return (struct surface){program_allocate(program, 1 << 14), 64, 64, 1, 64, 4,
                            .tiling = TILING_LINEAR_ALIGNED};
}

void program_triangle(const struct test_program *program, const struct surface *target,
                      const char *position, const char *color)
{
    struct draw_call draw = {
        .vertex_shader = program_shader(
            program, HW_VS,
            arena_printf(test_arena(),
                         "v_cvt_f32_u32 v1, v0\nv_mul_f32 v1, 0.3, v1\nv_sin_f32 v2, v1\n"
                         "v_cos_f32 v3, v1\nv_mov_b32 v4, 1.0\n%s\n%s\n"
                         "exp pos0 v2, v3, v1, v4 done\nexp param0 v5, v5, v5, v5\ns_endpgm",
                         position, color)),
        .pixel_shader =
            program_shader(program, HW_PS,
                           "s_mov_b32 m0, s0\ns_nop 0\nv_interp_p1_f32 v2, v0, attr0.x\n"
                           "v_interp_p2_f32 v2, v1, attr0.x\n"
                           "exp mrt0 v2, v2, v2, v2 done vm\ns_endpgm"),
        .pixel.input_enable = 1 << PIXEL_PERSP_CENTER,
        .attribute_count = 1,
        .geometry = {PRIMITIVE_TRIANGLE_STRIP, 3, 1},
        .raster = {{0, 0, 64, 64, 0, 1}, {0, 0, 64, 64}, POLYGON_FILL},
        .colors = {{*target, {DFMT_8_8_8_8}, SELECT_XYZW, 0xf}},
    };
    struct error error;

    draw.pixel.color_formats[0] = EXPORT_FORMAT_32_ABGR;
    CHECK(submit_draw(program->device->submitter, &draw, &error), "%s", error.message);
}
