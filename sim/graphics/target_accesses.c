/* Tells the barrier checker which bytes of its targets a draw reaches. A covered pixel counts,
 * whatever the tests and the shader make of it. */
#include "sim/check/barriers.h"
#include "sim/graphics/pipeline.h"

/* Neighbours in a cache line are told of together. */
static void note_target(struct barriers *barriers, const struct mapped_surface *surface,
                        struct target_use use, const struct quad *quads, uint32_t count)
{
    uint64_t line = 0, bytes = 0;

    for (uint32_t sample = 0; surface->bytes && !(sample >> surface->samples_log2); sample++) {
        for (uint32_t n = 0; n < count; n++) {
            const struct quad quad = surface_sample(surface, quads[n], sample);
            foreach_bit (pixel, quad.covered) {
                const uint64_t address =
                    surface->address + (surface_pixel(surface, quad, pixel) - surface->bytes);
                if (bytes && address - line >= CACHE_LINE_BYTES) {
                    barriers_use_target(barriers, &use, line, bytes);
                    bytes = 0;
                }
                line = address - address % CACHE_LINE_BYTES;
                bytes |= low_mask(surface->element_bytes) << (address - line);
            }
        }
    }
    if (bytes)
        barriers_use_target(barriers, &use, line, bytes);
}

static struct target_use plane_use(bool writes, bool compresses, bool expands)
{
    return (struct target_use){
        BLOCK_DEPTH, writes, {.adds = compresses ? ENCODING_COMPRESSED : 0}, expands};
}

static bool may_write(const struct stencil_test *test)
{
    return test->write_mask && (test->fail != STENCIL_KEEP || test->pass != STENCIL_KEEP ||
                                test->depth_fail != STENCIL_KEEP);
}

void note_target_accesses(const struct pipeline *pipeline, const struct shape *shape,
                          const struct quad *quads, uint32_t count)
{
    struct barriers *barriers = pipeline->gpu->barriers;
    const struct depth_block *depth = &pipeline->state.depth;

    note_target(barriers, &pipeline->depth,
                plane_use(depth->tests_depth && depth->writes_depth, depth->compresses_depth,
                          depth->expands_depth),
                quads, count);
    note_target(barriers, &pipeline->stencil,
                plane_use(may_write(&depth->stencil[shape->face]), depth->compresses_stencil,
                          depth->expands_stencil),
                quads, count);
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_buffer *buffer = &pipeline->state.color.buffers[n];
        note_target(barriers, &pipeline->colors[n],
                    (struct target_use){BLOCK_COLOR, true, buffer->recoding}, quads, count);
        note_target(barriers, &pipeline->fmasks[n],
                    (struct target_use){BLOCK_COLOR, true, buffer->fmask_recoding}, quads, count);
    }
}
