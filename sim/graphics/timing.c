/* A shader engine sets up a primitive in a cycle and rasterises four quads of it. A back end writes
 * a quad in a cycle, or tests 16 depths. docs/timing.md gives the sources and the assumptions. */
#include "sim/graphics/timing.h"

#include "sim/engine/accurate/accurate.h"
#include "sim/engine/accurate/back_end.h"

enum {
    CYCLE = 4, /* back_end_work counts quarters */
    TILE_BLOCKS = TILE_SIZE / BLOCK_SIDE,
    BLOCK_QUADS = BLOCK_PIXELS / QUAD_LANES,
    FULL_RATE_BYTES = 8, /* of a pixel */
    COMPRESSION = 4,     /* of a flat colour, or of one plane of depths */
};

static struct back_end *back_end_of(const struct pipeline *pipeline)
{
    return accurate_back_end(pipeline->gpu->accurate);
}

void time_batch_start(const struct pipeline *pipeline)
{
    accurate_open_back_end(pipeline->gpu->accurate);
    back_end_work(back_end_of(pipeline), CAUSE_SETUP,
                  (uint64_t)CYCLE * pipeline->batch.primitive_count);
}

void time_batch_end(const struct pipeline *pipeline)
{
    accurate_close_back_end(pipeline->gpu->accurate);
}

/* Roughly those of the blocks that it touches. */
static uint64_t shape_footprint(const struct pipeline *pipeline, const struct shape *shape)
{
    const struct rectangle box = shape_pixels(pipeline, shape);
    const uint64_t width = (uint64_t)(box.right - box.left),
                   height = (uint64_t)(box.bottom - box.top);
    const int64_t doubled =
        doubled_area(&shape->corners[0], &shape->corners[1], &shape->corners[2]);
    const uint64_t area = (uint64_t)MAX(doubled, -doubled) / SUBPIXELS / SUBPIXELS;

    if (shape->kind == SHAPE_BOX)
        return width * height;
    return MIN(width * height, (shape->kind == SHAPE_TRIANGLE ? area / 2 : area) + width + height);
}

void time_bins(const struct pipeline *pipeline)
{
    for (uint32_t n = 0; n < pipeline->bins.shapes.count; n++)
        back_end_add_shape(back_end_of(pipeline), n,
                           shape_footprint(pipeline, &pipeline->bins.shapes.items[n]));
}

static uint32_t block_in_tile(struct quad quad)
{
    return quad.y % TILE_SIZE / BLOCK_SIDE * TILE_BLOCKS + quad.x % TILE_SIZE / BLOCK_SIDE;
}

struct block_masks blocks_of_quads(const struct quad *quads, uint32_t count)
{
    struct block_masks masks = {0};
    uint8_t full[TILE_BLOCKS * TILE_BLOCKS] = {0};

    for (uint32_t n = 0; n < count; n++) {
        const uint32_t block = block_in_tile(quads[n]);
        full[block] += quads[n].covered == QUAD_FULL;
        masks.touched |= UINT64_C(1) << block;
        masks.whole |= (uint64_t)(full[block] == BLOCK_QUADS) << block;
    }
    return masks;
}

/* A target is timed as if tiled, whatever its layout: a driver for the card would tile it. `quad`
 * gives the tile and the layer. */
INLINE void access_block(const struct pipeline *pipeline, const struct mapped_surface *surface,
                         struct quad quad, uint32_t block, struct block_access access)
{
    const struct bins *bins = &pipeline->bins;
    const uint64_t tile = ((uint64_t)quad.layer * bins->rows + quad.y / TILE_SIZE) * bins->columns +
                          quad.x / TILE_SIZE;

    access.address =
        line_address(surface->address) + (tile * TILE_BLOCKS * TILE_BLOCKS + block) * BLOCK_PIXELS *
                                             (surface->element_bytes << surface->samples_log2);
    back_end_access(back_end_of(pipeline), &access);
}

static uint32_t shape_number(const struct pipeline *pipeline, const struct shape *shape)
{
    return (uint32_t)(shape - pipeline->bins.shapes.items);
}

/* Where one primitive fills a block, the block is stored as a plane, and its summary decides the
 * test with no read. */
static void access_depth(const struct pipeline *pipeline, const struct shape *shape,
                         struct quad quad, struct block_masks blocks)
{
    const struct mapped_surface *planes[] = {&pipeline->depth, &pipeline->stencil};
    const struct depth_block *depth = &pipeline->state.depth;
    const bool writes[] = {depth->writes_depth, depth->stencil[shape->face].write_mask};

    for (uint32_t n = 0; n < COUNT_OF(planes); n++) {
        const uint32_t bytes = planes[n]->element_bytes << planes[n]->samples_log2;
        foreach_bit (block, planes[n]->bytes ? blocks.touched : 0) {
            const bool is_plane = get_bit(blocks.whole, (uint32_t)block);
            const uint32_t lines = is_plane ? (uint32_t)divide_up(bytes, COMPRESSION) : bytes;
            access_block(pipeline, planes[n], quad, (uint32_t)block,
                         (struct block_access){CAUSE_DEPTH, shape_number(pipeline, shape), bytes,
                                               .lines = lines, .reads = !is_plane,
                                               .writes = writes[n]});
        }
    }
}

