/* Scan conversion within one tile, by exact edge functions and the top-left rule. Quads come out in
 * blocks of 8x8 pixels, so that a large shape's waves are square. */
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

enum {
    BLOCK_SIZE = 8,
    EDGES = 3,
    FAR_FROM_EDGE = 1 << 30, /* more than an edge function can change within a tile */
};

/* Not negative where a pixel is inside, for the four pixels of a quad. */
struct edge {
    int4 at_origin;
    int32_t step_x, step_y;
};

static int32_t pixel_centre(int32_t pixel)
{
    return pixel * SUBPIXELS + SUBPIXELS / 2;
}

/* At a place in subpixels. */
INLINE int32_t edge_value(const struct corner *from, int32_t step_x, int32_t step_y, int32_t x,
                          int32_t y)
{
    bool top_or_left = step_x > 0 || (step_x == 0 && step_y > 0);
    int64_t value =
        (int64_t)step_x * (x - from->x) + (int64_t)step_y * (y - from->y) - !top_or_left;

    /* Pixel steps are whole multiples of SUBPIXELS, so the bits below cannot change the sign. */
    return (int32_t)CLAMP(value >> SUBPIXEL_BITS, -FAR_FROM_EDGE, FAR_FROM_EDGE);
}

/* The edge through `from` in the direction (dx, dy), with the inside on its right. */
static struct edge make_edge(const struct corner *from, int32_t dx, int32_t dy, int32_t origin_x,
                             int32_t origin_y)
{
    int32_t step_x = -dy, step_y = dx;
    int32_t first =
        edge_value(from, step_x, step_y, pixel_centre(origin_x), pixel_centre(origin_y));

    return (struct edge){first + (int4){0, step_x, step_y, step_x + step_y}, step_x, step_y};
}

static void make_edges(const struct shape *shape, int32_t x, int32_t y, struct edge edges[EDGES])
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];
    int32_t turn = doubled_area(a, b, c) > 0 ? 1 : -1;

    if (shape->kind == SHAPE_BOX) {
        memset(edges, 0, EDGES * sizeof *edges);
        return;
    }
    edges[0] = make_edge(a, turn * (b->x - a->x), turn * (b->y - a->y), x, y);
    if (shape->kind == SHAPE_STRIP) {
        edges[1] = edges[2] = make_edge(c, turn * (a->x - b->x), turn * (a->y - b->y), x, y);
        return;
    }
    edges[1] = make_edge(b, turn * (c->x - b->x), turn * (c->y - b->y), x, y);
    edges[2] = make_edge(c, turn * (a->x - c->x), turn * (a->y - c->y), x, y);
}

static int4 edge_at(const struct edge *edge, int32_t x, int32_t y)
{
    return edge->at_origin + (edge->step_x * x + edge->step_y * y);
}

/* Whether one edge excludes the whole block whose first quad has these values. */
static bool block_is_outside(const struct edge edges[EDGES], const int4 values[EDGES])
{
    int32_t any = 0;

    for (uint32_t n = 0; n < EDGES; n++)
        any |=
            values[n][0] + (BLOCK_SIZE - 1) * (MAX(edges[n].step_x, 0) + MAX(edges[n].step_y, 0));
    return any < 0;
}

/* Which of a quad's two columns or rows, starting at `first`, lie from `low` up to `high`. */
static uint32_t within(int32_t first, int32_t low, int32_t high, uint32_t first_pixels)
{
    return (first >= low ? first_pixels : 0) | (first + 1 < high ? QUAD_FULL ^ first_pixels : 0);
}

/* `values` are those of the quad at the block's first even pixel. */
INLINE struct quad *scan_block(const struct edge edges[EDGES], int4 values[EDGES],
                               struct rectangle block, struct quad model, struct quad *next)
{
    for (int32_t y = block.top & ~1; y < block.bottom; y += 2) {
        uint32_t rows = within(y, block.top, block.bottom, QUAD_TOP);
        int4 a = values[0], b = values[1], c = values[2];
        for (int32_t x = block.left & ~1; x < block.right; x += 2) {
            uint32_t covered =
                rows & within(x, block.left, block.right, QUAD_LEFT) & ~quad_bits(a | b | c);
            *next = (struct quad){x, y, covered, model.slot, model.layer};
            next += covered != 0;
            a += 2 * edges[0].step_x;
            b += 2 * edges[1].step_x;
            c += 2 * edges[2].step_x;
        }
        for (uint32_t n = 0; n < EDGES; n++)
            values[n] += 2 * edges[n].step_y;
    }
    return next;
}

