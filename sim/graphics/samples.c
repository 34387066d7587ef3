/* What happens to a quad's samples between the scan converter and the colour block: masks, depth
 * and stencil tests, and the places and masks that the pixel shader sees. */
#include "sim/graphics/pipeline.h"

uint64_t count_samples(const struct sample_state *state, const struct coverage *coverage,
                       uint32_t count)
{
    const uint32_t looked_at_log2 = MIN(state->counted_log2, state->live_log2);
    uint64_t samples = 0;

    for (uint32_t n = 0; n < count; n++)
        samples += count_bits(coverage[n].live & first_samples(looked_at_log2));
    return samples << (state->counted_log2 - looked_at_log2);
}

/* The centre, unless the pixel is partly covered: then the first of its samples by priority. */
static float centroid_offset(const struct sample_state *state, uint64_t lit, uint32_t pixel,
                             uint32_t axis)
{
    const uint64_t all = EVERY_SAMPLE & first_samples(state->raster_log2);

    lit = (lit & state->centroid_mask) >> pixel & all;
    for (uint32_t n = 0; n < MAX_SAMPLES && lit && lit != all; n++) {
        if (sample_pixels(lit, state->centroid_order[n]))
            return sample_offset(state, state->centroid_order[n], axis)[pixel];
    }
    return 0;
}

void place_offsets(const struct sample_state *state, const struct wave_quads *quads,
                   enum sample_place place, uint32_t axis, uint32_t *offsets)
{
    for (uint32_t n = 0; n < WAVE_QUADS; n++) {
        float4 offset =
            place == AT_SAMPLE ? sample_offset(state, quads->iterations[n], axis) : splat(0);
        foreach_bit (pixel, place == AT_CENTROID ? QUAD_FULL : 0)
            offset[pixel] = centroid_offset(state, quads->coverage[n].lit, pixel, axis);
        quad_set(offsets, n, offset);
    }
}

uint32_t exposed_coverage(const struct sample_state *state, uint64_t lit, uint32_t pixel)
{
    const uint64_t detail = lit & state->mask;
    const uint32_t low = mask_of_samples(detail & first_samples(state->exposed_log2), pixel);

    if (state->exposure == EXPOSE_LOW || (state->exposure == EXPOSE_LOW_OR_FOLDED && low))
        return low;
    return mask_of_samples(fold_samples(detail, state->exposed_log2), pixel);
}

uint64_t samples_of_export(const struct sample_state *state, const uint32_t masks[QUAD_LANES])
{
    uint64_t samples = 0;

    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++)
        samples |= samples_of_mask(masks[pixel] & low_mask(1U << state->exported_log2), pixel);
    return repeat_samples(samples, state->exported_log2);
}

/* Alpha times the count of samples, plus the pixel's dither, is how many are kept. */
uint64_t samples_of_alpha(const struct sample_state *state, float4 alpha)
{
    const uint32_t count = 1U << state->alpha_log2;
    const float4 kept = quad_clamp(alpha, 0, 1) * (float)count + state->dither;
    uint64_t samples = 0;

    for (uint32_t sample = 0; sample < count; sample++) {
        const int4 rank = (state->turns + (int32_t)sample) & (int32_t)(count - 1);
        samples |= (uint64_t)quad_bits(kept >= quad_to_float(rank + 1)) << QUAD_LANES * sample;
    }
    return repeat_samples(samples, state->alpha_log2);
}
