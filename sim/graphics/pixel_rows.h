/* The parts of the pixel pipeline that work on a whole wave's rows. */
#ifndef SIM_GRAPHICS_PIXEL_ROWS_H
#define SIM_GRAPHICS_PIXEL_ROWS_H

#include "sim/exec/convert.h"
#include "sim/graphics/pipeline.h"

enum { VECTOR_QUADS = VECTOR_LANES / QUAD_LANES };

/* Gives each quad of a vector the dword at `offset` from its own pointer. */
INLINE vu32 spread_quads(const void *const sources[VECTOR_QUADS], size_t offset)
{
    vu32 result = {0};

#pragma GCC unroll 4
    for (uint32_t n = 0; n < VECTOR_QUADS; n++) {
        uint32_t dword;
        memcpy(&dword, (const char *)sources[n] + offset, sizeof dword);
        result = n ? vu32_select(vu32_lane_numbers() >= n * QUAD_LANES, vu32_splat(dword), result)
                   : vu32_splat(dword);
    }
    return result;
}

/* Rows of the four components. */
struct blend_inputs {
    const uint32_t *source[4], *second_source[4], *destination[4];
    const float *constant;
};

void HOST(blend_rows)(const struct color_buffer *buffer, const struct blend_inputs *inputs,
                      struct texels *result);

#endif
