/* The samples of a quad, as a set: four bits for each sample, which name the pixels that have it.
 */
#ifndef SIM_GRAPHICS_SAMPLES_H
#define SIM_GRAPHICS_SAMPLES_H

#include "sim/graphics/quad.h"

enum { MAX_SAMPLES_LOG2 = 4, MAX_SAMPLES = 1 << MAX_SAMPLES_LOG2 };

/* Every sample of the first pixel. Times a quad's bits, every sample of those pixels. */
#define EVERY_SAMPLE UINT64_C(0x1111111111111111)

struct coverage {
    uint64_t lit;  /* the scan converter's samples that lie in the shape */
    uint64_t live; /* the targets' samples that have passed every mask and test so far */
};

static inline uint64_t first_samples(uint32_t count_log2)
{
    return UINT64_MAX >> (64 - (QUAD_LANES << count_log2));
}

/* The pixels that have this sample. */
static inline uint32_t sample_pixels(uint64_t samples, uint32_t sample)
{
    return samples >> QUAD_LANES * sample & QUAD_FULL;
}

/* Joins the samples whose numbers are equal in their low `count_log2` bits. */
static inline uint64_t fold_samples(uint64_t samples, uint32_t count_log2)
{
#pragma GCC unroll 4
    for (uint32_t n = MAX_SAMPLES_LOG2; n-- > count_log2;)
        samples |= samples >> (QUAD_LANES << n);
    return samples & first_samples(count_log2);
}

/* The reverse: repeats the first samples over all the rest. */
static inline uint64_t repeat_samples(uint64_t samples, uint32_t count_log2)
{
    samples &= first_samples(count_log2);
    for (uint32_t n = count_log2; n < MAX_SAMPLES_LOG2; n++)
        samples |= samples << (QUAD_LANES << n);
    return samples;
}

/* From a mask with a bit for each sample of one pixel, and back. */
static inline uint64_t samples_of_mask(uint32_t mask, uint32_t pixel)
{
    uint64_t samples = 0;

    foreach_bit (sample, mask & low_mask(MAX_SAMPLES))
        samples |= UINT64_C(1) << (QUAD_LANES * sample + pixel);
    return samples;
}

static inline uint32_t mask_of_samples(uint64_t samples, uint32_t pixel)
{
    uint32_t mask = 0;

    foreach_bit (bit, samples >> pixel & EVERY_SAMPLE)
        mask |= 1U << bit / QUAD_LANES;
    return mask;
}

#endif
