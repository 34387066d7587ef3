/* Where a multisampled colour target keeps each sample. Without FMASK a sample is the fragment of
 * its own number. With it, the samples that one write gave the same colour share a fragment. */
#ifndef SIM_GRAPHICS_FRAGMENTS_H
#define SIM_GRAPHICS_FRAGMENTS_H

#include "sim/graphics/pipeline.h"

/* A wave's samples in one target. They are taken in passes, each with one fragment of a pixel. */
struct fragment_walk {
    const struct mapped_surface *color, *fmask;
    struct fmask_format format;
    const struct quad *quads;
    uint64_t left[WAVE_QUADS];

    /* Of the latest pass. */
    uint64_t lanes;
    uint8_t *from[WAVE_LANES], *to[WAVE_LANES];
    _Alignas(64) uint32_t weights[WAVE_LANES]; /* how many samples have the fragment that is read */
};

/* Takes the `live` samples of the quads' covered pixels, or all their samples if that is NULL. */
void fragments_start(struct fragment_walk *walk, const struct pipeline *pipeline, uint32_t target,
                     const struct quad *quads, const struct coverage *coverage, uint32_t count);

/* Finds the next fragments to read, but no unknown ones. False if there are no more. */
bool fragments_to_read(struct fragment_walk *walk, uint32_t count);

/* Finds the next fragments to write for quads that share no sample, and updates FMASK. Samples
 * that differ stay apart if the write `keeps_old`. All of a pass's reads must precede its writes.
 */
bool fragments_to_write(struct fragment_walk *walk, uint32_t start, uint32_t end, bool keeps_old);

#endif
