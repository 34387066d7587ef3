#include "driver/raw/draw.h"

#include "driver/capture/job.h"
#include "sim/cp/launch.h"

bool state_run_commands(struct job_run *run, struct error *error)
{
    const struct program *file = run->job->input.program;
    struct gpu *gpu = run->device->gpu;
    const uint64_t commands =
        memory_upload(&gpu->memory, file->image, file->image_size, "the command buffer", error);
    struct target_image last = {0};
    struct texels texels;
    enum ring_state state;

    if (!commands)
        return false;
    struct ring *ring = ring_create(gpu, RING_GRAPHICS);
    ring_stop_at_launches(ring);
    ring_start(ring, commands, file->image_size / sizeof(uint32_t));
    while ((state = ring_run(ring, error)) == RING_AT_LAUNCH && ring_execute_launch(ring, error))
        launch_color_target(gpu, ring_launch(ring), &last);
    ring_destroy(ring);
    gpu_cache_action(gpu, CACHES_FLUSH_ALL);
    memory_release(&gpu->memory, commands);
    if (state != RING_IDLE ||
        (last.width && !texels_read(run->arena, gpu, &last, 0, &texels, error)))
        return false;
    if (last.width)
        job_give_picture(run, "target", &texels);
    return true;
}

/* The registers that a driver would set to match the code. */
static void fit_to_code(const struct job_run *run, struct draw_call *draw)
{
    struct inst inst;

    for (uint64_t at = 0; device_next_inst(run->device, run->job->input.program, &at, &inst);) {
        if (opcode_has(inst.opcode, OPCODE_INTERP))
            draw->attribute_count =
                MIN(MAX(draw->attribute_count, inst.interp.attribute + 1u), MAX_PARAMETERS);
        if (inst.opcode == OP_exp && inst.export.target == EXPORT_MRT0 && inst.export.enable)
            draw->pixel.color_formats[0] =
                inst.export.compr ? EXPORT_FORMAT_FP16 : EXPORT_FORMAT_32_ABGR;
    }
}

bool state_draw_frame(struct job_run *run, const struct raw_state *state,
                      const struct shader_state *shader, struct error *error)
{
    const uint32_t width = run->options.width, height = run->options.height;
    struct gpu *gpu = run->device->gpu;
    const struct target *chip = &gpu->options.target;
    struct target_image frame = {
        .surface = {0, width, height, 1, .element_bytes = IMAGE_CHANNELS,
                    .tiling = chip->gfx >= GFX9 ? SWIZZLE_4KB + SWIZZLE_S : TILING_THIN_1D},
        {DFMT_8_8_8_8},
        SELECT_XYZW,
        width,
        height,
        1};
    struct surface_layout layout;
    struct texels texels;

    if (!surface_lay_out(chip, &frame.surface, &layout, error) ||
        !(layout.address = frame.surface.address =
              memory_allocate(&gpu->memory, layout.size, "the frame", error)))
        return false;
    struct draw_call draw = {
        .pixel_shader = *shader,
        .pixel = {state->ps_input_ena, state->ps_input_ena, .discards = true},
        .raster = {{0, 0, (float)width, (float)height, 0, 1},
                   {0, 0, (int32_t)width, (int32_t)height},
                   POLYGON_FILL},
        .colors = {{surface_level_view(chip, &frame.surface, &layout, 0), frame.format, SELECT_XYZW,
                    0xf}},
    };
    draw.pixel_shader.lds_bytes = 0;
    fit_to_code(run, &draw);
    const bool drawn = submit_draw(run->device->submitter, &draw, error) &&
                       texels_read(run->arena, gpu, &frame, 0, &texels, error);
    if (drawn)
        job_give_picture(run, "frame", &texels);
    memory_release(&gpu->memory, frame.surface.address);
    return drawn;
}
