/* The parts of the pixel pipeline that work on host vectors, and are built for each host path. */
#ifndef SIM_GRAPHICS_PIXEL_ROWS_H
#define SIM_GRAPHICS_PIXEL_ROWS_H

#include "sim/exec/convert.h"
#include "sim/graphics/pipeline.h"

enum { VECTOR_QUADS = VECTOR_LANES / QUAD_LANES };

/* Gives each quad of a vector the dword at `offset` from its own pointer. */
INLINE vu32 spread_quads(const void *const sources[VECTOR_QUADS], size_t offset)
{
    vu32 result = vu32_splat((uint32_t)load_pixel((const uint8_t *)sources[0] + offset, 4));

#pragma GCC unroll 4
    for (uint32_t n = 1; n < VECTOR_QUADS; n++)
        result = vu32_load_tail(result, n * QUAD_LANES, (const char *)sources[n] + offset);
    return result;
}

/* A vector holds this many of struct quad, as pairs of dwords. */
enum { PACKED_QUADS = VECTOR_LANES / 2 };

/* For each lane of one of the two vectors that packed quads fill: x, and y in the high half. */
INLINE vu32 packed_positions(vu32 packed, uint32_t half)
{
    const vu32 lanes = vu32_lane_numbers();
    return vu32_permute(packed, lanes / QUAD_LANES * 2 + half * PACKED_QUADS) +
           ((lanes & 1) | (lanes & 2) << 15);
}

INLINE vmask packed_coverage(vu32 packed, uint32_t half)
{
    const vu32 lanes = vu32_lane_numbers();
    return (vu32_permute(packed, lanes / QUAD_LANES * 2 + half * PACKED_QUADS + 1) &
            vu32_splat(1) << lanes % QUAD_LANES) != 0;
}

/* Gives the quads those pixels, and stores the ones that have any. Returns the end of these, but
 * may overwrite the room of all. */
INLINE struct quad *store_covered(struct quad *next, vu32 packed, uint32_t covered)
{
    const vu32 lanes = vu32_lane_numbers(), field = -(lanes % 2) & QUAD_FULL;
    const vu32 own = vu32_splat(covered) >> lanes / 2 * QUAD_LANES;
    const uint32_t kept = vmask_bits((own & QUAD_FULL) != 0);

    vu32_store(next, vu32_compress((packed & ~field) | (own & field), kept));
    return next + count_bits(kept) / 2;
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
 * rectangles and the line stipple. Returns how many; PACKED_QUADS more may be overwritten. */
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
/* The VGPRs that a draw's pixel waves start with. */
struct pixel_inputs {
    uint32_t count, vgpr_end;
    bool has_linear; /* then the planes need their `vertex_w` */
    struct pixel_input_row {
        uint8_t vgpr, value, place;
    } rows[2 * PIXEL_INPUT_COUNT];
};

void HOST(plan_pixel_inputs)(const struct draw_state *state, struct pixel_inputs *plan);
/* Sets them, and returns the lanes that are covered. */
uint64_t HOST(load_pixel_inputs)(const struct pipeline *pipeline, const struct pixel_inputs *plan,
                                 const struct wave_quads *quads, struct wave *wave);

/* color.c */
/* What is the same for all of a draw's writes to each target. */
struct color_plan {
    uint32_t targets; /* that have a write mask */
    struct target_plan {
        struct converter converter;
        uint32_t written_bits[4]; /* of each dword of a pixel, by that mask */
        bool keeps_old;
    } each[MAX_COLOR_TARGETS];
};

void HOST(plan_colors)(const struct color_block *color, struct color_plan *plan);
/* Writes a wave's colour exports to its quads' covered pixels. The exports are overwritten. */
void HOST(write_colors)(const struct pipeline *pipeline, const struct color_plan *plan,
                        struct exports *exports, const struct wave_quads *quads);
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
