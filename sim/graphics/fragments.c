/* One pixel's samples are here a set with a bit at the start of each field of its expanded FMASK.
 */
#include "sim/graphics/fragments.h"

#define OWN_FRAGMENTS UINT64_C(0x76543210)

void fragments_start(struct fragment_walk *walk, const struct pipeline *pipeline, uint32_t target,
                     const struct quad *quads, const struct coverage *coverage, uint32_t count)
{
    walk->color = &pipeline->colors[target];
    walk->fmask = &pipeline->fmasks[target];
    walk->format = pipeline->state.color.buffers[target].samples;
    walk->quads = quads;
    for (uint32_t n = 0; n < count; n++)
        walk->left[n] = (coverage ? coverage[n].live : UINT64_MAX) &
                        quads[n].covered * EVERY_SAMPLE & first_samples(walk->format.samples_log2);
}

/* Copies of a known size are much the quicker. */
INLINE uint64_t load_stored(const uint8_t *element, uint32_t bytes)
{
    uint64_t stored = 0;

    if (bytes == 1)
        return *element;
    if (bytes == 4)
        return (uint32_t)load_pixel(element, 4);
    memcpy(&stored, element, bytes);
    return stored;
}

static uint64_t load_fmask(const struct fragment_walk *walk, struct quad quad, uint32_t pixel)
{
    if (!walk->fmask->bytes)
        return OWN_FRAGMENTS;

    const uint64_t stored =
        load_stored(surface_pixel(walk->fmask, quad, pixel), walk->fmask->element_bytes);
    return stored ? fmask_expand(walk->format, stored) : 0;
}

static void store_fmask(const struct fragment_walk *walk, struct quad quad, uint32_t pixel,
                        uint64_t fmask)
{
    const uint64_t stored = fmask ? fmask_pack(walk->format, fmask) : 0;

    memcpy(surface_pixel(walk->fmask, quad, pixel), &stored, walk->fmask->element_bytes);
}

/* Those of the samples that have this fragment. */
static uint64_t users_of(uint64_t fmask, uint32_t fragment, uint64_t samples)
{
    uint64_t differs = fmask ^ fragment * EVERY_SAMPLE;

    differs |= differs >> 2;
    return samples & ~(differs | differs >> 1);
}

static uint32_t first_fragment(uint64_t fmask, uint64_t samples)
{
    return fmask >> lowest_bit(samples) & 0xf;
}

static uint8_t *fragment_bytes(const struct fragment_walk *walk, struct quad quad, uint32_t pixel,
                               uint32_t fragment)
{
    return surface_pixel(walk->color, surface_sample(walk->color, quad, fragment), pixel);
}

/* The commonest case: the quad has all its samples left, and each pixel has one fragment. */
static bool take_plain_quad(struct fragment_walk *walk, uint32_t n)
{
    const struct quad quad = walk->quads[n];
    const uint32_t first = n * QUAD_LANES;
    uint8_t *elements[QUAD_LANES];

    if (walk->left[n] != first_samples(walk->format.samples_log2) || !walk->fmask->bytes)
        return false;
    surface_pixels(walk->fmask, quad, elements);
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++) {
        if (load_stored(elements[pixel], walk->fmask->element_bytes))
            return false;
    }
    surface_pixels(walk->color, surface_sample(walk->color, quad, 0), elements);
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++) {
        walk->from[first + pixel] = walk->to[first + pixel] = elements[pixel];
        walk->weights[first + pixel] = 1U << walk->format.samples_log2;
    }
    walk->left[n] = 0;
    walk->lanes |= (uint64_t)QUAD_FULL << first;
    return true;
}