/* The edges start from the area's first even pixel. */
INLINE uint32_t scan_area(const struct edge edges[EDGES], struct rectangle area, struct quad model,
                          struct quad *quads)
{
    int32_t origin_x = area.left & ~1, origin_y = area.top & ~1;
    struct quad *next = quads;

    for (int32_t y = origin_y; y < area.bottom; y += BLOCK_SIZE) {
        for (int32_t x = origin_x; x < area.right; x += BLOCK_SIZE) {
            struct rectangle block = {x, y, x + BLOCK_SIZE, y + BLOCK_SIZE};
            int4 values[EDGES];
            for (uint32_t n = 0; n < EDGES; n++)
                values[n] = edge_at(&edges[n], x - origin_x, y - origin_y);
            if (!block_is_outside(edges, values))
                next = scan_block(edges, values, rectangle_overlap(block, area), model, next);
        }
    }
    return next - quads;
}

uint32_t rasterize(const struct shape *shape, struct rectangle area, uint8_t slot,
                   struct quad *quads)
{
    struct edge edges[EDGES];

    make_edges(shape, area.left & ~1, area.top & ~1, edges);
    return scan_area(edges, area, (struct quad){.slot = slot, .layer = shape->layer}, quads);
}

/* The pattern advances along the line's major axis. */
static bool stipple_passes(const struct scan_state *scan, const struct shape *line, int32_t x,
                           int32_t y)
{
    const struct corner *from = &line->corners[0], *to = &line->corners[1];
    const bool x_major = abs(to->x - from->x) >= abs(to->y - from->y);
    const int32_t along = pixel_centre(x_major ? x : y) - (x_major ? from->x : from->y);
    const uint32_t pixels = (uint32_t)(line->stipple + (float)abs(along) / SUBPIXELS);

    return get_bit(scan->stipple_pattern, pixels / scan->stipple_repeat % STIPPLE_BITS);
}

static bool pixel_passes(const struct scan_state *scan, const struct shape *shape, int32_t x,
                         int32_t y)
{
    uint32_t inside = 0;

    for (uint32_t n = 0; n < CLIP_RECTANGLES; n++)
        inside |= (uint32_t)rectangle_holds(scan->rectangles[n], x, y) << n;
    return get_bit(scan->rectangle_rule, inside) &&
           (!scan->stipples || shape->kind != SHAPE_STRIP || stipple_passes(scan, shape, x, y));
}

uint32_t mask_quads(const struct scan_state *scan, const struct shape *shape, struct quad *quads,
                    uint32_t count)
{
    uint32_t kept = 0;

    if (scan->rectangle_rule == UINT16_MAX && !scan->stipples)
        return count;
    for (uint32_t n = 0; n < count; n++) {
        struct quad quad = quads[n];
        foreach_bit (pixel, quad.covered) {
            if (!pixel_passes(scan, shape, quad.x + pixel % 2, quad.y + pixel / 2))
                quad.covered &= ~(1U << pixel);
        }
        quads[kept] = quad;
        kept += quad.covered != 0;
    }
    return kept;
}

/* A shape's outline at every sample. A triangle's fourth edge excludes nothing. */
struct sample_edges {
    int4 at_origin[OUTLINE_CORNERS][MAX_SAMPLES];
    int32_t least[OUTLINE_CORNERS];
    struct edge most[OUTLINE_CORNERS]; /* not negative where any sample may be inside */
};

