/* DB_RENDER_CONTROL's copy: the depth block's values take the place of the shader's export. */
#include "sim/graphics/fragments.h"

static uint32_t stored_depth(const struct pipeline *pipeline, struct quad quad, uint32_t pixel)
{
    const enum depth_format format = pipeline->state.depth.format;
    const uint32_t bits = format == DEPTH_UNORM16 ? 16 : format == DEPTH_UNORM24 ? 24 : 32;
    uint32_t field = 0;

    memcpy(&field, surface_pixel(&pipeline->depth, quad, pixel), bits / 8);
    return format == DEPTH_FLOAT32 ? field : format_decode_field(NFMT_UNORM, bits, field);
}

static uint32_t copied_sample(const struct depth_block *depth, uint64_t live, uint32_t pixel)
{
    uint32_t sample = depth->copied_sample;

    while (depth->copies_live_sample && !get_bit(sample_pixels(live, sample), pixel))
        sample = (sample + 1) % MAX_SAMPLES;
    return sample & low_mask(depth->samples_log2);
}

/* The pixel must have a live sample. */
static void copy_pixel(const struct pipeline *pipeline, struct quad quad, uint64_t live,
                       uint32_t pixel, uint8_t *to)
{
    const struct depth_block *depth = &pipeline->state.depth;
    const struct element_format format = pipeline->state.color.buffers[0].format;
    const bool stencil_is_first = format_layout(format.data)->bits[0] == 8;
    const struct quad from =
        surface_sample(depth->copies_depth ? &pipeline->depth : &pipeline->stencil, quad,
                       copied_sample(depth, live, pixel));
    uint32_t channels[4] = {0};

    if (depth->copies_depth)
        channels[stencil_is_first] = stored_depth(pipeline, from, pixel);
    if (depth->copies_stencil)
        channels[!stencil_is_first] = *surface_pixel(&pipeline->stencil, from, pixel);
    format_encode(format, channels, to);
}

void copy_depth_to_color(const struct pipeline *pipeline, const struct quad *quads,
                         const struct coverage *coverage, uint32_t count)
{
    struct fragment_walk walk;

    for (uint32_t n = 0; n < count; n++) {
        const struct coverage own =
            coverage ? coverage[n] : (struct coverage){.live = quads[n].covered};
        fragments_start(&walk, pipeline, 0, &quads[n], &own, 1);
        while (fragments_to_write(&walk, 0, 1, false)) {
            foreach_bit (pixel, walk.lanes)
                copy_pixel(pipeline, quads[n], own.live, pixel, walk.to[pixel]);
        }
    }
}
