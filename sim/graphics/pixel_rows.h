/* The parts of the pixel pipeline that work on host vectors, and are built for each host path. */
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

/* Four dwords from each place. */
INLINE vu32 load_quads(uint8_t *const places[VECTOR_QUADS])
{
    uint4 quads[VECTOR_QUADS];

#pragma GCC unroll 4
    for (uint32_t n = 0; n < VECTOR_QUADS; n++)
        memcpy(&quads[n], places[n], sizeof *quads);
#if VECTOR_LANES == 4
    return quads[0];
#elif VECTOR_LANES == 8
    return __builtin_shufflevector(quads[0], quads[1], 0, 1, 2, 3, 4, 5, 6, 7);
#else
    return __builtin_shufflevector(
        __builtin_shufflevector(quads[0], quads[1], 0, 1, 2, 3, 4, 5, 6, 7),
        __builtin_shufflevector(quads[2], quads[3], 0, 1, 2, 3, 4, 5, 6, 7), 0, 1, 2, 3, 4, 5, 6, 7,
        8, 9, 10, 11, 12, 13, 14, 15);
#endif
}

/* The first of two equal places wins. */
INLINE void store_quads(uint8_t *const places[VECTOR_QUADS], vu32 values)
{
#pragma GCC unroll 4
    for (uint32_t n = VECTOR_QUADS; n--;)
        memcpy(places[n], (const char *)&values + n * sizeof(uint4), sizeof(uint4));
}

/* Keeps the quads that have a live sample, covered where they do, and returns how many. */
INLINE uint32_t keep_live_quads(struct quad *quads, struct coverage *coverage, uint32_t count)
{
    uint32_t kept = 0;

    for (uint32_t n = 0; n < count; n++) {
        const uint64_t lit = coverage[n].lit, live = coverage[n].live;
        quad_put(&quads[kept], quads[n].x, quads[n].y, fold_samples(live, 0), quads[n]);
        coverage[kept].lit = lit;
        coverage[kept].live = live;
        kept += live != 0;
    }
    return kept;
}

/* raster.c */
/* Writes the quads that have a covered pixel in `area`, which lies in one tile, after the clip
 * rectangles and the line stipple. Returns how many; one more may be overwritten. */
uint32_t HOST(rasterize)(const struct scan_state *scan, const struct shape *shape,
                         struct rectangle area, uint8_t slot, struct quad *quads);
/* The same for the quads that have a live sample. */
uint32_t HOST(rasterize_samples)(const struct draw_state *state, const struct shape *shape,
                                 struct rectangle area, uint8_t slot, struct quad *quads,
                                 struct coverage *coverage);
struct planes HOST(shape_planes)(const struct shape *shape, struct rectangle tile);

/* depth.c */
/* Tests and updates stencil and depth, and returns the pixels that pass. `references` replaces the
 * stencil reference unless it is NULL. */
uint32_t HOST(test_quad)(const struct pipeline *pipeline, const struct shape *shape,
                         struct quad quad, float4 depth, const uint32_t *references);
/* The same for each live sample. */
uint64_t HOST(test_samples)(const struct pipeline *pipeline, const struct shape *shape,
                            struct quad quad, uint64_t live, struct quad_depth depth,
                            const uint32_t *references);
/* Either, for a shape's quads: the coverage is NULL unless samples are enabled. Keeps those in
 * which something passes, and returns how many. */
uint32_t HOST(test_shape)(const struct pipeline *pipeline, const struct shape_slot *slot,
                          struct quad *quads, struct coverage *coverage, uint32_t count);

/* pixel_input.c */
/* Sets the VGPRs that a pixel wave starts with. */
void HOST(load_pixel_inputs)(const struct pipeline *pipeline, const struct wave_quads *quads,
                             struct wave *wave);

/* color.c */
/* Writes a wave's colour exports to its quads' covered pixels. The exports are overwritten. */
void HOST(write_colors)(const struct pipeline *pipeline, struct exports *exports,
                        const struct wave_quads *quads);
/* Averages the samples of the covered pixels of target 0, into target 1. */
void HOST(resolve_colors)(const struct pipeline *pipeline, const struct quad *quads,
                          uint32_t count);

/* blend.c */
/* Rows of the four components. */
struct blend_inputs {
    const uint32_t *source[4], *second_source[4], *destination[4];
    const float *constant;
};

void HOST(blend_rows)(const struct color_buffer *buffer, const struct blend_inputs *inputs,
                      struct texels *result);

#endif
