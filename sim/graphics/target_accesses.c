/* Tells the barrier checker which bytes of its targets a draw reaches. A covered pixel counts,
 * whatever the tests and the shader make of it. */
#include "sim/check/barriers.h"
#include "sim/graphics/pipeline.h"

struct target_access {
    const struct mapped_surface *surface;
    enum block block;
    bool writes;
    struct recoding recoding;
    bool decompresses; /* even if it does not write */
};

static void note_target(struct barriers *barriers, struct target_access access,
                        const struct quad *quads, uint32_t count)
{
    const struct mapped_surface *surface = access.surface;

    for (uint32_t n = 0; surface->bytes && n < count << surface->samples_log2; n++) {
        const struct quad quad = surface_sample(surface, quads[n % count], n / count);
        foreach_bit (pixel, quad.covered) {
            const uint64_t address =
                surface->address + (surface_pixel(surface, quad, pixel) - surface->bytes);
            barriers_read(barriers, access.block, address, surface->element_bytes);
            if (access.writes)
                barriers_draw(barriers, access.block, access.recoding, address,
                              surface->element_bytes);
            else if (access.decompresses)
                barriers_decompress(barriers, address, surface->element_bytes);
        }
    }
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
    const struct target_access planes[] = {
        {&pipeline->depth,
         BLOCK_DEPTH,
         depth->tests_depth && depth->writes_depth,
         {.adds = depth->compresses_depth ? ENCODING_COMPRESSED : 0},
         depth->expands_depth},
        {&pipeline->stencil,
         BLOCK_DEPTH,
         may_write(&depth->stencil[shape->face]),
         {.adds = depth->compresses_stencil ? ENCODING_COMPRESSED : 0},
         depth->expands_stencil}};

    for (uint32_t n = 0; n < COUNT_OF(planes); n++)
        note_target(barriers, planes[n], quads, count);
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_buffer *buffer = &pipeline->state.color.buffers[n];
        const struct target_access color = {&pipeline->colors[n], BLOCK_COLOR, true,
                                            buffer->recoding};
        const struct target_access fmask = {&pipeline->fmasks[n], BLOCK_COLOR, true,
                                            buffer->fmask_recoding};
        note_target(barriers, color, quads, count);
        note_target(barriers, fmask, quads, count);
    }
}
