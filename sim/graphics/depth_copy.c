/* DB_RENDER_CONTROL's copy: the depth block's values take the place of the shader's export. */
#include "sim/graphics/pipeline.h"

static uint32_t stored_depth(const struct pipeline *pipeline, struct quad quad, uint32_t pixel)
{
    const enum depth_format format = pipeline->state.depth.format;
    const uint32_t bits = format == DEPTH_UNORM16 ? 16 : format == DEPTH_UNORM24 ? 24 : 32;
    uint32_t field = 0;

    memcpy(&field, surface_pixel(&pipeline->depth, quad, pixel), bits / 8);
    return format == DEPTH_FLOAT32 ? field : format_decode_field(NFMT_UNORM, bits, field);
}

void copy_depth_to_color(const struct pipeline *pipeline, const struct quad *quads, uint32_t count)
{
    const struct depth_block *depth = &pipeline->state.depth;
    const struct element_format format = pipeline->state.color.buffers[0].format;
    const bool stencil_is_first = format_layout(format.data)->bits[0] == 8;

    for (uint32_t n = 0; n < count; n++) {
        foreach_bit (pixel, quads[n].covered) {
            uint32_t channels[4] = {0};
            if (depth->copies_depth)
                channels[stencil_is_first] = stored_depth(pipeline, quads[n], pixel);
            if (depth->copies_stencil)
                channels[!stencil_is_first] = *surface_pixel(&pipeline->stencil, quads[n], pixel);
            format_encode(format, channels, surface_pixel(&pipeline->colors[0], quads[n], pixel));
        }
    }
}
