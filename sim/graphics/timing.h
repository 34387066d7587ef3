/* Tells the accurate engine what work a draw gives the fixed-function blocks. With the fast engine
 * these must not be called. */
#ifndef SIM_GRAPHICS_TIMING_H
#define SIM_GRAPHICS_TIMING_H

#include "sim/graphics/pipeline.h"

/* Around the setup, rasterising and shading of a batch's primitives. */
void time_batch_start(const struct pipeline *pipeline);
void time_batch_end(const struct pipeline *pipeline);

/* Before the binned shapes are drawn. */
void time_bins(const struct pipeline *pipeline);

/* A tile's blocks, with a bit for each. */
struct block_masks {
    uint64_t touched, whole;
};

/* Of quads in one tile. */
struct block_masks blocks_of_quads(const struct quad *quads, uint32_t count);

/* These quads of a shape in one tile are left after any early tests, which saw the blocks in
 * `covered`. */
void time_rasterizer(const struct pipeline *pipeline, const struct shape *shape, uint64_t covered,
                     const struct quad *quads, uint32_t count);

/* A pixel wave's quads have had any late tests, and their colours are written. */
void time_output(const struct pipeline *pipeline, const struct wave_quads *quads,
                 const struct shape *const shapes[WAVE_QUADS]);

#endif