static void read_pixel(struct fragment_walk *walk, uint32_t n, uint32_t pixel)
{
    const uint32_t lane = n * QUAD_LANES + pixel;
    const uint64_t fmask = load_fmask(walk, walk->quads[n], pixel);
    const uint64_t left = walk->left[n] >> pixel & EVERY_SAMPLE;
    const uint64_t unknown = users_of(fmask, FRAGMENT_UNKNOWN, left);

    walk->left[n] &= ~(unknown << pixel);
    if (left == unknown)
        return;

    const uint32_t fragment = first_fragment(fmask, left & ~unknown);
    const uint64_t users = users_of(fmask, fragment, left);
    walk->left[n] &= ~(users << pixel);
    walk->from[lane] = fragment_bytes(walk, walk->quads[n], pixel, fragment);
    walk->weights[lane] = count_bits(users);
    walk->lanes |= UINT64_C(1) << lane;
}

bool fragments_to_read(struct fragment_walk *walk, uint32_t count)
{
    walk->lanes = 0;
    memset(walk->weights, 0, sizeof walk->weights);
    for (uint32_t n = 0; n < count; n++) {
        if (!walk->left[n] || take_plain_quad(walk, n))
            continue;
        foreach_bit (pixel, fold_samples(walk->left[n], 0))
            read_pixel(walk, n, pixel);
    }
    return walk->lanes;
}

/* The first fragment that none of these samples has, or FRAGMENT_UNKNOWN. */
static uint32_t unused_fragment(struct fmask_format format, uint64_t fmask, uint64_t samples)
{
    for (uint32_t fragment = 0; fragment < 1U << format.fragments_log2; fragment++) {
        if (!users_of(fmask, fragment, samples))
            return fragment;
    }
    return FRAGMENT_UNKNOWN;
}

static uint64_t with_fragment(uint64_t fmask, uint64_t samples, uint32_t fragment)
{
    return (fmask & ~(samples * 0xf)) | samples * fragment;
}

/* Gives the samples a fragment of their own. If there are fewer fragments than samples (EQAA), the
 * first samples are anchors, which take a fragment from the others when none is free. */
static uint64_t allocate(struct fmask_format format, uint64_t fmask, uint64_t samples)
{
    const uint64_t others = EVERY_SAMPLE & first_samples(format.samples_log2) & ~samples;
    const uint64_t anchors = first_samples(format.fragments_log2);
    uint32_t fragment = unused_fragment(format, fmask, others);

    if (fragment == FRAGMENT_UNKNOWN && samples & anchors) {
        fragment = unused_fragment(format, fmask, others & anchors);
        fmask = with_fragment(fmask, users_of(fmask, fragment, others), FRAGMENT_UNKNOWN);
    }
    return with_fragment(fmask, samples, fragment);
}

static void write_pixel(struct fragment_walk *walk, uint32_t n, uint32_t pixel, bool keeps_old)
{
    const struct quad quad = walk->quads[n];
    const uint32_t lane = n * QUAD_LANES + pixel;
    const uint64_t old = load_fmask(walk, quad, pixel);
    uint64_t samples = walk->left[n] >> pixel & EVERY_SAMPLE;
    const uint32_t from = first_fragment(old, samples);

    if (keeps_old || !walk->fmask->bytes)
        samples = users_of(old, from, samples);
    walk->left[n] &= ~(samples << pixel);

    const uint64_t fmask = walk->fmask->bytes ? allocate(walk->format, old, samples) : old;
    const uint32_t to = first_fragment(fmask, samples);
    if (fmask != old)
        store_fmask(walk, quad, pixel, fmask);
    if (to == FRAGMENT_UNKNOWN)
        return;
    walk->from[lane] = walk->to[lane] = fragment_bytes(walk, quad, pixel, to);
    if (keeps_old && from != to)
        walk->from[lane] = fragment_bytes(walk, quad, pixel, from % FRAGMENT_UNKNOWN);
    walk->lanes |= UINT64_C(1) << lane;
}

bool fragments_to_write(struct fragment_walk *walk, uint32_t start, uint32_t end, bool keeps_old)
{
    bool any = false;

    walk->lanes = 0;
    for (uint32_t n = start; n < end; n++) {
        any |= walk->left[n] != 0;
        if (!walk->left[n] || take_plain_quad(walk, n))
            continue;
        foreach_bit (pixel, fold_samples(walk->left[n], 0))
            write_pixel(walk, n, pixel, keeps_old);
    }
    return any;
}