static void make_sample_edges(const struct sample_state *state, const struct shape *shape,
                              int32_t x, int32_t y, struct sample_edges *edges)
{
    struct corner corners[OUTLINE_CORNERS];

    shape_outline(shape, corners);
    const int32_t turn = doubled_area(&corners[0], &corners[1], &corners[2]) > 0 ? 1 : -1;
    for (uint32_t n = 0; n < OUTLINE_CORNERS; n++) {
        const struct corner *from = &corners[n], *to = &corners[(n + 1) % OUTLINE_CORNERS];
        const int32_t step_x = turn * (from->y - to->y), step_y = turn * (to->x - from->x);
        const int4 in_quad = {0, step_x, step_y, step_x + step_y};
        int32_t least = FAR_FROM_EDGE, most = -FAR_FROM_EDGE;
        for (uint32_t k = 0; k < (uint32_t)QUAD_LANES << state->raster_log2; k++) {
            const uint32_t sample = k / QUAD_LANES, pixel = k % QUAD_LANES;
            const int4 *location = state->locations[sample];
            const int32_t value =
                step_x || step_y
                    ? edge_value(from, step_x, step_y, pixel_centre(x) + location[0][pixel],
                                 pixel_centre(y) + location[1][pixel])
                    : 0;
            edges->at_origin[n][sample][pixel] = value + in_quad[pixel];
            least = MIN(least, value + in_quad[pixel]);
            most = MAX(most, value);
        }
        edges->least[n] = least;
        edges->most[n] = (struct edge){most + in_quad, step_x, step_y};
    }
}

/* Of the quad this far from the edges' origin. */
static uint64_t samples_inside(const struct sample_edges *edges, uint32_t samples_log2, int32_t x,
                               int32_t y)
{
    uint64_t outside = 0;

    for (uint32_t n = 0; n < OUTLINE_CORNERS; n++) {
        const int32_t moved = edges->most[n].step_x * x + edges->most[n].step_y * y;
        for (uint32_t sample = 0; edges->least[n] + moved < 0 && !(sample >> samples_log2);
             sample++)
            outside |= (uint64_t)quad_bits(edges->at_origin[n][sample] + moved)
                       << QUAD_LANES * sample;
    }
    return ~outside;
}

uint32_t rasterize_samples(const struct draw_state *state, const struct shape *shape,
                           struct rectangle area, uint8_t slot, struct quad *quads,
                           struct coverage *coverage)
{
    const struct sample_state *samples = &state->samples;
    const int32_t x = area.left & ~1, y = area.top & ~1;
    struct sample_edges edges;
    uint32_t count;

    if (samples->has_outlines) {
        make_sample_edges(samples, shape, x, y, &edges);
        count =
            scan_area(edges.most, area, (struct quad){.slot = slot, .layer = shape->layer}, quads);
    } else {
        count = rasterize(shape, area, slot, quads);
    }
    count = mask_quads(&state->scan, shape, quads, count);
    for (uint32_t n = 0; n < count; n++) {
        uint64_t lit = quads[n].covered * EVERY_SAMPLE & first_samples(samples->raster_log2);
        if (samples->has_outlines)
            lit &= samples_inside(&edges, samples->raster_log2, quads[n].x - x, quads[n].y - y);
        coverage[n] = (struct coverage){lit, live_samples(samples, lit)};
    }
    return keep_live_quads(quads, coverage, count);
}

/* The planes start from a pixel near those that they serve, which keeps floats precise enough. */
struct planes shape_planes(const struct shape *shape, struct rectangle tile)
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];
    int32_t x = MAX(shape->box.left, tile.left), y = MAX(shape->box.top, tile.top);
    double b_x = b->x - a->x, b_y = b->y - a->y, c_x = c->x - a->x, c_y = c->y - a->y;
    double scale = SUBPIXELS / (b_x * c_y - c_x * b_y);
    double4 at_a = __builtin_convertvector(a->values, double4);
    double4 to_b = __builtin_convertvector(b->values, double4) - at_a;
    double4 to_c = __builtin_convertvector(c->values, double4) - at_a;
    double4 step_x = (to_b * c_y - to_c * b_y) * scale, step_y = (to_c * b_x - to_b * c_x) * scale;
    double4 base = at_a + step_x * (x + 0.5 - (double)a->x / SUBPIXELS) +
                   step_y * (y + 0.5 - (double)a->y / SUBPIXELS);

    return (struct planes){__builtin_convertvector(base, float4),
                           __builtin_convertvector(step_x, float4),
                           __builtin_convertvector(step_y, float4), x, y};
}