static bool has_depth(const struct pipeline *pipeline)
{
    return pipeline->depth.bytes || pipeline->stencil.bytes;
}

static void test_quads(const struct pipeline *pipeline, uint32_t count)
{
    back_end_work(back_end_of(pipeline), CAUSE_DEPTH,
                  (uint64_t)count << pipeline->state.depth.samples_log2);
}

/* Hierarchical depth rejects in a cycle each block that has no pixel left. */
void time_rasterizer(const struct pipeline *pipeline, const struct shape *shape, uint64_t covered,
                     const struct quad *quads, uint32_t count)
{
    uint32_t rejected = 0;

    if (has_depth(pipeline) && pipeline->state.depth.tests_early) {
        const struct block_masks left = blocks_of_quads(quads, count);
        rejected = count_bits(covered & ~left.touched);
        test_quads(pipeline, count);
        if (count)
            access_depth(pipeline, shape, quads[0], left);
    }
    back_end_work(back_end_of(pipeline), CAUSE_RASTERIZER,
                  align_up(count, CYCLE) + CYCLE * rejected);
}

static bool is_flat(const struct mapped_surface *surface, struct quad quad)
{
    quad = surface_sample(surface, quad, 0);
    return quad.covered == QUAD_FULL &&
           memcmp(surface_pixel(surface, quad, 0), surface_pixel(surface, quad, QUAD_LANES - 1),
                  surface->element_bytes) == 0;
}

static uint32_t color_cycles(const struct color_buffer *buffer, uint32_t bytes)
{
    const bool blends_slowly = buffer->blends && format_layout(buffer->format.data)->bits[0] == 32;

    return (uint32_t)divide_up(bytes, FULL_RATE_BYTES) << blends_slowly;
}

/* A bit for each covered quad whose block or shape is not that of the covered one before. */
static uint32_t block_starts(const struct wave_quads *quads, const struct shape *const *shapes,
                             uint32_t *covered_quads)
{
    uint64_t previous = 0;
    uint32_t starts = 0, count = 0;

    for (uint32_t n = 0; n < quads->count; n++) {
        const struct quad *quad = &quads->quads[n];
        const bool is_covered = quad->covered;
        const uint64_t key =
            (uintptr_t)shapes[n] * TILE_BLOCKS * TILE_BLOCKS + block_in_tile(*quad);
        starts |= (uint32_t)(is_covered & (key != previous)) << n;
        previous = is_covered ? key : previous;
        count += is_covered;
    }
    *covered_quads = count;
    return starts;
}

/* With several samples, a block holds one colour for each pixel, or two where an edge crosses. */
static void write_target(const struct pipeline *pipeline, uint32_t target,
                         const struct wave_quads *quads, const struct shape *const *shapes,
                         uint32_t pixel_bytes)
{
    const struct mapped_surface *surface = &pipeline->colors[target];
    const struct color_buffer *buffer = &pipeline->state.color.buffers[target];
    const uint32_t bytes = surface->element_bytes;
    uint32_t written = 0;

    foreach_bit (n, block_starts(quads, shapes, &written)) {
        const struct quad quad = quads->quads[n];
        const uint32_t lines = buffer->is_compressed && is_flat(surface, quad)
                                   ? (uint32_t)divide_up(bytes, COMPRESSION)
                                   : bytes << (surface->samples_log2 && quad.covered != QUAD_FULL);
        access_block(pipeline, surface, quad, block_in_tile(quad),
                     (struct block_access){CAUSE_COLOR, shape_number(pipeline, shapes[n]),
                                           pixel_bytes, .lines = lines, .reads = buffer->blends,
                                           .writes = true});
    }
    back_end_work(back_end_of(pipeline), CAUSE_COLOR,
                  (uint64_t)CYCLE * written * color_cycles(buffer, bytes));
}

static void test_late(const struct pipeline *pipeline, const struct wave_quads *quads,
                      const struct shape *const *shapes)
{
    test_quads(pipeline, quads->count);
    for (uint32_t n = 0; n < quads->count; n++)
        access_depth(pipeline, shapes[n], quads->quads[n],
                     (struct block_masks){UINT64_C(1) << block_in_tile(quads->quads[n])});
}

void time_output(const struct pipeline *pipeline, const struct wave_quads *quads,
                 const struct shape *const shapes[WAVE_QUADS])
{
    uint32_t targets = 0, pixel_bytes = 0;

    if (has_depth(pipeline) && !pipeline->state.depth.tests_early)
        test_late(pipeline, quads, shapes);
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        if (pipeline->colors[n].bytes && pipeline->state.color.buffers[n].write_mask) {
            targets |= 1u << n;
            pixel_bytes += pipeline->colors[n].element_bytes;
        }
    }
    foreach_bit (target, targets)
        write_target(pipeline, (uint32_t)target, quads, shapes, pixel_bytes);
}
